"""How well risks predict labels, with limits from resampling persons.

A resample is a vector of weights, one for each person. Every statistic here is a function of sums over persons, so one
sparse product gives the sums of many resamples at once. Each instance also counts by its censoring weight, `counts`.
"""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from comorbase.udf.calibration import logistic_line

BATCH = 50


def auc(labels: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Area under the ROC curve, with ties counted as half; NaN without both labels."""
    w, event = np.ones(len(labels)) if weights is None else weights.astype(np.float64), labels == 1
    order = np.argsort(scores[~event])
    others, below = scores[~event][order], np.concatenate([[0], w[~event][order].cumsum()])
    if not (pairs := w[event].sum() * below[-1]):
        return np.nan
    beaten = sum(below[np.searchsorted(others, scores[event], side)] for side in ("left", "right"))
    return float((w[event] * beaten).sum() / (2 * pairs))


def fairness_fractions(hits: Any, alarms: Any, misses: Any, passes: Any) -> dict[str, tuple[Any, Any]]:
    """Numerator and denominator of each fairness metric, from TP, FP, FN and TN as arrays or as SQL columns."""
    total = hits + alarms + misses + passes
    return {
        "true_positive_rate": (hits, hits + misses),
        "false_positive_rate": (alarms, alarms + passes),
        "positive_predictive_value": (hits, hits + alarms),
        "statistical_parity": (hits + alarms, total),
        "accuracy": (hits + passes, total),
    }


def net_benefit(hits: Any, alarms: Any, total: Any, threshold: Any) -> Any:
    """Vickers and Elkin's net benefit, from arrays or SQL columns."""
    return (hits - alarms * threshold / (1 - threshold)) / total


def resample_weights(persons: int, resamples: int, seed: int) -> Iterator[np.ndarray]:
    """How often each person (row) is drawn in each resample (column), in batches."""
    random = np.random.default_rng(seed)
    for done in range(0, resamples, BATCH):
        draws = random.integers(persons, size=(min(BATCH, resamples - done), persons))
        yield np.stack([np.bincount(drawn, minlength=persons) for drawn in draws], axis=1).astype(np.uint8)


def limits(resampled: np.ndarray) -> np.ndarray:
    """The central 95% along the last axis, without the resamples in which the statistic is undefined."""
    ordered = np.sort(np.where(np.isfinite(resampled), resampled, np.nan), axis=-1)
    last = np.maximum(np.isfinite(resampled).sum(axis=-1, keepdims=True) - 1, 0)
    places = np.concatenate([np.floor(0.025 * last), np.ceil(0.975 * last)], axis=-1).astype(int)
    return np.moveaxis(np.take_along_axis(ordered, places, axis=-1), -1, 0)


def _tally(cells: np.ndarray, size: int, persons: np.ndarray, counts: np.ndarray) -> sparse.csr_array:
    """How many instances each person (column) has in each cell (row)."""
    return sparse.csr_array((counts.astype(np.float64), (cells, persons)), shape=(size, persons.max() + 1))


class Performance:
    """The statistics of one model's risks, under any weights for the persons. Persons are numbered from 0."""

    def __init__(self, labels: np.ndarray, risks: np.ndarray, persons: np.ndarray, counts: np.ndarray) -> None:
        labels, risks = labels.astype(np.float64), risks.astype(np.float64)
        # Ranking needs only each instance's place among the events' risks: equal to one (odd) or between two (even).
        marks = np.unique(risks[labels == 1])
        places = np.searchsorted(marks, risks, "left") + np.searchsorted(marks, risks, "right")
        size = 2 * len(marks) + 1
        self._ranks = _tally(places + size * labels.astype(int), 2 * size, persons, counts)
        x = logit(risks)
        self._constant = bool(x.min() == x.max())
        intercept, self._slope = logistic_line(x, labels, counts)
        fitted = expit(intercept + self._slope * x)
        residual, curvature, x = labels - fitted, fitted * (1 - fitted), x - x.mean()
        terms = [(labels - risks) ** 2, residual, residual * x, curvature, curvature * x, curvature * x * x]
        self._sums = np.stack(
            [np.bincount(persons, term) for term in [np.ones(len(x)), risks, *(counts * term for term in terms)]]
        )

    def __call__(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        others, events = np.split(self._ranks @ weights, 2)
        n_others, n_events = others.sum(axis=0), events.sum(axis=0)
        lower = others.cumsum(axis=0) - others
        hits, alarms = n_events - events.cumsum(axis=0) + events, n_others - lower
        instances, expected, squares, g0, g1, h00, h01, h11 = self._sums @ weights
        with np.errstate(divide="ignore", invalid="ignore"):
            # A resample's slope is one Newton step from the whole sample's.
            slope = self._slope + (h00 * g1 - h01 * g0) / (h00 * h11 - h01 * h01)
            return {
                "auc": (events * (lower + others / 2)).sum(axis=0) / (n_events * n_others),
                "pr_auc": (events * hits / np.maximum(hits + alarms, 1e-9)).sum(axis=0) / n_events,
                "brier": squares / (n_events + n_others),
                "observed": n_events / (n_events + n_others),
                "observed_expected": n_events / (n_events + n_others) / (expected / instances),
                "calibration_slope": np.full_like(slope, np.nan) if self._constant else slope,
            }


def performance(
    labels: np.ndarray,
    risks: dict[str, np.ndarray],
    persons: np.ndarray,
    counts: np.ndarray | None = None,
    *,
    baseline: str,
    resamples: int,
    seed: int,
) -> dict[str, dict[str, float]]:
    """Each model's statistics, as <name>, <name>_lower and <name>_upper. All models see the same resamples."""
    ids, persons = np.unique(persons, return_inverse=True)
    counts = np.ones(len(labels)) if counts is None else counts
    judges = {model: Performance(labels, values, persons, counts) for model, values in risks.items()}
    batches: dict[str, list[dict[str, np.ndarray]]] = {model: [] for model in risks}
    for weights in chain([np.ones((len(ids), 1))], resample_weights(len(ids), resamples, seed)):
        found = {model: judge(weights) for model, judge in judges.items()}
        for model, statistics in found.items():
            batches[model].append(statistics | {"auc_gain": statistics["auc"] - found[baseline]["auc"]})
    results: dict[str, dict[str, float]] = {model: {} for model in risks}
    for model, parts in batches.items():
        for name in parts[0]:
            values = np.concatenate([part[name] for part in parts])
            lower, upper = limits(values[1:])
            results[model] |= {name: float(values[0]), f"{name}_lower": float(lower), f"{name}_upper": float(upper)}
    return results


class Confusions:
    """The confusion matrices of groups of instances at rising thresholds, under any weights for the persons."""

    def __init__(
        self,
        labels: np.ndarray,
        risks: np.ndarray,
        persons: np.ndarray,
        counts: np.ndarray,
        groups: np.ndarray,
        thresholds: np.ndarray,
    ) -> None:
        self._shape = (2, int(groups.max()) + 1, len(thresholds) + 1)
        reached = np.searchsorted(thresholds, risks.astype(np.float64), "right")
        cells = np.ravel_multi_index((labels, groups, reached), self._shape)
        self._tally = _tally(cells, int(np.prod(self._shape)), persons, counts)

    def __call__(self, weights: np.ndarray) -> np.ndarray:
        """TP, FP, FN and TN, each by group, threshold and resample."""
        below = (self._tally @ weights).reshape(*self._shape, -1).cumsum(axis=2)
        (passes, misses), (alarms, hits) = below[:, :, :-1], below[:, :, -1:] - below[:, :, :-1]
        return np.stack([hits, alarms, misses, passes]).astype(np.float32)


def ratio_limits(cells: np.ndarray, reference: int, seed: int) -> dict[str, np.ndarray]:
    """Limits of each metric's ratio to the reference group's, by group and threshold, from resampled Confusions.

    Each cell gets half an instance of random size, as under Jeffreys' prior. Without it an empty cell would be empty in
    every resample, and three missed events in a small group would look like certain bias.
    """
    _, groups, _, resamples = cells.shape
    smoothed = cells + np.random.default_rng(seed).gamma(0.5, size=(4, groups, 1, resamples))
    rates = {metric: top / bottom for metric, (top, bottom) in fairness_fractions(*smoothed).items()}
    return {metric: limits(rate / rate[reference]) for metric, rate in rates.items()}
