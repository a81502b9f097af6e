"""After a delivery only the persons whom it touches are stored anew, and the result is that of a full rebuild."""

import random
import shutil
from datetime import date, timedelta

import duckdb
import pandas as pd
import pytest

import comorbase
from comorbase.engine import head_start
from comorbase.ingest import amend
from comorbase.readers import files
from support import write_study, write_table

CODES = ["E11.9", "I50", "I10", "J45", "N18.3", "F32", "K74", "M17"]
ODD_CODES = ["", "??", "E11.9 I10", "A00.1", "Z99", "C50.9"]
LAYOUTS = {
    "linked": ("", "persons stays diagnoses procedures labs drugs", ()),
    "by stay alone": ("", "persons stays diagnoses", ("person_id", "date")),
    "numbered, in Parquet": ("", "persons stays diagnoses procedures", ("date",)),
    "stays from diagnoses": ("", "persons diagnoses procedures", ()),
    "a stay a day": ("", "diagnoses labs", ("stay_id",)),
    "events within stays": ("", "persons stays diagnoses", ("stay_id",)),
    "episodes": ("stays.episodes = true", "persons stays diagnoses", ("date",)),
}
"""Further settings, the tables, and the columns that diagnoses lack."""


class Registry:
    """Rows of which about one in a hundred has a fault, and some of those depend on another person's rows."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.tables = {name: [] for name in LAYOUTS["linked"][1].split()}
        self.stay_ids = iter(range(95, 10**6))
        self.odd = 0.004
        for number in range(400):
            self.add_person(f"p{number * 7}")

    def rarely(self):
        return self.rng.random() < self.odd

    def day(self):
        return date(2010, 1, 1) + timedelta(self.rng.randrange(1500))

    def any(self, table):
        return self.rng.choice(self.tables[table])

    def add_person(self, person):
        death = self.day() if self.rarely() else None
        self.tables["persons"].append({"person_id": person, "birth_date": date(1950, 1, 1), "death_date": death})
        for _ in range(self.rng.randrange(1, 4)):
            self.add_stay(person)

    def add_stay(self, person):
        start = self.day()
        stay = {"stay_id": next(self.stay_ids), "person_id": person, "start_date": start, "ward": "a"}
        stay["end_date"] = date(9999, 12, 31) if self.rarely() else start + timedelta(self.rng.randrange(3))
        self.tables["stays"].append(stay)
        for _ in range(2):
            self.add_events(stay)

    def add_events(self, stay):
        row = {"person_id": stay["person_id"], "stay_id": stay["stay_id"], "date": stay["start_date"]}
        for column, odd in ("person_id", None), ("person_id", "p1"), ("stay_id", row["stay_id"] + 9):
            row |= {column: odd} if self.rarely() else {}
        role = self.rng.choice(["primary", "secondary"])
        code = self.rng.choice(ODD_CODES if self.rarely() else CODES)
        self.tables["diagnoses"].append(row | {"code": code, "role": role})
        self.tables["procedures"].append(row | {"code": "KFN"})
        own = {"person_id": row["person_id"], "date": "2011-03" if self.rarely() else row["date"]}
        self.tables["labs"].append(own | {"test": "Hb", "value": "high" if self.rarely() else "7"})
        self.tables["drugs"].append(own | {"atc": "A10BA02", "prescriber": "x"})

    def change(self):
        rng, self.odd = self.rng, 0.1
        self.add_person(f"p{rng.randrange(400) * 7 + rng.randrange(1, 7)}")
        self.add_stay(self.any("persons")["person_id"])
        self.add_events(self.any("stays"))
        self.any("persons")["death_date"] = self.day()
        self.any("stays")["person_id"] = self.any("persons")["person_id"]
        self.any("stays")["start_date"] -= timedelta(400)
        self.tables["stays"].append(self.any("stays") | {"ward": rng.choice("ab")})
        self.any("diagnoses")["code"] = f"B{rng.randrange(15, 20)}"
        for table in ("stays", "diagnoses", "labs"):
            self.tables[table].remove(self.any(table))

    def write(self, folder, layout):
        settings, tables, lacking = LAYOUTS[layout]
        study = write_study(folder, f'[source]\npath = "data"\nmax_rejects = 1\n{settings}')
        for table in tables.split():
            rows = pd.DataFrame(self.tables[table]).drop(columns=list(lacking) * (table == "diagnoses"))
            if "Parquet" in layout:
                (folder / "data").mkdir(exist_ok=True)
                rows.to_parquet(folder / "data" / f"{table}.parquet")
            else:
                write_table(folder / "data" / f"{table}.csv", rows)
        return study


@pytest.fixture
def touched(monkeypatch):
    """How many persons each ingest stored anew; None for all."""
    counts, real = [], amend.Amendment.store_codes

    def counting(self, codes):
        counts.append(self.ctx.rows(f"SELECT count(*) FROM {self.touched}")[0][0] if self.touched else None)
        real(self, codes)

    monkeypatch.setattr(amend.Amendment, "store_codes", counting)
    return counts


def refresh(folder):
    comorbase.refresh(folder, quiet=True, allow_shrink=True)


def stored(folder):
    """Every table, with its keys."""
    with duckdb.connect(folder / "warehouse.duckdb", read_only=True) as con:
        names = con.execute("SELECT schema_name || '.' || table_name FROM duckdb_tables() WHERE schema_name <> 'meta'")
        tables = {name: con.execute(f"FROM {name} ORDER BY ALL").fetchall() for (name,) in names.fetchall()}
        return tables | {"notes": con.execute("FROM meta.notes ORDER BY ALL").fetchall()}


def assert_as_rebuilt(folder):
    fresh = folder.with_name("fresh")
    shutil.rmtree(fresh, ignore_errors=True)
    refresh(shutil.copytree(folder, fresh, ignore=shutil.ignore_patterns("*warehouse*")))
    ours, theirs = stored(folder), stored(fresh)
    assert [name for name in ours | theirs if ours.get(name) != theirs.get(name)] == []


@pytest.mark.parametrize(("seed", "layout"), list(enumerate(LAYOUTS)))
def test_a_changed_source_gives_what_a_rebuild_gives(tmp_path, monkeypatch, touched, seed, layout):
    monkeypatch.setattr(amend, "LOT_MASK", 2**11 - 1)  # so that persons share lots
    monkeypatch.setattr(amend, "MOST_DEAD", 0.9)
    monkeypatch.setattr(files, "LARGE_PARQUET", 0)
    folder, registry = tmp_path / "study", Registry(seed)
    refresh(registry.write(folder, layout))
    for _ in range(2):
        registry.change()
        refresh(registry.write(folder, layout))
    assert touched[0] is None and 0 < touched[1] < 200
    assert_as_rebuilt(folder)


def delivery(folder, name, stays):
    """Each stay is its id, its person and its code."""
    write_table(
        folder / "data" / name / "stays.csv",
        [{"stay_id": stay, "person_id": person, "start_date": "2015-01-05"} for stay, person, _ in stays],
    )
    write_table(folder / "data" / name / "diagnoses.csv", [{"stay_id": stay, "code": code} for stay, _, code in stays])


@pytest.fixture
def delivered(tmp_path, monkeypatch):
    monkeypatch.setattr(head_start, "MOST_FREE", 1)  # a tiny file is mostly its catalogue, which is written again
    folder = tmp_path / "study"
    source = 'path = "data"\ndeliveries = "replace"\nstays.path = "*/stays.csv"\ndiagnoses.path = "*/diagnoses.csv"'
    write_study(folder, f'[cohorts.diabetes]\nentry = "E11"\n[source]\n{source}\ndata_end = 2016-01-01\n')
    delivery(folder, "1", [(f"s{n}", f"person{n}", CODES[n % 8]) for n in range(100)])
    refresh(folder)
    return folder


def test_deliveries_are_added_replaced_and_withdrawn(delivered, touched):
    first = stored(delivered)
    delivery(delivered, "2", [("s100", "person3", "E11"), ("s0", "person0", "I10")])
    refresh(delivered)
    delivery(delivered, "2", [("s100", "person4", "A15"), ("s0", "person0", "I10")])
    study = delivered / "study.toml"
    study.write_text(study.read_text().replace("2016-01-01", "2016-02-01"))
    refresh(delivered)
    assert_as_rebuilt(delivered)
    shutil.rmtree(delivered / "data" / "2")
    study.write_text(study.read_text().replace("2016-02-01", "2016-01-01"))
    refresh(delivered)
    assert touched == [2, 2, None, 2]  # the third is the rebuild
    assert stored(delivered) == first


def test_no_byte_stays_of_a_person_who_leaves_the_source(delivered, touched):
    delivery(delivered, "2", [("s100", "Qx7Zleaves9Wk", "E11")])
    refresh(delivered)
    shutil.rmtree(delivered / "data" / "2")
    refresh(delivered)
    assert touched == [1, None]
    assert not [path for path in delivered.rglob("*") if path.is_file() and b"leaves9" in path.read_bytes()]


def test_the_file_stops_growing_and_a_large_delivery_is_stored_whole(delivered, touched):
    sizes = []
    for code, persons in zip(CODES, (10, 10, 10, 40), strict=False):
        delivery(delivered, "2", [(f"s{n}", f"person{n}", f"{code} C50") for n in range(persons)])
        refresh(delivered)
        sizes.append((delivered / "warehouse.duckdb").stat().st_size)
    assert touched == [10, 10, 10, None] and max(sizes) < 1.5 * sizes[0]
