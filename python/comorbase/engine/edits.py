"""Find the tables and views of comorbase's that someone has changed by hand."""

from collections.abc import Iterable
from pathlib import Path

import duckdb

from comorbase.engine.records import Record, load
from comorbase.engine.workspace import Workspace
from comorbase.sqltext import literal, qualified, quote
from comorbase.warehouse.database import Connection, content_digest


def rows_digest(con: Connection, database: str, name: str) -> str:
    try:
        return content_digest(con, f"{quote(database)}.{qualified(name)}")[1]
    except duckdb.Error:
        return "absent"


def edited_since_refresh(con: Connection, database: str) -> list[str]:
    """As `edited`, but at once where nobody has written to the file since a refresh."""
    [(path,)] = con.execute("SELECT path FROM duckdb_databases() WHERE database_name = ?", [database]).fetchall()
    written = Workspace(Path(path)).written_since_checked()
    return sorted(edited(con, database, load(con, database).values())) if written else []


def edited(con: Connection, database: str, records: Iterable[Record]) -> dict[str, str]:
    """Their names, each with the step that made it. This reads every table. A replaced view has lost its comment."""
    views = f"""
        SELECT name, step FROM {quote(database)}.meta.views WHERE kind = 'view' AND name NOT IN (
            SELECT schema_name || '.' || view_name FROM duckdb_views()
            WHERE database_name = {literal(database)} AND comment IS NOT NULL
        )"""
    return {
        output.relation.name: record.step
        for record in records
        for output in record.outputs
        if output.rows is not None
        and rows_digest(con, database, output.relation.name) != output.digest.partition("/")[2]
    } | dict(con.execute(views).fetchall())
