"""What could be had by subtracting one table from another, from a label, or from a note."""

import io
from datetime import date, timedelta

import exported
import pandas as pd
import pytest
from exported import HIDDEN, numbers

import comorbase
from comorbase.disclosure import protected
from comorbase.disclosure.downloads import NOTE, download
from comorbase.report.export import export
from comorbase.study.export import Export
from support import write_study

ENTRY = date(2010, 3, 1)
MEN = {0: "K20", 1: "K21", 2: "K22", 3: "K25", 6: "K26"}
STUDY = """
[source]
path = "data"
data_start = 1990-01-01
data_end = 2022-12-31

[source.diagnoses]
query = '''SELECT person_id, code, date, CASE WHEN code = 'Z00' THEN 'a check-up' ELSE remark END AS dropped
FROM read_csv('diagnoses.csv')'''

[cohorts.without]
entry = { diagnosis = ["I50"] }
strata = ["region"]
outcomes.death = true

[cohorts.with]
entry = { diagnosis = ["I50", "I51"] }
strata = ["region"]
outcomes.death = true

[cohorts.often]
entry = { diagnosis = ["J45"], occurrence = "every" }
strata = ["sex"]
outcomes.again = { readmission = true, max_days = 90 }

[cohorts.long]
entry = { diagnosis = ["E11"] }
report_days = [3652]
outcomes.death = true

[cohorts.immortal]
entry = { diagnosis = ["E11"] }
include = [{ diagnosis = ["E11"], start_day = 0, end_day = 30 }]
outcomes.death = { death = true, landmark_days = 0 }
""" + "".join(
    f"""
[cohorts.men_{k}]
entry = {{ diagnosis = ["K29", "{code}"] }}
strata = ["sex"]
outcomes.death = {{ death = true, max_days = 30 }}
"""
    for k, code in MEN.items()
)


def registry():
    persons, diagnoses = [], []

    def add(code, sex="F", born=1945, region="north", dies=None, left=None, days=(0,), remark=None):
        person = f"p{len(persons)}"
        ends = {"death_date": dies, "observed_to": left}
        ends = {name: day and ENTRY + timedelta(day) for name, day in ends.items()}
        persons.append({"person_id": person, "sex": sex, "birth_date": f"{born}-01-01", "region": region, **ends})
        diagnoses.extend(
            {"person_id": person, "code": code, "date": ENTRY + timedelta(n), "remark": remark} for n in days
        )
        return person

    for _ in range(40):
        add("K29")
    for k, code in MEN.items():
        for _ in range(k):
            add(code, "M")
    for n in range(60):
        add("I50", born=1930 + n % 30, region=["north", "south"][n % 2])
    oldest = add("I51", born=1913, dies=400)
    diagnoses.append({"person_id": oldest, "code": "B20", "date": ENTRY - timedelta(9)})
    add("E11", region="Lone isle")
    for n in range(40):
        add("J45", days=(0, 50) if n < 20 else (0,))
    for _ in range(2):
        add("J45", "M", days=range(0, 75, 5))
    for n in range(1000):
        add("E11", **{"dies" if n % 5 < 2 else "left": 1 + n * 37 % 4600})
    add("M10", days=range(-6600, -6590))
    add("M10", remark="the mayor's wife", days=range(10))
    add("M10", remark="lives in the lighthouse")
    for _ in range(20):
        add("Z00")
    return {"persons": persons, "diagnoses": diagnoses}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    path = write_study(tmp_path_factory.mktemp("differences"), STUDY, **registry())
    comorbase.refresh(path, quiet=True)
    return path


@pytest.fixture(scope="module")
def con(study):
    with comorbase.connect(study, functions=False) as con:
        yield con


@pytest.fixture(scope="module")
def out(study):
    export(study.parent / "out", study)
    return study.parent / "out"


@pytest.fixture(scope="module")
def tables(out):
    return exported.tables(out)


def of(table, cohort):
    return table[table.cohort == cohort].drop(columns="cohort").reset_index(drop=True)


def test_person_years_count_the_men_no_more_finely_than_the_persons_do(con, tables):
    assert con.execute("SELECT persons FROM cohorts.rates WHERE cohort = 'men_6' ORDER BY 1").fetchall() == [
        (6,),
        (40,),
        (46,),
    ]
    rates = {k: of(tables["cohorts.rates"], f"men_{k}").to_dict() for k in MEN}
    assert rates[0] == rates[1] == rates[2] != rates[3] == rates[6]


def test_cohorts_one_old_person_apart_have_the_same_rows_and_hide_the_same_cells(con, tables):
    query = "SELECT DISTINCT cohort FROM cohorts.table1 WHERE level LIKE 'AIDS%' AND entries > 0"
    assert con.execute(query).fetchall() == [("with",)]
    for view in ("cohorts.rates", "cohorts.incidence", "cohorts.risks", "indices.distribution"):
        one, other = (
            of(tables[view], cohort).drop(columns="person_years", errors="ignore") for cohort in ("without", "with")
        )
        assert len(one) and one.equals(other), view
    one, other = (of(tables["cohorts.table1"], cohort).set_index("characteristic") for cohort in ("without", "with"))
    assert one.drop("Age").equals(other.drop("Age"))
    means = [float(table["mean"]["Age"]) for table in (one, other)]
    assert all(mean % 0.5 == 0 for mean in means) and abs(means[0] - means[1]) <= 0.5


def test_a_region_without_a_death_looks_like_one_with_one(con, tables):
    query = "SELECT events FROM cohorts.rates WHERE cohort = 'with' AND stratum LIKE 'region%' ORDER BY stratum"
    assert con.execute(query).fetchall() == [(1,), (0,)]
    assert of(tables["cohorts.rates"], "with").events.tolist() == [HIDDEN] * 3


def test_no_label_of_one_person_leaves(con, out, tables):
    assert con.execute("SELECT rows FROM quality.years WHERE year = 1992 AND source = 'diagnoses'").fetchall() == [
        (10,)
    ]
    assert con.execute("SELECT rows FROM quality.rules WHERE rule LIKE '%mayor%'").fetchall() == [(10,)]
    assert "1992" not in set(tables["quality.years"].year) and "a check-up" in set(tables["quality.rules"].rule)
    for path in out.iterdir():
        if path.suffix in (".docx", ".xlsx"):
            text = exported.office_text(path)
        else:
            text = exported.report(out) if path.suffix == ".html" else path.read_text(encoding="utf-8")
        assert [word for word in ("Lone isle", "mayor", "lighthouse") if word in text] == [], path.name
    for _, table in tables["cohorts.table1"].groupby("cohort"):
        assert numbers(table.position).tolist() == list(range(1, len(table) + 1))


def test_the_entries_of_two_men_cannot_be_had_from_the_women(con, tables):
    assert con.execute("SELECT entries FROM cohorts.rates WHERE cohort = 'often' AND stratum = 'sex M'").fetchall() == [
        (30,)
    ]
    rates = of(tables["cohorts.rates"], "often").set_index("stratum")
    assert list(rates.index) == ["all", "sex F"] and rates.persons["sex F"] == "40" and rates.entries["all"] != HIDDEN
    assert set(rates.loc["sex F", ["entries", "events", "person_years", "rate"]]) == {HIDDEN}
    assert of(tables["cohorts.table1"], "often").query("level == 'F'").entries.tolist() == [HIDDEN]
    for view in ("cohorts.survival", "cohorts.incidence", "cohorts.risks"):
        curves = of(tables[view], "often")
        assert set(curves.query("stratum == 'sex F'").events_so_far) == {HIDDEN}
        assert set(curves.query("stratum == 'all' and days == '30'").events_so_far) == {HIDDEN}
    assert of(tables["cohorts.survival"], "often").query("stratum == 'sex F'").at_risk.iloc[0] == HIDDEN


def test_a_risk_on_one_late_day_is_the_warehouses(con, tables):
    [exact] = con.execute("SELECT incidence, lower, upper FROM cohorts.risks WHERE cohort = 'long'").fetchall()
    shown = of(tables["cohorts.risks"], "long")[["incidence", "lower", "upper"]].astype(float).iloc[0]
    assert shown.tolist() == pytest.approx(exact, abs=0.0051) and 0.4 < exact[0] < 0.55


def test_pairs_stay_adjusted_and_contrasts_matched(demo):
    with comorbase.connect(demo, functions=False) as con:
        for view, keys in {
            "pairs": "category_a category_b",
            "contrasts": "index_code measure outcome arm versus",
        }.items():
            shown = protected(con, f"phenotypes.{view}", Export()).frame.dropna(subset="q_value")
            both = shown.merge(con.execute(f"FROM phenotypes.{view}").df(), on=keys.split())
            assert (both.q_value_x <= 0.05).equals(both.q_value_y <= 0.05) and (both.q_value_x <= 0.05).any()


def test_notes_on_validity_and_staleness_reach_every_kind_of_file(study, con, out, tmp_path):
    assert "stale" not in exported.report(out)
    edited = study.with_name("edited.toml")
    edited.write_text(study.read_text().replace("max_days = 90", "max_days = 60"))
    said = []
    export(tmp_path, edited, warn=said.append)
    assert len(said) == 1
    file = download(con, "cohorts.rates", Export(), {}, stale=True).decode()
    for text in (exported.report(tmp_path), (tmp_path / "export.notes.csv").read_text(encoding="utf-8"), file):
        assert "was stale" in text and "[cohorts.immortal] outcomes.death: " in text and "(immortal time)" in text


@pytest.mark.parametrize(("stratum", "rows"), [("sex M", 0), ("sex F", 1)])
def test_a_download_ends_with_a_hidden_row_whether_or_not_one_is_left_out(con, stratum, rows):
    files = [download(con, "cohorts.rates", Export(), {"cohort": f"men_{k}", "stratum": stratum}) for k in (0, 2)]
    assert files[0] == files[1].replace(b"men_2", b"men_0")
    table = pd.read_csv(io.BytesIO(files[0]), dtype=str)
    assert set(table.drop(columns=NOTE).iloc[rows]) == {HIDDEN} and "fewer than 8 persons" in table[NOTE][rows]
    assert table.persons[:rows].tolist() == ["40"] * rows
