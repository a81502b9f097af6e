"""Trees as plain data, and trees that say nothing of a few persons.

A plain tree is a leaf's value, or [feature, cut, whether a missing value goes left, left tree, right tree]. Values
below the cut go left.
"""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np

from comorbase.udf.ranges import coarse, significant

BEYOND = 1e38
"""The cut of a split that only tells missing values from the others."""
Tree = float | Sequence[Any]


def trees_of(model: dict[str, Any]) -> list[dict[str, Any]]:
    """The trees of a model in XGBoost's JSON form."""
    return list(model["learner"]["gradient_booster"]["model"]["trees"])


@numba.njit(cache=True, nogil=True)
def _persons_by_node(values: np.ndarray, persons: np.ndarray, links: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    counts, last = np.zeros(len(cuts), np.int64), np.full(len(cuts), -1, np.int64)
    for row in range(len(values)):
        node = 0
        while links[node, 2] >= 0:
            x = values[row, links[node, 0]]
            node = links[node, 2] if x < cuts[node] or (x != x and links[node, 1]) else links[node, 3]
            counts[node] += last[node] != persons[row]
            last[node] = persons[row]
    return counts


def _leaves_under(links: np.ndarray, node: int) -> list[int]:
    return [node] if links[node, 2] < 0 else [leaf for child in links[node, 2:] for leaf in _leaves_under(links, child)]


def protect(model: dict[str, Any], values: np.ndarray, persons: np.ndarray, least: int) -> None:
    """Round the cuts and leaves, and undo each split that sets fewer than `least` of the training persons apart.

    The leaves under an undone split all get their mean, so the model keeps its shape.
    """
    order = np.argsort(persons, kind="stable")
    values, persons = values[order], persons[order].astype(np.int64)
    ordered, known = np.sort(values, axis=0), np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0)
    lowest, first, last, highest = (ordered[(q * known).astype(int), np.arange(len(known))] for q in (0, 0.1, 0.9, 1))
    spread = np.nan_to_num((last - first).astype(np.float64) / 2)
    for tree in trees_of(model):
        keys = ("split_indices", "default_left", "left_children", "right_children")
        links, given = np.array([tree[key] for key in keys], np.int64).T.copy(), np.array(tree["split_conditions"])
        feature, is_leaf, cover = links[:, 0], links[:, 2] < 0, np.array(tree["sum_hessian"])
        feature = np.where(is_leaf, 0, feature)
        beyond = [given.astype(np.float32) > highest[feature], given.astype(np.float32) <= lowest[feature]]
        cuts = np.select([is_leaf, *beyond], [given, BEYOND, -BEYOND], coarse(given, spread[feature]))
        counts = _persons_by_node(values, persons, links, cuts.astype(np.float32))
        for node in np.flatnonzero(~is_leaf & (counts[links[:, 2:]].min(axis=1) < least)):
            leaves = _leaves_under(links, int(node))
            cuts[leaves] = np.average(cuts[leaves], weights=cover[leaves] + 1e-9)
        tree["split_conditions"] = np.where(is_leaf, significant(cuts, 2), cuts).tolist()


def plain(tree: dict[str, Any], node: int = 0) -> Tree:
    """A tree of XGBoost's, without its counts and without the splits that change nothing."""
    cut = float(str(np.float32(tree["split_conditions"][node])))
    if tree["left_children"][node] < 0:
        return cut
    left, right = (plain(tree, tree[side][node]) for side in ("left_children", "right_children"))
    return left if left == right else [tree["split_indices"][node], cut, bool(tree["default_left"][node]), left, right]


@numba.njit(cache=True, nogil=True)
def _sum(values: np.ndarray, roots: np.ndarray, links: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    sums = np.zeros(len(values))
    for row in range(len(values)):
        for node in roots:
            while links[node, 2] >= 0:
                x = values[row, links[node, 0]]
                node = links[node, 2] if x < cuts[node] or (x != x and links[node, 1]) else links[node, 3]
            sums[row] += cuts[node]
    return sums


class Forest:
    """Plain trees, ready to score rows of so many features."""

    def __init__(self, trees: Sequence[Tree], features: int) -> None:
        links: list[tuple[int, int, int, int]] = []
        cuts: list[float] = []

        def add(tree: Tree) -> int:
            if isinstance(tree, Sequence):
                feature, cut, missing_left, left, right = tree
                if not 0 <= feature < features:
                    raise ValueError(f"a tree splits on feature {feature}, but there are {features}")
                links.append((feature, missing_left, add(left), add(right)))
            else:
                cut = tree
                links.append((0, 0, -1, -1))
            cuts.append(cut)
            return len(cuts) - 1

        self._roots = np.array([add(tree) for tree in trees], np.int64)
        self._links, self._cuts = np.array(links, np.int64).reshape(-1, 4), np.array(cuts, np.float32)

    def sum(self, values: np.ndarray) -> np.ndarray:
        return _sum(np.ascontiguousarray(values, np.float32), self._roots, self._links, self._cuts)
