"""Colours, layout and text that all charts share."""

import html
import textwrap
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeAlias

import pandas as pd
import plotly.graph_objects as go

Figure: TypeAlias = go.Figure

# Okabe and Ito's palette, then Paul Tol's muted one.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#332288", "#882255", "#999933", "#117733", "#AA4499", "#44AA99"),
)
GREY, LIGHT, INK = "#8A9199", "#E3E7EB", "#1F2933"
NOT_GIVEN = "not given"
"""A value that is undefined, withheld or hidden."""
DASHES = ("solid", "dash", "dot", "dashdot")
SYMBOLS = ("circle", "diamond", "square", "triangle-up")
SEQUENTIAL = ((0.0, "#F4F8FB"), (0.5, "#56B4E9"), (1.0, "#08306B"))
DIVERGING = ((0.0, "#2166AC"), (0.5, "#F7F7F7"), (1.0, "#B2182B"))
CONFIG = {"displaylogo": False, "responsive": True, "modeBarButtonsToRemove": ["toImage", "select2d", "lasso2d"]}
"""Plotly's own download button would bypass the disclosure filter."""

_AXIS = {"gridcolor": LIGHT, "zeroline": False, "automargin": True, "title": {"standoff": 8, "font": {"size": 13}}}
_LAYOUT = {
    "font": {"family": "system-ui, Segoe UI, Helvetica, Arial, sans-serif", "size": 13, "color": INK},
    "paper_bgcolor": "white",
    "plot_bgcolor": "white",
    "colorway": COLOURS,
    "margin": {"l": 10, "r": 20, "t": 16, "b": 10},
    # Held to the plot's top instead, a legend slides over the data when a wider window gives it fewer lines.
    "legend": {"orientation": "h", "x": 0, "xref": "container", "y": 1, "yref": "container", "yanchor": "top"},
    "hoverlabel": {"align": "left"},
    "hovermode": "closest",
    "xaxis": _AXIS,
    "yaxis": _AXIS,
}
ON_THE_PLOT = {"xref": "paper", "yref": "paper", "itemsizing": "constant"}
"""For a legend of dots that has a place of its own."""
SEXES = {"Women": COLOURS[1], "Men": COLOURS[0]}


def figure(height: int = 380, x: str = "", y: str = "") -> Figure:
    return go.Figure(layout={"template": {"layout": _LAYOUT}, "height": height, "xaxis_title": x, "yaxis_title": y})


def rows_figure(labels: Iterable[Any], x: str = "", row_height: int = 26, width: int = 52) -> Figure:
    """A figure with one labelled row for each of y = 0, 1, ..., from the top. A newline breaks a label."""
    ticks = ["<br>".join(safe(line, width) for line in str(label).split("\n")[:2]) for label in labels]
    chart = figure(100 + row_height * max(len(ticks), 2), x)
    return chart.update_yaxes(
        tickvals=list(range(len(ticks))),
        ticktext=ticks,
        range=[len(ticks) - 0.4, -0.6],
        showgrid=False,
        ticklabelstandoff=6,
    )


def nothing(message: str = "Nothing to show") -> Figure:
    chart = figure(110).update_xaxes(visible=False).update_yaxes(visible=False)
    return chart.add_annotation(text=safe(message), showarrow=False, font={"color": GREY})


def safe(value: Any, width: int = 0) -> str:
    """Text that Plotly shows as it is, cut to a width. Plotly reads a subset of HTML."""
    text = "" if pd.isna(value) else str(value)
    if width and len(text) > width:
        text = text[: width - 1].rstrip() + "…"
    return html.escape(text, quote=False)


def hover(*lines: Any) -> str:
    return "<br>".join(_wrapped(str(line)) for line in lines if pd.notna(line))


@lru_cache(maxsize=20_000)
def _wrapped(line: str) -> str:
    return "<br>".join(map(safe, textwrap.wrap(line, 70)))


def values(column: Iterable[Any]) -> list[Any]:
    """A plain list, so that a reviewer can read the data in a saved page."""
    series = column if isinstance(column, pd.Series) else pd.Series(column)
    return [None if missing else value for value, missing in zip(series.tolist(), pd.isna(series.array), strict=True)]


def number(value: Any, form: str = ",.0f") -> str:
    return NOT_GIVEN if pd.isna(value) else format(value, form).replace("inf", "∞")


def chance(value: Any) -> str:
    """A p-value or q-value. One of 0 was too small for the computer's numbers."""
    return "<1e-300" if pd.notna(value) and value == 0 else number(value, ".2g")


def titled(code: Any, title: Any) -> str:
    """A code with its title. A group's name that only spells its title as one word is left out."""
    if pd.isna(title):
        return str(code)
    return str(title) if _letters(str(code)) == _letters(str(title)) else f"{code} {title}"


@lru_cache(maxsize=50_000)
def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def colour(place: int) -> str:
    return COLOURS[place % len(COLOURS)]


def cluster_colour(cluster: int) -> str:
    """Those in no cluster are grey."""
    return GREY if cluster < 0 else colour(int(cluster))


def cluster_name(cluster: int, label: Any = None) -> str:
    name = "Outliers" if cluster < 0 else f"Cluster {int(cluster)}"
    return name if cluster < 0 or pd.isna(label) or not label else f"{name}: {label}"


def faint(hex_colour: str, opacity: float = 0.14) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def guide(chart: Figure, **at: float) -> Figure:
    """A reference line, at x or at y."""
    ((axis, value),) = at.items()
    other = "y" if axis == "x" else "x"
    ends = {f"{axis}0": value, f"{axis}1": value, f"{other}0": 0, f"{other}1": 1, f"{other}ref": "paper"}
    return chart.add_shape(type="line", line={"color": INK, "width": 1, "dash": "dot"}, **ends)
