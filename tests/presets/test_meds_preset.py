"""The meds preset, on a few events and on the MEDS copy of the MIMIC-IV demo."""

from datetime import date

import duckdb
import pandas as pd
from preset_support import ingested, left_out

from support import build


def test_events_with_no_stays(tmp_path):
    events = [
        (None, "SEX//Female", None),
        ("1950-03-04", "MEDS_BIRTH", None),
        ("2018-01-01 14:00", "ICD10CM/I50.9", None),
        ("2018-01-01 14:00", "ICD9CM//V42.0", None),
        ("2018-02-01", "LOCAL//7", None),
        ("2018-02-01", "SNOMED/84114007", None),
        ("2018-02-01", "ICD10PCS/0DTJ4ZZ", None),
        ("2018-02-01", "LOINC/2339-0", 5.4),
        ("2018-02-01", "LAB//7//mg/dL", 1.5),
        ("2018-02-01", "ATC/A10BA02", None),
        ("2018-02-01", "MEDICATION//Heparin//Administered", None),
        ("2018-02-01", "MEDICATION//Insulin//Not Given", None),
        ("2019-01-01", "MEDS_DEATH", None),
    ]
    frame = pd.DataFrame(events, columns=["time", "code", "numeric_value"]).assign(subject_id=5)
    frame = frame.assign(time=pd.to_datetime(frame.time, format="ISO8601")).astype({"numeric_value": "float32"})
    for part in ("data/train", "metadata"):
        (tmp_path / "meds" / part).mkdir(parents=True)
    frame.to_parquet(tmp_path / "meds/data/train/0.parquet")
    codes = {
        "code": ["LOCAL//7", "LOINC/2339-0"],
        "description": ["", "Glucose"],
        "parent_codes": [["ICD10/J45.0"], []],
    }
    pd.DataFrame(codes).to_parquet(tmp_path / "meds/metadata/codes.parquet")

    con = ingested(tmp_path, "meds", "meds")
    assert con.execute("SELECT person_id, sex, birth_date, death_date FROM core.persons").fetchall() == [
        ("5", "F", date(1950, 3, 4), date(2019, 1, 1))
    ]
    assert con.execute("SELECT code, system, date FROM core.diagnoses ORDER BY 1").fetchall() == [
        ("I509", "icd10", date(2018, 1, 1)),
        ("J450", "icd10", date(2018, 2, 1)),
        ("V420", "icd9", date(2018, 1, 1)),
    ]
    assert left_out(con, "diagnoses") == {"not an ICD code": 1}
    assert con.execute("SELECT count(*) FROM core.stays").fetchall() == [(2,)]
    assert con.execute("SELECT code FROM core.procedures").fetchall() == [("0DTJ4ZZ",)]
    assert con.execute("SELECT test, value, unit FROM core.labs ORDER BY 1").fetchall() == [
        ("7", 1.5, "mg/dL"),
        ("Glucose (LOINC/2339-0)", 5.4, ""),
    ]
    assert con.execute("SELECT coalesce(atc, name) FROM core.drugs ORDER BY 1").fetchall() == [
        ("A10BA02",),
        ("Heparin",),
    ]
    assert left_out(con, "drugs") == {"stopped or not given": 1}


def test_charlson_scores_equal_those_of_the_csv_copy(tmp_path, shared):
    def scores(folder, preset):
        study = f"""
            [source]
            path = '{shared / folder}'
            preset = "{preset}"
            calendar = "shifted"
            labs.ignore = true
            drugs.ignore = true
            procedures.ignore = true
            [cohorts.stays]
            entry = {{ stay = true, occurrence = "every" }}
            indices.lookback_years = 100
            indices.published = true
        """
        con = build(tmp_path / preset, study)
        return con.execute("SELECT * EXCLUDE (entry_key) FROM indices.charlson ORDER BY ALL").df()

    from_meds = scores("mimic_iv_demo_meds", "meds")
    pd.testing.assert_frame_equal(from_meds, scores("mimic_iv_demo", "mimic-iv"))
    oracle = duckdb.read_csv(str(shared / "mimic_iv_demo/oracle/r_charlson_by_patient.csv.gz")).df()
    at_last_stay = from_meds.groupby("person_id").score.last()
    assert at_last_stay.to_dict() == dict(zip(oracle.id.astype(str), oracle.score_charlson_hier, strict=True))


def test_the_codes_of_other_converters(tmp_path):
    events = """
        subject_id,time,code,numeric_value,end,unit
        5,,MIMIC_IV_Gender/F,,,
        5,2018-01-01 08:10,Visit/IP,,2018-01-09 12:10,
        5,2018-01-09 12:10,ICD10CM/I50.9,,,
        5,2018-01-02,MIMIC_IV_LABITEM/50971,4.1,,mEq/L
        5,2018-01-02,LAB//SPECIMEN_COLLECTED//50912//STAT,,,
        5,2018-01-02,LAB//RESULT//50912//mg/dL,1.1,,
        5,2018-01-02,LAB//RESULT//50931//mg/dL,95,,
        5,2018-01-02,MIMIC_IV_Drug/Heparin,,,
    """
    con = ingested(tmp_path, "meds", events=events)
    query = (
        "SELECT sex, start_date, end_date, kind, code FROM core.persons, core.stays JOIN core.diagnoses USING (stay_id)"
    )
    assert con.execute(query).fetchall() == [("F", date(2018, 1, 1), date(2018, 1, 9), "IP", "I509")]
    labs = con.execute("SELECT test, unit FROM core.labs ORDER BY 1").fetchall()
    assert labs == [("50912", "mg/dL"), ("50931", "mg/dL"), ("50971", "mEq/L")]
    assert con.execute("SELECT name FROM core.drugs").fetchall() == [("Heparin",)]
