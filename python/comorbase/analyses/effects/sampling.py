"""Draw comparators from the population, in rounds that look ever further for the sets that are not yet full."""

from typing import NamedTuple

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.cohorts import wording
from comorbase.analyses.cohorts.events import stay_kinds, timed_events
from comorbase.analyses.cohorts.names import place
from comorbase.analyses.cohorts.settings import Cohort, Rule
from comorbase.analyses.effects.settings import Effect
from comorbase.engine.context import Context
from comorbase.models.cohorts import events as events_sql
from comorbase.models.cohorts import rules as rules_sql
from comorbase.models.effects import sampling as sampling_sql

MOST_CANDIDATES = 100_000_000
"""Looked at for one comparison. 200,000 exposed among 9 million take about 5 million."""
_GROWTH = 4
_SAME = ("index_start", "index_end", "sex", "discharged_alive")
"""Criteria that a living person of the same sex meets on the same day."""


class Drawn(NamedTuple):
    entries: ir.Table
    attrition: list[tuple[str, int, int | None]]


def entry_days(ctx: Context, name: str, cohort: Cohort) -> ir.Table:
    """Every record of the cohort's entry event, whether or not it gave an entry."""
    if cohort.entry.table is not None:
        return events_sql.listed(name)
    return timed_events(ctx, cohort.entry, place(name, "entry"))


def episodes(ctx: Context, name: str, cohort: Cohort, persons: ir.Table, table: str) -> ir.Table | None:
    """The episodes of these persons' stays, if the cohort merges transfers."""
    if not cohort.merge_transfers:
        return None
    kinds = stay_kinds(ctx, cohort.merge_transfers, place(name, "merge_transfers"))
    return ctx.scratch(table, rules_sql.episodes(persons, kinds, cohort.transfer_gap_days))


def draw(ctx: Context, name: str, effect: Effect) -> Drawn | None:
    """None if eligible persons are so rare that the search is given up."""
    cohort = ctx.study.cohorts[effect.exposed]
    criteria = {key: rule for key, rule in cohort.rules.items() if not key.startswith("covariate")}
    rules = {key: rule for key, rule in criteria.items() if not rule.by_stay}
    if len(rules) < len(criteria):
        ctx.note("effects", f"{name}: criteria on the index stay do not apply to comparators, who have none.")
    events = {
        key: ctx.scratch(f"effect_{key}", timed_events(ctx, rule, place(effect.exposed, key)))
        for key, rule in rules.items()
    }
    exposing = rules_sql.in_episodes(entry_days(ctx, effect.exposed, cohort), None, dated_by=cohort.dated_by)
    exposure = ctx.scratch("effect_exposure", sampling_sql.exposure(exposing))
    required = {key: table for key, table in events.items() if key.startswith("include")}
    ring = ctx.scratch("effect_ring", sampling_sql.ring(effect.exposed, list(required.values()), ctx.study.seed))
    waiting = sets = ctx.scratch("effect_sets", sampling_sql.sets(effect.exposed, ring))

    rounds: list[ir.Table] = []
    looked, total, conditions = 0, 0, ["covered"]
    while True:
        [(count, size)] = ctx.rows(waiting.aggregate(count=_.count(), largest=_["size"].max()))
        if rounds and not count:
            break
        reach = max(min(looked * _GROWTH or 2 * effect.ratio, size or 0), 1)
        if (total := total + count * (reach - looked)) > MOST_CANDIDATES:
            return None
        steps = ctx.scratch("effect_steps", {"step": list(range(looked + 1, reach + 1))})
        entries = ctx.scratch("effect_next", sampling_sql.next_in_ring(waiting, ring, steps))
        query, conditions = _judged(ctx, effect.exposed, entries, rules, events, exposure)
        rounds.append(ctx.scratch(f"effect_judged_{len(rounds)}", query))
        query = sampling_sql.unfilled(waiting, rounds[-1], len(conditions), effect.ratio, looked := reach)
        waiting = ctx.scratch(f"effect_waiting_{len(rounds)}", query)

    needed = ctx.scratch("effect_needed", sampling_sql.needed(ibis.union(*rounds), len(conditions), effect.ratio))
    words = wording.criteria(cohort, "shared") | {"unexposed": "Not yet exposed"}
    first = "Drawn in turn among those of the same sex and birth year" + ", who ever have what is required" * bool(
        required
    )
    [left] = ctx.rows(rules_sql.attrition(needed, [needed.rules_met > met for met in range(len(conditions))]))
    attrition = list(zip([first, *(words[key] for key in conditions)], left[::2], left[1::2], strict=True))
    chosen = needed.filter(_.rules_met == len(conditions))
    return Drawn(sampling_sql.drawn(effect.exposed, sets, chosen), attrition)


def _judged(
    ctx: Context, name: str, entries: ir.Table, rules: dict[str, Rule], events: dict[str, ir.Table], exposure: ir.Table
) -> tuple[ir.Table, list[str]]:
    """The candidates under the cohort's own criteria, and the keys of those in turn."""
    cohort = ctx.study.cohorts[name]
    # Transfers matter where occasions are counted. Otherwise they would only move a record past the index day.
    repeated = any(rule.min_count > 1 for rule in rules.values())
    merged = episodes(ctx, name, cohort, entries, "effect_episodes") if repeated else None
    counts = {
        key: ctx.scratch(
            f"effect_count_{key}",
            rules_sql.counts(
                entries, events[key], rule, merged if rule.min_count > 1 else None, "shared", cohort.dated_by
            ),
        )
        for key, rule in rules.items()
    }
    rows = sampling_sql.with_fate(rules_sql.candidates(entries, counts, dated=True).view(), entries, exposure)
    rows = rows.mutate(**{key: ibis.literal(0) for key in cohort.rules if key not in rules})
    own = rules_sql.criteria(rows, cohort, dated=True)
    conditions = {
        "covered": own.pop("covered") & ~rows.died_in_stay,
        "unexposed": (rows.exposed_on > rows.index_date).fill_null(True),
    }
    conditions |= {key: own[key] for key in own if key not in _SAME and (key in rules or key not in cohort.rules)}
    return sampling_sql.judged(rows, list(conditions.values())), list(conditions)
