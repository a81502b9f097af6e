"""Matching obeys its rules on any input, and leaves out only those who cannot be matched."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from comorbase.udf.matching import UNMATCHED, match

persons = st.lists(st.tuples(st.sampled_from([0, 1, 1, 2, 2, 2]), st.integers(0, 1), st.integers(-4, 8)), max_size=60)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(persons, st.integers(1, 2), st.integers(1, 3), st.integers(0, 3), st.integers(0, 9))
def test_sets_obey_the_rules_and_nobody_matchable_is_left(rows, larger, controls, caliper, seed):
    group, stratum, age = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    sets = match(group, stratum, age, [larger, controls], caliper, np.random.default_rng(seed))
    for anchor in np.flatnonzero(group == 0):
        near = (stratum == stratum[anchor]) & (abs(age - age[anchor]) <= caliper)
        if sets[anchor] == UNMATCHED:
            free = np.bincount(group[near & (sets == UNMATCHED)], minlength=3)
            assert free[1] < larger or free[2] < controls
        else:
            members = sets == sets[anchor]
            assert np.bincount(group[members]).tolist() == [1, larger, controls]
            assert near[members].all()
    assert set(sets) - {UNMATCHED} == set(range((sets[group == 0] != UNMATCHED).sum()))


def test_equally_near_persons_are_drawn_evenly():
    group, age = np.array([0, 1, 1, 1, 1, 1]), np.array([50, 49, 49, 51, 51, 52])
    taken = sum(match(group, group * 0, age, [1], 2, np.random.default_rng(seed)) == 0 for seed in range(800))
    assert all(160 < times < 240 for times in taken[1:5])
    assert taken[5] == 0
