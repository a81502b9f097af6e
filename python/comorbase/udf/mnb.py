"""Multinomial naive Bayes for many binary targets at once, on sparse 0/1 matrices with one row per person.

Each target's model is scikit-learn's MultinomialNB, and its coefficients are in decibans: 10 log10 of a ratio.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from comorbase.udf.crossing import crossed
from comorbase.udf.machine import kernel

Floats = NDArray[np.float64]
Counts = NDArray[np.int64]


class Model(NamedTuple):
    coefficients: NDArray[np.floating]
    """Features by targets."""
    prior: Floats
    """Each target's odds."""

    def score(self, features: sparse.sparray) -> Floats:
        """Persons by targets: the odds in decibans. Above 0 the target is predicted. The result is dense."""
        return np.asarray(features @ self.coefficients + self.prior)


def decibans(ratio: NDArray[np.number]) -> Floats:
    with np.errstate(divide="ignore"):
        return 10 * np.log10(ratio, dtype=np.float64)


def fit(
    features: sparse.sparray,
    targets: sparse.sparray,
    alpha: float = 1.0,
    dtype: type = np.float64,
    times: Counts | None = None,
) -> Model:
    """One model per column of targets. Each person counts so many `times`, as in a bootstrap sample, or once."""
    times = np.ones(features.shape[0], np.int64) if times is None else times
    counted = sparse.csc_array(features, dtype=np.float64, copy=True)
    counted.data *= times[counted.indices]
    counted.eliminate_zeros()
    both = crossed(counted, targets)
    totals, cases = counted.sum(axis=0).astype(np.int64), times @ targets
    among_cases, smoothing = both.sum(axis=0), alpha * len(totals)
    offset = decibans((totals.sum() - among_cases + smoothing) / (among_cases + smoothing))
    smoothed = decibans(np.arange(totals.max(initial=0) + 1) + alpha)
    coefficients: NDArray[np.floating] = np.empty(both.shape, dtype=dtype)
    _coefficients(both, totals, smoothed, offset, coefficients)
    return Model(coefficients, decibans(cases) - decibans(times.sum() - cases))


@kernel
def _coefficients(both: Floats, totals: Counts, smoothed: Floats, offset: Floats, out: NDArray[np.floating]) -> None:
    for feature in range(len(out)):
        for target in range(len(offset)):
            count = int(both[feature, target])
            out[feature, target] = smoothed[count] - smoothed[totals[feature] - count] + offset[target]


def evidence(both: NDArray[np.number], with_feature: int | Counts, cases: Counts, persons: int) -> Floats:
    """P(feature | target) / P(feature | no target) in decibans, free of the offset per target that fit() has.

    One more person with the feature is added, shared between cases and others as the cohort is.
    """
    share = cases / persons
    return decibans((both + share) / (with_feature - both + 1 - share) * (1 - share) / share)
