"""Keep hidden counts from being worked out, within a table or across tables.

Every declared tally becomes a term of the sums that it is in. Two tallies with one name and one exact value are one
count, wherever they stand, and are hidden together. The reader is taken to know which hidden counts are small, which
totals add up exactly, and the order of all counts of one name.
"""

from collections.abc import Iterator, Sequence
from string import Formatter

import numpy as np
import pandas as pd

from comorbase.disclosure.bounds import HIGH, LOW, UNBOUNDED, Sums, companions
from comorbase.disclosure.cells import Draft, is_small, rounded_alike
from comorbase.disclosure.rules import Total, names
from comorbase.study.export import Export

POSSIBLE_VALUES = 4
"""A small count keeps at least this many, or all that it had if min_count leaves fewer."""
COUNT = ["name", "value"]


def hide_companions(drafts: Sequence[Draft], settings: Export) -> None:
    """Hide further counts of these drafts, until no sum narrows a small one."""
    drafts = [draft for draft in drafts if draft.protection.tallies and len(draft.rows)]
    if not drafts:
        return
    columns = [_columns(draft) for draft in drafts]
    cells = pd.concat(
        [cells.assign(draft=n, column=name) for n, found in enumerate(columns) for name, cells in found.items()]
    ).dropna(subset="value")
    if not is_small(cells["value"], settings).any():
        return
    terms = _numbered([terms for draft, found in zip(drafts, columns, strict=True) for terms in _sums(draft, found)])
    groups = pd.concat([cells[COUNT], terms[COUNT]]).groupby(COUNT)
    counts, numbers = groups.size().index.to_frame(index=False), groups.ngroup().to_numpy()
    cells["count"], terms["count"] = numbers[: len(cells)], numbers[len(cells) :]
    sums, exact = _with_order(terms, counts)
    given, shown = _given(cells, exact, settings)
    values = min(POSSIBLE_VALUES, settings.min_count - 1)
    hide, leave_out = companions(sums, exact, given, shown, settings.min_count, values)

    for number, draft in enumerate(drafts):
        own = cells[cells["draft"] == number]
        for column in draft.protection.tallies:
            count = own.loc[own["column"] == column, "count"]
            draft.hidden.loc[count.index[hide[count]], column] = True
            if column in names(draft.protection.counts):
                draft.listed[count.index[leave_out[count]]] = False
        draft.spread()


def _named(rows: pd.DataFrame, template: str) -> pd.Series:
    name = pd.Series("", rows.index, "string")
    for text, column, _, _ in Formatter().parse(template):
        name = name + text + (rows[column].astype("string").fillna("") if column else "")
    return name


def _columns(draft: Draft) -> dict[str, pd.DataFrame]:
    """The cells of each tally, and of what each part leaves of its whole."""
    protection, found = draft.protection, {}
    for column, tally in draft.protection.tallies.items():
        value, visible = draft.exact[column], draft.listed & ~draft.hidden[tally.through or column]
        is_rounded = bool(tally.through) or column in set(names(protection.counts)) - set(protection.remainders)
        found[column] = pd.DataFrame(
            {"name": _named(draft.rows, tally.name), "value": value, "listed": draft.listed}
            | {"shown": visible & (is_rounded | (value == 0)), "exact": visible & tally.exact}
        )
    for part, whole in protection.parts.items():
        if part in found and whole in found:
            value = draft.exact[whole] - draft.exact[part]
            shown = draft.listed & ~draft.hidden[part] & (value == 0)
            found[f"{part} rest"] = found[part].assign(name=found[part]["name"] + " rest", value=value, shown=shown)
    return found


def _sums(draft: Draft, columns: dict[str, pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Tables of terms, each with its own numbers for its sums."""
    protection = draft.protection
    in_a_row = [equation.split()[::2] for equation in protection.sums]
    in_a_row += [[*names(terms), name] for name, terms in protection.remainders.items()]
    in_a_row += [[whole, part, f"{part} rest"] for part, whole in protection.parts.items()]
    for equation in in_a_row:
        if all(name in columns for name in equation):
            terms = pd.concat(columns[name][COUNT].assign(sign=1 if n else -1) for n, name in enumerate(equation))
            yield terms.drop(terms.index[terms["value"].isna()]).rename_axis("sum").reset_index()
    for column, tally in protection.tallies.items():
        for total in tally.totals:
            yield from _down_a_column(draft.rows, columns[column][COUNT], total)


def _down_a_column(rows: pd.DataFrame, cells: pd.DataFrame, total: Total) -> Iterator[pd.DataFrame]:
    def closed(parts: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        wholes = parts.groupby("sum", as_index=False).agg(
            name=("whole", "first"), whole=("whole", "first"), value=("value", "sum")
        )
        return wholes, pd.concat([parts.assign(sign=1), wholes.assign(sign=-1)])

    whole = _named(rows, total.name)
    number = rows.groupby([whole, *names(total.per)]).ngroup()
    parts = cells.assign(whole=whole, sum=number).dropna().drop_duplicates(["sum", *COUNT]).astype({"sum": int})
    if total.stated and (unstated := rows.loc[parts.index, total.stated].isna()).any():
        wholes, terms = closed(parts[~unstated])
        yield terms
        parts = pd.concat([wholes, parts[unstated]])
    yield closed(parts)[1]


def _numbered(tables: list[pd.DataFrame]) -> pd.DataFrame:
    terms = pd.concat([terms.assign(table=number) for number, terms in enumerate(tables)], ignore_index=True)
    return terms.assign(sum=terms.groupby(["table", "sum"]).ngroup()).sort_values("sum", kind="stable")


def _with_order(terms: pd.DataFrame, counts: pd.DataFrame) -> tuple[Sums, np.ndarray]:
    """All sums and all exact counts. Each count is the next lower one of its name, plus a gap that is unknown."""
    exact, upper = counts["value"].to_numpy(), np.flatnonzero(counts["name"].duplicated())
    new = np.arange(len(upper))
    sums = Sums(
        np.concatenate([terms["sum"], np.repeat(terms["sum"].nunique() + new, 3)]),
        np.concatenate([terms["count"], np.column_stack([upper, upper - 1, len(counts) + new]).ravel()]),
        np.concatenate([terms["sign"], np.tile([-1, 1, 1], len(upper))]),
    )
    return sums, np.concatenate([exact, exact[upper] - exact[upper - 1]])


def _given(cells: pd.DataFrame, exact: np.ndarray, settings: Export) -> tuple[np.ndarray, np.ndarray]:
    """The bounds of each count before any subtraction, and whether hiding it would widen them."""

    def marked(rows: pd.Series) -> np.ndarray:
        return np.isin(np.arange(len(exact)), cells.loc[rows.to_numpy(bool), "count"])

    least, small = settings.min_count, is_small(exact, settings)
    given = np.array([np.zeros(len(exact)), np.full(len(exact), UNBOUNDED)])
    given[LOW, marked(cells["value"] >= least)] = least
    given[HIGH, marked(cells["value"] < least)] = least - 1
    given[LOW, marked(cells["listed"]) & small] = 1
    shown, public = marked(cells["shown"]) & ~small, marked(cells["exact"]) & ~small
    given[:, shown], given[:, public] = rounded_alike(exact[shown], settings), exact[public]
    return given, shown & ~public & (exact > 0)
