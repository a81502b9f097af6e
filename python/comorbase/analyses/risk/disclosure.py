"""Risk models. A person has several instances, so a count of instances is hidden with the persons behind it."""

from typing import Any

import pandas as pd

from comorbase.analyses.risk.coarse_curves import pooled_bins, thinned
from comorbase.disclosure.counts import rounded
from comorbase.disclosure.formulas import poisson, ratio, share
from comorbase.disclosure.rules import Declarations, Protection, Tally, Total, Withheld, estimates, person_level
from comorbase.study.export import Export
from comorbase.udf.metrics import fairness_fractions, net_benefit

MODEL = "outcome model"
GROUP = f"{MODEL} attribute group_name"
CELLS = "true_positives false_positives false_negatives true_negatives"
CELL_PERSONS = "true_positive_persons false_positive_persons false_negative_persons true_negative_persons"
_BEHIND_CELLS = dict(zip(CELLS.split(), CELL_PERSONS.split(), strict=True))
_TWINS = dict(zip(CELL_PERSONS.split(), CELL_PERSONS.split()[2:] + CELL_PERSONS.split()[:2], strict=True))
"""Two cells add up to a group's events, or to the rest. Each model splits them anew, so together they give the sum."""
_SIZES = "persons event_persons instances events"
_BEHIND_SIZES = {"instances": "persons", "events": "event_persons"}
_PARTS = {"event_persons": "persons", "events": "instances"}
_TEST, _OF_GROUP = "{outcome} test", "{outcome} {attribute} {group_name}"
_MEASURES = " ".join(
    f"{name} {name}_lower {name}_upper" for name in ("auc", "auc_gain", "pr_auc", "brier", "calibration_slope")
)
_OBSERVED = {"observed": ratio("events", "instances"), "observed_expected": ratio("observed", "predicted")}


def _benefit(rows: pd.DataFrame, acted_on_everyone: bool) -> pd.Series:
    hits, false_alarms, missed, spared = (rows[cell] for cell in CELLS.split())
    everyone = hits + false_alarms + missed + spared
    if acted_on_everyone:
        hits, false_alarms = hits + missed, false_alarms + spared
    return net_benefit(hits, false_alarms, everyone, rows["threshold"])


def _sizes(name: str, total: str = "", per: str = "", columns: str = _SIZES) -> dict[str, Tally]:
    ends = {column: " events" * column.startswith("event") for column in columns.split()}
    return {column: Tally(name + end, [Total(total + end, per)] if total else []) for column, end in ends.items()}


def _cell(cell: str, group: str = "{attribute} {group_name}", per: str = "") -> Tally:
    """A cell of a group's confusion matrix. The groups add up to the decision curve at the study's threshold."""
    everyone = "{outcome} {model} " + cell
    return Tally(f"{everyone} {group}".strip(), [Total(everyone, per)] if per else [])


def _threshold_curve(keep: str, description: str, **rules: Any) -> Protection:
    return Protection(
        keep=keep,
        counts=CELLS,
        coarsen=thinned,
        remainders={"false_negatives": "events true_positives", "true_negatives": "others false_positives"},
        tallies={cell: _cell(cell, "") for cell in CELLS.split()}
        | {"events": Tally(_TEST + " events", through="false_negatives")}
        | {"others": Tally(_TEST + " events rest", through="true_negatives")},
        description=f"{description}, at thresholds between which the instances are those of enough persons.",
        **rules,
    )


_SIDES = {"": "{attribute} {group_name}", "reference_": "{attribute} {reference_group}"}
_UNUSED = {"true_positive_rate": CELLS.split()[1::2], "false_positive_rate": CELLS.split()[::2]}
"""The cells of which a fairness metric tells nothing."""


def _from_rounded_cells(rows: pd.DataFrame, settings: Export) -> pd.DataFrame:
    """Fairness counts as sums of the cells that risk.confusion shows. Rounded anew, they would narrow those cells."""
    rows = rows.copy()
    for side in _SIDES:
        cells = (rounded(rows[side + cell].astype("float64"), settings) for cell in CELLS.split())
        rows[[f"{side}numerator", f"{side}denominator"]] = float("nan")
        for metric, fraction in fairness_fractions(*cells).items():
            own = rows["metric"] == metric
            rows.loc[own, f"{side}numerator"], rows.loc[own, f"{side}denominator"] = fraction
            for cell in _UNUSED.get(metric, []):
                rows.loc[own, [side + cell, side + _BEHIND_CELLS[cell]]] = 0
    return rows


def _of_side(side: str) -> list[str]:
    return [side + cell for cell in f"{CELLS} {CELL_PERSONS}".split()]


VIEWS: Declarations = {
    **person_level("risk", "instances labels features predictions"),
    "risk.boosters": Withheld("a fitted model can give away the persons that it was trained on"),
    "risk.model_cards": Withheld("a card holds exact counts; the report has the same facts"),
    "risk.fairness_by_threshold": Withheld("neighbouring thresholds differ by single persons; export risk.fairness"),
    "risk.attrition": Protection(
        keep="cohort step rule",
        counts="persons instances",
        behind={"instances": "persons"},
        tallies=_sizes("the cohort", columns="persons instances"),
    ),
    "risk.outcomes": Protection(
        keep="outcome definition meaning population fitted",
    ),
    "risk.splits": Protection(
        keep="outcome split",
        counts=_SIZES,
        behind=_BEHIND_SIZES,
        parts=_PARTS,
        tallies=_sizes("{outcome} {split}", "the cohort", "outcome"),
        derived={"event_rate": ratio("events", "instances")},
    ),
    "risk.feature_list": Protection(keep="family feature name detail measure"),
    "risk.models": Protection(keep="outcome stage model", estimates=estimates("intercept slope validation_auc")),
    "risk.trials": Protection(keep=f"{MODEL} trial parameters selected", estimates=estimates("auc")),
    "risk.restarts": Protection(keep=f"{MODEL} restart", estimates=estimates("auc")),
    "risk.thresholds": Protection(keep="outcome step stated", estimates=estimates("threshold", 2)),
    "risk.metrics": Protection(
        keep="outcome stage model",
        counts=_SIZES,
        behind=_BEHIND_SIZES,
        parts=_PARTS,
        guards="fewest_free",
        tallies=_sizes(_TEST),
        estimates=estimates(f"expected {_MEASURES}") | estimates("auc_outcome_free", needs=f"{_SIZES} fewest_free"),
        derived={"observed_expected": ratio("events", "expected")},
    ),
    "risk.calibration": Protection(
        keep=f"{MODEL} bin last_bin",
        counts="instances events",
        guards="persons event_persons other_persons",
        behind={"instances": "persons", "events": "event_persons other_persons"},
        tallies=_sizes("{outcome} {model} bin {bin}", _TEST, "model", "instances events"),
        coarsen=pooled_bins,
        estimates=estimates("predicted", needs="instances"),
        derived=_OBSERVED | poisson("events", "instances", "observed_"),
        description="The calibration curve, with the tenths from bin to last_bin joined so that each row has enough "
        "persons with the outcome. The limits are Poisson ones.",
    ),
    "risk.group_calibration": Protection(
        keep=f"{GROUP} reference",
        counts=_SIZES,
        listed="persons",
        behind=_BEHIND_SIZES,
        parts=_PARTS,
        tallies=_sizes(_OF_GROUP, _TEST, "model attribute"),
        estimates=estimates("predicted", needs="persons"),
        derived=_OBSERVED,
    ),
    "risk.roc": _threshold_curve(
        f"{MODEL} step",
        "The ROC and precision-recall curves",
        derived={
            "true_positive_rate": share("true_positives", "false_negatives"),
            "false_positive_rate": share("false_positives", "true_negatives"),
            "precision": share("true_positives", "false_positives"),
        },
    ),
    "risk.decision_curve": _threshold_curve(
        f"{MODEL} step stated",
        "Net benefit",
        estimates=estimates("threshold", 2),
        derived={"net_benefit": lambda rows: _benefit(rows, False), "treat_all": lambda rows: _benefit(rows, True)},
    ),
    "risk.confusion": Protection(
        keep=f"{GROUP} reference",
        counts=f"{CELLS} {CELL_PERSONS}",
        listed="persons",
        behind=_BEHIND_CELLS | _TWINS,
        tallies={
            name: _cell(cell, per="attribute") for cell, persons in _BEHIND_CELLS.items() for name in (cell, persons)
        }
        | dict.fromkeys(["events", "event_sides"], Tally(_OF_GROUP + " events"))
        | dict.fromkeys(["others", "other_sides"], Tally(_OF_GROUP + " events rest")),
        sums=[
            "events = true_positives + false_negatives",
            "others = false_positives + true_negatives",
            "event_sides = true_positive_persons + false_negative_persons",
            "other_sides = false_positive_persons + true_negative_persons",
        ],
        estimates=estimates("threshold", 2, needs=""),
        description="The confusion matrix of each group of test instances at the study's threshold.",
    ),
    "risk.fairness": Protection(
        keep=f"{GROUP} metric reference_group epsilon",
        counts="numerator denominator reference_numerator reference_denominator",
        guards=[cell for side in _SIDES for cell in _of_side(side)],
        listed="persons reference_persons",
        behind={side + count: _of_side(side) for side in _SIDES for count in ("numerator", "denominator")},
        tallies={side + cell: _cell(cell, group) for side, group in _SIDES.items() for cell in CELLS.split()},
        coarsen=_from_rounded_cells,
        estimates=estimates("threshold", 2, needs="") | estimates("lower upper verdict", 2),
        derived={
            "value": ratio("numerator", "denominator"),
            "reference_value": ratio("reference_numerator", "reference_denominator"),
            "ratio": ratio("value", "reference_value"),
        },
        description="Each group's metrics against the reference group's, at the study's threshold. The counts are sums "
        "of the rounded cells of risk.confusion.",
    ),
    "risk.importance": Protection(
        keep=f"{MODEL} rank feature family",
        counts="persons",
        tallies={"persons": Tally(_TEST)},
        estimates=estimates("mean_abs_shap lowest highest"),
    ),
    "risk.dependence": Protection(
        keep=f"{MODEL} rank feature bin",
        counts="persons instances",
        listed="persons",
        behind={"instances": "persons", "persons": "instances"},
        # The size of a sample is a setting, and is in the report.
        tallies=_sizes("{outcome} {model} {feature} {bin}", _TEST, "model feature", "persons instances")
        | {"sampled": Tally(_TEST, exact=True)},
        estimates=estimates("value mean_shap sd_shap"),
    ),
}
