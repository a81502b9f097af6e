"""Titles, blocks, chapters and the crosswalk."""

import gzip
from collections import defaultdict

import pytest

from comorbase.codes.catalogue import describe
from comorbase.codes.categories import dagger_pairs, outline, place
from comorbase.codes.crosswalk import read_crosswalk
from comorbase.errors import UserError
from support import build

GEM = """\
4280  I509    10000
42822 I5022   00000
25000 E119    10000
25001 E109    10000
25002 E1165   10000
4660  J209    10000
4660  J40     10000
4660  J200    10000
80600 S12000A 10111
80600 S14101A 10112
V6441 NoDx    11000
"""


def test_titles_and_whether_a_code_is_known():
    pairs = [("icd10", code) for code in ("I509", "I5022", "I507", "Z79", "A12")]
    rows, system = describe([*pairs, *(("icd9", code) for code in ("4280", "428", "2500", "E8497"))])
    assert system is None
    assert {row["code"]: (row["category"], row["known"], row["title"]) for row in rows} == {
        "I509": ("I50", True, "Heart failure, unspecified"),
        "I5022": ("I50", True, "Chronic systolic (congestive) heart failure"),
        "I507": ("I50", False, "Heart failure"),
        "Z79": ("Z79", True, "Long term (current) drug therapy"),
        "A12": ("A12", False, None),
        "4280": ("428", True, "Congestive heart failure, unspecified"),
        "428": ("428", True, "Heart failure"),
        "2500": ("250", True, "Diabetes mellitus"),
        "E8497": ("E849", True, "Accidents occurring in residential institution"),
    }


@pytest.mark.parametrize(
    ("system", "category", "block", "chapter", "o_to_z"),
    [
        ("icd10", "I50", "I30-I52", "I00-I99", False),
        ("icd10", "C18", "C15-C26", "C00-D48", False),
        ("icd10", "D49", "D49-D49", "C00-D48", False),
        ("icd10", "H60", "H60-H62", "H60-H95", False),
        ("icd10", "O9A", "O00-O99", "O00-O99", True),
        ("icd9", "428", "420-429", "390-459", False),
        ("icd9", "285", "280-289", "280-289", False),
        ("icd9", "650", "650-659", "630-679", True),
        ("icd9", "715", "710-719", "710-739", False),
        ("icd9", "E849", "E846-E849", "E000-E999", True),
        ("icd9", "V42", "V40-V49", "V01-V91", True),
    ],
)
def test_blocks_and_chapters(system, category, block, chapter, o_to_z):
    found = place(system, category)
    assert (found.block, found.chapter, found.o_to_z) == (block, chapter, o_to_z)


def test_every_category_has_a_chapter():
    for system in ("icd9", "icd10"):
        assert all(place(system, category).chapter != "other" for category in outline(system).categories)


def test_dagger_pairs_are_categories():
    assert ("G30", "F00") in dagger_pairs()
    assert {category for pair in dagger_pairs() for category in pair} <= set(outline("icd10").categories)


def test_the_cms_file_read_plainly_agrees(shared):
    path = shared / "icd_reference/2018_I9gem.txt.gz"
    expected = defaultdict(set)
    with gzip.open(path, "rt") as file:
        for source, target, _ in map(str.split, file):
            expected[source] |= set() if target == "NoDx" else {target[:3]}
    gem = read_crosswalk(path)
    assert len(expected) == 14_567
    for code, categories in expected.items():
        found = gem.translate(code)
        assert set(found.candidates) == categories
        assert found.category in (categories or {None})
        assert (found.status == "unique") == (len(categories) == 1)
    with pytest.raises(UserError, match=r"line 1.*from ICD-9 to ICD-10"):
        read_crosswalk(shared / "icd_reference/2018_I10gem.txt.gz")


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crosswalk")
    (folder / "gem.txt").write_text(GEM)
    (folder / "titles.csv").write_text("code,title\nI50.7,Lokal kode\nI50,Hjertesvigt\n")
    study = """
        [source]
        path = "data"
        crosswalk = "gem.txt"
        titles = "titles.csv"
        [codes]
        failure = { icd9 = ["428"], icd10 = ["I50"] }
        statins = ["C10AA"]
    """
    nine = ["4280", "4280", "250", "4660", "80600", "V6441"]
    rows = [{"person_id": n, "code": code, "system": 9} for n, code in enumerate(nine)]
    with build(folder, study, diagnoses=[*rows, {"person_id": 1, "code": "I507", "system": 10}]) as con:
        yield con


def test_the_report_of_the_crosswalk(mixed):
    assert mixed.sql("SELECT * EXCLUDE title FROM codes.crosswalk ORDER BY code").fetchall() == [
        ("250", "E11", "ambiguous", "E10 E11", 1),
        ("4280", "I50", "unique", "I50", 2),
        ("4660", "J20", "ambiguous", "J20 J40", 1),
        ("80600", "S12", "combination", "S12 S14", 1),
        ("V6441", None, "unmapped", "", 1),
    ]
    assert mixed.sql("SELECT count(*) FROM meta.notes WHERE message LIKE '%2 could go to several%'").fetchall() == [
        (1,)
    ]


def test_categories_follow_the_crosswalk_and_lists_do_not(mixed):
    categories = mixed.sql("SELECT system, category, title FROM codes.categories ORDER BY 2").fetchall()
    assert [row[:2] for row in categories] == [("icd10", name) for name in ("E11", "I50", "J20", "S12")]
    assert categories[1][2] == "Hjertesvigt"
    assert mixed.sql("SELECT list, code, title, diagnoses FROM codes.lists ORDER BY code").fetchall() == [
        ("failure", "4280", "Congestive heart failure, unspecified", 2),
        ("failure", "I507", "Lokal kode", 1),
    ]


def test_a_list_is_checked_even_if_nothing_uses_it(tmp_path):
    with pytest.raises(UserError, match=r'\[codes\] failure: "I5O"'):
        build(tmp_path, '[codes]\nfailure = ["I5O"]', diagnoses="person_id,code\n1,I509")


def test_notes_on_what_a_list_may_miss(tmp_path):
    study = '[cohorts.a]\nentry = { diagnosis = ["E11.2", "I53", "I21"] }'
    with build(tmp_path, study, diagnoses="person_id,code,date\n1,E112,2020-01-31\n2,E11,2020-01-31") as con:
        notes = "\n".join(message for (message,) in con.sql("SELECT message FROM meta.notes").fetchall())
    assert "neither ICD-10 nor the data have I53." in notes
    assert "the data have E11 with fewer characters" in notes
