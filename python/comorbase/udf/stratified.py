"""Inference from many 2x2 tables at once: matched sets or risk sets.

A table is `exposed` and `unexposed` persons, of whom `cases` have the outcome. Its margins are taken as given.
"""

import numpy as np
from numpy.typing import NDArray

from comorbase.udf.machine import U, helper, kernel
from comorbase.udf.wald import Z_95, wald_p

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

EXACT_UP_TO_VARIANCE = 100.0
"""The chi-square tail is too thin for sparse tables: one case in a 1:10 set has p = 0.002 by it, and is 1 in 11."""


def _sum_per_test(starts: Integers, tables: Integers, terms: Floats | Integers) -> Floats:
    test = np.repeat(np.arange(starts.size - 1), np.diff(starts))
    return np.bincount(test, terms * tables[:, 3], starts.size - 1).astype(np.float64)


def matched_p_values(starts: Integers, tables: Integers, exposed_cases: Integers) -> Floats:
    """Two-sided Mantel-Haenszel p-values, for tests whose tables are the rows `starts[i]` to `starts[i + 1]`.

    The columns of `tables` are exposed, unexposed, cases, and how many such tables there are.
    On risk sets this is the stratified log-rank test.
    """
    exposed, unexposed, cases, _ = tables.T
    n = exposed + unexposed
    observed = _sum_per_test(starts, tables, exposed_cases)
    expected = _sum_per_test(starts, tables, exposed * cases / n)
    variance = _sum_per_test(starts, tables, exposed * unexposed * cases * (n - cases) / (n * n * (n - 1)))
    p, sparse = _chi_square_tail(observed - expected, variance)
    for test in sparse:
        p[test] = _mid_p(int(observed[test]), np.ascontiguousarray(tables[starts[test] : starts[test + 1]]))
    return p


def risk_ratios(starts: Integers, tables: Integers, exposed_cases: Integers) -> Floats:
    """Per test, the Mantel-Haenszel risk ratio and Greenland and Robins' 95% limits, unless it is 0 or infinite."""
    exposed, unexposed, cases, _ = tables.T
    n, unexposed_cases = exposed + unexposed, cases - exposed_cases
    above = _sum_per_test(starts, tables, exposed_cases * unexposed / n)
    below = _sum_per_test(starts, tables, unexposed_cases * exposed / n)
    spread = _sum_per_test(starts, tables, (exposed * unexposed * cases - exposed_cases * unexposed_cases * n) / n**2)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio, margin = above / below, np.where(above * below > 0, Z_95 * np.sqrt(spread / (above * below)), np.nan)
    return np.column_stack([ratio, ratio * np.exp(-margin), ratio * np.exp(margin)])


def _chi_square_tail(excess: Floats, variance: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """The large-sample p-values (NaN where the tables say nothing), and which of them need the exact test."""
    p = wald_p(excess, np.sqrt(np.where(variance > 0, variance, np.nan)))
    return p, np.flatnonzero((variance > 0) & (variance <= EXACT_UP_TO_VARIANCE))


def _mid_p(observed: int, tables: Integers) -> float:
    """Twice the smaller mid-p tail of a sum of hypergeometric counts. Only a small one needs the tables' far tails."""
    _, unexposed, cases, repeats = tables.T
    size = observed - repeats @ np.maximum(cases - unexposed, 0) + 1
    for negligible in (1e-13, 1e-300):
        mass = np.zeros(2 * size)
        beyond = _convolve(tables, negligible, mass, np.zeros(size), np.empty(cases.max() + 1))
        if (p := min(1.0, 2 * min(mass[size:-1].sum(), beyond) + mass[-1])) > 1e-4:
            break
    return float(p)


@kernel
def _convolve(tables: Integers, negligible: float, mass: Floats, after: Floats, single: Floats) -> float:
    """Put the chances of the sums up to the observed one in the second half of `mass`, and give that of the rest.

    Those are pooled as they arise, which keeps the convolution short and precise. The sums start after a run of zeros,
    and indices are unsigned, so that the innermost loop has no branch.
    """
    size = after.size
    mass[size], beyond = 1.0, 0.0
    for row in range(tables.shape[0]):
        width = _hypergeometric(tables[row, 0], tables[row, 1], tables[row, 2], negligible, single)
        for _ in range(tables[row, 3] if width > 1 else 0):
            spilled = 0.0
            for step in range(width):
                chance = single[step]
                if step < size:
                    first = U(size - step)
                    for count in range(U(size)):
                        after[count] += mass[first + count] * chance
                if 0 < step <= size:
                    spilled += mass[2 * size - step]
                beyond += spilled * chance
            for count in range(size):
                mass[size + count], after[count] = after[count], 0.0
    return beyond


@helper
def _hypergeometric(exposed: int, unexposed: int, cases: int, negligible: float, out: Floats) -> int:
    """Fill `out` with the chances of the least possible count of exposed cases and those above; return how many."""
    least, most = max(0, cases - unexposed), min(exposed, cases)
    mode = min(max((cases + 1) * (exposed + 1) // (exposed + unexposed + 2), least), most)
    out[mode - least] = 1.0
    for k in range(mode, least, -1):
        out[k - 1 - least] = out[k - least] * k * (unexposed - cases + k) / ((exposed - k + 1) * (cases - k + 1))
    k = mode
    while k < most and out[k - least] > negligible:
        out[k + 1 - least] = out[k - least] * ((exposed - k) * (cases - k) / ((k + 1) * (unexposed - cases + k + 1)))
        k += 1
    width = k - least + 1
    total = 0.0
    for k in range(width):
        total += out[k]
    scale = 1 / total
    for k in range(width):
        out[k] *= scale
    return width
