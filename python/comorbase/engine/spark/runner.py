"""Run Ibis models on Spark. Their inputs and results pass through a folder as Parquet."""

import shutil
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ibis
import ibis.expr.operations as ops
import ibis.expr.types as ir

from comorbase.engine.fingerprints import digest
from comorbase.engine.spark.dialect import to_spark_sql
from comorbase.engine.spark.reading import Views, address
from comorbase.engine.spark.session import start
from comorbase.errors import UserError
from comorbase.modeling import definitions
from comorbase.modeling.catalog import Relation
from comorbase.modeling.compiler import import_models
from comorbase.sqltext import literal, qualified, quote
from comorbase.warehouse import database

if TYPE_CHECKING:
    from comorbase.engine.build import Build

# Parquet has no 128-bit integers, and Spark no unsigned ones.
_NARROWED = {"HUGEINT": "BIGINT", "UINTEGER": "BIGINT", "USMALLINT": "INTEGER", "UTINYINT": "SMALLINT"}


def _expression(relation: Relation) -> ir.Table:
    import_models(relation.origin)
    model = definitions.DEFINITIONS[relation.name]
    assert isinstance(model, definitions.Model)
    return model.build()


class SparkEngine:
    def __init__(self, build: "Build") -> None:
        self.views: dict[str, ir.Table] = {}
        """The Ibis behind views that were defined for this study."""
        self.source = Views(build.con, lambda: self.session, self._share)
        self._build = build
        self._session: Any = None
        self._shared: dict[str, str] = {}
        self._numbers = count()
        given = build.study.spark.exchange
        name = f"comorbase-{digest(str(build.workspace.warehouse))[:8]}"
        self._exchange = (build.study.folder / given if given else build.workspace.spill).resolve() / name

    def __enter__(self) -> "SparkEngine":
        shutil.rmtree(self._exchange, ignore_errors=True)
        self._exchange.mkdir(parents=True)
        return self

    def __exit__(self, *_: object) -> None:
        if self._session is not None:
            self._session.stop()
        shutil.rmtree(self._exchange, ignore_errors=True)

    @property
    def session(self) -> Any:
        if self._session is None:
            self._session = start(self._build.study, self._build.workspace.spill)
        return self._session

    def compute_model(self, relation: Relation) -> str:
        """SQL for a fixed model's rows. An analysis that is off has empty settings, and is not worth a job."""
        inputs = {name: self._build.digests.get(name, "") for name in self._build.seen_through(relation.reads)}
        empty = [name for name, content in inputs.items() if content.endswith(f"/{database.NO_ROWS}")]
        if any(name.startswith("settings.") for name in empty) or len(empty) == len(inputs):
            return ""
        return self.compute(_expression(relation), relation.sql)

    def compute(self, expression: ir.Table, duckdb_sql: str) -> str:
        """Run the expression, and give SQL that reads its rows with the types that DuckDB would have given them."""
        columns = database.describe(self._build.con, duckdb_sql)
        casts = ", ".join(f"CAST(c{place} AS {kind}) AS {quote(name)}" for place, (name, kind) in enumerate(columns))
        frame = self.session.sql(self._spark_sql(expression)).toDF(*(f"c{place}" for place in range(len(columns))))
        return f"SELECT {casts} FROM read_parquet({literal(self._save(frame) / '*.parquet')})"

    def fetch_table(self, name: str) -> Path:
        """Copy a table of Spark's catalog to a folder of Parquet files, which lasts until the refresh ends."""
        from pyspark.errors import AnalysisException

        try:
            return self._save(self.session.table(name))
        except AnalysisException as error:
            raise UserError(f'Spark cannot read the table "{name}": {str(error).splitlines()[0]}') from None

    def _save(self, frame: Any) -> Path:
        folder = self._exchange / f"result_{next(self._numbers)}"
        frame.write.parquet(address(folder))
        return folder

    def _spark_sql(self, expression: ir.Table) -> str:
        renamed = {}
        for table in expression.op().find(ops.UnboundTable):
            name = ".".join(filter(None, [table.namespace.database, table.name]))
            renamed[table] = ibis.table(table.schema, name=self._share(name)).op()
        return to_spark_sql(expression.op().replace(renamed).to_expr())

    def _share(self, name: str) -> str:
        """Make a relation visible to Spark: a view by its Ibis, and anything else by its rows."""
        alias = name.replace(".", "__")
        relation = self._build.relations.get(name)
        fixed_view = relation is not None and relation.kind == "view" and relation.origin.startswith("models/")
        content = self._build.digests.get(name)
        if content is not None and self._shared.get(name) == content:
            return alias
        if fixed_view or name in self.views:
            expression = _expression(relation) if relation and fixed_view else self.views[name]
            self.session.sql(self._spark_sql(expression)).createOrReplaceTempView(alias)
        elif (frame := self.source.whole(name)) is not None:
            frame.createOrReplaceTempView(alias)
        else:
            content = content or database.content_digest(self._build.con, qualified(name))[1]
            if self._shared.get(name) != content:
                self.session.read.parquet(self._export(name)).createOrReplaceTempView(alias)
        self._shared[name] = content or ""
        return alias

    def _export(self, name: str) -> str:
        con, path = self._build.con, self._exchange / f"input_{next(self._numbers)}.parquet"
        columns = ", ".join(
            f"CAST({quote(column)} AS {_NARROWED.get(kind, kind)}) AS {quote(column)}"
            for column, kind in database.describe(con, qualified(name))
        )
        con.execute(f"COPY (SELECT {columns} FROM {qualified(name)}) TO {literal(path)} (FORMAT parquet)")
        return address(path)
