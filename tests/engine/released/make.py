"""Make the archive of a released warehouse, which test_released.py opens with today's code.

    PYTHONPATH=CHECKOUT/python python tests/engine/released/make.py CHECKOUT

CHECKOUT is a checkout of the release. An archive is made once for each release and never again: it stands for the files
that users have. It holds a synthetic registry, its study, the warehouse after two refreshes with a user's own objects,
and what the release's `predict` and `export` gave for it.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

import duckdb

import comorbase
from comorbase.demo import write_registry
from comorbase.report.export import export

STUDY = """\
# A synthetic registry, too small for findings.
seed = 1

[source]
path = "data"
data_start = 1997-01-01
data_end = 2020-12-31
opt_out = "opt_out.csv"

[codes]
failing_heart = {{ file = "heart.csv" }}

[cohorts.heart_failure]
entry = {{ diagnosis = "failing_heart" }}
covariates.atrial_fibrillation = {{ diagnosis = "I48" }}
outcomes.death = true

[cohorts.asthma]
entry = {{ diagnosis = "J45" }}

[phenotypes]
washout_start = 2008-01-01
feature_start = 2009-01-01
target_start = 2014-01-01
target_end = 2019-01-01
max_order = 2
model_order = 2
min_support = 12
max_targets = 40
min_target_persons = 2
trials = 2
resolution = {resolution}
stability_seeds = 1
stability_resamples = 1
synergy_min_persons = 3
synergy_min_decibans = 1
match_on = ["sex"]
match_age_years = 10
match_controls = 2
pair_categories = 15

[subgroups]
index_codes = ["J45"]
min_persons = 40
washout_months = 0
max_classes = {classes}
starts = 2
training_steps = 100
resamples = 6
permutations = 1000
consensus_alpha = 0.01
shuffles = 3
lab_min_persons = 9

[risk]
cohort = "asthma"
start = 2014-01-01
population = "all"
instances = 2
buffer_months = 0
target_months = 36
step_months = 1
columns = ["education"]
stages = ["demographics", "full"]
min_events = 3
trials = 2
restarts = 1
resamples = 100
outcomes.hypertension = ["I10"]

[export.views."paper.sexes"]
keys = ["sex"]
counts = ["persons"]
"""
FILES = {
    "heart.csv": "code\nI50\nI11.0\n",
    "views/paper.sexes.sql": "-- Persons by sex.\nSELECT sex, count(*) AS persons FROM core.persons GROUP BY sex\n",
    "views/women.sql": "-- Women in a cohort.\n-- stored\nSELECT person_id FROM cohorts.members WHERE sex = 'F'\n",
}
BY_HAND = """
    CREATE SCHEMA mine;
    CREATE TYPE mine.verdict AS ENUM ('confirmed', 'doubtful');
    CREATE SEQUENCE mine.numbers;
    CREATE TABLE mine.charts (number INTEGER PRIMARY KEY, person_id VARCHAR, verdict mine.verdict);
    COMMENT ON TABLE mine.charts IS 'Made-up verdicts.';
    INSERT INTO mine.charts
    SELECT nextval('mine.numbers'), person_id, 'confirmed' FROM (FROM cohorts.members ORDER BY person_id LIMIT 5);
    CREATE VIEW mine.confirmed AS SELECT person_id, index_date FROM cohorts.members JOIN mine.charts USING (person_id);
    CREATE MACRO mine.twice(x) AS 2 * x;
"""


def write_data(folder):
    """Labs and drugs of one year are enough, and a third of the size."""
    with tempfile.TemporaryDirectory() as whole:
        write_registry(whole, 1200, enrich="J45", share=0.6)
        (folder / "data").mkdir()
        for path in Path(whole, "data").iterdir():
            rows = duckdb.read_parquet(str(path))
            rows = rows.filter("year(date) = 2014") if path.stem in ("labs", "drugs") else rows
            rows.write_parquet(str(folder / "data" / path.name), compression="uncompressed")
    [(person,)] = duckdb.read_parquet(str(folder / "data" / "persons.parquet")).min("person_id").fetchall()
    for name, text in (FILES | {"opt_out.csv": f"person_id\n{person}\n"}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def build(folder):
    """The first refresh finds other clusters, so that the second's numbers are not those of a fresh build."""
    write_data(folder)
    (folder / "study.toml").write_text(STUDY.format(resolution=0.05, classes=2), encoding="utf-8")
    warehouse = comorbase.refresh(folder).warehouse
    with duckdb.connect(warehouse) as con:
        con.execute(BY_HAND)
    (folder / "study.toml").write_text(STUDY.format(resolution=2, classes=4), encoding="utf-8")
    comorbase.refresh(folder)
    (folder / "gave").mkdir()
    comorbase.predict(folder, "2015-01-01").to_csv(folder / "gave" / "predictions.csv", index=False)
    with tempfile.TemporaryDirectory() as tables:
        exported = sorted(path.name for path in export(tables, folder))
    with comorbase.connect(folder) as con:
        names = con.execute("SELECT name FROM meta.views WHERE kind <> 'macro' ORDER BY name").fetchall()
        rows = {name: con.execute(f"SELECT count(*) FROM {name}").fetchall()[0][0] for (name,) in names}
    (folder / "gave" / "facts.json").write_text(json.dumps({"exported": exported, "rows": rows}), encoding="utf-8")


def anonymous(entry):
    blank = entry.replace(mtime=0, uid=0, gid=0, uname="", gname="", deep=False)
    return None if entry.name.startswith(".") else blank


def main(checkout):
    assert Path(comorbase.__file__).is_relative_to(checkout), f"{comorbase.__file__} is not the release's code"
    target = Path(__file__).with_name(f"{comorbase.__version__}.tar.xz")
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder))
        with tarfile.open(target, "x:xz", preset=9) as archive:
            for path in sorted(Path(folder).iterdir()):
                archive.add(path, path.name, filter=anonymous)
    print(f"{target.name}: {target.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
