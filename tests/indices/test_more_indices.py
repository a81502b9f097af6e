"""Short and moved codes, the further indices, AHRQ's workbook and a score for every stay."""

import random
from datetime import date

import duckdb
import pandas as pd
import pytest

import comorbase
from comorbase import UserError
from comorbase.codes.index_sql import MACROS, builtin_macro
from comorbase.codes.indices import BUILTIN, builtin_index
from comorbase.codes.lists import Resolver
from comorbase.codes.reference import DATA
from comorbase.codes.short_codes import TABLE, builtin_table
from support import build


def scored(cells, **options):
    """Each cell is an id of its own."""
    frame = pd.DataFrame({"id": range(len(cells)), "code": list(cells)})
    return comorbase.score(frame, "id", quiet=True, check_codes=False, **options)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"E11": 1, "I25": 0, "K70": 1, "I85": 3, "I13": 0, "C86.5": 2, "K76.82": 3, "E08.22": 2, "C7B.0": 6}),
        ({"published": True}, {"E11": 0, "K70": 0, "C86.5": 0, "K76.82": 1, "E08.22": 0}),
        ({"hierarchy": False}, {"K76.82": 3}),
        ({"system": "icd9"}, {"250": 1, "572.2": 3, "249.40": 2, "414": 0}),
        ({"index": "elixhauser"}, {"C86.5": 9, "C4A.9": 4}),
        # By the authors' script.
        ({"index": "charlson_se"}, {"R18": 0, "K74.6": 1, "K74.6 R18": 3, "K74.6 R18 I85.0": 3, "J44 J45": 2}),
        ({"index": "charlson_se"}, {"E10.6": 1, "E11.6": 2, "E11.8": 0, "N11": 2, "C86 C78": 6, "I65": 0}),
        # From the tests of the codebook that dcsi.toml names.
        ({"index": "dcsi"}, {"E11.3413": 2, "H35.351": 1, "N00.9": 1, "G90.09": 1, "I65.23": 2, "I25.2": 2, "I96": 2}),
        ({"index": "dcsi"}, {"I70.211": 2, "I70.239": 1, "I70.261": 2, "E11.621": 1, "E11.622": 0, "N17.9": 0}),
        ({"index": "dcsi"}, {"E11.2": 1, "E14.5": 1, "E10.0": 1, "E11.35 N19 G56 I63 I50 L97 E11.11 G45 I20": 13}),
        ({"index": "dcsi", "system": "icd9"}, {"250.40": 1, "250.40 585.3": 2, "440.23": 2, "250.00": 0}),
    ],
)
def test_scores(options, expected):
    assert dict(zip(expected, scored(expected, **options).score, strict=True)) == expected


def test_the_report_counts_the_scores_that_differ():
    cells = ["E11", "E11 E11.9", "C86.5", "I50"]
    assert "Code lists: revised. 2 scores would differ" in " ".join(scored(cells).attrs["report"])
    assert "Code lists: as published. 2 scores would" in " ".join(scored(cells, published=True).attrs["report"])


def test_code_lists_follow_the_index():
    held = Resolver("icd10", {}).resolve("charlson.diabetes_uncomplicated", "")
    assert [held.holds(code) for code in ("E11", "E119", "E112", "E089")] == [True, True, False, True]


def test_frailty_at_the_edges_of_its_bands():
    result = scored(["G30 J69", "G30 R63", "F00 G81 R31 F32", "F00 G81 R31 F32 R50"], index="hfrs")
    assert list(result.columns) == ["id", "score", "band"]
    assert list(result.score) == [5.0, 4.9, 15.0, 15.1]
    assert list(result.band) == ["intermediate", "low", "intermediate", "high"]
    assert scored(["F00"], index="hfrs", flags=True).shape == (1, 112)


def test_age_and_sex_points():
    rows = [(1, "Z00", 64, "M"), (2, "I10", 65, "f"), (3, "I63 I50 I10 E11 I21", 75, "F"), (4, "I10", 80, None)]
    frame = pd.DataFrame(rows, columns=["person_id", "code", "age", "sex"])
    options = {"index": "cha2ds2_vasc", "age": "age", "quiet": True}
    assert list(comorbase.score(frame, sex="sex", **options).score.fillna(-1)) == [0, 3, 9, -1]
    with pytest.raises(UserError, match="needs --sex"):
        comorbase.score(frame, **options)
    with pytest.raises(UserError, match="needs F and M"):
        comorbase.score(frame.assign(sex=2), sex="sex", **options)


def test_a_score_for_every_stay():
    rows = [(1, "b", "2016-01-01", "J44"), (1, "a", "2015-01-01", "I50 E87"), (1, "c", "2017-01-02", None)]
    frame = pd.DataFrame([*rows, (2, "d", "2018-01-01", "Z00")], columns=["person_id", "visit", "day", "code"])
    options = {"stay": "visit", "order": "day", "quiet": True}
    result = comorbase.score(frame, index="elixhauser", **options)
    assert list(zip(result.visit, result.score, strict=True)) == [("a", 12), ("b", 10), ("c", 10), ("d", 0)]
    assert list(comorbase.score(frame, index="hfrs", **options).score) == [2.3, 2.3, 0, 0]
    assert list(comorbase.score(frame.assign(day=[10, 9, 11, 1]), **options).score) == [1, 2, 2, 0]
    with pytest.raises(UserError, match="--order needs a date"):
        comorbase.score(frame.assign(day="01/02/2015"), **options)


@pytest.fixture
def workbook(shared):
    return shared / "ahrq_cmr/CMR-Reference-File-v2025-1.xlsx"


def test_ahrq_equals_its_sas_program(shared, workbook):
    path = shared / "ahrq_cmr/mdcr_sas_result_index_2025.csv.gz"
    sas = pd.read_csv(path, low_memory=False).set_index("PATID").sort_index()
    assert len(sas) == 17_434
    for weights in ("readmission", "mortality"):
        ours = comorbase.score(sas, "PATID", "I10_DX[0-9]*", index=workbook, primary="I10_DX1", weights=weights)
        ours = ours.set_index("PATID").rename(columns=lambda name: f"CMR_{name.upper()}")
        assert (ours.pop("CMR_SCORE") == sas[f"CMR_Index_{weights.title()}"]).all()
        assert ours.shape[1] == 38
        assert (ours.fillna(-1) == sas[ours.columns].fillna(-1)).all().all()


def test_ahrq_with_presence_on_admission_by_score_macro_and_cohort(workbook, tmp_path):
    stays = [
        [("I509", "Y")],
        [("I509", "N")],
        [("I6930", None)],
        [("I6930", None), ("I639", "N")],
        [("I6930", None), ("I639", "N"), ("I6350", "Y")],
        [("E119", "N"), ("E1122", "N")],
    ]
    rows = [
        {
            "person_id": f"{n}",
            "code": code,
            "role": "secondary" if place else "primary",
            "present_on_admission": poa,
            "date": "2020-01-01",
        }
        for n, stay in enumerate(stays)
        for place, (code, poa) in enumerate([("C7800", "Y"), *stay])
    ]
    result = comorbase.score(pd.DataFrame(rows), index=workbook, primary="role", poa="present_on_admission", quiet=True)
    assert list(result.score) == [14, 0, 5, 0, 5, -2]
    assert (list(result.cbvd), result.diab_uncx.sum()) == ([0, 0, 1, 0, 1, 0], 0)
    study = f"""[indices.ahrq]\nfile = "{workbook.as_posix()}"
        [cohorts.a]\nentry = {{ diagnosis = "C78" }}\nindices = {{ lookback_days = 0 }}"""
    with build(tmp_path, study, diagnoses=rows) as con:
        options = "role := role, present_on_admission := present_on_admission"
        macro = f"indices.score('core.diagnoses', person_id, code, 'ahrq', {options}) ORDER BY id"
        for source in ("indices.scores WHERE index_name = 'ahrq' ORDER BY person_id", macro):
            assert list(con.sql(f"SELECT score FROM {source}").df().score) == list(result.score)


def registry():
    rng = random.Random(2)
    entries = [entry for name in BUILTIN for own in builtin_index(name).conditions for entry in own.ranges]
    pool = sorted({entry.span.low[:cut] for entry in entries if entry.system == "icd10" for cut in (3, 7)})
    persons, diagnoses = [], []
    for n in map(str, range(150)):
        age, sex = rng.choice([40, 64, 65, 75]), rng.choice("FM")
        persons.append({"person_id": n, "birth_date": date(2020 - age, 1, 1), "sex": sex})
        codes = ["Z00", *rng.sample(pool, 12), *rng.sample(["R18", "K746", "I850", "E11"], 2)]
        diagnoses += [
            {"person_id": n, "code": code, "date": date(2020, 1, 1), "age": age, "sex": sex} for code in codes
        ]
    return persons, diagnoses


PERSONS, DIAGNOSES = registry()
TABLES = {
    "persons": PERSONS,
    "diagnoses": [{key: row[key] for key in ("person_id", "code", "date")} for row in DIAGNOSES],
}
STUDY = "".join(
    f'[cohorts.{name}]\nentry = {{ diagnosis = "Z00" }}\n'
    f"indices = {{ also = {list(BUILTIN)}, lookback_years = 2, published = {str(name == 'old').lower()} }}\n"
    for name in ("new", "old")
)


@pytest.fixture(scope="module")
def con(tmp_path_factory):
    with build(tmp_path_factory.mktemp("indices"), STUDY, **TABLES) as connection:
        yield connection


@pytest.mark.parametrize("index", BUILTIN)
def test_score_macro_and_cohort_agree(con, index):
    assert (MACROS / f"indices.score_{index}.sql").read_text(encoding="utf-8") == builtin_macro(index)
    own = {"age": "age", "sex": "sex"} if builtin_index(index).always_age else {}
    rows, scores = pd.DataFrame(DIAGNOSES), []
    con.register("given", rows)
    for cohort, published in (("new", False), ("old", True)):
        expected = comorbase.score(rows, index=index, published=published, quiet=True, **own)
        options = "".join(f", {key} := {value}" for key, value in (own | {"published": published}).items())
        macro = con.sql(f"FROM indices.score_{index}(given, person_id, code{options}) ORDER BY id::INTEGER").df()
        view = con.sql(f"FROM indices.{index} WHERE cohort = '{cohort}' ORDER BY person_id::INTEGER").df()
        for found in (macro.rename(columns={"id": "person_id"}), view[expected.columns]):
            pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_exact=True)
        scores.append(expected.score)
    notes = str(con.sql("FROM meta.notes").fetchall())
    differing = (scores[0] != scores[1]).sum()
    assert f"{differing} on {index} in new" in notes if differing else f"on {index} in" not in notes


def test_table_1_has_the_bands_of_frailty(con):
    query = "SELECT level FROM cohorts.table1 WHERE characteristic = 'Score group' AND section LIKE '%Frailty%'"
    levels = [level for (level,) in con.sql(f"{query} AND cohort = 'new' ORDER BY position").fetchall()]
    assert levels in (["low", "intermediate"], ["low", "intermediate", "high"])


def test_the_short_codes_on_file_are_those_that_the_rule_gives():
    assert (DATA / TABLE).read_text(encoding="utf-8") == builtin_table()


@pytest.mark.parametrize(
    ("cells", "lost"),
    [
        (["389", "4280"], True),
        (["3811", " 25000"], True),
        (["389", "428"], False),
        (["389", "4280", "0389"], False),
        (["389", "428.0"], False),
        (["496", "4280"], False),
    ],
)
def test_the_macros_stop_at_lost_zeros_where_score_does(con, cells, lost):
    con.register("numbers", pd.DataFrame({"id": range(len(cells)), "code": cells}))
    query = "SELECT score FROM indices.score_charlson(numbers, id, code, system := 'icd9') ORDER BY id"
    if lost:
        with pytest.raises(comorbase.UserError, match="leading zeros"):
            scored(cells, system="icd9")
        with pytest.raises(duckdb.Error, match="leading zeros"):
            con.sql(query).fetchall()
    else:
        assert list(con.sql(query).df().score) == list(scored(cells, system="icd9").score)


@pytest.mark.parametrize("cell", ["I50.9 ruled out", "C50-C80", "I50.13 A", "I50.13V", "428.0, I50.9", "I5O", "I50,9"])
def test_the_macros_refuse_what_is_not_plainly_codes(con, cell):
    for system in ("icd9", "icd10"):
        query = f"WITH t AS (SELECT 1 AS id, ? AS code) FROM indices.score_charlson(t, id, code, system := '{system}')"
        with pytest.raises(duckdb.Error, match=r"comorbase score|leading zeros"):
            con.execute(query, [cell]).fetchall()


def test_the_macros_read_what_score_reads(con):
    cells = ["E11X", "I50.-", "E11.2† N08.3*", "c61x-", "B24+1", "NA", "I50.9; J44", "?"]
    con.register("cells", pd.DataFrame({"id": range(len(cells)), "code": cells}))
    macro = con.sql("FROM indices.score_charlson(cells, id, code) ORDER BY id").df()
    assert list(macro.score) == list(scored(cells).score) == [1, 1, 2, 2, 6, 0, 2, 0]
    with pytest.raises(duckdb.Error, match="Give age"):
        con.sql("FROM indices.score_cha2ds2_vasc(cells, id, code)").fetchall()
