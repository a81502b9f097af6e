"""The risk models' results as disclosure control reads them."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref
from comorbase.models.shared.exports import MIN_COUNT, to_protect
from comorbase.udf.wald import Z_95

MODEL = ["outcome", "model"]
GROUP = [*MODEL, "attribute", "group_name"]
CELLS = [f"{a}_{b}{end}" for end in ("s", "_persons") for a in ("true", "false") for b in ("positive", "negative")]
COMMENTS = {
    "fitted": "Whether the outcome has a model.",
    "fewest_free": "The fewest test persons with either label among those with no earlier record.",
    "step": "The threshold's place, from 1.",
    "label": "Whether the outcome follows.",
    "lowest": "The person's lowest risk.",
    "highest": "The person's highest risk.",
    "reference_persons": "The reference group's persons.",
}


@model("work.risk_test_persons", columns=COMMENTS)
def test_persons() -> ir.Table:
    """The range of each test person's risks, with the outcome and without."""
    known = ref("work.risk_tests").filter(_.weight > 0)
    return known.group_by(*MODEL, "person_key", "label").agg(lowest=_.risk.min(), highest=_.risk.max())


@model("work.export_risk_roc", columns=COMMENTS | dict.fromkeys(CELLS[4:], "The persons behind that cell."))
def roc() -> ir.Table:
    """The curve's steps, with the persons behind each cell."""
    curve = ref("risk.roc")
    rows = curve.join(ref("work.risk_test_persons"), MODEL)
    above, below, event = _.highest >= _.threshold, _.lowest < _.threshold, _.label == 1
    cells = zip(CELLS[4:], (above & event, below & ~event, above & ~event, below & event), strict=True)
    rows = rows.group_by(*curve.columns).agg(**{name: _.count(where=where) for name, where in cells})
    return rows.mutate(step=ibis.row_number().over(group_by=MODEL, order_by="threshold") + 1)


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
    return ref("risk.dependence").semi_join(ref("work.export_risk_feature_list"), "feature")


@model("work.export_risk_metrics", columns=COMMENTS)
def metrics() -> ir.Table:
    """The metrics, with the persons behind auc_outcome_free."""
    free = (
        ref("work.risk_tests")
        .filter(~_.prior_outcome, _.weight > 0)
        .group_by("outcome", "label")
        .agg(n=_.person_key.nunique())
    )
    return (
        ref("risk.metrics")
        .left_join(free.group_by("outcome").agg(fewest_free=_.n.min()), "outcome")
        .drop("outcome_right")
    )


@model("work.export_risk_confusion")
def confusion() -> ir.Table:
    """Each group's confusion matrix at the study's threshold, with its persons."""
    return ref("risk.confusion").filter(_.stated).join(ref("risk.group_calibration").select(*GROUP, "persons"), GROUP)


@model("work.export_risk_fairness", columns={"fewest": "The fewest persons in a cell that the metric uses."} | COMMENTS)
def fairness() -> ir.Table:
    """The fairness ratios, with the persons of both groups."""
    cells = ref("work.export_risk_confusion")
    hits, spared, false_alarms, missed = (cells[name] for name in CELLS[4:])
    own = cells.select(*GROUP, "persons", events=ibis.least(hits, missed), others=ibis.least(spared, false_alarms))
    other = own.rename(
        {f"reference_{name}": name for name in ("persons", "events", "others")}, reference_group="group_name"
    )
    rows = ref("risk.fairness").join(own, GROUP).join(other, [*MODEL, "attribute", "reference_group"])
    events, others = (ibis.least(rows[name], rows[f"reference_{name}"]) for name in ("events", "others"))
    fewest = rows.metric.cases(
        ("true_positive_rate", events), ("false_positive_rate", others), else_=ibis.least(events, others)
    )
    return rows.mutate(fewest=fewest).drop("events", "others", "reference_events", "reference_others")


to_protect(
    "risk.card_items", "The items that hold nothing from the data.", lambda: ref("risk.card_items").filter(~_.from_data)
)


@model("work.export_risk_characteristics", columns={"described": "Persons behind the mean."})
def characteristics() -> ir.Table:
    """The characteristics that enough persons have."""
    rows = ref("risk.characteristics")
    common = rows.group_by("feature").agg(n=_.holders.sum()).filter(_.n >= MIN_COUNT)
    return rows.semi_join(common, "feature").mutate(described=_.is_flag.ifelse(_.persons, _.holders))


@model(
    "work.export_risk_splits", columns={f"event_rate_{end}": f"Rough {end} 95% limit." for end in ("lower", "upper")}
)
def splits() -> ir.Table:
    """The splits, with limits by which their weighted risks are rounded."""
    reach = (Z_95 / _.event_persons.nullif(0).sqrt()).exp()
    return ref("risk.splits").mutate(
        event_rate_lower=_.event_rate / reach, event_rate_upper=(_.event_rate * reach).clip(upper=1)
    )
