"""The kinds of chart that several analyses use. `by` names the column whose values become the series."""

import textwrap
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


def finite(cells: pd.Series) -> pd.Series:
    return cells.astype(float).where(np.isfinite(cells.astype(float)))


def on_axis(cells: pd.Series) -> pd.Series:
    """A place for every value. Infinity lies just above the finite ones, and the rest just below."""
    low, high = _span(cells.to_numpy(float, na_value=np.nan), log=False)
    return cells.astype(float).clip(low, high).fillna(low)


def mark_edges(chart: Figure, x: pd.Series, y: pd.Series) -> Figure:
    """Mark the points that the axes cannot hold: a cross for no value, and a triangle for an infinite one."""
    y, known = y.astype(float), finite(y).dropna()
    numeric = pd.api.types.is_numeric_dtype(x)
    level = np.isfinite(y).to_numpy()
    cause = y.mask(level, x.astype(float)) if numeric else y
    if (off := ~np.isfinite(cause).to_numpy()).any():
        low, high = min([0, *known]), max([0, *known])
        symbols = np.where(
            level,
            _edge_symbols(cause, "triangle-left", "triangle-right"),
            _edge_symbols(cause, "triangle-down", "triangle-up"),
        )
        chart.add_scatter(
            x=values((on_axis(x) if numeric else x)[off]),
            y=values(y.clip(low, high + 0.08 * ((high - low) or 1)).fillna(low)[off]),
            mode="markers",
            marker={"color": theme.GREY, "size": 8, "symbol": symbols[off].tolist()},
            name=" or ".join(dict.fromkeys(map(number, cause[off]))),
            hovertext=list(map(number, cause[off])),
            hoverinfo="text",
            cliponaxis=False,
        )
        chart.update_layout(showlegend=True)
    return chart


def _edge_symbols(cells: pd.Series, below: str, above: str) -> list[str]:
    return list(map(str, np.select([cells.isna(), cells > 0], ["x", above], below)))


def bars(
    rows: pd.DataFrame,
    label: str,
    value: str,
    title: str = "",
    by: str | None = None,
    form: str = ",.0f",
    colours: Colours = None,
    note: str | None = None,
) -> Figure:
    """Horizontal bars, in the order of the rows. Beside each are its value and its words in the column `note`."""
    if rows.empty:
        return theme.nothing()
    places = {name: place for place, name in enumerate(dict.fromkeys(rows[label]))}
    two_lines = any("\n" in str(cell) for cell in (*places, *(rows[note] if note else ())))
    chart = theme.rows_figure(places, title, max(12 + 15 * (rows[by].nunique() if by else 1), 44 * two_lines), width=52)
    known = finite(rows[value]).dropna()
    low, high, longest = min([0, *known]), max([0, *known]), 0
    for _, name, colour, part in series(rows, by, colours):
        notes = part[note] if note else [""] * len(part)
        texts = [f"{number(cell, form)} {safe(words)}".strip() for cell, words in zip(part[value], notes, strict=True)]
        longest = max(longest, *(len(line) for text in texts for line in text.split("\n")))
        chart.add_bar(
            y=[places[cell] for cell in part[label]],
            x=values(part[value].astype(float).fillna(0).clip(1.1 * low, 1.1 * high)),
            orientation="h",
            name=safe(name, 60),
            marker_color=colour,
            text=[text.replace("\n", "<br>") for text in texts],
            textposition="outside",
            cliponaxis=False,
            hovertext=[hover(cell, name, text) for cell, text in zip(part[label], texts, strict=True)],
            hoverinfo="text",
        )
    chart.update_xaxes(tickformat=".0%" if form.endswith("%") else ",~r", rangemode="tozero", nticks=4)
    if low < 0:
        chart.update_xaxes(range=[low - 0.1 * (high - low), high])
    return chart.update_layout(showlegend=by is not None, margin_r=max(60, 7 * longest), bargap=0.25)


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
        along = values(finite(part[x])) if numeric else [safe(cell) or "unknown" for cell in part[x]]
        chart.add_bar(x=along, y=values(finite(part[y])), name=safe(name), marker_color=colour)
    if not numeric:
        chart.update_xaxes(type="category", categoryarray=[safe(cell) or "unknown" for cell in dict.fromkeys(rows[x])])
    chart.update_layout(showlegend=by is not None, yaxis_tickformat=",~r")
    return mark_edges(
        chart, rows[x] if numeric else pd.Series([safe(cell) or "unknown" for cell in rows[x]], rows.index), rows[y]
    )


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
        part = part.sort_values(x, kind="stable")
        chart.add_scatter(
            x=values(finite(part[x])),
            y=values(finite(part[y])),
            name=safe(name, 60),
            mode="lines+markers" if markers else "lines",
            line={"color": colour, "dash": theme.DASHES[place // 3 % 4]},
            marker_symbol=theme.SYMBOLS[place % 4],
        )
    return mark_edges(chart.update_layout(showlegend=len(chart.data) > 1), rows[x], rows[y])


def attrition(rows: pd.DataFrame) -> Figure:
    """Columns step, rule and persons, as in every attrition view, and perhaps entries or instances."""
    rows = rows.sort_values("step")

    def lost(column: str) -> list[str]:
        return [f"(-{-change:,.0f})" if change < 0 else "" for change in rows[column].astype(float).diff()]

    notes = lost("persons")
    for unit in {"entries", "instances"} & set(rows):
        if (rows[unit].astype(float) - rows["persons"].astype(float)).abs().sum():
            counts = zip(notes, rows[unit], lost(unit), strict=True)
            notes = [
                own if pd.isna(left) else f"{own}\n{left:,.0f} {unit} {gone}".strip(" ") for own, left, gone in counts
            ]
    steps = [
        "\n".join(textwrap.wrap(f"{place}. {rule}", 52, max_lines=2, placeholder="…"))
        for place, rule in enumerate(rows["rule"], 1)
    ]
    return bars(rows.assign(rule=steps, note=notes), "rule", "persons", "Persons left", note="note")


def _span(cells: np.ndarray, log: bool) -> tuple[float, float]:
    """The ends of an axis that holds those of the values that it can."""
    held = cells[np.isfinite(cells) & (cells > (0 if log else -np.inf))]
    low, high = (float(held.min()), float(held.max())) if len(held) else (1.0, 1.0)
    if log:
        room = max((high / low) ** 0.08, 1.3)
        return low / room, high * room
    room = 0.08 * ((high - low) or 1)
    return low - room, high + room


def estimate(at: float, low: float, high: float) -> str:
    at_text, low_text, high_text = (number(cell, ",.0f" if abs(cell) >= 100 else "#.3g") for cell in (at, low, high))
    at_text = "0" if at == 0 else at_text
    return at_text + (f" ({low_text} to {high_text})" if low < high and not np.isnan(at) else "")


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
    note: str | None = None,
) -> Figure:
    """Every row's estimate and limits, drawn and written out with its words in the column `note`. A line is at `null`.

    What the axis cannot hold lies at its edge: a triangle for 0 or infinity, and a cross for no value.
    """
    if rows.empty:
        return theme.nothing()
    rows = rows.assign(**{name: rows[name].astype(float) if name in rows else np.nan for name in (value, lower, upper)})
    places = {name: place for place, name in enumerate(dict.fromkeys(rows[label]))}
    parts = list(series(rows, by, colours))
    two_lines = any("\n" in str(name) for name in places)
    chart = theme.rows_figure(places, title, max(10 + 16 * len(parts), 42 * two_lines), 44)
    if len(parts) > 1 or two_lines:
        band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "fillcolor": "#F4F6F8", "line_width": 0}
        bands = [band | {"y0": row - 0.5, "y1": row + 0.5, "layer": "below"} for row in range(0, len(places), 2)]
        chart.update_layout(shapes=bands)
    low, high = _span(np.append(rows[[value, lower, upper]].to_numpy(), np.nan if null is None else null), log)
    written: list[dict[str, Any]] = []
    for turn, (place, name, colour, part) in enumerate(parts):
        if by:  # the legend shows the symbol of a series' first point, which should not be one at the edge
            part = part.sort_values(value, key=lambda cells: ~cells.between(low, high), kind="stable")
        shift = 0.86 * ((turn + 0.5) / len(parts) - 0.5)
        heights = [round(places[cell] + shift, 3) for cell in part[label]]
        at = part[value].clip(low, high).fillna(high)
        edges = _edge_symbols(part[value] - low, "triangle-left", "triangle-right")
        texts = list(map(estimate, part[value], part[lower], part[upper]))
        if note:
            texts = [f"{text}, {words}" if words else text for text, words in zip(texts, part[note], strict=True)]
        chart.add_scatter(
            x=values(at),
            y=heights,
            mode="markers",
            name=safe(name, 70),
            marker={
                "color": colour,
                "size": 9,
                "symbol": np.where(at == part[value], theme.SYMBOLS[place % 4], edges).tolist(),
            },
            error_x={
                "array": values((part[upper].clip(low, high) - at).where(part[value].notna()).round(6)),
                "arrayminus": values((at - part[lower].clip(low, high)).where(part[value].notna()).round(6)),
                "width": 0,
                "thickness": 1.5,
            },
            hovertext=[hover(cell, name, text) for cell, text in zip(part[label], texts, strict=True)],
            hoverinfo="text",
            cliponaxis=False,
        )
        written += [{"y": height, "text": safe(text)} for height, text in zip(heights, texts, strict=True)]
    chart.update_xaxes(range=[low, high])
    if log:
        steps = (1,) if high / low > 200 else (1, 2, 5) if high / low > 6 else (1, 1.25, 1.5, 2, 3, 4, 5, 6, 8)
        ticks = [step * 10.0**power for power in range(-9, 10) for step in steps if low <= step * 10.0**power <= high]
        ticks = [tick for tick in ticks if high / low < 1e5 or round(np.log10(tick)) % 2 == 0]
        chart.update_xaxes(
            type="log",
            range=[np.log10(low), np.log10(high)],
            tickvals=ticks,
            ticktext=[f"{tick:,.9g}" for tick in ticks],
        )
    if null is not None:
        theme.guide(chart, x=null)
    beside = {"xref": "paper", "x": 1, "xanchor": "left", "xshift": 8, "showarrow": False, "font": {"size": 12}}
    return chart.update_layout(
        showlegend=by is not None,
        height=chart.layout.height + 12 * len(parts) * (by is not None),  # for the legend
        annotations=[beside | words for words in written],
        margin_r=20 + 6 * max(len(words["text"]) for words in written),
    )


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
    rows = rows.assign(_text=["–" if pd.isna(cell) else number(cell, f"z{form}") for cell in rows[value]])
    rows["_marks"] = rows["_text"].where(finite(rows[value]).isna(), "") + stars  # all that a narrow cell has room for
    rows["_text"] += stars

    def grid(name: str) -> pd.DataFrame:
        return rows.pivot(index=row, columns=column, values=name).reindex(index=down, columns=across)

    texts = grid("_text").fillna("").to_numpy().tolist()
    reach = max([0.0, *(finite(rows[value]) - (centre or 0)).abs().dropna()]) or 1.0
    chart = theme.rows_figure(down, row_height=23)
    chart.add_heatmap(
        z=[values(line) for line in grid(value).to_numpy(float).clip((centre or 0) - reach, (centre or 0) + reach)],
        text=texts if len(across) <= 16 else grid("_marks").fillna("").to_numpy().tolist(),
        texttemplate="%{text}",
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
