"""The tests within matched sets, against statsmodels, SciPy and simulation."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import survdiff
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.multitest import multipletests

from comorbase.udf import stratified
from comorbase.udf.matched_sets import BEFORE, Events, compare
from comorbase.udf.multiple_testing import benjamini_hochberg

ARMS = (1, 3, 10)
ARM = np.repeat([0, 1, 2], ARMS)
CONTRASTS = [(0, 1), (0, 2), (1, 2)]


def events(happened, day):
    person, outcome = np.nonzero(happened)
    return Events(person, outcome, np.broadcast_to(day, happened.shape)[person, outcome].astype(np.int64))


def test_risk_ratios_and_p_values_equal_statsmodels():
    rng, sets = np.random.default_rng(1), 1500
    arm = np.tile(ARM, sets)
    case = rng.random(arm.size) < np.repeat(rng.uniform(0.1, 0.5, sets), 14) * np.array([1.15, 1.05, 1])[arm]
    had = rng.random(arm.size) < 0.2
    found = compare(ARMS, CONTRASTS, events((case | had)[:, None], np.where(had, BEFORE, 0)[:, None]), 1, None, sets)
    for test, pair in enumerate(CONTRASTS):
        cells = [[((arm == a) & ~had & (case == c)).reshape(sets, 14).sum(1) for c in (True, False)] for a in pair]
        tables = np.array(cells, dtype=float)
        oracle = StratifiedTable(tables[:, :, (tables.sum(1) > 0).all(0)])
        assert found["ratio"][test] == pytest.approx(oracle.riskratio_pooled)
        assert found["p_value"][test] == pytest.approx(oracle.test_null_odds().pvalue, rel=1e-6)


def test_hazard_ratios_equal_a_stratified_cox_model():
    rng, sets = np.random.default_rng(2), 700
    arm, stratum = np.tile(ARM, sets), np.repeat(np.arange(sets), 14)
    day = (rng.exponential(20, arm.size) / np.array([1.2, 1.1, 1])[arm]).astype(np.int64)
    day[rng.random(arm.size) < 0.1] = BEFORE
    last = rng.integers(0, 60, arm.size)
    found = compare(ARMS, CONTRASTS, events(np.ones((arm.size, 1), bool), day[:, None]), 1, last, sets)
    for test, (a, b) in enumerate(CONTRASTS):
        rows = np.isin(arm, (a, b)) & (day >= 0)
        time, status, exposed = np.minimum(day, last)[rows] + 1, (day <= last)[rows] * 1, (arm == a)[rows] * 1.0
        cox = PHReg(time, exposed[:, None], status, strata=stratum[rows], ties="efron").fit()
        ours = [found[name][test] for name in ("ratio", "lower", "upper")]
        assert ours == pytest.approx(np.exp([cox.params[0], *cox.conf_int()[0]]), rel=1e-5)
    rows = (arm > 0) & (day >= 0)
    both = np.intersect1d(stratum[rows & (arm == 1)], stratum[rows & (arm == 2)])
    rows &= np.isin(stratum, both)
    _, p = survdiff(np.minimum(day, last)[rows], (day <= last)[rows] * 1, arm[rows], strata=stratum[rows])
    assert found["p_value"][2] == pytest.approx(p, rel=1e-6)


def test_sparse_tables_get_the_exact_mid_p():
    rng = np.random.default_rng(3)
    for _ in range(100):
        exposed, unexposed = rng.integers(1, 30, (2, 4))
        cases, repeats = rng.integers(1, exposed + unexposed), rng.integers(1, 3, 4)
        seen = rng.integers(np.maximum(0, cases - unexposed), np.minimum(exposed, cases) + 1)
        mass = np.ones(1)
        for e, u, c in np.repeat(np.column_stack([exposed, unexposed, cases]), repeats, axis=0):
            mass = np.convolve(mass, stats.hypergeom.pmf(np.arange(e + 1), e + u, c, e))
        k = seen @ repeats
        (p,) = stratified.matched_p_values(
            np.array([0, 4]), np.column_stack([exposed, unexposed, cases, repeats]), seen
        )
        assert p == pytest.approx(min(1, 2 * min(mass[:k].sum(), mass[k + 1 :].sum()) + mass[k]), rel=1e-8)


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("risk", [0.003, 0.03, 0.3])
def test_unrelated_outcomes_keep_the_nominal_error_rate(risk, timed):
    rng, sets, outcomes = np.random.default_rng(4), 200, 1500
    frailty = np.repeat(rng.uniform(0.1, 1.9, sets), 14)[:, None]
    happened = rng.random((sets * 14, outcomes)) < risk * frailty
    last = rng.integers(0, np.tile(np.array([60, 90, 120])[ARM], sets)) if timed else None
    day = rng.integers(0, 50, happened.shape) if timed else 0
    found = compare(ARMS, CONTRASTS, events(happened, day), outcomes, last, sets)
    assert np.mean(found["p_value"] < 0.05) < 0.062
    assert np.mean(found["p_value"] < 0.005) < 0.009
    if risk > 0.01:
        assert np.mean(found["p_value"] < 0.05) > 0.038
        assert 0.93 < 1 - np.mean((found["lower"] > 1) | (found["upper"] < 1)) < 0.97


def test_an_arm_with_no_case_has_a_p_value_but_no_limits():
    happened = (np.tile(ARM, 6) == 0)[:, None] & np.array([True, False])
    found = compare(ARMS, [(0, 1)], events(happened, 0), 2, None, 6)
    assert found["ratio"][0] == np.inf and np.isnan(found["lower"]).all()
    assert found["p_value"] == pytest.approx([0.25**6, np.nan], nan_ok=True)


def test_benjamini_hochberg_equals_statsmodels():
    p = np.random.default_rng(5).random(200) ** 4
    assert benjamini_hochberg([*p, np.nan]) == pytest.approx(
        [*multipletests(p, method="fdr_bh")[1], np.nan], nan_ok=True
    )
    padded = multipletests([*p, *[1] * 50], method="fdr_bh")[1][:200]
    assert benjamini_hochberg(p, tests=250) == pytest.approx(padded)
