"""From entries to time and status. All of it is portable.

Entries are any table with the columns ENTRY, such as a cohort's rows of cohorts.members.
"""

from datetime import date, timedelta

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.cohorts.settings import Outcome
from comorbase.modeling.definitions import ref
from comorbase.models.cohorts.events import TIMED
from comorbase.models.cohorts.rules import with_place
from comorbase.models.shared.coverage import with_period
from comorbase.models.shared.expressions import add_days, days_between
from comorbase.models.shared.timeline import FAR, interleaved

ENTRY = ("entry_key", "person_key", "person_id", "index_date", "stay_key", "index_sequence")


def members(cohort: str) -> ir.Table:
    return ref("cohorts.members").filter(_.cohort == cohort)


def starts(entries: ir.Table, from_discharge: bool = False, landmark_days: int = 0) -> ir.Table:
    """The entries with start_date: day 0 of follow-up."""
    joined, start = entries, entries.index_date
    if from_discharge:
        stays = ref("store.stays")
        joined = entries.left_join(stays, "stay_key")
        start = ibis.greatest(start, stays.end_date.coalesce(start))
    start = add_days(start, landmark_days) if landmark_days else start
    return joined.select(*(entries[column] for column in ENTRY), start_date=start).view()


def first_events(entries: ir.Table, events: ir.Table, outcome: Outcome | None = None, dated: bool = True) -> ir.Table:
    """For each of `starts`: the first event after day 0 and outside the index stay, and whether one came before.

    A record of the index stay whose own date is to be believed counts like any other. Stays that begin on one day
    follow each other in their order, which is all that there is to go by without dates.
    """
    readmission = bool(outcome and outcome.readmission)
    events = events.semi_join(entries, "person_key")
    if dated and "timing" in events.columns:
        events = events.mutate(stay_key=(_.timing != TIMED).ifelse(_.stay_key, None))
    events = events.select("person_key", "stay_key", "date").distinct()
    if not dated or (outcome and readmission and not outcome.landmark_days):
        events = with_place(events, None).view().filter(_.place.notnull())
        place = entries.index_sequence.fill_null(FAR)
    else:
        events, place = events.mutate(place=ibis.literal(0, "int32")), ibis.literal(0, "int32")
    in_turn = ibis.window(group_by="person_key", order_by=["date", "stay_key"])
    goes_on = _.stay_key.lead().over(in_turn) == _.stay_key
    events = events.mutate(elsewhere=goes_on.ifelse(ibis.null().cast("date"), _.date.lead().over(in_turn)))
    events = events.alias("events")

    asked = entries.select("entry_key", "person_key", "stay_key", date=entries.start_date, place=place)
    backwards = [_.date.desc(), _.place.desc(), _.asks.desc()]
    after = ibis.window(group_by="person_key", order_by=backwards, rows=(None, 0))
    rows = interleaved(asked, events).mutate(
        next_date=(_.asks == 0).ifelse(_.date, None).min().over(after),
        next_elsewhere=_.elsewhere.min().over(after),
        later=(1 - _.asks).sum().over(after),
        ever=(1 - _.asks).sum().over(group_by="person_key"),
    )
    rows = rows.filter(_.asks == 1, _.ever > 0).alias("next_events")

    own = events.group_by("stay_key").aggregate(own=_.count())
    own_days = events.select("stay_key", own_day=_.date)
    joined = rows.left_join(own, "stay_key")
    earlier, in_index_stay = rows.ever - rows.later, own.own.fill_null(0)
    if readmission:
        first, prior = rows.next_date, earlier > in_index_stay
    else:
        next_is_own = [rows.stay_key == own_days.stay_key, rows.next_date == own_days.own_day]
        joined = joined.left_join(own_days, next_is_own, rname="{name}_2")
        first, prior = (
            own_days.own_day.isnull().ifelse(rows.next_date, rows.next_elsewhere),
            earlier + in_index_stay > 0,
        )
    return joined.select(
        rows.entry_key, event_date=first, later_event=first.notnull() if dated else rows.later > 0, prior_event=prior
    )


def stops(entries: ir.Table, censored: ir.Table | None, treatment: ir.Table | None) -> ir.Table:
    """The last day that each entry is followed, by the `first_events` that censor it and by its episode of drugs."""
    parts = [] if censored is None else [censored.select("entry_key", day=_.event_date)]
    if treatment is not None:
        begun = entries.join(treatment, ["person_key", entries.index_date == treatment.first_day])
        parts.append(begun.select("entry_key", day=_.last_day))
    return ibis.union(*parts).group_by("entry_key").aggregate(stop_date=_.day.min())


def times(
    entries: ir.Table,
    outcome: Outcome,
    found: ir.Table | None,
    stopped: ir.Table | None = None,
    follow_up_end: date | None = None,
    extra_days: int = 0,
    dated: bool = True,
) -> ir.Table:
    """Time and status of each of `starts` that is still followed on day 0, within its period of coverage.

    found has the `first_events`, and is None if death alone is the outcome. Any other is followed for extra_days beyond
    coverage. stopped has the `stops`.
    """
    entries, persons = with_period(entries, "index_date").view(), ref("store.persons")
    joined = entries.join(persons, "person_key")
    # Deaths may be known for longer than anything else is.
    limits = [days_between(entries.start_date, entries.followed_to if found is None else entries.observed_to)]
    if extra_days and found is not None:
        limits = [limits[0] + extra_days, days_between(entries.start_date, persons.death_date)]
    if follow_up_end:
        limits.append(days_between(entries.start_date, ibis.literal(follow_up_end - timedelta(days=1))))
    if outcome.max_days:
        limits.append(ibis.literal(outcome.max_days))
    if stopped is not None:
        joined = joined.left_join(stopped, entries.entry_key == stopped.entry_key, rname="{name}_2")
        limits.append(days_between(entries.start_date, stopped.stop_date))
    never = ibis.literal(False)
    seen = {"event_date": ibis.null().cast("date"), "later_event": never, "prior_event": never}
    if found is not None:
        joined = joined.left_join(found, entries.entry_key == found.entry_key, rname="{name}_3")
        seen = {column: found[column] for column in seen}
    carried = ("entry_key", "person_id", "index_date", "start_date")
    rows = joined.select(
        *(entries[column] for column in (*carried, "observed_to")),
        persons.died,
        later_event=seen["later_event"],
        prior_event=seen["prior_event"].fill_null(False),
        event_day=days_between(entries.start_date, seen["event_date"]),
        death_day=days_between(entries.start_date, persons.death_date),
        last_day=ibis.least(*limits) if len(limits) > 1 else limits[0],
    )
    if dated:
        rows = rows.filter(_.observed_to.notnull(), _.last_day >= 0)
    if outcome.first_ever:
        rows = rows.filter(~_.prior_event)
    happened = rows.event_day <= rows.last_day if dated else rows.later_event
    died = rows.death_day <= rows.last_day if dated else rows.died
    return rows.select(
        *carried,
        "prior_event",
        days=happened.ifelse(rows.event_day, rows.last_day) if dated else ibis.null().cast("int32"),
        status=ibis.cases((happened, "event"), (died, "event" if outcome.death else "death"), else_="censored"),
    )
