"""Two arms compared: their balance, their overlap, and a scan of many outcomes."""

import numpy as np
import pandas as pd

from comorbase.charts import basic, theme
from comorbase.charts.theme import Figure, hover, safe, titled, values

ARMS = {"exposed": theme.colour(1), "comparator": theme.colour(0)}
MOST_VARIABLES = 25
MOST_LABELS = 8


def balance(rows: pd.DataFrame, notable: float) -> Figure:
    """Columns stage, label, adjusted_for and standardised_difference: the variables that differ most."""
    sizes = rows.assign(size=rows["standardised_difference"].astype(float).abs())
    if sizes["size"].isna().all():
        return theme.nothing()
    labels = sizes.groupby("label")["size"].max().sort_values(ascending=False).head(MOST_VARIABLES).index
    places, edge = {label: place for place, label in enumerate(labels)}, 1.5
    chart = theme.rows_figure(labels, "Absolute standardised difference", 22, 40)
    after, held = sizes["stage"] == "after", sizes["adjusted_for"].astype(bool)
    for name, own, colour, symbol in (
        ("Before", ~after, theme.GREY, "circle-open"),
        ("After", after & held, theme.colour(0), "circle"),
        ("After, not adjusted for", after & ~held, theme.colour(4), "diamond"),
    ):
        part = sizes[own & sizes["label"].isin(labels)]
        chart.add_scatter(
            x=values(part["size"].clip(upper=edge).fillna(0).round(4)),
            y=values(part["label"].map(places)),
            mode="markers",
            name=name,
            marker={
                "color": colour,
                "size": 9,
                "symbol": np.select(
                    [part["size"].isna(), part["size"] > edge], ["x", "triangle-right"], symbol
                ).tolist(),
            },
            hovertext=[hover(row.label, theme.number(row.standardised_difference, ".3f")) for row in part.itertuples()],
            hoverinfo="text",
            cliponaxis=False,
        )
    return theme.guide(chart, x=notable).update_layout(showlegend=True, xaxis_rangemode="tozero")


def overlap(rows: pd.DataFrame) -> Figure:
    """Columns arm, score and entries."""
    chart = theme.figure(340, "Propensity score", "Share of the arm")
    shares = (rows["entries"].astype(float) / rows.groupby("arm")["entries"].transform("sum").astype(float)).round(4)
    for arm, colour in ARMS.items():
        own = rows["arm"] == arm
        chart.add_bar(
            x=values(basic.finite(rows["score"][own])),
            y=values(shares[own]),
            name=f"{arm} ({rows['entries'][own].sum():,.0f})",
            marker_color=theme.faint(colour, 0.55),
            width=0.05,
        )
    basic.mark_edges(chart, rows["score"], shares)
    return chart.update_layout(barmode="overlay", showlegend=True, xaxis_range=[0, 1], yaxis_tickformat=".0%")


def scan(rows: pd.DataFrame, rate: float, median: float) -> Figure:
    """Columns category, title, chapter, hazard_ratio, lower, upper and q_value. 0 and infinity lie at the edge."""
    rows = rows.sort_values("category").reset_index(drop=True)
    rows = rows.astype(dict.fromkeys(("hazard_ratio", "lower", "upper"), float))
    ratio = rows["hazard_ratio"]
    finite = ratio[(ratio > 0) & np.isfinite(ratio)]
    if ratio.isna().all():
        return theme.nothing()
    low, high = min([0.8, *finite]) / 1.25, max([1.25, *finite]) * 1.25
    rows = rows.assign(
        y=ratio.clip(low, high).fillna(low),
        found=rows["q_value"].astype(float) <= rate,
        symbol=np.select([ratio.isna(), ratio > high, ratio < low], ["x", "triangle-up", "triangle-down"], "circle"),
    )
    chart, middles = theme.figure(440, "Chapter", "Adjusted hazard ratio"), {}
    for place, (chapter, part) in enumerate(rows.groupby(rows["chapter"].fillna("other"), sort=False)):
        middles[safe(chapter, 8)] = float(np.median(part.index))
        colours = [theme.faint(theme.colour(place), 1 if found else 0.35) for found in part["found"]]
        chart.add_scatter(
            x=values(part.index),
            y=values(part["y"].round(4)),
            mode="markers",
            marker={
                "color": colours,
                "size": np.where(part["found"], 10, 6).tolist(),
                "symbol": values(part["symbol"]),
            },
            hovertext=[
                hover(titled(row.category, row.title), basic.estimate(row.hazard_ratio, row.lower, row.upper))
                for row in part.itertuples()
            ],
            hoverinfo="text",
        )
    found = rows[rows["found"]].sort_values("q_value")
    taken: list[np.ndarray] = []
    for x, y, category in zip(found.index, np.log10(found["y"]), found["category"], strict=True):
        spot = np.array([x / len(rows), y / np.log10(high / low)])
        if len(taken) < MOST_LABELS and all(np.abs(spot - other).max() > 0.045 for other in taken):
            taken.append(spot)
            chart.add_annotation(x=x, y=y, text=safe(category, 14), showarrow=False, yshift=12)
    if 0 < median < np.inf:
        line = {"color": theme.INK, "width": 1}
        chart.add_scatter(x=[0, len(rows) - 1], y=[median] * 2, mode="lines", line=line, hoverinfo="skip")
    ticks = [step * 10.0**power for power in range(-4, 5) for step in (1, 2, 5)]
    chart.update_yaxes(type="log", range=np.log10([low / 1.1, high * 1.1]).tolist(), tickvals=ticks, tickformat="~g")
    chart.update_xaxes(
        tickvals=list(middles.values()), ticktext=list(middles), tickangle=-90, tickfont_size=10, showgrid=False
    )
    return theme.guide(chart, y=1).update_layout(showlegend=False)
