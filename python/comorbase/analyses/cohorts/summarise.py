"""Rates and curves of every outcome, from counts of entries by day and status."""

from typing import Any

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
    design_effect,
    kaplan_meier,
    poisson_limits,
)

_GROUP = ["cohort", "outcome", "stratum"]


@step(
    "cohorts.summarise",
    reads="cohorts.outcomes cohorts.members cohorts.strata cohorts.follow_up",
    writes="cohorts.rates cohorts.survival cohorts.incidence cohorts.risks",
    keys="report_days",
)
def summarise(ctx: Context) -> None:
    rows = outcomes_sql.by_stratum()
    rates = ctx.frame(outcomes_sql.totals(rows).order_by(*_GROUP))
    if rates.empty:
        return
    repeated = sorted(set(rates.cohort[rates.entries > rates.persons]))
    groups = rates[_GROUP]
    exits = ctx.frame(outcomes_sql.exits(rows, repeated)).merge(groups.assign(group=np.arange(len(groups))))
    exits["status"] = exits.status.map({"censored": CENSORED, "event": EVENT, "death": COMPETING})
    exits = exits.sort_values(["group", "person", "days", "status"])

    effect = np.ones(len(rates))
    for group, own in exits[exits.person >= 0].groupby("group"):
        events = own.entries * (own.status == EVENT)
        effect[group] = design_effect(events, own.entries * own.days, own.person, own.entries)
    years = rates.person_years.where(rates.person_years > 0)
    lower, upper = (limit * effect / years for limit in poisson_limits(rates.events / effect))
    ctx.write("cohorts.rates", rates.assign(rate=rates.events / years, lower=lower, upper=upper, design_effect=effect))

    def write(table: str, curves: Curves) -> None:
        frame = pd.DataFrame(curves).rename(columns={"competing": "deaths"})
        ctx.write(table, frame.join(groups, on="group").drop(columns="group"))

    for name, own in exits.groupby("cohort"):
        options: dict[str, Any] = {"count": own.entries, "cluster": own.person if name in repeated else None}
        write("cohorts.survival", kaplan_meier(own.days, own.status == EVENT, own.group, **options))
        write("cohorts.incidence", cumulative_incidence(own.days, own.status, own.group, **options))
        at = ctx.study.cohorts[str(name)].report_days
        write("cohorts.risks", cumulative_incidence(own.days, own.status, own.group, at=at, **options))
