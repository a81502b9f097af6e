"""comorbase sql"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    table = "table"
    csv = "csv"


def sql(
    query: Annotated[str | None, typer.Argument(help="The SQL. Default: read it from stdin, or prompt for it.")] = None,
    study: Annotated[Path, typer.Option(help="A study file, its folder, a frozen copy or a warehouse.")] = Path(),
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write a .csv or .parquet file.")] = None,
    form: Annotated[
        Format | None, typer.Option("--format", help="What stdout gets. Default: a table on a terminal, else CSV.")
    ] = None,
) -> None:
    """Run SQL on the warehouse, with comorbase's functions."""
    import sys

    from comorbase.cli.queries import prompt, run
    from comorbase.output import check_output

    check_output(output)
    as_table = output is None and (form == Format.table or (form is None and sys.stdout.isatty()))
    if query is None and sys.stdin.isatty():
        prompt(study, output, as_table)
    else:
        run(study, sys.stdin.read() if query is None else query, output, as_table)
