"""Write an export's folder."""

import csv
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from comorbase.disclosure import Protected, protected_tables, settings_for
from comorbase.disclosure.filter import unprotected
from comorbase.disclosure.notes import Note, notes, rules_note
from comorbase.disclosure.reading import protection_of
from comorbase.engine.opt_outs import refuse_opted_out
from comorbase.engine.status import lag
from comorbase.errors import UserError
from comorbase.report.document import compose, render
from comorbase.report.page import Material
from comorbase.report.word import word
from comorbase.report.workbook import workbook
from comorbase.study.export import Export
from comorbase.warehouse import frozen
from comorbase.warehouse.connection import warehouse_path
from comorbase.warehouse.database import Connection
from comorbase.warehouse.older import connect_as_today

REPORT = "report.html"
WORD, WORKBOOK = "tables.docx", "tables.xlsx"
COLUMNS = "export.columns.csv"
NOTES = "export.notes.csv"


def export(
    folder: str | Path, study: str | Path = "study.toml", *, warn: Callable[[str], None] | None = None
) -> list[Path]:
    """Write the report, its tables for Word and Excel, and every exportable view that has rows.

    Returns the files, the report first. They say if the warehouse is stale. `warn` is also told why, which may
    quote the data.
    """
    folder, warehouse = Path(folder), warehouse_path(study)
    if frozen.is_frozen(folder):
        raise UserError(f"{folder} is a frozen copy, which stays as it is. Export to another folder.")
    refuse_opted_out(Path(study))
    if (behind := lag(Path(study))) and warn:
        warn(f"The warehouse is stale ({behind}). The export describes it as it is, and says so.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with connect_as_today(warehouse) as con:
            settings = settings_for(study, con)
            tables = protected_tables(con, settings)
            filled = {view: table for view, table in tables.items() if len(table.frame)}
            said = notes(con, stale=bool(behind))
            home = None if behind else Path(study) if Path(study).is_dir() else Path(study).parent
            page = compose(Material.of(con, tables, settings, frozen.citation(warehouse), said, home))
            files = {
                REPORT: render(page).encode(),
                WORD: word(page.blocks, settings),
                WORKBOOK: workbook(page.blocks, settings),
                **{f"{view}.csv": table.csv() for view, table in filled.items()},
                COLUMNS: _dictionary(con, filled, settings).csv(),
                NOTES: unprotected(pd.DataFrame([*said, rules_note(settings)], columns=Note._fields)).csv(),
            }
        _replace(folder, files)
    except OSError as error:
        raise UserError(
            f"{error.filename2 or error.filename or folder} cannot be written: {error.strerror}. "
            "Close it if it is open, or export to another folder."
        ) from None
    return [folder / name for name in files]


def _replace(folder: Path, files: dict[str, bytes]) -> None:
    """Tables of an earlier export go, since they may be of other data or less protected. Other files stay."""
    with tempfile.TemporaryDirectory(prefix=".comorbase-", dir=folder) as drafts:
        for name, content in files.items():
            Path(drafts, name).write_bytes(content)
        for name in _earlier_tables(folder) - set(files):
            (folder / name).unlink(missing_ok=True)
        for name in files:
            os.replace(Path(drafts, name), folder / name)


def _earlier_tables(folder: Path) -> set[str]:
    if not (folder / COLUMNS).is_file():
        return set()
    with (folder / COLUMNS).open(encoding="utf-8-sig", errors="replace", newline="") as file:
        return {f"{row[0]}.csv" for row in csv.reader(file) if row and re.fullmatch(r"\w+\.\w+", row[0])}


def _dictionary(con: Connection, tables: dict[str, Protected], settings: Export) -> Protected:
    """Every exported column, with how it is protected: what an output checker asks for."""
    about = dict(con.execute("SELECT name, description FROM meta.views").fetchall())
    comments = dict(
        con.execute(
            "SELECT concat_ws('.', schema_name, table_name, column_name), comment FROM duckdb_columns()"
        ).fetchall()
    )
    rows = []
    for view, table in tables.items():
        protection = protection_of(con, view, settings)
        for column in table.frame:
            rule = protection.rule_of(str(column))
            treatment = rule.stated(settings) if rule else "key: as it is"
            if not rule and protection.listed:
                treatment += f"; a row with under {settings.min_count} persons is left out"
            meaning = comments.get(f"{view}.{column}") or comments.get(f"work.export_{view.replace('.', '_')}.{column}")
            rows.append((view, column, treatment, meaning, protection.description or about.get(view)))
    return unprotected(pd.DataFrame(rows, columns=["view", "column", "protection", "meaning", "table_holds"]))
