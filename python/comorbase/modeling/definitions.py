"""What a file in models/ uses to define views and tables. Ibis serves as a compiler only."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, Literal, cast, get_args, get_origin

import ibis
import ibis.expr.types as ir
from ibis.backends.sql.datatypes import DuckDBType
from pydantic import BaseModel

from comorbase.assets import MODELS
from comorbase.errors import did_you_mean
from comorbase.modeling.catalog import Column, Relation, catalog

Builder = Callable[[], ir.Table]


@dataclass(frozen=True)
class Model:
    """A fixed view or stored table, before it is compiled."""

    name: str
    build: Builder
    stored: bool
    portable: bool
    comments: Mapping[str, str]
    origin: str


DEFINITIONS: dict[str, Model | Relation] = {}
"""Everything that the model files loaded so far define."""

resolvers: list[Callable[[str], Relation | None]] = [lambda name: catalog().get(name)]
"""How ref() finds a name. The compiler puts its fresh results in front of the checked-in ones."""


def one_line(text: str) -> str:
    return " ".join(text.split())


def _origin(filename: str) -> str:
    return Path(filename).relative_to(MODELS.parent).as_posix()


def declare(name: str, description: str, /, **columns: str) -> None:
    """Declare a table that a Python step fills. Each column is given as "TYPE comment"."""
    parsed = tuple(Column(column, *one_line(text).split(" ", 1)) for column, text in columns.items())
    frame = inspect.currentframe()
    while frame is not None and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    origin = _origin(frame.f_code.co_filename) if frame else ""
    DEFINITIONS[name] = Relation(name, "table", one_line(description), parsed, origin=origin)


def declare_settings(name: str, description: str, section: type[BaseModel], keys: str, /, **columns: str) -> None:
    """Declare a table of one row, whose first columns are these keys of the analysis's section.

    A refresh fills it. One that has further columns, given as in `declare`, is left to a step's `write_settings`.
    """
    fields = {key: section.model_fields[key] for key in keys.split()}
    own = {key: f"{_sql_type(field.annotation)} {field.description}" for key, field in fields.items()}
    declare(name, description, **own, **columns)
    DEFINITIONS[name] = replace(cast(Relation, DEFINITIONS[name]), keys=tuple(fields))


def _sql_type(annotation: Any) -> str:
    if get_origin(annotation) is None:
        return {bool: "BOOLEAN", int: "INTEGER", float: "DOUBLE", date: "DATE", str: "VARCHAR"}[annotation]
    first = get_args(annotation)[0]
    return _sql_type(type(first) if get_origin(annotation) is Literal else first) + "[]" * (
        get_origin(annotation) is list
    )


def model(
    name: str, *, stored: bool = False, portable: bool = False, columns: Mapping[str, str] | None = None
) -> Callable[[Builder], Builder]:
    """Make a function the definition of a view or, if stored, a table. A portable table may be built on Spark."""

    def register(build: Builder) -> Builder:
        DEFINITIONS[name] = Model(name, build, stored, portable, columns or {}, _origin(build.__code__.co_filename))
        return build

    return register


def resolve(name: str) -> Relation:
    for resolver in resolvers:
        if relation := resolver(name):
            return relation
    raise LookupError(f"No model is named {name}.{did_you_mean(name, [*catalog(), *DEFINITIONS])}")


_type_of = cache(DuckDBType.from_string)


def handle(name: str, columns: Iterable[tuple[str, str]]) -> ir.Table:
    """An Ibis table that compiles to this name, from column names and DuckDB types."""
    schema, _, table = name.rpartition(".")
    types = {column: _type_of(sql_type) for column, sql_type in columns}
    return ibis.table(types, name=table, database=schema or None)


def ref(name: str) -> ir.Table:
    """Another fixed view or table, read by name."""
    return handle(name, [(column.name, column.type) for column in resolve(name).columns])
