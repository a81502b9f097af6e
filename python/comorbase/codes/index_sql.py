"""The warehouse's index tables and macros, in a database of their own."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import duckdb

from comorbase.assets import SQL
from comorbase.codes.indices import Index, definition_tables
from comorbase.modeling.catalog import parse
from comorbase.sqltext import literal

MACRO_FILES = [SQL / "macros" / f"indices.{name}.sql" for name in ("code_conditions", "code_masks", "mask_points")]


def create_table(
    con: duckdb.DuckDBPyConnection, name: str, columns: Mapping[str, str], rows: Sequence[Mapping[str, Any]]
) -> None:
    """Make a table from a few rows. They travel as JSON, which needs neither pandas nor Arrow and their imports."""
    values, structure = literal(json.dumps(rows, default=str)), literal(json.dumps([columns]))
    con.execute(f"CREATE OR REPLACE TABLE {name} AS SELECT unnest(from_json({values}, {structure}), recursive := true)")


def install(con: duckdb.DuckDBPyConnection, indices: Iterable[Index]) -> None:
    con.execute("CREATE SCHEMA indices; CREATE SCHEMA work")
    for name, rows in definition_tables(indices).items():
        declared = parse((SQL / f"{name.replace('.', '/')}.sql").read_text(encoding="utf-8"))
        create_table(con, name, {column.name: column.type for column in declared.columns}, rows)
    for path in MACRO_FILES:
        con.execute(path.read_text(encoding="utf-8"))
