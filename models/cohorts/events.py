"""The records that a rule names, each kind as a table of person_key, stay_key, date and timing."""

import datetime
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_

import ibis
import ibis.expr.types as ir

from comorbase.modeling.definitions import ref


def one_of(column: ir.Value, values: Sequence[str]) -> ir.BooleanValue:
    return column.isin(values) if values else ibis.literal(False)


# What is known of when, within its stay, a record arose. One that has no date of its own is on the stay's last day.
DIAGNOSED = "diagnosed"
"""A diagnosis that may have been there from admission."""
IN_STAY = "in stay"
"""The stay itself, or a procedure in a source that does not date them."""
ACQUIRED = "acquired"
"""A diagnosis that arose after admission, at no known time."""
TIMED = "timed"
"""Its date is to be believed."""


def _events(records: ir.Table, date: str = "date", timing: str | ir.Value = TIMED) -> ir.Table:
    stay_key = records.stay_key if "stay_key" in records.columns else ibis.null().cast("int64")
    supply = records.days_supply if "days_supply" in records.columns else ibis.null()
    timing = ibis.literal(timing) if isinstance(timing, str) else timing
    return records.select(
        "person_key", stay_key=stay_key, date=records[date], timing=timing, days_supply=supply.cast("int32")
    )


def diagnoses(codes_by_system: Mapping[str, Sequence[str]], role: str | None, on_admission: bool | None) -> ir.Table:
    """A rule that asks for diagnoses that arose in the stay means those of the index stay too."""
    codes, records = ref("store.codes"), ref("store.diagnoses")
    listed = [(codes.system == system) & codes.code.isin(values) for system, values in codes_by_system.items()]
    wanted = codes.filter(reduce(or_, listed) if listed else ibis.literal(False))
    marks = {"role": role, "present_on_admission": on_admission}
    marked = [records[column] == value for column, value in marks.items() if value is not None]
    found = records.filter(records.code_key.isin(wanted.code_key), *marked)
    timing = (~found.present_on_admission).ifelse(ACQUIRED, DIAGNOSED)
    return _events(found, timing=TIMED if on_admission is False else timing)


def having(records: ir.Table, column: str, values: Sequence[str], timing: str = TIMED) -> ir.Table:
    """The procedures or drugs with one of these values in this column."""
    return _events(records.filter(one_of(records[column], values)), timing=timing)


def labs(
    records: ir.Table, tests: Sequence[str], units: Sequence[str] | None, thresholds: Mapping[str, float]
) -> ir.Table:
    """A result given as a limit, such as >90, meets a threshold only if every value that it allows does."""
    value, sign = records.value, records.comparator.fill_null("=")
    has_floor, has_ceiling = sign.isin(["=", ">", ">="]), sign.isin(["=", "<", "<="])
    conditions = [records.test.isin(tests), *([records.unit.fill_null("").isin(units)] if units else [])]
    for key, limit in thresholds.items():
        meets = {
            "at_least": has_floor & (value >= limit),
            "above": has_floor & ((value > limit) | ((value == limit) & (sign == ">"))),
            "at_most": has_ceiling & (value <= limit),
            "below": has_ceiling & ((value < limit) | ((value == limit) & (sign == "<"))),
        }
        conditions.append(meets[key])
    return _events(records.filter(*conditions))


def _of_kinds(records: ir.Table, kinds: Sequence[str] | None) -> ir.Table:
    return records if kinds is None else records.filter(one_of(records.kind, kinds))


def stays(records: ir.Table, kinds: Sequence[str] | None) -> ir.Table:
    return _events(_of_kinds(records, kinds), "end_date", IN_STAY)


def admissions(kinds: Sequence[str] | None) -> ir.Table:
    records = _of_kinds(ref("store.stays"), kinds)
    return _events(records.mutate(date=records.start_date.coalesce(records.end_date)), timing=IN_STAY)


def deaths() -> ir.Table:
    persons = ref("store.persons")
    return _events(persons.filter(persons.death_date.notnull()), "death_date")


def everyone_on(day: datetime.date) -> ir.Table:
    return _events(ref("store.persons").mutate(date=ibis.literal(day)))


def listed(cohort: str) -> ir.Table:
    entries = ref("work.cohort_listed")
    return _events(entries.filter(entries.cohort == cohort), "index_date")
