"""What the boosted models and their baseline share: samples of a feature matrix, and a fitted, calibrated model."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from comorbase.udf.calibration import Calibration, recalibrate
from comorbase.udf.metrics import auc

CHUNK = 20_000


@dataclass(frozen=True)
class Sample:
    """Some rows and columns of a feature matrix, with the rows' labels. NaN is missing. The matrix is not copied."""

    matrix: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    labels: np.ndarray

    @classmethod
    def whole(cls, matrix: np.ndarray, labels: np.ndarray) -> "Sample":
        return cls(matrix, np.arange(len(matrix)), np.arange(matrix.shape[1]), labels)

    def values(self) -> np.ndarray:
        return self.matrix.take(self.rows, axis=0).take(self.columns, axis=1).astype(np.float32, copy=False)

    def pick(self, places: np.ndarray | slice) -> "Sample":
        return replace(self, rows=self.rows[places], labels=self.labels[places])

    def chunks(self) -> Iterator[np.ndarray]:
        for start in range(0, len(self.rows), CHUNK):
            yield self.pick(slice(start, start + CHUNK)).values()

    def undersampled(self, ratio: float, random: np.random.Generator) -> "Sample":
        """Every row with the event, and so many without for each of them, or all if there are fewer."""
        events, others = np.flatnonzero(self.labels == 1), np.flatnonzero(self.labels == 0)
        size = min(len(others), max(1, round(ratio * len(events))))
        return self.pick(np.sort(np.concatenate([events, random.choice(others, size, replace=False)])))


class RiskModel(ABC):
    """One or more restarts, whose mean log-odds a calibration turns into a risk."""

    parameters: dict[str, Any]
    calibration = Calibration(0.0, 1.0)

    @abstractmethod
    def scores(self, values: np.ndarray) -> np.ndarray:
        """Uncalibrated log-odds, by restart and row."""

    @abstractmethod
    def contributions(self, values: np.ndarray) -> Iterator[np.ndarray]:
        """For each restart, the SHAP values of the uncalibrated log-odds, by row and feature."""

    def scores_of(self, sample: Sample) -> np.ndarray:
        """The scores of a sample, without a copy of all its features."""
        return np.concatenate([self.scores(chunk) for chunk in sample.chunks()], axis=1)

    def risk(self, values: np.ndarray) -> np.ndarray:
        return self.risk_of(self.scores(values))

    def risk_of(self, scores: np.ndarray) -> np.ndarray:
        return self.calibration.risk(scores.mean(axis=0, dtype=np.float64))

    def shap(self, values: np.ndarray) -> Iterator[np.ndarray]:
        """For each restart, the SHAP values in log-odds of the calibrated risk."""
        return (self.calibration.slope * part for part in self.contributions(values))

    def calibrate(self, validation: Sample) -> float:
        """Recalibrate on instances that were not undersampled, and give the AUC on them."""
        scores = self.scores_of(validation)
        self.calibration = recalibrate(scores.mean(axis=0, dtype=np.float64), validation.labels)
        return auc(validation.labels, self.risk_of(scores))
