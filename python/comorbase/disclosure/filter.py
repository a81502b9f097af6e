"""Apply a view's declared protection to its rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from comorbase.disclosure.rules import Protection, names
from comorbase.sqltext import spreadsheet_text
from comorbase.study.export import Export
from comorbase.warehouse.database import open_memory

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

    def ordered(self, column: str, values: list[Any]) -> "Protected":
        """The rows in the order of these values."""
        rows = self.frame[column].map(values.index).sort_values(kind="stable").index
        return Protected(self.frame.loc[rows], self.hidden.loc[rows])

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
        with open_memory() as con:
            inert = f"SELECT {spreadsheet_text('cell')} FROM (SELECT unnest(?::VARCHAR[]) AS cell)"

            def guarded(texts: Any) -> np.ndarray:
                codes, distinct = pd.factorize(texts)
                return np.array([text for (text,) in con.execute(inert, [list(distinct)]).fetchall()], object)[codes]

            cells = cells.assign(**{name: guarded(cells[name]) for name in words})
            return str(cells.to_csv(index=False, header=list(guarded(cells.columns)), lineterminator="\n")).encode()


def unprotected(frame: pd.DataFrame) -> Protected:
    """A table that says nothing about persons, such as the list of an export's columns."""
    return Protected(frame, pd.DataFrame(False, frame.index, frame.columns))


def choices(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set) else [value]


def is_small(counts: Any, settings: Export) -> Any:
    return (counts > 0) & (counts < settings.min_count)


def rounded(counts: Any, settings: Export) -> Any:
    """To the nearest step, but never from a count that may be shown to one that may not."""
    step = settings.round_to
    least = -(-settings.min_count // step) * step
    return np.maximum(np.floor(counts / step + 0.5) * step, least * (counts > 0))


def significant(values: pd.Series, digits: int) -> pd.Series:
    exact = values.astype("float64")
    exact = exact.where(np.isfinite(exact))
    places = (digits - 1 - np.floor(np.log10(exact.abs().replace(0, 1)))).clip(upper=300)
    up, down = 10.0 ** places.clip(lower=0), 10.0 ** (-places).clip(lower=0)
    return (exact * up / down).round() * down / up + 0.0


def protect(rows: pd.DataFrame, protection: Protection, settings: Export) -> Protected:
    if protection.coarsen:
        rows = protection.coarsen(rows, settings)
    for name in names(protection.listed):
        rows = rows[rows[name].astype("float64") >= settings.min_count]
    # The view's own order may follow the exact counts.
    rows = rows.sort_values(names(protection.keep), kind="stable").reset_index(drop=True)
    counts = names(protection.counts)
    exact = rows[[*counts, *names(protection.guards)]].astype("float64")
    hidden = _hidden_counts(rows, exact, protection, settings)
    frame = rows[names(protection.keep)].copy()
    for name in counts:
        frame[name] = rounded(exact[name], settings).mask(hidden[name])
    for name, terms in protection.remainders.items():
        whole, *parts = names(terms)
        left = rounded(rows[whole].astype("float64"), settings) - frame[parts].sum(axis=1)
        frame[name] = frame[name].mask(frame[name] > 0, left.clip(lower=rounded(settings.min_count, settings)))
    any_hidden = hidden.any(axis=1)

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


def _hidden_counts(rows: pd.DataFrame, exact: pd.DataFrame, protection: Protection, settings: Export) -> pd.DataFrame:
    hidden = is_small(exact, settings)
    for name, keys in protection.totals.items():
        group = rows.groupby(names(keys), dropna=False).ngroup()
        hidden.loc[_companions(exact[name], group, settings), name] = True
    for part, whole in protection.parts.items():
        hidden[part] |= is_small(exact[whole] - exact[part], settings)
    links = [*protection.behind.items(), *protection.parts.items()]
    links += [(name, names(terms)[1:]) for name, terms in protection.remainders.items()]
    for _ in links:
        for name, others in links:
            hidden[name] |= hidden[names(others)].any(axis=1) & exact[name].notna()
    return hidden


def _companions(counts: pd.Series, group: pd.Series, settings: Export) -> list[Any]:
    """The smallest shown count of each group whose rounded total leaves its hidden counts under 4 possible sums."""
    small, shown = is_small(counts, settings), counts >= settings.min_count

    def bounds(exact: pd.Series) -> tuple[pd.Series, pd.Series]:
        lowest = rounded(exact, settings) - settings.round_to // 2
        return lowest.mask(
            lowest <= rounded(settings.min_count, settings), settings.min_count
        ), lowest + settings.round_to - 1

    hidden = small.groupby(group).sum()
    least_total, most_total = bounds(counts.groupby(group).sum())
    least_shown, most_shown = (bound.where(shown, 0).groupby(group).sum() for bound in bounds(counts))
    least = np.maximum(least_total - most_shown, hidden)
    most = np.minimum(most_total - least_shown, hidden * (settings.min_count - 1))
    narrow = group.map((hidden > 0) & (most - least < 3)).astype(bool)
    return list(counts[shown & narrow].groupby(group).idxmin())
