"""The fixed views and tables, commented and empty, with which every build starts.

Creating them takes thousands of statements and a second. Copying them takes a few hundredths, so they are made once
and kept beside the bytecode.
"""

import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

import duckdb

from comorbase.sqltext import literal, quote
from comorbase.warehouse import database, graph
from comorbase.warehouse.catalog import Relation, catalog
from comorbase.warehouse.fingerprints import digest
from comorbase.warehouse.steps import Step

CACHE = Path(__file__).parent / "__pycache__"


def lay_out(con: database.Connection, fallback: Path) -> None:
    """Create them all in the connection's database. The fallback folder serves where the package is read-only."""
    [(target,)] = con.execute("SELECT current_database()").fetchall()
    try:
        blank = _kept_in(CACHE)
    except OSError:
        blank = _kept_in(fallback)
    con.execute(f"ATTACH {literal(blank)} AS _blank (READ_ONLY)")
    con.execute(f"COPY FROM DATABASE _blank TO {quote(target)} (SCHEMA); DETACH _blank")


@cache
def _name() -> str:
    return f"blank-{digest(duckdb.__version__, repr(catalog()), Path(__file__).read_bytes())}.duckdb"


def _kept_in(folder: Path) -> Path:
    path = folder / _name()
    if not os.access(path, os.R_OK):
        folder.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as drafts:
            draft = Path(drafts, "blank.duckdb")
            config = database.OFFLINE | database.READABLE_BY_OLDER_CLIENTS | {"default_block_size": 16384}
            with duckdb.connect(draft, config=config) as con:
                for step in graph.in_order([Step.of(relation) for relation in catalog().values()]):
                    _create(con, catalog()[step.name])
                con.execute("CHECKPOINT")
            shutil.move(draft, path)
    return path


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
