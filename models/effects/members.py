"""Who is compared with whom, and what happened to them."""

import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import declare, model, ref

EFFECT = "VARCHAR The comparison's name in the study file."
ARM = "VARCHAR exposed or comparator."
ENTRY_KEY = "INTEGER The entry's number in this build, unique over all comparisons. Not stable."
OUTCOME = "VARCHAR The outcome's name in the exposed cohort."
EXPOSED, COMPARATOR = "exposed", "comparator"
ATTRITION = {
    "effect": EFFECT,
    "arm": ARM,
    "step": "INTEGER The rule's place, from 0 for everyone in the registry.",
    "rule": "VARCHAR The rule, in words.",
    "persons": "BIGINT Persons with an entry that meets this rule and all before it.",
    "entries": "BIGINT Entries that meet this rule and all before it; null before there are entries.",
}

declare(
    "work.effect_entries",
    "Both arms of each comparison, before any weighting. Keys run set by set, with the exposed entry first.",
    effect=EFFECT,
    arm=ARM,
    entry_key=ENTRY_KEY,
    set_id="INTEGER The set drawn from the population, from 1; null against a cohort.",
    person_key="INTEGER The person's number in this build. Not stable.",
    person_id="VARCHAR The person's id, exactly as given.",
    index_date="DATE Day of entry. A comparator from the population has that of the set's exposed entry.",
    stay_key="BIGINT The index stay's number in store.stays; null outside a stay.",
    index_sequence="INTEGER The index stay's place among the person's stays.",
    sex="VARCHAR F, M, or null where unknown.",
    age="INTEGER Age in completed years at entry.",
    exposed_on="DATE The day on which a comparator from the population becomes exposed, and is censored.",
)

declare(
    "work.effect_index_stays",
    "The index stays of each entry that comes from a cohort, as in cohorts.index_stays.",
    entry_key=ENTRY_KEY,
    stay_key="BIGINT The stay's number in store.stays.",
)

declare(
    "work.effect_attrition",
    "How many are left in each arm after each rule, before any matching on the propensity score.",
    **ATTRITION,
)

declare(
    "work.effect_obstacles",
    "Why a comparison has no arms to compare.",
    effect=EFFECT,
    verdict="VARCHAR The reason, in words.",
)

declare(
    "work.effect_unfollowed",
    "Why an outcome has no times.",
    effect=EFFECT,
    outcome="VARCHAR The outcome's name in the exposed cohort; null for the scan.",
    verdict="VARCHAR The reason, in words.",
)

declare(
    "work.effect_weights",
    "What adjustment makes of each entry.",
    entry_key=ENTRY_KEY,
    set_id="INTEGER The matched set, from 1; null where there are no sets.",
    propensity="DOUBLE The chance of being in the exposed arm, given what is adjusted for.",
    weight="DOUBLE The entry's weight in adjusted risks, and in the adjusted ratio of overlap and matching.",
)

declare(
    "work.effect_follow_up",
    "For how long each entry is followed in the scan.",
    entry_key=ENTRY_KEY,
    start_day="INTEGER Days from the index date to day 0 of follow-up.",
    days="INTEGER Days from then to death or censoring.",
)

declare(
    "effects.outcomes",
    "Time and status of each outcome, for each entry that is at risk of it. Ready for a model of your own.",
    effect=EFFECT,
    outcome=OUTCOME,
    arm=ARM,
    entry_key=ENTRY_KEY,
    person_id="VARCHAR The person's id, exactly as given.",
    days="INTEGER Days from the start of follow-up to the event, death or censoring.",
    status="VARCHAR event, death (without the event) or censored. Where death is the outcome, it is the event.",
)


@model("effects.members")
def members() -> ir.Table:
    """One row per entry that is compared. Matching on the propensity score leaves out those who find no match."""
    entries = ref("work.effect_entries").drop("set_id").join(ref("work.effect_weights"), "entry_key")
    return entries.filter(~_.weight.identical_to(0)).select(
        "effect", "set_id", "person_id", "index_date", "arm", "entry_key", "sex", "age", "propensity", "weight"
    )


@model(
    "effects.rates",
    stored=True,
    portable=True,
    columns={
        "persons": "Persons followed.",
        "entries": "Entries followed.",
        "events": "Entries that ended in the outcome.",
        "cases": "Persons behind those events.",
        "person_years": "Time at risk, in years of 365.25 days.",
        "rate": "Events per person-year, not adjusted; null with no time at risk.",
    },
)
def rates() -> ir.Table:
    """Events and time at risk in each arm."""
    totals = (
        ref("effects.outcomes")
        .group_by("effect", "outcome", "arm")
        .aggregate(
            persons=_.person_id.nunique(),
            entries=_.count(),
            events=_.count(where=_.status == "event"),
            cases=_.person_id.nunique(where=_.status == "event"),
            person_years=_.days.sum() / 365.25,
        )
    )
    return totals.mutate(rate=_.events / _.person_years.nullif(0))
