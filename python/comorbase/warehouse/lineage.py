"""What a query reads."""

import sqlglot
from sqlglot import exp


def tables_read(sql: str) -> tuple[str, ...]:
    """The views and tables that a query names, leaving out its own WITH clauses and table functions."""
    tree = sqlglot.parse_one(sql, dialect="duckdb")
    own = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    names = {
        f"{table.db}.{table.name}" if table.db else table.name
        for table in tree.find_all(exp.Table)
        if isinstance(table.this, exp.Identifier) and (table.db or table.name.lower() not in own)
    }
    return tuple(sorted(names))
