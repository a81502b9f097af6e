"""Follow-up lies within one period of coverage: it ends at a gap. Rates and risks need to know where that is."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref
from comorbase.models.shared.expressions import add_days
from comorbase.models.shared.timeline import stays_holding

PERIOD = ("observed_from", "observed_to", "followed_to")

_UNKNOWN = "Coverage ends at each person's last record, so those who stayed well drop out and rates would be too high. "
_DATA_END = "data_end = YYYY-MM-DD under [source], with the last day that the registry covers"
_OBSERVED_TO = 'columns.observed_to = "COLUMN" under [source.persons], naming the day on which each person left'
_DEATHS = "death_follow_up_days = DAYS under [source], with the days after the last stay for which a death is known"
COVERED_BY_LATER_RECORDS = "Entries on a day with no record of the person count as covered only if a record follows."
SHARE_BETWEEN = 0.05
DEATH_RULE = {
    "death_follow_up_days": "INTEGER The source's days after the last stay for which a death is known.",
    "deaths_end": "DATE The source's last day on which any death is known.",
}
"""The keys of [source] that `deaths_known` needs as columns."""


def with_period(rows: ir.Table, day: str) -> ir.Table:
    """The rows with the period of coverage that holds this day of theirs; nulls where the person has none then."""
    periods = ref("store.coverage")
    holds = rows[day].between(periods.observed_from, periods.observed_to)
    return rows.left_join(periods, ["person_key", holds]).select(*rows.columns, *PERIOD)


def deaths_known(rows: ir.Table, day: str) -> ir.Table:
    """For each person and `day` of rows with the columns DEATH_RULE: `known_to`, the last day on which a death would
    be known even if the person never came back. Beyond it, only those who came back are followed, and they are the
    sicker ones, or had to live to do so. There are no rows unless the source has death_follow_up_days."""
    days = rows.filter(_.death_follow_up_days.notnull()).select("person_key", *DEATH_RULE, day=rows[day]).distinct()
    stays = ref("store.stays")
    begun = days.left_join(stays, ["person_key", stays.start_date.coalesce(stays.end_date) <= days.day])
    t = begun.group_by(*days.columns).aggregate(last_stay=_.end_date.max()).alias("stays_by_then")
    t = with_period(t, "day").cross_join(ref("work.coverage_end"))
    after_stay = add_days((t.last_stay > t.day).ifelse(t.day, t.last_stay), t.death_follow_up_days)
    covered = t.records_unknown.isnull().ifelse(t.observed_to, None)
    return t.select("person_key", "day", known_to=ibis.greatest(after_stay, t.deaths_end, covered, add_days(t.day, -1)))


def between_records(entries: ir.Table) -> ir.Table:
    """One row if many of the entries are on a day on which their person has no record and is in no stay."""
    keys = ["person_key", "index_date"]
    days = entries.select(*keys).distinct().alias("entry_days")
    stays = stays_holding(days, "index_date", ref("store.stays").select("person_key", "start_date", "end_date"))
    tables = ("diagnoses", "procedures", "labs", "drugs")
    records = (ref(f"store.{table}").select("person_key", index_date=_.date) for table in tables)
    between = days.anti_join(ibis.union(stays.select(*keys), *records), keys).aggregate(outside=_.count())
    return between.cross_join(days.aggregate(days=_.count())).filter(_.outside > SHARE_BETWEEN * _.days)


@model("work.ending_on_a_record")
def ending_on_a_record() -> ir.Table:
    """The persons who have a record on their last day of coverage."""
    events = (ref(f"store.{table}").select("person_key", "date") for table in ("procedures", "labs", "drugs"))
    days = ibis.union(ref("store.stays").select("person_key", date=_.end_date), *events).alias("record_days")
    persons = ref("store.persons")
    return persons.semi_join(days, ["person_key", persons.observed_to == days.date]).select("person_key")


@model(
    "work.coverage_end",
    stored=True,
    columns={
        "records_unknown": "Why the end of coverage is not known for records, and the line to add; null if it is.",
        "deaths_unknown": "The same for deaths, which may be known for longer.",
    },
)
def coverage_end() -> ir.Table:
    """One row: whether coverage has a known end. One that is given, but is a record's day for most of the living, is
    not known: many extracts from one hospital are made so. Both columns are null where the calendar has no dates."""
    living = ref("store.persons").filter(~_.died, _.observed_to.notnull()).cross_join(ref("store.source"))
    early = (living.observed_to < living.data_end).fill_null(True)
    cut = early & living.person_key.isin(ref("work.ending_on_a_record").person_key)
    most = living.aggregate(
        cut=2 * living.count(where=cut) > living.count(),
        deaths_apart=2 * living.count(where=living.followed_to > living.observed_to) > living.count(),
    )
    t = ref("store.source").cross_join(most.alias("most_of_the_living"))
    unknown = t.calendar.isin(["shared", "shifted"]) & (~t.coverage_given | t.cut)

    def reason(needed: ir.BooleanValue, shifted: str) -> ir.Value:
        line = ibis.cases(
            (t.calendar == "shifted", f"Add {shifted}."),
            (t.coverage_given, f"Leave out observed_to, which only repeats the last record, and add {_DATA_END}."),
            else_=f"Add {_DATA_END}.",
        )
        return needed.ifelse(_UNKNOWN + line, None)

    return t.select(
        records_unknown=reason(unknown, _OBSERVED_TO), deaths_unknown=reason(unknown & ~t.deaths_apart, _DEATHS)
    )


def unknown_end(death: bool) -> ir.Table:
    """For a step that reads work.coverage_end: `[(reason,)] = ctx.rows(unknown_end(death))`, None where it is known."""
    return ref("work.coverage_end").select(reason="deaths_unknown" if death else "records_unknown")
