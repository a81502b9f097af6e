"""Kaplan-Meier curves and Cox ratios of each cluster, from the landmark and from the index date."""

import pandas as pd

from comorbase.analyses.subgroups.settings import Subgroups
from comorbase.engine.context import Context
from comorbase.engine.steps import Skip, step
from comorbase.udf.group_hazards import group_hazards
from comorbase.udf.survival import kaplan_meier

_TIMES = """SELECT method, origin, cluster, days, event, age, sex
    FROM subgroups.survival_times JOIN subgroups.members USING (index_code, person_key)
    WHERE index_code = ? ORDER BY ALL"""


@step(
    "subgroups.follow",
    reads="subgroups.survival_times subgroups.members settings.subgroups work.coverage_end",
    writes="subgroups.survival subgroups.hazards subgroups.period_hazards",
    keys="follow_to",
)
def follow(ctx: Context[Subgroups]) -> None:
    diseases = [code for (code,) in ctx.rows("SELECT DISTINCT index_code FROM subgroups.members ORDER BY 1")]
    if not diseases:
        return
    if not ctx.rows("SELECT 1 FROM settings.subgroups WHERE dated"):
        raise Skip("Survival is left out: the source has no dates. subgroups.mortality counts the deaths.")
    if not ctx.rows("SELECT 1 FROM subgroups.survival_times WHERE event LIMIT 1"):
        raise Skip("Survival is left out: nobody with an index disease has a date of death within their coverage.")
    [(unknown,)] = ctx.rows("SELECT deaths_unknown FROM work.coverage_end")
    if unknown and ctx.settings.follow_to == "coverage":
        raise Skip(f"Survival is left out. {unknown}")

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
        ctx.note(
            "subgroups",
            f"Nobody with {', '.join(no_landmark)} is followed past the diagnosis window, so survival has no landmark. "
            "Shorten [subgroups] window_months.",
        )
