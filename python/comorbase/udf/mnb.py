"""Multinomial naive Bayes for many binary targets at once, on sparse 0/1 matrices with one row per person.

Each target's model is scikit-learn's MultinomialNB, and its coefficients are in decibans: 10 log10 of a ratio.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float64]
Counts = NDArray[np.int64]
Ints = NDArray[np.int32]

BLOCK = 128
"""Targets handled together. Their coefficients stay in the processor's cache, and blocks are the threads' tasks."""
HAS, KNOWN = 1, 2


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


def joint_counts(features: sparse.sparray, targets: sparse.sparray) -> Ints:
    """Features by targets: the persons who have both."""
    return np.asarray((sparse.csr_array(features.T, dtype=np.int32) @ targets).toarray(), dtype=np.int32)


def fit(features: sparse.sparray, targets: sparse.sparray, alpha: float = 1.0, dtype: type = np.float64) -> Model:
    """One model per column of targets."""
    both = joint_counts(features, targets)
    totals, cases = features.sum(axis=0, dtype=np.int64), targets.sum(axis=0, dtype=np.int64)
    among_cases, smoothing = both.sum(axis=0, dtype=np.int64), alpha * len(totals)
    offset = decibans((totals.sum() - among_cases + smoothing) / (among_cases + smoothing))
    smoothed = decibans(np.arange(totals.max(initial=0) + 1) + alpha)
    coefficients: NDArray[np.floating] = np.empty(both.shape, dtype=dtype)
    for feature, row in enumerate(both):
        coefficients[feature] = smoothed[row] - smoothed[totals[feature] - row] + offset
    return Model(coefficients, decibans(cases) - decibans(features.shape[0] - cases))


def evidence(both: NDArray[np.number], with_feature: int | Counts, cases: Counts, persons: int) -> Floats:
    """P(feature | target) / P(feature | no target) in decibans, free of the offset per target that fit() has.

    One more person with the feature is added, shared between cases and others as the cohort is.
    """
    share = cases / persons
    return decibans((both + share) / (with_feature - both + 1 - share) * (1 - share) / share)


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
        self._members = np.argsort(folds, kind="stable")
        self._fold_starts = np.concatenate([[0], np.bincount(folds).cumsum()])
        states = sparse.csr_array(targets, dtype=np.int8)
        if known is not None:
            states = states + KNOWN * sparse.csr_array(known, dtype=np.int8)
        states = states[self._members]
        blocks = (states[:, start : start + BLOCK] for start in range(0, self.targets, BLOCK))
        self._blocks = [
            (block.indptr.astype(np.uint32), block.indices.astype(np.uint8), block.data) for block in blocks
        ]

    def confusion(self, features: sparse.sparray, alpha: float, held_out: bool = True) -> Confusion:
        """Predict each fold from the others; or, for the training score, everybody from everybody."""
        rows = sparse.csr_array(features)[self._members]
        starts, columns = rows.indptr.astype(np.uint32), rows.indices.astype(np.uint32)
        in_fold = np.array(
            [np.bincount(part, minlength=rows.shape[1]) for part in np.split(columns, starts[self._fold_starts[1:-1]])]
        )
        trained = in_fold.sum(axis=0) - in_fold if held_out else in_fold.sum(axis=0, keepdims=True)
        fold_starts = self._fold_starts if held_out else self._fold_starts[[0, -1]]
        smoothed = np.log(np.arange(trained.max(initial=0) + 1) + alpha)

        def score(block: tuple[NDArray[np.integer], ...]) -> Counts:
            return _score_block(starts, columns, *block, fold_starts, trained, smoothed, alpha)

        with ThreadPoolExecutor(self.threads) as pool:
            counts = np.hstack(list(pool.map(score, self._blocks)))[:, : self.targets]
        overall, on_known = counts[:3], counts[3:]
        return Confusion(*overall, *(overall - on_known))


Unsigned = NDArray[np.uint32]
Bytes = NDArray[np.uint8]
States = NDArray[np.int8]


@njit(cache=True, nogil=True)
def _tally(
    starts: Unsigned,
    features: Unsigned,
    target_starts: Unsigned,
    targets: Bytes,
    states: States,
    persons: tuple[int, int],
    sign: int,
    both: Ints,
    cases: Counts,
    among_cases: Counts,
) -> None:
    """Add a range of persons to the counts, or take them out."""
    for person in range(*persons):
        for place in range(target_starts[person], target_starts[person + 1]):
            if states[place] & HAS:
                target = targets[place]
                cases[target] += sign
                among_cases[target] += sign * np.int64(starts[person + 1] - starts[person])
                for at in range(starts[person], starts[person + 1]):
                    both[features[at], target] += sign


@njit(cache=True, nogil=True, error_model="numpy")
def _score_block(
    starts: Unsigned,
    features: Unsigned,
    target_starts: Unsigned,
    targets: Bytes,
    states: States,
    fold_starts: Counts,
    trained: Counts,
    smoothed: Floats,
    alpha: float,
) -> Counts:
    """Cases, predictions and true positives of one block: three rows for all persons, three for known targets.

    A single fold is trained on itself.
    """
    width = trained.shape[1]
    both = np.zeros((width, BLOCK), dtype=np.int32)
    cases, among_cases = np.zeros(BLOCK, dtype=np.int64), np.zeros(BLOCK, dtype=np.int64)
    _tally(starts, features, target_starts, targets, states, (0, fold_starts[-1]), 1, both, cases, among_cases)
    counts = np.zeros((6, BLOCK), dtype=np.int64)
    counts[0] = cases
    training = np.empty_like(both)
    coefficients = np.empty((width, BLOCK), dtype=np.float32)
    odds, predicted = np.empty(BLOCK, dtype=np.float32), np.zeros(BLOCK, dtype=np.int32)
    for fold in range(len(trained)):
        held_out = (fold_starts[fold], fold_starts[fold + 1])
        for feature in range(width):
            for target in range(BLOCK):
                training[feature, target] = both[feature, target]
        fold_cases, fold_among = cases.copy(), among_cases.copy()
        left_out = held_out if len(trained) > 1 else (held_out[0], held_out[0])
        _tally(starts, features, target_starts, targets, states, left_out, -1, training, fold_cases, fold_among)
        offset = np.log((trained[fold].sum() - fold_among + alpha * width) / (fold_among + alpha * width))
        others = fold_starts[-1] - (left_out[1] - left_out[0]) - fold_cases
        prior = np.log(fold_cases / others).astype(np.float32)
        for feature in range(width):
            total = trained[fold, feature]
            for target in range(BLOCK):
                count = training[feature, target]
                ratio = smoothed[np.uint32(count)] - smoothed[np.uint32(total - count)]
                coefficients[feature, target] = ratio + offset[target]
        for person in range(*held_out):
            for target in range(BLOCK):
                odds[target] = prior[target]
            for at in range(starts[person], starts[person + 1]):
                row = features[at]
                for target in range(BLOCK):
                    odds[target] += coefficients[row, target]
            for target in range(BLOCK):
                predicted[target] += np.int32(odds[target] > 0)
            for place in range(target_starts[person], target_starts[person + 1]):
                column = targets[place]
                has, known, positive = states[place] & HAS, states[place] >> 1, odds[column] > 0
                counts[2, column] += has & positive
                counts[3, column] += known & has
                counts[4, column] += known & positive
                counts[5, column] += known & has & positive
    counts[1] = predicted
    return counts
