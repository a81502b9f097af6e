"""Follow both arms as the exposed cohort is followed."""

from dataclasses import dataclass
from typing import cast

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.cohorts import extent
from comorbase.analyses.cohorts.events import timed_events
from comorbase.analyses.cohorts.follow import READS, SOURCE_KEYS, Follower
from comorbase.analyses.cohorts.names import place, public
from comorbase.analyses.cohorts.settings import Cohort, Outcome
from comorbase.analyses.effects import sampling
from comorbase.analyses.effects.plan import with_events
from comorbase.analyses.effects.settings import POPULATION, Effect
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.models.cohorts import follow as follow_sql
from comorbase.models.cohorts import rules as rules_sql
from comorbase.models.effects import follow as arms_sql
from comorbase.models.effects import history
from comorbase.models.effects.members import COMPARATOR, EXPOSED


def both_arms(ctx: Context, name: str, effect: Effect) -> tuple[ir.Table, ir.Table | None]:
    """The entries, and the episodes of their persons' stays if the exposed cohort merges transfers."""
    entries = history.entries(name)
    episodes = sampling.episodes(ctx, effect.exposed, ctx.study.cohorts[effect.exposed], entries, "effect_episodes")
    rows = rules_sql.in_episodes(entries.mutate(date=_.index_date), episodes, move_dates=False)
    return ctx.scratch("effect_arms", rows), episodes


@step(
    "effects.follow",
    reads=[READS, "cohorts.follow_up work.cohort_listed work.effect_entries"],
    writes="effects.outcomes work.effect_unfollowed work.effect_follow_up",
    keys=["exposed comparator first_ever scan scan_landmark_days study.codes", SOURCE_KEYS],
    portable=True,
    adapt=with_events,
)
def follow(ctx: Context[dict[str, Effect]]) -> None:
    for number, (name, effect) in enumerate(ctx.settings.items(), 1):
        ctx.progress(number - 1, len(ctx.settings), name)
        if not ctx.rows("SELECT 1 FROM work.effect_entries WHERE effect = ? LIMIT 1", [name]):
            continue
        cohort, ahead = _for_both_arms(ctx, effect)
        query = "SELECT outcome, withheld FROM cohorts.follow_up WHERE cohort = ? AND withheld IS NOT NULL ORDER BY 1"
        withheld = dict(ctx.rows(query, [effect.exposed]))
        open_ended = extent.unknown_end(ctx)
        if effect.scan and open_ended and not cohort.days_after_last_record:
            withheld[None] = open_ended
        ctx.write("work.effect_unfollowed", [{"effect": name, "outcome": o, "verdict": v} for o, v in withheld.items()])

        entries, episodes = both_arms(ctx, name, effect)
        days = (_ends(ctx, effect, arm, entries.filter(_.arm == arm), episodes) for arm in (EXPOSED, COMPARATOR))
        ends = ctx.scratch("effect_ends", arms_sql.ends(entries, ibis.union(*days)))
        unkept, censoring = cast(Context, _Unkept(ctx)), _censoring_registers(ctx, effect)
        follower = Follower(unkept, effect.exposed, cohort, entries, "effect_", episodes, ends, censoring=censoring)
        for outcome in (outcome for outcome in cohort.outcomes if outcome not in withheld):
            times = ctx.scratch("effect_times", follower.times(outcome))
            ctx.write("effects.outcomes", arms_sql.outcomes(entries, times, outcome))
        if effect.scan and None not in withheld:
            landmark_days = max(effect.scan_landmark_days, ahead)
            starts = follow_sql.starts(entries, cohort.from_discharge, landmark_days)
            bounds = follower.bounds(follower.span(["diagnoses"], first_ever=True), landmark_days)
            death, nothing = Outcome.model_validate({"death": True}), arms_sql.no_events(entries)
            times = follow_sql.times(starts, death, nothing, follow_sql.stops(entries, None, ends), bounds)
            ctx.write("work.effect_follow_up", arms_sql.follow_up(times))


@dataclass(frozen=True)
class _Unkept:
    """A context whose working tables last only for the step: those of a million comparators are not worth keeping."""

    ctx: Context

    def __getattr__(self, name: str) -> object:
        return getattr(self.ctx, name)

    def define(self, name: str, query: ir.Table, *_: object, **__: object) -> ir.Table:
        return self.ctx.scratch(name, query)


def _for_both_arms(ctx: Context, effect: Effect) -> tuple[Cohort, int]:
    """The exposed cohort, followed from when the criteria of both cohorts are settled, and that day."""
    cohort: Cohort = ctx.study.cohorts[effect.exposed]
    both = [cohort] if effect.comparator == POPULATION else [cohort, ctx.study.cohorts[effect.comparator]]
    ahead, outcomes = max(one.days_ahead for one in both), {}
    for name, outcome in cohort.outcomes.items():
        recurs = outcome.readmission or any(record.stay for record in outcome.records)
        first_ever = outcome.first_ever or (effect.first_ever and not recurs)
        outcomes[name] = outcome.model_copy(
            update={"first_ever": first_ever, "landmark_days": max(outcome.landmark_days, ahead)}
        )
    changes = {"outcomes": outcomes, "censor": [], "discharged_alive": any(one.from_discharge for one in both)}
    return cohort.model_copy(update=changes), ahead


def _censoring_registers(ctx: Context, effect: Effect) -> set[str]:
    """Those that `_ends` looks in, for the censoring of either cohort."""
    both = [ctx.study.cohorts[name] for name in (effect.exposed, effect.comparator) if name != POPULATION]
    events = [event for one in both for event in (*one.censor, *[one.entry] * bool(one.on_treatment))]
    return extent.registers(*events)


def _ends(ctx: Context, effect: Effect, arm: str, entries: ir.Table, episodes: ir.Table | None) -> ir.Table:
    """When each entry is censored: by an event, at the end of its treatment, or on becoming exposed."""
    exposed = ctx.study.cohorts[effect.exposed]
    home = effect.exposed if arm == EXPOSED else effect.comparator
    other = ctx.study.cohorts[home] if home not in (effect.exposed, POPULATION) else None
    days = [entries.select("entry_key", day=_.exposed_on)]

    censoring = [
        timed_events(ctx, event, place(name, f"censor_{number}"))
        for name in [effect.exposed, *([home] if other else [])]
        for number, event in enumerate(ctx.study.cohorts[name].censor, 1)
    ]
    if other and other.entry.records:
        own = sampling.entry_days(ctx, home, other)
        switching = [bool(ctx.rows(events.intersect(own).limit(1))) for events in censoring]
        # A rule that censors the exposed on a switch to the comparators' drug censors these on the opposite switch.
        censoring = [
            e.difference(own, distinct=False) if turn else e for e, turn in zip(censoring, switching, strict=True)
        ]
        if any(switching) and exposed.entry.records:
            censoring.append(sampling.entry_days(ctx, effect.exposed, exposed))
    if censoring:
        records = rules_sql.in_episodes(ibis.union(*censoring), episodes, dated_by=exposed.dated_by)
        first = follow_sql.first_events(follow_sql.starts(entries), records, (other or exposed).repeated)
        days.append(ctx.scratch(f"effect_censored_{arm}", first).select("entry_key", day=_.event_date))

    if home != POPULATION and ctx.study.cohorts[home].on_treatment:
        days.append(arms_sql.treatment_ends(entries, ctx.table(public(home, "treatment"))))
    elif (
        other
        and exposed.on_treatment
        and (records := other.entry.records)
        and all(r.drug or r.drug_name for r in records)
    ):
        treatment = rules_sql.treatment(sampling.entry_days(ctx, home, other), exposed.on_treatment)
        days.append(arms_sql.treatment_ends(entries, ctx.scratch("effect_treatment", treatment)))
    return ibis.union(*days)
