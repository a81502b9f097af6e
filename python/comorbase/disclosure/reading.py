"""Read a view of a warehouse through the filter."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from comorbase.disclosure.declarations import declarations
from comorbase.disclosure.filter import Protected, protect
from comorbase.disclosure.rules import Count, Mean, Protection, Withheld
from comorbase.errors import UserError, did_you_mean
from comorbase.modeling.catalog import catalog
from comorbase.sqltext import qualified
from comorbase.study.export import Export, OwnView
from comorbase.study.file import load_study
from comorbase.warehouse.connection import ALIAS
from comorbase.warehouse.database import Connection, describe, settings_that_ran
from comorbase.warehouse.older import changed_since, connect_as_today

IDENTIFIERS = ("person_id", "person_key", "stay_id", "stay_key", "entry_key", "instance_key")


def settings_for(study: str | Path, con: Connection) -> Export:
    """[export] as the study file has it now; for a bare warehouse, as its last refresh had it."""
    path = Path(study)
    if path.is_dir() or path.suffix.lower() == ".toml":
        return load_study(path).export
    return Export.model_validate(settings_that_ran(con).get("export") or {})


def exportable(settings: Export) -> list[str]:
    """The names that `protected` accepts."""
    return sorted(
        {name for name, declared in declarations().items() if isinstance(declared, Protection)} | {*settings.views}
    )


def protection_of(con: Connection, view: str, settings: Export) -> Protection:
    if view in settings.views:
        return _own(con, view, settings.views[view])
    declared = declarations().get(view, Withheld("it does not declare how it is protected"))
    if isinstance(declared, Withheld):
        raise UserError(f"{view} cannot be exported: {declared.reason}.")
    return declared


def protected(con: Connection, view: str, settings: Export, /, **selection: Any) -> Protected:
    """What may leave of a view. A selection names its columns, each with a value or a list of values.

    It applies to the protected rows, so that every download hides what the export hides.
    """
    with _as_today(con) as today:
        return _protected(today, view, settings, selection)


def _protected(con: Connection, view: str, settings: Export, selection: dict[str, Any]) -> Protected:
    protection = protection_of(con, view, settings)
    if others := set(selection) - set(protection.columns):
        raise ValueError(f"{view} can be selected by {', '.join(protection.keys)}, not by {', '.join(sorted(others))}")
    return protect(exact_rows(con, view, settings), protection, settings).where(**selection)


def protected_tables(con: Connection, settings: Export) -> dict[str, Protected]:
    """What may leave of every exportable view. A second thread reads the next views while one is protected."""
    with _as_today(con) as today, ThreadPoolExecutor(1) as reader:
        protections = {view: protection_of(today, view, settings) for view in exportable(settings)}
        read = reader.map(lambda view: exact_rows(today, view, settings), protections)
        return {view: protect(rows, protections[view], settings) for view, rows in zip(protections, read, strict=True)}


def _as_today(con: Connection) -> AbstractContextManager[Connection]:
    """A plain connection to an earlier comorbase's warehouse lacks the counts that today's rules need."""
    paths = dict(con.execute("SELECT database_name, path FROM duckdb_databases()").fetchall())
    return nullcontext(con) if "_today" in paths or not changed_since(con) else connect_as_today(paths[ALIAS])


def exact_rows(con: Connection, view: str, settings: Export) -> pd.DataFrame:
    """The rows that a view's protection applies to."""
    prepared = f"work.export_{view.replace('.', '_')}"
    source = qualified(prepared if prepared in catalog() and view not in settings.views else view)
    con.execute(f"SET VARIABLE min_count = {settings.min_count}")
    try:
        return con.execute(f"FROM {source}").df()
    except (duckdb.CatalogException, duckdb.BinderException) as error:
        raise UserError(
            f"{view} cannot be read ({str(error).splitlines()[0]}). Run `comorbase refresh`, or use the version of "
            "comorbase that built the warehouse."
        ) from None


def _own(con: Connection, view: str, own: OwnView) -> Protection:
    """A declaration from the study file, checked against the view."""
    where = f'[export.views."{view}"]'
    if view.lower().partition(".")[0] in {relation.schema for relation in catalog().values()}:
        raise UserError(
            f"{where}: that is one of comorbase's schemas, whose protection is fixed. Name a view of your own."
        )
    try:
        types = dict(describe(con, qualified(view)))
    except duckdb.CatalogException:
        raise UserError(f"{where}: the warehouse has no such view. Write it as schema.view, and refresh.") from None
    for column in [*own.keys, *own.counts, *own.estimates]:
        if column not in types:
            raise UserError(f'{where}: the view has no column "{column}".{did_you_mean(column, types)}')
        if column.lower() in IDENTIFIERS:
            raise UserError(f"{where}: {column} identifies a person or a record, and cannot be exported.")
        numeric = ("INT" in types[column] and types[column] != "INTERVAL") or types[column].startswith(
            ("DOUBLE", "FLOAT", "DECIMAL")
        )
        if column not in own.keys and not numeric:
            raise UserError(f'{where}: "{column}" is {types[column]}, not a number. List it under keys.')
    persons, *others = own.counts
    means = (Mean([name], sd=f"{name}_sd" if f"{name}_sd" in types else None) for name in own.estimates)
    return Protection(own.keys, Count([persons]), Count(others, persons=persons), *means)
