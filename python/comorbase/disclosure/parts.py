"""Keep a total and its other parts from giving away a hidden part.

About 105 persons, of whom about 95 are women, would leave 6 or 7 men. So the women are shown as 100, which leaves
1 to 7.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from comorbase.disclosure.rounding import Flags, Floats, to_step
from comorbase.study.export import Export

TOTAL = "all"
"""In a key, it marks a row that sums the others."""
Groups = NDArray[np.int64]
"""A number for each row that the parts of one total share. It is 0 for a row that is no part."""


class Division(NamedTuple):
    groups: Groups
    certain: bool
    """Whether every count of these rows adds up."""


def divisions(rows: pd.DataFrame, keys: list[str], declared: Iterable[Sequence[str]]) -> list[Division]:
    """The ways in which rows may add up to a total that leaves, here or in another table.

    They do if they agree in the declared columns, or in all keys but one that has a TOTAL. They may if they agree in
    the first keys.
    """
    ways, firsts = {tuple(way) for way in declared}, {tuple(keys[:length]) for length in range(len(keys))}
    coded = {name: pd.factorize(rows[name]) for name in {*keys}.union(*ways)}
    totals = {key: codes == found.get_loc(TOTAL) for key, (codes, found) in coded.items() if _has_total(found)}
    ways |= {tuple(other for other in keys if other != key) for key in totals}
    numbered: dict[tuple[str, ...], Groups] = {(): np.zeros(len(rows), np.int64)}

    def number(way: tuple[str, ...]) -> Groups:
        if way not in numbered:
            codes, found = coded[way[-1]]
            numbered[way] = pd.factorize(number(way[:-1]) * (len(found) + 1) + codes + 1)[0]
        return numbered[way]

    def is_total(way: tuple[str, ...]) -> Flags:
        return np.any([np.zeros(len(rows), bool), *(totals[key] for key in totals if key not in way)], axis=0)

    return [Division(np.where(is_total(way), 0, number(way) + 1), way in ways) for way in sorted(ways | firsts)]


def _has_total(values: pd.Index) -> bool:
    return pd.api.types.is_string_dtype(values) and TOTAL in values


def to_raise(groups: Groups, exact: Floats, shown: Floats, slack: Floats, few: Flags, settings: Export) -> Flags:
    """The part of each group that must go up a step, lest the rest be left fewer values than rounding leaves a count.

    It is the one that was rounded down furthest. A reader then sees what a smaller rest would give.
    """
    least, step, raised = settings.min_count, settings.round_to, np.zeros(exact.shape, bool)
    groups, exact, shown, slack, few = groups.ravel(), exact.ravel(), shown.ravel(), slack.ravel(), few.ravel()
    counts, seen = np.nan_to_num(exact), ~few & ~np.isnan(exact)
    whole, rest = np.bincount(groups, counts, 1), np.bincount(groups, np.where(seen, 0, counts), 1)
    most_seen = np.bincount(groups, np.where(seen, shown + np.ceil(slack) - 1, 0), 1)
    least_rest = to_step(whole.astype(np.float64), np.array(step)) - step // 2 - most_seen
    narrow = (rest < least) & (least_rest > max(least - step, 0))
    rows = np.flatnonzero(narrow[groups] & seen & (groups > 0))
    rows = rows[np.lexsort((-exact[rows], (shown - exact)[rows]))]
    raised.flat[rows[np.unique(groups[rows], return_index=True)[1]]] = True
    return raised
