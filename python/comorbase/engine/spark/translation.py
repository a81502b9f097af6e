"""Ingest's own DuckDB SQL as Spark SQL, so that the executors can read the source with the same rules.

Only what means the same in both is translated. How they read a date or a number from text differs, for one.
"""

import re
from collections.abc import Callable, Mapping

from sqlglot import exp, parse_one

_ALIKE = (
    *(exp.Select, exp.From, exp.Where, exp.Group, exp.Having, exp.Join, exp.Limit, exp.Distinct, exp.Subquery),
    *(exp.Table, exp.TableAlias, exp.Column, exp.Identifier, exp.Alias, exp.Star, exp.Paren, exp.Union),
    *(exp.Literal, exp.Null, exp.Boolean, exp.DataType, exp.Cast, exp.Case, exp.If, exp.Coalesce),
    *(exp.And, exp.Or, exp.Not, exp.Is, exp.In, exp.Between, exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE),
    *(exp.NullSafeEQ, exp.Add, exp.Mul, exp.Neg, exp.Floor, exp.Abs, exp.DPipe, exp.Trim, exp.Chr, exp.Length),
    *(exp.Count, exp.Min, exp.Max, exp.Avg, exp.TimeToStr, exp.RegexpReplace),
)
_WHOLE = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT")
_CASTS = {
    "TEXT": ("VARCHAR", "BOOLEAN", "DATE", "TIMESTAMP", *_WHOLE),
    "DATE": ("DATE", "TIMESTAMP"),
    "DOUBLE": ("DOUBLE", *_WHOLE),
    "BOOLEAN": ("BOOLEAN",),
    **dict.fromkeys(("TINYINT", "SMALLINT", "INT", "BIGINT"), _WHOLE),
}
"""For each type, the types of a file's column that both engines turn into the same value of it."""
_REWRITTEN = {"strlen": "octet_length(x)", "isfinite": "(abs(x) < double('Infinity'))"}


class Untranslatable(Exception):
    """DuckDB has to run this."""


def _spark(template: str, argument: exp.Expr) -> exp.Expr:
    before, _, after = template.partition("(x")
    return exp.var(f"{before}({_text(argument)}{after}")


def _node(node: exp.Expr) -> exp.Expr:
    if isinstance(node, exp.Anonymous) and node.name.lower() in _REWRITTEN:
        return _spark(_REWRITTEN[node.name.lower()], node.expressions[0])
    if isinstance(node, exp.Bracket) and [index.sql() for index in node.expressions] == ["-1"]:
        return _spark("right(x, 1)", node.this)
    if not isinstance(node, _ALIKE):
        raise Untranslatable(type(node).__name__)
    if isinstance(node, exp.RegexpReplace):
        node.set("replacement", exp.Literal.string(re.sub(r"\\(?=\d)", "$", node.args["replacement"].name)))
    if isinstance(node, exp.Select):
        for star in (each.this if isinstance(each, exp.Column) else each for each in list(node.selects)):
            if isinstance(star, exp.Star) and (replaced := star.args.pop("replace", None)):
                star.set("except_", [*(star.args.get("except_") or []), *(exp.column(new.alias) for new in replaced)])
                node.select(*replaced, copy=False)
    return node


def _text(tree: exp.Expr) -> str:
    return tree.transform(_node).sql("databricks")


def _reads_alike(column: exp.Expr, types: Mapping[str, str]) -> bool:
    for cast in column.find_all(exp.Cast):
        value = cast.this.unnest()
        known = isinstance(value, exp.Column) and types.get(value.name, "BIGINT") in _CASTS.get(cast.to.this.name, ())
        if not known and not isinstance(value, exp.Null | exp.Literal):
            return False
    return True


def parsed(sql: str) -> exp.Expr:
    return parse_one(sql, "duckdb")


def parquet_files(tree: exp.Expr) -> list[str]:
    """The files of a SELECT that reads Parquet and nothing else."""
    scan = tree.find(exp.ReadParquet)
    return [file.name for file in scan.expressions[0].find_all(exp.Literal, bfs=False)] if scan else []


def over_files(select: exp.Select, table: str, types: Mapping[str, str]) -> str:
    """A SELECT of files, on this table of Spark's instead. It lacks the columns that Spark would read otherwise."""
    columns = []
    for column in select.selects:
        try:
            columns += [_text(column)] if _reads_alike(column, types) else []
        except Untranslatable:
            continue
    return f"SELECT {', '.join(columns)} FROM {table}"


def stacked(tree: exp.Expr) -> list[exp.Expr]:
    """The parts of a union by name, which Spark's SQL lacks."""
    if isinstance(tree, exp.Union) and tree.args.get("by_name"):
        return [*stacked(tree.this), *stacked(tree.expression)]
    return [tree]


def over_tables(tree: exp.Expr, share: Callable[[str], object]) -> str:
    """A query on temporary tables and views, each of which `share` makes visible to Spark."""
    text, tables = _text(tree), list(tree.find_all(exp.Table))
    # Here * has its columns in another order, and perhaps not all of them.
    if any(table.db for table in tables) or any(union.is_star for union in tree.find_all(exp.Union)):
        raise Untranslatable(text)
    for table in tables:
        share(table.name)
    return text
