"""Which category follows which: Mantel-Haenszel rate ratios of all ordered pairs at once.

Among persons still free of B, the rate of a first B in the window after a first A is compared with the rate in those
who have not had A. Time is cut into spells in which nothing about a person changes. A spell's stratum is its sex, age
band and calendar period, and the numbers of categories first recorded within the window and before it.

Of the keys, those below `categories` are paired, the next is death, and the one after stands for all others.
"""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, product

import numpy as np
from numba import njit
from scipy import special

from comorbase.udf.histories import NEVER, Array, Histories, gathered, grouped
from comorbase.udf.multiple_testing import benjamini_hochberg
from comorbase.udf.pairs import levels, tails
from comorbase.udf.wald import Z_95

PERIOD = ("person", "sex", "born", "at_risk_from", "last_day")
"""The columns of the periods of coverage, which are in order of person and day."""
AGES = np.ceil(365.25 * np.array([0, 1, *range(5, 100, 5), 1000, 10_000])).astype(np.int64)
"""Where the age bands begin, in days. The last is for unknown births, which are put over a thousand years back."""
RECENT, OLDER = levels(np.arange(2**16), 8, 1.2), levels(np.arange(2**16), 1, 2)
"""The level of each number of categories."""
FALSE_DISCOVERIES = 0.05
_ASSOCIATED = 0.001
_CASE = 2**38  # two sums in one number: the time goes into fetching them
_MOST_THREADS = 4  # each holds the spells of one sex and age band


def sums(histories: Histories, periods: Array, categories: int, window: int, turns: Array, threads: int = 1) -> Array:
    """By earlier and later key: the cases in the window, the ratio's two sums, and the variance of their difference.

    First over all the strata, and then over sex, age and period alone. `turns` has the first day of each calendar
    period but the first.
    """
    of_sex = [np.ascontiguousarray(periods[periods[:, 1] == sex, : len(PERIOD)], np.int32) for sex in range(3)]
    turns = np.append(turns, NEVER).astype(np.int64)
    places = RECENT * (OLDER[-1] + 1), OLDER, int((RECENT[-1] + 1) * (OLDER[-1] + 1))
    shape = (2, categories, categories + 1, 4)

    def block(choice: tuple[Array, tuple[int, int]]) -> Array | None:
        own = _within_ages(choice[0], *choice[1])
        if not len(own):
            return None
        found, arguments = np.zeros(shape), (histories, own, window, turns, *places)
        spells = np.empty((_spells(*arguments, np.empty((0, 6), np.int32)), 6), np.int32)
        _spells(*arguments, spells)
        starts, order = grouped(spells[:, 0].copy(), len(turns) * places[-1])
        for stratum in np.flatnonzero(np.diff(starts)):
            first, old, held, new, span = spells[order[starts[stratum] : starts[stratum + 1]], 1:].T.copy()
            _add(histories.keys, first, old, held, new, span, found[0])
        cells = np.zeros((categories + 2, 2, categories + 2), np.int64)
        for begin, end in pairwise([-NEVER, *turns]):
            _add_whole_period(histories, own, begin, end, window, cells, found[1])
        return found

    total = np.zeros(shape)
    with ThreadPoolExecutor(min(threads, _MOST_THREADS)) as pool:
        for found in pool.map(block, product(of_sex, pairwise(AGES))):
            if found is not None:
                total += found
    return total


def _within_ages(periods: Array, youngest: int, too_old: int) -> Array:
    """The person, first day and last day of each part of a period that lies in this age band."""
    person, _, born, first, last = periods.T
    first, last = np.maximum(first, born + int(youngest)), np.minimum(last, born + int(too_old - 1))
    kept = np.flatnonzero(first <= last)
    return np.column_stack([person[kept], first[kept], last[kept]])


@njit(cache=True, nogil=True)
def _spells(
    histories: Histories,
    periods: Array,
    window: int,
    turns: Array,
    recent: Array,
    older: Array,
    per_period: int,
    out: Array,
) -> int:
    """Count an age band's spells, and fill `out` if it has room: the stratum, four places in the history, the days.

    From the first place come the older categories, then the recent ones, then those recorded on the spell's last day.
    A spell with no recent category is left out, since its stratum holds nobody who is exposed.
    """
    starts, _, days = histories
    count = 0
    for row in range(len(periods)):
        person, day, last = periods[row, 0], np.int64(periods[row, 1]), periods[row, 2]
        first = old = held = starts[person]
        end, period = starts[person + 1], 0
        while day <= last:
            while held < end and days[held] < day:
                held += 1
            while old < held and days[old] + window < day:
                old += 1
            while turns[period] <= day:
                period += 1
            until = min(last, turns[period] - 1, days[held] if held < end else last)
            if old < held:
                until, new = min(until, days[old] + window), held
                while new < end and days[new] == until:
                    new += 1
                if len(out):
                    stratum = period * per_period + recent[held - old] + older[old - first]
                    for column, value in enumerate((stratum, first, old, held, new, until - day + 1)):
                        out[count, column] = value
                count += 1
            day = until + 1
    return count


@njit(cache=True, nogil=True, error_model="numpy")
def _add(all_keys: Array, first: Array, old: Array, held: Array, new: Array, span: Array, out: Array) -> None:
    """Add one stratum's spells. Only the keys that have a case in it count as later ones, each in a slot from 1."""
    categories = out.shape[0]
    bounds, keys, owner = gathered(all_keys, first, new)
    slot, later = np.zeros(categories + 2, np.uint16), np.empty(categories + 2, np.uint32)
    cases, had, exposed = np.zeros(categories + 2), np.zeros(categories + 2), np.zeros(categories + 2, np.bool_)
    recent_from, new_from, slots, total = np.empty_like(bounds), np.empty_like(bounds), 1, 0.0
    for spell in range(span.size):
        recent_from[spell] = bounds[spell] + old[spell] - first[spell]
        new_from[spell] = bounds[spell] + held[spell] - first[spell]
        total += span[spell]
        for entry in range(bounds[spell], new_from[spell]):
            had[keys[entry]] += span[spell]
            exposed[keys[entry]] |= entry >= recent_from[spell]
        for key in keys[new_from[spell] : bounds[spell + 1]]:
            cases[key] += 1
    for key in range(categories + 1):
        if cases[key]:
            slot[key], later[slots] = slots, key
            slots += 1
    of_key, order = grouped(keys, categories + 2)
    for entry in range(keys.size):
        keys[entry] = slot[keys[entry]]
    # Each by whether A is recent (0) or older (1): the days, those of them after B, and the cases of B.
    time, lost, seen = np.zeros(2), np.zeros((2, slots)), np.zeros((2, slots))
    for a in range(categories):
        if not exposed[a]:
            continue
        time[0] = time[1] = 0
        for entry in order[of_key[a] : of_key[a + 1]]:
            spell = owner[entry]
            if entry < new_from[spell]:
                state, days = np.uint8(entry < recent_from[spell]), float(span[spell])
                time[state] += days
                for other in range(np.uint64(bounds[spell]), np.uint64(new_from[spell])):
                    lost[state, keys[other]] += days
                for other in range(np.uint64(new_from[spell]), np.uint64(bounds[spell + 1])):
                    seen[state, keys[other]] += 1
        for place in range(1, slots):
            b = later[place]
            compared = total - had[b] - time[1] + lost[1, place]
            _add_table(out, a, b, time[0] - lost[0, place], compared, seen[0, place], cases[b] - seen[1, place])
            lost[0, place] = lost[1, place] = seen[0, place] = seen[1, place] = 0


@njit(cache=True, nogil=True, error_model="numpy")
def _add_whole_period(
    histories: Histories, periods: Array, begin: int, end: int, window: int, cells: Array, out: Array
) -> None:
    """Add one calendar period as one stratum. It needs no spells, which makes it several times quicker than `_add`.

    `cells` is room, left as zeros: by A, its being recent or older, and B, the days after B plus _CASE a case.
    """
    starts, keys, days = histories
    had, cases, time, total = np.zeros(len(cells)), np.zeros(len(cells)), np.zeros((len(cells), 2)), 0.0
    for row in range(len(periods)):
        before, last = max(periods[row, 1], begin) - 1, min(periods[row, 2], end - 1)
        if last <= before:
            continue
        total += last - before
        first = held = starts[periods[row, 0]]
        while held < starts[periods[row, 0] + 1] and days[held] <= last:
            held += 1
        for entry in range(first, held):
            key, day = keys[entry], days[entry]
            had[key] += last - max(day, before)
            cases[key] += day > before
            for state in range(2):
                low, high = max(day + state * window, before), last if state else min(day + window, last)
                if low < high:
                    time[key, state] += high - low
                    for other in range(np.uint64(first), np.uint64(held)):
                        case = (low < days[other]) & (days[other] <= high)
                        cells[key, state, keys[other]] += max(high - max(days[other], low), 0) + case * _CASE
    for a in range(len(cells)):
        for b in range(out.shape[1] if a < len(out) and time[a, 0] else 0):
            if cases[b]:
                (seen, lost), (seen_older, lost_older) = divmod(cells[a, 0, b], _CASE), divmod(cells[a, 1, b], _CASE)
                compared = total - had[b] - time[a, 1] + lost_older
                _add_table(out, a, b, time[a, 0] - lost, compared, seen, cases[b] - seen_older)
        if had[a]:
            cells[a] = 0


@njit(inline="always")
def _add_table(
    out: Array, a: int, b: int, exposed_days: float, days: float, exposed_cases: float, cases: float
) -> None:
    share = exposed_days / max(days, 1)
    out[a, b, 0] += exposed_cases
    out[a, b, 1] += exposed_cases * (1 - share)
    out[a, b, 2] += (cases - exposed_cases) * share
    out[a, b, 3] += cases * share * (1 - share)


def judged(both: Array, tested: Array, least: int, margin: float) -> dict[str, Array]:
    """From `sums`, the ordered pairs that `least` persons took, or would by chance, among those that `tested` marks.

    The tests ask whether a ratio lies beyond `margin` or its inverse, and whether it is `margin` times the reverse's.
    With the number of categories held fixed, a mild one looks protective. So a ratio is below 1 only if both say so.
    """
    found, expected = both[0], _moments(both[0])[1]
    tested = tested & (found[..., 3] > 1e-9)
    a, b = np.nonzero(tested & (np.maximum(found[..., 0], expected) >= least))
    own, by_age, mortal = found[a, b], both[1, a, b], b == len(found)
    back = np.where(mortal[:, None], np.nan, found[np.where(mortal, 0, b), a])
    few, many = tails(*_moments(own), margin)
    few = np.maximum(few, tails(*_moments(by_age), margin)[0])
    (events, base), (back_events, back_base) = _as_poisson(own), _as_poisson(back)
    order = special.betainc(np.maximum(events, 1e-9), back_events + 1, margin * base / (margin * base + back_base))
    p = np.minimum(2 * np.minimum(few, many), 1)
    q = benjamini_hochberg(p, tests=int(tested.sum()))
    # Only associated pairs are asked for their order. Both orders count alike in that choice, so it favours neither.
    asked = tails(*_moments(own + back), margin)[1] < _ASSOCIATED
    orders = 2 * len({*zip(np.minimum(a, b)[asked], np.maximum(a, b)[asked], strict=True)})
    order_q = benjamini_hochberg(np.where(asked, np.nan_to_num(order, nan=1), np.nan), tests=orders)
    raised = (q < FALSE_DISCOVERIES) & (many < few) & (own[:, 0] >= least)
    return {
        "a": a,
        "b": b,
        "persons": own[:, 0].astype(np.int64),
        "expected": expected[a, b],
        **dict(zip(("rate_ratio", "lower", "upper"), _ratio(own), strict=True)),
        **dict(zip(("age_sex_ratio", "age_sex_lower", "age_sex_upper"), _ratio(by_age), strict=True)),
        "p_value": p,
        "q_value": q,
        "reverse_ratio": _ratio(back)[0],
        "order_q_value": order_q,
        "directed": raised & (mortal | (order_q < FALSE_DISCOVERIES)),
    }


def _moments(found: Array) -> tuple[Array, Array, Array]:
    """The cases, and their mean and variance at a ratio of 1."""
    return found[..., 0], found[..., 0] - found[..., 1] + found[..., 2], found[..., 3]


@np.errstate(divide="ignore", invalid="ignore")
def _ratio(found: Array) -> tuple[Array, Array, Array]:
    """With Greenland and Robins' limits, or Poisson's where there is no case."""
    _, r, s, variance = found.T
    spread, most = np.exp(Z_95 * np.sqrt(variance / (r * s))), -np.log(0.025) / _as_poisson(found)[1]
    return r / s, np.where(r > 0, r / s / spread, 0), np.where(r > 0, r / s * spread, most)


@np.errstate(divide="ignore", invalid="ignore")
def _as_poisson(found: Array) -> tuple[Array, Array]:
    """The events, and those expected at a ratio of 1, that give the same ratio and variance.

    Where the reference has no case, it gets half of one.
    """
    _, r, s, variance = found.T
    s = np.where(s > 0, s, 0.5 * variance / r)
    return r * s / variance, s * s / variance
