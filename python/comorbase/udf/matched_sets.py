"""Outcomes compared within matched sets, for every outcome and pair of arms at once."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from comorbase.udf import cox, stratified
from comorbase.udf.machine import helper, kernel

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
    threads: int = 1,
) -> dict[str, NDArray[np.generic]]:
    """One test per outcome and contrast, in that order: ratio, lower, upper, p_value, proportional_p and cases.

    Persons are numbered set by set, and arm by arm within a set; `arms` holds the size of each. With each person's
    `last_day` of follow-up the ratio is one of hazards. Without it, days must be 0 or BEFORE and it is one of risks.
    """
    arm = np.repeat(np.arange(len(arms)), arms)
    followed = np.zeros(sets * arm.size, dtype=np.int64) if last_day is None else last_day
    tables, counts = np.empty(len(events.day) * len(contrasts), np.int64), np.zeros((2, len(arms)), np.int64)
    columns = (np.ascontiguousarray(column, np.int32) for column in events)
    days = np.full((outcomes, arm.size), _NEVER)
    found = _risk_sets(arm, np.array(contrasts, dtype=np.int64), *columns, followed, days, *counts, tables)
    packed, repeats = np.unique(tables[:found], return_counts=True)
    tests = outcomes * len(contrasts)
    test, exposed, unexposed, exposed_cases, cases = np.unravel_index(packed, (max(tests, 1), *[_BASE] * 3, 2 * _BASE))
    tables = np.column_stack([exposed, unexposed, cases, repeats])
    starts = np.searchsorted(test, np.arange(tests + 1))
    if last_day is None:
        estimates = np.column_stack([stratified.risk_ratios(starts, tables, exposed_cases), np.full(tests, np.nan)])
    else:
        estimates = _hazard_ratios(arm, contrasts, events, outcomes, last_day.reshape(sets, arm.size), threads)
    return dict(zip(("ratio", "lower", "upper", "proportional_p"), estimates.T, strict=True)) | {
        "p_value": stratified.matched_p_values(starts, tables, exposed_cases),
        "cases": np.bincount(test, cases * repeats, tests),
    }


def _hazard_ratios(
    arm: Integers, contrasts: Sequence[tuple[int, int]], events: Events, outcomes: int, last_day: Integers, threads: int
) -> NDArray[np.float64]:
    """Cox models stratified by set, of the sets that have a case. `last_day` is sets by their members."""
    found = np.full((outcomes, len(contrasts), 4), np.nan)
    by_outcome = np.argsort(events.outcome, kind="stable")

    def fit(outcome: int, rows: Integers) -> None:
        rows = rows[events.day[rows] <= last_day.ravel()[events.person[rows]]]
        (of_set, member), day = np.divmod(events.person[rows], arm.size), events.day[rows]
        for place, (a, b) in enumerate(contrasts):
            inside = (arm == a) | (arm == b)
            telling = np.zeros(len(last_day), np.bool_)
            telling[of_set[inside[member] & (day >= 0)]] = True
            if not telling.any():
                continue
            own = telling[of_set]
            cells = telling.cumsum()[of_set[own]] - 1, member[own]
            days, case = last_day[telling], np.zeros((telling.sum(), arm.size), np.bool_)
            days[cells], case[cells] = day[own], True
            at_risk = stratum, members = np.nonzero(inside & (days >= 0))
            columns = cox.fit(days[at_risk], case[at_risk], arm[members] == a, strata=stratum).columns()
            found[outcome, place] = [columns[name][0] for name in ("hazard_ratio", "lower", "upper", "proportional_p")]

    ends = np.bincount(events.outcome, minlength=outcomes).cumsum()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(fit, range(outcomes), np.split(by_outcome, ends[:-1])))
    return found.reshape(-1, 4)


@kernel
def _risk_sets(
    arm: Integers,
    contrasts: Integers,
    person: Integers,
    outcome: Integers,
    day: Integers,
    last_day: Integers,
    days: Integers,
    at_risk: Integers,
    cases: Integers,
    out: Integers,
) -> int:
    """List and count the 2x2 tables of a set on a day with a case, each packed with its test's number."""
    size, count = arm.size, 0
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
            for each in range(cases.size):
                at_risk[each] = cases[each] = 0
            for member in range(size):
                at_risk[arm[member]] += on[member] >= today and last_day[first + member] >= today
                cases[arm[member]] += on[member] == today
            for contrast in range(contrasts.shape[0]):
                a, b = contrasts[contrast, 0], contrasts[contrast, 1]
                if at_risk[a] and at_risk[b] and cases[a] + cases[b]:
                    key = ((outcome[row] * contrasts.shape[0] + contrast) * _BASE + at_risk[a]) * _BASE + at_risk[b]
                    out[count] = (key * _BASE + cases[a]) * 2 * _BASE + cases[a] + cases[b]
                    count += 1
        for row in range(start, end):
            days[outcome[row], person[row] - first] = _NEVER
        start = end
    return count


@helper
def _first_on(days: Integers, day: int) -> int:
    member = 0
    while days[member] != day:
        member += 1
    return member
