"""The state of a warehouse: its runs, what the last one changed, and what is out of date."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from comorbase.engine import records
from comorbase.engine.build import own_skips
from comorbase.engine.opt_outs import still_held
from comorbase.engine.planning import Stale
from comorbase.engine.provenance import Provenance, differences, installed, listed, spelled
from comorbase.engine.refresh import refresh
from comorbase.engine.workspace import Workspace
from comorbase.errors import UserError
from comorbase.study.file import STUDY_FILE, load_study, read_toml
from comorbase.warehouse import frozen
from comorbase.warehouse.connection import ALIAS, connect
from comorbase.warehouse.database import Connection

QUERIES = {
    "runs": "SELECT run_id, finished, seconds, len(json_keys(timings)) AS steps FROM meta.runs "
    "ORDER BY run_id DESC LIMIT 5",
    "changes": """
        WITH last AS (SELECT max(run_id) AS run FROM meta.runs)
        SELECT measure, subject, coalesce(sum(size) FILTER (run_id < run), 0) AS before,
            coalesce(sum(size) FILTER (run_id = run), 0) AS now
        FROM meta.size_history, last WHERE run > 1 AND run_id >= run - 1
        GROUP BY measure, subject HAVING before <> now ORDER BY measure, subject""",
    "redefined": """
        SELECT name, version FROM meta.view_history
        WHERE run_id = (SELECT max(run_id) FROM meta.runs) AND run_id > 1 ORDER BY name""",
    "rejects": "SELECT source, reason, count(*) AS rows FROM quality.rejects GROUP BY ALL "
    "ORDER BY rows DESC, source, reason",
    "notes": "SELECT subject, message FROM meta.notes",
}
LINES_SHOWN = 20

Rows = list[dict[str, Any]]


@dataclass
class Status:
    warehouse: Path
    citation: str | None = None
    """Set for a frozen copy."""
    stale: list[Stale] = field(default_factory=list)
    problem: str | None = None
    """What would stop a refresh before its first step."""
    failure: dict[str, str] | None = None
    """The last refresh, if it failed."""
    opted_out: dict[str, int] = field(default_factory=dict)
    """The frozen copies and hand-made tables that hold persons who have opted out, each with how many."""
    skipped: dict[str, str] = field(default_factory=dict)
    runs: Rows = field(default_factory=list)
    changes: Rows = field(default_factory=list)
    redefined: Rows = field(default_factory=list)
    rejects: Rows = field(default_factory=list)
    notes: Rows = field(default_factory=list)
    other_versions: Rows = field(default_factory=list)
    """The results that were computed with other versions of the libraries than those now installed."""

    @property
    def stale_results(self) -> list[Stale]:
        """A change to [export] alters no result, and exports and downloads read that section afresh."""
        return [item for item in self.stale if item.step != "export"]

    @property
    def behind(self) -> str | None:
        """One way in which the warehouse is known to be behind its study."""
        return next((f"{item.step}: {item.reason}" for item in self.stale_results if item.certain), self.problem)

    def text(self) -> str:
        state = "is stale" if self.behind else "may be behind its server" if self.stale_results else "is up to date"
        heading = self.citation or f"{self.warehouse} {state if self.runs else 'has not been built'}."
        sections = {
            "The last refresh failed": ["{time} UTC: {message}".format(**self.failure)] if self.failure else [],
            "A refresh would stop": [self.problem] if self.problem else [],
            "Persons who have opted out are still in (delete them, or the copy)": [
                f"{place}: {persons:,}" for place, persons in self.opted_out.items()
            ],
            "Stale": [f"{item.step}: {item.reason}" for item in sorted(self.stale, key=lambda s: not s.certain)],
            "Last runs": _each("{run_id}: {finished} UTC, {steps} steps in {seconds:.1f} s", self.runs),
            "Changed by the last run": _each("{measure}, {subject}: {before:,} -> {now:,}", self.changes)
            + _each("{name} is now at version {version}", self.redefined),
            "Rejected rows (see quality.rejects)": _each("{source}: {rows:,}, {reason}", self.rejects),
            "Skipped": [f"{step}: {reason}" for step, reason in self.skipped.items()],
            "Computed with other versions than those installed (see refresh --recompute)": [
                f"{spelled(row['libraries'])}: {len(row['steps'])} steps of {listed(row['sections'])}"
                for row in self.other_versions
            ],
            "Notes": _each("{subject}: {message}", self.notes),
        }
        return "\n\n".join([heading, *(_section(title, lines) for title, lines in sections.items() if lines)])


def _each(template: str, rows: Rows) -> list[str]:
    return [template.format(**row) for row in rows]


def _section(title: str, lines: list[str]) -> str:
    more = [f"and {len(lines) - LINES_SHOWN} more; --json gives all"] if len(lines) > LINES_SHOWN else []
    return "\n  ".join([f"{title}:", *lines[:LINES_SHOWN], *more])


def _rows(con: Connection, query: str) -> Rows:
    rows = con.execute(query).fetchall()
    return [dict(zip([column[0] for column in con.description], row, strict=True)) for row in rows]


def lag(study: Path) -> str | None:
    """One way in which a warehouse is behind its study. None too for a frozen copy or a warehouse alone."""
    if not (study.is_dir() or study.suffix.lower() == ".toml"):
        return None
    return read_status(study).behind


def read_status(study: str | Path = STUDY_FILE) -> Status:
    folder = read_toml(study)[0].parent
    if frozen.is_frozen(folder):
        status = Status(folder / frozen.WAREHOUSE, citation=frozen.citation(folder / frozen.WAREHOUSE))
    else:
        status = Status((loaded := load_study(study)).warehouse)
        status.failure = Workspace(status.warehouse).last_failure()
        try:
            status.stale = refresh(study, dry_run=True).stale
            status.opted_out = still_held(loaded)
        except UserError as error:
            status.problem = str(error)
    if status.warehouse.exists():
        with connect(status.warehouse, functions=False) as con:
            status.skipped = own_skips(records.load(con, ALIAS).values())
            for name, query in QUERIES.items():
                setattr(status, name, _rows(con, query))
            now = installed()
            status.other_versions = [
                {"libraries": others, "sections": software.sections, "steps": software.steps}
                for software in Provenance.of(con, ALIAS).software
                if (others := differences(software.libraries, now))
            ]
    return status
