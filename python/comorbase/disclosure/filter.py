"""Apply a view's declared protection to its rows."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from comorbase.disclosure.rules import Count, Order, Protection, names
from comorbase.disclosure.sheet import Sheet
from comorbase.sqltext import quote, spreadsheet_text
from comorbase.study.export import Export
from comorbase.warehouse.database import Connection, open_memory

HIDDEN = "[REDACTED]"
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')


@dataclass(frozen=True)
class Protected:
    """Rows that may leave. A hidden cell is missing in `frame` and true in `hidden`."""

    frame: pd.DataFrame
    hidden: pd.DataFrame

    def where(self, **values: Any) -> "Protected":
        """The rows that have these values, or one of a list of them."""
        if not values:
            return self
        held = [self.frame[column].isin(choices(value)).to_numpy(bool) for column, value in values.items()]
        rows = np.flatnonzero(np.all(held, axis=0))
        return Protected(self.frame.take(rows), self.hidden.take(rows))

    def text(self) -> pd.DataFrame:
        """Every cell as it is written: marked if hidden, empty if it has no value."""
        return pd.DataFrame(self._cells(str), self.frame.index, dtype="string")

    def csv(self) -> bytes:
        """UTF-8, marked as such for Excel unless it is all ASCII. What would run as a formula gets an apostrophe."""
        cells = self._cells(_field)
        lines = [map(_field, cells), *zip(*(column.tolist() for column in cells.values()), strict=True)]
        text = "".join([(line or '""') + "\n" for line in map(",".join, lines)])
        return text.encode("ascii" if text.isascii() else "utf-8-sig")

    def _cells(self, words: Callable[[str], str]) -> dict[str, np.ndarray]:
        def written(value: Any) -> str:
            if isinstance(value, int):
                return str(value).lower()
            return f"{value:.12g}" if isinstance(value, float) else words(str(value))

        cells = {}
        for (name, column), hidden in zip(self.frame.items(), self.hidden.to_numpy(bool).T, strict=True):
            codes, distinct = pd.factorize(column.astype("string") if column.dtype == object else column)
            texts = np.array([*map(written, distinct.tolist()), HIDDEN, ""], object)
            cells[str(name)] = texts[np.where(hidden, -2, codes)]
        return cells


def _field(text: str) -> str:
    """A value in a CSV file. The csv module would look at every cell, and not at each distinct value once."""
    return quote(text) if _NEEDS_QUOTES.search(text := inert(text)) else text


def inert(text: str) -> str:
    """Text that a spreadsheet does not run."""
    return text if text[:1].isalnum() else _inert(text)


@lru_cache(maxsize=10_000)
def _inert(text: str) -> str:
    with _memory().cursor() as con:
        return str(con.execute(f"SELECT {spreadsheet_text('$1::VARCHAR')}", [text]).fetchall()[0][0])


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
    at, given = np.flatnonzero(sheet.listed), [*rows.columns, *protection.columns]
    columns = sorted(protection.columns, key=given.index)
    frame = pd.DataFrame({name: sheet.shown[name] for name in columns}, copy=False)
    for rule in protection.rules:
        if isinstance(rule, Order):
            at = frame.iloc[at].sort_values([*names(rule.within), *rule.names], kind="stable").index.to_numpy()
    hidden = np.column_stack([sheet.hidden.get(name, sheet.few(""))[at] for name in columns])
    return Protected(frame.iloc[at].reset_index(drop=True), pd.DataFrame(hidden, columns=columns))


def worked(rows: pd.DataFrame, protection: Protection, settings: Export) -> Sheet:
    """The exact rows beside what the rules make of them."""
    if protection.prepare:
        rows = protection.prepare(rows, settings)
    # The view's own order may follow the exact counts.
    rows = rows.sort_values(protection.keys, kind="stable", ignore_index=True)
    sheet = Sheet(rows, settings, np.ones(len(rows), bool), {key: rows[key] for key in protection.keys})
    sheet.keys = protection.keys
    sheet.sums = [names(rule.among) for rule in protection.rules if isinstance(rule, Count) and rule.among]
    sheet.listed = ~sheet.few(protection.listed)
    if isinstance(protection.always, str) and len(rows):
        sheet.listed |= pd.Series(rows.eval(protection.always, engine="python")).to_numpy(bool, na_value=False)
    with np.errstate(divide="ignore", invalid="ignore"):
        for rule in protection.rules:
            rule.apply(sheet)
    return sheet
