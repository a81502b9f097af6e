"""Clean each distinct cell of codes once, and give it the bit masks of its conditions."""

from collections import Counter
from collections.abc import Iterable

import duckdb

from comorbase.codes.certainty import UNCONFIRMED
from comorbase.codes.clean import Cell, clean
from comorbase.codes.index_sql import create_table, install, macro_query
from comorbase.codes.indices import Index
from comorbase.codes.plausible import MANY, doubt
from comorbase.codes.systems import row_system, system_named
from comorbase.errors import UserError
from comorbase.readers.files import tidy
from comorbase.scoring.inputs import Source
from comorbase.sqltext import literal

MAX_DISTINCT = 2_000_000


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _examples(values: Counter[str]) -> str:
    commonest = sorted(values, key=lambda value: (-values[value], value))
    return ", ".join(repr(value[:30]) for value in commonest[:5]) + (", ..." if len(values) > 5 else "")


def _system(source: Source, text: str, cell: str | None, default: str | None) -> str:
    """A row's system. Only a row with no code may leave it open."""
    named = system_named(text)
    if source.columns.system is None or named or tidy(cell) is None or (tidy(text) is None and default):
        return row_system(named, default or "icd10")
    place = source.first(f"declared = {literal(text)} AND {literal(cell)} IN (*COLUMNS('^cell_'))")
    if tidy(text) is None:
        raise UserError(f'{place}: "{source.columns.system}" is empty. Give --system as well, for such rows.')
    raise UserError(
        f'{place}: "{source.columns.system}" holds "{text}", which is not a code system. '
        "Write 9, 10, icd9, icd10 or icd10-dk."
    )


def _too_short(index: Index, cells: Iterable[tuple[Cell, int]]) -> Counter[str]:
    uses: dict[str, Counter[str]] = {"icd9": Counter(), "icd10": Counter()}
    for cell, rows in cells:
        for system, code in cell.pairs:
            uses[system][code] += rows
    return Counter({code: codes[code] for system, codes in uses.items() for code in index.undecided(system, codes)})


def _report(source: Source, index: Index, values: list[tuple[str | None, str, int]], cells: list[Cell]) -> list[str]:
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
    if short := _too_short(index, ((cell, rows) for (_, _, rows), cell in zip(values, cells, strict=True))):
        lines.append(
            f"Too short to tell a condition, so counted for nothing: {counted(short.total(), 'code')} "
            f"({_examples(short)})."
        )
    return lines


def read_cells(con: duckdb.DuckDBPyConnection, source: Source, system: str | None, index: Index) -> list[str]:
    """Make the table cell_masks (declared, cell, mask_0, ...), and give the report on the codes."""
    declared = "declared" if source.columns.system else "''"
    query = f"SELECT {declared}, cell, count(*) FROM score_rows GROUP BY ALL LIMIT {MAX_DISTINCT + 1}"
    distinct = sorted(con.execute(query).fetchall(), key=lambda row: (row[0], row[1] or ""))
    if len(distinct) > MAX_DISTINCT:
        raise UserError(
            f"{source.name} has over {MAX_DISTINCT:,} different values under --code. "
            "Check that it names the codes, and give each code a row or a column of its own."
        )
    values = [(cell, _system(source, text, cell, system), rows) for text, cell, rows in distinct]
    cells = clean(values, f"{source.name}, column {', '.join(source.code_columns)},", source.columns.certainty)
    report = _report(source, index, values, cells)
    index.check_systems(system for cell in cells for system, _ in cell.pairs)
    install(con, index)
    codes = [
        {"declared": text, "cell": raw, "system": own, "code": code}
        for (text, raw, _), cell in zip(distinct, cells, strict=True)
        for own, code in cell.pairs
    ]
    create_table(con, "cell_codes", dict.fromkeys(("declared", "cell", "system", "code"), "VARCHAR"), codes)
    masks = ", ".join(f"bit_or(1 << bit) FILTER (word = {word}) AS mask_{word}" for word in range(index.words))
    matches = macro_query("code_conditions", "cell_codes")
    con.execute(
        f"CREATE TABLE cell_masks AS SELECT declared, cell, {masks} FROM {matches} "
        "JOIN cell_codes USING (system, code) JOIN indices.definitions USING (condition) GROUP BY ALL"
    )
    return report
