"""Who is drawn from the population, on generated registries, against plain Python."""

from datetime import date, timedelta

import numpy as np
import pytest

from support import build

STUDY = """
[source]
path = "data"
system = "icd10"
data_start = 2000-01-01
data_end = 2009-12-31

[cohorts.diabetes]
entry = { diagnosis = "E11" }
index_start = 2001-01-01
min_age = 52
prior_coverage_days = 200
include = [{ diagnosis = "I10" }]
exclude = [{ diagnosis = "C34", start_day = -700 }]
censor = [{ diagnosis = "N18" }]
covariates.asthma = { diagnosis = "J45" }
outcomes.stroke = ["I63"]
outcomes.death = true

[effects.diabetes]
exposed = "diabetes"
match_ratio = 3
"""
CUT, END = 1800, 3652


def day(number):
    return date(2000, 1, 1) + timedelta(int(number))


def person(name, rng, since=0):
    """One or two periods of coverage. Days are multiples of 50, so that many things happen on an index day."""
    edges = sorted(rng.choice(range(since, END, 50), 4, replace=False))
    periods = [[(since, END)], [(since, edges[3])], [(edges[0], edges[1]), (edges[2], END)]][rng.integers(3)]
    covered = [d for first, last in periods for d in range(first, last + 1, 50)]
    chances = {"E11": 0.35, "I10": 0.8, "C34": 0.3, "N18": 0.2, "J45": 0.3, "I63": 0.4, "Z00": 1}
    return {
        "id": name,
        "stratum": (rng.choice(["F", "M"]), 1950 + rng.integers(3)),
        "month": 1 + rng.integers(12),
        "periods": periods,
        "death": periods[-1][1] if periods[-1][1] < END and rng.random() < 0.7 else None,
        "records": {code: rng.choice(covered) for code, chance in chances.items() if rng.random() < chance},
    }


def built(folder, people):
    persons = [
        {"person_id": p["id"], "sex": p["stratum"][0], "birth_date": date(p["stratum"][1], p["month"], 1)}
        | {"death_date": p["death"] and day(p["death"])}
        for p in people
    ]
    coverage = [
        {"person_id": p["id"], "observed_from": day(first), "observed_to": day(last)}
        for p in people
        for first, last in p["periods"]
    ]
    diagnoses = [{"person_id": p["id"], "code": c, "date": day(d)} for p in people for c, d in p["records"].items()]
    return build(folder, STUDY, persons=persons, coverage=coverage, diagnoses=diagnoses)


def sets_of(con):
    query = """
        SELECT e.person_id, e.index_date - DATE '2000-01-01', list(c.person_id ORDER BY c.person_id)
        FROM effects.members e JOIN effects.members c USING (set_id, index_date)
        WHERE e.arm = 'exposed' AND c.arm = 'comparator' GROUP BY ALL"""
    return {(name, index): others for name, index, others in con.execute(query).fetchall()}


def eligible(p, index):
    on = p["records"]
    return (
        any(first + 200 <= index <= last for first, last in p["periods"])
        and p["death"] != index
        and on.get("E11", END + 1) > index
        and day(index) >= date(p["stratum"][1] + 52, p["month"], 1)
        and on.get("I10", END + 1) <= index
        and not index - 700 <= on.get("C34", END + 1) <= index
    )


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    rng = np.random.default_rng(1)
    people = {f"p{n}": person(f"p{n}", rng) for n in range(900)}
    return people, built(tmp_path_factory.mktemp("sampling"), people.values())


def test_comparators_are_alive_covered_unexposed_and_eligible_and_sets_are_as_full_as_can_be(world):
    people, con = world
    sets = sets_of(con)
    entries = con.execute("SELECT person_id, index_date - DATE '2000-01-01' FROM cohorts.members").fetchall()
    assert len(sets) > 50
    for name, index in entries:
        pool = {p["id"] for p in people.values() if p["stratum"] == people[name]["stratum"] and eligible(p, index)}
        drawn = sets.get((name, index), [])
        assert set(drawn) <= pool and len(set(drawn)) == len(drawn) == min(3, len(pool))


def test_both_arms_are_followed_by_the_cohorts_rules_until_a_comparator_is_exposed(world):
    people, con = world
    query = """SELECT entry_key, person_id, arm, index_date - DATE '2000-01-01',
        max(person_id) FILTER (arm = 'exposed') OVER (PARTITION BY set_id) FROM effects.members"""
    expected = {}
    for key, name, arm, index, exposed in con.execute(query).fetchall():
        p, on = people[name], people[name]["records"]
        ends = [last for first, last in p["periods"] if first <= index <= last]
        ends += [on[code] for code in ("N18", "E11") if on.get(code, 0) > index]
        if all(people[one]["records"].get("I63", END + 1) > index for one in (name, exposed)):
            status = (
                "event" if on.get("I63", END + 1) <= min(ends) else "death" if p["death"] == min(ends) else "censored"
            )
            expected[key] = (arm, min(*ends, on.get("I63", END)) - index, status)
    found = con.execute("SELECT entry_key, arm, days, status FROM effects.outcomes WHERE outcome = 'stroke'").fetchall()
    assert {key: tuple(rest) for key, *rest in found} == expected


def test_comparators_have_attrition_and_table_1(world):
    people, con = world
    drawn = [(name, index) for (_, index), others in sets_of(con).items() for name in others]
    steps = con.execute("SELECT rule, entries FROM effects.attrition WHERE arm = 'comparator' ORDER BY step").fetchall()
    assert steps[-1][1] == len(drawn) and "Not yet exposed" in dict(steps)
    query = "SELECT entries FROM effects.table1 WHERE arm = 'comparator' AND characteristic = ? AND level = ?"
    asthma = sum(people[name]["records"].get("J45", END + 1) <= index for name, index in drawn)
    assert con.execute(query, ["asthma", "yes"]).fetchall() == [(asthma,)]
    assert con.execute(query, ["Condition", "Chronic pulmonary disease"]).fetchall()[0][0] in range(1, asthma + 1)


def test_nothing_dated_later_changes_who_is_drawn(world, tmp_path):
    """After one day everybody gets another life, and newcomers arrive whose ids sort first."""
    people, con = world
    rng, changed = np.random.default_rng(9), []
    for p in people.values():
        if p["death"] is None or p["death"] > CUT:
            later = person("", rng, CUT + 50)
            periods = [(first, min(last, CUT + 49)) for first, last in p["periods"] if first <= CUT]
            records = later["records"] | {code: d for code, d in p["records"].items() if d <= CUT}
            p = p | {"periods": periods + later["periods"], "death": later["death"], "records": records}
        changed.append(p)
    after = sets_of(built(tmp_path, changed + [person(f"a{n}", rng, CUT + 50) for n in range(200)]))
    early = {key: others for key, others in sets_of(con).items() if key[1] <= CUT}
    assert len(early) > 10 and early == {key: others for key, others in after.items() if key[1] <= CUT}
