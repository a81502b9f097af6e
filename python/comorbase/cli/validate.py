"""comorbase validate"""

from pathlib import Path
from typing import Annotated

import typer

from comorbase.errors import UserError


def validate(
    file: Annotated[Path, typer.Argument(help="A file that save-model wrote.")],
    study: Annotated[Path, typer.Option(help="A study file, its folder, a frozen copy or a warehouse.")] = Path(),
    cohort: Annotated[str | None, typer.Option(help="One of the warehouse's cohorts, in place of the model's.")] = None,
    start: Annotated[
        str | None, typer.Option(metavar="DATE", help="Another first day for windows by the calendar.")
    ] = None,
    rename: Annotated[
        list[str] | None,
        typer.Option(
            metavar="THEIRS=OURS", help="What a lab test or column of the model is called here. May be repeated."
        ),
    ] = None,
    without: Annotated[
        list[str] | None,
        typer.Option(help="Treat this feature, lab test, column or family as lacking. May be repeated."),
    ] = None,
    recalibrate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the model with its intercept and slope fitted here.")
    ] = None,
    min_events: Annotated[
        int, typer.Option(min=1, help="The fewest persons with an outcome for it to be judged.")
    ] = 20,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FOLDER", help="Also write the tables there, through the disclosure filter."
        ),
    ] = None,
) -> None:
    """Judge a saved risk model on this warehouse, without refitting."""
    for pair in (pair for pair in rename or [] if "=" not in pair):
        raise UserError(f'--rename "{pair}": give the name in the model, =, and the name here, as in HbA1c=GHB.')
    if output and output.exists() and not output.is_dir():
        raise UserError(f"--output {output} is a file. Name a folder.")
    from comorbase.analyses.risk import validation_text
    from comorbase.analyses.risk.validate import validate

    names = dict(pair.split("=", 1) for pair in rename or [])
    found = validate(
        file,
        study,
        cohort=cohort,
        start=start,
        rename=names,
        without=without or [],
        recalibrate=recalibrate,
        min_events=min_events,
    )
    typer.echo("\n".join(validation_text.lines(found)))
    if output:
        validation_text.write(found, output)
