"""Follow each cohort's entries to each of its outcomes, and say which outcomes can have no rates."""

from dataclasses import dataclass
from functools import cached_property

import ibis
import ibis.expr.types as ir

from comorbase.analyses.cohorts import wording
from comorbase.analyses.cohorts.checks import DATED, outside_stays
from comorbase.analyses.cohorts.events import distinct, timed_events
from comorbase.analyses.cohorts.names import NOBODY, place, public, working
from comorbase.analyses.cohorts.plan import with_outcomes
from comorbase.analyses.cohorts.settings import Cohort, Outcome
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.modeling.catalog import catalog
from comorbase.models.cohorts import follow as follow_sql
from comorbase.models.cohorts import rules as rules_sql
from comorbase.models.shared.coverage import unknown_end
from comorbase.models.shared.extent import NOT_YET_PATIENTS, not_yet_patients

READS = "store.source store.persons store.stays store.coverage work.coverage_end work.extent"
KEYS = "outcomes censor dated_by from_discharge follow_up_end days_after_last_record"
"""What a step that uses `Follower` reads, beside the events, and the cohort's keys that it needs."""
_COMMENTS = {
    "event_date": "Day of the first event after follow-up starts.",
    "later_event": "Whether there is an event after follow-up starts.",
    "prior_event": "Whether there is one before.",
    "stop_date": "Last day of follow-up, by a censoring event or the end of treatment.",
}


@dataclass
class Follower:
    """Follows any table of entries as a cohort's own are followed."""

    ctx: Context
    name: str
    cohort: Cohort
    entries: ir.Table
    """With the columns `follow.ENTRY`."""
    prefix: str
    """What the names of the working tables start with."""
    episodes: ir.Table | None = None
    treatment: ir.Table | None = None
    dated: bool = True

    def times(self, outcome_name: str) -> ir.Table:
        """The columns of cohorts.outcomes, but for cohort and outcome."""
        ctx, cohort, outcome, found = self.ctx, self.cohort, self.cohort.outcomes[outcome_name], None
        from_discharge = self.dated and (bool(outcome.readmission) or cohort.from_discharge)
        starts = follow_sql.starts(self.entries, from_discharge, outcome.landmark_days)
        if outcome.kinds != ["death"]:
            event = outcome.model_copy(update={"death": False})
            records = timed_events(ctx, event, place(self.name, f"outcomes.{outcome_name}"))
            records = rules_sql.in_episodes(records, self.episodes, not outcome.readmission, cohort.dated_by)
            query = follow_sql.first_events(starts, records, outcome, self.dated)
            doc = f"Each entry's first {wording.describe_event(event)}."
            found = ctx.define(f"{self.prefix}first_{outcome_name}", query, doc, _COMMENTS, stored=True)
        extra_days = cohort.days_after_last_record if _unknown_end(ctx, death=False) else 0
        return follow_sql.times(starts, outcome, found, self._stops, cohort.follow_up_end, extra_days, self.dated)

    @cached_property
    def _stops(self) -> ir.Table | None:
        ctx, censor, censored = self.ctx, self.cohort.censor, None
        if censor:
            parts = (timed_events(ctx, event, place(self.name, f"censor_{n}")) for n, event in enumerate(censor, 1))
            records = rules_sql.in_episodes(ibis.union(*parts), self.episodes, dated_by=self.cohort.dated_by)
            query = follow_sql.first_events(follow_sql.starts(self.entries), records)
            censored = ctx.define(f"{self.prefix}censored", query, "Each entry's first censoring event.", _COMMENTS)
        elif self.treatment is None:
            return None
        query = follow_sql.stops(self.entries, censored, self.treatment)
        return ctx.define(f"{self.prefix}stops", query, "When each entry is censored.", _COMMENTS, stored=True)


@step(
    "cohorts.follow",
    reads=[READS, "cohorts.members"],
    writes="cohorts.outcomes cohorts.follow_up",
    keys=[KEYS, "merge_transfers on_treatment days_ahead hindsight covariates study.codes"],
    portable=True,
    adapt=with_outcomes,
)
def follow(ctx: Context) -> None:
    [(calendar,)] = ctx.rows("SELECT calendar FROM store.source")
    for name, cohort in ctx.study.cohorts.items():
        episodes = ctx.table(working(name, "episodes")) if cohort.merge_transfers else None
        treatment = ctx.table(public(name, "treatment")) if cohort.on_treatment else None
        entries = follow_sql.members(name)
        follower = Follower(ctx, name, cohort, entries, working(name, ""), episodes, treatment, calendar in DATED)
        if cohort.days_after_last_record and not _unknown_end(ctx, death=False):
            ctx.note("cohorts", f"{name}: days_after_last_record is not used, since follow-up has a known end.")
        selected = chosen_by_a_later_stay(ctx, entries) if cohort.outcomes and calendar in DATED else None
        for outcome_name, outcome in cohort.outcomes.items():
            where = place(name, f"outcomes.{outcome_name}")
            left_out = reason = _cannot_follow(ctx, cohort, outcome, calendar)
            if left_out:
                ctx.note("cohorts", f"{where} is left out: {left_out}")
            else:
                followed = _write(ctx, follower, outcome_name, where)
                if reason := _cannot_summarise(ctx, cohort, outcome, calendar) or selected:
                    ctx.note("cohorts", f"{where}: rates and curves are left out. {reason}")
                elif not followed:
                    reason = NOBODY
                _warn(ctx, cohort, outcome, where)
            row = {"cohort": name, "outcome": outcome_name, "followed": not left_out}
            withheld = reason and reason[0].upper() + reason[1:]
            ctx.write("cohorts.follow_up", [row | wording.follow_up(cohort, outcome) | {"withheld": withheld}])


def chosen_by_a_later_stay(ctx: Context, entries: ir.Table) -> str | None:
    """Why these entries can have no rates, if they are in the data only because of what happened to them later."""
    [(patients_alone,)] = ctx.rows("SELECT patients_alone FROM work.extent")
    if not (patients_alone and ctx.rows(not_yet_patients(entries))):
        return None
    # With no end of coverage, persons who have no record are never covered. So that may be the cause.
    return " ".join(filter(None, [_unknown_end(ctx, death=False), NOT_YET_PATIENTS]))


def _unknown_end(ctx: Context, death: bool) -> str | None:
    [(reason,)] = ctx.rows(unknown_end(death))
    return reason


def _open_ended(ctx: Context, cohort: Cohort, outcome: Outcome, calendar: str) -> str | None:
    if outcome.kinds == ["death"]:
        return _unknown_end(ctx, death=True)
    reason = None if cohort.days_after_last_record else _unknown_end(ctx, death=False)
    if reason and calendar == "shifted":
        reason += " Or give the cohort days_after_last_record: how long after it a new record would have been made."
    return reason


def _cannot_follow(ctx: Context, cohort: Cohort, outcome: Outcome, calendar: str) -> str | None:
    """Why the outcome can have no time and status."""
    dated = calendar in DATED
    deaths = f"SELECT 1 FROM store.persons WHERE {'death_date IS NOT NULL' if dated else 'died'} LIMIT 1"
    if outcome.death and not ctx.rows(deaths):
        return f"the source records no death{' with a date' * dated}."
    if not dated and (outcome.max_days or outcome.landmark_days or outside_stays(outcome)):
        return f'it needs dates, and the calendar is "{calendar}".'
    if calendar == "none" and outcome.kinds != ["death"]:
        return 'it needs the order of stays, and the calendar is "none".'
    # Only those who came back would be followed at all.
    returns = outcome.readmission or any(record.stay for record in outcome.records)
    return _open_ended(ctx, cohort, outcome, calendar) if returns else None


def _cannot_summarise(ctx: Context, cohort: Cohort, outcome: Outcome, calendar: str) -> str | None:
    """Why rates, risks and curves of the outcome would be wrong."""
    if calendar not in DATED:
        return f'They need dates, and the calendar is "{calendar}".'
    if cohort.hindsight:
        remedy = 'Use "first" or "every".' if "last" in cohort.hindsight else "Count that window in days."
        return f"With {cohort.hindsight}, entries are chosen by what happens later, which biases rates. {remedy}"
    if outcome.landmark_days < cohort.days_ahead:
        return (
            f"A rule looks {cohort.days_ahead} days past the index day, and follow-up starts sooner (immortal time). "
            f"Remove landmark_days, or set it to {cohort.days_ahead} or more."
        )
    return _open_ended(ctx, cohort, outcome, calendar)


def _write(ctx: Context, follower: Follower, outcome: str, where: str) -> int:
    """Write the outcome's rows, and give their number."""
    name = follower.name
    query = follower.times(outcome).mutate(cohort=ibis.literal(name), outcome=ibis.literal(outcome))
    comments = {column.name: column.comment for column in catalog()["cohorts.outcomes"].columns}
    doc = f"Time and status of {outcome} in {name}."
    ctx.write("cohorts.outcomes", ctx.define(working(name, f"time_to_{outcome}"), query, doc, comments))
    [(entries, followed)] = ctx.rows(
        "SELECT (SELECT count(*) FROM cohorts.members WHERE cohort = $1),"
        " (SELECT count(*) FROM cohorts.outcomes WHERE cohort = $1 AND outcome = $2)",
        [name, outcome],
    )
    if followed < entries:
        why = "follow-up ends before it would start"
        why += ", or that had the event before" * follower.cohort.outcomes[outcome].first_ever
        ctx.note("cohorts", f"{where} has no row for the entries whose {why} ({entries - followed:,}).")
    return int(followed)


def _warn(ctx: Context, cohort: Cohort, outcome: Outcome, where: str) -> None:
    if outcome.landmark_days == cohort.days_ahead > 0:
        ctx.note("cohorts", f"{where} is followed from day {cohort.days_ahead}, the last day that a rule looks at.")
    for name, rule in cohort.covariates.items():
        if rule.window[1] - 1 > (0 if rule.by_stay else outcome.landmark_days) and not cohort.hindsight:
            ctx.note("cohorts", f"{where}: the covariate {name} looks into follow-up. Do not adjust for it.")
    if outcome.readmission is True and len(kinds := distinct(ctx, "store.stays", "kind")) > 1:
        ctx.note("cohorts", f"{where} counts stays of every kind: {', '.join(kinds[:12])}. List kinds to narrow it.")
