"""Lab results and drug purchases."""

from collections.abc import Iterator, Sequence

import numpy as np

from comorbase.demo.hospital import Stays, moment
from comorbase.demo.people import People
from comorbase.demo.world import PLANTED, POPULATION, TESTS, YEAR, Array, Rng, day, spread_out

LABS = POPULATION["labs"]
_LABS_FROM = day("2005-01-01")
_NOISE = 0.25  # of one result around the person's level, in standard deviations between persons
_MONITORED = ["hba1c", "egfr", "uacr", "ldl"]

# What a person with diabetes buys: the ATC code, the test that prompts it, the level above which it does, and the
# years from onset. The drugs so carry part of what the labs know.
_TREATMENTS = [
    ("A10BA02", "hba1c", -np.inf, 0),
    ("A10BB12", "hba1c", 0.3, 2),
    ("A10AE04", "hba1c", 1.0, 4),
    ("C09CA01", "uacr", 0.6, 1),
    ("C10AA05", "ldl", 0.4, 1),
]
_SOURCES = [*POPULATION["conditions"].values(), *PLANTED["diseases"].values()]
DRUGS = sorted({source["drug"] for source in _SOURCES if "drug" in source} | {atc for atc, *_ in _TREATMENTS})


def true_level(people: People, person: Array, days: Array, test: str) -> Array:
    """A person's level on a day, in standard deviations from the median at age 60."""
    level = people.levels[person, TESTS.index(test)]
    if "per_decade" not in LABS[test]:
        return level
    return level + LABS[test]["per_decade"] / LABS[test]["spread"] * (people.age(person, days) - 60) / 10


def _regular(first: Array, last: Array, every: int, rng: Rng) -> tuple[Array, Array]:
    """Visits about so many days apart, from each row's first day to its last: their rows and days."""
    rows, number = spread_out(np.maximum((last - first) // every + 1, 0))
    days = first[rows] + number * every + rng.integers(0, every // 3, len(rows))
    return rows[days <= last[rows]], days[days <= last[rows]]


def _samples(people: People, stays: Stays, rng: Rng) -> Iterator[tuple[Array, Array, list[str]]]:
    sampled = rng.random(len(stays.day)) < 0.2
    yield stays.person[sampled], stays.day[sampled], [test for test in TESTS if LABS[test].get("routine")]
    for patients in people.patients.values():
        yield patients.person, patients.onset, TESTS
    since = np.maximum(people.diabetes, np.maximum(people.arrives, _LABS_FROM))
    yield *_regular(since, people.last, 170, rng), _MONITORED


def draw_labs(people: People, stays: Stays, rng: Rng) -> tuple[Array, ...]:
    """Person, day, place in TESTS and value, in order of person and day."""
    first, last, results = np.maximum(people.arrives, _LABS_FROM), people.last, []
    for sampled, sample_days, tests in _samples(people, stays, rng):
        observed = (sample_days >= first[sampled]) & (sample_days <= last[sampled])
        for test in tests:
            taken = observed & (rng.random(len(sampled)) < 0.92)
            person, days = sampled[taken], sample_days[taken]
            level = true_level(people, person, days, test) + _NOISE * rng.standard_normal(len(person))
            usual, diabetic = LABS[test], PLANTED["diabetes"]["labs"].get(test, LABS[test])
            median, spread = (
                np.where(days >= people.diabetes[person], diabetic[key], usual[key]) for key in ("median", "spread")
            )
            decimals = 0 if usual["median"] > 20 else 1 if usual["median"] > 2 else 2
            value = np.round(median * np.exp(spread * level), decimals)
            results.append((person, days, np.full(len(person), TESTS.index(test)), value))
    return _in_order(results)


def _courses(people: People, rng: Rng) -> Iterator[tuple[str, Array, Array, float]]:
    """Each drug, with who takes it, from when and for how many years."""
    for held in people.held:
        if held.drug:
            treated = rng.random(len(held.person)) < 0.6
            yield held.drug, held.person[treated], held.onset[treated], held.drug_years
    person = np.flatnonzero(people.diabetes <= people.last)
    for atc, test, threshold, years in _TREATMENTS:
        treated = person[people.levels[person, TESTS.index(test)] + rng.normal(0, 0.6, len(person)) > threshold]
        yield atc, treated, people.diabetes[treated] + int(years * YEAR), 200


def draw_drugs(people: People, rng: Rng) -> tuple[Array, ...]:
    """Person, day and place in DRUGS, in order of person and day."""
    last, purchases = people.last, []
    for atc, person, since, years in _courses(people, rng):
        until = np.minimum(since + int(years * YEAR), last[person])
        rows, days = _regular(np.maximum(since, people.arrives[person]), until, 180, rng)
        purchases.append((person[rows], days, np.full(len(rows), DRUGS.index(atc))))
    return _in_order(purchases)


def _in_order(parts: Sequence[tuple[Array, ...]]) -> tuple[Array, ...]:
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    order = np.argsort(moment(columns[0], columns[1]), kind="stable")
    return tuple(column[order] for column in columns)
