"""Gradient-boosted trees: a search for their settings, and one fit with the best.

Each fit uses one thread, which makes it repeatable. Callers fit several models at once.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import optuna
import xgboost

from comorbase.udf.forest import protect
from comorbase.udf.metrics import auc
from comorbase.udf.risk_model import Sample

BINS = 64
FIXED = {"objective": "binary:logistic", "tree_method": "hist", "max_bin": BINS, "nthread": 1}
FIRST_GUESS = {
    "max_depth": 2,
    "learning_rate": 0.1,
    "min_child_weight": 5.0,
    "subsample": 0.7,
    "colsample_bynode": 0.5,
    "reg_lambda": 10.0,
    "gamma": 1.0,
}
MOST_TREES, TREES_PER_LOOK, PATIENCE = 400, 20, 2
SEARCH_RATIO = 10
"""The search is judged on this many validation instances without the event for each one with it."""


class Trial(NamedTuple):
    parameters: dict[str, Any]
    auc: float


def _suggest(trial: Any) -> dict[str, Any]:
    return {
        "max_depth": trial.suggest_int("max_depth", 1, 6),
        "learning_rate": trial.suggest_float("learning_rate", 0.04, 0.3, log=True),
        "min_child_weight": trial.suggest_float("min_child_weight", 1, 50, log=True),
        "subsample": trial.suggest_float("subsample", 0.5, 1),
        "colsample_bynode": trial.suggest_float("colsample_bynode", 0.2, 1),
        "reg_lambda": trial.suggest_float("reg_lambda", 1, 100, log=True),
        "gamma": trial.suggest_float("gamma", 0.1, 10, log=True),
    }


def _binned(sample: Sample) -> Any:
    return xgboost.QuantileDMatrix(sample.values(), sample.labels, weight=sample.weights, max_bin=BINS, nthread=1)


def _grow(data: Any, parameters: dict[str, Any], seed: int) -> Iterator[Any]:
    """One booster, again after each batch of trees."""
    booster = xgboost.Booster(FIXED | parameters | {"seed": seed}, [data])
    for tree in range(MOST_TREES):
        booster.update(data, tree)
        if (tree + 1) % TREES_PER_LOOK == 0:
            yield booster


def _try(data: Any, parameters: dict[str, Any], seed: int, values: np.ndarray, judged: Sample) -> Trial:
    """Add trees until the validation AUC stops rising."""
    scores, best = np.zeros(len(values)), Trial(parameters, -1)
    for booster in _grow(data, parameters, seed):
        trees = booster.num_boosted_rounds()
        scores += booster.inplace_predict(
            values, iteration_range=(trees - TREES_PER_LOOK, trees), predict_type="margin"
        )
        if (reached := auc(judged.labels, scores, judged.weights)) > best.auc + 1e-4:
            best = Trial(parameters | {"trees": trees}, reached)
        elif trees - best.parameters["trees"] >= PATIENCE * TREES_PER_LOOK:
            break
    return best


def search(train: Sample, validation: Sample, *, trials: int, seed: Sequence[int]) -> list[Trial]:
    """Look for the settings with the best validation AUC, with Optuna's tree-structured Parzen estimator."""
    random = np.random.default_rng([*seed, 0])
    data, judged = _binned(train), validation.undersampled(SEARCH_RATIO, random)
    values, stream = judged.values(), int(random.integers(2**31))
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=stream))
    study.enqueue_trial(FIRST_GUESS)
    tried = []
    for _ in range(trials):
        trial = study.ask()
        tried.append(_try(data, _suggest(trial), stream, values, judged))
        study.tell(trial, tried[-1].auc)
    return tried


def fit(train: Sample, parameters: dict[str, Any], *, least: int, seed: int) -> bytes:
    """A booster in XGBoost's own format, in which every leaf that matters has `least` training persons."""
    settings = {name: value for name, value in parameters.items() if name != "trees"}
    growing = _grow(_binned(train), settings, seed)
    booster = next(booster for booster in growing if booster.num_boosted_rounds() >= parameters["trees"])
    model = json.loads(booster.save_raw("json"))
    protect(model, train.values(), train.persons, least)
    return bytes(xgboost.Booster({"nthread": 1}, model_file=bytearray(json.dumps(model).encode())).save_raw("ubj"))


def best(trials: Sequence[Trial]) -> Trial:
    return max(trials, key=lambda trial: trial.auc)
