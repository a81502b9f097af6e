"""Start a build from a copy of the published file, so that the rows that stay as they are need not be written again.

The copy's free blocks still hold what was deleted from it. So it serves only while nobody leaves the registry: after an
opt-out, or when a person has left the source, the file is written afresh and keeps no byte of those who are gone.
"""

import shutil
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from comorbase.engine import empty_warehouse
from comorbase.engine.context import PUBLISHED
from comorbase.engine.planning import Plan
from comorbase.engine.records import Record
from comorbase.engine.steps import Step
from comorbase.engine.users import hand_made
from comorbase.engine.workspace import Workspace
from comorbase.modeling.catalog import catalog
from comorbase.sqltext import qualified
from comorbase.warehouse import database
from comorbase.warehouse.database import Connection

MOST_FREE = 0.25
"""The share of free blocks above which the file is written afresh, so that it does not grow without bound."""


@dataclass(frozen=True)
class HeadStart:
    """What the copy keeps. With nothing to keep, the build starts from an empty file."""

    standing: dict[str, Record] = field(default_factory=dict)
    """The steps whose results stay as they are."""
    amending: dict[str, Step] = field(default_factory=dict)
    """The steps that run again on their old tables."""

    def __bool__(self) -> bool:
        return bool(self.standing or self.amending)


def find(con: Connection, plan: Plan, workspace: Workspace, stale: Collection[str]) -> HeadStart:
    """`stale` has every step that the published file does not have up to date."""
    if plan.provenance.settings.get("layout") != empty_warehouse.layout() or workspace.written_since_checked():
        return HeadStart()
    query = "SELECT free_blocks / total_blocks FROM pragma_database_size() WHERE database_name = ?"
    [(free,)] = con.execute(query, [PUBLISHED]).fetchall()
    ours = {name.partition(".")[0] for step in plan.steps for name in step.writes if "." in name}
    amending = {step.name: step for step in plan.steps if step.amends and step.name in stale}
    if free > MOST_FREE or ours & hand_made.schemas(con) or not all(_can_amend(plan, s) for s in amending.values()):
        return HeadStart()
    # A user's query may read, through a macro, what its fingerprint does not show.
    names = [step.name for step in plan.steps if step.name not in stale and step.section != "views"]
    return HeadStart({name: plan.published[name] for name in names if name in plan.published}, amending)


def _can_amend(plan: Plan, step: Step) -> bool:
    """Only what the same code wrote on DuckDB, and not if an unfinished refresh has the new tables already."""
    if plan.study.engine == "spark" or plan.opt_outs_changed():
        return False
    old, now = plan.published.get(step.name), plan.own_fingerprint(step)
    if old is None or old.fingerprint.code != now.code or plan.outdated(old):
        return False
    return not any(step.name in records for name, records in plan.records.items() if name != PUBLISHED)


def copy(warehouse: Path, target: Path) -> None:
    """A refresh that is killed meanwhile leaves nothing that the next one would take for a build."""
    shutil.copyfile(warehouse, target.with_suffix(".part")).replace(target)


def clear(con: Connection, plan: Plan, start: HeadStart) -> None:
    """Leave in the copy only what it keeps, the empty fixed relations, and what was made by hand."""
    amended = {name for step in start.amending.values() for name in step.amends}
    records = (record for name, record in plan.published.items() if name not in start.standing)
    outputs = [output for record in records for output in record.outputs if output.relation.name not in amended]
    filled = [output.relation.name for output in outputs if output.rows and output.relation.name in catalog()]
    with database.transaction(con):
        for name in [*filled, *(name for name in catalog() if name.startswith("meta."))]:
            con.execute(f"TRUNCATE {qualified(name)}")
        for output in outputs:
            if output.relation.name not in catalog():
                database.drop(con, output.relation)
    con.execute("CHECKPOINT")
