"""Models anchored on each discharge, on a synthetic registry with no labs, drugs or dates of birth."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from comorbase.analyses.risk.predict import predict
from support import build

WARD = "=cmd('a') <b>"
STUDY = """
[cohorts.hf]
entry = { diagnosis = "I50", occurrence = "every" }
[risk]
cohort = "hf"
population = "all"
buffer_months = 0
target_days = 30
test_from = 2017-01-01
stay_columns = ["ward"]
fairness = ["sex", "age"]
threshold = { "back'; --" = 0.33 }
trials = 2
restarts = 2
resamples = 50
[risk.outcomes]
"back'; --" = "readmission"
lungs = { icd10 = ["J44"] }
[source]
path = "data"
data_start = 2014-01-01
data_end = 2018-12-31
check_gaps = false
"""


def registry():
    """A discharge from one ward is followed by a readmission five times as often."""
    random, stays, diagnoses = np.random.default_rng(1), [], []
    for person in range(2500):
        day, age = pd.Timestamp("2014-01-01") + pd.Timedelta(days=int(random.integers(1700))), random.integers(40, 90)
        for number in range(3):
            stay, ward = f"{person}-{number}", random.choice([WARD, "heart"])
            dates = {"start_date": day.date(), "end_date": (day + pd.Timedelta(days=2)).date()}
            stays.append({"person_id": person, "stay_id": stay, "age": age, "ward": ward, **dates})
            diagnoses += [{"stay_id": stay, "code": code} for code in ["I50.0", "J44.9"][: random.integers(1, 3)]]
            day += pd.Timedelta(days=15)
            if random.random() > (0.5 if ward == WARD else 0.1):
                break
    persons = pd.DataFrame({"person_id": range(2500), "sex": random.choice(["F", "M"], 2500)})
    return {"persons": persons, "stays": pd.DataFrame(stays), "diagnoses": pd.DataFrame(diagnoses)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("readmission")


@pytest.fixture(scope="module")
def con(folder):
    return build(folder, "threads = 1\n" + STUDY, **registry())


def rows(con, query):
    return con.execute(query).fetchall()


def test_the_ward_leads_and_a_stage_with_nothing_new_is_left_out(con):
    [(feature,)] = rows(
        con, "SELECT feature FROM risk.importance WHERE outcome ^@ 'back' AND model = 'full' AND rank = 1"
    )
    assert feature == f"column stay.ward = {WARD}"
    assert rows(con, "SELECT count(*) FROM risk.importance WHERE feature = 'column stay.ward = heart'") == [(0,)]
    assert rows(con, "SELECT list(model ORDER BY stage) FROM risk.metrics WHERE outcome = 'lungs'") == [
        (["logistic", "demographics", "comorbidity", "administrative", "full"],)
    ]
    assert rows(con, "SELECT count(*) FROM meta.notes WHERE message LIKE '%stage clinical is left out%'") == [(1,)]
    assert rows(con, "SELECT count_if(card LIKE '%<b>%') FROM risk.model_cards") == [(0,)]


def test_those_who_enter_after_the_test_date_are_the_test_persons(con):
    query = "SELECT split = 'test', min(observation_end)::TEXT, max(observation_end)::TEXT FROM risk.instances"
    (_, _, last), (_, first, _) = rows(con, f"{query} GROUP BY 1 ORDER BY 1")
    assert last < "2017-01-01" <= first
    assert rows(con, "SELECT person_id FROM risk.instances GROUP BY 1 HAVING count(DISTINCT split) > 1") == []


def test_with_repeats_counted_the_auc_without_them_is_given_too(con):
    where = "WHERE outcome = 'lungs' AND model = 'full'"
    tests = con.execute(f"SELECT * FROM risk.predictions {where} AND split = 'test'").df()
    free = tests[~tests.prior_outcome]
    assert 0 < len(free) < len(tests)
    [(auc,)] = rows(con, f"SELECT auc_outcome_free FROM risk.metrics {where}")
    assert auc == pytest.approx(roc_auc_score(free.label, free.risk))


def test_fairness_by_age_band_at_a_stated_threshold(con):
    query = "SELECT DISTINCT threshold, unnest([group_name, reference_group]) FROM risk.fairness"
    assert rows(con, f"{query} WHERE outcome ^@ 'back' AND attribute = 'age' ORDER BY 2") == [
        (0.33, band) for band in ["50 to 64", "65 to 79", "80 and over", "under 50"]
    ]


def test_predict_scores_the_discharges_whose_30_days_are_running(con, folder):
    ours = predict(folder, "2017-06-01", outcomes="back'; --", model="logistic", quiet=True).set_index("person_id")
    query = """
        SELECT person_id, arg_max(risk, observation_end) AS at_entry FROM risk.predictions
        WHERE outcome ^@ 'back' AND model = 'logistic' AND observation_end BETWEEN '2017-05-03' AND '2017-06-01'
        GROUP BY 1
    """
    ours = ours.join(con.execute(query).df().set_index("person_id"), how="outer")
    assert len(ours) > 20 and ours.at_entry.notna().all()
    # Every readmission here comes 13 days after a discharge: the risk stays until then, and is gone afterwards.
    waiting = ours.observation_end >= "2017-05-20"
    np.testing.assert_allclose(ours.risk[waiting], ours.at_entry[waiting], rtol=0.1)
    assert ours.risk[~waiting].isna().all() and ours.note[~waiting].notna().all()
    assert predict(folder, "2010-01-01", quiet=True).empty


def test_threads_and_the_order_of_rows_change_nothing(con, tmp_path):
    shuffled = {name: table.sample(frac=1, random_state=1) for name, table in registry().items()}
    other = build(tmp_path, "threads = 3\n" + STUDY, **shuffled)
    for view in ["predictions", "metrics", "importance", "calibration", "fairness_by_threshold", "boosters"]:
        query = f"SELECT * FROM risk.{view} ORDER BY ALL"
        assert rows(con, query) and rows(con, query) == rows(other, query)
