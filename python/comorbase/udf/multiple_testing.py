"""Control of the false discovery rate."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def benjamini_hochberg(p_values: ArrayLike, tests: int | None = None) -> NDArray[np.float64]:
    """The q-value of each p-value. NaN stands for no test: it stays NaN and is not counted.

    `tests` is the size of the family where only some of its p-values are given; the others count as 1.
    """
    p = np.asarray(p_values, dtype=np.float64)
    given = np.flatnonzero(~np.isnan(p))
    order = given[np.argsort(p[given], kind="stable")]
    scaled = p[order] * max(tests or 0, order.size) / np.arange(1, order.size + 1)
    q = np.full(p.shape, np.nan)
    q[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1.0)
    return q
