"""comorbase codes"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Kind(StrEnum):
    diagnosis = "diagnosis"
    drug = "drug"
    procedure = "procedure"


def codes(
    terms: Annotated[
        list[str], typer.Argument(metavar="WORDS-OR-CODES", help="Words of a title; or codes, ranges and list names.")
    ],
    study: Annotated[Path, typer.Option(help="A study file, its folder, a frozen copy or a warehouse.")] = Path(),
    kind: Annotated[Kind | None, typer.Option(help="Look only at these records. Default: all.")] = None,
    words: Annotated[bool, typer.Option("--words", help="Search titles, even for the name of a list.")] = False,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write all codes to .csv or .parquet.")] = None,
) -> None:
    """Find codes by title, or show what a code list matches in the data, with persons by year."""
    from comorbase.analyses.codes.explore import explore

    explore(terms, study, kind, words, output)
