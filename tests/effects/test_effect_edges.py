"""Thin registries and unusual cohorts."""

import numpy as np
import pandas as pd
import pytest
from benchmarks.effects_registries import SOURCE, START

from comorbase.analyses.effects import verdicts
from support import build

COHORT = '[cohorts.ill]\nentry = { diagnosis = "E11" }\nexclude = ["I63"]\noutcomes.stroke = ["I63"]\n'
EFFECT = '[effects.ill]\nexposed = "ill"\nscan = true\n'


def extract(size=4000):
    """Two codes and nothing else. E11 doubles the hazard of I63."""
    rng = np.random.default_rng(1)
    onset, stroke = np.where(rng.random(size) < 0.2, rng.integers(0, 3000, size), 99_999), rng.exponential(15_000, size)
    stroke = np.ceil(np.where(stroke > onset, onset + (stroke - onset) / 2, stroke)).astype(int)
    days = pd.DataFrame({"E11": onset, "I63": stroke}).reset_index(names="person_id")
    days = days.melt("person_id", var_name="code", value_name="day").query("day < 7305")
    return {
        "persons": pd.DataFrame({"person_id": range(size), "sex": "F", "birth_date": "1950-01-01"}),
        "diagnoses": days.assign(date=START + days.day.to_numpy()).drop(columns="day"),
    }


@pytest.fixture(scope="module")
def con(tmp_path_factory):
    others = """
        [cohorts.nobody]
        entry = { diagnosis = "E11" }
        min_age = 100
        [cohorts.peerless]
        entry = { diagnosis = "E11" }
        include = ["E11"]
        [effects]
        nobody.exposed = "nobody"
        peerless.exposed = "peerless"
        plain = { exposed = "ill", adjust = [] }
    """
    return build(tmp_path_factory.mktemp("extract"), SOURCE + COHORT + others + EFFECT, **extract())


def test_counts_that_only_restate_the_exposure_are_left_out_with_a_note(con):
    ratios = con.execute("SELECT hazard_ratio FROM effects.estimates").fetchall()
    days = extract()["diagnoses"].pivot(index="person_id", columns="code", values="date").reindex(range(4000))
    onset, stroke = ((days[code] - START).dt.days.fillna(7305) for code in ("E11", "I63"))
    exposed = ((stroke > onset) & (stroke < 7305)).sum() / (stroke - onset).clip(lower=0).sum()
    unexposed = ((stroke <= onset) & (stroke < 7305)).sum() / np.minimum(stroke, onset).sum()
    assert [ratio for (ratio,) in ratios] == pytest.approx([exposed / unexposed] * 4, rel=0.05)
    assert con.execute("SELECT 1 FROM meta.notes WHERE message LIKE 'ill:%cannot be adjusted for.'").fetchall()


def test_an_empty_cohort_and_one_that_nobody_resembles_get_verdicts(con):
    found = dict(con.execute("SELECT effect, verdict FROM effects.summary").fetchall())
    assert (found["nobody"], found["peerless"]) == (verdicts.TOO_FEW_EXPOSED, verdicts.TOO_FEW_DRAWN)


def test_with_no_end_of_coverage_the_line_to_add_stands_in_place_of_estimates(tmp_path):
    source = SOURCE.replace("data_end = 2019-12-31\n", "")
    con = build(tmp_path, source + COHORT + EFFECT, **extract(600))
    query = "SELECT hazard_ratio, contains(e.verdict, 'data_end'), contains(scan_verdict, 'data_end')"
    found = con.execute(f"{query} FROM effects.estimates AS e JOIN effects.summary USING (effect)").fetchall()
    assert found == [(None, True, True)] * 2
