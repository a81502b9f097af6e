"""The features, against a plain Python oracle, and against any use of what came later."""

import random
import statistics
from collections import Counter, defaultdict
from datetime import date, timedelta

import pytest

import comorbase
from comorbase.errors import UserError
from support import build

STUDY = """
max_shrink = 1
[risk]
start = 2014-01-01
min_events = 1000
columns = ["income", "school"]
stay_columns = ["ward"]
labs = 3
drugs = 3
[source]
path = "data"
data_start = 2005-01-01
data_end = 2019-12-31
check_gaps = false
"""
ENDS = [date(2015 + quarter // 4, quarter % 4 * 3 + 1, 1) for quarter in range(8)]
# The other categories, and Elixhauser's heart failure, would repeat a list.
CONDITIONS = {
    "E119": ["charlson.diabetes_uncomplicated"],
    "I500": ["charlson.congestive_heart_failure"],
    "E669": ["elixhauser.obesity"],
    "F329": ["elixhauser.depression"],
    "E109": ["charlson.diabetes_uncomplicated", "E10"],
    "O244": ["O24"],
    "E282": ["E28"],
}
SERIES = [("HbA1c", "%"), ("HbA1c", "mmol/mol"), ("'; drop <b>", "")]
PERSONS = [
    {
        "person_id": f"{n:03}",
        "sex": ["F", "M", ""][n % 3],
        "birth_date": date(1950, 1, 1) + timedelta(days=45 * n),
        "income": "" if n % 7 == 0 else n * 1.5,
        "school": "long" if n % 2 else "short",
    }
    for n in range(150)
]


def records(seed, series=SERIES, drugs=("A10BA02", "A10BB01", "C10AA01", "C10AA05")):
    """Random records, a third of them within a day of a window's edge."""
    draw = random.Random(seed)

    def day():
        edge = draw.choice(ENDS)
        edge = edge.replace(year=edge.year - draw.choice([0, 0, 1, 5])) + timedelta(days=draw.randint(-1, 1))
        return edge if draw.random() < 1 / 3 else date(2009, 1, 1) + timedelta(days=draw.randrange(3600))

    tables = defaultdict(list)
    for person in (row["person_id"] for row in PERSONS):
        for end in {day() for _ in range(12)}:
            stay = {"person_id": person, "stay_id": f"{seed}-{person}-{end}"}
            start, kind = end - timedelta(days=draw.randrange(20)), draw.choice(["in", "out"])
            tables["stays"].append(
                stay | {"start_date": start, "end_date": end, "kind": kind, "ward": draw.choice("xy")}
            )
            tables["diagnoses"].append(stay | {"code": draw.choices(list(CONDITIONS), [9, 3, 3, 3, 1, 1, 1])[0]})
        for _ in range(30):
            test, unit = draw.choice(series)
            value = round(draw.uniform(-5, 90), 2)
            tables["labs"].append({"person_id": person, "date": day(), "test": test, "unit": unit, "value": value})
            tables["drugs"].append({"person_id": person, "date": day(), "atc": draw.choice(drugs)})
    return tables


def dated(row):
    return row.get("date") or row.get("end_date") or date.fromisoformat(row["stay_id"][-10:])


def expected(tables, person, end):
    """One instance's features by (name, detail, measure), leaving out the absent ones."""
    start, born = end.replace(year=end.year - 1), person["birth_date"]
    stays, drugs, labs = ([r for r in tables[name] if start <= dated(r) < end] for name in ("stays", "drugs", "labs"))
    found = {(None, None, "age"): end.year - born.year - ((end.month, end.day) < (born.month, born.day))}
    found[None, None, "female"] = {"F": 1, "M": 0}.get(person["sex"])
    found["income", None, "value"] = None if person["income"] == "" else person["income"]
    found["school", person["school"], "value"] = 1
    for row in tables["diagnoses"]:
        for name in CONDITIONS[row["code"]] if end.replace(year=end.year - 5) <= dated(row) < end else []:
            found[name, None if "." in name else "category", "present"] = 1
            if name.startswith("charlson"):
                found["charlson", None, "present"] = 1
    found |= Counter((row["atc"][:5], None, "purchases") for row in drugs)
    found |= Counter((kind, None, "stays") for row in stays for kind in (None, row["kind"]))
    if stays:
        found[None, None, "nights"] = sum((row["end_date"] - row["start_date"]).days for row in stays)
        found[None, None, "days_since"] = (end - max(map(dated, stays))).days
        found["stay.ward", max(stays, key=dated)["ward"], "value"] = 1
    for series in SERIES:
        points = [((r["date"] - end).days / 365.25, r["value"]) for r in labs if (r["test"], r["unit"]) == series]
        if points:
            years, values = zip(*points, strict=True)
            found[*series, "count"], found[*series, "level"] = len(points), statistics.mean(values)
            found[*series, "trend"] = statistics.linear_regression(years, values).slope if len(set(years)) > 1 else None
    return {key: value for key, value in found.items() if value is not None}


def features(con):
    found = defaultdict(dict)
    query = "SELECT person_id, observation_end, name, detail, measure, value FROM risk.features JOIN risk.feature_list"
    for person, end, *key, value in con.execute(f"{query} USING (feature)").fetchall():
        found[person, end][tuple(key)] = value
    return found


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder, tables = tmp_path_factory.mktemp("features"), records(0)
    return folder, tables, features(build(folder, STUDY, persons=PERSONS, **tables))


def test_features_equal_the_oracles(original):
    _, tables, found = original
    assert len(found) > 800
    for person in PERSONS:
        own = {name: [row for row in rows if row["person_id"] == person["person_id"]] for name, rows in tables.items()}
        for end in ENDS:
            if values := found.get((person["person_id"], end)):
                ours = {key: value for key, value in values.items() if key[2] != "years"}
                assert ours == pytest.approx(expected(own, person, end), rel=1e-4, abs=1e-3)


@pytest.mark.parametrize(("seed", "replaced"), [(1, False), (2, True)])
def test_nothing_on_or_after_the_observations_end_changes_a_feature(original, tmp_path, seed, replaced):
    """Each person gets a cut. What follows is deleted, or replaced by records of labs and drugs that would win."""
    _, tables, before = original
    draw = random.Random(seed)
    cuts = {person["person_id"]: draw.choice(ENDS) for person in PERSONS}
    later = records(seed, [("new", "")], ["N02BE01", "A10BJ02"]) if replaced else defaultdict(list)
    changed = {
        name: [row for row in rows if dated(row) < cuts[row["person_id"]]]
        + [row for row in later[name] if dated(row) >= cuts[row["person_id"]]]
        for name, rows in tables.items()
    }
    for rows in changed.values():
        draw.shuffle(rows)
    after = features(build(tmp_path, STUDY, persons=PERSONS, **changed))

    def known(found):
        return {(person, end): values for (person, end), values in found.items() if end <= cuts[person]}

    assert len(known(before)) > 400
    assert known(after) == known(before)
    assert after != before


def test_the_characteristics_are_those_of_each_persons_first_instance(original):
    con = comorbase.connect(original[0], functions=False)
    first = con.execute("SELECT person_id, min(observation_end) FROM risk.instances WHERE split = 'train' GROUP BY 1")
    persons = [original[2][key] for key in first.fetchall()]
    query = "FROM risk.characteristics JOIN risk.feature_list USING (feature) WHERE split = 'train'"
    table = con.execute(query).df().astype(object)
    assert len(table) > 30
    for row in table.where(table.notna(), None).itertuples():
        values = [own.get((row.name, row.detail, row.measure), row.absent) for own in persons]
        values = [value for value in values if value is not None]
        assert row.persons == len(persons)
        if row.is_flag:
            assert row.holders == sum(values)
        else:
            assert (row.mean, row.sd) == pytest.approx((statistics.mean(values), statistics.stdev(values)), rel=1e-4)


def test_each_of_many_conditions_has_its_own_flag(tmp_path):
    codes = [f"{letter}{number}" for letter in "LQ" for number in range(10, 80)]
    draw = random.Random(3)
    held = {person["person_id"]: set(draw.sample(codes, 20)) for person in PERSONS}
    rows = [{"person_id": p, "code": code, "date": "2013-05-01"} for p in held for code in sorted(held[p])]
    rows += [{"person_id": p, "code": "E119", "date": f"2013-0{month}-01"} for p in held for month in (1, 2, 3)]
    study = STUDY.replace('stay_columns = ["ward"]', f"conditions = {codes}").replace("labs = 3\ndrugs = 3\n", "")
    found = features(build(tmp_path, study, persons=PERSONS, diagnoses=rows))
    assert {person for person, _ in found} == held.keys()
    for (person, _), values in found.items():
        assert {name for name, _, _ in values if name in codes} == held[person]


def test_a_split_by_time_keeps_persons_and_periods_apart(original):
    folder = original[0]
    query = "SELECT split, min(observation_end), max(observation_end), list(DISTINCT person_id) FROM risk.instances"
    con = build(folder, STUDY.replace("[risk]", "[risk]\ntest_from = 2016-04-01\nbuffer_months = 6"))
    test, train, validation = con.execute(f"{query} GROUP BY 1 ORDER BY 1").fetchall()
    assert test[1] == date(2016, 4, 1) and train[2] == validation[2] == date(2015, 7, 1)
    labelled = con.execute("SELECT max(target_end) FROM risk.instances WHERE split <> 'test'").fetchall()
    assert labelled == [(date(2016, 4, 1),)]
    persons = test[3] + train[3] + validation[3]
    assert len(persons) == len(set(persons))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"income"', '"incom"', 'Did you mean "income"'),
        ('"income"', '"death_date"', "give the outcome away"),
        ("labs = 3", 'labs = ["HbA1x"]', 'Did you mean "HbA1c"'),
        ("drugs = 3", 'drugs = ["Z99"]', "no drug in the data"),
        ("drugs = 3", 'fairness = ["nope"]', "no such column"),
    ],
)
def test_names_that_the_data_lack_are_refused(original, old, new, message):
    study = original[0] / "mistaken.toml"
    study.write_text(STUDY.replace(old, new))
    with pytest.raises(UserError, match=message):
        comorbase.refresh(study, quiet=True)
