"""The phenotype analysis on the synthetic registry, and its four costly parts beside their peers."""

import os
import shutil
from pathlib import Path

import duckdb
import fim
import numpy as np
from scipy import sparse
from scipy.optimize import least_squares
from sklearn.naive_bayes import MultinomialNB

import comorbase
from comorbase.analyses.phenotypes.search import CANDIDATES
from comorbase.demo import write_registry
from comorbase.modeling.definitions import handle
from comorbase.modeling.readable import to_sql
from comorbase.models.phenotypes import itemsets as models
from comorbase.udf import backbone, mnb
from comorbase.udf.assignment import Candidates
from comorbase.udf.mnb_scores import CrossValidation

PAPER_COHORT = 478_575
ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("COMORBASE_DATA") or ROOT.parent / "shared" / "data")
SECTION = "[phenotypes]\ndefault_index_codes = 0\npair_categories = 0\n"
DATES = "washout_start = 1997-01-01\nfeature_start = 2003-01-01\ntarget_start = 2006-01-01\ntarget_end = 2009-01-01\n"
SHORT = "trials = 3\nstability_seeds = 1\nstability_resamples = 1\n"


def run(bench):
    if bench.large:
        whole_analysis(bench, 5000, SHORT, report=False)  # compiles the numba functions
        tenth, small = whole_analysis(bench, PAPER_COHORT // 10)
        study, full = whole_analysis(bench, PAPER_COHORT)
        bench.note(
            f"Ten times the persons took {full.seconds / small.seconds:.1f} times the time and "
            f"{full.megabytes / small.megabytes:.1f} times the memory."
        )
    else:
        study = tenth = whole_analysis(bench, 20_000, SHORT)[0]
    itemsets(bench, study, "synthetic registry")
    if bench.large:
        nhds(bench)
    with comorbase.connect(tenth) as con:
        assignment(bench, con)
    with comorbase.connect(study) as con:
        coefficients = naive_bayes(bench, con)
    network(bench, coefficients)


def whole_analysis(bench, persons, keys="", report=True):
    """A first refresh, from the Parquet files to the named clusters."""
    data, folder = bench.folder / f"phenotypes_{persons}", bench.folder / f"phenotypes_{persons}_study"
    if not data.exists():
        write_registry(data, persons, labs=False, drugs=False, enrich="phenotypes")
    study = fresh_study(folder, f"[source]\npath = '{data.resolve() / 'data'}'\n{SECTION}{DATES}{keys}")
    timing = bench.command("refresh", study)
    if report:
        with comorbase.connect(study) as con:
            [(order, features, targets, trials)] = con.execute(
                "SELECT model_order, features, targets, (SELECT count(*) FROM phenotypes.trials) "
                "FROM phenotypes.scores WHERE selected"
            ).fetchall()
            steps = con.execute("SELECT step, seconds FROM meta.steps ORDER BY seconds DESC LIMIT 6").fetchall()
        size = f"{persons:,} persons, {targets:,} targets, {features:,} features of order {order}, {trials} trials"
        bench.report("Phenotypes, files to clusters", size, timing, via="command")
        bench.note("Longest steps: " + ", ".join(f"{step} {seconds:.1f} s" for step, seconds in steps))
    return study, timing


def fresh_study(folder, text):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "study.toml").write_text(text, encoding="utf-8")
    return folder / "study.toml"


def nhds(bench):
    if not (DATA / "nhds2010").is_dir():
        bench.note(f"Itemsets on nhds2010 are left out: it is not in {DATA}. Set COMORBASE_DATA.")
        return
    source = (ROOT / "examples/nhds2010/study.toml").read_text(encoding="utf-8").split("\n[source.procedures]")[0]
    text = source.replace('path = "data"', f"path = '{DATA.resolve() / 'nhds2010'}'") + SECTION
    study = fresh_study(bench.folder / "phenotypes_nhds", text)
    comorbase.refresh(study, quiet=True)
    itemsets(bench, study, "nhds2010")


def itemsets(bench, study, name):
    """Both sides start from the warehouse's table of persons and items. Ours replays the SQL that it keeps."""
    con = duckdb.connect()
    con.execute(f"ATTACH '{study.parent / 'warehouse.duckdb'}' AS built (READ_ONLY)")
    con.execute("CREATE SCHEMA work; CREATE SCHEMA phenotypes; CREATE SCHEMA settings")
    for table in ("work.phenotype_holdings", "phenotypes.items", "phenotypes.cohort", "settings.phenotype_itemsets"):
        con.execute(f"CREATE VIEW {table} AS FROM built.{table}")
    kept = dict(con.execute("SELECT name, sql FROM built.meta.views").fetchall())

    def built(table):
        return handle(table, [row[:2] for row in con.execute(f"DESCRIBE built.{table}").fetchall()])

    def create(kind, *names):
        return [f"CREATE OR REPLACE {kind} work.phenotype_{name} AS {kept[f'work.phenotype_{name}']}" for name in names]

    sets = [f"sets_of_{size}" for size in (2, 3, 4)]
    levels = [models.singles(built("work.phenotype_ranks")), *(built(f"work.phenotype_{name}") for name in sets)]
    statements = [
        *create("TABLE", "ranks"),
        *create("VIEW", "baskets", "tails"),
        "CREATE OR REPLACE TEMP TABLE phenotype_tails AS FROM work.phenotype_tails ORDER BY set_key",
        *create("TABLE", *sets),
        f"CREATE OR REPLACE TABLE work.phenotype_supports AS {to_sql(models.supports(levels))}",
        *create("VIEW", "splits", "information"),
        *create("TABLE", "min_idp"),
        "SELECT count(*), sum(support), sum(min_idp) FROM work.phenotype_min_idp",
    ]

    def peer():
        baskets = con.execute(
            "SELECT coalesce(list(item_key) FILTER (in_features), []) FROM phenotypes.cohort "
            "LEFT JOIN work.phenotype_holdings USING (person_key) GROUP BY person_key"
        ).fetchall()
        options = {"supp": -30, "zmax": 4, "eval": "i", "agg": "m", "mode": "z", "thresh": 0, "report": "ae"}
        return fim.apriori([basket for (basket,) in baskets], **options)

    ours = bench.call(lambda: con.execute(";\n".join(statements)).fetchall()[0], repeat=3)
    theirs = bench.call(peer, repeat=3)
    found = len(theirs.result), sum(row[1] for row in theirs.result), sum(row[2] for row in theirs.result)
    assert np.allclose(ours.result, found, rtol=0, atol=1e-6)
    size = f"{name}, {found[0]:,} sets"
    bench.report("Itemsets with minIDP", size, ours, via="SQL", peer="pyfim", theirs=theirs)
    con.close()


def matrix(con, query):
    """Persons by the query's second column. Everybody in these registries is in the cohort."""
    rows, columns = con.execute(query).fetchnumpy().values()
    [(persons,)] = con.execute("SELECT count(*) FROM phenotypes.cohort").fetchall()
    return sparse.csr_array((np.ones(len(rows), np.int8), (rows, columns)), shape=(persons, columns.max() + 1))


def assignment(bench, con):
    """The literal loop uses the same compiled code for each of its passes, so only the restarts differ."""
    held = matrix(
        con,
        "SELECT person_key, rank FROM work.phenotype_holdings JOIN work.phenotype_ranks USING (item_key) "
        "WHERE in_features",
    )
    ranks = dict(con.execute("SELECT item, rank FROM work.phenotype_ranks").fetchall())
    names = con.execute(CANDIDATES, [1e-5]).fetchnumpy()["itemset"]
    sets = np.array([[*sorted(ranks[item] for item in name.split()), -1, -1, -1][:4] for name in names])

    def literal_loop():
        candidates, chosen = Candidates(held, sets), np.ones(len(sets), dtype=bool)
        while True:
            result, takers = candidates.assign(1, chosen), np.zeros(len(sets))
            takers[result.kept] = np.diff(result.features.indptr)
            weak = np.flatnonzero(chosen & (takers < 30))
            if not len(weak):
                return result
            chosen[weak[0]] = False

    ours, theirs = bench.call(lambda: Candidates(held, sets).assign(30), repeat=3), bench.call(literal_loop)
    assert np.array_equal(ours.result.kept, theirs.result.kept)
    assert (ours.result.features != theirs.result.features).nnz == 0
    size = f"{held.shape[0]:,} persons, {len(sets):,} candidates"
    bench.report("Assignment of features", size, ours, peer="the paper's loop in numba", theirs=theirs)


def naive_bayes(bench, con):
    features = matrix(con, "SELECT person_key, feature_key FROM work.phenotype_person_features")
    targets = matrix(
        con, "SELECT person_key, target_key FROM work.phenotype_holdings JOIN phenotypes.targets USING (item_key)"
    )
    folds = con.execute("SELECT fold FROM phenotypes.cohort ORDER BY person_key").fetchnumpy()["fold"]
    [(alpha,)] = con.execute("SELECT alpha FROM phenotypes.scores WHERE selected").fetchall()
    threads = os.cpu_count()
    ours = bench.call(lambda: CrossValidation(targets, folds, threads=threads).confusion(features, alpha), repeat=3)

    floats, by_target = features.astype(np.float64), targets.tocsc()
    splits = [(floats[folds != fold], floats[folds == fold], folds != fold) for fold in range(5)]

    def peer():
        predicted = np.zeros(targets.shape[1])
        for target in range(targets.shape[1]):
            labels = by_target[:, [target]].toarray().ravel()
            for train, test, trained in splits:
                predicted[target] += MultinomialNB(alpha=alpha).fit(train, labels[trained]).predict(test).sum()
        return predicted

    theirs = bench.call(peer)
    differ = int(np.abs(ours.result.predicted - theirs.result).sum())
    size = f"{features.shape[0]:,} persons, {features.shape[1]:,} features, {targets.shape[1]:,} targets"
    bench.report("Five-fold naive Bayes", size, ours, peer="scikit-learn, per target", theirs=theirs)
    bench.note(f"Their counts of predicted cases differ by {differ} of {int(theirs.result.sum()):,}.")
    return mnb.fit(features, targets, alpha).coefficients


def network(bench, coefficients):
    """Both sides start from the same weights and first guess, and leave out the nodes with no strength."""
    nodes = min(1000 if bench.large else 300, len(coefficients))
    strips = backbone.similarity(coefficients[np.random.default_rng(1).permutation(len(coefficients))[:nodes]])
    weights = np.vstack([np.pad(strip, [(0, 0), (nodes - strip.shape[1], 0)]) for strip in strips]).astype(int)
    strengths = weights.sum(axis=0) + weights.sum(axis=1)
    linked = strengths > 0

    def residuals(y):
        products = np.outer(y, y)
        np.fill_diagonal(products, 0)
        return (products / (1 - products)).sum(axis=1) - strengths[linked]

    def peer():
        y = np.zeros(nodes)
        start = strengths / np.sqrt(strengths.sum() + strengths**2)
        y[linked] = least_squares(residuals, start[linked], method="lm").x
        return np.nonzero(np.outer(y, y) ** weights < 0.05)

    ours, theirs = bench.call(lambda: backbone.backbone(strips), repeat=5), bench.call(peer)
    assert np.array_equal(ours.result[:2], theirs.result)
    size = f"{nodes:,} nodes, the same {len(ours.result.a):,} edges"
    bench.report("Network backbone", size, ours, peer="SciPy's Levenberg-Marquardt", theirs=theirs)
