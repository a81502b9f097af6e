"""Synthetic deliveries in the shape of well-known registries, from init to the warehouse."""

import tomllib
from datetime import date

import foreign
import pandas as pd
import pytest
from answering import answer, refreshed

from comorbase.errors import UserError
from comorbase.init import init_study
from support import write_table

SPAN = {"data_start": date(2008, 1, 1), "data_end": date(2020, 12, 31)}
SEXES = ['values.sex.1 = "M"', 'values.sex.2 = "F"']
FAILURE = "SELECT count(DISTINCT person_id) FROM core.diagnoses WHERE category = 'I50'"


def asking(study, *select):
    con = refreshed(study, "ingest", *select)
    assert con.execute("FROM quality.rejects").fetchall() == []
    return lambda query: con.execute(query).fetchall()


@pytest.fixture
def read(shared, tmp_path):
    def answered(folder, questions, *answers, select=()):
        result = init_study(shared / "layouts" / folder, tmp_path / "study.toml", SPAN, check=False)
        assert len(result.questions) == questions
        with pytest.raises(UserError, match=r"QUESTION 1 .* is open"):
            refreshed(result.study)
        answer(result.study, *answers)
        return asking(result.study, *select)

    return answered


@pytest.fixture
def written(tmp_path):
    def study(**files):
        for name, table in files.items():
            write_table(tmp_path / "data" / f"{name}.csv", table)
        return init_study(tmp_path / "data", tmp_path / "study.toml", {}, check=False)

    return study


def test_swedish(read):
    ask = read("swedish", 1, *SEXES)
    assert ask("SELECT count(*), count(death_date), count(birth_date) FROM core.persons") == [(3000, 644, 3000)]
    assert ask("SELECT kind, count(*) FROM core.stays GROUP BY 1 ORDER BY 1") == [
        ("inpatient", 6960),
        ("outpatient", 2373),
    ]
    assert (ask("SELECT count(*) FROM core.drugs"), ask(FAILURE)) == ([(28_444,)], [(113,)])


def test_english(read):
    ask = read("english", 2, *SEXES, "primary")
    assert ask("SELECT count(*), count(death_date) FROM core.persons") == [(2043, 324)]
    assert ask("SELECT rows_read, rows_kept FROM quality.tables WHERE source = 'stays'") == [(10_334, 6955)]
    assert (ask("SELECT min(year(date)) FROM core.procedures"), ask(FAILURE)) == ([(2008,)], [(105,)])


def test_claims(read):
    ask = read("us_claims", 1, "primary")
    assert ask("SELECT (SELECT count(*) FROM core.diagnoses), count(*) FROM core.procedures") == [(120, 60)]
    assert ask("FROM core.diagnoses WHERE category = '431'") == []


def test_discharges(read, shared):
    given = [line.split(",") for line in (shared / "layouts/us_discharges/sid.csv").read_text().splitlines()[1:]]
    expected = [(line[0], line[4 + n], line[7 + n] == "Y") for line in given for n in range(3)]
    ask = read("us_discharges", 1, "primary")
    assert sorted(ask("SELECT person_id, code, present_on_admission FROM core.diagnoses")) == sorted(expected)


def test_primary_care_is_a_stop_under_any_name(shared, tmp_path, written):
    with pytest.raises(UserError, match=r"(?s)No column holds ICD.*icpc_code \(ICPC\)"):
        init_study(shared / "layouts/primary_care", tmp_path / "study.toml", {})
    renamed = pd.read_csv(shared / "layouts/primary_care/diagnoses.csv").rename(columns={"icpc_code": "diagnosis"})
    with pytest.raises(UserError, match=r"diagnosis \(ICPC\)"):
        written(diagnoses=renamed)


def test_vaccines_beside_snomed_are_a_stop(written):
    with pytest.raises(UserError, match=r"(?s)No column holds ICD.*CODE \(SNOMED\).*CODE \(vaccines\)"):
        written(
            conditions="START,PATIENT,CODE\n2019-01-01,a,44054006\n2019-01-01,b,195662009",
            immunizations="DATE,PATIENT,CODE\n2019-01-01,a,140\n2019-01-01,b,140",
        )


def test_a_row_number_is_no_person_and_an_offset_no_diagnosis(written):
    rows = '1,141168,250,"428.0, I50.9"\n2,141168,428,"491.20, J44.9"\n3,141203,410,'
    result = written(diagnosis="diagnosisid,patientunitstayid,diagnosisoffset,icd9code\n" + rows)
    assert ['"patientunitstayid" identify a person' in question.text for question in result.questions] == [True]
    answer(result.study)
    found = asking(result.study)("SELECT person_id, system, code FROM core.diagnoses ORDER BY 3")
    codes = [("icd9", "4280"), ("icd9", "49120"), ("icd10", "I509"), ("icd10", "J449")]
    assert found == [("141168", *code) for code in codes]


DX = "pid,date,dx\n1,2019-01-01,I50\n2,2019-01-02,J45"


@pytest.mark.parametrize(
    ("files", "doubt"),
    [
        ({"events": "pid,date,code\n1,2019-01-01,470\n2,2019-01-01,291"}, "DRGs have such codes too"),
        ({"d": "pid,date,dx\n1,2019-01-01,4311\n1,2019-01-01,8154\n1,2019-01-01,3995"}, "ICD has only"),
        ({"d": "pid,dx,x\n1,I50,C34\n2,I50,I21\n3,I50,J18"}, 'Does "x" hold ICD diagnoses'),
        ({"d": "pid,dx,code_type\n1,4280,ICD9\n2,250,DRG"}, "Are all rows ICD diagnoses"),
        ({"d": "pid,dx\n1,4280\n2,I509"}, "mix ICD-9 and ICD-10"),
        ({"d": "pid,pvm,dx\n1,2019-01-01,I50"}, "What are the dates in pvm"),
        ({"d": DX, "people": "pid,sex,kuolpv\n1,F,2020-01-01"}, "What are the dates in kuolpv"),
        ({"d": DX, "people": "pid,sex,dead\n1,F,1\n2,M,0"}, "Does dead tell of deaths"),
        ({"d": "pid,date,dx,kuolpv\n1,2019-01-01,I50,2020-01-01"}, "Does kuolpv tell of deaths"),
        ({"d": DX, "kuolleet": "pid,pvm\n1,2020-01-01"}, "whole without kuolleet.csv"),
        ({"d": DX, "d_copy": DX}, "count twice"),
        ({"d": DX, "migrations": "pid,date\n1,2020-01-01"}, "Which way"),
        ({"d": "study_id,patient_id,dx\n1,a,I50\n2,a,J45"}, '"patient_id" identify a person, rather than'),
        ({"d": "pid,visit_id,dx1,dx2,disposition\n1,1,I50,,1\n2,2,J45,,20"}, "What is meant by 1, 20"),
    ],
)
def test_a_doubt_stops_the_study(written, files, doubt):
    result = written(**files)
    assert any(doubt in question.text and question.blocking for question in result.questions), result.questions
    with pytest.raises(UserError, match="is open"):
        refreshed(result.study)


def test_an_id_of_unknown_name_is_the_column_that_joins(written):
    people = "tunnus,sex\n" + "\n".join(f"x{n},F" for n in range(20))
    rows = "\n".join(f"{n},x{n % 20},2019-01-01,I50" for n in range(40))
    source = tomllib.loads(written(people=people, d="rivi,tunnus,date,dx\n" + rows).study.read_text())["source"]
    assert [source[table]["columns"]["person_id"] for table in ("persons", "diagnoses")] == ["tunnus"] * 2


def test_parts_deaths_moves_and_coverage(written):
    result = written(
        people="pid,sex,emigration_date\na,F,\nb,M,2016-06-30\nc,F,",
        inpatient="pid,admission_date,discharge_date,dx\na,2012-01-01,2012-01-05,4280\na,2012-01-01,2012-01-05,4019",
        outpatient="pid,visit_date,icd10\nb,2016-01-01,J45",
        deaths="pid,date,icd\na,2013-01-01,C34",
        immigrations="pid,date\nc,2015-03-01",
        enrollment="pid,start_date,end_date\n" + "\n".join(f"{who},2010-01-01,2019-12-31" for who in "abc"),
    )
    assert result.questions == []
    ask = asking(result.study)
    assert ask("SELECT person_id, observed_from::VARCHAR, observed_to::VARCHAR FROM core.coverage ORDER BY 1") == [
        ("a", "2010-01-01", "2013-01-01"),
        ("b", "2010-01-01", "2016-06-30"),
        ("c", "2015-03-01", "2019-12-31"),
    ]
    assert ask("SELECT system, code, kind FROM core.diagnoses JOIN core.stays USING (stay_id) ORDER BY 2") == [
        ("icd9", "4019", "inpatient"),
        ("icd9", "4280", "inpatient"),
        ("icd10", "J45", "outpatient"),
    ]


def test_proposed_periods_keep_many_persons(shared, tmp_path):
    result = init_study(shared / "ukb_synthetic", tmp_path / "study.toml", {})
    text = result.study.read_text()
    study = tomllib.loads(text)
    rows = pd.read_csv(shared / "ukb_synthetic/diagnoses.csv.gz", parse_dates=["date"])
    lives = pd.read_csv(shared / "ukb_synthetic/persons.csv.gz", parse_dates=["observed_to"])

    def seen(start, stop):
        return set(rows.person_id[rows.date.between(pd.Timestamp(start), pd.Timestamp(stop), inclusive="left")])

    keys = study["phenotypes"]
    cohort = seen(keys["feature_start"], keys["target_start"]) & seen(keys["target_start"], keys["target_end"])
    cohort -= seen(keys.get("washout_start", keys["feature_start"]), keys["feature_start"])
    assert len(cohort) > 2000 and f"keep about {len(cohort):,} persons" in text
    assert study["risk"]["cohort"] in study["cohorts"]  # nobody here has the two signs that the built-in one needs
    start = pd.Timestamp(study["risk"]["start"])
    diabetic = rows.person_id[(rows.code == "E11") & (rows.date < start + pd.DateOffset(months=12))]
    assert (lives.person_id.isin(diabetic) & (lives.observed_to >= start + pd.DateOffset(months=39))).sum() > 450


@pytest.mark.parametrize(
    ("delivery", "answers", "stays", "diagnoses"),
    [
        (foreign.synpuf, SEXES, 240, 720),
        (foreign.biobank, [], 120, 360),
        (foreign.korean, [*SEXES, "columns.death_date", "columns.start_date"], 120, 240 + 360),
    ],
)
def test_further_registries_run_once_their_questions_are_answered(written, delivery, answers, stays, diagnoses):
    result = written(**delivery())
    assert any(question.blocking for question in result.questions)
    answer(result.study, *answers)
    ask = asking(result.study)
    assert ask("SELECT count(*), count(death_date) FROM core.persons") == [(60, 6)]
    assert ask("SELECT (SELECT count(*) FROM core.stays), count(date) FROM core.diagnoses") == [(stays, diagnoses)]
