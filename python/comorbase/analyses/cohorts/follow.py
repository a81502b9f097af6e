"""Follow each cohort's entries to each of its outcomes, and say which outcomes can have no rates."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import ibis
import ibis.expr.types as ir

from comorbase.analyses.cohorts import extent, wording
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

READS = f"store.source store.persons store.coverage {extent.READS}"
SOURCE_KEYS = "study.source.death_follow_up_days study.source.deaths_end"
"""What a step that uses `Follower` reads, beside the events, and the keys that it needs beside the cohort's."""
_COMMENTS = {
    "event_date": "Day of the first event after follow-up starts.",
    "later_event": "Whether there is an event after follow-up starts.",
    "prior_event": "Whether there is one before.",
    "known_to": "Last day on which a death would be known, even with no further stay.",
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
    censoring: Collection[str] = ()
    """The registers that decide when `treatment` ends."""

    def times(self, outcome_name: str) -> ir.Table:
        """The columns of cohorts.outcomes, but for cohort and outcome."""
        ctx, cohort, outcome, found = self.ctx, self.cohort, self.cohort.outcomes[outcome_name], None
        from_discharge = self.dated and (bool(outcome.readmission) or cohort.from_discharge)
        starts = follow_sql.starts(self.entries, from_discharge, outcome.landmark_days)
        if outcome.kinds != ["death"]:
            event = outcome.model_copy(update={"death": False})
            records = timed_events(ctx, event, place(self.name, f"outcomes.{outcome_name}"))
            records = rules_sql.in_episodes(records, self.episodes, not outcome.readmission, cohort.dated_by)
            query = follow_sql.first_events(starts, records, cohort.repeated, outcome, self.dated)
            doc = f"Each entry's first {wording.describe_event(event)}."
            found = ctx.define(f"{self.prefix}first_{outcome_name}", query, doc, _COMMENTS, stored=True)
        bounds = self.bounds(self.span(extent.registers(outcome), outcome.first_ever), outcome.landmark_days)
        bounds = bounds._replace(days=None) if found is None else bounds
        source = ctx.study.source
        complete = found is None or bounds.days is not None
        if outcome.death and complete and self.dated and source.death_follow_up_days is not None:
            entries = follow_sql.starts(self.entries, from_discharge)
            query = follow_sql.known_deaths(entries, source.death_follow_up_days, source.deaths_end)
            doc = "For how long each entry's death would be known."
            known = ctx.define(f"{self.prefix}known_{outcome_name}", query, doc, _COMMENTS, stored=True)
            bounds = bounds._replace(deaths=known)
        return follow_sql.times(starts, outcome, found, self._stops, bounds, self.dated)

    def span(self, registers: Collection[str], first_ever: bool) -> extent.Span:
        """When these registers run, and those of the deaths and of the censoring. A first event needs a look-back."""
        others = {"deaths", *self.censoring, *extent.registers(*self.cohort.censor)}
        needs = [(registers, self.cohort.prior_coverage_days * first_ever), (others, 0)]
        return extent.span(self.ctx, needs, self.cohort.complete_registers)

    def bounds(self, span: extent.Span, landmark_days: int) -> follow_sql.Bounds:
        """With no end of coverage, everyone is followed equally long. Longer, only those who came back would be."""
        end, days = self.cohort.follow_up_end, self.cohort.days_after_last_record
        last = min(filter(None, [span.last, end and end - timedelta(days=1)]), default=None)
        fixed = days - landmark_days if days and extent.unknown_end(self.ctx) else None
        return follow_sql.Bounds(span.first, last, fixed)

    @cached_property
    def _stops(self) -> ir.Table | None:
        ctx, censor, censored = self.ctx, self.cohort.censor, None
        if censor:
            parts = (timed_events(ctx, event, place(self.name, f"censor_{n}")) for n, event in enumerate(censor, 1))
            records = rules_sql.in_episodes(ibis.union(*parts), self.episodes, dated_by=self.cohort.dated_by)
            query = follow_sql.first_events(follow_sql.starts(self.entries), records, self.cohort.repeated)
            censored = ctx.define(f"{self.prefix}censored", query, "Each entry's first censoring event.", _COMMENTS)
        elif self.treatment is None:
            return None
        query = follow_sql.stops(self.entries, censored, self.treatment)
        return ctx.define(f"{self.prefix}stops", query, "When each entry is censored.", _COMMENTS, stored=True)


@step(
    "cohorts.follow",
    reads=[READS, "cohorts.members"],
    writes="cohorts.outcomes cohorts.follow_up",
    keys=[
        "entry outcomes censor dated_by from_discharge follow_up_end days_after_last_record prior_coverage_days",
        "complete_registers repeated merge_transfers on_treatment days_ahead hindsight covariates study.codes",
        SOURCE_KEYS,
    ],
    portable=True,
    adapt=with_outcomes,
)
def follow(ctx: Context) -> None:
    [(calendar,)] = ctx.rows("SELECT calendar FROM store.source")
    for name, cohort in ctx.study.cohorts.items():
        episodes = ctx.table(working(name, "episodes")) if cohort.merge_transfers else None
        treatment = ctx.table(public(name, "treatment")) if cohort.on_treatment else None
        entries = follow_sql.members(name)
        dated, censoring = calendar in DATED, ["drugs"] * bool(cohort.on_treatment)
        follower = Follower(ctx, name, cohort, entries, working(name, ""), episodes, treatment, dated, censoring)
        if cohort.days_after_last_record and not extent.unknown_end(ctx):
            ctx.note("cohorts", f"{name}: days_after_last_record is not used, since follow-up has a known end.")
        selected = extent.chosen_by_later_records(ctx, entries, cohort.entry) if cohort.outcomes and dated else None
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
            words = wording.follow_up(cohort, outcome, _further_ends(follower, outcome))
            ctx.write("cohorts.follow_up", [row | words | {"withheld": withheld}])


def _further_ends(follower: Follower, outcome: Outcome) -> list[str]:
    """What ends follow-up because the data tell no more, in words."""
    ctx, ends = follower.ctx, []
    if (span := follower.span(extent.registers(outcome), outcome.first_ever)).last:
        ends.append(f"the end of the records of {span.names}")
    if follower.dated and extent.unknown_end(ctx):
        days = None if outcome.kinds == ["death"] else follower.cohort.days_after_last_record
        if days and days - outcome.landmark_days < (outcome.max_days or days + 1):
            ends.append(f"day {max(days - outcome.landmark_days, 0):,}")
        days = ctx.study.source.death_follow_up_days if outcome.death else None
        if days and days - outcome.landmark_days < (outcome.max_days or days + 1):
            ends.append(f"{days:,} days after the last stay by entry")
    return ends


def _open_ended(ctx: Context, cohort: Cohort, outcome: Outcome, calendar: str) -> str | None:
    if outcome.kinds == ["death"]:
        return extent.unknown_end(ctx, death=True)
    reason = None if cohort.days_after_last_record else extent.unknown_end(ctx)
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
    own = follower.cohort.outcomes[outcome]
    span = follower.span(extent.registers(own), own.first_ever)
    if span.short:
        ctx.note("cohorts", f"{where}: {span.why}, and follow-up stays within that. {span.remedy}")
    if followed < entries:
        why = "follow-up ends before it would start" + " or would start before the records" * bool(span.first)
        why += ", or that had the event before" * own.first_ever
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
