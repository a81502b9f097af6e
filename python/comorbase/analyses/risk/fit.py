"""Fit and recalibrate each outcome's models. The test persons are never read here."""

import base64
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from comorbase.analyses.risk.settings import BASELINE, STAGES, Risk
from comorbase.analyses.risk.stored import FEATURES, MODELS, Feature, feature_list, feature_matrix, labels_of
from comorbase.analyses.risk.workers import in_parallel
from comorbase.engine.context import Context
from comorbase.engine.steps import Skip, step
from comorbase.udf import boosting, logistic
from comorbase.udf.risk_model import RiskModel, Sample


def seed_for(seed: int, outcome: str) -> list[int]:
    """Each outcome has a random stream of its own, so adding one changes no other."""
    return [seed, int.from_bytes(hashlib.sha256(outcome.encode()).digest()[:4])]


def _fitted(train: Sample, validation: Sample, baseline: bool, risk: Risk, seed: list[int]) -> dict[str, Any]:
    """A calibrated model as plain data."""
    model: RiskModel
    trials, boosters = [], []
    if baseline:
        model = logistic.fit(train, validation, seed=seed)
    else:
        trials = boosting.search(train, validation, trials=risk.trials, ratio=risk.undersample, seed=seed)
        best = boosting.best(trials).parameters
        model = boosting.fit(train, best, restarts=risk.restarts, ratio=risk.undersample, seed=seed)
        boosters = [base64.b64encode(booster).decode() for booster in model.boosters]
    return {
        "validation_auc": model.calibrate(validation),
        **model.calibration._asdict(),
        "parameters": json.dumps(model.parameters),
        "trials": trials,
        "boosters": boosters,
    }


def _stages(ctx: Context[Risk], features: Sequence[Feature], varies: np.ndarray) -> dict[str, tuple[int, ...]]:
    """The columns of each model. A feature that is the same for everyone is left out."""
    stages: dict[str, tuple[int, ...]] = {}
    for stage, families in STAGES.items():
        columns = tuple(n for n, feature in enumerate(features) if feature.family in families and varies[n]) or (0,)
        same = next((earlier for earlier, used in stages.items() if used == columns), None)
        if stage == "full" or (stage in ctx.settings.stages and not same):
            stages[stage] = columns
        elif stage in ctx.settings.stages:
            ctx.note("risk", f"The stage {stage} is left out: the data give it no features beyond those of {same}.")
    return stages | {BASELINE: stages["full"]}


def _write(ctx: Context[Risk], outcome: str, model: str, inputs: list[str], fitted: dict[str, Any]) -> None:
    key = {"outcome": outcome, "model": model}
    if fitted["slope"] == 0:
        ctx.note("risk", f"The {model} model of {outcome} is no better than chance, so it gives everyone one risk.")
    row = {name: fitted[name] for name in ("parameters", "intercept", "slope", "validation_auc")}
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
    keys="stages trials restarts undersample study.seed",
)
def fit(ctx: Context[Risk]) -> None:
    outcomes = [outcome for (outcome,) in ctx.rows("SELECT outcome FROM work.risk_targets ORDER BY outcome")]
    if not outcomes:
        raise Skip("No outcome has enough events. risk.outcomes gives the reasons.")
    features = feature_list(ctx)
    splits = {outcome: [labels_of(ctx, outcome, split) for split in ("train", "validation")] for outcome in outcomes}
    keys = np.unique(np.concatenate([split["instance_key"] for both in splits.values() for split in both]))
    matrix = feature_matrix(ctx, features, keys)
    highest = matrix.max(axis=0)  # NaN if any value is missing
    varies = (highest != matrix.min(axis=0)) & ~np.isnan(np.fmax.reduce(matrix, axis=0))
    stages, folder = _stages(ctx, features, varies), ctx.checkpoints

    def work(job: tuple[str, bool, tuple[int, ...]]) -> dict[str, Any]:
        outcome, baseline, columns = job
        done: Path = folder / f"{hashlib.sha256(repr(job).encode()).hexdigest()}.json"
        if not done.exists():
            train, validation = (
                Sample(matrix, np.searchsorted(keys, split["instance_key"]), np.array(columns), split["label"])
                for split in splits[outcome]
            )
            fitted = _fitted(train, validation, baseline, ctx.settings, seed_for(ctx.study.seed, outcome))
            done.with_suffix(".part").write_text(json.dumps(fitted), encoding="utf-8")
            done.with_suffix(".part").replace(done)
        return json.loads(done.read_text(encoding="utf-8"))

    jobs = {
        (outcome, model): (outcome, model == BASELINE, used) for outcome in outcomes for model, used in stages.items()
    }
    longest_first = sorted(set(jobs.values()), key=lambda job: (job[1], -len(job[2]), job))
    results = {}
    for job, fitted in zip(longest_first, in_parallel(work, longest_first, ctx.threads), strict=True):
        results[job] = fitted
        ctx.progress(len(results), len(longest_first), job[0])
    for (outcome, model), job in jobs.items():
        _write(ctx, outcome, model, [features[column].name for column in stages[model]], results[job])
