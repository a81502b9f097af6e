"""The model layer, on arrays."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
import xgboost
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from threadpoolctl import threadpool_limits

from comorbase.udf import boosting, logistic, training
from comorbase.udf.calibration import logistic_line, recalibrate
from comorbase.udf.forest import Forest, plain, trees_of
from comorbase.udf.metrics import auc
from comorbase.udf.ranges import Extremes
from comorbase.udf.risk_model import Sample
from comorbase.udf.tree_shap import shap_values
from comorbase.udf.trees import Ensemble


def draw(size, seed):
    random = np.random.default_rng(seed)
    values = random.normal(size=(size, 6)).astype(np.float32)
    values[:, 4:] = values[:, 4:] > 0.5
    risk = expit(-3.5 + values[:, 0] - 0.5 * values[:, 1] + 0.8 * values[:, 4] * (values[:, 2] > 0))
    values[random.random(size) < 0.3, 1] = np.nan
    return Sample.whole(values, (random.random(size) < risk).astype(np.int8)), risk


@pytest.mark.parametrize("depth", [1, 3, 6])
def test_shap_values_equal_xgboosts(depth):
    sample, _ = draw(5000, 1)
    data = xgboost.DMatrix(sample.matrix, sample.labels, nthread=1)
    settings = {"objective": "binary:logistic", "max_depth": depth, "subsample": 0.7, "gamma": 0.5, "nthread": 1}
    booster = xgboost.train(settings, data, 25)
    ours = shap_values(json.loads(booster.save_raw("json")), sample.matrix)
    np.testing.assert_allclose(ours, booster.predict(data, pred_contribs=True)[:, :-1], atol=1e-5)


def test_trees_with_no_split_explain_nothing():
    sample, _ = draw(200, 1)
    booster = xgboost.train({"gamma": 1e9, "nthread": 1}, xgboost.DMatrix(sample.matrix, sample.labels), 3)
    assert not shap_values(json.loads(booster.save_raw("json")), sample.matrix).any()


def test_undersampling_keeps_every_event_and_as_many_others():
    sample, _ = draw(3000, 2)
    smaller = sample.undersampled(1, np.random.default_rng(0))
    assert smaller.labels.sum() == sample.labels.sum() == len(set(smaller.rows)) / 2
    assert (sample.labels[smaller.rows] == smaller.labels).all()
    assert len(sample.undersampled(1000, np.random.default_rng(0)).rows) == 3000


RECIPE = training.Recipe([1], trials=2, restarts=3)


def cross_fitted(sample):
    others = (sample.labels == 0).sum()
    baseline = training.regression(sample, others, RECIPE)
    return training.cross_fit(sample, others, RECIPE, baseline).model, baseline[0].model


def test_undersampled_scores_become_risks_only_by_recalibration():
    (train, _), (validation, _), (test, truth) = draw(20_000, 3), draw(20_000, 4), draw(20_000, 5)
    model = training.as_in_paper(train, validation, RECIPE).model
    assert len(set(model.boosters)) == 3
    assert expit(model.scores(test.matrix)).mean() > 5 * truth.mean()
    assert model.risk(test.matrix).mean() == pytest.approx(truth.mean(), rel=0.08)


def test_trees_get_a_share_where_they_find_what_a_line_cannot():
    random = np.random.default_rng(0)
    values = random.normal(size=(12_000, 3)).astype(np.float32)
    truth = expit(-3 + values[:, 0] + 1.5 * (np.abs(values[:, 1]) > 1))
    sample = Sample.whole(values, (random.random(len(truth)) < truth).astype(np.int8))
    (model, baseline), test = cross_fitted(sample.pick(np.arange(6000))), sample.pick(np.arange(6000, 12_000))
    risk = model.risk(test.values())
    assert model.share >= 0.5
    assert auc(test.labels, risk) > auc(test.labels, baseline.risk(test.values())) + 0.03
    assert risk.mean() == pytest.approx(truth.mean(), rel=0.1)
    # SHAP values add up to the calibrated log-odds, less one base value.
    assert np.ptp(logit(risk.astype(float)) - np.mean(list(model.shap(test.values())), axis=0).sum(axis=1)) < 1e-3


def test_a_small_cohort_with_repeats_gets_no_worse_a_model_than_its_baseline():
    for seed in range(3):
        random = np.random.default_rng(seed)
        values = random.normal(size=(10_600, 15)).astype(np.float32)
        labels = (random.random(len(values)) < expit(-2.5 + 0.4 * values[:, 0])).astype(np.int8)
        persons = np.repeat(np.arange(600), 6)
        model, baseline = cross_fitted(Sample.whole(values[persons], labels[persons], persons=persons))
        ours, theirs = (auc(labels[600:], fitted.risk(values[600:])) for fitted in (model, baseline))
        assert ours > theirs - 0.01


def test_the_baseline_is_close_to_an_unpenalised_regression_and_ignores_a_mistyped_value():
    (train, _), (test, _) = draw(20_000, 3), draw(20_000, 5)

    def design(values):
        return sm.add_constant(np.c_[np.nan_to_num(values), np.isnan(values[:, 1])])

    theirs = sm.Logit(train.labels, design(train.matrix)).fit(disp=0).predict(design(test.matrix))
    train.matrix[np.argmax(train.labels), 0] = -1e9
    ours = training.regression(train, (train.labels == 0).sum(), RECIPE)[0].model.risk(test.matrix)
    assert auc(test.labels, ours) == pytest.approx(auc(test.labels, theirs), abs=0.005)
    assert np.corrcoef(logit(ours), logit(theirs))[0, 1] > 0.98
    assert ours.mean() == pytest.approx(theirs.mean(), rel=0.03)


def test_scores_out_of_fold_are_those_of_scikit_learn_fitted_without_the_fold():
    random = np.random.default_rng(0)
    flags = (random.random((3000, 8)) < 0.3).astype(np.float32)
    labels, weights = random.random(3000) < expit(-2 + flags @ random.normal(0, 0.5, 8)), random.uniform(1, 2, 3000)
    folds = np.arange(3000) % 5
    model, scores = logistic.fit(Sample.whole(flags, labels.astype(np.int8), weights), folds, least=10)
    judge = LogisticRegression(C=1 / model.parameters["penalty"])
    theirs = cross_val_predict(
        judge,
        2 * flags,
        labels,
        cv=PredefinedSplit(folds),
        method="decision_function",
        params={"sample_weight": weights},
    )
    assert np.ptp(scores - theirs) < 0.05


def test_many_flags_that_each_say_little_count_together():
    random = np.random.default_rng(0)
    flags = (random.random((12_000, 100)) < 0.05).astype(np.float32)
    labels = (random.random(12_000) < expit(-4 + 0.2 * flags.sum(axis=1))).astype(np.int8)
    model, _ = logistic.fit(Sample.whole(flags[:3000], labels[:3000]), np.arange(3000) % 5, least=10)
    assert auc(labels[3000:], model.scores(flags[3000:])[0]) > auc(labels[3000:], flags[3000:].sum(axis=1)) - 0.02


def leaves(tree, values, rows):
    if isinstance(tree, float):
        return [rows]
    feature, cut, missing_left, left, right = tree
    goes_left = np.where(np.isnan(values[rows, feature]), missing_left, values[rows, feature] < np.float32(cut))
    return leaves(left, values, rows[goes_left]) + leaves(right, values, rows[~goes_left])


@pytest.mark.parametrize("seed", range(3))
def test_no_leaf_or_cut_tells_of_a_few_persons_however_many_instances_they_have(seed):
    each, _ = draw(150, seed)
    persons = np.repeat(np.arange(150), 12)
    values = each.matrix[persons]
    settings = {"max_depth": 6, "min_child_weight": 0.1, "trees": 20}
    booster = boosting.fit(Sample.whole(values, each.labels[persons], persons=persons), settings, least=10, seed=0)
    model = Ensemble(settings, [booster])
    trees = [plain(tree) for tree in trees_of(model.as_json()[0])]
    sizes = [len(set(persons[rows])) for tree in trees for rows in leaves(tree, values, np.arange(len(values)))]
    assert len(sizes) > 30 and min(sizes) >= 10
    assert not any(str(value) in json.dumps(trees) for value in each.matrix[:, :4].ravel())
    assert np.ptp(Forest(trees, 6).sum(values) - model.scores(values)[0]) < 1e-5


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(-50, 50)), min_size=1, max_size=60), st.integers(1, 4))
def test_enough_persons_reach_each_bound_of_a_range(rows, least):
    persons, values = np.array(rows).T
    [low], [high] = Extremes(values[:, None].astype(np.float32), persons).exact(least)
    if not np.isnan(low):
        assert len(set(persons[values < low])) < least <= len(set(persons[values <= low]))
        assert len(set(persons[values > high])) < least <= len(set(persons[values >= high]))
    assert len(set(persons)) < 2 * least - 1 or not np.isnan(low)


def test_the_calibration_line_equals_statsmodels():
    sample, risk = draw(5000, 6)
    x = 3 * logit(risk.astype(float)) + 10
    expected = sm.Logit(sample.labels, sm.add_constant(x)).fit(disp=0).params
    np.testing.assert_allclose(logistic_line(x, sample.labels), expected, rtol=1e-6)


def test_recalibration_survives_useless_and_perfect_scores():
    labels = np.repeat([0, 1], [90, 10])
    for useless in [np.zeros(100), -labels.astype(float)]:
        np.testing.assert_allclose(recalibrate(useless, labels).risk(useless), 0.1, atol=0.01)
    perfect = recalibrate(labels * 5.0, labels).risk(labels * 5.0)
    np.testing.assert_allclose(perfect[[0, -1]], [1 / 92, 11 / 12], rtol=1e-4)


def test_on_real_readmissions_the_model_is_calibrated_and_no_worse_than_the_baseline(shared):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "uci_readmission.py"))
    with threadpool_limits(1):
        found = example["evaluate"](shared / "uci_diabetes130" / "diabetic_data.csv.gz", trials=1, restarts=2)
    assert 0.63 < found["logistic"]["auc"] < 0.70
    assert found["full"]["auc_gain_upper"] > 0
    assert 0.9 < found["full"]["observed_expected"] < 1.1
    assert 0.85 < found["full"]["calibration_slope"] < 1.15
