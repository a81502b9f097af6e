"""What a query reads."""

import sqlglot
from sqlglot import exp


def _tables(sql: str) -> tuple[list[exp.Table], set[str]]:
    """What stands after each FROM and JOIN, and the names of the query's own WITH clauses."""
    tree = sqlglot.parse_one(sql, dialect="duckdb", error_level=sqlglot.ErrorLevel.IGNORE)
    return list(tree.find_all(exp.Table)), {cte.alias.lower() for cte in tree.find_all(exp.CTE)}


def _is_path(table: exp.Table) -> bool:
    return isinstance(table.this, exp.Identifier) and not table.db and "." in table.name


def tables_read(sql: str) -> tuple[str, ...]:
    """The views and tables that a query names, leaving out its own WITH clauses, table functions and files."""
    tables, own = _tables(sql)
    names = {
        f"{table.db}.{table.name}" if table.db else table.name
        for table in tables
        if isinstance(table.this, exp.Identifier)
        and not _is_path(table)
        and (table.db or table.name.lower() not in own)
    }
    return tuple(sorted(names))


def files_named(sql: str) -> list[str]:
    """The paths and patterns that a query reads, as in FROM 'a.csv' or FROM read_parquet('b/*.parquet')."""
    paths = []
    for table in _tables(sql)[0]:
        if _is_path(table):
            paths.append(table.name)
        elif isinstance(table.this, exp.Func) and table.this.sql("duckdb").lower().startswith("read_"):
            call = table.this
            first = call.expressions[0] if isinstance(call, exp.Anonymous) else next(call.iter_expressions())
            paths += [text.name for text in first.find_all(exp.Literal) if text.is_string]
    return paths
