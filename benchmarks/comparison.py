"""The matched comparison, the pairwise view and the export, beside statsmodels."""

import time

import numpy as np
from scipy import sparse
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.stats.contingency_tables import StratifiedTable

import comorbase
from benchmarks.harness import Bench, Timing
from comorbase.demo import write_registry
from comorbase.udf.matched_sets import Events, compare

STUDY = """
[source]
path = "data"
data_start = 1997-01-01
data_end = 2020-12-31

[phenotypes]
washout_start = 1997-01-01
feature_start = 2003-01-01
target_start = 2006-01-01
target_end = 2009-01-01
max_order = 2
model_order = 2
trials = 2
stability_seeds = 0
stability_resamples = 0
"""
STEPS = {
    "Phenotypes and comparison of 5 diseases": r"^comparison\.|^phenotypes\.find|\.comparison|\.(groups|balance)$",
    "Disease pairs": r"^pairs\.|\.pair_",
}
SAMPLE = 2000


def run(bench: Bench) -> None:
    persons = 478_575 if bench.large else 20_000
    folder, size = bench.folder / f"comparison-{persons}", f"{persons:,} persons"
    if not (folder / "data").exists():
        write_registry(folder, persons, labs=False, drugs=False, enrich="phenotypes")
    (folder / "study.toml").write_text(STUDY, encoding="utf-8")
    (folder / "warehouse.duckdb").unlink(missing_ok=True)
    bench.command("refresh", folder / "study.toml")
    with comorbase.connect(folder, functions=False) as con:
        query = "SELECT sum(seconds) FROM meta.steps WHERE regexp_matches(step, ?)"
        (matched, matched_time), (pairs, pairs_time) = (
            (name, Timing(con.execute(query, [steps]).fetchall()[0][0])) for name, steps in STEPS.items()
        )
        bench.report(matched, size, matched_time, via="command")
        peer = f"SciPy counts and statsmodels, scaled up from {SAMPLE:,} pairs"
        bench.report(pairs, size, pairs_time, via="SQL", peer=peer, theirs=_pairs_by_statsmodels(con))
        _cox(bench, con)
    bench.report(
        "Export of these analyses", size, bench.command("export", folder / "out", "--study", folder), via="command"
    )


def _pairs_by_statsmodels(con) -> Timing:
    """The peer gives only the ratio for age and sex."""
    persons = "(SELECT person_key, dense_rank() OVER (ORDER BY sex, band) AS stratum FROM work.pair_persons)"
    holdings = f"work.pair_holdings JOIN {persons} USING (person_key)"
    held = con.execute(f"SELECT DISTINCT stratum, person_key, code_key AS key FROM {holdings}").fetchnumpy()
    listed = con.execute(
        """SELECT a.key, b.key, age_sex_odds_ratio FROM work.pair_estimates
           JOIN work.pair_categories a ON a.category = category_a JOIN work.pair_categories b ON b.category = category_b
           ORDER BY 1, 2"""
    ).df()
    stratum = con.execute(f"SELECT stratum, count(*) FROM {persons} GROUP BY 1 ORDER BY 1").fetchall()
    shape = (held["person_key"].max() + 1, held["key"].max() + 1)
    started = time.perf_counter()
    both = []
    for number, _ in stratum:
        rows = held["stratum"] == number
        has = sparse.csr_array((np.ones(rows.sum()), (held["person_key"][rows], held["key"][rows])), shape)
        both.append((has.T @ has).toarray())
    both, n = np.stack(both, axis=-1), np.array([count for _, count in stratum])
    counting = time.perf_counter() - started
    sample = listed.dropna().sample(SAMPLE, random_state=1, replace=True)
    started = time.perf_counter()
    for a, b, ours in sample.itertuples(index=False):
        k, x, y = both[a, b], both[a, a], both[b, b]
        table = StratifiedTable(np.array([[k, x - k], [y - k, n - x - y + k]])[:, :, n > 1])
        table.oddsratio_pooled_confint(), table.test_null_odds()
        assert abs(table.oddsratio_pooled / ours - 1) < 1e-5
    return Timing(counting + (time.perf_counter() - started) * len(listed) / SAMPLE)


def _cox(bench: Bench, con) -> None:
    found = con.execute(
        """SELECT list_position(['smaller', 'larger', 'control'], arm) - 1 AS arm, followed_days::BIGINT AS days, died
           FROM work.comparison_follow_up WHERE index_code = (SELECT mode(index_code) FROM work.comparison_sets)
           ORDER BY place"""
    ).fetchnumpy()
    arm, days, died = found["arm"], found["days"], found["died"]
    sizes, dead = np.bincount(arm), np.flatnonzero(died)
    sets, rows = np.arange(arm.size) // (arm.size // sizes[0]), arm != 1
    events = Events(dead, dead * 0, days[dead])
    ours = bench.call(lambda: compare(sizes // sizes[0], [(0, 2)], events, 1, days, sizes[0]), repeat=3)
    theirs = bench.call(
        lambda: PHReg(
            days[rows] + 1, (arm[rows, None] == 0) * 1.0, died[rows] * 1, strata=sets[rows], ties="efron"
        ).fit()
    )
    assert abs(ours.result["ratio"][0] / np.exp(theirs.result.params[0]) - 1) < 1e-4
    bench.report("One Cox model stratified by set", f"{sizes[0]:,} sets", ours, peer="statsmodels", theirs=theirs)
