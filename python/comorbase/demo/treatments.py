"""Two drugs for one purpose, of which the safer goes to those at higher risk: an effect, hidden by a confounder."""

from typing import NamedTuple

import numpy as np

from comorbase.demo.hospital import Secondary, Stays, moment
from comorbase.demo.measurements import DRUGS
from comorbase.demo.people import People
from comorbase.demo.world import CODE, NEVER, PLANTED, YEAR, Array, Rng, day

EFFECT = PLANTED["effect"]
ALL_DRUGS = [*DRUGS, EFFECT["comparator"], EFFECT["exposed"]]


class Starts(NamedTuple):
    person: Array
    day: Array
    drug: Array  # the place in ALL_DRUGS


def add_effect(people: People, stays: Stays, secondary: Secondary, rng: Rng) -> tuple[Secondary, Starts]:
    """The secondary diagnoses with the outcome added, and each first purchase. No other record changes."""
    everyone = np.arange(len(people))
    start = rng.integers(day("2005-01-01"), day("2017-01-01"), len(people))
    present = (start >= people.arrives + 2 * YEAR) & (start < people.last) & (people.age(everyone, start) >= 45)
    start[~present | (rng.random(len(people)) >= EFFECT["share"])] = NEVER

    code = CODE[EFFECT["confounder"]]
    coded = np.append(np.flatnonzero(stays.primary == code), secondary.stay[secondary.code == code])
    confounded = np.isin(everyone, stays.person[coded[stays.day[coded] <= start[stays.person[coded]]]])
    exposed = rng.random(len(people)) < np.where(confounded, *EFFECT["chosen"])

    chance = EFFECT["chance"] * EFFECT["confounder_ratio"] ** confounded * EFFECT["hazard_ratio"] ** exposed
    harmed = np.flatnonzero((stays.day > start[stays.person]) & (rng.random(len(stays.day)) < chance[stays.person]))
    outcome = np.full(len(harmed), CODE[EFFECT["outcome"]])
    person = np.flatnonzero(start < NEVER)
    return (
        Secondary(np.append(secondary.stay, harmed), np.append(secondary.code, outcome)),
        Starts(person, start[person], len(DRUGS) + exposed[person]),
    )


def with_starts(purchases: tuple[Array, ...], starts: Starts) -> tuple[Array, ...]:
    """The purchases and the starts together, in order of person and day."""
    person, days, drug = (np.append(*pair) for pair in zip(purchases, starts, strict=True))
    order = np.argsort(moment(person, days), kind="stable")
    return person[order], days[order], drug[order]
