"""The risk models of one outcome."""

import pandas as pd

from comorbase.charts import basic, theme
from comorbase.charts.theme import Figure, values

METRICS = {"auc": "AUC", "pr_auc": "Average precision", "brier": "Brier score"}
MOST_FEATURES = 15
_MODELS = ("full", "clinical", "administrative", "comorbidity", "demographics")


def _colours(rows: pd.DataFrame) -> dict[str, str]:
    """Each stage has its colour in every chart, and the baseline is grey."""
    known = {name: theme.colour(place) for place, name in enumerate(_MODELS)}
    return known | {name: theme.GREY for name in rows["model"].unique() if name not in known}


def _highest(rows: pd.DataFrame, *columns: str) -> float:
    return float(max([0, *basic.finite(pd.concat([rows[name] for name in columns])).dropna()]))


def _diagonal(chart: Figure, end: float) -> Figure:
    line = {"color": theme.GREY, "width": 1, "dash": "dot"}
    return chart.add_shape(type="line", x0=0, y0=0, x1=end, y1=end, line=line, layer="below") if chart.data else chart


def stages(rows: pd.DataFrame, metric: str = "auc") -> Figure:
    """risk.metrics: one metric by model, with its limits."""
    return basic.forest(
        rows.sort_values("stage"),
        "model",
        metric,
        METRICS[metric],
        lower=f"{metric}_lower",
        upper=f"{metric}_upper",
        null=0.5 if metric == "auc" else None,
        log=False,
    )


def roc(rows: pd.DataFrame) -> Figure:
    """risk.roc."""
    x, y = "false_positive_rate", "true_positive_rate"
    corners = pd.DataFrame(
        [(model, end, end) for model in rows["model"].unique() for end in (0.0, 1.0)], columns=["model", x, y]
    )
    rows = pd.concat([rows, corners], ignore_index=True).sort_values(y)
    chart = basic.lines(rows, x, y, "False positive rate", "True positive rate", "model", _colours(rows))
    return _diagonal(chart, 1).update_xaxes(range=[0, 1]).update_yaxes(range=[0, 1.02])


def precision_recall(rows: pd.DataFrame) -> Figure:
    """risk.roc. At one recall, precision falls as more are flagged."""
    rows = rows.sort_values("precision", ascending=False)
    return basic.lines(rows, "true_positive_rate", "precision", "Recall", "Precision", "model", _colours(rows))


def calibration(rows: pd.DataFrame) -> Figure:
    """risk.calibration: observed against predicted, with limits where there is one model."""
    rows = rows.sort_values(["predicted", "observed"])
    chart = basic.lines(
        rows, "predicted", "observed", "Mean predicted risk", "Observed share", "model", _colours(rows), markers=True
    )
    if chart.data and rows["model"].nunique() == 1:
        above, below = rows["observed_upper"] - rows["observed"], rows["observed"] - rows["observed_lower"]
        chart.data[0].error_y = {"array": values(above.round(6)), "arrayminus": values(below.round(6)), "width": 0}
    axis = {"tickformat": ".1~%", "rangemode": "tozero"}
    return _diagonal(chart, _highest(rows, "predicted", "observed")).update_xaxes(axis).update_yaxes(axis)


def decision_curve(rows: pd.DataFrame) -> Figure:
    """risk.decision_curve, beside acting on everyone and on nobody."""
    chart = basic.lines(rows, "threshold", "net_benefit", "Threshold of risk", "Net benefit", "model", _colours(rows))
    if not chart.data:
        return chart
    everyone = rows.sort_values("threshold").drop_duplicates("threshold")
    line = {"color": theme.INK, "width": 1, "dash": "dash"}
    chart.add_scatter(
        x=values(basic.finite(everyone["threshold"])),
        y=values(basic.finite(everyone["treat_all"])),
        name="act on everyone",
        mode="lines",
        line=line,
    )
    top = max(_highest(rows, "net_benefit", "treat_all"), 1e-4)
    end = min(1.0, 1.5 * _highest(rows[rows["net_benefit"] > 0.01 * top], "threshold")) or _highest(rows, "threshold")
    return (
        theme.guide(chart, y=0)
        .update_xaxes(tickformat=".1~%", range=[0, end])
        .update_yaxes(range=[-0.2 * top, 1.1 * top])
    )


def importance(rows: pd.DataFrame) -> Figure:
    """risk.importance of one model."""
    return basic.bars(
        rows.sort_values("rank").head(MOST_FEATURES), "feature", "mean_abs_shap", "Mean absolute SHAP value", form=".3f"
    )


def dependence(rows: pd.DataFrame) -> Figure:
    """risk.dependence of one feature."""
    title = theme.safe(rows["feature"].iloc[0], 70) if len(rows) else ""
    known, missing = rows[rows["bin"] > 0], rows[rows["bin"] == 0]
    chart = basic.lines(known, "value", "mean_shap", title, "Mean SHAP value (log-odds)", markers=True)
    if not chart.data:
        return basic.columns(missing.assign(value="missing"), "value", "mean_shap", title, "Mean SHAP value (log-odds)")
    if len(missing):  # beyond the values, at the axis's left edge
        x, y = basic.on_axis(rows["value"].mask(rows["bin"] == 0))[missing.index], missing["mean_shap"]
        marker = {"color": theme.INK, "size": 10, "symbol": "diamond-open"}
        chart.add_scatter(x=values(x), y=values(basic.finite(y)), name="missing", mode="markers", marker=marker)
        basic.mark_edges(chart, x, y).update_layout(showlegend=True)
        chart.data[0].name = "recorded"
    return theme.guide(chart, y=0)


def fairness(rows: pd.DataFrame) -> Figure:
    """risk.fairness of one model, or one threshold of risk.fairness_by_threshold. The band is the accepted range."""
    rows = rows[rows["group_name"] != rows["reference_group"]].sort_values(["attribute", "group_name", "metric"])
    labels = [f"{row.attribute} {row.group_name} against {row.reference_group}" for row in rows.itertuples()]
    rows = rows.assign(label=labels, metric=rows["metric"].astype("string").str.replace("_", " "))
    rows = rows.assign(note=rows["verdict"].where(rows["verdict"] == "flagged", ""))
    chart = basic.forest(rows, "label", "ratio", "Ratio to the reference group", "metric", note="note")
    if chart.data:
        epsilon = float(rows["epsilon"].iloc[0])
        chart.add_vrect(x0=epsilon, x1=1 / epsilon, fillcolor=theme.LIGHT, opacity=0.6, line_width=0, layer="below")
    return chart
