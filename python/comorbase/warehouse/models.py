"""What a file in models/ uses to define views and tables. Ibis serves as a compiler only."""

import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

import ibis
import ibis.expr.types as ir
from ibis.backends.sql.datatypes import DuckDBType

from comorbase.assets import MODELS
from comorbase.errors import did_you_mean
from comorbase.warehouse.catalog import Column, Relation, catalog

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
    return f"models/{Path(filename).name}"


def declare(name: str, description: str, /, **columns: str) -> None:
    """Declare a table that a Python step fills. Each column is given as "TYPE comment"."""
    parsed = tuple(Column(column, *one_line(text).split(" ", 1)) for column, text in columns.items())
    frame = inspect.currentframe()
    while frame is not None and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    origin = _origin(frame.f_code.co_filename) if frame else ""
    DEFINITIONS[name] = Relation(name, "table", one_line(description), parsed, origin=origin)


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


def handle(name: str, columns: Iterable[tuple[str, str]]) -> ir.Table:
    """An Ibis table that compiles to this name, from column names and DuckDB types."""
    schema, _, table = name.rpartition(".")
    types = {column: DuckDBType.from_string(sql_type) for column, sql_type in columns}
    return ibis.table(types, name=table, database=schema or None)


def ref(name: str) -> ir.Table:
    """Another fixed view or table, read by name."""
    return handle(name, [(column.name, column.type) for column in resolve(name).columns])


@cache
def library(name: str) -> ModuleType:
    """Load models/<name>.py."""
    spec = importlib.util.spec_from_file_location(f"comorbase_models_{name}", MODELS / f"{name}.py")
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
