"""Is there more structure in diagnosis profiles than age, sex, time, site, severity and uneven coding explain?

Each of those gives latent classes by itself. So the BIC gain of the best number of classes over one is compared with
the gains on shuffles that keep them all: each person's number of codes and each code's prevalence exactly, and the
rest as the model of `nuisance` has it.
"""

from typing import Any

import numpy as np

from comorbase.udf import lca, nuisance
from comorbase.udf.machine import kernel
from comorbase.udf.profiles import distinct

ROUNDS = 30  # each person trades this many times
BLOCK = 20_000  # persons who trade among themselves, which bounds the memory
MARGIN = 1 / 4  # the shuffles mimic the data only roughly, and the misfit grows with their gain
LEAST_SHUFFLES, BEYOND_DOUBT = 3, 10.0  # so many of their standard deviations over the threshold end the shuffling


def verdict(
    matrix: np.ndarray,
    background: nuisance.Background,
    fits: list[lca.Classes],
    searching: tuple[int, int],
    shuffles: int,
    rng: np.random.Generator,
) -> dict[str, Any]:
    """The columns of subgroups.structure. `fits` is the search on the data, and `searching` its classes and starts.

    A shuffle can only raise the threshold, so the shuffling ends as soon as the gain is under it.
    """
    # A gain of 0 hides a rise in likelihood of up to what BIC charges for a second class, so the margin counts that.
    one, two = (fitted.bic + 2 * fitted.log_likelihood for fitted in fits[:2])
    own, threshold = gain(fits), MARGIN * (two - one)
    gains: list[float] = []
    model = nuisance.fit(matrix, background, rng) if own > threshold else None
    while model is not None and own > threshold and len(gains) < shuffles:
        profiles, rows = distinct(_like(matrix, model, rng))
        gains.append(gain(lca.search(profiles, np.bincount(rows), *searching, rng)))
        threshold = max(gains) + MARGIN * (max(gains) + two - one)
        if len(gains) >= LEAST_SHUFFLES and own > threshold + BEYOND_DOUBT * np.std(gains, ddof=1):
            break
    return {
        "supported": bool(own > threshold),
        "classes": len(lca.best(fits).shares),
        "bic_gain": own,
        "shuffles": len(gains),
        "shuffled_mean": float(np.mean(gains)) if gains else None,
        "shuffled_min": min(gains, default=None),
        "shuffled_max": max(gains, default=None),
        "threshold": float(threshold),
        "allowed_for": ", ".join([*background.varying(), "severity", "number of codes"]),
    }


def gain(fits: list[lca.Classes]) -> float:
    """How much lower the best BIC of a search is than that of one class."""
    return fits[0].bic - lca.best(fits).bic


def shuffle(matrix: np.ndarray, log_odds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A 0/1 matrix with the same row and column sums, drawn with a chance in proportion to the odds of its ones."""
    rows, columns = np.nonzero(matrix)
    starts = np.searchsorted(rows, np.arange(len(matrix) + 1))
    columns, odds = np.ascontiguousarray(columns), np.exp(log_odds)
    marks, places = np.zeros(matrix.shape[1], np.int64), np.zeros((2, matrix.shape[1]), np.int64)
    for _ in range(ROUNDS):
        _trade(starts, columns, odds, rng.permutation(len(matrix)), rng.random((len(columns), 2)), marks, places)
    shuffled = np.zeros_like(matrix)
    shuffled[rows, columns] = 1
    return shuffled


def _like(matrix: np.ndarray, model: nuisance.Nuisance, rng: np.random.Generator) -> np.ndarray:
    blocks = np.array_split(rng.permutation(len(matrix)), -(-len(matrix) // BLOCK))
    return np.vstack([shuffle(matrix[block], model.log_odds(matrix, block, rng), rng) for block in blocks])


@kernel
def _trade(
    starts: np.ndarray,
    columns: np.ndarray,
    odds: np.ndarray,
    order: np.ndarray,
    draws: np.ndarray,
    marks: np.ndarray,
    places: np.ndarray,
) -> None:
    """Each pair of persons in `order` swaps codes that only one of the two has, by Barker's rule of acceptance."""
    for pair in range(len(order) // 2):
        one, other = order[2 * pair], order[2 * pair + 1]
        for person in (one, other):
            for at in range(starts[person], starts[person + 1]):
                marks[columns[at]] += 1
        offered = wanted = 0
        for at in range(starts[one], starts[one + 1]):
            places[0, offered] = at
            offered += marks[columns[at]] == 1
            marks[columns[at]] = 0
        for at in range(starts[other], starts[other + 1]):
            places[1, wanted] = at
            wanted += marks[columns[at]] == 1
            marks[columns[at]] = 0
        for turn in range(offered if wanted else 0):
            draw = draws[starts[one] + turn]
            swap = int(draw[0] * offered * wanted)
            here, there = places[0, swap // wanted], places[1, swap % wanted]
            given, taken = columns[here], columns[there]
            before, after = odds[one, given] * odds[other, taken], odds[one, taken] * odds[other, given]
            if draw[1] * (before + after) < after:
                columns[here], columns[there] = taken, given
