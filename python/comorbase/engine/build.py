"""Run each step into a new file, or copy its result from an earlier one."""

import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import duckdb

from comorbase.engine import records
from comorbase.engine.context import Context, commented
from comorbase.engine.fingerprints import Fingerprint, digest
from comorbase.engine.head_start import HeadStart
from comorbase.engine.planning import Plan, digests_of
from comorbase.engine.progress import Progress
from comorbase.engine.records import SKIPPED, Output, Record
from comorbase.engine.selection import LEFT_OUT
from comorbase.engine.steps import Skip, Step
from comorbase.engine.users import queries
from comorbase.engine.workspace import Workspace
from comorbase.errors import SourceChanged, UserError
from comorbase.modeling.catalog import Relation, catalog, own_inputs, seen_through
from comorbase.modeling.lineage import functions_called
from comorbase.sqltext import qualified, quote
from comorbase.warehouse import database
from comorbase.warehouse.database import Connection

if TYPE_CHECKING:
    from comorbase.engine.spark.runner import SparkEngine

WORTH_KEEPING = 0.5
"""Seconds of finished work after which it is recorded, so that a killed refresh resumes from there."""

UPSTREAM_SKIPPED = "A step that it depends on was skipped."
NOT_SELECTED = "It was not selected."


class Build:
    def __init__(
        self, con: Connection, plan: Plan, workspace: Workspace, progress: Progress, run_id: int, start: HeadStart
    ) -> None:
        self.con = con
        self.plan = plan
        self.study = plan.study
        self.workspace = workspace
        self.progress = progress
        self.run_id = run_id
        self.spark: SparkEngine | None = None
        self.start = start
        self.relations: dict[str, Relation] = {}
        self.digests: dict[str, str] = {}
        self.records: list[Record] = []
        self.ran: dict[str, float] = {}
        """Seconds taken by each step that computed something."""
        self.files: dict[str, str] = {}
        """The SHA-256 of each file behind the steps so far."""
        self._untouched: set[str] = set()
        self._saved = 0
        self._saved_at = time.monotonic()

    def seen_through(self, names: Iterable[str]) -> set[str]:
        return seen_through(names, self.relations)

    @property
    def holds_rows(self) -> bool:
        """Whether a Python step has been made. Every row of a warehouse starts with one."""
        return any(step.run for step in self.plan.steps[: len(self.records)])

    def make(self, step: Step) -> None:
        self.progress.begin(step.name, len(self.records), len(self.plan.steps))
        if step.name in self.start.standing:
            record = self.start.standing[step.name]
        elif self.plan.left_out(step):
            record = self._skipped(step, LEFT_OUT, NOT_SELECTED)
        else:
            now = self.plan.fingerprint(step, self.digests, self.con)
            found = None if self._hides_reads(step) else self.plan.finished(step, now)
            record = (found and self._reused(*found)) or self._timed(step, now)
        self._check_files(record.fingerprint)
        self.records.append(replace(record, section=step.section))
        self.digests |= digests_of(step, record)
        self.relations |= {output.relation.name: output.relation for output in record.outputs}
        if time.monotonic() - self._saved_at > WORTH_KEEPING:
            self.save()

    def _check_files(self, found: Fingerprint) -> None:
        """A file that is still being copied, or is saved between two steps, has no one content to stand for."""
        for path, sha in found.files.items():
            if self.files.setdefault(path, sha) != sha:
                raise SourceChanged(
                    f"{path} changed during the refresh. The warehouse is unchanged. Refresh again once the file is "
                    "complete."
                )

    def _hides_reads(self, step: Step) -> bool:
        """Whether a user's stored query may read rows that its text does not name, through a macro or a view made by
        hand. A copy of its old result could then hold old rows, and persons who have opted out."""
        if step.section != queries.SECTION or step.relation is None or step.relation.kind != "table":
            return False
        query = """
            SELECT lower(schema_name || '.' || table_name) FROM duckdb_tables()
            WHERE database_name = current_database() AND schema_name <> 'meta'"""
        tables = {name for (name,) in self.con.execute(query).fetchall()}
        reads = self.seen_through(step.reads)
        views = [self.relations[name] for name in reads - tables if name in self.relations]
        macros = self.con.execute("SELECT DISTINCT function_name FROM duckdb_functions() WHERE NOT internal").fetchall()
        hiding = {"query", "query_table", *(name.lower() for (name,) in macros)}
        calls = any(hiding.intersection(functions_called(view.sql)) for view in (step.relation, *views) if view.sql)
        return calls or bool(reads - tables - self.relations.keys())

    def save(self) -> None:
        records.save(self.con, self.records[self._saved :])
        self._saved, self._saved_at = len(self.records), time.monotonic()

    def _fill(self, relation: Relation, rows: str = "") -> None:
        """Make a relation from this query or its own SQL. A fixed one is there already, empty."""
        if relation.name not in catalog():
            database.create(self.con, relation, rows)
        elif relation.kind == "table" and (rows or relation.sql):
            self.con.execute(f"INSERT INTO {qualified(relation.name)} {rows or relation.sql}")
        elif relation.kind == "table":
            self._untouched.add(relation.name)

    def _undo(self, relation: Relation) -> None:
        if relation.name not in catalog():
            database.drop(self.con, relation)
        elif relation.kind == "table":
            self.con.execute(f"TRUNCATE {qualified(relation.name)}")

    def _reused(self, source: str, record: Record) -> Record | None:
        """Copy a step's result. If someone has edited its tables by hand, the step runs again instead."""
        made = []
        try:
            for output in sorted(record.outputs, key=lambda output: output.relation.kind != "table"):
                relation = output.relation
                stored = relation.kind == "table"
                if output.rows == 0 and relation.name in catalog():
                    continue
                copy = f"SELECT * FROM {quote(source)}.{qualified(relation.name)}" if stored else ""
                self._fill(relation, copy)
                made.append(relation)
                if stored and self._content(relation)[1] != output.digest.removeprefix(SKIPPED):
                    break
            else:
                return record
        except (duckdb.CatalogException, duckdb.BinderException, duckdb.ConversionException):
            pass
        for relation in made:
            self._undo(relation)
        return None

    def _timed(self, step: Step, now: Fingerprint) -> Record:
        if step.section in self.plan.selection.waiting:
            raise UserError(
                f"{step.name} has to run again, as after an edit by hand, but --select holds back changes to "
                f"[{step.section}]. Add --select {step.section}."
            )
        started = time.monotonic()
        self._check_files(now)
        record = self._sql(step, step.relation, now) if step.relation else self._python(step, now)
        if step.files:
            self._check_files(self.plan.own_fingerprint(step))
        seconds = round(time.monotonic() - started, 3)
        if step.section or (step.relation and step.relation.kind == "table" and record.outputs[0].rows):
            self.ran[step.name] = seconds
        if record.skipped and record.skipped != UPSTREAM_SKIPPED:
            self.progress.say(f"Skipped {step.name}: {record.skipped}")
        elif seconds >= WORTH_KEEPING:
            self.progress.say(f"Built {step.name} in {seconds:.1f} s")
        return replace(record, seconds=seconds, run_id=self.run_id)

    def _is_off(self, relation: Relation) -> bool:
        """Whether a stored model has nothing but the registry to work on, as when its analysis is off.

        It would come out empty, and perhaps only after a pass over the registry.
        """
        own = own_inputs(relation, self.relations) if relation.kind == "table" else []
        return bool(own) and all(self.digests.get(name, "").endswith(f"/{database.NO_ROWS}") for name in own)

    def _sql(self, step: Step, relation: Relation, now: Fingerprint) -> Record:
        if not step.section and self._is_off(relation):
            self._untouched.add(relation.name)
        elif not step.section:
            on_spark = self.spark.compute_model(relation) if self.spark and relation.portable else ""
            self._fill(relation, on_spark)
        else:
            try:
                upstream = [self.relations[name] for name in relation.reads if name in self.relations]
                with chdir(self.study.folder):  # DuckDB looks for a file here before it tries file_search_path
                    relation = replace(relation, columns=commented(self.con, relation.sql, upstream, {}))
                    database.create(self.con, relation)
            except (duckdb.OutOfMemoryException, duckdb.InterruptException):
                raise
            except duckdb.Error as error:
                raise UserError(f"{relation.origin}: {error}") from error
        return Record(step.name, now, self._outputs([relation], now.inputs))

    def _python(self, step: Step, now: Fingerprint) -> Record:
        if any(value.startswith(SKIPPED) for value in now.inputs.values()):
            return self._skipped(step, now, UPSTREAM_SKIPPED)
        declared = _declared(step)
        self.relations |= {relation.name: relation for relation in declared}
        folder = self.workspace.checkpoints / digest(step.name)
        for other in folder.glob("*"):
            if other.name != now.key:
                shutil.rmtree(other)
        context: Context[object] = Context(self, step, folder / now.key)
        run = step.function()
        try:
            with _limited(self.study.threads):
                run(context)
        except Skip as skip:
            context.close()
            for relation in declared + context.defined:
                self._undo(relation)
            return replace(self._skipped(step, now, str(skip)), notes=context.notes)
        context.close()
        return Record(step.name, now, self._outputs(declared + context.defined, self.digests), context.notes)

    def _skipped(self, step: Step, now: Fingerprint, reason: str) -> Record:
        outputs = [Output(relation, SKIPPED + self._content(relation)[1], 0) for relation in _declared(step)]
        return Record(step.name, now, outputs, skipped=reason, run_id=self.run_id)

    def _content(self, relation: Relation) -> tuple[int, str]:
        untouched = relation.name in self._untouched
        rows, content = (
            (0, database.NO_ROWS) if untouched else database.content_digest(self.con, qualified(relation.name))
        )
        return rows, f"{digest(*(column.name + column.type for column in relation.columns))[:8]}/{content}"

    def _outputs(self, relations: list[Relation], known: dict[str, str]) -> list[Output]:
        """A table is known by its rows, so a step that gives the same rows again disturbs nothing after it."""
        outputs: list[Output] = []
        known = dict(known)
        for relation in relations:
            inputs = [known.get(name, "") for name in relation.reads]
            mark = SKIPPED if any(value.startswith(SKIPPED) for value in inputs) else ""
            rows, content = (
                self._content(relation) if relation.kind == "table" else (None, digest(relation.sql, *inputs))
            )
            known[relation.name] = mark + content
            outputs.append(Output(relation, mark + content, rows))
        return outputs


def own_skips(finished: Iterable[Record]) -> dict[str, str]:
    """The steps that the data could not support, with their reasons."""
    return {r.step: r.skipped for r in finished if r.skipped and r.skipped not in (UPSTREAM_SKIPPED, NOT_SELECTED)}


def _declared(step: Step) -> list[Relation]:
    return [catalog()[name] for name in step.writes if name in catalog()]


@contextmanager
def _limited(threads: int | None) -> Iterator[None]:
    """Hold the numerical libraries to the study's threads."""
    if threads is None:
        yield
        return
    from threadpoolctl import threadpool_limits

    numba = sys.modules.get("numba")
    if numba:
        before = numba.get_num_threads()
        numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
    try:
        with threadpool_limits(threads):
            yield
    finally:
        if numba:
            numba.set_num_threads(before)
