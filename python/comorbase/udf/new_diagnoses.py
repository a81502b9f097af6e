"""New diagnoses against the number expected in persons of the same kind."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from comorbase.udf.crossing import crossed

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Columns = dict[str, np.ndarray]

FEWEST_CASES = 5


class Histories(NamedTuple):
    """The matrices are persons by categories."""

    held: sparse.csr_array
    """In the feature period."""
    known: sparse.csr_array
    """At any time before the target period."""
    new: sparse.csr_array
    """First in the target period."""
    factors: Sequence[Integers]
    """Each person's level, from 0, of what must not pass for a finding. The first is age with sex."""
    folds: NDArray[np.integer]


def count_band(counts: NDArray[np.integer]) -> Integers:
    """Counts in bands, from 0: exact up to 3, then in steps of about 40%."""
    return np.floor(3 * np.log1p(counts)).astype(np.int64)


def indicator(level: Integers, levels: int) -> sparse.csr_array:
    """Persons by levels."""
    parts = np.ones(len(level), np.int8), level.astype(np.int32), np.arange(len(level) + 1, dtype=np.int32)
    return sparse.csr_array(parts, shape=(len(level), levels))


def by_level(matrix: sparse.csr_array, level: Integers, levels: int) -> Floats:
    """The sums of the rows of each level."""
    return crossed(indicator(level, levels), matrix)


class Rates:
    """The risk of each target among those still free of it, in each stratum."""

    def __init__(self, persons: Histories, targets: Integers, stratum: Integers) -> None:
        strata = indicator(stratum, stratum.max() + 1)
        self.new, self.known = persons.new[:, targets], persons.known[:, targets]
        free = np.bincount(stratum)[:, None] - crossed(strata, self.known)
        self.risk = crossed(strata, self.new) / np.maximum(free, 1)
        spared = sparse.csr_array(self.known, dtype=np.float64)
        spared.data = self.risk[np.repeat(stratum, np.diff(spared.indptr)), spared.indices]
        self._parts = sparse.hstack([self.known, self.new, spared, strata], "csr")

    def counts(self, groups: sparse.sparray, rows: Integers | None = None) -> tuple[Floats, Floats, Floats]:
        """Persons at risk, cases and expected cases, each as groups by targets. `groups` is these rows by groups."""
        sums = crossed(groups, self._parts if rows is None else self._parts[rows])
        known, cases, spared, strata = np.hsplit(sums, self.new.shape[1] * np.arange(1, 4))
        expected = np.subtract(sparse.csr_array(strata) @ self.risk, spared, out=spared).clip(0, out=spared)
        return np.subtract(strata.sum(axis=1)[:, None], known, out=known), cases, expected


def foretold(persons: Histories, targets: Integers, groups: sparse.sparray) -> Columns:
    """Each group and target with enough cases, the number expected, and exact Poisson limits for their ratio.

    The expectation is from all persons of the same age, sex and number of earlier diagnoses.
    """
    bands = count_band(persons.held.sum(axis=1, dtype=np.int64))
    _, stratum = np.unique(persons.factors[0] * (bands.max() + 1) + bands, return_inverse=True)
    at_risk, cases, expected = Rates(persons, targets, stratum).counts(groups)
    group, target = listed = np.nonzero(cases >= FEWEST_CASES)
    cases, expected = cases[listed], expected[listed]
    return {
        "group": group,
        "target": targets[target],
        "at_risk": at_risk[listed].astype(np.int64),
        "persons": cases.astype(np.int64),
        "expected": expected.round(9),
        "lower": (special.gammaincinv(cases, 0.025) / expected).round(9),
        "upper": (special.gammaincinv(cases + 1, 0.975) / expected).round(9),
    }
