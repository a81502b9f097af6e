"""Mappings, wide files, queries and calendars."""

import random
from datetime import date, timedelta

import pandas as pd
import pytest
from ingesting import ingest, refusal, rows, rules

from comorbase.errors import UserError
from comorbase.study import load_study
from support import write_study

DATED = "person_id,code,date\n1,I50,2019-01-01\n"
PARQUET = pd.DataFrame({"person_id": [1], "code": ["I50"]}).to_parquet()


def test_diagnoses_alone_equal_a_plain_python_reading_in_any_order_and_format(tmp_path):
    draw = random.Random(1)
    table = [
        {"person_id": draw.randrange(30), "code": draw.choice(["I50", "E119"]), "date": date(2019, 1, 1) + timedelta(d)}
        for d in draw.choices(range(0, 700, 50), k=400)
    ]
    days = {str(p): sorted({str(r["date"]) for r in table if r["person_id"] == p}) for p in range(30)}
    text = ingest(tmp_path / "text", diagnoses=table)
    assert rows(text, "SELECT person_id, sequence, end_date FROM core.stays") == sorted(
        (person, place, day) for person in days for place, day in enumerate(days[person], 1)
    )
    assert rows(text, "SELECT person_id, observed_from, observed_to FROM core.persons") == sorted(
        (person, days[person][0], days[person][-1]) for person in days
    )
    assert rows(
        text, "SELECT count(*) FROM core.diagnoses d JOIN core.stays s USING (stay_key) WHERE date = end_date"
    ) == [(400,)]
    frame = pd.DataFrame(table).sample(frac=1, random_state=1)
    early = frame.date < date(2020, 1, 1)
    parts = {"diagnoses/a.parquet": frame[early].to_parquet(), "diagnoses/b.csv": frame[~early].iloc[:, ::-1].to_csv()}
    mixed = ingest(tmp_path / "mixed", files=parts)
    for name in ("persons", "stays", "codes", "diagnoses"):
        assert rows(mixed, f"FROM store.{name}") == rows(text, f"FROM store.{name}")


def test_a_wide_file_that_is_also_the_persons(tmp_path):
    header = "pnr;køn;visit;dag;" + ";".join(f"dx{n}" for n in range(1, 51))
    lines = ["1;2;1;01/02/2019;I50;?;NA" + ";" * 47 + "E11", "1;2;2;03/02/2019;;J44", "2;1;1;03/02/2019" + ";" * 50]
    con = ingest(
        tmp_path,
        """encoding = "cp1252"
        date_format = "day-first"
        [source.persons]
        path = "udtræk.csv"
        columns = { person_id = "pnr", sex = "køn" }
        values = { sex = { 1 = "M", 2 = "F" } }
        [source.diagnoses]
        path = "udtræk.csv"
        columns = { person_id = "pnr", stay_id = "visit", date = "dag", code = "dx[0-9]*" }
        primary = "dx1"
        """,
        {"udtræk.csv": "\r\n".join([header, *lines]).encode("cp1252")},
    )
    assert rows(con, "SELECT stay_id, date, code, role FROM core.diagnoses") == [
        ("1", "2019-02-01", "E11", "secondary"),
        ("1", "2019-02-01", "I50", "primary"),
        ("2", "2019-02-03", "J44", "secondary"),
    ]
    assert rows(con, "SELECT person_id, sex FROM core.persons") == [("1", "F"), ("2", "M")]
    assert rows(con, "SELECT person_id, stay_id FROM core.stays") == [("1", "1"), ("1", "2"), ("2", "1")]
    assert rules(con, "diagnoses") == {"no code": 1}


def test_a_query_reads_text_and_accounts_for_what_it_drops(tmp_path):
    con = ingest(
        tmp_path,
        """system = "icd9"
        calendar = "order"
        files = { visits = "v_*.csv" }
        [source.diagnoses]
        query = '''
            -- it's joined; as text
            SELECT who AS person_id, day AS date, dx AS code, d._origin,
                CASE WHEN wrong = 'x' THEN 'retracted' END AS dropped
            FROM visits JOIN read_csv('data/dx.csv') d USING (id);'''
        """,
        {
            "v_1.csv": "id,who,day\n01,007,2019-05-01\n",
            "v_2.csv": "id,who,day\n1,007,2019-02-01\n",
            "dx.csv": "id,dx,wrong\n01,250.10,\n1,038.9,\n1,428.0,x\n1,bad,\n",
        },
    )
    query = "SELECT d.person_id, sequence, code, date FROM core.diagnoses d JOIN core.stays USING (stay_key)"
    assert rows(con, query) == [("007", 1, "0389", None), ("007", 2, "25010", None)]
    assert rules(con, "diagnoses") == {"retracted": 1, "the code is malformed": 1}
    assert rows(con, "SELECT file, line FROM quality.rejects") == [("dx.csv", 5)]


def test_with_no_dates_none_are_invented(tmp_path):
    tables = {"persons": "person_id,death_date\n1,2020-01-01", "diagnoses": "person_id,code\n1,I50\n1,J44\n2,E11"}
    con = ingest(tmp_path, 'unknown_persons = "add"', **tables)
    assert rows(con, "SELECT calendar FROM store.source") == [("none",)]
    assert rows(con, "SELECT person_id, stay_id, end_date FROM core.stays") == [("1", None, None), ("2", None, None)]
    assert rows(con, "SELECT died, death_date, observed_to FROM core.persons") == [
        (False, None, None),
        (True, None, None),
    ]


def test_with_no_end_of_data_only_what_is_open_runs_to_the_last_date(tmp_path):
    con = ingest(
        tmp_path,
        persons="person_id,observed_to\nopen,9999-12-31\nunsaid,\nlate,",
        diagnoses="person_id,code,date\nopen,I50,2010-01-01\nunsaid,I50,2011-01-01\nlate,I50,2019-01-01",
    )
    assert rows(con, "SELECT person_id, observed_to FROM core.persons") == [
        ("late", "2019-01-01"),
        ("open", "2019-01-01"),
        ("unsaid", "2011-01-01"),
    ]


def test_jumps_are_marked_and_part_years_are_not(tmp_path):
    per_day = {2015: 1, 2016: 1, 2017: 2, 2019: 2, 2020: 2}
    days = pd.date_range("2015-10-01", "2020-02-15")
    table = [{"person_id": n, "code": "I50", "date": day} for day in days for n in range(per_day.get(day.year, 0))]
    con = ingest(tmp_path, "check_gaps = false", diagnoses=table)
    assert rows(con, "SELECT year, rows, jump FROM quality.years WHERE source = 'diagnoses'") == [
        (2015, 92, False),
        (2016, 366, False),
        (2017, 730, True),
        (2018, 0, True),
        (2019, 730, True),
        (2020, 92, False),
    ]


@pytest.mark.parametrize(
    ("source", "files", "told"),
    [
        (
            '[source.diagnoses]\ncolumns = { code = "diag" }',
            {"diagnoses.csv": "person_id,c_diag\n1,I50"},
            ['[source.diagnoses] maps code to "diag", but diagnoses.csv has no such column', 'mean "c_diag"?'],
        ),
        ("", {"diagnoses.csv": "pnr,code\n1,I50"}, ["no column person_id or stay_id", "Its columns: pnr, code"]),
        ("", {"discharges.csv": DATED}, ["no diagnoses file", "discharges.csv"]),
        ("", {"diagnoses.csv": DATED, "diagnoses.tsv": DATED}, ["both diagnoses.csv and diagnoses.tsv"]),
        ("", {"diagnoses.csv": "person_id,code,date\n"}, ["no rows"]),
        ("", {"diagnoses.csv": "stay_id,code,date\n1,I50,2019-01-01"}, ["no column person_id", "no stays file"]),
        ('calendar = "shifted"', {"diagnoses.csv": "person_id,code\n1,I50"}, ["no column date"]),
        ("", {"diagnoses.csv": DATED + "2,I50,01/02/2019"}, ['diagnoses.csv, column "date"', "date_format"]),
        ("", {"diagnoses.csv": DATED + "2,I50,01-02-03"}, ["two-digit years"]),
        ("", {"diagnoses.csv": DATED, "persons.csv": "person_id,sex\n1,1\n2,2"}, ['column "sex"', "need a mapping"]),
        ("", {"diagnoses.csv": DATED + "9.0072E+15,I50,2019-01-01"}, ["lost digits"]),
        ("", {"diagnoses.csv": DATED * 99 + ",I50,2019-01-01\n" * 11}, ["more than 5%", "11 rows: no person_id"]),
        ("", {"diagnoses.csv": DATED, "persons.csv": "person_id,dod\n1,2020-01-01"}, ['death_date = "dod"']),
        ("", {"diagnoses.parquet": PARQUET[:10] + b"\xff" * 60 + PARQUET[70:]}, ["diagnoses.parquet is damaged"]),
        ("[source.diagnoses]\nquery = 'FROM deliveries'", {"deliveries.csv": "id\n1"}, ["no column person_id"]),
        ("max_rejects = 0", {"diagnoses.csv": DATED + "2,I50,soon"}, ["line 3", "soon", "max_rejects"]),
        ("[source.diagnoses]\nquery = 'FROM visit'", {"visits.csv": DATED}, ["reads visit", "visits.csv"]),
        ("[source.diagnoses]\nquery = 'SELECT dx FROM visits'", {"visits.csv": DATED}, ["query fails", "dx"]),
        ("[source.diagnoses]\nquery = 'FROM visits'", {"visits.csv": DATED + "2\n3\n"}, ["visits.csv, line 3"]),
        ("[source.diagnoses]\nquery = 'DROP TABLE x'", {"visits.csv": DATED}, ["one SELECT"]),
    ],
)
def test_a_mistake_is_told_with_its_place(tmp_path, source, files, told):
    message = refusal(tmp_path, source, files)
    assert [part for part in told if part not in message] == [], message


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ('preset = "mimic-iv"\ndata_end = 2020-01-01', "data_end is a calendar date"),
        ("data_start = 2020-01-01\ndata_end = 2019-01-01", "before data_start"),
        ('preset = "mimic"', 'mean "mimic-iv"'),
        ('date_format = "dd/mm/yyyy"', "day-first"),
        ('[source.labs]\ncolumns = { pnr = "person_id" }', 'Write person_id = "pnr"'),
    ],
)
def test_a_mistake_in_the_section_needs_no_files(tmp_path, source, told):
    with pytest.raises(UserError, match=told):
        load_study(write_study(tmp_path, f"[source]\n{source}"))
