"""How the dashboards read the warehouse. It is open only while a page is drawn; results are kept until it changes."""

import csv
import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import streamlit as st

from comorbase.disclosure import settings_for
from comorbase.disclosure.downloads import download
from comorbase.disclosure.filter import inert
from comorbase.engine.graph import build_graph
from comorbase.engine.opt_outs import refuse_opted_out
from comorbase.engine.provenance import HELD_SECTIONS, listed
from comorbase.engine.status import Status, read_status
from comorbase.engine.workspace import Workspace
from comorbase.errors import UserError
from comorbase.panels import Exact, Panel, Query, Rows
from comorbase.panels.rows import where
from comorbase.sqltext import literal
from comorbase.study import load_study
from comorbase.study.export import Export
from comorbase.warehouse.connection import connect, warehouse_path
from comorbase.warehouse.database import Connection
from comorbase.warehouse.older import connect_as_today

Stamp = tuple[str, int, int, int]
_WAREHOUSES: dict[Path, Path] = {}
_OPEN: ContextVar[dict[Stamp, Connection]] = ContextVar("open")


def study() -> Path:
    """What `comorbase dashboard` was given."""
    return Path(sys.argv[1])


def study_file() -> Path | None:
    """None for a bare warehouse."""
    given = study()
    return given / "study.toml" if given.is_dir() else given if given.suffix.lower() == ".toml" else None


def warehouse() -> Path:
    """While the study file cannot be read, this is the warehouse that it last named."""
    try:
        _WAREHOUSES[study()] = warehouse_path(study())
    except UserError:
        if study() not in _WAREHOUSES or not _WAREHOUSES[study()].exists():
            raise
    return _WAREHOUSES[study()]


def _stamp(path: Path) -> Stamp:
    with suppress(OSError):
        found = path.stat()
        return str(path), found.st_ino, found.st_mtime_ns, found.st_size
    return str(path), 0, 0, 0


def stamps() -> tuple[Stamp, ...] | None:
    """The identities of the warehouse and the study file; None while there is no warehouse."""
    try:
        return tuple(_stamp(path) for path in (warehouse(), study_file()) if path)
    except UserError:
        return None


@st.cache_resource(max_entries=4, show_spinner=False)
def _sources(files: tuple[Stamp, ...] | None) -> list[Path]:
    """The files that a refresh reads. Their folders change when one is added."""
    with suppress(UserError):
        read = {path for step in build_graph(load_study(study())) for path in step.files}
        return sorted(read | {path.parent for path in read})
    return []


def source_stamps() -> object:
    """What changes with the source files, and when a refresh fails."""
    if not study_file() or not (files := stamps()):
        return None
    return hash(tuple(map(_stamp, _sources(files)))), Workspace(warehouse()).last_failure()


@contextmanager
def reading() -> Iterator[dict[Stamp, Connection]]:
    """The queries within share a connection, since one to an older warehouse takes a second to make."""
    if (outer := _OPEN.get(None)) is not None:
        yield outer
        return
    held: dict[Stamp, Connection] = {}
    token = _OPEN.set(held)
    try:
        yield held
    finally:
        _OPEN.reset(token)
        for con in held.values():
            con.close()


@st.cache_data(max_entries=400, show_spinner=False)
def _read(warehouse: Stamp, sql: str) -> pd.DataFrame:
    with reading() as held:
        if warehouse not in held:
            held[warehouse] = connect_as_today(warehouse[0])
        try:
            return held[warehouse].execute(sql).df()
        except (duckdb.CatalogException, duckdb.BinderException) as error:
            raise UserError(
                f"This warehouse lacks something that the page reads ({str(error).splitlines()[0]}). Run "
                "`comorbase refresh`, or use the version of comorbase that built it."
            ) from None


EXACT = Exact(lambda sql: _read(_stamp(warehouse()), sql))


def query(sql: str, view: str = "") -> Rows:
    return Rows(EXACT, EXACT.run(sql), sql, view)


def view(name: str, order: str = "ALL", /, **selection: Any) -> Rows:
    return Query(name, fixed=selection, order=order).rows(EXACT)


def rows(panel: Panel | Query, /, **choice: Any) -> Rows:
    return panel.rows(EXACT, **choice)


def has(name: str, /, **selection: Any) -> bool:
    return bool(len(query(f"FROM {name}{where(**selection)} LIMIT 1")))


def categories(name: str, columns: str) -> list[str]:
    """Every value in these columns of a view."""
    held = query(f"SELECT DISTINCT unnest([{', '.join(columns.split())}]) AS category FROM {name} ORDER BY 1")
    return list(held.frame["category"].dropna())


def counted_under(code: str) -> list[str]:
    """The categories or groups of the recorded codes that start so."""
    bare = literal(code.replace(".", "").upper())
    codes = f"SELECT code_key FROM store.codes WHERE starts_with(replace(code, '.', ''), {bare})"
    found = f"work.code_categories WHERE code_key IN ({codes})"
    return categories(found, "category") if len(code) >= 3 else []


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


@st.cache_data(max_entries=4, ttl=10, show_spinner=False)
def _disclosure(files: tuple[Stamp, ...] | None) -> Export | str:
    try:
        with connect(warehouse(), functions=False) as con:
            settings = settings_for(study(), con)
    except UserError:
        return "The study file has a mistake, which the top of the page names."
    try:
        refuse_opted_out(study())
    except UserError as error:
        return str(error)
    return settings


def disclosure() -> Export | str:
    """The study's [export] section, or why nothing may leave."""
    return _disclosure(stamps())


def protected_csv(name: str, selection: dict[str, Any], either: tuple[str, ...] = ()) -> bytes:
    """`either` is a value and the columns of which one must hold it. It applies to the protected rows."""
    refuse_opted_out(study())
    state = status()
    with connect_as_today(study()) as con:
        file = download(con, name, settings_for(study(), con), selection, bool(state and state.behind))
    if not either:
        return file
    header, *lines = csv.reader(io.StringIO(file.decode(), newline=""))
    places, out = [[name.lstrip("\ufeff") for name in header].index(column) for column in either[1:]], io.StringIO()
    kept = [line for line in lines if line[-1] or inert(either[0]) in (line[place] for place in places)]  # or a note
    csv.writer(out, lineterminator="\n").writerows([header, *kept])
    return out.getvalue().encode()


@st.cache_data(max_entries=4, ttl=300, show_spinner=False)
def _status(files: tuple[Stamp, ...] | None, sources: object) -> Status:
    try:
        found = read_status(study())
    except UserError as error:
        return Status(warehouse(), problem=str(error))
    found.stale = found.stale_results
    return found


def status() -> Status | None:
    """What is stale; None for a bare warehouse."""
    return _status(stamps(), source_stamps()) if study_file() else None
