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
    names = {row.step: f"{100 * row.threshold:.3g}%" + " (the study's)" * row.stated for row in thresholds.itertuples()}
    stated = next(iter(thresholds["step"][thresholds["stated"]].tolist()), next(iter(names)))
    step = ui.slider("Flag a person whose risk is at least", "threshold", names, stated) if len(names) > 1 else stated
    ui.show(*panels.fairness_at(step, names[step]), panels.BASE_RATES, **own)


def model_card(own: Selection) -> None:
    cards = data.view("risk.model_cards", **own)
    with ui.card("Model card", "What the model is for and how it fared, as Markdown. Its counts are exact.", cards):
        st.code("".join(cards.frame["card"]), "markdown", wrap_lines=True)


def outcome_page(outcomes: pd.DataFrame) -> None:
    row = ui.controls()
    with row:
        outcome = ui.choose("Outcome", "outcome", {name: name for name in outcomes["outcome"]})
    facts, metrics = outcomes.set_index("outcome").loc[outcome], data.view("risk.metrics", "stage", outcome=outcome)
    if not len(metrics):
        ui.absent("No model for this outcome", REMEDY if pd.isna(facts["skipped"]) else facts["skipped"], "", "risk")
        ui.show(panels.ATTRITION)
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
        }
    )
    ui.tabs(
        {
            "Stages": partial(stages, own),
            "Calibration": partial(ui.side_by_side, panels.CALIBRATION, panels.DECISION_CURVES, **own),
            "SHAP": partial(explanation, own),
            "Fairness": partial(fairness, own),
            "Data": partial(ui.show, panels.ATTRITION, panels.SPLITS, panels.FEATURES, **own),
            "Model card": partial(model_card, own),
        }
    )


ui.heading("Risk", "How well outcomes are predicted, on persons whom no model has seen.")
if len(listed := data.view("risk.outcomes", "skipped IS NOT NULL, outcome")):
    outcome_page(listed.frame)
else:
    ui.absent("No risk models", REMEDY, "[risk]", "risk")
ui.notes("risk")
