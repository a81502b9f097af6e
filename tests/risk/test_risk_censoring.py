"""Censoring weights on arrays: against lifelines, and against a known truth."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import KaplanMeierFitter

from comorbase.udf.censoring import censoring_weights


@given(st.lists(st.tuples(st.integers(1, 6), st.sampled_from(["event", "death", "left"])), max_size=30))
def test_the_weighted_share_of_events_is_aalen_and_johansens_with_ties(rows):
    days, ends = map(np.array, zip(*rows, (7, "stayed"), strict=True))
    weights, _ = censoring_weights(days, ends == "left", np.zeros(len(days)))
    curve = KaplanMeierFitter().fit(days, np.isin(ends, ["event", "death"]))
    theirs = sum(curve.predict(day - 1) / (days >= day).sum() for day in days[ends == "event"])
    assert np.average(ends == "event", weights=weights) == pytest.approx(theirs, abs=1e-3)
    assert weights.sum() == pytest.approx(len(days), rel=1e-3)


def test_strata_of_who_leaves_remove_the_bias_that_one_curve_keeps():
    random = np.random.default_rng(0)
    frailty = random.normal(size=100_000)
    event, left = np.ceil(random.exponential([8000 * np.exp(-frailty), 2200 * np.exp(-0.6 * frailty)]))
    days, censored = np.minimum(np.minimum(event, left), 1826).astype(int), left < np.minimum(event, 1826)
    label, truth = (event <= 1826) & ~censored, (event <= 1826).mean()
    one, several = (censoring_weights(days, censored, score)[0] for score in (0 * frailty, frailty))
    assert np.average(label, weights=one) < 0.92 * truth
    assert np.average(label, weights=several) == pytest.approx(truth, rel=0.03)


def test_where_everyone_leaves_the_chance_of_staying_is_zero():
    assert censoring_weights(np.array([3, 5, 9]), np.array([True, False, True]), np.arange(3.0))[1] == 0
