"""Ibis expressions as Spark SQL that means what their DuckDB SQL means."""

from typing import Any

import ibis.expr.operations as ops
import ibis.expr.types as ir
from ibis.backends.sql.compilers.pyspark import PySparkCompiler


class _Compiler(PySparkCompiler):
    __slots__ = ()

    SIMPLE_OPS = PySparkCompiler.SIMPLE_OPS | {ops.BitOr: "bit_or"}

    def visit_NonNullLiteral(self, op: Any, *, value: Any, dtype: Any) -> Any:
        if dtype.is_floating():  # Spark would read 0.5 as a decimal
            return self.cast(repr(float(value)).replace("inf", "Infinity").replace("nan", "NaN"), dtype)
        return super().visit_NonNullLiteral(op, value=value, dtype=dtype)

    def visit_Field(self, op: Any, *, rel: Any, name: str) -> Any:
        """Ibis' own rule reads the options of a connection, and there is none."""
        return super(PySparkCompiler, self).visit_Field(op, rel=rel, name=name)


def to_spark_sql(expression: ir.Table) -> str:
    compiler = _Compiler()
    return str(compiler.to_sqlglot(expression).sql(dialect=compiler.dialect))
