"""Tests of a group against the rest, from counts and rank sums, for many comparisons at once."""

import numpy as np
from numpy.typing import ArrayLike

from comorbase.udf.wald import Z_95, log_odds_ratio, wald_p


def odds_ratios(*cells: ArrayLike) -> dict[str, np.ndarray]:
    """Log10 odds ratios of the tables [[a, b], [c, d]], with 95% limits and Wald tests."""
    log, error = np.array(log_odds_ratio(*np.array(cells, float))) / np.log(10)
    limits = {"lower": log - Z_95 * error, "upper": log + Z_95 * error}
    return {"log10_odds_ratio": log, **limits, "p_value": wald_p(log, error)}


def mann_whitney(u: ArrayLike, first: ArrayLike, second: ArrayLike, ties: ArrayLike) -> dict[str, np.ndarray]:
    """The common-language effect size, and the two-sided normal test with corrections for ties and continuity.

    `first` and `second` are the groups' sizes, and `ties` is the sum of t^3 - t over the groups of tied values.
    """
    u, first, second, ties = np.array([u, first, second, ties], float)
    pairs, total = first * second, first + second
    variance = pairs / 12 * (total + 1 - ties / (total * (total - 1)))
    excess = np.maximum(np.abs(u - pairs / 2) - 0.5, 0)
    return {"effect_size": u / pairs, "p_value": wald_p(excess, np.sqrt(np.maximum(variance, 1e-12)))}


def van_elteren(score: ArrayLike, variance: ArrayLike, weight: ArrayLike) -> dict[str, np.ndarray]:
    """The same within strata, each weighted by 1 / (n + 1). NaN where no stratum holds both groups.

    A value's score is its mid-rank in its stratum over n + 1, less a half. `score` is their sum in the first group,
    `variance` that sum's under permutation within strata, and `weight` the sum of first * second / (n + 1).
    """
    score, variance, weight = np.array([score, variance, weight], float)
    score = np.where(weight > 0, score, np.nan)
    return {"effect_size": 0.5 + score / weight, "p_value": wald_p(score, np.sqrt(np.maximum(variance, 1e-12)))}
