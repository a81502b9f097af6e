"""Files that follow from comorbase's own code and are slow to make, kept beside the bytecode."""

import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from comorbase.warehouse.database import private_folder

FOLDERS = [Path(__file__).parent / "__pycache__", Path(os.path.expanduser("~/.cache/comorbase"))]
"""The second serves where the package is read-only."""


def kept(name: str, make: Callable[[Path], object]) -> Path:
    """The file of this name, which `make` writes if it is not there yet. The name must change with the content."""
    for folder in FOLDERS:
        with suppress(OSError):
            return _kept_in(folder, name, make)
    return _kept_in(private_folder(), name, make)


def _kept_in(folder: Path, name: str, make: Callable[[Path], object]) -> Path:
    if not os.access(folder / name, os.R_OK):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as drafts:
            make(Path(drafts, name))
            shutil.move(Path(drafts, name), folder / name)
    return folder / name
