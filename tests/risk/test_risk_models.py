"""The model layer, on arrays."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
import xgboost
from scipy.special import expit, logit
from threadpoolctl import threadpool_limits

from comorbase.udf import boosting, logistic
from comorbase.udf.calibration import logistic_line, recalibrate
from comorbase.udf.metrics import auc
from comorbase.udf.risk_model import Sample
from comorbase.udf.tree_shap import shap_values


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


def test_undersampled_scores_become_risks_only_by_recalibration():
    (train, _), (validation, _), (test, truth) = draw(20_000, 3), draw(20_000, 4), draw(20_000, 5)
    trials = boosting.search(train, validation, trials=3, ratio=1, seed=[1])
    model = boosting.fit(train, boosting.best(trials).parameters, restarts=3, ratio=1, seed=[1])
    assert len(set(model.boosters)) == 3
    assert model.risk(test.matrix).mean() > 5 * truth.mean()
    model.calibrate(validation)
    risk = model.risk(test.matrix)
    assert risk.mean() == pytest.approx(truth.mean(), rel=0.08)
    # SHAP values add up to the calibrated log-odds, less one base value.
    assert np.ptp(logit(risk.astype(float)) - np.mean(list(model.shap(test.matrix)), axis=0).sum(axis=1)) < 1e-3


def test_the_baseline_is_close_to_an_unpenalised_regression_and_ignores_a_mistyped_value():
    (train, _), (validation, _), (test, _) = draw(20_000, 3), draw(20_000, 4), draw(20_000, 5)

    def design(values):
        return sm.add_constant(np.c_[np.nan_to_num(values), np.isnan(values[:, 1])])

    theirs = sm.Logit(train.labels, design(train.matrix)).fit(disp=0).predict(design(test.matrix))
    train.matrix[np.argmax(train.labels), 0] = -1e9
    model = logistic.fit(train, validation, seed=[1])
    model.calibrate(validation)
    ours = model.risk(test.matrix)
    assert auc(test.labels, ours) == pytest.approx(auc(test.labels, theirs), abs=0.005)
    assert np.corrcoef(logit(ours), logit(theirs))[0, 1] > 0.98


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
    assert found["XGBoost"]["auc_gain_upper"] > 0
    assert found["XGBoost, not recalibrated"]["observed_expected"] < 0.3
    assert 0.9 < found["XGBoost"]["observed_expected"] < 1.1
    assert 0.85 < found["XGBoost"]["calibration_slope"] < 1.15
