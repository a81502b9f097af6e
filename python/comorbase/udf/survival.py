"""Kaplan-Meier survival, cumulative incidence under a competing risk, and rates, for many groups at once.

A subject is at risk at time t if entry < t <= days, so one censored on the day of an event is at risk of it. With no
entry, everyone is at risk from time 0 inclusive. 95% limits of curves are pointwise, on the log(-log) scale.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from comorbase.udf.wald import Z_95

CENSORED, EVENT, COMPETING = 0, 1, 2

Floats = NDArray[np.floating[Any]]
Curves = dict[str, NDArray[Any]]


class _LifeTable(NamedTuple):
    days: NDArray[Any]
    at_risk: Floats
    censored: Floats
    events: Floats
    competing: Floats


def kaplan_meier(
    days: ArrayLike,
    event: ArrayLike,
    group: ArrayLike | None = None,
    *,
    entry: ArrayLike | None = None,
    count: ArrayLike | None = None,
    at: ArrayLike | None = None,
) -> Curves:
    """Survival curves as columns: group, days, at_risk, events, censored, survival, lower, upper.

    Each group has a row for time 0 and for each time at which a subject leaves. With `at`, it has a row for each of
    those times up to its last follow-up instead, and events and censored count from the row before. `count` is the
    number of subjects that each input row stands for. The variance is Greenwood's.
    """

    def estimate(table: _LifeTable) -> tuple[Floats, Floats]:
        survival = np.cumprod(1 - _ratio(table.events, table.at_risk))
        return survival, survival**2 * np.cumsum(_greenwood(table.events, table.at_risk))

    status = np.asarray(event).astype(bool).astype(np.int8)
    curves = _curves(estimate, "survival", days, status, group, entry, count, at)
    del curves["competing"]
    return curves


def cumulative_incidence(
    days: ArrayLike,
    status: ArrayLike,
    group: ArrayLike | None = None,
    *,
    entry: ArrayLike | None = None,
    count: ArrayLike | None = None,
    at: ArrayLike | None = None,
) -> Curves:
    """Aalen-Johansen curves as columns: group, days, at_risk, events, competing, censored, incidence, lower, upper.

    status is CENSORED, EVENT or COMPETING, and the rest is as in kaplan_meier. Ties are handled exactly. The variance
    is the delta-method estimate.
    """

    def estimate(table: _LifeTable) -> tuple[Floats, Floats]:
        leaving = table.events + table.competing
        free_before = np.cumprod(np.append(1.0, 1 - _ratio(leaving, table.at_risk)))[:-1]
        hazard = _ratio(table.events, table.at_risk)
        jump = free_before * hazard
        incidence = np.minimum(np.cumsum(jump), 1.0)
        # The sums over j of (F(t) - F(j))^2 a(j) and of (F(t) - F(j)) b(j), multiplied out into running sums.
        a, b = _greenwood(leaving, table.at_risk), _ratio(jump, table.at_risk)
        squares = incidence**2 * np.cumsum(a) - 2 * incidence * np.cumsum(incidence * a) + np.cumsum(incidence**2 * a)
        products = incidence * np.cumsum(b) - np.cumsum(incidence * b)
        return incidence, np.maximum(squares + np.cumsum(free_before * (1 - hazard) * b) - 2 * products, 0)

    status = np.asarray(status)
    if not ((status == CENSORED) | (status == EVENT) | (status == COMPETING)).all():
        raise ValueError("status must be 0 (censored), 1 (event) or 2 (competing event)")
    return _curves(estimate, "incidence", days, np.asarray(status, np.int8), group, entry, count, at)


def poisson_limits(events: ArrayLike) -> tuple[Floats, Floats]:
    """Exact (Garwood) limits of a count of events. Divide them by the time at risk for the limits of a rate."""
    from scipy.special import gammaincinv

    counts, tail = np.asarray(events, np.float64), 0.025
    return np.where(counts > 0, gammaincinv(np.maximum(counts, 1), tail), 0.0), gammaincinv(counts + 1, 1 - tail)


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    return np.divide(numerator, denominator, out=np.zeros(len(numerator)), where=denominator > 0)


def _greenwood(leaving: Floats, at_risk: Floats) -> Floats:
    return _ratio(leaving, at_risk * (at_risk - leaving))


def _limits(estimate: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """An estimate of 0 or 1 is its own limit."""
    inside = (estimate > 0) & (estimate < 1 - 1e-12)
    safe = np.where(inside, estimate, 0.5)
    log = np.log(safe)
    spread = np.exp(Z_95 * np.sqrt(variance) / (safe * -log))
    return np.where(inside, np.exp(log * spread), estimate), np.where(inside, np.exp(log / spread), estimate)


def _ranked(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The distinct values in order, and each value's place among them. Small whole numbers need no sort."""
    if values.dtype.kind != "i" or not len(values) or values.min() < 0 or values.max() > 8 * len(values):
        return np.unique(values, return_inverse=True)
    seen = np.bincount(values) > 0
    return np.flatnonzero(seen).astype(values.dtype), (np.cumsum(seen) - 1)[values]


def _life_table(
    days: NDArray[Any], status: NDArray[Any], entry: Floats | None, count: Floats, at: NDArray[Any]
) -> _LifeTable:
    times, places = _ranked(np.concatenate([days, at[at <= days.max()]]))
    cells = np.bincount(places[: len(days)] * 3 + status, count, 3 * len(times)).astype(float).reshape(-1, 3)
    at_risk = np.cumsum(cells.sum(axis=1)[::-1])[::-1]
    if entry is not None:
        joining = np.bincount(np.searchsorted(times, entry, side="right"), count, len(times))
        at_risk = at_risk - (count.sum() - np.cumsum(joining))
    return _LifeTable(times, at_risk, cells[:, CENSORED], cells[:, EVENT], cells[:, COMPETING])


def _curves(
    estimate: Callable[[_LifeTable], tuple[Floats, Floats]],
    name: str,
    days: ArrayLike,
    status: NDArray[Any],
    group: ArrayLike | None,
    entry: ArrayLike | None,
    count: ArrayLike | None,
    at: ArrayLike | None,
) -> Curves:
    exits = np.asarray(days)
    labels = np.zeros(len(exits), np.int64) if group is None else np.asarray(group)
    counts = np.ones(len(exits)) if count is None else np.asarray(count, np.float64)
    entries = None if entry is None else np.asarray(entry, np.float64)
    if not (np.isfinite(exits) & (exits >= 0)).all():
        raise ValueError("days must be 0 or more, and never missing")
    if entries is not None and not (entries <= exits).all():
        raise ValueError("entry must be at most days, and never missing")
    rows = np.flatnonzero((counts > 0) if entries is None else (counts > 0) & (entries < exits))
    groups, numbers = _ranked(labels[rows])
    order = np.argsort(numbers.astype(np.min_scalar_type(len(groups))), kind="stable")
    rows_by_group = np.split(rows[order], np.cumsum(np.bincount(numbers)))[: len(groups)]
    wanted = np.zeros(1, exits.dtype) if at is None else np.unique(at)

    tallies = ("events", "competing", "censored")
    parts: dict[str, list[NDArray[Any]]] = {"group": [groups[:0]], "days": [exits[:0]]}
    parts |= {column: [np.zeros(0, np.int64)] for column in ("at_risk", *tallies)}
    parts |= {column: [np.zeros(0)] for column in (name, "lower", "upper")}
    for number, own in enumerate(rows_by_group):
        table = _life_table(exits[own], status[own], None if entries is None else entries[own], counts[own], wanted)
        shown = slice(None) if at is None else np.isin(table.days, wanted)
        value, variance = (column[shown] for column in estimate(table))
        parts["group"].append(np.repeat(groups[number : number + 1], len(value)))
        parts["days"].append(table.days[shown])
        parts["at_risk"].append(table.at_risk[shown].astype(np.int64))
        for column in tallies:
            tally = getattr(table, column).astype(np.int64)
            parts[column].append(tally if at is None else np.diff(np.cumsum(tally)[shown], prepend=0))
        for column, values in zip((name, "lower", "upper"), (value, *_limits(value, variance)), strict=True):
            parts[column].append(values)
    return {column: np.concatenate(pieces) for column, pieces in parts.items()}
