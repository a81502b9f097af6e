"""The disease network, the models behind it, and disease pairs."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from comorbase.charts import basic, theme
from comorbase.charts.theme import Figure, hover, number, safe, titled, values

MOST_EDGES = 6000
Titles = Mapping[str, str]


def item_titles(feature: str, titles: Titles) -> list[str]:
    """Each item of a feature with the title of its category."""
    return [titled(item, titles.get(item.rstrip("ps"))) for item in feature.split()]


def network(
    nodes: pd.DataFrame,
    edges: pd.DataFrame,
    titles: Titles,
    by: str = "cluster",
    highlight: Collection[str] = (),
    column: Callable[[Any], Any] = values,
) -> Figure:
    """phenotypes.nodes and phenotypes.edges, coloured by a column of the nodes. A point's customdata is its feature.

    `titles` maps categories to titles. Only the strongest edges are drawn, and all those of highlighted features.
    With `column=np.asarray` it is built sooner, but its saved data cannot be read by eye.
    """
    if nodes.empty:
        return theme.nothing()
    chart, places = theme.figure(680), nodes.set_index("feature")[["x", "y"]]
    edges = edges[edges["feature_a"].isin(places.index) & edges["feature_b"].isin(places.index)]
    near = edges[edges["feature_a"].isin(highlight) | edges["feature_b"].isin(highlight)]
    for drawn, shade in (
        (edges, theme.faint(theme.GREY, 0.16 if len(edges) > 2000 else 0.4)),
        (near, theme.faint(theme.INK, 0.4)),
    ):
        drawn = drawn.nlargest(MOST_EDGES, "weight", keep="all")
        drawn = drawn.sort_values(["weight", "feature_a", "feature_b"], ascending=[False, True, True])
        a, b = (places.loc[drawn[end].head(MOST_EDGES)].to_numpy(float).round(4) for end in ("feature_a", "feature_b"))
        path = np.stack([a, b, np.full_like(a, np.nan)], axis=1).reshape(-1, 2)
        line = {"color": shade, "width": 0.7}
        chart.add_scatter(
            x=column(path[:, 0]), y=column(path[:, 1]), mode="lines", line=line, hoverinfo="skip", showlegend=False
        )
    largest = float(nodes["persons"].max())
    most = float(np.clip(600 / np.sqrt(len(nodes)), 12, 26))
    for place, (key, part) in enumerate(nodes.groupby(by, dropna=False)):
        if by == "cluster":
            name = "In no cluster" if key < 0 else theme.cluster_name(key, part["label"].iloc[0])
            place, colour = max(int(key), 0), theme.cluster_colour(key)
        else:
            name, colour = str(key), theme.colour(place)
        lit = part["feature"].isin(highlight).to_numpy()
        chart.add_scatter(
            x=column(part["x"].round(4)),
            y=column(part["y"].round(4)),
            mode="markers",
            name=safe(name, 40),
            customdata=values(part["feature"]),
            marker={
                "color": colour,
                "symbol": theme.SYMBOLS[place // len(theme.COLOURS) % 4],
                "size": column((3.5 + most * np.sqrt(part["persons"] / largest) + 4 * lit).round(1)),
                "opacity": column(np.where(lit, 1, 0.25)) if len(highlight) else 0.85,
                "line": {"color": "white", "width": 0.5},
            },
            hovertext=[
                hover(*item_titles(feature, titles), f"{number(persons)} persons", name)
                for feature, persons in zip(part["feature"], part["persons"], strict=True)
            ],
            hoverinfo="text",
        )
    chart.update_xaxes(visible=False).update_yaxes(visible=False, scaleanchor="x")
    legend = {"orientation": "v", "x": 1, "y": 1, "yanchor": "top", "font_size": 11, "itemsizing": "constant"}
    return chart.update_layout(legend=legend, dragmode="pan")


def scores(rows: pd.DataFrame) -> Figure:
    """phenotypes.scores: F1 by model order, beside the baseline."""
    names = {"f1": "All targets", "f1_carry_forward": "Carrying diagnoses forward", "f1_new": "New diagnoses only"}
    rows = rows.sort_values("model_order")
    orders = [
        f"Order {order}" + " (selected)" * bool(chosen)
        for order, chosen in zip(rows["model_order"], rows["selected"], strict=True)
    ]
    long = rows.assign(order=orders).rename(columns=names).melt("order", list(names.values()))
    return basic.bars(long, "order", "value", "Cross-validated F1", "variable", ".3f")


def synergies(rows: pd.DataFrame, most: int = 15) -> Figure:
    """phenotypes.synergy_features: the highest lifts. A dagger marks one disease under two codes."""
    top = rows.dropna(subset="lift").sort_values("rank").head(most)
    labels = [
        f"{feature}{' †' * bool(dagger)} → {targets}"
        for feature, dagger, targets in zip(top["feature"], top["dagger_asterisk"], top["targets"], strict=True)
    ]
    return basic.bars(top.assign(label=labels), "label", "lift", "Mean lift in decibans", form=".1f")


def pairs(rows: pd.DataFrame, value: str = "adjusted_odds_ratio", most: int = 15) -> Figure:
    """phenotypes.pairs: the pairs with the highest phi. Give value="odds_ratio" for rows from the disclosure filter."""
    top = rows[~rows["dagger_asterisk"].astype(bool)].dropna(subset=["phi", value]).nlargest(most, "phi")
    labels = [
        f"{titled(row.category_a, row.title_a)}\n{titled(row.category_b, row.title_b)}" for row in top.itertuples()
    ]
    prefix, title = (
        ("adjusted_", "Odds ratio, adjusted for age and sex") if value == "adjusted_odds_ratio" else ("", "Odds ratio")
    )
    return basic.forest(top.assign(label=labels), "label", value, title, lower=f"{prefix}lower", upper=f"{prefix}upper")
