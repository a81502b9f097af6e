"""Risk models. A person has several instances, so a count of instances is hidden with the persons behind it."""

import pandas as pd

from comorbase.disclosure.rules import (
    Count,
    Declarations,
    Derived,
    Estimate,
    Figure,
    Label,
    Mean,
    Order,
    Protection,
    Ratio,
    Rest,
    Share,
    Withheld,
    person_level,
)
from comorbase.udf.metrics import net_benefit

MODEL = "outcome model"
GROUP = f"{MODEL} attribute group_name"
_SIZES = (
    Count("persons"),
    Count("event_persons", of="persons"),
    Count("instances", persons="persons"),
    Count("events", persons="event_persons", of="instances"),
)
_CENSORED = (Count("censored_persons", of="persons"), Count("censored", persons="censored_persons", of="instances"))
_OBSERVED = (
    Mean("predicted", needs="persons"),
    Estimate("observed observed_lower observed_upper", events="events"),
    Share("observed_expected", "observed", "predicted"),
)
_CELLS = (
    Count("true_positives", persons="true_positive_persons"),
    Count("false_positives", persons="false_positive_persons"),
    Rest("false_negatives", "true_positives", persons="false_negative_persons"),
    Rest("true_negatives", "false_positives", persons="true_negative_persons"),
)
_MEASURES = ("auc", "auc_gain", "pr_auc", "brier", "calibration_slope")


def _cells(rows: pd.DataFrame) -> list[pd.Series]:
    return [rows[cell.names[0]] for cell in _CELLS]


def _roc(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series, pd.Series]:
    hits, false_alarms, missed, spared = _cells(rows)
    return hits / (hits + missed), false_alarms / (false_alarms + spared), hits / (hits + false_alarms)


def _treat_all(rows: pd.DataFrame) -> pd.Series:
    hits, false_alarms, missed, spared = _cells(rows)
    return net_benefit(hits + missed, false_alarms + spared, sum(_cells(rows)), rows["threshold"])


NOTES = (
    "is no better than chance",
    "is skipped, since the data cannot tell its risk",
    "rests on diagnoses alone",
    "so an entry counts only after them",
)

VIEWS: Declarations = {
    **person_level("risk", "instances labels features predictions"),
    "risk.boosters": Withheld("a fitted model can give away the persons that it was trained on"),
    "risk.model_cards": Withheld("a card holds exact counts; export risk.card_items"),
    "risk.fairness_by_threshold": Withheld("neighbouring thresholds differ by single persons; export risk.fairness"),
    "risk.attrition": Protection(
        "cohort outcome step rule", Count("persons"), Count("instances", persons="persons"), always=True
    ),
    "risk.outcomes": Protection("outcome definition meaning population", Label("fitted")),
    "risk.splits": Protection(
        "outcome split", *_SIZES, Estimate("event_rate event_rate_lower event_rate_upper", events="events"), *_CENSORED
    ),
    "risk.characteristics": Protection(
        "split family feature is_flag",
        Count("persons"),
        Count("holders", of="persons"),
        Share("share", "holders", "persons"),
        Mean("mean sd", sd="sd", needs="described"),
    ),
    "risk.feature_ranges": Withheld("its least and greatest values are single persons'"),
    "risk.card_items": Protection(
        f"{MODEL} position section item tripod text",
        description="The items of the model cards that hold no figures from the data.",
    ),
    "risk.feature_list": Protection("family feature name detail measure"),
    "risk.models": Protection("outcome stage model", Figure("tree_share intercept slope validation_auc")),
    "risk.trials": Protection(f"{MODEL} trial parameters selected", Figure("auc", 3)),
    "risk.restarts": Protection(f"{MODEL} restart", Figure("auc")),
    "risk.thresholds": Protection("outcome step stated", Figure("threshold")),
    "risk.metrics": Protection(
        "outcome stage model",
        *_SIZES,
        Mean("expected predicted"),
        Estimate("observed observed_lower observed_upper", events="events"),
        *(Estimate(f"{name} {name}_lower {name}_upper") for name in _MEASURES),
        Ratio("observed_expected observed_expected_lower observed_expected_upper", events="events"),
        Mean("auc_outcome_free", sd=0.3, needs="events fewest_free"),
        *_CENSORED,
    ),
    "risk.calibration": Protection(f"{MODEL} bin", *_SIZES, *_OBSERVED),
    "risk.group_calibration": Protection(f"{GROUP} reference", *_SIZES, *_OBSERVED),
    "risk.roc": Protection(
        MODEL,
        Order("step", MODEL),
        *_CELLS,
        Derived("true_positive_rate false_positive_rate precision", _roc),
        listed="true_positive_persons false_positive_persons false_negative_persons true_negative_persons",
    ),
    "risk.decision_curve": Protection(
        f"{MODEL} step stated",
        Figure("threshold"),
        *_CELLS,
        Estimate("net_benefit lower upper", needs="true_positives false_positives"),
        Derived("treat_all", _treat_all),
    ),
    "risk.confusion": Protection(
        f"{GROUP} reference",
        Figure("threshold"),
        *_CELLS,
        Count("true_positive_persons false_positive_persons false_negative_persons true_negative_persons"),
        listed="persons",
        description="The confusion matrix of each group of test instances at the study's threshold.",
    ),
    "risk.fairness": Protection(
        f"{GROUP} metric reference_group epsilon",
        Figure("threshold"),
        Mean("value reference_value", needs="fewest"),
        Ratio("ratio lower upper", needs="fewest"),
        Label("verdict reason", needs="fewest"),
        listed="persons reference_persons",
        description="Each group's metrics against the reference group's, at the study's threshold. The counts are in "
        "risk.confusion.",
    ),
    "risk.importance": Protection(
        f"{MODEL} feature family", Order("rank", MODEL), Count("persons"), Mean("mean_abs_shap lowest highest")
    ),
    "risk.dependence": Protection(
        f"{MODEL} feature bin",
        Order("rank", MODEL),
        Count("persons"),
        Count("instances", persons="persons"),
        Mean("value"),
        Mean("mean_shap sd_shap", sd="sd_shap"),
    ),
}
