"""The fitted risk models, their predictions, and how well they do on the test persons."""

import ibis
import ibis.expr.types as ir

from comorbase.modeling.definitions import declare, model, ref
from comorbase.udf.wald import Z_95 as Z

OUTCOME = "VARCHAR The outcome's name."
MODEL = "VARCHAR The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline."
STAGE = "INTEGER The model's place in tables and charts: 0 for the baseline, 1 to 5 for the stages."
FEATURE = "VARCHAR The feature, as in risk.feature_list."
ROC_POINTS = 100
CALIBRATION_BINS = 10


def estimate(name: str, comment: str) -> dict[str, str]:
    """The columns of a statistic and its limits."""
    return {
        name: f"DOUBLE {comment}",
        f"{name}_lower": f"DOUBLE Lower 95% limit of {name}, from resampling persons.",
        f"{name}_upper": f"DOUBLE Upper 95% limit of {name}, from resampling persons.",
    }


declare(
    "risk.models",
    "The fitted models. A risk is the inverse logit of intercept + slope * the mean log-odds of the model's restarts.",
    outcome=OUTCOME,
    model=MODEL,
    stage=STAGE,
    features="VARCHAR[] The model's inputs, in the order that it takes them.",
    parameters="JSON XGBoost's settings as the search chose them; for the baseline, its scaling and coefficients.",
    intercept="DOUBLE Intercept of the recalibration on the validation instances.",
    slope="DOUBLE Slope of the recalibration on the validation instances.",
    validation_auc="DOUBLE AUC on the validation instances, which also served the search.",
)

declare(
    "risk.boosters",
    "The trees of each restart, in XGBoost's own format.",
    outcome=OUTCOME,
    model=MODEL,
    restart="INTEGER The restart, from 1. Each has its own sample of the training instances without the outcome.",
    booster="BLOB The model as UBJSON: xgboost.Booster(model_file=bytearray(booster)) reads it.",
)

declare(
    "risk.trials",
    "Each set of XGBoost's settings that the search tried.",
    outcome=OUTCOME,
    model=MODEL,
    trial="INTEGER The trial, from 1.",
    parameters="JSON The settings tried, and the number of trees at which boosting stopped.",
    auc="DOUBLE AUC on the validation instances with the outcome and a sample of those without.",
    selected="BOOLEAN Whether the model uses these settings.",
)

declare(
    "work.risk_scores",
    "Each model's calibrated risk for each instance.",
    outcome=OUTCOME,
    model=MODEL,
    instance_key="INTEGER The instance's number in work.risk_instances.",
    risk="FLOAT Calibrated probability that the outcome is recorded in the target window, if alive at its start.",
)

declare(
    "risk.restarts",
    "The test AUC of each restart on its own. The paper reports their mean.",
    outcome=OUTCOME,
    model=MODEL,
    restart="INTEGER The restart, from 1.",
    auc="DOUBLE Area under the ROC curve on the test instances.",
)

declare(
    "risk.metrics",
    "How well each model does on the test instances.",
    outcome=OUTCOME,
    model=MODEL,
    stage=STAGE,
    persons="BIGINT Test persons.",
    event_persons="BIGINT Test persons with the outcome in a target window.",
    instances="BIGINT Test instances.",
    events="BIGINT Test instances with the outcome.",
    expected="DOUBLE Sum of the test instances' risks.",
    **estimate("auc", "Area under the ROC curve."),
    **estimate("auc_gain", "AUC minus the logistic baseline's."),
    **estimate("pr_auc", "Average precision. Guessing gives the event rate."),
    **estimate("brier", "Mean squared difference between risk and label."),
    **estimate("observed_expected", "Events over the sum of risks; 1 is ideal."),
    **estimate("calibration_slope", "Slope of the label on the risk's log-odds; below 1, risks are too extreme."),
    auc_outcome_free="DOUBLE AUC among the instances with no earlier record of the outcome.",
)

declare(
    "risk.importance",
    "Mean absolute SHAP value of each feature on test instances, in log-odds of the calibrated risk.",
    outcome=OUTCOME,
    model=MODEL,
    feature=FEATURE,
    family="VARCHAR demographics, conditions, drugs, contacts, columns or labs.",
    rank="INTEGER The feature's place in the model, from 1 for the most important.",
    mean_abs_shap="DOUBLE Mean absolute SHAP value, averaged over the restarts.",
    lowest="DOUBLE The least of the restarts' means.",
    highest="DOUBLE The greatest of the restarts' means.",
    persons="BIGINT Test persons behind the means.",
)

declare(
    "risk.dependence",
    "How the SHAP value of each model's 20 leading features goes with the feature's value, in bins.",
    outcome=OUTCOME,
    model=MODEL,
    feature=FEATURE,
    rank="INTEGER The feature's place in risk.importance.",
    bin="INTEGER The bin, from 1 for the lowest values; 0 holds the missing ones.",
    value="DOUBLE Mean value of the feature in the bin; null for bin 0.",
    mean_shap="DOUBLE Mean SHAP value in the bin, in log-odds of the calibrated risk.",
    sd_shap="DOUBLE Standard deviation of the SHAP values in the bin.",
    instances="BIGINT Test instances in the bin.",
    persons="BIGINT Test persons in the bin.",
)

declare(
    "risk.model_cards",
    "What each model predicts, for whom, from what, how well, and within which limits.",
    outcome=OUTCOME,
    model=MODEL,
    card="VARCHAR The card, in Markdown. It holds exact counts.",
)


@model("work.risk_predictions")
def keyed_predictions() -> ir.Table:
    """Each risk beside its label, on integer keys."""
    return ref("work.risk_scores").join(ref("work.risk_labels"), ["outcome", "instance_key"])


@model("risk.predictions")
def predictions() -> ir.Table:
    """Each model's calibrated risk for each instance. Judge a model on the test split only."""
    people = ref("work.risk_instances").select("instance_key", "person_id", "observation_end")
    return (
        ref("work.risk_predictions")
        .join(people, "instance_key")
        .select("outcome", "model", "person_id", "observation_end", "split", "label", "risk", "prior_outcome")
    )


@model(
    "work.risk_tests",
    stored=True,
    columns={"below": "Share of the model's test instances that have a lower risk."},
)
def tests() -> ir.Table:
    """The predictions for the test instances, ranked."""
    rows = ref("work.risk_predictions")
    rows = rows.filter(rows.split == "test")
    models = [rows.outcome, rows.model]
    lower = ibis.rank().over(group_by=models, order_by=rows.risk)
    below = lower / rows.risk.count().over(group_by=models)
    return rows.select(
        "outcome", "model", "instance_key", "person_key", "label", "prior_outcome", "risk", below=below.cast("float32")
    )


def slice_of(rows: ir.Table, slices: int) -> ir.IntegerValue:
    """Which of so many equal slices of the risks an instance is in, from 1. Equal risks share a slice."""
    return ((rows.below * slices).floor().clip(upper=slices - 1) + 1).cast("int32")


@model(
    "risk.roc",
    stored=True,
    columns={
        "threshold": "Instances with at least this risk count as positive.",
        "true_positives": "Test instances with the outcome and at least this risk.",
        "false_positives": "Test instances without the outcome and with at least this risk.",
        "false_negatives": "Test instances with the outcome and a lower risk.",
        "true_negatives": "Test instances without the outcome and with a lower risk.",
        "true_positive_rate": "Share of the instances with the outcome that count as positive; also called recall.",
        "false_positive_rate": "Share of the instances without the outcome that count as positive.",
        "precision": "Share of the positives that have the outcome.",
    },
)
def roc() -> ir.Table:
    """The ROC and precision-recall curves on the test instances, at each percentile of risk."""
    rows = ref("work.risk_tests")
    steps = rows.group_by("outcome", "model", step=slice_of(rows, ROC_POINTS)).aggregate(
        threshold=rows.risk.min(), events=rows.label.sum(), others=(1 - rows.label).sum()
    )
    whole = ibis.window(group_by=["outcome", "model"])
    higher = ibis.cumulative_window(group_by=["outcome", "model"], order_by=ibis.desc("step"))
    hits, alarms = steps.events.sum().over(higher), steps.others.sum().over(higher)
    cells = steps.select(
        "outcome",
        "model",
        "threshold",
        true_positives=hits.cast("int64"),
        false_positives=alarms.cast("int64"),
        false_negatives=steps.events.sum().over(whole) - hits,
        true_negatives=steps.others.sum().over(whole) - alarms,
    )
    return cells.mutate(
        true_positive_rate=cells.true_positives / (cells.true_positives + cells.false_negatives),
        false_positive_rate=cells.false_positives / (cells.false_positives + cells.true_negatives),
        precision=cells.true_positives / (cells.true_positives + cells.false_positives),
    )


RATE_COLUMNS = {
    "persons": "Test persons.",
    "event_persons": "Test persons with the outcome in a target window.",
    "instances": "Test instances.",
    "events": "Test instances with the outcome.",
    "expected": "Sum of the instances' risks.",
    "predicted": "Mean risk.",
    "observed": "Share of the instances that have the outcome.",
    "observed_lower": "Lower 95% Wilson limit of that share, widened where a person's instances go together.",
    "observed_upper": "Upper 95% Wilson limit of that share, widened where a person's instances go together.",
    "observed_expected": "Events over the sum of risks; 1 is ideal.",
}


def observed_and_predicted(rows: ir.Table, keys: list[str]) -> ir.Table:
    """The event rate beside the mean risk in each group of test instances."""
    each = rows.group_by(*keys, "person_key").aggregate(n=rows.count(), y=rows.label.sum(), risks=rows.risk.sum())
    each = each.alias("each_person")
    sums = each.group_by(keys).aggregate(
        persons=each.count(),
        event_persons=each.count(where=each.y > 0),
        instances=each.n.sum(),
        events=each.y.sum(),
        expected=each.risks.sum(),
        yy=(each.y * each.y).sum(),
        ny=(each.n * each.y).sum(),
        nn=(each.n * each.n).sum(),
    )
    rate = sums.events / sums.instances
    between_persons = sums.yy - 2 * rate * sums.ny + rate * rate * sums.nn
    design_effect = between_persons / (sums.events * (1 - rate)).nullif(0)
    sums = sums.mutate(observed=rate, size=sums.instances / ibis.greatest(design_effect.fill_null(1), 1))
    sums = sums.alias("effective_sizes")
    centre = sums.observed * sums.size + Z**2 / 2
    reach = Z * (sums.observed * (1 - sums.observed) * sums.size + Z**2 / 4).sqrt()
    return sums.select(
        *keys,
        *["persons", "event_persons", "instances", "events", "expected"],
        predicted=sums.expected / sums.instances,
        observed=sums.observed,
        observed_lower=ibis.greatest((centre - reach) / (sums.size + Z**2), 0),
        observed_upper=ibis.least((centre + reach) / (sums.size + Z**2), 1),
        observed_expected=sums.events / sums.expected,
    )


@model(
    "risk.calibration",
    stored=True,
    columns={"bin": "Tenth of the test instances by risk, from 1 for the lowest.", **RATE_COLUMNS},
)
def calibration() -> ir.Table:
    """The calibration curve: the event rate beside the mean risk in each tenth of the test instances."""
    rows = ref("work.risk_tests")
    return observed_and_predicted(rows.mutate(bin=slice_of(rows, CALIBRATION_BINS)), ["outcome", "model", "bin"])
