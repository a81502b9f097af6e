"""The thresholds and the groups that the fairness SQL reads."""

from comorbase.analyses.risk.columns import column_of
from comorbase.analyses.risk.settings import EVERYONE, Risk
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.errors import UserError
from comorbase.models.risk.groups import UNKNOWN, grouped
from comorbase.sqltext import literal

MOST_GROUPS = 50
ROUND_NUMBERS = (10, 12, 14, 16, 18, 20, 25, 30, 35, 40, 45, 50, 60, 70, 80, 90)
LADDER = sorted({n / 10**power for n in ROUND_NUMBERS for power in range(2, 8)} | {n / 20 for n in range(1, 20)})
REACH = 20
"""Thresholds run from this fraction of an event rate's odds to this multiple."""


def _odds(probability: float) -> float:
    return probability / (1 - probability)


@step("risk.define_thresholds", reads="risk.splits work.risk_targets", writes="risk.thresholds", keys="threshold")
def define_thresholds(ctx: Context[Risk]) -> None:
    """Every outcome has the same round thresholds, so that outcomes can be compared at one."""
    given = ctx.settings.threshold
    query = """
        SELECT outcome, arg_max(event_rate, split = 'train') FROM risk.splits JOIN work.risk_targets USING (outcome)
        GROUP BY outcome
    """
    rates = dict(ctx.rows(query))
    ladder = {step for step in LADDER for rate in rates.values() if 1 / REACH <= _odds(step) / _odds(rate) <= REACH}
    for outcome, rate in rates.items():
        stated = (given.get(outcome) if isinstance(given, dict) else given) or rate
        steps = sorted({stated, *ladder})
        rows = [{"step": n, "threshold": step, "stated": step == stated} for n, step in enumerate(steps, 1)]
        ctx.write("risk.thresholds", [row | {"outcome": outcome} for row in rows])


@step(
    "risk.define_groups",
    reads="work.risk_instances work.risk_splits work.risk_demographics_values core.persons",
    writes="work.risk_groups",
    keys="fairness",
)
def define_groups(ctx: Context[Risk]) -> None:
    columns = [column_of(ctx, "persons", name, "fairness") for name in ctx.settings.fairness]
    for attribute in dict.fromkeys([EVERYONE, *columns]):
        ctx.scratch("grouped", grouped(ctx.table("core.persons"), attribute))
        query = "SELECT group_name FROM grouped GROUP BY 1 ORDER BY group_name = ?, count(*) DESC, 1"
        groups = [name for (name,) in ctx.rows(query, [UNKNOWN])]
        if len(groups) > MOST_GROUPS:
            raise UserError(
                f"{ctx.study.path.name}: [risk] fairness names {attribute}, which has {len(groups):,} values among the "
                f"test persons. Name a column with at most {MOST_GROUPS} groups."
            )
        if len(groups) == 1 and attribute != EVERYONE:
            ctx.note("risk", f"Fairness by {attribute} is left out: the test persons are all in one group.")
        elif groups:
            reference = "M" if attribute == "sex" and "M" in groups else groups[0]
            query = f"SELECT *, {literal(attribute)} AS attribute, group_name = {literal(reference)} AS reference"
            ctx.write("work.risk_groups", f"{query} FROM grouped")
