"""Find each outcome's events, say what its risk means, and decide whether it has enough events for a model."""

import ibis

from comorbase.analyses.cohorts.events import events
from comorbase.analyses.cohorts.wording import describe_event
from comorbase.analyses.risk.plan import with_outcomes
from comorbase.analyses.risk.settings import WINDOW_KEYS, Risk
from comorbase.engine.context import Context
from comorbase.engine.steps import step

SPLITS = ("train", "validation", "test")


@step(
    "risk.find_outcomes",
    reads="work.risk_entries",
    writes="settings.risk_outcomes work.risk_outcome_events",
    keys="outcomes population study.codes",
    portable=True,
    adapt=with_outcomes,
)
def find_outcomes(ctx: Context[Risk]) -> None:
    risk = ctx.settings
    cohort = ctx.table("work.risk_entries").select("person_key").distinct()
    for name, endpoint in risk.outcomes.items():
        found = events(ctx, endpoint, f"[risk.outcomes] {name}").join(cohort, "person_key")
        ctx.write("work.risk_outcome_events", found.select("person_key", "date", outcome=ibis.literal(name)).distinct())
        row = {
            "outcome": name,
            "definition": describe_event(endpoint),
            "is_death": endpoint.kinds == ["death"],
            "has_history": bool(endpoint.records) and not any(record.stay for record in endpoint.records),
            "outcome_free": risk.population == "outcome_free",
        }
        ctx.write("settings.risk_outcomes", [row])


def meaning(risk: Risk) -> str:
    """What a risk is the probability of. With a buffer, it is not the risk up to the target window's end."""
    buffer, months, days = risk.buffer_months, risk.target_months, risk.target_days
    if not buffer:
        length, unit = (days, "day") if days else (months, "month")
        return f"recorded in the {f'{length} {unit}s' if length > 1 else unit} after the observation"
    span = f"month {buffer + 1}" if months == 1 else f"months {buffer + 1} to {buffer + months}"
    span = f"the {days} days after month {buffer}" if days else span
    return f"recorded in {span}, if alive at month {buffer}"


def _no_instances(ctx: Context[Risk]) -> str | None:
    risk = ctx.settings
    emptied = ctx.rows("SELECT step, rule FROM risk.attrition WHERE instances = 0 ORDER BY step")
    if not emptied:
        return None
    step, rule = emptied[0]
    remedies = {
        1: "Check the cohort" + (", or move start." if risk.origin == "calendar" else "."),
        2: "Move start inside the data, or give data_start and data_end under [source].",
    }
    remedy = remedies.get(step, "Start earlier, shorten buffer_months or the target window, or move test_from.")
    return f'No window meets the rule "{rule}" of risk.attrition. {remedy}'


def _too_few(ctx: Context[Risk], outcome: str, free: bool) -> str | None:
    least = ctx.settings.min_events
    query = "SELECT split, event_persons, other_persons FROM risk.splits WHERE outcome = ?"
    sizes = {split: counts for split, *counts in ctx.rows(query, [outcome])}
    for split in SPLITS:
        for count, having in zip(sizes.get(split, (0, 0)), ("with", "without"), strict=True):
            if count < least:
                repeats = ', set population = "all" to count repeats' if free and having == "with" else ""
                return (
                    f"Too few events: the {split} split has fewer than {least} persons {having} the outcome "
                    f"(see risk.splits). Change the target window or the outcome{repeats}, or lower min_events."
                )
    return None


def _ends_at_last_record(ctx: Context[Risk], is_death: bool) -> bool:
    """Whether follow-up is inferred from the records, or is given but for most of the living is their last stay."""
    query = f"""
        SELECT avg(({"followed_to" if is_death else "observed_to"} <= last_day)::INTEGER) > 0.5
        FROM store.persons JOIN (SELECT person_key, max(end_date) AS last_day FROM store.stays GROUP BY 1)
        USING (person_key) WHERE death_date IS NULL
    """
    [(given,)], [(last_stay,)] = ctx.rows("SELECT coverage_given FROM store.source"), ctx.rows(query)
    return bool(last_stay) or not (given or is_death)


@step(
    "risk.screen_outcomes",
    reads="settings.risk_outcomes risk.splits risk.attrition store.source store.persons store.stays",
    writes="risk.outcomes work.risk_targets",
    keys=[WINDOW_KEYS, "min_events"],
)
def screen_outcomes(ctx: Context[Risk]) -> None:
    risk = ctx.settings
    query = "SELECT outcome, definition, is_death, has_history AND outcome_free FROM settings.risk_outcomes ORDER BY 1"
    [(cohort,)] = ctx.rows("SELECT DISTINCT cohort FROM risk.attrition")
    for outcome, definition, is_death, free in ctx.rows(query):
        skipped, selected = _no_instances(ctx) or _too_few(ctx, outcome, free), _ends_at_last_record(ctx, is_death)
        row = {
            "outcome": outcome,
            "definition": definition,
            "meaning": meaning(risk) + (", among those who are seen again later" if selected else ""),
            "population": f"Persons in the cohort {cohort}" + (" without the outcome so far" if free else ""),
            "skipped": skipped,
        }
        ctx.write("risk.outcomes", [row])
        if skipped:
            ctx.note("risk", f"The outcome {outcome} is skipped. {skipped}")
        else:
            ctx.write("work.risk_targets", [{"outcome": outcome}])
        if selected:
            ctx.note(
                "risk",
                "Coverage ends at each person's last record, so a window counts only if a later record or a death "
                "follows it. Those who stayed well drop out, and the risks hold only for those who are seen again. If "
                "the registry is complete, give data_end under [source], or observed_to for each person.",
            )
