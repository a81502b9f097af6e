"""Run the SQL that a user typed."""

import sys
from pathlib import Path

import duckdb

from comorbase.errors import UserError
from comorbase.output import write_result
from comorbase.warehouse.connection import connect
from comorbase.warehouse.functions import mentions_function

ROWS_ON_A_TERMINAL = 60


def run(study: Path, text: str, output: Path | None, as_table: bool) -> None:
    if not text.strip():
        raise UserError('Give a query, such as: comorbase sql "SELECT name, description FROM meta.views"')
    with connect(study, functions=mentions_function(text)) as con:
        _answer(con, text, output, as_table)


def prompt(study: Path, output: Path | None, as_table: bool) -> None:
    """Each statement runs when a line ends with a semicolon."""
    with connect(study) as con:
        print(
            "End each query with a semicolon. SELECT * FROM meta.views; lists the views. exit leaves.", file=sys.stderr
        )
        lines: list[str] = []
        while True:
            try:
                lines.append(input("   ...> " if lines else "sql> "))
            except EOFError:
                return
            if len(lines) == 1 and lines[0].strip(" ;.").lower() in ("exit", "quit"):
                return
            if lines[-1].rstrip().endswith(";"):
                try:
                    _answer(con, "\n".join(lines), output, as_table)
                except UserError as error:
                    print(error, file=sys.stderr)
                lines = []


def _answer(con: duckdb.DuckDBPyConnection, text: str, output: Path | None, as_table: bool) -> None:
    """Run the statements, and give the rows of the last."""
    try:
        rows = con.sql(text)
        if rows is None:
            return
        if not as_table:
            write_result(con, rows, output)
        elif sys.stdout.isatty():
            rows.show(max_rows=ROWS_ON_A_TERMINAL)
        else:
            rows.show(max_rows=2**31, max_width=2**20)
    except duckdb.Error as error:
        advice = "\nTo add a view, put its SELECT in views/NAME.sql and refresh." if "read-only" in str(error) else ""
        raise UserError(f"{error}{advice}") from None
