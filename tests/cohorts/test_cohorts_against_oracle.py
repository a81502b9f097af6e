import tomllib
from collections import Counter
from pathlib import Path

import cohort_oracle as oracle
import numpy as np
import pytest
from lifelines import KaplanMeierFitter
from numpy.testing import assert_allclose
from scipy.stats import chi2
from statsmodels.duration.survfunc import CumIncidenceRight

from comorbase.udf.survival import cumulative_incidence, design_effect
from support import build

STUDY = Path(__file__).with_name("cohorts.toml").read_text(encoding="utf-8")
COHORTS = tomllib.loads(STUDY)["cohorts"]
OUTCOMES = [(name, outcome) for name, cohort in COHORTS.items() for outcome in cohort.get("outcomes", {})]


@pytest.fixture(scope="module")
def persons():
    return oracle.registry(seed=1, size=1500)


@pytest.fixture(scope="module")
def con(persons, tmp_path_factory):
    return build(tmp_path_factory.mktemp("oracle"), STUDY, **oracle.tables(persons))


@pytest.fixture(scope="module")
def steps(persons):
    return {name: oracle.select(persons, cohort) for name, cohort in COHORTS.items()}


def rows(con, query, *params):
    return con.execute(query, list(params)).fetchall()


@pytest.mark.parametrize("name", COHORTS)
def test_members(con, steps, name):
    entries = steps[name][-1]
    expected = sorted((e.person.id, oracle.on(e.day), oracle.age(e.person.birth, oracle.on(e.day))) for e in entries)
    assert len(expected) > 50
    assert (
        sorted(rows(con, "SELECT person_id, index_date, age FROM cohorts.members WHERE cohort = ?", name)) == expected
    )
    assert sorted(rows(con, f'SELECT person_id, index_date, age FROM cohorts."{name}"')) == expected


@pytest.mark.parametrize("name", COHORTS)
def test_attrition(con, persons, steps, name):
    expected = [(len({entry.person.id for entry in left}), len(left)) for left in steps[name]]
    found = rows(con, "SELECT persons, entries FROM cohorts.attrition WHERE cohort = ? ORDER BY step", name)
    assert found == [(len(persons), None), *expected]


@pytest.mark.parametrize("name", ["first", "merged", "inpatients", "on_drug", "listed"])
def test_index_stays(con, steps, name):
    query = """
        SELECT m.index_date, s.stay_id FROM cohorts.members m JOIN cohorts.index_stays i USING (entry_key)
        JOIN store.stays s ON s.stay_key = i.stay_key WHERE cohort = ?"""
    expected = [(oracle.on(e.day), stay.id) for e in steps[name][-1] if e.episode for stay in e.episode.stays]
    assert sorted(rows(con, query, name)) == sorted(expected)


@pytest.mark.parametrize(("name", "outcome"), OUTCOMES)
def test_time_and_status(con, steps, name, outcome):
    cohort = COHORTS[name]
    ends = [(entry, oracle.follow(entry, cohort["outcomes"][outcome], cohort)) for entry in steps[name][-1]]
    expected = sorted((entry.person.id, oracle.on(entry.day), *end) for entry, end in ends if end)
    assert {"event", "censored"} <= {row[-1] for row in expected}
    query = "SELECT person_id, index_date, days, status FROM cohorts.outcomes WHERE cohort = ? AND outcome = ?"
    assert sorted(rows(con, query, name, outcome)) == expected
    wide = f"SELECT person_id, index_date, {outcome}_days, {outcome}_status FROM cohorts.{name}_analysis"
    assert sorted(rows(con, f"{wide} WHERE {outcome}_days IS NOT NULL")) == expected


def test_entry_keys_are_unique_and_entries_numbered(con):
    assert rows(con, "SELECT count(*) = count(DISTINCT entry_key) FROM cohorts.members") == [(True,)]
    numbered = "SELECT list(entry ORDER BY index_date) FROM cohorts.members GROUP BY cohort, person_id"
    assert all(entries == list(range(1, len(entries) + 1)) for (entries,) in rows(con, numbered))


def test_table1_and_covariates(con, steps):
    entries = steps["first"][-1]
    table = con.execute("FROM cohorts.table1 WHERE cohort = 'first'").df()
    counts = table.set_index(["characteristic", "level"]).entries
    assert counts["Sex"].to_dict() == Counter(entry.person.sex or "unknown" for entry in entries)
    for covariate, rule in COHORTS["first"]["covariates"].items():
        expected = {entry.person.id for entry in entries if oracle.meets(entry.person, rule, entry)}
        flagged = rows(con, f"SELECT person_id FROM cohorts.first_analysis WHERE has_{covariate} = 1")
        assert {person for (person,) in flagged} == expected
        assert counts[covariate].to_dict() == {"yes": len(expected)}
        assert table[table.characteristic == covariate].percent.item() == pytest.approx(
            100 * len(expected) / len(entries)
        )
    ages = [oracle.age(entry.person.birth, oracle.on(entry.day)) for entry in entries]
    scores = [score for (score,) in rows(con, "SELECT score FROM indices.charlson WHERE cohort = 'first'")]
    for row, values in (
        ("characteristic == 'Age'", ages),
        ("section.str.contains('Charlson') and characteristic == 'Score'", scores),
    ):
        expected = [np.mean(values), np.std(values, ddof=1), *np.percentile(values, [25, 50, 75])]
        assert_allclose(table.query(row)[["mean", "sd", "q1", "median", "q3"]].to_numpy()[0], expected, atol=1e-6)
    assert list(table.position) == list(range(1, len(table) + 1))


@pytest.mark.parametrize(("stratum", "condition"), [("all", "true"), ("sex F", "sex = 'F'"), ("age 18-44", "age < 45")])
def test_rates_and_curves(con, stratum, condition):
    data = con.execute(
        f"SELECT infarction_days AS t, infarction_status AS s FROM cohorts.first_analysis WHERE {condition}"
    ).df()

    def table(name):
        where = "cohort = 'first' AND outcome = 'infarction' AND stratum = ?"
        return con.execute(f"FROM cohorts.{name} WHERE {where} ORDER BY ALL", [stratum]).df()

    events, years = (data.s == "event").sum(), data.t.sum() / 365.25
    limits = chi2.ppf([0.025, 0.975], [2 * events, 2 * events + 2]) / 2
    assert_allclose(table("rates")[["rate", "lower", "upper"]].to_numpy()[0], np.array([events, *limits]) / years)

    survival, fit = table("survival"), KaplanMeierFitter().fit(data.t, data.s == "event")
    assert list(survival.at_risk) == list(fit.event_table.at_risk)
    assert_allclose(survival.survival, fit.survival_function_.iloc[:, 0], atol=1e-12)
    assert_allclose(survival[["lower", "upper"]], fit.confidence_interval_, atol=1e-9)

    reference = CumIncidenceRight(data.t.to_numpy(), data.s.map({"censored": 0, "event": 1, "death": 2}).to_numpy())
    incidence = table("incidence").set_index("days").incidence
    assert_allclose(incidence[reference.times], reference.cinc[0], atol=1e-12)
    risks = table("risks")
    assert list(risks.days) == [0, 10, 30]
    assert_allclose(risks.incidence, incidence.asof([0, 10, 30]))
    assert list(risks.at_risk) == [(data.t >= day).sum() for day in risks.days]


def test_the_sql_is_kept_and_every_column_has_a_comment(con):
    [(sql,)] = rows(con, "SELECT sql FROM meta.views WHERE name = 'cohorts.second'")
    assert "age >= 20" in sql and "days_covered_before >= 10" in sql
    bare = """
        SELECT table_name, column_name FROM duckdb_columns()
        WHERE schema_name = 'cohorts' AND (comment IS NULL OR comment LIKE '%as the query gives it%')"""
    assert rows(con, bare) == []


def test_rules_that_look_ahead_get_a_landmark_or_no_rates(con):
    query = "SELECT DISTINCT cohort FROM cohorts.follow_up WHERE withheld LIKE '%what happens later%' ORDER BY 1"
    assert rows(con, query) == [("operated",), ("treated",)]
    for view in ("rates", "survival", "incidence"):
        assert {name for (name,) in rows(con, f"SELECT cohort FROM cohorts.{view}")} == {
            name for name, _ in OUTCOMES if name not in ("operated", "treated")
        }
    assert rows(con, "SELECT DISTINCT starts FROM cohorts.follow_up WHERE cohort = 'every'") == [
        ("2 days after discharge",)
    ]


@pytest.mark.parametrize(
    ("stratum", "condition"),
    [("diuretic yes", "has_diuretic = 1"), ("school True", "school = 'True'"), ("sex F", "sex = 'F'")],
)
def test_table1_by_stratum(con, stratum, condition):
    data = con.execute(f"SELECT *, coalesce({condition}, false) AS inside FROM cohorts.first_analysis").df()
    own, rest = data[data.inside], data[~data.inside]
    table = con.execute("FROM cohorts.table1_strata WHERE cohort = 'first' AND stratum = ?", [stratum]).df()
    assert len(table) == rows(con, "SELECT count(*) FROM cohorts.table1 WHERE cohort = 'first'")[0][0]
    table = table.set_index("characteristic")
    ages = [
        own.age.mean(),
        own.age.median(),
        (own.age.mean() - rest.age.mean()) / np.hypot(own.age.std(), rest.age.std()),
    ]
    found = table.loc["Age", ["mean", "median", "standardised_difference"]].astype(float)
    assert_allclose(found / [1, 1, 2**0.5], ages, atol=1e-5)
    p, q = own.has_two_stays.mean(), rest.has_two_stays.mean()
    found = table.loc["two_stays", ["percent", "standardised_difference"]].astype(float)
    assert_allclose(found, [100 * p, (p - q) / np.sqrt((p * (1 - p) + q * (1 - q)) / 2)], atol=1e-5)
    query = "SELECT entries, events FROM cohorts.rates WHERE cohort = 'first' AND outcome = 'death' AND stratum = ?"
    assert rows(con, query, stratum) == [(len(own), own.death_event.sum())]


def test_repeated_entries_are_clustered_by_person(con):
    where = "WHERE cohort = 'merged' AND outcome = 'pneumonia'"
    data = con.execute(f"FROM cohorts.outcomes {where}").df()
    status = data.status.map({"censored": 0, "event": 1, "death": 2})
    curve = cumulative_incidence(data.days, status, cluster=data.person_id, at=[30])
    [found] = rows(con, f"SELECT lower, upper FROM cohorts.risks {where} AND days = 30")
    assert_allclose(found, [*curve["lower"], *curve["upper"]])
    [(effect,)] = rows(con, f"SELECT design_effect FROM cohorts.rates {where}")
    assert effect == pytest.approx(design_effect(status == 1, data.days, data.person_id))
    assert effect > 1
