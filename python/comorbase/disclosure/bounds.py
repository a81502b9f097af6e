"""What sums tell of their hidden terms, and which other terms to hide so that they tell too little. Arrays only."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

UNBOUNDED = 1e12
LOW, HIGH = 0, 1


@dataclass(frozen=True)
class Sums:
    """Equations between counts, one term to a place and in the order of the sums. Each sum's signed terms give 0."""

    sum: np.ndarray
    count: np.ndarray
    sign: np.ndarray

    def narrowed(self, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The bounds that follow from those given, as rows LOW and HIGH, and the term that set each, or -1."""
        bounds, reasons = given.copy(), np.full(given.shape, -1)
        terms = np.arange(len(self.sum))
        while terms.size:
            sums, counts, added = self.sum[terms], self.count[terms], self.sign[terms] > 0
            low, high = bounds[:, counts]
            least, most = np.where(added, low, -high), np.where(added, high, -low)
            rest_least, rest_most = np.bincount(sums, least)[sums] - least, np.bincount(sums, most)[sums] - most
            new_low, new_high = np.where(added, -rest_most, rest_least), np.where(added, -rest_least, rest_most)
            changed = np.zeros(bounds.shape[1], bool)
            for side, new, better, tightest in (
                (LOW, new_low, new_low > low, np.maximum),
                (HIGH, new_high, new_high < np.minimum(high, UNBOUNDED / 2), np.minimum),
            ):
                tightest.at(bounds[side], counts[better], new[better])
                best = better & (new == bounds[side, counts])
                reasons[side, counts[best]], changed[counts[best]] = terms[best], True
            touched = np.zeros(self.sum[-1] + 1, bool)
            touched[self.sum[changed[self.count]]] = True
            terms = np.flatnonzero(touched[self.sum])
        return bounds, reasons

    def sources(self, reasons: np.ndarray, count: int, side: int) -> Iterator[list[int]]:
        """The counts from whose given bounds this bound follows, a list at a time: those of its own sum come first."""
        seen, level = {(side, count)}, [(side, count)]
        while level:
            yield [count for side, count in level if reasons[side, count] < 0]
            behind = {bound for side, count in level for bound in self._used(reasons[side, count], side)}
            level = sorted(behind - seen)
            seen |= behind

    def _used(self, term: int, side: int) -> list[tuple[int, int]]:
        if term < 0:
            return []
        others = range(*np.searchsorted(self.sum, [self.sum[term], self.sum[term] + 1]))
        return [(side ^ int(self.sign[n] == self.sign[term]), int(self.count[n])) for n in others if n != term]


def companions(
    sums: Sums, exact: np.ndarray, given: np.ndarray, shown: np.ndarray, min_count: int, values: int
) -> tuple[np.ndarray, np.ndarray]:
    """Which shown counts to hide, and which rows to leave out, until every small count has so many possible values.

    A count that is narrowed takes with it the smallest shown count of the nearest sum that does it. If only hidden
    counts and zeros do it, as when five hidden cells add up to a hidden total, their rows go.
    """
    given, hide, leave_out = given.copy(), np.zeros(len(exact), bool), np.zeros(len(exact), bool)
    small = (exact > 0) & (exact < min_count) & (given[HIGH] < min_count)
    while True:
        bounds, reasons = sums.narrowed(given)
        above, below = np.maximum(bounds[LOW], 1) - 1, min_count - 1 - bounds[HIGH]
        can_hide, can_go = shown & ~hide, (exact < min_count) & ~leave_out
        for count in np.flatnonzero(small & (min_count - 1 - above - below < values)).tolist():
            met = []
            for level in sums.sources(reasons, count, LOW if above[count] > below[count] else HIGH):
                if choice := [other for other in level if can_hide[other]]:
                    hide[min(choice, key=lambda other: exact[other])] = True
                    break
                met += level
            else:
                leave_out[[other for other in met if can_go[other] and other != count]] = True
        if not ((hide & can_hide) | (leave_out & can_go)).any():
            return hide, leave_out
        given[:, hide], given[:, leave_out] = [[min_count], [UNBOUNDED]], [[0], [min_count - 1]]
