"""Two drugs that are started in hospital, where the stay's diagnoses are coded at discharge."""

import itertools

import numpy as np
import pandas as pd
import pytest
from benchmarks.effects_registries import SOURCE, START

from comorbase.analyses.effects import verdicts
from comorbase.errors import UserError
from support import build

STUDY = """
    [cohorts.a]
    entry = { drug = "B01AA03" }
    outcomes = { death = true, fracture = ["S52"] }
    [cohorts.b]
    entry = { drug = "B01AF01" }
    [effects.drugs]
    exposed = "a"
    comparator = "b"
    scan = true
    [effects.population]
    exposed = "a"
    scan = true
"""


def trial(marked, size=3000):
    """A coin chooses the drug. The first one causes bleeding in the stay, and bleeding kills and recurs
    as anaemia. So do other troubles that anyone may have had before."""
    rng, ids = np.random.default_rng(1), np.arange(size)
    first, day = rng.random(size) < 0.5, START + rng.integers(400, 2000, size)
    bleeds = rng.random(size) < np.where(first, 0.6, 0.1)
    ill, stay_ids = rng.random(size) < 0.3, itertools.count(0, size)
    scale = 20_000 / 10**bleeds / 10**ill
    death = day + 10 + rng.exponential(scale).astype(int)

    def stays_on(first, last):
        rows = pd.DataFrame({"person_id": ids, "stay_id": ids + next(stay_ids), "start_date": first, "end_date": last})
        return rows[last <= np.minimum(death, START + 7304)]

    index, before = stays_on(day - 1, day + 9), stays_on(*[START + rng.integers(390, size=size)] * 2)
    broken, anaemic = (stays_on(*[day + 10 + rng.exponential(days, size).astype(int)] * 2) for days in (10_000, scale))
    seen = [stays_on(*[START + rng.integers(7304, size=size)] * 2) for _ in range(6)]
    coded = [(index, "I48", True), (broken, "S52", True), (anaemic, "D50", True)]
    coded += [(rows, "I48", True) for rows in (before, *seen)]
    coded += [(index[bleeds], code, False) for code in ("K92", "R57", "N17")]
    coded += [(before[ill], code, True) for code in ("K70", "R18", "N18")]
    diagnoses = pd.concat(
        rows[["person_id", "stay_id"]].assign(code=code, present_on_admission=was) for rows, code, was in coded
    )
    died = np.where(death <= START + 7304, death, np.datetime64("NaT"))
    return {
        "persons": pd.DataFrame({"person_id": ids, "sex": "F", "birth_date": "1950-01-01", "death_date": died}),
        "stays": pd.concat([index, before, broken, anaemic, *seen]),
        "diagnoses": diagnoses if marked else diagnoses.drop(columns="present_on_admission"),
        "drugs": pd.DataFrame({"person_id": ids, "date": day, "atc": np.where(first, "B01AA03", "B01AF01")}),
    }


def estimates(folder, marked):
    query = """SELECT effect, outcome, model, hazard_ratio, verdict FROM effects.estimates
        UNION ALL SELECT effect, category, 'scan', hazard_ratio, verdict FROM effects.scan"""
    with build(folder, SOURCE + STUDY, **trial(marked)) as con:
        return {row[:3]: row[3:] for row in con.execute(query).fetchall()}


def test_what_arose_after_the_drug_is_not_adjusted_away(tmp_path):
    found = estimates(tmp_path, marked=True)
    for effect in ("drugs", "population"):
        assert min(found[effect, "death", "adjusted"][0], found[effect, "D50", "scan"][0]) > 1.8
    assert found["drugs", "death", "adjusted"][0] == pytest.approx(found["drugs", "death", "crude"][0], rel=0.05)


def test_a_ratio_that_undated_discharge_codes_decide_is_withheld(tmp_path):
    found = estimates(tmp_path, marked=False)
    for effect in ("drugs", "population"):
        assert found[effect, "death", "adjusted"] == found[effect, "D50", "scan"] == (None, verdicts.AT_DISCHARGE)
    assert found["drugs", "fracture", "adjusted"][0] == pytest.approx(1, abs=0.2)
    assert found["drugs", "S52", "scan"] == (pytest.approx(1, abs=0.2), verdicts.ESTIMATED)


@pytest.mark.parametrize("line", ["discharged_alive = true", 'dated_by = "admission"'])
def test_both_arms_must_treat_the_index_stay_alike(tmp_path, line):
    with pytest.raises(UserError, match=f"differ in {line.split()[0]}"):
        build(tmp_path, SOURCE + STUDY.replace("[cohorts.b]", f"[cohorts.b]\n{line}"), **trial(False, 20))
