"""Write stored models to a file that can leave the registry."""

import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import comorbase
from comorbase.analyses.risk import model_file
from comorbase.analyses.risk.settings import BASELINE
from comorbase.analyses.risk.stored import Stored, check_models, feature_list, stored_models
from comorbase.disclosure import protected, settings_for
from comorbase.engine.opt_outs import refuse_opted_out
from comorbase.errors import UserError
from comorbase.udf.forest import Forest, Tree, plain, trees_of
from comorbase.udf.logistic import TERM
from comorbase.udf.trees import Ensemble
from comorbase.warehouse.connection import ALIAS, connect, warehouse_path
from comorbase.warehouse.queries import Queries

STEP = 0.05
"""Shares are given in steps of this."""
DEVELOPMENT = ["outcome", "model", "persons", "event_persons", "auc", "auc_lower", "auc_upper"]


def _renumbered(tree: Tree, places: Sequence[int]) -> Tree:
    if not isinstance(tree, Sequence):
        return tree
    feature, cut, missing_left, left, right = tree
    return [places[feature], cut, missing_left, _renumbered(left, places), _renumbered(right, places)]


def _terms(linear: dict[str, Any], places: Sequence[int]) -> Iterator[dict[str, float]]:
    for place, *numbers in zip(places, *(linear[name] for name in TERM), strict=True):
        term = dict(zip(TERM, numbers, strict=True))
        if term["weight"] or term["missing_weight"]:
            yield {"feature": place} | term


def _as_data(stored: Stored, places: Sequence[int]) -> dict[str, Any]:
    model, (intercept, slope) = stored.model, stored.model.calibration
    share, linear, trees, weight = 0.0, model.parameters, [], 0.0
    if isinstance(model, Ensemble):
        share, linear = model.share, model.parameters.get("linear", {})
        if share:
            trees = [plain(tree) for restart in model.as_json() for tree in trees_of(restart)]
            weight, row = share / len(model.boosters), np.zeros((1, len(places)), np.float32)
            # What XGBoost starts from, and the trees with no split, become part of the intercept.
            trees = [tree for tree in trees if isinstance(tree, Sequence)]
            start = share * model.margins(row).mean(dtype=np.float64) - weight * Forest(trees, len(places)).sum(row)[0]
            intercept += slope * float(start)
    return {
        "outcome": stored.outcome,
        "model": stored.name,
        "intercept": round(intercept, 3),
        "slope": round(slope, 4),
        "linear_weight": 1 - share,
        "tree_weight": weight,
        "terms": list(_terms(linear, places)) if share < 1 else [],
        "trees": [_renumbered(tree, places) for tree in trees],
    }


def _features(db: Queries, names: Sequence[str]) -> list[dict[str, Any]]:
    query = """
        SELECT to_json(t) FROM (
            SELECT * EXCLUDE (lowest, highest) FROM risk.feature_list JOIN risk.feature_ranges USING (feature)
        ) t
    """
    rows = {row["feature"]: row for row in (json.loads(text) for (text,) in db.rows(query))}
    for row in rows.values():
        row["present"] = round(STEP * round(row["present"] / STEP), 2)
        row["unusual"] = row["unusual"] and round(STEP * math.ceil(row["unusual"] / STEP), 2)
    return [rows[name] for name in names]


def _definition(
    db: Queries, min_count: int, outcomes: Sequence[str], features: Sequence[dict[str, Any]]
) -> dict[str, Any]:
    found = dict(json.loads(db.rows("FROM work.risk_definition")[0][0]))
    if (least := found.pop("min_persons")) < min_count:
        raise UserError(
            f"A leaf or a bound of these models may rest on {least} persons, but [export] min_count is {min_count}. "
            f"Add min_persons = {min_count} under [risk], and refresh."
        )
    risk, columns = (
        found["risk"],
        {feature["name"].casefold() for feature in features if feature["family"] == "columns"},
    )
    risk["outcomes"] = {outcome: risk["outcomes"][outcome] for outcome in outcomes}
    risk["columns"] = [name for name in risk["columns"] if name.casefold() in columns]
    risk["stay_columns"] = [name for name in risk["stay_columns"] if f"stay.{name}".casefold() in columns]
    return found


def save_model(
    file: str | Path, study: str | Path = ".", *, outcomes: str | Sequence[str] = (), model: str = "full"
) -> Path:
    """Write a model and its baseline, with their cohort, features and outcomes, as one file with no person's data.

    Args:
        file: The JSON file to write.
        study: A study file, its folder, a frozen copy or a warehouse.
        outcomes: Only these outcomes. Default: all that have a model.
        model: A stage, or "logistic" for the baseline alone.
    """
    path = Path(file)
    model_file.check_target(path)
    refuse_opted_out(Path(study))
    with connect(study, functions=False) as con:
        db, export = Queries(con), settings_for(study, con)
        names = check_models(
            db, ALIAS, warehouse_path(study), model, [outcomes] if isinstance(outcomes, str) else outcomes
        )
        listed = feature_list(db)
        chosen = [
            m
            for name in dict.fromkeys([model, BASELINE])
            for m in stored_models(db, listed, name)
            if m.outcome in names
        ]
        used = sorted({int(column) for stored in chosen for column in stored.columns})
        features = _features(db, [listed[column].name for column in used])
        rates = dict(db.rows("SELECT outcome, threshold FROM risk.thresholds WHERE stated"))
        metrics = protected(con, "risk.metrics", export, outcome=names, model=[model, BASELINE])
        content = _definition(db, export.min_count, names, features) | {
            "written_by": f"comorbase {comorbase.__version__}",
            "thresholds": {name: min(float(f"{rates[name]:.2g}"), 0.99) for name in names},
            "development": metrics.text()[DEVELOPMENT].to_dict("records"),
            "features": features,
            "models": [_as_data(stored, [used.index(column) for column in stored.columns]) for stored in chosen],
        }
    model_file.write(model_file.ModelFile.model_validate(content), path)
    return path
