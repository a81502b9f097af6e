"""The statistics of two arms, on arrays."""

import numpy as np
import pytest
from benchmarks.effects_truth import covered
from scipy import sparse

from comorbase.udf import cox, propensity, two_arms
from comorbase.udf.risk_difference import risks
from comorbase.udf.survival import cumulative_incidence


def test_limits_of_weighted_ratios_and_risk_differences_cover_the_truth():
    ratio, difference = np.mean([covered(seed, 600) for seed in range(250)], axis=0)
    assert 0.92 <= ratio <= 0.98 and 0.92 <= difference <= 0.98


def test_weighted_risks_equal_r():
    """survfit(Surv(days, factor(status)) ~ exposed, weights = weights, id = row) on day 10."""
    rng = np.random.default_rng(1)
    days, status, exposed = rng.integers(0, 30, 400), rng.integers(0, 3, 400), np.arange(400) < 150
    columns = (days, status, exposed, rng.random(400) + 0.2, np.arange(400))
    found = risks(*columns, np.array([10, 40]))
    twice = risks(*(np.tile(column, 2) for column in columns), np.array([10]))
    assert twice["upper"] == pytest.approx(found["upper"])  # a person's second copy tells nothing new
    assert list(found["days"]) == [10]
    assert [found["risk_exposed"][0], found["risk_comparator"][0]] == pytest.approx([0.088850189, 0.12670732])
    assert (found["upper"] - found["difference"])[0] / 1.959964 == pytest.approx(
        np.hypot(0.022979894, 0.024938795), rel=1e-5
    )
    plain = risks(days, status, exposed, np.ones(400), np.arange(400), np.array([10]))
    assert plain["risk_exposed"] == pytest.approx(cumulative_incidence(days[:150], status[:150], at=[10])["incidence"])


def test_overlap_weights_balance_what_the_score_holds():
    rng = np.random.default_rng(2)
    x, flags = rng.standard_normal((4000, 2)), sparse.csr_array(rng.random((4000, 5)) < 0.2, dtype=float)
    exposed = rng.random(4000) < 1 / (1 + np.exp(-x[:, 0] - flags.sum(axis=1) + 1))
    weights = propensity.overlap_weights(exposed, propensity.logits(exposed, x, flags))
    before, after = propensity.balance(exposed, np.c_[x, flags.toarray()], [np.ones(4000), weights])
    assert np.abs(before.difference).max() > 0.5 and np.abs(after.difference).max() < 0.01
    assert propensity.unbalanced(exposed, weights, before.difference).any()


def test_the_variance_allows_for_comparators_who_serve_in_many_sets():
    """Sixty comparators serve 200 sets. The model's own variance is then far too small."""
    rng, exposed, sets, z = np.random.default_rng(3), np.arange(600) % 3 == 0, np.arange(600) // 3, []
    for _ in range(300):
        first = rng.integers(0, 60, 200)
        person = np.c_[60 + np.arange(200), first, (first + rng.integers(1, 60, 200)) % 60].ravel()
        days = rng.exponential(1, 260)[person]
        fits = (cox.fit(days, days < 0.7, exposed, strata=sets, persons=p, check=False) for p in (None, person))
        z.append([fit.log_ratio[0] / fit.error[0] for fit in fits])
    naive, allowed = (np.abs(z) < 1.96).mean(axis=0)
    assert naive < 0.88 and 0.92 <= allowed <= 0.98


@pytest.mark.parametrize("matched", [True, False])
def test_a_scan_equals_one_fit_for_each_outcome(matched):
    rng = np.random.default_rng(4)
    exposed, sets, last_day = np.arange(900) % 3 == 0, np.arange(900) // 3, rng.integers(-1, 60, 900)
    x = np.c_[exposed, rng.random(900)]
    model = two_arms.Model(x, strata=sets) if matched else two_arms.Model(x[:, :1], weights=rng.random(900))
    outcome, entry = np.nonzero(rng.random((4, 900)) < [[0.3], [0.002], [0.1], [0.2]])
    day = np.where(rng.random(entry.size) < 0.2, two_arms.BEFORE, rng.integers(1, 70, entry.size))
    rows = two_arms.scan(model, model, np.arange(900), last_day, two_arms.Firsts(outcome, entry, day), 10, threads=2)
    assert [row["outcome"] for row in rows] == [0, 2, 3]
    for row in rows:
        first = np.full(900, 99)
        first[entry[outcome == row["outcome"]]] = day[outcome == row["outcome"]]
        days = np.minimum(first, last_day)
        kept = np.flatnonzero((days >= 0) & ((days[sets * 3] >= 0) | (not matched)))
        whole = model.take(kept).ratio(days[kept], (first <= last_day)[kept])
        assert [row[key] for key in whole] == pytest.approx(list(whole.values()))
        assert row["events_exposed"] + row["events_comparator"] == (first <= last_day)[kept].sum()


def test_an_infinite_ratio_has_the_log_rank_test():
    from lifelines.statistics import logrank_test

    days, exposed = np.arange(1, 61), np.arange(60) % 2 == 0
    row = two_arms.Model(exposed[:, None] * 1.0).ratio(days, exposed)
    assert row["hazard_ratio"] == np.inf
    assert row["p_value"] == pytest.approx(logrank_test(days[::2], days[1::2], [1] * 30, [0] * 30).p_value)


def test_one_event_of_little_weight_is_no_discovery():
    exposed, event, weights = np.arange(400) < 200, np.zeros(400, bool), np.full(400, 0.5)
    event[[0, 200, 201, 202]], weights[0] = True, 0.01
    model = two_arms.Model(exposed[:, None] * 1.0, weights=weights)
    assert cox.fit(np.ones(400), event, model.x, weights=weights).columns()["p_value"][0] < 1e-4
    assert model.ratio(np.ones(400), event)["p_value"] > 0.05


def test_bias_that_every_outcome_shares_is_no_discovery():
    log_ratio = np.log(np.r_[2, np.full(200, 1.05)]) + np.random.default_rng(5).normal(0, 0.01, 201)
    q = two_arms.q_values(np.exp(log_ratio), np.exp(log_ratio + 0.0196), cox.wald_p(log_ratio, 0.01))
    assert list(np.flatnonzero(q < 0.05)) == [0]
