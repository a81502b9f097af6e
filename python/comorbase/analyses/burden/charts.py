"""Rates over the years and over age, with their limits."""

import re
from typing import Any

import numpy as np
import pandas as pd

from comorbase.charts import basic, theme
from comorbase.charts.theme import Figure, hover, values

SEXES = {"all": "Both sexes", "F": "Women", "M": "Men", "unknown": "Unknown sex"}
_COLOURS = {"Both sexes": theme.INK, **theme.SEXES, "Unknown sex": theme.GREY}
_SYMBOLS = (*theme.SYMBOLS[:3], "circle-open")
_GAP = " "


def _years(years: pd.Series) -> list[Any]:
    return list(range(int(years.min()), int(years.max()) + 1))


def _bands(bands: pd.Series) -> list[Any]:
    """By age. An unknown age comes last, after a gap that keeps it off the lines."""
    known = sorted({*bands} - {"unknown"}, key=lambda band: int(re.split(r"\D", band)[0]))
    return known + [_GAP, "unknown"] * bool((bands == "unknown").any())


def along(rows: pd.DataFrame, x: str, value: str, title: str, per: float) -> Figure:
    """A line for each sex over x, which is year or age_band. It breaks where a row is absent or has no value.

    During a registry's first washout only newborns are at risk, and their crude rate is no part of the trend. The few
    of unknown sex or age do not stretch the axis: above it, they are triangles at its top.
    """
    by_year = x == "year"
    if by_year and "person_years" in rows:
        time = basic.finite(rows["person_years"])
        rows = rows[~(time < time.groupby(rows["sex"]).transform("max") / 20)]
    if rows[value].isna().all():
        return theme.nothing()
    rows = rows.assign(**{name: rows[name].astype(float) * per for name in (value, "lower", "upper")})
    known = rows[(rows["sex"] != "unknown") & (rows[x].astype(str) != "unknown")]
    top = max([0, *basic.finite(known[value]).dropna(), *basic.finite(known["upper"]).dropna()]) or np.inf
    places = _years(rows[x]) if by_year else _bands(rows[x])
    chart = theme.figure(360, "Year" if by_year else "Age", title)
    for place, name, colour, part in basic.series(rows.assign(sex=rows["sex"].map(SEXES)), "sex", _COLOURS):
        own = part.set_index(x)[[value, "lower", "upper"]].reindex(places)
        at = basic.finite(own[value]).clip(upper=top)
        errors = {"array": own["upper"].clip(upper=top) - at, "arrayminus": at - own["lower"].clip(upper=top)}
        estimates = map(basic.estimate, own[value], own["lower"], own["upper"])
        chart.add_scatter(
            x=places,
            y=values(at.round(6)),
            name=name,
            mode="markers" if name == SEXES["unknown"] else "lines+markers",
            line={"color": colour, "width": 1.5 if place else 2.5},
            marker={"color": colour, "symbol": np.where(own[value] > top, "triangle-up", _SYMBOLS[place]).tolist()},
            error_y={key: values(error.round(6)) for key, error in errors.items()}
            | {"width": 0, "thickness": 1.5, "color": theme.faint(colour, 0.35)},
            hovertext=[hover(f"{name}, {where}", text) for where, text in zip(places, estimates, strict=True)],
            hoverinfo="text",
        )
    basic.mark_edges(chart, rows[x], rows[value].mask(np.isfinite(rows[value]) & (rows[value] > top), top))
    chart.update_xaxes(tickformat="d" if by_year else "", type="linear" if by_year else "category")
    return chart.update_yaxes(rangemode="tozero", tickformat=",~r").update_layout(showlegend=True)
