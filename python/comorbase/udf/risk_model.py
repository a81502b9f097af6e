"""What the boosted models and their baseline share: samples of a feature matrix, and a fitted, calibrated model."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from comorbase.udf.calibration import Calibration

CHUNK = 20_000


@dataclass(frozen=True)
class Sample:
    """Some rows and columns of a feature matrix, with what is known of the rows. NaN is missing. Nothing is copied."""

    matrix: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    """How many instances each row stands for."""
    persons: np.ndarray

    @classmethod
    def whole(
        cls,
        matrix: np.ndarray,
        labels: np.ndarray,
        weights: np.ndarray | None = None,
        persons: np.ndarray | None = None,
    ) -> "Sample":
        rows = np.arange(len(matrix))
        weights = np.ones(len(rows)) if weights is None else weights
        return cls(matrix, rows, np.arange(matrix.shape[1]), labels, weights, rows if persons is None else persons)

    def values(self) -> np.ndarray:
        return self.matrix.take(self.rows, axis=0).take(self.columns, axis=1).astype(np.float32, copy=False)

    def pick(self, places: np.ndarray) -> "Sample":
        own = {name: getattr(self, name)[places] for name in ("rows", "labels", "weights", "persons")}
        return replace(self, **own)

    def undersampled(self, ratio: float, random: np.random.Generator, plenty: int = 0) -> "Sample":
        """Every row with the event, and so many without for each of them: at least `plenty`, and at most all."""
        return self.pick(undersample(self.labels, ratio, random, plenty))

    def folds(self, count: int, random: np.random.Generator) -> np.ndarray:
        """Each row's fold. A person is in one fold, and the persons with the event are spread evenly."""
        _, person = np.unique(self.persons, return_inverse=True)
        has_event = np.bincount(person, self.labels) > 0
        fold = np.empty(len(has_event), int)
        fold[np.lexsort([random.random(len(fold)), has_event])] = np.arange(len(fold)) % count
        return fold[person]


def undersample(labels: np.ndarray, ratio: float, random: np.random.Generator, plenty: int = 0) -> np.ndarray:
    events, others = np.flatnonzero(labels == 1), np.flatnonzero(labels == 0)
    size = min(len(others), max(1, plenty, round(ratio * len(events))))
    return np.sort(np.concatenate([events, random.choice(others, size, replace=False)]))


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

    def scores_of(self, matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The scores of these rows, without a copy of all their features."""
        chunks = (matrix.take(rows[at : at + CHUNK], axis=0) for at in range(0, len(rows), CHUNK))
        return np.concatenate([self.scores(chunk.take(columns, axis=1)) for chunk in chunks], axis=1)

    def risk(self, values: np.ndarray) -> np.ndarray:
        return self.risk_of(self.scores(values))

    def risk_of(self, scores: np.ndarray) -> np.ndarray:
        return self.calibration.risk(scores.mean(axis=0, dtype=np.float64))

    def shap(self, values: np.ndarray) -> Iterator[np.ndarray]:
        """For each restart, the SHAP values in log-odds of the calibrated risk."""
        return (self.calibration.slope * part for part in self.contributions(values))
