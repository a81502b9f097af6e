import duckdb
import numpy as np
import pandas as pd
import pytest

import comorbase


@pytest.fixture(scope="module")
def con(built_once):
    return comorbase.connect(built_once)


def test_kaplan_meier_equals_lifelines(con):
    from lifelines import KaplanMeierFitter

    rng = np.random.default_rng(1)
    rows = pd.DataFrame(
        {"t": rng.integers(1, 60, 3000), "dead": rng.random(3000) < 0.4, "sex": ["F", "M", None] * 1000}
    )
    con.register("followed", rows)
    curves = con.sql("FROM kaplan_meier('followed', t, dead, stratum := sex)").df().fillna({"stratum": "?"})
    for sex, group in rows.fillna({"sex": "?"}).groupby("sex"):
        fitted, ours = KaplanMeierFitter().fit(group.t, group.dead), curves[curves.stratum == sex]
        np.testing.assert_allclose(ours.survival, fitted.survival_function_.iloc[:, 0])
        np.testing.assert_allclose(ours[["lower", "upper"]], fitted.confidence_interval_)
    assert con.sql("WITH q AS (FROM followed LIMIT 0) FROM kaplan_meier('q', t, dead)").fetchall() == []
    with pytest.raises(duckdb.Error, match="has nulls"):
        con.sql("FROM kaplan_meier('followed', nullif(t, 3), dead)").fetchall()


def test_naive_bayes_equals_scikit_learn_and_scores_unlabelled_rows(con):
    from sklearn.naive_bayes import MultinomialNB

    rng = np.random.default_rng(2)
    has = rng.random((5000, 12)) < 0.3
    label = rng.random(5000) < 0.1 + 0.4 * has[:, 0]
    rows = {"id": range(5000), "codes": [[f"c{n}" for n in np.flatnonzero(row)] for row in has], "sick": label}
    con.register("patients", pd.DataFrame(rows))
    query = "FROM naive_bayes('patients', id, codes, if(id < 4000, sick, NULL), alpha := 0.5) ORDER BY id"
    expected = MultinomialNB(alpha=0.5).fit(has[:4000], label[:4000]).predict_proba(has)[:, 1]
    np.testing.assert_allclose(con.sql(query).df().probability, expected)


def test_backbone_finds_a_planted_edge(con):
    query = """WITH edges AS (
        SELECT i, j, if(i = 0 AND j = 1, 60, 2) AS w FROM range(40) AS a(i), range(40) AS b(j) WHERE i < j
    ) SELECT a, b FROM backbone('edges', i, j, w) WHERE p_value < 0.05"""
    assert con.sql(query).fetchall() == [(0, 1)]
