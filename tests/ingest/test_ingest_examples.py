"""The example studies, on their real data."""

import duckdb
import pandas as pd
import pytest
from ingesting import rows, rules, run

import comorbase
from comorbase.assets import ASSETS


def example(name, shared, folder):
    text = (ASSETS / "examples" / name / "study.toml").read_text(encoding="utf-8")
    (folder / "study.toml").write_text(text.replace('path = "data"', f"path = '{shared / name}'"), encoding="utf-8")
    return run(folder / "study.toml")


@pytest.fixture(scope="module")
def mimic(shared, tmp_path_factory):
    return example("mimic_iv_demo", shared, tmp_path_factory.mktemp("mimic"))


def test_mimic_loses_nothing(mimic, shared):
    kept = dict(rows(mimic, "SELECT source, rows_kept FROM quality.tables WHERE rows_kept = rows_read"))
    assert kept == {"persons": 100, "stays": 275, "diagnoses": 4506, "procedures": 722}
    given = pd.read_csv(shared / "mimic_iv_demo/hosp/diagnoses_icd.csv.gz", dtype=str)
    expected = zip(given.subject_id, given.hadm_id, "icd" + given.icd_version, given.icd_code.str.strip(), strict=True)
    assert rows(mimic, "SELECT person_id, stay_id, system, code FROM core.diagnoses") == sorted(expected)


def test_mimic_follows_nobody_beyond_a_year_after_their_last_stay(mimic):
    last = "(SELECT person_id, max(end_date) AS last FROM core.stays GROUP BY 1)"
    spans = "max(observed_to - last), max(followed_to - last), count(death_date)"
    query = f"SELECT {spans} FROM core.persons JOIN {last} USING (person_id)"
    assert rows(mimic, query) == [(0, 365, 31)]


def test_mimic_labs_use_the_masked_number_and_keep_fluids_apart(mimic, shared):
    given = pd.read_csv(shared / "mimic_iv_demo/hosp/labevents.csv.gz", usecols=["itemid", "value", "valuenum"])
    hba1c = given[given.itemid == 50852]
    assert (hba1c.value == "___").any()
    found = rows(mimic, "SELECT value FROM core.labs WHERE test = '% Hemoglobin A1c (Blood)'")
    assert [value for (value,) in found] == sorted(hba1c.valuenum.dropna())
    assert {("Glucose (Blood)",), ("Glucose (Urine)",)} <= set(rows(mimic, "SELECT DISTINCT test FROM core.labs"))


def test_uci_has_an_order_and_gets_its_zeros_back(shared, tmp_path):
    con = example("uci_diabetes130", shared, tmp_path)
    query = "SELECT count(*), count(DISTINCT person_id), count_if(sequence = 2), count_if(died) FROM core.stays"
    assert rows(con, query) == [(101_766, 71_518, 16_773, 1652)]
    before = "lag(stay_id::BIGINT) OVER (PARTITION BY person_id ORDER BY sequence)"
    assert rows(con, f"FROM core.stays QUALIFY {before} > stay_id::BIGINT") == []
    assert rows(con, "SELECT code FROM store.codes WHERE code IN ('038', '38')") == [("038",)]


def test_nhds_is_read_whole(shared, tmp_path):
    con = example("nhds2010", shared, tmp_path)
    assert rows(con, "SELECT count(*), count(DISTINCT stay_id) FROM core.diagnoses") == [(1_105_849, 151_551)]
    assert rules(con, "diagnoses") == {"filler stripped": 41_690}
    assert rows(con, "SELECT count_if(died) FROM core.persons") == [(2784,)]


def test_a_mimic_patient_who_is_listed_twice_doubles_no_stay(shared, tmp_path):
    for name in ("patients", "admissions", "diagnoses_icd"):
        [file] = (shared / "mimic_iv_demo").rglob(f"{name}.csv*")
        rows = duckdb.read_csv(str(file), all_varchar=True)
        (rows.union(rows.limit(1)) if name == "patients" else rows).write_csv(str(tmp_path / f"{name}.csv"))
    (tmp_path / "study.toml").write_text('[source]\npreset = "mimic-iv"')
    with comorbase.connect(comorbase.refresh(tmp_path, quiet=True).warehouse, functions=False) as con:
        assert con.execute("SELECT rows_read FROM quality.tables WHERE source = 'stays'").fetchall() == [(275,)]
