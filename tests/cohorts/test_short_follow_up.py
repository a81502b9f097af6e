"""Registers that begin late or end early, and follow-up that is known only for some days after the last record."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from support import build

START, YEAR, SIZE = np.datetime64("2000-01-01"), 365.25, 5000
NO_MODEL = "min_events = 100000\nbuffer_months = 0\ntarget_months = 12\n"


def events(rng, per_year, first, last):
    """Each person's days at a steady rate, as a table."""
    first, last = np.broadcast_arrays(first, last)
    person = np.repeat(np.arange(last.size), rng.poisson(per_year * np.maximum(last - first + 1, 0) / YEAR))
    return pd.DataFrame({"person_id": person, "date": START + rng.integers(first[person], last[person] + 1)})


def one(con, query):
    [row] = con.execute(query).fetchall()
    return row


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    """Everyone is covered from 2000 to 2011. Death, a fracture and a test each come at 10% a year.

    The labs end with 2005, the diagnoses run from 2002 to 2008, the deaths end with 2009, and the drugs begin in 2005.
    The first 500 persons have had E11 and metformin since before all that, and the next 1,000 start it in 2007.
    """
    rng, ids = np.random.default_rng(1), np.arange(SIZE)
    death = rng.exponential(10 * YEAR, SIZE).astype(int)
    last = np.minimum(death, 4382)
    starts = np.where(ids < 500, 0, rng.integers(2557, 2922, SIZE))[:1500]
    drugs = events(rng, 12, starts, last[:1500]).assign(atc="A10BA02")
    diagnoses = pd.concat(
        [events(rng, 0.1, 0, last).assign(code="S52"), events(rng, 6, 0, last[:500]).assign(code="E11")]
    )
    labs = events(rng, 0.1, 0, last).assign(test="hb", value=8)
    died = np.where(death < 3653, START + last, np.datetime64("NaT"))
    study = f"""
        [source]
        path = "data"
        system = "icd10"
        data_start = 2000-01-01
        data_end = 2011-12-31
        [cohorts.new_users]
        entry = {{ drug = "A10BA02" }}
        prior_coverage_days = 365
        [cohorts.as_given]
        like = "new_users"
        complete_registers = "drugs"
        [cohorts.everyone]
        entry = {{ date = 2003-01-01 }}
        outcomes = {{ death = true, fracture = "S52", tested = {{ lab = "hb" }}, treated = {{ drug = "A10" }} }}
        [burden]
        diseases = ["E11", "S52"]
        [subgroups]
        index_codes = ["E11", "S52"]
        window_months = 12
        [risk]
        cohort = "everyone"
        start = 2003-01-01
        instances = 4
        step_months = 12
        outcomes.tested = {{ lab = "hb" }}
        {NO_MODEL}"""
    with build(
        tmp_path_factory.mktemp("short"),
        "\n".join(line.strip() for line in study.splitlines()),
        persons=pd.DataFrame({"person_id": ids, "sex": "F", "birth_date": "1940-01-01", "death_date": died}),
        diagnoses=diagnoses[diagnoses.date.between("2002-01-01", "2008-12-31")],
        labs=labs[labs.date <= "2005-12-31"],
        drugs=drugs[(drugs.date >= "2005-01-01") | (rng.random(len(drugs)) < 0.003)],  # with some stray rows
    ) as con:
        yield con


def test_each_register_has_its_own_period(short):
    found = short.execute("SELECT register, (year(begins), year(ends)) FROM work.registers").fetchall()
    hospital = dict.fromkeys(["diagnoses", "stays"], (2002, 2008))
    assert dict(found) == hospital | {"drugs": (2005, None), "labs": (None, 2005), "deaths": (None, 2009)}


def test_users_from_before_the_drug_register_are_not_new(short):
    query = "SELECT count(*) FILTER (person_id::INT < 500), count(*) FROM cohorts."
    old, everyone = one(short, query + "new_users")
    assert old == 0 and everyone > 400
    assert one(short, query + "as_given")[0] > 200
    assert one(short, "SELECT count(*) FROM meta.notes WHERE message LIKE 'new_users: %drugs only from 2005-01-01%'")[0]


def test_a_whole_population_has_rates_for_as_long_as_each_register_runs(short):
    rates = dict(short.execute("SELECT outcome, rate FROM cohorts.rates").fetchall())
    assert rates == pytest.approx(dict.fromkeys(["death", "fracture", "tested"], 0.1), rel=0.07)
    assert one(short, "SELECT withheld FROM cohorts.follow_up WHERE outcome = 'treated'")[0]


def test_a_risk_is_taken_only_while_its_register_runs(short):
    [risk] = one(short, "SELECT sum(event_rate * instances) / sum(instances) FROM risk.splits")
    assert risk == pytest.approx((1 - np.exp(-0.2)) / 2, rel=0.1)


def test_new_diagnoses_count_only_while_the_diagnoses_run(short):
    query = "SELECT sum(cases), sum(cases) / sum(person_years) FROM burden.by_age WHERE sex = 'F' AND age_band = 'all'"
    assert one(short, f"{query} AND disease = 'E11'")[0] == 0
    assert one(short, f"{query} AND disease = 'S52'")[1] == pytest.approx(0.1, rel=0.07)
    code, first, last = one(
        short, "SELECT index_code, min(index_date), max(window_end) FROM subgroups.cohort GROUP BY 1"
    )
    assert code == "S52" and first >= date(2004, 1, 1) and last <= date(2009, 1, 1)


@pytest.fixture(scope="module")
def open_ended(tmp_path_factory):
    """Patients die at 20% a year and come back at 50% a year. A death is known for a year after the last stay."""
    rng, ids = np.random.default_rng(1), np.arange(SIZE)
    death = rng.exponential(5 * YEAR, SIZE).astype(int)
    later = events(rng, 0.5, 1, np.minimum(death, 4000))
    diagnoses = pd.concat([pd.DataFrame({"person_id": ids, "date": START, "code": "I50"}), later.assign(code="J18")])
    known = START + death <= diagnoses.groupby("person_id").date.max().to_numpy() + np.timedelta64(365, "D")
    folder = tmp_path_factory.mktemp("open")
    pd.DataFrame({"person_id": ids, "index_date": START + 100}).to_csv(folder / "entries.csv", index=False)
    study = f"""
        [source]
        path = "data"
        system = "icd10"
        calendar = "shifted"
        death_follow_up_days = 365
        [cohorts.failure]
        entry = "I50"
        days_after_last_record = 180
        outcomes = {{ death = true, pneumonia = "J18" }}
        [cohorts.listed]
        like = "failure"
        entry = {{ table = "entries.csv" }}
        [subgroups]
        index_codes = ["I50"]
        washout_months = 0
        window_months = 6
        [risk]
        cohort = "failure"
        outcomes.death = true
        {NO_MODEL.replace("12", "24")}"""
    persons = pd.DataFrame({"person_id": ids, "death_date": np.where(known, START + death, np.datetime64("NaT"))})
    text = "\n".join(line.strip() for line in study.splitlines())
    with build(folder, text, persons=persons, diagnoses=diagnoses) as con:
        yield con


def test_those_who_came_back_are_followed_no_longer_than_the_rest(open_ended):
    rates = dict(open_ended.execute("SELECT outcome, rate FROM cohorts.rates WHERE cohort = 'failure'").fetchall())
    assert rates == pytest.approx({"death": 0.2, "pneumonia": 0.5}, rel=0.07)
    query = "SELECT outcome, max(days) FROM cohorts.outcomes WHERE cohort = 'failure' GROUP BY 1"
    assert dict(open_ended.execute(query).fetchall()) == {"death": 365, "pneumonia": 180}


def test_nor_are_they_in_subgroups_or_for_a_risk(open_ended):
    rate, days = one(open_ended, "SELECT 365.25 * sum(event::INT) / sum(days), max(days) FROM subgroups.survival_times")
    assert rate == pytest.approx(0.2, rel=0.1) and days == 365 - 182
    assert "Shorten the target window" in one(open_ended, "SELECT skipped FROM risk.outcomes")[0]
    assert one(open_ended, "SELECT DISTINCT event_rate FROM risk.splits") == (None,)


def test_entries_that_only_a_later_record_covers_get_no_rates(open_ended):
    [reason] = one(open_ended, "SELECT DISTINCT withheld FROM cohorts.follow_up WHERE cohort = 'listed'")
    assert "only if a record follows" in reason and "observed_to" in reason
