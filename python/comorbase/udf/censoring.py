"""Weights that let those who stay under observation stand for those who leave."""

import numpy as np

GRAIN = 2.0**-12
"""Weights are multiples of this, so their sums are exact in any order."""
STRATA = (10, 5, 3, 2, 1)
LEAST_CHANCE, LEAST_LEFT = 0.05, 30
"""A stratum must keep this share, and this number, under observation to the end."""


def chance_of_remaining(days: np.ndarray, censored: np.ndarray) -> np.ndarray:
    """Kaplan-Meier's chance of being observed for at least 0, 1, 2, ... days. On one day, events precede leaving."""
    ended = np.bincount(days)
    left = np.bincount(days[censored], minlength=len(ended))
    could_leave = len(days) - ended.cumsum() + left
    return np.concatenate([[1.0], np.cumprod(1 - left / np.maximum(could_leave, 1))])


def _weights(days: np.ndarray, censored: np.ndarray) -> tuple[np.ndarray, float]:
    chance = chance_of_remaining(days, censored)
    weights = np.zeros(len(days))
    weights[~censored] = 1 / chance[days[~censored]]
    return np.round(weights / GRAIN) * GRAIN, float(chance[-1])


def censoring_weights(days: np.ndarray, censored: np.ndarray, dropout: np.ndarray) -> tuple[np.ndarray, float]:
    """The inverse chance of remaining observed (0 if censored), and that chance at the end, for all together.

    The chance is taken within strata of `dropout`, a score for who leaves: as many as leave enough in each. In one
    stratum, the weighted share of events is Aalen and Johansen's estimate.
    """
    overall, chance = _weights(days, censored)
    for count in STRATA[:-1] if np.ptp(dropout) else ():
        strata = np.searchsorted(np.quantile(dropout, np.arange(1, count) / count), dropout)
        weights = np.zeros(len(days))
        for held in (strata == stratum for stratum in np.unique(strata)):
            weights[held], own = _weights(days[held], censored[held])
            if own < LEAST_CHANCE or own * held.sum() < LEAST_LEFT:
                break
        else:
            return weights, chance
    return overall, chance
