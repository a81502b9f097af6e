"""Survival and cumulative incidence, with limits and numbers at risk."""

import numpy as np
import pandas as pd

from comorbase.charts import theme
from comorbase.charts.basic import Colours, series
from comorbase.charts.theme import Figure, number, safe, values

YEAR = 365.25
MOST_BANDS = 6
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
    rows = rows[rows[value].notna()]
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
        if len(parts) <= MOST_BANDS:
            edge = {**common, "line": {"width": 0, "shape": shape}, "showlegend": False, "hoverinfo": "skip"}
            chart.add_scatter(y=values(part["lower"]), **edge)
            chart.add_scatter(y=values(part["upper"]), fill="tonexty", fillcolor=theme.faint(colour), **edge)
        style = {"color": colour, "shape": shape, "dash": theme.DASHES[place // 4 % 4]}
        chart.add_scatter(y=values(part[value]), name=safe(name, 44), line=style, **common)
        chart.add_scatter(
            x=values((ticks / unit).round(3)),
            y=[line] * len(ticks),
            text=_at_risk(part, ticks, coarse),
            mode="text",
            textfont_size=11,
            yaxis="y2",
            showlegend=False,
            hoverinfo="skip",
            cliponaxis=False,
        )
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


def _at_risk(curve: pd.DataFrame, ticks: np.ndarray, coarse: bool) -> list[str]:
    """An exact curve's next row gives the number on any day. A coarse one knows it only on its own days."""
    days, at_risk = curve["days"].to_numpy(), curve["at_risk"].to_numpy(float)
    wanted = np.round(ticks)
    return [
        "" if row == len(days) else "·" if coarse and abs(days[row] - day) > 1 else number(at_risk[row])
        for day, row in zip(wanted, np.searchsorted(days, wanted - coarse), strict=True)
    ]
