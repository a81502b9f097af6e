"""A small registry for the tests of the engine."""

import random

import duckdb

import comorbase
from support import write_study

COHORTS = """
[cohorts.heart_failure]
entry = { diagnosis = ["I50"] }
"""
CODES = ["I50.0", "I10", "E11.9", "N18.3", "J45.9", "C34.1"]


def diagnoses(rows=200, seed=0):
    draw = random.Random(seed)
    return [
        {
            "person_id": f"p{draw.randrange(rows // 4)}",
            "code": draw.choice(CODES),
            "date": f"20{draw.randrange(10, 20)}-{draw.randrange(1, 13):02}-{draw.randrange(1, 29):02}",
        }
        for _ in range(rows)
    ]


def study(folder, text=COHORTS, rows=200, seed=0):
    return write_study(folder, text, diagnoses=diagnoses(rows, seed))


def refresh(folder, **options):
    return comorbase.refresh(folder, quiet=True, **options)


def add_views(folder, **files):
    (folder / "views").mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / "views" / f"{name}.sql").write_text(text, encoding="utf-8-sig")


def by_hand(folder, sql):
    with duckdb.connect(folder / "warehouse.duckdb") as con:
        return con.execute(sql).fetchall()


def contents(con):
    """A digest of the rows of every table and view, but for the record of runs."""
    names = con.execute("SELECT name FROM meta.views WHERE kind <> 'macro' AND name NOT LIKE 'meta.%'").fetchall()
    query = "SELECT count(*), sum(hash(hash(*COLUMNS(*)))) FROM {}"
    return {name: con.execute(query.format(name)).fetchall() for (name,) in names}
