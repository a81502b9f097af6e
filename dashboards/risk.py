"""The risk models of one outcome, on the persons held out for testing."""

from functools import partial

import pandas as pd
import streamlit as st

from comorbase.analyses.risk import charts as risk
from comorbase.server import data
from comorbase.server import parts as ui

METRICS = {"auc": "AUC", "pr_auc": "Average precision", "brier": "Brier score"}
READINGS = {
    "auc": "Higher is better; 0.5 is a coin toss.",
    "pr_auc": "Higher is better; guessing scores the event rate.",
    "brier": "Lower is better.",
}
REMEDY = "The [risk] section of the study file produces them. Add or change it, and refresh."
Selection = dict[str, str]


def stages(own: Selection) -> None:
    outcome = own["outcome"]
    metric = ui.switch("Measure", "metric", METRICS)
    metrics = data.view("risk.metrics", "stage", outcome=outcome)
    ui.chart(
        "Stages compared",
        metrics,
        lambda found: risk.stages(found, metric),
        f"Each stage adds a family of features; logistic is the baseline. {READINGS[metric]} Lines are 95% limits.",
    )
    curves = data.view("risk.roc", "model, threshold", outcome=outcome)
    left, right = st.columns(2)
    with left:
        ui.chart("ROC curves", curves, risk.roc, "The nearer the top left corner, the better the model.")
    with right:
        ui.chart("Precision and recall", curves, risk.precision_recall, "Of those flagged, the share with the outcome.")
    columns = {
        "auc": "AUC:.3f",
        "auc_gain": "AUC over the baseline:+.3f",
        "pr_auc": "Average precision:.3f",
        "observed_expected": "Observed / expected:.2f",
        "calibration_slope": "Calibration slope:.2f",
    }
    cells = {
        name: ui.with_limits(metrics.frame, name, head.partition(":")[2], f"{name}_lower", f"{name}_upper")
        for name, head in columns.items()
    }
    ui.table(
        "Every measure",
        metrics.shown_as(**cells),
        {"model": "Model", **columns},
        "With 95% limits, from resampling persons. The last two are 1 for a well-calibrated model.",
    )


def calibration(own: Selection) -> None:
    left, right = st.columns(2)
    with left:
        ui.chart(
            f"Calibration of the {own['model']} model",
            data.view("risk.calibration", "bin", **own),
            risk.calibration,
            "Above the diagonal the model promises too few events, and below it too many. Bars are 95% limits.",
        )
    with right:
        ui.chart(
            "Decision curves",
            data.view("risk.decision_curve", "model, step", outcome=own["outcome"]),
            risk.decision_curve,
            "Use a model only at thresholds where its curve is above zero and above acting on everyone.",
        )


def explanation(own: Selection) -> None:
    importance = data.view("risk.importance", "rank", **own)
    ui.chart(
        f"What the {own['model']} model relies on",
        importance,
        risk.importance,
        "The longer the bar, the more the feature moves a person's log-odds. It says nothing about causes.",
    )
    features = data.query(f"SELECT DISTINCT rank, feature FROM risk.dependence{data.where(**own)} ORDER BY rank")
    if len(features):
        feature = ui.choose("Feature", "feature", features.options("feature"), width=520)
        ui.chart(
            f"How the risk depends on {feature}",
            data.view("risk.dependence", "bin", **own, feature=feature),
            risk.dependence,
            "Above 0, such a value raises the predicted risk. Each dot is the mean of a bin of values.",
        )


def fairness(own: Selection) -> None:
    thresholds = data.view("risk.thresholds", "step", outcome=own["outcome"]).frame
    if data.query(f"FROM risk.confusion{data.where(**own)} LIMIT 1").frame.empty:
        remedy = "Name columns of the persons table in fairness, under [risk], and refresh."
        ui.absent("No groups to compare", remedy, '[risk]\nfairness = ["sex"]', "risk.define")
        return
    names = {row.step: f"{100 * row.threshold:.3g}%" + " (the study's)" * row.stated for row in thresholds.itertuples()}
    stated = next(iter(thresholds["step"][thresholds["stated"]].tolist()), next(iter(names)))
    step = ui.slider("Flag a person whose risk is at least", "threshold", names, stated) if len(names) > 1 else stated
    sql = f"SELECT * FROM risk.fairness_by_threshold{data.where(**own, step=step)}\nORDER BY ALL"
    rows = data.query(sql, "risk.fairness", **own)
    ui.chart(
        f"Fairness at a threshold of {names[step]}",
        rows,
        risk.fairness,
        "Each group's rate over the reference group's, with 95% limits. Wholly outside the band is flagged, wholly "
        "inside passes, and the rest is inconclusive. Downloads are always at the study's threshold.",
    )
    ui.table(
        "Verdicts",
        rows.shown_as(
            ratio=ui.with_limits(rows.frame, "ratio", ".2f"),
            metric=rows.frame["metric"].astype("string").str.replace("_", " "),
        ),
        {
            "attribute": "Attribute",
            "group_name": "Group",
            "reference_group": "Reference",
            "metric": "Measure",
            "value": "Group's:.1%",
            "reference_value": "Reference's:.1%",
            "ratio": "Ratio:",
            "verdict": "Verdict",
        },
        "The figures behind the chart.",
    )
    ui.table(
        "Base rates",
        data.view("risk.group_calibration", "attribute, group_name", **own),
        risk.BASE_RATES,
        "Where the observed rates differ, even a perfect model flags the groups unequally.",
    )


def inputs(own: Selection) -> None:
    ui.attrition("risk.attrition")
    ui.table(
        "Splits",
        data.view("risk.splits", "split = 'test', split", outcome=own["outcome"]),
        {
            "split": "Split",
            "persons": "Persons",
            "instances": "Instances",
            "events": "Events",
            "event_rate": "Rate:.2%",
        },
        "An instance is one person in one window of time. No person is in two splits.",
    )
    features = data.view("risk.feature_list", "family, feature")
    ui.table("Features", features, {"family": "Family", "feature": "Feature"}, "What the models could draw on.")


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
        ui.attrition("risk.attrition")
        return
    with row:
        own = {"outcome": outcome, "model": ui.choose("Model", "model", metrics.options("model"), "full", 220)}
    ui.text(f"A risk is the chance that the outcome ({facts['definition']}) is {facts['meaning']}.")
    ui.text(f"For: {facts['population']}.")
    chosen = metrics.frame[metrics.frame["model"] == own["model"]]
    ui.figures(
        {
            "AUC (95% limits)": ui.with_limits(chosen, "auc", ".2f", "auc_lower", "auc_upper")[0],
            "Test persons": chosen["persons"].iloc[0],
            "Test instances": chosen["instances"].iloc[0],
            "Events among them": chosen["events"].iloc[0],
        }
    )
    parts = {
        "Stages": stages,
        "Calibration": calibration,
        "SHAP": explanation,
        "Fairness": fairness,
        "Data": inputs,
        "Model card": model_card,
    }
    ui.tabs({name: partial(draw, own) for name, draw in parts.items()})


ui.heading("Risk", "How well outcomes are predicted, on persons whom no model has seen.")
if len(listed := data.view("risk.outcomes", "skipped IS NOT NULL, outcome")):
    outcome_page(listed.frame)
else:
    ui.absent("No risk models", REMEDY, "[risk]", "risk")
ui.notes("risk")
