"""Fit and recalibrate each outcome's models. The test persons are never read here."""

import base64
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from comorbase.analyses.risk.settings import BASELINE, STAGES, Risk
from comorbase.analyses.risk.stored import (
    FEATURES,
    MODELS,
    Feature,
    demographic,
    feature_list,
    feature_matrix,
    labels_of,
)
from comorbase.analyses.risk.workers import in_parallel
from comorbase.engine.context import Context
from comorbase.engine.steps import Skip, step
from comorbase.udf import boosting, training
from comorbase.udf.ranges import Extremes
from comorbase.udf.risk_model import Sample
from comorbase.udf.trees import Ensemble


def seed_for(seed: int, outcome: str) -> list[int]:
    """Each outcome has a random stream of its own, so adding one changes no other."""
    return [seed, int.from_bytes(hashlib.sha256(outcome.encode()).digest()[:4])]


@dataclass(frozen=True)
class Material:
    """What one outcome's models learn from."""

    sample: Sample
    is_train: np.ndarray
    others: dict[bool, float]
    """The weight of all the instances without the outcome, pooled or not, by whether they are for training."""
    recipe: training.Recipe


def _material(ctx: Context[Risk], features: Sequence[Feature], outcome: str) -> Material:
    risk, rows = ctx.settings, labels_of(ctx, outcome, "train", "validation")
    seed = seed_for(ctx.study.seed, outcome)
    recipe = training.Recipe(seed, risk.trials, risk.restarts, risk.undersample, risk.min_persons)
    others = {side: rows["weight"][(rows["label"] == 0) & (rows["is_train"] == side)].sum() for side in (False, True)}
    pooled = training.pool(rows["label"], rows["weight"], recipe)
    rows = {name: column[pooled] for name, column in rows.items()}
    matrix = feature_matrix(ctx, features, rows["instance_key"])
    return Material(
        Sample.whole(matrix, rows["label"], rows["weight"], rows["person_key"]), rows["is_train"], others, recipe
    )


def _plain(fitted: training.Fitted) -> dict[str, Any]:
    model = fitted.model
    return {
        "validation_auc": fitted.auc,
        **model.calibration._asdict(),
        "tree_share": model.parameters.get("tree_share", 0.0),
        "parameters": json.dumps(model.parameters),
        "trials": fitted.trials,
        "boosters": [base64.b64encode(b).decode() for b in model.boosters] if isinstance(model, Ensemble) else [],
    }


def _fitted(material: Material, columns: Sequence[int], free: list[int], as_in_paper: bool) -> dict[str, Any]:
    """The calibrated model and the regression on these columns, as plain data."""
    sample, others = replace(material.sample, columns=np.array(columns)), sum(material.others.values())
    baseline = training.regression(sample, others, material.recipe, free)
    if as_in_paper:
        validation = training.restored(sample.pick(~material.is_train), material.others[False])
        fitted = training.as_in_paper(sample.pick(material.is_train), validation, material.recipe)
    else:
        fitted = training.cross_fit(sample, others, material.recipe, baseline)
    return {"model": _plain(fitted), BASELINE: _plain(baseline[0])}


def _contents(feature: Feature, values: np.ndarray) -> bytes:
    """The same for two features that say the same, as a flag and its opposite do."""
    return hashlib.sha256(
        (values == values[0] if feature.is_flag else values).tobytes() + np.isnan(values).tobytes()
    ).digest()


def _stages(ctx: Context[Risk], features: Sequence[Feature], sample: Sample) -> dict[str, tuple[int, ...]]:
    """The columns of each model. A feature is left out if it is the same for all but a few, or repeats another."""
    varies = Extremes(sample.matrix, sample.persons).informative(ctx.settings.min_persons)
    contents = {n: _contents(features[n], sample.matrix[:, n]) for n in np.flatnonzero(varies).tolist()}
    stages: dict[str, tuple[int, ...]] = {}
    for stage, families in STAGES.items():
        first = {content: n for n, content in reversed(contents.items()) if features[n].family in families}
        columns = tuple(sorted(first.values())) or (0,)
        same = next((earlier for earlier, used in stages.items() if used == columns), None)
        if stage == "full" or (stage in ctx.settings.stages and not same):
            stages[stage] = columns
        elif stage in ctx.settings.stages:
            ctx.note("risk", f"The stage {stage} is left out: the data give it no features beyond those of {same}.")
    return stages


def _write(ctx: Context[Risk], outcome: str, model: str, inputs: list[str], fitted: dict[str, Any]) -> None:
    key = {"outcome": outcome, "model": model}
    if fitted["slope"] == 0:
        ctx.note("risk", f"The {model} model of {outcome} is no better than chance, so it gives everyone one risk.")
    row = {name: fitted[name] for name in ("parameters", "tree_share", "intercept", "slope", "validation_auc")}
    ctx.write("risk.models", [key | row | {"stage": [BASELINE, *STAGES].index(model), "features": inputs}])
    boosters = enumerate(fitted["boosters"], 1)
    ctx.write("risk.boosters", [key | {"restart": n, "booster": base64.b64decode(text)} for n, text in boosters])
    trials = [boosting.Trial(*trial) for trial in fitted["trials"]]
    rows = [
        {"trial": n, "parameters": json.dumps(trial.parameters), "auc": trial.auc}
        | {"selected": trial is boosting.best(trials)}
        for n, trial in enumerate(trials, 1)
    ]
    ctx.write("risk.trials", [key | row for row in rows])


@step(
    "risk.fit",
    reads=[*FEATURES, "work.risk_labels work.risk_targets"],
    writes=[*MODELS, "risk.trials"],
    keys="stages procedure trials restarts undersample min_persons study.seed",
)
def fit(ctx: Context[Risk]) -> None:
    outcomes = [outcome for (outcome,) in ctx.rows("SELECT outcome FROM work.risk_targets ORDER BY outcome")]
    if not outcomes:
        raise Skip("No outcome can have a model. risk.outcomes gives the reasons.")
    features, folder, as_in_paper = feature_list(ctx), ctx.checkpoints, ctx.settings.procedure == "paper"
    materials = {outcome: _material(ctx, features, outcome) for outcome in outcomes}
    stages = {outcome: _stages(ctx, features, materials[outcome].sample) for outcome in outcomes}

    def work(job: tuple[str, tuple[int, ...]]) -> dict[str, Any]:
        outcome, columns = job
        done: Path = folder / f"{hashlib.sha256(repr(job).encode()).hexdigest()}.json"
        if not done.exists():
            fitted = _fitted(materials[outcome], columns, demographic(features, columns), as_in_paper)
            done.with_suffix(".part").write_text(json.dumps(fitted), encoding="utf-8")
            done.with_suffix(".part").replace(done)
        return json.loads(done.read_text(encoding="utf-8"))

    jobs = {(outcome, columns) for outcome in outcomes for columns in stages[outcome].values()}
    longest_first, results = sorted(jobs, key=lambda job: (-len(job[1]), job)), {}
    for job, fitted in zip(longest_first, in_parallel(work, longest_first, ctx.threads), strict=True):
        results[job] = fitted
        ctx.progress(len(results), len(longest_first), job[0])
    for outcome in outcomes:
        for model, columns in (stages[outcome] | {BASELINE: stages[outcome]["full"]}).items():
            fitted = results[outcome, columns][BASELINE if model == BASELINE else "model"]
            _write(ctx, outcome, model, [features[column].name for column in columns], fitted)
