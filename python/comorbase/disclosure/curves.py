"""Coarser curves. In an exact one every step is a person."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from comorbase.disclosure.filter import is_small, rounded
from comorbase.disclosure.rules import Protection
from comorbase.study.export import Export
from comorbase.udf.survival import CENSORED, COMPETING, EVENT, cumulative_incidence, kaplan_meier

YEAR = 365.25
_STEPS = (1, 7, YEAR / 12, YEAR / 4, YEAR / 2, YEAR, 2 * YEAR, 5 * YEAR)
_MOST_INTERVALS = 30


def life_table(groups: str, value: str, query: str = "") -> Protection:
    """Daily rows of at_risk, events and censored, with deaths too if the value is incidence.

    A column report_days, if the query gives one, lists the days to report in place of a regular grid.
    """
    return Protection(
        keep=f"{groups} days",
        counts="at_risk events",
        coarsen=_LifeTable(groups.split(), value),
        coarsened=f"{value} lower upper",
        across="days",
        query=query,
        description=f"The {value} curves over intervals that hold enough events to show, recomputed from rounded "
        "counts. events are those since the row before, and at_risk those still followed after them.",
    )


@dataclass(frozen=True)
class _LifeTable:
    groups: list[str]
    value: str

    def __call__(self, rows: pd.DataFrame, settings: Export) -> pd.DataFrame:
        curves = [
            pd.DataFrame(self._curve(curve, settings)).assign(**dict(zip(self.groups, keys, strict=True)))
            for keys, curve in rows.sort_values("days").groupby(self.groups, dropna=False)
        ]
        return pd.concat(curves, ignore_index=True) if curves else rows

    def _curve(self, curve: pd.DataFrame, settings: Export) -> dict[str, np.ndarray]:
        days = curve["days"].to_numpy()
        exits = np.zeros((len(days), 3))
        exits[:, EVENT], exits[:, CENSORED], exits[:, COMPETING] = (
            curve["events"],
            curve["censored"],
            curve.get("deaths", 0),
        )
        everyone = exits.sum()
        if everyone < settings.min_count:
            nothing = np.array([np.nan])
            return {"days": np.array([0]), "at_risk": np.array([everyone])} | dict.fromkeys(
                ("events", self.value, "lower", "upper"), nothing
            )
        own_days = "report_days" in curve
        grid = np.array(curve["report_days"].iloc[0]) if own_days else _grid(days[-1], exits[-1].sum(), settings)
        grid, so_far = grid[(grid > 0) & (grid <= days[-1])], np.vstack([np.zeros(3), exits.cumsum(axis=0)])
        gone = so_far[np.searchsorted(days, grid, side="right")]
        gone[:, CENSORED] = so_far[
            np.searchsorted(days, grid), CENSORED
        ]  # those censored on a day are followed through it
        ends = [(0, np.zeros(3)), *_interval_ends(grid, gone, everyone, settings, own_days)]
        times, totals = np.array([day for day, _ in ends]), np.array([total for _, total in ends])
        left, steps = rounded(everyone, settings) - totals.sum(axis=1), np.diff(totals, axis=0, prepend=0)
        # As in an actuarial table, half of an interval's censored leave before its events, and half after.
        early = steps[:, CENSORED] // 2
        steps[:, CENSORED] -= early
        steps[-1, CENSORED] += left[-1]
        when = np.concatenate([np.repeat(times, 3), np.maximum(times - 0.5, 0)])
        status = np.concatenate([np.tile(np.arange(3), len(times)), np.full(len(times), CENSORED)])
        count = np.concatenate([steps.ravel(), early])
        estimate = kaplan_meier if self.value == "survival" else cumulative_incidence
        found = estimate(when, status, count=count, at=times)
        return {"days": times, "at_risk": left, "events": steps[:, EVENT]} | {
            name: found[name] for name in (self.value, "lower", "upper")
        }


def _grid(last_day: int, leave_then: float, settings: Export) -> np.ndarray:
    """Round days. The last day is one too if it is no single person's, as when follow-up ends on day 90 for all."""
    step = next((step for step in _STEPS if last_day <= step * _MOST_INTERVALS), _STEPS[-1])
    days = np.round(np.arange(1, last_day // step + 1) * step).astype(np.int64)
    return np.union1d(days, [last_day]) if last_day and leave_then >= settings.min_count else days


def _interval_ends(
    grid: np.ndarray, gone: np.ndarray, everyone: float, settings: Export, own_days: bool
) -> Iterator[tuple[int, np.ndarray]]:
    """The days that end an interval, each with the rounded number gone so far in each way.

    Too few events put off the interval's end. Too few other exits count in a later interval. On a fine grid, an
    interval with no event would tell when the next one came, so it ends only once all events are shown.
    """
    exact, shown = np.zeros(3), np.zeros(3)
    for day, now in zip(grid, gone, strict=True):
        enough = (now - exact >= settings.min_count) & (rounded(now, settings) - shown >= settings.min_count)
        if enough[EVENT] or exact[EVENT] == (now if own_days else gone[-1])[EVENT]:
            exact, shown = np.where(enough, now, exact), np.where(enough, rounded(now, settings), shown)
            if min(everyone - now.sum(), rounded(everyone, settings) - shown.sum()) < settings.min_count:
                return
            yield day, shown


def thinned(groups: str, cells: str, persons: str = "") -> Callable[[pd.DataFrame, Export], pd.DataFrame]:
    """Keep those thresholds at which no cell is small or differs a little from that of the last one kept.

    The walk goes both ways from the stated threshold, if there is one.
    """

    def coarsen(rows: pd.DataFrame, settings: Export) -> pd.DataFrame:
        rows = rows.sort_values("threshold").reset_index(drop=True)
        exact = rows[cells.split()].to_numpy(np.float64)
        both = np.hstack([exact, rounded(exact, settings)])
        usable = ~is_small(rows[[*cells.split(), *persons.split()]].astype("float64"), settings).any(axis=1).to_numpy()
        kept = set()
        for places in rows.groupby(groups.split()).indices.values():
            places = places[usable[places]]
            if not places.size:
                continue
            start = int(rows["stated"].to_numpy()[places].argmax()) if "stated" in rows else 0
            for walk in (places[start:], places[start::-1]):
                last = walk[0]
                for place in walk:
                    if not is_small(np.abs(both[place] - both[last]), settings).any():
                        kept.add(last := place)
        return rows.loc[sorted(kept)]

    return coarsen


def pooled_bins(rows: pd.DataFrame, settings: Export) -> pd.DataFrame:
    """Join a calibration curve's bins, from the highest risk down, until each has enough persons with the outcome."""
    pools = []
    for _, bins in rows.sort_values("bin", ascending=False).groupby(["outcome", "model"]):
        pool, gathered, left = 0, 0, bins["event_persons"].sum()
        for persons in bins["event_persons"]:
            pools.append(pool)
            gathered, left = gathered + persons, left - persons
            if gathered >= settings.min_count and left >= settings.min_count:
                pool, gathered = pool + 1, 0
    ordered = rows.sort_values(["outcome", "model", "bin"], ascending=[True, True, False]).assign(pool=pools)
    sums = {name: (name, "sum") for name in ("instances", "events", "event_persons", "expected")}
    found = ordered.groupby(["outcome", "model", "pool"]).agg(bin=("bin", "min"), last_bin=("bin", "max"), **sums)
    return found.assign(predicted=found["expected"] / found["instances"]).reset_index()
