"""What happened after each cohort entry: time and status, rates and curves."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.cohorts.settings import Outcome
from comorbase.modeling.definitions import declare, ref
from comorbase.models.cohorts.rules import with_place
from comorbase.models.shared.expressions import add_days, age_band, days_between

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
    start_date="DATE Day 0 of follow-up: the index date, or discharge for a readmission, plus any landmark.",
    days="INTEGER Days from start_date to the event, death or censoring; null where the calendar has no dates.",
    status="VARCHAR event, death (without the event) or censored. Where death is the outcome, it is the event.",
    prior_event="BOOLEAN Whether the event was recorded by start_date or in the index stay.",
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
    lower="DOUBLE Lower exact Poisson 95% limit of rate.",
    upper="DOUBLE Upper exact Poisson 95% limit of rate.",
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


def covered_after_last_stay() -> ir.Table:
    """The persons whose coverage goes on after their last stay, and does not end in death."""
    last = ref("store.stays").group_by("person_key").aggregate(last_day=_.end_date.max())
    persons = ref("store.persons").join(last, "person_key")
    return persons.filter(_.observed_to > _.last_day, ~_.observed_to.identical_to(_.death_date)).select("person_key")


def _members(cohort: str) -> ir.Table:
    return ref("cohorts.members").filter(_.cohort == cohort)


def _starts(cohort: str, outcome: Outcome) -> ir.Table:
    """The cohort's entries, with day 0 of follow-up."""
    members, stays = _members(cohort), ref("store.stays")
    joined, start = members, members.index_date
    if outcome.readmission:
        joined = members.left_join(stays, "stay_key")
        start = ibis.greatest(start, stays.end_date.coalesce(start))
    carried = ("entry_key", "person_key", "person_id", "index_date", "stay_key", "index_sequence")
    start = add_days(start, outcome.landmark_days) if outcome.landmark_days else start
    entries = joined.select(*(members[column] for column in carried), start_date=start)
    # Ibis would add later joins to this one's chain, where these columns are no longer found.
    return entries.view() if outcome.readmission else entries


def first_events(cohort: str, outcome: Outcome, events: ir.Table, dated: bool) -> ir.Table:
    """For each entry with such an event at any time: the first one in follow-up, and whether one came before."""
    entries = _starts(cohort, outcome)
    if outcome.readmission or not dated:
        events = with_place(events, None)
    in_index_stay = (events.stay_key == entries.stay_key).fill_null(False)
    if dated:
        after = events.date > entries.start_date
        if outcome.readmission and not outcome.landmark_days:
            after |= (events.date == entries.start_date) & (events.place > entries.index_sequence).fill_null(False)
    else:
        after = events.place > entries.index_sequence
    pairs = entries.join(events, "person_key").select(
        entries.entry_key,
        events.date,
        later=after & ~in_index_stay,
        earlier=~after & ~in_index_stay if outcome.readmission else ~after | in_index_stay,
    )
    return pairs.group_by("entry_key").aggregate(
        event_date=_.date.min(where=_.later), later_event=_.later.any(), prior_event=_.earlier.any()
    )


def times(
    cohort: str,
    name: str,
    outcome: Outcome,
    found: ir.Table | None,
    follow_up_end: date | None,
    extra_days: int,
    dated: bool,
) -> ir.Table:
    """Time and status of each entry that is still followed on day 0.

    found is None if death alone is the outcome. Any other is followed for extra_days beyond coverage.
    """
    entries, persons = _starts(cohort, outcome), ref("store.persons")
    joined = entries.join(persons, "person_key")
    # Deaths may be known for longer than anything else is.
    limits = [days_between(entries.start_date, persons.followed_to if found is None else persons.observed_to)]
    if extra_days and found is not None:
        limits = [limits[0] + extra_days, days_between(entries.start_date, persons.death_date)]
    if follow_up_end:
        limits.append(days_between(entries.start_date, ibis.literal(follow_up_end - timedelta(days=1))))
    if outcome.max_days:
        limits.append(ibis.literal(outcome.max_days))
    never = ibis.literal(False)
    seen = {"event_date": ibis.null().cast("date"), "later_event": never, "prior_event": never}
    if found is not None:
        joined = joined.left_join(found, entries.entry_key == found.entry_key)
        seen = {column: found[column] for column in seen}
    rows = joined.select(
        *(entries[column] for column in ("entry_key", "person_id", "index_date", "start_date")),
        persons.died,
        later_event=seen["later_event"],
        prior_event=seen["prior_event"].fill_null(False),
        event_day=days_between(entries.start_date, seen["event_date"]),
        death_day=days_between(entries.start_date, persons.death_date),
        last_day=ibis.least(*limits) if len(limits) > 1 else limits[0],
    )
    if dated:
        rows = rows.filter(_.last_day >= 0)
    if outcome.first_ever:
        rows = rows.filter(~_.prior_event)
    happened = rows.event_day <= rows.last_day if dated else rows.later_event
    died = rows.death_day <= rows.last_day if dated else rows.died
    return rows.select(
        "entry_key",
        "person_id",
        "index_date",
        "start_date",
        "prior_event",
        cohort=ibis.literal(cohort),
        outcome=ibis.literal(name),
        days=happened.ifelse(rows.event_day, rows.last_day) if dated else ibis.null().cast("int32"),
        status=ibis.cases((happened, "event"), (died, "event" if outcome.death else "death"), else_="censored"),
    )


def by_stratum(strata: Mapping[str, Sequence[str]]) -> ir.Table:
    """The timed rows of cohorts.outcomes, once as stratum all and once for each of their cohort's strata."""
    outcomes, members, persons = ref("cohorts.outcomes"), ref("cohorts.members"), ref("store.persons")
    rows = (
        outcomes.join(members, "entry_key")
        .join(persons, members.person_key == persons.person_key, rname="{name}_2")
        .select("cohort", "outcome", "days", "status", members.person_key, members.sex, members.age, persons.region)
        .filter(_.days.notnull())
    )
    levels = {"sex": rows.sex, "age": age_band(rows.age), "region": rows.region}
    parts = [rows.mutate(stratum=ibis.literal("all"))]
    for variable, level in levels.items():
        if cohorts := [cohort for cohort, wanted in strata.items() if variable in wanted]:
            labelled = rows.mutate(stratum=f"{variable} " + level.fill_null("unknown"))
            parts.append(labelled.filter(_.cohort.isin(cohorts)))
    return ibis.union(*parts)


def exits(rows: ir.Table) -> ir.Table:
    """How many leave on each day, and why."""
    return rows.group_by("cohort", "outcome", "stratum", "days", "status").aggregate(entries=_.count())


def totals(rows: ir.Table) -> ir.Table:
    return rows.group_by("cohort", "outcome", "stratum").aggregate(
        persons=_.person_key.nunique(),
        entries=_.count(),
        events=_.count(where=_.status == "event"),
        deaths=_.count(where=_.status == "death"),
        person_years=_.days.sum() / 365.25,
    )
