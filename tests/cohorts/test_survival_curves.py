import numpy as np
import pytest
from benchmarks import cohorts_coverage
from lifelines import AalenJohansenFitter, KaplanMeierFitter
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import poisson, t
from statsmodels.duration.survfunc import CumIncidenceRight

from comorbase.udf.survival import cumulative_incidence, design_effect, kaplan_meier, poisson_limits


def sample(seed, size=300):
    rng = np.random.default_rng(seed)
    return rng, rng.integers(0, 40, size), rng.integers(0, 3, size)


@pytest.mark.parametrize("delayed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_kaplan_meier_equals_lifelines_in_every_group(seed, delayed):
    rng, days, status = sample(seed)
    group = rng.choice(["a", "b", "c"], len(days))
    entry = rng.integers(0, 10, len(days))
    days = days + entry + 1 if delayed else days
    curves = kaplan_meier(days, status > 0, group, entry=entry if delayed else None)
    for label in "abc":
        own, rows = group == label, curves["group"] == label
        fit = KaplanMeierFitter().fit(days[own], status[own] > 0, entry=entry[own] if delayed else None)
        times = curves["days"][rows]
        assert_allclose(curves["survival"][rows], fit.survival_function_.loc[times].iloc[:, 0], atol=1e-12)
        limits = np.column_stack([curves["lower"][rows], curves["upper"][rows]])
        assert_allclose(limits, fit.confidence_interval_.loc[times], atol=1e-9)
        joined = entry[own] if delayed else -1
        assert list(curves["at_risk"][rows]) == [((joined < t) & (days[own] >= t)).sum() for t in times]


def test_incidence_equals_lifelines_without_ties():
    rng, _, status = sample(1, 60)
    days = rng.permutation(200)[:60] + 1
    status[days.argmax()] = 0
    curves = cumulative_incidence(days, status)
    fit = AalenJohansenFitter().fit(days, status, event_of_interest=1)
    assert_allclose(curves["incidence"], fit.cumulative_density_.iloc[:, 0], atol=1e-12)
    begun = curves["incidence"] > 0
    limits = np.column_stack([curves["lower"], curves["upper"]])
    assert_allclose(limits[begun], np.sort(fit.confidence_interval_.to_numpy()[begun]), atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_incidence_equals_statsmodels_with_ties(seed):
    _, days, status = sample(seed)
    curves, reference = cumulative_incidence(days, status), CumIncidenceRight(days, status)
    rows = np.isin(curves["days"], reference.times)
    incidence, error = reference.cinc[0], reference.cinc_se[0]
    assert_allclose(curves["incidence"][rows], incidence, atol=1e-12)
    inside = (incidence > 0) & np.isfinite(error)
    incidence, error = incidence[inside], error[inside]
    lower = incidence ** np.exp(-1.959963985 * error / (incidence * np.log(incidence)))
    assert_allclose(curves["lower"][rows][inside], lower, atol=1e-8)


def test_the_two_incidences_and_survival_sum_to_one():
    _, days, status = sample(4)
    first, second = cumulative_incidence(days, status), cumulative_incidence(days, (3 - status) % 3)
    assert_allclose(first["incidence"] + second["incidence"] + kaplan_meier(days, status)["survival"], 1)


def test_counts_stand_for_repeated_rows():
    _, days, status = sample(5)
    cells, count = np.unique(np.column_stack([days, status]), axis=0, return_counts=True)
    grouped = cumulative_incidence(cells[:, 0], cells[:, 1], count=count)
    for column, values in cumulative_incidence(days, status).items():
        assert_array_equal(grouped[column], values)


def test_chosen_times_stop_at_the_last_follow_up():
    curves = kaplan_meier([2, 4, 4, 9], [1, 1, 0, 0], at=[0, 3, 6, 12])
    assert list(curves["days"]) == [0, 3, 6]
    assert list(curves["at_risk"]) == [4, 3, 1]
    assert list(curves["events"]) == [0, 1, 1]
    assert_allclose(curves["survival"], [1, 0.75, 0.5])


def test_no_subjects_give_no_rows():
    assert all(len(values) == 0 for values in kaplan_meier([], []).values())


@pytest.mark.parametrize("arguments", [{"days": [-1]}, {"days": [np.nan]}, {"days": [1], "entry": [2]}])
def test_impossible_times_are_refused(arguments):
    with pytest.raises(ValueError, match="must be"):
        kaplan_meier(event=[1], **arguments)


def test_poisson_limits_leave_the_right_tails():
    events = np.array([0, 1, 10, 5000])
    lower, upper = poisson_limits(events)
    assert lower[0] == 0
    assert_allclose(poisson.sf(events[1:] - 1, lower[1:]), 0.025)
    assert_allclose(poisson.cdf(events, upper), 0.025)


def test_clustered_variances_equal_rs():
    """From R: survfit(cluster =); a competing-risks fit's residuals, summed by person; a Poisson glm's sandwich."""
    number = np.arange(120)
    person = number**2 % 37
    days, status = 1 + (number * 7 + person * 3) % 23, (person + number // 50) % 3
    effective = 120**2 / (np.bincount(person) ** 2).sum()
    quantile = t.ppf(0.975, effective - 1) * np.sqrt(effective / (effective - 1))

    def errors(curve, name):
        log = np.log(curve[name])
        return np.log(np.log(curve["lower"]) / log) * -log * curve[name] / quantile

    options = {"at": [5, 15], "cluster": person}
    assert_allclose(errors(kaplan_meier(days, status == 1, **options), "survival"), [0.02449564689, 0.05406244899])
    assert_allclose(errors(cumulative_incidence(days, status, **options), "incidence"), [0.02441923370, 0.05028853905])
    sandwich = design_effect(person % 3 == 0, days, person) / (quantile / 1.959963985) ** 2
    assert sandwich == pytest.approx(3.68425412)


def test_copies_of_an_entry_add_nothing():
    _, days, status = sample(0)
    once = cumulative_incidence(days, status, at=[20])
    copied = cumulative_incidence(days, status, at=[20], count=np.full(300, 5), cluster=np.arange(300))
    assert_allclose([copied["lower"], copied["upper"]], [once["lower"], once["upper"]], rtol=2e-3)
    alone = cumulative_incidence(days, status, at=[20], cluster=np.zeros(300, int))
    assert np.isnan([alone["lower"], alone["upper"]]).all()


@pytest.mark.parametrize("design", ["single entries", "3 to 13 entries each"])
def test_limits_cover_a_planted_truth(design):
    assert all(0.92 <= share <= 0.98 for share in cohorts_coverage.covered(design, persons=300, runs=500).values())
