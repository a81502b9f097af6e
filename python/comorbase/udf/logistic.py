"""The baseline that the boosted models must beat: ridge logistic regression."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from comorbase.udf.metrics import auc
from comorbase.udf.risk_model import RiskModel, Sample

PENALTIES = (1e4, 1e3, 1e2, 10.0, 1.0)
RATIO = 10
"""Instances without the event for each one with it. More would add little, and cost memory."""
TAIL = 0.005


class Logistic(RiskModel):
    """Each feature is clipped, centred and multiplied by its weight. A missing one adds a weight of its own instead."""

    def __init__(self, parameters: dict[str, Any]) -> None:
        self.parameters = parameters
        self._arrays = {name: np.array(value) for name, value in parameters.items()}

    def contributions(self, values: np.ndarray) -> Iterator[np.ndarray]:
        given = self._arrays
        known = (np.clip(values, given["lowest"], given["highest"]) - given["mean"]) * given["weight"]
        yield (
            np.where(np.isnan(values), given["missing_weight"], known)
            - given["missing_share"] * given["missing_weight"]
        )

    def scores(self, values: np.ndarray) -> np.ndarray:
        return np.stack([part.sum(axis=1) for part in self.contributions(values)])


def _range(column: np.ndarray) -> tuple[float, float]:
    """Where to clip, so that a mistyped lab value cannot decide the fit. A rare flag is not clipped away."""
    known = column[~np.isnan(column)]
    if not len(known):
        return 0.0, 0.0
    lowest, highest = np.quantile(known, [TAIL, 1 - TAIL])
    return (float(lowest), float(highest)) if lowest < highest else (float(known.min()), float(known.max()))


def fit(train: Sample, validation: Sample, *, seed: Sequence[int]) -> Logistic:
    """Fit with the penalty that gives the best validation AUC. The result is not yet calibrated."""
    from sklearn.linear_model import LogisticRegression

    random = np.random.default_rng([*seed, 0])
    train, validation = train.undersampled(RATIO, random), validation.undersampled(RATIO, random)
    values, judged = train.values().astype(np.float64), validation.values()
    lowest, highest = np.array([_range(column) for column in values.T]).T
    missing = np.isnan(values)
    values = np.clip(values, lowest, highest)
    mean = np.nansum(values, axis=0) / np.maximum((~missing).sum(axis=0), 1)
    values = np.where(missing, 0, values - mean)
    # Flags keep their own scale: standardising would let a rare one escape the penalty.
    spread = np.where((lowest == highest) | ((lowest == 0) & (highest == 1)), 0.5, values.std(axis=0))
    sometimes = missing.any(axis=0)
    design = np.hstack([values / spread, missing[:, sometimes]])
    shared = {"lowest": lowest, "highest": highest, "mean": mean, "missing_share": missing.mean(axis=0)}

    regression = LogisticRegression(solver="newton-cholesky", warm_start=True)
    models = []
    for penalty in PENALTIES:
        weights = regression.set_params(C=1 / penalty).fit(design, train.labels).coef_[0]
        missing_weight = np.zeros(len(mean))
        missing_weight[sometimes] = weights[len(mean) :]
        arrays = shared | {"weight": weights[: len(mean)] / spread, "missing_weight": missing_weight}
        models.append(Logistic({"penalty": penalty} | {name: array.tolist() for name, array in arrays.items()}))
    return max(models, key=lambda model: auc(validation.labels, model.scores(judged)[0]))
