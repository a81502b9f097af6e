"""One small, dirty registry, and what becomes of each of its rows."""

import json
import shutil

import duckdb
import pytest
from ingesting import ingest, rows, rules

PERSONS = """
    person_id,sex,birth_date,birth_year,death_date,observed_to,Smoker,died
    007,F,1950-03-14,,,9999-12-31,yes,?
    7,female,2000-12-31,,,,no,
    k-9,K,,1960,2019-06-30,,,
    9007199254740993,M,1940-01-01,,9999-12-31,2015-05-05,007,
    well,,,,,,,
    007,F,1950-03-14,,,,,
    7,M,2000-12-31,,,,,
    ghost,M,1990-01-01,,1980-01-01,,,
"""
STAYS = """
    stay_id,person_id,start_date,end_date,died,ward
    b,007,2019-03-01,9999-12-31,no,ICU
    a,007,2019-01-03,2019-01-15 14:00,0,
    c,7,2001-01-01,,,
    d,k-9,2019-06-20,2019-07-01,yes,
    backwards,7,2010-02-02,2010-02-01,,
    x,nobody,2010-01-01,2010-01-01,,
"""
DIAGNOSES = """
    person_id,stay_id,code,date,role
    007,a,I50.0,,primary
    007,a,,,secondary
    ,a, i50.9 ,,secondary
    007,,E11.2† N08.3*,31.12.2019,
    007,,I509,20191231,
    007,,I50.9,31DEC2019,
    007,,A09.7,2019-12-31 14:00,

    ,,J44,2019-01-01,
    7,,J44,2000-12-30,
    7,a,J44,,
    7,backwards,J45,2010-02-02,
    7,backwards,J44,,
    7,,J44,2019-02-30,
    7,,cough,2019-01-01,
    7,,J44
    k-9,,I21,2019-06-30,
    k-9,d,I46,2019-07-01,
    k-9,,J44,2019-08-01,
    stranger,,J44,1995-01-01,
    9007199254740993,,C50,2018-01-01,
"""
LABS = """
    person_id,date,test,value,unit
    007,2019-01-04,eGFR,>90,
    007,2019-01-04,glucose,"5,4",mmol/L
    007,2019-01-05,glucose,6,mmol/L
    007,2019-01-06,Glucose,7,mmol/l
    007,2019-01-04,HbA1c,7,%
    007,2019-01-04,HbA1c,53,mmol/mol
    007,2019-01-04,culture,positive,
    007,2019-01-04,glucose,NaN,mmol/L
    007,2019-01-04,glucose,inf,mmol/L
"""
DRUGS = """
    person_id,date,atc
    007,2019-01-20,a10ba02
    007,2019-01-20,A10BA02
    007,2019-01-20,metformin
"""
PROCEDURES = "person_id,code,date\n007,36.15,2019-01-04\n007,FNG05,2019-02-01"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("dirty")


@pytest.fixture(scope="module")
def con(folder):
    source = "data_start = 2000-01-01\ndata_end = 2020-12-31\ndeaths_end = 2021-12-31\nmax_rejects = 0.5"
    tables = {"persons": PERSONS, "stays": STAYS, "diagnoses": DIAGNOSES, "labs": LABS, "drugs": DRUGS}
    return ingest(folder, source, procedures=PROCEDURES, **tables)


def test_ids_come_back_exactly_as_given(con):
    assert rows(con, "SELECT person_key, person_id, sex FROM core.persons") == [
        (0, "007", "F"),
        (1, "7", "F"),
        (2, "9007199254740993", "M"),
        (3, "ghost", "M"),
        (4, "k-9", "F"),
        (5, "well", None),
    ]
    assert rules(con, "persons") == {
        "repeats another row": 1,
        "another row has this person_id with other values": 1,
        "death before birth, so both are left empty": 1,
    }


def test_coverage_lies_within_the_data_and_the_life(con):
    assert rows(con, "SELECT person_id, observed_from, observed_to, followed_to, died FROM core.persons") == [
        ("007", "2000-01-01", "2020-12-31", "2021-12-31", False),
        ("7", "2000-12-31", "2020-12-31", "2021-12-31", False),
        ("9007199254740993", "2000-01-01", "2015-05-05", "2015-05-05", False),
        ("ghost", None, None, None, True),
        ("k-9", "2000-01-01", "2019-06-30", "2019-06-30", True),
        ("well", "2000-01-01", "2020-12-31", "2021-12-31", False),
    ]
    assert rows(con, "FROM quality.outside_coverage") == [("diagnoses", 1, 1)]


def test_age_is_completed_years(con):
    query = "SELECT person_id, birth_date, birth_year, age FROM core.persons WHERE person_id IN ('7', 'k-9')"
    assert rows(con, query) == [("7", "2000-12-31", 2000, 0), ("k-9", "1960-07-01", 1960, 58)]


def test_stays_are_ordered_and_open_ones_are_censored(con):
    assert rows(con, "SELECT stay_id, sequence, end_date, died FROM core.stays") == [
        ("a", 1, "2019-01-15", False),
        ("b", 2, "2020-12-31", False),
        ("c", 1, "2001-01-01", None),
        ("d", 1, "2019-06-30", True),
    ]


def test_further_columns_are_kept_as_text(con):
    assert rows(con, "SELECT smoker, source_died FROM core.persons WHERE smoker NOTNULL") == [
        ("007", None),
        ("no", None),
        ("yes", None),
    ]
    assert rows(con, "SELECT stay_id, ward FROM core.stays WHERE ward NOTNULL") == [("b", "ICU")]


def test_diagnoses_are_linked_and_dated(con):
    assert rows(con, "SELECT person_id, code, stay_id, date, role FROM core.diagnoses") == [
        ("007", "A097", None, "2019-12-31", None),
        ("007", "E112", None, "2019-12-31", None),
        ("007", "I500", "a", "2019-01-15", "primary"),
        ("007", "I509", None, "2019-12-31", None),
        ("007", "I509", None, "2019-12-31", None),
        ("007", "I509", "a", "2019-01-15", "secondary"),
        ("007", "N083", None, "2019-12-31", None),
        ("7", "J45", None, "2010-02-02", None),
        ("9007199254740993", "C50", None, "2018-01-01", None),
        ("k-9", "I21", None, "2019-06-30", None),
        ("k-9", "I46", "d", "2019-06-30", None),
    ]
    assert rows(con, "SELECT code FROM store.codes WHERE code = 'J44'") == []


def test_rejects_have_their_line_and_reason(con):
    assert rows(con, "SELECT line, reason FROM quality.rejects WHERE file = 'diagnoses.csv'") == [
        (10, "no person_id or stay_id"),
        (11, "before birth"),
        (12, "the stay is another person's"),
        (14, "the stay is not in stays, or was rejected there"),
        (15, "date is not a date"),
        (16, "the code is malformed"),
        (17, "fewer values than the header has columns"),
        (20, "after death"),
        (21, "the person is not in persons, or was rejected there"),
    ]
    [(raw,)] = rows(con, "SELECT raw FROM quality.rejects WHERE source = 'diagnoses' AND line = 15")
    assert json.loads(raw) == {"person_id": "7", "stay_id": None, "code": "J44", "date": "2019-02-30", "role": ""}


def test_the_report_counts_what_was_dropped_repaired_or_unknown(con):
    assert rules(con, "diagnoses")["no code"] == 1
    assert rows(con, "FROM quality.tables WHERE source = 'diagnoses'") == [("diagnoses", 20, 10, 9, 1, 3, 11)]
    assert rows(con, "SELECT code, rows, persons FROM quality.unknown_codes") == [("A097", 1, 1)]
    assert rows(con, "SELECT action, rule FROM quality.outside_life WHERE source = 'diagnoses'") == [
        ("rejected", "after death"),
        ("rejected", "before birth"),
        ("repaired", "moved back to the day of death"),
    ]


def test_labs_keep_their_sign_and_their_unit(con):
    assert rows(con, "SELECT test, unit, value, comparator FROM core.labs") == [
        ("HbA1c", "%", 7, None),
        ("HbA1c", "mmol/mol", 53, None),
        ("eGFR", "", 90, ">"),
        ("glucose", "mmol/L", 5.4, None),
        ("glucose", "mmol/L", 6, None),
        ("glucose", "mmol/L", 7, None),
    ]
    assert rules(con, "labs") == {"the result is not numeric": 2, "no result": 1, "test or unit respelled": 1}


def test_two_equal_prescriptions_are_two(con):
    assert rows(con, "SELECT atc FROM core.drugs") == [("A10BA02",), ("A10BA02",)]


def test_an_event_that_names_no_stay_joins_the_one_that_holds_its_day(con):
    assert rows(con, "SELECT code, stay_id FROM core.procedures") == [("3615", "a"), ("FNG05", None)]


def test_the_warehouse_stands_alone(con, folder, tmp_path):
    moved = shutil.copy(folder / "warehouse.duckdb", tmp_path / "moved.duckdb")
    with duckdb.connect(moved, read_only=True) as bare:
        names = rows(bare, "SELECT table_schema || '.' || table_name FROM information_schema.tables")
        assert len(names) > 25
        assert not [name for (name,) in names if folder.name in str(bare.execute(f"FROM {name}").fetchall())]
