"""Tests of a group against the rest, from counts and rank sums, for many comparisons at once."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

Z95 = ndtri(0.975)


def odds_ratios(a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike) -> dict[str, np.ndarray]:
    """Log10 odds ratios of the tables [[a, b], [c, d]], with 95% limits and Wald tests.

    An empty cell counts as 0.5, as in statsmodels' Table2x2.
    """
    cells = np.maximum(np.array([a, b, c, d], float), 0.5)
    log_ratio = np.log10(cells[0] * cells[3] / (cells[1] * cells[2]))
    error = np.sqrt((1 / cells).sum(axis=0)) / np.log(10)
    return {
        "log10_odds_ratio": log_ratio,
        "lower": log_ratio - Z95 * error,
        "upper": log_ratio + Z95 * error,
        "p_value": 2 * ndtr(-np.abs(log_ratio) / error),
    }


def mann_whitney(u: ArrayLike, first: ArrayLike, second: ArrayLike, ties: ArrayLike) -> dict[str, np.ndarray]:
    """The common-language effect size, and the two-sided normal test with corrections for ties and continuity.

    `first` and `second` are the groups' sizes, and `ties` is the sum of t^3 - t over the groups of tied values.
    """
    u, first, second, ties = np.array([u, first, second, ties], float)
    pairs, total = first * second, first + second
    variance = pairs / 12 * (total + 1 - ties / (total * (total - 1)))
    z = (np.abs(u - pairs / 2) - 0.5) / np.sqrt(np.maximum(variance, 1e-12))
    return {"effect_size": u / pairs, "p_value": np.minimum(2 * ndtr(-z), 1.0)}
