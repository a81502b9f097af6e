"""Two drugs that are started in hospital, where the stay's diagnoses are coded at discharge."""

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
"""


def trial(marked, size=3000):
    """A coin chooses the drug. The first one causes bleeding in the stay, and bleeding kills."""
    rng, ids = np.random.default_rng(1), np.arange(size)
    first, day = rng.random(size) < 0.5, START + rng.integers(400, 2000, size)
    bleeds = rng.random(size) < np.where(first, 0.6, 0.1)
    death = day + 10 + rng.exponential(np.where(bleeds, 2000, 20_000)).astype(int)
    breaks = day + 10 + rng.exponential(10_000, size).astype(int)
    broken = breaks < np.minimum(death, START + 7304)
    stays = {"person_id": ids, "stay_id": ids, "start_date": day - 1, "end_date": day + 9}
    later = {"person_id": ids, "stay_id": ids + size, "start_date": breaks, "end_date": breaks}
    stays, later = pd.DataFrame(stays), pd.DataFrame(later)[broken]
    coded = [(stays, "I48", True), (stays[bleeds], "K92", False), (later, "S52", True)]
    diagnoses = pd.concat(
        rows[["person_id", "stay_id"]].assign(code=code, present_on_admission=was) for rows, code, was in coded
    )
    died = np.where(death <= START + 7304, death, np.datetime64("NaT"))
    return {
        "persons": pd.DataFrame({"person_id": ids, "sex": "F", "birth_date": "1950-01-01", "death_date": died}),
        "stays": pd.concat([stays, later]),
        "diagnoses": diagnoses if marked else diagnoses.drop(columns="present_on_admission"),
        "drugs": pd.DataFrame({"person_id": ids, "date": day, "atc": np.where(first, "B01AA03", "B01AF01")}),
    }


def estimates(folder, marked):
    with build(folder, SOURCE + STUDY, **trial(marked)) as con:
        rows = con.execute("SELECT outcome, model, hazard_ratio, verdict FROM effects.estimates").fetchall()
    return {row[:2]: row[2:] for row in rows}


def test_what_arose_after_the_drug_is_not_adjusted_away(tmp_path):
    found = estimates(tmp_path, marked=True)
    assert found["death", "adjusted"][0] == pytest.approx(found["death", "crude"][0], rel=0.03)
    assert found["death", "adjusted"][0] > 2


def test_a_ratio_that_undated_discharge_codes_decide_is_withheld(tmp_path):
    found = estimates(tmp_path, marked=False)
    assert found["death", "adjusted"] == (None, verdicts.AT_DISCHARGE)
    assert found["fracture", "adjusted"][0] == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("line", ["discharged_alive = true", 'dated_by = "admission"'])
def test_both_arms_must_treat_the_index_stay_alike(tmp_path, line):
    with pytest.raises(UserError, match=f"differ in {line.split()[0]}"):
        build(tmp_path, SOURCE + STUDY.replace("[cohorts.b]", f"[cohorts.b]\n{line}"), **trial(False, 20))
