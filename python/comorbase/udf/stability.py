"""Whether clusters come back when a part of the persons is clustered anew.

Two measures are needed. The consensus falls where a subsample splits a cluster, but is 1 where it merges all clusters.
The Jaccard index of a cluster with its best match (Hennig 2007) falls in both cases.
"""

from itertools import combinations

import numpy as np

from comorbase.udf.consensus import NOT_DRAWN

ERRORS = 2.0  # a mean that is this many standard errors from the limit is settled


def recovery(labels: np.ndarray, resampled: np.ndarray) -> np.ndarray:
    """For one subsample, each cluster's Jaccard index and its share of pairs that stay together: 2 by clusters.

    Both are among the persons drawn, and NaN for a cluster with under two of them.
    """
    drawn = resampled != NOT_DRAWN
    table = np.zeros((labels.max() + 2, max(resampled.max(), 0) + 2))
    np.add.at(table, (labels[drawn] + 1, resampled[drawn] + 1), 1)
    shared, sizes = table[1:, 1:], table[1:].sum(axis=1)
    sizes[sizes < 2] = np.nan
    jaccard = (shared / (sizes[:, None] + table[:, 1:].sum(axis=0) - shared)).max(axis=1)
    return np.array([jaccard, (shared * (shared - 1)).sum(axis=1) / (sizes * (sizes - 1))])


def most_typical(clusterings: list[np.ndarray]) -> int:
    """Which of these clusterings of the same persons agrees best with the others, by the adjusted Rand index."""
    from sklearn.metrics import adjusted_rand_score

    agreement = np.zeros((len(clusterings), len(clusterings)))
    for one, other in combinations(range(len(clusterings)), 2):
        agreement[one, other] = agreement[other, one] = adjusted_rand_score(clusterings[one], clusterings[other])
    return int(agreement.sum(axis=1).argmax())


def settled(recoveries: np.ndarray, limit: float, planned: int) -> bool:
    """Whether the rest of the planned subsamples are likely to leave every cluster on its side of the limit."""
    values = np.ma.masked_invalid(recoveries)
    doubt = ERRORS * values.std(axis=0, ddof=1) * np.sqrt(1 / len(values) - 1 / planned)
    excess = values.mean(axis=0) - limit
    return bool(((excess >= doubt).all(axis=0) | (excess < -doubt).any(axis=0)).filled(True).all())
