"""The consensus index of clusters over subsamples, and its permutation test, with no matrix of pairs in memory.

M(i, j) is the share of the subsamples with both persons that put them in one cluster; outliers agree with nobody. A
cluster's index is the mean of M over its pairs, leaving out pairs that were never drawn together.

Permuting the labels makes a cluster a random set S. It reaches the index m exactly if the sum of K = M - m over its
pairs is at least 0, with K = 0 for pairs that are left out. The moments of that sum follow from one pass over all
pairs, and bounds from them settle the clear cases.
"""

from typing import NamedTuple

import numpy as np

from comorbase.udf.machine import kernel
from comorbase.udf.subgroup_model import OUTLIER

NOT_DRAWN = -2
TILE = 1024  # persons whose labels stay in the cache together


class Consensus(NamedTuple):
    """One cluster's test. The p-value is NaN if the cluster holds everyone."""

    consensus: float
    expected_consensus: float
    p_value: float
    p_value_kind: str | None  # "permutations", "upper bound" or "lower bound"


class _Sums(NamedTuple):
    agreement: np.ndarray  # each person's sum of M over all others
    partners: np.ndarray  # how many others each was drawn with
    squares: float  # the sum of M squared over all pairs


def consensus_tests(
    labels: np.ndarray, resampled: np.ndarray, permutations: int, alpha: float, rng: np.random.Generator
) -> list[Consensus]:
    """Test the clusters 0, 1, ... of `labels`. `resampled` (subsamples, persons) holds labels, OUTLIER or NOT_DRAWN."""
    clusters = int(labels.max()) + 1
    if clusters == 0:
        return []
    resampled = np.ascontiguousarray(resampled, np.int16)
    everyone = _sums(resampled)
    expected = _index(everyone)
    results = []
    for cluster, stream in enumerate(rng.spawn(clusters)):
        size = int((labels == cluster).sum())
        index = expected if size == len(labels) else _index(_sums(resampled[:, labels == cluster]))
        if size == len(labels):
            results.append(Consensus(index, expected, np.nan, None))
            continue
        low, high = _bounds(everyone, size, index) if index > 0 else (1.0, 1.0)
        if high < alpha:
            results.append(Consensus(index, expected, high, "upper bound"))
        elif low >= alpha:
            results.append(Consensus(index, expected, low, "lower bound"))
        else:
            p_value = _permute(resampled, everyone, size, index, permutations, alpha, stream)
            results.append(Consensus(index, expected, p_value, "permutations"))
    return results


def _index(sums: _Sums) -> float:
    return float(sums.agreement.sum() / sums.partners.sum()) if sums.partners.any() else np.nan


def _bounds(everyone: _Sums, size: int, index: float) -> tuple[float, float]:
    """Limits on the chance that a random set of this size reaches the index.

    The sum of K over S is its mean, plus a sample sum of persons' effects, plus an uncorrelated remainder of pairs'
    effects. Cantelli's inequality bounds the whole. For a large set the remainder is small, and it is tighter to
    bound only that so, and the sample sum by Bernstein's inequality, which holds without replacement too.
    """
    everybody, others = len(everyone.agreement), len(everyone.agreement) - size
    rows = everyone.agreement - index * everyone.partners
    squares = everyone.squares - index * everyone.agreement.sum() + index**2 * everyone.partners.sum() / 2
    pairs = everybody * (everybody - 1) / 2
    mean = rows.sum() / 2 / pairs
    effects = (rows - rows.mean()) / (everybody - 2)
    rest = max(squares - pairs * mean**2 - (everybody - 2) * (effects**2).sum(), 0.0)
    effects *= size - 1
    rest *= size * (size - 1) * others * (others - 1) / (2 * pairs * (everybody - 2) * (everybody - 3))
    variance = rest + effects.var() * size * others / (everybody - 1)
    needed = -mean * size * (size - 1) / 2
    if needed <= 1e-9 * size**2:
        return (needed**2 / (needed**2 + variance) if variance > 0 else 1.0), 1.0
    part = needed * np.linspace(0.01, 0.99, 99)
    scale = min(size, others) * effects.var() + np.abs(effects).max() * part / 3
    split = np.exp(-(part**2) / (2 * scale + 1e-300)) + rest / (rest + (needed - part) ** 2)
    return 0.0, float(min(variance / (variance + needed**2), split.min()))


def _permute(
    resampled: np.ndarray,
    everyone: _Sums,
    size: int,
    index: float,
    permutations: int,
    alpha: float,
    rng: np.random.Generator,
) -> float:
    """The permutation p-value. It stops early once it cannot end under alpha."""
    everybody = resampled.shape[1]
    rows = everyone.agreement - index * everyone.partners
    drawn, order = min(size, everybody - size), np.arange(everybody)
    labels, scratch = np.zeros((len(resampled), drawn), np.int16), _scratch(drawn)
    outside = rows * (drawn < size)  # a large set is everyone else: take the few out of the sum over all pairs
    done = reached = 0
    while done < permutations:
        totals = np.zeros(min(max(done, 8), 250, permutations - done))
        swaps = rng.integers(np.arange(drawn), everybody, (len(totals), drawn))
        _sum_random_sets(resampled, order, swaps, index, outside, totals, labels, *scratch)
        done += len(totals)
        reached += int((totals + outside.sum() / 2 >= -1e-12 * size**2).sum())
        if (reached + 1) / (permutations + 1) >= alpha:
            break
    return (reached + 1) / (done + 1)


def _scratch(persons: int) -> tuple[np.ndarray, ...]:
    return np.zeros(persons), np.zeros(persons), np.zeros(TILE, np.int16), np.zeros(TILE, np.int16)


def _sums(resampled: np.ndarray) -> _Sums:
    agreement, partners, same, both = _scratch(resampled.shape[1])
    return _Sums(agreement, partners, _add_pairs(np.ascontiguousarray(resampled), agreement, partners, same, both))


@kernel
def _sum_random_sets(
    resampled: np.ndarray,
    order: np.ndarray,
    swaps: np.ndarray,
    index: float,
    outside: np.ndarray,
    totals: np.ndarray,
    labels: np.ndarray,
    agreement: np.ndarray,
    partners: np.ndarray,
    same: np.ndarray,
    both: np.ndarray,
) -> None:
    """For each row of Fisher-Yates swaps, the sum of K over the pairs of the set drawn, less its sum of `outside`."""
    for turn in range(len(totals)):
        for i in range(len(agreement)):
            order[i], order[swaps[turn, i]] = order[swaps[turn, i]], order[i]
            agreement[i], partners[i] = 0, 0
        for h in range(len(labels)):
            for i in range(len(agreement)):
                labels[h, i] = resampled[h, order[i]]
        _add_pairs(labels, agreement, partners, same, both)
        for i in range(len(agreement)):
            totals[turn] += (agreement[i] - index * partners[i]) / 2 - outside[order[i]]


@kernel(fastmath=True)
def _add_pairs(
    labels: np.ndarray, agreement: np.ndarray, partners: np.ndarray, same: np.ndarray, both: np.ndarray
) -> float:
    """Add M to both persons of every pair, and return the sum of its squares."""
    subsamples, persons = labels.shape
    squares = 0.0
    for first in range(0, persons, TILE):
        for i in range(first + 1, persons):
            width = min(TILE, i - first)
            for j in range(width):
                same[j], both[j] = 0, 0
            for h in range(subsamples):
                if labels[h, i] != NOT_DRAWN:
                    own = np.int16(labels[h, i] if labels[h, i] != OUTLIER else NOT_DRAWN - 1)
                    others = labels[h, first:]
                    for j in range(width):
                        same[j] += others[j] == own
                        both[j] += others[j] != np.int16(NOT_DRAWN)
            their_agreement, their_partners = agreement[first:], partners[first:]
            own_agreement, own_partners = 0.0, 0.0
            for j in range(width):
                share, met = np.float64(same[j]) / max(np.float64(both[j]), 1.0), min(np.float64(both[j]), 1.0)
                their_agreement[j] += share
                their_partners[j] += met
                own_agreement += share
                own_partners += met
                squares += share * share
            agreement[i] += own_agreement
            partners[i] += own_partners
    return squares
