"""Risk curves count instances, but every cell and step that leaves is that of enough persons."""

import numpy as np
import pandas as pd
from made_up import DEFAULT, shown, warehouse

import comorbase
from comorbase.disclosure import protected
from comorbase.modeling.catalog import catalog

MODEL = {"outcome": "o", "model": "full"}


def assert_enough_persons(con, predictions):
    """Between any two exported thresholds, and in each exported bin, count the persons from the predictions."""

    def check(rows):
        assert (rows.groupby("label").person.nunique() >= 8).all()

    checked = 0
    for view in ("risk.roc", "risk.decision_curve"):
        exact = (
            con.execute(f"FROM {view} ORDER BY threshold")
            .df()
            .set_index(["outcome", "model"])
            .sort_index(kind="stable")
        )
        for model, curve in protected(con, view, DEFAULT).frame.groupby(["outcome", "model"]):
            thresholds, rows = (
                exact.threshold[[model]].to_numpy(np.float64)[curve.step - 1],
                predictions.get_group(model),
            )
            for _, step in rows.groupby(np.searchsorted(thresholds, rows.risk.astype(np.float64), side="right")):
                check(step)
                checked += 1
    for row in protected(con, "risk.calibration", DEFAULT).frame.dropna(subset="events").itertuples():
        rows = predictions.get_group((row.outcome, row.model))
        tenth = (rows.risk.rank(method="min") - 1) * 10 // len(rows) + 1
        assert abs(tenth.between(row.bin, row.last_bin).sum() - row.instances) <= 3
        check(rows[tenth.between(row.bin, row.last_bin)])
    return checked


def test_on_the_demo(demo):
    with comorbase.connect(demo, functions=False) as con:
        rows = con.execute("SELECT *, person_id AS person FROM risk.predictions WHERE split = 'test'").df()
        assert assert_enough_persons(con, rows.groupby(["outcome", "model"])) > 200


def results(rows, thresholds, stated):
    """The tables of one model, from its test instances."""
    rows = rows.assign(**MODEL, below=(rows.risk.rank(method="min") - 1) / len(rows), prior_outcome=False)
    curve = [
        MODEL
        | {"step": step, "threshold": threshold, "stated": threshold == stated}
        | {"true_positives": rows.label[above].sum(), "false_positives": (1 - rows.label[above]).sum()}
        | {"false_negatives": rows.label[~above].sum(), "true_negatives": (1 - rows.label[~above]).sum()}
        for step, threshold in enumerate(thresholds, 1)
        for above in [rows.risk >= threshold]
    ]
    return {"work__risk_tests": rows, "risk__decision_curve": curve}


def test_where_each_person_has_many_instances_of_nearly_one_risk():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(150), 10)
    risk = (rng.random(150)[person] + rng.normal(0, 0.02, len(person))).clip(0.001, 0.999).astype(np.float32)
    rows = pd.DataFrame({"person_key": person, "risk": risk, "label": (rng.random(150)[person] < risk).astype(int)})
    tables = results(rows, np.arange(1, 32) / 32, 0.5)
    with warehouse(**tables) as con:
        for view in ("risk.roc", "risk.calibration"):
            con.execute(f"INSERT INTO {view} {catalog()[view].sql}")
        predictions = tables["work__risk_tests"].assign(person=person).groupby(["outcome", "model"])
        assert assert_enough_persons(con, predictions) > 6


def test_thresholds_are_thinned_around_the_stated_one():
    persons = [10, 8, 3, 7, 0, 8, 1, 12]
    rows = pd.DataFrame({"risk": np.repeat(np.arange(1, 9) / 16, persons), "label": 1}).rename_axis("person_key")
    tables = results(pd.concat([rows.reset_index()] * 10), np.arange(1, 9) / 16, 4 / 16)
    assert list(shown("risk.decision_curve", **tables).true_positives) == [490, 390, 280, 130]


def test_an_auc_among_a_few_persons_is_hidden():
    rows = pd.DataFrame({"person_key": np.arange(400) // 10, "label": np.arange(400) % 2, "prior_outcome": True})
    rows.loc[:29, "prior_outcome"] = False
    metrics = MODEL | {"persons": 40, "event_persons": 40, "instances": 400, "events": 200, "auc": 0.7}
    found = shown(
        "risk.metrics", work__risk_tests=rows.assign(**MODEL), risk__metrics=[metrics | {"auc_outcome_free": 0.6}]
    )
    assert found.auc.item() == 0.7 and found.auc_outcome_free.isna().all()
