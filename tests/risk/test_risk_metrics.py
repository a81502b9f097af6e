"""The metrics and their limits, against scikit-learn and a literal bootstrap."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score, brier_score_loss, confusion_matrix, roc_auc_score

from comorbase.analyses.risk import charts
from comorbase.udf import metrics


def clustered(persons, seed):
    """Four instances for each person, whose labels go together."""
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(persons), 4)
    risks = expit(random.normal(-2, 1, persons)[person] + random.normal(0, 0.1, len(person)))
    return (random.random(persons)[person] < risks).astype(int), risks, person


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(1, 9), st.integers(0, 5)), max_size=40), st.integers(0, 99))
def test_weighted_statistics_equal_scikit_learns_with_ties(rows, seed):
    labels, tenths, persons = np.array([*rows, (0, 3, 0), (1, 3, 5)]).T
    risks, weights = tenths / 10, np.random.default_rng(seed).integers(1, 4, size=(6, 1))
    counts = np.r_[np.random.default_rng(seed).choice([0, 1, 1.25], len(rows)), 1, 1]
    ours, each = metrics.Performance(labels, risks, persons, counts)(weights), weights[persons, 0] * counts
    assert metrics.auc(labels, risks, counts) == pytest.approx(roc_auc_score(labels, risks, sample_weight=counts))
    assert ours["auc"][0] == pytest.approx(roc_auc_score(labels, risks, sample_weight=each))
    assert ours["pr_auc"][0] == pytest.approx(average_precision_score(labels, risks, sample_weight=each))
    assert ours["brier"][0] == pytest.approx(brier_score_loss(labels, risks, sample_weight=each))
    cells = metrics.Confusions(labels, risks, persons, counts, np.zeros_like(labels), np.array([0.3, 0.55]))(weights)
    tn, fp, fn, tp = confusion_matrix(labels, risks >= 0.3, sample_weight=each).ravel()
    assert list(cells[:, 0, 0, 0]) == [tp, fp, fn, tn]


def test_limits_equal_those_of_a_literal_bootstrap_of_persons():
    labels, risks, persons = clustered(600, 1)
    found = metrics.performance(labels, {"m": risks}, persons, baseline="m", resamples=100, seed=7)["m"]
    literal = []
    for counts in np.hstack(list(metrics.resample_weights(600, 100, 7))).T:
        assert counts.sum() == 600
        y, p = (np.repeat(values, counts[persons]) for values in (labels, risks))
        slope = sm.Logit(y, sm.add_constant(logit(p))).fit(disp=0).params[1]
        literal.append([roc_auc_score(y, p), y.sum() / p.sum(), slope])
    ordered = np.sort(literal, axis=0)
    for column, (name, slack) in enumerate({"auc": 1e-9, "observed_expected": 1e-9, "calibration_slope": 0.04}.items()):
        assert [found[f"{name}_lower"], found[f"{name}_upper"]] == pytest.approx(ordered[[2, 97], column], abs=slack)


def test_limits_cover_the_truth_when_a_persons_instances_go_together():
    covered = []
    for seed in range(100):
        labels, risks, persons = clustered(500, seed)
        found = metrics.performance(labels, {"m": risks}, persons, baseline="m", resamples=200, seed=seed)["m"]
        covered.append(
            [found[f"{n}_lower"] < 1 < found[f"{n}_upper"] for n in ("observed_expected", "calibration_slope")]
        )
    assert (np.mean(covered, axis=0) >= 0.88).all()


def test_three_missed_events_in_a_small_group_are_not_certain_bias():
    cells = np.array([[50, 0], [100, 5], [50, 3], [800, 40]], float)[:, :, None, None].repeat(1000, axis=3)
    lower, upper = metrics.ratio_limits(cells, 0, 1)["true_positive_rate"][:, 1, 0]
    assert lower < 0.1 and upper > 0.8


def test_the_fairness_chart_draws_ratios_of_zero_and_undefined_ones():
    rows = pd.DataFrame(
        {"metric": list("abc"), "ratio": [0, np.nan, 1.1], "lower": [0, np.nan, 1], "upper": [26, np.nan, 1.2]}
    )
    rows = rows.assign(attribute="sex", group_name="F", reference_group="M", epsilon=0.8, verdict="inconclusive")
    chart = charts.fairness(rows)
    zero, undefined, plain = (trace.x[0] for trace in chart.data)
    assert 0 < zero < plain < undefined
    assert "not given" in chart.data[1].hovertext[0]
