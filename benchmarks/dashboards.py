"""How long each dashboard page takes, from the click on its link to its last chart, in Chromium without WebGL."""

import shutil
import sys
from functools import partial
from pathlib import Path

import duckdb

import comorbase

sys.path.append(str(Path(__file__).parents[1] / "tests" / "dashboards"))

LARGE = {
    "network": ("phenotypes_*_study", "SELECT count(*) FROM phenotypes.nodes", "features"),
    "subgroups": ("subgroups_*", "SELECT coalesce(max(persons), 0) FROM subgroups.diseases", "persons"),
    "risk": ("risk_run", "SELECT count(*) FROM risk.instances", "instances"),
}
"""The page, the folders that its subject's benchmark leaves, and how to size them."""
FEATURES, LINKS = 8216, 30_000
GROW = f"""
CREATE TEMP TABLE copies AS
SELECT (SELECT max(feature_key) FROM phenotypes.features) + row_number() OVER () AS new, * FROM (
    SELECT a.feature_key, a.feature || ' ' || b.item AS name
    FROM phenotypes.features AS a, phenotypes.items AS b WHERE a.size = 1 AND a.feature < b.item
    AND name NOT IN (SELECT feature FROM phenotypes.features)
    ORDER BY hash(name) LIMIT {FEATURES} - (SELECT count(*) FROM phenotypes.nodes)
);
INSERT INTO work.phenotype_model_features
SELECT known.* REPLACE (new AS feature_key, name AS feature, 2 AS size, 10 + hash(name) % 40 AS persons)
FROM work.phenotype_model_features AS known JOIN copies USING (feature_key);
INSERT INTO phenotypes.feature_items
SELECT new, name, item, category FROM copies, unnest(split(name, ' ')) AS _(item) JOIN phenotypes.items USING (item);
INSERT INTO phenotypes.clusters
SELECT clusters.* REPLACE (
    new AS feature_key, name AS feature,
    x + hash(new, 'x') % 1000 / 3000 - 1 / 6 AS x, y + hash(new, 'y') % 1000 / 3000 - 1 / 6 AS y
) FROM phenotypes.clusters JOIN copies USING (feature_key);
INSERT INTO work.phenotype_edges BY NAME
SELECT a.feature_key AS key_a, b.feature_key AS key_b, 1 + hash(key_b, key_a) % 20 AS weight
FROM phenotypes.clusters AS a JOIN phenotypes.clusters AS b ON a.cluster = b.cluster AND a.feature_key < b.feature_key
ORDER BY hash(key_a, key_b) LIMIT {LINKS} - (SELECT count(*) FROM work.phenotype_edges);
"""
"""Grows the demo's network to the size of a nation's, with made-up features and links."""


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
        pages(bench, browser, *grown(demo, bench.folder / "grown_network.duckdb"), ["network"])
        for name, (pattern, sql, unit) in LARGE.items():
            sizes = {file: size(file, sql) for file in bench.folder.glob(f"{pattern}/warehouse.duckdb")}
            if sizes:
                largest = max(sizes, key=sizes.get)
                pages(bench, browser, largest, f"{sizes[largest]:,} {unit}", [name])
            else:
                bench.note(f"No large {name} page: run that analysis's benchmark in the same folder first.")


def grown(demo, file):
    shutil.copy(demo / "warehouse.duckdb", file)
    with duckdb.connect(file) as con:
        con.execute(GROW)
    return file, f"the demo grown to {size(file, LARGE['network'][1]):,} features"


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
