"""How long each dashboard page takes, from the click on its link to its last chart, in Chromium without WebGL."""

import sys
from functools import partial
from pathlib import Path

import comorbase

sys.path.append(str(Path(__file__).parents[1] / "tests" / "dashboards"))

LARGE = {
    "network": ("phenotypes_*_study", "SELECT count(*) FROM phenotypes.nodes", "features"),
    "subgroups": ("subgroups_*", "SELECT coalesce(max(persons), 0) FROM subgroups.diseases", "persons"),
    "risk": ("risk_run", "SELECT count(*) FROM risk.instances", "instances"),
}
"""The page, the folders that its subject's benchmark leaves, and how to size them."""


def run(bench):
    from browsing import CHROMIUM, PAGES, chromium

    if not CHROMIUM:
        bench.note("The dashboards were left out: Chromium is not on the PATH.")
        return
    demo = bench.folder / "demo"
    if not (demo / "warehouse.duckdb").exists():
        bench.command("demo", demo)
    with chromium() as browser:
        pages(bench, browser, demo, "the demo", PAGES[1:])
        for name, (pattern, sql, unit) in LARGE.items():
            sizes = {file: size(file, sql) for file in bench.folder.glob(f"{pattern}/warehouse.duckdb")}
            if sizes:
                largest = max(sizes, key=sizes.get)
                pages(bench, browser, largest, f"{sizes[largest]:,} {unit}", [name])
            else:
                bench.note(f"No large {name} page: run that analysis's benchmark in the same folder first.")


def size(warehouse, sql):
    with comorbase.connect(warehouse, functions=False) as con:
        return con.execute(sql).fetchall()[0][0]


def pages(bench, browser, study, label, names):
    """The first load fetches Streamlit and Plotly too. Every page is then drawn for the first time, with no cache."""
    from browsing import Visitor, served

    with served(study) as (address, _):
        visitor = Visitor(browser, address)
        bench.report("Dashboard, first load of the overview", label, bench.call(visitor.open), via="page")
        for name in names:
            bench.report(f"Dashboard, {name}", label, bench.call(partial(visitor.follow, name)), via="page")
            tabs, timings = visitor.tabs(), []
            while (timing := bench.call(partial(next, tabs, None))).result is not None:
                timings.append(timing)
            if timings[1:]:
                slowest = max(timings, key=lambda timing: timing.seconds)
                bench.report(f"Dashboard, {name}, slowest other tab ({slowest.result})", label, slowest, via="page")
        visitor.page.close()
