"""Exact SHAP values of shallow trees: the same numbers as XGBoost's pred_contribs, fast enough for a whole cohort.

A leaf's part in a row's SHAP values depends only on which of the leaf's conditions the row meets. With at most six
conditions there are at most 64 cases, so they are worked out once for each leaf and looked up for each row.
"""

import math
from collections.abc import Iterator
from typing import Any

import numba
import numpy as np

from comorbase.udf.forest import trees_of

DEPTH = 6
BLOCK = 4096
Condition = tuple[float, float, bool, float]
"""On one feature: the least value, the first value too high, whether missing passes, and the share that passes."""


def _leaves(
    tree: dict[str, Any], node: int, path: dict[int, Condition]
) -> Iterator[tuple[float, dict[int, Condition]]]:
    left, right, cut = (tree[key][node] for key in ("left_children", "right_children", "split_conditions"))
    if left < 0:
        yield cut, path
        return
    feature, missing_left, cover = tree["split_indices"][node], bool(tree["default_left"][node]), tree["sum_hessian"]
    low, high, missing, share = path.get(feature, (-math.inf, math.inf, True, 1.0))
    share /= cover[node]
    yield from _leaves(
        tree, left, path | {feature: (low, min(high, cut), missing and missing_left, share * cover[left])}
    )
    going_right = (max(low, cut), high, missing and not missing_left, share * cover[right])
    yield from _leaves(tree, right, path | {feature: going_right})


def _tables(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The Shapley value of each condition, by leaf, condition and case. Bit k of a case says that k is met."""
    depth = shares.shape[1]
    cases = np.arange(2**depth)
    met = (cases[:, None] >> np.arange(depth) & 1).astype(bool)
    # A coalition of known features is worth the leaf's value times the shares of the others, if it meets its own.
    worth = values[:, None] * np.where(met, 1, shares[:, None, :]).prod(axis=2)
    weights = np.array([*(1 / (depth * math.comb(depth - 1, size)) for size in range(depth)), 0])
    size = met.sum(axis=1)
    signed = np.where(met, weights[size - 1, None], -weights[size, None])
    within = (cases[:, None] & ~cases) == 0
    return (worth @ (signed[:, :, None] * within[:, None, :]).reshape(len(cases), -1)).reshape(len(values), depth, -1)


@numba.njit(cache=True, nogil=True)
def _add(columns: np.ndarray, features: np.ndarray, bounds: np.ndarray, tables: np.ndarray, totals: np.ndarray) -> None:
    rows = columns.shape[1]
    case = np.empty(rows, np.uint8)
    for leaf in range(len(features)):
        for row in range(rows):
            case[row] = 0
        for k in range(features.shape[1]):
            column, bit = columns[features[leaf, k]], np.uint8(1 << k)
            low, high, missing = bounds[leaf, k, 0], bounds[leaf, k, 1], bounds[leaf, k, 2] > 0
            for row in range(rows):
                x = column[row]
                case[row] |= bit if ((x >= low) & (x < high)) | (missing & (x != x)) else np.uint8(0)
        for k in range(features.shape[1]):
            total, table = totals[features[leaf, k]], tables[leaf, k]
            for row in range(rows):
                total[row] += table[case[row]]


def shap_values(model: dict[str, Any], values: np.ndarray) -> np.ndarray:
    """By row and feature, for a model in XGBoost's JSON form. Values are finite, or NaN where missing."""
    leaves = [leaf for tree in trees_of(model) for leaf in _leaves(tree, 0, {})]
    batches = []
    for depth in sorted({len(path) for _, path in leaves} - {0}):
        if depth > DEPTH:
            raise ValueError(f"trees may be at most {DEPTH} deep")
        alike = [leaf for leaf in leaves if len(leaf[1]) == depth]
        conditions = np.array([list(path.values()) for _, path in alike])
        tables = _tables(np.array([value for value, _ in alike]), conditions[:, :, 3])
        batches.append((np.array([list(path) for _, path in alike]), conditions.astype(np.float32), tables))
    result = np.empty(values.shape)
    for start in range(0, len(values), BLOCK):
        columns = np.ascontiguousarray(values[start : start + BLOCK].T, np.float32)
        totals = np.zeros(columns.shape)
        for batch in batches:
            _add(columns, *batch, totals)
        result[start : start + BLOCK] = totals.T
    return result
