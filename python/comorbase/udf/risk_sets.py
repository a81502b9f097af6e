"""Who is at risk at each event of a Cox model, and the two sums over that from which everything else follows.

Efron's ties: the j-th of d events at one time meets a risk set from which j/d of each of the d has gone.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


class RiskSets(NamedTuple):
    """The times with an event are numbered stratum by stratum, in order of time. Only rows at risk at one are kept."""

    last: Integers  # of each row: the last time at which it is at risk
    before: Integers  # of each row: the last time of its stratum before its entry, or -1
    event: NDArray[np.bool_]
    tied: Integers  # of each time: its events
    opens: NDArray[np.bool_]  # of each time: whether it is the first of its stratum


def risk_sets(
    days: NDArray[Any], event: NDArray[np.bool_], strata: Integers, entry: NDArray[Any] | None
) -> tuple[NDArray[np.intp], RiskSets]:
    """The rows that count, and their risk sets. There must be an event, and entry must be before days."""
    if entry is None and days.dtype.kind == "i" and 0 <= days.min() <= days.max() < 2**24:
        moments, places = np.zeros(0), days.astype(np.int64) + 1  # whole days are in order as they are
    else:
        moments = np.unique(days[event])
        places = np.searchsorted(moments, days, side="right")
    span = int(places.max()) + 1
    origin = strata * span
    leaves = origin + places
    times, tied = np.unique(leaves[event], return_counts=True)
    if leaves.max() < 4 * days.size:
        last = np.cumsum(np.bincount(times, minlength=leaves.max() + 1))[leaves] - 1
    else:
        last = np.searchsorted(times, leaves, side="right") - 1
    joins = origin if entry is None else origin + np.searchsorted(moments, entry, side="right")
    rows = np.flatnonzero((last >= 0) & (times[last] > joins))
    before = np.full(rows.size, -1)
    if entry is not None:
        before = np.searchsorted(times, joins[rows], side="right") - 1
        before[times[before] < origin[rows]] = -1
    opens = np.ones(times.size, np.bool_)
    opens[1:] = times[1:] // span != times[:-1] // span
    return rows, RiskSets(last[rows], before, event[rows], tied, opens)


@njit(cache=True, nogil=True, error_model="numpy")
def at_events(sets: RiskSets, risk: Floats, x: Floats) -> tuple[Floats, Floats]:
    """For each event, in the order of the times: the total risk of those at risk, and their mean x by that weight."""
    last, before, event, tied, opens = sets
    terms = x.shape[1]
    sums, leaving = np.zeros((tied.size, terms + 1)), np.zeros((tied.size, terms + 1))
    for row in range(risk.size):
        for term in range(terms + 1):
            value = risk[row] * x[row, term] if term < terms else risk[row]
            sums[last[row], term] += value
            if before[row] >= 0:
                sums[before[row], term] -= value
            if event[row]:
                leaving[last[row], term] += value
    step = tied.sum()
    total, mean = np.empty(step), np.empty((step, terms))
    for time in range(tied.size - 1, -1, -1):
        for j in range(tied[time] - 1, -1, -1):
            step -= 1
            gone = j / tied[time]
            total[step] = sums[time, terms] - gone * leaving[time, terms]
            for term in range(terms):
                mean[step, term] = (sums[time, term] - gone * leaving[time, term]) / total[step]
        if not opens[time]:
            for term in range(terms + 1):
                sums[time - 1, term] += sums[time, term]
    return total, mean


@njit(cache=True, nogil=True, error_model="numpy")
def while_at_risk(sets: RiskSets, values: Floats) -> Floats:
    """For each row, the sum of `values`, which has a row for each event, over the events at which it is at risk."""
    last, before, event, tied, opens = sets
    terms = values.shape[1]
    running, spared = np.zeros((tied.size, terms)), np.zeros((tied.size, terms))
    step = 0
    for time in range(tied.size):
        for term in range(terms):
            running[time, term] = 0.0 if opens[time] else running[time - 1, term]
            for j in range(tied[time]):
                running[time, term] += values[step + j, term]
                spared[time, term] += values[step + j, term] * j / tied[time]
        step += tied[time]
    out = np.empty((last.size, terms))
    for row in range(last.size):
        for term in range(terms):
            out[row, term] = running[last[row], term]
            if before[row] >= 0:
                out[row, term] -= running[before[row], term]
            if event[row]:
                out[row, term] -= spared[last[row], term]
    return out
