"""Turn a model's scores into risks."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

GRAIN = 2.0**-32
"""Risks are multiples of this, so their sums are exact in any order."""


def log_loss(margins: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, margins) - labels * margins


def logistic_line(x: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> tuple[float, float]:
    """Intercept and slope of the logistic regression of y on x, by Newton's method. y may be fractions."""
    w = np.ones(len(x)) if weights is None else weights
    centre, spread = float(x.mean()), float(x.std())
    level = float(logit(np.clip(np.average(y, weights=w), GRAIN, 1 - GRAIN)))
    if x.min() == x.max():
        return level, 0.0
    z = (x - centre) / spread

    def loss(line: np.ndarray) -> float:
        margin = line[0] + line[1] * z
        return float((w * log_loss(margin, y)).sum())

    line = np.array([level, 0.0])
    for _ in range(50):
        fitted = expit(line[0] + line[1] * z)
        residual, weight = w * (y - fitted), w * fitted * (1 - fitted)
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


def recalibrate(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None) -> Calibration:
    """Platt scaling, on instances whose weights undo any censoring and undersampling.

    His softened labels keep the slope finite when the scores separate the labels. Scores that rank worse than chance
    are not turned round: everyone then gets the event rate.
    """
    w = np.ones(len(labels)) if weights is None else weights
    events, others = w[labels == 1].sum(), w[labels == 0].sum()
    softened = np.where(labels == 1, (events + 1) / (events + 2), 1 / (others + 2))
    intercept, slope = logistic_line(scores.astype(np.float64), softened, w)
    return Calibration(intercept, slope) if slope > 0 else Calibration(float(logit(events / (events + others))), 0.0)


def with_slope(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray, slope: float) -> Calibration:
    """The line of this slope under which as many events are expected as there were."""

    def excess(intercept: float) -> float:
        return float(weights @ (expit(intercept + slope * scores) - labels))

    reach = 50 + abs(slope) * np.abs(scores).max()
    return Calibration(brentq(excess, -reach, reach), slope)
