"""Presets: known layouts, each a folder of sql/presets/ with one query per table and a preset.toml."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from comorbase.assets import SQL
from comorbase.errors import UserError, did_you_mean

PRESETS = SQL / "presets"


@dataclass(frozen=True)
class Input:
    """A file that a preset's queries read by name."""

    files: list[str] = field(default_factory=list)
    """Paths or patterns below the source folder, of which the first that matches is used. Default: its name."""
    columns: list[str] = field(default_factory=list)
    """Columns that it must have."""
    optional_columns: list[str] = field(default_factory=list)
    """Columns that are NULL where it lacks them."""
    optional: bool = False
    """Whether it is an empty table when there is no such file."""
    key: list[str] | None = None
    """What identifies its rows from one delivery to the next. With [], its files are always parts."""
    aliases: dict[str, list[str]] = field(default_factory=dict)
    """The other names that some deliveries give a column."""

    def names(self, column: str) -> list[str]:
        return [column, *self.aliases.get(column, [])]


@dataclass(frozen=True)
class Preset:
    name: str
    description: str
    source: dict[str, Any]
    """Defaults for keys of [source]."""
    inputs: dict[str, Input]
    queries: dict[str, str]
    files: list[Path]
    whole_numbers: list[str]
    """Patterns of the columns in which 10.0 is 10, as a data frame with gaps writes it."""
    unneeded: list[str]
    """Patterns of the files that belong to the layout, but add nothing to what the queries read."""


def preset_names() -> list[str]:
    return sorted(path.parent.name for path in PRESETS.glob("*/preset.toml"))


@cache
def load_preset(name: str) -> Preset:
    if name not in (names := preset_names()):
        raise UserError(f'there is no preset "{name}".{did_you_mean(name, names) or " Presets: " + ", ".join(names)}')
    about_file = PRESETS / name / "preset.toml"
    about = tomllib.loads(about_file.read_text(encoding="utf-8"))
    queries = sorted((PRESETS / name).glob("*.sql"))
    return Preset(
        name=name,
        description=about["description"],
        source=about.get("source", {}),
        inputs={input_name: Input(**keys) for input_name, keys in about.get("inputs", {}).items()},
        queries={path.stem: path.read_text(encoding="utf-8") for path in queries},
        files=[about_file, *queries],
        whole_numbers=about.get("whole_numbers", []),
        unneeded=about.get("unneeded", []),
    )
