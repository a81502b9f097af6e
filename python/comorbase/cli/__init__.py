"""The comorbase command. Each subcommand is one thin function in a module of its name."""

import atexit
import gc
import importlib
import io
import os
import sys
from typing import Annotated

import typer

import comorbase
from comorbase.errors import UserError

COMMANDS = (
    "demo",
    "init",
    "refresh",
    "status",
    "sql",
    "codes",
    "dashboard",
    "export",
    "score",
    "predict",
    "save-model",
    "validate",
    "freeze",
)


def _version(asked: bool) -> None:
    if asked:
        print(f"comorbase {comorbase.__version__}")
        raise typer.Exit


def _top(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version and exit.")] = False,
) -> None:
    """SQL-first comorbidity analytics for health registries. Start with `comorbase demo`."""


def application(commands: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(rich_markup_mode=None, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_top)
    for name in commands:
        function = name.replace("-", "_")
        app.command(name)(getattr(importlib.import_module(f"{__name__}.{function}"), function))
    return app


def main() -> None:
    # Imports and Ibis make millions of lasting objects. Looking them over takes a third of a small refresh.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    asked = tuple(name for name in sys.argv[1:2] if name in COMMANDS)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows has a code page, which lacks most characters
    try:
        # Given the arguments, Typer leaves their *, % and ~ alone on Windows too.
        application(asked or COMMANDS)(sys.argv[1:], prog_name="comorbase")
    except UserError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (PermissionError, IsADirectoryError, NotADirectoryError) as error:
        if error.filename is None:
            raise
        print(f"{error.filename}: {error.strerror}. Check the path and its permissions.", file=sys.stderr)
        sys.exit(UserError.exit_code)
