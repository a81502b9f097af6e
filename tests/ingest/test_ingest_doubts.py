"""What is partial, faulty, unread or doubtful."""

from datetime import date

import pandas as pd
import pytest
from ingesting import ingest, refusal, rows, rules, run

import comorbase
from comorbase.errors import UserError
from comorbase.ingest.unread import table_by_look
from comorbase.readers.dates import read_spans
from comorbase.readers.files import read_rows
from support import build

SPAN = "data_start = 2000-01-01\ndata_end = 2020-12-31\n"
DIAGNOSES = "person_id,date,code\na,2008-08-01,I50\n"


def notes(con):
    return "\n".join(message for (message,) in rows(con, "SELECT message FROM meta.notes"))


def test_partial_placeholder_and_bad_dates_remove_nobody(tmp_path):
    persons = """
        person_id,birth_date,death_date,age,observed_to
        a,198203,20080800,,
        b,200801,2008-08-00,,
        c,1800-01-01,1800-01-01,7003,
        d,1950-02-30,soon,,
        e,1950,,,later
        f,1950-01-01,,,
        g,1950-01-01,,,
        h,1950-01-01,,,
    """
    diagnoses = DIAGNOSES + "b,2008-01-02,P07\nb,2008-08-20,I46\nd,2010-01-01,I50\ne,2011-01-01,I50\n"
    con = ingest(tmp_path, SPAN, persons=persons, diagnoses=diagnoses)
    assert rows(con, "SELECT person_id, birth_date, death_date, died, observed_to FROM core.persons")[:5] == [
        ("a", "1982-03-15", "2008-08-15", True, "2008-08-15"),
        ("b", "2008-01-02", "2008-08-20", True, "2008-08-20"),
        ("c", None, None, False, "2020-12-31"),
        ("d", None, None, True, "2010-01-01"),
        ("e", "1950-07-01", None, False, "2011-01-01"),
    ]
    assert rows(con, "FROM quality.rejects") == []
    assert rules(con, "persons") == {
        "birth_date gives only a month": 2,
        "birth_date gives only a year": 1,
        "death_date gives only a month": 2,
        "birth_date is a placeholder": 1,
        "death_date is a placeholder": 1,
        "age is out of range, and is left empty": 1,
        **{f"{column} is not a date, and is left empty": 1 for column in ("birth_date", "death_date", "observed_to")},
    }


def test_six_digits_are_a_month_only_if_the_column_says_so():
    assert read_spans(["051961", "122007"], True)["051961"] == tuple(date(1961, 5, day) for day in (1, 15, 31))
    assert read_spans(["190305", "190328", "191231"], True) == {}


def test_deaths_that_are_all_unreadable_stop_the_refresh_though_few_have_died(tmp_path):
    persons = "person_id,death_date\na,\n" + "".join(f"{n},{'wk 5 2010' * (n < 11)}\n" for n in range(500))
    assert "11 of its 11 values cannot be used" in refusal(tmp_path, persons=persons, diagnoses=DIAGNOSES)


def test_a_day_in_the_future_is_rejected_and_data_end_is_asked_for(tmp_path):
    persons = "person_id,observed_to\na,9999-12-31\nb,2099-12-31"
    con = ingest(tmp_path, persons=persons, diagnoses=DIAGNOSES + "b,2009-01-01,J44\na,2091-01-01,J44")
    assert rows(con, "SELECT line, reason FROM quality.rejects") == [(4, "date is in the future")]
    assert rows(con, "SELECT DISTINCT observed_to FROM core.persons") == [("2009-01-01",)]
    assert rows(con, "SELECT coverage_given FROM store.source") == [(False,)]
    assert "Set data_end" in notes(con)


def test_midnights_in_utc_raise_the_question_of_the_zone(tmp_path):
    days = pd.to_datetime(["2019-01-15", "2019-07-15"]).tz_localize("Europe/Copenhagen").tz_convert("UTC")
    files = {"diagnoses.parquet": pd.DataFrame({"person_id": "a", "code": "I50", "date": days}).to_parquet()}
    assert "all 22:00 or 23:00" in refusal(tmp_path, files=files)
    con = ingest(tmp_path, 'time_zone = "Europe/Copenhagen"', files)
    assert rows(con, "SELECT date FROM core.diagnoses") == [("2019-01-15",), ("2019-07-15",)]


def test_layouts_have_their_own_keys_and_episodes_become_stays(tmp_path):
    source = """
        [[source.stays]]
        path = "in.csv"
        episodes = true
        date_format = "day-first"
        columns = { stay_id = ["person_id", "spell"], start_date = "from", end_date = "to" }
        [[source.stays]]
        path = "out.csv"
        columns = { stay_id = "#line", person_id = "pnr", start_date = "day" }
        constants = { kind = "outpatient" }
        [[source.diagnoses]]
        path = "in.csv"
        columns = { stay_id = ["person_id", "spell"] }
        [[source.diagnoses]]
        path = "out.csv"
        columns = { stay_id = "#line", code = "dx?", date = "on?" }
        constants = { system = "icd9" }
    """
    files = {
        "in.csv": "person_id,spell,from,to,kind,died,code\na,1,03.02.2019,05.02.2019,ICU,yes,I50\n"
        "a,1,01.02.2019,03.02.2019,ward,no,I50\nb,1,01.03.2019,02.03.2019,ward,no,J44\n",
        "out.csv": "pnr,day,dx1,dx2,on1,on2\nb,2010-01-05,4280,496,2010-01-01,\nb,2011-01-01,I5?,,,\n",
    }
    con = ingest(tmp_path, source, files)
    assert rows(con, "SELECT stay_id, start_date, end_date, kind, died FROM core.stays") == [
        ("a/1", "2019-02-01", "2019-02-05", "ward", True),
        ("b/1", "2019-03-01", "2019-03-02", "ward", False),
        ("out.csv:1", "2010-01-05", "2010-01-05", "outpatient", None),
        ("out.csv:2", "2011-01-01", "2011-01-01", "outpatient", None),
    ]
    assert rows(con, "SELECT code, system, date FROM core.diagnoses") == [
        ("4280", "icd9", "2010-01-01"),
        ("496", "icd9", "2010-01-05"),
        ("I50", "icd10", "2019-02-05"),
        ("J44", "icd10", "2019-03-02"),
    ]
    assert rows(con, "SELECT file, line FROM quality.rejects") == [("out.csv", 3)]


def test_a_small_layout_is_not_lost_among_the_rows_of_a_large_one(tmp_path):
    files = {"a.csv": DIAGNOSES + "a,2009-01-01,J44\n" * 500, "b.csv": "person_id,date,code\n" + "a,?,I10\n" * 3}
    assert "b.csv: 3 of the 3 rows" in refusal(tmp_path, 'diagnoses = [{ path = "a.csv" }, { path = "b.csv" }]', files)


def test_rows_of_one_person_complete_each_other(tmp_path):
    files = {"a.csv": "person_id,sex\na,F\n", "b.csv": "id,birth_date\na,1950-03\n", "diagnoses.csv": DIAGNOSES}
    con = ingest(tmp_path, 'persons = [{ path = "a.csv" }, { path = "b.csv", columns.person_id = "id" }]', files)
    assert rows(con, "SELECT sex, birth_date FROM core.persons") == [("F", "1950-03-15")]


def test_deaths_whose_ids_lost_their_zeros_stop_the_refresh(tmp_path):
    deaths = "person_id,death_date\n7,2010-01-01"
    assert "leading zeros" in refusal(tmp_path, diagnoses=DIAGNOSES + "007,2009-01-01,I50", deaths=deaths)


@pytest.mark.parametrize(
    ("name", "header", "table"),
    [
        ("ut_r_dors_1", "LopNr DODSDAT", "deaths"),
        ("vital", "pnr d_dodsdto", "deaths"),
        ("vnds_ud", "pnr haend_dato", "migrations"),
        ("par_ov", "LopNr INDATUMA HDIA", "diagnoses"),
        ("spells", "patient_id admission_date", "stays"),
        ("deaths", "", "deaths"),
        ("deaths_by_year", "year deaths", None),
        ("procedures_icd", "subject_id icd_code", None),
        ("entries", "person_id index_date", None),
        ("diagnosis_titles", "code title", None),
    ],
)
def test_what_a_file_looks_like(name, header, table):
    assert table_by_look(name, header.split()) == table


def test_an_unread_file_stops_even_a_refresh_with_nothing_else_to_do(tmp_path):
    source = 'diagnoses = { path = "x_201?.csv", columns = { person_id = "a", date = "b", code = "c" } }\n'
    ingest(tmp_path, source, {"x_2019.csv": "a,b,c\n1,2019-01-01,I50"}).close()
    late = {"x_2020.csv": "a,b,c\n1,2020-01-01,J44", "more/cpr.csv": "a,date_of_death\n1,2020-02-02"}
    message = refusal(tmp_path, source, late)
    assert "x_2020.csv: looks like diagnoses" in message
    assert "more/cpr.csv: looks like deaths" in message
    ingest(tmp_path, source + 'ignore = ["more", "x_2020.*"]').close()


def test_an_opt_out_list_that_stops_matching_is_refused(tmp_path):
    diagnoses = DIAGNOSES + "P1,2009-01-01,I50\nP2,2009-01-01,I50"
    ingest(tmp_path, 'opt_out = "data/out.txt"', {"out.txt": "P1\nP2\n"}, diagnoses=diagnoses).close()
    for listed, told in [("P1\nP2;\n", "punctuation"), ("X1\nX2\n", "matches 0 rows of the source, and matched 2")]:
        (tmp_path / "data/out.txt").write_text(listed)
        with pytest.raises(UserError, match=told):
            run(tmp_path / "study.toml")


def test_a_test_named_na_and_entries_that_match_nothing(tmp_path):
    study = '[cohorts.a]\nentry = { drug = ["C09AA", "C90A", "C09AZ99"] }'
    labs, drugs = "person_id,date,test,value\na,2009-01-01,NA,140", "person_id,date,atc\na,2009-01-01,C09AA02"
    con = build(tmp_path, study, diagnoses=DIAGNOSES, labs=labs, drugs=drugs)
    assert rows(con, "SELECT test, value FROM core.labs") == [("NA", 140)]
    assert "nothing in the data matches C90A, C09AZ99" in notes(con)


@pytest.mark.parametrize(
    ("lines", "names"),
    [
        (['"open\tx', "plain\tx", 'inch 5"\tx', '"a, ""b"""\tx'], ['"open', "plain", 'inch 5"', 'a, "b"']),
        (['"two\nlines"\tx', "plain\tx"], ["two\nlines", "plain"]),
    ],
)
def test_a_quote_left_open_between_tabs_swallows_no_row(tmp_path, lines, names):
    (tmp_path / "concept.csv").write_text("id\tname\tmore\n" + "".join(f"1\t{line}\n" for line in lines))
    assert [row["name"] for row in read_rows(tmp_path / "concept.csv", ["name"])] == names


def test_many_parquet_files_keep_their_own_rows_and_schemas(tmp_path):
    def part(number):
        frame = pd.DataFrame(
            {"person_id": str(number), "date": "2019-01-01", "code": ["I50", "J44" + "?" * (number == 27)]}
        )
        return (frame[["code", "date", "person_id"]] if number in (9, 10) else frame).to_parquet()

    con = ingest(tmp_path, files={f"diagnoses/{number}.parquet": part(number % 30) for number in range(31)})
    assert rows(con, "SELECT count(*), count(DISTINCT person_id) FROM core.diagnoses") == [(59, 30)]
    assert rows(con, "SELECT file, line FROM quality.rejects") == [("diagnoses/27.parquet", 2)]
    assert rules(con, "diagnoses")["copy of an earlier file"] == 2


def test_score_reads_a_code_of_each_system_in_one_cell():
    cells = ["428.0, I50.9", "V42.0, Z94.0", "250.00", "J44.9"]
    frame = pd.DataFrame({"person_id": range(4), "code": cells})
    assert list(comorbase.score(frame[:2], quiet=True).score) == [1, 2]
    with pytest.raises(UserError, match="--system mixed"):
        comorbase.score(frame[:3].iloc[[0, 2]])
    assert list(comorbase.score(frame, system="mixed", quiet=True).score) == [1, 2, 1, 1]


def test_score_stops_at_procedures_among_diagnoses():
    frame = pd.DataFrame({"person_id": 1, "code": ["486", "4019", "4311", "3893"], "dx": [1, 1, 0, 0]})
    with pytest.raises(UserError, match="no ICD-9 diagnoses: 2 of its 4 codes"):
        comorbase.score(frame, system=9)
    assert list(comorbase.score(frame, system=9, check_codes=False, quiet=True).score) == [1]
