"""From events to a cohort: episodes, entries, counts in windows, and the criteria. All of it is portable."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.cohorts.settings import Cohort, Rule
from comorbase.modeling.definitions import ref
from comorbase.models.shared.expressions import age_in_years, days_between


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
        episode_end=_.end_date.max().over(last_first),
        first_sequence=_.sequence.min().over(group_by=[*chain, "run"]),
    )
    place = ibis.dense_rank().over(group_by="person_key", order_by="first_sequence") + 1
    return stays.select("stay_key", "end_date", "episode_key", "episode_end", place=place)


def in_episodes(events: ir.Table, episodes: ir.Table | None, move_dates: bool = True) -> ir.Table:
    """The events with an episode in place of each stay: what counted on a stay's last day counts on the episode's."""
    if episodes is None:
        return events
    date = (events.date == episodes.end_date).ifelse(episodes.episode_end, events.date) if move_dates else events.date
    return events.left_join(episodes, "stay_key").select(events.person_key, stay_key=episodes.episode_key, date=date)


def with_place(rows: ir.Table, episodes: ir.Table | None) -> ir.Table:
    """Add the place of each row's stay or episode among the person's."""
    stays = ref("store.stays") if episodes is None else episodes
    place = stays.sequence if episodes is None else stays.place
    return rows.left_join(stays, "stay_key").select(*(rows[name] for name in rows.columns), place=place)


def entries(events: ir.Table, occurrence: str | int, dated: bool) -> ir.Table:
    """The chosen occurrences. A stay is one occurrence, at its earliest event, and so is a day."""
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


def counts(entries: ir.Table, events: ir.Table, rule: Rule, episodes: ir.Table | None, calendar: str) -> ir.Table:
    """How often the rule's event lies in each entry's window, for the entries where it does."""
    events = in_episodes(events, episodes)
    start, end = rule.window
    window = []
    if rule.by_stay or calendar != "none":
        if rule.by_stay or calendar == "order":
            entries, events = with_place(entries, episodes), with_place(events, episodes)
            offset = events.place - entries.place
        else:
            offset = days_between(entries.index_date, events.date)
        window = [offset < end] if start is None else [offset >= start, offset < end]
    inside = entries.join(events, ["person_key", *window]).select(
        entries.person_key, entries.occurrence, events.stay_key, events.date
    )
    outside_stays = inside.date.nunique(where=inside.stay_key.isnull())
    measures = {
        "occasions": ibis.greatest(inside.stay_key.nunique() + outside_stays, 1),
        "days": inside.date.nunique(),
        "records": inside.count(),
    }
    return inside.group_by("person_key", "occurrence").aggregate(found=measures[rule.count])


def candidates(entries: ir.Table, counted: Mapping[str, ir.Table], dated: bool) -> ir.Table:
    """Each entry with all that the criteria ask about it."""
    persons, stays = ref("store.persons"), ref("store.stays")
    joined = entries.join(persons, "person_key").left_join(stays, entries.stay_key == stays.stay_key, rname="{name}_2")
    for column, table in counted.items():
        same_entry = [entries.person_key == table.person_key, entries.occurrence == table.occurrence]
        joined = joined.left_join(table, same_entry, rname=f"{{name}}_{column}")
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
        days_covered_before=days_between(persons.observed_from, entries.index_date),
        days_covered_after=days_between(entries.index_date, persons.observed_to),
        died_in_stay=(stays.died | died_by_discharge).fill_null(False),
        **{column: table.found.fill_null(0) for column, table in counted.items()},
    )


def criteria(rows: ir.Table, cohort: Cohort, dated: bool) -> dict[str, ir.BooleanValue]:
    """The cohort's conditions on its candidates, in order, by the key that sets each."""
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
