"""The phenotypes of one disease: the kinds of company that it keeps, as far as they foretell different diagnoses.

They are made from earlier diagnoses alone, so the new ones that test them are unseen.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from comorbase.udf import communities
from comorbase.udf.new_diagnoses import Histories, by_level, count_band

Integers = NDArray[np.int64]
Floats = NDArray[np.floating]

NONE = -1
MOST_PERSONS = 30_000
"""The phenotypes are learnt and tested on a sample of this many. Everybody is then assigned."""
MOST_CATEGORIES = 400
FEWEST_HOLDERS = 10
LEAST_SHARE = 0.03
"""Of the disease's persons, for a phenotype."""
COMPANION_LEVEL = 0.01
PRIOR = 2.0
"""Each ratio of observed to expected is drawn towards 1 by this many diagnoses."""
LEAST_Z = 2.0
LEAST_GAIN = 0.01
"""In nats for each person with a new diagnosis. In a large cohort, differences too small to matter are significant."""


class Split(NamedTuple):
    """How much better two phenotypes foretell the new diagnoses of held-out persons than their union does."""

    a: int
    b: int
    gain: float
    z: float

    @property
    def holds(self) -> bool:
        return self.z >= LEAST_Z and self.gain >= LEAST_GAIN


class Phenotypes(NamedTuple):
    companions: Integers
    """The categories that go with the disease."""
    ratios: Floats
    """Their holders, over the number expected."""
    clusters: Integers
    """Their phenotypes, from 1 by falling persons, or NONE."""
    members: Integers
    """The phenotype of each person with the disease, or NONE."""
    leading: Integers
    """Their strongest companion in it, or NONE."""
    proposed: int
    """Groups of companions before the test."""
    splits: list[Split]


def find(
    persons: Histories,
    sick: NDArray[np.bool_],
    own: NDArray[np.bool_],
    rng: np.random.Generator,
    least_ratio: float = 1.25,
    least_persons: int = 30,
    resolution: float = 1.0,
) -> Phenotypes:
    """The phenotypes among the `sick` persons. `own` marks the categories that are the disease itself."""
    everyone = np.flatnonzero(sick)
    rows = np.sort(rng.permutation(everyone)[:MOST_PERSONS])
    # A person's other diagnoses say how many they would have anyway. Companions would inflate that, so the second
    # round leaves out those of the first.
    neutral = ~own
    for _ in range(2):
        others = persons.held @ neutral.astype(np.int32)
        factors = [*persons.factors, count_band(others)]
        columns, held, expected = _against_others(persons.held, own, others + 1.0, factors, sick, rows, FEWEST_HOLDERS)
        seen, due = held.sum(axis=0, dtype=np.float64), expected.sum(axis=0, dtype=np.float64)
        close = np.flatnonzero(special.gammainc(seen, least_ratio * due) < COMPANION_LEVEL)
        neutral[columns[close]] = False
    companions, ratios = columns[close], (seen[close] + 1) / (due[close] + 1)

    clusters, proposed = np.full(len(close), NONE), 0
    splits: list[Split] = []
    if len(close) > 1:
        alike = _alike(held - expected, close)
        graph = sparse.csr_array(alike.clip(0).astype(np.float32))
        clusters = communities.louvain(graph, int(rng.integers(2**31)), resolution)
        proposed = len(np.unique(clusters))
        factors = [*persons.factors, count_band(persons.held @ (~own).astype(np.int32))]
        targets, new, foreseen = _against_others(persons.new, own, persons.new @ (~own * 1.0), factors, sick, rows, 3)
        foreseen[persons.known[rows][:, targets].nonzero()] = 0
        test = _HeldOut(new, foreseen, persons.folds[rows])
        least = max(least_persons * len(rows) / len(everyone), LEAST_SHARE * len(rows))
        clusters, splits = _pruned(clusters, held[:, close] * np.log(ratios), alike, test, least)

    weights = sparse.csr_array(persons.held[everyone][:, companions] * np.log(ratios))
    members = _assigned(weights, clusters)
    kept = np.unique(clusters[clusters != NONE])
    by_size = kept[np.argsort([-(members == cluster).sum() for cluster in kept], kind="stable")]
    number = np.full(len(close) + 1, NONE)  # The last place serves NONE.
    number[by_size] = np.arange(1, len(kept) + 1)
    leading = np.full(len(everyone), NONE)
    for cluster in kept:
        inside, its = members == cluster, np.flatnonzero(clusters == cluster)
        leading[inside] = companions[its[weights[inside][:, its].toarray().argmax(axis=1)]]
    splits = [Split(int(number[[a, b]].min()), int(number[[a, b]].max()), gain, z) for a, b, gain, z in splits]
    return Phenotypes(companions, ratios, number[clusters], number[members], leading, proposed, splits)


def _against_others(
    diagnoses: sparse.csr_array,
    own: NDArray[np.bool_],
    totals: Floats,
    factors: Sequence[Integers],
    sick: NDArray[np.bool_],
    rows: Integers,
    fewest: int,
) -> tuple[Integers, Floats, Floats]:
    """The common categories of these rows, who has them, and who would if they were like persons without the disease.

    That is in proportion to each person's `totals`. The first factor gives each category's share of those, and each
    further one scales it.
    """
    holders = diagnoses[rows].sum(axis=0, dtype=np.int64) * ~own
    columns = np.argsort(-holders, kind="stable")[: min(MOST_CATEGORIES, (holders >= fewest).sum())]
    chosen = diagnoses[:, columns]
    reference, weight, first = chosen[~sick], totals[~sick], factors[0]
    overall = (reference.sum(axis=0, dtype=np.int64) + 0.5) / (weight.sum() + 1)
    strata = first.max() + 1
    due = np.bincount(first[~sick], weight, strata)[:, None] * overall
    shares = overall * (by_level(reference, first[~sick], strata) + 0.5) / (due + 0.5)
    expected = shares.astype(np.float32)[first[rows]] * totals[rows, None].astype(np.float32)
    for factor in factors[1:]:
        levels = factor.max() + 1
        due = sparse.csr_array((weight, (factor[~sick], first[~sick])), shape=(levels, strata)) @ shares
        scale = (by_level(reference, factor[~sick], levels) + PRIOR) / (due + PRIOR)
        expected *= scale.astype(np.float32)[factor[rows]]
    return columns, chosen[rows].toarray().astype(np.float32), expected


def _alike(residuals: Floats, companions: Integers) -> Floats:
    """The correlation of the companions' profiles. A profile says how a companion goes with each category."""
    residuals = residuals - residuals.mean(axis=0)
    residuals /= np.linalg.norm(residuals, axis=0) + 1e-12
    profiles = (residuals[:, companions].T @ residuals).astype(np.float64)
    itself = np.arange(len(companions)), companions
    profiles[itself] = 0
    profiles[itself] = profiles.max(axis=1)
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True) + 1e-12
    alike = (profiles @ profiles.T).round(4)  # Rounded, so that the order of a sum cannot show.
    np.fill_diagonal(alike, 0)
    return np.asarray(alike)


def _assigned(weights: Floats | sparse.csr_array, clusters: Integers) -> Integers:
    """For each person the cluster in which their companions weigh most; NONE if they have none."""
    kept = np.unique(clusters[clusters != NONE])
    sums = (weights @ (clusters[:, None] == kept).astype(np.float64)).round(5)
    return np.append(NONE, kept)[np.column_stack([np.zeros(len(sums)), sums]).argmax(axis=1)]


class _HeldOut:
    """Which new diagnoses a person gets, given how many: so being iller or seen more often makes no phenotype."""

    def __init__(self, new: Floats, expected: Floats, folds: NDArray[np.integer]) -> None:
        self.rows = np.flatnonzero(new.any(axis=1))
        self.new, self.folds = new[self.rows], folds[self.rows]
        self.counts = self.new.sum(axis=1)
        self.shares = expected[self.rows] / expected[self.rows].sum(axis=1, keepdims=True)

    def split(self, members: Integers, a: int, b: int) -> Split:
        rows = np.flatnonzero(np.isin(members[self.rows], (a, b)))
        sides = (members[self.rows[rows]] == np.array([[a], [b]])).astype(np.float32)
        if sides.sum(axis=1).min() < FEWEST_HOLDERS:
            return Split(a, b, 0.0, 0.0)
        new, shares, counts, folds = self.new[rows], self.shares[rows], self.counts[rows], self.folds[rows]
        gains = np.zeros(len(rows))
        for fold in np.unique(folds):
            out = folds == fold
            trained = sides * ~out
            seen, union = trained @ new, np.ones(new.shape[1], np.float32)
            for _ in range(4):
                due = (trained * counts / (shares @ union)) @ shares
                union = (seen.sum(axis=0) + 0.5) / (due.sum(axis=0) + 0.5)
            # The sides share out what they have together, so that neither gains from where the union was cautious.
            apart = _few_ratios(seen.astype(np.float64), seen.sum(axis=0) * (due + 1e-12) / (due + 1e-12).sum(axis=0))
            scale = (shares[out] @ (union * apart).T) / (shares[out] @ union)[:, None]
            either = new[out] @ np.log(apart).T - counts[out, None] * np.log(scale)
            gains[out] = (either * sides.T[out]).sum(axis=1)
        z = gains.mean() / (gains.std() / len(rows) ** 0.5 + 1e-9)
        return Split(a, b, round(float(gains.mean()), 4), round(float(z), 2))


def _few_ratios(seen: Floats, due: Floats) -> Floats:
    """Two sides' ratios of seen to due, each as far as it is likely to differ from 1. Most categories do not.

    That is the posterior mean under a mixture of 1 and a gamma distribution, whose weight is estimated too.
    """
    evidence = special.gammaln(seen + PRIOR) - special.gammaln(PRIOR) + PRIOR * np.log(PRIOR)
    evidence = (evidence - (seen + PRIOR) * np.log(due + PRIOR) + due).sum(axis=0)
    share = 0.1
    for _ in range(20):
        differs = special.expit(evidence + special.logit(share))
        share = (differs.sum() + 1) / (len(differs) + 10)
    return np.asarray(1 + differs * ((seen + PRIOR) / (due + PRIOR) - 1))


def _pruned(
    clusters: Integers, weights: Floats, alike: Floats, test: _HeldOut, least: float
) -> tuple[Integers, list[Split]]:
    """Give up one cluster at a time, until each is large enough and differs from every other.

    Of two that do not differ, the smaller joins the larger if their companions go together, and is dropped otherwise.
    """
    clusters = clusters.copy()
    while len(kept := np.unique(clusters[clusters != NONE]).tolist()) > 1:
        members = _assigned(weights, clusters)
        sizes = {cluster: (members == cluster).sum() for cluster in kept}
        pairs = list(combinations(sorted(kept, key=sizes.__getitem__), 2))
        weak = [pair for pair in pairs if sizes[pair[0]] < least]
        if not weak:
            splits = [test.split(members, a, b) for a, b in pairs]
            weak = [(split.a, split.b) for split in splits if not split.holds]
            if not weak:
                return clusters, splits
        closeness = {(a, b): alike[clusters == a][:, clusters == b].mean() for a, b in weak}
        a, b = max(weak, key=closeness.__getitem__)
        if closeness[a, b] > 0:
            clusters[clusters == a] = b
        else:
            clusters[clusters == min((a for a, _ in weak), key=sizes.__getitem__)] = NONE
    return np.full(len(clusters), NONE), []
