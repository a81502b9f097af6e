"""Read a warehouse that an earlier comorbase built, such as a frozen copy, as if it had today's views and columns.

The file stays as it is, and so does every result in it. A catalog in memory stands before it and supplies the rest:
nulls for a column that it lacks, no rows for a table, and today's SQL for a view.
"""

from graphlib import TopologicalSorter
from pathlib import Path

import duckdb

from comorbase.modeling.catalog import Relation, catalog
from comorbase.sqltext import literal, qualified, quote
from comorbase.warehouse.connection import ALIAS, connect
from comorbase.warehouse.database import Connection


def connect_as_today(path: str | Path) -> Connection:
    """A read-only connection on which every fixed view and table can be queried."""
    con = connect(path, functions=False)
    if changed := changed_since(con):
        _supply(con, changed)
    return con


def changed_since(con: Connection) -> dict[str, Relation]:
    """Today's fixed views and tables that the warehouse lacks, or has in another version."""
    versions = dict(con.execute("SELECT name, version FROM meta.views").fetchall())
    return {name: relation for name, relation in catalog().items() if versions.get(name) != relation.version}


def _supply(con: Connection, changed: dict[str, Relation]) -> None:
    query = """SELECT schema_name || '.' || table_name, list(column_name) FROM duckdb_columns()
        WHERE database_name = current_database() GROUP BY ALL"""
    held = dict(con.execute(query).fetchall())
    old, new = ({name.partition(".")[0] for name in names} for names in (held, catalog()))
    con.execute("; ".join(["ATTACH ':memory:' AS _today", *(f"CREATE SCHEMA _today.{quote(name)}" for name in new)]))
    path = [f"{ALIAS}.main", *(f"_today.{name}" for name in new), *(f"{ALIAS}.{name}" for name in old & new)]
    con.execute(f"SET search_path = {literal(','.join(path))}")
    for name in TopologicalSorter({name: relation.reads for name, relation in changed.items()}).static_order():
        if name not in changed:
            continue
        relation, there = changed[name], held.get(name, [])
        if relation.origin.endswith("/exports.py"):  # what may leave is decided by today's rules
            there = []
        if all(column.name in there for column in relation.columns):
            continue
        columns = ", ".join(
            quote(column) if column in there else f"CAST(NULL AS {kind}) AS {quote(column)}"
            for column, kind, _ in relation.columns
        )
        padded = f"SELECT {columns} FROM {ALIAS}.{qualified(name)}" if there else f"SELECT {columns} WHERE false"
        create = f"CREATE VIEW _today.{qualified(name)} AS "
        try:
            con.execute(create + (relation.sql if relation.kind == "view" and not there else padded))
        except duckdb.BinderException:  # a column that it reads had another type then
            con.execute(create + padded)
