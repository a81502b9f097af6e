from itertools import combinations

import numpy as np
import pytest
from phenotype_data import literal_loop
from scipy import sparse

from comorbase.udf.assignment import Candidates


def indexed(held, itemsets):
    padded = np.array([(*itemset, -1, -1, -1)[:4] for itemset in itemsets])
    return Candidates(sparse.csr_array(held), padded)


def takers_of(matrix, itemsets):
    return {
        itemset: np.flatnonzero(column).tolist() for itemset, column in zip(itemsets, matrix.toarray().T, strict=True)
    }


def test_dropping_a_weak_feature_frees_its_items_for_later_ones():
    held = np.array([[1, 1, 1], [0, 1, 1], [1, 0, 0]])
    itemsets = [(0, 1), (1, 2), (0,), (1,), (2,)]
    kept, features = indexed(held, itemsets).assign(2)
    assert takers_of(features, [itemsets[k] for k in kept]) == {(1, 2): [0, 1], (0,): [0, 2]}


@pytest.mark.parametrize("seed", range(12))
def test_one_walk_equals_the_literal_loop(seed):
    random = np.random.default_rng(seed)
    # Items 64 apart share a bit of the signature, so the exact check decides.
    items = [0, 1, 2, 3, 64, 65, 66, 128]
    held = np.zeros((120, 130), dtype=np.int8)
    held[:, items] = random.random((120, 8)) < random.uniform(0.1, 0.6, 8)
    itemsets = [tuple(random.permutation(s)) for size in (4, 3, 2, 1) for s in combinations(items, size)]
    if seed % 2:
        itemsets = [itemsets[place] for place in random.permutation(len(itemsets))]
    chosen = random.random(len(itemsets)) < 0.5
    min_support = int(random.integers(1, 9))
    baskets = [set(np.flatnonzero(row)) for row in held]
    candidates = indexed(held, itemsets)

    kept, features = candidates.assign(min_support, chosen)
    expected = literal_loop(baskets, [s for s, keep in zip(itemsets, chosen, strict=True) if keep], min_support)
    assert list(takers_of(features, [itemsets[k] for k in kept]).items()) == list(expected.items())

    holders = takers_of(candidates.holders(np.arange(len(itemsets))), itemsets)
    assert holders == {s: [p for p, basket in enumerate(baskets) if basket.issuperset(s)] for s in itemsets}


def test_nothing_is_assigned_when_no_candidate_has_enough_takers():
    kept, features = indexed(np.eye(3, dtype=np.int8), [(0, 1), (0,)]).assign(2)
    assert len(kept) == 0
    assert features.shape == (3, 0)
