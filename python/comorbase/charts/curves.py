"""Survival and cumulative incidence, with limits and numbers at risk."""

import numpy as np
import pandas as pd

from comorbase.charts import theme
from comorbase.charts.basic import Colours, finite, mark_edges, series
from comorbase.charts.theme import Figure, number, safe, values

YEAR = 365.25
MOST_BANDS = 7
_TICK_DAYS = (1, 7, 30, *(YEAR * years for years in (0.25, 0.5, 1, 2, 5, 10, 20, 50)))
_PLOT_HEIGHT, _LINE_HEIGHT = 300, 19


def curves(
    rows: pd.DataFrame,
    by: str,
    value: str = "survival",
    since: str = "the start",
    colours: Colours = None,
    coarse: bool = False,
) -> Figure:
    """Columns days, at_risk, lower, upper and `value`. Coarse rows, from the disclosure filter, are joined by lines."""
    start = (rows["days"] == 0) & rows[value].isna() & coarse  # too few events to show, but the curve begins here
    rows = rows.assign(
        **{name: rows[name].mask(start, float(value == "survival")) for name in (value, "lower", "upper")}
    )
    if coarse:
        rows = rows[rows[value].notna()]
        rows = rows[rows[by].isin(rows[by][rows["days"] > 0])]
    if not (rows["days"] > 0).any():
        return theme.nothing("Too few events or too little follow-up to draw a curve")
    last = rows["days"].max()
    step = next((step for step in _TICK_DAYS if last <= 8 * step), _TICK_DAYS[-1])
    unit, unit_name = (YEAR, "Years") if step > 30 else (1, "Days")
    ticks = np.arange(0, last + 1, step)
    parts = list(series(rows, by, colours))
    table_height = _LINE_HEIGHT * (len(parts) + 1)
    height = _PLOT_HEIGHT + 55 + table_height
    chart = theme.figure(
        height + 30, f"{unit_name} since {since}", "Survival" if value == "survival" else "Cumulative incidence"
    )
    shape = "linear" if coarse else "hv"
    for line, (place, name, colour, part) in enumerate(parts, 1):
        part = part.sort_values("days")
        x = values((part["days"] / unit).round(3))
        common = {"x": x, "legendgroup": safe(name), "mode": "lines"}
        edge = {**common, "line": {"width": 0, "shape": shape}, "showlegend": False, "hoverinfo": "skip"}
        shade = theme.faint(colour, 0.1 if len(parts) <= MOST_BANDS else 0.04)
        chart.add_scatter(y=values(finite(part["lower"])), **edge)
        chart.add_scatter(y=values(finite(part["upper"])), fill="tonexty", fillcolor=shade, **edge)
        style = {"color": colour, "shape": shape, "dash": theme.DASHES[place // 4 % 4]}
        common["mode"] = "lines+markers" if coarse or len(part) == 1 else "lines"
        chart.add_scatter(y=values(finite(part[value])), name=safe(name, 44), line=style, marker_size=4, **common)
        days, at_risk = _at_risk(part, ticks, coarse)
        chart.add_scatter(
            x=values((days / unit).round(3)),
            y=[line] * len(days),
            text=[number(count) for count in at_risk],
            mode="text",
            textfont_size=11,
            yaxis="y2",
            showlegend=False,
            hoverinfo="skip",
            cliponaxis=False,
        )
    mark_edges(chart, (rows["days"] / unit).round(3), rows[value])
    names = [
        f'{safe(name.partition(":")[0], 22)} <span style="color:{colour}">■</span>' for _, name, colour, _ in parts
    ]
    return chart.update_layout(
        xaxis={"tickvals": values((ticks / unit).round(3)), "range": [-0.04 * last / unit, 1.03 * last / unit]},
        yaxis={
            "domain": [1 - _PLOT_HEIGHT / height, 1],
            "tickformat": ".1~%",
            "rangemode": "normal" if value == "survival" else "tozero",
        },
        yaxis2={
            "domain": [0, table_height / height],
            "range": [len(parts) + 0.5, -0.5],
            "tickvals": list(range(len(parts) + 1)),
            "ticktext": ["<b>At risk</b>", *names],
            "tickfont_size": 11,
            "showgrid": False,
            "fixedrange": True,
        },
        showlegend=True,
    )


def _at_risk(curve: pd.DataFrame, ticks: np.ndarray, coarse: bool) -> tuple[np.ndarray, np.ndarray]:
    """Days, and the numbers at risk on them. A coarse curve knows these only on its own days."""
    days = curve["days"].to_numpy()
    if coarse:
        rows = [0]
        for row, day in enumerate(days):
            if day - days[rows[-1]] >= ticks[-1] / 12:
                rows.append(row)
        return days[rows], curve["at_risk"].to_numpy(float)[rows]
    reached = ticks[np.round(ticks) <= days[-1]]
    return reached, curve["at_risk"].to_numpy(float)[np.searchsorted(days, np.round(reached))]
