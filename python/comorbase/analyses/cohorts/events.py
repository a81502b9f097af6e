"""A rule's events: its code lists and names are looked up in the data, and the rest is left to SQL."""

import operator
from collections import defaultdict
from collections.abc import Sequence

import ibis
import ibis.expr.types as ir

from comorbase.analyses.codes.members import members, other_members
from comorbase.analyses.cohorts.settings import Endpoint, Event, Limits, Record
from comorbase.engine.context import Context
from comorbase.errors import UserError, did_you_mean
from comorbase.modeling.definitions import ref
from comorbase.models.cohorts import events as events_sql
from comorbase.readers.numbers import read_numbers

_SHOWN = 12
_HOLDS = {"at_least": operator.ge, "above": operator.gt, "at_most": operator.le, "below": operator.lt}


def events(ctx: Context, event: Event, where: str) -> ir.Table:
    """Every record of the event, as person_key, stay_key and date. `where` is its place in the study file.

    A readmission is any stay, on its first day. The calling step reads `plan.event_reads`, and uses "study.codes".
    """
    return timed_events(ctx, event, where).select("person_key", "stay_key", "date")


def timed_events(ctx: Context, event: Event, where: str) -> ir.Table:
    """The same, with timing and days_supply."""
    parts = [_records(ctx, record, where) for record in event.records]
    if isinstance(event, Endpoint) and event.readmission:
        parts.append(events_sql.admissions(stay_kinds(ctx, event.readmission, f"{where}.readmission")))
    if isinstance(event, Endpoint) and event.death:
        parts.append(events_sql.deaths())
    return ibis.union(*parts)


def stay_kinds(ctx: Context, kinds: bool | list[str], where: str) -> list[str] | None:
    """The kinds of stay as the data spell them, or None for all."""
    if isinstance(kinds, bool):
        return None
    return spelled(ctx, kinds, distinct(ctx, "store.stays", "kind"), where, "kind of stay")


def distinct(ctx: Context, table: str, column: str) -> list[str]:
    query = f"SELECT DISTINCT {column} FROM {table} WHERE {column} IS NOT NULL ORDER BY 1"
    return [value for (value,) in ctx.rows(query)]


def _mistake(ctx: Context, where: str, problem: str) -> UserError:
    return UserError(f"{ctx.study.path.name}: {where} {problem}")


def _quoted(values: Sequence[str]) -> str:
    return ", ".join(f'"{value}"' for value in values[:_SHOWN]) + (", …" if len(values) > _SHOWN else "")


def spelled(ctx: Context, names: Sequence[str], known: Sequence[str], where: str, noun: str) -> list[str]:
    """The known values that equal these names, in any case. A name with none is a mistake."""
    for name in names:
        if name.casefold() not in {value.casefold() for value in known}:
            longer = [value for value in known if name.casefold() in value.casefold()]
            advice = f" They have: {_quoted(longer or known)}." if known else " They have none at all."
            advice = advice if longer else did_you_mean(name, known) or advice
            raise _mistake(ctx, where, f'names "{name}", but the data have no such {noun}.{advice}')
    wanted = {name.casefold() for name in names}
    return [value for value in known if value.casefold() in wanted]


def _require(ctx: Context, table: str, column: str, where: str, what: str) -> None:
    """A rule on records that the source lacks would quietly exclude nobody."""
    if not ctx.rows(f"SELECT 1 FROM {table} WHERE {column} IS NOT NULL LIMIT 1"):
        raise _mistake(
            ctx, where, f"needs {what}, but the source has none. Add them to the source, or change the rule."
        )


def _rows(ctx: Context, table: str, record: Record, where: str) -> ir.Table:
    """The table's rows that have the values which the record asks of its further columns."""
    if not record.where:
        return ref(f"store.{table}")
    rows = ctx.table(f"core.{table}")
    conditions = []
    for name, wanted in record.where.items():
        columns = [column for column in rows.columns if not column.endswith("_key")]
        column = rows[spelled(ctx, [name], columns, where, f"column of {table}")[0]]
        if isinstance(wanted, Limits) and column.type().is_numeric():
            conditions += [_HOLDS[key](column, limit) for key, limit in wanted.thresholds.items()]
            continue
        text = column.cast("string")
        known = sorted(value for (value,) in ctx.rows(rows.select(value=text).distinct()) if value is not None)
        if isinstance(wanted, Limits):
            conditions.append(events_sql.one_of(text, _within(ctx, known, wanted, f"{where}: {name}")))
        else:
            conditions.append(text.isin(spelled(ctx, wanted, known, where, f"value of {name}")))
    return rows.filter(*conditions)


def _within(ctx: Context, texts: Sequence[str], limits: Limits, where: str) -> list[str]:
    """The texts that are numbers within the limits."""
    read = read_numbers(texts, None, False, where).items()
    numbers = {text: number.value for text, number in read if number.value is not None and not number.comparator}
    if unread := [text for text in texts if text not in numbers]:
        ctx.note("cohorts", f"{where} has values that are no plain numbers, and meet no limit: {_quoted(unread)}.")
    holds = [(_HOLDS[key], limit) for key, limit in limits.thresholds.items()]
    return [text for text, value in numbers.items() if all(test(value, limit) for test, limit in holds)]


def _records(ctx: Context, record: Record, where: str) -> ir.Table:
    where = f"{where}.{record.kinds[0]}"
    if record.lab:
        return _labs(ctx, record, record.lab, where)
    if record.stay:
        return events_sql.stays(_rows(ctx, "stays", record, where), stay_kinds(ctx, record.stay, where))
    if record.diagnosis is not None:
        if record.role:
            _require(ctx, "store.diagnoses", "role", where, "diagnoses marked as primary or secondary")
        if record.present_on_admission is not None:
            _require(ctx, "store.diagnoses", "present_on_admission", where, "diagnoses marked as present on admission")
        by_system = defaultdict(list)
        for system, code in sorted((member.system, member.code) for member in members(ctx, record.diagnosis, where)):
            by_system[system].append(code)
        found, table = bool(by_system), events_sql.diagnoses(by_system, record.role, record.present_on_admission)
    else:
        timing = events_sql.TIMED
        if record.procedure is not None:
            source, column = "store.procedures", "code"
            _require(ctx, source, column, where, "procedures")
            values = other_members(ctx, record.procedure, where, kind="procedure")
            dated = "SELECT 1 FROM store.procedures JOIN store.stays USING (stay_key) WHERE date <> end_date LIMIT 1"
            timing = timing if ctx.rows(dated) else events_sql.IN_STAY
        elif record.drug is not None:
            source, column = "store.drugs", "atc"
            _require(ctx, source, column, where, "drugs with ATC codes (drug_name goes by name)")
            values = other_members(ctx, record.drug, where, kind="atc")
        else:
            source, column = "store.drugs", "name"
            _require(ctx, source, column, where, "drugs with names (drug goes by ATC code)")
            words = [word.casefold() for word in record.drug_name or []]
            values = [name for name in distinct(ctx, source, column) if any(w in name.casefold() for w in words)]
        rows = _rows(ctx, source.removeprefix("store."), record, where)
        found, table = bool(values), events_sql.having(rows, column, sorted(values), timing)
    if not found:
        ctx.note("cohorts", f"{where} matches nothing in the data.")
    return table


def _labs(ctx: Context, record: Record, names: Sequence[str], where: str) -> ir.Table:
    pairs = ctx.rows("SELECT DISTINCT test, coalesce(unit, '') FROM store.labs ORDER BY ALL")
    tests = spelled(ctx, names, sorted({test for test, _ in pairs}), where, "test")
    present = sorted({unit for test, unit in pairs if test in tests})
    units = None
    if record.unit is not None:
        units = spelled(ctx, [record.unit], present, where, "unit for that test")
        if others := [unit for unit in present if unit not in units]:
            ctx.note("cohorts", f'{where} in "{record.unit}" does not look at the results in {_quoted(others)}.')
    elif record.thresholds and len({unit.casefold() for unit in present}) > 1:
        raise _mistake(
            ctx,
            where,
            f"has a threshold, but the results come in several units: {_quoted(present)}. Give unit, or one "
            "threshold per unit in any_of = [{…}, {…}].",
        )
    return events_sql.labs(_rows(ctx, "labs", record, where), tests, units, record.thresholds)
