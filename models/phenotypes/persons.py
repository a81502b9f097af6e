"""Whose phenotypes are studied, what they are matched by, and how long they are followed."""

import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.modeling.definitions import declare_settings, model, ref
from comorbase.models.shared.coverage import with_period
from comorbase.models.shared.expressions import days_between

AGE_UNITS = 12 * 31
"""A year of 12 months of 31 days: whole years apart are then a fixed distance, with or without leap days."""
BANDS_A_DOUBLING = 4

declare_settings(
    "settings.comparison",
    "How the matched sets are followed. One row, or none if the analysis is off.",
    Phenotypes,
    "follow_up_end later_stay deaths",
    timed="BOOLEAN Whether persons can be followed over time: the data have dates, and coverage has a known end.",
    shared_calendar="BOOLEAN Whether a year is the same year for everybody.",
)


def _age_units(day: ir.DateValue) -> ir.IntegerValue:
    return day.year().cast("int32") * AGE_UNITS + day.month().cast("int32") * 31 + day.day()


@model(
    "work.phenotype_baselines",
    columns={
        "start": "The first day of the target period; by the order of stays, the last day of the feature stays.",
        "first_day": "The first day of the person's first stay in the feature period, if it is their first of all.",
        "stays": "The person's stays in the feature period.",
        "hospital_days": "The nights of those stays; null without dates.",
        "categories": "Diagnosis categories that the person has in the feature period.",
    },
)
def baselines() -> ir.Table:
    """What each person's feature period holds."""
    stays, held = ref("work.phenotype_stays"), ref("work.phenotype_onsets")
    early = stays.filter(_.period == "feature").group_by("person_key")
    sums = early.aggregate(
        stays=_.count(), hospital_days=days_between(_.start_date, _.end_date).sum(), last_day=_.end_date.max()
    )
    first = ref("store.stays").filter(_.sequence == 1).select("person_key", first_day=_.start_date.coalesce(_.end_date))
    counts = held.filter(_.in_features).group_by("person_key").aggregate(categories=_.count())
    joined = (
        ref("work.phenotype_entrants")
        .left_join(sums.alias("feature_stays"), "person_key", rname="{name}_stays")
        .left_join(first.alias("first_stays"), "person_key", rname="{name}_first")
        .left_join(counts.alias("diagnosed"), "person_key", rname="{name}_counts")
    )
    return joined.select(
        *("person_key", "in_cohort", "fold", "first_target_stay", "first_day"),
        start=_.target_start.coalesce(_.last_day),
        stays=_.stays.cast("int32"),
        hospital_days=_.hospital_days.cast("int32"),
        categories=_.categories.fill_null(0).cast("int32"),
    )


@model("work.phenotype_hospital_deaths")
def hospital_deaths() -> ir.Table:
    """The persons who died on the last day of a stay, unless the stay is known to have ended otherwise."""
    persons, stays = ref("store.persons"), ref("store.stays").filter(_.died.fill_null(True))
    return persons.semi_join(stays, ["person_key", persons.death_date == stays.end_date]).select("person_key")


@model(
    "work.phenotype_persons",
    stored=True,
    columns={
        "studied": "Whether the person counts towards phenotypes and their comparison: alive and covered at the start; "
        "or in the cohort, where later_stay is set or nobody can be followed.",
        "age": "Age in years, with its fraction, at the start; without dates, at the first stay.",
        "year": "The calendar year of the start; null unless the calendar is shared.",
        "coverage": "For how long the person has been covered at the start: 0 if since birth or since the registry "
        "began, and otherwise a band from 1, which is narrower for short times.",
        "returned_days": "Days from the start to the first stay of the target period; null if there is none.",
        "observed_days": "Days from the start to the last day on which diagnoses count.",
        "followed_days": "Days from the start to the last day on which a death counts.",
        "died": "Whether the person died on that last day.",
    },
)
def persons() -> ir.Table:
    """The persons with a stay in the feature period. Follow-up ends with the period of coverage that it starts in."""
    people = ref("store.persons").select("person_key", "sex", "region", "birth_date", "death_date", first_age="age")
    inside = ref("work.phenotype_hospital_deaths").mutate(in_hospital=True)
    t = with_period(ref("work.phenotype_baselines"), "start").alias("covered")
    t = t.join(people, "person_key").left_join(inside, "person_key").cross_join(ref("settings.comparison"))
    t = t.cross_join(ref("store.coverage").aggregate(began=_.observed_from.min()).alias("registry"))
    limit = days_between(t.start, t.follow_up_end) - 1

    def days_to(day: ir.DateValue) -> ir.IntegerValue:
        days = days_between(t.start, day)
        return t.timed.ifelse((limit < days).ifelse(limit, days), None).cast("int32")

    since_first_stay = (_age_units(t.start) - _age_units(t.first_day)).fill_null(0)
    age = (_age_units(t.start) - _age_units(t.birth_date)).coalesce(t.first_age * AGE_UNITS + since_first_stay)
    # Who has a stay within a short time of coverage is frailer than who has it within a long one.
    arrived = (t.observed_from > t.began) & (t.observed_from > t.birth_date).fill_null(True)
    band = (BANDS_A_DOUBLING * (1 + days_between(t.observed_from, t.start) / 365.25).log2()).floor() + 1
    followed = days_to(t.followed_to)
    died = (days_between(t.start, t.death_date) <= followed) & ((t.deaths == "all") | t.in_hospital)
    return t.select(
        *("person_key", "in_cohort", "fold", "sex", "region", "start", "stays", "categories", "hospital_days"),
        studied=(t.timed & ~t.later_stay).ifelse(t.observed_to.notnull(), t.in_cohort),
        age=age / AGE_UNITS,
        year=t.shared_calendar.ifelse(t.start.year(), None),
        coverage=arrived.ifelse(band, 0).cast("int32"),
        returned_days=days_between(t.start, t.first_target_stay).cast("int32"),
        observed_days=days_to(t.observed_to),
        followed_days=followed,
        died=died.fill_null(False),
    )


@model("work.comparison_persons")
def of_the_cohort() -> ir.Table:
    """The sex and age of the persons of the cohort."""
    return ref("work.phenotype_persons").filter(_.in_cohort).select("person_key", "sex", "age")
