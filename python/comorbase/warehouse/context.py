"""What a Python step works with."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from comorbase.errors import UserError
from comorbase.sqltext import qualified, quote
from comorbase.warehouse import database
from comorbase.warehouse.catalog import Column, Relation, catalog
from comorbase.warehouse.lineage import tables_read
from comorbase.warehouse.steps import Step

if TYPE_CHECKING:
    import ibis.expr.types as ir
    import pandas as pd

    from comorbase.warehouse.build import Build

PUBLISHED = "_published"
"""The name under which the last published warehouse is attached during a refresh."""

_READ = re.compile(r"""'(?:[^']|'')*'|\b(?:FROM|JOIN)\s+"?(\w+)"?\."?(\w+)""", re.IGNORECASE)


def _is_ibis(data: Any) -> bool:
    return type(data).__module__.startswith("ibis.")


def _as_sql(query: Any) -> str:
    if not _is_ibis(query):
        return str(query)
    from comorbase.warehouse.readable import to_sql

    return to_sql(query)


def _as_table(data: Any) -> Any:
    """Columns or rows as something that DuckDB scans. NaN becomes null, as it does in a DataFrame."""
    if isinstance(data, list):
        data = {key: [row.get(key) for row in data] for key in dict.fromkeys(key for row in data for key in row)}
    if not isinstance(data, Mapping):
        return data
    import pyarrow as pa

    def column(values: Any) -> Any:
        return pa.array(list(values) if getattr(values, "ndim", 1) > 1 else values, from_pandas=True)

    return pa.table({name: column(values) for name, values in data.items()})


class Context:
    """A query is SQL text or an Ibis table. Data is a query, a DataFrame, an Arrow table, columns or rows."""

    def __init__(self, build: "Build", step: Step, checkpoints: Path) -> None:
        self.study = build.study
        self.con = build.con
        self.threads: int = build.study.threads or os.cpu_count() or 1
        self.defined: list[Relation] = []
        self.notes: list[tuple[str, str]] = []
        self._build = build
        self._step = step
        self._checkpoints = checkpoints
        self._scratch: set[str] = set()
        self._readable = build.seen_through(step.reads) | set(step.writes)

    def _checked(self, query: Any) -> str:
        """A step that read what it has not declared would not run again when that changed."""
        sql = _as_sql(query)
        for schema, table in _READ.findall(sql):
            name = f"{schema}.{table}"
            if name not in self._readable and (name in self._build.relations or name in catalog()):
                raise RuntimeError(f"{self._step.name} reads {name}, which is not among its Step's reads")
        return sql

    def rows(self, query: Any, params: Any = None) -> list[tuple[Any, ...]]:
        return self.con.execute(self._checked(query), params).fetchall()

    def frame(self, query: Any, params: Any = None) -> "pd.DataFrame":
        return self.con.execute(self._checked(query), params).df()

    def arrays(self, query: Any, params: Any = None) -> dict[str, Any]:
        """One numpy array per column; masked where the column has nulls."""
        return self.con.execute(self._checked(query), params).fetchnumpy()

    def _computed(self, query: Any, sql: str) -> str:
        """SQL for the query's rows, which Spark has computed if it is to."""
        spark = self._build.spark
        return spark.compute(query, sql) if spark and self._step.portable and _is_ibis(query) else sql

    def _store(self, statement: str, data: Any) -> None:
        if isinstance(data, str) or _is_ibis(data):
            self.con.execute(f"{statement} (\n{self._computed(data, self._checked(data))}\n)")
            return
        self.con.register("_incoming", _as_table(data))
        try:
            self.con.execute(f"{statement} SELECT * FROM _incoming")
        finally:
            self.con.unregister("_incoming")

    def write(self, name: str, data: Any) -> None:
        """Append to one of the step's declared tables, by column name."""
        if name not in self._step.writes:
            raise RuntimeError(f"{self._step.name} writes {name}, which is not among its Step's writes")
        if not isinstance(data, list | Mapping) or data:
            self._store(f"INSERT INTO {qualified(name)} BY NAME", data)

    def scratch(self, name: str, data: Any) -> "ir.Table":
        """A table that lasts until the step ends."""
        self._store(f"CREATE OR REPLACE TEMP TABLE {quote(name)} AS", data)
        self._scratch.add(name)
        return self.table(name)

    def define(
        self, name: str, query: Any, doc: str, columns: Mapping[str, str] | None = None, stored: bool = False
    ) -> "ir.Table":
        """Make a view or table that is particular to this study, and keep its SQL.

        A column that has no comment in columns takes that of an upstream column of its name.
        """
        sql = self._checked(query)
        known = self._build.relations | {relation.name: relation for relation in self.defined}
        if name in known or name in catalog():
            raise RuntimeError(f"{self._step.name} defines {name}, which exists")
        reads = tuple(read for read in tables_read(sql) if read in known)
        described = commented(self.con, sql, [known[read] for read in reads], columns or {})
        relation = Relation(name, "table" if stored else "view", " ".join(doc.split()), described, sql, reads)
        database.create(self.con, relation, self._computed(query, sql) if stored else "")
        self.defined.append(relation)
        self._readable.add(name)
        if self._build.spark and self._step.portable and not stored and _is_ibis(query):
            self._build.spark.views[name] = query
        return self.table(name)

    def table(self, name: str) -> "ir.Table":
        """Any view or table that exists by now, for use in Ibis."""
        from comorbase.warehouse.models import handle

        return handle(name, database.describe(self.con, qualified(name)))

    def catalog_table(self, name: str) -> Path:
        """A table of Spark's catalog, as a private folder of Parquet files."""
        if self._build.spark is None:
            raise UserError(f'{self.study.path.name}: reading the catalog table "{name}" needs engine = "spark".')
        return self._build.spark.fetch_table(name)

    def note(self, subject: str, message: str) -> None:
        """Tell the user, now and in meta.notes, of output left out or a setting adjusted."""
        if (subject, message) not in self.notes:
            self.notes.append((subject, message))
            self._build.progress.say(f"Note on {subject}: {message}")

    def progress(self, done: int, total: int, label: str = "") -> None:
        self._build.progress.advance(done, total, label)

    def previous(self, sql: str, params: Any = None) -> list[tuple[Any, ...]]:
        """Rows from the last published warehouse; none if there is none, or it lacks what the query reads."""
        with self.con.cursor() as cursor:
            try:
                return cursor.execute(f"USE {PUBLISHED}").execute(sql, params).fetchall()
            except (duckdb.CatalogException, duckdb.BinderException):
                return []

    @property
    def checkpoints(self) -> Path:
        """A private folder that outlives a killed run of this step on the same inputs."""
        self._checkpoints.mkdir(parents=True, exist_ok=True)
        return self._checkpoints

    @property
    def temporary(self) -> Path:
        """A private folder that is emptied when the refresh ends."""
        return self._build.workspace.spill

    def close(self) -> None:
        for name in self._scratch:
            self.con.execute(f"DROP TABLE IF EXISTS temp.main.{quote(name)}")


def commented(
    con: database.Connection, sql: str, upstream: list[Relation], comments: Mapping[str, str]
) -> tuple[Column, ...]:
    """A query's columns, each with its given comment or that of an upstream column of its name."""
    known = {column.name: column.comment for relation in upstream for column in relation.columns} | dict(comments)
    return tuple(
        Column(name, sql_type, " ".join(known.get(name, f"{name}, as the query gives it.").split()))
        for name, sql_type in database.describe(con, f"SELECT * FROM (\n{sql}\n)")
    )
