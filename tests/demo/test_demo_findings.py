"""The default demo's analyses find what was planted."""

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, roc_auc_score

import comorbase
from comorbase.demo.world import PLANTED


@pytest.fixture(scope="module")
def con(demo):
    with comorbase.connect(demo, functions=False) as connection:
        yield connection


def with_classes(con, demo, view):
    query = f"FROM {view} JOIN read_parquet(?) USING (index_code, person_id) WHERE cluster >= 0"
    return con.execute(query, [str(demo / "truth" / "classes.parquet")]).df()


def assert_clusters_match(members, purity):
    """Most persons share their cluster's commonest class, and every class leads a cluster."""
    table = pd.crosstab(members.cluster, members["class"])
    assert table.max(axis=1).sum() / len(members) >= purity
    assert set(table.idxmax(axis=1)) == set(PLANTED["diseases"][members.index_code.iloc[0]]["classes"])


def test_every_row_is_kept_and_every_cohort_has_outcomes(con):
    assert con.execute("SELECT count(*), bool_and(rows_read = rows_kept) FROM quality.tables").fetchall() == [(6, True)]
    events = con.execute("SELECT count(*) FILTER (status = 'event') FROM cohorts.outcomes GROUP BY cohort, outcome")
    assert [count > 20 for (count,) in events.fetchall()] == [True] * 10


def test_weights_uncover_the_effect_that_its_confounder_hides(con):
    query = "SELECT lower, upper FROM effects.estimates WHERE outcome = 'adverse_effect' ORDER BY model"
    adjusted, crude = con.execute(query).fetchall()
    assert adjusted[0] < PLANTED["effect"]["hazard_ratio"] < adjusted[1] < 1 < crude[0]
    assert con.execute("SELECT category FROM effects.scan WHERE q_value <= 0.05").fetchall() == [("Y45",)]


def test_obesity_falls_into_its_phenotypes(con, demo):
    assert_clusters_match(with_classes(con, demo, "phenotypes.members"), 0.9)


def test_the_planted_synergy_is_first(con):
    first = con.execute("SELECT feature, target, lower > 0 FROM phenotypes.synergies WHERE rank = 1").fetchall()
    assert first == [("F10 F17", "J18", True)]


def test_both_methods_find_the_classes(con, demo):
    assert con.execute("SELECT count(*) FILTER (supported) FROM subgroups.structure").fetchall() == [(2,)]
    groups = with_classes(con, demo, "subgroups.members").groupby(["index_code", "method"])
    assert len(groups) == 4
    for _, members in groups:
        assert_clusters_match(members, 0.85)


@pytest.mark.parametrize("disease", ["J45", "I48"])
def test_the_autoencoder_finds_whole_classes(con, demo, disease):
    query = """FROM subgroups.members JOIN read_parquet(?) USING (index_code, person_id)
        WHERE method = 'vae' AND index_code = ?"""
    members = con.execute(query, [str(demo / "truth" / "classes.parquet"), disease]).df()
    assert adjusted_rand_score(members["class"], members.cluster) >= 0.8


@pytest.mark.parametrize("outcome", PLANTED["diabetes"]["outcomes"])
def test_risk_models_approach_the_true_risk_through_its_driver(con, demo, outcome):
    found = con.execute(
        """SELECT p.label, t.label AS true_label, p.risk, t.risk AS true_risk
        FROM risk.predictions p JOIN read_parquet(?) t USING (outcome, person_id, observation_end)
        WHERE outcome = ? AND model = 'full' AND split = 'test' AND weight > 0""",
        [str(demo / "truth" / "risks.parquet"), outcome],
    ).df()
    assert (found.label == found.true_label).all()
    # About 60 test events leave an AUC uncertain by some 0.04.
    assert roc_auc_score(found.label, found.risk) > roc_auc_score(found.label, found.true_risk) - 0.08
    query = "SELECT feature FROM risk.importance WHERE outcome = ? AND model = 'full' AND rank = 1"
    [(leader,)] = con.execute(query, [outcome]).fetchall()
    assert PLANTED["diabetes"]["outcomes"][outcome]["driver"] in leader
