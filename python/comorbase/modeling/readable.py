"""Ibis expressions as SQL that a person can read."""

import re
from collections import Counter
from functools import cache

import duckdb
import ibis
import ibis.expr.types as ir

_TOKEN = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*\"""")
# Ibis lists dropped columns in the order of a set, which differs from one process to the next.
_EXCLUDED = re.compile(r'EXCLUDE \(((?:\s*"(?:[^"]|"")*",?)+)\s*\)')
_ALIASED_TABLE = re.compile(r'(?:FROM|JOIN) (?:"\w+"\.)?"(\w+)" AS "(t\d+)"')


@cache
def _keywords() -> frozenset[str]:
    with duckdb.connect() as con:
        query = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'"
        return frozenset(name for (name,) in con.execute(query).fetchall())


def to_sql(expression: ir.Table) -> str:
    """DuckDB SQL with tables aliased by their own names, and quotes only where they are needed."""
    sql = str(ibis.to_sql(expression, dialect="duckdb"))
    sql = _EXCLUDED.sub(lambda found: f"EXCLUDE ({', '.join(sorted(_TOKEN.findall(found[1])))})", sql)
    uses: Counter[str] = Counter()
    aliases: dict[str, str] = {}
    for table, alias in _ALIASED_TABLE.findall(sql):
        # A user's column may itself be called t0; then the alias stays as it is.
        if alias not in aliases and not re.fullmatch(r"t\d+", table) and f'."{alias}"' not in sql:
            uses[table] += 1
            aliases[alias] = table if uses[table] == 1 else f"{table}_{uses[table]}"

    def tidy(token: re.Match[str]) -> str:
        text = token.group()
        if text.startswith("'"):
            return text
        name = aliases.get(text[1:-1], text[1:-1])
        return name if re.fullmatch(r"[a-z_][a-z0-9_]*", name) and name not in _keywords() else f'"{name}"'

    return _TOKEN.sub(tidy, sql)
