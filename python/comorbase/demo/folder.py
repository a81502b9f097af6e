"""Set up the demo's folder without touching anything of the user's."""

import json
import shutil
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from comorbase.demo.registry import DEFAULT_PERSONS, write_registry
from comorbase.demo.study import write_study
from comorbase.errors import UserError
from comorbase.study.file import STUDY_FILE

_MARK = "truth/demo.json"
_UNFINISHED = ".unfinished-demo"


def prepare(folder: Path, persons: int | None, seed: int | None, quick: bool) -> Path:
    """The study file of a demo in this folder. One that is already there is kept, with any edits."""
    console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
    try:
        if (folder / _MARK).is_file():
            _check_same(folder, persons, seed)
            console.print(f"{folder} already holds the demo. Keeping its data and its study file.")
        else:
            _write(folder, DEFAULT_PERSONS if persons is None else persons, 1 if seed is None else seed, console)
        return folder / STUDY_FILE if (folder / STUDY_FILE).exists() else write_study(folder, quick)
    except OSError as error:
        raise UserError(f"Cannot write the demo to {folder}: {error.strerror or error}. Give another folder.") from None


def _check_same(folder: Path, persons: int | None, seed: int | None) -> None:
    try:
        there = json.loads((folder / _MARK).read_text(encoding="utf-8"))
        there_persons, there_seed = there["persons"], there["seed"]
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{folder} holds files that are not the demo's. Give a new or empty folder.") from None
    if persons not in (None, there_persons) or seed not in (None, there_seed):
        raise UserError(
            f"{folder} holds another demo ({there_persons:,} persons, seed {there_seed}). "
            "Give a new folder, or delete that one first."
        )


def _write(folder: Path, persons: int, seed: int, console: Console) -> None:
    if folder.is_file():
        raise UserError(f"{folder} is a file. Give a new or empty folder.")
    if others := sorted(path.name for path in folder.glob("*") if path.name != _UNFINISHED):
        raise UserError(
            f"{folder} already holds {others[0]}{' and more' if others[1:] else ''}, and the demo overwrites nothing. "
            "Give a new or empty folder."
        )
    staging = folder / _UNFINISHED
    shutil.rmtree(staging, ignore_errors=True)
    try:
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("Writing a synthetic registry", total=persons)
            rows = write_registry(staging, persons, seed, progress=lambda count: bar.advance(task, count))
        (staging / _MARK).write_text(json.dumps({"persons": persons, "seed": seed}), encoding="utf-8")
        for part in ("data", "truth"):
            (staging / part).rename(folder / part)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    counts = ", ".join(f"{count:,} {table}" for table, count in rows.items())
    console.print(f"Wrote a synthetic registry to {folder / 'data'}: {counts}.")
