"""Which steps must run, and why."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import duckdb

from comorbase.ingest.paths import files_of
from comorbase.sqltext import qualified, quote
from comorbase.study import Study
from comorbase.warehouse import graph
from comorbase.warehouse.context import PUBLISHED
from comorbase.warehouse.database import Connection, content_digest
from comorbase.warehouse.fingerprints import FileHashes, Fingerprint, fingerprint, relative
from comorbase.warehouse.records import SKIPPED, Record
from comorbase.warehouse.steps import Step

LEFT_OUT = Fingerprint("left out", None, {}, {})
"""Stands for a step that --select passed over before it ever ran."""


@dataclass(frozen=True)
class Stale:
    step: str
    reason: str
    certain: bool
    """False for a step that runs only if the tables that it reads turn out to change."""


@dataclass
class Survey:
    """The steps of a study beside the records of earlier builds."""

    study: Study
    steps: list[Step]
    hashes: FileHashes
    records: dict[str, dict[str, Record]]
    """By attached database, then by step."""
    select: Sequence[str] = ()
    held: dict[str, Step] = field(default_factory=dict)
    """The steps whose changes --select leaves for later."""

    def __post_init__(self) -> None:
        self.published = self.records.get(PUBLISHED, {})
        chosen = graph.selected(self.steps, self.select) if self.select else {s.name for s in self.steps}
        self._needed = graph.with_upstream(self.steps, chosen)
        self._held_sections = self._sections_to_hold(chosen) if self.select else set()

    def own_fingerprint(self, step: Step) -> Fingerprint:
        """All of a step's fingerprint but the rows that it reads."""
        found = fingerprint(step, {}, self.study.folder, self.hashes)
        return replace(found, code=f"{found.code} on {self.study.engine}") if step.portable else found

    def fingerprint(self, step: Step, digests: dict[str, str], con: Connection) -> Fingerprint:
        inputs = {name: digests.get(name) or _published_rows(con, name) for name in step.reads}
        return replace(self.own_fingerprint(step), inputs=inputs)

    def opt_outs_changed(self) -> bool:
        """Whether the study names a list of opt-outs that the published warehouse was not built with."""
        opt_out = self.study.source.opt_out
        applied = {file for record in self.published.values() for file in record.fingerprint.files.items()}
        lists = files_of(opt_out) if opt_out else []
        return any((relative(path, self.study.folder), self.hashes.of(path)) not in applied for path in lists)

    def _sections_to_hold(self, chosen: set[str]) -> set[str]:
        """A section's steps share its settings, so it is held back whole, and only if none of them may have to run."""
        held = {step.section for step in self.steps if step.run}
        held -= {step.section for step in self.steps if step.name in chosen}
        if self.opt_outs_changed():
            held.discard("source")
        steps = [(step, self.own_fingerprint(step)) for step in self.steps if not self.left_out(step)]
        while True:
            changing: set[str] = set()
            disturbed = set()
            for step, now in steps:
                old = self.published.get(step.name)
                if (
                    old is None
                    or now.code != old.fingerprint.code
                    or changing.intersection(step.reads)
                    or (step.section not in held and (step.volatile or now.own_changes(old.fingerprint)))
                ):
                    changing.update(step.writes)
                    disturbed.add(step.section)
            if not held & disturbed:
                return held
            held -= disturbed

    def finished(self, step: Step, now: Fingerprint) -> tuple[str, Record] | None:
        """An earlier result that stands for this step, with the database that holds it."""
        old = self.published.get(step.name)
        # New inputs always apply: results of different data never stand side by side.
        if old and step.section in self._held_sections and now.inputs == old.fingerprint.inputs:
            if now != old.fingerprint:
                self.held[step.name] = step
            return PUBLISHED, old
        for database, records in () if step.volatile else self.records.items():
            if step.name in records and records[step.name].fingerprint == now:
                return database, records[step.name]
        return None

    def removed(self) -> list[str]:
        """The published steps that the study has dropped. The stand-in for an empty table is not worth a mention."""
        gone = self.published.keys() - {step.name for step in self.steps}
        return sorted(name for name in gone if any(o.rows != 0 or o.relation.sql for o in self.published[name].outputs))

    def edited(self, con: Connection) -> list[Stale]:
        """The steps whose published tables no longer hold the rows that they made. This reads every table."""
        return [
            Stale(record.step, f"{output.relation.name} was edited by hand", True)
            for record in self.published.values()
            for output in record.outputs
            if output.rows is not None and _published_rows(con, output.relation.name) != output.digest.partition("/")[2]
        ]

    def left_out(self, step: Step) -> bool:
        old = self.published.get(step.name)
        return bool(step.run) and step.name not in self._needed and (old is None or old.fingerprint == LEFT_OUT)

    def stale(self, con: Connection) -> tuple[list[Stale], set[str]]:
        """The steps that the published warehouse does not have up to date, and the databases that can supply some."""
        digests: dict[str, str] = {}
        waiting: dict[str, str] = {}
        stale: list[Stale] = []
        useful: set[str] = set()
        for step in self.steps:
            if self.left_out(step):
                if step.name in self.published:
                    digests |= digests_of(step, self.published[step.name])
                continue
            causes = [waiting[name] for name in step.reads if name in waiting]
            now = self.fingerprint(step, digests | dict.fromkeys(waiting, "unknown") if causes else digests, con)
            found = self.finished(step, now)
            if found:
                digests |= digests_of(step, found[1])
                useful.add(found[0])
            if found and found[0] == PUBLISHED:
                continue
            old = self.published.get(step.name)
            if old is None or old.fingerprint == LEFT_OUT:
                stale.append(Stale(step.name, "it has not run yet", True))
            elif changes := now.own_changes(old.fingerprint):
                stale.append(Stale(step.name, "; ".join(changes), True))
            elif step.volatile:
                stale.append(Stale(step.name, "it reads a catalog table, which may have changed", True))
            elif causes:
                stale.append(Stale(step.name, f"it depends on {causes[0]}", False))
            else:
                changed = [name for name in now.inputs if now.inputs[name] != old.fingerprint.inputs.get(name)]
                stale.append(Stale(step.name, f"what it reads changed: {', '.join(changed[:4])}", True))
            if not found:
                waiting |= dict.fromkeys(step.writes, step.name if stale[-1].certain else causes[0])
        stale += [Stale(name, "it is no longer part of the study", True) for name in self.removed()]
        return stale, useful


def digests_of(step: Step, record: Record) -> dict[str, str]:
    absent = SKIPPED if record.skipped else "absent"
    return dict.fromkeys(step.writes, absent) | {output.relation.name: output.digest for output in record.outputs}


def _published_rows(con: Connection, name: str) -> str:
    """The digest of a table as it is in the published file."""
    if name.startswith("meta."):
        return "meta"
    try:
        return content_digest(con, f"{quote(PUBLISHED)}.{qualified(name)}")[1]
    except duckdb.Error:
        return "absent"


def worth_telling(stale: Iterable[Stale], steps: Sequence[Step]) -> list[Stale]:
    """Python steps, and the user's own SQL. The fixed views follow from those, unless only they have changed."""
    stale = list(stale)
    fixed = {step.name for step in steps if not step.section}
    return [item for item in stale if item.step not in fixed] or [item for item in stale if item.certain]
