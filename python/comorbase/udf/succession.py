"""Which category follows which: Mantel-Haenszel rate ratios of all ordered pairs at once.

Among persons still free of B, the rate of a first B in the window after a first A is compared with the rate in those
who have not had A. Time is cut into spells in which nothing about a person changes. A spell's stratum is its sex, age
band and calendar period, and the numbers of categories first recorded within the window and before it.

Of the keys, those below `categories` are paired, the next is death, and the one after stands for all others.
"""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, product

import numpy as np
from scipy import special

from comorbase.udf.histories import NEVER, Array, Histories
from comorbase.udf.machine import U, helper, kernel, prefetch
from comorbase.udf.multiple_testing import benjamini_hochberg
from comorbase.udf.pairs import levels, tails
from comorbase.udf.wald import Z_95

Periods = tuple[Array, Array, Array]
"""Persons, first days and last days."""
PERIOD = ("person", "sex", "born", "at_risk_from", "last_day")
"""The columns of the periods of coverage, which are in order of person and day."""
AGES = np.ceil(365.25 * np.array([0, 1, *range(5, 100, 5), 1000, 10_000])).astype(np.int64)
"""Where the age bands begin, in days. The last is for unknown births, which are put over a thousand years back."""
RECENT, OLDER = levels(np.arange(2**16), 8, 1.2), levels(np.arange(2**16), 1, 2)
"""The level of each number of categories."""
FALSE_DISCOVERIES = 0.05
_ASSOCIATED = 0.001
_BITS = 38
_CASE = 2**_BITS  # days and cases are tallied in one number: the time goes into fetching it
_MOST_THREADS = 4  # each holds the spells of one sex, age band and period
_LEVELS = np.array([RECENT * (OLDER[-1] + 1), OLDER])
_STRATA = int(_LEVELS[:, -1].sum()) + 1
_LENGTHS = 32  # shelves of a stratum: spells of one length lie together, so that the processor foresees a loop's end
_HEAD, _LONGEST = 4, 2**16 - 1
_AHEAD = 12  # spells are fetched from memory so many turns before they are needed


def sums(histories: Histories, periods: Array, categories: int, window: int, turns: Array, threads: int = 1) -> Array:
    """By earlier and later key: the cases in the window, the ratio's two sums, and the variance of their difference.

    First over all the strata, and then over sex, age and period alone. `turns` has the first day of each calendar
    period but the first.
    """
    of_sex = [np.ascontiguousarray(periods[periods[:, 1] == sex, : len(PERIOD)].T, np.int32) for sex in range(3)]
    shape = (categories, 2, 4, categories + 1)

    def block(choice: tuple[Array, tuple[int, int]]) -> Array | None:
        (person, _, born, first, last), (youngest, too_old) = choice
        of_age = _within(person, first, last, born + int(youngest), born + int(too_old - 1))
        if not len(of_age[0]):
            return None
        found = np.zeros(shape)
        for begin, end in pairwise([-NEVER, *turns.tolist(), NEVER]):
            if len((own := _within(*of_age, begin, end - 1))[0]):
                _add_period(histories, *own, window, found)
        return found

    total = np.zeros(shape)
    with ThreadPoolExecutor(min(threads, _MOST_THREADS)) as pool:
        for found in pool.map(block, product(of_sex, pairwise(AGES))):
            if found is not None:
                total += found
    return total.transpose(1, 0, 3, 2)


def _within(person: Array, first: Array, last: Array, begin: Array | int, end: Array | int) -> Periods:
    """The parts of these periods that lie from `begin` to `end`."""
    first, last = np.maximum(first, begin), np.minimum(last, end)
    kept = np.flatnonzero(first <= last)
    return person[kept], first[kept], last[kept]


def _add_period(histories: Histories, person: Array, first: Array, last: Array, window: int, out: Array) -> None:
    """Add the time of one sex, age band and calendar period.

    Its spells are laid out on a tape, stratum by stratum, and indexed by the keys that they hold. So the sums for one
    earlier key come from one run along the tape, and stay in the processor's cache meanwhile.
    """
    starts, width = histories.starts, len(out) + 2
    begin, end = starts[person], starts[person + 1]
    most = (2 * (end - begin) + (last - first) // _LONGEST + 1).sum()
    spells, room = np.empty((most, 6), np.uint32), np.zeros(_STRATA * _LENGTHS + 1, np.int64)
    spells = spells[: _spells(histories.days, begin, end, first, last, window, _LEVELS, spells, room[1:])]
    places = room.cumsum()
    bounds = np.unique(places[::_LENGTHS])
    tape = np.empty(bounds[-1], np.uint16)
    _record(histories.keys, spells, places, tape)
    del spells
    totals, held = np.zeros((len(bounds), width + 1), np.int64), np.zeros(2 * width + 1, np.int64)
    _index(tape, bounds, totals, held[1:], np.empty(0, np.uint32))
    totals[-1], held = totals.sum(axis=0), held.cumsum()
    index = np.empty(held[-1] + _AHEAD, np.uint32)
    index[held[-1] :] = 0
    _index(tape, bounds, totals, held.copy(), index)
    _add(tape, bounds, totals, held, index, np.zeros((2, 2, width + 1), np.int64), out)


@kernel
def _spells(
    days: Array, begin: Array, end: Array, since: Array, to: Array, window: int, level: Array, out: Array, room: Array
) -> int:
    """Cut these periods into spells, count them, and add up the room that each shelf of the tape needs.

    A spell is its shelf, the start of its history, how many of the keys from there are older, held, and held or
    recorded on its last day, and its days.
    """
    count = 0
    for row in range(begin.size):
        day, last = np.int64(since[row]), np.int64(to[row])
        first = old = held = begin[row]
        while day <= last:
            while held < end[row] and days[held] < day:
                held += 1
            while old < held and days[old] + window < day:
                old += 1
            until, new = min(last, day + _LONGEST - 1), held
            if held < end[row]:
                until = min(until, days[held])
            if old < held:
                until = min(until, days[old] + window)
            while new < end[row] and days[new] == until:
                new += 1
            shelf = (level[0, held - old] + level[1, old - first]) * _LENGTHS + (new - first) % _LENGTHS
            out[count, 0], out[count, 1], out[count, 2] = shelf, first, old - first
            out[count, 3], out[count, 4], out[count, 5] = held - first, new - first, until - day + 1
            room[shelf] += _HEAD + new - first
            count += 1
            day = until + 1
    return count


@kernel
def _record(keys: Array, spells: Array, places: Array, tape: Array) -> None:
    """Write each spell's last four numbers and then its keys."""
    for spell in range(len(spells)):
        prefetch(keys, spells[min(spell + _AHEAD, len(spells) - 1), 1])
        shelf, first, length = spells[spell, 0], spells[spell, 1], spells[spell, 4]
        place = U(places[shelf])
        places[shelf] += _HEAD + length
        for step in range(_HEAD):
            tape[place + U(step)] = spells[spell, 2 + step]
        for step in range(length):
            tape[place + U(_HEAD + step)] = keys[first + U(step)]


@kernel
def _index(tape: Array, bounds: Array, totals: Array, held: Array, index: Array) -> None:
    """List the spells in which each key is recent (2 * key) and older (2 * key + 1), from the places in `held`.

    Without room in `index`, count them there instead, and tally each stratum.
    """
    for stratum in range(bounds.size - 1):
        spell = U(bounds[stratum])
        while spell < U(bounds[stratum + 1]):
            if not index.size:
                _tally(tape, spell, totals[stratum])
            older = tape[spell]
            for step in range(tape[spell + U(1)]):
                kind = U(2 * tape[spell + U(_HEAD + step)] + (step < older))
                if index.size:
                    index[U(held[kind])] = spell
                held[kind] += 1
            spell += U(_HEAD + tape[spell + U(2)])


@helper(forceinline=True)
def _tally(tape: Array, spell: int, row: Array) -> None:
    """Add a spell's days to each key that it holds and to the row's last place, and _CASE to each key that is new."""
    held, days = tape[spell + U(1)], np.int64(tape[spell + U(3)])
    row[row.size - 1] += days
    for step in range(tape[spell + U(2)]):
        row[tape[spell + U(_HEAD + step)]] += days if step < held else _CASE


@kernel
def _add(tape: Array, bounds: Array, totals: Array, held: Array, index: Array, rows: Array, out: Array) -> None:
    """Add each stratum's tables, and those of the period as one stratum, whose totals come last.

    `rows` is room for the tallies of the stratum and of the period, each where A is recent and where it is older.
    """
    for a in range(len(out)):
        recent, older = held[2 * a], held[2 * a + 1]
        if recent == older:
            continue
        for stratum in range(bounds.size - 1):
            exposed = recent < held[2 * a + 1] and index[recent] < bounds[stratum + 1]
            recent = _tally_to(tape, index, recent, held[2 * a + 1], bounds[stratum + 1], rows[0, 0])
            older = _tally_to(tape, index, older, held[2 * a + 2], bounds[stratum + 1], rows[0 if exposed else 1, 1])
            if exposed:
                _add_tables(totals[stratum], rows[0, 0], rows[0, 1], out[a, 0])
                _move(rows[0, 0], rows[1, 0])
                _move(rows[0, 1], rows[1, 1])
        _add_tables(totals[bounds.size - 1], rows[1, 0], rows[1, 1], out[a, 1])
        for key in range(rows.shape[2]):
            rows[1, 0, key] = rows[1, 1, key] = 0


@helper
def _move(row: Array, to: Array) -> None:
    for key in range(row.size):
        to[key] += row[key]
        row[key] = 0


@helper
def _tally_to(tape: Array, index: Array, place: int, end: int, bound: int, row: Array) -> int:
    """Tally the listed spells that start before `bound`, and give the place of the next."""
    while place < end and index[U(place)] < bound:
        prefetch(tape, index[U(place + _AHEAD)])
        prefetch(tape, index[U(place + _AHEAD)] + 24)
        _tally(tape, U(index[U(place)]), row)
        place += 1
    return place


@helper
def _add_tables(everyone: Array, recent: Array, older: Array, out: Array) -> None:
    """Add one stratum's table for each later key. A key with no case adds nothing."""
    last = everyone.size - 1
    exposed_days, all_days = recent[last], everyone[last] - older[last]
    for b in range(out.shape[1]):
        compared = everyone[b] - older[b]
        share = (exposed_days - (recent[b] & _CASE - 1)) / max(all_days - (compared & _CASE - 1), 1)
        exposed_cases, cases = float(np.int32(recent[b] >> _BITS)), float(np.int32(compared >> _BITS))
        out[0, b] += exposed_cases
        out[1, b] += exposed_cases * (1 - share)
        out[2, b] += (cases - exposed_cases) * share
        out[3, b] += cases * share * (1 - share)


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
