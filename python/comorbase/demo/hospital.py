"""Stays, their diagnoses and their procedures."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from comorbase.demo.people import People
from comorbase.demo.world import (
    AGE_BANDS,
    CODE,
    CODES,
    FIRST_DAY,
    LAST_DAY,
    PLANTED,
    POPULATION,
    YEAR,
    Array,
    Rng,
    arrivals,
    spread_out,
    starting_with,
    themes,
)

KINDS = ["inpatient", "emergency", "outpatient"]
PROCEDURES = sorted({procedure for procedure, _ in POPULATION["procedures"].values()})

_ACUTE_STAYS = np.array([0.5, 0.11, 0.14, 0.155, 0.18, 0.27, 0.42])  # a year, by age band, at the end of the data
_RATE_AT_START = 0.55  # hospital use grows over the years
_NO_THEME = -1


class Stays(NamedTuple):
    person: Array
    day: Array  # the last day
    primary: Array
    theme: Array

    def take(self, rows: Array) -> "Stays":
        return Stays(*(column[rows] for column in self))


class Secondary(NamedTuple):
    stay: Array
    code: Array


def stays_for(person: Array, days: Array, code: Array | int) -> Stays:
    """Stays with a given primary diagnosis."""
    return Stays(person, days, np.broadcast_to(code, len(person)), np.full(len(person), _NO_THEME))


def joined(parts: list[Stays]) -> Stays:
    return Stays(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def moment(person: Array, days: Array) -> Array:
    """One number that orders events by person and then by day."""
    return (person << 20) + days + (1 << 19)


def draw_stays(people: People, rng: Rng) -> Stays:
    """Every stay but those for the complications of diabetes, in order of person and day."""
    stays = joined([_acute(people, rng), *_long_term(people, rng), *_planted(people, rng)])
    observed = (stays.day >= people.stays_from[stays.person]) & (stays.day <= people.last[stays.person])
    stays = stays.take(np.flatnonzero(observed))
    _, first_of_day = np.unique(moment(stays.person, stays.day)[::-1], return_index=True)
    return stays.take(len(stays.day) - 1 - first_of_day)  # one stay a day; planted stays come last and win


def _stratum(people: People, person: Array, days: Array) -> Array:
    return np.searchsorted(AGE_BANDS, people.age(person, days), side="right") * 2 + people.female[person]


def _acute(people: People, rng: Rng) -> Stays:
    peak = _ACUTE_STAYS.max()
    person, days = arrivals(people.stays_from, people.last, peak * people.frailty, rng)
    growth = np.interp(days, [FIRST_DAY, FIRST_DAY + 9 * YEAR, LAST_DAY], [_RATE_AT_START, 0.92, 1])
    happens = rng.random(len(days)) * peak < _ACUTE_STAYS[_stratum(people, person, days) // 2] * growth
    sources = [(person[happens], days[happens])]

    dies_in_hospital = np.flatnonzero((people.death <= people.leaves) & (rng.random(len(people)) < 0.45))
    sources.append((dies_in_hospital, people.death[dies_in_hospital]))
    if people.enrich == "phenotypes":
        chosen = np.flatnonzero(people.enriched)
        sources += [(chosen, people.anchor[chosen]), (chosen, people.alive_until[chosen])]
    person, days = (np.concatenate(column) for column in zip(*sources, strict=True))

    # People come back for the same kind of trouble: some of their stays share one draw of the theme.
    own_draw = rng.random(len(people))[person]
    draw = np.where(rng.random(len(person)) < 0.5, own_draw, rng.random(len(person)))
    theme_of, code_of = themes()
    theme = theme_of.draw(_stratum(people, person, days), draw)
    primary = code_of.draw(theme, rng.random(len(theme)))
    external_cause = _is_external_cause()[primary]
    return Stays(person, days, np.where(external_cause, CODE["T14.9"], primary), theme)


@functools.cache
def _is_external_cause() -> Array:
    """Codes that are never a primary diagnosis."""
    return starting_with(["W"])


def _long_term(people: People, rng: Rng) -> Iterator[Stays]:
    last = people.last
    for held in people.held:
        if held.stays:
            seen_at_onset = rng.random(len(held.person)) < min(1.0, 0.15 + 5 * held.stays)
            yield stays_for(held.person[seen_at_onset], held.onset[seen_at_onset], held.code)
            since = np.maximum(held.onset, people.stays_from[held.person])
            rows, days = arrivals(since, last[held.person], held.stays, rng)
            yield stays_for(held.person[rows], days, held.code)


def _planted(people: People, rng: Rng) -> Iterator[Stays]:
    last, synergy = people.last, PLANTED["synergy"]
    person, days = arrivals(np.maximum(people.both_habits, people.stays_from), last, synergy["rate"], rng)
    yield stays_for(person, days, CODE[synergy["target"]])

    at_onset = []
    for code, patients in people.patients.items():
        for number, planted in enumerate(PLANTED["diseases"][code]["classes"].values()):
            person, onset = patients.person[patients.group == number], patients.onset[patients.group == number]
            reasons = [CODE[reason] for reason in planted.get("reasons", [planted["code"]])]
            at_onset.append(stays_for(person, onset, rng.choice(reasons, len(person))))
            for first, end in ((14, 2 * YEAR), (2 * YEAR, 4 * YEAR - 2)):
                days = onset + rng.integers(int(first), int(end), len(person))
                yield stays_for(person, days, rng.choice(reasons, len(person)))
            for later, rate in planted.get("later", {}).items():
                rows, days = arrivals(np.maximum(onset + int(3 * YEAR), FIRST_DAY), last[person], rate, rng)
                yield stays_for(person[rows], days, CODE[later])
    yield from at_onset


def draw_secondary(people: People, stays: Stays, rng: Rng) -> Secondary:
    """The secondary diagnoses of stays that are in order of person and day. A code may come up twice."""
    theme_of, code_of = themes()
    stay = np.repeat(np.arange(len(stays.day)), rng.poisson(np.where(stays.theme == _NO_THEME, 0.15, 1.0)))
    theme = stays.theme[stay]
    other = np.flatnonzero((theme == _NO_THEME) | (rng.random(len(stay)) < 0.2))
    stratum = _stratum(people, stays.person[stay[other]], stays.day[stay[other]])
    theme[other] = theme_of.draw(stratum, rng.random(len(other)))
    found = [(stay, code_of.draw(theme, rng.random(len(stay))))]

    moments = moment(stays.person, stays.day)
    ends = np.bincount(stays.person, minlength=len(people)).cumsum()
    index_codes = {
        CODE[each["code"]] for disease in PLANTED["diseases"].values() for each in disease["classes"].values()
    }
    for held in people.held:
        first = np.searchsorted(moments, moment(held.person, held.onset))
        rows, offset = spread_out(ends[held.person] - first)
        stay = first[rows] + offset
        recorded = rng.random(len(stay)) < held.recorded
        if held.code in index_codes:
            recorded |= stays.day[stay] == held.onset[rows]
        found.append((stay[recorded], np.full(recorded.sum(), held.code)))

    stay, code = (np.concatenate(column) for column in zip(*found, strict=True))
    for dagger, condition in POPULATION["conditions"].items():
        if "with_code" in condition:
            paired = np.concatenate([stay[code == CODE[dagger]], np.flatnonzero(stays.primary == CODE[dagger])])
            stay, code = np.append(stay, paired), np.append(code, np.full(len(paired), CODE[condition["with_code"]]))
    return Secondary(stay, code)


def diagnoses(stays: Stays, secondary: Secondary) -> tuple[Array, Array, Array]:
    """Stay, code and whether it is secondary: by stay, the primary first, and each code once in a stay."""
    further = secondary.code != stays.primary[secondary.stay]
    primaries = (np.arange(len(stays.day)) << 16) + stays.primary
    packed = np.concatenate([primaries, (secondary.stay[further] << 16) + (1 << 15) + secondary.code[further]])
    packed.sort()
    packed = packed[np.diff(packed, prepend=-1) > 0]
    return packed >> 16, packed & 0x7FFF, (packed >> 15) & 1


def admissions(people: People, stays: Stays, rng: Rng) -> tuple[Array, Array]:
    """Each stay's kind and first day. A person's stays never overlap."""
    count = len(stays.day)
    kind = np.searchsorted([0.62, 0.74], rng.random(count))
    kind[stays.day == people.death[stays.person]] = 0
    typical = 2 + people.age(stays.person, stays.day) / 25
    nights = np.where(kind == 0, np.ceil(typical * rng.lognormal(-0.2, 0.75, count)), 0).astype(np.int64)
    follows = np.diff(stays.person, prepend=-1) == 0
    earliest = np.where(follows, np.roll(stays.day, 1), people.stays_from[stays.person])
    return kind, np.maximum(stays.day - nights, earliest)


@functools.cache
def _procedure_by_code() -> tuple[Array, Array]:
    listed = [POPULATION["procedures"].get(code[:3], (PROCEDURES[0], 0.0)) for code in CODES]
    return np.array([PROCEDURES.index(name) for name, _ in listed]), np.array([chance for _, chance in listed])


def draw_procedures(stays: Stays, rng: Rng) -> tuple[Array, Array]:
    """The stays with a procedure, and its place in PROCEDURES."""
    procedure, chance = _procedure_by_code()
    stay = np.flatnonzero(rng.random(len(stays.day)) < chance[stays.primary])
    return stay, procedure[stays.primary[stay]]
