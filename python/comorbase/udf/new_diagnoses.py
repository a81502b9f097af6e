"""New diagnoses against the number expected in persons of the same kind."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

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
    return sparse.csr_array((np.ones(len(level)), level, np.arange(len(level) + 1)), shape=(len(level), levels))


def by_level(matrix: sparse.csr_array, level: Integers, levels: int) -> Floats:
    """The sums of the rows of each level."""
    return _crossed(indicator(level, levels), matrix)


def _crossed(a: sparse.sparray, b: sparse.sparray) -> Floats:
    return np.asarray((sparse.csr_array(a.T, dtype=np.float64) @ b).toarray())


class Rates:
    """The risk of each target among those still free of it, in each stratum."""

    def __init__(self, persons: Histories, targets: Integers, stratum: Integers) -> None:
        self.strata = indicator(stratum, stratum.max() + 1)
        self.new, self.known = persons.new[:, targets], persons.known[:, targets]
        free = np.bincount(stratum)[:, None] - _crossed(self.strata, self.known)
        self.risk = _crossed(self.strata, self.new) / np.maximum(free, 1)
        self.spared = sparse.csr_array(self.known, dtype=np.float64)
        self.spared.data = self.risk[np.repeat(stratum, np.diff(self.spared.indptr)), self.spared.indices]

    def counts(self, groups: sparse.sparray, rows: Integers | slice = slice(None)) -> Floats:
        """Persons at risk, cases and expected cases, each as groups by targets. `groups` is these rows by groups."""
        by_group = sparse.csr_array(groups.T, dtype=np.float64)
        known, cases, spared = ((by_group @ part[rows]).toarray() for part in (self.known, self.new, self.spared))
        expected = (by_group @ self.strata[rows]) @ self.risk - spared
        return np.array([by_group.sum(axis=1)[:, None] - known, cases, expected.clip(0)])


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
