"""Cohorts where dates are shifted or absent."""

import pandas as pd
import pytest
from lifelines import KaplanMeierFitter
from numpy.testing import assert_allclose

from support import build

STAYS = """
    stay_id,person_id,sequence,age,died
    a1,a,1,60,no
    a2,a,2,61,no
    a3,a,3,62,yes
    b1,b,1,70,no
    b2,b,2,70,no
    c1,c,1,17,no
    """
DIAGNOSES = "stay_id,code\na1,E119\na2,I500\na3,I500\na3,I219\nb1,I500\nb1,E119\nb2,J189\nc1,I500"
UNDATED = """
[source]
path = "data"
calendar = "{calendar}"

[cohorts.adults]
entry = ["I50"]
min_age = 18
covariates = {{ infarction = ["I21"], diabetes = {{ diagnosis = ["E11"], {window} }} }}
outcomes = {{ death = true, infarction = ["I21"], readmission = {{ readmission = true, max_days = 30 }} }}

[cohorts.second]
entry = {{ diagnosis = ["I50"], occurrence = 2 }}
"""


def rows(con, query):
    return con.execute(f"{query} ORDER BY ALL").fetchall()


def test_order_counts_stays_and_invents_no_time(tmp_path):
    study = UNDATED.format(calendar="order", window="end_stay = 0")
    con = build(tmp_path, study, stays=STAYS, diagnoses=DIAGNOSES)
    assert rows(con, "SELECT cohort, person_id, index_date, index_sequence, age FROM cohorts.members") == [
        ("adults", "a", None, 2, 61),
        ("adults", "b", None, 1, 70),
        ("second", "a", None, 3, 62),
    ]
    columns = "person_id, has_diabetes, has_infarction, infarction_status, death_status, death_days"
    assert rows(con, f"SELECT {columns} FROM cohorts.adults_analysis") == [
        ("a", 1, 0, "event", "event", None),
        ("b", 0, 0, "censored", "censored", None),
    ]
    assert rows(con, "FROM cohorts.rates") == rows(con, "FROM cohorts.survival") == []
    notes = str(rows(con, "SELECT message FROM meta.notes"))
    assert "outcomes.readmission is left out: it needs dates" in notes and "rates and curves are left out" in notes


def test_none_counts_all_of_a_persons_records(tmp_path):
    study = UNDATED.format(calendar="none", window="start_stay = 0")
    con = build(tmp_path, study, stays=STAYS, diagnoses=DIAGNOSES)
    assert rows(con, "SELECT person_id, has_diabetes, has_infarction, death_event FROM cohorts.adults_analysis") == [
        ("a", 0, 1, 1),
        ("b", 1, 0, 0),
    ]
    assert rows(con, "SELECT person_id FROM cohorts.second") == [("a",)]
    assert rows(con, "SELECT DISTINCT outcome FROM cohorts.outcomes") == [("death",)]


def test_a_bare_list_of_diagnoses_is_enough(tmp_path):
    study = '[cohorts.failure]\nentry = ["I50"]\nexclude = ["E11"]\noutcomes = { death = true }'
    con = build(tmp_path, study, diagnoses="person_id,code\n007,I500\n007,I509\n7,I500\n7,E119\nk,J189")
    assert rows(con, "SELECT person_id FROM cohorts.failure") == [("007",)]
    assert rows(con, "SELECT step, persons FROM cohorts.attrition") == [(0, 3), (1, 2), (2, 1)]
    assert "the source records no death" in str(rows(con, "SELECT message FROM meta.notes"))


@pytest.fixture(scope="module")
def mimic(shared, tmp_path_factory):
    study = f"""
        [source]
        path = '{shared / "mimic_iv_demo"}'
        preset = "mimic-iv"

        [codes]
        heart_failure = {{ icd9 = ["428"], icd10 = ["I50"] }}

        [cohorts.heart_failure]
        entry = {{ diagnosis = "heart_failure", occurrence = "first" }}
        outcomes = {{ death = {{ death = true, max_days = 365 }}, readmission = true }}

        [cohorts.furosemide]
        entry = {{ drug_name = "furosemide" }}
        exclude = [{{ diagnosis = "heart_failure", end_day = 0 }}]
        outcomes = {{ failure = "heart_failure", first = {{ diagnosis = "heart_failure", first_ever = true }} }}

        [cohorts.without_failure]
        like = "furosemide"
        exclude = "heart_failure"

        [cohorts.discharged]
        entry = "heart_failure"
        days_after_last_record = 30
        outcomes = {{ readmission = {{ readmission = true, max_days = 30 }} }}
        """
    return build(tmp_path_factory.mktemp("mimic"), study)


@pytest.fixture(scope="module")
def first_stays(shared):
    def read(name):
        return pd.read_csv(shared / "mimic_iv_demo" / "hosp" / f"{name}.csv.gz", dtype=str)

    codes = read("diagnoses_icd")
    codes = codes[(codes.icd_version + " " + codes.icd_code).str.startswith(("9 428", "10 I50"))]
    stays = codes.merge(read("admissions")).merge(read("patients")).sort_values("dischtime")
    return stays.drop_duplicates("subject_id").assign(day=lambda s: pd.to_datetime(s.dischtime).dt.normalize())


def test_mimic_has_its_24_persons_with_heart_failure_from_both_systems(mimic, first_stays):
    assert len(first_stays) == 24 and set(first_stays.icd_version) == {"9", "10"}
    expected = sorted(zip(first_stays.subject_id, first_stays.day.dt.date, strict=True))
    assert rows(mimic, "SELECT person_id, index_date FROM cohorts.heart_failure") == expected


def test_mimic_one_year_survival_equals_lifelines_on_the_raw_files(mimic, first_stays):
    days = (pd.to_datetime(first_stays.dod) - first_stays.day).dt.days
    fit = KaplanMeierFitter().fit(days.fillna(365).clip(upper=365), days <= 365)
    curve = mimic.execute("FROM cohorts.survival WHERE cohort = 'heart_failure' ORDER BY days").df()
    assert list(curve.days) == list(fit.timeline)
    assert_allclose(curve.survival, fit.survival_function_.iloc[:, 0])
    assert_allclose(curve[["lower", "upper"]], fit.confidence_interval_)


def test_mimic_readmission_needs_follow_up_beyond_the_last_stay(mimic, first_stays, shared):
    assert "outcomes.readmission is left out" in str(rows(mimic, "SELECT message FROM meta.notes"))
    stays = pd.read_csv(shared / "mimic_iv_demo" / "hosp" / "admissions.csv.gz", dtype=str)
    stays = stays.merge(first_stays, on="subject_id", suffixes=("", "_first")).query("admittime > admittime_first")
    back = stays[(pd.to_datetime(stays.admittime) - stays.day).dt.days <= 30].subject_id.nunique()
    [(cohort, risk)] = rows(mimic, "SELECT cohort, incidence FROM cohorts.risks WHERE outcome = 'readmission'")
    assert back > 0 and (cohort, risk) == ("discharged", pytest.approx(back / 24))


def test_mimic_heart_failure_of_the_admission_that_starts_furosemide_is_not_later(mimic):
    query = """
        SELECT cohort, outcome, count_if(prior_event), count_if(status = 'event'),
            count_if(status = 'event' AND o.index_date + days <= end_date)
        FROM cohorts.outcomes o JOIN cohorts.members USING (cohort, entry_key) LEFT JOIN store.stays USING (stay_key)
        WHERE outcome IN ('failure', 'first') GROUP BY ALL"""
    print(rows(mimic, query))
    found = {row[:2]: row[2:] for row in rows(mimic, query)}
    assert found["furosemide", "failure"][::2] == (12, 0)
    assert found["furosemide", "first"] == found["without_failure", "failure"] == (0, 5, 0)
