"""Five-year risks in a synthetic registry that 15% leave each year, and that model at a second site."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import comorbase
from comorbase.analyses.risk import model_file
from comorbase.engine import progress
from support import build, command

SOURCE = '[source]\npath = "data"\ndata_start = 2000-01-01\ndata_end = 2016-12-31\n'
STUDY = """
[codes]
heart = { file = "data/heart.csv" }
[cohorts.all]
entry = { date = 2010-01-01 }
[cohorts.adults]
like = "all"
min_age = 40
[risk]
cohort = "adults"
buffer_months = 0
target_days = 1826
stages = []
columns = ["school"]
trials = 1
restarts = 3
resamples = 100
outcomes = { infarction = "heart", noise = ["L20"] }
"""


def registry(size, seed, scale=1.0):
    """Age, hypertension and a sugar far from 50 raise the rate. Sex and school matter to nothing."""
    random = np.random.default_rng(seed)
    age, ill, sugar = random.integers(41, 90, size), random.random(size) < 0.3, random.normal(50, 10, size)
    rate = scale * 0.03 * np.exp((age - 65) / 25 + 0.8 * ill + (np.abs(sugar - 50) > 12))
    event, noise, death, left = random.exponential(
        365.25 / np.array(np.broadcast_arrays(rate, 0.03, 0.02, -np.log(0.85)))
    )
    last, ids = np.minimum(np.minimum(death, left), 2556), np.array([f"s{seed}p{n}" for n in range(size)])

    def dates(days):
        return np.datetime64("2010-01-01") + np.ceil(np.minimum(days, 9999)).astype("timedelta64[D]")

    def rows(who, days, **columns):
        return pd.DataFrame({"person_id": ids, "date": dates(days), **columns})[who]

    persons = pd.DataFrame({"person_id": ids, "sex": random.choice(["F", "M"], size), "birth_year": 2009 - age})
    persons = persons.assign(
        observed_to=dates(last), school=np.r_[["Tiny Isle"] * 3, random.choice(["a", "b"], size - 3)]
    )
    diagnoses = [
        rows(ill, -400, code="I10"),
        rows(event <= last, event, code="I21.9"),
        rows(noise <= last, noise, code="L20.9"),
    ]
    tables = {
        "persons": persons.assign(death_date=persons.observed_to.where(death == last)),
        "diagnoses": pd.concat(diagnoses),
        "labs": rows(np.ones(size, bool), -30, test="sugar", value=sugar.round(3)),
    }
    return tables, pd.Series(rate, ids)


def true_risk(rate, years):
    return rate / (rate + 0.02) * (1 - np.exp(-years * (rate + 0.02)))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder, (tables, rates) = tmp_path_factory.mktemp("home"), registry(16_000, 1)
    con = build(folder, STUDY + SOURCE, heart="code\nI21\nI22", **tables)
    return folder, con, rates, comorbase.save_model(folder / "model.json", folder, outcomes="infarction")


@pytest.fixture(scope="module")
def away(tmp_path_factory):
    """Half the rate, no column of schools, no [risk], and the sugar under another name and also in another unit."""
    folder, (tables, _) = tmp_path_factory.mktemp("away"), registry(5000, 2, 0.5)
    labs = tables["labs"].assign(test="GLU")
    tables |= {
        "persons": tables["persons"].drop(columns="school"),
        "labs": pd.concat([labs, labs.assign(test="mol", value=labs.value / 18)]),
    }
    build(folder, SOURCE, **tables)
    return folder


def test_everyone_is_scored_and_dropout_does_not_inflate_risks(home):
    rows = home[1].execute("FROM risk.predictions WHERE outcome = 'infarction' AND model = 'full'").df()
    truth = true_risk(home[2][rows.person_id].to_numpy(), 5)
    assert len(rows) == 16_000
    assert rows.label[rows.weight > 0].mean() > 1.25 * truth.mean()
    for held in (truth > 0, truth > np.median(truth)):
        assert rows.risk[held].mean() == pytest.approx(truth[held].mean(), rel=0.05)
    [found] = home[1].execute("FROM risk.metrics WHERE outcome = 'infarction' AND model = 'full'").df().itertuples()
    assert found.censored == (rows.weight[rows.split == "test"] == 0).sum() > 1000
    assert found.observed_lower < truth.mean() < found.observed_upper


def test_hypertension_is_a_feature_unasked(home):
    query = "SELECT feature FROM risk.importance WHERE outcome = 'infarction' AND model = 'full' AND rank <= 3"
    assert ("category I10 Essential (primary) hypertension",) in home[1].execute(query).fetchall()


def test_a_model_of_noise_is_never_flagged_and_limits_hold_their_ratio(home):
    rows = home[1].execute("FROM risk.fairness_by_threshold").df()
    assert not rows.flagged[rows.outcome == "noise"].any()
    undefined = rows.ratio.isna()
    assert undefined.any() and rows.lower[undefined].isna().all() and not rows.flagged[undefined].any()
    assert ((rows.lower <= rows.ratio) & (rows.ratio <= rows.upper))[~undefined].all()
    ladders = rows[~rows.stated].groupby("outcome").threshold.agg(frozenset)
    assert ladders["noise"] == ladders["infarction"]


def test_four_years_in_predict_gives_the_risk_that_remains(home):
    rows = comorbase.predict(home[0], "2014-01-01", outcomes="infarction", reasons=0, quiet=True)
    assert set(rows.note.dropna()) == {"outcome already recorded"}
    rows = rows[rows.note.isna()]
    truth = true_risk(home[2][rows.person_id].to_numpy(), 1)
    assert rows.risk.mean() == pytest.approx(truth.mean(), rel=0.12)
    assert np.corrcoef(rows.risk, truth)[0, 1] > 0.9


def test_the_file_gives_the_warehouses_risks_and_holds_nothing_of_a_person(home):
    folder, con, _, file = home
    text = file.read_text()
    assert json.loads(text)["content"]["models"][0]["trees"]
    [extremes] = con.execute("SELECT min(value), max(value) FROM store.labs").fetchall()
    assert not any(secret in text for secret in ["Tiny Isle", "s1p", str(folder), "heart.csv", *map(str, extremes)])
    found = comorbase.validate(file, folder, resamples=20, quiet=True).predictions
    both = found.merge(con.execute("FROM risk.predictions").df(), on=["outcome", "model", "person_id"])
    assert len(both) == 32_000
    np.testing.assert_allclose(both.risk_x, both.risk_y, rtol=2e-3)


def test_at_another_site_the_metrics_are_scikit_learns_and_recalibration_mends_the_level(home, away, tmp_path):
    before = (away / "warehouse.duckdb").read_bytes()
    found = comorbase.validate(
        home[3], away, rename={"sugar": "GLU"}, recalibrate=tmp_path / "new.json", resamples=100, quiet=True
    )
    assert (away / "warehouse.duckdb").read_bytes() == before
    table, rows = found.metrics.set_index("model"), found.predictions.query("model == 'full'")
    given = {"y_true": rows.label, "sample_weight": rows.weight}
    assert table.persons["full"] == 5000
    assert table.auc["full"] == pytest.approx(metrics.roc_auc_score(y_score=rows.risk, **given))
    assert table.pr_auc["full"] == pytest.approx(metrics.average_precision_score(y_score=rows.risk, **given))
    assert table.brier["full"] == pytest.approx(metrics.brier_score_loss(y_proba=rows.risk.astype(float), **given))
    _, alarms, _, hits = metrics.confusion_matrix(
        y_pred=rows.risk.astype(float) >= 0.2, normalize="all", **given
    ).ravel()
    assert found.decision_curve.query("model == 'full' and threshold == 0.2").net_benefit.item() == pytest.approx(
        hits - alarms / 4
    )
    assert table.observed_expected["full"] < 0.7
    assert table.observed_expected["recalibrated"] == pytest.approx(1, abs=0.05)
    assert set(found.features.feature[found.features.status != "present"]) == {
        "column school = a",
        "column school = b",
    } & set(found.features.feature)
    old, new = (model_file.read(file).models[0] for file in (home[3], tmp_path / "new.json"))
    assert new.trees == old.trees and new.intercept < old.intercept - 0.4


def test_the_command_names_what_the_site_lacks_and_writes_protected_tables(home, away, tmp_path):
    done = command("validate", home[3], "--study", away, "-o", tmp_path)
    assert done.returncode == 0, done.stderr
    assert "lab sugar: level" in done.stdout.partition("lacking here")[2]
    assert (pd.read_csv(tmp_path / "validation.metrics.csv").events % 5 == 0).all()


def test_progress_names_its_step(home, away, monkeypatch, capsys):
    monkeypatch.setattr(progress, "LOG_EVERY", -1)
    comorbase.validate(home[3], away, resamples=20)
    assert re.search(r"\d cohorts\S*: 0 of 1 adults", capsys.readouterr().err)


def test_nothing_leaves_a_warehouse_that_holds_a_person_who_has_opted_out(home, tmp_path):
    (home[0] / "out.csv").write_text("person_id\ns1p7\n")
    study, new = home[0] / "opted.toml", tmp_path / "new.json"
    study.write_text(STUDY + SOURCE + 'opt_out = "out.csv"\n')
    with pytest.raises(comorbase.UserError, match="opted out"):
        comorbase.validate(home[3], study, recalibrate=new)
    with pytest.raises(comorbase.UserError, match="opted out"):
        comorbase.save_model(new, study)
    assert not new.exists()


def test_another_unit_stops_a_validation(home, away):
    with pytest.raises(comorbase.UserError, match=r"(?s)another unit.*lab sugar: level.*--without"):
        comorbase.validate(home[3], away, rename={"sugar": "mol"}, quiet=True)


def resigned(text, change):
    whole = json.loads(text)
    change(whole["content"])
    return json.dumps(whole | {"sha256": model_file._checksum(whole["content"])})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "not complete JSON"),
        (lambda text: "", "not complete JSON"),
        (lambda text: "[]", "its format"),
        (lambda text: text.replace('"slope": ', '"slope": -', 1), "checksum"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "Upgrade comorbase"),
        (lambda text: resigned(text, lambda c: c["features"].pop()), "damaged"),
        (lambda text: resigned(text, lambda c: c["features"][0].update(measure="weight")), "no feature has"),
        (lambda text: resigned(text, lambda c: c["models"][0]["trees"].append([999, 0, True, 1, 2])), "feature 999"),
        (lambda text: resigned(text, lambda c: c["risk"].update(buffer_months=-1)), "buffer_months"),
        (lambda text: resigned(text, lambda c: c["codes"].update(heart={"file": "x.csv"})), "names another file"),
    ],
)
def test_a_damaged_file_is_refused(home, away, tmp_path, damage, message):
    (tmp_path / "bad.json").write_text(damage(home[3].read_text()))
    with pytest.raises(comorbase.UserError, match=message):
        comorbase.validate(tmp_path / "bad.json", away)


def test_saving_replaces_only_a_model_and_heeds_min_count(home, tmp_path):
    with pytest.raises(comorbase.UserError, match="is not a saved model"):
        comorbase.save_model(home[0] / "study.toml", home[0])
    strict = home[0] / "strict.toml"
    strict.write_text(STUDY + SOURCE + "[export]\nmin_count = 25\n")
    with pytest.raises(comorbase.UserError, match="min_persons = 25"):
        comorbase.save_model(tmp_path / "model.json", strict)
