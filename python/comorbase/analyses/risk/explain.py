"""SHAP importance and dependence on the test instances."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from comorbase.analyses.risk.fit import seed_for
from comorbase.analyses.risk.settings import Risk
from comorbase.analyses.risk.stored import (
    FEATURES,
    MODELS,
    Feature,
    Stored,
    feature_list,
    feature_matrix,
    labels_of,
    stored_models,
)
from comorbase.analyses.risk.workers import in_parallel
from comorbase.engine.context import Context
from comorbase.engine.steps import step

LEADING = 20
BINS = 10
Rows = list[dict[str, Any]]


def _dependence(values: np.ndarray, shap: np.ndarray, persons: np.ndarray) -> Iterator[dict[str, Any]]:
    """A bin for each value if there are few, else for each tenth."""
    known = ~np.isnan(values)
    edges = np.unique(values[known])
    if len(edges) > BINS:
        edges = np.unique(np.quantile(values[known], np.arange(1, BINS + 1) / BINS, method="inverted_cdf"))
    bins = np.where(known, np.searchsorted(edges, values) + 1, 0)
    for number in np.unique(bins):
        held = bins == number
        yield {
            "bin": int(number),
            "value": float(values[held].mean(dtype=np.float64)),
            "mean_shap": float(shap[held].mean()),
            "sd_shap": float(shap[held].std()),
            "instances": int(held.sum()),
            "persons": len(np.unique(persons[held])),
        }


def _explained(
    matrix: np.ndarray, persons: np.ndarray, features: Sequence[Feature], stored: Stored
) -> tuple[Rows, Rows]:
    values = matrix.take(stored.columns, axis=1)
    total, sizes = np.zeros(values.shape), []
    for shap in stored.model.shap(values):
        total += shap
        sizes.append(np.abs(shap).mean(axis=0, dtype=np.float64))
    size, lowest, highest = np.mean(sizes, axis=0), np.min(sizes, axis=0), np.max(sizes, axis=0)
    importance, dependence, counted = [], [], len(np.unique(persons))
    for rank, n in enumerate(np.argsort(-size, kind="stable"), 1):
        feature = features[stored.columns[n]]
        key = {"outcome": stored.outcome, "model": stored.name, "feature": feature.name, "rank": rank}
        spread = {"mean_abs_shap": size[n], "lowest": lowest[n], "highest": highest[n]}
        importance.append(key | spread | {"family": feature.family, "persons": counted})
        if rank <= LEADING:
            dependence += [key | row for row in _dependence(values[:, n], total[:, n] / len(sizes), persons)]
    return importance, dependence


@step(
    "risk.explain",
    reads=[*FEATURES, *MODELS, "work.risk_labels"],
    writes="risk.importance risk.dependence",
    keys="shap_instances study.seed",
)
def explain(ctx: Context[Risk]) -> None:
    features = feature_list(ctx)
    models = stored_models(ctx, features)
    for outcome in sorted({stored.outcome for stored in models}):
        tests = labels_of(ctx, outcome, "test")
        random = np.random.default_rng(seed_for(ctx.study.seed, outcome))
        drawn = np.sort(random.permutation(len(tests["label"]))[: ctx.settings.shap_instances])
        matrix = feature_matrix(ctx, features, tests["instance_key"][drawn])
        work = partial(_explained, matrix, tests["person_key"][drawn], features)
        for importance, dependence in in_parallel(work, [m for m in models if m.outcome == outcome], ctx.threads):
            ctx.write("risk.importance", importance)
            ctx.write("risk.dependence", dependence)
