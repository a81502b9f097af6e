"""The greedy assignment of itemsets to persons (Strauss et al. 2021, section 5.3), in one walk.

The paper assigns all candidates, drops the first with too few takers and starts again. Dropping a candidate cannot
affect those before it, so counting each one's takers in turn, and keeping it only if there are enough, ends the same.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from comorbase.udf.machine import U, helper, kernel, prefetch

Ints = NDArray[np.int32]
Offsets = NDArray[np.int64]
Slots = NDArray[np.uint32]

_END = 2**31 - 1
"""Above every item: it ends a person's items, and pads a set."""


class Assignment(NamedTuple):
    kept: NDArray[np.int64]
    """The candidates that became features, in the order of assignment."""
    features: sparse.csc_array
    """Persons by kept candidates: 1 where assigned."""


class Candidates:
    """Itemsets in their order of assignment, indexed so that many selections of them can be walked quickly.

    held is persons by items. Each row of itemsets lists item columns, padded with -1. Only the holders of a set's two
    first columns are looked at, so the walk is fastest with the rarest items first.

    Each item of each person has a slot. A holder of a pair is the two slots, and a signature of the items after them.
    """

    def __init__(self, held: sparse.csr_array, itemsets: NDArray[np.integer]) -> None:
        self.persons, items = held.shape
        held = held if held.has_sorted_indices else held.sorted_indices()
        self._items = np.insert(held.indices.astype(np.int32, copy=False), held.indptr[1:], _END)
        self._person = np.repeat(np.arange(self.persons, dtype=np.int32), np.diff(held.indptr) + 1)
        self._sets = np.full((len(itemsets), max(itemsets.shape[1], 2) + 1), _END, np.int32)
        self._sets[:, : itemsets.shape[1]] = np.sort(np.where(itemsets < 0, _END, itemsets), axis=1)
        first, second = self._sets[:, :2].T.astype(np.int64)
        pairs, self._pair_of = np.unique(first * items + np.where(second == _END, first, second), return_inverse=True)
        slots = sparse.csr_array((np.flatnonzero(self._items != _END), held.indices, held.indptr), held.shape).tocsc()
        by_item = slots.indptr.astype(np.int64), slots.data, np.searchsorted(pairs, np.arange(items + 1) * items)

        def index(places: Offsets, holders: Slots) -> None:
            _index(self._items, *by_item, pairs % items, np.full(items, -1), places, holders)

        self._pair_starts = np.zeros(len(pairs) + 1, np.int64)
        index(self._pair_starts[1:], np.empty((0, 3), np.uint32))
        self._holders = np.empty((self._pair_starts.cumsum(out=self._pair_starts)[-1], 3), np.uint32)
        index(self._pair_starts.copy(), self._holders)

    def assign(self, min_support: int, chosen: NDArray[np.bool_] | None = None) -> Assignment:
        """Each person takes every chosen candidate whose items they hold and have not used, if enough persons do."""
        order = np.arange(len(self._sets)) if chosen is None else np.flatnonzero(chosen)
        counts, takers = self._walk(order, max(min_support, 1), True, len(self._items))
        return Assignment(order[counts > 0], self._matrix(counts[counts > 0], takers))

    def holders(self, order: NDArray[np.int64]) -> sparse.csc_array:
        """Persons by these candidates: 1 where the person holds all the items, whatever else they are used for."""
        most = np.diff(self._pair_starts)[self._pair_of[order]].sum()
        return self._matrix(*self._walk(order, 0, False, most))

    def _walk(self, order: NDArray[np.int64], min_support: int, consume: bool, most: int) -> tuple[Offsets, Ints]:
        counts, takers, pair = np.zeros(len(order), np.int64), np.empty(most, np.uint32), self._pair_of[order]
        room = np.empty((np.diff(self._pair_starts).max(initial=0) + 1, self._sets.shape[1]), np.uint32)
        holders = self._pair_starts[pair], self._pair_starts[pair + 1], self._holders
        free = np.ones(len(self._items), np.bool_)
        _walk(self._items, free, self._sets[order], *holders, min_support, consume, room, counts, takers)
        return counts, self._person[takers[: counts.sum()]]

    def _matrix(self, counts: Offsets, takers: Ints) -> sparse.csc_array:
        starts = np.concatenate([[0], counts.cumsum()]).astype(sparse.get_index_dtype(maxval=len(takers)))
        return sparse.csc_array((np.ones(len(takers), np.int8), takers, starts), shape=(self.persons, len(counts)))


@helper
def _signature(items: Ints, place: int) -> int:
    """One of 32 bits for each item from this place on. A set whose bits a person lacks cannot be theirs."""
    bits = 0
    while items[place] != _END:
        bits |= 1 << (items[place] & 31)
        place += 1
    return bits


@kernel
def _index(
    items: Ints,
    item_starts: Offsets,
    slots: Offsets,
    first_pair: Offsets,
    second: Offsets,
    pair_with: Offsets,
    places: Offsets,
    holders: Slots,
) -> None:
    """List each pair's holders from its place on or, without room, count them there.

    Item a is paired with second[first_pair[a] : first_pair[a + 1]].
    """
    for item in range(len(first_pair) - 1):
        for pair in range(first_pair[item], first_pair[item + 1]):
            pair_with[second[pair]] = pair
        for at in range(item_starts[item], item_starts[item + 1] if first_pair[item] < first_pair[item + 1] else 0):
            prefetch(items, slots[min(at + 16, len(slots) - 1)])
            slot = slots[at]
            while items[slot] != _END:
                pair = pair_with[items[slot]]
                if pair >= first_pair[item]:
                    if len(holders):
                        place = places[pair]
                        holders[place, 0], holders[place, 1] = slots[at], slot
                        holders[place, 2] = _signature(items, slot + 1)
                    places[pair] += 1
                slot += 1


@kernel
def _walk(
    items: Ints,
    free: NDArray[np.bool_],
    sets: Ints,
    begin: Offsets,
    end: Offsets,
    holders: Slots,
    min_support: int,
    consume: bool,
    found: Slots,
    counts: Offsets,
    takers: Slots,
) -> None:
    """Fill takers with their first slots, and counts with how many each candidate has; 0 if it is dropped."""
    total = 0
    for candidate in range(len(sets)):
        needed, count, size = _signature(sets[candidate], 2), 0, 2
        for holder in range(U(begin[candidate]), U(end[candidate])):
            a, b = holders[holder, 0], holders[holder, 1]
            found[U(count), 0], found[U(count), 1] = a, b
            count += (holders[holder, 2] & needed == needed) & free[a] & free[b]
        while sets[candidate, size] != _END and count >= min_support:
            item, before, count = sets[candidate, size], count, 0
            for row in range(before):
                prefetch(items, found[min(row + 8, before - 1), 1])
                slot = U(found[row, size - 1])
                while items[slot] < item:
                    slot += U(1)
                for place in range(size):
                    found[U(count), place] = found[row, place]
                found[U(count), size] = slot
                count += (items[slot] == item) & free[slot]
            size += 1
        if count >= min_support:
            for row in range(count):
                takers[total + row] = found[row, 0]
                for place in range(size if consume else 0):
                    free[found[row, place]] = False
            counts[candidate] = count
            total += count
