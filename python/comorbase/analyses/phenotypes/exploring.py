"""Charts that only the dashboards draw."""

from textwrap import shorten

import pandas as pd

from comorbase.analyses.phenotypes.charts import Titles, item_titles
from comorbase.charts import basic, theme
from comorbase.charts.theme import Figure, hover, safe, values

MOST_LABELS = 16
MOST_OUTLINES = 1500


def years(rows: pd.DataFrame) -> Figure:
    """quality.years: a line for each table, with a ring on each jump."""
    chart = basic.lines(rows, "year", "rows", "", "Rows kept", "source", markers=True)
    jumps = rows[rows["jump"].fillna(False).astype(bool)]
    chart.add_scatter(
        x=values(jumps["year"]),
        y=values(jumps["rows"]),
        mode="markers",
        name="jump",
        marker={"symbol": "circle-open", "size": 16, "color": theme.INK, "line": {"width": 2}},
        hovertext=[hover(f"{row.source}, {row.year}", f"{row.change:+.0%} rows a day") for row in jumps.itertuples()],
        hoverinfo="text",
    )
    chart.update_xaxes(tickformat="d", dtick=1 if rows["year"].nunique() < 12 else None)
    return chart.update_layout(showlegend=True).update_yaxes(rangemode="tozero", tickformat=",d")


def explorable(chart: Figure, nodes: pd.DataFrame, feature: str | None, labelled: bool) -> Figure:
    """Name the largest clusters and the chosen feature on a network, and give the legend titles. The zoom is kept."""
    look = {"bgcolor": "rgba(255,255,255,0.8)", "font": {"size": 11}}
    labels = [
        {"x": row.x, "y": row.y, "text": f"<b>{safe(row.feature)}</b>", "ax": 40, "ay": 40, "arrowwidth": 1.2, **look}
        for row in nodes[nodes["feature"] == feature].itertuples()
    ]
    clusters = nodes[nodes["cluster"] >= 0].groupby("cluster")
    found = clusters.agg(x=("x", "median"), y=("y", "median"), label=("label", "first"), features=("x", "size"))
    span = max(nodes[axis].max() - nodes[axis].min() for axis in "xy")
    for row in found.nlargest(MOST_LABELS * labelled, "features").itertuples():
        if all(abs(row.x - near["x"]) > 0.15 * span or abs(row.y - near["y"]) > 0.035 * span for near in labels):
            labels.append({"x": row.x, "y": row.y, "text": safe(row.label), "showarrow": False, "yshift": 24, **look})
    if labelled:
        names = clusters["name"].first()
        for trace, (cluster, name) in zip(chart.data[::-1], names[::-1].items(), strict=False):
            trace.name = safe(f"{cluster}: {name}", 56)
    if len(nodes) > MOST_OUTLINES:
        chart.update_traces(marker_line_width=0)
    # With a fixed margin, Plotly does not draw every dot again to make room for the legend.
    return chart.update_layout(annotations=labels, uirevision="network", margin={"r": 330, "autoexpand": False})


def lifts(rows: pd.DataFrame, titles: Titles, most: int = 15) -> Figure:
    """phenotypes.synergy_features: the highest lifts, with the titles of each feature's codes."""
    top = rows.dropna(subset="lift").nsmallest(most, "rank")
    labels = [
        f"{row.feature}{' †' * bool(row.dagger_asterisk)}\n"
        + " + ".join(
            shorten(item.partition(" ")[2] or item, 30, placeholder="…") for item in item_titles(row.feature, titles)
        )
        for row in top.itertuples()
    ]
    return basic.forest(top.assign(label=labels), "label", "lift", "Mean lift in decibans", null=0, log=False)


def nesting(rows: pd.DataFrame) -> Figure:
    """subgroups.nesting."""
    classes = rows["lca_cluster"].astype(str).replace("-1", "Outliers")
    rows = rows.assign(vae=rows["vae_cluster"].map(theme.cluster_name), lca=classes)
    return basic.heatmap(rows, "vae", "lca", "share", "Share", ".0%").update_xaxes(title="Latent class")
