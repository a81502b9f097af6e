"""Rebuild warehouse.duckdb.example: the synthetic demo, cut down to the least on which every analysis runs."""

import shutil
import tempfile
from pathlib import Path

import comorbase
from comorbase.demo import write_registry

PATH = Path(__file__).parents[1] / "warehouse.duckdb.example"
PERSONS = 500
STUDY = """\
# A synthetic registry, too small for findings. It only shows the shape of each view.
[source]
path = "data"
data_start = 1997-01-01
data_end = 2020-12-31
labs.query = "FROM labs WHERE year(date) = 2014"
drugs.query = "FROM drugs WHERE year(date) = 2014"

[burden]
diseases = ["E11"]
age_bands = [0, 65]
first_year = 2018

[trajectories]
categories = 12
min_persons = 3

[cohorts.heart_failure]
entry = { diagnosis = "heart_failure" }
outcomes.death = true

[effects.heart_failure]
exposed = "heart_failure"
match_ratio = 2
scan = true
scan_min_events = 5

[phenotypes]
washout_start = 2008-01-01
feature_start = 2009-01-01
target_start = 2014-01-01
target_end = 2019-01-01
max_order = 2
model_order = 2
min_support = 12
max_targets = 30
min_target_persons = 2
trials = 3
stability_seeds = 2
stability_resamples = 2
pair_categories = 15

[subgroups]
index_codes = ["J45"]
min_persons = 40
cluster_unsupported = true
washout_months = 0
resamples = 10
lab_min_persons = 9

[risk]
start = 2014-01-01
population = "all"
instances = 4
stages = ["demographics", "full"]
min_events = 3
trials = 2
restarts = 1
resamples = 100
outcomes.hypertension = ["I10"]
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_registry(folder, PERSONS, enrich="E11", share=0.3)
        Path(folder, "study.toml").write_text(STUDY, encoding="utf-8")
        shutil.copyfile(comorbase.refresh(folder).warehouse, PATH)
    print(f"{PATH.name}: {PATH.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
