"""Spark, in one process and on a cluster of two executors on loopback, beside DuckDB."""

import datetime
import importlib.util
import json
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import comorbase
from comorbase.engine import records
from comorbase.engine.spark.runner import SparkEngine
from comorbase.ingest.amend import LOTS, TROUBLED
from comorbase.modeling.catalog import catalog
from support import build, command, write_study

pytestmark = pytest.mark.skipif(
    not (importlib.util.find_spec("pyspark") and shutil.which("java")), reason="needs pyspark and Java"
)

# For little data, compiling costs more than it saves.
SPARK = """
[spark]
master = "{master}"
[spark.config]
"spark.sql.shuffle.partitions" = "2"
"spark.sql.adaptive.enabled" = "false"
"spark.driver.extraJavaOptions" = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
"spark.executor.extraJavaOptions" = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
"""


def analyse_on_spark(study):
    """Refresh a study that DuckDB has built, and keep its registry: reading one on Spark has tests of its own."""
    study.write_text(f'engine = "spark"\n{study.read_text("utf-8")}{SPARK.format(master="local[1]")}', "utf-8")
    script = """import comorbase.cli
from comorbase.engine.planning import Plan
own, kept = Plan.own_fingerprint, "ingest.load"
Plan.own_fingerprint = lambda plan, step: plan.published[kept].fingerprint if step.name == kept else own(plan, step)
comorbase.cli.main()"""
    line = [sys.executable, "-c", script, "refresh", study, "--json"]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-3000:]
    return set(json.loads(done.stdout)["ran"])


def table_digests(con):
    finished = records.load(con, "warehouse").values()
    return {out.relation.name: out.digest for record in finished for out in record.outputs if out.rows is not None}


def rows(con, name):
    frame = con.sql(f"FROM {name}").df()
    exact = [column for column in frame if frame[column].dtype.kind != "f"]
    return frame.sort_values(exact or list(frame), ignore_index=True)


def test_every_portable_model_gives_the_same_rows_on_spark(demo, tmp_path):
    """A fit runs again only if what it reads came out differently, and is otherwise carried over."""
    study = shutil.copytree(demo, tmp_path / "demo") / "study.toml"
    ran = analyse_on_spark(study)
    assert {"cohorts.select", "work.indices_found", "phenotypes.mine", "work.risk_labs_values"} < ran

    on_duckdb, on_spark = (comorbase.connect(folder, functions=False) for folder in (demo, study))
    outputs = [table_digests(con) for con in (on_duckdb, on_spark)]
    assert outputs[0].keys() == outputs[1].keys() > {name for name, model in catalog().items() if model.portable}
    for name in (name for name in outputs[0] if outputs[0][name] != outputs[1][name]):
        pd.testing.assert_frame_equal(rows(on_duckdb, name), rows(on_spark, name), rtol=1e-6, obj=name)


def test_a_catalog_table_is_a_source(tmp_path):
    """The catalog here is Spark's own for files, which names a table parquet.`path`."""
    duckdb.sql("SELECT '007' AS person_id, 'I50.1' AS code, DATE '2020-02-03' AS date").to_parquet(
        str(tmp_path / "t.pq")
    )
    text = f'engine = "spark"\n[source]\n[source.diagnoses]\ncatalog_table = "parquet.`{tmp_path.as_posix()}/t.pq`"'
    study = write_study(tmp_path, text + SPARK.format(master="local-cluster[2,1,1024]"))
    done = command("refresh", study)
    assert done.returncode == 0, done.stderr[-3000:]
    query = "SELECT person_id, code, date::VARCHAR FROM core.diagnoses"
    assert comorbase.connect(study, functions=False).execute(query).fetchall() == [("007", "I501", "2020-02-03")]
    assert "from a server" in comorbase.refresh(study, dry_run=True).stale[0].reason


def test_the_executors_read_and_check_parquet_as_duckdb_does(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "engine")
    amending = importlib.import_module("test_amending")
    registry = amending.Registry(seed=1)
    registry.change()
    for row, date in zip(registry.tables["diagnoses"], ["1900-01-01", "1850-02-03", "2999-01-01"], strict=False):
        row |= {"person_id": f"\u00a0{row['person_id']} ", "date": datetime.date.fromisoformat(date)}
    labs = {"person_id": "p7", "date": datetime.date(2011, 1, 1), "test": "Hb"}
    registry.tables["labs"] = [labs | {"value": value} for value in (7.5, 1e300, -float("inf"), float("nan"))]
    files = {f"{table}.parquet": registry.tables[table] for table in ("stays", "labs")}
    persons = registry.tables["persons"]  # some have dates as text, which only DuckDB reads
    files |= {
        "persons/0.parquet": persons[:50],
        "persons/1.parquet": [p | {"birth_date": "23.2.1950"} for p in persons[50:]],
    }
    files |= {f"diagnoses/{part}.parquet": registry.tables["diagnoses"][part::2] for part in (0, 1)}
    for name, own in files.items():
        (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame(own).to_parquet(tmp_path / "data" / name)
    through_the_driver, export = set(), SparkEngine._export

    def watched(self, name):
        through_the_driver.update({name.split("_")[1]} if name in self.source.definitions else ())
        return export(self, name)

    monkeypatch.setattr(SparkEngine, "_export", watched)
    found = []
    for engine in ("duckdb", "spark"):
        text = f'engine = "{engine}"\n[source]\npath = "data"\nmax_rejects = 1\ndeliveries = "parts"\n'
        text += SPARK.format(master="local[1]")
        comorbase.refresh(write_study(tmp_path, text), quiet=True)
        found.append({name: own for name, own in amending.stored(tmp_path).items() if name not in (LOTS, TROUBLED)})
    assert len(found[0]["quality.rejects"]) > 10
    assert [name for name in found[0] if found[0][name] != found[1][name]] == []
    assert through_the_driver == {"persons"}


RULES = """
[cohorts.treated]
entry = { drug = ["A10"], occurrence = "every" }
on_treatment = { gap_days = 3, days_supply = 2 }
exclude = [{ diagnosis = ["C50"], start_day = -4 }]
censor = [{ drug = ["C03"], where = { dose = { at_least = 40 } } }]
outcomes = { infarction = ["I21"] }

[cohorts.admitted]
entry = { diagnosis = ["I50"], present_on_admission = true, occurrence = "every" }
dated_by = "admission"
merge_transfers = true
covariates.again = { stay = true, start_stay = -2, min_count = 2 }
outcomes = { readmission = true }

[cohorts.listed]
entry = { table = "data/entries.csv" }

[cohorts.everyone]
entry = { date = 2000-01-20 }
"""


def test_each_kind_of_cohort_gives_the_same_rows_on_spark(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "cohorts")
    oracle = importlib.import_module("cohort_oracle")
    tables = oracle.tables(oracle.registry(seed=3, size=200))
    on_duckdb = build(tmp_path / "duckdb", RULES, **tables)
    study = write_study(tmp_path / "spark", 'engine = "spark"\n' + RULES + SPARK.format(master="local[1]"), **tables)
    done = command("refresh", study)
    assert done.returncode == 0, done.stderr[-3000:]
    on_spark = comorbase.connect(study, functions=False)
    views = "members index_stays covariates outcomes attrition table1 treated_treatment"
    for name in [*(f"cohorts.{view}" for view in views.split()), "work.coverage_end"]:
        assert len(rows(on_duckdb, name))
        pd.testing.assert_frame_equal(rows(on_duckdb, name), rows(on_spark, name), obj=name)


def test_every_index_gives_the_same_scores_on_spark(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "indices")
    cases = importlib.import_module("test_more_indices")
    on_duckdb = build(tmp_path / "duckdb", cases.STUDY, **cases.TABLES)
    study = shutil.copytree(tmp_path / "duckdb", tmp_path / "spark") / "study.toml"
    assert "work.indices_found" in analyse_on_spark(study)
    on_spark = comorbase.connect(study, functions=False)
    assert set(rows(on_spark, "indices.scores").index_name) == set(cases.BUILTIN)
    for name in ("indices.scores", "indices.conditions"):
        pd.testing.assert_frame_equal(rows(on_duckdb, name), rows(on_spark, name), obj=name)
