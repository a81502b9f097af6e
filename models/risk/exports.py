"""The risk models' results as disclosure control reads them."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import Builder, model, ref
from comorbase.models.shared.exports import MIN_COUNT, to_protect

MODEL = ["outcome", "model"]
GROUP = [*MODEL, "attribute", "group_name"]
CELLS = [f"{a}_{b}{end}" for end in ("s", "_persons") for a in ("true", "false") for b in ("positive", "negative")]
COMMENTS = {
    "fitted": "Whether the outcome has a model.",
    "fewest_free": "The fewest test persons with either label among those with no earlier record.",
    "sampled": "The instances that were explained; null if all were.",
    "event_keys": "The first min_count persons with the outcome in this stretch of the curve.",
    "other_keys": "The first min_count persons without it.",
    "step": "The threshold's place, from 1. Step 0 has the persons below the first.",
} | {f"reference_{name}": f"The reference group's {name}." for name in [*CELLS, "persons"]}


@ibis.udf.agg.builtin(name="min")
def smallest(value: int, n: int) -> list[int]:  # type: ignore[empty-body]
    """The n smallest values."""


def _first_persons(placed: ir.Table, stretch: str) -> ir.Table:
    rows = placed.select(*MODEL, stretch, "label", "person_key").distinct()
    event, other = (smallest(rows.person_key, MIN_COUNT, where=rows.label == label) for label in (1, 0))
    return rows.group_by(*MODEL, stretch).agg(event_keys=event, other_keys=other)


def _filled(rows: ir.Table) -> ir.Table:
    return rows.mutate(**{c: rows[c].fill_null(ibis.literal([], "array<int64>")) for c in ("event_keys", "other_keys")})


@model("work.export_risk_calibration", columns=COMMENTS)
def calibration() -> ir.Table:
    """The calibration curve, with the persons in each bin."""
    placed = ref("work.risk_tests").mutate(bin=ibis.least((_.below * 10).floor(), 9) + 1)
    return _filled(ref("risk.calibration").join(_first_persons(placed, "bin"), [*MODEL, "bin"]))


def _threshold_curve(name: str, curve: Builder) -> None:
    @model(f"work.risk_{name}_persons", columns=COMMENTS)
    def persons() -> ir.Table:
        """The persons from each threshold of the curve up to the next."""
        steps = curve().group_by(*MODEL, reach=_.threshold.cast("float64")).agg(step=_.step.max())
        tests = ref("work.risk_tests")
        placed = tests.asof_join(steps, tests.risk >= steps.reach, MODEL).mutate(step=_.step.fill_null(0))
        return _first_persons(placed, "step")

    @model(f"work.export_risk_{name}", columns=COMMENTS)
    def with_persons() -> ir.Table:
        """The curve's steps, with their persons."""
        keys = [*MODEL, "step"]
        rows = curve().outer_join(ref(f"work.risk_{name}_persons"), keys)
        rows = rows.mutate(**{key: rows[key].fill_null(rows[f"{key}_right"]) for key in keys})
        return _filled(rows.select(~ibis.selectors.endswith("_right")))


PLACE = ibis.row_number().over(group_by=MODEL, order_by="threshold") + 1
_threshold_curve("roc", lambda: ref("risk.roc").mutate(step=PLACE))
_threshold_curve("decision_curve", lambda: ref("risk.decision_curve").filter(_.true_positives > 0))
to_protect("risk.outcomes", "The outcomes.", lambda: ref("risk.outcomes").mutate(fitted=_.skipped.isnull()), **COMMENTS)


@model("work.export_risk_feature_list")
def common_features() -> ir.Table:
    """The features of enough persons. One made from a column's level or a drug's name could stand for very few."""
    listed = ref("risk.feature_list")
    held = ref("risk.features").join(listed, "feature").filter(~_.value.identical_to(_.absent))
    return listed.semi_join(held.group_by("feature").agg(n=_.person_id.nunique()).filter(_.n >= MIN_COUNT), "feature")


@model("work.export_risk_importance")
def importance() -> ir.Table:
    """The importance of the features of enough persons."""
    return ref("risk.importance").semi_join(ref("work.export_risk_feature_list"), "feature")


@model("work.export_risk_dependence", columns=COMMENTS)
def dependence() -> ir.Table:
    """The dependence on the features of enough persons."""
    rows = ref("risk.dependence").semi_join(ref("work.export_risk_feature_list"), "feature")
    rows = rows.join(ref("risk.metrics").select(*MODEL, sampled=_.instances), MODEL)
    return rows.mutate(sampled=_.instances.sum().over(group_by=[*MODEL, "feature"]).nullif(_.sampled))


@model("work.export_risk_metrics", columns=COMMENTS)
def metrics() -> ir.Table:
    """The metrics, with the persons behind auc_outcome_free."""
    free = ref("work.risk_tests").filter(~_.prior_outcome).group_by("outcome", "label").agg(n=_.person_key.nunique())
    return (
        ref("risk.metrics")
        .left_join(free.group_by("outcome").agg(fewest_free=_.n.min()), "outcome")
        .drop("outcome_right")
    )


@model("work.export_risk_confusion")
def confusion() -> ir.Table:
    """Each group's confusion matrix at the study's threshold, with its persons."""
    return ref("risk.confusion").filter(_.stated).join(ref("risk.group_calibration").select(*GROUP, "persons"), GROUP)


@model("work.export_risk_fairness", columns=COMMENTS)
def fairness() -> ir.Table:
    """The fairness ratios, with the cells of both groups."""
    own = ref("work.export_risk_confusion").select(*GROUP, *CELLS, "persons")
    other = own.rename({f"reference_{name}": name for name in [*CELLS, "persons"]}, reference_group="group_name")
    return ref("risk.fairness").join(own, GROUP).join(other, [*MODEL, "attribute", "reference_group"])
