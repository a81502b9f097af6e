"""Opening warehouse files, and creating commented views and tables in them."""

import atexit
import json
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

from comorbase.errors import UserError, WarehouseBusy
from comorbase.modeling.catalog import Relation
from comorbase.sqltext import literal, qualified, quote

Connection = duckdb.DuckDBPyConnection

FORMAT_VERSION = 1
NO_ROWS = "0:0"
"""The digest of an empty table."""
OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False}
READABLE_BY_OLDER_CLIENTS = {"storage_compatibility_version": "v1.4.0"}


def open_memory() -> Connection:
    """A connection to attach files to. Unlike duckdb.connect(path), it never serves a file that has been replaced."""
    spill = private_folder() / uuid.uuid4().hex
    con = duckdb.connect(":memory:", config=OFFLINE | {"temp_directory": str(spill)})
    con.execute("SET enable_progress_bar = false")
    return con


@cache
def private_folder() -> Path:
    """Left to itself, DuckDB would spill patients' rows into the working directory, for anyone to read."""
    folder = tempfile.TemporaryDirectory(prefix="comorbase-", ignore_cleanup_errors=True)
    atexit.register(folder.cleanup)
    return Path(folder.name)


def attach(con: Connection, path: Path, alias: str, *, read_only: bool = True) -> None:
    """Attach a comorbase warehouse, and refuse any other file."""
    foreign = UserError(f"{path} is not a comorbase warehouse, and is left as it is. Set `warehouse` to another path.")
    try:
        options = "TYPE duckdb, READ_ONLY" if read_only else "TYPE duckdb"
        con.execute(f"ATTACH {literal(path)} AS {quote(alias)} ({options})")
    except duckdb.Error as error:
        if isinstance(error, duckdb.ResourceInUseException) or _is_lock(str(error)):
            raise WarehouseBusy(
                f"{path} is open in another program. Close it there, or open it read-only, and try again. ({error})"
            ) from None
        if "not a valid DuckDB database" in str(error) or path.is_dir():
            raise foreign from None
        raise UserError(f"{path} cannot be opened, and is left as it is: {error}") from None
    try:
        [(version,)] = con.execute(f"SELECT max(version) FROM {quote(alias)}.meta.format").fetchall()
    except duckdb.Error:
        version = None
    if version is None or version > FORMAT_VERSION:
        con.execute(f"DETACH {quote(alias)}")
        newer = UserError(f"{path} has format {version}, written by a newer comorbase. Upgrade comorbase to use it.")
        raise foreign if version is None else newer


def _is_lock(message: str) -> bool:
    return "Could not set lock" in message or "used by another process" in message or "already open" in message


@contextmanager
def transaction(con: Connection) -> Iterator[None]:
    con.execute("BEGIN")
    try:
        yield
    except BaseException:
        with suppress(duckdb.Error):
            con.execute("ROLLBACK")
        raise
    con.execute("COMMIT")


def create(con: Connection, relation: Relation, rows: str = "") -> None:
    """Create a relation with its comments. A table takes its rows from this query, or else from its own SQL."""
    name = qualified(relation.name)
    statements = [f"CREATE SCHEMA IF NOT EXISTS {quote(relation.schema)}"]
    if relation.kind == "macro":
        con.execute(f"{statements[0]};\n{relation.sql}")
        return
    kind = relation.kind.upper()
    if query := rows or relation.sql:
        statements.append(f"CREATE {kind} {name} AS {query}")
    else:
        statements.append(f"CREATE TABLE {name} ({', '.join(f'{quote(c.name)} {c.type}' for c in relation.columns)})")
    statements.append(f"COMMENT ON {kind} {name} IS {literal(relation.description)}")
    statements += [f"COMMENT ON COLUMN {name}.{quote(c.name)} IS {literal(c.comment)}" for c in relation.columns]
    with transaction(con):
        con.execute("\n;".join(statements))


def drop(con: Connection, relation: Relation) -> None:
    con.execute(f"DROP {relation.kind.upper()} IF EXISTS {qualified(relation.name)}")


def describe(con: Connection, query: str) -> list[tuple[str, str]]:
    """The names and types of a query's columns."""
    return [(name, sql_type) for name, sql_type, *_ in con.execute(f"DESCRIBE {query}").fetchall()]


def content_digest(con: Connection, table: str) -> tuple[int, str]:
    """The number of rows, and a digest of them that does not depend on their order. The name comes quoted."""
    [(rows, total)] = con.execute(f"SELECT count(*), sum(hash(hash(*COLUMNS(*)))) FROM {table}").fetchall()
    return rows, f"{rows}:{total or 0:x}"


def settings_that_ran(con: Connection, database: str = "") -> dict[str, Any]:
    """The settings behind a warehouse's tables."""
    runs = f"{quote(database)}.meta.runs" if database else "meta.runs"
    [(text,)] = con.execute(f"SELECT coalesce(arg_max(settings, run_id), '{{}}') FROM {runs}").fetchall()
    return dict(json.loads(text))
