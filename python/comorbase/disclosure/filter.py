"""Apply a view's declared protection to its rows."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from comorbase.disclosure.rules import Order, Protection, names
from comorbase.disclosure.sheet import Sheet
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


def protect(rows: pd.DataFrame, protection: Protection, settings: Export) -> Protected:
    sheet = worked(rows, protection, settings)
    columns = sorted(protection.columns, key=lambda name: [*rows.columns, *protection.columns].index(name))
    frame, hidden = (
        pd.DataFrame(part, sheet.rows.index).reindex(columns=columns, fill_value=False)[sheet.listed]
        for part in (sheet.shown, sheet.hidden)
    )
    places = [[*names(rule.within), *rule.names] for rule in protection.rules if isinstance(rule, Order)]
    order = frame.sort_values(places[0], kind="stable").index if places else frame.index
    return Protected(frame.loc[order].reset_index(drop=True), hidden.loc[order].reset_index(drop=True))


def worked(rows: pd.DataFrame, protection: Protection, settings: Export) -> Sheet:
    """The exact rows beside what the rules make of them."""
    if protection.prepare:
        rows = protection.prepare(rows, settings)
    # The view's own order may follow the exact counts.
    rows = rows.sort_values(protection.keys, kind="stable", ignore_index=True)
    sheet = Sheet(rows, settings, pd.Series(True, rows.index), {key: rows[key] for key in protection.keys})
    sheet.listed = ~sheet.few(protection.listed)
    if isinstance(protection.always, str) and len(rows):
        sheet.listed |= pd.Series(rows.eval(protection.always, engine="python")).fillna(False).astype(bool)
    for rule in protection.rules:
        rule.apply(sheet)
    return sheet
