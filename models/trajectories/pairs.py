"""Who is followed, which categories go together, and which follow which."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.trajectories.settings import Trajectories
from comorbase.modeling.definitions import declare, declare_settings, model, ref
from comorbase.models.shared.extent import first_stays
from comorbase.models.shared.pairs import COLUMNS, declare_pairs, described, with_titles
from comorbase.models.shared.population import PERIOD, RECORDS_BEGIN, day_number, periods, sex_number

UNKNOWN_BIRTH = -(10**6)

declare_settings(
    "settings.trajectories",
    "Who is followed, and from when. One row, or none if the analysis is off.",
    Trajectories,
    "washout_days period_years",
    records_begin=RECORDS_BEGIN,
    patients_alone="BOOLEAN Whether nearly every person has a stay, so that nobody is at risk before their first.",
    everyone="BOOLEAN Whether all persons are followed, and not a cohort.",
)
declare(
    "work.trajectory_entries",
    "The persons of the cohort, if one is named.",
    person_key="INTEGER The person's number in store.persons.",
    index_date="DATE Day of the person's first entry, or the later day on which the cohort's rules are settled.",
)
declare_pairs("work.trajectory_together")
declare(
    "work.trajectory_pairs",
    "The listed ordered pairs, with their estimates and tests.",
    earlier="VARCHAR The category that is recorded first.",
    later="VARCHAR The category that follows, or death.",
    persons="BIGINT Persons with a first record of later within the window after their first of earlier.",
    expected="DOUBLE How many there would be at a ratio of 1.",
    rate_ratio="""DOUBLE Mantel-Haenszel ratio of the rate of later in that window to its rate in persons without
        earlier, of the same sex, age and period and with as many recent and older categories.""",
    lower="DOUBLE Its lower 95% limit (Greenland and Robins); null where the ratio is infinite.",
    upper="DOUBLE Its upper 95% limit.",
    age_sex_ratio="DOUBLE The same over sex, age and period alone, which leaves in how ill a person is otherwise.",
    age_sex_lower="DOUBLE Its lower 95% limit.",
    age_sex_upper="DOUBLE Its upper 95% limit.",
    p_value="""DOUBLE Two-sided test that rate_ratio lies beyond the margin around 1. One below 1 counts only if
        age_sex_ratio is below 1 too.""",
    q_value="DOUBLE Benjamini-Hochberg over all ordered pairs; those that are not listed count as p = 1.",
    reverse_ratio="DOUBLE The rate ratio of the reverse order; null for death.",
    order_q_value="""DOUBLE The q-value of the test that the ratio is above reverse_ratio by the margin; null unless the
        two orders together show an association.""",
    directed="""BOOLEAN Whether the ratio is above 1, both q-values are below 0.05, and the two are not one disease
        under two codes. Death needs only q_value.""",
)


def _followed(rows: ir.Table) -> ir.Table:
    t = rows.left_join(ref("work.trajectory_entries"), "person_key")
    return t.filter(t.everyone | t.person_key_right.notnull())


@model(
    "work.trajectory_periods",
    stored=True,
    portable=True,
    columns=PERIOD
    | {
        "born": f"Day of birth, counted from 1970; {UNKNOWN_BIRTH} where unknown.",
        "followed_to": "Last day on which a death would be known.",
        "died": "Whether the person died on that day.",
    },
)
def at_risk() -> ir.Table:
    """The periods of coverage in which first diagnoses count. In a cohort, from the day after entry."""
    t = periods("settings.trajectories").select(
        *("person_key", "sex", "last_day", "at_risk_from", "everyone", "patients_alone"),
        born=day_number(_.birth_date).fill_null(UNKNOWN_BIRTH),
        followed_to=day_number(_.followed_to),
        died=(_.death_date == _.followed_to).fill_null(False),
    )
    t = _followed(t).left_join(first_stays(), "person_key", rname="{name}_seen")
    after = day_number(ibis.greatest(t.index_date, t.patients_alone.ifelse(t.seen_by, None))) + 1
    since = ibis.greatest(t.at_risk_from, after).cast("int32")
    rows = t.select("person_key", "sex", "last_day", "born", "followed_to", "died", at_risk_from=since)
    return rows.filter(_.at_risk_from <= _.last_day)


@model(
    "work.trajectory_persons",
    stored=True,
    portable=True,
    columns={
        "sex": PERIOD["sex"],
        "band": "The five-year age band in the middle of the person's coverage, from 0; -1 where unknown.",
        "band_at_stays": "The same on the mean day of the person's stays.",
        "period": "The calendar period of that day, counted from 1970.",
    },
)
def persons() -> ir.Table:
    """What the pairs that go together are stratified by."""
    stays = ref("store.stays")
    counts = stays.group_by("person_key").aggregate(stays=_.count(), days=day_number(stays.end_date).sum())
    t = _followed(ref("store.persons").cross_join(ref("settings.trajectories"))).drop("person_key_right")
    t = t.left_join(counts.alias("stay_counts"), "person_key")
    middle, usual = (day_number(t.observed_from) + day_number(t.observed_to)) / 2, t.days / t.stays

    def band(day: ir.Value) -> ir.Value:
        return (((day - day_number(t.birth_date)) / 365.25).fill_null(t.age) / 5).floor().fill_null(-1).cast("int16")

    return t.select(
        "person_key",
        sex=sex_number(t.sex),
        band=band(middle),
        band_at_stays=band(usual),
        period=(usual / (365.25 * t.period_years)).floor().fill_null(0).cast("int16"),
    )


@model("work.trajectory_codes", stored=True, portable=True, columns={"records": "Diagnoses with this code."})
def codes() -> ir.Table:
    """How often each code is recorded among the persons who are followed."""
    records = _followed(ref("store.diagnoses").cross_join(ref("settings.trajectories")))
    return records.group_by("code_key").aggregate(records=_.count())


@model("work.trajectory_records", columns={"code_key": "The code's number in store.codes; -1 for death."})
def records() -> ir.Table:
    """The diagnoses and the deaths."""
    diagnoses, dead = ref("work.numbered_diagnoses"), ref("store.persons").filter(_.death_date.notnull())
    deaths = dead.select("person_key", code_key=-1, day=day_number(dead.death_date), stay=-1)
    return diagnoses.union(deaths.cast(diagnoses.schema()))


@model("trajectories.together", columns=COLUMNS)
def together() -> ir.Table:
    """Pairs of categories that the same persons have, in any order and at any time."""
    return described("work.trajectory_together")


@model("trajectories.pairs", columns={"earlier_title": "What earlier means.", "later_title": "What later means."})
def pairs() -> ir.Table:
    """Ordered pairs: how much more often one category is first recorded after another. That shows no cause."""
    titled = with_titles(ref("work.trajectory_pairs"), earlier="earlier_title", later="later_title")
    return titled.relocate("earlier", "earlier_title", "later", "later_title")
