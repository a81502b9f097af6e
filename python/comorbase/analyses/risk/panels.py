"""The risk models of one outcome, on the persons held out for testing."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from comorbase.analyses.risk import charts
from comorbase.disclosure import HIDDEN
from comorbase.panels import Chart, Panel, Query, Rows, Table, attrition
from comorbase.panels.cells import out_of
from comorbase.panels.rows import Source

ATTRITION = attrition("risk.attrition", "outcome")
SPLITS = Table(
    Query("risk.splits", by="outcome", order="split = 'test', split"),
    "Training, validation and test data",
    "An instance is one person in one window of time. No person is in two splits, and the models are judged on the "
    "test persons. An instance is censored if coverage ends in its target window, and the risk allows for that.",
    {"split": "Split", "persons": "Persons", "event_persons": "With the outcome", "instances": "Instances"}
    | {"events": "Events", "censored": "Censored", "event_rate": "Risk:.2%"},
)


def _described(row: Any, hidden: bool) -> str:
    """A count with its share, or a mean with its standard deviation."""
    if row.is_flag or pd.isna(row.mean):
        return HIDDEN if hidden else f"{row.holders:,.0f} ({row.share:.1%})" if row.is_flag else ""
    digits = 0 if abs(row.mean) >= 100 else 1 if abs(row.mean) >= 10 else 2
    text = f"{row.mean:,.{digits}f}" + (f" ({row.sd:,.{digits}f})" if pd.notna(row.sd) else "")
    is_measure = row.feature.endswith("level") or row.family == "columns"
    return f"{text}, in {row.holders:,.0f}" if is_measure and pd.notna(row.holders) else text


class BySplit(Table):
    """risk.characteristics, with a column for each split."""

    def rows(self, source: Source, /, **choice: Any) -> Rows:
        rows = super().rows(source, **choice)
        frame = rows.frame
        hidden = pd.Series(False, frame.index) if rows.hidden is None else rows.hidden[["holders", "mean"]].any(axis=1)
        lines: dict[tuple[str, str], dict[str, str]] = {}
        for row, is_hidden in zip(frame.itertuples(), hidden, strict=True):
            lines.setdefault(("all", "Persons"), {})[str(row.split)] = f"{row.persons:,.0f}"
            lines.setdefault((str(row.family), str(row.feature)), {})[str(row.split)] = _described(row, is_hidden)
        held = frame["holders"].astype(float).ne(0).groupby(frame["feature"]).any()
        wide = pd.DataFrame(
            [
                {"family": family, "feature": name} | cells
                for (family, name), cells in lines.items()
                if held.get(name, True)
            ],
            columns=["family", *self.columns],
        )
        return replace(rows, frame=wide, hidden=None if rows.exact else pd.DataFrame(False, wide.index, wide.columns))


CHARACTERISTICS = BySplit(
    Query("risk.characteristics", order="family <> 'demographics', family, feature, split"),
    "Characteristics by split",
    "Each person at their first instance, before any outcome leaves some out: persons (share), or mean (standard "
    "deviation). What nobody has is left out.",
    {"feature": "Feature", "train": "Training", "validation": "Validation", "test": "Test"},
    sections="family",
)
RANGES = Table(
    Query("risk.feature_ranges", only="lowest IS NOT NULL", order="feature"),
    "What training saw",
    "comorbase predict gives no risk well outside a range, and stops if many values lie outside the usual ones.",
    {"feature": "Feature", "present": "Recorded in:.0%", "lowest": "Lowest:.4g", "highest": "Highest:.4g"}
    | {"usual_from": "Usually from:.4g", "usual_to": "Usually to:.4g"},
)
CARD = Table(
    Query("risk.card_items", by="outcome model", order="position"),
    "Card of the {model} model",
    "What the model is for and how it fared, with the numbers of the TRIPOD+AI checklist.",
    {"item": "Item", "tripod": "TRIPOD+AI", "text": "Answer"},
    sections="section",
    protected="The items with figures are left out: those are in the tables and charts above.",
    empty="This warehouse was built before cards had items. Refresh it.",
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
        f"Each stage has its own families of features. full has them all, and so has logistic, the baseline. "
        f"{reading} Lines are 95% limits, from resampling persons.",
        partial(charts.stages, metric=metric),
    )
    for metric, reading in {
        "auc": "Higher is better; 0.5 is a coin toss.",
        "pr_auc": "Higher is better; guessing scores the event rate.",
        "brier": "Lower is better.",
    }.items()
}
_MEASURES = {
    "observed": "Observed risk:.2%",
    "auc": "AUC:.3f",
    "auc_gain": "AUC over the baseline:+.3f",
    "pr_auc": "Average precision:.3f",
}
_MEASURES |= {"observed_expected": "Observed / expected:.2f", "calibration_slope": "Calibration slope:.2f"}
MEASURES = Table(
    Query("risk.metrics", by="outcome", order="stage"),
    "Every measure",
    "Weighted for censoring, with 95% limits from resampling persons. The last two are 1 for a well-calibrated model.",
    {"model": "Model", "predicted": "Mean risk:.2%"}
    | {f"{name} {name}_lower {name}_upper": heading for name, heading in _MEASURES.items()},
)
ROC = Chart(
    Query("risk.roc", by="outcome", order="model"),
    "ROC curves",
    "The nearer the top left corner, the better the model.",
    charts.roc,
    protected="The curves come from rounded counts, so their area can differ a little from the AUC.",
    needs="false_positive_rate true_positive_rate",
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
    needs="predicted observed",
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
    f"The first {charts.MOST_FEATURES} features. The longer the bar, the more the feature moves a person's log-odds. "
    "This explains the model, not the disease.",
    charts.importance,
)
DEPENDENCE = Chart(
    Query("risk.dependence", by="outcome model feature", order="bin"),
    "How the risk depends on {feature}",
    "Above 0, such a value raises the predicted risk. Each dot is the mean of a bin of values, and the diamond at the "
    "left edge is that of the missing ones.",
    charts.dependence,
)
FAIRNESS = Chart(
    Query("risk.fairness", by="outcome model"),
    "Fairness of the {model} model at the study's threshold",
    "Each group's rate over the reference group's, with 95% limits. Wholly outside the band is flagged, wholly inside "
    "passes, and the rest is inconclusive. A model that is not clearly better than chance is not flagged. "
    "A ratio of 0, or an undefined one, is drawn at the edge.",
    charts.fairness,
    protected="Ratios that rest on too few persons are left out.",
    needs="verdict",
)
VERDICTS = Table(
    Query("risk.fairness", by="outcome model"),
    "Verdicts",
    "The figures behind the chart. Downloads are always at the study's threshold.",
    {"attribute": "Attribute", "group_name": "Group", "reference_group": "Reference", "metric": "Measure"}
    | {"value": "Group's:", "reference_value": "Reference's:", "ratio lower upper": "Ratio:.2f"}
    | {"verdict": "Verdict", "reason": "Why"},
    derive=lambda rows: (
        {"metric": rows.frame["metric"].astype("string").str.replace("_", " ")}
        | {
            f"{own}value": out_of(rows.frame, f"{own}value", f"{own}numerator", f"{own}denominator")
            for own in ("", "reference_")
        }
    ),
)
BASE_RATES = Table(
    Query("risk.group_calibration", by="outcome model", only="attribute <> ''", order="attribute, group_name"),
    "Base rates",
    "Where the observed rates differ, even a perfect model flags the groups unequally.",
    {
        "attribute": "Attribute",
        "group_name": "Group",
        "persons": "Persons",
        "instances": "Instances",
        "events": "Events",
    }
    | {"observed": "Observed:.2%", "predicted": "Predicted:.2%"},
)


def attrition_for(rows: pd.DataFrame) -> Panel:
    """The chart for these rows of risk.attrition. A warehouse of 0.2.0 has one attrition for all outcomes."""
    return ATTRITION if rows["outcome"].notna().any() else ATTRITION.asking(by="")


def fairness_at(step: int, threshold: str) -> tuple[Panel, Panel]:
    """The chart and the verdicts at another threshold than the study's, for exact rows."""
    sql = f"SELECT * FROM risk.fairness_by_threshold{{where}} AND step = {step:d}\nORDER BY ALL"
    return replace(FAIRNESS, title=f"Fairness at a threshold of {threshold}").asking(sql=sql), VERDICTS.asking(sql=sql)
