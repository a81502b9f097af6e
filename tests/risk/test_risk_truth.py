"""The whole analysis on a synthetic registry whose true risks are known."""

import hashlib
import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import xgboost
from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate, true_positive_rate
from scipy.special import expit, logit
from sklearn import metrics

import comorbase
from comorbase.analyses.risk.predict import predict
from support import build, command

PERSONS = 36_000
STUDY = """
[risk]
start = 2014-01-01
instances = 2
stages = ["demographics"]
trials = 5
restarts = 3
resamples = 200
[risk.outcomes]
even = ["N18"]
uneven = ["L03"]
rare = ["I21"]
[source]
path = "data"
data_start = 2005-01-01
data_end = 2017-12-31
"""
WINDOWS = {"2015-01-01": "2017-02-15", "2015-04-01": "2017-05-15"}


def registry(size):
    """HbA1c drives both outcomes. even is the same for both sexes; uneven is recorded in half as many women."""
    random = np.random.default_rng(2025)
    ids = np.array([f"p{n}" for n in range(size)])
    female, failing, treated = random.random((3, size)) < [[0.5], [0.15], [0.4]]
    age, sugar, noise = random.integers(40, 90, size), *random.normal(size=(2, size))
    measured = random.random(size) < 0.9
    risk = expit(-2.9 + 0.9 * sugar * measured + 0.025 * (age - 65) + 0.6 * failing + 0.5 * (age > 75) * treated)
    risks = {"even": risk, "uneven": np.where(female, 0.6, 1.2) * np.minimum(risk, 0.8)}

    def rows(who, date, **columns):
        return pd.DataFrame({"person_id": ids, "date": date, **columns})[who]

    everyone = np.ones(size, bool)
    diagnoses = [rows(everyone, "2012-03-01", code="E11.9"), rows(everyone, "2013-03-01", code="E11.9")]
    diagnoses += [rows(failing, "2013-03-01", code="I50.0"), rows(np.arange(size) < 5, "2017-02-15", code="I21.9")]
    for code, chance in zip(["N18.3", "L03.1"], risks.values(), strict=True):
        diagnoses += [rows(random.random(size) < chance, day, code=code) for day in WINDOWS.values()]
    labs = [rows(measured, "2014-06-01", test="HbA1c", value=(55 + 10 * sugar).round(1))]
    labs += [rows(everyone, "2014-07-01", test="sodium", value=(140 + 3 * noise).round(1))]
    # After training, the lab pauses, reports HbA1c in % for a while, and then goes back, but for one person.
    for day, unit in {"2016-09-01": 0.12, "2017-06-01": np.where(ids == "p7", 0.01, 1)}.items():
        labs += [rows(measured | (ids == "p7"), day, test="HbA1c", value=((55 + 10 * sugar) * unit).round(1))]
        labs += [rows(everyone, day, test="sodium", value=(140 + 3 * noise).round(1))]
    persons = pd.DataFrame({"person_id": ids, "sex": np.where(female, "F", "M"), "birth_year": 2014 - age})
    child = pd.DataFrame({"person_id": "child", "date": ["2017-03-01", "2017-04-01"], "code": "E11.9"})
    tables = {
        "persons": pd.concat([persons, pd.DataFrame([{"person_id": "child", "sex": "F", "birth_year": 2005}])]),
        "diagnoses": pd.concat([*diagnoses, child]),
        "labs": pd.concat(labs),
        "drugs": pd.concat([rows(treated, f"{year}-08-01", atc="C10AA01") for year in range(2014, 2018)]),
    }
    return tables, pd.DataFrame(risks | {"female": female}, index=ids)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder, (tables, truth) = tmp_path_factory.mktemp("truth"), registry(PERSONS)
    return folder, build(folder, STUDY, **tables), truth


def select(world, view, outcome, model="full", where="true"):
    query = f"SELECT * FROM risk.{view} WHERE outcome = ? AND model = ? AND {where}"
    return world[1].execute(query, [outcome, model]).df()


def held_out(world, outcome, model="full"):
    rows = select(world, "predictions", outcome, model, "split = 'test'").join(world[2], on="person_id")
    return rows.astype({"risk": float})


def test_persons_are_split_60_20_20_by_a_hash_of_their_id(world):
    rows = world[1].execute("SELECT person_id, list(DISTINCT split) FROM risk.instances GROUP BY 1").fetchall()
    assert len(rows) == PERSONS
    for person, splits in rows:
        lot = int(hashlib.md5(f"1:risk:{person}".encode()).hexdigest(), 16) / 16**32
        assert splits == ["train" if lot < 0.6 else "validation" if lot < 0.8 else "test"]


@pytest.mark.parametrize("outcome", ["even", "uneven"])
def test_the_model_finds_the_true_risk(world, outcome):
    rows, [found] = held_out(world, outcome), select(world, "metrics", outcome).itertuples()
    assert rows.label.sum() >= 1000
    assert found.auc == pytest.approx(metrics.roc_auc_score(rows.label, rows[outcome]), abs=0.02)
    assert 0.9 <= found.observed_expected <= 1.1
    assert 0.85 <= found.calibration_slope <= 1.15


def test_the_planted_driver_leads_shap_and_raises_the_risk(world):
    assert select(world, "importance", "even", where="rank = 1").feature.item() == "lab HbA1c: level"
    curve = select(world, "dependence", "even", where="rank = 1 AND bin > 0").sort_values("bin")
    assert np.polyfit(curve.value, curve.mean_shap, 1)[0] == pytest.approx(0.09, abs=0.015)


def test_a_planted_bias_is_flagged_and_equal_risks_are_not(world):
    flagged = set(select(world, "fairness", "uneven", where="flagged").metric)
    assert {"true_positive_rate", "statistical_parity"} <= flagged
    assert set(select(world, "fairness", "even").verdict) <= {"within", "inconclusive"}
    assert world[1].execute("SELECT count_if(flagged) FROM risk.fairness WHERE outcome = 'even'").fetchall() == [(0,)]
    rates = select(world, "group_calibration", "uneven").set_index("group_name")
    assert rates.observed_upper["F"] < rates.observed_lower["M"]


@pytest.mark.parametrize("model", ["full", "demographics", "logistic"])
def test_metrics_and_curves_equal_scikit_learns(world, model):
    rows, [found] = held_out(world, "even", model), select(world, "metrics", "even", model).itertuples()
    assert found.auc == pytest.approx(metrics.roc_auc_score(rows.label, rows.risk), rel=1e-9)
    assert found.pr_auc == pytest.approx(metrics.average_precision_score(rows.label, rows.risk), rel=1e-9)
    assert found.brier == pytest.approx(metrics.brier_score_loss(rows.label, rows.risk), rel=1e-9)
    slope = sm.Logit(rows.label, sm.add_constant(logit(rows.risk))).fit(disp=0).params.iloc[1]
    assert found.calibration_slope == pytest.approx(slope, rel=1e-6)
    assert found.auc_lower < found.auc < found.auc_upper
    points = pd.DataFrame(np.array(metrics.roc_curve(rows.label, rows.risk, drop_intermediate=False)).T).set_index(2)
    roc = select(world, "roc", "even", model)
    np.testing.assert_allclose(
        roc[["false_positive_rate", "true_positive_rate"]], points.loc[roc.threshold.astype(float)]
    )
    bins = select(world, "calibration", "even", model).sort_values("bin")
    ordered = rows.sort_values("risk").groupby(np.repeat(bins.bin.to_numpy(), bins.instances))
    np.testing.assert_allclose(bins[["observed", "predicted"]], ordered[["label", "risk"]].mean())


def test_fairness_ratios_equal_fairlearns_at_any_threshold(world):
    rows, found = held_out(world, "uneven"), select(world, "fairness_by_threshold", "uneven")
    theirs = {
        "true_positive_rate": true_positive_rate,
        "false_positive_rate": false_positive_rate,
        "positive_predictive_value": metrics.precision_score,
        "statistical_parity": selection_rate,
        "accuracy": metrics.accuracy_score,
    }
    [stated] = set(found.threshold[found.stated])
    assert stated == select(world, "predictions", "uneven", where="split = 'train'").label.mean()
    for threshold in [stated, 0.05, 0.2]:
        frame = MetricFrame(
            metrics=theirs, y_true=rows.label, y_pred=rows.risk >= threshold, sensitive_features=rows.female
        )
        ours = found[found.threshold == threshold].set_index("metric")
        assert ours.ratio.to_dict() == pytest.approx((frame.by_group.loc[True] / frame.by_group.loc[False]).to_dict())
        assert ((ours.lower < ours.ratio) & (ours.ratio < ours.upper)).all()


def test_net_benefit_and_the_persons_behind_each_cell(world):
    rows, [found] = (
        held_out(world, "even"),
        select(world, "decision_curve", "even", where="threshold = 0.2").itertuples(),
    )
    hit, event = rows.risk >= 0.2, rows.label == 1
    assert found.net_benefit == pytest.approx((hit & event).mean() - (hit & ~event).mean() / 4)
    assert found.treat_all == pytest.approx(event.mean() - (~event).mean() / 4)
    assert found.lower < found.net_benefit < found.upper
    assert found.false_negative_persons == rows.person_id[~hit & event].nunique()
    assert found.false_positive_persons == rows.person_id[hit & ~event].nunique()


def test_stored_models_need_only_xgboost_and_come_with_a_card(world):
    [model], rows = select(world, "models", "even").itertuples(), held_out(world, "even").set_index("person_id")
    rows = rows[rows.observation_end == "2015-01-01"].head(50)
    long = world[1].execute("SELECT * FROM risk.features WHERE observation_end = '2015-01-01'").df()
    absent = world[1].execute("SELECT feature, absent FROM risk.feature_list").df().set_index("feature").absent
    values = long.pivot(index="person_id", columns="feature", values="value").loc[rows.index, model.features]
    boosters = [xgboost.Booster(model_file=bytearray(b)) for b in select(world, "boosters", "even").booster]
    margins = [booster.inplace_predict(values.fillna(absent).to_numpy(), predict_type="margin") for booster in boosters]
    linear = {name: np.array(value) for name, value in json.loads(model.parameters)["linear"].items()}
    terms = (values.fillna(absent).to_numpy().clip(linear["lowest"], linear["highest"]) - linear["mean"]) * linear[
        "weight"
    ]
    rest = np.where(np.isnan(terms), linear["missing_weight"], terms).sum(axis=1)
    scores = model.tree_share * np.mean(margins, axis=0) + (1 - model.tree_share) * rest
    np.testing.assert_allclose(expit(model.intercept + model.slope * scores), rows.risk, rtol=1e-5)
    card = select(world, "model_cards", "even").card.item()
    assert "months 25 to 27, if alive at month 24" in card
    assert f"{select(world, 'metrics', 'even').auc.item():.3f}" in card


def test_predict_repeats_the_training_risks_and_leaves_the_warehouse_alone(world):
    warehouse = world[0] / "warehouse.duckdb"
    before = warehouse.read_bytes()
    done = command("predict", world[0] / "study.toml", "--as-of", "2015-04-01", "--outcome", "even")
    assert done.returncode == 0, done.stderr
    ours = pd.read_csv(io.StringIO(done.stdout), dtype={"risk": "float32"}).set_index("person_id")
    trained = select(world, "predictions", "even", where="observation_end = '2015-04-01'").set_index("person_id")
    assert ours.risk.to_dict() == trained.risk.to_dict()
    assert ours.reason_1.iloc[0].startswith("lab HbA1c: level = ")
    assert warehouse.read_bytes() == before


def test_predict_gives_no_risk_of_what_is_recorded_or_unlike_training_and_names_mistakes(world, capsys):
    rows = predict(world[0], "2018-02-01", reasons=1)
    assert "as of 2018-01-01" in capsys.readouterr().err
    recorded = set(select(world, "predictions", "even", where="label = 1").person_id)
    even = rows[rows.outcome == "even"]
    assert set(even.person_id[even.risk.isna()]) == set(even.person_id[even.note.notna()]) == recorded | {"child", "p7"}
    assert len(even) == PERSONS + 1
    notes = even.set_index("person_id").note
    assert notes["child"] == "age is outside the range of training (40 to 89)"
    assert notes["p7"].startswith("lab HbA1c: level is outside the range") or "p7" in recorded
    assert predict(world[0], "2017-01-01", model="demographics", outcomes="even", reasons=0).risk.notna().all()
    for day, model, outcomes, message in [
        ("2030-01-01", "full", [], "the data end on 2017-12-31"),
        ("2017-01-01", "full", [], "lab HbA1c: level: 100% of the values lie outside"),
        ("2016-07-01", "full", [], "lab HbA1c: level: 0% have a value, against 90% in training"),
        ("2016-01-01", "ful", [], 'Did you mean "full"'),
        ("2016-01-01", "full", ["rare"], "Too few events"),
    ]:
        with pytest.raises(comorbase.UserError, match=message):
            predict(world[0], day, model=model, outcomes=outcomes)


def test_a_changed_setting_reruns_only_the_steps_that_use_it(world, tmp_path):
    folder, text = shutil.copytree(world[0], tmp_path / "copy"), STUDY
    for setting, steps in {
        "epsilon = 0.9": {
            "risk.fill_risk_fairness",
            "risk.record_definition",
            "risk.fairness_by_threshold",
            "risk.write_cards",
        },
        "shap_instances = 500": {"risk.explain", "risk.write_cards"},
        "labs = 10": {"risk.choose_labs"},
    }.items():
        text = text.replace("[risk]", f"[risk]\n{setting}")
        (folder / "study.toml").write_text(text)
        assert set(comorbase.refresh(folder, quiet=True).ran) == steps
