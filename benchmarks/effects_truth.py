"""How often comparisons of groups are right, on synthetic registries with a known truth."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

import comorbase
from benchmarks.effects_registries import CATEGORIES, SOURCE, frail, indicated
from benchmarks.harness import Bench
from comorbase.udf import propensity
from comorbase.udf.risk_difference import risks
from comorbase.udf.two_arms import Model

POPULATION = """
[cohorts.diabetes]
entry = { diagnosis = "E11" }
[effects.sampling]
exposed = "diabetes"
scan = true
"""
METHODS = ("overlap", "matching", "regression")
DRUGS = '[cohorts.new]\nentry = { drug = "A10BK" }\n[cohorts.old]\nentry = { drug = "A10BB" }\n' + "".join(
    f'[effects.{method}]\nexposed = "new"\ncomparator = "old"\nmethod = "{method}"\nscan = true\n' for method in METHODS
)


def run(bench: Bench) -> None:
    seeds, planted = range(10 if bench.large else 2), {"H00": 3.0, "H01": 2.0, "H02": 0.5}
    scans = [_scan(bench.folder, POPULATION, frail(30_000, 250, planted, seed), planted, seed) for seed in seeds]
    _report(bench, pd.concat(scans))
    ratios = {code: 0.5 if place % 10 == 0 else 1.0 for place, code in enumerate(CATEGORIES[:250])}
    _report(
        bench, pd.concat(_scan(bench.folder, DRUGS, indicated(10_000, ratios, seed), ratios, seed) for seed in seeds)
    )
    trials = 2000 if bench.large else 500
    ratio, difference = np.mean([covered(seed) for seed in range(trials)], axis=0)
    bench.note(
        f"overlap weights, {trials} studies: limits cover {ratio:.1%} of ratios, {difference:.1%} of differences"
    )


def _scan(
    root: Path, study: str, tables: Mapping[str, pd.DataFrame], truth: Mapping[str, float], seed: int
) -> pd.DataFrame:
    folder = root / "effects_truth"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "data").mkdir(parents=True)
    for name, table in tables.items():
        table.to_csv(folder / "data" / f"{name}.csv", index=False)
    (folder / "study.toml").write_text(SOURCE + study, encoding="utf-8")
    comorbase.refresh(folder, quiet=True)
    with comorbase.connect(folder) as con:
        rows = con.execute("FROM effects.scan WHERE category <> 'Z00'").df()
    return rows.assign(truth=rows.category.map(truth).fillna(1.0), seed=seed)


def _report(bench: Bench, scans: pd.DataFrame) -> None:
    for method, rows in scans.groupby("effect"):
        found = rows[rows.q_value <= 0.05]
        false = (found.truth == 1).groupby(found.seed).mean().reindex(rows.seed.unique(), fill_value=0).mean()
        bench.note(f"{method}: {len(found)} findings among {len(rows)}, false discovery rate {false:.1%}")
        for truth, own in rows.groupby("truth"):
            inside = ((own.lower <= own.truth) & (own.truth <= own.upper)).mean()
            bench.note(
                f"  true {truth:g} ({len(own)}): crude {own.crude_ratio.median():.2f}, adjusted "
                f"{own.hazard_ratio.median():.2f}, limits cover {inside:.1%}"
            )


def covered(seed: int, size: int = 1500) -> tuple[bool, bool]:
    """Whether the limits of a confounded study hold the true ratio of 1, and the true difference in risk of 0."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((size, 3))
    exposed = rng.random(size) < special.expit(x.sum(axis=1) * 0.7)
    rates = np.c_[np.ones(size), np.exp(0.3 * x.sum(axis=1)), np.exp(0.5 * x[:, 0])]
    ends = np.ceil(rng.exponential([2000, 3000, 4000] / rates)).astype(np.int64)
    days, status = ends.min(axis=1), ends.argmin(axis=1)
    weights = propensity.overlap_weights(exposed, propensity.logits(exposed, x))
    ratio = Model(exposed[:, None].astype(float), weights=weights).ratio(days, status == 1, check=False)
    risk = risks(days, status, exposed, weights, np.arange(size), np.array([1000]))
    return ratio["lower"] <= 1 <= ratio["upper"], risk["lower"][0] <= 0 <= risk["upper"][0]
