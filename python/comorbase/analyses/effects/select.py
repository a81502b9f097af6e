"""Form the arms of each comparison: draw comparators from the population, or take another cohort."""

from collections.abc import Iterator
from typing import Any

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.codes.members import members, other_members
from comorbase.analyses.cohorts import extent
from comorbase.analyses.cohorts.checks import DATED
from comorbase.analyses.cohorts.events import distinct
from comorbase.analyses.cohorts.names import place
from comorbase.analyses.effects import verdicts
from comorbase.analyses.effects.plan import with_events
from comorbase.analyses.effects.sampling import Drawn, draw
from comorbase.analyses.effects.settings import POPULATION, Effect
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.models.effects import history
from comorbase.models.effects import sampling as sampling_sql
from comorbase.models.effects.members import COMPARATOR, EXPOSED

Steps = list[tuple[str, int, int | None]]
"""Of attrition: each rule, with its persons and entries."""


@step(
    "effects.select",
    reads=[
        "store.source store.persons store.coverage work.code_categories",
        extent.READS,
        "cohorts.members cohorts.index_stays cohorts.attrition work.cohort_listed",
    ],
    writes=[f"work.effect_{part}" for part in ["entries", "index_stays", "attrition", "obstacles", "defining"]],
    keys="exposed comparator ratio study.seed study.codes",
    portable=True,
    adapt=with_events,
)
def select(ctx: Context[dict[str, Effect]]) -> None:
    [(calendar,)] = ctx.rows("SELECT calendar FROM store.source")
    for done, (name, effect) in enumerate(ctx.settings.items()):
        ctx.progress(done, len(ctx.settings), name)
        attrition = {EXPOSED: _attrition(ctx, effect.exposed), COMPARATOR: _attrition(ctx, effect.comparator)}
        if not (verdict := _obstacle(ctx, effect, calendar)):
            sampled = effect.comparator == POPULATION
            verdict = _from_population(ctx, name, effect, attrition) if sampled else _two(ctx, name, effect, attrition)
            for arm, cohort in {EXPOSED: effect.exposed, COMPARATOR: effect.comparator}.items():
                entry = None if cohort == POPULATION else ctx.study.cohorts[cohort].entry
                entries = history.entries(name).filter(_.arm == arm)
                if entry:
                    ctx.write("work.effect_index_stays", sampling_sql.index_stays(entries, cohort))
                verdict = verdict or extent.chosen_by_later_records(ctx, entries, entry) or ""
            ctx.write("work.effect_defining", [{"effect": name} | row for row in _defining(ctx, effect)])
        if verdict:
            ctx.write("work.effect_obstacles", [{"effect": name, "verdict": verdict}])
        for arm, steps in attrition.items():
            rows = [dict(zip(("rule", "persons", "entries"), one, strict=True)) for one in steps]
            ctx.write(
                "work.effect_attrition", [{"effect": name, "arm": arm, "step": n} | r for n, r in enumerate(rows)]
            )


def _attrition(ctx: Context, cohort: str) -> Steps:
    return ctx.rows("SELECT rule, persons, entries FROM cohorts.attrition WHERE cohort = ? ORDER BY step", [cohort])


def _obstacle(ctx: Context, effect: Effect, calendar: str) -> str:
    if calendar not in DATED:
        return verdicts.NO_DATES
    if effect.comparator == POPULATION and calendar != "shared":
        return verdicts.NO_CALENDAR
    named = (cohort for name, cohort in ctx.study.cohorts.items() if name in (effect.exposed, effect.comparator))
    return verdicts.HINDSIGHT if any(cohort.hindsight for cohort in named) else ""


def _write(ctx: Context, name: str, rows: ir.Table) -> dict[str, tuple[int, int]]:
    """Write the entries, and give each arm's persons and entries."""
    [(first_key,)] = ctx.rows("SELECT count(*) FROM work.effect_entries")
    ctx.write("work.effect_entries", sampling_sql.numbered(rows, name, first_key))
    query = "SELECT count(DISTINCT person_key), count(*) FROM work.effect_entries WHERE effect = ? AND arm = ?"
    return {arm: ctx.rows(query, [name, arm])[0] for arm in (EXPOSED, COMPARATOR)}


def _from_population(ctx: Context, name: str, effect: Effect, attrition: dict[str, Steps]) -> str:
    drawn: Drawn | None = draw(ctx, name, effect)
    attrition[COMPARATOR] = attrition[EXPOSED][:1] + (drawn.attrition if drawn else [])
    if drawn is None:
        return verdicts.TOO_FEW_DRAWN
    wanted, sizes = attrition[EXPOSED][-1][2] or 0, _write(ctx, name, drawn.entries)
    attrition[EXPOSED].append(("With a comparator", *sizes[EXPOSED]))
    matched, comparators = sizes[EXPOSED][1], sizes[COMPARATOR][1]
    if matched < wanted:
        ctx.note("effects", f"{name}: exposed entries that find no comparator are left out ({wanted - matched:,}).")
    if comparators < effect.ratio * matched:
        ctx.note("effects", f"{name}: some sets find under {effect.ratio} comparators, and keep those that they have.")
    return verdicts.TOO_FEW_DRAWN if 2 * matched < wanted else ""


def _two(ctx: Context, name: str, effect: Effect, attrition: dict[str, Steps]) -> str:
    sides = {EXPOSED: (effect.exposed, effect.comparator), COMPARATOR: (effect.comparator, effect.exposed)}
    sizes = _write(ctx, name, ibis.union(*(sampling_sql.first_entered(*pair, arm) for arm, pair in sides.items())))
    for arm, (own, other) in sides.items():
        if lost := attrition[arm][-1][1] - sizes[arm][0]:
            ctx.note("effects", f"{name}: persons of {own} who had entered {other} by then are left out ({lost:,}).")
        attrition[arm].append((f"Not in {other} by then", *sizes[arm]))
    return ""


def _defining(ctx: Context, effect: Effect) -> Iterator[dict[str, Any]]:
    """What the entry events name, and the criteria that only one of two cohorts requires."""
    cohorts = {name: one for name, one in ctx.study.cohorts.items() if name in (effect.exposed, effect.comparator)}
    for name, cohort in cohorts.items():
        required = [rule for rule in cohort.include if any(rule not in other.include for other in cohorts.values())]
        for record in (record for event in (cohort.entry, *required) for record in event.records):
            where, kind = place(name, "entry"), "drug"
            if record.diagnosis is not None:
                keys = [member.code_key for member in members(ctx, record.diagnosis, where)]
                query = "SELECT DISTINCT category FROM work.code_categories WHERE code_key IN (SELECT unnest(?::INT[]))"
                kind, codes = "diagnosis", [category for (category,) in ctx.rows(query, [keys])]
            elif record.drug is not None:
                codes = list(other_members(ctx, record.drug, where, kind="atc"))
            else:
                words = [word.casefold() for word in record.drug_name or []]
                names = distinct(ctx, "store.drugs", "name") if words else []
                codes = [drug for drug in names if any(word in drug.casefold() for word in words)]
            yield from ({"kind": kind, "code": code} for code in sorted(codes))
