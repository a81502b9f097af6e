"""Rates over the years and over age, with their limits."""

import re
from typing import Any

import pandas as pd

from comorbase.charts import basic, theme
from comorbase.charts.theme import Figure, values

SEXES = {"all": "Both sexes", "F": "Women", "M": "Men"}
_COLOURS = {"Both sexes": theme.INK, "Women": theme.colour(1), "Men": theme.colour(0)}


def _years(years: pd.Series) -> list[Any]:
    return list(range(int(years.min()), int(years.max()) + 1))


def _bands(bands: pd.Series) -> list[Any]:
    return sorted({*bands}, key=lambda band: int(re.split(r"\D", band)[0]))


def along(rows: pd.DataFrame, x: str, value: str, title: str, per: float) -> Figure:
    """A line for each sex over x, which is year or age_band. It breaks where a row is absent or has no value.

    During a registry's first washout only newborns are at risk, and their crude rate is no part of the trend.
    """
    rows = rows[rows["sex"].isin(SEXES) & ~rows[x].isin(["all", "unknown"])]
    by_year = x == "year"
    if by_year and "person_years" in rows:
        time = rows["person_years"].astype(float)
        rows = rows[time >= time.groupby(rows["sex"]).transform("max") / 20]
    if rows[value].isna().all():
        return theme.nothing()
    places = _years(rows[x]) if by_year else _bands(rows[x])
    chart = theme.figure(360, "Year" if by_year else "Age", title)
    for place, name, colour, part in basic.series(rows.assign(sex=rows["sex"].map(SEXES)), "sex", _COLOURS):
        shown = part.set_index(x)[[value, "lower", "upper"]].astype(float).reindex(places) * per
        errors = {"array": shown["upper"] - shown[value], "arrayminus": shown[value] - shown["lower"]}
        chart.add_scatter(
            x=places,
            y=values(basic.finite(shown[value]).round(6)),
            name=name,
            mode="lines+markers",
            line={"color": colour, "width": 1.5 if place else 2.5},
            marker_symbol=theme.SYMBOLS[place],
            error_y={key: values(error.round(6)) for key, error in errors.items()}
            | {"width": 0, "thickness": 1.5, "color": theme.faint(colour, 0.35)},
        )
    basic.mark_edges(chart, rows[x], rows[value].astype(float) * per)
    chart.update_xaxes(tickformat="d" if by_year else "", type="linear" if by_year else "category")
    return chart.update_yaxes(rangemode="tozero", tickformat=",~r").update_layout(showlegend=True)
