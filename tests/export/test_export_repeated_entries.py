"""Where a person enters a cohort many times, rates and curves that leave are still those of enough persons."""

from datetime import date, timedelta

import pytest
from made_up import DEFAULT

from comorbase.disclosure import protected
from support import build

STUDY = """
[cohorts.asthma]
entry = { diagnosis = ["J45"], occurrence = "every" }
strata = ["sex", "age", "region"]
[cohorts.asthma.outcomes]
again = { readmission = true, max_days = 90 }
[source]
path = "data"
data_start = 2010-01-01
data_end = 2020-12-31
"""
FEW, MANY = ["sex M", "age 45-64", "region north"], ["sex F", "age 75-84", "region unknown"]


@pytest.fixture(scope="module")
def con(tmp_path_factory):
    """Of 40 men, one comes back 30 times, after 5 days. Of 60 women, 20 come back twice, after 50 days."""
    men = [{"person_id": f"m{n}", "sex": "M", "birth_date": "1960-01-01", "region": "north"} for n in range(40)]
    women = [{"person_id": f"f{n}", "sex": "F", "birth_date": "1935-01-01", "region": ""} for n in range(60)]
    returns = {"m0": range(5, 155, 5)} | {f"f{n}": (50, 100) for n in range(20)}
    rows = [
        {"person_id": person, "code": "J45", "date": date(2015, 3, 1) + timedelta(days)}
        for person in (row["person_id"] for row in men + women)
        for days in (0, *returns.get(person, ()))
    ]
    return build(tmp_path_factory.mktemp("repeated"), STUDY, persons=men + women, diagnoses=rows)


def test_one_persons_many_events_are_hidden_in_rates(con):
    assert con.execute("SELECT events FROM cohorts.rates WHERE stratum = 'sex M'").fetchall() == [(30,)]
    rates = protected(con, "cohorts.rates", DEFAULT).frame.set_index("stratum")
    assert rates.loc[FEW, ["events", "rate"]].isna().all(axis=None)
    assert rates.events["all"] == 70


@pytest.mark.parametrize("view", ["cohorts.survival", "cohorts.incidence"])
def test_no_step_of_a_curve_is_one_persons(con, view):
    curves = protected(con, view, DEFAULT).frame
    steps = curves[curves.events > 0]
    assert not set(steps.stratum) & set(FEW)
    assert steps[steps.stratum == "all"][["days", "events"]].values.tolist() == [[56, 70]]
