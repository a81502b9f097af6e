"""Cluster numbers that persist from one refresh to the next."""

from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray


def keep_numbers(
    ids: Iterable[Hashable],
    labels: Iterable[int],
    old_ids: Iterable[Hashable],
    old_labels: Iterable[int],
    highest: int = -1,
) -> NDArray[np.int64]:
    """Renumber clusters so that one that persists keeps its old number.

    A cluster persists if it shares over half of the members that it and an old cluster have between them, counting
    only ids that both runs know; so no two can claim one number. The others get numbers above all the old ones and
    above `highest`, which covers clusters that are gone, in their present order. Negative labels mark outliers and
    stay as they are.
    """
    new = [int(label) for label in labels]
    old = dict(zip(old_ids, map(int, old_labels), strict=True))
    highest = max([highest, *old.values()])
    if highest < 0:
        return np.array(new, dtype=np.int64)
    pairs = Counter((label, old[member]) for member, label in zip(ids, new, strict=True) if member in old)
    new_sizes: Counter[int] = Counter()
    old_sizes: Counter[int] = Counter()
    for (now, before), count in pairs.items():
        new_sizes[now] += count
        old_sizes[before] += count
    numbers = {
        now: before
        for (now, before), count in pairs.items()
        if now >= 0 and before >= 0 and 2 * count > new_sizes[now] + old_sizes[before] - count
    }
    fresh = sorted({label for label in new if label >= 0} - numbers.keys())
    numbers |= {label: number for number, label in enumerate(fresh, start=highest + 1)}
    return np.array([numbers.get(label, label) for label in new], dtype=np.int64)
