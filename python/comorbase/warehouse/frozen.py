"""Frozen copies: the warehouse, study file and code lists behind a paper, kept read-only under a name."""

import json
from pathlib import Path

FOLDER = "frozen"
MANIFEST = "frozen.json"
WAREHOUSE = "warehouse.duckdb"


def is_frozen(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def citation(warehouse: Path) -> str | None:
    """How to cite a frozen warehouse; None for one that is not frozen."""
    if not is_frozen(warehouse.parent):
        return None
    return str(json.loads((warehouse.parent / MANIFEST).read_text(encoding="utf-8"))["citation"])


def origin(folder: Path) -> Path:
    """The study file that a copy was frozen from, if the copy has stayed in its place."""
    name = json.loads((folder / MANIFEST).read_text(encoding="utf-8")).get("study", "study.toml")
    return folder.resolve().parent.parent / Path(name).name
