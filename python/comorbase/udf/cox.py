"""The Cox model, with strata, weights, clusters, delayed entry and Efron's ties.

    result = fit(days, event, np.column_stack([exposed, age]), strata=matched_set)
    result.columns()   # for each term: hazard_ratio, lower, upper, p_value, proportional_p, status

A row is at risk at time t if entry < t <= days. With no entry, it is at risk from time 0 inclusive.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from comorbase.udf.risk_sets import Floats, Integers, RiskSets, at_events, risk_sets, while_at_risk
from comorbase.udf.wald import Z_95, wald_p

ESTIMATED = "estimated"
NO_EVENTS = "no events"
REDUNDANT = "redundant"  # constant within the risk sets, or a combination of earlier terms
SEPARATED = "separated"  # the likelihood rises for ever: the ratio is 0, infinite or undefined
NOT_CONVERGED = "not converged"

NOT_PROPORTIONAL_BELOW = 0.01
"""The `proportional_p` under which one ratio is taken to misdescribe follow-up."""
ROUND_DAYS = (7, 30, 90, 180, 365, 730, 1095, 1826, 3652, 5479)
ITERATIONS = 60


class Fit(NamedTuple):
    """One value for each term. Only a term that is ESTIMATED has an error; a SEPARATED one may be infinite."""

    log_ratio: Floats
    error: Floats
    proportional_p: Floats
    status: NDArray[Any]

    def columns(self) -> dict[str, NDArray[Any]]:
        """Hazard ratios with 95% Wald limits and tests, the check of proportional hazards, and the status."""
        with np.errstate(over="ignore"):
            ratio, lower, upper = (np.exp(self.log_ratio + z) for z in (0, -Z_95 * self.error, Z_95 * self.error))
        tests = {"p_value": wald_p(self.log_ratio, self.error), "proportional_p": self.proportional_p}
        return {"hazard_ratio": ratio, "lower": lower, "upper": upper, **tests, "status": self.status}


def fit(
    days: ArrayLike,
    event: ArrayLike,
    x: ArrayLike,
    *,
    strata: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    entry: ArrayLike | None = None,
    persons: ArrayLike | None = None,
    sizes: ArrayLike | None = None,
    check: bool = True,
) -> Fit:
    """Fit the columns of `x`. Put those that matter first: of terms that repeat each other, the last is left out.

    With `weights` or `clusters` the variance is the robust one. It is too small where a cluster holds only part of a
    small stratum, so for persons who serve in several matched sets give `persons` instead: the model's variance then
    grows by what their events have in common. `check` tests each term for a ratio that changes with the rank of the
    events' times (Grambsch and Therneau's score test, robust if the variance is).

    Censored subjects who agree in all but their weights may share a row. Its weight is their sum, and its value in
    `sizes` is the square of that over the sum of their squares.
    """
    terms = _columns(x).shape[1]
    log_ratio, error, proportional_p = np.full((3, terms), np.nan)
    result = Fit(log_ratio, error, proportional_p, np.full(terms, NO_EVENTS, object))
    if (prepared := _prepare(days, event, x, strata, weights, entry, sizes)) is None:
        return result
    model, point, rows, kept, scale = prepared
    result.status[:] = REDUNDANT
    if not kept.size:
        return result

    point, inverse, converged = _maximise(model, point)
    step, variance = inverse @ point.score, inverse.diagonal()
    # At a maximum the next step is nothing. On a slope that never ends it stays as long as the last.
    running = np.abs(step) > 0.05 if converged else np.abs(point.beta) > 30
    endless = running | (converged & ~((variance > 0) & (variance < 1e6)))
    finite = ~endless & converged
    result.status[kept] = np.where(finite, ESTIMATED, np.where(endless, SEPARATED, NOT_CONVERGED))
    log_ratio[kept[running]] = np.copysign(np.inf, point.beta[running])
    if not finite.any():
        return result

    groups = influence = None
    if clusters is not None or weights is not None:
        groups = np.arange(rows.size) if clusters is None else _numbered(np.asarray(clusters)[rows], rows.size)
        influence = model.residuals(point, np.ones(model.sets.tied.size), groups) @ inverse
        variance = (influence**2).sum(axis=0)
    elif persons is not None:
        variance = variance + model.repeated(point, inverse, np.asarray(persons)[rows])
    log_ratio[kept[finite]] = ((point.beta + step) / scale[kept])[finite]
    error[kept[finite]] = np.sqrt(variance[finite]) / scale[kept[finite]]
    if check:
        checked = _proportional(model, point, inverse, np.asarray(days)[rows], groups, influence)
        proportional_p[kept[finite]] = checked[finite]
    return result


def by_period(
    days: ArrayLike,
    event: ArrayLike,
    x: ArrayLike,
    cuts: Sequence[float],
    *,
    varying: int = 1,
    strata: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    entry: ArrayLike | None = None,
    persons: ArrayLike | None = None,
) -> list[Fit]:
    """The first `varying` terms up to and including each cut, and after the last. The others keep one ratio."""
    time, design = np.asarray(days), _columns(x)
    edges = np.array([-np.inf, *cuts, np.inf])
    start = np.full(time.size, -np.inf) if entry is None else np.asarray(entry)
    row, period = np.nonzero((time[:, None] > edges[:-1]) & (start[:, None] < edges[1:]))
    periods = range(edges.size - 1)
    if clusters is None and weights is not None:
        clusters = np.arange(time.size)
    whole = fit(
        np.minimum(time[row], edges[period + 1]),
        np.asarray(event, np.bool_)[row] & (time[row] <= edges[period + 1]),
        np.hstack([*(design[row, :varying] * (period == k)[:, None] for k in periods), design[row, varying:]]),
        strata=_numbered(strata, time.size)[row] * len(periods) + period,
        weights=None if weights is None else np.asarray(weights)[row],
        clusters=None if clusters is None else np.asarray(clusters)[row],
        entry=None if entry is None else start[row],
        persons=None if persons is None else np.asarray(persons)[row],
        check=False,
    )
    return [Fit(*(column[k * varying : (k + 1) * varying] for column in whole)) for k in periods]


def period_cuts(event_days: ArrayLike) -> list[int]:
    """Up to two round numbers of days that come nearest to parting these events into thirds."""
    days = np.sort(np.asarray(event_days))
    shares = np.searchsorted(days, ROUND_DAYS, side="right") / max(days.size, 1)
    nearest = {int(np.abs(shares - third).argmin()) for third in (1 / 3, 2 / 3)}
    return [ROUND_DAYS[place] for place in sorted(nearest) if 0 < shares[place] < 1]


def score_p(
    days: ArrayLike,
    event: ArrayLike,
    x: ArrayLike,
    *,
    strata: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    sizes: ArrayLike | None = None,
) -> float:
    """The score test of the first term, given the others. It holds with few events, and where the ratio is infinite."""
    prepared = _prepare(days, event, x, strata, weights, None, sizes)
    if prepared is None or 0 not in prepared[3]:
        return np.nan
    model, point = prepared[:2]
    if point.beta.size > 1:
        others = _Model(model.sets, model.x[:, 1:], model.weight)
        point = model.at(np.append(0.0, _maximise(others, others.at(point.beta[1:]))[0].beta))
    # The variance of the score if the term has no effect. Without weights, it is the information.
    total, mean = at_events(model.sets, point.risk * model.weight / model.size, model.x)
    cross = ((mean - point.mean / 2).T * (point.hazard * total)) @ point.mean
    spread = (model.x.T * (point.expected * model.weight / model.size)) @ model.x - cross - cross.T
    own = np.linalg.pinv(point.information)[0]
    variance = own @ spread @ own
    return float(wald_p(own @ point.score, np.sqrt(variance))) if variance > 0 else np.nan


class _Point(NamedTuple):
    beta: Floats
    likelihood: float
    score: Floats
    information: Floats
    risk: Floats  # of each row, times its weight
    expected: Floats  # of each row: its expected events, times its weight
    hazard: Floats  # of each event: the baseline's step
    mean: Floats  # of each event: x among those at risk


class _Model:
    """The partial likelihood of one design."""

    def __init__(self, sets: RiskSets, x: Floats, weight: Floats, size: Floats | float = 1.0) -> None:
        self.sets, self.x, self.weight, self.size = sets, np.ascontiguousarray(x), weight, size
        self.observed = weight * sets.event
        self.observed_x = self.observed @ self.x
        # Tied events share their weights evenly.
        self.share = np.repeat(np.bincount(sets.last, self.observed, sets.tied.size) / sets.tied, sets.tied)

    def at(self, beta: Floats) -> _Point:
        with np.errstate(all="ignore"):  # a step too far gives no finite likelihood, and is taken back
            risk = self.weight * np.exp(self.x @ beta)
            total, mean = at_events(self.sets, risk, self.x)
            hazard = self.share / total
            expected, information = self.spread(risk, hazard, self.share, mean)
            likelihood = self.observed_x @ beta - self.share @ np.log(total)
            score = self.observed_x - self.share @ mean
        return _Point(beta, likelihood, score, information, risk, expected, hazard, mean)

    def spread(self, risk: Floats, hazard: Floats, share: Floats, mean: Floats) -> tuple[Floats, Floats]:
        """Each row's expected events, and the covariance of x among those at risk, summed over the events."""
        expected = risk * while_at_risk(self.sets, hazard[:, None])[:, 0]
        return expected, (self.x.T * expected) @ self.x - (mean.T * share) @ mean

    def residuals(self, point: _Point, factor: Floats, groups: Integers) -> Floats:
        """Each cluster's part of the score, with each time's events multiplied by its `factor`."""
        sets = self.sets
        hazard = (point.hazard * np.repeat(factor, sets.tied))[:, None]
        parts = while_at_risk(sets, hazard * point.mean) - self.x * while_at_risk(sets, hazard)
        parts *= (point.risk / np.sqrt(self.size))[:, None]
        parts[sets.event] += (self.weight * factor[sets.last])[sets.event, None] * self.schoenfeld(point)
        return np.column_stack([np.bincount(groups, part) for part in parts.T])

    def schoenfeld(self, point: _Point) -> Floats:
        """For each row with an event, how far its x lies from the mean of those at risk."""
        last, _, event, tied, _ = self.sets
        mean = np.add.reduceat(point.mean, np.cumsum(tied) - tied) / tied[:, None]
        return np.asarray(self.x[event] - mean[last[event]])

    def repeated(self, point: _Point, inverse: Floats, persons: NDArray[Any]) -> Floats:
        """What each term's variance gains from the products of one person's events in different strata."""
        parts, person = self.schoenfeld(point) @ inverse, np.unique(persons[self.sets.event], return_inverse=True)[1]
        gain = [(np.bincount(person, part) ** 2).sum() - part @ part for part in parts.T]
        return np.maximum(gain, 0.0)


def _columns(x: ArrayLike) -> Floats:
    design = np.asarray(x, np.float64)
    return design[:, None] if design.ndim == 1 else design


def _prepare(
    days: ArrayLike,
    event: ArrayLike,
    x: ArrayLike,
    strata: ArrayLike | None,
    weights: ArrayLike | None,
    entry: ArrayLike | None,
    sizes: ArrayLike | None,
) -> tuple[_Model, _Point, NDArray[np.intp], NDArray[np.intp], Floats] | None:
    """The model, its point of no effect, the rows and terms in it, and what x was divided by. None with no event."""
    time, happened, design = np.asarray(days), np.asarray(event, np.bool_), _columns(x)
    weight = np.ones(time.size) if weights is None else np.asarray(weights, np.float64)
    start = None if entry is None else np.asarray(entry)
    if not (np.isfinite(time).all() and np.isfinite(design).all() and (weight >= 0).all()):
        raise ValueError("days, x and weights must never be missing, and weights must be 0 or more")
    if start is not None and not (start <= time).all():
        raise ValueError("entry must be at most days, and never missing")
    if weights is not None or start is not None:  # a row with no weight or no time is at risk of nothing
        idle = (weight == 0) if start is None else (weight == 0) | (start == time)
        if idle.any():
            happened, time = happened & ~idle, np.where(idle, -np.inf, time)
    if not happened.any():
        return None
    rows, sets = risk_sets(time, happened, _numbered(strata, time.size), start)
    design = np.ascontiguousarray(design.take(rows, axis=0).T)
    scale = np.ptp(design, axis=1)
    scale[scale == 0] = 1
    design -= design.mean(axis=1, keepdims=True)
    design /= scale[:, None]
    model = _Model(sets, design.T, weight[rows], 1.0 if sizes is None else np.asarray(sizes)[rows])
    point = model.at(np.zeros(len(design)))
    kept = _independent(point.information, 1e-10 * (point.expected @ model.x**2))
    if kept.size < len(design):
        model = _Model(sets, design[kept].T, model.weight, model.size)
        point = model.at(np.zeros(kept.size))
    return model, point, rows, kept, scale


def _numbered(labels: ArrayLike | None, size: int) -> Integers:
    if labels is None:
        return np.zeros(size, np.int64)
    values = np.asarray(labels)
    if values.dtype.kind in "iub" and size and values.min() >= 0 and values.max() <= 8 * size:
        return values.astype(np.int64, copy=False)
    return np.unique(values, return_inverse=True)[1].astype(np.int64, copy=False)


def _independent(information: Floats, negligible: Floats) -> NDArray[np.intp]:
    """The terms that tell something which those before them do not."""
    left, kept = information.copy(), []
    for term in range(len(left)):
        if left[term, term] > negligible[term]:
            kept.append(term)
            left -= np.outer(left[term], left[term] / left[term, term])
    return np.array(kept, np.intp)


def _maximise(model: _Model, point: _Point) -> tuple[_Point, Floats, bool]:
    """Newton's method, halving steps that overshoot: the last point, its inverse information, and if it is the top."""
    inverse = np.zeros_like(point.information)
    unit = float(model.share.mean())
    for _ in range(ITERATIONS):
        try:
            inverse = np.asarray(np.linalg.inv(point.information), np.float64)
        except np.linalg.LinAlgError:
            break
        step = inverse @ point.score
        if abs(step @ point.score) < 1e-10 * unit:
            return point, inverse, True
        # A long step can land on a plateau, where the information is lost in rounding.
        step *= min(1.0, (5 + np.abs(point.beta).max()) / np.abs(step).max())
        for _ in range(20):
            trial = model.at(point.beta + step)
            rose = trial.likelihood >= point.likelihood - 1e-12 * abs(point.likelihood)
            if rose and np.isfinite(trial.likelihood + trial.information.sum()):
                break
            step /= 2
        else:
            break
        point = trial
    return point, inverse, False


def _proportional(
    model: _Model, point: _Point, inverse: Floats, days: NDArray[Any], groups: Integers | None, influence: Floats | None
) -> Floats:
    """For each term, the score test of adding its product with the centred rank of the event's time."""
    sets = model.sets
    moments = np.zeros(sets.tied.size)
    moments[sets.last[sets.event]] = days[sets.event]
    ordered = np.sort(days[sets.event])
    rank = (np.searchsorted(ordered, moments) + np.searchsorted(ordered, moments, side="right")) / ordered.size - 1
    each = np.repeat(rank, sets.tied)
    cross, own = (model.spread(point.risk, point.hazard * g, model.share * g, point.mean)[1] for g in (each, each**2))
    score = (model.observed * rank[sets.last]) @ model.x - (model.share * each) @ point.mean
    variance = (own - cross @ inverse @ cross).diagonal()
    testable = variance > 1e-9 * point.information.diagonal()
    if groups is not None and influence is not None:
        variance = ((model.residuals(point, rank, groups) - influence @ cross) ** 2).sum(axis=0)
    return np.asarray(wald_p(score, np.sqrt(np.where(testable & (variance > 0), variance, np.nan))))
