"""What init makes of files, before any trial."""

import tomllib
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from comorbase.errors import UserError
from comorbase.init import init_study
from comorbase.init.draft import Block, Question, as_key, render
from comorbase.init.histories import Histories
from comorbase.init.starters import propose
from comorbase.init.trial import Facts
from comorbase.study import study_class
from support import write_table


def drafted(tmp_path, files, **stated):
    """[source] as init writes it, and the questions as one text."""
    for name, table in files.items():
        write_table(tmp_path / "data" / name, table)
    result = init_study(tmp_path / "data", tmp_path / "study.toml", stated, check=False)
    source = tomllib.loads(result.study.read_text(encoding="utf-8"))["source"]
    return source, " ".join(question.text for question in result.questions)


@pytest.mark.parametrize(
    ("header", "rows", "system", "columns"),
    [
        ("Patient ID;Diagnosis;Date", ["1;I50.9;31.12.2019"], "icd10", ("Patient ID", "Diagnosis", "Date")),
        ("pnr,c_diag,d_inddto", ["1,DI509,2019-12-31"], "icd10-dk", ("pnr", "c_diag", "d_inddto")),
        ("pid,dx,date", ["1,I509,2019-12-31T10:00:00Z"], "icd10", ("pid", "dx", "date")),
        ("pid,dx,date", ["1,I509,31DEC2019:10:00:00"], "icd10", ("pid", "dx", "date")),
        ("pid,dx,date", ["1,I509,1/2/19"], "icd10", ("pid", "dx", "date")),
        ("lopnr,hdia,indatum", ["1,I509,20191231"], "icd10", ("lopnr", "hdia", "indatum")),
        ("mrn,drg,icd_code,visit_date", ["1,778,4280,2019-12-31"], "icd9", ("mrn", "icd_code", "visit_date")),
        (
            "subject,start,stop,diabetes,dx_count,dx",
            ["1,2019-12-01,2019-12-31,1,3,I50"],
            "icd10",
            ("subject", "dx", "start"),
        ),
        (
            "who,what,date",
            ["P001,I50,2019-01-01", "P002,J45,2019-01-01", "P003,E11,2019-01-01"],
            "icd10",
            ("who", "what", "date"),
        ),
    ],
)
def test_one_long_file(tmp_path, header, rows, system, columns):
    source, _ = drafted(tmp_path, {"export.csv": "\n".join([header, *rows])})
    assert source["system"] == system
    assert source["diagnoses"]["columns"] == dict(zip(("person_id", "code", "date"), columns, strict=True))


def test_a_wide_file_leaves_out_what_only_looks_like_codes(tmp_path):
    table = """
        patient_id,other_dx1,other_dx2,principal_diagnosis,admitting_dx,dx1_description,num_procedures,drug,proc1
        1,I10,,I50.9,R06.0,hypertension,132,0,FNG05
    """
    source, questions = drafted(tmp_path, {"wide.csv": table})
    assert source["diagnoses"]["columns"]["code"] == ["principal_diagnosis", "other_dx1", "other_dx2"]
    assert source["diagnoses"]["primary"] == "principal_diagnosis"
    assert source["procedures"]["columns"]["code"] == "proc1"
    assert "drugs" not in source
    assert questions == ""


def test_files_are_grouped_by_year_and_by_folder(tmp_path):
    files = {
        "dx_2018.csv": "pid,dx1\n1,I50",
        "dx_2019.csv": "pid,dx1,dx2\n1,I50,J45",
        "table1.csv": "pid,sex\n1,F",
        "table2.csv": "ward,beds\nA,3",
        "labs/a.csv": "pid,test,result\n1,crp,3",
        "labs/b.csv": "pid,test,result\n1,crp,4",
    }
    source, _ = drafted(tmp_path, files)
    assert [source[table]["path"] for table in ("diagnoses", "persons", "labs")] == [
        "dx_[0-9]*.csv",
        "table1.csv",
        "labs",
    ]
    assert "# Not used: table2.csv." in (tmp_path / "study.toml").read_text()


def test_each_sheet_of_a_workbook_is_a_table(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "ingest")
    from test_ingest_files import write_workbook

    sheets = {"People": [["id", "gender"], ["a", "F"]], "Dx": [["patient", "icd"], ["a", "I50"]]}
    write_workbook(tmp_path / "registry.xlsx", **sheets)
    study = init_study(tmp_path / "registry.xlsx", tmp_path / "study.toml", {}, check=False).study
    source = tomllib.loads(study.read_text())["source"]
    assert (source["persons"]["sheet"], source["diagnoses"]["sheet"]) == ("People", "Dx")


def test_doubts_become_questions(tmp_path):
    table = "case,code,seq_num,retracted\n1,V420,1,0"
    _, questions = drafted(tmp_path, {"d.csv": table})
    for doubt in ("fit both", '"case" identify a person', '"seq_num" 1 the primary', '"retracted" mark'):
        assert doubt in questions


def test_a_danish_referral_is_not_taken_for_a_primary_diagnosis(tmp_path):
    source, questions = drafted(tmp_path, {"d.csv": "pnr,c_diag,c_diagtype\n1,DI50,A\n1,DI10,B\n1,DR06,H"})
    assert source["diagnoses"]["values"]["role"] == {"A": "primary", "B": "secondary", "*": ""}
    assert "What is meant by H" in questions


def test_mistakes_are_explained_and_write_nothing(tmp_path):
    study = tmp_path / "study.toml"
    with pytest.raises(UserError, match="no such folder"):
        init_study(tmp_path / "absent", study, {})
    with pytest.raises(UserError, match="holds no CSV"):
        init_study(tmp_path, study, {})
    with pytest.raises(UserError, match=r"(?s)No column holds ICD.*wards.csv: ward, beds"):
        drafted(tmp_path, {"wards.csv": "ward,beds\nA,428"})
    with pytest.raises(UserError, match="--system"):
        init_study(tmp_path, study, {"system": "icd11"})
    (tmp_path / "old.csv").write_bytes("pnr,diag,by\n1,I50,Århus\n".encode("cp1252"))
    with pytest.raises(UserError, match="--encoding"):
        init_study(tmp_path / "old.csv", study, {})
    assert not study.exists()

    init_study(tmp_path / "old.csv", study, {}, check=False, encoding=["cp1252"])
    before = study.read_text()
    with pytest.raises(UserError, match="overwrites nothing"):
        init_study(tmp_path / "old.csv", study, {})
    assert study.read_text() == before


@given(st.text(st.characters(codec="utf-8")))
def test_any_text_stays_text_in_the_file(text):
    block = Block(
        "source", text, {"path": text, f"values.{as_key(text)}": {text: text}}, [Question(text, [{"a": text}])]
    )
    assert tomllib.loads(render([block], guess=True)) == {"source": {"path": text, "values": {text: {text: text}}}}


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.dates(date(1980, 1, 1), date(2020, 1, 1)), st.integers(0, 12_000))
def test_periods_are_valid_and_lie_in_the_data(first, days):
    last = date.fromordinal(first.toordinal() + days)
    months = np.arange(first.year * 12, last.year * 12 + 12)
    always = pd.DataFrame({"person": 0, "month": months, "category": "E11", "first": 0, "last": 99_999})
    stays = pd.concat([always, always[len(months) // 2 :].assign(person=1)])
    histories = Histories(np.array([9, 9]), stays, stays, stays, weight=9999)
    facts = Facts("shared", {}, [], 9999, 9, True, ["icd10"], first, last, "E11", {"E11": 9999}, histories)
    study = study_class().model_validate(tomllib.loads(render([Block("source"), *propose(facts, (first, last))])))
    after = date.fromordinal(last.toordinal() + 1)

    def later(day, months):
        return (pd.Timestamp(day) + pd.DateOffset(months=months)).date()

    if phenotypes := study.phenotypes:
        assert first <= (phenotypes.washout_start or phenotypes.feature_start) < phenotypes.target_end <= after
    if subgroups := study.subgroups:
        assert first <= later(subgroups.index_start, -subgroups.washout_months)
        assert later(subgroups.index_end, subgroups.window_months) <= after
    if risk := study.risk:
        assert first <= risk.start
        assert later(risk.start, 36 + 3 * risk.instances) <= after
    assert days < 1300 or (phenotypes and risk)
    assert days < 4000 or subgroups


def test_no_further_column_is_kept_unasked(tmp_path):
    files = {
        "patients.csv": "patient_id,sex,DRIVERS,LAT,LON,smoker\n1,F,S999,42.1,-71.2,no",
        "dx.csv": "patient_id,dx,date\n1,I509,2019-12-31",
    }
    assert drafted(tmp_path, files)[0]["persons"]["keep"] == []
    assert "unless keep names them: DRIVERS, LAT, LON, smoker." in (tmp_path / "study.toml").read_text()


def test_a_file_that_cannot_be_read_is_the_headline(tmp_path):
    write_table(tmp_path / "data" / "patients.csv", "patient_id,sex\n1,F")
    (tmp_path / "data" / "dx.csv").write_bytes("patient_id,dx,Größe\n1,I509,1\n".encode("cp1252"))
    with pytest.raises(UserError, match=r"^[^\n]*dx\.csv[^\n]*encoding"):
        drafted(tmp_path, {})
