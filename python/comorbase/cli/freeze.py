"""comorbase freeze"""

from pathlib import Path
from typing import Annotated

import typer


def freeze(
    name: Annotated[str, typer.Argument(help="A name for the copy, such as submitted-2027.")],
    study: Annotated[Path, typer.Option(help="The study file, or its folder.")] = Path("study.toml"),
) -> None:
    """Keep a read-only copy of the warehouse, study file and code lists."""
    import sys

    from comorbase.engine.freeze import freeze as run
    from comorbase.warehouse import frozen

    folder = run(name, study)
    print(frozen.citation(folder / frozen.WAREHOUSE))
    print(f"Kept in {folder}. Give that folder as the study to sql, dashboard or export.", file=sys.stderr)
