"""The complications of type 2 diabetes, drawn from a model whose risks are known exactly."""

import functools
from typing import NamedTuple

import numpy as np

from comorbase.demo.hospital import Secondary, Stays, draw_secondary, joined, moment, stays_for
from comorbase.demo.measurements import true_level
from comorbase.demo.people import People
from comorbase.demo.world import CODE, FIRST_DAY, NEVER, PLANTED, YEAR, Array, Rng, between, day, starting_with

OUTCOMES = PLANTED["diabetes"]["outcomes"]
QUARTERS = np.arange("1997-01", "2021-02", 3, dtype="datetime64[M]").astype("datetime64[D]").astype(np.int64)
"""The first day of every quarter of the data, and of the one after."""
_BUFFER = 8  # quarters from the end of observation to the target
_TRUTH_QUARTERS = np.flatnonzero((day("2015-01-01") <= QUARTERS) & (day("2018-10-01") >= QUARTERS))


class TrueRisks(NamedTuple):
    """The chance of an event in the ninth quarter after a day, for a person who is alive when that quarter starts."""

    outcome: Array
    person: Array
    observation_end: Array
    risk: Array
    prior: Array  # whether the outcome was recorded before the day
    label: Array


@functools.cache
def _defining(outcome: str) -> Array:
    return starting_with(OUTCOMES[outcome]["defined_by"])


def add_complications(
    people: People, stays: Stays, secondary: Secondary, rng: Rng
) -> tuple[Stays, Secondary, TrueRisks]:
    """The stays with the model's events added, and with every other source of those codes taken out."""
    last = people.last
    person = np.flatnonzero(people.diabetes <= last)
    first_quarter = np.searchsorted(QUARTERS, np.maximum(people.diabetes + 1, people.stays_from)[person])
    modelled_from = np.full(len(people), NEVER)
    modelled_from[person] = QUARTERS[first_quarter]
    modelled = stays.day >= modelled_from[stays.person]
    at_risk = (np.arange(len(QUARTERS) - 1) >= first_quarter[:, None]) & (QUARTERS[:-1] <= last[person, None])

    events, truths = [], []
    for number, (name, outcome) in enumerate(OUTCOMES.items()):
        coded = _defining(name)[stays.primary]
        coded[secondary.stay[_defining(name)[secondary.code]]] = True
        before = np.isin(person, stays.person[coded & ~modelled])
        happens, truth = _course(people, person, name, at_risk, before, rng)
        truths.append((np.full(len(truth[0]), number), *truth))
        rows, quarter = np.nonzero(happens)
        # An event in the quarter of death comes before it, so death within the target does not lower the risk.
        days = between(QUARTERS[quarter], np.minimum(QUARTERS[quarter + 1] - 1, last[person[rows]]), rng)
        events.append(stays_for(person[rows], days, rng.choice([CODE[code] for code in outcome["codes"]], len(rows))))

    added = joined(events)
    added = added.take(np.argsort(moment(added.person, added.day), kind="stable"))
    further = draw_secondary(people, added, rng)
    stay = np.concatenate([secondary.stay, further.stay + len(stays.day)])
    code = np.concatenate([secondary.code, further.code])

    any_outcome = np.any([_defining(name) for name in OUTCOMES], axis=0)
    primary = np.where(modelled & any_outcome[stays.primary], CODE["E11.9"], stays.primary)
    stays = joined([stays._replace(primary=primary), added])
    kept = ~(any_outcome[code] & (stays.day >= modelled_from[stays.person])[stay])

    order = np.argsort(moment(stays.person, stays.day), kind="stable")
    new_place = np.empty_like(order)
    new_place[order] = np.arange(len(order))
    risks = TrueRisks(*(np.concatenate(column) for column in zip(*truths, strict=True)))
    return stays.take(order), Secondary(new_place[stay[kept]], code[kept]), risks


def _log_odds(people: People, person: Array, name: str) -> Array:
    """Persons by quarters: the log odds of a first event."""
    rows, days = person[:, None], QUARTERS[None, :-1]
    terms = {
        "age": (people.age(rows, days) - 65) / 10,
        "duration": (days - np.maximum(people.diabetes[rows], FIRST_DAY)) / YEAR / 10,
        "male": ~people.female[rows],
    }
    total = np.full((len(person), days.size), OUTCOMES[name]["intercept"])
    for term, effect in OUTCOMES[name]["effects"].items():
        total += effect * (terms[term] if term in terms else true_level(people, rows, days, term))
    return total


def _course(
    people: People, person: Array, name: str, at_risk: Array, before: Array, rng: Rng
) -> tuple[Array, tuple[Array, ...]]:
    """Persons by quarters: whether there is an event. Also the columns of TrueRisks after the first."""
    odds_against = np.exp(-_log_odds(people, person, name))
    first, again = 1 / (1 + odds_against), 1 / (1 + odds_against * np.exp(-OUTCOMES[name]["repeat"]))
    draw = rng.random(first.shape)
    would_be_first = at_risk & (draw < first)
    prior = before[:, None] | (would_be_first.cumsum(axis=1) > would_be_first)
    happens = np.where(prior, at_risk & (draw < again), would_be_first)

    rows, column = np.nonzero(at_risk[:, _TRUTH_QUARTERS] & at_risk[:, _TRUTH_QUARTERS + _BUFFER])
    now = _TRUTH_QUARTERS[column]
    target = now + _BUFFER
    still_free = np.where(prior[rows, now], 0.0, 1.0)
    for ahead in range(_BUFFER):
        still_free *= 1 - first[rows, now + ahead]
    risk = still_free * first[rows, target] + (1 - still_free) * again[rows, target]
    return happens, (person[rows], QUARTERS[now], risk, prior[rows, now], happens[rows, target])
