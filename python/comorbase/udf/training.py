"""From the persons who are not for testing to a calibrated model: by cross-fitting, or as the paper does it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from comorbase.udf import boosting, logistic
from comorbase.udf.calibration import log_loss, recalibrate
from comorbase.udf.metrics import auc
from comorbase.udf.risk_model import RiskModel, Sample, undersample
from comorbase.udf.trees import Ensemble

POOL_RATIO, POOL = 10, 30_000
"""Instances without the event that are read at all: so many for each with it, and at least so many."""
PLENTY, SEARCH_PLENTY = 10_000, 2000
"""Up to so many instances without the event, none is left out of a cross-fitted model, or of its search."""
LEAST_FOLDS = 3
SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)
EVIDENCE = 1.5
"""The trees get a share only if it lowers the loss on unseen persons by so many standard errors."""


@dataclass(frozen=True)
class Recipe:
    seed: Sequence[int]
    trials: int = 30
    restarts: int = 5
    ratio: float = 1
    least: int = 10
    """The fewest persons behind any leaf or bound."""


class Fitted(NamedTuple):
    model: RiskModel
    auc: float
    """On persons whom the fit that scored them had not seen."""
    trials: Sequence[boosting.Trial] = ()


def pool(labels: np.ndarray, weights: np.ndarray, recipe: Recipe) -> np.ndarray:
    """The places of the instances to learn from: none that is censored and, where they abound, not all non-events."""
    known = np.flatnonzero(weights > 0)
    random = np.random.default_rng([*recipe.seed, 0, 1])
    return known[undersample(labels[known], max(POOL_RATIO, 2 * recipe.ratio), random, POOL)]


def restored(sample: Sample, others: float) -> Sample:
    """The sample with its non-events weighing as much as all the non-events that they were drawn from."""
    scale = np.where(sample.labels == 1, 1, others / sample.weights[sample.labels == 0].sum())
    return Sample(sample.matrix, sample.rows, sample.columns, sample.labels, sample.weights * scale, sample.persons)


def _calibrated(model: RiskModel, scores: np.ndarray, unseen: Sample, trials: Sequence[boosting.Trial] = ()) -> Fitted:
    model.calibration = recalibrate(scores, unseen.labels, unseen.weights)
    return Fitted(model, auc(unseen.labels, model.calibration.risk(scores), unseen.weights), trials)


def _tree_share(trees: np.ndarray, linear: np.ndarray, sample: Sample) -> float:
    losses = []
    for share in SHARES:
        scores = share * trees + (1 - share) * linear
        intercept, slope = recalibrate(scores, sample.labels, sample.weights)
        losses.append(sample.weights * log_loss(intercept + slope * scores, sample.labels))
    best = int(np.argmin([loss.sum() for loss in losses]))
    gains = np.bincount(np.unique(sample.persons, return_inverse=True)[1], losses[0] - losses[best])
    return SHARES[best] if gains.sum() > EVIDENCE * gains.std() * np.sqrt(len(gains)) else 0.0


def _folds(sample: Sample, recipe: Recipe) -> np.ndarray:
    return sample.folds(max(recipe.restarts, LEAST_FOLDS), np.random.default_rng([*recipe.seed, 0, 2]))


def regression(sample: Sample, others: float, recipe: Recipe, free: Sequence[int] = ()) -> tuple[Fitted, np.ndarray]:
    """The cross-fitted baseline, and its scores out of fold. `others` is what the non-events weighed before pooling."""
    whole = restored(sample, others)
    model, scores = logistic.fit(whole, _folds(sample, recipe), least=recipe.least, free=free)
    return _calibrated(model, scores, whole), scores


def cross_fit(sample: Sample, others: float, recipe: Recipe, baseline: tuple[Fitted, np.ndarray]) -> Fitted:
    """Each restart leaves out a fold of persons. Its scores for them decide the blend and the calibration."""
    folds, random = _folds(sample, recipe), np.random.default_rng([*recipe.seed, 0, 3])
    judged = folds < round(0.3 * (folds.max() + 1))
    searched = sample.pick(~judged).undersampled(recipe.ratio, random, SEARCH_PLENTY)
    trials = boosting.search(searched, sample.pick(judged), trials=recipe.trials, seed=recipe.seed)
    parameters, boosters, scores = boosting.best(trials).parameters, [], np.zeros(len(folds))
    for fold in np.unique(folds):
        train = sample.pick(folds != fold).undersampled(recipe.ratio, random, PLENTY)
        boosters.append(boosting.fit(train, parameters, least=recipe.least, seed=int(random.integers(2**31))))
        scores[folds == fold] = Ensemble(parameters, boosters[-1:]).scores(sample.pick(folds == fold).values())[0]
    (linear, linear_scores), whole = baseline, restored(sample, others)
    share = _tree_share(scores, linear_scores, whole)
    model = Ensemble(parameters | {"tree_share": share, "linear": linear.model.parameters}, boosters)
    return _calibrated(model, share * scores + (1 - share) * linear_scores, whole, trials)


def as_in_paper(train: Sample, validation: Sample, recipe: Recipe) -> Fitted:
    """Trees alone, on fresh undersamples of the training persons. The validation persons tune and calibrate them."""
    random = np.random.default_rng([*recipe.seed, 0, 3])
    draws = [train.undersampled(recipe.ratio, random) for _ in range(recipe.restarts + 1)]
    trials = boosting.search(draws.pop(), validation, trials=recipe.trials, seed=recipe.seed)
    parameters = boosting.best(trials).parameters
    boosters = [boosting.fit(draw, parameters, least=recipe.least, seed=int(random.integers(2**31))) for draw in draws]
    model = Ensemble(parameters | {"tree_share": 1.0}, boosters)
    return _calibrated(model, model.scores(validation.values()).mean(axis=0, dtype=np.float64), validation, trials)
