"""The risk models of one outcome, on the persons held out for testing."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from comorbase.analyses.risk import charts, panels
from comorbase.panels.cells import with_limits
from comorbase.panels.rows import where
from comorbase.server import data
from comorbase.server import parts as ui

REMEDY = "The [risk] section of the study file produces them. Add or change it, and refresh."
STUDYS = "study"
Selection = dict[str, Any]


def stages(own: Selection) -> None:
    ui.show(panels.STAGES[ui.switch("Measure", "metric", charts.METRICS)], **own)
    ui.side_by_side(panels.ROC, panels.PRECISION_RECALL, **own)
    ui.show(panels.MEASURES, **own)


def explanation(own: Selection) -> None:
    ui.show(panels.IMPORTANCE, **own)
    features = data.query(f"SELECT DISTINCT rank, feature FROM risk.dependence{where(**own)} ORDER BY rank")
    if len(features):
        feature = ui.choose("Feature", "feature", features.options("feature"), width=520)
        ui.show(panels.DEPENDENCE, **own, feature=feature)


def fairness(own: Selection) -> None:
    thresholds = data.view("risk.thresholds", "step", outcome=own["outcome"]).frame
    if not data.has("risk.confusion", **own):
        remedy = "Name columns of the persons table in fairness, under [risk], and refresh."
        ui.absent("No groups to compare", remedy, '[risk]\nfairness = ["sex"]', "risk.define")
        return
    # The link holds the threshold itself, so that it stays the same from one outcome to the next.
    rows = {STUDYS if row.stated else f"{row.threshold:g}": row for row in thresholds.itertuples()}
    asked = st.query_params.get("threshold")
    rows = {asked if f"{row.threshold:g}" == asked else key: row for key, row in rows.items()}
    names = {key: f"{100 * row.threshold:.3g}%" + " (the study's)" * row.stated for key, row in rows.items()}
    stated = next(key for key, row in rows.items() if row.stated)
    chosen = ui.slider("Flag a person whose risk is at least", "threshold", names, stated) if len(names) > 1 else stated
    ui.show(*panels.fairness_at(rows[chosen].step, names[chosen]), panels.BASE_RATES, **own)


def outcome_page(outcomes: pd.DataFrame) -> None:
    row = ui.controls()
    with row:
        outcome = ui.choose("Outcome", "outcome", {name: name for name in outcomes["outcome"]})
    facts, metrics = outcomes.set_index("outcome").loc[outcome], data.view("risk.metrics", "stage", outcome=outcome)
    attrition = panels.attrition_for(data.view("risk.attrition").frame)
    if not len(metrics):
        ui.absent("No model for this outcome", REMEDY if pd.isna(facts["skipped"]) else facts["skipped"], "", "risk")
        ui.show(attrition, outcome=outcome)
        return
    with row:
        own = {"outcome": outcome, "model": ui.choose("Model", "model", metrics.options("model"), "full", 220)}
    ui.text(f"A risk is the chance that the outcome ({facts['definition']}) is {facts['meaning']}.")
    ui.text(f"For: {facts['population']}.")
    chosen = metrics.frame[metrics.frame["model"] == own["model"]].iloc[0]
    ui.figures(
        {
            "AUC (95% limits)": with_limits(chosen["auc"], chosen["auc_lower"], chosen["auc_upper"], ".2f"),
            "Test persons": chosen["persons"],
            "Test instances": chosen["instances"],
            "Events among them": chosen["events"],
            "Censored": chosen["censored"],
        }
    )
    ui.tabs(
        {
            "Stages": partial(stages, own),
            "Calibration": partial(ui.side_by_side, panels.CALIBRATION, panels.DECISION_CURVES, **own),
            "SHAP": partial(explanation, own),
            "Fairness": partial(fairness, own),
            "Data": partial(
                ui.show, attrition, panels.SPLITS, panels.CHARACTERISTICS, panels.RANGES, panels.FEATURES, **own
            ),
            "Model card": partial(ui.show, panels.CARD, **own),
        }
    )


ui.heading("Risk", "How well outcomes are predicted, on persons whom no model has seen.")
if len(listed := data.view("risk.outcomes", "skipped IS NOT NULL, outcome")):
    outcome_page(listed.frame)
else:
    ui.absent("No risk models", REMEDY, "[risk]", "risk", needs_dates=True)
ui.notes("risk")
