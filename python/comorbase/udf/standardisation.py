"""Directly standardised rates."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaincinv

Floats = NDArray[np.floating[Any]]


def standardise(cases: NDArray[Any], denominators: NDArray[Any], weights: NDArray[Any]) -> tuple[Floats, ...]:
    """The rate and Fay and Feuer's 95% gamma limits, over the last axis. NaN where a band has no denominator."""
    per_case = weights / weights.sum() / np.where(denominators > 0, denominators, np.nan)
    rate, variance, most = (per_case * cases).sum(-1), (per_case**2 * cases).sum(-1), per_case.max(-1)

    def quantile(mean: Floats, spread: Floats, share: float) -> Floats:
        with np.errstate(invalid="ignore"):
            return np.where(mean == 0, 0, gammaincinv(mean**2 / spread, share) * spread / mean)

    return rate, quantile(rate, variance, 0.025), quantile(rate + most, variance + most**2, 0.975)
