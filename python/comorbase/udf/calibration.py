"""Turn a model's scores into risks."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

GRAIN = 2.0**-32
"""Risks are multiples of this, so their sums are exact in any order."""


def logistic_line(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Intercept and slope of the logistic regression of y on x, by Newton's method. y may be fractions."""
    centre, spread = float(x.mean()), float(x.std())
    level = float(logit(np.clip(y.mean(), GRAIN, 1 - GRAIN)))
    if x.min() == x.max():
        return level, 0.0
    z = (x - centre) / spread

    def loss(line: np.ndarray) -> float:
        margin = line[0] + line[1] * z
        return float((np.logaddexp(0, margin) - y * margin).sum())

    line = np.array([level, 0.0])
    for _ in range(50):
        fitted = expit(line[0] + line[1] * z)
        residual, weight = y - fitted, fitted * (1 - fitted)
        cross = (weight * z).sum()
        hessian = np.array([[weight.sum(), cross], [cross, (weight * z * z).sum()]])
        step = np.linalg.lstsq(hessian, np.array([residual.sum(), (residual * z).sum()]))[0]
        while np.abs(step).max() > 0.1 and loss(line + step) > loss(line):
            step /= 2
        line += step
        if np.abs(step).max() < 1e-8:
            break
    return float(line[0] - line[1] * centre / spread), float(line[1] / spread)


class Calibration(NamedTuple):
    """A straight line from a model's log-odds to the log-odds of the true event rate."""

    intercept: float
    slope: float

    def risk(self, scores: np.ndarray) -> np.ndarray:
        """Risks strictly between 0 and 1, in single precision."""
        risks = expit(self.intercept + self.slope * scores.astype(np.float64))
        return np.clip(np.round(risks / GRAIN) * GRAIN, GRAIN, 1 - 2.0**-24).astype(np.float32)


def recalibrate(scores: np.ndarray, labels: np.ndarray) -> Calibration:
    """Platt scaling, on instances that were not undersampled.

    His softened labels keep the slope finite when the scores separate the labels. Scores that rank worse than chance
    are not turned round: everyone then gets the event rate.
    """
    events = int(labels.sum())
    softened = np.where(labels == 1, (events + 1) / (events + 2), 1 / (len(labels) - events + 2))
    intercept, slope = logistic_line(scores.astype(np.float64), softened)
    return Calibration(intercept, slope) if slope > 0 else Calibration(float(logit(labels.mean())), 0.0)
