"""A fitted ensemble of XGBoost models, blended with a regression: its scores and its SHAP values."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import xgboost

from comorbase.udf.logistic import Logistic
from comorbase.udf.risk_model import RiskModel


class Ensemble(RiskModel):
    """The restarts of one model, each in XGBoost's own format.

    Their log-odds count by the parameter tree_share. The rest is those of the regression in the parameter linear.
    """

    def __init__(self, parameters: dict[str, Any], boosters: Sequence[bytes]) -> None:
        self.parameters, self.boosters = parameters, list(boosters)
        self.share: float = parameters.get("tree_share", 1)
        self.linear = Logistic(parameters["linear"]) if self.share < 1 else None
        self._loaded = [xgboost.Booster({"nthread": 1}, model_file=bytearray(booster)) for booster in boosters]

    def as_json(self) -> list[dict[str, Any]]:
        return [json.loads(booster.save_raw("json")) for booster in self._loaded]

    def margins(self, values: np.ndarray) -> np.ndarray:
        """The trees' own log-odds, by restart and row."""
        return np.stack([booster.inplace_predict(values, predict_type="margin") for booster in self._loaded])

    def scores(self, values: np.ndarray) -> np.ndarray:
        if self.linear is None:
            return self.margins(values)
        rest = (1 - self.share) * self.linear.scores(values)
        return rest + self.share * self.margins(values) if self.share else rest

    def contributions(self, values: np.ndarray) -> Iterator[np.ndarray]:
        from comorbase.udf.tree_shap import shap_values

        rest = (1 - self.share) * next(self.linear.contributions(values)) if self.linear else np.zeros(1)
        if not self.share:
            return iter([rest])
        return (rest + self.share * shap_values(model, values) for model in self.as_json())
