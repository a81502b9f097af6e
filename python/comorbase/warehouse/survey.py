"""Which steps must run, and why."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import duckdb

from comorbase.sqltext import qualified, quote
from comorbase.study import Study
from comorbase.warehouse import graph
from comorbase.warehouse.context import PUBLISHED
from comorbase.warehouse.database import Connection, content_digest
from comorbase.warehouse.fingerprints import FileHashes, Fingerprint, fingerprint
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
        self._chosen = graph.selected(self.steps, self.select) if self.select else {s.name for s in self.steps}
        self._needed = graph.with_upstream(self.steps, self._chosen)

    def fingerprint(self, step: Step, digests: dict[str, str], con: Connection) -> Fingerprint:
        inputs = {name: digests.get(name) or _hand_made(con, name) for name in step.reads}
        found = fingerprint(step, inputs, self.study.folder, self.hashes)
        return replace(found, code=f"{found.code} on {self.study.engine}") if step.portable else found

    def finished(self, step: Step, now: Fingerprint) -> tuple[str, Record] | None:
        """An earlier result that stands for this step, with the database that holds it."""
        for database, records in () if step.volatile else self.records.items():
            if step.name in records and records[step.name].fingerprint == now:
                return database, records[step.name]
        old = self.published.get(step.name)
        if old and step.name not in self._chosen:
            # New code or inputs always apply: results of different data never stand side by side.
            then = old.fingerprint
            if replace(now, settings=then.settings, files=then.files) == then:
                self.held[step.name] = step
                return PUBLISHED, old
        return None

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
        gone = self.published.keys() - {step.name for step in self.steps}
        stale += [Stale(name, "it is no longer part of the study", True) for name in sorted(gone) if _made(self, name)]
        return stale, useful


def _made(survey: Survey, step: str) -> bool:
    """Whether a step that is gone made anything: the stand-in for an empty table is not worth a mention."""
    return any(output.rows != 0 or output.relation.sql for output in survey.published[step].outputs)


def digests_of(step: Step, record: Record) -> dict[str, str]:
    absent = SKIPPED if record.skipped else "absent"
    return dict.fromkeys(step.writes, absent) | {output.relation.name: output.digest for output in record.outputs}


def _hand_made(con: Connection, name: str) -> str:
    """The digest of a table that no step makes."""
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
