"""[source] grouping."""

import random
from datetime import date, timedelta

import pandas as pd
import pytest

from comorbase import UserError
from comorbase.codes.groupings import read_grouping
from support import build

GROUPS = """group,code,system
Heart dis. (any),I20-I52 !I48,icd10
Heart dis. (any),410-428,icd9
Heart failure 1.1,I50,icd10
Heart failure 1.1,428,icd9
Type 2 diabetes,E11,icd10
Type 2 diabetes,250,icd9
Kidney dis.,N18,icd10
Lung dis.,J44,icd10
Low mood,F32,icd10
Joints 2.0,M17,icd10
Eyes,H25,icd10
"""
HEART = {"Heart_dis._any_", "Heart_failure_1.1"}


def groups(tmp_path, text, system, codes):
    (tmp_path / "groups.csv").write_text(text, encoding="utf-8")
    return read_grouping(tmp_path / "groups.csv").groups_of(system, codes)


def test_groups_of_ones_own(tmp_path):
    found = groups(tmp_path, GROUPS, "icd10", ["I509", "I480", "I21"])
    assert found == {"I509": HEART, "I480": set(), "I21": {"Heart_dis._any_"}}
    cut = groups(tmp_path, "group,code\nall,J44.0-J44.9\nsome,J44.0\n", "icd10", ["J44"])
    assert cut == {"J44": {"all"}}


def test_ccsr_as_ahrq_writes_it(tmp_path):
    """A code's default category, which may be none of its own, is no group."""
    defaults = [f"Default CCSR CATEGORY{part} {setting}" for setting in ("IP", "OP") for part in ("", " DESCRIPTION")]
    categories = [f"CCSR CATEGORY {number}{part}" for number in range(1, 7) for part in ("", " DESCRIPTION")]
    names = ["ICD-10-CM CODE", "ICD-10-CM CODE DESCRIPTION", *defaults, *categories, "Rationale for Default Assignment"]
    unfit, unused = "'XXX000',Unacceptable PDX," * 2, "' ',,"
    text = (
        ",".join(f"'{name}'" for name in names) + "\n"
        f"'E1121',\"Diabetes, kidney\",{unfit}'END003',Diabetes,'GEN003',Kidney disease,{unused * 4}01 A reason\n"
        f"'E119',Nobody's diabetes,{unfit}'END003',Diabetes,{unused * 5}\n"
    )
    found = groups(tmp_path, text, "icd10", ["E1121", "E11", "I10"])
    assert found == {"E1121": {"END003", "GEN003"}, "E11": {"END003"}, "I10": set()}
    (tmp_path / "study").mkdir()
    (tmp_path / "study/DXCCSR_v2025-1.csv").write_text(text)
    with build(
        tmp_path / "study", '[source]\npath = "data"\ngrouping = "ccsr"', diagnoses="person_id,code\n1,E119"
    ) as con:
        assert con.sql("SELECT category, title, chapter FROM codes.categories").fetchall() == [
            ("END003", "Diabetes", "END")
        ]


def test_phecodes_equal_their_file(shared):
    path = shared / "phecodes/phecodeX_WHO.csv.gz"
    rows = pd.read_csv(path, dtype=str)
    expected = rows.groupby(rows.ICD.str.replace(".", "")).phecode.agg(set).to_dict()
    grouping = read_grouping(path)
    assert grouping.groups_of("icd10", expected) == expected
    assert grouping.groups["ID_023"][1:] == ("Vibrio", "Infections")
    assert set(grouping.sexes) == set(rows.phecode[rows.sex != "Both"])


def test_a_group_of_one_sex_is_left_out_where_the_other_has_its_codes(tmp_path):
    (tmp_path / "groups.csv").write_text("group,code,sex\nbreast,N62,Female\ngland,N62,Both\novary,C56,Female\n")
    persons = [{"person_id": str(number), "sex": "FM"[number == 0]} for number in range(101)]
    diagnoses = [{"person_id": str(n), "code": code} for code, last in (("N62", 10), ("C56", 101)) for n in range(last)]
    study = '[source]\npath = "data"\ngrouping = "groups.csv"'
    with build(tmp_path, study, persons=persons, diagnoses=diagnoses) as con:
        assert con.sql("SELECT category FROM codes.categories ORDER BY 1").fetchall() == [("gland",), ("ovary",)]
        assert "the other's: breast." in con.sql("FROM meta.notes").df().to_csv()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,code\na,I50", "needs the columns group and code"),
        ("group,code\na,I5O", 'row 1: "I5O" is not'),
        ("group,code\na b,I50\na_b,I51", "too like"),
        ("group,code\na,V42", "Add a column named system"),
    ],
)
def test_mistakes(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        groups(tmp_path, text, "icd10", [])


STUDY = """
[source]
path = "data"
grouping = "groups.csv"
data_start = 2005-01-01
data_end = 2020-12-31
[cohorts.diabetes]
entry = { diagnosis = { icd10 = ["E11"], icd9 = ["250"] } }
outcomes = { death = true }
[burden]
[trajectories]
[effects.diabetes]
exposed = "diabetes"
comparator = "population"
scan = true
[phenotypes]
index_codes = ["Type_2_diabetes"]
min_support = 10
trials = 2
stability_seeds = 0
[subgroups]
index_codes = ["Type_2_diabetes"]
methods = ["lca"]
min_persons = 40
resamples = 2
permutations = 1001
shuffles = 3
starts = 1
max_classes = 3
[risk]
cohort = "diabetes"
anchor = "index"
buffer_months = 0
target_months = 60
outcomes = { failure = { diagnosis = { icd10 = ["I50"], icd9 = ["428"] } } }
trials = 1
resamples = 20
"""


def registry():
    rng = random.Random(1)
    codes = ["I509", "I214", "E119", "N183", "J449", "F329", "M171", "H251"]
    persons, diagnoses = [], []
    for n in range(700):
        died = date(2020, 1, 1) + timedelta(rng.randrange(300)) if rng.random() < 0.3 else None
        born = date(rng.randint(1945, 1954), 6, 1)
        persons.append({"person_id": n, "birth_date": born, "sex": rng.choice("FM"), "death_date": died})
        for code in rng.choices(codes, k=rng.randint(3, 9)):
            day = date(2005, 1, 1) + timedelta(rng.randrange(5400))
            old = day.year < 2008 and {"I509": "428.0", "E119": "250.00"}.get(code)
            diagnoses.append({"person_id": n, "date": day, "code": old or code, "system": "icd9" if old else "icd10"})
    # Patients alone would be no population to draw comparators from.
    persons += [person | {"person_id": 700 + person["person_id"]} for person in persons[:70]]
    return {"persons": persons, "diagnoses": diagnoses}


def test_every_analysis_works_in_overlapping_groups_over_both_systems(tmp_path):
    (tmp_path / "groups.csv").write_text(GROUPS)
    with build(tmp_path, STUDY, **registry()) as con:
        names = {name for (name,) in con.sql("SELECT category FROM codes.categories").fetchall()}
        assert len(names) == 8
        pairs = con.sql("FROM work.overlapping_categories").fetchall()
        assert [set(pair) for pair in pairs] == [HEART, HEART]
        for view in (
            "burden.diseases", "trajectories.pairs", "trajectories.together", "effects.scan", "phenotypes.features",
            "phenotypes.pairs", "subgroups.profiles", "risk.feature_list",
        ):  # fmt: skip
            rows = list(map(str, con.sql(f"FROM {view}").fetchall()))
            assert any("Heart_" in row for row in rows), view
            assert not any(all(name in row for name in HEART) for row in rows), view
