"""Find each outcome's events, say what its risk means, and decide whether it has enough events for a model."""

from datetime import timedelta

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.cohorts import extent
from comorbase.analyses.cohorts.events import timed_events
from comorbase.analyses.cohorts.wording import describe_event
from comorbase.analyses.risk.plan import with_outcomes
from comorbase.analyses.risk.settings import WINDOW_KEYS, Risk
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.models.cohorts.events import DIAGNOSED, IN_STAY
from comorbase.models.shared.expressions import add_days
from comorbase.udf.censoring import LEAST_CHANCE

SPLITS = ("train", "validation", "test")


@step(
    "risk.find_outcomes",
    reads="work.risk_entries work.registers",
    writes="settings.risk_outcomes work.risk_outcome_events",
    keys="cohort outcomes population study.codes",
    portable=True,
    adapt=with_outcomes,
)
def find_outcomes(ctx: Context[Risk]) -> None:
    risk = ctx.settings
    cohort = ctx.table("work.risk_entries").select("person_key").distinct()
    own = ctx.study.cohorts.get(risk.cohort)
    end = own and own.follow_up_end and own.follow_up_end - timedelta(days=1)
    for name, endpoint in risk.outcomes.items():
        found = timed_events(ctx, endpoint, f"[risk.outcomes] {name}")
        found = (_known_at_entry(ctx, found) if own else found).join(cohort, "person_key")
        span = extent.span(ctx, [({"deaths", *extent.registers(endpoint)}, 0)], own.complete_registers if own else ())
        if span.short:
            ctx.note("risk", f"For the outcome {name}, {span.why}. Windows outside that are left out.")
        ctx.write("work.risk_outcome_events", found.select("person_key", "date", outcome=ibis.literal(name)).distinct())
        row = {
            "outcome": name,
            "definition": describe_event(endpoint),
            "is_death": endpoint.kinds == ["death"],
            "has_history": bool(endpoint.records) and not any(record.stay for record in endpoint.records),
            "outcome_free": risk.population == "outcome_free",
            "recorded_from": span.first,
            "recorded_to": min(filter(None, [span.last, end]), default=None),
        }
        ctx.write("settings.risk_outcomes", [row])


def _known_at_entry(ctx: Context[Risk], events: ir.Table) -> ir.Table:
    """An index stay, and what is coded at its discharge, count by the entry's day: they may be why the entry came."""
    entries = ctx.table("cohorts.members").filter(_.cohort == ctx.settings.cohort).select("entry_key", "index_date")
    stays = ctx.table("cohorts.index_stays").join(entries, "entry_key")
    rows = events.left_join(stays.group_by("stay_key").aggregate(entered=_.index_date.min()), "stay_key")
    moves = rows.timing.isin([DIAGNOSED, IN_STAY]) & (rows.entered < rows.date)
    return rows.select("person_key", date=moves.ifelse(rows.entered, rows.date))


def meaning(risk: Risk) -> str:
    """What a risk is the probability of. With a buffer, it is not the risk up to the target window's end."""
    buffer, months, days = risk.buffer_months, risk.target_months, risk.target_days
    if not buffer:
        length, unit = (days, "day") if days else (months, "month")
        return f"recorded in the {f'{length} {unit}s' if length > 1 else unit} after the observation"
    span = f"month {buffer + 1}" if months == 1 else f"months {buffer + 1} to {buffer + months}"
    span = f"the {days} days after month {buffer}" if days else span
    return f"recorded in {span}, if alive at month {buffer}"


def _no_instances(ctx: Context[Risk], outcome: str) -> str | None:
    risk = ctx.settings
    query = "SELECT step, rule FROM risk.attrition WHERE outcome = ? AND instances = 0 ORDER BY step"
    if not (emptied := ctx.rows(query, [outcome])):
        return None
    step, rule = emptied[0]
    remedies = {
        1: "Check the cohort" + (", or move start." if risk.origin == "calendar" else "."),
        2: "Move start inside the data, or give data_start and data_end under [source].",
        6: 'Choose another outcome, or set population = "all" to count repeats.',
    }
    remedy = remedies.get(step, "Start earlier, shorten buffer_months or the target window, or move test_from.")
    return f'No window meets the rule "{rule}" of risk.attrition. {remedy}'


def _too_few(ctx: Context[Risk], outcome: str, free: bool) -> str | None:
    least = ctx.settings.min_events
    [(only_tested, test_from)] = ctx.rows("SELECT validation_below = '', test_from FROM settings.risk_split")
    query = "SELECT split, event_persons, other_persons FROM risk.splits WHERE outcome = ?"
    sizes = {split: counts for split, *counts in ctx.rows(query, [outcome])}
    for split in ["test"] if only_tested else SPLITS:
        if test_from and split not in sizes:
            return (
                f"The {split} split is empty: target windows for training must end by {test_from}, and observations "
                "for testing on or after it. Move test_from, or add instances so that the windows span it."
            )
        for count, having in zip(sizes.get(split, (0, 0)), ("with", "without"), strict=True):
            if count < least:
                repeats = ', set population = "all" to count repeats' if free and having == "with" else ""
                return (
                    f"Too few events: the {split} split has fewer than {least} persons {having} the outcome "
                    f"(see risk.splits). Change the target window or the outcome{repeats}, or lower min_events."
                )
    return None


def _too_few_stay(ctx: Context[Risk], outcome: str) -> str | None:
    if not ctx.rows("SELECT 1 FROM work.risk_retention WHERE outcome = ? AND retained < ?", [outcome, LEAST_CHANCE]):
        return None
    return (
        f"Fewer than {LEAST_CHANCE:.0%} stay covered to the target window's end, too few to stand for the rest. "
        "Shorten the target window."
    )


@step(
    "risk.check_follow_up",
    reads=[extent.READS, "settings.risk_outcomes work.risk_instances work.risk_retention"],
    writes="work.risk_obstacles",
)
def check_follow_up(ctx: Context[Risk]) -> None:
    instances = ctx.table("work.risk_instances").select("person_key", index_date=add_days(_.observation_end, -1))
    selected = extent.chosen_by_later_records(ctx, instances)
    for outcome, is_death in ctx.rows("SELECT outcome, is_death FROM settings.risk_outcomes ORDER BY 1"):
        if reason := extent.unknown_end(ctx, is_death) or selected or _too_few_stay(ctx, outcome):
            ctx.write("work.risk_obstacles", [{"outcome": outcome, "reason": reason}])


@step(
    "risk.screen_outcomes",
    reads="settings.risk_outcomes settings.risk_split risk.splits risk.attrition work.risk_obstacles",
    writes="risk.outcomes work.risk_targets",
    keys=[WINDOW_KEYS, "min_events"],
)
def screen_outcomes(ctx: Context[Risk]) -> None:
    query = "SELECT outcome, definition, has_history AND outcome_free FROM settings.risk_outcomes ORDER BY 1"
    [(cohort,)] = ctx.rows("SELECT DISTINCT cohort FROM risk.attrition")
    obstacles = dict(ctx.rows("SELECT outcome, reason FROM work.risk_obstacles"))
    for outcome, definition, free in ctx.rows(query):
        skipped = obstacles.get(outcome) or _no_instances(ctx, outcome) or _too_few(ctx, outcome, free)
        row = {
            "outcome": outcome,
            "definition": definition,
            "meaning": meaning(ctx.settings),
            "population": f"Persons in the cohort {cohort}" + (" without the outcome so far" if free else ""),
            "skipped": skipped,
        }
        ctx.write("risk.outcomes", [row])
        if outcome in obstacles:
            ctx.note("risk", f"The outcome {outcome} is skipped, since the data cannot tell its risk. {skipped}")
        elif skipped:
            ctx.note("risk", f"The outcome {outcome} is skipped. {skipped}")
        else:
            ctx.write("work.risk_targets", [{"outcome": outcome}])
