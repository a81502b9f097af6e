"""Score the current patients with the stored models. The warehouse is only read."""

import os
import sys
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from comorbase.analyses.risk import drift
from comorbase.analyses.risk.current import as_date, build_features
from comorbase.analyses.risk.remaining import Remaining
from comorbase.analyses.risk.stored import (
    Feature,
    Stored,
    blocks,
    check_models,
    feature_list,
    feature_matrix,
    stored_models,
)
from comorbase.analyses.risk.workers import in_parallel
from comorbase.errors import UserError
from comorbase.udf.risk_model import CHUNK
from comorbase.warehouse.connection import ALIAS, warehouse_path
from comorbase.warehouse.database import Connection, attach, open_memory
from comorbase.warehouse.queries import Queries

if TYPE_CHECKING:
    import pandas as pd

RESULT = "SELECT * FROM predictions ORDER BY outcome, risk DESC NULLS LAST, person_id"


def _reason(feature: Feature, value: float) -> str:
    if np.isnan(value):
        return f"{feature.name} is missing"
    if feature.is_flag:
        return f"{feature.name}: {'yes' if value else 'no'}"
    return f"{feature.name} = {value:.0f}" if abs(value) >= 1000 else f"{feature.name} = {value:.3g}"


class Job(NamedTuple):
    stored: Stored
    rows: np.ndarray
    """Places in the block."""
    elapsed: np.ndarray
    remaining: Remaining | None


def _scored(keys: np.ndarray, matrix: np.ndarray, features: Sequence[Feature], reasons: int, job: Job) -> pa.Table:
    """Risks, with the features that raise each the most."""
    stored, rows = job.stored, job.rows
    values = matrix.take(rows, axis=0).take(stored.columns, axis=1)
    risks = stored.model.risk(values)
    shap = np.mean(list(stored.model.shap(values)), axis=0) if reasons else np.zeros((len(rows), 0))
    if job.remaining:
        risks, shap = job.remaining.risk(risks, job.elapsed), shap * job.remaining.slope(job.elapsed)[:, None]
    table = {"outcome": pa.repeat(stored.outcome, len(rows)), "instance_key": keys[rows], "risk": risks}
    inputs, everyone = [features[column] for column in stored.columns], np.arange(len(rows))
    for number in range(1, reasons + 1):
        top = shap.argmax(axis=1)
        size, shap[everyone, top] = shap[everyone, top], 0
        found = zip(top.tolist(), values[everyone, top].tolist(), size > 0, strict=True)
        texts = [_reason(inputs[column], value) if raises else None for column, value, raises in found]
        table[f"reason_{number}"] = pa.array(texts, pa.string())
        table[f"shap_{number}"] = pa.array(size.round(4), mask=size <= 0)
    return pa.table(table)


def _withhold_strangers(con: Connection, features: Sequence[Feature], models: Sequence[Stored], patients: int) -> None:
    """Stop if the data are not those of training any more, and give a note to each patient outside its ranges."""
    db = Queries(con)
    ranges, inputs = drift.stored_ranges(db), {column for stored in models for column in stored.columns}
    used = [f for n, f in enumerate(features) if n in inputs or f.measure in ("age", "female")]
    ranged = list(filter(drift.has_range, used))
    columns = list(zip(ranged, feature_matrix(db, ranged, np.arange(patients)).T, strict=True))
    notes, foreign = np.full(patients, None, object), np.zeros(patients, bool)
    for feature, values in reversed(columns):
        outside, note = drift.strangers(feature, ranges[feature.name], values)
        notes[outside] = note
        foreign |= outside & (feature.family == "demographics")
    # Children's values are no shift in the adults'.
    shifts = [drift.shifted(feature, ranges[feature.name], values[~foreign]) for feature, values in columns]
    counts = drift.presence(db, used)
    if found := [*filter(None, shifts), *drift.vanished(used, ranges, counts, patients - int(foreign.sum()))]:
        raise UserError(
            "The data on that day are not like those that the model was trained on, so no risks are given.\n"
            + "".join(f"  {line}\n" for line in found)
            + "If a unit or a name has changed, or a delivery is incomplete, mend the source and refresh. Otherwise "
            "train on later windows, or use a stage without these features (--model)."
        )
    con.register("outsiders", pa.table({"instance_key": np.arange(patients), "why": pa.array(notes, pa.string())}))
    con.execute(
        "UPDATE wanted SET note = why FROM outsiders o WHERE wanted.instance_key = o.instance_key AND note IS NULL"
    )


def _remaining(con: Connection, stored: Stored) -> Remaining | None:
    """What turns a risk at entry into the risk that remains, if any patient's window has begun."""
    late = "outcome = ? AND note IS NULL AND elapsed > ?"
    if not con.execute(f"SELECT 1 FROM wanted WHERE {late} LIMIT 1", [stored.outcome, 0]).fetchall():
        return None
    remaining = Remaining(Queries(con), ALIAS, stored.outcome, stored.name)
    note = "too few outcomes came this late in the window to give the risk that remains"
    con.execute(f"UPDATE wanted SET note = ? WHERE {late}", [note, stored.outcome, remaining.last_day])
    return remaining


def _score(con: Connection, features: Sequence[Feature], models: Sequence[Stored], patients: int, reasons: int) -> None:
    db, remaining = Queries(con), {stored.outcome: _remaining(con, stored) for stored in models}
    query = "SELECT instance_key, elapsed FROM wanted WHERE outcome = ? AND note IS NULL ORDER BY 1"
    wanted = {stored.outcome: db.arrays(query, [stored.outcome]) for stored in models}
    [(threads,)] = db.rows(f"SELECT arg_max(settings ->> 'threads', run_id) FROM {ALIAS}.meta.runs")
    explained = "".join(f", reason_{n} VARCHAR, shap_{n} DOUBLE" for n in range(1, reasons + 1))
    con.execute(f"CREATE TABLE scored (outcome VARCHAR, instance_key INTEGER, risk FLOAT{explained})")
    for keys, matrix in blocks(db, features, np.arange(patients)):
        jobs = []
        for stored in models:
            own, elapsed = wanted[stored.outcome].values()
            here = np.flatnonzero((own >= keys[0]) & (own <= keys[-1]))
            for part in (here[at : at + CHUNK] for at in range(0, len(here), CHUNK)):
                jobs.append(Job(stored, own[part] - keys[0], elapsed[part], remaining[stored.outcome]))
        for table in in_parallel(
            partial(_scored, keys, matrix, features, reasons), jobs, int(threads or os.cpu_count() or 1)
        ):
            con.from_arrow(table).insert_into("scored")


def predictions(
    path: str | Path, as_of: date | None, model: str, outcomes: Sequence[str], reasons: int, say: Callable[[str], None]
) -> Connection:
    """A connection on which RESULT gives one row for each current patient and outcome."""
    warehouse, con = warehouse_path(path), open_memory()
    attach(con, warehouse, ALIAS)
    db = Queries(con)
    outcomes = check_models(db, ALIAS, warehouse, model, outcomes)
    build_features(con, as_of, say)
    con.execute("CREATE TABLE wanted AS FROM work.risk_wanted WHERE list_contains(?, outcome)", [outcomes])
    features = feature_list(db)
    models = [stored for stored in stored_models(db, features, model) if stored.outcome in outcomes]
    [(patients,)] = db.rows("SELECT count(*) FROM work.risk_instances")
    _withhold_strangers(con, features, models, patients)
    _score(con, features, models, patients, reasons)
    con.execute(
        """
        CREATE VIEW predictions AS
        SELECT person_id, outcome, observation_end, scored.* EXCLUDE (outcome, instance_key), note
        FROM wanted LEFT JOIN scored USING (outcome, instance_key)
        """
    )
    if not patients:
        say("Nobody is in the cohort, alive and covered on that day, with a window that is still open.")
    query = f"""
        SELECT outcome, meaning, count(*) - count(note), max(elapsed) FROM wanted JOIN {ALIAS}.risk.outcomes
        USING (outcome) GROUP BY ALL ORDER BY outcome
    """
    for name, meaning, scored, elapsed in db.rows(query):
        rest = " Where part of that time has passed, it is the risk in what remains." if elapsed else ""
        say(f"{name}: {scored:,} of {patients:,} patients scored. The risk is that it is {meaning}.{rest}")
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
    day = None if as_of is None else as_date(as_of, "as_of")
    say = (lambda _: None) if quiet else partial(print, file=sys.stderr)
    with predictions(study, day, model, [outcomes] if isinstance(outcomes, str) else outcomes, reasons, say) as con:
        return con.execute(RESULT).df()
