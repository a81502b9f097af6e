"""Cohorts whose rules are drawn at random, against the oracle. COMORBASE_RULES=200 draws that many."""

import json
import os
import random
from datetime import date

import cohort_oracle as oracle
import pytest

from support import build

DRAWN = int(os.environ.get("COMORBASE_RULES", "8"))
CODES = [["I50"], ["I500", "I21"], ["C50"], ["E11", "J18"]]


def maybe(rng, share=0.3, **keys):
    return keys if rng.random() < share else {}


def record(rng, kind):
    if kind == "diagnosis":
        marks = maybe(rng, 0.2, role="primary") | maybe(rng, 0.25, present_on_admission=rng.random() < 0.5)
        return {"diagnosis": rng.choice(CODES)} | marks
    if kind == "drug":
        return {"drug": rng.choice([["A10"], ["C03"], ["A10", "C03"]])} | maybe(rng, where={"dose": {"at_least": 40}})
    if kind == "lab":
        return {"lab": "hba1c", rng.choice(list(oracle.SIGNS)): 48}
    return (
        {"procedure": rng.choice([["FN"], ["FN", "JA"]])}
        if kind == "procedure"
        else {"stay": rng.choice([True, ["in"]])}
    )


def event(rng, in_stays=False):
    kinds = ["diagnosis", "diagnosis", "procedure", "stay", *([] if in_stays else ["drug", "lab"])]
    first, second = (record(rng, rng.choice(kinds)) for _ in range(2))
    return {"any_of": [first, second]} if rng.random() < 0.2 else first


def rule(rng, has_stay):
    by_stay = has_stay and rng.random() < 0.3
    unit, start = ("stay", rng.randint(-3, 0)) if by_stay else ("day", rng.randint(-15, 2))
    end = rng.randint(start + 1, 2 if by_stay else 6)
    window = maybe(rng, 0.7, **{f"start_{unit}": start})
    window |= maybe(rng, 1 if start > 0 or by_stay else 0.6, **{f"end_{unit}": end})
    counted = maybe(rng, 0.5, min_count=rng.randint(2, 3), count=rng.choice(["occasions", "days", "records"]))
    return event(rng, by_stay) | window | counted


def outcome(rng):
    what = rng.choice([event(rng) | maybe(rng, first_ever=True), {"readmission": rng.choice([True, ["in"]])}])
    return what | maybe(rng, death=True) | maybe(rng, max_days=rng.randint(1, 20)) | maybe(rng, 0.2, landmark_days=3)


def cohort(seed):
    rng = random.Random(seed)
    kind = ("stays", "treated", "any", "table", "stays", "drug", "date", "stays")[seed % 8]
    entry = {"table": {"table": "data/entries.csv"}, "date": {"date": oracle.on(rng.randint(5, 30))}}.get(kind)
    if entry is None:
        entry = record(rng, "drug") if kind in ("treated", "drug") else event(rng, kind == "stays")
        entry["occurrence"] = rng.choice(["first", "every", "every", "every", "last", 2])
    keys = {"entry": entry, "covariates": {f"c{n}": rule(rng, kind == "stays") for n in range(3)}}
    if kind == "treated":
        keys["on_treatment"] = {"gap_days": rng.randint(0, 8)} | maybe(rng, 0.5, days_supply=4)
    keys |= maybe(rng, 0.4, merge_transfers=rng.choice([True, ["in"]]), transfer_gap_days=rng.randint(0, 2))
    keys |= maybe(rng, 0.4, dated_by="admission") | maybe(rng, index_stay=rng.choice([True, False, ["outpatient"]]))
    keys |= maybe(rng, prior_coverage_days=rng.randint(1, 8)) | maybe(rng, 0.2, discharged_alive=True)
    keys |= maybe(rng, 0.4, exclude=[rule(rng, kind == "stays")]) | maybe(rng, 0.2, include=[rule(rng, False)])
    keys |= maybe(rng, 0.4, censor=[event(rng)]) | maybe(rng, 0.2, keep="first") | maybe(rng, strata=["c0"])
    keys |= maybe(rng, 0.2, follow_up_end=oracle.on(45))
    return keys | {"outcomes": {"one": outcome(rng), "other": rng.choice([outcome(rng), {"death": True}])}}


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(inner)}" for key, inner in value.items()) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(toml, value))}]"
    return str(value) if isinstance(value, date) else json.dumps(value)


@pytest.fixture(scope="module")
def persons():
    return oracle.registry(seed=2, size=400)


@pytest.fixture(scope="module")
def con(persons, tmp_path_factory):
    study = "[cohorts]\n" + "\n".join(f"drawn{seed} = {toml(cohort(seed))}" for seed in range(DRAWN))
    return build(tmp_path_factory.mktemp("drawn"), study, **oracle.tables(persons))


@pytest.mark.parametrize("seed", range(DRAWN))
def test_members_covariates_and_outcomes(con, persons, seed):
    keys, expected = cohort(seed), []
    for entry in oracle.select(persons, keys)[-1]:
        met = [int(oracle.meets(entry.person, rule, entry)) for rule in keys["covariates"].values()]
        ends = [oracle.follow(entry, outcome, keys) or (None, None) for outcome in keys["outcomes"].values()]
        expected.append((entry.person.id, oracle.on(entry.day), *met, *ends[0], *ends[1]))
    columns = "person_id, index_date, has_c0, has_c1, has_c2, one_days, one_status, other_days, other_status"
    found = con.execute(f"SELECT {columns} FROM cohorts.drawn{seed}_analysis").fetchall()
    assert sorted(found) == sorted(expected), toml(keys)
