"""A nation's registry: the first refresh, an edit, and the analyses of the whole population added one by one."""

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
    for name, section in ADDED.items():
        ran = _refresh(bench, study, f'memory_limit = "4GB"\n{text}{section}', f"adding {name}*", size)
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


def _bare_load(folder: Path) -> None:
    with duckdb.connect(folder / "bare.duckdb") as con:
        for file in (folder / "data").glob("*.parquet"):
            con.read_parquet(str(file)).create(file.stem)
    (folder / "bare.duckdb").unlink()
