"""The user's own SQL: one query per file, in a views/ folder beside the study."""

import re
from collections.abc import Collection
from dataclasses import replace
from glob import escape, glob
from os.path import expanduser
from pathlib import Path

import duckdb

from comorbase.engine.steps import Step
from comorbase.errors import UserError
from comorbase.modeling.catalog import Relation, leading_comment
from comorbase.modeling.lineage import files_named, functions_called, reads_clock, tables_read

FOLDER = "views"
SECTION = "views"
_NAME = re.compile(r"(?:([^\W\d]\w*)\.)?(\w[\w -]*)")


def view_files(study_folder: Path) -> list[Path]:
    files = (study_folder / FOLDER).rglob("*.sql")
    return sorted(file for file in files if not file.name.startswith("."))


def user_steps(study_folder: Path, taken: Collection[str]) -> list[Step]:
    """A step for each file. views/x.sql makes views.x, and views/paper.x.sql makes paper.x."""
    steps = [_step(file, study_folder, taken) for file in view_files(study_folder)]
    read = {name for step in steps for name in step.reads}
    # A view looks at the clock whenever it is queried, so the date matters only to what may store its rows.
    return [
        replace(step, daily=reads_clock(step.relation.sql))
        if step.relation and (step.relation.kind == "table" or step.name in read)
        else step
        for step in steps
    ]


def _step(file: Path, study_folder: Path, taken: Collection[str]) -> Step:
    place = file.relative_to(study_folder).as_posix()
    match = _NAME.fullmatch(file.stem.lower())
    if match is None:
        raise UserError(f"{place}: name the file view.sql or schema.view.sql, with letters, digits and _.")
    name = f"{match[1] or FOLDER}.{match[2]}"
    if name in taken:
        raise UserError(f"{place}: comorbase makes {name} itself. Rename the file.")
    sql = _query(file, place)
    comment = leading_comment(sql)
    try:
        patterns = [Path(escape(str(study_folder)), expanduser(text)) for text in files_named(sql)]
    except duckdb.Error as error:
        raise UserError(f"{place}: {error}") from None
    files = sorted({Path(path) for pattern in patterns for path in glob(str(pattern), recursive=True)})
    relation = Relation(
        name=name,
        kind="table" if patterns or "stored" in map(str.lower, comment) else "view",
        description=" ".join(line for line in comment if line and line.lower() != "stored") or f"Defined in {place}.",
        sql=sql,
        reads=tuple(read.lower() if "." in read else f"main.{read.lower()}" for read in tables_read(sql)),
        origin=place,
    )
    return replace(Step.of(relation), files=files, calls=functions_called(sql), section=SECTION)


def _query(file: Path, place: str) -> str:
    try:
        text = file.read_text(encoding="utf-8-sig")
        statements = duckdb.extract_statements(text)
    except UnicodeDecodeError:
        raise UserError(f"{place} is not UTF-8 text. Save it as UTF-8.") from None
    except duckdb.Error as error:
        raise UserError(f"{place}: {error}") from None
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise UserError(f"{place} must hold one SELECT and nothing else. The view takes its name from the file.")
    raw = text.encode()
    ends = [at for at, kind in duckdb.tokenize(text) if kind == duckdb.token_type.operator and raw[at : at + 1] == b";"]
    return raw[: min(ends, default=len(raw))].decode().strip()
