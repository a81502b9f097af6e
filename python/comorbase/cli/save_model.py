"""comorbase save-model"""

from pathlib import Path
from typing import Annotated

import typer


def save_model(
    file: Annotated[Path, typer.Argument(help="The JSON file to write.")],
    study: Annotated[Path, typer.Option(help="A study file, its folder, a frozen copy or a warehouse.")] = Path(),
    outcome: Annotated[list[str] | None, typer.Option(help="Only this outcome. May be repeated.")] = None,
    model: Annotated[str, typer.Option(help="A stage, or logistic for the baseline alone.")] = "full",
) -> None:
    """Write a risk model, with its cohort, features and outcomes, as one file that holds no person's data."""
    from comorbase.analyses.risk import save

    typer.echo(save.save_model(file, study, outcomes=outcome or [], model=model))
