"""Bring a warehouse up to date: plan the steps, build a new file, and swap it in."""

import errno
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from comorbase.engine import empty_warehouse, graph, head_start, history, publish, records, shrinkage
from comorbase.engine.build import Build, own_skips
from comorbase.engine.context import PUBLISHED
from comorbase.engine.fingerprints import FileHashes
from comorbase.engine.head_start import HeadStart
from comorbase.engine.planning import Plan, Stale, worth_telling
from comorbase.engine.progress import Progress, open_progress
from comorbase.engine.provenance import HELD_BACK, Provenance, installed
from comorbase.engine.steps import StartAfresh, Step
from comorbase.engine.users import hand_made, queries
from comorbase.engine.workspace import Workspace
from comorbase.errors import OutOfResources, SourceChanged, UserError
from comorbase.sqltext import literal, quote
from comorbase.study import Study, load_study
from comorbase.study.file import STUDY_FILE
from comorbase.warehouse import database
from comorbase.warehouse.database import Connection
from comorbase.warehouse.frozen import is_frozen

SQL_SHARE_OF_MEMORY = 0.5
"""DuckDB's limit covers its buffers only, and the Python steps need room beside them."""

SQL_MEMORY, SQL_MEMORY_PER_BYTE = 4 * 10**9, 3
"""With no memory_limit, SQL gets the first, or the second for each byte of the source. Left to itself, DuckDB would
keep every block that it has read or written until it has most of the machine."""

SMALL_SOURCE = 50_000_000
"""Bytes of source files below which the warehouse gets small blocks, which make it about ten times smaller."""


@dataclass(frozen=True)
class Refreshed:
    """What a refresh did or, in a dry run, would do."""

    warehouse: Path
    published: bool
    """Whether a new file was put in place."""
    seconds: float
    stale: list[Stale]
    """What was out of date beforehand, and why."""
    run_id: int | None = None
    ran: dict[str, float] = field(default_factory=dict)
    """Seconds taken by each step that ran."""
    skipped: dict[str, str] = field(default_factory=dict)
    """The steps that the data could not support, with their reasons."""
    held: list[str] = field(default_factory=list)
    """The sections whose changes --select held back."""


def refresh(
    study: str | Path = STUDY_FILE,
    *,
    select: str | Sequence[str] = (),
    dry_run: bool = False,
    allow_shrink: bool = False,
    recompute: bool = False,
    quiet: bool = False,
) -> Refreshed:
    """Build or update a study's warehouse. Until it succeeds, the old warehouse stays as it is."""
    started = datetime.now(UTC)
    loaded = load_study(study)
    patterns = [select] if isinstance(select, str) else list(select)
    workspace = Workspace(loaded.warehouse)
    if is_frozen(loaded.folder):
        raise UserError(
            f"{loaded.folder} is a frozen copy and is never refreshed. Refresh the study that it came from."
        )
    publish.check_name(workspace.warehouse)
    if dry_run:
        with database.open_memory() as con:
            plan = open_plan(con, loaded, workspace, patterns, recompute)
            stale = _to_tell(con, plan, workspace, plan.stale(con)[0])
            return Refreshed(workspace.warehouse, False, _since(started), stale, held=sorted(plan.selection.waiting))
    progress = open_progress(quiet)
    with _plain_failures(workspace), workspace.locked(), database.open_memory() as holder:
        try:
            publish.settle(workspace.warehouse)
            plan = open_plan(holder, loaded, workspace, patterns, recompute)
            return _refresh(holder, plan, workspace, allow_shrink, progress, started)
        except BaseException as error:
            workspace.record_failure(str(error) or type(error).__name__)
            raise
        finally:
            progress.close()


def open_plan(
    con: Connection, study: Study, workspace: Workspace, select: Sequence[str] = (), recompute: bool = False
) -> Plan:
    """The study's steps beside the published warehouse, which this attaches to the connection."""
    found, provenance = {}, Provenance()
    if workspace.warehouse.exists():
        database.attach(con, workspace.warehouse, PUBLISHED)
        found[PUBLISHED] = records.load(con, PUBLISHED)
        provenance = Provenance.of(con, PUBLISHED) if found[PUBLISHED] else provenance
    try:
        steps = graph.build_graph(study)
    except UserError as error:
        if gone := shrinkage.vanished(study, found.get(PUBLISHED, {}).values()):
            raise SourceChanged(f"{error}\nMissing since the last refresh: {', '.join(gone[:5])}.") from None
        raise
    hashes = FileHashes(workspace.hashes)
    _hash_deliveries(hashes, steps, study.threads or os.cpu_count())
    return Plan(study, steps, hashes, found, provenance, select, recompute)


def _hash_deliveries(hashes: FileHashes, steps: Sequence[Step], threads: int | None) -> None:
    """Hash large new files side by side, and meanwhile import the step that is likely to read them."""
    for step in steps:
        if sum(map(hashes.unread_bytes, step.files)) > SMALL_SOURCE:
            with ThreadPoolExecutor(threads) as pool:
                pending = pool.map(hashes.of, step.files)
                if step.run:
                    step.function()
                list(pending)


def _to_tell(con: Connection, plan: Plan, workspace: Workspace, outdated: list[Stale]) -> list[Stale]:
    stale = worth_telling(outdated, plan.steps)
    if not stale and workspace.written_since_checked():
        stale = plan.edited(con)
    return stale or plan.unrecorded()


def _since(started: datetime) -> float:
    return round((datetime.now(UTC) - started).total_seconds(), 2)


def _refresh(
    holder: Connection, plan: Plan, workspace: Workspace, allow_shrink: bool, progress: Progress, started: datetime
) -> Refreshed:
    before = workspace.stamp()
    outdated = plan.stale(holder)[0]
    stale = _to_tell(holder, plan, workspace, outdated)
    plan.hashes.save()
    held = sorted(plan.selection.waiting)
    if not stale:
        workspace.record_checked()
        if not plan.select:
            workspace.clean()
        waiting = plan.selection.passed_over
        state = f"--select passes over {waiting}" if waiting else f"{workspace.warehouse} is up to date"
        progress.say(f"Nothing to do: {state}.")
        skipped = own_skips(plan.published.values())
        return Refreshed(workspace.warehouse, False, _since(started), [], skipped=skipped, held=held)
    libraries = installed()
    workspace.resume_under([libraries, history.last_run(holder) if PUBLISHED in plan.records else None])
    sources = _resumable(holder, plan, workspace)
    workspace.record_start()

    def built(start: HeadStart) -> Build:
        if start:
            head_start.copy(workspace.warehouse, path)
        with _open_build(path, plan, workspace) as con:
            for alias, source in sources.items():
                database.attach(con, source, alias)
            if start:
                head_start.clear(con, plan, start)
            else:
                empty_warehouse.lay_out(con)
            build = Build(con, plan, workspace, progress, history.begin(con, PUBLISHED in sources), start)
            _make_all(build, allow_shrink)
            history.finish(build, started, libraries)
            con.execute("CHECKPOINT")
        return build

    path = workspace.new_build()
    try:
        build = built(head_start.find(holder, plan, workspace, {item.step for item in outdated}))
    except StartAfresh:
        workspace.discard(path)
        workspace.empty_spill()
        build = built(HeadStart())
    publish.lock_again(workspace, before, holder)
    publish.swap(path, workspace.warehouse, holder)
    workspace.clean()
    workspace.record_checked()
    seconds = _since(started)
    for section in held:
        progress.say(f"Note on {section}: {HELD_BACK}")
    progress.say(f"Published {workspace.warehouse} in {seconds:.1f} s.")
    return Refreshed(workspace.warehouse, True, seconds, stale, build.run_id, build.ran, own_skips(build.records), held)


def _resumable(con: Connection, plan: Plan, workspace: Workspace) -> dict[str, Path]:
    """The files to copy finished steps from. Those that unfinished refreshes made of other source files are deleted,
    with their checkpoints, since they may hold persons who have opted out since."""
    files = {step.name: plan.own_fingerprint(step).files for step in plan.steps if step.files}
    leftovers = {}
    for path in workspace.builds():
        alias = f"_{path.stem}"
        with suppress(UserError, duckdb.Error):
            database.attach(con, path, alias)
            found = records.load(con, alias)
            con.execute(f"DETACH {quote(alias)}")
            if all(record.fingerprint.files == files.get(name, {}) for name, record in found.items()):
                plan.records[alias] = found
            else:
                shutil.rmtree(workspace.checkpoints, ignore_errors=True)
        leftovers[alias] = path
    useful = plan.stale(con)[1] if leftovers else set()
    for alias in leftovers.keys() - useful:
        plan.records.pop(alias, None)
        workspace.discard(leftovers.pop(alias))
    return leftovers | ({PUBLISHED: workspace.warehouse} if PUBLISHED in plan.records else {})


def _open_build(path: Path, plan: Plan, workspace: Workspace) -> Connection:
    study = plan.study
    config = database.OFFLINE | database.READABLE_BY_OLDER_CLIENTS | {"temp_directory": str(workspace.spill / "sql")}
    source_bytes = sum(entry[0] for entry in plan.hashes.used.values())
    if source_bytes < SMALL_SOURCE:
        config["default_block_size"] = 16384
    if study.threads:
        config["threads"] = study.threads
    if study.memory_limit:
        amount, unit = re.split(r"(?<=\d) ?(?=[A-Za-z])", study.memory_limit)
        config["memory_limit"] = f"{float(amount) * SQL_SHARE_OF_MEMORY}{unit}"
    con = duckdb.connect(path, config=config)
    if not study.memory_limit and not any(step.volatile for step in plan.steps):
        [(most,)] = con.execute("SELECT parse_formatted_bytes(current_setting('memory_limit'))").fetchall()
        con.execute(f"SET memory_limit = '{min(most, max(SQL_MEMORY, SQL_MEMORY_PER_BYTE * source_bytes))} bytes'")
    con.execute(f"SET enable_progress_bar = false; SET file_search_path = {literal(study.folder)}")
    return con


def _make_all(build: Build, allow_shrink: bool) -> None:
    plan, con = build.plan, build.con
    own_sql = [step for step in plan.steps if step.section == queries.SECTION]
    with ExitStack() as stack:
        if build.study.engine == "spark":
            from comorbase.engine.spark.runner import SparkEngine

            build.spark = stack.enter_context(SparkEngine(build))
        try:
            for step in plan.steps[: len(plan.steps) - len(own_sql)]:
                build.make(step)
                if graph.ROW_COUNTS in step.writes and PUBLISHED in plan.records and not allow_shrink:
                    shrinkage.check(con, plan, build.records)
            if PUBLISHED in plan.records and not build.start:
                hand_made.carry_over(con, [*build.relations, *(step.name for step in own_sql)])
            for step in own_sql:
                build.make(step)
        except BaseException:
            with suppress(duckdb.Error):
                build.save()
            raise


@contextmanager
def _plain_failures(workspace: Workspace) -> Iterator[None]:
    """Say what to do about a full disk or too little memory."""
    kept = "The warehouse is unchanged, and the next refresh resumes from the steps that finished."
    try:
        yield
    except (MemoryError, OSError, duckdb.Error, UserError) as error:
        full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        if full or re.search("No space left|not enough space|quota exceeded|File too large|max_temp_dir", str(error)):
            folder = workspace.warehouse.parent
            raise OutOfResources(f"The disk that holds {folder} is full. Free some space. {kept}") from error
        if isinstance(error, MemoryError | duckdb.OutOfMemoryException):
            raise OutOfResources(f"The memory ran out. Raise memory_limit or lower threads. {kept}") from error
        raise
