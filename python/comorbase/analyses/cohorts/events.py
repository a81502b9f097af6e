"""A rule's events: its code lists and names are looked up in the data, and the rest is left to SQL."""

from collections import defaultdict
from collections.abc import Sequence

import ibis
import ibis.expr.types as ir

from comorbase.analyses.codes.members import members, other_members
from comorbase.analyses.cohorts.settings import Endpoint, Event, Record
from comorbase.engine.context import Context
from comorbase.errors import UserError, did_you_mean
from comorbase.models.cohorts import events as events_sql

_SHOWN = 12


def events(ctx: Context, event: Event, where: str) -> ir.Table:
    """Every record of the event, as person_key, stay_key and date. `where` is its place in the study file.

    A readmission is any stay, on its first day. The calling step reads `plan.event_reads`, and uses "study.codes".
    """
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


def _records(ctx: Context, record: Record, where: str) -> ir.Table:
    where = f"{where}.{record.kinds[0]}"
    if record.lab:
        return _labs(ctx, record, record.lab, where)
    if record.stay:
        return events_sql.stays(stay_kinds(ctx, record.stay, where))
    if record.diagnosis is not None:
        if record.role:
            _require(ctx, "store.diagnoses", "role", where, "diagnoses marked as primary or secondary")
        by_system = defaultdict(list)
        for system, code in sorted((member.system, member.code) for member in members(ctx, record.diagnosis, where)):
            by_system[system].append(code)
        found, table = bool(by_system), events_sql.diagnoses(by_system, record.role)
    else:
        if record.procedure is not None:
            source, column = "store.procedures", "code"
            _require(ctx, source, column, where, "procedures")
            values = other_members(ctx, record.procedure, where, kind="procedure")
        elif record.drug is not None:
            source, column = "store.drugs", "atc"
            _require(ctx, source, column, where, "drugs with ATC codes (drug_name goes by name)")
            values = other_members(ctx, record.drug, where, kind="atc")
        else:
            source, column = "store.drugs", "name"
            _require(ctx, source, column, where, "drugs with names (drug goes by ATC code)")
            words = [word.casefold() for word in record.drug_name or []]
            values = [name for name in distinct(ctx, source, column) if any(w in name.casefold() for w in words)]
        found, table = bool(values), events_sql.having(source, column, sorted(values))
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
    return events_sql.labs(tests, units, record.thresholds)
