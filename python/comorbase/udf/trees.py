"""A fitted ensemble of XGBoost models: its scores and its SHAP values."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import xgboost

from comorbase.udf.risk_model import RiskModel


class Ensemble(RiskModel):
    """The restarts of one model, each in XGBoost's own format."""

    def __init__(self, parameters: dict[str, Any], boosters: Sequence[bytes]) -> None:
        self.parameters, self.boosters = parameters, list(boosters)
        self._loaded = [xgboost.Booster({"nthread": 1}, model_file=bytearray(booster)) for booster in boosters]

    def scores(self, values: np.ndarray) -> np.ndarray:
        return np.stack([booster.inplace_predict(values, predict_type="margin") for booster in self._loaded])

    def contributions(self, values: np.ndarray) -> Iterator[np.ndarray]:
        from comorbase.udf.tree_shap import shap_values

        return (shap_values(json.loads(booster.save_raw("json")), values) for booster in self._loaded)
