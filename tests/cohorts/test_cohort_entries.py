"""Cohorts that are entered on a date, or from the user's table."""

import re
from datetime import date

import pandas as pd
import pytest

import comorbase
from comorbase.errors import UserError
from support import build, write_study

PERSONS = """
    person_id,death_date,observed_from,observed_to
    007,,2010-01-01,2020-12-31
    dead,2014-12-31,2010-01-01,2020-12-31
    late,,2015-01-02,2020-12-31
    """
DIAGNOSES = "person_id,code,date\n007,I50,2016-01-01"
LISTED = '[cohorts.listed]\nentry = { table = "entries.csv" }\n'


def test_a_date_and_a_table_as_a_spreadsheet_saves_it(tmp_path):
    lines = ["\ufeffIndex Date;Person ID;arm", "31.01.2015;007;a", "31.01.2015; 007 ;a", "01.02.2016;007;a", ";;"]
    (tmp_path / "entries.csv").write_text("\r\n".join([*lines, "01.02.2016;stranger;b"]), encoding="utf-8")
    study = LISTED + "[cohorts.everyone]\nentry = { date = 2015-01-01 }"
    con = build(tmp_path, study, persons=PERSONS, diagnoses=DIAGNOSES)
    assert con.execute("SELECT cohort, person_id, index_date FROM cohorts.members ORDER BY ALL").fetchall() == [
        ("everyone", "007", date(2015, 1, 1)),
        ("listed", "007", date(2015, 1, 31)),
        ("listed", "007", date(2016, 2, 1)),
    ]
    notes = str(con.execute("SELECT message FROM meta.notes").fetchall())
    assert "not in the registry give no entry (1)" in notes and "no further entry (1)" in notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("person_id,index_date\n007,2015-01-01\n007,2015-13-45", 'entries.csv, line 3: "2015-13-45" is not a date'),
        ("person_id,day\n007,2015-01-01", 'needs the column "index_date"'),
        ("person_id,index_date\n7,2015-01-01\nlate,2016-01-01", "only if leading zeros"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, text, message):
    study = write_study(tmp_path, LISTED, persons=PERSONS, diagnoses=DIAGNOSES)
    (tmp_path / "entries.csv").write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=re.escape(message)):
        comorbase.refresh(study, quiet=True)


def test_death_within_five_years_in_nafld_is_as_in_r(shared, tmp_path):
    persons = pd.read_csv(shared / "nafld" / "persons.csv.gz", dtype=str)
    persons[["person_id"]].assign(index_date="2000-01-01").to_csv(tmp_path / "entries.csv", index=False)
    source = f"[source]\npath = '{shared / 'nafld'}'\ncalendar = 'shifted'\nlabs.ignore = true\n"
    con = build(tmp_path, source + LISTED + "outcomes.death = true")
    [(risk,)] = con.execute("SELECT incidence FROM cohorts.risks WHERE days = 1826").fetchall()
    assert risk == pytest.approx(0.05093, abs=5e-6)
