"""What a Python step works with."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

import duckdb

from comorbase.engine import keys
from comorbase.engine.steps import Step
from comorbase.errors import UserError
from comorbase.modeling.catalog import Column, Relation, catalog
from comorbase.modeling.lineage import functions_called, tables_read
from comorbase.sqltext import qualified, quote
from comorbase.study import Study
from comorbase.warehouse import database
from comorbase.warehouse.queries import Queries, is_ibis

if TYPE_CHECKING:
    import ibis.expr.types as ir

    from comorbase.engine.build import Build

PUBLISHED = "_published"
"""The name under which the last published warehouse is attached during a refresh."""
ALWAYS_IN_REACH = ("path", "folder", "warehouse", "memory_limit")
"""What every step finds in `ctx.study`. No result may depend on these."""
Settings = TypeVar("Settings")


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


class Context(Queries, Generic[Settings]):
    """It reaches only what the step declares. Data is a query, a DataFrame, an Arrow table, columns or rows."""

    def __init__(self, build: "Build", step: Step, checkpoints: Path) -> None:
        super().__init__(build.con)
        self.study = cast(Study, keys.declared(build.study, step))
        vars(self.study).update({key: getattr(build.study, key) for key in ALWAYS_IN_REACH})
        self.threads: int = build.study.threads or os.cpu_count() or 1
        self.defined: list[Relation] = []
        self.notes: list[tuple[str, str]] = []
        self._build = build
        self._step = step
        self._checkpoints = checkpoints
        self._scratch: set[str] = set()
        self._readable = {name.lower() for name in (*build.seen_through(step.reads), *step.writes)}

    @property
    def settings(self) -> Settings:
        """The step's section of the study, with the keys that it declares."""
        return getattr(self.study, self._step.section)

    @property
    def connection(self) -> database.Connection:
        """The bare connection, for the step that loads the source: nothing has been written before it."""
        if self._build.holds_rows:
            raise RuntimeError(f"{self._step.name} asks for the connection, which only the first step may")
        return self._con

    def _sql(self, query: Any) -> str:
        """A step that read what it has not declared would not run again when that changed."""
        sql = super()._sql(query)
        if self._build.holds_rows:
            unnamed = {"query", "query_table"}.intersection(functions_called(sql))
            for name in {
                name for name in tables_read(sql) if "." in name and name.lower() not in self._readable
            } | unnamed:
                raise RuntimeError(f"{self._step.name} reads {name}, which it does not declare")
        return sql

    @contextmanager
    def joins_as_written(self) -> Iterator[None]:
        """DuckDB does not know how many rows a list unnests to, and could hold the wrong side of a join in memory."""
        self._con.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
        try:
            yield
        finally:
            self._con.execute("RESET disabled_optimizers")

    def _computed(self, query: Any, sql: str) -> str:
        """SQL for the query's rows, which Spark has computed if it is to."""
        spark = self._build.spark
        return spark.compute(query, sql) if spark and self._step.portable and is_ibis(query) else sql

    def _store(self, statement: str, data: Any) -> None:
        if isinstance(data, str) or is_ibis(data):
            self._con.execute(f"{statement} (\n{self._computed(data, self._sql(data))}\n)")
            return
        self._con.register("_incoming", _as_table(data))
        try:
            self._con.execute(f"{statement} SELECT * FROM _incoming")
        finally:
            self._con.unregister("_incoming")

    def write(self, name: str, data: Any) -> None:
        """Append to one of the step's declared or scratch tables, by column name."""
        if name not in self._step.writes and name not in self._scratch:
            raise RuntimeError(f"{self._step.name} writes {name}, which it does not declare")
        if not isinstance(data, list | Mapping) or data:
            self._store(f"INSERT INTO {qualified(name)} BY NAME", data)

    def write_settings(self, name: str, /, **columns: Any) -> None:
        """Fill a table of `declare_settings`, given the columns that are no keys."""
        self.write(name, [{key: getattr(self.settings, key) for key in catalog()[name].keys} | columns])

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
        sql = self._sql(query)
        known = self._build.relations | {relation.name: relation for relation in self.defined}
        if name in known or name in catalog():
            raise RuntimeError(f"{self._step.name} defines {name}, which exists")
        reads = tuple(read for read in tables_read(sql) if read in known)
        described = commented(self._con, sql, [known[read] for read in reads], columns or {})
        relation = Relation(name, "table" if stored else "view", " ".join(doc.split()), described, sql, reads)
        database.create(self._con, relation, self._computed(query, sql) if stored else "")
        self.defined.append(relation)
        self._readable.add(name.lower())
        if self._build.spark and self._step.portable and not stored and is_ibis(query):
            self._build.spark.views[name] = query
        return self.table(name)

    def table(self, name: str) -> "ir.Table":
        """Any view or table that exists by now, for use in Ibis."""
        from comorbase.modeling.definitions import handle

        return handle(name, self.columns(name).items())

    def columns(self, name: str) -> dict[str, str]:
        """The names and types of a view's or table's columns."""
        return dict(database.describe(self._con, self._sql(f"FROM {qualified(name)}")))

    @property
    def amending(self) -> bool:
        """Whether the tables that the step amends hold the rows of the last refresh."""
        return self._step.name in self._build.start.amending

    @property
    def on_spark(self) -> bool:
        return self._build.spark is not None

    def view(self, name: str, query: Any) -> None:
        """A temporary view for the step that loads the source. Under Spark the executors work it out where they can."""
        sql = self._computed(query, self._sql(query))
        self.connection.execute(f"CREATE OR REPLACE TEMP VIEW {quote(name)} AS {sql}")
        if self._build.spark:
            self._build.spark.source.definitions[name] = sql

    def ask(self, sql: str) -> list[tuple[Any, ...]]:
        """The rows of a query on such views."""
        found = self._build.spark.source.rows(sql) if self._build.spark else None
        return self.rows(sql) if found is None else found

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
        with self._con.cursor() as cursor:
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
            self._con.execute(f"DROP TABLE IF EXISTS temp.main.{quote(name)}")


def fill_settings(ctx: Context) -> None:
    """The step of a settings table that has only keys for columns."""
    ctx.write_settings(*ctx._step.writes)


def commented(
    con: database.Connection, sql: str, upstream: list[Relation], comments: Mapping[str, str]
) -> tuple[Column, ...]:
    """A query's columns, each with its given comment or that of an upstream column of its name."""
    known = {column.name: column.comment for relation in upstream for column in relation.columns} | dict(comments)
    return tuple(
        Column(name, sql_type, " ".join(known.get(name, f"{name}, as the query gives it.").split()))
        for name, sql_type in database.describe(con, f"SELECT * FROM (\n{sql}\n)")
    )
