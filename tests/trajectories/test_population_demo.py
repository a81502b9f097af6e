"""The demo's planted trend and path are found."""

import numpy as np
import pytest

import comorbase
from comorbase.demo.world import PLANTED


@pytest.fixture(scope="module")
def con(demo):
    with comorbase.connect(demo, functions=False) as connection:
        yield connection


def test_the_trend_has_its_rate_and_growth(con):
    trend = PLANTED["trend"]
    rows = con.execute("FROM burden.standardised WHERE disease = 'A84' AND measure = 'incidence' AND sex = 'all'").df()
    assert rows.cases[rows.year < 2010].sum() == 0
    rows = rows[rows.year >= 2010]
    true = trend["rate"] * trend["growth"] ** (rows.year - 2009.5)
    assert true.between(rows.lower, rows.upper).sum() >= 9
    assert np.exp(np.polyfit(rows.year, np.log(rows.value), 1)[0]) == pytest.approx(trend["growth"], abs=0.04)


def test_the_path_comes_back_whole(con):
    path = " ".join(code[:3] for code in PLANTED["path"]["codes"])
    medians = con.execute("SELECT median_days FROM trajectories.steps WHERE path = ?", [path]).fetchall()
    assert medians == [(pytest.approx(np.mean(PLANTED["path"]["days"]), abs=120),)] * 3
