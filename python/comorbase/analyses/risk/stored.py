"""Read the features and the fitted models from a warehouse, as training, scoring and prediction all do."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numba
import numpy as np

from comorbase.analyses.risk.settings import BASELINE, FAMILIES
from comorbase.sqltext import quote
from comorbase.udf.calibration import Calibration
from comorbase.udf.logistic import Logistic
from comorbase.udf.risk_model import RiskModel
from comorbase.udf.trees import Ensemble
from comorbase.warehouse.queries import Queries

FEATURES = ["risk.feature_list", *(f"work.risk_{family}_values" for family in FAMILIES)]
MODELS = ["risk.models", "risk.boosters"]
BLOCK = 250_000
"""Instances whose features are in memory at once, where not all are needed together."""


class Feature(NamedTuple):
    name: str
    family: str
    item: int
    measure: str
    absent: float | None


class Stored(NamedTuple):
    outcome: str
    name: str
    columns: np.ndarray
    """Where its inputs are in feature_list."""
    model: RiskModel


def feature_list(db: Queries) -> list[Feature]:
    rows = db.rows("SELECT feature, family, item, measure, absent FROM risk.feature_list")
    return sorted((Feature(*row) for row in rows), key=lambda f: (FAMILIES.index(f.family), f.item, f.measure))


@numba.njit(cache=True, nogil=True)
def _place(
    matrix: np.ndarray,
    row_of: np.ndarray,
    column_of: np.ndarray,
    keys: np.ndarray,
    items: np.ndarray,
    values: np.ndarray,
) -> None:
    for at in range(len(keys)):
        row, column = row_of[keys[at]], column_of[items[at]]
        if row >= 0 and column >= 0:
            matrix[row, column] = np.nan if np.isinf(values[at]) else values[at]


def feature_matrix(db: Queries, features: Sequence[Feature], keys: np.ndarray) -> np.ndarray:
    """One row for each of these instances, whose keys must rise. NaN is missing."""
    matrix = np.empty((len(keys), len(features)), np.float32)
    matrix[:] = np.array([feature.absent for feature in features], np.float32)
    if not len(keys):
        return matrix
    row_of = np.full(keys[-1] - keys[0] + 1, -1, np.int32)
    row_of[keys - keys[0]] = np.arange(len(keys))
    for family in dict.fromkeys(feature.family for feature in features):
        places = {(f.measure, f.item): place for place, f in enumerate(features) if f.family == family}
        items = range(max(item for _, item in places) + 1)
        column_of = {measure: np.array([places.get((measure, item), -1) for item in items]) for measure, _ in places}
        values = ", ".join(f"coalesce(CAST({quote(measure)} AS FLOAT), 'nan')" for measure in column_of)
        wanted = f"instance_key BETWEEN {keys[0]} AND {keys[-1]} AND item < {len(items)}"
        query = f"SELECT instance_key - {keys[0]}, item, {values} FROM work.risk_{family}_values WHERE {wanted}"
        for batch in db.batches(query):
            key, item, *measured = (column.to_numpy() for column in batch.columns)
            for lookup, value in zip(column_of.values(), measured, strict=True):
                _place(matrix, row_of, lookup, key, item, value)
    return matrix


def blocks(db: Queries, features: Sequence[Feature], keys: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The keys and the features of these instances, a block at a time."""
    for start in range(0, len(keys), BLOCK):
        yield keys[start : start + BLOCK], feature_matrix(db, features, keys[start : start + BLOCK])


def labels_of(db: Queries, outcome: str, *splits: str) -> dict[str, np.ndarray]:
    """instance_key, person_key, label and is_test of the outcome's instances in these splits, by rising key."""
    query = """
        SELECT instance_key, person_key, label, split = 'test' AS is_test FROM work.risk_labels
        WHERE outcome = ? AND list_contains(?, split) ORDER BY instance_key
    """
    return {name: np.asarray(a) for name, a in db.arrays(query, [outcome, list(splits)]).items()}


def stored_models(db: Queries, features: Sequence[Feature], name: str | None = None) -> list[Stored]:
    """Every model, or those of one name, by outcome and stage."""
    query = """
        SELECT outcome, model, features, parameters, intercept, slope, (
            SELECT list(booster ORDER BY restart) FROM risk.boosters b WHERE b.outcome = m.outcome AND b.model = m.model
        )
        FROM risk.models m WHERE model = coalesce(?, model) ORDER BY outcome, stage
    """
    place = {feature.name: number for number, feature in enumerate(features)}
    found = []
    for outcome, stage, inputs, text, intercept, slope, boosters in db.rows(query, [name]):
        model = Logistic(json.loads(text)) if stage == BASELINE else Ensemble(json.loads(text), boosters)
        model.calibration = Calibration(intercept, slope)
        found.append(Stored(outcome, stage, np.array([place[feature] for feature in inputs]), model))
    return found
