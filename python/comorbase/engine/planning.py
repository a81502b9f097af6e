"""Which steps must run, and why."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from comorbase.engine import edits, graph
from comorbase.engine.context import PUBLISHED
from comorbase.engine.fingerprints import FileHashes, Fingerprint, fingerprint, plain, relative
from comorbase.engine.provenance import Provenance, differences, installed, spelled
from comorbase.engine.records import SKIPPED, Record
from comorbase.engine.selection import LEFT_OUT, Selection
from comorbase.engine.steps import Step
from comorbase.engine.users import hand_made
from comorbase.readers.paths import files_of
from comorbase.study import Study
from comorbase.warehouse.database import Connection


@dataclass(frozen=True)
class Stale:
    step: str
    reason: str
    certain: bool
    """False for a step whose result changes only if the rows that it reads turn out to."""


@dataclass
class Plan:
    """The steps of a study beside the records of earlier builds."""

    study: Study
    steps: list[Step]
    hashes: FileHashes
    records: dict[str, dict[str, Record]]
    """By attached database, then by step."""
    provenance: Provenance = field(default_factory=Provenance)
    select: Sequence[str] = ()
    recompute: bool = False
    """Whether to run the selected steps again if other versions of the libraries computed them."""

    def __post_init__(self) -> None:
        self.published = self.records.get(PUBLISHED, {})
        self.applied_files = {file for record in self.published.values() for file in record.fingerprint.files.items()}
        self.today = date.today()
        self._chosen = graph.selected(self.steps, self.select) if self.select else {s.name for s in self.steps}
        self._installed = installed() if self.recompute else {}
        self._outdated_runs = self.provenance.runs_unlike(self._installed)
        self._hand_made: hand_made.HandMade | None = None
        self.selection = Selection(self, self._chosen)

    def own_fingerprint(self, step: Step) -> Fingerprint:
        """All of a step's fingerprint but the rows that it reads."""
        found = fingerprint(step, {}, self.study.folder, self.hashes)
        return replace(found, code=f"{found.code} on {self.study.engine}") if step.portable else found

    def fingerprint(self, step: Step, digests: dict[str, str], con: Connection) -> Fingerprint:
        inputs = {name: digests.get(name) or _published_rows(con, name) for name in step.reads}
        if step.daily:
            inputs["today's date"] = str(self.today)
        if step.calls and self.published:
            self._hand_made = self._hand_made or hand_made.HandMade(con)
            if self._hand_made.reached_by(step.calls):
                inputs["what was made by hand"] = self._hand_made.digest(con)
        return replace(self.own_fingerprint(step), inputs=inputs)

    def outdated(self, record: Record) -> bool:
        """Whether --recompute asks for this result again."""
        return record.run_id in self._outdated_runs and record.step in self._chosen

    def opt_outs_changed(self) -> bool:
        """Whether the study names a list of opt-outs that the published warehouse was not built with."""
        opt_out = self.study.source.opt_out
        lists = files_of(opt_out) if opt_out else []
        return any(
            (relative(path, self.study.folder), self.hashes.of(path)) not in self.applied_files for path in lists
        )

    def finished(self, step: Step, now: Fingerprint) -> tuple[str, Record] | None:
        """An earlier result that stands for this step, with the database that holds it."""
        old = self.published.get(step.name)
        # New inputs always apply: results of different data never stand side by side.
        if old and step.section in self.selection.held and now.inputs == old.fingerprint.inputs:
            return PUBLISHED, old
        for database, records in () if step.volatile else self.records.items():
            if (record := records.get(step.name)) and record.fingerprint == now and not self.outdated(record):
                return database, record
        return None

    def removed(self) -> list[str]:
        """The published steps that the study has dropped. The stand-in for an empty table is not worth a mention."""
        gone = self.published.keys() - {step.name for step in self.steps}
        return sorted(name for name in gone if any(o.rows != 0 or o.relation.sql for o in self.published[name].outputs))

    def edited(self, con: Connection) -> list[Stale]:
        """The steps whose published tables or views are no longer as they made them. This reads every table."""
        found = edits.edited(con, PUBLISHED, self.published.values())
        return [Stale(step, f"{name} was edited by hand", True) for name, step in found.items()]

    def unrecorded(self) -> list[Stale]:
        """Changes that no step sees. A warehouse away from its study is protected by the [export] that it holds."""
        changed = self.provenance.settings.get("export") != plain(self.study.export, self.study.folder)
        undone = [section for section in self.provenance.held if section not in self.selection.waiting]
        return [Stale("export", "settings changed", True)] * changed + [
            Stale(section, "the changes that --select held back are undone", True) for section in undone
        ]

    def left_out(self, step: Step) -> bool:
        return step.section in self.selection.left_out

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
            elif self.outdated(old):
                others = differences(self.provenance.libraries[old.run_id], self._installed)
                stale.append(Stale(step.name, f"it was computed with {spelled(others)}", True))
            elif step.volatile:
                stale.append(Stale(step.name, "it reads from a server, whose rows may have changed", False))
            elif causes:
                stale.append(Stale(step.name, f"it depends on {causes[0]}", False))
            else:
                changed = [name for name in now.inputs if now.inputs[name] != old.fingerprint.inputs.get(name)]
                stale.append(Stale(step.name, f"what it reads changed: {', '.join(changed[:4])}", True))
            if not found:
                waiting |= dict.fromkeys(step.writes, step.name if stale[-1].certain or not causes else causes[0])
        stale += [Stale(name, "it is no longer part of the study", True) for name in self.removed()]
        return stale, useful


def digests_of(step: Step, record: Record) -> dict[str, str]:
    absent = SKIPPED if record.skipped else "absent"
    return dict.fromkeys(step.writes, absent) | {output.relation.name: output.digest for output in record.outputs}


def _published_rows(con: Connection, name: str) -> str:
    """The digest of a table as it is in the published file."""
    return "meta" if name.startswith("meta.") else edits.rows_digest(con, PUBLISHED, name)


def worth_telling(stale: Iterable[Stale], steps: Sequence[Step]) -> list[Stale]:
    """Python steps, and the user's own SQL. The fixed views follow from those, unless the change began with them."""
    stale = list(stale)
    fixed = {step.name for step in steps if not step.section}
    own, certain = [item for item in stale if item.step not in fixed], [item for item in stale if item.certain]
    return own if any(item.certain for item in own) else [*certain, *own]
