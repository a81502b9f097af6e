"""`comorbase codes`."""

import pandas as pd
import pytest
from typer.testing import CliRunner

from comorbase.cli import application
from comorbase.errors import UserError
from support import build


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("codes")
    build(
        folder,
        '[codes]\nheart = ["I50", "I21"]',
        diagnoses="""
            person_id,date,code
            a,2010-01-01,I500
            a,2011-01-01,I509
            b,2011-02-01,I509
            b,2011-03-01,I509
            c,2011-03-01,E11
            """,
        drugs="person_id,date,atc,name\na,2010-01-01,A10BA02,Metformin\nb,2012-01-01,,Furosemide 40 mg",
    ).close()
    return folder


def run(*arguments):
    done = CliRunner().invoke(application(("codes", "sql")), ["codes", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return [" ".join(line.split()) for line in done.output.splitlines()]


def test_a_list_shows_its_codes_and_its_persons_by_year(study):
    lines = run("heart", "--study", study)
    assert "icd10 I509 Heart failure, unspecified 2 3 2011 2011" in lines
    assert "icd10 I21 Acute myocardial infarction 0 0" in lines
    assert {"diagnosis 2010 1 1 1", "diagnosis 2011 2 1 3", "diagnosis all 2 2 4"} < set(lines)


def test_exceptions_and_entries_that_match_nothing(study):
    lines = run("I50, !I50.9", "E11.2", "--study", study)
    assert "diagnosis all 1 1 1" in lines and "E11.2 matches nothing in the data." in lines
    assert any("E11 (" in line and "do not count" in line for line in lines)


def test_drugs_by_code_and_by_name(study):
    assert {"atc A10BA02 Metformin 1 1 2010 2010", "drug all 1 1 1"} < set(run("A10B", "--study", study))
    assert "atc Furosemide 40 mg 1 1 2012 2012" in run("FUROSEMIDE", "--study", study)


def test_words_find_titles_with_the_commonest_first(study, tmp_path):
    run("failure", "heart", "--study", study, "-o", tmp_path / "found.csv")
    found = pd.read_csv(tmp_path / "found.csv")
    assert found.code.tolist()[:2] == ["I509", "I500"] and found.persons[found.code == "I110"].item() == 0


def test_titles_can_be_searched_without_a_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert {"icd10 I50 Heart failure", "icd9 428 Heart failure"} < set(run("heart", "failure"))


def test_a_malformed_code_is_named(study):
    with pytest.raises(UserError, match='Did you mean "I50"'):
        run("I5O", "--study", study)
