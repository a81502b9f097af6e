"""What happened after each cohort entry: time and status, rates and curves."""

from collections.abc import Sequence

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import declare, ref
from comorbase.models.cohorts.events import one_of

OUTCOME = {
    "cohort": "VARCHAR The cohort's name in the study file.",
    "outcome": "VARCHAR The outcome's name in the study file.",
}
STRATUM = {**OUTCOME, "stratum": "VARCHAR all, or one level of the cohort's strata, such as sex F or age 65-74."}
DAY = {
    **STRATUM,
    "days": "INTEGER Days since follow-up started.",
    "at_risk": "BIGINT Entries still followed and free of the outcome at the start of this day.",
    "events": "BIGINT Entries with the outcome after the row before, up to and including this day.",
}
INCIDENCE = {
    **DAY,
    "deaths": "BIGINT Entries that ended in death without the outcome, over the same days.",
    "censored": "BIGINT Entries whose follow-up ended with neither, over the same days.",
    "incidence": "DOUBLE Probability of the outcome by the end of this day, with death competing (Aalen-Johansen).",
    "lower": "DOUBLE Lower 95% limit of incidence.",
    "upper": "DOUBLE Upper 95% limit of incidence.",
}

declare(
    "cohorts.outcomes",
    "Time and status of each outcome, for each entry that is followed for it.",
    **OUTCOME,
    entry_key="INTEGER The entry's number in cohorts.members.",
    person_id="VARCHAR The person's id, exactly as given.",
    index_date="DATE Day of the entry event; null where the calendar is order or none.",
    start_date="DATE Day 0 of follow-up: the index date or discharge (see cohorts.follow_up), plus any landmark.",
    days="INTEGER Days from start_date to the event, death or censoring; null where the calendar has no dates.",
    status="VARCHAR event, death (without the event) or censored. Where death is the outcome, it is the event.",
    prior_event="BOOLEAN Whether the event was recorded by start_date or in the index stay.",
)

declare(
    "cohorts.follow_up",
    "One row per outcome that the study names: how it is followed, and why it has no rates or curves if it has none.",
    **OUTCOME,
    definition="VARCHAR What is waited for.",
    starts="VARCHAR Day 0 of follow-up, in words.",
    ends="VARCHAR What ends follow-up without the outcome, whichever comes first.",
    followed="BOOLEAN Whether cohorts.outcomes holds the outcome.",
    withheld="VARCHAR Why there are no rates, risks or curves, and what would give them; null if there are.",
)

declare(
    "cohorts.strata",
    "The stratum of each entry, for each of its cohort's strata.",
    cohort=OUTCOME["cohort"],
    entry_key="INTEGER The entry's number in cohorts.members.",
    variable="VARCHAR What the stratum is formed by.",
    stratum="VARCHAR The variable and its level, such as sex F or age 65-74.",
)

declare(
    "cohorts.rates",
    "Events per person-year. Each entry counts until its first event.",
    **STRATUM,
    persons="BIGINT Persons followed.",
    entries="BIGINT Entries followed.",
    events="BIGINT Entries that ended in the outcome.",
    deaths="BIGINT Entries that ended in death without the outcome.",
    person_years="DOUBLE Time at risk, in years of 365.25 days.",
    rate="DOUBLE Events per person-year; null with no time at risk.",
    lower="DOUBLE Lower 95% limit of rate: exact Poisson, for the events over the design effect.",
    upper="DOUBLE Upper 95% limit of rate.",
    design_effect="DOUBLE How many times the variance exceeds Poisson's, as persons enter repeatedly; 1 if none does.",
)

declare(
    "cohorts.survival",
    "Kaplan-Meier curves. Death censors any other outcome here, so read that outcome's risk from cohorts.incidence.",
    **DAY,
    censored="BIGINT Entries whose follow-up ended without the outcome, by death too, over the same days.",
    survival="DOUBLE Probability of being free of the outcome at the end of this day.",
    lower="DOUBLE Lower 95% limit of survival.",
    upper="DOUBLE Upper 95% limit of survival.",
)

declare("cohorts.incidence", "Cumulative incidence curves, with death as a competing risk.", **INCIDENCE)

declare("cohorts.risks", "Cumulative incidence at the cohort's report_days, as far as follow-up reaches.", **INCIDENCE)


def by_stratum() -> ir.Table:
    """The rows of cohorts.outcomes that give rates, once as stratum all and once for each of their strata."""
    given = ref("cohorts.follow_up").filter(_.withheld.isnull())
    rows = ref("cohorts.outcomes").semi_join(given, ["cohort", "outcome"])
    rows = rows.join(ref("cohorts.members").select("entry_key", "person_key"), "entry_key")
    rows = rows.select("cohort", "outcome", "entry_key", "person_key", "days", "status").alias("followed")
    split = rows.join(ref("cohorts.strata").select("entry_key", "stratum"), "entry_key")
    return rows.mutate(stratum=ibis.literal("all")).union(split)


def exits(rows: ir.Table, repeated: Sequence[str]) -> ir.Table:
    """How many leave on each day, and why; person by person in the cohorts that a person enters repeatedly."""
    person = one_of(rows.cohort, repeated).ifelse(rows.person_key, -1)
    return rows.group_by("cohort", "outcome", "stratum", "days", "status", person=person).aggregate(entries=_.count())


def totals(rows: ir.Table) -> ir.Table:
    return rows.group_by("cohort", "outcome", "stratum").aggregate(
        persons=_.person_key.nunique(),
        entries=_.count(),
        events=_.count(where=_.status == "event"),
        deaths=_.count(where=_.status == "death"),
        person_years=_.days.sum() / 365.25,
    )
