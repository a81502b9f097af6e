"""comorbase status"""

from pathlib import Path
from typing import Annotated

import typer


def status(
    study: Annotated[Path, typer.Argument(help="The study file, or its folder.")] = Path("study.toml"),
    as_json: Annotated[bool, typer.Option("--json", help="Write JSON.")] = False,
) -> None:
    """Show the last runs, what changed, what is stale and why, and rejected rows."""
    import json
    from dataclasses import asdict

    from comorbase.engine.status import read_status

    found = read_status(study)
    print(json.dumps(asdict(found), default=str) if as_json else found.text())
