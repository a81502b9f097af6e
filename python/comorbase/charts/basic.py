"""The kinds of chart that several analyses use. `by` names the column whose values become the series."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from comorbase.charts import theme
from comorbase.charts.theme import Figure, hover, number, safe, values

Colours = Mapping[Any, str] | None


def series(rows: pd.DataFrame, by: str | None, colours: Colours = None) -> Iterator[tuple[int, str, str, pd.DataFrame]]:
    """Each series' place, name, colour and rows: in the order of `colours`, or else as they first appear."""
    if by is None:
        yield 0, "", theme.colour(0), rows
        return
    found = dict(list(rows.groupby(rows[by].astype(object).fillna("unknown"), sort=False)))
    for place, name in enumerate(dict.fromkeys([*(colours or {}), *found])):
        if name in found:
            yield place, str(name), (colours or {}).get(name, theme.colour(place)), found[name]


def bars(
    rows: pd.DataFrame,
    label: str,
    value: str,
    title: str = "",
    by: str | None = None,
    form: str = ",.0f",
    colours: Colours = None,
) -> Figure:
    """Horizontal bars, in the order of the rows, each with its value written beside it."""
    if rows.empty:
        return theme.nothing()
    places = {name: place for place, name in enumerate(dict.fromkeys(rows[label]))}
    chart = theme.rows_figure(places, title, 12 + 15 * (rows[by].nunique() if by else 1), width=64)
    for _, name, colour, part in series(rows, by, colours):
        texts = [number(cell, form) for cell in part[value]]
        chart.add_bar(
            y=[places[cell] for cell in part[label]],
            x=values(part[value].astype(float).fillna(0)),
            orientation="h",
            name=safe(name, 60),
            marker_color=colour,
            text=texts,
            textposition="outside",
            cliponaxis=False,
            hovertext=[hover(cell, name, text) for cell, text in zip(part[label], texts, strict=True)],
            hoverinfo="text",
        )
    chart.update_xaxes(tickformat=".0%" if form.endswith("%") else ",~r", rangemode="tozero")
    if (low := rows[value].min()) < 0:
        high = max(rows[value].max(), 0)
        chart.update_xaxes(range=[low - 0.1 * (high - low), high])
    return chart.update_layout(showlegend=by is not None, margin_r=60, bargap=0.25)


def columns(
    rows: pd.DataFrame,
    x: str,
    y: str,
    x_title: str = "",
    y_title: str = "",
    by: str | None = None,
    colours: Colours = None,
) -> Figure:
    """Upright bars over numbers or labels."""
    if rows[y].isna().all():
        return theme.nothing()
    chart, numeric = theme.figure(320, x_title, y_title), pd.api.types.is_numeric_dtype(rows[x])
    for _, name, colour, part in series(rows, by, colours):
        along = values(part[x]) if numeric else [safe(cell) or "unknown" for cell in part[x]]
        chart.add_bar(x=along, y=values(part[y]), name=safe(name), marker_color=colour)
    if not numeric:
        chart.update_xaxes(type="category", categoryarray=[safe(cell) or "unknown" for cell in dict.fromkeys(rows[x])])
    return chart.update_layout(showlegend=by is not None, yaxis_tickformat=",~r")


def lines(
    rows: pd.DataFrame,
    x: str,
    y: str,
    x_title: str = "",
    y_title: str = "",
    by: str | None = None,
    colours: Colours = None,
    markers: bool = False,
) -> Figure:
    if rows[y].isna().all():
        return theme.nothing()
    chart = theme.figure(380, x_title, y_title)
    for place, name, colour, part in series(rows, by, colours):
        part = part.sort_values([x, y])
        chart.add_scatter(
            x=values(part[x]),
            y=values(part[y]),
            name=safe(name, 60),
            mode="lines+markers" if markers else "lines",
            line={"color": colour, "dash": theme.DASHES[place // 3 % 4]},
            marker_symbol=theme.SYMBOLS[place % 4],
        )
    return chart.update_layout(showlegend=len(chart.data) > 1)


def attrition(rows: pd.DataFrame) -> Figure:
    """Columns step, rule and persons, as in every attrition view."""
    rows = rows.sort_values("step")
    steps = [f"{place}. {rule}" for place, rule in enumerate(rows["rule"], 1)]
    return bars(rows.assign(rule=steps), "rule", "persons", "Persons left")


def forest(
    rows: pd.DataFrame,
    label: str,
    value: str,
    title: str = "",
    by: str | None = None,
    lower: str = "lower",
    upper: str = "upper",
    null: float | None = 1,
    log: bool = True,
    colours: Colours = None,
) -> Figure:
    """Estimates with their limits, if the rows have any, and a line at `null`."""
    rows = rows[rows[value].notna()]
    if rows.empty:
        return theme.nothing()
    rows = rows.assign(**{name: np.nan for name in (lower, upper) if name not in rows})
    places = {name: place for place, name in enumerate(dict.fromkeys(rows[label]))}
    parts = list(series(rows, by, colours))
    two_lines = any("\n" in str(name) for name in places)
    chart = theme.rows_figure(places, title, max(16 + 10 * len(parts), 42 * two_lines))
    if len(parts) > 1 or two_lines:
        band = {
            "type": "rect",
            "xref": "paper",
            "x0": 0,
            "x1": 1,
            "fillcolor": "#F4F6F8",
            "line_width": 0,
            "layer": "below",
        }
        chart.update_layout(shapes=[band | {"y0": row - 0.5, "y1": row + 0.5} for row in range(0, len(places), 2)])
    for turn, (place, name, colour, part) in enumerate(parts):
        shift = 0.7 * ((turn + 0.5) / len(parts) - 0.5)
        chart.add_scatter(
            x=values(part[value]),
            y=[round(places[cell] + shift, 3) for cell in part[label]],
            mode="markers",
            name=safe(name, 70),
            marker={"color": colour, "size": 9, "symbol": theme.SYMBOLS[place % 4]},
            error_x={
                "array": values((part[upper] - part[value]).round(6)),
                "arrayminus": values((part[value] - part[lower]).round(6)),
                "width": 0,
                "thickness": 1.5,
            },
            hovertext=[
                hover(cell, name, f"{at:.3g}" + ("" if pd.isna(low) else f" ({low:.3g} to {high:.3g})"))
                for cell, at, low, high in zip(part[label], part[value], part[lower], part[upper], strict=True)
            ],
            hoverinfo="text",
        )
    if log:
        shown = rows[[value, lower, upper]].astype(float).where(lambda cells: cells > 0)
        low, high = min(shown.min().min(), null or np.inf) / 1.15, max(shown.max().max(), null or 0) * 1.15
        steps = (1,) if high / low > 2000 else (1, 2, 5) if high / low > 6 else (1, 1.25, 1.5, 2, 3, 4, 5, 6, 8)
        ticks = [step * 10.0**power for power in range(-5, 6) for step in steps if low <= step * 10.0**power <= high]
        chart.update_xaxes(
            type="log", range=[np.log10(low), np.log10(high)], tickvals=ticks, ticktext=[f"{tick:g}" for tick in ticks]
        )
    if null is not None:
        theme.guide(chart, x=null)
    return chart.update_layout(showlegend=by is not None)


def heatmap(
    rows: pd.DataFrame,
    row: str,
    column: str,
    value: str,
    title: str = "",
    form: str = ".2f",
    centre: float | None = None,
    mark: str | None = None,
) -> Figure:
    """Rows and columns in the order they first appear. Cells where the column `mark` is true get a star."""
    if rows[value].isna().all():
        return theme.nothing()
    down, across = list(dict.fromkeys(rows[row])), list(dict.fromkeys(rows[column]))
    stars = np.where(rows[mark].fillna(False).astype(bool), "*", "") if mark else ""
    rows = rows.assign(_text=["–" if pd.isna(cell) else format(cell, f"z{form}") for cell in rows[value]])
    rows["_text"] += stars

    def grid(name: str) -> pd.DataFrame:
        return rows.pivot(index=row, columns=column, values=name).reindex(index=down, columns=across)

    texts = grid("_text").fillna("").to_numpy().tolist()
    reach = float((rows[value] - (centre or 0)).abs().max()) or 1.0
    chart = theme.rows_figure(down, row_height=23)
    chart.add_heatmap(
        z=[values(line) for line in grid(value).to_numpy(float)],
        text=texts,
        texttemplate="%{text}" if len(across) <= 16 else "",
        textfont_size=11,
        hovertext=[
            [hover(a, b, text) for b, text in zip(across, line, strict=True)]
            for a, line in zip(down, texts, strict=True)
        ],
        hoverinfo="text",
        colorscale=theme.SEQUENTIAL if centre is None else theme.DIVERGING,
        zmin=0 if centre is None else centre - reach,
        zmax=(centre or 0) + reach,
        xgap=2,
        ygap=2,
        colorbar={
            "title": {"text": title, "side": "right"},
            "thickness": 12,
            "outlinewidth": 0,
            "tickformat": ".0%" if form.endswith("%") else "",
        },
    )
    ticks = [safe(name, 24) for name in across]
    chart.update_layout(height=chart.layout.height + 30)
    return chart.update_xaxes(
        tickvals=list(range(len(across))), ticktext=ticks, side="top", showgrid=False, ticks=""
    ).update_yaxes(ticks="")
