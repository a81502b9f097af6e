"""Whole comparisons: on planted truth, on a registry with no effect, against statsmodels and R, and with no answer."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from benchmarks.effects_registries import CATEGORIES, SOURCE, frail, indicated

import comorbase
from comorbase.analyses.effects import verdicts
from comorbase.errors import UserError
from support import build, write_study

DRUGS = """
[cohorts.new]
entry = { drug = "A10BK" }
covariates.hypertension = { diagnosis = "I10" }
outcomes.halved = ["H00"]
outcomes.same = ["H01"]
outcomes.never = ["Q00"]
outcomes.crossing = ["Q01"]
[cohorts.old]
entry = { drug = "A10BB" }
[cohorts.earlier]
like = "old"
index_end = 2008-01-01
[cohorts.later]
entry = { drug = "A10BK" }
index_start = 2010-01-01
outcomes.death = true
[cohorts.nobody]
like = "old"
min_age = 110

[effects.overlap]
exposed = "new"
comparator = "old"
scan = true
[effects.matching]
exposed = "new"
comparator = "old"
method = "matching"
[effects.regression]
exposed = "new"
comparator = "old"
method = "regression"
[effects.named]
exposed = "new"
comparator = "old"
method = "regression"
adjust = ["age", "hypertension", "charlson", "town"]
[effects.apart]
exposed = "later"
comparator = "earlier"
scan = true
[effects.alone]
exposed = "later"
comparator = "nobody"
"""
METHODS = ["overlap", "matching", "regression"]


def rows(con, view, **where):
    return con.execute(f"FROM {view} WHERE " + " AND ".join(f"{k} = ${k}" for k in where), where).df()


@pytest.fixture(scope="module")
def drugs(tmp_path_factory):
    tables = indicated(30_000, {"H00": 0.5, "H01": 1.0}, seed=1)
    rng, starts = np.random.default_rng(1), tables["drugs"][tables["drugs"].atc.str.startswith("A10")]
    early, late = (rng.exponential(3000 / ratio ** (starts.atc == "A10BK01")) for ratio in (2.0, 0.5))
    days = pd.to_timedelta(np.ceil(np.where(early <= 365, early, 365 + late)), "D")
    crossing = starts[["person_id"]].assign(date=starts.date + days, code="Q01")
    crossing = crossing[crossing.date <= tables["persons"].observed_to.to_numpy()[crossing.person_id - 1]]
    tables["diagnoses"] = pd.concat([tables["diagnoses"], crossing])
    tables["persons"]["town"] = rng.choice(["north", "south", None], 30_000)
    folder = tmp_path_factory.mktemp("drugs")
    return folder, build(folder, SOURCE + DRUGS, **tables)


@pytest.mark.parametrize("method", METHODS)
def test_true_ratios_come_back_despite_confounding_by_indication(drugs, method):
    found = rows(drugs[1], "effects.estimates", effect=method).set_index(["model", "outcome"]).hazard_ratio
    assert found["crude", "same"] > 1.4
    assert [found["adjusted", "halved"], found["adjusted", "same"]] == pytest.approx([0.5, 1], rel=0.1)
    balance = rows(drugs[1], "effects.balance", effect=method).set_index(["stage", "variable"]).standardised_difference
    assert balance["before", "C03CA"] > 0.2 and balance["after"].abs().max() < 0.1
    assert not {"A10BK", "A10BB"} & set(balance["after"].index)


def test_adjusted_risks_lose_the_confounding_and_agree_with_the_curves(drugs):
    risk = rows(drugs[1], "effects.risks", effect="overlap", days=1826).set_index("outcome")
    assert risk.lower["same"] < 0 < risk.upper["same"] and risk.upper["halved"] < -0.02
    curves = rows(drugs[1], "effects.curves", effect="overlap", outcome="same", days=1826).set_index(["model", "arm"])
    assert curves.incidence["adjusted", "exposed"] == risk.risk_exposed["same"]
    assert curves.incidence["crude", "exposed"] > 1.3 * curves.incidence["crude", "comparator"]


def test_a_regression_equals_statsmodels_and_the_scan_equals_the_named_outcome(drugs):
    from statsmodels.duration.hazard_regression import PHReg

    con = drugs[1]
    t = (
        con.execute("""
        SELECT days, status = 'event' AS event, o.arm = 'exposed' AS exposed, m.age,
            person_id IN (SELECT person_id FROM core.diagnoses WHERE code = 'I10') AS hypertension,
            (SELECT 2 * count(*) FILTER (code = 'N18') + count(*) FILTER (code = 'J44')
                FROM core.diagnoses d WHERE d.person_id = m.person_id) AS charlson,
            coalesce(town = 'north', false) AS north, town IS NULL AS unknown
        FROM effects.outcomes o JOIN effects.members m USING (entry_key, person_id) JOIN core.persons USING (person_id)
        WHERE o.effect = 'named' AND outcome = 'halved'""")
        .df()
        .astype(float)
    )
    theirs = PHReg(t.days, t.iloc[:, 2:], t.event, ties="efron").fit()
    ratio = ["hazard_ratio", "lower", "upper"]
    ours = rows(con, "effects.estimates", effect="named", outcome="halved", model="adjusted")[ratio].iloc[0]
    assert list(ours) == pytest.approx(np.exp([theirs.params[0], *theirs.conf_int()[0]]), rel=1e-5)
    named = rows(con, "effects.estimates", effect="overlap", outcome="halved", model="adjusted")[ratio].iloc[0]
    assert list(rows(con, "effects.scan", category="H00")[ratio].iloc[0]) == pytest.approx(list(named))


def test_crossing_hazards_are_given_by_period_and_groups_by_sex_and_age(drugs):
    key = {"effect": "overlap", "outcome": "crossing", "model": "adjusted"}
    assert rows(drugs[1], "effects.estimates", **key).verdict[0] == verdicts.NOT_PROPORTIONAL
    periods = rows(drugs[1], "effects.periods", **key).sort_values("first_day")
    assert list(periods.hazard_ratio.iloc[[0, -1]]) == pytest.approx([2, 0.5], rel=0.15)
    strata = rows(drugs[1], "effects.strata", effect="overlap", outcome="halved").set_index("level")
    assert list(strata.hazard_ratio[["F", "M", "45-64", "65-74"]]) == pytest.approx([0.5] * 4, rel=0.2)
    assert strata.heterogeneity_p.min() > 0.01


@pytest.mark.parametrize(
    ("effect", "outcome", "verdict"),
    [
        ("apart", "death", verdicts.NO_OVERLAP),
        ("alone", "death", verdicts.TOO_FEW_COMPARATORS),
        ("overlap", "never", verdicts.NO_EVENTS),
    ],
)
def test_a_verdict_stands_in_place_of_an_estimate(drugs, effect, outcome, verdict):
    found = rows(drugs[1], "effects.estimates", effect=effect, outcome=outcome)
    assert list(found.verdict) == [verdict] * 2 and found.hazard_ratio.isna().all()
    if outcome == "death":
        assert rows(drugs[1], "effects.summary", effect=effect).verdict[0] == verdict
        assert all(rows(drugs[1], f"effects.{view}", effect=effect).empty for view in ("risks", "scan", "strata"))


def test_the_export_agrees_with_the_warehouse_and_the_page_draws(drugs, tmp_path):
    from comorbase.disclosure import protected, settings_for
    from comorbase.panels import Chart, Exact, every

    folder, con = drugs
    shown = protected(con, "effects.estimates", settings_for(folder, con), effect="overlap", model="adjusted").frame
    exact = rows(con, "effects.estimates", effect="overlap", outcome="halved", model="adjusted").hazard_ratio[0]
    shown = shown.set_index("outcome")
    assert shown.hazard_ratio["halved"] == pytest.approx(exact, abs=0.02)
    assert shown.verdict["never"] == "too few events to show"
    drawn = {
        name: panel.figure(found) if isinstance(panel, Chart) else panel.cells(found)
        for name, panel, found in every(Exact(lambda sql: con.execute(sql).df()), 1)
        if name.startswith("effects.")
    }
    assert {"effects.scan", "effects.balance", "effects.overlap", "effects.forest", "effects.curves"} < set(drawn)


def test_with_shared_frailty_the_scan_finds_only_what_is_planted(tmp_path):
    study = (
        SOURCE + '[cohorts.diabetes]\nentry = { diagnosis = "E11" }\n[effects.all]\nexposed = "diabetes"\nscan = true'
    )
    con = build(tmp_path, study, **frail(15_000, 60, {"H00": 3.0}, seed=1))
    scan = rows(con, "effects.scan", effect="all").set_index("category")
    null = scan.loc[CATEGORIES[1:60]]
    assert null.crude_ratio.median() > 1.3 and null.hazard_ratio.median() == pytest.approx(1, abs=0.06)
    assert list(scan.index[scan.q_value <= 0.05]) == ["H00"] and "E11" not in scan.index
    assert scan.hazard_ratio["H00"] == pytest.approx(3, rel=0.15)


def test_censoring_and_treatment_hold_in_both_arms(tmp_path):
    study = """
        [cohorts.new]
        entry = { drug = "A10BK" }
        on_treatment = { gap_days = 10 }
        censor = [{ drug = ["A10BB", "A10AE"] }]
        outcomes.stroke = ["I63"]
        [cohorts.old]
        entry = { drug = "A10BB" }
        [effects.switch]
        exposed = "new"
        comparator = "old"
    """
    new, old, insulin = "A10BK01", "A10BB12", "A10AE04"
    purchases = {"stops": {1: new}, "switches": {1: new, 8: old}, "old_stops": {1: old, 20: old}}
    purchases |= {"old_switches": {1: old, 3: old, 6: new}, "old_adds": {1: old, 4: insulin}}
    bought = [
        {"person_id": name, "date": f"2005-01-{day:02}", "atc": atc, "days_supply": 30}
        for name, own in purchases.items()
        for day, atc in own.items()
    ]
    persons = [{"person_id": name, "sex": "F", "birth_date": "1950-01-01"} for name in purchases]
    diagnoses = "person_id,date,code\nstops,2009-01-01,I63"
    con = build(tmp_path, SOURCE + study, persons=persons, drugs=bought, diagnoses=diagnoses)
    assert con.execute("SELECT arm, person_id, days FROM effects.outcomes ORDER BY ALL").fetchall() == [
        ("comparator", "old_adds", 3),
        ("comparator", "old_stops", 59),
        ("comparator", "old_switches", 5),
        ("exposed", "stops", 40),
        ("exposed", "switches", 7),
    ]


def test_nafld_equals_r(shared, tmp_path):
    text = (Path(__file__).parents[2] / "examples" / "nafld" / "study.toml").read_text(encoding="utf-8")
    study = write_study(tmp_path, text.replace('path = "data"', f'path = "{(shared / "nafld").as_posix()}"'))
    comorbase.refresh(study, quiet=True)
    found = rows(comorbase.connect(study), "effects.estimates", outcome="death", model="adjusted").set_index("effect")
    found = found[["hazard_ratio", "lower", "upper"]].round(4)
    assert list(found.loc["age_and_sex"]) == [1.6015, 1.4201, 1.8061]
    assert list(found.loc["metabolic"]) == [1.5011, 1.3223, 1.7041]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('exposed = "diabets"', 'Did you mean "diabetes"'),
        ('exposed = "diabetes"\nmethod = "matching"', "only against a cohort"),
        ('exposed = "diabetes"\ncomparator = "all"\nmatch_ratio = 2', 'needs method = "matching"'),
        ('exposed = "all"', "nobody is unexposed"),
    ],
)
def test_a_mistake_says_what_to_write(tmp_path, keys, message):
    cohorts = '[cohorts.diabetes]\nentry = { diagnosis = "E11" }\n[cohorts.all]\nentry = { date = 2010-01-01 }\n'
    with pytest.raises(UserError, match=message):
        build(tmp_path, f"{SOURCE}{cohorts}[effects.one]\n{keys}", diagnoses="person_id,date,code\n1,2009-01-01,E11")
