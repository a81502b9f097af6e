"""Kaplan-Meier survival, cumulative incidence under a competing risk, and rates, for many groups at once.

A subject is at risk at time t if entry < t <= days, so one censored on the day of an event is at risk of it. With no
entry, everyone is at risk from time 0 inclusive. 95% limits of curves are pointwise, on the log(-log) scale.
"""

from collections.abc import Callable
from itertools import product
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
    cluster: ArrayLike | None = None,
) -> Curves:
    """Survival curves as columns: group, days, at_risk, events, censored, survival, lower, upper.

    Each group has a row for time 0 and for each time at which a subject leaves. With `at`, it has a row for each of
    those times up to its last follow-up instead, and events and censored count from the row before. `count` is the
    number of subjects that each input row stands for. The variance is Greenwood's. Where subjects share a `cluster`,
    as the entries of one person do, it is the infinitesimal jackknife over clusters, and the limits use Student's t.
    """

    def estimate(table: _LifeTable) -> tuple[Floats, Floats]:
        survival = np.cumprod(1 - _ratio(table.events, table.at_risk))
        return survival, survival**2 * np.cumsum(_greenwood(table.events, table.at_risk))

    status = np.asarray(event).astype(bool).astype(np.int8)
    curves = _curves(estimate, "survival", days, status, group, entry, count, at, cluster)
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
    cluster: ArrayLike | None = None,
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
    return _curves(estimate, "incidence", days, np.asarray(status, np.int8), group, entry, count, at, cluster)


def poisson_limits(events: ArrayLike) -> tuple[Floats, Floats]:
    """Exact (Garwood) limits of a count of events. Divide them by the time at risk for the limits of a rate."""
    from scipy.special import gammaincinv

    counts, tail = np.asarray(events, np.float64), 0.025
    return np.where(counts > 0, gammaincinv(counts + (counts == 0), tail), 0.0), gammaincinv(counts + 1, 1 - tail)


def design_effect(events: ArrayLike, time: ArrayLike, cluster: ArrayLike, count: ArrayLike | None = None) -> float:
    """How many times the variance of a rate exceeds Poisson's when subjects share clusters: at least 1, and NaN for
    one cluster. The limits of the events are those of `events / effect`, times the effect.

    Each row has the events and time of `count` subjects. With no event, a cluster is taken to count as one subject.
    """
    clusters = _ranked(np.asarray(cluster))[1]
    sizes = np.bincount(clusters, None if count is None else np.asarray(count, np.float64))
    if sizes.max(initial=0) <= 1:
        return 1.0
    seen, followed = (np.bincount(clusters, np.asarray(values, np.float64)) for values in (events, time))
    if not seen.sum() or not followed.sum():
        return float((sizes**2).sum() / sizes.sum())
    residuals = seen - followed * seen.sum() / followed.sum()
    return float(np.maximum((residuals**2).sum() / seen.sum() * _few_clusters(sizes), 1))


def _few_clusters(sizes: NDArray[Any]) -> float:
    """What a sandwich variance is multiplied by, so that normal limits become Student's on the effective clusters."""
    from scipy.special import stdtrit

    if len(sizes) < 2:
        return np.nan
    effective = max(sizes.sum() ** 2 / (sizes**2).sum(), 2)
    return float(effective / (effective - 1) * (stdtrit(effective - 1, 0.975) / Z_95) ** 2)


def _clustered_variance(
    table: _LifeTable, days: NDArray[Any], status: NDArray[Any], count: Floats, clusters: NDArray[np.intp]
) -> Floats:
    """The sum over clusters of their squared influence on the incidence F, at each time of the table.

    A cluster's influence at t is alpha - F(t) beta - n c(t), where n counts its subjects who are still followed, and
    alpha and beta are sums over those who have left. These three change only at exits, and so do the sums of their
    products over clusters. One sort therefore serves all times.
    """
    leaving = table.events + table.competing
    free_before = np.cumprod(np.append(1.0, 1 - _ratio(leaving, table.at_risk)))[:-1]
    per_event, per_exit = _ratio(free_before, table.at_risk), _ratio(np.ones(len(leaving)), table.at_risk - leaving)
    incidence = np.cumsum(per_event * table.events)
    b = np.cumsum(_ratio(per_exit * leaving, table.at_risk))
    a = np.cumsum(_ratio(per_event * table.events + incidence * per_exit * leaving, table.at_risk))

    order = np.lexsort((days, clusters))
    place, status, count, clusters = (
        np.searchsorted(table.days, days[order]),
        status[order],
        count[order],
        clusters[order],
    )
    left = per_exit[place] * (status != CENSORED)
    alpha = per_event[place] * (status == EVENT) + incidence[place] * left - a[place]
    steps = count * np.stack([alpha, left - b[place], -np.ones(len(place))])
    sums, sizes = np.cumsum(steps, axis=1), np.bincount(clusters, count)
    after = sums - (sums - steps)[:, np.searchsorted(clusters, clusters)]
    after[2] += sizes[clusters]
    before = after - steps
    factors = (np.ones(len(a)), -incidence, incidence * b - a)
    variance = factors[2] ** 2 * (sizes**2).sum()
    for i, j in product(range(3), repeat=2):
        change = np.bincount(place, after[i] * after[j] - before[i] * before[j], len(a))
        variance += factors[i] * factors[j] * np.cumsum(change)
    return np.maximum(variance, 0) * _few_clusters(sizes)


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
    cluster: ArrayLike | None,
) -> Curves:
    exits = np.asarray(days)
    labels = np.zeros(len(exits), np.int64) if group is None else np.asarray(group)
    counts = np.ones(len(exits)) if count is None else np.asarray(count, np.float64)
    entries = None if entry is None else np.asarray(entry, np.float64)
    if not (np.isfinite(exits) & (exits >= 0)).all():
        raise ValueError("days must be 0 or more, and never missing")
    if entries is not None and not (entries <= exits).all():
        raise ValueError("entry must be at most days, and never missing")
    if entries is not None and cluster is not None:
        raise ValueError("give entry or cluster, not both")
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
        value, variance = estimate(table)
        if cluster is not None:
            clusters = _ranked(np.asarray(cluster)[own])[1]
            if np.bincount(clusters, counts[own]).max() > 1:
                variance = _clustered_variance(table, exits[own], status[own], counts[own], clusters)
        value, variance = value[shown], variance[shown]
        parts["group"].append(np.repeat(groups[number : number + 1], len(value)))
        parts["days"].append(table.days[shown])
        parts["at_risk"].append(table.at_risk[shown].astype(np.int64))
        for column in tallies:
            tally = getattr(table, column).astype(np.int64)
            parts[column].append(tally if at is None else np.diff(np.cumsum(tally)[shown], prepend=0))
        for column, values in zip((name, "lower", "upper"), (value, *_limits(value, variance)), strict=True):
            parts[column].append(values)
    return {column: np.concatenate(pieces) for column, pieces in parts.items()}
