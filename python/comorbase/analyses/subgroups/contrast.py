"""Test each cluster against the rest of its index disease, from the counts and rank sums that SQL made."""

import pandas as pd

from comorbase.analyses.subgroups.plan import LAB_KEYS
from comorbase.study.subgroups import Subgroups
from comorbase.udf.contrasts import mann_whitney, odds_ratios
from comorbase.udf.multiple_testing import benjamini_hochberg
from comorbase.warehouse.context import Context


def _options(ctx: Context) -> Subgroups:
    assert ctx.study.subgroups is not None
    return ctx.study.subgroups


def choose_labs(ctx: Context) -> None:
    ctx.write("settings.subgroup_labs", [_options(ctx).model_dump(include=LAB_KEYS)])


def traits(ctx: Context) -> None:
    t = ctx.frame("SELECT * FROM work.subgroup_cells ORDER BY index_code, method, cluster, kind, variable")
    t = t.assign(
        prevalence=t.cluster_with / (t.cluster_with + t.cluster_without),
        rest_prevalence=t.rest_with / (t.rest_with + t.rest_without),
        **odds_ratios(t.cluster_with, t.cluster_without, t.rest_with, t.rest_without),
    )
    _write(ctx, "subgroups.contingency", t)


def labs(ctx: Context) -> None:
    t = ctx.frame("SELECT * FROM work.subgroup_rank_sums ORDER BY index_code, method, cluster, test, unit")
    if t.empty and _options(ctx).lab_tests and ctx.rows("SELECT 1 FROM subgroups.structure LIMIT 1"):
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
        ctx.write(name, tests.assign(q_value=q_values, significant=q_values < _options(ctx).fdr))
