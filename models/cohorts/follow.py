"""From entries to time and status. All of it is portable.

Entries are any table with the columns ENTRY, such as a cohort's rows of cohorts.members.
"""

from datetime import date
from typing import NamedTuple

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.cohorts.settings import Outcome
from comorbase.modeling.definitions import ref
from comorbase.models.cohorts.events import TIMED
from comorbase.models.cohorts.rules import with_place
from comorbase.models.shared.coverage import deaths_known, with_period
from comorbase.models.shared.expressions import add_days, days_between
from comorbase.models.shared.timeline import FAR, interleaved

ENTRY = ("entry_key", "person_key", "person_id", "index_date", "stay_key", "index_sequence")


class Bounds(NamedTuple):
    """What limits follow-up, beside coverage and the outcome's own max_days."""

    first_day: date | None = None
    """The earliest day 0."""
    last_day: date | None = None
    days: int | None = None
    """Where coverage ends at the last record: the days that take its place."""
    deaths: ir.Table | None = None
    """By entry_key, the last day on which a death is known: `known_to`."""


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


def first_events(
    entries: ir.Table, events: ir.Table, repeated: bool, outcome: Outcome | None = None, dated: bool = True
) -> ir.Table:
    """For each of `starts`: the first event after day 0 and outside the index stay, and whether one came before.

    A record of the index stay whose own date is to be believed counts like any other. Stays that begin on one day
    follow each other in their order, which is all that there is to go by without dates. `repeated` says that a person
    may have any number of entries.
    """
    readmission = bool(outcome and outcome.readmission)
    events = events.semi_join(entries, "person_key")
    if dated and "timing" in events.columns:
        events = events.mutate(stay_key=(_.timing != TIMED).ifelse(_.stay_key, None))
    events = events.select("person_key", "stay_key", "date")
    events = events.distinct() if repeated else events
    if not dated or (outcome and readmission and not outcome.landmark_days):
        events = with_place(events, None).view().filter(_.place.notnull())
        place = entries.index_sequence.fill_null(FAR)
    else:
        events, place = events.mutate(place=ibis.literal(0, "int32")), ibis.literal(0, "int32")
    asked = entries.select("entry_key", "person_key", "stay_key", date=entries.start_date, place=place)
    return (_by_one_sort if repeated else _by_pairs)(asked, events, readmission, dated)


def _by_pairs(asked: ir.Table, events: ir.Table, readmission: bool, dated: bool) -> ir.Table:
    """Each entry beside each of its person's events."""
    rows = events.join(asked, "person_key", rname="entry_{name}")
    by_place = rows.place > rows.entry_place
    later = (rows.date > rows.entry_date) | ((rows.date == rows.entry_date) & by_place) if dated else by_place
    own = (rows.stay_key == rows.entry_stay_key).fill_null(False)
    rows = rows.select("entry_key", "date", later=later & ~own, own=own)
    return rows.group_by("entry_key").aggregate(
        event_date=_.date.min(where=_.later),
        later_event=_.later.any(),
        prior_event=(~_.later & ~_.own if readmission else ~_.later).any(),
    )


def _by_one_sort(asked: ir.Table, events: ir.Table, readmission: bool, dated: bool) -> ir.Table:
    """The same where the pairs could be too many, as with a thousand entries and a thousand events a person."""
    in_turn = ibis.window(group_by="person_key", order_by=["date", "stay_key"])
    goes_on = _.stay_key.lead().over(in_turn) == _.stay_key
    events = events.mutate(elsewhere=goes_on.ifelse(ibis.null().cast("date"), _.date.lead().over(in_turn)))
    events = events.alias("events")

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


def known_deaths(entries: ir.Table, days_after_stay: int, deaths_end: date | None) -> ir.Table:
    """`Bounds.deaths` for `starts` with no landmark."""
    rows = entries.mutate(death_follow_up_days=days_after_stay, deaths_end=ibis.literal(deaths_end, "date"))
    known = deaths_known(rows, "start_date")
    return entries.join(known, ["person_key", entries.start_date == known.day]).select("entry_key", "known_to")


def times(
    entries: ir.Table,
    outcome: Outcome,
    found: ir.Table | None,
    stopped: ir.Table | None,
    bounds: Bounds,
    dated: bool = True,
) -> ir.Table:
    """Time and status of each of `starts` that is still followed on day 0, within its period of coverage.

    found has the `first_events`, and is None if death alone is the outcome. stopped has the `stops`.
    """
    if bounds.first_day:
        entries = entries.filter(_.start_date >= bounds.first_day)
    entries, persons = with_period(entries, "index_date").view(), ref("store.persons")
    joined = entries.join(persons, "person_key")
    # Deaths may be known for longer than anything else is.
    limits = [days_between(entries.start_date, entries.followed_to if found is None else entries.observed_to)]
    if bounds.days is not None:
        limits = [ibis.literal(bounds.days), days_between(entries.start_date, persons.death_date)]
    if bounds.last_day:
        limits.append(days_between(entries.start_date, ibis.literal(bounds.last_day)))
    if bounds.deaths is not None:
        joined = joined.left_join(bounds.deaths, entries.entry_key == bounds.deaths.entry_key, rname="{name}_4")
        limits.append(days_between(entries.start_date, bounds.deaths.known_to))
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
