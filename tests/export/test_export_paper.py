"""What goes into a paper: the Word and Excel tables, the flow charts, the methods and the checklist."""

import codecs
import re
from types import SimpleNamespace

import exported
import numpy as np
import pandas as pd
import pytest

import comorbase
from comorbase.analyses.effects.methods import METHODS
from comorbase.charts.flow import stages
from comorbase.report.export import export
from comorbase.report.printing import bound, trimmed
from support import command, write_study

LONG = [f"K{number}" for number in range(50, 60)]
STUDY = f"""
[source]
path = "data"
data_start = 2000-01-01
data_end = 2020-12-31

[codes]
brain = {{ file = "brain.csv" }}

[indices.mine]
file = "mine.csv"

[cohorts.failing]
indices.published = true
entry = {{ diagnosis = "heart_failure" }}
merge_transfers = true
transfer_gap_days = 1
exclude = [{{ diagnosis = {LONG}, start_day = -365, label = "No bowel disease" }}]
strata = ["sex"]
report_days = [365, 730]
outcomes.stroke = {{ diagnosis = "brain", max_days = 730 }}

[export.views."views.labels"]
keys = ["region"]
counts = ["persons"]
"""
REGIONS = ["038", "10-19", "µmol/L", "bell\x07"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Of 500 persons, 400 have heart failure, 40 of them after bowel disease. Of the rest, 90 have a stroke."""
    ids = np.array([f"id-{number}" for number in range(500)])
    persons = {"person_id": ids, "sex": np.resize(["F", "M"], 500), "birth_year": np.resize([1930, 1940, 1950], 500)}
    diagnoses = [(ids[:400], "I50", "2010-01-01"), (ids[:40], "K50", "2009-12-01"), (ids[40:130], "I63", "2010-06-01")]
    path = write_study(
        tmp_path_factory.mktemp("paper"),
        STUDY,
        persons=pd.DataFrame(persons | {"region": np.repeat(REGIONS, 125)}),
        diagnoses=pd.concat(
            pd.DataFrame({"person_id": who, "code": code, "date": day}) for who, code, day in diagnoses
        ),
    )
    (path.parent / "brain.csv").write_text("code\nI63\nI64\n")
    (path.parent / "mine.csv").write_text("condition,code,weight\nheart,I11.0 I30-I52 !I48,1\n")
    (path.parent / "views").mkdir()
    (path.parent / "views" / "labels.sql").write_text("SELECT region, count(*) AS persons FROM core.persons GROUP BY 1")
    comorbase.refresh(path, quiet=True)
    return path


@pytest.fixture(scope="module")
def out(study):
    export(study.parent / "out", study)
    return study.parent / "out"


def titled(tables, words):
    [rows] = [rows for title, rows in tables.items() if words in title]
    return rows


def test_word_has_table_1_and_the_risks_on_fixed_days(out):
    tables = exported.word_tables(out)
    assert ["Sex", "F", "180 (50.0%)"] in titled(tables, "Characteristics at entry (failing)")
    head, first, *_ = titled(tables, "Risk of stroke")
    assert head[-1] == "Risk (95% CI)" and first[:2] == ["all", "365"]
    assert re.fullmatch(r"25(\.0)?% \(2[01][.\d]*% to (29|30)[.\d]*%\)", first[-1])


def test_the_workbook_has_numbers_as_numbers_and_keeps_text(out):
    tables = exported.sheets(out)
    assert ["stroke", "all", 360, 90] in [row[:4] for row in titled(tables, "Rates")]
    assert {"038", "10-19", "µmol/L"} <= {row[0] for row in titled(tables, "views.labels")}


def test_print_claims_no_precision_that_was_rounded_away():
    assert trimmed("30.00 (8.00 to 100.00)") == "30.0 (8.0 to 100.0)"
    assert trimmed("0.720 (0.680 to 0.800)") == "0.72 (0.68 to 0.80)"
    assert trimmed("1.30% (1.05% to 1.80%)") == "1.30% (1.05% to 1.80%)"
    assert list(map(bound, ["5.0e-02", "1", "1.0e-50", "[REDACTED]"])) == ["≤0.05", ">0.5", "≤1e-50", "[REDACTED]"]


def test_the_flow_chart_counts_each_rule(out):
    cells = [cell for row in titled(exported.word_tables(out), "Who is included") for cell in row if "persons" in cell]
    assert cells[:2] == ["All persons 500 persons", "Left out: 100 persons"]
    assert cells[-2:] == ["Left out: 40 persons", "No bowel disease 360 persons"]


def test_a_flow_chart_tells_no_small_count():
    rows = pd.DataFrame({"step": range(4), "rule": list("abcd"), "persons": [20, 20, 15, None]})
    assert [(stage.count, stage.left_out) for stage in stages(rows, 8)][1:] == [
        ("20 persons", "Left out: few or none"),
        ("15 persons", "Left out: few or none"),
        ("Fewer than 8 persons", "Left out: number not shown"),
    ]


def test_the_methods_define_the_cohort_and_its_outcomes(out):
    for text in (exported.report(out), exported.office_text(out / "tables.docx")):
        assert "began at most 1 day after another ended were merged" in text
        assert "“No bowel disease” ruled out diagnosis K50" in text and "from day -365 to day 0" in text
        assert "stroke (diagnosis brain) was followed from the index day" in text and "or day 730" in text


def test_every_list_has_its_codes(out):
    codes = {name: codes for name, _, codes in titled(exported.word_tables(out), "Code lists")}
    assert codes["brain"] == "I63, I64" and codes["heart_failure"] == "I50"
    assert codes["cohorts failing exclude 1 diagnosis"] == ", ".join(LONG)
    assert codes["published.charlson.myocardial_infarction"] == "I21, I22, I25.2"
    assert "C86" in codes["charlson.malignancy"] and "C86" not in codes["published.charlson.malignancy"]
    assert codes["mine.heart"] == "I11.0, I30-I52, not I48"


def test_the_checklist_points_to_what_is_there(out):
    tables = exported.word_tables(out)
    where = {item: place for item, _, place, _ in titled(tables, "RECORD")[1:]}
    labels = {title.partition(".")[0]: title for title in tables}
    assert len(where) == 13 and set(re.findall(r"(?:Table|Figure) S?\d+", " ".join(where.values()))) <= set(labels)
    assert "Who is included" in labels[where["13.1"]]


def test_an_edited_list_is_not_passed_off_as_the_one_that_ran(study, out, tmp_path):
    file = study.parent / "brain.csv"
    written = file.read_text()
    file.write_text("code\nG45\n")
    try:
        export(tmp_path, study)
    finally:
        file.write_text(written)
    codes = {name: codes for name, _, codes in titled(exported.word_tables(tmp_path), "Code lists")}
    assert "brain.csv" in codes["brain"] and "G45" not in codes["brain"]
    assert all("was stale" in exported.office_text(tmp_path / name) for name in ("tables.docx", "tables.xlsx"))


def test_csv_files_that_need_it_are_marked_for_excel(study, out, tmp_path):
    done = command("sql", "FROM views.labels", "--study", study, "--output", tmp_path / "own.csv")
    assert done.returncode == 0, done.stderr
    for path in (out / "views.labels.csv", tmp_path / "own.csv"):
        assert path.read_bytes().startswith(codecs.BOM_UTF8 + b"region,") and "µmol/L".encode() in path.read_bytes()
    assert (out / "cohorts.rates.csv").read_bytes().startswith(b"cohort,")


@pytest.mark.parametrize(("comparators", "stated"), [(460, True), (None, False)])
def test_the_methods_give_the_matching_ratio_that_was_reached(comparators, stated):
    row = {"effect": "pills", "adjusted_for": "age", "entries_exposed": 200, "entries_comparator": comparators}
    settings = SimpleNamespace(pills={"exposed": "a", "comparator": "b", "method": "matching", "match_ratio": 3})
    text = " ".join(METHODS["Comparisons of groups"](settings, lambda view: pd.DataFrame([row])))
    assert "its 3 nearest" in text and ("ratio reached was 2.3 to 1" in text) == stated


def test_table_1_by_stratum_hides_no_large_count(out):
    [row] = [row for row in titled(exported.word_tables(out), "at entry, by sex") if row[1:2] == ["65-74"]]
    assert row[3][0].isdigit()
