"""Synergy of two diagnoses for a new one, from the four cells: both, either alone, and neither.

Every pair and target is screened by age and sex. The promising ones get a logistic model that also allows for the
person's other diagnoses, since two codes often just point to a third condition.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse, special
from threadpoolctl import threadpool_limits

from comorbase.udf import mnb
from comorbase.udf.multiple_testing import benjamini_hochberg
from comorbase.udf.new_diagnoses import FEWEST_CASES, Columns, Floats, Histories, Integers, Rates
from comorbase.udf.wald import Z_95

CELLS = ("both", "only_a", "only_b", "neither")
CONTRASTS = np.array([[1, 0, 0, -1], [1, -1, 0, 0], [1, 0, -1, 0], [1, -1, -1, 1]])
"""Of the cells' log odds. The least of the four is the interaction in which a protective part counts as no effect."""
DECIBANS = 10 / np.log(10)
SCREENING_LEVEL = 0.05
FEWEST_MODELS, MOST_MODELS = 50, 1000
"""The clearest of the screen get a model. Beyond the fewest, only those with a q-value up to SCREENING_Q do."""
SCREENING_Q = 0.5
MOST_ROWS = 1500
"""A model takes this many cases, and as many others, from each cell."""
MOST_ADJUSTERS = 12
ADJUSTER_LEVEL = 0.001


def synergies(
    persons: Histories,
    targets: Integers,
    least: int,
    related: sparse.csr_array,
    rng: np.random.Generator,
    threads: int = 1,
) -> tuple[Columns, int, int]:
    """The modelled pairs and targets, the number that deserved a model, and the number that were screened.

    A pair needs `least` persons. `related` is categories by categories: each with itself and those that share a code.
    """
    rates = Rates(persons, targets, persons.factors[0])
    alone = np.array(rates.counts(persons.held))
    screened = list(_screen(persons, rates, alone, targets, least, related, threads))
    tests = sum(count for count, _ in screened)
    found = {name: np.concatenate([part[name] for _, part in screened]) for name in screened[0][1]} if screened else {}
    if not len(found.get("a", ())):
        return {}, 0, tests
    screen = found.pop("screen")
    passed = int((benjamini_hochberg(screen, tests) <= SCREENING_Q).sum())
    best = np.argsort(screen, kind="stable")[: np.clip(passed, FEWEST_MODELS, MOST_MODELS)]
    found = {name: column[best] for name, column in found.items()}
    models = _Models(persons, rates, alone, rng)
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        logs, covariances = zip(*pool.map(models.fit, found["a"], found["b"], found["target"]), strict=True)
    cases = np.column_stack([found[f"cases_{cell}"] for cell in CELLS])
    found |= contrast(np.array(logs), np.array(covariances), cases, tests)
    return found | {"target": targets[found["target"]]}, passed, tests


def contrast(logs: Floats, covariances: Floats, cases: Floats, tests: int = 1) -> Columns:
    """From rows by CELLS: synergy and its 95% limits in decibans, and the one-sided p-value that there is none.

    Synergy needs all four contrasts to be above 0, so it has the least of their limits and the greatest p-value.
    `cautious` is the lower limit that holds for all of so many tests at once.
    """
    estimates, errors = logs @ CONTRASTS.T, np.sqrt(np.einsum("ci,nij,cj->nc", CONTRASTS, covariances, CONTRASTS))
    # On the log scale five cases look far less like chance than they are. This power of the ratio is close to normal:
    # a third, as Wilson and Hilferty found, where one small count is all that is uncertain.
    power = ((cases + 0.5) ** -2 @ CONTRASTS.T / (3 * errors**4)).clip(1e-6, 1 / 3)

    def limit(z: float) -> Floats:
        return np.asarray(estimates + np.log1p((power * z * errors).clip(-0.999)) / power)

    limits = {"synergy": estimates, "lower": limit(-Z_95), "upper": limit(Z_95)}
    limits["cautious"] = limit(special.ndtri(0.025 / tests))
    found = {name: values.min(axis=1) for name, values in limits.items()} | {"decibans": estimates[:, 0]}
    z = (-np.expm1(-power * estimates) / (power * errors)).min(axis=1).round(6)
    return {name: (DECIBANS * values).round(6) for name, values in found.items()} | {"p_value": special.ndtr(-z)}


def _screen(
    persons: Histories,
    rates: Rates,
    alone: Floats,
    targets: Integers,
    least: int,
    related: sparse.csr_array,
    threads: int,
) -> Iterator[tuple[int, Columns]]:
    """Category by category, how many pairs and targets are tested, and those that pass."""
    everyone, by_category = persons.held.shape[0], persons.held.tocsc()
    whole, holders = np.array(rates.counts(sparse.csr_array(np.ones((everyone, 1))))), np.diff(by_category.indptr)
    same = related[:, targets].toarray() > 0

    def cells(both: Floats, a: Floats, b: Floats, everybody: Floats) -> tuple[Floats, ...]:
        only_a, only_b = a - both, b - both
        return both, only_a, only_b, everybody - both - only_a - only_b

    def screen(a: int) -> tuple[int, Columns]:
        rows = _rows(by_category, a)
        held = persons.held[rows]
        support = held.sum(axis=0, dtype=np.int64)
        support[: a + 1] = support[related[[a]].indices] = 0
        partners = np.flatnonzero(support >= least)
        both = rates.counts(held[:, partners], rows)
        tested = ~same[partners] & ~same[a]
        for expected in cells(both[2], alone[2, a], alone[2, partners], whole[2]):
            tested &= expected > 1e-9
        pair, target = np.nonzero(tested & (both[1] >= FEWEST_CASES))
        b, own = partners[pair], np.array([part[pair, target] for part in both])
        at_risk, cases, expected = np.stack(
            cells(own, alone[:, a, target], alone[:, b, target], whole[:, 0, target]), -1
        )
        p = contrast(np.log((cases + 0.5) / expected), np.eye(4) / (cases[:, None] + 0.5), cases)["p_value"]
        found = {"a": np.full(len(b), a), "b": b, "target": target, "support": support[b], "screen": p}
        for name, counts in (("at_risk", at_risk), ("cases", cases)):
            found |= {f"{name}_{cell}": column.astype(np.int64) for cell, column in zip(CELLS, counts.T, strict=True)}
        found["lift"] = _lift(at_risk - cases, support[b], holders[a], holders[b], everyone)
        return int(tested.sum()), {name: column[p < SCREENING_LEVEL] for name, column in found.items()}

    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(screen, np.flatnonzero(holders >= least).tolist())


def _lift(spared: Floats, pair: Integers, a: Integers, b: Integers, everyone: int) -> Floats:
    """Strauss et al.'s lift, in which a target counts whenever it was recorded. `spared` never had it, by cell."""
    both, only_a, only_b, _ = spared.T
    cases = (everyone - spared.sum(axis=1)).astype(np.int64)
    lacking = ((pair, both), (a, both + only_a), (b, both + only_b))
    together, first, second = (mnb.evidence(size - lack, size, cases, everyone) for size, lack in lacking)
    return together - first - second


def _rows(matrix: sparse.csc_array, column: int) -> Integers:
    return np.asarray(matrix.indices[matrix.indptr[column] : matrix.indptr[column + 1]], dtype=np.int64)


class _Models:
    """Logistic models of one target on the four cells, in a sample of each cell's cases and others."""

    def __init__(self, persons: Histories, rates: Rates, alone: Floats, rng: np.random.Generator) -> None:
        order = rng.permutation(persons.held.shape[0])
        self.held, self.stratum = persons.held[order], persons.factors[0][order]
        self.counts = self.held.sum(axis=1, dtype=np.int64)
        self.holders, self.known, self.new = (part[order].tocsc() for part in (persons.held, rates.known, rates.new))
        sizes, overall = np.bincount(self.stratum)[:, None], np.diff(self.new.indptr) / len(order)
        self.background = np.log((rates.risk * sizes + 0.5) / (sizes + 0.5 / np.maximum(overall, 1e-12)))
        self.chance = np.where(alone[1] >= 3, special.gammainc(np.maximum(alone[1], 1), alone[2]), 1)
        self.excess = alone[1] * np.log((alone[1] + 1) / (alone[2] + 1))

    def fit(self, a: int, b: int, target: int) -> tuple[Floats, Floats]:
        """The cells' log odds, in persons who are otherwise like those with both, and their covariance."""
        kind = np.full(len(self.stratum), 3, dtype=np.int8)  # The cell, and 4 more for a case.
        kind[_rows(self.holders, a)] -= 2
        kind[_rows(self.holders, b)] -= 1
        kind[_rows(self.new, target)] += 4
        kind[_rows(self.known, target)] = -1
        marked = np.flatnonzero(kind != 3)
        kinds = kind[marked]
        groups = [marked[kinds == value] for value in range(8)]
        sizes = [len(group) for group in groups]
        groups[3], sizes[3] = np.flatnonzero(kind[: len(marked) + MOST_ROWS] == 3), len(kind) - len(marked)
        rows = np.concatenate([group[:MOST_ROWS] for group in groups])
        thinned = np.log(np.maximum(np.array(sizes) / MOST_ROWS, 1))
        case, cell = np.divmod(kind[rows], 4)
        has_a, has_b = cell < 2, cell % 2 == 0

        adjusters = np.setdiff1d(np.flatnonzero(self.chance[:, target] < ADJUSTER_LEVEL), [a, b])
        adjusters = adjusters[np.argsort(-self.excess[adjusters, target], kind="stable")[:MOST_ADJUSTERS]]
        background = self.background[self.stratum[rows], target]
        others = np.column_stack([np.log1p(self.counts[rows] - has_a - has_b), self.held[rows][:, adjusters].toarray()])
        background, others = (values - values[cell == 0].mean(axis=0) for values in (background, others))
        # A diagnosis may say more where the target is rare, and the other may only mark such an age or sex.
        design = np.column_stack([np.eye(4)[cell], background * has_a, background * has_b, others])
        offset = background + (thinned[:4] - thinned[4:])[cell]
        # Each cell gets half a case and half another at its mean, as the empty cell of a 2x2 table would.
        means = np.array([np.column_stack([design, offset])[cell == value].mean(axis=0) for value in range(4)])
        design, offset = np.vstack([design, means[:, :-1]]), np.append(offset, means[:, -1])
        penalty = np.concatenate([np.zeros(4), [4, 4], np.full(others.shape[1], 0.25)])
        terms, covariance = _logistic(design, np.append(case, np.full(4, 0.5)), offset, penalty)
        return terms[:4], covariance[:4, :4]


def _logistic(design: Floats, case: Floats, offset: Floats, penalty: Floats) -> tuple[Floats, Floats]:
    """Newton's method with a ridge for each term, in steps of at most 1 so that it cannot overshoot."""
    terms, design = np.zeros(design.shape[1]), np.asfortranarray(design)
    for _ in range(100):
        risk = special.expit(design @ terms + offset)
        covariance = np.linalg.inv((design.T * (risk * (1 - risk))) @ design + np.diag(penalty))
        step = covariance @ (design.T @ (case - risk) - penalty * terms)
        terms += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-7:
            break
    return terms, covariance
