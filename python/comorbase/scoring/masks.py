"""Clean each distinct cell of codes once, and give it the bit masks of its conditions."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import duckdb

from comorbase.codes.certainty import UNCONFIRMED
from comorbase.codes.clean import Cell, clean
from comorbase.codes.index_sql import create_table, install_ranges, macro_query
from comorbase.codes.indices import Condition, Index
from comorbase.codes.plausible import MANY, doubt
from comorbase.codes.short_codes import full_builtin, too_short, with_short_codes
from comorbase.codes.systems import row_system, system_named
from comorbase.errors import UserError
from comorbase.ingest.words import meaning
from comorbase.readers.files import tidy
from comorbase.scoring.bits import WORD, Bits
from comorbase.scoring.inputs import Source
from comorbase.sqltext import literal

MAX_DISTINCT = 2_000_000
_POA = {"W": "true", "U": "false", "1": "", "0": "false"}
"""The values that AHRQ reads otherwise than a refresh does. 1 is exempt or else yes, and both count."""

Matches = dict[tuple[str, str], set[str]]
"""The conditions of each system and code."""


class Masks(NamedTuple):
    """What the table cell_masks holds."""

    columns: list[str]
    used: Bits
    other: Bits
    """The conditions under the code lists that were not asked for, to count the scores that differ."""

    @property
    def disagree(self) -> str:
        """SQL for whether the two code lists give an id different conditions."""
        names = (name for name, place in self.used.places.items() if place != self.other.places[name])
        return " OR ".join(f"{self.used.any_of(name)} <> {self.other.any_of(name)}" for name in names)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _examples(values: Counter[str]) -> str:
    commonest = sorted(values, key=lambda value: (-values[value], value))
    return ", ".join(repr(value[:30]) for value in commonest[:5]) + (", ..." if len(values) > 5 else "")


def _system(source: Source, text: str, cell: str | None, default: str | None) -> str:
    """A row's system. Only a row with no code may leave it open."""
    named = system_named(text) if text else None
    if source.columns.system is None or named or tidy(cell) is None or (tidy(text) is None and default):
        return row_system(named, default or "icd10")
    place = source.first(f"declared = {literal(text)} AND {literal(cell)} IN (*COLUMNS('^cell_'))")
    if tidy(text) is None:
        raise UserError(f'{place}: "{source.columns.system}" is empty. Give --system as well, for such rows.')
    raise UserError(
        f'{place}: "{source.columns.system}" holds "{text}", which is not a code system. '
        "Write 9, 10, icd9, icd10 or icd10-dk."
    )


def _too_short(index: Index, matches: Matches, cells: Iterable[tuple[Cell, int]]) -> Counter[str]:
    short = {(system, code) for system in ("icd9", "icd10") for code in too_short(index, system, published=True)}
    uses: Counter[str] = Counter()
    for cell, rows in cells:
        uses.update({pair[1]: rows for pair in cell.pairs if pair in short and pair not in matches})
    return uses


def _report(source: Source, values: list[tuple[str | None, str, int]], cells: list[Cell]) -> list[str]:
    status: Counter[str] = Counter()
    repairs: Counter[str] = Counter()
    malformed: Counter[str] = Counter()
    for (raw, _, rows), cell in zip(values, cells, strict=True):
        status[cell.status] += rows
        if cell.repair:
            repairs[cell.repair] += rows
        if cell.status == "malformed":
            malformed[raw or ""] += rows
    usable = status["ok"] + status["repaired"]
    if malformed.total() > usable:
        raise UserError(
            f"{source.name}: most values of {', '.join(source.code_columns)} are not ICD-9 or ICD-10 codes: "
            f"{_examples(malformed)}. Check --code."
        )
    if source.columns.check_codes:
        reason = doubt((cell, rows) for (_, _, rows), cell in zip(values, cells, strict=True))
        if malformed.total() > max(10, MANY * (usable + malformed.total())):
            reason = (
                f"has {malformed.total():,} values that are no diagnosis codes: {_examples(malformed)}. If the file "
                "holds procedures too, leave their rows out, since some have the form of a diagnosis."
            )
        if reason:
            columns = ", ".join(source.code_columns)
            raise UserError(f"{source.name}, column {columns}, {reason} To score it as it is, give --no-check-codes.")
    lines = [f"Code columns: {', '.join(source.code_columns)}."] if source.matched else []
    lines.append(f"Code cells: {usable:,} read, {status['missing']:,} empty, {status['malformed']:,} malformed.")
    lines += [f"Repaired {counted(rows, 'cell')}: {repair}." for repair, rows in sorted(repairs.items())]
    lines += [
        f"Left out {counted(status[kind], 'cell')}: {name}." for kind, name in UNCONFIRMED.items() if status[kind]
    ]
    if malformed:
        lines.append(f"Malformed codes count for nothing: {_examples(malformed)}.")
    return lines


def _word(source: Source, column: str, text: str) -> str:
    """What a mark of role or of presence on admission means; "" where it does not say."""
    word = (tidy(text) or "").upper()
    if column == "role" and word.isdigit():
        return "primary" if int(word) == 1 else "secondary"
    words = {"Y": "primary", "N": "secondary"} if column == "role" else _POA
    meant = words.get(word, meaning("role" if column == "role" else "present_on_admission", word)) if word else ""
    if meant is None:
        place = source.first(f"{literal(text)} IN (*COLUMNS('^{column}_'))")
        advice = "--primary needs 1 or primary, and other numbers or secondary" if column == "role" else ""
        raise UserError(
            f'{place} holds "{text}". {advice or "--poa needs Y, W, N or U, and 1, E or nothing if exempt"}.'
        )
    return meant


def _matches(con: duckdb.DuckDBPyConnection, published: bool) -> Matches:
    matches: Matches = defaultdict(set)
    query = f"SELECT system, code, condition FROM {macro_query('code_conditions', 'cell_codes', published)}"
    for system, code, condition in con.execute(query).fetchall():
        matches[system, code].add(condition)
    return dict(matches)


def _layout(index: Index, used: Matches, other: Matches) -> Masks:
    """A condition gets a second bit only where the two code lists differ on these data."""
    places = {condition.name: place for place, condition in enumerate(index.conditions)}
    differing = {name for pair in {*used, *other} for name in used.get(pair, set()) ^ other.get(pair, set())}
    further = {name: place for place, name in enumerate(sorted(differing), len(places))}
    words = -(-(len(places) + len(further)) // WORD)
    return Masks([f"mask_{word}" for word in range(words)], Bits(index, places), Bits(index, places | further))


def _passes(source: Source, condition: Condition, key: dict[str, str]) -> bool:
    if "role" in key and _word(source, "role", key["role"]) == "primary":
        return False
    if condition.on_admission is None:
        return True
    return "poa" in key and condition.on_admission == (_word(source, "poa", key["poa"]) != "false")


def read_cells(
    con: duckdb.DuckDBPyConnection, source: Source, system: str | None, index: Index, published: bool
) -> tuple[Masks, list[str]]:
    """Make the table cell_masks (the source's keys, mask_0, ...), and give the report on the codes."""
    names = source.columns.keys
    query = f"SELECT {', '.join(names)}, count(*) FROM score_rows GROUP BY ALL ORDER BY ALL LIMIT {MAX_DISTINCT + 1}"
    distinct = con.execute(query).fetchall()
    if len(distinct) > MAX_DISTINCT:
        raise UserError(
            f"{source.name} has over {MAX_DISTINCT:,} different values under --code. "
            "Check that it names the codes, and give each code a row or a column of its own."
        )
    keys = [dict(zip(names, row, strict=False)) for row in distinct]
    values = [
        (key["cell"], _system(source, key.get("declared", ""), key["cell"], system), row[-1])
        for key, row in zip(keys, distinct, strict=True)
    ]
    cells = clean(values, f"{source.name}, column {', '.join(source.code_columns)},", source.columns.certainty)
    report = _report(source, values, cells)
    pairs = {pair for cell in cells for pair in cell.pairs}
    index.check_systems(own for own, _ in pairs)
    install_ranges(con, full_builtin(index.name) if index.built_in else with_short_codes(index, pairs))
    codes = [{"system": own, "code": code} for own, code in pairs]
    create_table(con, "cell_codes", {"system": "VARCHAR", "code": "VARCHAR"}, codes)
    used, other = _matches(con, published), _matches(con, not published)
    if short := _too_short(index, used, ((cell, rows) for (_, _, rows), cell in zip(values, cells, strict=True))):
        examples = f"{counted(short.total(), 'code')} ({_examples(short)})"
        report.append(f"Too short to tell a condition, so counted for nothing: {examples}.")
    masks, conditions = _layout(index, used, other), {condition.name: condition for condition in index.conditions}
    rows = []
    for key, cell in zip(keys, cells, strict=True):
        words = [0] * len(masks.columns)
        for bits, matches in ((masks.used, used), (masks.other, other)):
            held = (name for pair in cell.pairs for name in matches.get(pair, ()))
            for word, mask in bits.words(name for name in held if _passes(source, conditions[name], key)).items():
                words[word] |= mask
        if any(words):
            rows.append(key | dict(zip(masks.columns, words, strict=True)))
    create_table(con, "cell_masks", dict.fromkeys(names, "VARCHAR") | dict.fromkeys(masks.columns, "BIGINT"), rows)
    return masks, report
