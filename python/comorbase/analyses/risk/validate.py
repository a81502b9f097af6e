"""Judge a saved model on another warehouse, without refitting."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import logit

from comorbase.analyses.risk import drift, model_file
from comorbase.analyses.risk.current import as_date
from comorbase.analyses.risk.elsewhere import Site, study_of
from comorbase.analyses.risk.model_file import ModelFile, SavedFeature, SavedModel
from comorbase.analyses.risk.settings import BASELINE, FAMILIES, STAGES
from comorbase.analyses.risk.stored import FEATURES, blocks, feature_matrix, labels_of
from comorbase.disclosure import Protected, protect, settings_for
from comorbase.disclosure.reading import exact_rows, protection_of
from comorbase.disclosure.rules import Count, Figure, Label, Protection, Share
from comorbase.engine.opt_outs import refuse_opted_out
from comorbase.errors import UserError, did_you_mean
from comorbase.modeling.catalog import catalog
from comorbase.study.export import Export
from comorbase.udf.calibration import recalibrate as fit_line
from comorbase.udf.risk_model import Sample
from comorbase.warehouse.connection import ALIAS, warehouse_path
from comorbase.warehouse.database import Connection, attach, describe, open_memory
from comorbase.warehouse.queries import Queries

VIEWS = ("attrition", "metrics", "calibration", "decision_curve", "fairness", "group_calibration")
RECALIBRATED, FOLDS = "recalibrated", 10
ANOTHER_SCALE = 0.5
"""Another site's persons differ, so a measure is taken to have another unit only if most of it is out of range."""
ACCOUNT = Protection(
    "feature family",
    Label("status"),
    Figure("present_in_training", needs=""),
    Count("persons"),
    Count("holders", of="persons"),
    Share("present", "holders", "persons"),
    always=True,
)


@dataclass(frozen=True)
class Validation:
    """Each table has the columns of the view of its name in the schema risk. All but `exportable` are exact."""

    attrition: pd.DataFrame
    metrics: pd.DataFrame
    calibration: pd.DataFrame
    decision_curve: pd.DataFrame
    fairness: pd.DataFrame
    group_calibration: pd.DataFrame
    predictions: pd.DataFrame
    features: pd.DataFrame
    """Each feature of the model, the persons who have it here, and its status."""
    notes: list[str]
    exportable: dict[str, Protected] = field(repr=False)
    """The aggregate tables, through the disclosure filter."""


def _site_names(
    con: Connection, saved: ModelFile, rename: Mapping[str, str]
) -> tuple[list[SavedFeature], dict[str, Any]]:
    """The features as the site spells them, and the keys of [risk] without the columns that it lacks."""
    own = {str(f.name).removeprefix("stay.") for f in saved.features if f.family in ("labs", "columns")}
    for name in rename.keys() - own:
        raise UserError(f'--rename: the model has no lab test or column "{name}".{did_you_mean(name, own)}')
    labs = con.execute(f"SELECT test, unit FROM {ALIAS}.store.labs GROUP BY ALL ORDER BY count(*), 1, 2").fetchall()
    tests = {(test.casefold(), (unit or "").casefold()): (test, unit) for test, unit in labs}
    columns = {
        prefix: {name.casefold(): name for name, _ in describe(con, f"{ALIAS}.core.{table}")}
        for prefix, table in {"": "persons", "stay.": "stays"}.items()
    }
    features, keys = [], {"columns": {}, "stay_columns": {}}  # type: ignore[var-annotated]
    for feature in saved.features:
        name, detail = str(feature.name), feature.detail
        if feature.family == "labs":
            name = rename.get(name, name)
            name, detail = (
                (name, detail)
                if (name, detail) in labs
                else tests.get((name.casefold(), (detail or "").casefold()), (name, detail))
            )
        elif feature.family == "columns":
            prefix = "stay." * name.startswith("stay.")
            bare = name.removeprefix(prefix)
            if column := columns[prefix].get(rename.get(bare, bare).casefold()):
                name, keys["stay_columns" if prefix else "columns"][column] = prefix + column, None
        features.append(feature.model_copy(update={"name": name, "detail": detail}) if feature.name else feature)
    fairness = [name for name in saved.risk.get("fairness", []) if str(name).casefold() in columns[""]]
    return features, {key: list(names) for key, names in keys.items()} | {"fairness": fairness}


def _left_out(features: Sequence[SavedFeature], without: Sequence[str]) -> set[str]:
    known = {name for feature in features for name in (feature.feature, feature.name, feature.family) if name}
    for name in set(without) - known:
        raise UserError(
            f'--without: the model has no feature, lab test, column or family "{name}".{did_you_mean(name, known)}'
        )
    return {f.feature for f in features if {f.feature, f.name, f.family} & set(without)}


def _account(db: Queries, features: Sequence[SavedFeature], left_out: set[str], least: int) -> pd.DataFrame:
    """What the site has of each feature. A measure on another scale stops the validation."""
    [(persons, instances)] = db.rows("SELECT count(DISTINCT person_key), count(*) FROM work.risk_instances")
    listed = [feature.listed for feature in features]
    counts, holders = drift.presence(db, listed), drift.presence(db, listed, of_persons=True)
    measures = [f for f in features if drift.is_measure(f.listed) and f.feature not in left_out]
    matrix = feature_matrix(db, [f.listed for f in measures], np.arange(instances))
    columns = list(zip(measures, matrix.T, strict=True))
    if found := {
        f.name: shift for f, values in columns if (shift := drift.shifted(f.listed, f.range, values, ANOTHER_SCALE))
    }:
        raise UserError(
            "These measures seem to have another unit than in training:\n"
            + "".join(f"  {line}\n" for line in found.values())
            + f'Convert them in the source and refresh, or leave them out: --without "{next(iter(found))}".'
        )
    moved = {f.feature for f, values in columns if drift.shifted(f.listed, f.range, values)}

    def status(feature: SavedFeature) -> str:
        checks = {
            "left out": feature.feature in left_out,
            "lacking": holders[feature.feature] < least,
            "much rarer": drift.has_fallen(counts[feature.feature], instances, feature.present),
            "shifted": feature.feature in moved,
        }
        return next((word for word, holds in checks.items() if holds), "present")

    rows = [
        {"feature": f.feature, "family": f.family, "status": status(f), "present_in_training": f.present}
        | {"persons": persons, "holders": holders[f.feature], "present": holders[f.feature] / persons}
        for f in features
    ]
    return pd.DataFrame(rows)


def _risks(
    db: Queries, saved: ModelFile, left_out: set[str], keys: np.ndarray, models: Sequence[SavedModel]
) -> np.ndarray:
    parts = []
    for _, matrix in blocks(db, [feature.listed for feature in saved.features], keys):
        for column, feature in enumerate(saved.features):
            if feature.feature in left_out:
                matrix[:, column] = np.nan if feature.absent is None else feature.absent
        parts.append([model.risk(matrix) for model in models])
    return np.concatenate(parts, axis=1)


def _recalibrated(
    model: SavedModel, risks: np.ndarray, rows: dict[str, np.ndarray], seed: int
) -> tuple[SavedModel, np.ndarray]:
    """The model with a new intercept and slope, and each instance's risk under a line fitted without that person."""
    scores, labels, weights = logit(risks.astype(np.float64)), rows["label"], rows["weight"]
    folds = Sample.whole(scores[:, None], labels, persons=rows["person_key"]).folds(FOLDS, np.random.default_rng(seed))
    unseen = np.empty_like(risks)
    for held in (folds == fold for fold in range(FOLDS)):
        unseen[held] = fit_line(scores[~held], labels[~held], weights[~held]).risk(scores[held])
    intercept, slope = fit_line(scores, labels, weights)
    line = {"intercept": round(intercept + slope * model.intercept, 3), "slope": round(slope * model.slope, 4)}
    return model.model_copy(update=line), unseen


def _score(site: Site, saved: ModelFile, left_out: set[str], outcomes: Sequence[str], recalibrate: bool) -> ModelFile:
    """Give the site its scores. The result holds the recalibrated models, if they are asked for."""
    db, tables, stages = Queries(site.con), [], []
    updated: list[SavedModel] = []
    for outcome in outcomes:
        rows, models = labels_of(db, outcome, "test"), [model for model in saved.models if model.outcome == outcome]
        risks = dict(
            zip((m.model for m in models), _risks(db, saved, left_out, rows["instance_key"], models), strict=True)
        )
        named: dict[str, np.ndarray] = dict(risks.items())
        for model in reversed(models) if recalibrate else ():  # the model that was asked for comes first in the file
            new, named[RECALIBRATED] = _recalibrated(model, risks[model.model], rows, site.study.seed)
            updated.insert(0, new)
        for name, values in named.items():
            key = {"outcome": outcome, "model": name}
            stages.append(key | {"stage": [BASELINE, *STAGES, RECALIBRATED].index(name)})
            same = {column: pa.repeat(value, len(values)) for column, value in key.items()}
            tables.append(pa.table(same | {"instance_key": rows["instance_key"], "risk": values}))
    site.give("work.risk_scores", pa.concat_tables(tables))
    site.give("risk.models", stages)
    risk = saved.risk | {"outcomes": {name: saved.risk["outcomes"][name] for name in outcomes}}
    thresholds = {name: saved.thresholds[name] for name in outcomes}
    return saved.model_copy(update={"models": updated, "risk": risk, "thresholds": thresholds, "recalibrated": True})


def _notes(db: Queries, saved: ModelFile, audited: Sequence[str]) -> Iterator[str]:
    for outcome, skipped in db.rows("SELECT outcome, skipped FROM risk.outcomes WHERE skipped IS NOT NULL ORDER BY 1"):
        yield f"{outcome} is not judged. {skipped}"
    for name in saved.risk.get("fairness", []):
        if name not in audited:
            yield f"Fairness by {name} is left out: the persons have no such column."
    for age in (f for f in saved.features if f.measure == "age" and f.usual_from is not None):
        query = "SELECT avg((age NOT BETWEEN ? AND ?)::INTEGER) FROM work.risk_demographics_values"
        [(share,)] = db.rows(query, [age.usual_from, age.usual_to])
        if share and share > (age.unusual or 0) + 0.05:
            yield (
                f"{share:.0%} of the instances are not aged {age.usual_from:g} to {age.usual_to:g}, as nearly all "
                "were in training. They are judged too. To leave them out, give --cohort."
            )


def _exportable(site: Site, account: pd.DataFrame, export: Export) -> dict[str, Protected]:
    site.provide(*(name for view in VIEWS if (name := f"work.export_risk_{view}") in catalog()))
    tables = {"features": protect(account, ACCOUNT, export)}
    for view in VIEWS:  # `protected` would take this connection for a warehouse's
        name = f"risk.{view}"
        tables[view] = protect(exact_rows(site.con, name, export), protection_of(site.con, name, export), export)
    return tables


def validate(
    file: str | Path,
    study: str | Path = ".",
    *,
    cohort: str | None = None,
    start: date | str | None = None,
    rename: Mapping[str, str] | None = None,
    without: str | Sequence[str] = (),
    recalibrate: str | Path | None = None,
    min_events: int = 20,
    resamples: int = 1000,
    quiet: bool = False,
) -> Validation:
    """Judge a saved model on everyone of its cohort in another warehouse, which is only read.

    Args:
        file: What `save_model` wrote.
        study: A study file, its folder, a frozen copy or a warehouse. It needs no [risk] section.
        cohort: One of the warehouse's cohorts, in place of the model's own.
        start: Another first day of the first observation, for a model whose windows follow the calendar.
        rename: The names that the model's lab tests and columns have here, by their names in the model.
        without: Features, lab tests, columns or families to treat as lacking.
        recalibrate: A file to write, with the model's intercept and slope fitted to this warehouse.
        min_events: An outcome is not judged unless so many persons have it, and so many do not.
        resamples: Resamples of the persons behind each 95% limit.
        quiet: Print no messages to stderr.
    """
    saved, target = model_file.read(Path(file)), None if recalibrate is None else Path(recalibrate)
    if target:
        model_file.check_target(target)
    if start and "start" not in saved.risk:
        raise UserError("--start has no meaning for this model, whose windows count from each person's own dates.")
    if min_events < 1 or not 20 <= resamples <= 5000:
        raise UserError("min_events must be at least 1, and resamples from 20 to 5000.")
    left_out = _left_out(saved.features, [without] if isinstance(without, str) else without)
    refuse_opted_out(Path(study))
    with open_memory() as con:
        attach(con, warehouse_path(study), ALIAS)
        con.execute(f"USE {ALIAS}")
        export, db = settings_for(study, con), Queries(con)
        con.execute("USE memory")
        features, changes = _site_names(con, saved, rename or {})
        changes |= {"threshold": saved.thresholds, "min_events": min_events, "resamples": resamples}
        changes |= {"start": as_date(start, "start")} if start else {}
        there, is_own = study_of(con, saved, Path(file), cohort, changes)
        site = Site(con, there, ["risk"] if is_own else ["risk", "cohorts"], quiet)
        everyone = {"seed": there.seed, "train_below": "", "validation_below": "", "late_entrants": False}
        site.give("settings.risk_split", [everyone])
        for family in FAMILIES:
            listed = {"item", "name", "detail", "measure", "feature", "absent"}
            site.give(
                f"work.risk_{family}_list", [f.model_dump(include=listed) for f in features if f.family == family]
            )
        site.provide(*FEATURES, "risk.outcomes")
        notes = list(_notes(db, saved, changes["fairness"]))
        if not (outcomes := [name for (name,) in db.rows("SELECT outcome FROM work.risk_targets ORDER BY 1")]):
            options = "The model's own settings are fixed, but see --start, --cohort and --min-events."
            raise UserError("\n".join([f"{file} cannot be judged on this warehouse.", *notes, options]))
        account = _account(db, features, left_out, export.min_count)
        updated = _score(site, saved, left_out, outcomes, target is not None)
        site.provide(*(f"risk.{view}" for view in (*VIEWS, "predictions")))
        tables = {view: db.frame(f"FROM risk.{view} ORDER BY ALL") for view in (*VIEWS, "predictions")}
        found = Validation(**tables, features=account, notes=notes, exportable=_exportable(site, account, export))
    if target:
        model_file.write(updated, target)
    return found
