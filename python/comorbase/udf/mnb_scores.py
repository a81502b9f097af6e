"""The cross-validated F1 of udf.mnb's models, quickly enough for a search over many sets of features."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from comorbase.udf.machine import LANES, U, add_lines, helper, kernel

Counts = NDArray[np.int64]
Ints = NDArray[np.int32]
Unsigned = NDArray[np.uint32]
Bytes = NDArray[np.uint8]
Singles = NDArray[np.float32]

BLOCK = 128
"""Targets handled together. Their coefficients stay in the processor's cache, and blocks are the threads' tasks."""
LINES = BLOCK // LANES
TILE = 256
"""Persons whose predictions are kept until their own targets have been looked up."""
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


class _Block(NamedTuple):
    """Persons and targets, in order of person: those with any state and their states, and the cases alone."""

    persons: Unsigned
    targets: Bytes
    states: Bytes
    cases: tuple[Unsigned, Bytes]

    @classmethod
    def of(cls, states: sparse.coo_array) -> "_Block":
        persons, targets, has = states.row.astype(np.uint32), states.col.astype(np.uint8), states.data & HAS > 0
        return cls(persons, targets, states.data.astype(np.uint8), (persons[has], targets[has]))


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
        self._blocks = [_Block.of(block) for block in blocks]
        self._rooms: list[NDArray[np.int32]] = []

    def confusion(self, features: sparse.sparray, alpha: float, held_out: bool = True) -> Confusion:
        """Predict each fold from the others; or, for the training score, everybody from everybody.

        Several threads may ask at once.
        """
        width, fold_starts = features.shape[1], self._fold_starts if held_out else self._fold_starts[[0, -1]]
        counts, fours, more, in_fold = self._in_fours(sparse.csc_array(features))
        trained = in_fold.sum(axis=0) - in_fold if held_out else in_fold.sum(axis=0, keepdims=True)
        persons = fold_starts[-1] - np.diff(fold_starts) * held_out

        folds, edges = len(trained), fold_starts.astype(np.uint32)
        halved = (in_fold if held_out else trained).max(initial=0) < 2**16  # so that twice as much stays in the cache
        table = (width + 1) * BLOCK

        def score(block: _Block) -> Counts:
            with self._room(2 * table + table // LINES + folds * table // (1 + halved)) as room:
                coefficients, everybody, tops, both = np.split(room, np.cumsum([table, table, table // LINES]))
                coefficients, tops = coefficients.view(F).reshape(-1, BLOCK), tops.view(F).reshape(-1, LANES)
                everybody = everybody.reshape(-1, BLOCK)
                both = both.view("u2" if halved else "i4").reshape(folds, -1, BLOCK)
                sums, bounds = np.zeros((2, folds, BLOCK), np.int64), np.searchsorted(block.persons, edges)
                _tally(counts, fours, more, *block.cases, np.searchsorted(block.cases[0], edges), both, everybody, sums)
                coefficients[-1] = tops[:] = 0
                cases, among_cases = sums.sum(axis=1, keepdims=True) - sums * held_out
                among_others = trained.sum(axis=1, keepdims=True) - among_cases
                with np.errstate(divide="ignore", invalid="ignore"):
                    offsets = np.log((among_others + alpha * width) / (among_cases + alpha * width)).astype(F)
                    priors = np.log(cases / (persons[:, None] - cases)).astype(F)
                priors = priors.reshape(folds, LINES, LANES)
                top_priors = np.pad(priors.max(axis=2), ((0, 0), (0, LANES - LINES)))
                patterns, met = np.zeros((2 * LINES, 256), np.int64), np.zeros((2, (HAS | KNOWN) + 1, BLOCK), np.int64)
                scratch = np.empty(LANES, F), *np.empty((2, TILE * LINES + 1), np.uint16)
                for fold in range(folds):
                    counted = everybody, both[fold], int(held_out), trained[fold]
                    _fit_block(*counted, alpha, offsets[fold], coefficients, tops)
                    own = (part[bounds[fold] : bounds[fold + 1]] for part in block[:3])
                    model = coefficients, priors[fold], tops, top_priors[fold]
                    _predict(fours, more, *fold_starts[fold : fold + 2], *own, *model, *scratch, patterns, met)
            predicted = (patterns @ (np.arange(256)[:, None] >> np.arange(8) & 1)).ravel()
            (_, new, _, old), (_, new_hits, known_misses, old_hits) = met.sum(axis=0), met[1]
            new_predicted = predicted - known_misses - old_hits
            return np.array([new + old, predicted, new_hits + old_hits, new, new_predicted, new_hits])

        with ThreadPoolExecutor(self.threads) as pool:
            return Confusion(*np.hstack(list(pool.map(score, self._blocks)))[:, : self.targets])

    def _in_fours(self, features: sparse.csc_array) -> tuple[Counts, Unsigned, Unsigned, Counts]:
        """Each person's number of features, and those in rows of four, which spares branches; and the folds' counts.

        Row i has person i's first four, filled up with a blank. Their others are in the rows from more[i] up to
        more[i + 1].
        """
        (persons, width), holder = features.shape, self._place[features.indices]
        counts = np.bincount(holder, minlength=persons)
        further = np.maximum(counts - 1, 0) // 4
        more = np.append(persons, further).cumsum().astype(np.uint32)
        fours, in_fold = np.full((more[-1], 4), width, np.uint32), np.zeros((len(self._fold_starts) - 1, width), int)
        _spread(features.indptr.astype(np.int64), holder, self._folds, more, np.zeros_like(more), fours, in_fold)
        return counts, fours, more, in_fold

    @contextmanager
    def _room(self, size: int) -> Iterator[Ints]:
        """Memory that starts on a cache line. It is used again, since fresh memory costs more than the sums do."""
        try:
            room = self._rooms.pop()
        except IndexError:
            room = np.empty(0, np.int32)
        if len(room) < size + 16:
            room = np.empty(2 * size + 16, np.int32)
        yield room[-room.ctypes.data % 64 // 4 :][:size]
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
    persons: Unsigned,
    targets: Bytes,
    bounds: Counts,
    both: Ints,
    everybody: Ints,
    sums: Counts,
) -> None:
    """Count the cases by feature and target, in each fold and in all; and each fold's cases and their features."""
    for fold in range(len(both)):
        own = both[fold]
        for cell in range(own.size):
            own.flat[cell] = 0
        for entry in range(U(bounds[fold]), U(bounds[fold + 1])):
            person, target = persons[entry], targets[entry]
            sums[0, fold, target] += 1
            sums[1, fold, target] += counts[person]
            for place in range(4):
                own[fours[person, place], target] += 1
            for row in range(more[person], more[person + U(1)]):
                for place in range(4):
                    own[fours[row, place], target] += 1
        for cell in range(own.size):
            everybody.flat[cell] = own.flat[cell] + (everybody.flat[cell] if fold else 0)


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


@kernel(fastmath={"nnan", "nsz"})
def _fit_block(
    both: Ints, own: Ints, held_out: int, totals: Counts, alpha: float, offset: Singles, out: Singles, tops: Singles
) -> None:
    """The coefficients in natural logs, from everybody's counts less a fold's that is held out; and each line's top."""
    for feature in range(len(totals)):
        total = totals[feature]
        for target in range(BLOCK):
            count = np.int32(both[feature, target] - (own[feature, target] if held_out else 0))
            ratio = (F(count) + F(alpha)) / (F(np.int32(total - count)) + F(alpha))
            out[feature, target] = _log(ratio) + offset[target]
        for line in range(LINES):
            top = out[feature, line * LANES]
            for lane in range(1, LANES):
                top = max(top, out[feature, line * LANES + lane])
            tops[feature, line] = top


@helper(forceinline=True)
def _above_zero(
    fours: Unsigned, more: Unsigned, person: int, start: Singles, table: Singles, lines: int, line: int, sums: Singles
) -> int:
    """The bits of the sums of one line of a person's features, from a table with so many lines to a feature."""
    row, further = U(person), U(more[person])
    while True:
        a, b, c, d = fours[row, 0], fours[row, 1], fours[row, 2], fours[row, 3]
        bits: int = add_lines(
            sums, start, table, (a * lines + line, b * lines + line, c * lines + line, d * lines + line)
        )
        if further == more[person + U(1)]:
            return bits
        row, further, start = further, further + U(1), sums


@kernel
def _predict(
    fours: Unsigned,
    more: Unsigned,
    first: int,
    last: int,
    persons: Unsigned,
    targets: Bytes,
    states: Bytes,
    coefficients: Singles,
    priors: Singles,
    tops: Singles,
    top_priors: Singles,
    sums: Singles,
    hopeful: NDArray[np.uint16],
    predicted: NDArray[np.uint16],
    patterns: Counts,
    met: Counts,
) -> None:
    """Count a range of persons' predictions, as patterns of 8 bits, and their own targets by prediction and state.

    Few targets are predicted. So a line of them is summed only if the sum of its tops, which none exceeds, is above 0.
    """
    entry = U(0)
    for tile in range(first, last, TILE):
        size, count = min(TILE, last - tile), U(0)
        for row in range(size):
            bits = _above_zero(fours, more, U(tile + row), top_priors, tops, 1, 0, sums)
            for line in range(LINES):
                hopeful[count], predicted[row * LINES + line] = row * LINES + line, 0
                count += bits >> U(line) & U(1)
        for place in range(count):
            row, line = hopeful[place] // LINES, hopeful[place] % LINES
            bits = _above_zero(fours, more, U(tile + row), priors[line], coefficients, LINES, line, sums)
            predicted[hopeful[place]] = bits
            patterns[2 * line, bits & U(255)] += 1
            patterns[2 * line + 1, bits >> U(8)] += 1
        while entry < U(len(persons)) and persons[entry] < tile + size:
            target = targets[entry]
            bit = predicted[U((persons[entry] - tile) * LINES + target // LANES)] >> target % LANES & 1
            met[bit, states[entry], target] += 1
            entry += U(1)
