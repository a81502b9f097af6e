"""The risk analysis on a synthetic registry: the whole refresh, the features beside pandas, SHAP and predict."""

import json
import shutil
from functools import partial

import numpy as np
import xgboost
from sklearn.metrics import roc_auc_score

import comorbase
from benchmarks import risk_pandas
from comorbase.analyses.risk.settings import FAMILIES
from comorbase.analyses.risk.stored import feature_list, feature_matrix, stored_models
from comorbase.demo import write_registry, write_study
from comorbase.sqltext import literal
from comorbase.udf.tree_shap import shap_values
from comorbase.warehouse.database import attach, open_memory
from comorbase.warehouse.queries import Queries

PAPER = 104_341


def registry(bench, persons):
    """A folder whose warehouse holds the registry, and whose study has [risk] still to run."""
    source, folder = bench.folder / f"risk_{persons}", bench.folder / "risk_run"
    if not (source / "warehouse.duckdb").exists():
        shutil.rmtree(source, ignore_errors=True)
        write_registry(source, persons, enrich="E11")
        comorbase.refresh(write_study(source, sections=[]), quiet=True)
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source, folder)
    with (folder / "study.toml").open("a", encoding="utf-8") as study:
        study.write("\n[risk]\nstart = 2014-01-01\n" + ("" if bench.large else "trials = 4\nrestarts = 2\n"))
    return folder


def features(bench, folder, size):
    """Each side starts from event tables on disk, and ends with the same matrix."""
    with comorbase.connect(folder, functions=False) as con:
        risk_pandas.export(con, folder)
        listed = feature_list(Queries(con))
        recipes = dict(con.execute("SELECT name, sql FROM meta.views").fetchall())
        keys = np.arange(con.execute("SELECT count(*) FROM work.risk_instances").fetchall()[0][0])

    def ours():
        with open_memory() as con:
            attach(con, folder / "warehouse.duckdb", "warehouse")
            con.execute("CREATE SCHEMA work; USE warehouse")
            for name in (f"work.risk_{family}_values" for family in FAMILIES):
                con.execute(f"CREATE TABLE memory.{name} AS {recipes[name]}")
            return feature_matrix(Queries(con.execute("USE memory")), listed, keys)

    timing = bench.call(ours, repeat=2)
    for peer, pair in {"merge and filter": risk_pandas.merged, "shared windows only": risk_pandas.by_window}.items():
        theirs = bench.call(partial(risk_pandas.features, folder, listed, pair), repeat=2)
        for column in range(len(listed)):
            np.testing.assert_allclose(timing.result[:, column], theirs.result[:, column], rtol=1e-3, atol=0.05)
        bench.report("risk features", size, timing, via="SQL", peer=f"pandas ({peer})", theirs=theirs)


def shap(bench, con):
    listed = feature_list(Queries(con))
    stored = stored_models(Queries(con), listed, "full")[0]
    values = feature_matrix(Queries(con), listed, np.arange(20_000)).take(stored.columns, axis=1)
    booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(stored.model.boosters[0]))
    ours = bench.call(lambda: shap_values(json.loads(booster.save_raw("json")), values), repeat=2)
    theirs = bench.call(lambda: booster.predict(xgboost.DMatrix(values, nthread=1), pred_contribs=True), repeat=2)
    size = "20,000 instances, {trees} trees of depth {max_depth}, one thread".format(**stored.model.parameters)
    bench.report("SHAP values", size, ours, peer="XGBoost pred_contribs", theirs=theirs)


def accuracy(bench, con, folder):
    query = f"""
        SELECT p.label, t.risk FROM risk.predictions p
        JOIN read_parquet({literal(folder / "truth" / "risks.parquet")}) t USING (outcome, person_id, observation_end)
        WHERE model = 'full' AND split = 'test' AND outcome = ? AND weight > 0
    """
    for row in con.execute("FROM risk.metrics WHERE model = 'full' ORDER BY outcome").df().itertuples():
        best = roc_auc_score(*con.execute(query, [row.outcome]).fetchnumpy().values())
        bench.note(
            f"{row.outcome}: {row.events:,} test events, AUC {row.auc:.3f} (true risk {best:.3f}, logistic "
            f"{row.auc - row.auc_gain:.3f}), observed over expected {row.observed_expected:.2f}, "
            f"calibration slope {row.calibration_slope:.2f}"
        )


def run(bench):
    persons = PAPER if bench.large else 10_000
    folder = registry(bench, persons)
    size = f"{persons:,} persons, 8 instances"
    timing = bench.command("refresh", folder)
    search = "30 trials, 5 restarts" if bench.large else "4 trials, 2 restarts"
    bench.report("risk analysis", f"{size}, 3 outcomes, 5 stages, {search}", timing, via="command")
    timing = bench.command("predict", folder, "--as-of", "2017-01-01", "-o", folder / "risks.parquet")
    bench.report("predict with reasons", f"{persons:,} persons, 3 outcomes", timing, via="command")
    with comorbase.connect(folder, functions=False) as con:
        accuracy(bench, con, folder)
        shap(bench, con)
    features(bench, folder, size)
