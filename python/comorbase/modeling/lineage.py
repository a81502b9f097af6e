"""What a query reads, by DuckDB's own parser."""

import json
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

import duckdb

from comorbase.sqltext import literal

_CLOCK_WORDS = {"current_date", "current_timestamp", "localtimestamp"}
_CLOCK_FUNCTIONS = {
    *("current_date", "today", "now"),
    *("get_current_timestamp", "current_localtimestamp", "transaction_timestamp"),
}


def _within(tree: Any) -> Iterator[dict[str, Any]]:
    todo = [tree]
    while todo:
        node = todo.pop()
        if isinstance(node, dict):
            yield node
            todo += node.values()
        elif isinstance(node, list):
            todo += node


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1})


@lru_cache(maxsize=4)
def _nodes(sql: str) -> list[dict[str, Any]]:
    with _parser().cursor() as cursor:
        [(text,)] = cursor.execute(f"SELECT json_serialize_sql({literal(sql)})").fetchall()
    tree = json.loads(text)
    if tree["error"]:
        raise duckdb.ParserException(tree["error_message"])
    return list(_within(tree))


def _named(nodes: list[dict[str, Any]]) -> list[tuple[str, str]]:
    """The schema and the name after each FROM and JOIN."""
    return [(node["schema_name"], node["table_name"]) for node in nodes if node.get("type") == "BASE_TABLE"]


def tables_read(sql: str) -> tuple[str, ...]:
    """The views and tables that a query names, leaving out its own WITH clauses, table functions and files."""
    nodes = _nodes(sql)
    own = {clause["key"].lower() for node in nodes if "cte_map" in node for clause in node["cte_map"]["map"]}
    names = {
        f"{schema}.{name}" if schema else name
        for schema, name in _named(nodes)
        if schema or not ("." in name or name.lower() in own)
    }
    return tuple(sorted(names))


def functions_called(sql: str) -> tuple[str, ...]:
    """The functions and macros that a query calls, without their schemas."""
    return tuple(sorted({node["function_name"].lower() for node in _nodes(sql) if "function_name" in node}))


def reads_clock(sql: str) -> bool:
    """Whether a query asks for today's date. age() does, unless it is given two dates."""
    try:
        nodes = _nodes(sql)
    except duckdb.ParserException:  # whoever runs the query explains what is wrong with it
        return False
    words = {node["column_names"][-1].lower() for node in nodes if node.get("class") == "COLUMN_REF"}
    ages = [node["arguments"] for node in nodes if node.get("function_name", "").lower() == "age"]
    return bool(words & _CLOCK_WORDS or _CLOCK_FUNCTIONS.intersection(functions_called(sql)) or 1 in map(len, ages))


def files_named(sql: str) -> list[str]:
    """The paths and patterns that a query reads, as in FROM 'a.csv' or FROM read_parquet('b/*.parquet')."""
    nodes = _nodes(sql)
    paths = [name for schema, name in _named(nodes) if not schema and "." in name]
    for call in (node["function"] for node in nodes if node.get("type") == "TABLE_FUNCTION"):
        if call["function_name"].lower().startswith(("read_", "parquet_")):
            literals = [node["literal"] for node in _within(call["arguments"][:1]) if node.get("class") == "CONSTANT"]
            paths += [found["text"] for found in literals if found["kind"] == "STRING"]
    return paths
