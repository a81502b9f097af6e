"""Record what defines the models' instances, outcomes and features, in a form that can travel without the study."""

import json
from typing import Any

from pydantic import BaseModel

from comorbase.analyses.cohorts.settings import Cohort
from comorbase.analyses.risk.plan import with_definition
from comorbase.analyses.risk.settings import Risk
from comorbase.codes.spec import LIST_SYSTEMS, CodeTable
from comorbase.codes.tables import read_list
from comorbase.engine.context import Context
from comorbase.engine.steps import step

TRAVELS = """cohort outcomes population start anchor instances observation_months buffer_months target_months
    target_days step_months history_years conditions columns stay_columns fairness epsilon"""


def _written_out(table: CodeTable) -> Any:
    """A list from a file, with the file's entries in its place."""
    entries = {system: list(given) for system in LIST_SYSTEMS if (given := getattr(table, system)) is not None}
    rows = (
        [(entry, system or table.system) for entry, _, system in read_list(table.file, table.column, "[risk]")]
        if table.file
        else []
    )
    plain = [entry for entry, system in rows if system is None]
    for entry, system in rows:
        if system:
            entries.setdefault(system, []).append(entry)
    return {system: own + plain for system, own in entries.items()} or plain


def _plain(value: Any) -> Any:
    """Settings as the study file gave them."""
    if isinstance(value, CodeTable):
        return _written_out(value)
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        return {fields[key].alias or key: _plain(getattr(value, key)) for key in sorted(value.model_fields_set)}
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    return [_plain(inner) for inner in value] if isinstance(value, list | tuple) else value


@step(
    "risk.record_definition",
    writes="work.risk_definition",
    keys=[TRAVELS, "min_persons study.codes"],
    adapt=with_definition,
)
def record_definition(ctx: Context[Risk]) -> None:
    risk = {key: _plain(value) for key in TRAVELS.split() if (value := getattr(ctx.settings, key)) is not None}
    if "target_days" in risk:
        del risk["target_months"]
    cohort, rules = ctx.study.cohorts.get(risk["cohort"]), None
    if cohort and not cohort.entry.table:  # a table of entries is persons' data
        given = {key: value for key, value in vars(cohort).items() if value != Cohort.model_fields[key].default}
        rules = _plain(given)
    found = {"risk": risk, "cohort": rules, "built_in": cohort is None, "codes": _plain(ctx.study.codes)}
    found["min_persons"] = ctx.settings.min_persons
    ctx.write("work.risk_definition", [{"definition": json.dumps(found, default=str)}])
