"""Which categories go together: Mantel-Haenszel odds ratios of all pairs at once, over many strata of persons."""

from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from scipy import special

from comorbase.udf.histories import Array, Histories, grouped
from comorbase.udf.machine import U, helper, kernel, prefetch
from comorbase.udf.multiple_testing import benjamini_hochberg
from comorbase.udf.wald import Z_95

MARGIN = 1.1
"""No strata remove all confounding, and in a nation a ratio of 1.02 is significant. A finding lies beyond this."""


def levels(counts: Array, exact_to: int = 12, step: float = 1.15) -> Array:
    """Counts as strata: each its own up to `exact_to`, and from there in steps of this factor."""
    beyond = np.ceil(np.log(np.maximum(counts, exact_to) / exact_to) / np.log(step) - 1e-9)
    return (np.minimum(counts, exact_to) + beyond).astype(np.int32)


def strata(*columns: Array) -> Array:
    """A number for each combination of these small whole numbers."""
    number = np.zeros(len(columns[0]), np.int32)
    for column in columns:
        values = column - column.min(initial=0)
        number = number * (int(values.max(initial=0)) + 1) + values
        number = (np.cumsum(np.bincount(number) > 0) - 1).astype(np.int32)[number]
    return number


def tails(observed: Array, expected: Array, variance: Array, margin: float) -> tuple[Array, Array]:
    """The mid-p chances of so few and of so many, had the ratio been 1 / margin and margin. NaN without variance.

    A sum of rare events is skewed, and the normal upper tail far too thin. So that tail is a Poisson's, shifted to have
    the same mean and variance.
    """
    variance = np.where(variance > 1e-9, variance, np.nan)
    count = observed - expected + variance
    few = special.ndtr((count - variance / margin) / np.sqrt(variance / margin))
    at_least, above = (special.gammainc(np.maximum(count + more, 1e-9), variance * margin) for more in (0, 1))
    return few, (at_least + above) / 2


def together(
    histories: Histories,
    persons: Array,
    coarse: Array,
    fine: Array,
    counts: Array,
    tested: Array,
    least: int,
    margin: float = MARGIN,
    threads: int = 1,
) -> dict[str, Array]:
    """The pairs a < b that `least` of these persons have, or would by chance, among those that `tested` marks.

    `coarse` and `fine` have each person's stratum of age and sex, and `counts` their number of categories. Within
    `fine`, those with and without b are compared at the same number of categories other than b. Whatever gives a person
    more of every code then makes no ratio. The same is done for a, and the two sets of sums are averaged.

    One category takes the place of others in that number, so a pair is a finding only if both strata say so.
    """
    categories = len(tested)
    turns = np.zeros((categories, 3, categories + 2), np.int64)
    sums = _sums(histories, persons, fine, levels(counts), levels(np.maximum(counts - 1, 0)), turns, threads)
    holders, (b, a) = turns[:, 1].diagonal(), np.tril_indices(categories, -1)
    both = turns.sum(axis=1)[b, a]
    listed = tested[a, b] & (np.maximum(both, (sums[b, 0, a] + sums[a, 0, b]) / 2) >= least - 1e-9)
    a, b, both, alike = a[listed], b[listed], both[listed], np.zeros_like(counts, np.int32)
    sums = (sums[b, :, a] + sums[a, :, b]).T / 2
    by_age = _sums(histories, persons, coarse, alike, alike, np.empty((categories, 0, 0), np.int64), threads)[b, :, a].T
    sides = np.maximum(tails(both, sums[0], sums[1], margin), tails(both, by_age[0], by_age[1], margin))
    p = np.minimum(2 * sides.min(axis=0), 1)
    return {
        "a": a,
        "b": b,
        "persons_both": both,
        "only_a": holders[a] - both,
        "only_b": holders[b] - both,
        "neither": len(persons) - holders[a] - holders[b] + both,
        "expected": sums[0],
        **_odds_ratios("adjusted", *sums[2:]),
        **_odds_ratios("age_sex", *by_age[2:]),
        "p_value": p,
        "q_value": benjamini_hochberg(p, tests=int(np.triu(tested, 1).sum())),
        **dict(zip(("a_first", "same_day", "b_first"), turns[b, :, a].T, strict=True)),
    }


def _odds_ratios(name: str, r: Array, pr: Array, s: Array, qs: Array) -> dict[str, Array]:
    """With the limits of Robins, Breslow and Greenland; NaN where the ratio is 0 or infinite."""
    r = np.where(r * s > 0, r, np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        margin = np.exp(Z_95 * np.sqrt(pr / (2 * r * r) + (s - qs + r - pr) / (2 * r * s) + qs / (2 * s * s)))
    return {f"{name}_odds_ratio": r / s, f"{name}_lower": r / s / margin, f"{name}_upper": r / s * margin}


def _sums(
    histories: Histories, persons: Array, stratum: Array, own: Array, less: Array, turns: Array, threads: int
) -> Array:
    """By b, sum and a: the mean and variance of those with both, and the four sums of `_odds_ratios`.

    A stratum has a table for each level. A person without b is in that of their `own` level, and one with b in that of
    `less`, which is the same or the next below. If `turns` has room, it counts who has a before b, with it and after.
    A thread takes its own keys, so no sum depends on the threads. Keys beyond the categories may be the next two.
    """
    categories, grade = len(turns), own + less
    sums, by_grade = np.zeros((categories, 6, categories)), np.argsort(grade.astype(np.int16), kind="stable")
    starts, order = grouped(stratum[by_grade], int(stratum.max(initial=0)) + 1)
    width, rungs = categories + 2, int(own.max(initial=0)) + 1
    rooms, running = np.zeros((threads, 2 * rungs + 1, width + 1), np.int32), list[Future[None]]()
    with ThreadPoolExecutor(threads) as pool:
        for begin, end in pairwise(starts):
            rows = by_grade[order[begin:end]]
            first = histories.starts[persons[rows]]
            lengths = histories.starts[persons[rows] + 1] - first
            bounds, owner = np.append(0, lengths.cumsum()), np.arange(len(rows), dtype=np.int32).repeat(lengths)
            entries = np.arange(bounds[-1]) + (first - bounds[:-1])[owner]
            keys, days = histories.keys[entries], histories.days[entries if turns.size else entries[:0]]
            totals = np.bincount((own[rows] * (width + 1))[owner] + keys, minlength=rungs * (width + 1))
            totals = totals.reshape(rungs, -1).astype(np.float64)
            totals[:, -1] = np.bincount(own[rows], minlength=rungs)
            of_key, held = grouped(keys, width)
            given = bounds, keys, days, grade[rows], of_key, owner[held], days[held] if turns.size else days, totals
            for part in running:
                part.result()
            running = [pool.submit(_add, *given, part, threads, rooms[part], turns, sums) for part in range(threads)]
        for part in running:
            part.result()
    return sums


@kernel
def _add(
    bounds: Array,
    keys: Array,
    days: Array,
    grade: Array,
    of_key: Array,
    holders: Array,
    since: Array,
    totals: Array,
    part: int,
    parts: int,
    met: Array,
    turns: Array,
    sums: Array,
) -> None:
    """Add one stratum. Row grade + 1 of `met` counts the keys of b's holders of that grade, and last the holders."""
    last = met.shape[1] - 1
    for b in range(part, len(sums), parts):
        for place in range(of_key[b], of_key[b + 1]):
            coming = bounds[holders[min(place + 8, len(holders) - 1)]]
            prefetch(keys, coming)
            prefetch(days, coming)
            person = holders[place]
            row = U(grade[person] + 1)
            met[row, last] += 1
            for other in range(U(bounds[person]), U(bounds[person + 1])):
                met[row, keys[other]] += 1
                if days.size:
                    turns[b, U(days[other] >= since[place]) + U(days[other] > since[place]), keys[other]] += 1
        for level in range(len(totals)):
            _add_tables(totals[level], met[2 * level], met[2 * level + 1], met[2 * level + 2], sums[b])
        for used in range(len(met)):
            for key in range(last + 1 if met[used, last] else 0):
                met[used, key] = 0


@helper
def _add_tables(everyone: Array, leaving: Array, staying: Array, joining: Array, out: Array) -> None:
    """Add one level's table for each a. Holders of b leave for the level below, stay, or join from the one above."""
    last = everyone.size - 1
    y, n = float(staying[last] + joining[last]), everyone[last] - leaving[last] + joining[last]
    each, spread = 1 / n, y * (n - y) / (n * n * max(n - 1, 1))
    for a in range(out.shape[1] if y else 0):
        k, x = float(np.int32(staying[a] + joining[a])), everyone[a] + np.int32(joining[a] - leaving[a])
        r, s, q = k * (n - x - y + k) * each, (x - k) * (y - k) * each, (x + y - 2 * k) * each
        out[0, a] += x * y * each
        out[1, a] += x * (n - x) * spread
        out[2, a] += r
        out[3, a] += (1 - q) * r
        out[4, a] += s
        out[5, a] += q * s
