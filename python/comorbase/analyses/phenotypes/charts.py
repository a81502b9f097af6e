"""The disease network, the models behind it, and disease pairs."""

from collections.abc import Collection, Mapping
from functools import cache
from textwrap import shorten

import numpy as np
import pandas as pd

from comorbase.charts import basic, theme
from comorbase.charts.theme import Figure, hover, number, safe, titled, values

MOST_EDGES = 6000
MOST_LABELS = 16
MOST_OUTLINES = 1500
Titles = Mapping[str, str]


def item_titles(feature: str, titles: Titles) -> list[str]:
    """Each item of a feature with the title of its category."""

    def named(item: str) -> str:
        category, role = (item, "") if item in titles else (item[:-1], item[-1])
        title = titles.get(category)
        return f"{title} ({role})" if role and titled(category, title) == title else titled(item, title)

    return list(map(named, feature.split()))


def spelled(feature: str, titles: Titles) -> str:
    return " + ".join(item_titles(feature, titles))


def network(
    nodes: pd.DataFrame,
    edges: pd.DataFrame,
    titles: Titles,
    by: str = "cluster",
    highlight: Collection[str] = (),
    feature: str | None = None,
    unstable: Collection[int] = (),
) -> Figure:
    """phenotypes.nodes and phenotypes.edges, coloured by a column of the nodes. A point's customdata is its feature.

    `titles` maps categories to titles. Only the strongest edges are drawn, and all those of highlighted features.
    """
    if nodes.empty:
        return theme.nothing()
    nodes = nodes.assign(x=basic.on_axis(nodes["x"]), y=basic.on_axis(nodes["y"]))
    chart, places = theme.figure(640), nodes.set_index("feature")[["x", "y"]]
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
            x=values(path[:, 0]), y=values(path[:, 1]), mode="lines", line=line, hoverinfo="skip", showlegend=False
        )
    spell = cache(lambda item: hover(*item_titles(item, titles)))
    largest = float(nodes["persons"].max())
    most = float(np.clip(600 / np.sqrt(len(nodes)), 12, 26))
    for place, (key, part) in enumerate(nodes.groupby(by, dropna=False)):
        if by == "cluster":
            name = "In no cluster" if key < 0 else theme.cluster_name(key, part["name"].iloc[0])
            name = name.replace(":", " (unstable):", 1) if key in unstable else name
            place, colour = max(int(key), 0), theme.cluster_colour(key)
        else:
            name, colour = str(key), theme.colour(place)
        lit = part["feature"].isin(highlight).to_numpy()
        chart.add_scatter(
            x=values(part["x"].round(4)),
            y=values(part["y"].round(4)),
            mode="markers",
            name=safe(name, 46),
            customdata=values(part["feature"]),
            marker={
                "color": colour,
                "symbol": theme.SYMBOLS[place // len(theme.COLOURS) % 4],
                "size": values((3.5 + most * np.sqrt(part["persons"].fillna(0) / largest) + 4 * lit).round(1)),
                "opacity": values(np.where(lit, 1, 0.25)) if len(highlight) else 0.85,
                "line": {"color": "white", "width": 0.5},
            },
            hovertext=[
                "<br>".join([*map(spell, items.split()), f"{number(persons)} persons"])
                for items, persons in zip(part["feature"].tolist(), part["persons"].tolist(), strict=True)
            ],
            hovertemplate=f"%{{hovertext}}<br>{hover(name).replace('%{', '% {')}<extra></extra>",
        )
    chart.update_xaxes(visible=False).update_yaxes(visible=False, scaleanchor="x")
    legend = {"x": 0, "y": 0, "yanchor": "top", "maxheight": 100, "font_size": 11} | theme.ON_THE_PLOT
    chart.update_layout(legend=legend, dragmode="pan")
    return _labelled(chart, nodes, feature, by == "cluster", titles)


def _labelled(chart: Figure, nodes: pd.DataFrame, feature: str | None, labelled: bool, titles: Titles) -> Figure:
    """Name the largest clusters and the chosen feature on a network."""
    look = {"bgcolor": "rgba(255,255,255,0.8)", "font": {"size": 11}}
    named = "<br>".join(safe(item, 40) for item in item_titles(feature or "", titles))
    labels = [
        {"x": row.x, "y": row.y, "text": f"<b>{named}</b>", "ax": 40, "ay": 40, "arrowwidth": 1.2, **look}
        for row in nodes[nodes["feature"].isin([feature])].itertuples()
    ]
    clusters = nodes[nodes["cluster"] >= 0].groupby("cluster")
    found = clusters.agg(x=("x", "median"), y=("y", "median"), label=("name", "first"), features=("x", "size"))
    span = max(nodes[axis].max() - nodes[axis].min() for axis in "xy")
    for row in found.nlargest(MOST_LABELS * labelled, "features").itertuples():
        if all(abs(row.x - near["x"]) > 0.36 * span or abs(row.y - near["y"]) > 0.045 * span for near in labels):
            labels.append(
                {"x": row.x, "y": row.y, "text": safe(row.label, 32), "showarrow": False, "yshift": 24, **look}
            )
    if len(nodes) > MOST_OUTLINES:
        chart.update_traces(marker_line_width=0)
    # With a fixed margin, Plotly does not draw every dot again to make room for the legend.
    return chart.update_layout(annotations=labels, margin={"r": 10, "b": 105, "autoexpand": False})


def scores(rows: pd.DataFrame) -> Figure:
    """phenotypes.scores: F1 by model order, beside the baseline."""
    names = {"f1_new": "New diagnoses", "f1": "Old and new", "f1_carry_forward": "Old and new, by carrying forward"}
    rows = rows.sort_values("model_order")
    orders = [
        f"Order {order}" + " (selected)" * bool(chosen)
        for order, chosen in zip(rows["model_order"], rows["selected"], strict=True)
    ]
    long = rows.assign(order=orders).rename(columns=names).melt("order", list(names.values()))
    return basic.bars(long, "order", "value", "Cross-validated F1", "variable", ".3f")


def synergies(rows: pd.DataFrame, titles: Titles, most: int = 12) -> Figure:
    """phenotypes.synergies: the first by rank, with the titles of their codes."""

    def short(codes: str) -> str:
        return " + ".join(shorten(item, 34, placeholder="…") for item in item_titles(codes, titles))

    top = rows.head(most)
    labels = [f"{short(row.feature)}\nthen {short(row.target)}" for row in top.itertuples()]
    top = top.assign(label=labels, q=[f"q {theme.chance(q)}" for q in top["q_value"]])
    return basic.forest(top, "label", "synergy", "Synergy in decibans", null=0, log=False, note="q")
