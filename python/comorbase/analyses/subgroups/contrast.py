"""Test each cluster against the rest of its index disease, from the counts and rank sums that SQL made."""

import pandas as pd

from comorbase.analyses.subgroups.settings import Subgroups
from comorbase.engine.context import Context
from comorbase.engine.steps import Skip, step
from comorbase.udf.contrasts import mann_whitney, odds_ratios, van_elteren
from comorbase.udf.multiple_testing import benjamini_hochberg


@step("subgroups.contrast", reads="work.subgroup_cells", writes="subgroups.contingency", keys="fdr")
def traits(ctx: Context[Subgroups]) -> None:
    t = ctx.frame("SELECT * FROM work.subgroup_cells ORDER BY index_code, method, cluster, kind, variable")
    t = t.assign(
        prevalence=t.cluster_with / (t.cluster_with + t.cluster_without),
        rest_prevalence=t.rest_with / (t.rest_with + t.rest_without),
        **odds_ratios(t.cluster_with, t.cluster_without, t.rest_with, t.rest_without),
    )
    _write(ctx, "subgroups.contingency", t)


@step(
    "subgroups.contrast_labs",
    reads=[
        "work.subgroup_rank_sums work.subgroup_stratified_sums work.subgroup_lab_tests",
        "settings.subgroups subgroups.members store.labs",
    ],
    writes="subgroups.labs",
    keys="fdr lab_tests adjust_labs",
)
def labs(ctx: Context[Subgroups]) -> None:
    if not ctx.rows("SELECT 1 FROM subgroups.members LIMIT 1"):
        return
    if reason := _why_no_labs(ctx):
        raise Skip(f"Lab values are not compared: {reason}.")
    query = """SELECT * FROM work.subgroup_rank_sums
        JOIN work.subgroup_stratified_sums USING (index_code, method, cluster, test, unit)
        ORDER BY index_code, method, cluster, test, unit"""
    t = ctx.frame(query)
    crude = mann_whitney(t.u_statistic, t.cluster_persons, t.rest_persons, t.pop("ties"))
    adjusted = van_elteren(t.pop("score"), t.pop("variance"), t.pop("weight"))
    if not ctx.settings.adjust_labs:
        t, adjusted = t.assign(adjusted_for="nothing"), crude
    _write(ctx, "subgroups.labs", t.assign(**adjusted, **{f"crude_{name}": crude[name] for name in crude}))


def _why_no_labs(ctx: Context[Subgroups]) -> str | None:
    if not ctx.settings.lab_tests:
        return "[subgroups] lab_tests is 0"
    reasons = {
        "settings.subgroups WHERE dated": "the source has no dates",
        "store.labs": "the source has no lab results",
        "work.subgroup_lab_tests": "no lab result lies within [subgroups] lab_window_months of an index date",
    }
    return next((reason for rows, reason in reasons.items() if not ctx.rows(f"SELECT 1 FROM {rows} LIMIT 1")), None)


def _write(ctx: Context, name: str, tests: pd.DataFrame) -> None:
    """Each method's tests are one family, across all index diseases."""
    if not tests.empty:
        q_values = tests.dropna(subset="p_value").groupby("method").p_value.transform(benjamini_hochberg)
        q_values = q_values.reindex(tests.index)
        ctx.write(name, tests.assign(q_value=q_values, significant=q_values < ctx.settings.fdr))
