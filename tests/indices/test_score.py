"""comorbase.score() and comorbase score."""

import random

import duckdb
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

import comorbase
from comorbase import UserError
from support import command


@pytest.fixture
def score(tmp_path):
    def run(text, code="code", **options):
        (tmp_path / "in.csv").write_text(text, encoding="utf-8")
        return comorbase.score(tmp_path / "in.csv", "id", code, quiet=True, **options)

    return run


def summary(frame):
    """Each id's score, then the conditions that it has."""
    rows = frame.set_index(frame.columns[0]).iterrows()
    return {key: (row.score, *(name for name in frame.columns[1:-1] if row[name])) for key, row in rows}


def report(frame):
    return "\n".join(frame.attrs["report"])


FAILURE = (1, "congestive_heart_failure")


def test_an_empty_code_is_counted_and_a_person_with_none_scores_0(score):
    result = score("id,code\n1,I50.0\n1,\n2,\n3,?\n4,Z00\n")
    assert summary(result) == {"1": FAILURE, "2": (0,), "3": (0,), "4": (0,)}
    assert "2 read, 3 empty, 0 malformed" in report(result)


def test_ids_come_back_as_given(score):
    result = score("id,code\n007,I50\n7,I50\nk-9,I50\n9007199254740993,I50\n 7 ,J44\n")
    assert dict(zip(result.id, result.score, strict=True)) == {"7": 2, "007": 1, "k-9": 1, "9007199254740993": 1}


def test_spellings_and_repeats_count_once(score):
    result = score('id,code\n1," i50.9 "\n2,I509\n3,I50.9\n4,J440\n4,J449\n4,J459\n5,"I50.9, J44.9"\n6,E11.2† N08.3*\n')
    assert list(result.score) == [1, 1, 1, 1, 2, 2]


def test_mixed_systems(score):
    text = "id,code,v\n1,4280,9\n1,I509,10\n2,V420,ICD-9\n3,V420,icd10\n4,,\n"
    assert summary(score(text, system_column="v")) == {"1": FAILURE, "2": (2, "renal_disease"), "3": (0,), "4": (0,)}
    with pytest.raises(UserError, match=r"line 7.*is empty"):
        score(text + "5,V420,\n", system_column="v")
    assert score(text + "5,V420,\n", system_column="v", system=9).score.iloc[-1] == 2
    with pytest.raises(UserError, match='line 7: "v" holds "8"'):
        score(text + "5,V420,8\n", system_column="v")


def test_the_hierarchy_changes_the_score_and_not_the_flags(score):
    text, both = "id,code\n1,E119\n1,E112\n", ("diabetes_uncomplicated", "diabetes_complicated")
    assert summary(score(text)) == {"1": (2, *both)}
    assert summary(score(text, hierarchy=False)) == {"1": (3, *both)}


def test_a_code_may_be_in_two_conditions(score):
    assert summary(score("id,code\n1,F20.4\n", index="elixhauser")) == {"1": (-3, "psychoses", "depression")}


def test_danish_codes(score):
    result = score("id,code\n1,DE112\n2,DD509\n", system="icd10-dk", index="elixhauser")
    assert summary(result) == {"1": (0, "diabetes_complicated"), "2": (-2, "deficiency_anaemia")}


def test_a_wide_file(score):
    header = ",".join(f"dx{n}" for n in range(1, 51))
    result = score(f"id,dx_note,{header}\n1,C780,I50,?,NA{',' * 47}J44\n2,x{',' * 50}\n3,x,I21\n", "dx[0-9]*")
    assert list(result.score) == [2, 0, 1]
    assert "Code columns: dx1, dx2," in report(result)
    assert list(score("id,a,b,c\n1,I50,J44,C78\n", ["a", "b", "a"]).score) == [2]


def test_what_is_not_counted_is_reported(score):
    result = score("id,code\n1,I50\n1,I5O\n2,I25\n,C78\n")
    assert summary(result) == {"1": FAILURE, "2": (0,)}
    assert "1 row of 4 with no id; the first is in.csv, line 5" in report(result)
    assert "'I5O'" in report(result)
    assert "Too short to tell a condition, so counted for nothing: 1 code ('I25')" in report(result)


def test_age_points(score):
    ages = [49, 50, 59.9, 60, 70, 79, 80, "90+", ""]
    result = score("id,code,age\n" + "".join(f"{n},I50,{age}\n" for n, age in enumerate(ages)), age="age")
    assert list(result.score.fillna(-1)) == [1, 2, 2, 3, 4, 4, 5, 5, -1]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,code\n1,4280\n2,25000\n", {}, "--system icd9"),
        ("id,code\n1,DE112\n", {}, "icd10-dk"),
        ("id,code\n1,389\n2,4280\n", {"system": "icd9"}, "leading zeros"),
        ("id,code\n1,female\n2,male\n", {}, "Check --code"),
        ("id,codes\n1,I50\n", {}, 'Did you mean "codes"'),
        ("id,code\n1,I50,J44\n", {}, "line 2"),
        ("id,code\n1,I50\n,I50\n,J44\n", {}, "Too many rows"),
        ("id,code\n1,I50\n9.0072E+15,I50\n", {}, "line 3: the id has been rounded"),
        ("id,code\n1,I50\n", {"weights": "swiss"}, "Choose from charlson, quan, count"),
        ("id,code\n1,I50\n", {"index": "charlston"}, 'Did you mean "charlson"'),
        ("id,code\n1,I50\n", {"system": "icd11"}, "not a code system"),
        ("id,code\n1,I50\n", {"output": "out.xlsx"}, r"\.csv or \.parquet"),
        ("id,code,age\n1,I50,old\n", {"age": "age"}, 'line 2: "age" holds "old"'),
    ],
)
def test_mistakes(score, text, options, message):
    with pytest.raises(UserError, match=message):
        score(text, **options)


def test_the_input_is_never_overwritten(score, tmp_path):
    with pytest.raises(UserError, match="one of the input files"):
        score("id,code\n1,I50\n", output=tmp_path / "in.csv")


def test_a_file_with_only_a_header(score):
    assert score("id,code\n").shape == (0, 19)


FRAME = pd.DataFrame({"id": [10, 2, 2, 3], "code": ["I50", "C78.0", "C50", None]})


@pytest.mark.parametrize("ending", ["csv.gz", "tsv", "parquet", "dta", "sav", "parts"])
def test_formats(tmp_path, ending):
    path = tmp_path / f"in.{ending}"
    if ending == "parts":
        path.mkdir()
        FRAME[:2].to_parquet(path / "1.parquet")
        FRAME[2:][["code", "id"]].to_csv(path / "2.csv", index=False)
    elif ending in ("dta", "sav"):
        getattr(pyreadstat, f"write_{ending}")(FRAME.fillna(""), path)
    elif ending == "parquet":
        FRAME.to_parquet(path)
    else:
        FRAME.to_csv(path, index=False, sep="\t" if ending == "tsv" else ",")
    result = comorbase.score(path, "id", quiet=True)
    assert list(zip(result.id.astype(str), result.score, strict=True)) == [("2", 6), ("3", 0), ("10", 1)]


@pytest.mark.parametrize(
    "data",
    [
        FRAME,
        FRAME.set_index("id"),
        FRAME.astype({"code": "category"}),
        FRAME.assign(other=[{}, 1, "x", None]),
        pa.table(FRAME),
    ],
)
def test_frames_keep_integer_ids(data):
    result = comorbase.score(data, "id", quiet=True)
    assert list(zip(result.id, result.score, strict=True)) == [(2, 6), (3, 0), (10, 1)]


def test_a_frame_with_two_columns_of_one_name_is_refused():
    with pytest.raises(UserError, match="several columns"):
        comorbase.score(pd.DataFrame([[1, "I50", "J44"]], columns=["id", "code", "code"]), "id")


def test_frames_with_untidy_types():
    numbers = pd.DataFrame({"id": ["a", 1, None, "a"], "code": [428.0, "V420", "496", 42]})
    result = comorbase.score(numbers, "id", system="icd9", quiet=True)
    assert dict(zip(result.id, result.score, strict=True)) == {"1": 2, "a": 7}
    assert "the data frame, row 3" in report(result)
    lists = pd.DataFrame({"id": [1, 2], "code": [["I50", "J44"], []]})
    assert list(comorbase.score(lists, "id", quiet=True).score) == [2, 0]


def test_a_long_index_of_ones_own_equals_plain_python(tmp_path):
    rng = random.Random(1)
    pool = [f"{letter}{n:02}{digit}" for letter in "AB" for n in range(40) for digit in "01"]
    conditions = {
        f"c{n}": (
            rng.sample(pool, 2),
            rng.choice(pool),
            rng.randint(-9, 40) / 10,
            rng.choice([None, rng.randint(n + 1, 200)]),
        )
        for n in range(109)
    }
    graver = {name: f"c{above}" for name, (*_, above) in conditions.items() if f"c{above}" in conditions}
    lines = [
        f"{name},{a[:3]} {b[:3]} !{but},{weight},{graver.get(name, '')}"
        for name, ((a, b), but, weight, _) in conditions.items()
    ]
    (tmp_path / "own.csv").write_text("\n".join(["condition,code,weight,superseded_by", *lines]))
    persons = {n: rng.sample(pool, rng.randint(1, 25)) for n in range(150)}

    def superseded(name, has):
        return name in graver and (graver[name] in has or superseded(graver[name], has))

    expected = {}
    for person, codes in persons.items():
        has = [
            name
            for name, (entries, but, *_) in conditions.items()
            if any(code[:3] == entry[:3] and code != but for code in codes for entry in entries)
        ]
        expected[person] = (round(sum(conditions[name][2] for name in has if not superseded(name, has)), 6), *has)
    rows = pd.DataFrame([(person, code) for person, codes in persons.items() for code in codes], columns=["id", "code"])
    assert summary(comorbase.score(rows.sample(frac=1, random_state=1), "id", index=tmp_path / "own.csv")) == expected


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,I50,1,\nA.,I51,2,", "another weight"),
        ("a,I50,,", "no weight"),
        ("a,I50,high,", "not a number"),
        ("a,I5O,1,", '"I5O" is not'),
        ("a,!I50,1,", "only exceptions"),
        ("a,I50,1,b", "not a condition"),
        ("a,I50,1,b\nb,I51,1,a", "circle"),
        ("a,I50,1,\na,428,1,", "Add a column named system"),
        ("a,428,1,", "no ICD-10 codes"),
        ("score,I50,1,", "two columns"),
    ],
)
def test_mistakes_in_an_index(score, tmp_path, rows, message):
    (tmp_path / "own.csv").write_text(f"condition,code,weight,superseded_by\n{rows}\n")
    with pytest.raises(UserError, match=message):
        score("id,code\n1,I50\n", index=tmp_path / "own.csv")


def test_the_command(tmp_path):
    (tmp_path / "in.csv").write_text("Patient No;dx1;dx2\n007;E119;E112\n")
    line = ["score", tmp_path / "in.csv", "--id", "Patient No", "--code", "dx*"]
    shown = command(*line, "--no-hierarchy")
    header, row = shown.stdout.splitlines()
    assert (header.split(",")[0], header.split(",")[-1], row[:4], row[-2:]) == ("Patient No", "score", "007,", ",3")
    assert "Code columns: dx1, dx2." in shown.stderr
    written = command(*line, "--weights", "quan", "-o", tmp_path / "out.parquet", "--quiet")
    assert (written.returncode, written.stdout, written.stderr) == (0, "", "")
    assert duckdb.sql(f"SELECT #1, score FROM '{tmp_path / 'out.parquet'}'").fetchall() == [("007", 1)]
    failed = command(*line, "--system", "icd9")
    assert (failed.returncode, failed.stdout, "Traceback" in failed.stderr) == (2, "", False)
