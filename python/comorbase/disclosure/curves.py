"""Survival and incidence curves on fixed days. In an exact one, every step is a person and its day a date."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from comorbase.disclosure.rules import Count, Estimate, Protection, Rule, names
from comorbase.disclosure.sheet import Sheet
from comorbase.study.export import Export

DAYS = np.concatenate(
    [[0, 1, 3, 7, 14, 21, 30, 60, 90, 180, 270], np.r_[1:3:0.25, 3:10:0.5, 10:121] * 365.25 + 0.49]
).astype(np.int64)
"""The same for all data, so that no person moves them."""


def curve(keys: str, value: str, *more: Rule, own_days: bool = False, among: str = "") -> Protection:
    """For rows with days, at_risk, events (since the row before), lower, upper and a `value` that rises or is survival.

    They leave on the days of DAYS or, with own_days, on all their own, which must then come from the study file. Where
    a person can have several entries, the rows also need persons_at_risk and event_persons (so far).
    `among` is as in Count.
    """
    among = among and f"{among} days"
    return Protection(
        f"{keys} days",
        Count("at_risk", persons="persons_at_risk", among=among),
        Count("events_so_far", persons="event_persons", among=among),
        _Steady(f"{value} lower upper", keys, events="events_so_far", start=int(value == "survival")),
        *more,
        prepare=partial(_on_days, names(keys), own_days),
        description=f"The {value} on fixed days, for as long as enough persons are at risk. at_risk is that at the "
        "start of the day, and events_so_far counts to its end.",
    )


@dataclass(frozen=True)
class _Steady(Estimate):
    """The step changes along a curve, which must not make it turn back."""

    keys: str

    def apply(self, sheet: Sheet) -> None:
        super().apply(sheet)
        value, sign = self.names[0], 1 - 2 * self.start
        sheet.shown[value] = sign * sheet.by(sign * sheet.shown[value], self.keys).cummax().to_numpy() + 0.0
        slack = np.where(sheet.hidden[value], np.nan, sheet.slack[value])
        sheet.slack[value] = sheet.by(slack, self.keys).cummax().to_numpy()
        for count, order in (("events_so_far", slice(None)), ("at_risk", slice(None, None, -1))):
            if sheet.raised[count].any():  # a count that turned back would show that it had been raised
                curves = sheet.by(slack, self.keys).ngroup().to_numpy()[order]
                raised = pd.Series(np.where(sheet.raised[count], np.nan_to_num(sheet.shown[count]), 0)[order])
                least = raised.groupby(curves).cummax().to_numpy()[order]
                sheet.raised[count] |= least > sheet.shown[count]
                sheet.shown[count] = np.maximum(sheet.shown[count], least)


def _on_days(keys: list[str], own_days: bool, rows: pd.DataFrame, settings: Export) -> pd.DataFrame:
    rows = rows.sort_values([*keys, "days"], ignore_index=True)
    rows["events_so_far"] = rows.groupby(keys, dropna=False)["events"].cumsum()
    for persons, count in {"persons_at_risk": "at_risk", "event_persons": "events_so_far"}.items():
        rows[persons] = rows[persons].fillna(rows[count]) if persons in rows else rows[count]
    if own_days or rows.empty:
        return rows
    days, found = rows["days"].to_numpy(), []
    for at in rows.groupby(keys, dropna=False).indices.values():
        # The last day leaves only if enough are at risk on it, as when follow-up ends on day 45 for all.
        grid = np.union1d(DAYS[(days[at[0]] <= DAYS) & (days[at[-1]] > DAYS)], days[at[-1]])
        found.append([grid, at[np.searchsorted(days[at], grid, "right") - 1], at[np.searchsorted(days[at], grid)]])
    grid, before, after = np.concatenate(found, axis=1).astype(np.int64)
    at_risk = {name: rows[name].to_numpy()[after] for name in ("at_risk", "persons_at_risk")}
    return rows.iloc[before].assign(days=grid, **at_risk)
