"""Test each cluster against the rest of its index disease, from the counts and rank sums that SQL made."""

import pandas as pd

from comorbase.analyses.subgroups.settings import Subgroups
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.udf.contrasts import mann_whitney, odds_ratios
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
    reads="work.subgroup_rank_sums work.subgroup_lab_tests settings.subgroups subgroups.structure",
    writes="subgroups.labs",
    keys="fdr lab_tests",
)
def labs(ctx: Context[Subgroups]) -> None:
    t = ctx.frame("SELECT * FROM work.subgroup_rank_sums ORDER BY index_code, method, cluster, test, unit")
    if t.empty and ctx.settings.lab_tests and ctx.rows("SELECT 1 FROM subgroups.structure LIMIT 1"):
        if not ctx.rows("SELECT 1 FROM settings.subgroups WHERE dated"):
            reason = "the source has no dates"
        elif not ctx.rows("SELECT 1 FROM work.subgroup_lab_tests LIMIT 1"):
            reason = "no lab result lies within [subgroups] lab_window_months of an index date"
        else:
            reason = "no test has [subgroups] lab_min_persons values both in a cluster and outside it"
        ctx.note("subgroups", f"Lab values are not compared: {reason}.")
    tests = mann_whitney(t.u_statistic, t.cluster_persons, t.rest_persons, t.ties)
    _write(ctx, "subgroups.labs", t.drop(columns="ties").assign(**tests))


def _write(ctx: Context, name: str, tests: pd.DataFrame) -> None:
    """Each method's tests are one family, across all index diseases."""
    if not tests.empty:
        q_values = tests.groupby("method").p_value.transform(benjamini_hochberg)
        ctx.write(name, tests.assign(q_value=q_values, significant=q_values < ctx.settings.fdr))
