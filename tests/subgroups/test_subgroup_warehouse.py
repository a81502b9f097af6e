"""The whole analysis on a synthetic registry, against the libraries called directly on the source tables."""

import json

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter
from scipy.stats import mannwhitneyu
from sklearn.metrics import adjusted_rand_score
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.multitest import multipletests
from subgroup_samples import CODES, QUICK, ids, planted

from comorbase.udf.subgroup_model import assign
from support import build

PERSONS, START, WINDOW, FOLLOWED = 3000, pd.Timestamp("2010-01-01"), 1461, 4017
STUDY = f"""
[subgroups]
index_codes = ["J45", "I48"]
exclude_codes = ["K11.9"]
lab_tests = 3
complete_registers = ["diagnoses"]
follow_from_index = true
{QUICK}
[source]
path = "data"
data_start = 2000-01-01
data_end = 2020-12-31
"""


def day(days):
    return START + pd.to_timedelta(days, "D")


@pytest.fixture(scope="module")
def registry():
    """Asthma with three classes. Class 0 gets its diagnoses late, if it lives to; only class 1 dies sooner.

    Other persons have atrial fibrillation, with no classes.
    """
    rng = np.random.default_rng(5)
    matrix, truth, _ = planted(PERSONS + 400, classes=3)
    matrix[PERSONS:] = rng.permuted(matrix[PERSONS:], axis=0)
    everyone = ids(len(truth))
    life = rng.exponential(3500 / np.where(truth == 1, 2.5, 1)).astype(int)
    persons = pd.DataFrame(
        {
            "person_id": everyone,
            "sex": rng.choice(["F", "M", ""], len(truth), p=[0.5, 0.45, 0.05]),
            "birth_year": rng.integers(1930, 1970, len(truth)),
            "death_date": day(life).where(life <= FOLLOWED),
        }
    )
    who, what = np.nonzero(matrix)
    when = np.where(what < 5, rng.integers(1100, WINDOW, len(who)), 0)
    others = pd.DataFrame({"person_id": everyone[who], "code": np.array(CODES)[what], "date": day(when)})
    index = pd.DataFrame({"person_id": everyone, "code": ["J45.9"] * PERSONS + ["I48"] * 400, "date": START})
    left_out = index.sample(500, random_state=0).assign(code="K11.9")
    diagnoses = pd.concat([index, others[when <= life[who]], left_out])

    who, when = rng.integers(0, len(truth), 12000), rng.choice([-300, -184, -10, 0, 10, 181, 182], 12000)
    kind = rng.choice(4, 12000, p=[0.4, 0.3, 0.2, 0.1])
    labs = pd.DataFrame(
        {
            "person_id": everyone[who],
            "date": day(when),
            "test": np.array(["crp", "hba1c", "hba1c", "rare"])[kind],
            "unit": np.array(["mg/L", "%", "mmol/mol", "g"])[kind],
            "value": np.round(rng.normal(10, 2, 12000) + 40 * (kind == 2) + 2 * ((kind == 0) & (truth[who] == 2))),
        }
    )[when <= life[who]]
    return {"persons": persons, "diagnoses": diagnoses, "labs": labs}, pd.Series(truth, everyone)


@pytest.fixture(scope="module")
def con(registry, tmp_path_factory):
    return build(tmp_path_factory.mktemp("subgroups"), STUDY, **registry[0])


def frame(con, view, where="index_code = 'J45'"):
    return con.execute(f"SELECT * FROM subgroups.{view} WHERE {where}").df()


def clusters(con, method):
    return frame(con, "members", f"index_code = 'J45' AND method = '{method}'").set_index("person_id").cluster


def cluster_marked_by(con, codes):
    summary = frame(con, "summary", "index_code = 'J45' AND method = 'lca'")
    [cluster] = summary.cluster[summary.label.str[:3].isin(codes)]
    return cluster


def test_only_the_disease_with_classes_is_supported(con):
    assert dict(con.execute("SELECT index_code, supported FROM subgroups.structure").fetchall()) == {
        "J45": True,
        "I48": False,
    }
    assert con.execute("SELECT count(*) FROM meta.notes WHERE message LIKE '%in I48: %no clusters%'").fetchall() == [
        (1,)
    ]


def test_nothing_is_stored_on_the_clusters_of_a_disease_with_no_structure(con):
    for view in ("members", "models", "latent", "summary", "hazards"):
        assert set(frame(con, view, "true").index_code) == {"J45"}


def test_every_person_is_counted_once_in_each_view(con):
    for view in ("summary", "mortality", "cluster_demographics"):
        assert dict(frame(con, view).groupby("method").persons.sum()) == {"lca": PERSONS, "vae": PERSONS}
    for view in ("nesting", "demographics", "diagnosis_counts"):
        assert frame(con, view).persons.sum() == PERSONS
    assert len(frame(con, "latent")) == PERSONS
    both = pd.DataFrame({method: clusters(con, method) for method in ("vae", "lca")})
    nesting = frame(con, "nesting").set_index(["vae_cluster", "lca_cluster"]).persons
    assert nesting.to_dict() == both.value_counts().to_dict()
    inside = both[both.min(axis=1) >= 0]
    assert frame(con, "structure").agreement[0] == pytest.approx(adjusted_rand_score(inside.vae, inside.lca))


def test_clusters_that_are_not_stable_and_only_those_are_outliers(con):
    tests = frame(con, "stability", "true")
    unstable = (tests.p_value >= 0.001) | (tests[["consensus", "jaccard"]].min(axis=1) < 0.6)
    assert (tests.cluster == -1).equals(unstable) and tests.stable.equals(~unstable)
    kept = tests[tests.cluster >= 0].merge(frame(con, "summary", "true"), on=["index_code", "method", "cluster"])
    assert len(kept) == (tests.cluster >= 0).sum() and (kept.persons_x == kept.persons_y).all()


def test_contingency_is_that_of_statsmodels(con, registry):
    tables, _ = registry
    persons = tables["persons"].set_index("person_id")
    ours, members = frame(con, "contingency", "method = 'lca'"), clusters(con, "lca")
    assert ours.q_value.tolist() == pytest.approx(multipletests(ours.p_value, method="fdr_bh")[1])
    assert len(ours) == members[members >= 0].nunique() * (30 + 1 + 4)  # diagnoses, sex, age bands
    for row in ours.itertuples():
        if row.kind == "diagnosis":
            has = persons.index.isin(tables["diagnoses"].query("code == @row.variable").person_id)
        elif row.kind == "sex":
            has = persons.sex.map({"F": True, "M": False})
        else:
            has = (2009 - persons.birth_year).between(*map(int, row.variable.removeprefix("age ").split("-")))
        has = pd.Series(has, persons.index).reindex(members.index).dropna().astype(bool)
        inside = members[has.index] == row.cluster
        cells = [(inside & has).sum(), (inside & ~has).sum(), (~inside & has).sum(), (~inside & ~has).sum()]
        assert [row.cluster_with, row.cluster_without, row.rest_with, row.rest_without] == cells
        table = Table2x2(np.reshape(cells, (2, 2)))
        assert (10**row.log10_odds_ratio, row.p_value) == pytest.approx((table.oddsratio, table.oddsratio_pvalue()))


@pytest.mark.parametrize("method", ["lca", "vae"])
def test_labs_are_those_of_scipy_on_the_nearest_values(con, registry, method):
    members, labs = clusters(con, method), registry[0]["labs"]
    labs = labs[
        labs.date.between("2009-07-01", "2010-07-01") & labs.person_id.isin(members.index) & (labs.test != "rare")
    ]
    labs = labs.assign(distance=(labs.date - START + pd.Timedelta(hours=1)).abs())
    keys = ["test", "unit", "person_id"]
    values = labs[labs.distance == labs.groupby(keys).distance.transform("min")].groupby(keys).value.median()
    expected = {}
    for (test, unit), own in values.groupby(["test", "unit"]):
        for cluster in set(members) - {-1}:
            inside = members[own.index.get_level_values("person_id")].to_numpy() == cluster
            if min(inside.sum(), (~inside).sum()) >= 20:
                u, p = mannwhitneyu(own[inside], own[~inside])
                expected[cluster, test, unit] = pytest.approx(
                    (u / inside.sum() / (~inside).sum(), p, own[inside].median())
                )
    ours = frame(con, "labs", f"index_code = 'J45' AND method = '{method}'")
    assert (
        expected
        and {(r.cluster, r.test, r.unit): (r.crude_effect_size, r.crude_p_value, r.median) for r in ours.itertuples()}
        == expected
    )
    if method == "lca":
        raised = ours[ours.significant & (ours.effect_size > 0.5)]
        assert list(zip(raised.cluster, raised.test, strict=True)) == [(cluster_marked_by(con, CODES[10:15]), "crp")]


@pytest.mark.parametrize(("origin", "start"), [("index", 0), ("landmark", WINDOW)])
def test_curves_are_those_of_lifelines(con, registry, origin, start):
    life = (registry[0]["persons"].set_index("person_id").death_date - START).dt.days
    members = clusters(con, "lca")
    for cluster, ours in frame(
        con, "survival", f"index_code = 'J45' AND method = 'lca' AND origin = '{origin}'"
    ).groupby("cluster"):
        own = life[members.index[members == cluster]]
        own = own[~(own < start)]
        direct = KaplanMeierFitter().fit(own.fillna(FOLLOWED) - start, own.notna())
        ours = ours.sort_values("days")
        assert ours.days.tolist() == direct.timeline.tolist()
        assert ours.at_risk.tolist() == direct.event_table.at_risk.tolist()
        expected = np.hstack([direct.survival_function_, direct.confidence_interval_])
        assert ours[["survival", "lower", "upper"]].to_numpy() == pytest.approx(expected)


def test_late_diagnoses_seem_to_protect_from_the_index_date_but_not_from_the_landmark(con):
    late, harmful, plain = (cluster_marked_by(con, CODES[first : first + 5]) for first in (0, 5, 10))
    curves = frame(con, "survival", "index_code = 'J45' AND method = 'lca' AND days <= 1400")
    at_end = curves.sort_values("days").groupby(["origin", "cluster"]).last()
    assert at_end.lower["index", late] > at_end.upper["index", plain]
    assert at_end.lower["landmark", late] < at_end.survival["landmark", plain]
    assert at_end.survival["landmark", late] == pytest.approx(np.exp(-1400 / 3500), abs=0.06)  # three standard errors

    hazards = frame(con, "hazards", "index_code = 'J45' AND method = 'lca'").set_index(["origin", "cluster"])
    ratio = hazards.hazard_ratio
    periods = frame(con, "period_hazards", "method = 'lca'")  # the late class cannot die early, so its ratio changes
    assert set(periods.origin) == {"index"} and hazards.status["index", late] == "not proportional"
    assert periods.query("cluster == @late").sort_values("first_day").hazard_ratio.iloc[0] < ratio["index", plain] / 2
    assert 0.8 < ratio["landmark", late] / ratio["landmark", plain] < 1.25
    assert 2 < ratio["landmark", harmful] / ratio["landmark", plain] < 3


@pytest.mark.parametrize("method", ["lca", "vae"])
def test_a_stored_model_gives_its_own_persons_their_clusters_and_new_ones_their_class(con, registry, method):
    tables, truth = registry
    [model] = frame(con, "models", f"index_code = 'J45' AND method = '{method}'").model
    assert json.loads(model)["method"] == method
    members = clusters(con, method)
    codes = tables["diagnoses"].groupby("person_id").code.agg(list)[members.index]
    assert assign(model, codes.tolist()).tolist() == members.tolist()

    usual_class = truth[members.index].groupby(members).agg(lambda classes: classes.mode()[0])
    new = [[f" {code.lower()}.3" for code in CODES[first : first + 4]] + ["Z99", None] for first in (0, 5, 10)]
    assert all(cluster == -1 or usual_class[cluster] == k for k, cluster in enumerate(assign(model, new)))
    assert method == "vae" or min(assign(model, new)) >= 0
    assert assign(model, [[], None, ["Z99"]]).tolist() == [assign(model, [["J45"]])[0]] * 3
    assert len(assign(model, [])) == 0


def test_a_point_beyond_the_reach_of_its_nearest_cluster_is_an_outlier():
    model = {"method": "vae", "features": ["I10", "I50", "K21"], "splits": [], "exceptions": {"4280": "I50"}}
    model |= {"hidden": [[0.4, 0], [0, 5], [2, 0], [0, 0]], "latent": [[1, 0], [0, 1], [0, 0]]}
    model |= {"points": [[0, 0], [0, 5]], "clusters": [7, 3], "reach": [0.5, 0]}
    patients = [[], ["I10"], ["K21"], ["I50.9"], ["428.0"], ["I50", "I10"]]
    assert assign(json.dumps(model), patients).tolist() == [7, 7, -1, 3, 3, -1]
    with pytest.raises(ValueError, match="no subgroup model"):
        assign("J45", [["I10"]])
