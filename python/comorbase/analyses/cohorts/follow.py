"""Follow each cohort's entries to each of its outcomes."""

from comorbase.analyses.cohorts.checks import DATED, outside_stays
from comorbase.analyses.cohorts.events import distinct, events
from comorbase.analyses.cohorts.names import place, working
from comorbase.analyses.cohorts.plan import with_outcomes
from comorbase.analyses.cohorts.settings import Cohort, Outcome
from comorbase.analyses.cohorts.wording import describe_event
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.modeling.catalog import catalog
from comorbase.models.cohorts import outcomes as outcomes_sql
from comorbase.models.cohorts import rules as rules_sql

_FOUND = {
    "event_date": "Day of the first event after follow-up starts.",
    "later_event": "Whether there is an event after follow-up starts.",
    "prior_event": "Whether there is one before.",
}
_NO_END = "coverage ends at each person's last record, which {}. Set data_end, map observed_to, or give {}"


@step(
    "cohorts.follow",
    reads="store.source store.persons store.stays cohorts.members",
    writes="cohorts.outcomes",
    keys=[
        "outcomes follow_up_end days_after_last_record merge_transfers entry include exclude keep",
        "study.codes study.source.deaths_end study.source.death_follow_up_days",
    ],
    portable=True,
    adapt=with_outcomes,
)
def follow(ctx: Context) -> None:
    [(calendar,)] = ctx.rows("SELECT calendar FROM store.source")
    open_ended = calendar in DATED and _coverage_ends_at_last_record(ctx)
    [(deaths, dated_deaths)] = ctx.rows("SELECT count(*) FILTER (died), count(death_date) FROM store.persons")
    has_deaths = bool(dated_deaths if calendar in DATED else deaths)
    for name, cohort in ctx.study.cohorts.items():
        if cohort.outcomes and calendar not in DATED:
            ctx.note("cohorts", f'{name}: days, rates and curves are left out, since the calendar is "{calendar}".')
        extra_days = cohort.days_after_last_record if open_ended else 0
        if cohort.days_after_last_record and not open_ended:
            ctx.note("cohorts", f"{name}: days_after_last_record is not used, since follow-up has a known end.")
        for outcome_name, outcome in cohort.outcomes.items():
            where = place(name, f"outcomes.{outcome_name}")
            reason = _unsupported(outcome, calendar, has_deaths)
            if open_ended and not reason:
                reason = _judge_last_record(ctx, cohort, outcome, where)
            if reason:
                ctx.note("cohorts", f"{where} is left out: {reason}.")
                continue
            _follow(ctx, name, cohort, outcome_name, where, extra_days, calendar in DATED)
            _warn(ctx, cohort, outcome, where)


def _coverage_ends_at_last_record(ctx: Context) -> bool:
    """Either no end is given, or the given one is just the last stay's, as in many extracts from one hospital."""
    [(coverage_given, data_end)] = ctx.rows("SELECT coverage_given, data_end FROM store.source")
    return not data_end and not (coverage_given and ctx.rows(outcomes_sql.covered_after_last_stay().limit(1)))


def _unsupported(outcome: Outcome, calendar: str, has_deaths: bool) -> str | None:
    if outcome.death and not has_deaths:
        return "the source records no death" + (" with a date" if calendar in DATED else "")
    if calendar not in DATED and (outcome.max_days or outcome.landmark_days or outside_stays(outcome)):
        return f'it needs dates, and the calendar is "{calendar}"'
    if calendar == "none" and outcome.kinds != ["death"]:
        return 'it needs the order of stays, and the calendar is "none"'
    return None


def _judge_last_record(ctx: Context, cohort: Cohort, outcome: Outcome, where: str) -> str | None:
    """Why the outcome cannot be followed to each person's last record; or None, with a note if that biases it."""
    if outcome.kinds == ["death"]:
        source, remedy = ctx.study.source, "[source] death_follow_up_days"
        if source.deaths_end or source.death_follow_up_days is not None:
            return None
    elif cohort.days_after_last_record:
        return None
    else:
        remedy = "the cohort days_after_last_record"
    if outcome.readmission or any(record.stay for record in outcome.records):
        return _NO_END.format("leaves only those who came back", remedy)
    ctx.note("cohorts", f"{where}: {_NO_END.format('overstates rates and risks', remedy)}.")
    return None


def _follow(
    ctx: Context, name: str, cohort: Cohort, outcome_name: str, where: str, extra_days: int, dated: bool
) -> None:
    outcome, found = cohort.outcomes[outcome_name], None
    if outcome.kinds != ["death"]:
        episodes = ctx.table(working(name, "episodes")) if cohort.merge_transfers else None
        records = events(ctx, outcome.model_copy(update={"death": False}), where)
        records = rules_sql.in_episodes(records, episodes, move_dates=not outcome.readmission)
        query, doc = (
            outcomes_sql.first_events(name, outcome, records, dated),
            f"Each entry's first {describe_event(outcome)}.",
        )
        found = ctx.define(working(name, f"first_{outcome_name}"), query, doc, _FOUND, stored=True)
    query = outcomes_sql.times(name, outcome_name, outcome, found, cohort.follow_up_end, extra_days, dated)
    comments = {column.name: column.comment for column in catalog()["cohorts.outcomes"].columns}
    doc = f"Time and status of {outcome_name} in {name}."
    ctx.write("cohorts.outcomes", ctx.define(working(name, f"time_to_{outcome_name}"), query, doc, comments))
    [(unfollowed,)] = ctx.rows(
        "SELECT (SELECT count(*) FROM cohorts.members WHERE cohort = $1)"
        " - (SELECT count(*) FROM cohorts.outcomes WHERE cohort = $1 AND outcome = $2)",
        [name, outcome_name],
    )
    if unfollowed:
        why = "follow-up ends before it would start" + (", or that had the event before" if outcome.first_ever else "")
        ctx.note("cohorts", f"{where} has no row for the entries whose {why} ({unfollowed:,}).")


def _warn(ctx: Context, cohort: Cohort, outcome: Outcome, where: str) -> None:
    ahead = [rule for rule in (*cohort.include, *cohort.exclude) if rule.window[1] > 1]
    reaches_past_start = any(rule.by_stay or rule.window[1] - 1 > outcome.landmark_days for rule in ahead)
    if reaches_past_start or "last" in (cohort.entry.occurrence, cohort.keep):
        ctx.note(
            "cohorts",
            f"{where}: membership depends on what happens during follow-up, which biases rates and curves "
            "(immortal time). End the cohort's rules by the index day, or set landmark_days to their last day.",
        )
    if outcome.readmission is True and len(kinds := distinct(ctx, "store.stays", "kind")) > 1:
        ctx.note("cohorts", f"{where} counts stays of every kind: {', '.join(kinds[:12])}. List kinds to narrow it.")
