"""Start a build from a copy of the published file, so that the tables that stay as they are need not be written again.

The copy's free blocks still hold what was deleted from it. So it serves only while the registry stays as it is: after a
new delivery or an opt-out, the file is written afresh, and keeps no byte of the persons who are gone.
"""

import shutil
from pathlib import Path

from comorbase.engine import empty_warehouse
from comorbase.engine.context import PUBLISHED
from comorbase.engine.planning import Plan
from comorbase.engine.records import Record
from comorbase.engine.users import hand_made
from comorbase.engine.workspace import Workspace
from comorbase.modeling.catalog import catalog
from comorbase.sqltext import qualified
from comorbase.warehouse import database
from comorbase.warehouse.database import Connection

MOST_FREE = 0.25
"""The share of free blocks above which the file is written afresh, so that it does not grow without bound."""


def standing(con: Connection, plan: Plan, workspace: Workspace) -> dict[str, Record]:
    """The published steps that a copy would keep; none if the build must start from an empty file."""
    if plan.provenance.settings.get("layout") != empty_warehouse.layout() or workspace.written_since_checked():
        return {}
    stale = {item.step for item in plan.stale(con)[0]}
    steps = [step for step in plan.steps if step.name in plan.published and step.name not in stale]
    query = "SELECT free_blocks / total_blocks FROM pragma_database_size() WHERE database_name = ?"
    [(free,)] = con.execute(query, [PUBLISHED]).fetchall()
    ours = {name.partition(".")[0] for step in plan.steps for name in step.writes if "." in name}
    if free > MOST_FREE or ours & hand_made.schemas(con) or not any(step.section == "source" for step in steps):
        return {}
    # A user's query may read, through a macro, what its fingerprint does not show.
    return {step.name: plan.published[step.name] for step in steps if step.section != "views"}


def copy(warehouse: Path, target: Path) -> None:
    """A refresh that is killed meanwhile leaves nothing that the next one would take for a build."""
    shutil.copyfile(warehouse, target.with_suffix(".part")).replace(target)


def clear(con: Connection, plan: Plan, kept: dict[str, Record]) -> None:
    """Leave in the copy only these steps' results, the empty fixed relations, and what was made by hand."""
    outputs = [output for name, record in plan.published.items() if name not in kept for output in record.outputs]
    filled = [output.relation.name for output in outputs if output.rows and output.relation.name in catalog()]
    with database.transaction(con):
        for name in [*filled, *(name for name in catalog() if name.startswith("meta."))]:
            con.execute(f"TRUNCATE {qualified(name)}")
        for output in outputs:
            if output.relation.name not in catalog():
                database.drop(con, output.relation)
    con.execute("CHECKPOINT")
