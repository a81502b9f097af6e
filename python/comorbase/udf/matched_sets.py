"""Outcomes compared within matched sets, for every outcome and pair of arms at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from comorbase.udf import stratified

Integers = NDArray[np.int64]

BEFORE = -1
"""The day of an outcome that a person already had: they are never at risk of it."""

_NEVER = np.iinfo(np.int64).max
_BASE = 64  # above the largest arm that the study file allows, so that a table packs into one integer


class Events(NamedTuple):
    """At most one row per person and outcome, sorted by person. All three count from 0."""

    person: NDArray[np.integer]
    outcome: NDArray[np.integer]
    day: NDArray[np.integer]


def compare(
    arms: Sequence[int],
    contrasts: Sequence[tuple[int, int]],
    events: Events,
    outcomes: int,
    last_day: Integers | None,
    sets: int,
) -> dict[str, NDArray[np.generic]]:
    """One test per outcome and contrast, in that order: ratio, lower, upper and p_value.

    Persons are numbered set by set, and arm by arm within a set; `arms` holds the size of each. With each person's
    `last_day` of follow-up the ratio is one of hazards. Without it, days must be 0 or BEFORE and it is one of risks.
    """
    arm = np.repeat(np.arange(len(arms)), arms)
    followed = np.zeros(sets * arm.size, dtype=np.int64) if last_day is None else last_day
    packed, repeats = _risk_sets(arm, np.array(contrasts, dtype=np.int64), *events, outcomes, followed)
    order = np.argsort(packed)
    tests = outcomes * len(contrasts)
    test, exposed, unexposed, exposed_cases, cases = np.unravel_index(
        packed[order], (max(tests, 1), *[_BASE] * 3, 2 * _BASE)
    )
    tables = np.column_stack([exposed, unexposed, cases, repeats[order]])
    starts = np.searchsorted(test, np.arange(tests + 1))
    estimate = stratified.risk_ratios if last_day is None else stratified.hazard_ratios
    ratio, lower, upper = estimate(starts, tables, exposed_cases).T
    return {
        "ratio": ratio,
        "lower": lower,
        "upper": upper,
        "p_value": stratified.matched_p_values(starts, tables, exposed_cases),
    }


@njit(cache=True)
def _risk_sets(
    arm: Integers,
    contrasts: Integers,
    person: Integers,
    outcome: Integers,
    day: Integers,
    outcomes: int,
    last_day: Integers,
) -> tuple[Integers, Integers]:
    """Each distinct 2x2 table of a set on a day with a case, packed with its test's number, and how often it occurs."""
    size = arm.size
    days = np.full((outcomes, size), _NEVER, dtype=np.int64)
    at_risk, cases = np.zeros(arm[-1] + 1, dtype=np.int64), np.zeros(arm[-1] + 1, dtype=np.int64)
    counts = {-1: 0}
    start = 0
    while start < person.size:
        first = person[start] - person[start] % size
        end = start
        while end < person.size and person[end] < first + size:
            if day[end] <= last_day[person[end]]:
                days[outcome[end], person[end] - first] = day[end]
            end += 1
        for row in range(start, end):
            on, today, own = days[outcome[row]], day[row], person[row] - first
            if today < 0 or on[own] != today or _first_on(on, today) < own:
                continue
            at_risk[:], cases[:] = 0, 0
            for member in range(size):
                at_risk[arm[member]] += on[member] >= today and last_day[first + member] >= today
                cases[arm[member]] += on[member] == today
            for contrast in range(contrasts.shape[0]):
                a, b = contrasts[contrast, 0], contrasts[contrast, 1]
                if at_risk[a] and at_risk[b] and cases[a] + cases[b]:
                    key = ((outcome[row] * contrasts.shape[0] + contrast) * _BASE + at_risk[a]) * _BASE + at_risk[b]
                    key = (key * _BASE + cases[a]) * 2 * _BASE + cases[a] + cases[b]
                    counts[key] = counts.get(key, 0) + 1
        for row in range(start, end):
            days[outcome[row], person[row] - first] = _NEVER
        start = end
    del counts[-1]
    packed, repeats = np.empty(len(counts), dtype=np.int64), np.empty(len(counts), dtype=np.int64)
    for place, (key, count) in enumerate(counts.items()):
        packed[place], repeats[place] = key, count
    return packed, repeats


@njit(cache=True)
def _first_on(days: Integers, day: int) -> int:
    member = 0
    while days[member] != day:
        member += 1
    return member
