"""From events to a cohort: episodes, entries, counts in windows, and the criteria. All of it is portable."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import reduce
from operator import and_

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.cohorts.settings import Cohort, Rule, Treatment
from comorbase.modeling.definitions import ref
from comorbase.models.cohorts.events import DIAGNOSED, IN_STAY, one_of
from comorbase.models.shared.coverage import with_period
from comorbase.models.shared.expressions import add_days, age_in_years, days_between
from comorbase.models.shared.timeline import FAR, day_number, stays_holding, totals_at


def episodes(entry_events: ir.Table, kinds: Sequence[str] | None, gap_days: int) -> ir.Table:
    """The episode of each stay of the persons who have an entry event. An episode goes by its last stay's key."""
    stays = ref("store.stays")
    stays = stays.filter(stays.person_key.isin(entry_events.person_key)).select(
        "person_key",
        "stay_key",
        "sequence",
        "end_date",
        start_date=_.start_date.coalesce(_.end_date),
        mergeable=ibis.literal(True) if kinds is None else _.kind.isin(kinds).fill_null(False),
    )
    chain, order = ["person_key", "mergeable"], ["start_date", "end_date", "sequence"]
    # A stay that lies within a longer one must not end the episode, so look at all earlier stays, not the last one.
    stays = stays.mutate(reached=_.end_date.max().over(ibis.window(group_by=chain, order_by=order, rows=(None, -1))))
    continues = stays.mergeable & (days_between(stays.reached, stays.start_date) <= gap_days)
    running = ibis.window(group_by=chain, order_by=order, rows=(None, 0))
    stays = stays.mutate(run=continues.ifelse(0, 1).sum().over(running))
    last_first = ibis.window(group_by=[*chain, "run"], order_by=[_.end_date.desc(), _.sequence.desc()], rows=(None, 0))
    stays = stays.mutate(
        episode_key=_.stay_key.first().over(last_first),
        episode_start=_.start_date.min().over(group_by=[*chain, "run"]),
        episode_end=_.end_date.max().over(last_first),
        first_sequence=_.sequence.min().over(group_by=[*chain, "run"]),
    )
    place = ibis.dense_rank().over(group_by="person_key", order_by="first_sequence") + 1
    return stays.select("stay_key", "end_date", "episode_key", "episode_start", "episode_end", place=place)


def _stays_or(episodes: ir.Table | None) -> ir.Table:
    """The episodes, or else each stay as an episode of its own."""
    if episodes is not None:
        return episodes
    own = {"episode_key": _.stay_key, "episode_start": _.start_date.coalesce(_.end_date), "episode_end": _.end_date}
    return ref("store.stays").select("stay_key", "end_date", **own)


def in_episodes(
    events: ir.Table, episodes: ir.Table | None, move_dates: bool = True, dated_by: str = "discharge"
) -> ir.Table:
    """The events with an episode in place of each stay. What counted on a stay's last day counts on the episode's,
    or by admission on its first."""
    by_admission = move_dates and dated_by == "admission"
    if episodes is None and not by_admission:
        return events
    spans = _stays_or(episodes)
    moves, day = events.date == spans.end_date, spans.episode_end
    if by_admission:
        moves, day = moves & events.timing.isin([DIAGNOSED, IN_STAY]), spans.episode_start
    columns = {name: events[name] for name in events.columns} | {"stay_key": spans.episode_key}
    columns["date"] = moves.ifelse(day, events.date) if move_dates else events.date
    return events.left_join(spans, "stay_key").select(**columns).view()


def treatment(purchases: ir.Table, options: Treatment) -> ir.Table:
    """Episodes of purchases. One lasts through the gap after its last supply, as it did through every earlier gap:
    to end it sooner would count the days of a gap only for those who lived to buy again."""
    supply = ibis.greatest(purchases.days_supply.fill_null(options.days_supply), 0)
    rows = purchases.select("person_key", "date", lasts_to=add_days(purchases.date, supply + options.gap_days))
    days = rows.group_by("person_key", "date").aggregate(lasts_to=_.lasts_to.max(), purchases=_.count())
    earlier = ibis.window(group_by="person_key", order_by="date", rows=(None, -1))
    days = days.mutate(begins=(_.date <= _.lasts_to.max().over(earlier)).ifelse(0, 1)).alias("purchase_days")
    days = days.mutate(episode=_.begins.sum().over(group_by="person_key", order_by="date", rows=(None, 0)))
    runs = days.group_by("person_key", episode=_.episode.cast("int32")).aggregate(
        first_day=_.date.min(),
        last_purchase=_.date.max(),
        last_day=_.lasts_to.max(),
        purchases=_.purchases.sum().cast("int64"),
    )
    return ref("store.persons").select("person_key", "person_id").join(runs, "person_key")


def treatment_starts(episodes: ir.Table) -> ir.Table:
    return episodes.select("person_key", stay_key=ibis.null().cast("int64"), date=_.first_day)


def with_place(rows: ir.Table, episodes: ir.Table | None) -> ir.Table:
    """Add the place of each row's stay or episode among the person's."""
    stays = ref("store.stays") if episodes is None else episodes
    place = stays.sequence if episodes is None else stays.place
    return rows.left_join(stays, "stay_key").select(*(rows[name] for name in rows.columns), place=place)


def entries(events: ir.Table, occurrence: str | int, dated: bool) -> ir.Table:
    """The chosen occurrences. A stay is one occurrence, at its earliest event, and so is a day."""
    if dated and occurrence == "first":  # needs no sort
        events = events.select("person_key", "stay_key", "date").alias("entry_events")
        firsts = events.group_by("person_key").aggregate(index_date=_.date.min())
        rows = firsts.join(events, ["person_key", firsts.index_date == events.date])
        found = rows.group_by("person_key", "index_date").aggregate(stay_key=_.stay_key.max())
        return found.mutate(occurrence=ibis.literal(1, "int32").cast("int64"))
    if dated:
        stays = events.group_by("person_key", "stay_key", day=_.stay_key.isnull().ifelse(_.date, None))
        firsts = stays.aggregate(index_date=_.date.min())
        found = firsts.group_by("person_key", "index_date").aggregate(stay_key=_.stay_key.max())
    else:
        found = with_place(events.select("person_key", "stay_key", index_date=_.date).distinct(), None)
    order = "index_date" if dated else "place"
    numbered = found.select(
        "person_key",
        "index_date",
        "stay_key",
        occurrence=ibis.row_number().over(group_by="person_key", order_by=order) + 1,
    )
    if occurrence in ("every", "last"):
        return keep(numbered, "last" if occurrence == "last" else "all")
    return numbered.filter(_.occurrence == (1 if occurrence == "first" else occurrence))


def keep(entries: ir.Table, which: str) -> ir.Table:
    """All of each person's entries, or the first or the last."""
    if which == "all":
        return entries
    end = entries.occurrence.min() if which == "first" else entries.occurrence.max()
    return entries.mutate(kept=end.over(group_by="person_key")).filter(_.occurrence == _.kept).drop("kept")


def with_index_stay(entries: ir.Table, episodes: ir.Table | None, kinds: Sequence[str] | None) -> ir.Table:
    """Give each entry that names no stay the one that holds its day: of several, the latest begun of those that go
    on. kinds is None for the default."""
    stays = ref("store.stays")
    kind = stays.kind.fill_null("")
    stays = stays.filter(~kind.lower().contains("outpatient") if kinds is None else one_of(kind, kinds))
    days = entries.filter(_.stay_key.isnull()).select("person_key", "index_date")
    held = stays_holding(
        days, "index_date", stays.select("person_key", "stay_key", "start_date", "end_date", "sequence")
    )
    order = [(held.end_date > held.index_date).desc(), held.sequence.desc()]
    held = held.mutate(choice=ibis.row_number().over(group_by=["person_key", "index_date"], order_by=order))
    held = held.filter(_.choice == 0).select("person_key", "stay_key", date=_.index_date)
    held = in_episodes(held, episodes, move_dates=False).select("person_key", index_date=_.date, held=_.stay_key)
    rows = entries.left_join(held.alias("stays_on_the_day"), ["person_key", "index_date"])
    return rows.select(*(name for name in entries.columns if name != "stay_key"), stay_key=_.stay_key.coalesce(_.held))


def counts(
    entries: ir.Table,
    events: ir.Table,
    rule: Rule,
    episodes: ir.Table | None,
    calendar: str,
    dated_by: str = "discharge",
) -> ir.Table:
    """How often the rule's event lies in each entry's window, for the entries where it does."""
    events = in_episodes(events.semi_join(entries, "person_key"), episodes, dated_by=dated_by)
    by_day = calendar not in ("order", "none") and not rule.by_stay
    if by_day:
        asked, placed = entries.mutate(place=day_number(_.index_date)), events.mutate(place=day_number(_.date))
    elif rule.by_stay or calendar == "order":
        asked, placed = (with_place(rows, episodes).view().filter(_.place.notnull()) for rows in (entries, events))
    else:
        asked, placed = entries.mutate(place=ibis.literal(0)), events.mutate(place=ibis.literal(0))
    asked = asked.select("person_key", "occurrence", position=_.place.cast("int64"))
    found = totals_at(asked, _changes(placed, rule), ["person_key"]).select("person_key", "occurrence", found=_.total)
    start, end = rule.window
    if by_day and (start or 0) <= 0 < end and "timing" in events.columns and any(r.diagnosis for r in rule.records):
        both = ibis.union(found, _at_discharge(entries, events, rule, episodes))
        found = both.group_by("person_key", "occurrence").aggregate(found=_.found.sum().cast("int64"))
    return found.filter(_.found > 0)


def _changes(events: ir.Table, rule: Rule) -> ir.Table:
    """As the index moves on, each record comes into its window and then leaves it. A record of an occasion or day
    that is already counted comes in only as the one before it leaves."""
    start, end = rule.window
    place = _.place.cast("int64")
    comes = place - end + 1
    if rule.count != "records":
        unit = {"day": _.date}
        if rule.count == "occasions":
            unit = {"stay_key": _.stay_key, "day": _.stay_key.isnull().ifelse(_.date, None)}
        events = events.select("person_key", "place", **unit).distinct()
        events = events.mutate(before=place.lag().over(group_by=["person_key", *unit], order_by="place"))
        waits = _.before - (-FAR if start is None else start) + 1
        comes = (waits > comes).ifelse(waits, comes)
    changes = events.select("person_key", position=comes, change=ibis.literal(1, "int32"))
    if start is None:
        return changes
    return changes.union(events.select("person_key", position=place - start + 1, change=ibis.literal(-1, "int32")))


def _at_discharge(entries: ir.Table, events: ir.Table, rule: Rule, episodes: ir.Table | None) -> ir.Table:
    """What the index stay's undated diagnoses add to a window that holds the index day, but ends before discharge."""
    start, end = rule.window
    rows = entries.join(events, ["person_key", "stay_key"]).join(_stays_or(episodes), "stay_key")
    offset = days_between(rows.index_date, rows.date)
    rows = rows.select(
        "person_key",
        "occurrence",
        inside=(offset < end) & (offset >= (-FAR if start is None else start)),
        late=(offset >= end) & (rows.timing == DIAGNOSED) & (rows.date == rows.episode_end),
    )
    late, inside = rows.count(where=rows.late), rows.count(where=rows.inside)
    added = {"records": late, "days": late > 0, "occasions": (late > 0) & (inside == 0)}[rule.count]
    return rows.group_by("person_key", "occurrence").aggregate(found=added.cast("int64"))


def candidates(entries: ir.Table, counted: Mapping[str, ir.Table], dated: bool) -> ir.Table:
    """Each entry with all that the criteria ask about it."""
    persons, stays = ref("store.persons"), ref("store.stays")
    entries = with_period(entries, "index_date").view()
    joined = entries.join(persons, "person_key").left_join(stays, entries.stay_key == stays.stay_key, rname="{name}_2")
    for column, table in counted.items():
        same_entry = [entries.person_key == table.person_key, entries.occurrence == table.occurrence]
        joined = joined.left_join(table, same_entry, rname=f"{{name}}_{column}")
    extent = ref("work.extent")
    joined = joined.cross_join(extent)
    begin = ibis.least(extent.first_record, entries.index_date)
    recorded_from = (extent.first_record > entries.observed_from).ifelse(begin, entries.observed_from)
    age_at_first_stay = (stays.sequence == 1).ifelse(persons.age, None) if dated else persons.age
    died_by_discharge = persons.death_date <= stays.end_date.coalesce(entries.index_date)
    return joined.select(
        entries.person_key,
        persons.person_id,
        entries.occurrence,
        entries.index_date,
        entries.stay_key,
        index_sequence=stays.sequence,
        sex=persons.sex,
        age=ibis.coalesce(age_in_years(persons.birth_date, entries.index_date), stays.age, age_at_first_stay),
        days_covered_before=days_between(recorded_from, entries.index_date),
        days_covered_after=days_between(entries.index_date, entries.observed_to),
        died_in_stay=(stays.died | died_by_discharge).fill_null(False),
        **{column: table.found.fill_null(0) for column, table in counted.items()},
    )


def criteria(
    rows: ir.Table, cohort: Cohort, dated: bool, first: date | None = None, last: date | None = None
) -> dict[str, ir.BooleanValue]:
    """The cohort's conditions on its candidates, in order, by the key that sets each. The registers that it reads allow
    the index dates from first to last."""
    conditions = {}
    if dated:
        conditions["covered"] = (rows.days_covered_before >= 0) & (rows.days_covered_after >= 0)
    if cohort.index_start:
        conditions["index_start"] = rows.index_date >= cohort.index_start
    if cohort.index_end:
        conditions["index_end"] = rows.index_date < cohort.index_end
    if cohort.min_age is not None:
        conditions["min_age"] = rows.age >= cohort.min_age
    if cohort.max_age is not None:
        conditions["max_age"] = rows.age <= cohort.max_age
    if cohort.sex:
        conditions["sex"] = rows.sex == cohort.sex
    if cohort.prior_coverage_days:
        conditions["prior_coverage_days"] = rows.days_covered_before >= cohort.prior_coverage_days
    if first or last:
        ends = [*([rows.index_date >= first] if first else []), *([rows.index_date <= last] if last else [])]
        conditions["registers"] = reduce(and_, ends)
    if cohort.discharged_alive:
        conditions["discharged_alive"] = ~rows.died_in_stay
    for column, rule in cohort.rules.items():
        if column.startswith("include"):
            conditions[column] = rows[column] >= rule.min_count
        elif column.startswith("exclude"):
            conditions[column] = rows[column] < rule.min_count
    return conditions


def chosen(rows: ir.Table, conditions: Sequence[ir.BooleanValue], which: str) -> ir.Table:
    """The cohort."""
    return keep(rows.filter(*conditions) if conditions else rows, which)


def attrition(rows: ir.Table, conditions: Sequence[ir.BooleanValue]) -> ir.Table:
    """One row: the entries and persons that are left at the start and after each condition in turn."""
    steps = [reduce(and_, conditions[:count]) if count else None for count in range(len(conditions) + 1)]
    measures = {}
    for step, left in enumerate(steps):
        measures[f"persons_{step}"] = rows.person_key.nunique(where=left)
        measures[f"entries_{step}"] = rows.person_key.count(where=left)
    return rows.aggregate(**measures)


def members(rows: ir.Table, name: str, first_key: int) -> ir.Table:
    return rows.select(
        "person_key",
        "person_id",
        "index_date",
        "stay_key",
        "index_sequence",
        "sex",
        "age",
        *(column for column in rows.columns if column.startswith("covariate_")),
        cohort=ibis.literal(name),
        entry_key=ibis.row_number().over(order_by=["person_key", "occurrence"]) + first_key,
        entry=ibis.row_number().over(group_by="person_key", order_by="occurrence") + 1,
    )


def index_stays(members: ir.Table, episodes: ir.Table | None) -> ir.Table:
    if episodes is None:
        return members.filter(_.stay_key.notnull()).select("entry_key", "stay_key")
    return members.join(episodes, members.stay_key == episodes.episode_key).select(members.entry_key, episodes.stay_key)
