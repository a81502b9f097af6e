"""Ridge logistic regression: the baseline, and the part of each model that few events can support."""

from collections.abc import Iterator, Sequence
from typing import Any

import numba
import numpy as np
from scipy.special import expit, logit

from comorbase.udf.calibration import log_loss
from comorbase.udf.ranges import Extremes, grid, on_grid
from comorbase.udf.risk_model import RiskModel, Sample

PENALTIES = (1e5, 3000.0, 1000.0, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0)
TAIL = 0.005
MANY_FLAGS = 30
"""So many flags are shrunk towards a common weight, and not towards 0: having more diagnoses of any kind tells."""
TERM = ("lowest", "highest", "mean", "weight", "missing_weight")


@numba.njit(cache=True, nogil=True)
def _sum(values: np.ndarray, terms: np.ndarray) -> np.ndarray:
    sums = np.zeros(len(values))
    for row in range(len(values)):
        total = 0.0
        for n in range(values.shape[1]):
            x = values[row, n]
            total += terms[n, 4] if x != x else (min(max(x, terms[n, 0]), terms[n, 1]) - terms[n, 2]) * terms[n, 3]
        sums[row] = total
    return sums


class Logistic(RiskModel):
    """Each feature is clipped, centred and multiplied by its weight. A missing one adds a weight of its own instead."""

    def __init__(self, parameters: dict[str, Any]) -> None:
        self.parameters = parameters
        self._terms = np.array([parameters[name] for name in TERM], np.float64).T.copy()

    def contributions(self, values: np.ndarray) -> Iterator[np.ndarray]:
        lowest, highest, mean, weight, missing_weight = self._terms.T
        known = (np.clip(values, lowest, highest) - mean) * weight
        yield np.where(np.isnan(values), missing_weight, known) - self.parameters["missing_share"] * missing_weight

    def scores(self, values: np.ndarray) -> np.ndarray:
        return _sum(np.ascontiguousarray(values, np.float32), self._terms)[None]


def _bounds(extremes: Extremes, least: int) -> tuple[np.ndarray, np.ndarray]:
    """Where to clip, so that a mistyped lab value cannot decide the fit. A rare flag is not clipped away."""
    (low, high), (far_low, far_high) = extremes.rounded(least, TAIL), extremes.rounded(least)
    return np.nan_to_num(np.where(low < high, low, far_low)), np.nan_to_num(np.where(low < high, high, far_high))


class _Ridge:
    """Newton's method on rows that lie fold by fold. The first column of the design is the intercept's."""

    def __init__(self, design: np.ndarray, labels: np.ndarray, weights: np.ndarray, folds: np.ndarray) -> None:
        self._design, self._labels, self._weights = design, labels, weights
        edges = [0, *(np.flatnonzero(np.diff(folds)) + 1), len(folds)]
        self._folds = list(map(slice, edges[:-1], edges[1:]))
        self.coefficients, self.errors = np.zeros((2, design.shape[1]))
        self.coefficients[0] = logit(np.clip(np.average(labels, weights=weights), 1e-9, 1 - 1e-9))

    def _margins(self, coefficients: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
        return (self._design[rows] @ coefficients.astype(np.float32)).astype(np.float64)

    def _loss(self, coefficients: np.ndarray, penalties: np.ndarray) -> float:
        return self._weights @ log_loss(self._margins(coefficients), self._labels) + penalties @ coefficients**2 / 2

    def _derivatives(self, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        fitted, weights, design = expit(self._margins(self.coefficients, rows)), self._weights[rows], self._design[rows]
        scaled = design * np.sqrt(weights * fitted * (1 - fitted)).astype(np.float32)[:, None]
        gradient = (weights * (self._labels[rows] - fitted)).astype(np.float32) @ design
        return gradient.astype(np.float64), (scaled.T @ scaled).astype(np.float64)

    def fit(self, penalties: np.ndarray) -> np.ndarray:
        """Each row's log-odds under the fit without its fold, which is one Newton step from the fit on all."""
        for _ in range(30):
            parts, start = [self._derivatives(rows) for rows in self._folds], self.coefficients
            gradient = sum(part[0] for part in parts) - penalties * start
            hessian = sum(part[1] for part in parts) + np.diag(penalties)
            step, before = np.linalg.solve(hessian, gradient), self._loss(start, penalties)
            gain = step @ gradient
            while step @ gradient > 0.01 and self._loss(start + step, penalties) > before:
                step /= 2
            self.coefficients = start + step
            if gain < 0.5:
                break
        self.errors = np.sqrt(np.diag(np.linalg.inv(hessian)))
        without = (start + np.linalg.solve(hessian - own, gradient - pull) for pull, own in parts)
        return np.concatenate([self._margins(fit, rows) for fit, rows in zip(without, self._folds, strict=True)])


def _design(sample: Sample, least: int) -> tuple[np.ndarray, dict[str, np.ndarray], np.ndarray, np.ndarray]:
    """The design matrix, what places and clips each feature, the features' scales, and which have a missing term."""
    values = sample.values()
    extremes, missing = Extremes(values, sample.persons), np.isnan(values)
    lowest, highest = _bounds(extremes, least)
    values = np.clip(values, lowest.astype(np.float32), highest.astype(np.float32)) - lowest.astype(np.float32)
    values[missing] = 0
    shares = (sample.weights / sample.weights.sum()).astype(np.float32)
    known = np.maximum(shares @ ~missing, 1e-9)
    centre = shares @ values / known
    deviation = np.sqrt(np.maximum(shares @ values**2 / known - centre**2, 0)).astype(np.float64)
    # The step is at least half the mean's standard error.
    mean = on_grid(lowest + centre, grid(deviation * np.maximum(1, 50 / np.sqrt(extremes.known + 1))))
    # Flags keep their own scale: standardising would let a rare one escape the penalty.
    spread = np.where((deviation == 0) | ((lowest == 0) & (highest == 1)), 0.5, deviation)
    values = (values - (mean - lowest).astype(np.float32)) / spread.astype(np.float32) * ~missing
    sometimes = (extremes.missing >= least) & (extremes.known >= least)
    design = np.hstack([np.ones((len(values), 1), np.float32), values, missing[:, sometimes]])
    return (
        design,
        {"lowest": lowest, "highest": highest, "mean": mean, "missing_share": shares @ missing},
        spread,
        sometimes,
    )


def fit(sample: Sample, folds: np.ndarray, *, least: int, free: Sequence[int] = ()) -> tuple[Logistic, np.ndarray]:
    """The fit whose penalty does best across the folds, not yet calibrated, and each row's score out of its fold.

    The features at the places `free`, such as age, are hardly penalised, so that many weak ones cannot drown them.
    Parameters are rounded by their standard errors, and each rests on at least `least` persons.
    """
    order = np.argsort(folds, kind="stable")
    sample = sample.pick(order)
    design, arrays, spread, sometimes = _design(sample, least)
    common = np.zeros(design.shape[1], np.float32)
    common[1 : 1 + len(spread)] = (arrays["lowest"] == 0) & (arrays["highest"] == 1) & ~sometimes
    common[[place + 1 for place in free]] = 0
    common *= 1 / max(float((design @ common).std()), 1) if common.sum() >= MANY_FLAGS else 0
    ridge, tried = _Ridge(np.c_[design, design @ common], sample.labels, sample.weights, folds[order]), []
    for penalty in PENALTIES:
        penalties = np.r_[np.full(design.shape[1], penalty), min(penalty, 100)]
        penalties[[0, *(place + 1 for place in free)]] = [1e-6, *[min(penalty, 5)] * len(free)]
        held_out = ridge.fit(penalties)
        loss = sample.weights @ log_loss(held_out, sample.labels)
        each = ridge.coefficients[:-1] + ridge.coefficients[-1] * common
        tried.append((loss, penalty, each, ridge.errors[:-1], held_out))
        if loss > min(found[0] for found in tried) + 2:
            break
    _, penalty, coefficients, errors, held_out = min(tried, key=lambda found: found[0])
    scales = np.concatenate([[1], spread, np.ones(sometimes.sum())])
    rounded = on_grid(coefficients / scales, grid(4 * errors / scales)) + 0.0
    _, weight, of_missing = np.split(rounded, [1, 1 + len(spread)])
    arrays |= {
        "weight": np.where(arrays["lowest"] < arrays["highest"], weight, 0),
        "missing_weight": np.zeros(len(spread)),
    }
    arrays["missing_weight"][sometimes] = of_missing
    scores = np.empty(len(order))
    # The model has no intercept, and rounding has moved its level a little. The scores are moved with it.
    change = np.r_[0, rounded[1:]] * scales - coefficients
    scores[order] = held_out + np.average(design @ change.astype(np.float32), weights=sample.weights)
    return Logistic({"penalty": penalty} | {name: array.tolist() for name, array in arrays.items()}), scores
