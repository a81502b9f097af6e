"""The reference pages, from the study file's fields, the views' comments and the commands' help."""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from comorbase.cli import application
from comorbase.engine.fingerprints import plain
from comorbase.modeling.catalog import catalog, macros
from comorbase.study import study_class
from comorbase.study.file import sections_in

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
GENERATED = "Generated from the code by `python run.py generate`."
INTERNAL = ("work", "settings")


def _row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|").replace("<", "&lt;") for cell in cells) + " |"


def _table(*heads: str) -> list[str]:
    return [_row(*heads), "|" + "---|" * len(heads)]


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if value is None or isinstance(value, BaseModel) or value in ({}, [], ()) or sections_in(field.annotation):
        return ""
    return f"`{json.dumps(plain(value, Path()))}`"


def _choices(annotation: Any) -> list[Any]:
    inner = get_args(annotation)
    return list(inner) if get_origin(annotation) is Literal else [c for part in inner for c in _choices(part)]


def _section(model: type[BaseModel], place: str, seen: dict[type[BaseModel], str]) -> Iterator[str]:
    yield from [f"## {f'[{place}]' if place else 'The top of the file'}", ""]
    yield from [" ".join((model.__doc__ or "").split()), "", *_table("Key", "Default", "Meaning")]
    below = []
    for name, field in model.model_fields.items():
        key, meaning = field.alias or name, field.description or ""
        unlisted = [json.dumps(choice) for choice in _choices(field.annotation) if str(choice) not in meaning]
        meaning += f" Values: {', '.join(map(json.dumps, _choices(field.annotation)))}." if unlisted else ""
        named = dict in (get_origin(field.annotation), *map(get_origin, get_args(field.annotation)))
        for section in sections_in(field.annotation):
            if section not in seen:
                seen[section] = ".".join(filter(None, [place, key, "NAME" * named]))
                below.append(section)
            meaning += f" Keys: see [{seen[section]}]."
        yield _row(f"`{key}`", _default(field), meaning)
    yield ""
    for section in below:
        yield from _section(section, seen[section], seen)


def study_file() -> Iterator[str]:
    yield from ["# The study file", "", f"Every key of `study.toml`. An unknown key is an error. {GENERATED}", ""]
    yield from _section(study_class(), "", {})


def views() -> Iterator[str]:
    yield from ["# Views", "", f"Every public view and table that all warehouses have. {GENERATED}", ""]
    yield "`meta.views` also lists those made for one study, such as `core.persons` and each cohort's own views."
    yield from ["The schemas `work` and `settings` are internal, and change between versions.", ""]
    public = [relation for relation in catalog().values() if relation.schema not in INTERNAL]
    for schema, relations in groupby(public, key=lambda relation: relation.schema):
        yield from [f"## {schema}", ""]
        for relation in relations:
            yield from [f"### {relation.name}", "", relation.description, "", *_table("Column", "Type", "Meaning")]
            yield from (_row(f"`{column.name}`", column.type, column.comment) for column in relation.columns)
            yield ""
    yield from ["## Macros", "", *_table("Macro", "Does")]
    yield from (_row(f"`{macro.name}`", macro.description) for macro in macros())


def commands() -> Iterator[str]:
    yield from ["# Commands", "", f"What `comorbase COMMAND --help` prints. {GENERATED}", ""]
    group: Any = typer.main.get_command(application())
    for name, command in group.commands.items():
        context = typer.Context(command, info_name=f"comorbase {name}", terminal_width=110, max_content_width=110)
        yield from [f"## {name}", "", "```text", command.get_help(context), "```", ""]


def pages() -> dict[Path, str]:
    made = {"study-file": study_file(), "views": views(), "commands": commands()}
    return {FOLDER / f"{name}.md": "\n".join(lines).strip() + "\n" for name, lines in made.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
