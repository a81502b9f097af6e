"""A cohort beside those that are like it."""

import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import declare, model, ref

declare(
    "work.cohort_families",
    "The cohorts that are like another, and those others.",
    family="VARCHAR The cohort that is written out in full.",
    cohort="VARCHAR The cohort's name in the study file.",
    changes="VARCHAR How it differs from the family's own cohort; empty for that one.",
)


@model("work.cohort_shared_risks")
def shared_risks() -> ir.Table:
    """Each variant's risk on the last of the report days that all of its family reach."""
    risks = ref("cohorts.risks").filter(_.stratum == "all").join(ref("work.cohort_families"), "cohort")
    risks = risks.mutate(reaching=_.count().over(group_by=["family", "outcome", "days"])).alias("reached")
    outcome = {"group_by": ["family", "outcome"]}
    risks = risks.mutate(most=_.reaching.max().over(**outcome)).filter(_.reaching == _.most)
    risks = risks.mutate(last=_.days.max().over(**outcome)).filter(_.days == _["last"])
    return risks.select("cohort", "outcome", "days", "incidence", "lower", "upper")


@model(
    "cohorts.variants",
    columns={
        "persons": "Persons in the cohort.",
        "entries": "Its entries.",
        "followed": "Entries followed for the outcome.",
        "days": "The last of the report days that all of the family reach.",
        "risk": "Cumulative incidence by that day.",
        "risk_lower": "Lower 95% limit of risk.",
        "risk_upper": "Upper 95% limit of risk.",
        "lower": "Lower 95% limit of rate.",
        "upper": "Upper 95% limit of rate.",
    },
)
def variants() -> ir.Table:
    """Sensitivity analyses side by side: each cohort that is like another, and that other, with each outcome."""
    families, outcomes, risks = ref("work.cohort_families"), ref("cohorts.follow_up"), ref("work.cohort_shared_risks")
    sizes = ref("cohorts.attrition").group_by("cohort").aggregate(persons=_.persons.min(), entries=_.entries.min())
    rates = ref("cohorts.rates").filter(_.stratum == "all")
    joined = families.join(sizes, "cohort").left_join(outcomes, "cohort")
    for number, table in enumerate((rates, risks)):
        same = [families.cohort == table.cohort, outcomes.outcome == table.outcome]
        joined = joined.left_join(table, same, rname=f"{{name}}_{number}")
    return joined.select(
        families,
        sizes.persons,
        sizes.entries,
        outcomes.outcome,
        outcomes.starts,
        rates.entries.name("followed"),
        *(rates[name] for name in ("events", "person_years", "rate", "lower", "upper", "design_effect")),
        risks.days,
        risk=risks.incidence,
        risk_lower=risks["lower"],
        risk_upper=risks["upper"],
        withheld=outcomes.withheld,
    )
