"""The patients whom `comorbase predict` scores. It puts these windows and instances in place of the stored ones."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref
from comorbase.models.shared.exports import getvariable
from comorbase.models.shared.expressions import add_days, add_months

AS_OF = getvariable("as_of").cast("date")
"""The first day whose records are not used; null where each person has a calendar of their own."""


def _persons(*columns: str) -> ir.Table:
    lengths = ref("settings.risk_windows").select("anchor", months=_.observation_to - _.observation_from).distinct()
    return ref("store.persons").select("person_key", *columns).cross_join(lengths)


@model("work.risk_open_windows")
def open_windows() -> ir.Table:
    """A model of the days after an entry knows no others, so it scores the latest window that is still open."""
    stored = ref("work.risk_windows")
    still_open = AS_OF.isnull() | ((_.observation_end <= AS_OF) & (_.target_end > AS_OF))
    begun = stored.join(_persons("observed_to"), "person_key")
    begun = begun.filter(_.anchor == "index", still_open, _.observation_end <= add_days(begun.observed_to, 1))
    latest = begun.filter(_.observation_end == _.observation_end.max().over(group_by="person_key"))
    return latest.select(*stored.columns)


@model("work.risk_current_windows")
def windows() -> ir.Table:
    """Each person's window on the day."""
    stored = ref("work.risk_open_windows")
    rest = _persons("observed_to").filter(_.anchor != "index").semi_join(ref("work.risk_entries"), "person_key")
    end = AS_OF.fill_null(add_days(rest.observed_to, 1))
    known = {"person_key": rest.person_key, "observation_start": add_months(end, -rest.months), "observation_end": end}
    rest = rest.select(**{name: known.get(name, ibis.null(kind)) for name, kind in stored.schema().items()})
    return stored.union(rest)


@model("work.risk_current_instances", columns={"instance_key": "The instance's number, from 0."})
def instances() -> ir.Table:
    """Members who are alive and covered. Where coverage ends at the last record, one in the observation will do."""
    members = ref("work.risk_members")
    rows = members.join(ref("store.persons"), "person_key").cross_join(ref("store.source"))
    alive = (rows.death_date >= AS_OF) | (rows.death_date.isnull() & ~rows.died.fill_null(False))
    needed = rows.coverage_given.ifelse(add_days(rows.observation_end, -1), rows.observation_start)
    key = ibis.row_number().over(order_by="person_key").cast("int32")
    return rows.filter(alive, rows.observed_to >= needed).select(*members.columns, "person_id", instance_key=key)


@model("work.risk_wanted", columns={"note": "Why the instance gets no risk of the outcome; null if it gets one."})
def wanted() -> ir.Table:
    """Each instance with each outcome."""
    first = ref("work.risk_outcome_events").group_by("outcome", "person_key").agg(first_record=_.date.min())
    rows = ref("work.risk_instances").join(_persons("observed_from"), "person_key")
    rows = rows.cross_join(ref("settings.risk_outcomes")).left_join(first, ["outcome", "person_key"])
    recorded = rows.has_history & rows.outcome_free & (rows.first_record < rows.observation_end)
    late = (rows.anchor == "calendar") & (rows.observed_from > rows.observation_start)
    note = ibis.cases((recorded, "outcome already recorded"), (late, "not covered for the whole observation"))
    return rows.select("instance_key", "person_id", "outcome", "observation_end", note=note)
