"""Risk models. A person has several instances, so a count of instances is hidden with the persons behind it."""

import pandas as pd

from comorbase.disclosure.curves import pooled_bins, thinned
from comorbase.disclosure.formulas import poisson, ratio, share
from comorbase.disclosure.rules import Declarations, Protection, Withheld, estimates, person_level
from comorbase.udf.metrics import net_benefit

MODEL = "outcome model"
GROUP = f"{MODEL} attribute group_name"
CELLS = "true_positives false_positives false_negatives true_negatives"
CELL_PERSONS = "true_positive_persons false_positive_persons false_negative_persons true_negative_persons"
_BEHIND_CELLS = dict(zip(CELLS.split(), CELL_PERSONS.split(), strict=True))
_TWINS = dict(zip(CELL_PERSONS.split(), CELL_PERSONS.split()[2:] + CELL_PERSONS.split()[:2], strict=True))
"""Two cells add up to a group's events, or to the rest. Each model splits them anew, so together they give the sum."""
_SIZES = "persons event_persons instances events"
_BEHIND_SIZES = {"instances": "persons", "events": "event_persons"}
_MEASURES = " ".join(
    f"{name} {name}_lower {name}_upper" for name in ("auc", "auc_gain", "pr_auc", "brier", "calibration_slope")
)
_STATED = """
    FROM risk.confusion SEMI JOIN (FROM risk.group_calibration WHERE persons >= {min_count})
    USING (outcome, model, attribute, group_name) WHERE stated"""


_OBSERVED = {"observed": ratio("events", "instances"), "observed_expected": ratio("observed", "predicted")}


def _benefit(rows: pd.DataFrame, acted_on_everyone: bool) -> pd.Series:
    hits, false_alarms, missed, spared = (rows[cell] for cell in CELLS.split())
    everyone = hits + false_alarms + missed + spared
    if acted_on_everyone:
        hits, false_alarms = hits + missed, false_alarms + spared
    return net_benefit(hits, false_alarms, everyone, rows["threshold"])


def _fewest(table: str) -> str:
    """The persons of the smallest cell of the confusion matrix that a fairness metric would tell of."""
    tp, fp, fn, tn = (f"nullif({table}.{name}, 0)" for name in CELL_PERSONS.split())
    return f"""CASE metric WHEN 'true_positive_rate' THEN least({tp}, {fn})
        WHEN 'false_positive_rate' THEN least({fp}, {tn}) ELSE least({tp}, {fp}, {fn}, {tn}) END"""


def _of_common_features(view: str) -> str:
    """A feature made from a column's level or a drug's name could stand for very few persons."""
    return f"""
        FROM risk.{view} WHERE feature IN (
            SELECT feature FROM risk.features JOIN risk.feature_list USING (feature) WHERE value IS DISTINCT FROM absent
            GROUP BY feature HAVING count(DISTINCT person_id) >= {{min_count}})"""


VIEWS: Declarations = {
    **person_level("risk", "instances labels features predictions"),
    "risk.boosters": Withheld("a fitted model can give away the persons that it was trained on"),
    "risk.model_cards": Withheld("a card holds exact counts; the report has the same facts"),
    "risk.fairness_by_threshold": Withheld("neighbouring thresholds differ by single persons; export risk.fairness"),
    "risk.attrition": Protection(keep="cohort step rule", counts="persons instances", behind={"instances": "persons"}),
    "risk.outcomes": Protection(
        keep="outcome definition meaning population fitted",
        query="SELECT *, skipped IS NULL AS fitted FROM risk.outcomes",
    ),
    "risk.splits": Protection(
        keep="outcome split",
        counts=_SIZES,
        behind=_BEHIND_SIZES,
        parts={"event_persons": "persons"},
        derived={"event_rate": ratio("events", "instances")},
    ),
    "risk.feature_list": Protection(
        keep="family feature name detail measure", query=_of_common_features("feature_list")
    ),
    "risk.models": Protection(keep="outcome stage model", estimates=estimates("intercept slope validation_auc")),
    "risk.trials": Protection(keep=f"{MODEL} trial parameters selected", estimates=estimates("auc")),
    "risk.restarts": Protection(keep=f"{MODEL} restart", estimates=estimates("auc")),
    "risk.thresholds": Protection(keep="outcome step stated", estimates=estimates("threshold", 2)),
    "risk.metrics": Protection(
        keep="outcome stage model",
        counts=_SIZES,
        behind=_BEHIND_SIZES,
        parts={"event_persons": "persons"},
        estimates=estimates(f"expected {_MEASURES} auc_outcome_free"),
        derived={"observed_expected": ratio("events", "expected")},
    ),
    "risk.calibration": Protection(
        keep=f"{MODEL} bin last_bin",
        counts="instances events",
        guards="event_persons",
        behind={"events": "event_persons"},
        coarsen=pooled_bins,
        across="bin last_bin",
        estimates=estimates("predicted", needs="instances"),
        derived=_OBSERVED | poisson("events", "instances", "observed_"),
        description="The calibration curve, with the tenths from bin to last_bin joined so that each row has enough "
        "events. The limits are Poisson ones.",
    ),
    "risk.group_calibration": Protection(
        keep=f"{GROUP} reference",
        counts=_SIZES,
        listed="persons",
        behind=_BEHIND_SIZES,
        parts={"event_persons": "persons"},
        estimates=estimates("predicted", needs="persons"),
        derived=_OBSERVED,
    ),
    "risk.roc": Protection(
        keep=f"{MODEL} step",
        counts=CELLS,
        coarsen=thinned(MODEL, CELLS),
        across="step",
        derived={
            "true_positive_rate": share("true_positives", "false_negatives"),
            "false_positive_rate": share("false_positives", "true_negatives"),
            "precision": share("true_positives", "false_positives"),
        },
        query="SELECT *, row_number() OVER (PARTITION BY outcome, model ORDER BY threshold) AS step FROM risk.roc",
        description="The ROC and precision-recall curves, at thresholds far enough apart to hide single instances.",
    ),
    "risk.decision_curve": Protection(
        keep=f"{MODEL} step stated",
        counts=CELLS,
        coarsen=thinned(MODEL, CELLS, CELL_PERSONS),
        across="step stated",
        estimates=estimates("threshold", 2),
        derived={"net_benefit": lambda rows: _benefit(rows, False), "treat_all": lambda rows: _benefit(rows, True)},
        query="FROM risk.decision_curve WHERE true_positives > 0",
        description="Net benefit, at thresholds far enough apart to hide single instances.",
    ),
    "risk.confusion": Protection(
        keep=f"{GROUP} reference",
        counts=f"{CELLS} {CELL_PERSONS}",
        behind=_BEHIND_CELLS | _TWINS,
        estimates=estimates("threshold", 2, needs=""),
        query=_STATED,
        description="The confusion matrix of each group of test instances at the study's threshold.",
    ),
    "risk.fairness": Protection(
        keep=f"{GROUP} metric reference_group epsilon",
        counts="numerator denominator reference_numerator reference_denominator",
        guards="fewest reference_fewest",
        behind=dict.fromkeys(["numerator", "denominator"], "fewest")
        | dict.fromkeys(["reference_numerator", "reference_denominator"], "reference_fewest"),
        estimates=estimates("threshold", 2, needs="") | estimates("lower upper verdict", 2),
        derived={
            "value": ratio("numerator", "denominator"),
            "reference_value": ratio("reference_numerator", "reference_denominator"),
            "ratio": ratio("value", "reference_value"),
        },
        query=f"""
            WITH cells AS ({_STATED})
            SELECT f.*, {_fewest("own")} AS fewest, {_fewest("other")} AS reference_fewest
            FROM risk.fairness AS f JOIN cells AS own USING (outcome, model, attribute, group_name)
            JOIN cells AS other
              ON (other.outcome, other.model, other.attribute, other.group_name)
               = (f.outcome, f.model, f.attribute, f.reference_group)""",
    ),
    "risk.importance": Protection(
        keep=f"{MODEL} rank feature family",
        counts="persons",
        estimates=estimates("mean_abs_shap lowest highest"),
        query=_of_common_features("importance"),
    ),
    "risk.dependence": Protection(
        keep=f"{MODEL} rank feature bin",
        counts="persons instances",
        listed="persons",
        estimates=estimates("value mean_shap sd_shap"),
        query=_of_common_features("dependence"),
    ),
}
