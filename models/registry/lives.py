"""Each person's death and periods of coverage, from the tables that tell of them. All of it may run on Spark.

A period has person_key, observed_from and observed_to. A null end is one that the source does not give.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import ibis
import ibis.expr.types as ir

from comorbase.models.registry.cleaning import day_literal as _day
from comorbase.models.registry.cleaning import joined
from comorbase.models.shared.expressions import add_days, age_in_years
from comorbase.readers.dates import EARLIEST, OPEN_END
from comorbase.study.source import Source

_ENDS = ("observed_from", "observed_to")


def with_deaths(people: ir.Table, deaths: ir.Table) -> ir.Table:
    """A person with several days of death has the first. One with a row and no day has died on an unknown day."""
    exact = deaths.death_date.min(where=deaths.death_date_guess.isnull())
    firsts = deaths.group_by("person_key").aggregate(
        died_on=deaths.death_date.min(), exact=exact, guess=deaths.death_date_guess.min(), listed=deaths.count()
    )
    t = joined(people, firsts, "person_key")
    day = ibis.least(t.death_date, t.died_on)
    is_exact = (day == t.exact) | ((day == t.death_date) & t.death_date_guess.isnull())
    t = t.mutate(
        death_date=day,
        death_date_guess=is_exact.ifelse(_day(None), ibis.least(t.death_date_guess, t.guess)),
        known_dead=t.known_dead | t.listed.notnull(),
    )
    return t.select(*people.columns)


def residence(people: ir.Table, moves: ir.Table) -> ir.Table:
    """The periods between migrations. Moves in and out on one day cancel, and a repeated direction is no move."""
    days = moves.group_by("person_key", "date").aggregate(way=moves.direction.min(), other=moves.direction.max())
    days = days.filter(days.way == days.other)
    in_order = ibis.window(group_by="person_key", order_by="date")
    t = days.mutate(before=days.way.lag().over(in_order))
    t = t.filter(t.way != t.before.fill_null(""))
    t = t.mutate(next_move=t.date.lead().over(in_order))
    t = joined(people.select("person_key"), t.filter((t.way == "in") | t.before.isnull()), "person_key")
    arrived = t.way == "in"
    return t.select(
        "person_key", observed_from=arrived.ifelse(t.date, _day(None)), observed_to=arrived.ifelse(t.next_move, t.date)
    )


def _within(periods: ir.Table, others: ir.Table) -> ir.Table:
    """What is common to two sets of periods. Where nothing is, a period ends before it starts."""
    t = periods.inner_join(others.select("person_key", start="observed_from", end="observed_to"), "person_key")
    return t.select(
        "person_key",
        observed_from=ibis.greatest(t.observed_from, t.start),
        observed_to=ibis.least(t.observed_to, t.end),
    )


def _merged(periods: ir.Table) -> ir.Table:
    """Periods that overlap or touch, as one. What is known of deaths beyond its end holds for the last alone."""
    t = periods.distinct()
    order = [*_ENDS, "followed_to"]
    earlier = ibis.window(group_by="person_key", order_by=order, rows=(None, -1))
    t = t.mutate(reached=t.observed_to.max().over(earlier))
    t = t.mutate(opens=(t.observed_from > add_days(t.reached, 1)).fill_null(True).cast("int32"))
    t = t.mutate(period=t.opens.sum().over(ibis.window(group_by="person_key", order_by=order, rows=(None, 0))))
    t = t.group_by("person_key", "period").aggregate(
        observed_from=t.observed_from.min(), observed_to=t.observed_to.max(), followed_to=t.followed_to.max()
    )
    is_last = t.period == t.period.max().over(group_by="person_key")
    return t.select("person_key", *_ENDS, followed_to=is_last.ifelse(t.followed_to, t.observed_to))


@dataclass
class Lives:
    source: Source
    dated: bool
    end_of_data: date | None

    def with_records(self, people: ir.Table, stays: ir.Table, events: Sequence[ir.Table]) -> ir.Table:
        """Each person with what their records add: the first and last day, a death in a stay, an age."""
        summary = stays.group_by("person_key").aggregate(
            first_stay=stays.start_date.min(),
            last_stay=stays.end_date.max(),
            first_age=(stays.sequence == 1).ifelse(stays.age, ibis.null()).max(),
            died_in_stay=stays.died.cast("int32").max(),
            died_on=stays.died.ifelse(stays.end_date, _day(None)).max(),
        )
        t = joined(people, summary, "person_key")
        died = t.known_dead.fill_null(False) | t.death_date.notnull() | (t.died_in_stay == 1).fill_null(False)
        t = t.mutate(
            died=died, birth_year=t.birth_date.year().fill_null(t.birth_year), age=t.age.fill_null(t.first_age)
        )
        if not self.dated:
            return t.select("person_key", "person_id", "sex", "birth_year", "died", "region", "age")
        first, last = t.first_stay, t.last_stay
        if events:
            days = ibis.union(*(table.select("person_key", "date") for table in events))
            spans = days.group_by("person_key").aggregate(first_event=days.date.min(), last_event=days.date.max())
            t = joined(t, spans, "person_key")
            first, last = ibis.least(t.first_stay, t.first_event), ibis.greatest(t.last_stay, t.last_event)
        t = t.mutate(first_day=first, last_day=last)
        # The middle of a month or year gives way to a record that shows the person alive.
        partial = t.death_date.notnull() & t.death_date_guess.notnull()
        guess = ibis.greatest(t.died_on.fill_null(t.death_date_guess), t.last_day)
        t = t.mutate(death_date=partial.ifelse(guess, t.death_date.fill_null(t.died_on)))
        partial = t.birth_date.notnull() & t.birth_date_guess.notnull()
        t = t.mutate(
            birth_date=partial.ifelse(ibis.least(t.birth_date_guess, t.first_day, t.death_date), t.birth_date),
            observed_from=t.start_unknown.ifelse(t.first_day.fill_null(_day(OPEN_END)), t.observed_from),
            observed_to=t.end_unknown.ifelse(t.last_day.fill_null(_day(EARLIEST)), t.observed_to),
        )
        midyear = ibis.least(ibis.date(t.birth_year, 7, 1), t.first_day, t.death_date)
        t = t.mutate(birth_date=t.birth_date.fill_null(t.birth_year.notnull().ifelse(midyear, _day(None))))
        return t.mutate(age=t.age.fill_null(age_in_years(t.birth_date, t.first_stay)))

    def given(self, persons: ir.Table, limits: Sequence[ir.Table]) -> ir.Table:
        """Each person once for each period that the persons table and every other set of periods allow."""
        if not limits:
            return persons
        periods = persons.select("person_key", *_ENDS)
        for others in limits:
            periods = _within(periods, others)
        rest = persons.drop(*_ENDS)
        return rest.inner_join(periods, "person_key").select(*rest.columns, *_ENDS)

    def coverage(self, t: ir.Table, several: bool) -> ir.Table:
        """The given periods, clipped to the life and to the data. A missing end is the first or last record."""
        source = self.source

        def until_death(day: ir.DateValue) -> ir.DateValue:
            """Someone who died on an unknown day is known to have lived until their last record."""
            undated = t.died & t.death_date.isnull()
            return undated.ifelse((day < t.last_day).ifelse(day, t.last_day), _earlier(day, t.death_date))

        given_start = ibis.greatest(t.observed_from, _day(source.data_start))
        start = (given_start < t.birth_date).ifelse(t.birth_date, given_start).fill_null(t.first_day)
        own_end = (t.observed_to >= OPEN_END).ifelse(_day(self.end_of_data), t.observed_to)
        # A death is a person's last record, unless the study says for how long deaths are known.
        deaths_apart = source.deaths_end or source.death_follow_up_days is not None
        last = t.last_day if deaths_apart else ibis.greatest(t.last_day, t.death_date)
        end = ibis.least(own_end, _day(source.data_end)).fill_null(last)
        followed = [end, _day(None)]
        if source.death_follow_up_days is not None:
            followed.append(add_days(t.last_stay, source.death_follow_up_days))
        if source.deaths_end:
            left = (own_end < _day(source.data_end)) & (t.observed_to < OPEN_END)
            followed.append(left.ifelse(_day(None), _day(source.deaths_end)))
        periods = t.select(
            "person_key",
            observed_from=start,
            observed_to=until_death(end),
            followed_to=until_death(ibis.greatest(*followed)),
        )
        periods = periods.filter(periods.observed_from <= periods.observed_to)
        return _merged(periods) if several else periods

    def with_hull(self, persons: ir.Table, coverage: ir.Table) -> ir.Table:
        hull = coverage.group_by("person_key").aggregate(
            observed_from=coverage.observed_from.min(),
            observed_to=coverage.observed_to.max(),
            followed_to=coverage.followed_to.max(),
        )
        return joined(persons.drop(*_ENDS), hull, "person_key")


def _earlier(day: ir.DateValue, limit: ir.DateValue) -> ir.DateValue:
    return (day > limit).ifelse(limit, day)
