"""The rate ratios against a count that goes day by day, and on registries with no true effect."""

import numpy as np
import pandas as pd
import pytest
from benchmarks.trajectories_null import findings, registry
from scipy import stats

from comorbase.udf import histories, pairs, succession


def test_sums_equal_a_count_day_by_day():
    rng, size, count, window, turn = np.random.default_rng(0), 400, 4, 90, 350
    first = np.where(rng.random((size, count + 2)) < 0.6, rng.integers(0, 70, (size, count + 2)) * 10, 10**6)
    sex, born = rng.integers(0, 2, size), rng.integers(-1900, -1400, size)
    periods = [
        (p, sex[p], born[p], a, b) for p in range(size) for a, b in ([(50, 700)] if p % 3 else [(0, 199), (300, 640)])
    ]
    first[:, count] = 10**6
    person, key = np.nonzero(first < 10**6)
    columns = (column.astype(np.int32) for column in (person, key, first[person, key], 0 * key - 1))
    held = histories.narrowed(histories.first_records(size, *columns, np.arange(count + 2).repeat(2)), count + 1)
    found = succession.sums(held, np.array(periods), count, window, np.array([turn]), threads=2)

    who, day = np.concatenate([[np.full(b - a + 1, p), np.arange(a, b + 1)] for p, _, _, a, b in periods], axis=1)
    since = day[:, None] - first[who]
    recent, older = (since > 0) & (since <= window), since > window
    levels = succession.RECENT[recent.sum(1)], succession.OLDER[older.sum(1)]
    coarse = pairs.strata(sex[who], (day - born[who] >= 5 * 365.25) * 1, (day >= turn) * 1)
    for stratum, sums in zip((pairs.strata(coarse, *levels), coarse), found, strict=True):
        for a, b in np.argwhere(~np.eye(count, dtype=bool)):
            arms = recent[:, a] & (since[:, b] <= 0), (since[:, a] <= 0) & (since[:, b] <= 0)
            t1, t0 = (np.bincount(stratum, arm) for arm in arms)
            d1, d0 = (np.bincount(stratum, arm & (since[:, b] == 0)) for arm in arms)
            t = np.maximum(t1 + t0, 1)
            expected = [d1.sum(), (d1 * t0 / t).sum(), (d0 * t1 / t).sum(), ((d1 + d0) * t1 * t0 / t**2).sum()]
            assert sums[a, b] == pytest.approx(expected) and d1.sum() > 5


def test_cutting_a_period_of_centuries_in_two_changes_no_sum():
    person, key, day = np.array([[0, 0, 10], [0, 1, 90_000], [1, 1, 80_000], [2, 0, 20]], np.int32).T.copy()
    held = histories.narrowed(histories.first_records(3, person, key, day, 0 * key - 1, np.arange(2).repeat(2)), 3)
    whole, cut = (
        succession.sums(
            held, np.array([(p, 0, -(10**6), *part) for p in range(3) for part in parts]), 2, 10**5, np.array([], int)
        )
        for parts in ([(0, 95_000)], [(0, 49_999), (50_000, 95_000)])
    )
    assert whole == pytest.approx(cut) and whole[1, 0, 1].all()


def test_the_ratio_and_its_limits_equal_statsmodels_in_one_stratum():
    from statsmodels.stats.rates import confint_poisson_2indep

    (d1, t1), (d0, t0), found = (31, 400.0), (90, 5200.0), np.zeros((2, 2, 3, 4))
    t = t1 + t0
    found[:, 0, 1] = d1, d1 * t0 / t, d0 * t1 / t, (d1 + d0) * t1 * t0 / t**2
    row = succession.judged(found, ~np.eye(2, 3, dtype=bool), 10, 1)
    assert [row["lower"][0], row["upper"][0]] == pytest.approx(
        confint_poisson_2indep(d1, t1, d0, t0, method="wald-log")
    )
    assert not row["directed"][0], "nothing is known of the reverse order"


@pytest.mark.parametrize(("trials", "chance"), [(30, 0.01), (300, 0.02), (40, 0.3), (5000, 0.1)])
def test_tails_are_never_much_below_the_exact_mid_p(trials, chance):
    exact = stats.binom(trials, chance)
    counts = np.arange(exact.ppf(1e-8), exact.isf(1e-8) + 1)
    few, many = pairs.tails(counts, exact.mean(), exact.var(), 1)
    for ours, tail in ((few, exact.cdf(counts - 1)), (many, exact.sf(counts))):
        mid = tail + exact.pmf(counts) / 2
        assert (ours / mid)[mid < 0.05].min(initial=1) > 0.9


@pytest.mark.parametrize("seed", range(4))
def test_frailty_and_uneven_visits_make_no_findings(seed):
    ordered, together = findings(registry(12_000, 40, seed, one_code=seed % 2 == 1))
    assert together.age_sex_odds_ratio.median() > 2 and ordered.age_sex_ratio.median() > 1.5 and len(ordered) > 1400
    assert ordered.rate_ratio.median() == pytest.approx(1, abs=0.03)
    assert 0.9 < ((ordered.lower < 1) & (ordered.upper > 1)).mean() < 0.97
    assert together.adjusted_odds_ratio.median() == pytest.approx(1, abs=0.03)
    assert min(ordered.q_value.min(), together.q_value.min()) > 0.05 and not ordered.directed.any()


def test_stays_with_far_more_codes_than_others_make_no_pair_go_together():
    together = findings(registry(8000, 40, 0, one_code=True, admitted=0.1))[1]
    assert together.adjusted_odds_ratio.median() == pytest.approx(1, abs=0.03) and together.q_value.min() > 0.05
    assert 0.9 < ((together.adjusted_lower < 1) & (together.adjusted_upper > 1)).mean() < 0.98


def test_a_common_cause_gives_no_direction_though_some_codes_are_recorded_far_more_often():
    ordered, together = findings(registry(20_000, 60, 5, families=6))
    found = together[together.q_value < 0.05]
    by_sign = 2 * stats.binom.cdf(np.minimum(found.a_first, found.b_first), found.a_first + found.b_first, 0.5)
    assert (by_sign < 0.001).sum() > 50, "a sign test would give these a direction"
    assert (ordered.q_value < 0.05).sum() > 200 and not ordered.directed.any()


def test_a_true_ratio_is_estimated_without_shrinking():
    """In the five years after A, a visit is three times as likely to record B."""
    made, rng = registry(60_000, 20, 6), np.random.default_rng(6)
    visits, diagnoses = made.visits.assign(visit=made.visits.index), made.diagnoses
    common = diagnoses.key.mode()[0]
    since = visits.day - visits.person.map(diagnoses[diagnoses.key == common].groupby("person").day.min())
    chance = np.where(since.between(1, 1826), 0.015, 0.005)
    made.diagnoses = pd.concat([diagnoses, visits[rng.random(len(visits)) < chance].assign(key=20)])
    ordered = findings(made)[0].set_index(["a", "b"])
    assert ordered.lower[common, 20] < 3 < ordered.upper[common, 20] < 3.6
    assert ordered.index[ordered.directed].tolist() == [(common, 20)]
