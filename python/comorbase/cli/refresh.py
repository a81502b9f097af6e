"""comorbase refresh"""

from pathlib import Path
from typing import Annotated

import typer


def refresh(
    study: Annotated[Path, typer.Argument(help="The study file, or its folder.")] = Path("study.toml"),
    select: Annotated[
        list[str] | None,
        typer.Option(help="Apply only the changes to this section, view or step, such as risk. May be repeated."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would run and why; change nothing.")] = False,
    allow_shrink: Annotated[bool, typer.Option("--allow-shrink", help="Accept a source that lost rows.")] = False,
    recompute: Annotated[
        bool, typer.Option("--recompute", help="Also run the steps that other versions of the libraries computed.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Write the result, or the error, to stdout as JSON.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Show errors only.")] = False,
) -> None:
    """Build or update the warehouse."""
    import json
    from dataclasses import asdict

    from comorbase.engine.refresh import refresh as run
    from comorbase.errors import UserError

    try:
        result = run(
            study, select=select or (), dry_run=dry_run, allow_shrink=allow_shrink, recompute=recompute, quiet=quiet
        )
    except UserError as error:
        if as_json:
            print(json.dumps({"published": False, "exit_code": error.exit_code, "error": str(error)}))
        raise
    if as_json:
        print(json.dumps(asdict(result) | {"exit_code": 0}, default=str))
    elif dry_run:
        for item in result.stale:
            print(f"{'would' if item.certain else 'may'} run {item.step}: {item.reason}")
        for section in result.held:
            print(f"would hold back the changes to {section}")
        if not result.stale:
            print("Nothing to do.")
