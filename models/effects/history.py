"""What each entry had before it entered, and its first diagnoses after. All of it is portable."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import declare, model, ref
from comorbase.models.effects.members import EFFECT, ENTRY_KEY
from comorbase.models.shared.expressions import days_between

ATC_LEVEL = 5
"""Characters of a drug group: the chemical subgroup, such as A10BK."""

declare(
    "work.effect_defining",
    "The categories and drugs that decide the arm. They would tell it perfectly, so they are no confounders.",
    effect=EFFECT,
    kind="VARCHAR diagnosis or drug.",
    code="VARCHAR A category, an ATC code, or a drug's name.",
)

declare(
    "work.effect_covariates",
    "The exposed cohort's covariates and comorbidity scores, in both arms.",
    entry_key=ENTRY_KEY,
    variable="VARCHAR The name of the covariate or index.",
    is_index="BOOLEAN Whether it is an index.",
    value="DOUBLE 1 or 0 for a covariate, and the score of an index.",
)


@model(
    "work.effect_windows",
    stored=True,
    portable=True,
    columns={
        "index_stay": "The index stay's number in store.stays.",
        "known_until": "The index date, or the last day of the index stay. Nothing after it is history.",
    },
)
def windows() -> ir.Table:
    """Where each entry's history ends."""
    entries = ref("work.effect_entries").left_join(ref("store.stays").select("stay_key", "end_date"), "stay_key")
    until = ibis.greatest(_.index_date, _.end_date.coalesce(_.index_date))
    return entries.select("entry_key", "person_key", "index_date", index_stay=_.stay_key, known_until=until)


@model(
    "work.effect_categories",
    stored=True,
    columns={"number": "The category's place in order, from 0."},
)
def categories() -> ir.Table:
    """The categories in the data, numbered."""
    found = ref("work.code_categories").select("category").distinct()
    return found.mutate(number=ibis.row_number().over(order_by="category").cast("int32"))


@model(
    "work.effect_firsts",
    stored=True,
    portable=True,
    columns={
        "day": "Days from the index date to the first record; 0 if that is history.",
        "doubtful": "Whether it is history only by a code given at a later discharge, so may have arisen after entry.",
    },
)
def firsts() -> ir.Table:
    """Each entry's first record of each category."""
    numbered = ref("work.code_categories").join(ref("work.effect_categories"), "category").select("code_key", "number")
    records = ref("store.diagnoses").join(ref("work.effect_windows"), "person_key").join(numbered, "code_key")
    after, on_admission = records.date > records.index_date, records.present_on_admission
    own_date = (records.stay_key == records.index_stay) & (records.date < records.known_until)
    arose = after & ((records.date > records.known_until) | (~on_admission).coalesce(own_date, False))
    day = arose.ifelse(days_between(records.index_date, records.date), 0).cast("int32")
    rows = records.select("entry_key", "number", day=day, sure=~after | on_admission.fill_null(False))
    found = rows.group_by("entry_key", "number").aggregate(day=_.day.min(), sure=_.sure.any())
    return found.select("entry_key", "number", "day", doubtful=(_.day == 0) & ~_.sure)


@model("work.effect_stays", stored=True, portable=True, columns={"stays": "Stays that ended in its history."})
def stays() -> ir.Table:
    """How many stays each entry has had, if any."""
    records = ref("store.stays").join(ref("work.effect_windows"), "person_key")
    return records.filter(_.end_date <= _.known_until).group_by("entry_key").aggregate(stays=_.count())


@model(
    "work.effect_drugs",
    stored=True,
    portable=True,
    columns={"drug": "The ATC group, or the name of a drug that has no code."},
)
def drugs() -> ir.Table:
    """The drug groups that each entry had before its index day, but for the drugs that decide its arm."""
    entries = ref("work.effect_entries").select("effect", "entry_key", "person_key", "index_date")
    records = ref("store.drugs").join(entries, "person_key").filter(_.date < _.index_date)
    records = records.select("effect", "entry_key", "atc", "name").alias("earlier_purchases")
    defining = ref("work.effect_defining").filter(_.kind == "drug")
    for column in ("atc", "name"):
        own = defining.view()
        records = records.anti_join(own, ["effect", records[column] == own.code]).alias(f"other_{column}")
    return records.select("entry_key", drug=_.atc.substr(0, ATC_LEVEL).coalesce(_.name.lower())).distinct()


def entries(effect: str) -> ir.Table:
    return ref("work.effect_entries").filter(_.effect == effect)


def facts(effect: str) -> ir.Table:
    """One row for each of the comparison's entries, in order."""
    periods = entries(effect).select("entry_key", "person_key", "index_date").join(ref("store.coverage"), "person_key")
    periods = periods.cross_join(ref("work.extent"))
    first = ibis.greatest(periods.observed_from, periods.records_begin.coalesce(periods.observed_from))
    days = ibis.greatest(days_between(first, ibis.least(periods.observed_to, periods.index_date)), 0)
    covered = periods.group_by("entry_key").aggregate(covered=days.sum())
    rows = entries(effect).join(covered, "entry_key").left_join(ref("work.effect_stays"), "entry_key")
    return rows.select(
        "entry_key",
        "person_key",
        "age",
        set_id=_.set_id.fill_null(0),
        exposed=_.arm == "exposed",
        female=(_.sex == "F").cast("int32"),
        year=_.index_date.year() + (_.index_date.day_of_year() - 1) / 366,
        earlier_stays=_.stays.fill_null(0),
        earlier_years=_.covered / 365.25,
    ).order_by("entry_key")
