"""The greedy assignment of itemsets to persons (Strauss et al. 2021, section 5.3), in one walk.

The paper assigns all candidates, drops the first with too few takers and starts again. Dropping a candidate cannot
affect those before it, so counting each one's takers in turn, and keeping it only if there are enough, ends the same.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

Ints = NDArray[np.int32]
Offsets = NDArray[np.int64]


class Assignment(NamedTuple):
    kept: NDArray[np.int64]
    """The candidates that became features, in the order of assignment."""
    features: sparse.csc_array
    """Persons by kept candidates: 1 where assigned."""


class Candidates:
    """Itemsets in their order of assignment, indexed so that many selections of them can be walked quickly.

    held is persons by items. Each row of itemsets lists item columns, padded with -1. Only the holders of a set's first
    two items are looked at, so the walk is fastest with the rarest items first.
    """

    def __init__(self, held: sparse.csr_array, itemsets: NDArray[np.integer]) -> None:
        self.persons, items = held.shape
        self.itemsets = np.ascontiguousarray(itemsets, dtype=np.int32)
        self._starts, self._items = held.indptr.astype(np.int64), held.indices.astype(np.int32, copy=False)
        first = self.itemsets[:, 0].astype(np.int64)
        second = self.itemsets[:, min(1, self.itemsets.shape[1] - 1)]
        pairs, self._pair_of = np.unique(first * items + np.where(second < 0, first, second), return_inverse=True)
        by_item = held.tocsc()
        self._pair_starts, self._holders = _pair_holders(
            self._starts,
            self._items,
            by_item.indptr.astype(np.int64),
            by_item.indices.astype(np.int32, copy=False),
            np.searchsorted(pairs, np.arange(items + 1) * items),
            pairs % items,
        )

    def assign(self, min_support: int, chosen: NDArray[np.bool_] | None = None) -> Assignment:
        """Each person takes every chosen candidate whose items they hold and have not used, if enough persons do."""
        order = np.arange(len(self.itemsets)) if chosen is None else np.flatnonzero(chosen)
        counts, takers = self._walk(order, max(min_support, 1), True, len(self._items))
        return Assignment(order[counts > 0], self._matrix(counts[counts > 0], takers))

    def holders(self, order: NDArray[np.int64]) -> sparse.csc_array:
        """Persons by these candidates: 1 where the person holds all the items, whatever else they are used for."""
        most = np.diff(self._pair_starts)[self._pair_of[order]].sum()
        return self._matrix(*self._walk(order, 0, False, most))

    def _walk(self, order: NDArray[np.int64], min_support: int, consume: bool, most: int) -> tuple[Offsets, Ints]:
        takers = np.empty(most, dtype=np.int32)
        counts = _walk(
            self._starts,
            self._items.copy(),
            self.itemsets[order],
            self._pair_of[order],
            self._pair_starts,
            self._holders,
            min_support,
            consume,
            takers,
        )
        return counts, takers[: counts.sum()]

    def _matrix(self, counts: Offsets, takers: Ints) -> sparse.csc_array:
        starts = np.concatenate([[0], counts.cumsum()]).astype(sparse.get_index_dtype(maxval=len(takers)))
        return sparse.csc_array((np.ones(len(takers), np.int8), takers, starts), shape=(self.persons, len(counts)))


@njit(cache=True)
def _pair_holders(
    starts: Offsets, items: Ints, item_starts: Offsets, persons: Ints, first_pair: Offsets, second: Offsets
) -> tuple[Offsets, Ints]:
    """The persons who hold each pair. Item a is paired with second[first_pair[a] : first_pair[a + 1]]."""
    ends = np.zeros(len(second) + 1, dtype=np.int64)
    holders = np.empty(0, dtype=np.int32)
    pair_with = np.full(len(first_pair), -1, dtype=np.int64)
    for fill in (False, True):
        for item in range(len(first_pair) - 1):
            for pair in range(first_pair[item], first_pair[item + 1]):
                pair_with[second[pair]] = pair
            for person in persons[item_starts[item] : item_starts[item + 1]]:
                for place in range(starts[person], starts[person + 1]):
                    pair = pair_with[items[place]]
                    if pair >= first_pair[item]:
                        if fill:
                            holders[ends[pair + 1]] = person
                        ends[pair + 1] += 1
        if not fill:
            # Turn each count into the pair's start; filling then moves it on to the pair's end.
            holders = np.empty(ends.sum(), dtype=np.int32)
            ends = np.cumsum(ends) - ends
            pair_with[:] = -1
    return ends, holders


@njit(cache=True, inline="always")
def _signature(items: Ints, start: int, end: int) -> int:
    """One of 64 bits for each item. A set whose bits a person lacks cannot be theirs."""
    bits = 0
    for place in range(start, end):
        bits |= np.int64(items[place] >= 0) << (items[place] & 63)
    return bits


@njit(cache=True, nogil=True)
def _walk(
    starts: Offsets,
    unused: Ints,
    itemsets: Ints,
    pair_of: Offsets,
    pair_starts: Offsets,
    holders: Ints,
    min_support: int,
    consume: bool,
    takers: Ints,
) -> Offsets:
    """Fill takers and return how many each candidate has; 0 if dropped. A used item becomes -1 in unused."""
    signatures = np.empty(len(starts) - 1, dtype=np.int64)
    for person in range(len(signatures)):
        signatures[person] = _signature(unused, starts[person], starts[person + 1])
    # wanted[item + 1] marks the candidate's items, so that a used item looks at wanted[0].
    wanted = np.zeros(max(unused.max() if len(unused) else 0, itemsets.max() if itemsets.size else 0) + 2, np.int32)
    likely = np.empty(len(signatures) + 1, dtype=np.int32)
    counts = np.zeros(len(itemsets), dtype=np.int64)
    total = 0
    for candidate in range(len(itemsets)):
        itemset, pair = itemsets[candidate], pair_of[candidate]
        needed = _signature(itemset, 0, len(itemset))
        possible = 0
        for place in range(pair_starts[pair], pair_starts[pair + 1]):
            likely[possible] = holders[place]
            possible += signatures[holders[place]] & needed == needed
        if possible < min_support:
            continue
        size = 0
        for item in itemset:
            wanted[item + 1] = item >= 0
            size += item >= 0
        found = 0
        for person in likely[:possible]:
            has = 0
            for place in range(starts[person], starts[person + 1]):
                has += wanted[unused[place] + 1]
            if has == size:
                takers[total + found] = person
                found += 1
        if found >= min_support:
            if consume:
                for person in takers[total : total + found]:
                    for place in range(starts[person], starts[person + 1]):
                        unused[place] |= -wanted[unused[place] + 1]
                    signatures[person] = _signature(unused, starts[person], starts[person + 1])
            counts[candidate] = found
            total += found
        for item in itemset:
            wanted[item + 1] = 0
    return counts
