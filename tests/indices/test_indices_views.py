"""The indices of a cohort, and the macros."""

import random
from datetime import date, timedelta

import duckdb
import pandas as pd
import pytest

import comorbase
from support import build

# Code: condition, Charlson's weight, Quan's weight.
CODES = {
    "I509": ("congestive_heart_failure", 1, 2),
    "I110": ("congestive_heart_failure", 1, 2),
    "J449": ("chronic_pulmonary_disease", 1, 1),
    "E119": ("diabetes_uncomplicated", 1, 0),
    "E112": ("diabetes_complicated", 2, 1),
    "C509": ("malignancy", 2, 2),
    "C780": ("metastatic_solid_tumour", 6, 6),
    "Z000": (None, 0, 0),
}
GRAVER = {"diabetes_uncomplicated": "diabetes_complicated", "malignancy": "metastatic_solid_tumour"}
OPTIONS = {
    "default": "",
    "year": "lookback_days = 365, index_stay = false",
    "stay": "lookback_days = 0",
    "ever": 'lookback_years = "all", hierarchy = false, age_points = true',
    "quan": 'charlson_weights = "quan", index_disease = false, leave_out = "C78"',
}
INDEX_DAY = date(2015, 3, 1)


def registry():
    """Stays on and beside each edge of the windows of an entry on INDEX_DAY."""
    rng = random.Random(1)
    persons, stays, diagnoses = [], [], []
    for person in map(str, range(120)):
        born = date(2015 - rng.choice([30, 50, 60, 80, 95]), 3, rng.choice([1, 2]))
        persons.append({"person_id": person, "birth_date": born})
        offsets = [0, *rng.sample([-3000, -1827, -1826, -366, -365, -1, 0, 1, 400], 4)]
        for number, offset in enumerate(offsets):
            stay, day = f"{person}-{number}", INDEX_DAY + timedelta(offset)
            stays.append({"stay_id": stay, "person_id": person, "start_date": day, "end_date": day})
            codes = [rng.choice(list(CODES)[1:]), *(["I509"] if number == 0 else [])]
            diagnoses += [{"stay_id": stay, "person_id": person, "code": code, "date": day} for code in codes]
    return {"persons": persons, "stays": stays, "diagnoses": diagnoses}


REGISTRY = registry()


def oracle(cohort, person):
    first = {"year": date(2014, 3, 1), "stay": INDEX_DAY, "ever": date.min}.get(cohort, date(2010, 3, 1))
    last = INDEX_DAY - timedelta(cohort == "year")
    rows = [row for row in REGISTRY["diagnoses"] if row["person_id"] == person["person_id"]]
    codes = {row["code"] for row in rows if first <= row["date"] <= last} - {"Z000"}
    if cohort == "quan":
        codes -= {"I509", "I110", "C780"}
    points = {CODES[code][0]: CODES[code][2 if cohort == "quan" else 1] for code in codes}
    score = sum(weight for name, weight in points.items() if cohort == "ever" or GRAVER.get(name) not in points)
    if cohort == "ever":
        age = 2015 - person["birth_date"].year - (person["birth_date"].day > 1)
        score += min(max(age // 10 - 4, 0), 4)
    return set(points), score


def found(frame, key="person_id"):
    names = frame.columns[list(frame.columns).index("myocardial_infarction") : -1]
    return {row[key]: ({name for name in names if row[name]}, row.score) for _, row in frame.iterrows()}


@pytest.fixture(scope="module")
def con(tmp_path_factory):
    folder = tmp_path_factory.mktemp("indices")
    (folder / "own.csv").write_text("condition,code,weight\nlungs,J40-J47,0.5\nheart,I50 I11,1.25\n")
    study = '[indices.own]\nfile = "own.csv"\n' + "".join(
        f'[cohorts.{name}]\nentry = {{ diagnosis = "I50" }}\nindices = {{ {options} }}\n'
        for name, options in OPTIONS.items()
    )
    study += '[cohorts.every]\nentry = { diagnosis = "J44", occurrence = "every" }\n'
    study += "indices = { lookback_days = 366, index_stay = false }\n"
    with build(folder, study, **REGISTRY) as connection:
        yield connection


@pytest.mark.parametrize("cohort", OPTIONS)
def test_the_view_equals_plain_python(con, cohort):
    view = con.execute("FROM indices.charlson WHERE cohort = ?", [cohort]).df()
    assert len(view) == 120
    assert found(view) == {person["person_id"]: oracle(cohort, person) for person in REGISTRY["persons"]}


def test_persons_with_one_entry_and_with_several_equal_plain_python(con):
    view = con.execute("SELECT *, index_date::VARCHAR AS day FROM indices.charlson WHERE cohort = 'every'").df()
    assert {1, 2} <= set(view.person_id.value_counts())
    for entry in view.to_dict("records"):
        own = (row for row in REGISTRY["diagnoses"] if row["person_id"] == entry["person_id"])
        codes = {row["code"] for row in own if 1 <= (date.fromisoformat(entry["day"]) - row["date"]).days <= 366}
        expected = {CODES[code][0] for code in codes} - {None}
        assert {name for name, _, _ in CODES.values() if name and entry[name]} == expected


def test_an_index_of_ones_own(con):
    scores = dict(
        con.sql("SELECT person_id, score FROM indices.scores WHERE (cohort, index_name) = ('ever', 'own')").fetchall()
    )
    lungs = {p["person_id"]: "chronic_pulmonary_disease" in oracle("ever", p)[0] for p in REGISTRY["persons"]}
    assert scores == {person: 1.25 + 0.5 * has for person, has in lungs.items()}


def test_the_settings_in_words(con):
    words = dict(con.sql("SELECT cohort, description FROM indices.settings WHERE index_name = 'charlson'").fetchall())
    assert words["default"] == (
        "Weights: Charlson 1987; revised code lists; 5 years of look-back; index stay included; no condition left out"
    )
    assert "365 days of look-back; index stay left out" in words["year"]
    assert words["quan"].endswith("without congestive_heart_failure, codes in C78")


@pytest.mark.parametrize(
    ("index", "weights", "hierarchy"),
    [("charlson", "quan", True), ("elixhauser", "swiss", False), ("elixhauser", None, True)],
)
def test_the_macros_equal_score(con, index, weights, hierarchy):
    call = f"indices.score_{index}('core.diagnoses', person_id, code, system := system, weights := ?, hierarchy := ?)"
    macro = (
        con.execute(f"FROM {call} ORDER BY id::INTEGER", [weights, hierarchy]).df().rename(columns={"id": "person_id"})
    )
    rows = pd.DataFrame(REGISTRY["diagnoses"])
    expected = comorbase.score(rows, index=index, weights=weights, hierarchy=hierarchy, quiet=True)
    pd.testing.assert_frame_equal(macro, expected, check_dtype=False)


def test_elixhauser_equals_the_macro_on_the_same_window(con):
    window = "WITH past AS (FROM core.diagnoses WHERE date BETWEEN '2010-03-01' AND '2015-03-01')"
    macro = con.sql(f"{window} FROM indices.score_elixhauser(past, person_id, code) ORDER BY 1").fetchall()
    view = (
        "SELECT * EXCLUDE (cohort, entry_key, index_date) FROM indices.elixhauser WHERE cohort = 'default' ORDER BY 1"
    )
    assert con.sql(view).fetchall() == macro


def score_values(con, values, arguments="'charlson', system := v"):
    table = f"WITH t(id, code, v) AS (VALUES {values})"
    return con.sql(f"{table} FROM indices.score(t, id, code, {arguments}) ORDER BY id").fetchall()


def test_the_macro_on_untidy_codes(con):
    values = (
        "(1, ' i50.9 ', '10'), (1, '4280', '9'), (2, NULL, NULL), (3, 'DE112† DE119', 'icd10-dk'), (4, 'V420', 'ICD-9')"
    )
    assert score_values(con, values) == [
        (1, ["congestive_heart_failure"], 1),
        (2, [], 0),
        (3, ["diabetes_uncomplicated", "diabetes_complicated"], 2),
        (4, ["renal_disease"], 2),
    ]
    assert score_values(con, "(1, 'J44', 0), (1, 'I110', 0)", "'own'") == [(1, ["lungs", "heart"], 1.75)]


@pytest.mark.parametrize(
    ("values", "arguments", "message"),
    [
        ("(1, '4280', 10)", "'charlson'", "not an ICD-10 code"),
        ("(1, 'E119', 9)", "'charlson', system := v", "not an ICD-9 code"),
        ("(1, 'DE112', 10)", "'charlson'", "icd10-dk"),
        ("(1, '42', 9)", "'charlson', system := v", "leading zeros"),
        ("(1, 'I50', 11)", "'charlson', system := v", "not a code system"),
        ("(1, 'I50', 10)", "'charlson', weights := 'swiss'", "No such index or set of weights"),
        ("(1, 'I50', 10)", "'missing'", "No such index"),
        ("(1, '428', 9)", "'own', system := v", "no codes for a system"),
    ],
)
def test_the_macro_refuses_what_would_score_too_low(con, values, arguments, message):
    with pytest.raises(duckdb.Error, match=message):
        score_values(con, values, arguments)


def test_with_only_an_order_of_stays(tmp_path):
    study = """
        [cohorts.with_stay]
        entry = { diagnosis = "I50" }
        [cohorts.before]
        entry = { diagnosis = "I50" }
        indices = { index_stay = false }
    """
    stays = "stay_id,person_id,sequence\na,1,1\nb,1,2\nc,1,3"
    with build(tmp_path, study, stays=stays, diagnoses="stay_id,code\na,J44\nb,I50\nc,C78") as con:
        assert dict(con.sql("SELECT cohort, score FROM indices.charlson").fetchall()) == {"with_stay": 2, "before": 1}


def test_an_index_stay_counts_whole_beyond_the_lookback(tmp_path):
    study = '[cohorts.a]\nentry = { diagnosis = "I50" }\nmerge_transfers = true\nindices = { lookback_days = 0 }'
    stays = """
        stay_id,person_id,start_date,end_date
        a,1,2015-01-01,2015-01-02
        b,1,2015-02-01,2015-02-05
        c,1,2015-02-05,2015-02-20
    """
    with build(tmp_path, study, stays=stays, diagnoses="stay_id,code\na,C78\nb,J44\nc,I50") as con:
        assert con.sql("SELECT score FROM indices.charlson").fetchall() == [(2,)]


def test_the_discharge_diagnoses_of_an_index_stay_count_from_its_admission(tmp_path):
    study = """
        [cohorts.admitted]
        entry = "I10"
        dated_by = "admission"
        [cohorts.without]
        like = "admitted"
        indices.index_stay = false
    """
    stays = "person_id,stay_id,start_date,end_date\na,1,2015-01-01,2015-01-09\na,2,2015-02-01,2015-02-02"
    con = build(tmp_path, study, stays=stays, diagnoses="person_id,stay_id,code\na,1,I10\na,1,I50.0\na,2,C34.1")
    assert dict(con.execute("SELECT cohort, score FROM indices.charlson").fetchall()) == {"admitted": 1, "without": 0}
