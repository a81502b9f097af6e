"""comorbase init"""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

_DAY = ["%Y-%m-%d"]


def init(
    path: Annotated[Path, typer.Argument(help="The folder of the registry's files, or its only file.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The study file to write.")] = Path("study.toml"),
    data_start: Annotated[datetime | None, typer.Option(formats=_DAY, help="First day that the data cover.")] = None,
    data_end: Annotated[datetime | None, typer.Option(formats=_DAY, help="Last day that the data cover.")] = None,
    system: Annotated[str | None, typer.Option(help="icd10, icd9 or icd10-dk. Default: what the codes show.")] = None,
    calendar: Annotated[str | None, typer.Option(help="shared, shifted, order or none.")] = None,
    date_format: Annotated[str | None, typer.Option(help="day-first, month-first, excel, sas or a pattern.")] = None,
    encoding: Annotated[
        list[str] | None,
        typer.Option(help="Encoding of all text files, such as cp1252, or of one: labs.txt=utf-16."),
    ] = None,
    check: Annotated[bool, typer.Option(help="Read all rows once, to check the mapping and fit the periods.")] = True,
) -> None:
    """Look at your files and write a commented study file with the mapping that it found."""
    import sys
    import textwrap

    from comorbase.errors import UserError
    from comorbase.init import init_study

    stated = {
        "system": system,
        "calendar": calendar,
        "date_format": date_format,
        "data_start": data_start and data_start.date(),
        "data_end": data_end and data_end.date(),
    }
    print(f"Looking at {path} ...", file=sys.stderr)
    study = output / "study.toml" if output.is_dir() else output
    result = init_study(path, study, {key: value for key, value in stated.items() if value}, check, encoding or ())
    print(*result.findings, f"Wrote {study}.", sep="\n")
    for number, question in enumerate(result.questions, 1):
        print("\n" + textwrap.fill(question.heading(number), 100))
    if result.problem:
        raise UserError(f"\n{study} does not run yet:\n{result.problem}")
    then = "Answer in the file, then run" if result.questions else "Next"
    print(f"\n{then}: comorbase refresh {study}")
