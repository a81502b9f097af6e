"""What makes diagnoses go together where there are no subgroups: age, sex, calendar time, site and one severity.

The log odds of each diagnosis are a curve in age for each sex, a curve in the year, a term for the site, and a loading
times the person's hidden severity. No loading is negative: a severity raises every diagnosis or leaves it alone,
whereas kinds of patient have some diagnoses in place of others. The model is fitted by EM on a grid of severities.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from comorbase.udf.machine import kernel

SEVERITIES = np.linspace(-3, 3, 9)
PRIOR = np.exp(-(SEVERITIES**2) / 2) / np.exp(-(SEVERITIES**2) / 2).sum()
MOST_PERSONS = 20_000  # the fit takes a sample of a larger disease
MOST_SITES, LEAST_AT_A_SITE = 200, 10  # the other sites count as one
AGE_KNOTS, YEAR_KNOTS = 6, 12
RIDGE = 0.5  # the precision of a normal prior on every term
STRONG = 4.0  # how many times wider the prior is for sex and the trend in age, whose effects can be huge
STEPS, TOLERANCE = 40, 2e-4  # EM stops when a step gains fewer nats per person than this


class Background(NamedTuple):
    """One value per person. Numbers are NaN where unknown; sex and site are any labels, one of them for unknown."""

    age: np.ndarray
    sex: np.ndarray
    year: np.ndarray
    site: np.ndarray

    @classmethod
    def unknown(cls, persons: int) -> "Background":
        return cls(np.full(persons, np.nan), np.zeros(persons), np.full(persons, np.nan), np.zeros(persons))

    def varying(self) -> list[str]:
        """The names of those in which the persons differ."""
        return [name for name, values in self._asdict().items() if len(np.unique(values)) > 1]


class Nuisance(NamedTuple):
    """A fitted model, with the persons' terms."""

    design: csr_array  # persons, terms
    effects: np.ndarray  # terms, features
    loadings: np.ndarray  # features

    def log_odds(self, matrix: np.ndarray, persons: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """These persons' log odds of each diagnosis, each at a severity that is drawn given their profile."""
        fixed = self.design[persons] @ self.effects
        chances, _ = _posterior(matrix[persons], fixed, self.loadings)
        drawn = (chances.cumsum(axis=1)[:, :-1] < rng.random((len(persons), 1))).sum(axis=1)
        return fixed + SEVERITIES[drawn, None] * self.loadings


def fit(matrix: np.ndarray, background: Background, rng: np.random.Generator) -> Nuisance:
    """Fit the rows of a 0/1 matrix."""
    design = _design(background)
    sample = np.sort(rng.permutation(len(matrix))[:MOST_PERSONS])
    held, terms = matrix[sample].astype(float), design[sample]
    across, pairs = terms.T.tocsr(), _pairs(terms)
    features, width = held.shape[1], terms.shape[1]
    prevalence = (held.sum(axis=0) + 0.5) / (len(held) + 1)
    weights = np.zeros((width + 1, features))  # the intercept first, and the loadings last
    weights[0], weights[-1] = np.log(prevalence / (1 - prevalence)), 0.7
    ridge, reached = np.append(1e-3, np.full(width, RIDGE)), -np.inf
    for _ in range(STEPS):
        fixed = terms @ weights[:-1]
        chances, log_likelihood = _posterior(held, fixed, weights[-1])
        if abs(log_likelihood - reached) < TOLERANCE * len(held):
            break
        reached = log_likelihood
        each, total = np.zeros((3, *held.shape)), np.zeros((2, features))
        _moments(held, np.exp(fixed), np.exp(np.outer(SEVERITIES, weights[-1])), chances, each, total)
        slope = np.vstack([across @ each[0], total[0]]) - ridge[:, None] * weights
        free = (weights[-1] > 0) | (slope[-1] > 0)
        slope[-1] *= free
        curvature = np.zeros((features, width + 1, width + 1))
        curvature[:, :-1, :-1] = (pairs @ each[1]).T.reshape(features, width, width)
        curvature[:, -1, :-1] = curvature[:, :-1, -1] = (across @ each[2] * free).T
        curvature[:, -1, -1] = total[1]
        move = np.linalg.solve(curvature + np.diag(ridge), slope.T[:, :, None])[:, :, 0].T
        weights += move / np.maximum(np.abs(move).max(axis=0) / 1.5, 1)  # Newton's steps overshoot for rare codes
        weights[-1] = weights[-1].clip(min=0)
    return Nuisance(design, weights[:-1], weights[-1])


def _design(background: Background) -> csr_array:
    age, sex, year, site = background
    _, sites, sizes = np.unique(site, return_inverse=True, return_counts=True)
    rank = np.argsort(np.argsort(-sizes, kind="stable"))
    sites = np.where((sizes >= LEAST_AT_A_SITE) & (rank < MOST_SITES), rank, -1)[sites]
    same, no_number = np.zeros(len(age)), np.full(len(age), np.nan)
    trends = [STRONG * _curves(no_number, sex, 1), STRONG * _curves(age, same, 2)]
    blocks = [*trends, _curves(age, sex, AGE_KNOTS), _curves(year, same, YEAR_KNOTS), _curves(no_number, sites, 1)]
    return csr_array(hstack([_curves(no_number, same, 1), *(block for block in blocks if block.shape[1] > 1)]))


def _curves(values: np.ndarray, groups: np.ndarray, knots: int) -> csr_array:
    """For each group, the terms of a broken line through quantiles of the values, and one for an unknown value."""
    known, group = ~np.isnan(values), np.unique(groups, return_inverse=True)[1]
    at = np.unique(np.quantile(values[known], np.linspace(0.01, 0.99, knots))) if known.any() else np.zeros(1)
    place = np.where(known, np.interp(np.nan_to_num(values), at, np.arange(len(at))), len(at))
    below, persons = place.astype(int), np.arange(len(values))
    shares = np.append(1 - (place - below), place - below)
    columns = np.append(below, below + 1) + np.tile(group * (len(at) + 1), 2)
    used = shares > 0
    return csr_array((shares[used], (np.tile(persons, 2)[used], np.unique(columns[used], return_inverse=True)[1])))


def _pairs(terms: csr_array) -> csr_array:
    """Each person's products of two terms, as a column."""
    return csr_array(hstack([terms.multiply(terms[:, [k]]) for k in range(terms.shape[1])]).T)


def _posterior(held: np.ndarray, fixed: np.ndarray, loadings: np.ndarray) -> tuple[np.ndarray, float]:
    """Each person's chance of each severity, and the log-likelihood."""
    none = np.ones((len(held), len(SEVERITIES)))
    _chance_of_none(np.exp(fixed), np.exp(np.outer(SEVERITIES, loadings)), none)
    joint = np.outer(held @ loadings, SEVERITIES) + np.log(none + 1e-300) + np.log(PRIOR)
    top = joint.max(axis=1, keepdims=True)
    chances = np.exp(joint - top)
    total = chances.sum(axis=1, keepdims=True)
    return chances / total, float((top + np.log(total)).sum() + (held * fixed).sum())


@kernel(fastmath=True)
def _chance_of_none(odds: np.ndarray, factors: np.ndarray, none: np.ndarray) -> None:
    for i in range(len(odds)):
        for level in range(len(factors)):
            product = 1.0
            for j in range(odds.shape[1]):
                product *= 1 + odds[i, j] * factors[level, j]
            none[i, level] = 1 / min(product, 1e300)


@kernel(fastmath=True)
def _moments(
    held: np.ndarray, odds: np.ndarray, factors: np.ndarray, chances: np.ndarray, each: np.ndarray, total: np.ndarray
) -> None:
    """Averages over severity. `each` gets every cell's residual, variance, and variance times severity; `total` gets
    every feature's residual times severity, and variance times its square."""
    for i in range(len(odds)):
        for level in range(len(factors)):
            chance, severity = chances[i, level], SEVERITIES[level]
            if chance < 1e-4:
                continue
            for j in range(odds.shape[1]):
                absent = 1 / (1 + odds[i, j] * factors[level, j])
                residual, variance = chance * (held[i, j] - 1 + absent), chance * absent * (1 - absent)
                each[0, i, j] += residual
                each[1, i, j] += variance
                each[2, i, j] += variance * severity
                total[0, j] += residual * severity
                total[1, j] += variance * severity * severity
