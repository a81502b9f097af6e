"""Rates and curves of every outcome, from counts of entries by day and status."""

import numpy as np
import pandas as pd

from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.models.cohorts import outcomes as outcomes_sql
from comorbase.udf.survival import (
    CENSORED,
    COMPETING,
    EVENT,
    Curves,
    cumulative_incidence,
    kaplan_meier,
    poisson_limits,
)

_GROUP = ["cohort", "outcome", "stratum"]


@step(
    "cohorts.summarise",
    reads="cohorts.outcomes cohorts.members store.persons",
    writes="cohorts.rates cohorts.survival cohorts.incidence cohorts.risks",
    keys="strata report_days",
)
def summarise(ctx: Context) -> None:
    rows = outcomes_sql.by_stratum({name: cohort.strata for name, cohort in ctx.study.cohorts.items()})
    exits = ctx.frame(outcomes_sql.exits(rows))
    if exits.empty:
        return
    rates = ctx.frame(outcomes_sql.totals(rows).order_by(*_GROUP))
    years = rates.person_years.where(rates.person_years > 0)
    lower, upper = poisson_limits(rates.events)
    ctx.write("cohorts.rates", rates.assign(rate=rates.events / years, lower=lower / years, upper=upper / years))

    groups = rates[_GROUP]
    exits = exits.merge(groups.assign(group=np.arange(len(groups))))
    exits["status"] = exits.status.map({"censored": CENSORED, "event": EVENT, "death": COMPETING})

    def write(table: str, curves: Curves) -> None:
        frame = pd.DataFrame(curves).rename(columns={"competing": "deaths"})
        ctx.write(table, frame.join(groups, on="group").drop(columns="group"))

    write("cohorts.survival", kaplan_meier(exits.days, exits.status == EVENT, exits.group, count=exits.entries))
    write("cohorts.incidence", cumulative_incidence(exits.days, exits.status, exits.group, count=exits.entries))
    for name, own in exits.groupby("cohort"):
        at = ctx.study.cohorts[str(name)].report_days
        write("cohorts.risks", cumulative_incidence(own.days, own.status, own.group, count=own.entries, at=at))
