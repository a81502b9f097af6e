"""The cross-validated F1 of udf.mnb's models, quickly enough for a search over many sets of features."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from comorbase.udf.machine import U, helper, kernel

Counts = NDArray[np.int64]
Ints = NDArray[np.int32]
Unsigned = NDArray[np.uint32]
Bytes = NDArray[np.uint8]
Singles = NDArray[np.float32]

BLOCK = 128
"""Targets handled together. Their coefficients stay in the processor's cache, and blocks are the threads' tasks."""
TILE = 32
"""Persons whose odds are kept until their own targets have been looked up."""
HAS, KNOWN = 1, 2
F = np.float32


class Confusion(NamedTuple):
    """Held-out predictions, counted per target. The new_ counts leave out persons for whom the target was known."""

    persons: Counts
    predicted: Counts
    true_positives: Counts
    new_persons: Counts
    new_predicted: Counts
    new_true_positives: Counts

    @property
    def f1(self) -> float:
        return _weighted_f1(self.persons, self.predicted, self.true_positives)

    @property
    def f1_new(self) -> float:
        return _weighted_f1(self.new_persons, self.new_predicted, self.new_true_positives)


def _weighted_f1(persons: Counts, predicted: Counts, true_positives: Counts) -> float:
    f1 = 2 * true_positives / np.maximum(persons + predicted, 1)
    return float((f1 * persons).sum() / max(persons.sum(), 1))


class CrossValidation:
    """Targets and folds, laid out once so that many sets of features can be scored against them.

    known marks, like targets, where a prediction would be no news. No persons-by-targets matrix is ever dense.
    """

    def __init__(
        self, targets: sparse.sparray, folds: NDArray[np.integer], known: sparse.sparray | None = None, threads: int = 1
    ) -> None:
        self.targets, self.threads = targets.shape[1], threads
        states = sparse.csr_array(targets, dtype=np.int8)
        # Persons with as many targets have about as many features, so in this order a loop's end is foreseen.
        members = np.lexsort((np.diff(states.indptr), folds))
        self._place, self._folds = members.argsort().astype(np.uint32), folds[members].astype(np.uint8)
        self._fold_starts = np.concatenate([[0], np.bincount(folds).cumsum()])
        if known is not None:
            states = states + KNOWN * sparse.csr_array(known, dtype=np.int8)
        states = states[members]
        blocks = (states[:, start : start + BLOCK].tocoo() for start in range(0, self.targets, BLOCK))
        self._blocks = [(b.row.astype(np.uint32), b.col.astype(np.uint8), b.data.astype(np.uint8)) for b in blocks]
        self._rooms: list[NDArray[np.int32]] = []

    def confusion(self, features: sparse.sparray, alpha: float, held_out: bool = True) -> Confusion:
        """Predict each fold from the others; or, for the training score, everybody from everybody.

        Several threads may ask at once.
        """
        width, fold_starts = features.shape[1], self._fold_starts if held_out else self._fold_starts[[0, -1]]
        *taken, in_fold = self._in_fours(sparse.csc_array(features))
        trained = in_fold.sum(axis=0) - in_fold if held_out else in_fold.sum(axis=0, keepdims=True)
        persons = fold_starts[-1] - np.diff(fold_starts) * held_out

        def score(block: tuple[NDArray[np.integer], ...]) -> Counts:
            folds, bounds = len(trained), np.searchsorted(block[0], fold_starts.astype(np.uint32))
            with self._room(TILE + (folds + 2) * (width + 1)) as room:
                tables = room[TILE:].reshape(folds + 2, width + 1, BLOCK)
                odds, both, coefficients = room[:TILE].view(F), tables[:-1], tables[-1].view(F)
                sums = np.zeros((2, folds, BLOCK), np.int64)
                _tally(*taken, *block, bounds, both, sums)
                cases, among_cases = sums.sum(axis=1, keepdims=True) - sums * held_out
                among_others = trained.sum(axis=1, keepdims=True) - among_cases
                with np.errstate(divide="ignore", invalid="ignore"):
                    offsets = np.log((among_others + alpha * width) / (among_cases + alpha * width)).astype(F)
                    priors = np.log(cases / (persons[:, None] - cases)).astype(F)
                predicted, met = np.zeros(BLOCK, np.int32), np.zeros((2, (HAS | KNOWN) + 1, BLOCK), np.int64)
                for fold in range(folds):
                    _fit_block(both[-1], both[fold], int(held_out), trained[fold], alpha, offsets[fold], coefficients)
                    own = (part[bounds[fold] : bounds[fold + 1]] for part in block)
                    span = fold_starts[fold : fold + 2]
                    _predict(*taken[1:], *span, *own, coefficients, priors[fold], odds, predicted, met)
            (_, new, _, old), (_, new_hits, known_misses, old_hits) = met.sum(axis=0), met[1]
            new_predicted = predicted - known_misses - old_hits
            return np.array([new + old, predicted, new_hits + old_hits, new, new_predicted, new_hits])

        with ThreadPoolExecutor(self.threads) as pool:
            return Confusion(*np.hstack(list(pool.map(score, self._blocks)))[:, : self.targets])

    def _in_fours(self, features: sparse.csc_array) -> tuple[Counts, Unsigned, Unsigned, Unsigned, Counts]:
        """Each person's number of features, and those in rows of four, which spares branches; and the folds' counts.

        Row i has person i's first four, filled up with a blank. Their others are in the rows from more[i] up to
        more[i + 1], and `whose` has each row's person.
        """
        (persons, width), holder = features.shape, self._place[features.indices]
        counts = np.bincount(holder, minlength=persons)
        further = np.maximum(counts - 1, 0) // 4
        more, everybody = np.append(persons, further).cumsum().astype(np.uint32), np.arange(persons, dtype=np.uint32)
        fours, in_fold = np.full((more[-1], 4), width, np.uint32), np.zeros((len(self._fold_starts) - 1, width), int)
        _spread(features.indptr.astype(np.int64), holder, self._folds, more, np.zeros_like(more), fours, in_fold)
        return counts, fours, more, np.append(everybody, everybody.repeat(further)), in_fold

    @contextmanager
    def _room(self, rows: int) -> Iterator[Ints]:
        """Zeros that start on a cache line. They are used again, since fresh memory costs more than the sums do."""
        size = rows * BLOCK
        try:
            room = self._rooms.pop()
        except IndexError:
            room = np.empty(0, np.int32)
        if len(room) < size + 16:
            room = np.empty(2 * size + 16, np.int32)
        zeros = room[-room.ctypes.data % 64 // 4 :][:size]
        zeros[:] = 0
        yield zeros.reshape(rows, BLOCK)
        self._rooms.append(room)


@kernel
def _spread(
    starts: Counts, holder: Unsigned, folds: Bytes, more: Unsigned, done: Unsigned, fours: Unsigned, in_fold: Counts
) -> None:
    for feature in range(len(starts) - 1):
        for at in range(starts[feature], starts[feature + 1]):
            person = holder[at]
            row = more[person] + done[person] // 4 - 1 if done[person] >= 4 else np.int64(person)
            fours[row, done[person] % 4] = feature
            done[person] += 1
            in_fold[folds[person], feature] += 1


@kernel
def _tally(
    counts: Counts,
    fours: Unsigned,
    more: Unsigned,
    whose: Unsigned,
    persons: Unsigned,
    targets: Bytes,
    states: Bytes,
    bounds: Counts,
    both: Ints,
    sums: Counts,
) -> None:
    """Count the persons by feature and target in each fold, and last in all; and a fold's cases and their features."""
    folds = len(bounds) - 1
    for fold in range(folds):
        for entry in range(U(bounds[fold]), U(bounds[fold + 1])):
            person, target = persons[entry], targets[entry]
            if states[entry] & HAS:
                sums[0, fold, target] += 1
                sums[1, fold, target] += counts[person]
                for place in range(4):
                    both[fold, fours[person, place], target] += 1
                for row in range(more[person], more[person + U(1)]):
                    for place in range(4):
                        both[fold, fours[row, place], target] += 1
        for feature in range(both.shape[1]):
            for column in range(BLOCK):
                both[folds, feature, column] += both[fold, feature, column]


@helper(forceinline=True)
def _log(x: np.float32) -> np.float32:
    """To single precision, for a normal number above 0. Unlike the library's, it runs on vector units."""
    bits = F(x).view(np.int32)
    exponent = np.int32(bits - 0x3F3504F3) >> 23  # which leaves a mantissa from 0.71 to 1.41
    mantissa = np.int32(bits - (exponent << 23)).view(F)
    s = (mantissa - F(1)) / (mantissa + F(1))
    z = s * s
    series = F(2) + z * (F(2 / 3) + z * (F(2 / 5) + z * (F(2 / 7) + z * F(2 / 9))))
    return F(np.int32(exponent)) * F(math.log(2)) + s * series


@kernel
def _fit_block(
    both: Ints, own: Ints, held_out: int, totals: Counts, alpha: float, offset: Singles, out: Singles
) -> None:
    """The coefficients, in natural logs, from everybody's counts less those of a fold that is held out."""
    for feature in range(len(totals)):
        total = totals[feature]
        for target in range(BLOCK):
            count = np.int32(both[feature, target] - (own[feature, target] if held_out else 0))
            ratio = (F(count) + F(alpha)) / (F(np.int32(total - count)) + F(alpha))
            out[feature, target] = _log(ratio) + offset[target]


@kernel
def _predict(
    fours: Unsigned,
    more: Unsigned,
    whose: Unsigned,
    first: int,
    last: int,
    persons: Unsigned,
    targets: Bytes,
    states: Bytes,
    rows: Singles,
    prior: Singles,
    odds: Singles,
    predicted: Ints,
    met: Counts,
) -> None:
    """Count a range of persons' predictions, and their own targets by whether they are predicted and by state."""
    entry = U(0)
    for tile in range(first, last, TILE):
        size = min(TILE, last - tile)
        for row in range(size):
            at = U(tile + row)
            a, b, c, d = fours[at, 0], fours[at, 1], fours[at, 2], fours[at, 3]
            for t in range(BLOCK):
                odds[row, t] = prior[t] + rows[a, t] + rows[b, t] + rows[c, t] + rows[d, t]
        for extra in range(more[tile], more[tile + size]):
            own, a, b, c, d = U(whose[extra] - tile), fours[extra, 0], fours[extra, 1], fours[extra, 2], fours[extra, 3]
            for t in range(BLOCK):
                odds[own, t] = odds[own, t] + rows[a, t] + rows[b, t] + rows[c, t] + rows[d, t]
        for row in range(size):
            for t in range(BLOCK):
                predicted[t] += np.int32(odds[row, t] > 0)
        while entry < U(len(persons)) and persons[entry] < tile + size:
            target = targets[entry]
            met[U(odds[U(persons[entry] - tile), target] > 0), states[entry], target] += 1
            entry += U(1)
