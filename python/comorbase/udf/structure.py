"""Is there more structure in diagnosis profiles than uneven coding explains?

Persons who are coded or followed more have more of every code, and that alone gives latent classes. So the BIC gain
of the best number of classes over one is compared with the gains on shuffles that keep each person's number of codes
and each code's prevalence.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import njit

from comorbase.udf import lca
from comorbase.udf.profiles import distinct

ROUNDS = 30  # each person trades this many times
DEVIATIONS = 4.0
MARGIN = 1 / 3  # uneven coding fits the shuffles' model only roughly, and the misfit grows with their gain


def shuffle(matrix: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random 0/1 matrix with the same row and column sums, by curveball trades (Strona et al. 2014)."""
    rows, columns = np.nonzero(matrix)
    starts = np.searchsorted(rows, np.arange(len(matrix) + 1))
    columns = np.ascontiguousarray(columns)
    marks, places = np.zeros(matrix.shape[1], np.int64), np.zeros(2 * matrix.shape[1], np.int64)
    for _ in range(ROUNDS):
        _trade(starts, columns, rng.permutation(len(matrix)), rng.random(len(columns)), marks, places)
    shuffled = np.zeros_like(matrix)
    shuffled[rows, columns] = 1
    return shuffled


def gain(fits: list[lca.Classes]) -> float:
    """How much lower the best BIC of a search is than that of one class."""
    return fits[0].bic - lca.best(fits).bic


def shuffled_gain(matrix: np.ndarray, max_classes: int, starts: int, rng: np.random.Generator) -> float:
    """The gain on one shuffle, by the same search as on the data."""
    profiles, rows = distinct(shuffle(matrix, rng))
    return gain(lca.search(profiles, np.bincount(rows), max_classes, starts, rng))


def verdict(fits: list[lca.Classes], shuffled_gains: Sequence[float]) -> dict[str, Any]:
    """The columns of subgroups.structure, from the search on the data and the gains on its shuffles."""
    gains = np.asarray(shuffled_gains)
    # A gain of 0 hides a rise in likelihood of up to what BIC charges for a second class, so the margin counts that.
    one, two = (fitted.bic + 2 * fitted.log_likelihood for fitted in fits[:2])
    threshold = float(gains.max() + max(DEVIATIONS * gains.std(ddof=1), MARGIN * (gains.mean() + two - one)))
    return {
        "supported": gain(fits) > threshold,
        "classes": len(lca.best(fits).shares),
        "bic_gain": gain(fits),
        "shuffled_mean": float(gains.mean()),
        "shuffled_min": float(gains.min()),
        "shuffled_max": float(gains.max()),
        "threshold": threshold,
    }


@njit(cache=True, nogil=True)
def _trade(
    starts: np.ndarray, columns: np.ndarray, order: np.ndarray, draws: np.ndarray, marks: np.ndarray, places: np.ndarray
) -> None:
    """Each pair of persons in `order` deals out anew the codes that only one of the two has."""
    for pair in range(len(order) // 2):
        for side in range(2):
            person = order[2 * pair + side]
            for at in range(starts[person], starts[person + 1]):
                marks[columns[at]] += 1
        free = 0
        for side in range(2):
            person = order[2 * pair + side]
            for at in range(starts[person], starts[person + 1]):
                places[free] = at
                free += marks[columns[at]] == 1
                marks[columns[at]] = 0
        for last in range(1, free):
            here, there = places[last], places[int(draws[places[last]] * (last + 1))]
            columns[here], columns[there] = columns[there], columns[here]
