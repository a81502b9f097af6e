"""The patients whom `comorbase predict` scores. It puts these windows and instances in place of the stored ones."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref
from comorbase.models.shared.coverage import with_period
from comorbase.models.shared.exports import getvariable
from comorbase.models.shared.expressions import add_days, add_months, days_between

AS_OF = getvariable("as_of").cast("date")
"""The first day whose records are not used; null where each person has a calendar of their own."""


def _persons(*columns: str) -> ir.Table:
    lengths = ref("settings.risk_windows").select("anchor", months=_.observation_to - _.observation_from).distinct()
    return ref("store.persons").select("person_key", *columns).cross_join(lengths)


def _today(rows: ir.Table) -> ir.DateValue:
    return AS_OF.fill_null(add_days(rows.observed_to, 1))


@model("work.risk_open_windows")
def open_windows() -> ir.Table:
    """A model of the days after an entry knows no others, so it scores the latest window that is still open."""
    stored = ref("work.risk_windows")
    rows = stored.join(_persons("observed_to"), "person_key")
    begun = rows.filter(rows.anchor == "index", rows.observation_end <= _today(rows), rows.target_end > _today(rows))
    latest = begun.filter(_.observation_end == _.observation_end.max().over(group_by="person_key"))
    return latest.select(*stored.columns)


@model("work.risk_current_windows")
def windows() -> ir.Table:
    """Each person's window on the day."""
    stored = ref("work.risk_open_windows")
    rest = _persons("observed_to").filter(_.anchor != "index").semi_join(ref("work.risk_entries"), "person_key")
    end = _today(rest)
    known = {"person_key": rest.person_key, "observation_start": add_months(end, -rest.months), "observation_end": end}
    rest = rest.select(**{name: known.get(name, ibis.null(kind)) for name, kind in stored.schema().items()})
    return stored.union(rest)


@model(
    "work.risk_current_instances",
    columns={"instance_key": "The instance's number, from 0.", "today": "The first day whose records are not used."},
)
def instances() -> ir.Table:
    """Members who are alive and covered. Where coverage ends at the last record, one in the observation will do."""
    members = ref("work.risk_members")
    rows = members.join(ref("store.persons"), "person_key").cross_join(ref("work.coverage_end"))
    alive = (rows.death_date >= AS_OF) | (rows.death_date.isnull() & ~rows.died.fill_null(False))
    yesterday = add_days(_today(rows), -1)
    seen_lately = rows.records_unknown.notnull() & (rows.observed_to >= rows.observation_start)
    rows = rows.filter(alive).select(
        *members.columns,
        "person_id",
        today=_today(rows),
        last_day=seen_lately.ifelse(ibis.least(yesterday, rows.observed_to), yesterday),
    )
    rows = with_period(rows, "last_day").filter(_.observed_from.notnull())
    key = ibis.row_number().over(order_by="person_key").cast("int32")
    return rows.select(*members.columns, "person_id", "today", "observed_from", instance_key=key)


@model(
    "work.risk_wanted",
    columns={
        "elapsed": "Days since the observation's end.",
        "note": "Why the instance gets no risk of the outcome; null if it gets one.",
    },
)
def wanted() -> ir.Table:
    """Each current instance with each outcome."""
    instances = ref("work.risk_current_instances")
    events = ref("work.risk_outcome_events").join(instances, "person_key").filter(_.date < _.today)
    latest = events.group_by("outcome", "instance_key").agg(last_record=_.date.max())
    rows = instances.join(_persons(), "person_key").cross_join(ref("settings.risk_outcomes"))
    rows = rows.left_join(latest, ["outcome", "instance_key"])
    recorded = (rows.has_history & rows.outcome_free) | (rows.last_record >= rows.observation_end)
    needed = (rows.anchor == "calendar").ifelse(rows.observation_start, add_days(rows.observation_end, -1))
    note = ibis.cases(
        (rows.last_record.notnull() & recorded, "outcome already recorded"),
        (rows.observed_from > needed, "not covered for the whole observation"),
    )
    elapsed = days_between(rows.observation_end, rows.today).cast("int32")
    return rows.select("instance_key", "person_id", "outcome", "observation_end", elapsed=elapsed, note=note)
