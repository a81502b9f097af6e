"""Read the features and the fitted models from a warehouse, as training, scoring and prediction all do."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np

from comorbase.analyses.risk.settings import BASELINE, FAMILIES
from comorbase.errors import UserError, did_you_mean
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

    @property
    def is_flag(self) -> bool:
        return self.measure in ("present", "female") or (self.family == "columns" and self.absent == 0)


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
    """What is known of the outcome's instances in these splits, by rising key."""
    query = """
        SELECT instance_key, person_key, label, weight, split = 'test' AS is_test, split = 'train' AS is_train
        FROM work.risk_labels WHERE outcome = ? AND list_contains(?, split) ORDER BY instance_key
    """
    return {name: np.asarray(a) for name, a in db.arrays(query, [outcome, list(splits)]).items()}


def demographic(features: Sequence[Feature], columns: Iterable[int]) -> list[int]:
    """The places of age and sex among these columns."""
    return [place for place, column in enumerate(columns) if features[column].measure in ("age", "female")]


def check_models(db: Queries, schema: str, path: Path, model: str, outcomes: Sequence[str]) -> list[str]:
    """The outcomes asked for, or all that have this model, in the warehouse that is attached under this name."""
    fitted = db.rows(f"SELECT outcome, model FROM {schema}.risk.models ORDER BY outcome, stage")
    skipped = dict(db.rows(f"SELECT outcome, skipped FROM {schema}.risk.outcomes ORDER BY outcome"))
    if not fitted:
        why = "".join(f"\n{outcome}: {reason}" for outcome, reason in skipped.items() if reason)
        advice = " The study needs a [risk] section, dated records, and a `comorbase refresh`."
        raise UserError(f"{path} holds no risk model.{why or advice}")
    if not db.rows(f"FROM {schema}.meta.views WHERE name = 'risk.feature_ranges'"):
        raise UserError(
            f"{path} holds models of comorbase 0.2.0, which do not allow for censoring or record what they saw. "
            "Run `comorbase refresh` to fit them again; for a frozen copy, refresh its study and freeze that."
        )

    def check(option: str, value: str, known: list[str]) -> None:
        if value not in known:
            advice = did_you_mean(value, known) or f" Choose from: {', '.join(dict.fromkeys(known))}."
            raise UserError(f'{option} "{value}" has no model.{f" {skipped[value]}" if skipped.get(value) else advice}')

    check("--model", model, [name for _, name in fitted])
    names = [outcome for outcome, name in fitted if name == model]
    for outcome in outcomes:
        check("--outcome", outcome, names)
    return list(dict.fromkeys(outcomes)) or names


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
