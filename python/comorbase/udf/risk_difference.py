"""Weighted cumulative incidence in two arms, with death competing, and the difference between them.

The variances sum each cluster's influence over both arms, since one person may count in both, and many times.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from comorbase.udf.risk_sets import Floats, Integers
from comorbase.udf.survival import CENSORED, EVENT, _limits
from comorbase.udf.wald import Z_95


def risks(
    days: Integers, status: Integers, exposed: NDArray[np.bool_], weights: Floats, clusters: Integers, at: Integers
) -> dict[str, NDArray[Any]]:
    """Aalen-Johansen estimates on those of the days `at` that both arms reach. `status` is as in `survival`.

    The columns are days; at_risk, events, risk, lower and upper, each ending in _exposed and in _comparator; and
    difference, lower and upper. Entries with no weight are left out, and at_risk and events are not weighted.
    """
    rows = np.flatnonzero(weights > 0)
    rows = rows[np.argsort(clusters[rows], kind="stable")]
    days, status, weights, arm = days[rows], status[rows], weights[rows], (~exposed[rows]).astype(np.int64)
    at = at[at <= min(days[arm == side].max(initial=-1) for side in (0, 1))]
    span = int(days.max(initial=0)) + 1

    def tally(values: NDArray[Any]) -> Floats:
        return np.bincount(arm * span + days, values, 2 * span).reshape(2, span).astype(np.float64)

    def from_then(counts: Floats) -> Floats:
        return np.cumsum(counts[:, ::-1], axis=1)[:, ::-1]

    event, leaves = status == EVENT, status != CENSORED
    at_risk = from_then(tally(weights))
    each = np.divide(1, at_risk, out=np.zeros_like(at_risk), where=at_risk > 0)
    hazard, leaving = tally(weights * event) * each, np.minimum(tally(weights * leaves) * each, 1)
    free = np.cumprod(np.c_[np.ones(2), 1 - leaving[:, :-1]], axis=1)
    risk = np.minimum(np.cumsum(free * hazard, axis=1), 1)

    # An entry's influence on the risk F at t is a - F(t) b, where a and b sum over its days at risk up to t.
    loss = np.divide(each, 1 - leaving, out=np.zeros_like(each), where=leaving < 1 - 1e-12)
    a, b = -np.cumsum(free * each * hazard + risk * loss * leaving, axis=1), -np.cumsum(loss * leaving, axis=1)
    own_a = a[arm, days] + event * (free * each)[arm, days] + leaves * (risk * loss)[arm, days]
    own_b = b[arm, days] + leaves * loss[arm, days]
    risk_at, waiting = np.ascontiguousarray(risk[:, at]), np.ascontiguousarray((a - risk * b)[:, at])
    variance = _variances(days, arm, weights, clusters[rows], own_a, own_b, at, risk_at, waiting)

    difference, margin = risk_at[0] - risk_at[1], Z_95 * np.sqrt(variance[2])
    margin[risk_at.max(axis=0) == 0] = np.nan  # with no event yet, nothing tells how large the difference could be
    columns = {"days": at, "difference": difference, "lower": difference - margin, "upper": difference + margin}
    counts = {"at_risk": from_then(tally(np.ones(days.size))), "events": np.cumsum(tally(event), axis=1)}
    for side, name in enumerate(("exposed", "comparator")):
        columns |= {f"{count}_{name}": values[side, at].astype(np.int64) for count, values in counts.items()}
        lower, upper = _limits(risk_at[side], variance[side])
        columns |= {f"risk_{name}": risk_at[side], f"lower_{name}": lower, f"upper_{name}": upper}
    return columns


@njit(cache=True, nogil=True)
def _variances(
    days: Integers,
    arm: Integers,
    weights: Floats,
    clusters: Integers,
    a: Floats,
    b: Floats,
    at: Integers,
    risk: Floats,
    waiting: Floats,
) -> Floats:
    """Of each arm's risk and of their difference. `waiting` is the influence of an entry that is still at risk."""
    total, own = np.zeros((3, at.size)), np.zeros((2, at.size))
    for row in range(days.size):
        side = arm[row]
        for k in range(at.size):
            own[side, k] += weights[row] * (waiting[side, k] if days[row] > at[k] else a[row] - risk[side, k] * b[row])
        if row + 1 == days.size or clusters[row + 1] != clusters[row]:
            for k in range(at.size):
                total[0, k] += own[0, k] ** 2
                total[1, k] += own[1, k] ** 2
                total[2, k] += (own[0, k] - own[1, k]) ** 2
                own[0, k] = own[1, k] = 0.0
    return total
