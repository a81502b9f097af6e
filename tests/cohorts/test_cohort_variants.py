"""Variants of a cohort, on a synthetic registry whose one-year mortality is known, as SQL and as they are exported."""

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from comorbase.analyses.cohorts import panels
from comorbase.assets import DASHBOARDS
from comorbase.panels import Exact
from comorbase.study.file import load_study
from support import build, command, write_study

STUDY = """
[source]
path = "data"
data_start = 2000-01-01
data_end = 2009-12-31

[indices.frailty]
file = "data/frailty.csv"

[cohorts.first]
entry = { diagnosis = "I50" }
covariates.diabetes = "E11"
strata = ["diabetes", "smoker"]
report_days = [365]
outcomes.death = true

[cohorts.every]
like = "first"
entry = { diagnosis = "I50", occurrence = "every" }

[cohorts.last]
like = "every"
keep = "last"
strata = false

[cohorts.returned]
like = "first"
include = { diagnosis = "I50", start_day = 1, end_day = 366 }

[cohorts.immortal]
like = "returned"
outcomes.death = { landmark_days = 0 }
"""
MORTALITY = 1 - np.exp(-0.1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("variants")


@pytest.fixture(scope="module")
def con(folder):
    """Visits come at random and say nothing of the hazard, which is 0.1 a year for everyone."""
    rng, size, origin = np.random.default_rng(1), 3000, pd.Timestamp("2000-01-01")
    death = rng.exponential(3652.5, size).astype(int)
    person, day = np.repeat(np.arange(size), 10), rng.integers(0, 3652, 10 * size)
    visits = pd.DataFrame({"person_id": person, "date": origin + pd.to_timedelta(day, "D")})[day < death[person]]
    died = (origin + pd.to_timedelta(np.minimum(death, 9999), "D")).where(death < 3652)
    return build(
        folder,
        STUDY,
        persons=pd.DataFrame({"person_id": range(size), "death_date": died, "smoker": rng.choice(["y", "n"], size)}),
        diagnoses=pd.concat([visits.assign(code="I50"), visits[visits.person_id % 3 == 0].assign(code="E11")]),
        frailty="condition,code,weight\ndiabetes,E11,4.4",
    )


@pytest.fixture(scope="module")
def variants(con):
    return con.execute("FROM cohorts.variants").df().set_index("cohort")


def test_one_table_sets_the_variants_side_by_side(variants):
    assert set(variants.family) == {"first"}
    assert variants.changes[["first", "every", "last"]].tolist() == [
        "",
        "Every diagnosis I50",
        'Every diagnosis I50; keep = "last"; no strata',
    ]


@pytest.mark.parametrize("cohort", ["first", "every", "returned"])
def test_each_variant_finds_the_planted_mortality(variants, cohort):
    row = variants.loc[cohort]
    assert row.risk_lower < MORTALITY < row.risk_upper and row.lower < 0.1 < row.upper


def test_a_rule_that_looks_ahead_sets_the_landmark(variants):
    assert variants.starts["returned"] == "365 days after the index day"


@pytest.mark.parametrize(("cohort", "reason"), [("last", 'keep = "last"'), ("immortal", "set it to 365 or more")])
def test_biased_variants_get_a_reason_and_no_figure(variants, cohort, reason):
    assert reason in variants.withheld[cohort] and variants.loc[cohort, ["rate", "risk"]].isna().all()


def test_a_fractional_score_lies_in_its_group(con):
    query = """SELECT level FROM cohorts.table1
        WHERE cohort = 'first' AND section ILIKE 'frailty' AND characteristic = 'Score group' ORDER BY position"""
    assert con.execute(query).fetchall() == [("0 or less",), ("over 4",)]


def test_table1_has_a_column_for_each_stratum(con):
    source, choice = Exact(lambda sql: con.execute(sql).df()), {"cohort": "first", "variable": "smoker"}
    panel = panels.table1_by(source, **choice)
    cells = panel.cells(panel.rows(source, **choice))[0].set_index("Characteristic")
    sizes = con.execute("SELECT count(*) FROM cohorts.first_analysis GROUP BY smoker ORDER BY smoker").fetchall()
    assert cells.loc["Entries", ["smoker n", "smoker y"]].tolist() == [f"{size:,} (100.0%)" for (size,) in sizes]
    assert float(cells.loc["diabetes", "Standardised difference"]) < 0.1


def test_the_export_keeps_wide_limits_wide_and_withheld_withheld(folder, variants):
    done = command("export", folder / "out", "--study", folder)
    assert done.returncode == 0, done.stderr
    exported = pd.read_csv(next((folder / "out").rglob("cohorts.variants.csv"))).set_index("cohort")
    exact, shown = variants.loc["every"], exported.loc["every"]
    assert exact.design_effect > 2
    assert float(shown.upper) - float(shown.lower) == pytest.approx(exact.upper - exact.lower, rel=0.05)
    assert exported.withheld["last"] == variants.withheld["last"]
    report = (folder / "out" / "report.html").read_text(encoding="utf-8")
    assert all(words in report for words in ("at entry, by smoker", "Variants of first", "clustered by person"))


def test_like_takes_every_key_but_those_given(tmp_path):
    text = '[cohorts.b]\nlike = "a"\nmax_age = false\nsex = "F"\n[cohorts.a]\nentry = "I50"\nmin_age = 9\nmax_age = 70'
    cohort = load_study(write_study(tmp_path, text)).cohorts["b"]
    assert (cohort.entry.diagnosis, cohort.min_age, cohort.max_age, cohort.sex) == ("I50", 9, None, "F")


@pytest.mark.parametrize(
    ("cohort", "tab", "words"),
    [("first", "Attrition and Table 1", "diabetes yes"), ("last", "Outcomes", "biases"), ("last", "Variants", "every")],
)
def test_the_page(con, folder, monkeypatch, cohort, tab, words):
    monkeypatch.setattr("sys.argv", ["dashboard", str(folder)])
    page = AppTest.from_file(str(DASHBOARDS / "cohorts.py"), default_timeout=120)
    page.query_params.update(cohort=cohort, tab=tab)
    page.run()
    assert not page.exception
    assert any(words in element.proto.body for element in page.get("html"))
