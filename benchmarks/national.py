"""A nation's registry: the first refresh, an edit, deliveries, and each analysis of the whole population."""

import json
import shutil
from pathlib import Path

import duckdb

import comorbase
from benchmarks.harness import Bench, Timing
from comorbase.demo import write_registry, write_study

COHORT = """
[cohorts.heart_failure]
entry = { diagnosis = "heart_failure" }
min_age = 18
prior_coverage_days = 1826
outcomes.death = true
outcomes.readmission = { readmission = true, max_days = 30 }
"""
EFFECT = """
[cohorts.exposed]
entry = { diagnosis = "E11" }
index_start = 2005-01-01
index_end = 2014-01-01
prior_coverage_days = 730
outcomes.death = true
[effects.exposed]
exposed = "exposed"
scan = true
"""
ADDED = {"effect": EFFECT, "burden": "[burden]\n", "trajector": "[trajectories]\n"}
"""Each section, by what its steps' names hold."""


def run(bench: Bench) -> None:
    persons = 9_000_000 if bench.large else 90_000
    folder, size = bench.folder / f"national_{persons}", f"{persons:,} persons"
    if not (folder / "truth").exists():
        write_registry(folder, persons, labs=False, drugs=False)
    for file in list((folder / "data").glob("*.parquet")):  # a folder for each table, in which deliveries can join it
        file.with_suffix("").mkdir()
        file.rename(file.with_suffix("") / "0.parquet")
    for delivered in (folder / "data").glob("*/[!0].parquet"):
        delivered.unlink()
    for old in ("warehouse.duckdb", "study.toml"):
        (folder / old).unlink(missing_ok=True)
    shutil.rmtree(folder / ".warehouse.duckdb.work", ignore_errors=True)
    study = write_study(folder, quick=False, sections=["phenotypes"])
    text = study.read_text(encoding="utf-8") + COHORT

    ran = _refresh(bench, study, text, "first refresh", size)
    bare = bench.call(lambda: _bare_load(folder))
    bench.report("its ingest", size, Timing(ran["ingest.load"]), peer="DuckDB's bare load", theirs=bare)
    bench.note(f"  the warehouse takes {(folder / 'warehouse.duckdb').stat().st_size / 1e6:,.0f} MB")
    bench.report("refresh with nothing to do", size, bench.command("refresh", study, repeat=3), via="command")
    text = text.replace("min_age = 18", "min_age = 40")
    _refresh(bench, study, text, "one cohort rule changed", size)
    for number, whose in enumerate(("known", "new"), 1):
        _deliver(folder / "data", number, whose == "new")
        ran = _refresh(bench, study, text, f"1,000 more rows, of {whose} persons", size)
        bench.report("its ingest", size, Timing(ran["ingest.load"]), peer="DuckDB's bare load", theirs=bare)
    for name, section in ADDED.items():
        ran = _refresh(bench, study, text + section, f"adding {name}*", size)
        bench.note(f"  its own steps {sum(seconds for step, seconds in ran.items() if name in step):.0f} s")
        if section == EFFECT:
            with comorbase.connect(study, functions=False) as con:
                query = "SELECT entries_exposed, (SELECT count(*) FROM effects.scan) FROM effects.summary"
                bench.note("  {:,} exposed, {:,} categories".format(*con.execute(query).fetchall()[0]))


def _refresh(bench: Bench, study: Path, text: str, task: str, size: str) -> dict[str, float]:
    study.write_text(text, encoding="utf-8")
    timing = bench.command("refresh", study, "--json")
    bench.report(task, size, timing, via="command")
    ran: dict[str, float] = json.loads(timing.result)["ran"]
    slowest = sorted(ran.items(), key=lambda step: -step[1])[:8]
    bench.note("  " + ", ".join(f"{step} {seconds:.0f} s" for step, seconds in slowest))
    return ran


def _deliver(data: Path, number: int, new: bool) -> None:
    """250 stays with three diagnoses each. New persons' ids fall among the others', so every key after them moves."""
    with duckdb.connect() as con:
        living = con.read_parquet(str(data / "persons" / "0.parquet")).filter("death_date IS NULL")
        persons = living.order(f"hash(person_id, {number})").limit(250)
        persons = persons.select(f"* REPLACE (person_id || '{'x' * new}' AS person_id)")
        stays = persons.select(f"""
            {number * 10**9} + row_number() OVER (ORDER BY person_id) AS stay_id, person_id, observed_to AS start_date,
            observed_to AS end_date, 'outpatient' AS kind, false AS died""")
        coded = "unnest(['I10', 'E11.9', 'J45.9']) AS code, unnest(['primary', 'secondary', 'secondary']) AS role"
        tables = {"stays": stays, "diagnoses": stays.select(f"person_id, stay_id, {coded}")}
        for table, rows in (tables | {"persons": persons} if new else tables).items():
            rows.to_parquet(str(data / table / f"{number}.parquet"))


def _bare_load(folder: Path) -> None:
    with duckdb.connect(folder / "bare.duckdb") as con:
        for file in (folder / "data").glob("*/0.parquet"):
            con.read_parquet(str(file)).create(file.parent.name)
    (folder / "bare.duckdb").unlink()
