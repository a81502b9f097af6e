"""What the analyses of the whole population read: diagnoses and periods of coverage, as whole numbers."""

from datetime import date

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref
from comorbase.models.shared.expressions import STAYS_PER_PERSON, days_between

SEXES = ("F", "M", "unknown")
RECORDS_BEGIN = "DATE The day on which the diagnoses begin, as in work.extent. No coverage counts before it."
PERIOD = {
    "sex": "0 for F, 1 for M, 2 where unknown.",
    "first_day": "First day of the period of coverage, counted from 1970.",
    "at_risk_from": "First day on which a first diagnosis counts as new.",
    "last_day": "Last day of the period.",
}


def day_number(day: ir.Value) -> ir.Value:
    """Days since 1970."""
    return days_between(ibis.literal(date(1970, 1, 1)), day).cast("int32")


def sex_number(sex: ir.Value) -> ir.Value:
    """Its place in SEXES."""
    return ibis.cases((sex == "F", 0), (sex == "M", 1), else_=2).cast("int8")


def periods(settings: str) -> ir.Table:
    """Each period of coverage with its person and these settings. Its washout is skipped if it begins at birth."""
    persons = ref("store.persons").select("person_key", "sex", "birth_date", "death_date")
    t = ref("store.coverage").join(persons, "person_key").cross_join(ref(settings))
    t = t.cross_join(ref("work.extent").select("records_end"))
    t = t.mutate(
        observed_from=ibis.greatest(t.records_begin, t.observed_from),
        observed_to=ibis.least(t.records_end, t.observed_to),
    ).drop("records_end")
    t = t.filter(t.observed_from <= t.observed_to).alias("recorded")
    washout = (t.observed_from <= t.birth_date).ifelse(0, t.washout_days)
    return t.mutate(
        sex=sex_number(t.sex),
        first_day=day_number(t.observed_from),
        at_risk_from=day_number(t.observed_from) + washout,
        last_day=day_number(t.observed_to),
    )


@model(
    "work.numbered_diagnoses",
    columns={
        "day": "Day of the diagnosis, counted from 1970; 0 where the calendar has no dates.",
        "stay": "A number that tells the person's stays apart; -1 outside a stay.",
    },
)
def numbered_diagnoses() -> ir.Table:
    """One row per recorded diagnosis, with no nulls."""
    stay = (_.stay_key % STAYS_PER_PERSON).fill_null(-1).cast("int32")
    t = ref("store.diagnoses")
    return t.select("person_key", "code_key", day=day_number(t.date).fill_null(0), stay=stay)
