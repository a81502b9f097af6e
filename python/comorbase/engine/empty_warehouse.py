"""The fixed views and tables, commented and empty, with which every build starts.

Creating them takes thousands of statements and a second. Copying them takes a few hundredths, so they are made once
and kept.
"""

from functools import cache
from pathlib import Path

import duckdb

from comorbase.engine import graph
from comorbase.engine.cache import kept
from comorbase.engine.fingerprints import digest
from comorbase.engine.steps import Step
from comorbase.modeling.catalog import Relation, catalog, macros
from comorbase.sqltext import literal, quote
from comorbase.warehouse import database


def lay_out(con: database.Connection) -> None:
    """Create them all in the connection's database."""
    [(target,)] = con.execute("SELECT current_database()").fetchall()
    con.execute(f"ATTACH {literal(kept(f'empty_{layout()}.duckdb', _write))} AS _empty (READ_ONLY)")
    con.execute(f"COPY FROM DATABASE _empty TO {quote(target)} (SCHEMA); DETACH _empty")


@cache
def layout() -> str:
    """What tells these views, tables and macros from those of another comorbase."""
    return digest(duckdb.__version__, repr(catalog()), repr(macros()), Path(__file__).read_bytes())


def _write(path: Path) -> None:
    config = database.OFFLINE | database.READABLE_BY_OLDER_CLIENTS | {"default_block_size": 16384}
    with duckdb.connect(path, config=config) as con:
        for step in graph.in_order([Step.of(relation) for relation in catalog().values()]):
            _create(con, catalog()[step.name])
        con.execute("CHECKPOINT")


def _create(con: database.Connection, relation: Relation) -> None:
    """DuckDB sums integers to 128 bits and reads 0.5 as a decimal. A stored model keeps the types that Ibis gave it."""
    if relation.kind == "view" or not relation.sql:
        database.create(con, relation)
        return
    columns = (
        f"CAST({quote(name)} AS {kind}) AS {quote(name)}" if kind in ("BIGINT", "DOUBLE") else quote(name)
        for name, kind, _ in relation.columns
    )
    database.create(con, relation, f"SELECT {', '.join(columns)} FROM (\n{relation.sql}\n) LIMIT 0")
