from collections.abc import Iterator, Sequence
from string import Formatter
from typing import NamedTuple

import numpy as np
import pandas as pd

from comorbase.disclosure.bounds import HIGH, LOW, UNBOUNDED, Sums, companions
from comorbase.disclosure.counts import Draft, is_small, rounded_alike
from comorbase.disclosure.rules import Total, names
from comorbase.study.export import Export

POSSIBLE_VALUES = 4
"""A small count keeps at least this many, or all that it had if min_count leaves fewer."""


class Cells(NamedTuple):
    """One tally, row by row."""

    name: np.ndarray
    value: np.ndarray
    listed: np.ndarray
    shown: np.ndarray
    exact: np.ndarray


class Terms(NamedTuple):
    """Counts in sums, which are numbered from 0."""

    name: np.ndarray
    value: np.ndarray
    sum: np.ndarray
    sign: np.ndarray


def hide_companions(drafts: Sequence[Draft], settings: Export) -> None:
    """Hide further counts of these drafts, until no sum narrows a small one."""
    tallied = [(draft, _columns(draft)) for draft in drafts if draft.protection.tallies and len(draft.rows)]
    columns = [(draft, name, cells) for draft, found in tallied for name, cells in found.items()]
    if not any(is_small(cells.value, settings).any() for _, _, cells in columns):
        return
    cells = Cells(*map(np.concatenate, zip(*(cells for _, _, cells in columns), strict=True)))
    terms = _joined([terms for draft, found in tallied for terms in _sums(draft, found)])
    numbers, sums, exact = _system(cells, terms)
    given, shown = _given(cells, numbers, exact, settings)
    values = min(POSSIBLE_VALUES, settings.min_count - 1)
    hide, leave_out = companions(sums, exact, given, shown, settings.min_count, values)

    for draft, name, _ in columns:
        own, numbers = np.split(numbers, [len(draft.rows)])
        if name in draft.hidden:
            draft.hidden[name] |= hide[own] & (own >= 0)
        if name in names(draft.protection.counts):
            draft.listed &= ~(leave_out[own] & (own >= 0))
    for draft, _ in tallied:
        draft.spread()


def _named(rows: pd.DataFrame, template: str) -> np.ndarray:
    name = np.full(len(rows), "", object)
    for text, column, _, _ in Formatter().parse(template):
        if column:
            codes, distinct = pd.factorize(rows[column])
            name += np.array([*(f"{text}{value}" for value in distinct.tolist()), text], object)[codes]
        else:
            name += text
    return name


def _columns(draft: Draft) -> dict[str, Cells]:
    """The cells of each tally, and of what each part leaves of its whole."""
    protection, listed, found = draft.protection, draft.listed.to_numpy(), {}
    for column, tally in protection.tallies.items():
        value, visible = draft.exact[column].to_numpy(), listed & ~draft.hidden[tally.through or column].to_numpy()
        is_rounded = bool(tally.through) or column in set(names(protection.counts)) - set(protection.remainders)
        shown = visible & (is_rounded | (value == 0))
        found[column] = Cells(_named(draft.rows, tally.name), value, listed, shown, visible & tally.exact)
    for part, whole in protection.parts.items():
        if part in found and whole in found:
            value = found[whole].value - found[part].value
            shown = listed & ~draft.hidden[part].to_numpy() & (value == 0)
            found[f"{part} rest"] = found[part]._replace(name=found[part].name + " rest", value=value, shown=shown)
    return found


def _sums(draft: Draft, columns: dict[str, Cells]) -> Iterator[Terms]:
    protection = draft.protection
    in_a_row = [equation.split()[::2] for equation in protection.sums]
    in_a_row += [[*names(terms), name] for name, terms in protection.remainders.items()]
    in_a_row += [[whole, part, f"{part} rest"] for part, whole in protection.parts.items()]
    for equation in in_a_row:
        if all(name in columns for name in equation):
            name = np.column_stack([columns[name].name for name in equation])
            value = np.column_stack([columns[name].value for name in equation])
            known = (value >= 0).all(axis=1) & (value[:, 0] == value[:, 1:].sum(axis=1))
            row, place = np.indices(value[known].shape).reshape(2, -1)
            yield Terms(name[known].ravel(), value[known].ravel(), row, np.where(place, 1, -1))
    for column, tally in protection.tallies.items():
        for total in tally.totals:
            yield from _down_a_column(draft.rows, columns[column], total)


def _down_a_column(rows: pd.DataFrame, cells: Cells, total: Total) -> Iterator[Terms]:
    whole, per = _named(rows, total.name), [pd.factorize(rows[column])[0] for column in names(total.per)]
    at = np.flatnonzero((np.array([cells.value, *per]) >= 0).all(axis=0))
    sums = _numbered(whole[at], *(codes[at] for codes in per))
    once = np.unique(_numbered(sums, cells.name[at], cells.value[at]), return_index=True)[1]
    at, sums = at[once], sums[once]
    wholes = whole[at][np.unique(sums, return_index=True)[1]]

    def closed(name: np.ndarray, value: np.ndarray, sums: np.ndarray) -> Terms:
        """The parts, and then the totals."""
        numbers, sign = np.arange(len(wholes)), np.repeat([1, -1], [len(sums), len(wholes)])
        totals = np.bincount(sums, value, len(wholes))
        return Terms(np.append(name, wholes), np.append(value, totals), np.append(sums, numbers), sign)

    parts = [cells.name[at], cells.value[at], sums]
    if total.stated and not (stated := rows[total.stated].notna().to_numpy()[at]).all():
        yield (first := closed(*(part[stated] for part in parts)))
        parts = [np.append(part[~stated], terms[first.sign < 0]) for part, terms in zip(parts, first, strict=False)]
    yield closed(*parts)


def _numbered(*keys: np.ndarray) -> np.ndarray:
    """A number from 0 for each distinct row of these keys. Among rows alike in the others, it rises with the last."""
    number = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        codes, distinct = pd.factorize(key, sort=key.dtype != object)
        number = np.unique(number * len(distinct) + codes, return_inverse=True)[1]
    return number


def _joined(tables: list[Terms]) -> Terms:
    """One table, in the order of its sums."""
    tables = [Terms(np.empty(0, object), np.empty(0), np.empty(0, int), np.empty(0, int)), *tables]
    starts = np.cumsum([0, *(terms.sum.max(initial=-1) + 1 for terms in tables[:-1])])
    tables = [terms._replace(sum=terms.sum + start) for terms, start in zip(tables, starts, strict=True)]
    joined = Terms(*map(np.concatenate, zip(*tables, strict=True)))
    order = np.argsort(joined.sum, kind="stable")
    return Terms(*(column[order] for column in joined))


def _system(cells: Cells, terms: Terms) -> tuple[np.ndarray, Sums, np.ndarray]:
    """Each cell's count (-1 if it is null), all sums, and the exact counts.

    Each count is also the next lower one of its name, plus a gap that is unknown.
    """
    known = ~np.isnan(cells.value)
    name, value = pd.factorize(np.append(cells.name[known], terms.name))[0], np.append(cells.value[known], terms.value)
    numbers, of_cells = _numbered(name, value), np.full(len(known), -1)
    of_cells[known], of_terms = np.split(numbers, [known.sum()])
    first = np.unique(numbers, return_index=True)[1]
    exact, upper = value[first], np.flatnonzero(np.diff(name[first]) == 0) + 1
    gaps = np.arange(len(upper))
    sums = Sums(
        np.append(terms.sum, np.repeat(terms.sum.max(initial=-1) + 1 + gaps, 3)),
        np.append(of_terms, np.column_stack([upper, upper - 1, len(exact) + gaps])),
        np.append(terms.sign, np.tile([-1, 1, 1], len(upper))),
    )
    return of_cells, sums, np.append(exact, exact[upper] - exact[upper - 1])


def _given(cells: Cells, numbers: np.ndarray, exact: np.ndarray, settings: Export) -> tuple[np.ndarray, np.ndarray]:
    """The bounds of each count before any subtraction, and whether hiding it would widen them."""

    def marked(which: np.ndarray) -> np.ndarray:
        return np.bincount(numbers[which & (numbers >= 0)], minlength=len(exact)) > 0

    least, small = settings.min_count, is_small(exact, settings)
    given = np.array([np.zeros(len(exact)), np.full(len(exact), UNBOUNDED)])
    given[LOW, marked(cells.value >= least)] = least
    given[HIGH, marked(cells.value < least)] = least - 1
    given[LOW, marked(cells.listed) & small] = 1
    shown, public = marked(cells.shown) & ~small, marked(cells.exact) & ~small
    given[:, shown], given[:, public] = rounded_alike(exact[shown], settings), exact[public]
    return given, shown & ~public & (exact > 0)
