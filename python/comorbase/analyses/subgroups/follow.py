"""Kaplan-Meier curves and Cox ratios of each cluster, from the landmark and, if asked, from the index date."""

import pandas as pd
from ibis import _

from comorbase.analyses.cohorts import extent
from comorbase.analyses.subgroups.plan import with_cohort_rules
from comorbase.analyses.subgroups.settings import Subgroups
from comorbase.engine.context import Context
from comorbase.engine.steps import Skip, step
from comorbase.udf.group_hazards import group_hazards
from comorbase.udf.survival import kaplan_meier

_TIMES = """SELECT method, origin, cluster, days, event, age, sex
    FROM subgroups.survival_times JOIN subgroups.members USING (index_code, person_key)
    WHERE index_code = ? ORDER BY ALL"""
_NO_LANDMARK = "followed past the diagnosis window, so survival has no landmark. Shorten [subgroups] window_months."


@step(
    "subgroups.follow",
    reads=["subgroups.survival_times subgroups.members settings.subgroups work.subgroup_follow_up", extent.READS],
    writes="subgroups.survival subgroups.hazards subgroups.period_hazards",
    keys="follow_to cohort window_months",
    adapt=with_cohort_rules,
)
def follow(ctx: Context[Subgroups]) -> None:
    diseases = [code for (code,) in ctx.rows("SELECT DISTINCT index_code FROM subgroups.members ORDER BY 1")]
    if not diseases:
        return
    if not ctx.rows("SELECT 1 FROM settings.subgroups WHERE dated"):
        raise Skip("Survival is left out: the source has no dates. subgroups.mortality counts the deaths.")
    if not ctx.rows("SELECT 1 FROM work.subgroup_follow_up WHERE death_date <= followed_to LIMIT 1"):
        raise Skip("Survival is left out: nobody with an index disease has a date of death within their coverage.")
    if (unknown := extent.unknown_end(ctx, death=True)) and ctx.settings.follow_to == "coverage":
        raise Skip(f"Survival is left out. {unknown}")
    name = ctx.settings.cohort
    if name and name in diseases and (reason := _chosen_by_the_future(ctx, name)):
        diseases.remove(name)
        if not diseases:
            raise Skip(f"Survival is left out. {reason}")
        ctx.note("subgroups", f"Survival is left out for {name}. {reason}")
    if not ctx.rows("SELECT 1 FROM subgroups.survival_times LIMIT 1"):
        raise Skip(f"Survival is left out: nobody is {_NO_LANDMARK}")

    no_landmark = []
    for done, index_code in enumerate(diseases):
        ctx.progress(done, len(diseases), index_code)
        times = ctx.frame(_TIMES, [index_code])
        no_landmark += [index_code] * (not times.origin.eq("landmark").any())
        for (method, origin), persons in times.groupby(["method", "origin"]):
            key = {"index_code": index_code, "method": method, "origin": origin}
            curves = pd.DataFrame(kaplan_meier(persons.days, persons.event, persons.cluster))
            ctx.write("subgroups.survival", curves.rename(columns={"group": "cluster"}).assign(**key))
            hazards, periods = group_hazards(persons)
            ctx.write("subgroups.hazards", hazards.assign(**key))
            if len(periods):
                ctx.write("subgroups.period_hazards", periods.assign(**key))
    if no_landmark:
        ctx.note("subgroups", f"Nobody with {', '.join(no_landmark)} is {_NO_LANDMARK}")


def _chosen_by_the_future(ctx: Context[Subgroups], name: str) -> str | None:
    """Why the cohort's members would live longer than others after the landmark, whatever their cluster."""
    cohort = ctx.study.cohorts[name]
    if cohort.hindsight:
        return f"With {cohort.hindsight}, the cohort is chosen by what happens later. Choose by what is known at entry."
    if cohort.days_ahead > ctx.settings.window_months * 365.25 / 12:
        return "The cohort's rules look past the landmark. Shorten their windows, or lengthen window_months."
    entries = ctx.table("work.subgroup_follow_up").filter(_.index_code == name)
    return extent.chosen_by_later_records(ctx, entries, cohort.entry)
