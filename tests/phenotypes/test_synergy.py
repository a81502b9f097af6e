"""Synergy by the four cells, and what a set of diagnoses foretells."""

import numpy as np
import pytest
import statsmodels.api as sm
from benchmarks.phenotypes_truth import CATEGORIES, histories, synergies
from scipy import stats

from comorbase.udf import interaction
from comorbase.udf.new_diagnoses import foretold


@pytest.mark.parametrize("noise", ["frailty", "age and sex", "severity"])
def test_confounding_makes_no_synergy(noise):
    assert (synergies(histories(noise, 1, 8000)[0]).q_value > 0.05).all()


def test_a_planted_synergy_is_the_only_one():
    found = synergies(histories("age and sex", 1, 15_000, synergy=10)[0]).query("q_value < 0.05")
    assert found[["a", "b", "target"]].to_numpy().tolist() == [[78, 79, 77]]


def test_the_model_equals_statsmodels():
    rng = np.random.default_rng(1)
    design, offset = np.column_stack([np.eye(4)[rng.integers(4, size=900)], rng.normal(size=900)]), rng.normal(size=900)
    case = (rng.random(900) < 0.1 + 0.4 * design[:, 0]) * 1.0
    terms, covariance = interaction._logistic(design, case, offset, np.zeros(5))
    peer = sm.GLM(case, design, sm.families.Binomial(), offset=offset).fit(tol=1e-12)
    assert terms == pytest.approx(peer.params) and covariance == pytest.approx(peer.cov_params(), abs=1e-7)


def cells(cases, risks):
    cases = np.array([cases], dtype=float)
    return interaction.contrast(np.log([risks]), np.eye(4) / cases[:, None], cases)


def test_a_protective_part_counts_as_no_effect():
    assert cells([500] * 4, [1, 0.1, 0.1, 1])["synergy"] == pytest.approx(0)
    assert cells([500] * 4, [20, 2, 0.1, 1])["synergy"] == pytest.approx(10)
    assert cells([500] * 4, [60, 2, 3, 1])["synergy"] == pytest.approx(10)


def test_five_cases_are_no_rarer_than_poisson_says():
    [p] = cells([5, 1e6, 1e6, 1e6], [25, 1, 1, 1])["p_value"]
    assert 0.3 < p / stats.poisson.sf(4, 5 / 25) < 30


def test_a_diagnosis_foretells_only_new_ones_and_frailty_hardly_any():
    persons = histories("age and sex", 1, 15_000)[0]
    found = foretold(persons, np.arange(CATEGORIES), persons.held)
    assert (found["group"] != found["target"]).all()
    held, new = persons.held.toarray() > 0, persons.new.toarray() > 0
    for group, target, at_risk, cases in zip(
        *(found[name][::500] for name in ("group", "target", "at_risk", "persons")), strict=True
    ):
        assert (at_risk, cases) == ((held[:, group] & ~held[:, target]).sum(), (held[:, group] & new[:, target]).sum())
    assert (found["lower"] > 1).mean() < 0.03
