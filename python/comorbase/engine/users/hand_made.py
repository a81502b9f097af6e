"""Carry over what users made in the warehouse by hand: tables, views, macros, sequences and types."""

from collections.abc import Collection
from graphlib import TopologicalSorter

import duckdb

from comorbase.engine.context import PUBLISHED
from comorbase.engine.edits import rows_digest
from comorbase.engine.fingerprints import digest
from comorbase.errors import UserError
from comorbase.sqltext import literal, qualified, quote
from comorbase.warehouse.database import Connection

_OBJECTS = f"""
    SELECT DISTINCT kind, schema_name, name FROM (
        SELECT 'TABLE' AS kind, database_name, schema_name, table_name AS name FROM duckdb_tables()
        UNION ALL SELECT 'VIEW', database_name, schema_name, view_name FROM duckdb_views() WHERE NOT internal
        UNION ALL SELECT 'SEQUENCE', database_name, schema_name, sequence_name FROM duckdb_sequences()
        UNION ALL SELECT 'TYPE', database_name, schema_name, type_name FROM duckdb_types() WHERE NOT internal
        UNION ALL SELECT if(function_type = 'macro', 'MACRO', 'MACRO TABLE'), database_name, schema_name, function_name
        FROM duckdb_functions() WHERE NOT internal
    ) WHERE database_name = {literal(PUBLISHED)}
"""
_DEFINITIONS = f"""
    SELECT schema_name, name, string_agg(text, ';' ORDER BY text) FROM (
        SELECT database_name, schema_name, view_name AS name, sql AS text FROM duckdb_views() WHERE NOT internal
        UNION ALL SELECT database_name, schema_name, function_name, concat_ws(' ', parameters, macro_definition)
        FROM duckdb_functions() WHERE NOT internal
    ) WHERE database_name = {literal(PUBLISHED)} GROUP BY ALL
"""


def _objects(con: Connection) -> tuple[list[tuple[str, str, str]], list[tuple[str, str, str]]]:
    """The kind, schema and name of what refreshes made in the published file, and of the rest."""
    listed = f"SELECT kind = 'macro', lower(name) FROM {PUBLISHED}.meta.views"
    made = set(con.execute(listed).fetchall())
    ours: list[tuple[str, str, str]] = []
    theirs: list[tuple[str, str, str]] = []
    for kind, schema, name in sorted(con.execute(_OBJECTS).fetchall()):
        is_ours = kind not in ("SEQUENCE", "TYPE") and (kind.startswith("MACRO"), f"{schema}.{name}".lower()) in made
        (ours if is_ours else theirs).append((kind, schema, name))
    return ours, theirs


def schemas(con: Connection) -> set[str]:
    """Where the published file has something made by hand."""
    return {schema.lower() for _, schema, _ in _objects(con)[1]}


class HandMade:
    """What a user's query may read without naming it: through a macro made by hand, or by a name given as text."""

    def __init__(self, con: Connection) -> None:
        self._theirs = _objects(con)[1]
        self._digest = ""

    def reached_by(self, calls: Collection[str]) -> bool:
        macros = {name.lower() for kind, _, name in self._theirs if kind.startswith("MACRO")}
        return bool(self._theirs) and not {"query", "query_table", *macros}.isdisjoint(calls)

    def digest(self, con: Connection) -> str:
        if not self._digest:
            texts = {(schema, name): text for schema, name, text in con.execute(_DEFINITIONS).fetchall()}
            parts = [
                rows_digest(con, PUBLISHED, f"{schema}.{name}") if kind == "TABLE" else texts.get((schema, name), "")
                for kind, schema, name in self._theirs
            ]
            self._digest = digest(*parts)
        return self._digest


def carry_over(con: Connection, taken: Collection[str]) -> None:
    """Copy everything that no refresh made from the published file into the new one."""
    ours, theirs = _objects(con)
    if not theirs:
        return
    for kind, schema, name in theirs:
        full = f"{schema}.{name}".lower()
        if kind in ("TABLE", "VIEW") and full in map(str.lower, taken):
            raise UserError(
                f"The warehouse has a {kind.lower()} {full} that was made by hand, and this refresh would make its "
                f"own. Rename yours with ALTER {kind} ... RENAME TO, and refresh again."
            )
    [(target,)] = con.execute("SELECT current_database()").fetchall()
    try:
        con.execute(f"ATTACH ':memory:' AS _hand_made; COPY FROM DATABASE {PUBLISHED} TO _hand_made (SCHEMA)")
        for kind, schema, name in ours:
            con.execute(f"DROP {kind} IF EXISTS _hand_made.{quote(schema)}.{quote(name)}")
        con.execute(f"COPY FROM DATABASE _hand_made TO {quote(target)} (SCHEMA); DETACH _hand_made")
        _copy_tables(con, [(schema, name) for kind, schema, name in theirs if kind == "TABLE"])
    except (duckdb.ProgrammingError, duckdb.IntegrityError) as error:
        raise UserError(
            "Something made by hand in the warehouse cannot be copied to the new file, such as a table whose default "
            f"calls a macro. The warehouse is unchanged. Alter or drop it, and refresh again.\n{error}"
        ) from error


def _copy_tables(con: Connection, tables: list[tuple[str, str]]) -> None:
    """A table that a foreign key points at comes before the table that has the key."""
    order: TopologicalSorter[tuple[str, str]] = TopologicalSorter(dict.fromkeys(tables, ()))
    query = f"""SELECT schema_name, table_name, referenced_table FROM duckdb_constraints()
        WHERE database_name = {literal(PUBLISHED)} AND constraint_type = 'FOREIGN KEY'"""
    keys = con.execute(query).fetchall()
    for schema, child, parent in keys:
        if child != parent:
            order.add((schema, child), (schema, parent))
    for schema, name in order.static_order():
        if (schema, name) in tables:
            _copy_rows(con, schema, name, one_by_one=(schema, name, name) in keys)


def _copy_rows(con: Connection, schema: str, name: str, one_by_one: bool) -> None:
    """DuckDB checks a key that points into its own table against the rows of earlier statements only."""
    query = f"""SELECT column_name FROM duckdb_columns() WHERE NOT is_generated
        AND (database_name, schema_name, table_name) = ({", ".join(map(literal, (PUBLISHED, schema, name)))})"""
    columns = ", ".join(quote(column) for (column,) in con.execute(query).fetchall())
    table = f"{quote(schema)}.{quote(name)}"
    old = f"{qualified(PUBLISHED)}.{table}"
    insert = f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {old}"
    if not one_by_one:
        con.execute(insert)
    elif rows := con.execute(f"SELECT rowid FROM {old} ORDER BY rowid").fetchall():
        con.executemany(f"{insert} WHERE rowid = ?", rows)
