"""Files of patients alone, and coverage that is older than the records."""

import numpy as np
import pandas as pd
import pytest

from support import build

START, DAYS = np.datetime64("2000-01-01"), 3653
SOURCE = '[source]\npath = "data"\nsystem = "icd10"\ndata_end = 2009-12-31\n'


def registry(size=12_000):
    """Everyone has lived here since 1950 and dies at 10% a year. Nothing that is recorded changes that.

    A tenth had E11 before the records began, and have it coded at each stay. Nobody else gets it.
    """
    rng = np.random.default_rng(1)
    death = rng.exponential(3652.5, size).astype(int)
    last = np.minimum(death, DAYS - 1)
    person = np.repeat(np.arange(size), rng.poisson(0.15 * last / 365.25))
    old = np.repeat(np.arange(size // 10), rng.poisson(4 * last[: size // 10] / 365.25))
    code = np.append(rng.choice(["K35", "S52", "J18"], person.size), ["E11"] * old.size)
    person = np.append(person, old)
    persons = {"person_id": range(size), "sex": "F", "birth_date": "1940-01-01", "observed_from": "1950-01-01"}
    return {
        "persons": pd.DataFrame(persons | {"death_date": np.where(death < DAYS, START + last, np.datetime64("NaT"))}),
        "diagnoses": pd.DataFrame({"person_id": person, "code": code, "date": START + rng.integers(last[person] + 1)}),
    }


STUDY = """
    [cohorts.everyone]
    entry = { date = 2002-01-01 }
    outcomes.death = true
    [cohorts.seen]
    like = "everyone"
    include = [{ stay = true }]
    [cohorts.new]
    entry = { diagnosis = "E11" }
    prior_coverage_days = 730
    [cohorts.fracture]
    entry = { diagnosis = "S52" }
    outcomes.death = true
    [cohorts.fracture_seen]
    like = "fracture"
    include = [{ stay = true }]
    [effects]
    plain.exposed = "fracture"
    seen.exposed = "fracture_seen"
    [burden]
    diseases = ["E11"]
    population = "persons"
    [trajectories]
    [subgroups]
    index_codes = ["E11"]
    [risk]
    cohort = "everyone"
    buffer_months = 0
    outcomes.death = true
"""


@pytest.fixture(scope="module")
def patients(tmp_path_factory):
    tables = registry()
    tables["persons"] = tables["persons"][tables["persons"].person_id.isin(tables["diagnoses"].person_id)]
    with build(tmp_path_factory.mktemp("patients"), SOURCE + STUDY, **tables) as con:
        yield con


def one(con, query):
    [row] = con.execute(query).fetchall()
    return row


def test_those_who_are_not_yet_patients_get_no_rates(patients):
    [reason] = one(patients, "SELECT withheld FROM cohorts.follow_up WHERE cohort = 'everyone'")
    assert "include = [{ stay = true }]" in reason
    rates = dict(patients.execute("SELECT cohort, rate FROM cohorts.rates").fetchall())
    assert rates == pytest.approx(dict.fromkeys(["seen", "fracture", "fracture_seen"], 0.1), rel=0.07)


def test_nor_do_they_get_a_risk_model(patients):
    assert "include = [{ stay = true }]" in one(patients, "SELECT skipped FROM risk.outcomes")[0]
    assert one(patients, "SELECT DISTINCT event_rate FROM risk.splits") == (None,)


def test_comparators_are_not_drawn_among_those_who_are_not_yet_patients(patients):
    query = "SELECT hazard_ratio, verdict FROM effects.estimates WHERE model = 'crude' AND effect = "
    ratio, verdict = one(patients, query + "'plain'")
    assert ratio is None and "stay = true" in verdict
    assert one(patients, query + "'seen'")[0] == pytest.approx(1, abs=0.1)


def test_no_diagnosis_seems_to_kill_because_the_others_have_yet_to_be_seen(patients):
    query = "SELECT age_sex_ratio FROM trajectories.pairs WHERE (earlier, later) = ('S52', 'death')"
    assert one(patients, query) == pytest.approx((1,), abs=0.1)


def test_years_before_the_first_record_are_no_washout(patients):
    assert one(patients, "SELECT count(*) FROM cohorts.new")[0] <= 2
    assert one(patients, "SELECT persons FROM subgroups.diseases")[0] <= 2
    first_year, cases = one(patients, "SELECT min(year), sum(cases) FROM burden.incidence WHERE sex = 'F'")
    assert first_year >= 2000 and cases <= 4


def test_trajectories_in_a_cohort_wait_until_its_rules_are_settled(tmp_path):
    study = """
        [cohorts.twice]
        entry = { diagnosis = "S52" }
        include = [{ diagnosis = "K35", start_day = 1, end_day = 1001 }]
        [trajectories]
        cohort = "twice"
        washout_days = 0
    """
    with build(tmp_path, SOURCE + study, **registry(2000)) as con:
        query = """SELECT DISTINCT at_risk_from - (index_date - DATE '1970-01-01')
            FROM work.trajectory_periods JOIN cohorts.members USING (person_key)"""
        assert one(con, query) == (1001,)
