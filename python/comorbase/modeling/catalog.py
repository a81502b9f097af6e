"""The checked-in SQL: one file per view or table, headed by its version, lineage and comments."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from comorbase.assets import SQL

HAND_WRITTEN = ("macros", "presets")


class Column(NamedTuple):
    name: str
    type: str
    comment: str


@dataclass(frozen=True)
class Relation:
    """A view, table or macro of the warehouse. A table with no SQL is filled by a Python step."""

    name: str
    kind: Literal["view", "table", "macro"]
    description: str
    columns: tuple[Column, ...] = ()
    sql: str = ""
    reads: tuple[str, ...] = ()
    version: int | None = field(default=None, compare=False)
    origin: str = ""
    portable: bool = False
    keys: tuple[str, ...] = ()
    """The columns of a settings table that are keys of its analysis's section."""

    @property
    def schema(self) -> str:
        return self.name.partition(".")[0]

    @property
    def analysis(self) -> str:
        """The folder of models/ that defines it."""
        return self.origin.split("/")[1]

    @property
    def path(self) -> Path:
        return SQL / self.schema / f"{self.name.partition('.')[2]}.sql"


_TITLE = re.compile(r"-- (\S+): (portable )?(view|table), version (\d+), compiled from (\S+)")
_COLUMN = re.compile(r"--   (\S+) \[(.+?)\] (.*)")
_READS, _KEYS = "-- Reads: ", "-- Keys: "


def render(relation: Relation) -> str:
    """The text of a relation's file."""
    kind = f"portable {relation.kind}" if relation.portable else relation.kind
    lines = [f"-- {relation.name}: {kind}, version {relation.version}, compiled from {relation.origin}"]
    lines.append(f"-- {relation.description}")
    lines += [label + ", ".join(names) for label, names in ((_READS, relation.reads), (_KEYS, relation.keys)) if names]
    lines += [f"--   {column.name} [{column.type}] {column.comment}" for column in relation.columns]
    return "\n".join(lines) + "\n\n" + (relation.sql or _FILLED) + "\n"


_FILLED = "-- A Python step fills this table."


def parse(text: str) -> Relation:
    """The inverse of render."""
    header, _, body = text.partition("\n\n")
    title, description, *rest = header.split("\n")
    match = _TITLE.fullmatch(title)
    if match is None:
        raise ValueError(f"not a compiled model: {title}")
    name, portable, kind, version, origin = match.groups()

    def listed(label: str) -> tuple[str, ...]:
        return tuple(name for line in rest if line.startswith(label) for name in line.removeprefix(label).split(", "))

    return Relation(
        name=name,
        kind="view" if kind == "view" else "table",
        description=description.removeprefix("-- "),
        columns=tuple(Column(*found.groups()) for found in map(_COLUMN.fullmatch, rest) if found),
        sql=body.strip().removeprefix(_FILLED),
        reads=listed(_READS),
        keys=listed(_KEYS),
        version=int(version),
        origin=origin,
        portable=bool(portable),
    )


@cache
def catalog() -> dict[str, Relation]:
    """Every fixed view and table, by name."""
    files = sorted(path for path in SQL.glob("*/*.sql") if path.parent.name not in HAND_WRITTEN)
    relations = (parse(path.read_text(encoding="utf-8")) for path in files)
    return {relation.name: relation for relation in relations}


def leading_comment(text: str) -> list[str]:
    """The lines of the comment that a SQL file starts with."""
    match = re.match(r"(\s*--.*)+", text)
    return [line.strip().removeprefix("--").strip() for line in match.group().splitlines()] if match else []


def macros() -> list[Relation]:
    """The hand-written macros. Each file is named after its macro."""
    found = []
    for path in sorted((SQL / "macros").glob("*.sql")):
        text = path.read_text(encoding="utf-8").strip()
        description = " ".join(filter(None, leading_comment(text)))
        found.append(Relation(path.stem, "macro", description, sql=text, origin=f"sql/macros/{path.name}"))
    return found


def seen_through(names: Iterable[str], relations: Mapping[str, Relation]) -> set[str]:
    """These relations and, for the views among them, what they read."""
    seen, todo = set(), list(names)
    while todo:
        if (name := todo.pop()) not in seen:
            seen.add(name)
            if name in relations and relations[name].kind == "view":
                todo += relations[name].reads
    return seen


def own_inputs(model: Relation, relations: Mapping[str, Relation]) -> list[str]:
    """The tables behind a model, other than the registry's. A stored model must be empty if they all are."""
    behind = (name for name in seen_through(model.reads, relations) if not name.startswith("store."))
    return [name for name in behind if name not in relations or relations[name].kind != "view"]
