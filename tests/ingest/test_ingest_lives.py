"""Deaths, migrations and periods of coverage."""

import random
from datetime import date, timedelta

from ingesting import ingest, rows, rules

SPAN = "data_start = 2010-01-01\ndata_end = 2019-12-31\n"
DIAGNOSES = "person_id,date,code\na,2011-01-01,I50\n"
PERIODS = "SELECT person_id, observed_from, observed_to, followed_to FROM core.coverage"


def test_periods_are_merged_clipped_and_accounted_for(tmp_path):
    files = {
        "diagnoses.csv": DIAGNOSES + "a,2014-06-01,J44\n",
        "persons.csv": "person_id,death_date\na,\nb,2015-01-01\nc,\nd,\n",
        "coverage.csv": "person_id,observed_from,observed_to\na,2005-01-01,2011-12-31\na,2012-01-01,2013-06-30\n"
        "a,2012-02-01,2012-03-01\na,2016-01-01,\nb,2011-01-01,9999-12-31\nb,2013-01-01,2012-01-01\nd,2011-01-01,\n",
        "out.txt": "d\n",
    }
    con = ingest(tmp_path, SPAN + 'deaths_end = 2020-12-31\nopt_out = "data/out.txt"', files)
    assert rows(con, PERIODS) == [
        ("a", "2010-01-01", "2013-06-30", "2013-06-30"),
        ("a", "2016-01-01", "2019-12-31", "2020-12-31"),
        ("b", "2011-01-01", "2015-01-01", "2015-01-01"),
    ]
    assert rows(con, "SELECT person_id, observed_from, observed_to FROM core.persons") == [
        ("a", "2010-01-01", "2019-12-31"),
        ("b", "2011-01-01", "2015-01-01"),
        ("c", None, None),
    ]
    assert rules(con, "coverage") == {"ends before it starts": 1, "opted out": 1}
    assert rows(con, "SELECT rows FROM quality.outside_coverage WHERE source = 'diagnoses'") == [(1,)]


def test_covered_days_are_those_of_a_day_by_day_count(tmp_path):
    rng, first = random.Random(1), date(2010, 1, 1)
    tables = {"persons": ["person_id"], "deaths": ["person_id,death_date"], "migrations": ["person_id,date,direction"]}
    tables["coverage"] = ["person_id,observed_from,observed_to"]
    expected = set()

    def day(number):
        return first + timedelta(number)

    for person in ["a", *map(str, range(200))]:
        periods = [sorted(rng.choices(range(-5, 45), k=2)) for _ in range(rng.randrange(4))]
        moves = [(when, rng.choice(["in", "out"])) for when in sorted(rng.sample(range(-5, 45), rng.randrange(4)))]
        death = rng.choice([99, rng.randrange(40)])
        tables["persons"].append(person)
        tables["deaths"].append(f"{person},{day(death)}")
        tables["coverage"] += [f"{person},{day(start)},{day(end)}" for start, end in periods]
        tables["migrations"] += [f"{person},{day(when)},{way}" for when, way in moves]
        here = not moves or moves[0][1] == "out"
        for number in range(-5, min(death, 40) + 1):
            here |= (number, "in") in moves
            if here and number >= 0 and any(start <= number <= end for start, end in periods):
                expected.add((person, day(number)))
            here &= (number, "out") not in moves
    files = {f"{name}.csv": "\n".join(lines) for name, lines in tables.items()}
    files["diagnoses.csv"] = "person_id,date,code\na,2009-01-01,I50\n"
    con = ingest(tmp_path, f"data_start = {first}\ndata_end = {day(40)}", files)
    periods = con.execute(PERIODS).fetchall()
    days = [(person, start + timedelta(n)) for person, start, end, _ in periods for n in range((end - start).days + 1)]
    assert sorted(days) == sorted(expected)
    assert not any((person, end + timedelta(1)) in expected for person, _, end, _ in periods)


def test_supply_flags_and_further_columns_are_kept(tmp_path):
    files = {
        "diagnoses.csv": "person_id,date,DX1,DX2,POA2,POA1\na,2011-01-01,I50,N17,N,Y\na,2012-01-01,J44,,,U\n",
        "drugs.csv": "person_id,date,atc,days_supply,dose\na,2011-01-01,C03CA01,30,40 mg\n",
        "labs.csv": "person_id,date,test,value,stay_id\na,2011-01-01,K,4.1,007\n",
    }
    con = ingest(tmp_path, '[source.diagnoses]\ncolumns = { code = "DX?", present_on_admission = "POA?" }', files)
    flags = rows(con, "SELECT code, present_on_admission FROM core.diagnoses")
    assert flags == [("I50", True), ("J44", None), ("N17", False)]
    assert rows(con, "SELECT atc, days_supply, dose FROM core.drugs") == [("C03CA01", 30, "40 mg")]
    assert rows(con, "SELECT value, stay_id FROM core.labs") == [(4.1, "007")]
