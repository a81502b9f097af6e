"""Score the current patients with the stored models. The warehouse is only read."""

import os
import sys
from collections.abc import Callable, Sequence
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from comorbase.analyses.risk.current import build_features
from comorbase.analyses.risk.stored import Feature, Stored, blocks, feature_list, stored_models
from comorbase.analyses.risk.workers import in_parallel
from comorbase.errors import UserError, did_you_mean
from comorbase.udf.risk_model import CHUNK
from comorbase.warehouse.connection import ALIAS, warehouse_path
from comorbase.warehouse.database import Connection, attach, open_memory
from comorbase.warehouse.queries import Queries

if TYPE_CHECKING:
    import pandas as pd

RESULT = "SELECT * FROM predictions ORDER BY outcome, risk DESC NULLS LAST, person_id"


def _check(con: Connection, path: Path, model: str, outcomes: Sequence[str]) -> list[str]:
    """The outcomes to score."""
    fitted = con.execute(f"SELECT outcome, model FROM {ALIAS}.risk.models ORDER BY outcome, stage").fetchall()
    skipped = dict(con.execute(f"SELECT outcome, skipped FROM {ALIAS}.risk.outcomes ORDER BY outcome").fetchall())
    if not fitted:
        why = "".join(f"\n{outcome}: {reason}" for outcome, reason in skipped.items() if reason)
        advice = " The study needs a [risk] section, dated records, and a `comorbase refresh`."
        raise UserError(f"{path} holds no risk model.{why or advice}")
    names, models = (list(dict.fromkeys(column)) for column in zip(*fitted, strict=True))
    for option, value, known in [("--model", model, models), *(("--outcome", name, names) for name in outcomes)]:
        if value not in known:
            advice = did_you_mean(value, known) or f" Choose from: {', '.join(known)}."
            raise UserError(f'{option} "{value}" has no model.{f" {skipped[value]}" if skipped.get(value) else advice}')
    return list(dict.fromkeys(outcomes)) or names


def _reason(feature: Feature, value: float) -> str:
    if np.isnan(value):
        return f"{feature.name} is missing"
    if feature.measure in ("present", "female") or (feature.family == "columns" and feature.absent == 0):
        return f"{feature.name}: {'yes' if value else 'no'}"
    return f"{feature.name} = {value:.0f}" if abs(value) >= 1000 else f"{feature.name} = {value:.3g}"


def _scored(
    keys: np.ndarray, matrix: np.ndarray, features: Sequence[Feature], reasons: int, job: tuple[Stored, np.ndarray]
) -> pa.Table:
    """Risks, with the features that raise each the most."""
    stored, rows = job
    values = matrix.take(rows, axis=0).take(stored.columns, axis=1)
    table = {
        "outcome": pa.repeat(stored.outcome, len(rows)),
        "instance_key": keys[rows],
        "risk": stored.model.risk(values),
    }
    shap = np.mean(list(stored.model.shap(values)), axis=0) if reasons else np.zeros((len(rows), 0))
    inputs, everyone = [features[column] for column in stored.columns], np.arange(len(rows))
    for number in range(1, reasons + 1):
        top = shap.argmax(axis=1)
        size, shap[everyone, top] = shap[everyone, top], 0
        found = zip(top.tolist(), values[everyone, top].tolist(), size > 0, strict=True)
        texts = [_reason(inputs[column], value) if raises else None for column, value, raises in found]
        table[f"reason_{number}"] = pa.array(texts, pa.string())
        table[f"shap_{number}"] = pa.array(size.round(4), mask=size <= 0)
    return pa.table(table)


def predictions(
    path: str | Path, as_of: date | None, model: str, outcomes: Sequence[str], reasons: int, say: Callable[[str], None]
) -> Connection:
    """A connection on which RESULT gives one row for each current patient and outcome."""
    warehouse, con = warehouse_path(path), open_memory()
    attach(con, warehouse, ALIAS)
    outcomes = _check(con, warehouse, model, outcomes)
    build_features(con, as_of, say)
    con.execute("CREATE TABLE wanted AS FROM work.risk_wanted WHERE list_contains(?, outcome)", [outcomes])
    db = Queries(con)
    features = feature_list(db)
    models = [stored for stored in stored_models(db, features, model) if stored.outcome in outcomes]
    query = "SELECT instance_key FROM wanted WHERE outcome = ? AND note IS NULL"
    wanted = {name: con.execute(query, [name]).fetchnumpy()["instance_key"] for name in outcomes}
    [(patients,)] = con.execute("SELECT count(*) FROM work.risk_instances").fetchall()
    [(threads,)] = con.execute(f"SELECT arg_max(settings ->> 'threads', run_id) FROM {ALIAS}.meta.runs").fetchall()

    explained = "".join(f", reason_{n} VARCHAR, shap_{n} DOUBLE" for n in range(1, reasons + 1))
    con.execute(f"CREATE TABLE scored (outcome VARCHAR, instance_key INTEGER, risk FLOAT{explained})")
    for keys, matrix in blocks(db, features, np.arange(patients)):
        held = [(stored, np.flatnonzero(np.isin(keys, wanted[stored.outcome]))) for stored in models]
        jobs = [(stored, rows[at : at + CHUNK]) for stored, rows in held for at in range(0, len(rows), CHUNK)]
        work = partial(_scored, keys, matrix, features, reasons)
        for table in in_parallel(work, jobs, int(threads or os.cpu_count() or 1)):
            con.from_arrow(table).insert_into("scored")
    con.execute(
        """
        CREATE VIEW predictions AS
        SELECT person_id, outcome, observation_end, scored.* EXCLUDE (outcome, instance_key), note
        FROM wanted LEFT JOIN scored USING (outcome, instance_key)
        """
    )
    if not patients:
        say("Nobody is in the cohort, alive and covered on that day.")
    for name, meaning in con.execute(f"SELECT outcome, meaning FROM {ALIAS}.risk.outcomes ORDER BY outcome").fetchall():
        if patients and name in outcomes:
            say(f"{name}: {len(wanted[name]):,} of {patients:,} patients scored. The risk is that it is {meaning}.")
    return con


def predict(
    study: str | Path = ".",
    as_of: date | str | None = None,
    *,
    outcomes: str | Sequence[str] = (),
    model: str = "full",
    reasons: int = 3,
    quiet: bool = False,
) -> "pd.DataFrame":
    """One row for each current patient and outcome, with the risk and the features that raise it the most.

    Args:
        study: A study file, its folder, a frozen copy or a warehouse.
        as_of: Use what is dated before this day. Default: the day after the data end.
        outcomes: Only these outcomes. Default: all that have a model.
        model: A stage, or "logistic" for the baseline.
        reasons: How many features to give for each risk.
        quiet: Print no messages to stderr.
    """
    try:
        day = None if as_of is None else datetime.fromisoformat(str(as_of)).date()
    except ValueError:
        raise UserError(f'as_of "{as_of}" is not a date. Write it as YYYY-MM-DD.') from None
    say = (lambda _: None) if quiet else partial(print, file=sys.stderr)
    with predictions(study, day, model, [outcomes] if isinstance(outcomes, str) else outcomes, reasons, say) as con:
        return con.execute(RESULT).df()
