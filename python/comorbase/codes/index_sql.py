"""Use the index macros where they are not installed: in `score`, and in a refresh, which makes them last."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import duckdb

from comorbase.assets import SQL
from comorbase.codes.indices import Index, definition_tables
from comorbase.modeling.catalog import parse
from comorbase.sqltext import literal

MACROS = SQL / "macros"


def macro_query(name: str, table: str) -> str:
    """What the macro indices.<name> gives for a table, as a subquery."""
    _, body = (MACROS / f"indices.{name}.sql").read_text(encoding="utf-8").split(" AS TABLE", 1)
    return "(" + re.sub(r"query_table\(\w+\)", table, body) + ")"


def create_table(
    con: duckdb.DuckDBPyConnection, name: str, columns: Mapping[str, str], rows: Sequence[Mapping[str, Any]]
) -> None:
    """Make a table from a few rows. They travel as JSON, which needs neither pandas nor Arrow and their imports."""
    values, structure = literal(json.dumps(rows, default=str)), literal(json.dumps([columns]))
    con.execute(f"CREATE OR REPLACE TABLE {name} AS SELECT unnest(from_json({values}, {structure}), recursive := true)")


def install(con: duckdb.DuckDBPyConnection, index: Index) -> None:
    """Make the tables that the macros read."""
    con.execute("CREATE SCHEMA indices; CREATE SCHEMA work")
    for name, rows in definition_tables([index]).items():
        declared = parse((SQL / f"{name.replace('.', '/')}.sql").read_text(encoding="utf-8"))
        create_table(con, name, {column.name: column.type for column in declared.columns}, rows)
