"""Files as other programs save them.

saved/ holds one synthetic table of three rows, written by LibreOffice (.xls, .ods) and by R's haven (.sas7bdat).
"""

import datetime
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
from ingesting import ingest, refusal, rows

import comorbase
from comorbase.errors import UserError
from comorbase.readers.files import read_rows
from comorbase.readers.formats import _cell_text

SAVED = Path(__file__).parent / "saved"
DIAGNOSES = "person_id,date,code\n1,2019-01-13,I50\n"


@pytest.mark.parametrize("ending", ["xls", "ods", "sas7bdat"])
def test_refresh_and_score_read_the_same_table_from_each(tmp_path, ending):
    path = SAVED / f"registry.{ending}"
    source = f'encoding = "cp1252"\ndata_end = 2020-12-31\npersons.path = "{path.name}"\ndiagnoses.path = "{path.name}"'
    con = ingest(tmp_path, source, {path.name: path.read_bytes()})
    assert rows(con, "SELECT person_id, birth_date, observed_to, age, region FROM core.persons") == [
        ("123456789012345", "1950-03-24", "2020-12-31", 69, "Sjælland"),
        ("7", "1960-01-01", "2020-06-30", 60, "Łódź"),
        ("8", None, None, None, None),
    ]
    assert rows(con, "SELECT code, date FROM core.diagnoses") == [("E112", "2020-02-29"), ("I509", "2019-12-31")]
    scored = comorbase.score(path, quiet=True)
    assert dict(zip(scored.person_id, scored.score, strict=True)) == {"7": 2, "8": 0, "123456789012345": 1}


@pytest.mark.parametrize(
    ("ending", "shown", "number", "text"),
    [
        ("dta", "%tdDD/NN/CCYY", 21914, "2019-12-31"),
        ("dta", "%-tdMon_dd,_CCYY", -1, "1959-12-31"),
        ("dta", "%tcCCYY-NN-DD_HH:MM", 21915 * 86_400_000 - 1000, "2019-12-31 23:59:59"),
        ("dta", "%tcHH:MM", 14 * 3_600_000, "14:00:00"),
        ("dta", "%tm", 719, "2019-12"),
        ("dta", "%td", 1e12, "1000000000000"),
        ("sav", "EDATE10", 13_797_129_600, "2019-12-31"),
        ("sav", "DATETIME20", 13_797_215_999, "2019-12-31 23:59:59"),
        ("sav", "TIME8", 14 * 3600, "14:00:00"),
    ],
)
def test_any_display_format_of_a_date_marks_it(tmp_path, ending, shown, number, text):
    path, frame = tmp_path / f"a.{ending}", pd.DataFrame({"day": [float(number), None]})
    getattr(pyreadstat, f"write_{ending}")(frame, path, variable_format={"day": shown})
    assert read_rows(path) == [{"day": text}, {"day": None}]


def test_a_float_of_stata_keeps_its_own_digits_and_its_rounded_ids_are_refused(tmp_path):
    frame = pd.DataFrame({"person_id": [7, 123456789], "code": [250.4, 428.1]}, dtype="float32")
    frame.to_stata(tmp_path / "a.dta", write_index=False)
    assert [row["code"] for row in read_rows(tmp_path / "a.dta")] == ["250.4", "428.1"]
    with pytest.raises(UserError, match="the id has been rounded"):
        comorbase.score(tmp_path / "a.dta", system=9)


def test_special_missing_values_are_missing_even_with_a_label(tmp_path):
    labels = {"variable_value_labels": {"sex": {1: "male", 9: "refused"}}, "missing_ranges": {"sex": [9]}}
    pyreadstat.write_sav(pd.DataFrame({"sex": [1, 9]}), tmp_path / "a.sav", **labels)
    labels = {"variable_value_labels": {"sex": {1: "male", "a": "refused"}}, "missing_user_values": {"sex": ["a"]}}
    pyreadstat.write_dta(pd.DataFrame({"sex": [1, "a"]}), tmp_path / "a.dta", **labels)
    assert read_rows(tmp_path / "a.sav") == read_rows(tmp_path / "a.dta") == [{"sex": "male"}, {"sex": None}]


def test_an_encoding_holds_for_a_stata_file_that_it_names(tmp_path):
    frame = pd.DataFrame({"person_id": ["1"], "region": ["Ærø"]})
    for version in (117, 118):
        frame.to_stata(tmp_path / f"{version}.dta", write_index=False, version=version)
        assert read_rows(tmp_path / f"{version}.dta")[0]["region"] == "Ærø"
    files = {"persons.dta": (tmp_path / "118.dta").read_bytes().replace("Ærø".encode(), "Ærøxx".encode("cp1252"))}
    assert 'encodings."persons.dta"' in refusal(tmp_path, files=files, diagnoses=DIAGNOSES)
    for key in ('encodings."*.dta"', "persons.encoding"):
        with ingest(tmp_path, f'{key} = "cp1252"', files, diagnoses=DIAGNOSES) as con:
            assert rows(con, "SELECT region FROM core.persons") == [("Ærøxx",)]


def test_a_day_before_a_workbooks_first_is_not_taken_for_no_date(tmp_path):
    persons = f"person_id,birth_date\n1,1950-01-01\n2,{_cell_text(datetime.time())}\n"
    con = ingest(tmp_path, persons=persons, diagnoses=DIAGNOSES)
    assert rows(con, "SELECT rule FROM quality.repairs") == [("birth_date is not a date, and is left empty",)]


@pytest.mark.parametrize("footer", ["(2 rows)", "\n(2 rows affected)", "```"])
@pytest.mark.parametrize("table", ["person_id,dx1\n1,I50\n2,\n", "person_id,dx1,dx2\n1,I50\n2\nExported on Monday\n"])
def test_a_last_line_from_a_database_client_is_no_person(tmp_path, table, footer):
    (tmp_path / "a.csv").write_text(f"{table}{footer}\n")
    assert list(comorbase.score(tmp_path / "a.csv", code="dx*", quiet=True).person_id) == ["1", "2"]
