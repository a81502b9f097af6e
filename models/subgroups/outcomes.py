"""Subgroups: deaths and survival."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.subgroups.settings import Subgroups
from comorbase.modeling.definitions import declare, declare_settings, model, ref
from comorbase.models.shared.coverage import DEATH_RULE, deaths_known, with_period
from comorbase.models.shared.expressions import days_between
from comorbase.models.subgroups.clusters import GROUP

ORIGIN = """landmark: from the end of the diagnosis window, among those still followed. index: from the index date, as
    published. It rewards living long enough to be diagnosed, so is given only with follow_from_index."""
RATIO = {
    "lower": "DOUBLE Lower 95% limit of the ratio.",
    "upper": "DOUBLE Upper 95% limit of the ratio.",
    "p_value": "DOUBLE Two-sided Wald test of the ratio.",
}
REFERENCE = "INTEGER The cluster compared with: the largest that has a death."

declare_settings(
    "settings.subgroup_follow_up",
    "One row with the ends of the subgroups' follow-up.",
    Subgroups,
    "follow_to follow_from_index",
)
declare(
    "subgroups.survival",
    "Kaplan-Meier curves of each cluster. Compare clusters at origin = 'landmark'.",
    **GROUP,
    origin=f"VARCHAR {ORIGIN}",
    days="INTEGER Days from the origin.",
    at_risk="BIGINT Persons alive and followed at the start of this day.",
    events="BIGINT Deaths on this day.",
    censored="BIGINT Persons whose follow-up ends alive on this day.",
    survival="DOUBLE Share alive at the end of this day.",
    lower="DOUBLE Lower 95% limit of survival.",
    upper="DOUBLE Upper 95% limit of survival.",
)
declare(
    "subgroups.hazards",
    "Cox ratios of death for each cluster against a reference cluster. Compare clusters at origin = 'landmark'.",
    **GROUP,
    origin=f"VARCHAR {ORIGIN}",
    persons="BIGINT Persons of the cluster who are followed from the origin.",
    deaths="BIGINT Deaths among them.",
    reference=REFERENCE,
    hazard_ratio="DOUBLE 1 for the reference, 0 with no death, and null where status says that no one ratio holds.",
    **RATIO,
    adjusted_for="VARCHAR Those of age and sex that the data have.",
    proportional_p="DOUBLE Score test of a ratio that changes with time. Under 0.01, see subgroups.period_hazards.",
    status="VARCHAR estimated, reference, no deaths, not proportional, no reference, or why the model has no solution.",
)
declare(
    "subgroups.period_hazards",
    "Cox ratios of death by period of follow-up, for the clusters whose hazards are not proportional.",
    **GROUP,
    origin=f"VARCHAR {ORIGIN}",
    first_day="INTEGER First day of the period, counted from the origin.",
    last_day="INTEGER Last day of the period; null for the one that runs to the end of follow-up.",
    deaths="BIGINT Deaths in the cluster in the period.",
    reference=REFERENCE,
    reference_deaths="BIGINT Deaths in the reference cluster in the period.",
    hazard_ratio="DOUBLE The ratio in the period, adjusted as in subgroups.hazards.",
    **RATIO,
    status="VARCHAR estimated, or why the model has no solution.",
)


@model("work.subgroup_follow_up", columns={"followed_to": "Last day on which it is known whether the person lives."})
def follow_up() -> ir.Table:
    """Where follow-up ends: with the period of coverage that holds the index date, or at the last encounter."""
    last = ref("store.stays").group_by("person_key").agg(last_stay=_.end_date.max()).alias("last_stays")
    t = with_period(ref("work.subgroup_eligible"), "index_date").alias("periods")
    t = t.join(ref("store.persons").select("person_key", "death_date"), "person_key").left_join(last, "person_key")
    rule = ref("settings.subgroups").select(*DEATH_RULE)
    known = deaths_known(ref("work.subgroup_eligible").cross_join(rule), "index_date").alias("deaths_known")
    t = t.select(*ref("work.subgroup_eligible").columns, "death_date", "followed_to", "last_stay")
    t = t.left_join(known, ["person_key", t.index_date == known.day])
    t = t.cross_join(ref("settings.subgroup_follow_up")).cross_join(ref("settings.subgroups").select("last_death"))
    covered = t.followed_to.notnull().ifelse(ibis.least(t.followed_to, t.known_to, t.last_death), None)
    encounter = t.death_date.fill_null(ibis.greatest(t.last_stay, t.index_date))
    end = (t.follow_to == "last_encounter").ifelse(encounter, covered)
    return t.select(*ref("work.subgroup_eligible").columns, "death_date", followed_to=end)


@model(
    "subgroups.survival_times",
    columns={
        "origin": ORIGIN,
        "days": "Days from the origin to death or the end of follow-up.",
        "event": "Whether follow-up ends in death.",
    },
)
def survival_times() -> ir.Table:
    """Each person's follow-up from each origin. Empty where the source has no dates."""
    t = ref("work.subgroup_follow_up").cross_join(ref("settings.subgroup_follow_up"))

    def since(origin: str, start: str, *wanted: ir.BooleanValue) -> ir.Table:
        return t.filter(t.followed_to >= t[start], *wanted).select(
            "index_code",
            "person_key",
            "person_id",
            "age",
            "sex",
            origin=ibis.literal(origin),
            days=days_between(t[start], t.followed_to),
            event=(t.death_date <= t.followed_to).fill_null(False),
        )

    return since("landmark", "window_end").union(since("index", "index_date", t.follow_from_index))


@model(
    "subgroups.mortality",
    stored=True,
    columns={
        "persons": "Persons in the cluster.",
        "deaths": "Persons known to have died, at any time.",
        "hospital_deaths": "Persons with a stay that ended in death.",
        "hospital_mortality": "hospital_deaths / persons; null where the source does not say how stays ended.",
    },
)
def mortality() -> ir.Table:
    """Crude deaths per cluster, with or without dates. Descriptive: fatal stays help to make the clusters."""
    ended = ref("store.stays").group_by("person_key").agg(in_hospital=_.died.any())
    t = ref("subgroups.members").join(ref("store.persons").select("person_key", "died"), "person_key")
    t = t.left_join(ended, "person_key")
    t = t.group_by(*GROUP).agg(
        persons=_.count(),
        deaths=t.died.count(where=t.died),
        hospital_deaths=t.in_hospital.count(where=t.in_hospital),
        stated=t.in_hospital.count(),
    )
    known = t.stated.sum().over(group_by="index_code") > 0
    t = t.mutate(hospital_deaths=known.ifelse(t.hospital_deaths, None)).drop("stated")
    return t.mutate(hospital_mortality=t.hospital_deaths / t.persons)
