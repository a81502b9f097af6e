"""Latent class analysis: a mixture of independent Bernoulli variables, fitted by EM on distinct profiles."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from comorbase.udf.machine import kernel
from comorbase.udf.profiles import held
from comorbase.udf.subgroup_model import posterior

PRIOR = 0.5  # each class has this many extra, average persons, so that no probability is 0 or 1
SHORT_RUN = 4  # cycles, of three EM steps each, after which the worse half of the starts is dropped
LONG_RUN = 200
TOLERANCE = 2e-5  # EM stops when a cycle gains fewer nats per person than this
PATIENCE = 2  # the search stops after this many numbers of classes that are no better than the best


class Classes(NamedTuple):
    """A fitted mixture."""

    shares: np.ndarray  # classes
    probabilities: np.ndarray  # features, classes
    log_likelihood: float
    bic: float


class _Data(NamedTuple):
    profiles: csr_array
    counts: np.ndarray
    starts: np.ndarray
    columns: np.ndarray
    prevalence: np.ndarray


def fit(profiles: csr_array, counts: np.ndarray, classes: int, starts: int, rng: np.random.Generator) -> Classes:
    """The best of several random starts. `counts` is the number of persons with each profile."""
    data = _data(profiles, counts)
    return _race(data, [_random_start(data, classes, rng) for _ in range(starts)])


def search(
    profiles: csr_array, counts: np.ndarray, max_classes: int, starts: int, rng: np.random.Generator
) -> list[Classes]:
    """Fits with 1, 2, ... classes, until BIC stops falling. Half of the starts split a class of the fit before."""
    data = _data(profiles, counts)
    fits = [_race(data, [np.append(data.prevalence, 1.0)[:, None]])]
    while len(fits) < min(max_classes, len(best(fits).shares) + PATIENCE):
        fresh = [_random_start(data, len(fits) + 1, rng) for _ in range(starts - starts // 2)]
        fits.append(_race(data, fresh + _splits(data, fits[-1], starts // 2, rng)))
    return fits


def best(fits: list[Classes]) -> Classes:
    return min(fits, key=lambda fitted: fitted.bic)


def _data(profiles: csr_array, counts: np.ndarray) -> _Data:
    present = np.flatnonzero(counts)
    present = present[np.argsort(np.diff(profiles.indptr)[present], kind="stable")]  # spares branch misses
    profiles, counts = profiles[present], counts[present].astype(float)
    return _Data(profiles, counts, *held(profiles), (counts @ profiles + 0.5) / (counts.sum() + 1))


def _random_start(data: _Data, classes: int, rng: np.random.Generator) -> np.ndarray:
    """Each class leans towards one person. Parameters are the probabilities, with the shares as a last row."""
    persons = data.profiles[rng.choice(len(data.counts), classes, p=data.counts / data.counts.sum())].toarray().T
    probabilities = 0.2 * persons + 0.8 * data.prevalence[:, None] * rng.uniform(0.8, 1.2, persons.shape)
    return np.vstack([probabilities.clip(max=0.999), np.full(classes, 1 / classes)])


def _splits(data: _Data, fitted: Classes, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Starts that halve a class along the direction in which its members' diagnoses are most correlated."""
    weights = posterior(fitted.shares, fitted.probabilities, data.profiles) * data.counts[:, None]
    p, sizes = fitted.probabilities, weights.sum(axis=0)
    spread = np.sqrt(p * (1 - p))
    direction, stretch = rng.standard_normal(p.shape), np.ones(len(sizes))
    for _ in range(12):  # power iteration on every class's correlation matrix at once
        direction /= np.linalg.norm(direction, axis=0) + 1e-300
        scores = weights * (data.profiles @ (direction / spread) - (p * direction / spread).sum(axis=0))
        moved = (data.profiles.T @ scores - p * scores.sum(axis=0)) / spread / (sizes + 1)
        direction, stretch = moved, (moved * direction).sum(axis=0)
    step = 0.5 * spread * direction / (np.linalg.norm(direction, axis=0) + 1e-300)
    found = []
    for k in np.argsort(-sizes * np.maximum(stretch - 1, 0) ** 2, kind="stable")[:count]:
        shift = step[:, k].clip(-0.9 * np.minimum(p, 1 - p)[:, k], 0.9 * np.minimum(p, 1 - p)[:, k])
        start = np.vstack([p, fitted.shares])[:, [*range(len(sizes)), k]]
        start[:-1, k] += shift
        start[:-1, -1] -= shift
        start[-1, [k, -1]] /= 2
        found.append(start)
    return found


def _race(data: _Data, field: list[np.ndarray]) -> Classes:
    """Run every start a little, drop the worse half, and so on; the last one runs until it converges."""
    while len(field) > 1:
        runs = sorted((_climb(data, start, SHORT_RUN) for start in field), key=lambda run: -run[1])
        field = [parameters for parameters, _ in runs[: len(runs) // 2]]
    parameters, _ = _climb(data, field[0], LONG_RUN)
    _, log_likelihood = _step(data, parameters)
    bic = (parameters.size - 1) * np.log(data.counts.sum()) - 2 * log_likelihood
    return Classes(parameters[-1], parameters[:-1], log_likelihood, float(bic))


def _climb(data: _Data, parameters: np.ndarray, cycles: int) -> tuple[np.ndarray, float]:
    """EM with squared extrapolation (Varadhan and Roland's SQUAREM), which needs several times fewer steps."""
    reached, reach, enough = -np.inf, 2.0, TOLERANCE * data.counts.sum()
    for _ in range(cycles):
        once, _ = _step(data, parameters)
        twice, plain = _step(data, once)
        change, bend = once - parameters, twice - 2 * once + parameters
        length = min(max(np.sqrt((change**2).sum() / ((bend**2).sum() + 1e-300)), 1.0), reach)
        leap = (parameters + 2 * length * change + length**2 * bend).clip(twice / 4, 1 - (1 - twice) / 4)
        leap[-1] /= leap[-1].sum()
        parameters, leapt = _step(data, leap)
        reach = reach * 2 if leapt >= plain else max(reach / 4, 2.0)
        if leapt < plain:
            parameters, leapt = twice, plain
        gain, reached = leapt - reached, leapt
        if gain < enough:
            break
    return parameters, reached


def _step(data: _Data, parameters: np.ndarray) -> tuple[np.ndarray, float]:
    """One EM step: the next parameters, and the log-likelihood of the given ones."""
    p, shares = parameters[:-1], parameters[-1]
    width = -len(shares) // 4 * -4  # classes of no weight fill up the vector registers
    odds, empty = np.zeros((len(p), width)), np.zeros(width)
    odds[:, : len(shares)] = p / (1 - p)
    log_empty = np.log(shares) + np.log1p(-p).sum(axis=0)
    empty[: len(shares)] = np.exp(log_empty - log_empty.max())
    sums = np.zeros((len(p) + 1, width))
    log_likelihood = _expect(data.starts, data.columns, data.counts, odds, empty, sums, np.zeros(width))
    sums = sums[:, : len(shares)]
    sizes = sums[-1] + PRIOR
    following = np.vstack([(sums[:-1] + PRIOR * data.prevalence[:, None]) / sizes, sizes / sizes.sum()])
    return following, float(log_likelihood + log_empty.max() * data.counts.sum())


@kernel(fastmath=True)
def _expect(
    starts: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    odds: np.ndarray,
    empty: np.ndarray,
    sums: np.ndarray,
    joint: np.ndarray,
) -> float:
    """Add each class's expected persons with each feature, and in all, to `sums`. Returns the log-likelihood.

    A profile's probability is that of the empty profile times the odds of its features, so no exponential is needed.
    """
    classes, everyone, log_likelihood = len(joint), len(odds), 0.0
    for i in range(len(counts)):
        for k in range(classes):
            joint[k] = empty[k]
        at, total, scale = np.int64(starts[i]), 0.0, 0.0
        while True:
            stop = min(at + 20, np.int64(starts[i + 1]))  # more odds than this might underflow
            for position in range(np.uint32(at), np.uint32(stop)):
                column = columns[position]
                for k in range(classes):
                    joint[k] *= odds[column, k]
            at, total = stop, 0.0
            for k in range(classes):
                total += joint[k]
            scale += np.log(total)
            if at == starts[i + 1]:
                break
            for k in range(classes):
                joint[k] /= total
        log_likelihood += counts[i] * scale
        weight = counts[i] / total
        for k in range(classes):
            joint[k] *= weight
            sums[everyone, k] += joint[k]
        for position in range(starts[i], starts[i + 1]):
            column = columns[position]
            for k in range(classes):
                sums[column, k] += joint[k]
    return log_likelihood
