"""The risk models of one outcome, on the persons held out for testing."""

from dataclasses import replace
from functools import partial

from comorbase.analyses.risk import charts
from comorbase.panels import Chart, Panel, Table, attrition

ATTRITION = attrition("risk.attrition")
SPLITS = Table(
    "risk.splits",
    "Training, validation and test data",
    "An instance is one person in one window of time. No person is in two splits, and the models are judged on the "
    "test persons.",
    {"split": "Split", "persons": "Persons", "event_persons": "With the outcome", "instances": "Instances"}
    | {"events": "Events", "event_rate": "Event rate:.2%"},
    by="outcome",
    order="split = 'test', split",
)
FEATURES = Table(
    "risk.feature_list",
    "Features",
    "What the models could draw on.",
    {"family": "Family", "feature": "Feature"},
    order="family, feature",
)
STAGES = {
    metric: Chart(
        "risk.metrics",
        "Stages compared",
        f"Each stage adds a family of features; logistic is the baseline. {reading} Lines are 95% limits, from "
        "resampling persons.",
        partial(charts.stages, metric=metric),
        by="outcome",
        order="stage",
    )
    for metric, reading in {
        "auc": "Higher is better; 0.5 is a coin toss.",
        "pr_auc": "Higher is better; guessing scores the event rate.",
        "brier": "Lower is better.",
    }.items()
}
_MEASURES = {"auc": "AUC:.3f", "auc_gain": "AUC over the baseline:+.3f", "pr_auc": "Average precision:.3f"}
_MEASURES |= {"observed_expected": "Observed / expected:.2f", "calibration_slope": "Calibration slope:.2f"}
MEASURES = Table(
    "risk.metrics",
    "Every measure",
    "With 95% limits, from resampling persons. The last two are 1 for a well-calibrated model.",
    {"model": "Model"} | {f"{name} {name}_lower {name}_upper": heading for name, heading in _MEASURES.items()},
    by="outcome",
    order="stage",
)
ROC = Chart(
    "risk.roc",
    "ROC curves",
    "The nearer the top left corner, the better the model.",
    charts.roc,
    by="outcome",
    order="model",
    protected="The curves are coarsened, so their area is a little below the AUC.",
)
PRECISION_RECALL = replace(
    ROC,
    title="Precision and recall",
    caption="Of those flagged, the share with the outcome.",
    draw=charts.precision_recall,
    protected="The curves are coarsened.",
)
CALIBRATION = Chart(
    "risk.calibration",
    "Calibration of the {model} model",
    "Above the diagonal the model promises too few events, and below it too many. Bars are 95% limits.",
    charts.calibration,
    by="outcome model",
    order="bin",
    protected="Each dot is a tenth of the instances, or several where a tenth has too few events to show.",
)
DECISION_CURVES = Chart(
    "risk.decision_curve",
    "Decision curves",
    "Use a model only at thresholds where its curve is above zero and above acting on everyone.",
    charts.decision_curve,
    by="outcome",
    order="model, step",
)
IMPORTANCE = Chart(
    "risk.importance",
    "What the {model} model relies on",
    "The longer the bar, the more the feature moves a person's log-odds. This explains the model, not the disease.",
    charts.importance,
    by="outcome model",
    order="rank",
)
DEPENDENCE = Chart(
    "risk.dependence",
    "How the risk depends on {feature}",
    "Above 0, such a value raises the predicted risk. Each dot is the mean of a bin of values.",
    charts.dependence,
    by="outcome model feature",
    order="bin",
)
FAIRNESS = Chart(
    "risk.fairness",
    "Fairness of the {model} model at the study's threshold",
    "Each group's rate over the reference group's, with 95% limits. Wholly outside the band is flagged, wholly inside "
    "passes, and the rest is inconclusive.",
    charts.fairness,
    by="outcome model",
    protected="Ratios that rest on too few persons are left out.",
)
VERDICTS = Table(
    "risk.fairness",
    "Verdicts",
    "The figures behind the chart. Downloads are always at the study's threshold.",
    {"attribute": "Attribute", "group_name": "Group", "reference_group": "Reference", "metric": "Measure"}
    | {"value": "Group's:.1%", "reference_value": "Reference's:.1%", "ratio lower upper": "Ratio:.2f"}
    | {"verdict": "Verdict"},
    by="outcome model",
    derive=lambda rows: {"metric": rows.frame["metric"].astype("string").str.replace("_", " ")},
)
BASE_RATES = Table(
    "risk.group_calibration",
    "Base rates",
    "Where the observed rates differ, even a perfect model flags the groups unequally.",
    {"attribute": "Attribute", "group_name": "Group", "persons": "Persons", "events": "Events"}
    | {"observed": "Observed:.2%", "predicted": "Predicted:.2%"},
    by="outcome model",
    only="attribute <> ''",
    order="attribute, group_name",
)


def fairness_at(step: int, threshold: str) -> tuple[Panel, Panel]:
    """The chart and the verdicts at another threshold than the study's, for exact rows."""
    sql = f"SELECT * FROM risk.fairness_by_threshold{{where}} AND step = {step:d}\nORDER BY ALL"
    return replace(FAIRNESS, title=f"Fairness at a threshold of {threshold}", sql=sql), replace(VERDICTS, sql=sql)
