"""comorbase demo"""

from pathlib import Path
from typing import Annotated

import typer


def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="A new or empty folder.")] = Path("comorbase-demo"),
    persons: Annotated[int | None, typer.Option(min=1, help="Persons in the registry. Default: 100,000.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Fixes the synthetic data. Default: 1.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Search and resample as long as the papers do.")] = False,
    refresh: Annotated[bool, typer.Option(help="Build the warehouse after writing the files.")] = True,
) -> None:
    """Write a synthetic registry and its study file, and run every analysis on it."""
    import comorbase
    from comorbase.demo.folder import prepare

    study = prepare(folder, persons, seed, quick=not full)
    shown = str(study) if all(letter.isalnum() or letter in "_-./\\:" for letter in str(study)) else f'"{study}"'
    if not refresh:
        print(f"Next:\n  comorbase refresh {shown}")
        return
    comorbase.refresh(study, quiet=False)
    print(
        "The demo is ready. Next:\n"
        f"  comorbase dashboard {shown}\n"
        f'  comorbase sql "from phenotypes.cluster_summary" --study {shown}\n'
        f"{folder / 'truth' / 'planted.toml'} says what was planted. For your own files: comorbase init PATH"
    )
