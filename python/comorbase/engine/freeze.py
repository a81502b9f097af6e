"""Make a frozen copy of a study."""

import json
import re
import shutil
import tomllib
from collections.abc import Iterator
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from comorbase.engine import publish
from comorbase.engine.context import PUBLISHED
from comorbase.engine.fingerprints import BUILT_IN, is_built_in, sha256_of
from comorbase.engine.history import without_secrets
from comorbase.engine.keys import person_files
from comorbase.engine.planning import Plan
from comorbase.engine.records import Record
from comorbase.engine.refresh import open_plan
from comorbase.engine.selection import LEFT_OUT
from comorbase.engine.users import queries
from comorbase.engine.workspace import Workspace
from comorbase.errors import UserError
from comorbase.modeling.catalog import Relation
from comorbase.study.file import STUDY_FILE, load_study
from comorbase.warehouse import database
from comorbase.warehouse.frozen import FOLDER, MANIFEST, WAREHOUSE

NO_RESULTS = ("warehouse", "threads", "memory_limit", "max_shrink", "export", "spark")
"""The keys of a study that no table depends on."""


def freeze(name: str, study: str | Path = STUDY_FILE) -> Path:
    """Copy an up-to-date warehouse and what defines it to frozen/<name> beside the study."""
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise UserError(f'"{name}" cannot name a folder. Use letters, digits, dots, hyphens and underscores.')
    loaded = load_study(study)
    target = loaded.folder / FOLDER / name
    if target.exists():
        raise UserError(f"{target} exists, and a frozen copy is never replaced. Choose another name.")
    workspace = Workspace(loaded.warehouse)
    if not workspace.warehouse.exists():
        raise UserError(f"{loaded.warehouse} does not exist. Run `comorbase refresh` first.")
    with workspace.locked(), database.open_memory() as con:
        publish.settle(workspace.warehouse)
        plan = open_plan(con, loaded, workspace)
        if edit := next(_edits(plan, con), None):
            raise UserError(
                f"The warehouse does not match the study ({edit}). "
                "Run `comorbase refresh`, or undo the change, and freeze again."
            )
        query = f"SELECT run_id, finished, inputs FROM {PUBLISHED}.meta.runs ORDER BY run_id DESC LIMIT 1"
        [run] = con.execute(query).fetchall()
        files = {path for step in plan.steps if step.section != "source" for path in step.files}
        files = {path for path in files if not is_built_in(path)} - person_files(loaded)

        draft = workspace.spill / "frozen"
        draft.mkdir(mode=0o700)
        shutil.copy(workspace.warehouse, draft / WAREHOUSE)
        (draft / STUDY_FILE).write_text(without_secrets(loaded), encoding="utf-8")
        for path in sorted(files | set(queries.view_files(loaded.folder))):
            _keep(path, loaded.folder, draft)
        _seal(draft, name, plan, *run)
        target.parent.mkdir(exist_ok=True)
        shutil.move(draft, target)
    return target


def _edits(plan: Plan, con: database.Connection) -> Iterator[str]:
    """What would make the copy misdescribe its warehouse. Newer source files and a newer comorbase would not."""
    if plan.opt_outs_changed():
        yield "the list of opt-outs has changed"
    # A newer comorbase may make other steps and settings of the very same study.
    same = _same_study(plan, con)
    for name in plan.removed():
        if not same or any(output.relation.origin.startswith("views/") for output in plan.published[name].outputs):
            yield f"{name} is no longer part of it"
    for step in (step for step in plan.steps if step.section):
        own_sql = step.section == queries.SECTION
        if step.name not in plan.published or plan.published[step.name].fingerprint == LEFT_OUT:
            if own_sql or not same:
                yield f"{step.name} has not run"
            continue
        then, now = plan.published[step.name].fingerprint, plan.own_fingerprint(step)
        own = {path: sha for path, sha in now.files.items() - plan.applied_files if not path.startswith(BUILT_IN)}
        files = then.files if step.section == "source" else then.files | own
        now = replace(then, files=files, settings=then.settings if same else now.settings)
        yield from (f"{step.name}: {change}" for change in now.own_changes(then))
        if own_sql and step.relation and not _same_query(step.relation, plan.published[step.name]):
            yield f"{step.name}: its definition changed"
    yield from (item.reason for item in plan.edited(con))


def _same_study(plan: Plan, con: database.Connection) -> bool:
    """Whether the last refresh applied, whole, a study file that asks for the same results as this one."""
    [(text,)] = con.execute(f"SELECT arg_max(study, run_id) FROM {PUBLISHED}.meta.runs").fetchall()
    then, now = (
        json.dumps({key: value for key, value in tomllib.loads(study).items() if key not in NO_RESULTS}, default=str)
        for study in (text, plan.study.text)
    )
    whole = not plan.provenance.held and all(record.fingerprint != LEFT_OUT for record in plan.published.values())
    return whole and then == now


def _same_query(relation: Relation, record: Record) -> bool:
    return [output.relation.sql for output in record.outputs] == [relation.sql]


def _keep(path: Path, study_folder: Path, draft: Path) -> None:
    """A file keeps its place relative to the study, unless it lies outside the study's folder."""
    real, home = path.resolve(), study_folder.resolve()
    outside = Path("outside", *real.parts[-2:])
    copy = draft / (real.relative_to(home) if real.is_relative_to(home) else outside)
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(path, copy)


def _seal(draft: Path, name: str, plan: Plan, run_id: int, finished: datetime, inputs: str) -> None:
    hashes, provenance = {}, plan.provenance
    for path in sorted(path for path in draft.rglob("*") if path.is_file()):
        hashes[path.relative_to(draft).as_posix()] = sha256_of(path)
    versions = provenance.versions
    manifest: dict[str, Any] = {
        "name": name,
        "study": plan.study.path.name,
        "citation": f'Frozen warehouse "{name}", refresh {run_id} of {finished:%Y-%m-%d}, built with comorbase '
        f"{versions['comorbase']}, SHA-256 {hashes[WAREHOUSE][:16]}.",
        "frozen": f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}",
        "files": hashes,
        "inputs": json.loads(inputs),
        "libraries": versions,
        "computed_with": [asdict(software) for software in provenance.software],
    }
    (draft / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    for file_name in [*hashes, MANIFEST]:
        (draft / file_name).chmod((draft / file_name).stat().st_mode & 0o444)
