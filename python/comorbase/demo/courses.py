"""A trend and a path. They are visits of their own, added to the finished stays, so they change no other record."""

from collections.abc import Iterator

import numpy as np

from comorbase.demo.hospital import KINDS, Stays, joined, moment, stays_for
from comorbase.demo.people import People
from comorbase.demo.world import CODE, LAST_DAY, PLANTED, YEAR, Array, Rng, arrivals, day


def add_visits(
    people: People, stays: Stays, kind: Array, start: Array, diagnoses: tuple[Array, ...], operated: Array, rng: Rng
) -> tuple[Stays, Array, Array, tuple[Array, ...], Array]:
    """The same columns, with the planted visits in their places. Diagnoses and procedures name a stay by its place."""
    visits = _draw_visits(people, stays, start, rng)
    both, added = joined([stays, visits]), len(visits.day)
    order = np.argsort(moment(both.person, both.day), kind="stable")
    place = np.argsort(order)
    stay, code, role = diagnoses
    columns = np.append(place[stay], place[len(start) :]), np.append(code, visits.primary), np.pad(role, (0, added))
    by_stay = np.argsort(columns[0], kind="stable")
    kind, start = np.append(kind, np.full(added, KINDS.index("outpatient"))), np.append(start, visits.day)
    return both.take(order), kind[order], start[order], tuple(column[by_stay] for column in columns), place[operated]


def _draw_visits(people: People, stays: Stays, start: Array, rng: Rng) -> Stays:
    """The planted visits, in order of person and day. One that falls within a stay is moved to the day after it."""
    visits = joined([_trend(people, rng), *_path(people, rng)])
    ends = np.append(moment(stays.person, stays.day), np.iinfo(np.int64).max)
    starts = np.append(moment(stays.person, start), np.iinfo(np.int64).max)
    while True:
        own = moment(visits.person, visits.day)
        place = np.searchsorted(ends, own)
        if not (within := starts[place] <= own).any():
            break
        visits.day[within] += ends[place[within]] - own[within] + 1
    kept = np.unique(own, return_index=True)[1]
    return visits.take(kept[visits.day[kept] <= people.last[visits.person[kept]]])


def _trend(people: People, rng: Rng) -> Stays:
    trend = PLANTED["trend"]
    first = day(trend["from"])
    years = (LAST_DAY - first) / YEAR
    since = np.maximum(people.stays_from, first)
    person, days = arrivals(since, people.last, trend["rate"] * trend["growth"] ** years, rng)
    happens = rng.random(len(days)) < trend["growth"] ** ((days - LAST_DAY) / YEAR)
    return stays_for(person[happens], days[happens], CODE[trend["code"]])


def _path(people: People, rng: Rng) -> Iterator[Stays]:
    path = PLANTED["path"]
    since = np.maximum(people.stays_from, np.maximum(people.birth + int(path["min_age"] * YEAR), day(path["from"])))
    person, days = arrivals(since, people.last, path["rate"], rng)
    soonest, latest = path["days"]
    for code in path["codes"]:
        yield stays_for(person, days, CODE[code])
        goes_on = rng.random(len(person)) < path["chance"]
        person, days = person[goes_on], days[goes_on] + rng.integers(soonest, latest, goes_on.sum())
