"""Suspected and excluded diagnoses of German outpatient care never count unasked."""

import pandas as pd
import pytest

import comorbase
from comorbase.codes.clean import clean
from comorbase.errors import UserError


def cell(text, certainty):
    return clean([(text, "icd10", 1)], "codes.csv", certainty)[0]


@pytest.mark.parametrize("form", ["I50.13 {}", "I50.13{}", "i5013 {}l", "I50.13 R {}", "I50.13({})", "I50.13 {} Herz"])
def test_a_mark_decides_whether_a_code_counts(form):
    assert [cell(form.format(mark), "G").status for mark in "GVZA"] == ["repaired", "suspected", "past", "excluded"]
    assert [cell(form.format(mark), "GZ").codes for mark in "GVZA"] == [("I5013",), (), ("I5013",), ()]


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("S72.0 L", ("S720",)),
        ("I10.- G", ("I10",)),
        ("E11.20+ G, N08.3* G", ("E1120", "N083")),
        ("I50.13 V; J45.0 G; C50.9 A", ("J450",)),
        ("I50.13 A09", ("I5013", "A09")),
        ("J45 Asthma", ("J45",)),
    ],
)
def test_each_code_has_its_own_mark(text, codes):
    assert cell(text, "G").codes == codes


@pytest.mark.parametrize("text", ["I50.13 G", "I50.13G", "I50.13V", "I50.13 A", "S72.0 L"])
def test_marks_need_the_setting(text):
    with pytest.raises(UserError, match=r'codes\.csv .*German outpatient.*certainty = "G"'):
        cell(text, None)


def test_a_stray_doubt_is_malformed_and_other_countries_keep_their_letters():
    texts = ["I50.13V", "I50.13 A", "I50.9 Verdacht", "I50.9 ruled out", "E11.2A", "M19.9G", "S72.001G"]
    cells = clean([("I10", "icd10", 1000), *((text, "icd10", 1) for text in texts)], "")
    assert [each.codes for each in cells[1:]] == [(), (), (), (), ("E112A",), ("M199G",), ("S72001G",)]
    assert cell("M19.9G", "none").codes == ("M199G",)


@pytest.mark.parametrize(
    "columns",
    [
        {"dx": ["I50.13 G", "C78.0 V", "I21.9 Z"]},
        {"dx": ["I50.13", "C78.0", "I21.9"], "Diagnosesicherheit": ["gesichert", "V", "Z"]},
        {"dx1": ["I50.13", "C78.0", None], "sicher1": [None, "V", None], "dx2": "I21.9", "sicher2": [*"AAZ"]},
    ],
)
def test_score_asks_and_then_counts_what_it_is_told(columns):
    frame = pd.DataFrame({"person_id": [1, 2, 3], **columns})
    with pytest.raises(UserError, match="--certainty G"):
        comorbase.score(frame, code="dx*")
    scored = comorbase.score(frame, code="dx*", certainty="g", quiet=True)
    assert list(scored.score) == [1, 0, 0] and "Left out 1 cell: suspected diagnosis (V)." in scored.attrs["report"]
    assert list(comorbase.score(frame, code="dx*", certainty="GZ", quiet=True).score) == [1, 0, 1]


def test_a_column_of_marks_holds_for_the_whole_cell():
    cells = ["C50.9 Mammakarzinom", "I21.9;I50.9", "C50.9 Mammakarzinom", "I21.9;I50.9", "C50.9 Mammakarzinom"]
    frame = pd.DataFrame({"person_id": range(5), "code": cells, "Diagnosesicherheit": [*"AVGGX"]})
    assert list(comorbase.score(frame, certainty="G", quiet=True).score) == [0, 0, 2, 2, 0]


def test_titles_are_not_taken_for_marks():
    assert cell("Z94.0 Zustand nach Nierentransplantation", None).codes == ("Z940",)
    assert cell("C85.1 B-cell lymphoma", None).status == "malformed"


def test_the_setting_is_checked():
    with pytest.raises(UserError, match='--certainty is "confirmed": write "G"'):
        comorbase.score(pd.DataFrame({"person_id": [1], "code": ["I50"]}), certainty="confirmed")


def test_a_system_may_be_written_as_any_number():
    frame = pd.DataFrame({"person_id": [1, 2, 3], "code": ["I50", "428", "I50"], "v": ["1.0E+01", "9,00", "１０"]})
    assert list(comorbase.score(frame, system_column="v", quiet=True).score) == [1, 1, 1]
