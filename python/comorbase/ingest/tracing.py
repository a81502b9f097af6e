"""Rewrite a source query so that it also tells which rows of its files each row of the result came from.

The rewritten query is only counted. The table's rows are always those of the query as the user wrote it.
"""

from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import NamedTuple

import sqlglot
from sqlglot import exp

TRACE = "_trace"
_CAUSES = {"pivot": "PIVOT or UNPIVOT", "table": "a join in brackets"}


class Untraceable(Exception):
    """The query has something that hides where its rows come from. The text names it."""


class Combined(NamedTuple):
    """Inputs side by side, as in a join, or stacked, as in a union."""

    stacked: bool
    parts: list["Combined | str"]


Shape = Combined | str


def trace(query: str, inputs: Mapping[str, str]) -> tuple[str, Shape]:
    """SQL for one list of row ids for each row of the result, and how the query combines its inputs.

    inputs has, by the lower-case name of each input, a SELECT list and FROM clause with row_id in scope.
    """
    try:
        parsed = sqlglot.parse_one(query, dialect="duckdb")
        traced, shape = _Tracer(inputs).query(parsed, {}, TRACE)
        return f"SELECT {TRACE} FROM ({traced.sql(dialect='duckdb')})", shape
    except sqlglot.errors.SqlglotError:
        raise Untraceable("SQL of a rare form") from None


def _parsed(sql: str) -> exp.Expr:
    return sqlglot.parse_one(sql, dialect="duckdb")


def _merged(rows: exp.Expr, column: str) -> exp.Expr:
    """Equal rows as one, which comes from all that they came from."""
    select = _parsed(f"SELECT * EXCLUDE ({column}), flatten(list({column})) AS {column} FROM t GROUP BY ALL")
    select.args["from_"].set("this", exp.Subquery(this=rows))
    return select


def _aggregates(select: exp.Select) -> bool:
    functions = (function for item in select.expressions for function in item.find_all(exp.AggFunc))
    own = any(function.find_ancestor(exp.Select, exp.Window) is select for function in functions)
    return own or bool(select.args.get("group"))


class _Tracer:
    def __init__(self, inputs: Mapping[str, str]) -> None:
        self.inputs, self.numbers = inputs, count()

    def query(self, node: exp.Expr, named: Mapping[str, exp.CTE], column: str) -> tuple[exp.Expr, Shape]:
        """The query with its trace as a last column of this name. named has the WITH queries in scope."""
        if clause := node.args.get("with_"):
            if clause.args.get("recursive"):
                raise Untraceable("WITH RECURSIVE")
            named = {**named, **{cte.alias.lower(): cte for cte in clause.expressions}}
        if isinstance(node, exp.Subquery):
            inner, shape = self.query(node.this, named, column)
            node.set("this", inner)
            return node, shape
        if isinstance(node, exp.Union):
            shapes = []
            for side in ("this", "expression"):
                inner, shape = self.query(node.args[side], named, column)
                node.set(side, inner)
                shapes.append(shape)
            distinct = node.args.get("distinct")
            node.set("distinct", False)
            return _merged(node, column) if distinct else node, Combined(True, shapes)
        if not isinstance(node, exp.Select):
            raise Untraceable(_CAUSES.get(node.key, node.key.upper()))
        return self._select(node, named, column)

    def _select(self, select: exp.Select, named: Mapping[str, exp.CTE], column: str) -> tuple[exp.Expr, Shape]:
        if select.args.get("from_") and (first := select.args["from_"].this).args.get("joins"):  # FROM with no SELECT
            select.set("joins", [*first.args.pop("joins"), *(select.args.get("joins") or [])])
        joins = [join for join in select.args.get("joins") or [] if join.kind not in ("SEMI", "ANTI")]
        traces: dict[str, str] = {}
        shapes = []
        for clause in filter(None, [select.args.get("from_"), *joins]):
            own = f"{TRACE}_{next(self.numbers)}"
            if shape := self._source(clause, named, own):
                traces[clause.this.alias.lower()] = own
                shapes.append(shape)
        for item in select.expressions:
            star = item.this if isinstance(item, exp.Column) else item
            if isinstance(star, exp.Star):
                for alias, own in traces.items():
                    if star is item or item.text("table").lower() == alias:
                        star.append("except_", exp.column(own))
        joined = f"list_concat({', '.join([*traces.values(), '[]::BIGINT[]'])})"
        select.append(
            "expressions", _parsed(f"{f'flatten(list({joined}))' if _aggregates(select) else joined} AS {column}")
        )
        distinct = select.args.get("distinct")
        if distinct and not distinct.args.get("on"):
            select.set("distinct", None)
            return _merged(select, column), Combined(False, shapes)
        return select, Combined(False, shapes)

    def _source(self, clause: exp.Expr, named: Mapping[str, exp.CTE], column: str) -> Shape | None:
        """Put a traced query in place of what a FROM or JOIN reads. None where that holds no file's rows."""
        source = clause.this
        alias = source.args.get("alias")
        name = source.name.lower() if isinstance(source, exp.Table) else ""
        inner: exp.Expr
        if source.args.get("pivots"):
            raise Untraceable(_CAUSES["pivot"])
        if isinstance(source, exp.Subquery) and not isinstance(source.this, exp.Values):
            inner, shape = self.query(source.this, named, column)
        elif name in named:
            outer = dict(list(named.items())[: list(named).index(name)])
            if named[name].this.find(exp.Table) is None:
                return None
            inner, shape = self.query(named[name].this.copy(), outer, column)
            if not (alias and alias.columns):
                columns = [each.copy() for each in named[name].args["alias"].columns]
                alias = exp.TableAlias(this=exp.to_identifier(source.alias_or_name), columns=columns)
        elif name in self.inputs:
            listed, relation = self.inputs[name].rsplit(" FROM ", 1)
            inner, shape = _parsed(f"SELECT {listed}, [row_id] AS {column} FROM {relation}"), name
        elif source.sql(dialect="duckdb").lower().startswith("read_"):
            raise Untraceable("a reader with options of its own, such as read_csv(...)")
        elif name:
            raise Untraceable(f"{source.name}, which DuckDB reads by itself")
        else:
            return None
        alias = alias or exp.TableAlias(this=exp.to_identifier(Path(name).stem if "." in name else name or column))
        clause.set("this", exp.Subquery(this=inner, alias=alias, sample=source.args.get("sample")))
        return shape
