"""The Cox routine against statsmodels, lifelines and figures from R's survival, and where no estimate exists."""

import numpy as np
import pandas as pd
import pytest

from comorbase.udf import cox

TERMS = ["exposed", "age"]


def simulated(size=600, seed=1):
    rng = np.random.default_rng(seed)
    t = pd.DataFrame({"exposed": rng.random(size) < 0.4, "age": rng.normal(60, 10, size)}).astype(float)
    t["exact"] = rng.exponential(30 / np.exp(0.6 * t.exposed + 0.03 * (t.age - 60)))
    t["event"] = rng.random(size) < 0.7
    t["days"] = np.ceil(t.exact)
    t["entry"] = np.floor(t.days * rng.random(size) * (rng.random(size) < 0.5))
    return t.assign(stratum=rng.integers(0, 7, size), cluster=rng.integers(0, 150, size), weight=rng.random(size) + 0.2)


def test_ties_strata_and_delayed_entry_equal_statsmodels():
    from statsmodels.duration.hazard_regression import PHReg

    t = simulated()
    ours = cox.fit(t.days, t.event, t[TERMS], strata=t.stratum, entry=t.entry).columns()
    theirs = PHReg(t.days, t[TERMS], t.event, entry=t.entry + 0.5, strata=t.stratum, ties="efron").fit()
    assert ours["hazard_ratio"] == pytest.approx(np.exp(theirs.params), rel=1e-6)
    assert np.c_[ours["lower"], ours["upper"]] == pytest.approx(np.exp(theirs.conf_int()), rel=1e-6)
    assert ours["p_value"] == pytest.approx(theirs.pvalues, rel=1e-4)


def test_weights_and_clusters_equal_lifelines():
    from lifelines import CoxPHFitter

    t = simulated(300)  # without ties, which lifelines' robust variance ignores
    ours = cox.fit(t.exact, t.event, t[TERMS], weights=t.weight, clusters=t.cluster).columns()
    columns = t[[*TERMS, "exact", "event", "weight", "cluster"]]
    theirs = CoxPHFitter().fit(columns, "exact", "event", weights_col="weight", cluster_col="cluster", robust=True)
    expected = theirs.summary[["exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%"]].to_numpy()
    assert np.c_[ours["hazard_ratio"], ours["lower"], ours["upper"]] == pytest.approx(expected, rel=1e-4)


def test_everything_at_once_equals_r():
    """coxph(Surv(entry, days, event) ~ exposed + age + strata(stratum), weights = weight, cluster = cluster)."""
    t = simulated()
    ours = cox.fit(t.days, t.event, t[TERMS], strata=t.stratum, weights=t.weight, clusters=t.cluster, entry=t.entry)
    assert ours.log_ratio == pytest.approx([0.45468616, 0.022284684], rel=1e-6)
    assert ours.error == pytest.approx([0.10661363, 0.0052343188], rel=1e-5)


def test_the_check_equals_r():
    """cox.zph, with the ranks of the events' times as its transform."""
    t = simulated()
    assert cox.fit(t.days, t.event, t[TERMS], strata=t.stratum).proportional_p == pytest.approx(
        [0.4073757, 0.91372243], rel=1e-4
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_crossing_hazards_are_noticed_and_given_by_period(weighted):
    rng = np.random.default_rng(2)
    exposed = np.arange(8000) % 2
    early, late = (rng.exponential(600 / ratio**exposed) for ratio in (2.0, 0.5))
    days = np.ceil(np.where(early <= 365, early, 365 + late))
    event, weights = days < 2000, rng.random(8000) if weighted else None
    assert cox.fit(days, event, exposed, weights=weights).proportional_p[0] < 1e-20
    periods = cox.by_period(np.minimum(days, 2000), event, exposed, [365], weights=weights)
    assert [np.exp(period.log_ratio[0]) for period in periods] == pytest.approx([2, 0.5], rel=0.1)
    assert cox.period_cuts(days[event]) == [180, 365]


def test_the_robust_check_keeps_its_level():
    p = []
    for seed in range(200):
        t = simulated(300, seed)
        p.append(cox.fit(t.exact, t.event, t[TERMS], weights=t.weight**3).proportional_p[0])
    assert 0.01 <= np.mean(np.array(p) < 0.05) <= 0.1


def test_a_group_without_events_is_separated_and_leaves_the_other_terms_right():
    t = simulated()
    spared = t.stratum == 0
    ours = cox.fit(t.days, t.event & ~spared, np.c_[spared, t[TERMS]])
    rest = cox.fit(t.days[~spared], t.event[~spared], t[TERMS][~spared])
    assert list(ours.status) == [cox.SEPARATED, cox.ESTIMATED, cox.ESTIMATED]
    assert ours.columns()["hazard_ratio"][0] == 0 and np.isnan(ours.columns()["p_value"][0])
    assert np.r_[ours.log_ratio[1:], ours.error[1:]] == pytest.approx(np.r_[rest.log_ratio, rest.error], rel=1e-5)


def test_what_cannot_be_estimated_says_why(monkeypatch):
    t = simulated()
    assert list(cox.fit(t.days, t.event & False, t.exposed).status) == [cox.NO_EVENTS]
    assert list(cox.fit([], [], []).status) == [cox.NO_EVENTS]
    assert list(cox.fit(t.days, t.event, -t.days).status) == [cox.SEPARATED]
    repeated = cox.fit(t.days, t.event, np.c_[t.exposed, 1 - t.exposed, t.stratum, t.age * 0], strata=t.stratum)
    assert list(repeated.status) == [cox.ESTIMATED, *[cox.REDUNDANT] * 3]
    monkeypatch.setattr(cox, "ITERATIONS", 1)
    stopped = cox.fit(t.days, t.event, t.exposed)
    assert list(stopped.status) == [cox.NOT_CONVERGED] and np.isnan(stopped.log_ratio[0])
    with pytest.raises(ValueError, match="missing"):
        cox.fit([1, 2], [1, 1], [np.nan, 1])
