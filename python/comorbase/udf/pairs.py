"""Which categories go together: Mantel-Haenszel odds ratios of all pairs at once, over many strata of persons."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numba import njit
from scipy import special

from comorbase.udf.histories import Array, Histories, gathered, grouped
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
    tested: Array,
    least: int,
    margin: float = MARGIN,
    threads: int = 1,
) -> dict[str, Array]:
    """The pairs a < b that `least` of these persons have, or would by chance, among those that `tested` marks.

    `coarse` has each person's stratum of age and sex, and `fine` that of age, sex and stays. Where every stay has one
    code, holding the stays fixed pushes all codes apart. So a pair is rarer than chance only if both strata say so.
    """
    categories = len(tested)
    b, a = np.tril_indices(categories, -1)
    holders, sums = _sums(histories, persons, fine, categories, threads)
    both = sums[:, :3].sum(axis=1)
    listed = np.flatnonzero(tested[a, b] & (np.maximum(both, sums[:, 3]) >= least - 1e-9))
    a, b, both, sums = a[listed], b[listed], both[listed].astype(np.int64), sums[listed].T
    by_age = _sums(histories, persons, coarse, categories, threads)[1][listed].T
    few, many = tails(both, sums[3], sums[4], margin)
    p = np.minimum(2 * np.minimum(many, np.maximum(few, tails(both, by_age[3], by_age[4], margin)[0])), 1)
    return {
        "a": a,
        "b": b,
        "persons_both": both,
        "only_a": holders[a] - both,
        "only_b": holders[b] - both,
        "neither": len(persons) - holders[a] - holders[b] + both,
        "expected": sums[3],
        **_odds_ratios("adjusted", *sums[5:]),
        **_odds_ratios("age_sex", *by_age[5:]),
        "p_value": p,
        "q_value": benjamini_hochberg(p, tests=int(np.triu(tested, 1).sum())),
        **dict(zip(("a_first", "same_day", "b_first"), sums[:3].astype(np.int64), strict=True)),
    }


def _odds_ratios(name: str, r: Array, pr: Array, s: Array, qs: Array) -> dict[str, Array]:
    """With the limits of Robins, Breslow and Greenland; NaN where the ratio is 0 or infinite."""
    r = np.where(r * s > 0, r, np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        margin = np.exp(Z_95 * np.sqrt(pr / (2 * r * r) + (s - qs + r - pr) / (2 * r * s) + qs / (2 * s * s)))
    return {f"{name}_odds_ratio": r / s, f"{name}_lower": r / s / margin, f"{name}_upper": r / s * margin}


def _sums(histories: Histories, persons: Array, stratum: Array, categories: int, threads: int) -> tuple[Array, Array]:
    """Each category's holders, and each pair's sums. A thread takes its own pairs, so no sum depends on the threads."""
    starts, order = grouped(stratum, int(stratum.max(initial=0)) + 1)
    first, end = histories.starts[persons[order]], histories.starts[persons[order] + 1]
    holders, sums = np.zeros(categories, np.int64), np.zeros((categories * (categories - 1) // 2, 9))
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda part: _add(histories, starts, first, end, part, threads, holders, sums), range(threads)))
    return holders, sums


@njit(cache=True, nogil=True, error_model="numpy")
def _add(
    histories: Histories, starts: Array, first: Array, end: Array, part: int, parts: int, holders: Array, sums: Array
) -> None:
    """Keys beyond the categories may be the next two."""
    categories = holders.size
    met, present = np.zeros((categories + 2, 3), np.int64), np.empty(categories, np.uint32)
    for stratum in range(starts.size - 1):
        rows, n = slice(starts[stratum], starts[stratum + 1]), float(starts[stratum + 1] - starts[stratum])
        bounds, keys, owner = gathered(histories.keys, first[rows], end[rows])
        days = gathered(histories.days, first[rows], end[rows])[1]
        of_key, order = grouped(keys, categories + 2)
        found = 0
        for b in range(categories):
            y = of_key[b + 1] - of_key[b]
            if y and b % parts == part:
                holders[b] += y
                for entry in order[of_key[b] : of_key[b + 1]]:
                    day = days[entry]
                    for other in range(np.uint64(bounds[owner[entry]]), np.uint64(bounds[owner[entry] + 1])):
                        met[keys[other], np.uint8(days[other] >= day) + np.uint8(days[other] > day)] += keys[other] < b
                each, spread = 1 / n, y * (n - y) / (n * n * max(n - 1, 1))
                for a in present[:found]:
                    pair, x, k = b * (b - 1) // 2 + a, of_key[a + 1] - of_key[a], 0
                    for turn in range(3):
                        k += met[a, turn]
                        sums[pair, turn] += met[a, turn]
                        met[a, turn] = 0
                    r, s, q = k * (n - x - y + k) * each, (x - k) * (y - k) * each, (x + y - 2 * k) * each
                    sums[pair, 3] += x * y * each
                    sums[pair, 4] += x * (n - x) * spread
                    sums[pair, 5] += r
                    sums[pair, 6] += (1 - q) * r
                    sums[pair, 7] += s
                    sums[pair, 8] += q * s
            if y:
                present[found] = b
                found += 1
