"""The flow through one diagnosis, and paths over time."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from comorbase.charts import basic, theme
from comorbase.charts.theme import Figure, hover, number, safe, titled

MOST_NEIGHBOURS = 10
MOST_PATHS = 15


def flow(rows: pd.DataFrame, category: str | None = None) -> Figure:
    """trajectories.pairs: what comes before and after a category. Each dot has its category as customdata."""
    category = category or rows.loc[rows["persons"].idxmax(), "earlier"]
    sides = {
        -1: rows[rows["later"] == category].rename(columns={"earlier": "other", "earlier_title": "title"}),
        1: rows[rows["earlier"] == category].rename(columns={"later": "other", "later_title": "title"}),
    }
    sides = {side: part.nlargest(MOST_NEIGHBOURS, "persons") for side, part in sides.items()}
    tallest = max(*map(len, sides.values()), 2)
    widest = max([1, *pd.concat(sides.values())["persons"].dropna()])
    chart, curve = theme.figure(70 + 48 * tallest), np.linspace(0, 1, 21)
    for side, part in sides.items():
        heights, colour = (len(part) - 1) / 2 - np.arange(len(part)), theme.colour(side > 0)
        for height, persons in zip(heights, part["persons"].astype(float).fillna(0), strict=True):
            line = {"color": theme.faint(colour, 0.3), "width": 1.5 + 22 * persons / widest}
            bend = (height * curve**2 * (3 - 2 * curve)).round(3).tolist()
            chart.add_scatter(x=(side * curve).round(2).tolist(), y=bend, mode="lines", line=line, hoverinfo="skip")
        names = list(map(titled, part["other"], part["title"]))
        figures = [f"{number(row.persons)} persons, ratio {number(row.rate_ratio, '.1f')}" for row in part.itertuples()]
        chart.add_scatter(
            x=[side] * len(part),
            y=heights.tolist(),
            mode="markers+text",
            marker={"size": 24, "color": colour},
            text=[f"{safe(name, 36)}<br>{figure}" for name, figure in zip(names, figures, strict=True)],
            textposition="middle right" if side > 0 else "middle left",
            customdata=[safe(other) for other in part["other"]],
            hovertext=[hover(name, figure) for name, figure in zip(names, figures, strict=True)],
            hoverinfo="text",
            cliponaxis=False,
        )
    centre = {"marker": {"size": 54, "color": theme.INK}, "textfont": {"color": "white"}, "hoverinfo": "skip"}
    chart.add_scatter(x=[0], y=[0], mode="markers+text", text=[safe(category, 7)], **centre)
    for side, words in ((-1, "Recorded before"), (1, "Recorded after")):
        chart.add_annotation(x=side, y=1, yref="paper", text=words, showarrow=False, font={"color": theme.GREY})
    chart.update_xaxes(visible=False, range=[-1.1, 1.1], fixedrange=True)
    chart.update_yaxes(visible=False, range=[-tallest / 2, tallest / 2 + 0.5], fixedrange=True)
    return chart.update_layout(showlegend=False, margin={"l": 250, "r": 250})


def timelines(rows: pd.DataFrame, titles: Mapping[str, str], exact: bool = True) -> Figure:
    """trajectories.steps: the first paths, each with its categories at the sums of the steps' median times.

    From a step without a time on, they are crosses at the right edge. A protected path with such a step is left out.
    """
    days = basic.finite(rows["median_days"])
    rows = rows.assign(years=days.groupby(rows["path"]).transform(lambda own: own.cumsum(skipna=False)) / 365.25)
    paths = [part for _, part in rows.groupby("path", sort=False) if exact or part["years"].notna().all()][:MOST_PATHS]
    if not paths:
        return theme.nothing()
    chart = theme.rows_figure([f"{number(part['persons'].iloc[0])} persons" for part in paths], "Years", 42)
    edge = 1.1 * max([0.1, *pd.concat(paths)["years"].dropna()])
    for place, part in enumerate(paths):
        categories = [part["earlier"].iloc[0], *part["later"]]
        chart.add_scatter(
            x=[0, *part["years"].fillna(edge).round(2)],
            y=[place] * len(categories),
            mode="lines+markers+text",
            line={"color": theme.colour(0)},
            marker={"size": 9, "symbol": ["circle", *np.where(part["years"].isna(), "x", "circle").tolist()]},
            text=[safe(category, 12) for category in categories],
            textposition="top center",
            hovertext=[hover(titled(category, titles.get(category))) for category in categories],
            hoverinfo="text",
            cliponaxis=False,
        )
    return chart.update_layout(showlegend=False)
