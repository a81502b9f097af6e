"""The comparison on registries in which the phenotypes differ only in when and how often they are seen."""

import numpy as np
import pandas as pd
import pytest
from benchmarks.phenotypes_truth import mortality, registry
from phenotype_data import notes, rows

from comorbase.report.export import export
from comorbase.udf.contact_bias import judge
from support import build


def test_a_harmless_yearly_visit_gives_no_ratio_here_or_in_the_export(tmp_path):
    study, tables = registry("yearly visit", 1, 12_000)
    with build(tmp_path, study, **tables) as con:
        ratio, *_, bias = mortality(con)
        assert np.isnan(ratio) and bias < 0.75
        gap = "SELECT abs(standardised_difference) FROM phenotypes.balance WHERE (stage, variable, arm) = "
        assert rows(con, gap + "('after', 'stays', 'larger')")[0][0] > 1
        unrelated = """SELECT count(*), median(bias), countif(q_value < 0.05) FROM phenotypes.contrasts
            WHERE NOT descriptive AND versus = 'larger' AND outcome NOT SIMILAR TO '([IMTZ]|E70|K70|death).*'"""
        [(tests, typical, false)] = rows(con, unrelated)
        assert tests > 35 and abs(np.log(typical)) > 0.3 and false / tests < 0.05
        assert rows(con, "FROM phenotypes.matches ANTI JOIN phenotypes.cohort USING (person_id)") != []
    export(tmp_path / "out", tmp_path)
    left = pd.read_csv(tmp_path / "out" / "phenotypes.contrasts.csv").query("outcome == 'death' and versus == 'larger'")
    assert left.ratio.isna().item() and "seen more often" in left.withheld.item()


def test_being_coded_in_earlier_years_is_no_hazard(tmp_path):
    study, tables = registry("earlier years", 1, 20_000)
    with build(tmp_path, study, **tables) as con:
        _, lower, upper, _ = mortality(con)
        assert lower < 1 < upper
    with build(tmp_path, study + 'match_on = ["sex"]\n') as con:
        assert mortality(con)[1] > 1


def test_waiting_longer_for_a_first_stay_is_no_protection(tmp_path):
    study, tables = registry("staggered coverage", 1, 20_000)
    waited = """SELECT avg(start - observed_from) / 365.25 FROM phenotypes.matches JOIN store.persons USING (person_id)
        JOIN work.phenotype_persons USING (person_key) GROUP BY arm"""
    with build(tmp_path, study, **tables) as con:
        _, lower, upper, _ = mortality(con)
        assert lower < 1 < upper and np.ptp(rows(con, waited)) < 0.15


def test_follow_up_ends_at_a_gap_and_deaths_can_be_those_in_hospital(tmp_path):
    persons = "person_id,death_date\nward,2007-01-01\nhome,2007-01-01\ngap,2012-01-01\naway,\nearly,2005-01-01"
    coverage = """person_id,observed_from,observed_to
        ward,2000-01-01,2007-01-01
        home,2000-01-01,2007-01-01
        gap,2000-01-01,2006-01-11
        gap,2010-01-01,2012-01-01
        away,2000-01-01,2005-01-01
        away,2007-01-01,2014-12-31
        early,2000-01-01,2005-01-01"""
    diagnoses = "person_id,date,code\nward,2007-01-01,I50\n"
    diagnoses += "\n".join(f"{name},2004-01-01,E66" for name in ("ward", "home", "gap", "away", "early"))
    study = '[source]\npath = "data"\ndata_end = 2014-12-31\n[phenotypes]\ndeaths = "hospital"\n'
    study += "feature_start = 2003-01-01\ntarget_start = 2006-01-01\ntarget_end = 2009-01-01\n"
    con = build(tmp_path, study, persons=persons, coverage=coverage, diagnoses=diagnoses)
    query = "SELECT person_id, followed_days, p.died FROM work.phenotype_persons p"
    assert rows(con, f"{query} JOIN store.persons USING (person_key) WHERE studied ORDER BY 1") == [
        ("gap", 10, False),
        ("home", 365, False),
        ("ward", 365, True),
    ]


def test_with_no_end_of_coverage_nothing_is_measured_over_time(tmp_path):
    study, tables = registry("none", 1, 8000)
    tables["persons"] = tables["persons"].drop(columns=["observed_from", "observed_to"])
    con = build(tmp_path, study.replace("data_end = 2019-12-31\n", ""), **tables)
    assert rows(con, "SELECT DISTINCT measure FROM phenotypes.comparison ORDER BY 1") == [
        ("incidence",),
        ("prevalence",),
    ]
    assert "Add data_end" in notes(con)


@pytest.mark.parametrize(
    ("ratio", "bias", "decided"),
    [(0.7, 0.7, True), (0.3, 0.7, False), (1, 0.7, True), (1, 0.95, False), (1.3, 0.7, True), (2, 0.7, False)],
)
def test_the_bias_decides_a_ratio_that_it_could_make_hide_or_swamp(ratio, bias, decided):
    for power in (1, -1):
        value, null = np.array([[ratio], [bias]], dtype=float) ** power
        assert judge(value, value / 1.2, value * 1.2, null, 2)[0] == decided
