"""The risk models of one outcome, on the persons held out for testing."""

from dataclasses import replace
from functools import partial

from comorbase.analyses.risk import charts
from comorbase.panels import Chart, Panel, Query, Table, attrition

ATTRITION = attrition("risk.attrition")
SPLITS = Table(
    Query("risk.splits", by="outcome", order="split = 'test', split"),
    "Training, validation and test data",
    "An instance is one person in one window of time. No person is in two splits, and the models are judged on the "
    "test persons.",
    {"split": "Split", "persons": "Persons", "event_persons": "With the outcome", "instances": "Instances"}
    | {"events": "Events", "event_rate": "Event rate:.2%"},
)
FEATURES = Table(
    Query("risk.feature_list", order="family, feature"),
    "Features",
    "What the models could draw on.",
    {"family": "Family", "feature": "Feature"},
)
STAGES = {
    metric: Chart(
        Query("risk.metrics", by="outcome", order="stage"),
        "Stages compared",
        f"Each stage adds a family of features; logistic is the baseline. {reading} Lines are 95% limits, from "
        "resampling persons.",
        partial(charts.stages, metric=metric),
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
    Query("risk.metrics", by="outcome", order="stage"),
    "Every measure",
    "With 95% limits, from resampling persons. The last two are 1 for a well-calibrated model.",
    {"model": "Model"} | {f"{name} {name}_lower {name}_upper": heading for name, heading in _MEASURES.items()},
)
ROC = Chart(
    Query("risk.roc", by="outcome", order="model"),
    "ROC curves",
    "The nearer the top left corner, the better the model.",
    charts.roc,
    protected="The curves come from rounded counts, so their area can differ a little from the AUC.",
)
PRECISION_RECALL = replace(
    ROC,
    title="Precision and recall",
    caption="Of those flagged, the share with the outcome.",
    draw=charts.precision_recall,
    protected="The curves come from rounded counts.",
)
CALIBRATION = Chart(
    Query("risk.calibration", by="outcome model", order="bin"),
    "Calibration of the {model} model",
    "Above the diagonal the model promises too few events, and below it too many. Bars are 95% limits.",
    charts.calibration,
    protected="A tenth of the instances that has too few events gets no dot.",
)
DECISION_CURVES = Chart(
    Query("risk.decision_curve", by="outcome", order="model, step"),
    "Decision curves",
    "Use a model only at thresholds where its curve is above zero and above acting on everyone.",
    charts.decision_curve,
)
IMPORTANCE = Chart(
    Query("risk.importance", by="outcome model", order="rank"),
    "What the {model} model relies on",
    "The longer the bar, the more the feature moves a person's log-odds. This explains the model, not the disease.",
    charts.importance,
)
DEPENDENCE = Chart(
    Query("risk.dependence", by="outcome model feature", order="bin"),
    "How the risk depends on {feature}",
    "Above 0, such a value raises the predicted risk. Each dot is the mean of a bin of values.",
    charts.dependence,
)
FAIRNESS = Chart(
    Query("risk.fairness", by="outcome model"),
    "Fairness of the {model} model at the study's threshold",
    "Each group's rate over the reference group's, with 95% limits. Wholly outside the band is flagged, wholly inside "
    "passes, and the rest is inconclusive.",
    charts.fairness,
    protected="Ratios that rest on too few persons are left out.",
)
VERDICTS = Table(
    Query("risk.fairness", by="outcome model"),
    "Verdicts",
    "The figures behind the chart. Downloads are always at the study's threshold.",
    {"attribute": "Attribute", "group_name": "Group", "reference_group": "Reference", "metric": "Measure"}
    | {"value": "Group's:.1%", "reference_value": "Reference's:.1%", "ratio lower upper": "Ratio:.2f"}
    | {"verdict": "Verdict"},
    derive=lambda rows: {"metric": rows.frame["metric"].astype("string").str.replace("_", " ")},
)
BASE_RATES = Table(
    Query("risk.group_calibration", by="outcome model", only="attribute <> ''", order="attribute, group_name"),
    "Base rates",
    "Where the observed rates differ, even a perfect model flags the groups unequally.",
    {"attribute": "Attribute", "group_name": "Group", "persons": "Persons", "events": "Events"}
    | {"observed": "Observed:.2%", "predicted": "Predicted:.2%"},
)


def fairness_at(step: int, threshold: str) -> tuple[Panel, Panel]:
    """The chart and the verdicts at another threshold than the study's, for exact rows."""
    sql = f"SELECT * FROM risk.fairness_by_threshold{{where}} AND step = {step:d}\nORDER BY ALL"
    return replace(FAIRNESS, title=f"Fairness at a threshold of {threshold}").asking(sql=sql), VERDICTS.asking(sql=sql)
