"""The arms in the form that the cohorts' builders take, and what these give in ours. All of it is portable."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.models.shared.expressions import days_between


def treatment_ends(entries: ir.Table, episodes: ir.Table) -> ir.Table:
    """The last day of the episode of drugs that holds each entry."""
    holds = entries.index_date.between(episodes.first_day, episodes.last_day)
    return entries.join(episodes, ["person_key", holds]).select("entry_key", day=_.last_day)


def ends(entries: ir.Table, days: ir.Table) -> ir.Table:
    """The earliest of each entry's days, as the end of an episode that begins with the entry."""
    rows = entries.select("entry_key", "person_key", "index_date").join(days.filter(_.day.notnull()), "entry_key")
    return rows.group_by("person_key", first_day=_.index_date).aggregate(last_day=_.day.min())


def no_events(entries: ir.Table) -> ir.Table:
    """The first events of an outcome that nobody has, which is followed for as long as any diagnosis is."""
    never = ibis.literal(False)
    return entries.limit(0).select("entry_key", event_date=ibis.null("date"), later_event=never, prior_event=never)


def follow_up(times: ir.Table) -> ir.Table:
    return times.select("entry_key", "days", start_day=days_between(times.index_date, times.start_date))


def outcomes(entries: ir.Table, times: ir.Table, outcome: str) -> ir.Table:
    """The rows of effects.outcomes. A set from the population goes with its exposed entry."""
    rows = entries.select("effect", "arm", "entry_key", "set_id").join(times, "entry_key").alias("followed")
    whole = rows.filter(_.arm == "exposed").select(whole=_.set_id)
    rows = rows.left_join(whole, rows.set_id == whole.whole).filter(_.set_id.identical_to(_.whole))
    return rows.select("effect", "arm", "entry_key", "person_id", "days", "status", outcome=ibis.literal(outcome))
