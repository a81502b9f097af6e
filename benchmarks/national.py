"""A nation's registry through ingest, cohorts, indices and phenotypes, at three sizes and under a memory limit."""

import json
import shutil
from pathlib import Path

from benchmarks.harness import Bench
from comorbase.demo import write_registry, write_study


def run(bench: Bench) -> None:
    sizes = (90_000, 900_000, 9_000_000) if bench.large else (90_000,)
    for persons in sizes:
        folder = bench.folder / f"national_{persons}"
        if not (folder / "truth").exists():
            write_registry(folder, persons, labs=False, drugs=False)
        for limit in ("", "4GB") if persons == sizes[-1] else ("",):
            _refresh(bench, folder, persons, limit)


def _refresh(bench: Bench, folder: Path, persons: int, limit: str) -> None:
    for old in ("warehouse.duckdb", "study.toml"):
        (folder / old).unlink(missing_ok=True)
    shutil.rmtree(folder / ".warehouse.duckdb.work", ignore_errors=True)
    study = write_study(folder, quick=False, sections=["phenotypes"])
    top = f'memory_limit = "{limit}"\n' if limit else ""
    study.write_text(top + study.read_text(encoding="utf-8") + COHORT, encoding="utf-8")
    size = f"{persons:,} persons" + (f", limit {limit}" if limit else "")
    timing = bench.command("refresh", study, "--json")
    bench.report("refresh", size, timing, via="command")
    slowest = sorted(json.loads(timing.result)["ran"].items(), key=lambda step: -step[1])[:8]
    bench.note("  " + ", ".join(f"{step} {seconds:.0f} s" for step, seconds in slowest))
    bench.note(f"  the warehouse takes {(folder / 'warehouse.duckdb').stat().st_size / 1e6:,.0f} MB")
    bench.report("refresh with nothing to do", size, bench.command("refresh", study, repeat=3), via="command")


COHORT = """
[cohorts.heart_failure]
entry = { diagnosis = "heart_failure" }
min_age = 18
prior_coverage_days = 1826
outcomes.death = true
outcomes.readmission = { readmission = true, max_days = 30 }
"""
