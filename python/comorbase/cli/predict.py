"""comorbase predict"""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer


def predict(
    study: Annotated[Path, typer.Argument(help="A study file, its folder, a frozen copy or a warehouse.")] = Path(),
    as_of: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d"],
            metavar="DATE",
            help="Use what is dated before this day, as YYYY-MM-DD. Default: the day after the data end.",
        ),
    ] = None,
    outcome: Annotated[list[str] | None, typer.Option(help="Only this outcome. May be repeated.")] = None,
    model: Annotated[str, typer.Option(help="A stage, or logistic for the baseline.")] = "full",
    reasons: Annotated[int, typer.Option(min=0, max=20, help="How many features that raise each risk to give.")] = 3,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .csv or .parquet file. Default: CSV on stdout.")
    ] = None,
) -> None:
    """Score the current patients with the stored risk models, and give the main reasons."""
    from functools import partial

    from comorbase.output import check_output, write_result

    check_output(output)
    from comorbase.analyses.risk.predict import RESULT, predictions

    day = as_of.date() if as_of else None
    with predictions(study, day, model, outcome or [], reasons, partial(typer.echo, err=True)) as con:
        write_result(con, RESULT, output)
