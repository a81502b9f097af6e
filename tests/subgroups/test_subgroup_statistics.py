"""The consensus index and the contrasts, against the paper's formulas, statsmodels, SciPy and lifelines."""

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from scipy.stats import mannwhitneyu
from statsmodels.stats.contingency_tables import Table2x2

from comorbase.udf import consensus
from comorbase.udf.contrasts import mann_whitney, odds_ratios
from comorbase.udf.group_hazards import group_hazards


def subsamples(labels, faithfulness, count, rng):
    """Halves in which a person keeps their label with their cluster's chance, and else gets any, or is an outlier."""
    shape = (count, len(labels))
    resampled = np.where(rng.random(shape) < faithfulness[labels], labels, rng.integers(-1, labels.max() + 1, shape))
    return np.where(rng.permuted(np.tile(np.arange(len(labels)) % 2, (count, 1)), axis=1), resampled, -2)


def consensus_matrix(resampled):
    """Equations 1 to 3 of the paper. NaN on the diagonal and for pairs that were never drawn together."""
    same = sum((row[:, None] == row) & (row >= 0) for row in resampled)
    drawn = sum(np.outer(row > -2, row > -2) for row in resampled) * (1 - np.eye(resampled.shape[1]))
    return same / np.where(drawn > 0, drawn, np.nan)


def index_of(matrix, members):
    return np.nanmean(matrix[members][:, members])


@pytest.mark.parametrize(("persons", "count"), [(60, 3), (200, 100), (1100, 6), (50, 300)])
def test_the_index_is_the_papers_formula(persons, count):
    rng = np.random.default_rng(persons)
    labels = rng.integers(-1, 3, persons)
    resampled = subsamples(labels, np.array([0.9, 0.6, 0.8, 0.5]), count, rng)
    matrix = consensus_matrix(resampled)
    tests = consensus.consensus_tests(labels, resampled, 99, 0.05, rng)
    assert [test.consensus for test in tests] == pytest.approx([index_of(matrix, labels == k) for k in range(3)])
    assert tests[0].expected_consensus == pytest.approx(np.nanmean(matrix))


def test_decisions_agree_with_five_thousand_literal_permutations():
    kinds = set()
    for seed, sizes, faithfulness, count in [
        (0, [40, 30, 20, 20, 10, 30], [0.95, 0.0, 0.9, 0.05, 0.0, 0.5, 0], 40),
        (1, [110, 20, 20], [0.6, 0.0, 0.8, 0], 5),
        (2, [100, 30, 20], [0.0, 0.0, 0.0, 0], 20),
    ]:
        rng = np.random.default_rng(seed)
        labels = np.repeat(np.arange(len(sizes)), sizes)
        resampled = subsamples(labels, np.array(faithfulness), count, rng)
        matrix = consensus_matrix(resampled)
        permuted = rng.permuted(np.tile(labels, (5000, 1)), axis=1)
        for k, test in enumerate(consensus.consensus_tests(labels, resampled, 5000, 0.001, rng)):
            chosen = (permuted == k).astype(float)
            null = ((chosen @ np.nan_to_num(matrix)) * chosen).sum(1) / ((chosen @ ~np.isnan(matrix)) * chosen).sum(1)
            reached = (null >= index_of(matrix, labels == k) - 1e-12).sum()
            assert (test.p_value < 0.001) == ((reached + 1) / 5001 < 0.001)
            kinds.add((test.p_value_kind, test.p_value < 0.001))
    assert kinds == {("upper bound", True), ("lower bound", False), ("permutations", True), ("permutations", False)}


@pytest.mark.parametrize("size", [6, 15, 60, 110])
def test_the_bounds_hold_at_every_level(size):
    rng = np.random.default_rng(size)
    resampled = subsamples(rng.choice(3, 120, p=[0.7, 0.2, 0.1]), np.array([0.9, 0.5, 0.9]), 12, rng).astype(np.int16)
    matrix = consensus_matrix(resampled)
    null = np.array([index_of(matrix, rng.choice(120, size, replace=False)) for _ in range(2000)])
    for index in np.quantile(null, [0.02, 0.2, 0.5, 0.8, 0.98, 0.999]):
        low, high = consensus._bounds(consensus._sums(resampled), size, index)
        assert low - 0.02 <= (null >= index - 1e-12).mean() <= high + 0.002


def test_a_cluster_of_everyone_has_no_test_and_one_of_one_person_fails():
    resampled, rng = np.zeros((4, 50), np.int16), np.random.default_rng(0)
    [test] = consensus.consensus_tests(np.zeros(50, int), resampled, 5000, 0.001, rng)
    assert test.consensus == 1 and np.isnan(test.p_value)
    tests = consensus.consensus_tests((np.arange(50) == 0).astype(int), resampled, 5000, 0.001, rng)
    assert [test.p_value for test in tests] == [1, 1]
    assert consensus.consensus_tests(np.full(50, -1), resampled, 5000, 0.001, rng) == []


def test_odds_ratios_are_those_of_statsmodels_also_with_empty_cells():
    rng = np.random.default_rng(0)
    tables = rng.integers(1, 300, (60, 4)) * (rng.random((60, 4)) > 0.15)
    ours = pd.DataFrame(odds_ratios(*tables.T))
    for cells, row in zip(tables, ours.itertuples(), strict=True):
        table = Table2x2(cells.reshape(2, 2))
        assert row.log10_odds_ratio == pytest.approx(np.log10(table.oddsratio))
        assert (row.lower, row.upper) == pytest.approx(np.log10(table.oddsratio_confint()))
        assert row.p_value == pytest.approx(table.oddsratio_pvalue(), rel=1e-9)


def test_mann_whitney_with_every_value_tied_finds_nothing():
    assert mann_whitney([200], [20], [20], [40**3 - 40]) == {"effect_size": [0.5], "p_value": [1.0]}
    assert mannwhitneyu([1] * 20, [1] * 20).statistic == 200


@pytest.fixture
def followed():
    rng = np.random.default_rng(0)
    t = pd.DataFrame({"cluster": rng.choice([-1, 0, 1], 3000, p=[0.5, 0.3, 0.2]), "sex": rng.choice(["F", "M"], 3000)})
    t["age"] = rng.integers(40, 70, 3000) + 15 * (t.cluster == 1)
    life = rng.exponential(2000 / np.exp(0.06 * (t.age - 60) + 0.7 * (t.cluster == -1)))
    return t.assign(days=np.minimum(life, 1500).round(), event=life < 1500)


def test_cox_ratios_are_those_of_lifelines_and_remove_the_effect_of_age(followed):
    ours = group_hazards(followed)[0].set_index("cluster")
    design = followed.assign(a=followed.cluster == -1, b=followed.cluster == 1, sex=followed.sex == "M")
    direct = CoxPHFitter().fit(design.drop(columns="cluster"), "days", "event").summary
    assert list(ours.hazard_ratio) == pytest.approx([direct["exp(coef)"]["a"], 1, direct["exp(coef)"]["b"]], rel=1e-4)
    assert ours.lower[1] < 1 < ours.upper[1] and ours.lower[-1] < np.exp(0.7) < ours.upper[-1]
    assert set(ours.reference) == {0} and set(ours.adjusted_for) == {"age, sex"}


def test_cox_ratios_with_no_deaths_in_a_cluster_one_sex_and_no_ages(followed):
    t = followed.assign(sex="M", age=np.nan, event=followed.event & (followed.cluster != 0))
    ours = group_hazards(t)[0].set_index("cluster")
    assert ours.hazard_ratio[0] == 0 and ours.hazard_ratio[1] == 1 and ours.hazard_ratio[-1] > 0
    assert set(ours.adjusted_for) == {"nothing"}
    assert group_hazards(t.assign(event=False))[0].hazard_ratio.isna().all()


def test_crossing_hazards_get_a_ratio_for_each_period_and_no_single_one():
    rng = np.random.default_rng(0)
    t = pd.DataFrame({"cluster": np.repeat([0, 1, 2], [3000, 2000, 1000]), "sex": "F", "age": 60})
    used = rng.exponential(1000, len(t))  # cluster 1 has twice the hazard for a year, and then a third of it
    life = np.where(t.cluster == 1, np.where(used < 730, used / 2, 365 + 3 * (used - 730)), used)
    ours, periods = group_hazards(t.assign(days=np.minimum(life, 3000).round(), event=life < 3000))
    assert ours.status.tolist() == ["reference", "not proportional", "estimated"]
    assert ours.loc[1, ["hazard_ratio", "p_value"]].isna().all() and ours.lower[2] < 1 < ours.upper[2]
    assert set(periods.cluster) == {1} and periods.deaths.sum() == ours.deaths[1]
    assert periods.hazard_ratio.iloc[[0, -1]].tolist() == pytest.approx([2, 1 / 3], rel=0.15)
