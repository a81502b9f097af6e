"""Hospital exports whose files were saved by different programs."""

import pytest
from ingesting import ingest, refusal, rows

from comorbase.errors import UserError
from comorbase.readers.files import read_rows

DIAGNOSES = "person_id,date,code\n" + "".join(f"{n:03},2019-01-13,I50\n" for n in range(1, 21))
CP1252 = 'encoding = "cp1252"\n'


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig"])
def test_a_table_may_have_another_encoding_than_the_rest(tmp_path, saved_as):
    files = {
        "persons.csv": "person_id;region\n1;Kärnten\n".encode(saved_as),
        "diagnoses.csv": "person_id;code;text\n1;I50;Ödem\n".encode("cp1252"),
    }
    con = ingest(tmp_path, CP1252 + 'persons.encoding = "utf-8"', files)
    assert rows(con, "SELECT region FROM core.persons") == [("Kärnten",)]


def test_a_code_list_is_not_told_to_use_the_encoding_of_the_source(tmp_path):
    (tmp_path / "list.csv").write_bytes("code;title\nR60;Ödem\n".encode("cp1252"))
    with pytest.raises(UserError, match=r"list\.csv is not UTF-8 text\. Save it so"):
        read_rows(tmp_path / "list.csv", ["code"])


def test_a_date_of_zeros_is_missing(tmp_path):
    deaths = ["00.00.0000", "0000-00-00 00:00:00", "00000000", "20.05.2020", "00.00.2020"]
    persons = "person_id,death_date\n" + "".join(f"{n},{day}\n" for n, day in enumerate(deaths))
    diagnoses = "person_id,date,code\n0,2019-01-13,I50\n1,2019-01-13,I50\n2,00.00.0000,I50\n"
    con = ingest(tmp_path, persons=persons, diagnoses=diagnoses)
    assert rows(con, "SELECT death_date FROM core.persons") == [
        (None,),
        (None,),
        (None,),
        ("2020-05-20",),
        ("2020-07-01",),
    ]
    assert rows(con, "SELECT source, line FROM quality.rejects") == [("diagnoses", 4)]


@pytest.mark.parametrize(("written", "pair"), [("{}", '"001" and "1"'), ("{}.0", '"1.0" and "1"')])
def test_ids_that_became_numbers_do_not_split_persons(tmp_path, written, pair):
    labs = "person_id,date,test,value\n" + "".join(f"{written.format(n)},2019-01-13,crp,5\n" for n in range(1, 21))
    diagnoses = DIAGNOSES if written == "{}" else DIAGNOSES.replace("\n00", "\n").replace("\n0", "\n")
    assert f"20 ids are written in two ways, such as {pair}" in refusal(tmp_path, diagnoses=diagnoses, labs=labs)


def test_unknown_persons_are_traced_to_their_cause(tmp_path):
    persons = "person_id,birth_date\n1,1950-01-01\n2,1950-01-01\n,1950-01-01\n"
    message = refusal(tmp_path, persons=persons, diagnoses=DIAGNOSES)
    assert "Rejected from persons: 1 rows: no person_id. First: persons.csv, line 4" in message
    assert "leading zeros" in message


@pytest.mark.parametrize(("source", "notes"), [("", 1), ("persons.ignore = true", 0)])
def test_an_unread_file_of_patients_gives_a_note(tmp_path, source, notes):
    files = {"Patients.csv": "person_id\n001\n", "labels.csv": "code\nI50\n"}
    con = ingest(tmp_path, source, files, diagnoses=DIAGNOSES)
    found = rows(con, "SELECT subject, message FROM meta.notes WHERE message LIKE '%is not read%'")
    assert [(subject, message.split()[0]) for subject, message in found] == [("persons", "Patients.csv")] * notes


def test_a_german_day_of_death_is_not_left_unread(tmp_path):
    message = refusal(tmp_path, persons="person_id,Todesdatum\n001,20.05.2020\n", diagnoses=DIAGNOSES)
    assert 'death_date = "Todesdatum"' in message


def test_marks_of_certainty_stop_the_refresh_until_the_study_says_which_count(tmp_path):
    marked = [("I50.13 G", ""), ("S72.0 GL", ""), ("C78.0 V", ""), ("I21.9 Z", ""), ("J45.0", "A"), ("I10", "")]
    diagnoses = [{"person_id": 1, "code": code, "Diagnosesicherheit": mark} for code, mark in marked]
    assert 'certainty = "G"' in refusal(tmp_path, diagnoses=diagnoses)
    con = ingest(tmp_path, 'certainty = "G"', diagnoses=diagnoses)
    assert rows(con, "SELECT code FROM core.diagnoses") == [("I10",), ("I5013",), ("S720",)]
    assert rows(con, "SELECT rule, rows FROM quality.rules WHERE action = 'dropped'") == [
        ("excluded diagnosis (A)", 1),
        ("past diagnosis (Z)", 1),
        ("suspected diagnosis (V)", 1),
    ]
