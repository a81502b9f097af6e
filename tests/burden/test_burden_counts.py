"""Cases, person-time and multimorbidity against a count that goes day by day."""

from collections import Counter
from datetime import date, timedelta
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

from comorbase.analyses.registry import histories
from comorbase.udf.standardisation import standardise
from support import build

START, END, WASHOUT = date(2011, 3, 5), date(2017, 6, 30), 400
BANDS = {"0-0": 0, "1-39": 1, "40-64": 40, "65+": 65}
DISEASES = {"E11": ("E11",), "I50": ("I50",), "heart": ("I50", "I21"), "Q99": ()}
CONDITIONS = {"diabetes": "E11", "failure": "I50", "lung": "J44"}
STUDY = f"""
[source]
path = "data"
data_start = {START}
data_end = {END}
[codes]
heart = ["I50", "I21"]
[burden]
diseases = {list(DISEASES)}
washout_days = {WASHOUT}
age_bands = {list(BANDS.values())}
conditions = {{ diabetes = "E11", failure = "I50", lung = "J44" }}
"""


def days(first, last):
    return [first + timedelta(day) for day in range((last - first).days + 1)]


def lives(seed):
    """Births on leap days and at the turn of the year, unknown sexes and births, deaths, and gaps in coverage."""
    rng, span = np.random.default_rng(seed), days(START, END)
    awkward = [date(1948, 2, 29), date(1972, 2, 29), date(2012, 2, 29), date(1950, 1, 1), date(1974, 12, 31), None]
    for person in range(90):
        year = rng.choice([1948, 1950, 1973, 1975, 2010, 2013])
        born = awkward[person % 6] if person < 30 else date(year, 1, 1) + timedelta(int(rng.integers(365)))
        alive = [day for day in span if not born or day >= born]
        died = rng.choice(alive[400:]) if rng.random() < 0.2 else None
        alive = [day for day in alive if not died or day <= died]
        left, back = sorted(rng.choice(len(alive) // 3, 2, replace=False) * 3)
        periods = [(alive[0], alive[left]), (alive[back], alive[-1])] if person % 4 == 1 else [(alive[0], alive[-1])]
        edges = [day for day in alive if (day.month, day.day) in [(12, 31), (1, 1), (2, 29), (3, 1)]]
        edges += [alive[-1], alive[WASHOUT - 1], alive[WASHOUT]]
        records = [
            (code, rng.choice(edges if rng.random() < 0.5 else alive))
            for code in rng.choice(["E11.9", "E11.2", "I50.0", "I21.4", "J44.9"], rng.integers(5))
        ]
        yield (
            {"person_id": person, "sex": [*"FMFMFM", None][person % 7], "birth_date": born, "death_date": died},
            periods,
            records,
        )


def cells(person, day):
    born, band = person["birth_date"], "unknown"
    if born:
        age = day.year - born.year - ((day.month, day.day) < (born.month, born.day))
        band = [name for name, low in BANDS.items() if low <= age][-1]
    return person["sex"] or "unknown", band


def with_totals(counts):
    found = Counter()
    for (*keys, sex, band), count in counts.items():
        for group in product([sex, "all"], [band, "all"]):
            found[*keys, *group] += count
    return +found


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    people = list(lives(1))
    tables = {
        "persons": [person for person, _, _ in people],
        "coverage": [
            {"person_id": p["person_id"], "observed_from": a, "observed_to": b} for p, own, _ in people for a, b in own
        ],
        "diagnoses": [{"person_id": p["person_id"], "code": c, "date": d} for p, _, own in people for c, d in own],
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(histories, "BATCH_RECORDS", 40)
        con = build(tmp_path_factory.mktemp("burden"), STUDY, **tables)
    counts = {name: Counter() for name in ("days", "new", "persons", "cases", "conditions", "combined")}
    for person, periods, records in people:
        firsts = {
            name: min((day for code, day in records if code.startswith(codes)), default=date.max)
            for name, codes in (DISEASES | CONDITIONS).items()
        }
        for first, last in periods:
            for day in days(first, last):
                cell, closing = (day.year, *cells(person, day)), (day.month, day.day) == (12, 31)
                at_risk = first == person["birth_date"] or (day - first).days >= WASHOUT
                for name in DISEASES:
                    if at_risk and day <= firsts[name]:
                        counts["days"][name, *cell] += 1
                        counts["new"][name, *cell] += day == firsts[name]
                    if closing:
                        counts["persons"][name, *cell] += 1
                        counts["cases"][name, *cell] += firsts[name] <= day
                if closing:
                    held = [name for name in CONDITIONS if firsts[name] <= day]
                    counts["conditions"][len(held), *cell] += 1
                    if day.year == 2016:
                        counts["combined"].update(" + ".join(some) for k in (2, 3) for some in combinations(held, k))
    with con:
        yield con, counts


def counted(con, value, view, key="disease, year"):
    rows = con.execute(f"SELECT {key}, sex, age_band, round({value}) FROM burden.{view} WHERE {value} > 0").fetchall()
    return {row[:-1]: row[-1] for row in rows}


@pytest.mark.parametrize(
    ("name", "value", "view", "key"),
    [
        ("days", "person_years * 365.25", "incidence", "disease, year"),
        ("new", "cases", "incidence", "disease, year"),
        ("persons", "persons", "prevalence", "disease, year"),
        ("cases", "cases", "prevalence", "disease, year"),
        ("conditions", "persons", "multimorbidity", "conditions, year"),
    ],
)
def test_counts_equal_a_count_day_by_day(built, name, value, view, key):
    con, counts = built
    assert len(+counts[name]) > 40
    assert counted(con, value, view, key) == with_totals(counts[name])


def test_totals_over_years_and_conditions(built):
    con, counts = built
    pooled, several = Counter(), Counter()
    for (disease, _, *cell), count in counts["days"].items():
        pooled[disease, *cell] += count
    for (conditions, *cell), count in counts["conditions"].items():
        several[*cell] += count * (conditions >= 2)
    assert counted(con, "person_years * 365.25", "by_age", "disease") == with_totals(pooled)
    assert counted(con, "cases", "multimorbid", "year") == with_totals(several)
    assert dict(con.execute("SELECT combination, cases FROM burden.combinations").fetchall()) == counts["combined"]


def test_crude_limits_equal_scipy_and_statsmodels(built):
    from scipy.stats import chi2

    rates = built[0].execute("FROM burden.incidence WHERE person_years > 0").df()
    assert rates.upper.tolist() == pytest.approx(chi2.ppf(0.975, 2 * rates.cases + 2) / 2 / rates.person_years)
    assert rates.lower.tolist() == pytest.approx(
        np.nan_to_num(chi2.ppf(0.025, 2 * rates.cases)) / 2 / rates.person_years
    )
    shares = built[0].execute("FROM burden.prevalence").df()
    for ours, theirs in zip(
        ("lower", "upper"), proportion_confint(shares.cases, shares.persons, method="wilson"), strict=True
    ):
        assert shares[ours].tolist() == pytest.approx(theirs.tolist(), abs=1e-12)


@pytest.mark.parametrize(
    ("cases", "expected"),
    [
        ([0, 3, 17, 52, 41], [0.00548234969868, 0.00451125009044, 0.00660457527716]),
        ([0, 0, 1, 0, 0], [3.76699428102e-05, 9.53720378847e-07, 2.54155908196e-04]),
        ([0, 0, 0, 0, 0], [0, 0, 0.000194151550217]),
    ],
)
def test_standardised_rates_equal_epitools(cases, expected):
    """The figures are from ageadjust.direct in R's epitools, which has no lower limit for no cases."""
    years, weights = np.array([12000.5, 9100, 7300.25, 4100, 950]), np.array([21500, 25500, 27500, 20500, 5000])
    assert standardise(np.array(cases), years, weights) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(("measure", "whole"), [("incidence", "person_years"), ("prevalence", "persons")])
def test_the_standardised_view_weights_the_bands_of_the_crude_one(built, measure, whole):
    con, weights = built[0], pd.Series([1000, 46_000, 33_500, 19_500], list(BANDS))
    crude = con.execute(f"FROM burden.{measure} WHERE age_band IN {list(BANDS)} AND sex <> 'unknown'").df()
    expected = {
        key: standardise(rows.cases.to_numpy(), rows[whole].to_numpy(float), weights[rows.age_band].to_numpy())
        for key, rows in crude.dropna(subset=whole).groupby(["disease", "year", "sex"])
        if len(rows) == len(BANDS)
    }
    query = "SELECT disease, year, sex, value, lower, upper FROM burden.standardised WHERE measure = ?"
    found = {row[:3]: row[3:] for row in con.execute(query, [measure]).fetchall()}
    assert found.keys() == expected.keys() and len(found) > 10
    assert all(found[key] == pytest.approx(np.array(expected[key])) for key in found)
