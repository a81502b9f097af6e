"""Who the risk models are for, judged on each observation's end with nothing dated later."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import declare, model, ref
from comorbase.models.shared.coverage import DEATH_RULE
from comorbase.models.shared.expressions import add_days, add_months, days_between

PREGNANCY_DAYS = 280
RECENT_MONTHS = 120
PCOS = "polycystic_ovary_syndrome"

declare(
    "settings.risk_cohort",
    "One row that names the cohort of the risk models.",
    cohort="VARCHAR The cohort's name.",
    built_in="BOOLEAN Whether it is the built-in type 2 diabetes cohort, and not one of cohorts.members.",
    delay_days="INTEGER Days past the index date that the cohort's rules look. An entry counts only after them.",
    from_discharge="BOOLEAN Whether the rules ask how the index stay went. An entry then counts only from its end.",
    **DEATH_RULE,
)

declare(
    "work.risk_diabetes_codes",
    "The diagnosis codes that the built-in cohort looks at. Empty for any other cohort.",
    code_key="INTEGER The code's number in store.codes.",
    kind="VARCHAR type2_diabetes, type1_diabetes, polycystic_ovary_syndrome or gestational_diabetes.",
)

declare(
    "work.risk_diabetes_drugs",
    "The drugs that the built-in cohort counts: glucose-lowering drugs other than insulin.",
    atc="VARCHAR ATC code.",
    metformin="BOOLEAN Whether it is metformin alone.",
    other_use="BOOLEAN Whether it also treats obesity or heart failure.",
)


@model("work.risk_diabetes_diagnoses", stored=True, portable=True)
def diabetes_diagnoses() -> ir.Table:
    """The days with a diagnosis that the built-in cohort looks at."""
    rows = ref("store.diagnoses").join(ref("work.risk_diabetes_codes"), "code_key")
    return rows.select("person_key", "date", "kind").distinct()


@model(
    "work.risk_diabetes_events",
    stored=True,
    portable=True,
    columns={
        "date": "Day of the diagnosis or purchase.",
        "metformin": "Whether it is a purchase of nothing but metformin, or drugs that have other uses.",
        "other_use": "Whether it is a purchase of nothing but drugs that also treat obesity or heart failure.",
        "void_after": "Day of the first diagnosis of gestational diabetes within 280 days of a purchase.",
    },
)
def diabetes_events() -> ir.Table:
    """The signs of type 2 diabetes: at most one diagnosis and one purchase a day."""
    diagnoses = ref("work.risk_diabetes_diagnoses")
    pregnancies = diagnoses.filter(diagnoses.kind == "gestational_diabetes").select(
        mother="person_key", pregnant="date"
    )
    bought = ref("store.drugs").join(ref("work.risk_diabetes_drugs"), "atc")
    bought = bought.select("person_key", "date", "other_use", metformin=bought.metformin | bought.other_use)
    near = days_between(bought.date, pregnancies.pregnant).abs() <= PREGNANCY_DAYS
    bought = bought.left_join(pregnancies, [bought.person_key == pregnancies.mother, near])
    purchases = bought.group_by("person_key", "date").aggregate(
        metformin=bought.metformin.all(), other_use=bought.other_use.all(), void_after=bought.pregnant.min()
    )
    diagnosed = diagnoses.filter(diagnoses.kind == "type2_diabetes")
    return purchases.union(
        diagnosed.select("person_key", "date", metformin=False, other_use=False, void_after=ibis.null("date"))
    )


@model(
    "work.risk_entries",
    stored=True,
    portable=True,
    columns={"index_date": "Day on which the entry is settled; for the built-in cohort, when its signs first suffice."},
)
def entries() -> ir.Table:
    """The entries into the cohort of the risk models."""
    events = ref("work.risk_diabetes_events")
    events = events.filter(events.void_after.isnull() | (events.void_after > events.date))
    events = events.mutate(place=ibis.row_number().over(group_by="person_key", order_by="date"))
    signs = events.group_by("person_key").aggregate(
        second=events.date.min(where=events.place == 1), specific=events.date.min(where=~events.other_use)
    )
    chosen = ref("settings.risk_cohort")
    own = ref("cohorts.members").join(chosen.filter(~chosen.built_in), "cohort")
    own = own.left_join(ref("store.stays").select("stay_key", "end_date"), "stay_key")
    settled = ibis.greatest(add_days(own.index_date, own.delay_days), own.from_discharge.ifelse(own.end_date, None))
    return ibis.union(
        signs.drop_null().select("person_key", index_date=ibis.greatest(_.second, _.specific)),
        own.select("person_key", index_date=settled).distinct(),
    )


def before_observation_end(events: ir.Table, date: str = "date") -> ir.Table:
    """Each event, once for each of the person's windows that it is known to."""
    windows = ref("work.risk_windows").select("person_key", "observation_end")
    return events.join(windows, ["person_key", events[date] < windows.observation_end])


@model(
    "work.risk_diabetes_signs",
    columns={
        "signs": "Diagnoses of type 2 diabetes and purchases, without purchases around gestational diabetes.",
        "since": "Day of the first sign of diabetes that has no other use, or of the first cohort entry.",
        "latest": "Day of the latest sign.",
        "metformin_only": "Whether every sign is a purchase of metformin, or of a drug with other uses.",
    },
)
def diabetes_signs() -> ir.Table:
    """The signs of type 2 diabetes that are known at each observation's end."""
    events = before_observation_end(ref("work.risk_diabetes_events"))
    events = events.filter(events.void_after.isnull() | (events.void_after >= events.observation_end))
    return events.group_by("person_key", "observation_end").aggregate(
        signs=events.count(),
        since=events.date.min(where=~events.other_use),
        latest=events.date.max(),
        metformin_only=events.metformin.all(),
    )


@model(
    "work.risk_diabetes_doubts",
    columns={
        "type1": "Whether the latest day with a diagnosis of type 1 or type 2 diabetes has one of type 1.",
        "pcos": "Whether polycystic ovary syndrome has been diagnosed.",
    },
)
def diabetes_doubts() -> ir.Table:
    """What speaks against type 2 diabetes at each observation's end."""
    diagnoses = ref("work.risk_diabetes_diagnoses")
    doubted = diagnoses.filter(diagnoses.kind.isin(["type1_diabetes", PCOS])).select("person_key").distinct()
    rows = before_observation_end(diagnoses.join(doubted, "person_key"))
    type1, type2 = (rows.date.max(where=rows.kind == kind) for kind in ["type1_diabetes", "type2_diabetes"])
    return rows.group_by("person_key", "observation_end").aggregate(
        type1=ibis.coalesce(type1 >= type2, type1.notnull()), pcos=(rows.kind == PCOS).any()
    )


@model("work.risk_members", stored=True, portable=True)
def members() -> ir.Table:
    """The windows at whose observation's end the person is in the cohort."""
    keys = ["person_key", "observation_end"]
    signs = ref("work.risk_diabetes_signs")
    rows = signs.left_join(ref("work.risk_diabetes_doubts"), keys).select(*signs.columns, "type1", "pcos")
    rows = rows.join(ref("store.persons").select("person_key", "sex"), "person_key")
    diabetes = rows.filter(
        rows.signs >= 2,
        rows.since.notnull(),
        rows.latest >= add_months(rows.observation_end, -RECENT_MONTHS),
        ~rows.type1.fill_null(False),
        ~(rows.pcos.fill_null(False) & rows.metformin_only & (rows.sex.fill_null("F") == "F")),
    )
    chosen = ref("settings.risk_cohort")
    own = ref("work.risk_entries").cross_join(chosen.filter(~chosen.built_in))
    own = before_observation_end(own.group_by("person_key").aggregate(since=own.index_date.min()), "since")
    return ref("work.risk_windows").join(diabetes.select(*keys, "since").union(own.select(*keys, "since")), keys)


declare(
    "settings.risk_windows",
    "One row for each of a person's rolling windows. Months count from the origin that the anchor gives.",
    number="INTEGER The window's place among the rolling windows, from 1.",
    anchor="VARCHAR The origin: start (calendar), the person's first stay (first_stay) or the day after entry (index).",
    start="DATE The origin, where it is the same day for everyone.",
    observation_from="INTEGER Months to the observation's start.",
    observation_to="INTEGER Months to the observation's end.",
    target_from="INTEGER Months to the target window's start.",
    target_to="INTEGER Months to the target window's end, before target_days are added.",
    target_days="INTEGER Length of the target window where it is given in days; otherwise 0.",
)


@model("work.risk_origins", columns={"origin": "The day that the person's windows count from."})
def origins() -> ir.Table:
    """Where the rolling windows start: once for each person, or once for each cohort entry."""
    anchors = ref("settings.risk_windows").select("anchor", "start").distinct()
    entries = ref("work.risk_entries").cross_join(anchors)
    stays = ref("store.stays").join(entries.filter(entries.anchor == "first_stay"), "person_key")
    return ibis.union(
        entries.filter(entries.anchor == "calendar").select("person_key", origin="start").distinct(),
        entries.filter(entries.anchor == "index").select("person_key", origin=add_days(entries.index_date, 1)),
        stays.group_by("person_key").aggregate(origin=stays.end_date.min()),
    )


@model(
    "work.risk_windows",
    stored=True,
    portable=True,
    columns={
        "observation_start": "First day of the observation.",
        "observation_end": "The day after the observation. Features use only what is dated before it.",
        "target_start": "First day of the target window.",
        "target_end": "The day after the target window.",
    },
)
def windows() -> ir.Table:
    """Every window of everyone who ever enters the cohort. Windows that end on the same day count once."""
    rows = ref("work.risk_origins").cross_join(ref("settings.risk_windows"))
    rows = rows.select(
        "person_key",
        "number",
        observation_start=add_months(rows.origin, rows.observation_from),
        observation_end=add_months(rows.origin, rows.observation_to),
        target_start=add_months(rows.origin, rows.target_from),
        target_end=add_days(add_months(rows.origin, rows.target_to), rows.target_days),
    )
    place = ibis.row_number().over(
        group_by=["person_key", "observation_end"],
        order_by=["number", "observation_start", "target_start", "target_end"],
    )
    rows = rows.mutate(place=place)
    return rows.filter(rows.place == 0).drop("place")
