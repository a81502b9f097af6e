"""Sums over groups of persons, where the groups overlap and the sums are too many to be sparse."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from comorbase.udf.machine import U, kernel, prefetch

Array = NDArray[Any]
_AHEAD = 8


def crossed(groups: sparse.sparray, values: sparse.sparray) -> NDArray[np.float64]:
    """groups.T @ values, dense. Both have one row per person. It is quickest for groups by column and values by row."""
    groups, values = groups.tocsc(), values.tocsr()
    out = np.zeros((groups.shape[1], values.shape[1]))
    numbers = values.data if values.dtype == np.int8 else values.data.astype(np.float64, copy=False)
    _cross(*_parts(groups), groups.data.astype(np.float64, copy=False), *_parts(values), numbers, out)
    return out


def _parts(matrix: sparse.csr_array | sparse.csc_array) -> tuple[Array, ...]:
    """In one type, so that the loop is compiled once. Only wider ones are copied."""
    return tuple(part.astype(np.int32, copy=False).view(np.uint32) for part in (matrix.indptr, matrix.indices))


@kernel
def _cross(
    bounds: Array, persons: Array, weights: Array, starts: Array, columns: Array, values: Array, out: Array
) -> None:
    last = len(persons) - 1
    for group in range(len(out)):
        for at in range(np.int64(bounds[group]), np.int64(bounds[group + 1])):
            prefetch(starts, persons[min(at + 2 * _AHEAD, last)])
            coming = starts[persons[min(at + _AHEAD, last)]]
            prefetch(columns, coming)
            prefetch(values, coming)
            person, weight = persons[at], weights[at]
            for entry in range(U(starts[person]), U(starts[person + U(1)])):
                out[group, columns[entry]] += weight * values[entry]
