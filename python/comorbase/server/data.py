"""How the dashboards read the warehouse. It is open only during a query, and results are kept until it changes."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import streamlit as st

from comorbase.disclosure import settings_for
from comorbase.disclosure.downloads import download
from comorbase.engine.opt_outs import refuse_opted_out
from comorbase.engine.provenance import HELD_SECTIONS, listed
from comorbase.engine.status import Status, lag, read_status
from comorbase.errors import UserError
from comorbase.panels import Exact, Panel, Query, Rows
from comorbase.panels.rows import where
from comorbase.study.export import Export
from comorbase.warehouse.connection import connect, warehouse_path
from comorbase.warehouse.older import connect_as_today

Stamp = tuple[str, int, int, int]


def study() -> Path:
    """What `comorbase dashboard` was given."""
    return Path(sys.argv[1])


def study_file() -> Path | None:
    """None for a bare warehouse."""
    given = study()
    return given / "study.toml" if given.is_dir() else given if given.suffix.lower() == ".toml" else None


def _stamp(path: Path) -> Stamp:
    found = path.stat()
    return str(path), found.st_ino, found.st_mtime_ns, found.st_size


def stamps() -> tuple[Stamp, ...] | None:
    """The identities of the warehouse and the study file; None while either is missing or unreadable."""
    try:
        return tuple(_stamp(path) for path in (warehouse_path(study()), study_file()) if path)
    except (UserError, OSError):
        return None


@st.cache_data(max_entries=400, show_spinner=False)
def _read(warehouse: Stamp, sql: str) -> pd.DataFrame:
    with connect_as_today(warehouse[0]) as con:
        try:
            return con.execute(sql).df()
        except (duckdb.CatalogException, duckdb.BinderException) as error:
            raise UserError(
                f"This warehouse lacks something that the page reads ({str(error).splitlines()[0]}). Run "
                "`comorbase refresh`, or use the version of comorbase that built it."
            ) from None


EXACT = Exact(lambda sql: _read(_stamp(warehouse_path(study())), sql))


def query(sql: str, view: str = "") -> Rows:
    return Rows(EXACT, EXACT.run(sql), sql, view)


def view(name: str, order: str = "ALL", /, **selection: Any) -> Rows:
    return Query(name, fixed=selection, order=order).rows(EXACT)


def rows(panel: Panel, /, **choice: Any) -> Rows:
    return panel.rows(EXACT, **choice)


def has(name: str, /, **selection: Any) -> bool:
    return bool(len(query(f"FROM {name}{where(**selection)} LIMIT 1")))


def last_run() -> Any:
    return query("SELECT run_id, finished FROM meta.runs ORDER BY run_id DESC LIMIT 1").first()


def held_back() -> str:
    """The sections whose changes --select held back, in words."""
    return listed(f"[{section}]" for section in query(HELD_SECTIONS).frame["subject"])


def of_steps(table: str, subjects: Iterable[str]) -> pd.DataFrame:
    """The notes or skips of the steps whose names start with one of these subjects."""
    queries = {"notes": "FROM meta.notes", "skips": "SELECT step, skipped FROM meta.steps WHERE skipped IS NOT NULL"}
    found = query(queries[table]).frame
    return found[found["step"].astype("string").str.startswith(tuple(subjects)).astype(bool)]


@st.cache_data(max_entries=4, show_spinner=False)
def _disclosure(files: tuple[Stamp, ...] | None) -> Export:
    with connect(study(), functions=False) as con:
        return settings_for(study(), con)


def disclosure() -> Export | None:
    """The study's [export] section; None while the study file has a mistake, so that nothing leaves by a guess."""
    try:
        return _disclosure(stamps())
    except UserError:
        return None


def protected_csv(name: str, selection: dict[str, Any]) -> bytes:
    refuse_opted_out(study())
    stale = bool(lag(study()))
    with connect_as_today(study()) as con:
        return download(con, name, settings_for(study(), con), selection, stale)


@st.cache_data(max_entries=4, ttl=30, show_spinner=False)
def _status(files: tuple[Stamp, ...] | None) -> Status:
    try:
        return read_status(study())
    except UserError as error:
        return Status(warehouse_path(study()), problem=str(error))


def status() -> Status | None:
    """What is stale; None for a bare warehouse."""
    return _status(stamps()) if study_file() else None
