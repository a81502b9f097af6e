"""Apply a view's declared protection to its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from comorbase.disclosure.counts import Draft, rounded
from comorbase.disclosure.rules import Protection, names
from comorbase.disclosure.subtraction import hide_companions
from comorbase.sqltext import spreadsheet_text
from comorbase.study.export import Export
from comorbase.warehouse.database import Connection, open_memory

HIDDEN = "[REDACTED]"


@dataclass(frozen=True)
class Protected:
    """Rows that may leave. A hidden cell is missing in `frame` and true in `hidden`."""

    frame: pd.DataFrame
    hidden: pd.DataFrame

    def where(self, **values: Any) -> "Protected":
        """The rows that have these values, or one of a list of them."""
        rows = pd.Series(True, self.frame.index)
        for column, value in values.items():
            rows &= self.frame[column].isin(choices(value))
        return Protected(self.frame[rows], self.hidden[rows])

    def text(self) -> pd.DataFrame:
        """Every cell as it is written: marked if hidden, empty if it has no value."""
        cells = {}
        for name, column in self.frame.items():
            if pd.api.types.is_float_dtype(column):
                codes, distinct = pd.factorize(column)
                written = pd.Series(np.array([f"{value:.12g}" for value in distinct] + [""])[codes], column.index)
            else:
                written = column.astype("string").fillna("")
            if pd.api.types.is_bool_dtype(column):
                written = written.str.lower()
            cells[name] = written.astype("string").mask(self.hidden[name], HIDDEN)
        return pd.DataFrame(cells)

    def csv(self) -> bytes:
        """UTF-8. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
        cells = self.text()
        words = [str(name) for name, column in self.frame.items() if not pd.api.types.is_numeric_dtype(column)]
        texts = pd.DataFrame(
            {"cell": pd.unique(np.append(cells.columns, cells[words].to_numpy(object)))}, dtype="string"
        )
        with _memory().cursor() as con:
            changed = f"SELECT cell, {spreadsheet_text('cell')} AS inert FROM texts WHERE inert <> cell"
            inert = dict(con.register("texts", texts).execute(changed).fetchall())
        if inert:
            cells = cells.replace(dict.fromkeys(words, inert)).rename(columns=inert)
        return str(cells.to_csv(index=False, lineterminator="\n")).encode()


@cache
def _memory() -> Connection:
    return open_memory()


def unprotected(frame: pd.DataFrame) -> Protected:
    """A table that says nothing about persons, such as the list of an export's columns."""
    return Protected(frame, pd.DataFrame(False, frame.index, frame.columns))


def choices(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set) else [value]


def significant(values: pd.Series, digits: int) -> pd.Series:
    exact = values.to_numpy(np.float64, na_value=np.nan)
    exact = np.where(np.isfinite(exact), exact, np.nan)
    places = np.minimum(digits - 1 - np.floor(np.log10(np.where(exact == 0, 1, np.abs(exact)))), 300)
    up, down = 10.0 ** np.maximum(places, 0), 10.0 ** np.maximum(-places, 0)
    return pd.Series((exact * up / down).round() * down / up + 0.0, values.index)


def protect(rows: pd.DataFrame, protection: Protection, settings: Export) -> Protected:
    return protect_together([(rows, protection)], settings)[0]


def protect_together(tables: Sequence[tuple[pd.DataFrame, Protection]], settings: Export) -> list[Protected]:
    """Tables that count the same persons, so that none gives away what another hides."""
    drafts = [Draft.of(rows, protection.basis or protection, settings) for rows, protection in tables]
    hide_companions(drafts, settings)
    for number, (draft, (_, protection)) in enumerate(zip(drafts, tables, strict=True)):
        if protection.basis:
            rows = draft.rows.assign(**draft.exact.mask(draft.hidden).to_dict("series"))
            drafts[number] = Draft.of(rows[draft.listed], protection, settings)
    return [_finished(draft, settings) for draft in drafts]


def _finished(draft: Draft, settings: Export) -> Protected:
    protection, counts = draft.protection, names(draft.protection.counts)
    rows, exact, hidden = (
        part[draft.listed].reset_index(drop=True) for part in (draft.rows, draft.exact, draft.hidden)
    )
    frame = rows[names(protection.keep)].copy()
    for name in counts:
        frame[name] = rounded(exact[name], settings).mask(hidden[name])
    for name, terms in protection.remainders.items():
        whole, *parts = names(terms)
        left = rounded(exact[whole], settings) - frame[parts].sum(axis=1)
        frame[name] = frame[name].mask(frame[name] > 0, left.clip(lower=rounded(settings.min_count, settings)))
    any_hidden = hidden[[*counts, *names(protection.guards)]].any(axis=1)

    for name, rule in protection.estimates.items():
        needs = counts if rule.needs is None else names(rule.needs)
        too_few = hidden[needs].any(axis=1)
        if rule.times > 1:
            too_few |= (exact[needs[0]] < rule.times * settings.min_count) & rows[name].notna()
        is_float = pd.api.types.is_float_dtype(rows[name])
        frame[name] = (significant(rows[name], rule.digits) if is_float else rows[name].convert_dtypes()).mask(too_few)
        # Whether a figure is missing can depend on the hidden count too.
        hidden[name] = too_few
    for name in names(protection.coarsened):
        frame[name] = significant(rows[name].astype("float64"), 4)
    slack = max(settings.round_to // 2, rounded(settings.min_count, settings) - settings.min_count)
    with np.errstate(divide="ignore", invalid="ignore"):
        for name, formula in protection.derived.items():
            frame[name] = significant(pd.Series(formula(frame.assign(slack=slack)), frame.index, dtype="float64"), 4)
            hidden[name] = frame[name].isna() & any_hidden
    return Protected(frame, hidden.reindex(columns=frame.columns, fill_value=False))
