"""Hazard ratios of an exposed arm against its comparators: for one outcome, and for thousands."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from comorbase.udf import cox
from comorbase.udf.multiple_testing import benjamini_hochberg
from comorbase.udf.risk_sets import Floats, Integers
from comorbase.udf.wald import Z_95, wald_p

BEFORE = -1
"""The day of an outcome that the entry already had: it is never at risk of it."""
GAUGE_FROM = 20
"""The median of fewer ratios says little of their bias."""


class Model(NamedTuple):
    """All that `cox.fit` takes but the outcome, with a row for each entry. The first column of x is exposure."""

    x: Floats
    strata: Integers | None = None
    weights: Floats | None = None
    clusters: Integers | None = None
    persons: Integers | None = None
    sizes: Floats | None = None

    def take(self, rows: NDArray[np.intp]) -> "Model":
        return Model(self.x.take(rows, axis=0), *(None if part is None else part[rows] for part in self[1:]))  # type: ignore[arg-type]

    def ratio(self, days: NDArray[Any], event: NDArray[np.bool_], check: bool = True) -> dict[str, Any]:
        """The columns of `cox.Fit` for exposure.

        Where Wald's test fails, the score test stands in: with an infinite ratio, and with weights, whose robust
        variance is too small when an arm has few events. There the larger p-value of the two is given.
        """
        row = _first(cox.fit(days, event, **self._asdict(), check=check))
        if row["status"] == cox.SEPARATED or (self.weights is not None and row["p_value"] < 0.05):
            score_p = cox.score_p(days, event, self.x, strata=self.strata, weights=self.weights, sizes=self.sizes)
            row["p_value"] = np.fmax(row["p_value"], score_p)
        return row

    def by_period(self, days: NDArray[Any], event: NDArray[np.bool_], cuts: Sequence[int]) -> list[dict[str, Any]]:
        given = {name: part for name, part in self._asdict().items() if part is not None}
        return [_first(period) for period in cox.by_period(days, event, cuts=cuts, **given)]


def _first(fit: cox.Fit) -> dict[str, Any]:
    return {name: column[0] for name, column in fit.columns().items()}


def tally(rows: str, persons: str, exposed: NDArray[np.bool_], person: Integers) -> dict[str, int]:
    """Each arm's rows and the persons behind them, under these names."""
    counts: dict[str, int] = {}
    for arm, own in {"exposed": person[exposed], "comparator": person[~exposed]}.items():
        counts |= {f"{rows}_{arm}": own.size, f"{persons}_{arm}": own.size - int((np.diff(np.sort(own)) == 0).sum())}
    return counts


class Firsts(NamedTuple):
    """The first record of each outcome for each entry, in days since entry or as BEFORE. Both count from 0."""

    outcome: NDArray[np.integer]
    entry: NDArray[np.integer]
    day: NDArray[np.integer]


def scan(
    crude: Model,
    adjusted: Model,
    person: Integers,
    last_day: Integers,
    firsts: Firsts,
    min_events: int,
    threads: int = 1,
) -> list[dict[str, Any]]:
    """A row for each outcome with `min_events`: its counts, its adjusted ratio, and its crude one.

    An entry is followed to its `last_day`, and not at all if that is negative. With strata, the entries must be in
    their order, each exposed one first. Only the sets with an event are then looked at.
    """
    exposed, sets = adjusted.x[:, 0] > 0, adjusted.strata
    counts = np.ones(exposed.size, np.bool_) if adjusted.weights is None else adjusted.weights > 0
    order = np.argsort(firsts.outcome.astype(np.min_scalar_type(firsts.outcome.max(initial=0))), kind="stable")
    ends = np.cumsum(np.bincount(firsts.outcome))
    whole = np.zeros(exposed.size, np.int64) if sets is None else np.cumsum(exposed) - 1
    starts = np.append([0] if sets is None else np.flatnonzero(exposed), exposed.size)
    # Sums of entries give a robust variance, which only a weighted model has. The crude one needs none.
    pooled = (_Pool.suits(crude._replace(clusters=None)), _Pool.suits(adjusted) and adjusted.weights is not None)
    pools = [_Pool(model, last_day) if suits else None for model, suits in zip((crude, adjusted), pooled, strict=True)]

    def one(outcome: int) -> dict[str, Any] | None:
        own = order[ends[outcome - 1] if outcome else 0 : ends[outcome]]
        entry, day = firsts.entry[own].astype(np.int64), firsts.day[own].astype(np.int64)
        entry, day = entry[seen := (day <= last_day[entry]) & (last_day[entry] >= 0)], day[seen]
        counted = entry[(day > BEFORE) & counts[entry]]
        if counted.size >= min_events and None in pools:
            rows, days, event = _at_risk(entry, day, last_day, whole, starts, sets is not None)
            counted = rows[event & counts[rows]]
        if counted.size < min_events:
            return None
        (plain, time, happened), (model, *adjusted_times) = (
            pool.with_records(entry, day) if pool else (each.take(rows), days, event)
            for pool, each in zip(pools, (crude, adjusted), strict=True)
        )
        row = {"outcome": outcome} | tally("events", "cases", exposed[counted], person[counted])
        alone = cox.fit(time, happened, plain.x, strata=plain.strata, weights=plain.weights, check=False)
        return row | model.ratio(*adjusted_times) | {"crude_ratio": np.exp(alone.log_ratio[0])}

    with ThreadPoolExecutor(threads) as workers:
        return [row for row in workers.map(one, range(ends.size)) if row]


class _Pool:
    """The entries of a model of exposure alone, summed by arm and last day. An outcome then costs only its records."""

    def __init__(self, model: Model, last_day: Integers) -> None:
        self.exposed, self.span = model.x[:, 0], int(last_day.max(initial=0)) + 1
        self.cell = np.maximum(last_day, 0) + self.span * (self.exposed > 0)
        self.weight = (last_day >= 0) * (1.0 if model.weights is None else model.weights)
        self.sums = self._summed(np.arange(last_day.size))

    @staticmethod
    def suits(model: Model) -> bool:
        return model.x.shape[1] == 1 and model.strata is None and model.clusters is None

    def _summed(self, rows: Integers) -> Floats:
        weight = self.weight[rows]
        return np.array([np.bincount(self.cell[rows], part, 2 * self.span) for part in (weight > 0, weight, weight**2)])

    def with_records(self, entry: Integers, day: Integers) -> tuple[Model, Integers, NDArray[np.bool_]]:
        """The model, days and events, with a row for each event and for each cell of those who have no record."""
        left = self.sums - self._summed(entry)
        cell = np.flatnonzero((left > 0).all(axis=0))
        (_, weight, squares), event = left[:, cell], entry[day > BEFORE]
        model = Model(
            np.r_[self.exposed[event], cell >= self.span][:, None],
            weights=np.r_[self.weight[event], weight],
            sizes=np.r_[np.ones(event.size), weight**2 / squares],
        )
        return model, np.r_[day[day > BEFORE], cell % self.span], np.arange(event.size + cell.size) < event.size


def q_values(ratio: Floats, upper: Floats, p_value: Floats) -> Floats:
    """The false discovery rate at which each ratio lies outside the span from 1 to the median of them all.

    Bias that all outcomes share, however slight, makes each of them differ from 1 in a large enough study.
    """
    p = p_value.copy()
    if np.isfinite(upper).sum() >= GAUGE_FROM and 0 < (median := np.nanmedian(ratio)) < np.inf:
        own = np.isfinite(upper) & (upper > ratio)
        log_ratio = np.log(ratio[own])
        beyond = log_ratio - np.clip(log_ratio, np.log(min(median, 1)), np.log(max(median, 1)))
        p[own] = np.maximum(p[own], wald_p(beyond, (np.log(upper[own]) - log_ratio) / Z_95))
    return benjamini_hochberg(p)


@njit(cache=True, nogil=True)
def _at_risk(
    entry: Integers, day: Integers, last_day: Integers, sets: Integers, starts: Integers, matched: bool
) -> tuple[Integers, Integers, NDArray[np.bool_]]:
    """The entries at risk of one outcome in the sets that have an event, with their days and events."""
    place = np.full(starts.size - 1, -1)
    for k in range(entry.size):
        if BEFORE < day[k] <= last_day[entry[k]]:
            place[sets[entry[k]]] = 0
    chosen, size = np.flatnonzero(place == 0), 0
    for one in chosen:
        place[one], size = size, size + starts[one + 1] - starts[one]
    rows, event = np.empty(size, np.int64), np.zeros(size, np.bool_)
    for one in chosen:
        for row in range(starts[one], starts[one + 1]):
            rows[place[one] + row - starts[one]] = row
    days = last_day[rows]
    for k in range(entry.size):
        one = sets[entry[k]]
        if place[one] >= 0 and day[k] <= last_day[entry[k]]:
            at = place[one] + entry[k] - starts[one]
            days[at], event[at] = day[k], day[k] > BEFORE
    if matched:
        for one in chosen:
            if days[place[one]] < 0:  # the set goes with its exposed entry
                days[place[one] : place[one] + starts[one + 1] - starts[one]] = BEFORE
    kept = np.flatnonzero(days >= 0)
    return rows[kept], days[kept], event[kept]
