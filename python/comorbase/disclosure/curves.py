"""Coarser survival and incidence curves. In an exact one every step is a person."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from comorbase.disclosure.counts import rounded
from comorbase.disclosure.rules import Protection, Tally, Total
from comorbase.study.export import Export
from comorbase.udf.survival import CENSORED, COMPETING, EVENT, cumulative_incidence, kaplan_meier

YEAR = 365.25
_STEPS = (1, 7, YEAR / 12, YEAR / 4, YEAR / 2, YEAR, 2 * YEAR, 5 * YEAR)
_MOST_INTERVALS = 30


def life_table(groups: str, value: str, *, tallies: dict[str, Tally], among: str, listed: str = "") -> Protection:
    """Daily rows of at_risk, events and censored, with deaths too if the value is incidence.

    `tallies` names a curve's entries and events, and its deaths if they are counted elsewhere. Curves that agree in the
    columns `among` can be subtracted from each other, day by day. The rows may have further columns: report_days lists
    the days to report in place of a regular grid, and is_whole marks the curve that others add up to. Where a person
    has several entries, exit_persons and exit_ways list who leaves on the row's day, and how.
    """
    events = tallies["events"]
    daily = [Total(total.name, f"{total.per} days") for total in events.totals]
    spans = [Total(total.name + " after {whole_before}", total.per) for total in daily]
    counted = {
        "entries": Tally(tallies["entries"].name, through="entries"),
        "so_far": Tally(events.name, daily),
        "before": Tally(events.name),
        "since": Tally(events.name + " after {before}"),
        "span_start": Tally(events.name),
        "in_span": Tally(events.name + " after {span_start}", spans),
        "reached": Tally(events.name, through="reached"),
    } | ({"died": Tally(tallies["deaths"].name, through="died")} if "deaths" in tallies else {})
    return Protection(
        keep=f"{groups} days",
        counts="at_risk events",
        basis=Protection(
            keep=f"{groups} days",
            listed=listed,
            tallies=counted,
            sums=["so_far = before + since", "so_far = span_start + in_span"],
            coarsen=partial(_running_totals, groups.split(), among.split()),
        ),
        coarsen=partial(_curves, groups.split(), value),
        coarsened=f"{value} lower upper",
        description=f"The {value} curves over intervals that hold enough events to show, recomputed from rounded "
        "counts. events are those since the row before, and at_risk those still followed after them.",
    )


_TOTALS = ["days", "entries", "so_far", "before", "since", "reached", "died", "left"]
_LEAVERS = ["exit_persons", "exit_ways"]
_SPANS = ["whole_before", "span_start", "in_span"]


@dataclass(frozen=True)
class _Leavers:
    """The persons behind the entries of one curve. Ten readmissions may all be one person's."""

    by_way: list[np.ndarray]
    """For each way of leaving, in the order of leaving."""

    @classmethod
    def of(cls, rows: pd.DataFrame, at: np.ndarray) -> Self | None:
        listed = rows.reindex(at, columns=_LEAVERS).dropna() if _LEAVERS[0] in rows else rows[:0]
        if listed.empty:
            return None
        persons, ways = (np.concatenate(listed[column].tolist()) for column in _LEAVERS)
        return cls([persons[ways == way] for way in range(3)])

    def persons_left(self, gone: np.ndarray) -> int:
        return len(pd.unique(np.concatenate([own[int(n) :] for own, n in zip(self.by_way, gone, strict=True)])))

    def are_many(self, before: np.ndarray, now: np.ndarray, least: int) -> np.ndarray:
        """For each way, whether enough persons left in between, and the many entries after that are not a few's."""

        def many(own: np.ndarray, start: int, end: int) -> bool:
            return len(pd.unique(own[start:end])) >= least and (
                len(own) - end < least or len(pd.unique(own[end:])) >= least
            )

        return np.array([many(own, int(a), int(b)) for own, a, b in zip(self.by_way, before, now, strict=True)])


def _running_totals(groups: list[str], among: list[str], rows: pd.DataFrame, settings: Export) -> pd.DataFrame:
    """Each curve's exact events so far, on every day on which a curve beside it may be shown, and at infinity.

    `before` are the events up to the last day shown, and `since` those after it. Only a day that is shown has reached,
    died and left: the events, competing deaths and censored that it tells of. Infinity has all events as reached.
    """
    rows = rows.sort_values([*groups, "days"], ignore_index=True)
    days, exits = rows["days"].to_numpy(np.float64), np.zeros((len(rows), 3))
    exits[:, EVENT], exits[:, CENSORED], exits[:, COMPETING] = rows["events"], rows["censored"], rows.get("deaths", 0)
    own_days, first, totals = "report_days" in rows, [], [np.empty((0, len(_TOTALS + _SPANS)))]
    for _, family in rows.groupby(among):
        curves = [family.index.to_numpy()[places] for places in family.groupby(groups).indices.values()]
        grids = [
            np.array(rows["report_days"][at[0]]) if own_days else _grid(days[at[-1]], exits[at[-1]].sum(), settings)
            for at in curves
        ]
        every_day = np.unique(np.concatenate([*grids, [0, np.inf]]))
        found = [
            _one_curve(days[at], exits[at], _Leavers.of(rows, at), grid, every_day, settings, own_days)
            for at, grid in zip(curves, grids, strict=True)
        ]
        wholes = [
            curve for at, curve in zip(curves, found, strict=True) if "is_whole" in rows and rows["is_whole"][at[0]]
        ]
        totals += [np.hstack([curve, _in_spans(curve, *wholes)]) for curve in found]
        first += [at[0] for at in curves for _ in every_day]
    labels = rows.drop(columns=[*_TOTALS, *_LEAVERS], errors="ignore").iloc[first].reset_index(drop=True)
    return labels.join(pd.DataFrame(np.vstack(totals), columns=_TOTALS + _SPANS))


def _one_curve(
    days: np.ndarray,
    exits: np.ndarray,
    leavers: _Leavers | None,
    grid: np.ndarray,
    every_day: np.ndarray,
    settings: Export,
    own_days: bool,
) -> np.ndarray:
    grid, running = grid[(grid > 0) & (grid <= days[-1])], np.vstack([np.zeros(3), exits.cumsum(axis=0)])
    gone = running[np.searchsorted(days, grid, side="right")]
    gone[:, CENSORED] = running[
        np.searchsorted(days, grid), CENSORED
    ]  # those censored on a day are followed through it
    told = np.full((len(every_day), 3), np.nan)
    told[0], told[-1, EVENT] = 0, running[-1, EVENT]
    for day, exact in _interval_ends(grid, gone, exits.sum(), leavers, settings, own_days):
        told[np.searchsorted(every_day, day)] = exact
    so_far = running[np.searchsorted(days, every_day, side="right"), EVENT] * (every_day > 0)
    before = np.fmax.accumulate(np.append(0, told[:-1, EVENT]))
    entries = np.full(len(every_day), exits.sum())
    return np.column_stack([every_day, entries, so_far, before, so_far - before, told[:, [EVENT, COMPETING, CENSORED]]])


def _in_spans(curve: np.ndarray, whole: np.ndarray | None = None) -> np.ndarray:
    """A part's events up to the day last shown of the whole, and after it. These add up to the whole's `since`."""
    if whole is None:
        return np.full((len(curve), len(_SPANS)), np.nan)
    so_far, before, reached = (_TOTALS.index(name) for name in ("so_far", "before", "reached"))
    start = np.fmax.accumulate(np.append(0, np.where(np.isnan(whole[:-1, reached]), 0, curve[:-1, so_far])))
    return np.column_stack([whole[:, before], start, curve[:, so_far] - start])


def _curves(groups: list[str], value: str, rows: pd.DataFrame, settings: Export) -> pd.DataFrame:
    """The curves through the days on which nothing is hidden."""
    rows = rows.dropna(subset=["entries", "reached", "died", "left"]).astype({"days": "int64"})
    drawn = {name: np.full(len(rows), np.nan) for name in ("at_risk", "events", value, "lower", "upper")}
    days, entries, totals = (
        rows["days"].to_numpy(),
        rounded(rows["entries"].to_numpy(), settings),
        np.zeros((len(rows), 3)),
    )
    totals[:, [EVENT, COMPETING, CENSORED]] = rounded(rows[["reached", "died", "left"]].to_numpy(), settings)
    for at in rows.groupby(groups).indices.values():
        times, left, steps = days[at], entries[at] - totals[at].sum(axis=1), np.diff(totals[at], axis=0, prepend=0)
        # As in an actuarial table, half of an interval's censored leave before its events, and half after.
        early = steps[:, CENSORED] // 2
        steps[:, CENSORED] -= early
        steps[-1, CENSORED] += left[-1]
        when = np.concatenate([np.repeat(times, 3), np.maximum(times - 0.5, 0)])
        status = np.concatenate([np.tile(np.arange(3), len(times)), np.full(len(times), CENSORED)])
        count = np.concatenate([steps.ravel(), early])
        estimate = kaplan_meier if value == "survival" else cumulative_incidence
        found = estimate(when, status, count=count, at=times) | {"at_risk": left, "events": steps[:, EVENT]}
        for name, column in drawn.items():
            column[at] = found[name]
    return rows[[*groups, "days"]].assign(**drawn)


def _grid(last_day: float, leave_then: float, settings: Export) -> np.ndarray:
    """Round days. The last day is one too if it is no single person's, as when follow-up ends on day 90 for all."""
    step = next((step for step in _STEPS if last_day <= step * _MOST_INTERVALS), _STEPS[-1])
    days = np.round(np.arange(1, last_day // step + 1) * step).astype(np.int64)
    return np.union1d(days, [last_day]) if last_day and leave_then >= settings.min_count else days


def _interval_ends(
    grid: np.ndarray, gone: np.ndarray, everyone: float, leavers: _Leavers | None, settings: Export, own_days: bool
) -> Iterator[tuple[int, np.ndarray]]:
    """The days that end an interval, each with the number shown as gone so far in each way, before rounding.

    Too few events put off the interval's end. Too few other exits count in a later interval. On a fine grid, an
    interval with no event would tell when the next one came, so it ends only once all events are shown.
    """
    exact, shown = np.zeros(3), np.zeros(3)
    for day, now in zip(grid, gone, strict=True):
        enough = (now - exact >= settings.min_count) & (rounded(now, settings) - shown >= settings.min_count)
        if leavers:
            if leavers.persons_left(now) < settings.min_count:
                return
            enough &= leavers.are_many(exact, now, settings.min_count)
        if enough[EVENT] or exact[EVENT] == (now if own_days else gone[-1])[EVENT]:
            exact, shown = np.where(enough, now, exact), np.where(enough, rounded(now, settings), shown)
            if min(everyone - now.sum(), rounded(everyone, settings) - shown.sum()) < settings.min_count:
                return
            yield day, exact
