"""Subgroups, before clustering: who belongs to each index disease, and which diagnoses they get."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.subgroups.settings import Subgroups
from comorbase.modeling.definitions import declare, declare_settings, model, ref
from comorbase.models.shared.coverage import DEATH_RULE, with_period
from comorbase.models.shared.expressions import add_days, add_months, age_band, age_in_years, persons_left

INDEX_CODE = "VARCHAR The index disease: a code, or the name of a code list or cohort."
FEATURE = "VARCHAR A diagnosis of the profiles: a category, or a code that is split from its category."
CODE_KEY = "INTEGER The code's number in store.codes."
LAST_RULE = 4
REGISTERED_WITHIN = 31  # days from birth: a newborn is often entered some days late

declare_settings(
    "settings.subgroups",
    "One row with the settings of the subgroups' cohorts and profiles.",
    Subgroups,
    "index_start index_end washout_months window_months min_prevalence age_band_years",
    dated="BOOLEAN Whether the source has dates. Without them, all of a person's diagnoses count.",
    last_day="DATE Last day that the registry covers; null where the calendar is not shared.",
    records_begin="DATE The day on which the diagnoses begin, if that is known. No coverage counts before it.",
    last_death="DATE The last death's day, if the deaths end sooner than another register.",
    **DEATH_RULE,
)
declare(
    "settings.subgroup_diseases",
    "The index diseases.",
    index_code=INDEX_CODE,
    title="VARCHAR What the index code means.",
)
declare(
    "settings.subgroup_index_codes",
    "The codes that make up each index disease.",
    index_code=INDEX_CODE,
    code_key=CODE_KEY,
)
declare(
    "settings.subgroup_entries",
    "The first entry of each person of the cohort that is divided, if there is one.",
    index_code=INDEX_CODE,
    person_key="INTEGER The person's number in store.persons.",
    index_date="DATE Day of the person's first-ever index code or cohort entry; null where the source has no dates.",
    stay_age="INTEGER Age that the source gives at that time.",
)
declare(
    "settings.subgroup_features",
    "The feature that each code counts as. Codes that are left out have no row.",
    code_key=CODE_KEY,
    feature=FEATURE,
    title="VARCHAR What the feature means.",
    split="BOOLEAN Whether the feature's category is split by split_codes.",
)
declare(
    "settings.subgroup_rules",
    "The rules that a person must pass, in order.",
    step="INTEGER The rule's place in the order.",
    rule="VARCHAR The rule, in words.",
)


@model("work.subgroup_onsets", stored=True, portable=True)
def onsets() -> ir.Table:
    """Each person's first-ever record of each index disease."""
    stays = ref("store.stays").select("stay_key", "age")
    records = ref("store.diagnoses").join(ref("settings.subgroup_index_codes"), "code_key")
    records = records.select("index_code", "person_key", "stay_key", "date").left_join(stays, "stay_key")
    first = records.group_by("index_code", "person_key").agg(index_date=_.date.min(), stay_age=_.age.min())
    return first.union(ref("settings.subgroup_entries"))


@model(
    "work.subgroup_candidates",
    columns={
        "window_end": "The day after the diagnosis window, which is also the landmark; null with no dates.",
        "age": "Age in completed years at the index date.",
        "failed_step": "The first step of subgroups.attrition that the person fails; null if there is none.",
    },
)
def candidates() -> ir.Table:
    """Everyone with an index disease, and the first rule that leaves them out."""
    persons = ref("store.persons").select("person_key", "person_id", "sex", "birth_date", "age")
    t = with_period(ref("work.subgroup_onsets"), "index_date").alias("onsets_in_periods")
    t = t.join(persons, "person_key").cross_join(ref("settings.subgroups"))
    recorded_from = (t.records_begin > t.observed_from).ifelse(t.records_begin, t.observed_from)
    from_birth = (recorded_from <= add_days(t.birth_date, REGISTERED_WITHIN)).fill_null(False)
    washed_out = (recorded_from <= add_months(t.index_date, -t.washout_months)).fill_null(False)
    window_end = add_months(t.index_date, t.window_months)
    return t.select(
        "index_code",
        "person_key",
        "person_id",
        "index_date",
        "sex",
        window_end=window_end,
        age=ibis.coalesce(age_in_years(t.birth_date, t.index_date), t.stay_age, (~t.dated).ifelse(t.age, None)),
        failed_step=ibis.cases(
            (~t.dated, None),
            (t.index_date.isnull() | (t.index_date < t.index_start) | (t.index_date >= t.index_end), 2),
            (~(washed_out | from_birth), 3),
            (window_end.delta(t.last_day, unit="day") > 1, LAST_RULE),
        ),
    )


@model("subgroups.attrition", columns={"persons": "Persons left after this step."})
def attrition() -> ir.Table:
    """How many persons of each index disease pass each rule."""
    rules = ref("settings.subgroup_diseases").select("index_code").cross_join(ref("settings.subgroup_rules"))
    persons = ref("work.subgroup_candidates").mutate(rules_met=(_.failed_step - 1).fill_null(LAST_RULE))
    return persons_left(rules.alias("rules"), persons, "index_code")


@model("work.subgroup_eligible", stored=True)
def eligible() -> ir.Table:
    """The persons who pass every rule."""
    t = ref("work.subgroup_candidates").filter(_.failed_step.isnull())
    return t.select("index_code", "person_key", "person_id", "index_date", "window_end", "sex", "age")


@model("subgroups.cohort", columns={"age_band": "Age band at the index date, such as 60-69."})
def cohort() -> ir.Table:
    """The persons of each index disease."""
    persons = ref("work.subgroup_eligible")
    t = persons.cross_join(ref("settings.subgroups"))
    return t.select(*persons.columns, age_band=age_band(t.age, t.age_band_years))


@model("work.subgroup_diagnoses", stored=True, portable=True)
def diagnoses() -> ir.Table:
    """The distinct diagnoses of each person in the window from the index date, or all of them with no dates."""
    coded = ref("store.diagnoses").join(ref("settings.subgroup_features"), "code_key")
    t = ref("work.subgroup_eligible").join(coded.select("person_key", "date", "feature"), "person_key")
    inside = t.index_date.isnull() | ((t.date >= t.index_date) & (t.date < t.window_end))
    return t.filter(inside).select("index_code", "person_key", "feature").distinct()


@model("work.subgroup_own_features")
def own_features() -> ir.Table:
    """The features that only repeat the index disease."""
    t = ref("settings.subgroup_index_codes").join(ref("settings.subgroup_features"), "code_key")
    return t.filter(~t.split).select("index_code", "feature").distinct()


@model(
    "subgroups.features",
    stored=True,
    columns={
        "persons": "Persons of the index disease who have the feature in their window.",
        "cohort_persons": "All persons of the index disease.",
        "prevalence": "persons / cohort_persons.",
    },
)
def features() -> ir.Table:
    """The diagnoses that each index disease is clustered on: common enough, not held by all, not the disease itself."""
    counts = ref("work.subgroup_diagnoses").group_by("index_code", "feature").agg(persons=_.count())
    counts = counts.anti_join(ref("work.subgroup_own_features"), ["index_code", "feature"])
    sizes = ref("work.subgroup_eligible").group_by("index_code").agg(cohort_persons=_.count())
    titles = ref("settings.subgroup_features").group_by("feature").agg(title=_.title.min())
    t = counts.join(sizes, "index_code").join(titles, "feature").cross_join(ref("settings.subgroups"))
    t = t.filter(t.persons / t.cohort_persons >= t.min_prevalence, t.persons < t.cohort_persons)
    return t.select(
        "index_code", "feature", "title", "persons", "cohort_persons", prevalence=_.persons / _.cohort_persons
    )


@model("subgroups.profiles")
def profiles() -> ir.Table:
    """What is clustered: one row per index disease, person and feature that the person has."""
    t = ref("work.subgroup_diagnoses").semi_join(ref("subgroups.features"), ["index_code", "feature"])
    return t.join(ref("store.persons"), "person_key").select("index_code", "person_key", "person_id", "feature")


@model("work.subgroup_code_counts", columns={"codes": "Distinct diagnoses in the window, with the index disease."})
def code_counts() -> ir.Table:
    """How many distinct diagnoses each person has, rare ones included."""
    counts = ref("work.subgroup_diagnoses").group_by("index_code", "person_key").agg(codes=_.count())
    t = ref("subgroups.cohort").left_join(counts, ["index_code", "person_key"])
    return t.select("index_code", "person_key", "age_band", codes=t.codes.fill_null(0))


@model("subgroups.diagnosis_counts", stored=True, columns={"persons": "Persons with exactly this many diagnoses."})
def diagnosis_counts() -> ir.Table:
    """Diagnoses per person, by age band."""
    return ref("work.subgroup_code_counts").group_by("index_code", "age_band", "codes").agg(persons=_.count())


@model("subgroups.demographics", columns={"persons": "Persons of this age band and sex."})
def demographics() -> ir.Table:
    """The age and sex distribution of each index disease."""
    return ref("subgroups.cohort").group_by("index_code", "age_band", "sex").agg(persons=_.count())


@model(
    "subgroups.registry_demographics",
    columns={
        "age_band": "Age band at the first record of the disease.",
        "persons": "Persons of this age band and sex.",
    },
)
def registry_demographics() -> ir.Table:
    """The age and sex of everyone in the registry who has each index disease, before any rule leaves persons out."""
    t = ref("work.subgroup_candidates").cross_join(ref("settings.subgroups"))
    return t.group_by("index_code", "sex", age_band=age_band(t.age, t.age_band_years)).agg(persons=_.count())
