"""Matched sets without replacement: exact on a stratum, nearest in age within a caliper."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from comorbase.udf.machine import helper, kernel

Integers = NDArray[np.int64]

UNMATCHED = -1


def match(
    group: Integers, stratum: Integers, age: Integers, ratios: Sequence[int], caliper: int, rng: np.random.Generator
) -> Integers:
    """Each person's set number, from 0, or UNMATCHED.

    Every person of group 0, in random order, takes the `ratios[g - 1]` nearest unused persons of each group g, with
    ties drawn at random. One who cannot get them all takes nobody. `age` and `caliper` share any whole unit.
    """
    sets = np.full(group.size, UNMATCHED, dtype=np.int64)
    if not group.size:
        return sets
    # All strata of all groups lie on one line, further apart than the caliper, so one sorted array serves as the pool.
    stratum_span = int(np.ptp(age)) + caliper + 1
    group_span = (int(np.ptp(stratum)) + 1) * stratum_span
    place = group * group_span + (stratum - stratum.min()) * stratum_span + (age - age.min())
    shuffled = rng.permutation(group.size)
    anchors = shuffled[group[shuffled] == 0]
    pool = shuffled[group[shuffled] > 0]
    pool = pool[np.argsort(place[pool], kind="stable")]
    wanted = place[anchors, None] + group_span * np.arange(1, len(ratios) + 1)
    younger_first = rng.random(anchors.size) < 0.5
    starts, links = np.searchsorted(place[pool], wanted), np.tile(np.arange(pool.size + 2), (2, 1))
    numbers, chosen = (sets[anchors], sets[pool]), np.empty(sum(ratios), np.int64)
    taken = np.asarray(ratios, dtype=np.int64)
    _take_nearest(wanted, starts, place[pool], taken, caliper, younger_first, *links, chosen, *numbers)
    sets[anchors], sets[pool] = numbers
    return sets


@helper
def _unused(links: Integers, slot: int) -> int:
    """The first unused slot from this one on, shortening the links on the way."""
    while links[slot] != slot:
        links[slot] = links[links[slot]]
        slot = links[slot]
    return slot


@kernel
def _take_nearest(
    wanted: Integers,
    starts: Integers,
    pool: Integers,
    ratios: Integers,
    caliper: int,
    younger_first: NDArray[np.bool_],
    down: Integers,
    up: Integers,
    chosen: Integers,
    anchor_sets: Integers,
    pool_sets: Integers,
) -> None:
    """Write the set numbers of the anchors and the pool. Slot s is pool[s - 1]; the first and last slots are stops."""
    made = 0
    for anchor in range(wanted.shape[0]):
        found = 0
        for group in range(ratios.size):
            target = wanted[anchor, group]
            start = starts[anchor, group]
            below, above = _unused(down, start), _unused(up, start + 1)
            for _ in range(ratios[group]):
                gap_below = target - pool[below - 1] if below > 0 else caliper + 1
                gap_above = pool[above - 1] - target if above <= pool.size else caliper + 1
                if min(gap_below, gap_above) > caliper:
                    break
                if gap_below < gap_above or (gap_below == gap_above and younger_first[anchor]):
                    chosen[found], below = below, _unused(down, below - 1)
                else:
                    chosen[found], above = above, _unused(up, above + 1)
                found += 1
        if found == chosen.size:
            for slot in chosen:
                pool_sets[slot - 1] = made
                down[slot], up[slot] = slot - 1, slot + 1
            anchor_sets[anchor] = made
            made += 1
