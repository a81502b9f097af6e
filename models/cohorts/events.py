"""The records that a rule names, each kind as a table of person_key, stay_key and date."""

import datetime
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_

import ibis
import ibis.expr.types as ir

from comorbase.modeling.definitions import ref


def one_of(column: ir.Value, values: Sequence[str]) -> ir.BooleanValue:
    return column.isin(values) if values else ibis.literal(False)


def _events(records: ir.Table, date: str = "date") -> ir.Table:
    stay_key = records.stay_key if "stay_key" in records.columns else ibis.null().cast("int64")
    return records.select("person_key", stay_key=stay_key, date=records[date])


def diagnoses(codes_by_system: Mapping[str, Sequence[str]], role: str | None) -> ir.Table:
    codes, records = ref("store.codes"), ref("store.diagnoses")
    listed = [(codes.system == system) & codes.code.isin(values) for system, values in codes_by_system.items()]
    wanted = codes.filter(reduce(or_, listed) if listed else ibis.literal(False))
    return _events(records.filter(records.code_key.isin(wanted.code_key), *([records.role == role] if role else [])))


def having(table: str, column: str, values: Sequence[str]) -> ir.Table:
    """The procedures or drugs with one of these values in this column."""
    records = ref(table)
    return _events(records.filter(one_of(records[column], values)))


def labs(tests: Sequence[str], units: Sequence[str] | None, thresholds: Mapping[str, float]) -> ir.Table:
    """A result given as a limit, such as >90, meets a threshold only if every value that it allows does."""
    records = ref("store.labs")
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


def _stays(kinds: Sequence[str] | None) -> ir.Table:
    records = ref("store.stays")
    return records if kinds is None else records.filter(records.kind.isin(kinds))


def stays(kinds: Sequence[str] | None) -> ir.Table:
    return _events(_stays(kinds), "end_date")


def admissions(kinds: Sequence[str] | None) -> ir.Table:
    records = _stays(kinds)
    return records.select("person_key", "stay_key", date=records.start_date.coalesce(records.end_date))


def deaths() -> ir.Table:
    persons = ref("store.persons")
    return _events(persons.filter(persons.death_date.notnull()), "death_date")


def everyone_on(day: datetime.date) -> ir.Table:
    return _events(ref("store.persons").mutate(date=ibis.literal(day)))


def listed(cohort: str) -> ir.Table:
    entries = ref("work.cohort_listed")
    return _events(entries.filter(entries.cohort == cohort), "index_date")
