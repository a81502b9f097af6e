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
    "The fitted models. A risk is the inverse logit of intercept + slope * the model's mean log-odds.",
    outcome=OUTCOME,
    model=MODEL,
    stage=STAGE,
    features="VARCHAR[] The model's inputs, in the order that it takes them.",
    parameters="JSON XGBoost's settings, tree_share, and the regression in linear; for the baseline, its terms.",
    tree_share="DOUBLE The trees' share of the log-odds. The rest is a ridge regression's on the same features.",
    intercept="DOUBLE Intercept of the recalibration on persons whom the fit had not seen.",
    slope="DOUBLE Slope of that recalibration.",
    validation_auc="DOUBLE AUC on those persons, some of whom also served the search.",
)

declare(
    "risk.boosters",
    "The trees of each restart, in XGBoost's own format.",
    outcome=OUTCOME,
    model=MODEL,
    restart="INTEGER The restart, from 1. Each leaves out a fold of persons, or has its own undersample.",
    booster="BLOB The model as UBJSON: xgboost.Booster(model_file=bytearray(booster)) reads it.",
)

declare(
    "risk.trials",
    "Each set of XGBoost's settings that the search tried.",
    outcome=OUTCOME,
    model=MODEL,
    trial="INTEGER The trial, from 1.",
    parameters="JSON The settings tried, and the number of trees at which boosting stopped.",
    auc="DOUBLE AUC on the instances that the search held out.",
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
    "How well each model does on the test instances. Every statistic is weighted for censoring.",
    outcome=OUTCOME,
    model=MODEL,
    stage=STAGE,
    persons="BIGINT Test persons.",
    event_persons="BIGINT Test persons with the outcome in a target window.",
    instances="BIGINT Test instances.",
    events="BIGINT Test instances with the outcome.",
    censored_persons="BIGINT Test persons whose coverage ends within a target window.",
    censored="BIGINT Test instances whose coverage ends within the target window. The others are weighted up for them.",
    expected="DOUBLE Sum of the test instances' risks.",
    predicted="DOUBLE Mean risk of the test instances.",
    **estimate("observed", "Share of the test instances that have the outcome, allowing for censoring."),
    **estimate("auc", "Area under the ROC curve."),
    **estimate("auc_gain", "AUC minus the logistic baseline's."),
    **estimate("pr_auc", "Average precision. Guessing gives the event rate."),
    **estimate("brier", "Mean squared difference between risk and label."),
    **estimate("observed_expected", "The observed share over the mean risk; 1 is ideal."),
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
    "What each model predicts, for whom, from what, how well, and within which limits: risk.card_items as one text.",
    outcome=OUTCOME,
    model=MODEL,
    card="VARCHAR The card, in Markdown. It holds exact counts.",
)


declare(
    "risk.card_items",
    "The model cards, item by item, in the order of the TRIPOD+AI checklist.",
    outcome=OUTCOME,
    model=MODEL,
    position="INTEGER The item's place in the card.",
    section="VARCHAR The part of the card.",
    item="VARCHAR What the text is about.",
    tripod="VARCHAR The number of that item in TRIPOD+AI.",
    text="VARCHAR Plain text.",
    from_data="BOOLEAN Whether the text holds figures or names from the data.",
)

declare(
    "work.risk_definition",
    "One row with all that another registry needs to find the same instances, outcomes and features.",
    definition="JSON Tables of a study file: risk, cohort and codes. It names no file.",
)


@model("work.risk_predictions")
def keyed_predictions() -> ir.Table:
    """Each risk beside its label, on integer keys."""
    return ref("work.risk_scores").join(ref("work.risk_labels"), ["outcome", "instance_key"])


@model("risk.predictions")
def predictions() -> ir.Table:
    """Each model's calibrated risk for each instance. Judge a model on the test split only, and with the weights."""
    people = ref("work.risk_instances").select("instance_key", "person_id", "observation_end")
    return (
        ref("work.risk_predictions")
        .join(people, "instance_key")
        .select("outcome", "model", "person_id", "observation_end", "split", "label", "risk", "prior_outcome", "weight")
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
        "outcome",
        "model",
        "instance_key",
        "person_key",
        "label",
        "prior_outcome",
        "weight",
        "risk",
        below=below.cast("float32"),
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
    """The ROC and precision-recall curves on the test instances, at each percentile of risk. Cells are weighted."""
    rows = ref("work.risk_tests")
    steps = rows.group_by("outcome", "model", step=slice_of(rows, ROC_POINTS)).aggregate(
        threshold=rows.risk.min(),
        events=(rows.label * rows.weight).sum(),
        others=((1 - rows.label) * rows.weight).sum(),
    )
    whole = ibis.window(group_by=["outcome", "model"])
    higher = ibis.cumulative_window(group_by=["outcome", "model"], order_by=ibis.desc("step"))
    hits, alarms = steps.events.sum().over(higher), steps.others.sum().over(higher)
    cells = steps.select(
        "outcome",
        "model",
        "threshold",
        true_positives=hits,
        false_positives=alarms,
        false_negatives=steps.events.sum().over(whole) - hits,
        true_negatives=steps.others.sum().over(whole) - alarms,
    )
    return cells.mutate(
        true_positive_rate=cells.true_positives / (cells.true_positives + cells.false_negatives),
        false_positive_rate=cells.false_positives / (cells.false_positives + cells.true_negatives),
        precision=cells.true_positives / (cells.true_positives + cells.false_positives).nullif(0),
    )


RATE_COLUMNS = {
    "persons": "Test persons.",
    "event_persons": "Test persons with the outcome in a target window.",
    "instances": "Test instances.",
    "events": "Test instances with the outcome.",
    "expected": "Sum of the instances' risks.",
    "predicted": "Mean risk.",
    "observed": "Share of the instances that have the outcome, allowing for censoring.",
    "observed_lower": "Lower 95% Wilson limit of that share, widened for censoring and for a person's repeats.",
    "observed_upper": "Upper 95% Wilson limit of that share, widened for censoring and for a person's repeats.",
    "observed_expected": "The observed share over the mean risk; 1 is ideal.",
}
BIN = {"bin": "Tenth of the test instances by risk, from 1 for the lowest."}
COUNTS = ["persons", "event_persons", "instances", "events", "expected"]
SIZE_COLUMNS = {name: RATE_COLUMNS[name] for name in [*COUNTS, "observed"]} | {
    "size": "The number of independent, uncensored instances that would give the share as precisely."
}


def event_rates(rows: ir.Table, keys: list[str]) -> ir.Table:
    """The event rate in each group of test instances, and the effective size behind it."""
    each = rows.group_by(*keys, "person_key").aggregate(
        windows=rows.count(),
        hits=rows.label.sum(),
        known=rows.count(where=rows.weight > 0),
        n=rows.weight.sum(),
        y=(rows.label * rows.weight).sum(),
        risks=rows.risk.sum(),
    )
    each = each.alias("each_person")
    sums = each.group_by(keys).aggregate(
        persons=each.count(),
        event_persons=each.count(where=each.y > 0),
        instances=each.windows.sum(),
        events=each.hits.sum(),
        known=each.known.sum(),
        n=each.n.sum().nullif(0),
        y=each.y.sum(),
        expected=each.risks.sum(),
        yy=(each.y * each.y).sum(),
        ny=(each.n * each.y).sum(),
        nn=(each.n * each.n).sum(),
    )
    rate = sums.y / sums.n
    between_persons = sums.yy - 2 * rate * sums.ny + rate * rate * sums.nn
    design_effect = between_persons / (sums.y * (1 - rate)).nullif(0)
    size = sums.n / ibis.greatest(design_effect.fill_null(1), sums.n / sums.known)
    return sums.select(*keys, *COUNTS, observed=rate, size=size)


def observed_and_predicted(sums: ir.Table) -> ir.Table:
    """Each of `event_rates` with its limits, beside the mean risk."""
    centre = sums.observed * sums.size + Z**2 / 2
    reach = Z * (sums.observed * (1 - sums.observed) * sums.size + Z**2 / 4).sqrt()
    return sums.select(
        *[name for name in sums.columns if name not in ("observed", "size")],
        predicted=sums.expected / sums.instances,
        observed=sums.observed,
        observed_lower=((centre - reach) / (sums.size + Z**2)).clip(lower=0),
        observed_upper=((centre + reach) / (sums.size + Z**2)).clip(upper=1),
        observed_expected=sums.observed * sums.instances / sums.expected,
    )


@model("work.risk_bin_rates", columns=BIN | SIZE_COLUMNS)
def bin_rates() -> ir.Table:
    """The event rate in each tenth of the test instances, and the effective size behind it."""
    rows = ref("work.risk_tests")
    return event_rates(rows.mutate(bin=slice_of(rows, CALIBRATION_BINS)), ["outcome", "model", "bin"])


@model("risk.calibration", stored=True, columns=RATE_COLUMNS)
def calibration() -> ir.Table:
    """The calibration curve: the event rate beside the mean risk in each tenth of the test instances."""
    return observed_and_predicted(ref("work.risk_bin_rates"))
