"""Control of the false discovery rate."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def benjamini_hochberg(p_values: ArrayLike, tests: int | None = None) -> NDArray[np.float64]:
    """The q-value of each p-value. NaN stands for no test: it stays NaN and is not counted.

    `tests` is the size of the family where only some of its p-values are given; the others count as 1.
    """
    from statsmodels.stats.multitest import fdrcorrection

    p = np.asarray(p_values, dtype=np.float64)
    q, given = np.full(p.shape, np.nan), ~np.isnan(p)
    if count := given.sum():
        q[given] = fdrcorrection(p[given] * (max(tests or 0, count) / count))[1]
    return q
