"""Read and check study.toml."""

import tomllib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from pydantic import BaseModel, Field, PrivateAttr, ValidationError, create_model

from comorbase import analyses
from comorbase.codes.spec import CodeSpec
from comorbase.errors import UserError, did_you_mean
from comorbase.sections import Section, StudyPath
from comorbase.study.export import Export
from comorbase.study.source import Source
from comorbase.study.spark import Spark

STUDY_FILE = "study.toml"


class Study(Section):
    """The top of the study file. Paths are relative to the file, and an analysis runs if its section is there."""

    warehouse: StudyPath = Field(Path("warehouse.duckdb"), validate_default=True, description="The file to build.")
    seed: int = Field(1, ge=0, lt=2**31, description="Fixes every random draw.")
    engine: Literal["duckdb", "spark"] = Field("duckdb", description="What reduces the event tables.")
    threads: int | None = Field(None, ge=1, description="Cores to use. Default: all.")
    memory_limit: str | None = Field(
        None,
        pattern=r"(?i)^\d+(\.\d+)? ?[MGT]i?B$",
        description='Memory for the whole refresh, such as "4GB". SQL spills to disk to stay within it. Default: '
        "SQL gets 4 GB, or three times the size of the source's files.",
    )
    max_shrink: float = Field(
        0.2, ge=0, le=1, description="A refresh stops if a source table has lost more than this share of its rows."
    )
    source: Source = Field(description="Where the registry's files are and how to read them.")
    codes: dict[str, CodeSpec] = Field({}, description="Named code lists.")
    export: Export = Field(default_factory=lambda: Export.model_validate({}), description="Disclosure control.")
    spark: Spark = Field(default_factory=lambda: Spark.model_validate({}), description="The Spark cluster.")

    _path: Path = PrivateAttr(Path(STUDY_FILE))
    _text: str = PrivateAttr("")

    @property
    def path(self) -> Path:
        return self._path

    @property
    def folder(self) -> Path:
        return self._path.parent

    @property
    def text(self) -> str:
        return self._text

    if TYPE_CHECKING:

        def __getattr__(self, section: str) -> Any: ...


@cache
def study_class() -> type[Study]:
    """Study, with the sections that each analysis's settings add as KEYS."""
    keys = {key: field for _, settings in analyses.parts("settings") for key, field in settings.KEYS.items()}
    return create_model("Study", __base__=Study, __doc__=Study.__doc__, **keys)


def read_toml(path: str | Path) -> tuple[Path, str, dict[str, Any]]:
    """The study file at this path or in this folder, with its text and its unchecked tables."""
    file = Path(path) / STUDY_FILE if Path(path).is_dir() else Path(path)
    try:
        text = file.read_text(encoding="utf-8-sig")
        return file.absolute(), text, tomllib.loads(text)
    except FileNotFoundError:
        raise UserError(
            f"{file}: no such study file. Write one with `comorbase init PATH`, or try `comorbase demo`."
        ) from None
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text. Give the study file, saved as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        hint = " Write a Windows path with / or in 'single quotes'." if "\\" in text else ""
        raise UserError(f"{file} is not valid TOML: {error}.{hint}") from None


def load_study(path: str | Path = STUDY_FILE) -> Study:
    """The checked study. Every mistake is reported at once, with its place."""
    file, text, tables = read_toml(path)
    try:
        study = study_class().model_validate(tables, context={"folder": file.parent})
    except ValidationError as error:
        lines = dict.fromkeys(f"{file.name}: {_explain(problem, tables)}" for problem in error.errors())
        raise UserError("\n".join(lines)) from None
    study._path, study._text = file, text
    return study


def sections_in(annotation: Any) -> list[type[BaseModel]]:
    if isinstance(annotation, type) and not get_args(annotation) and issubclass(annotation, BaseModel):
        return [annotation]
    return [section for inner in get_args(annotation) for section in sections_in(inner)]


def _keys_at(place: list[str]) -> list[str]:
    """The keys that the table at this place accepts. Names chosen by the user are passed over."""
    sections: list[type[BaseModel]] = [study_class()]
    for part in place:
        fields = [section.model_fields[part] for section in sections if part in section.model_fields]
        sections = [inner for field in fields for inner in sections_in(field.annotation)] or sections
    return sorted({field.alias or key for section in sections for key, field in section.model_fields.items()})


def _place(location: tuple[int | str, ...], tables: Any) -> list[str]:
    """The part of pydantic's location that is in the file: it also names the branches of a union."""
    place = []
    for part in location:
        if isinstance(tables, dict) and part in tables:
            place.append(str(part))
            tables = tables[part]
        elif isinstance(tables, list) and isinstance(part, int) and part < len(tables):
            place.append(f"#{part + 1}")
            tables = tables[part]
    return place


def _explain(problem: Any, tables: dict[str, Any]) -> str:
    place = _place(problem["loc"], tables)

    def table(parts: list[str]) -> str:
        return f"[{'.'.join(parts)}]" if parts else "the top of the file"

    if problem["type"] == "missing":
        key = problem["loc"][-1]
        return f"{table(place)} needs {key}." if place else f"the study needs a [{key}] section."
    if problem["type"] == "extra_forbidden" and place[-1].startswith("question_"):
        number = place[-1].removeprefix("question_")
        return f"QUESTION {number} in {table(place[:-1])} is open. Answer it there, then delete the line {place[-1]}."
    if problem["type"] == "extra_forbidden":
        keys = _keys_at(place[:-1])
        advice = did_you_mean(place[-1], keys) or f" Its keys: {', '.join(keys)}."
        return f'{table(place[:-1])} has no key "{place[-1]}".{advice}'
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if problem["type"].startswith("date_"):
        message = "Write a date as year-month-day, as in 2015-12-31"
    if isinstance(problem["input"], dict) or not place:
        return f"{table(place)}: {message}."
    key = f"{table(place[:-1])} {place[-1]}" if len(place) > 1 else place[0]
    given = "" if problem["type"] == "value_error" else f" (it is {problem['input']!r})"
    return f"{key}: {message}{given}."
