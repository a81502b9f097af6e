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

from comorbase.udf.histories import Array, Histories, gathered, grouped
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
_MOST_THREADS = 4  # each holds the spells of one sex and age band


def sums(histories: Histories, periods: Array, categories: int, window: int, turns: Array, threads: int = 1) -> Array:
    """By earlier and later key: the cases in the window, the ratio's two sums, and the variance of their difference.

    `turns` has the first day of each calendar period but the first.
    """
    of_sex = [np.ascontiguousarray(periods[periods[:, 1] == sex], np.int32) for sex in range(3)]
    turns = np.append(turns, np.iinfo(np.int32).max).astype(np.int64)
    places = RECENT * (OLDER[-1] + 1), OLDER, int((RECENT[-1] + 1) * (OLDER[-1] + 1))

    def block(choice: tuple[Array, tuple[int, int]]) -> Array | None:
        arguments = histories, choice[0], *choice[1], window, turns, *places
        spells = np.empty((_spells(*arguments, np.empty((0, 6), np.int32)), 6), np.int32)
        if not len(spells):
            return None
        _spells(*arguments, spells)
        found = np.zeros((categories, categories + 1, 4))
        starts, order = grouped(spells[:, 0].copy(), len(turns) * places[-1])
        for stratum in np.flatnonzero(np.diff(starts)):
            _add(
                histories.keys, *np.ascontiguousarray(spells[order[starts[stratum] : starts[stratum + 1]], 1:].T), found
            )
        return found

    total = np.zeros((categories, categories + 1, 4))
    with ThreadPoolExecutor(min(threads, _MOST_THREADS)) as pool:
        for found in pool.map(block, product(of_sex, pairwise(AGES))):
            if found is not None:
                total += found
    return total


@njit(cache=True, nogil=True)
def _spells(
    histories: Histories,
    periods: Array,
    youngest: int,
    too_old: int,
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
        person, born = periods[row, 0], periods[row, 2]
        day, last = max(periods[row, 3], born + youngest), min(periods[row, 4], born + too_old - 1)
        if day > last:
            continue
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
            b, after = later[place], seen[0, place]
            compared, both = total - had[b] - time[1] + lost[1, place], cases[b] - seen[1, place]
            share = (time[0] - lost[0, place]) / max(compared, 1)
            out[a, b, 0] += after
            out[a, b, 1] += after * (1 - share)
            out[a, b, 2] += (both - after) * share
            out[a, b, 3] += both * share * (1 - share)
            lost[0, place] = lost[1, place] = seen[0, place] = seen[1, place] = 0


def judged(found: Array, tested: Array, least: int, margin: float) -> dict[str, Array]:
    """The ordered pairs that `least` persons took, or would by chance, among those that `tested` marks.

    The tests ask whether a ratio lies beyond `margin` or its inverse, and whether it is `margin` times the reverse's.
    The limits are Greenland and Robins'.
    """
    categories = len(found)
    expected = found[..., 0] - found[..., 1] + found[..., 2]
    tested = tested & (found[..., 3] > 1e-9)
    a, b = np.nonzero(tested & (np.maximum(found[..., 0], expected) >= least))
    observed, r, s, variance = found[a, b].T
    mortal = b == categories
    back = np.where(mortal[:, None], np.nan, found[np.where(mortal, 0, b), a])
    few, many = tails(observed, expected[a, b], variance, margin)
    with np.errstate(divide="ignore", invalid="ignore"):
        (events, base), (back_events, back_base) = _as_poisson(r, s, variance), _as_poisson(*back[:, 1:].T)
        ratio, spread = r / s, np.exp(Z_95 * np.sqrt(variance / (r * s)))
        lower, upper = np.where(r > 0, ratio / spread, 0), np.where(r > 0, ratio * spread, -np.log(0.025) / base)
        order = special.betainc(np.maximum(events, 1e-9), back_events + 1, margin * base / (margin * base + back_base))
        reverse = back[:, 1] / back[:, 2]
    p, family = np.minimum(2 * np.minimum(few, many), 1), int(tested.sum())
    q = benjamini_hochberg(p, tests=family)
    order_q = benjamini_hochberg(np.maximum(many, np.where(mortal, 0, np.nan_to_num(order, nan=1))), tests=family)
    return {
        "a": a,
        "b": b,
        "persons": observed.astype(np.int64),
        "expected": expected[a, b],
        "rate_ratio": ratio,
        "lower": lower,
        "upper": upper,
        "p_value": p,
        "q_value": q,
        "reverse_ratio": reverse,
        "order_q_value": order_q,
        "directed": (q < FALSE_DISCOVERIES) & (order_q < FALSE_DISCOVERIES) & (observed >= least),
    }


def _as_poisson(r: Array, s: Array, variance: Array) -> tuple[Array, Array]:
    """The events, and those expected at a ratio of 1, that give the same ratio and variance.

    Where the reference has no case, it gets half of one.
    """
    s = np.where(s > 0, s, 0.5 * variance / r)
    return r * s / variance, s * s / variance
