"""comorbase dashboard"""

from pathlib import Path
from typing import Annotated

import typer


def dashboard(
    study: Annotated[Path, typer.Argument(help="A study file, its folder, a frozen copy or a warehouse.")] = Path(),
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port on 127.0.0.1.")] = 8501,
    browser: Annotated[bool, typer.Option(help="Open the address in a browser, if there is a desktop.")] = True,
) -> None:
    """Serve the dashboards to this machine only, behind a token: a random one, or COMORBASE_TOKEN."""
    from comorbase.server.serve import serve

    serve(study, port, browser)
