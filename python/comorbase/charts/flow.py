"""A flow chart of who is included: a box for each rule, and beside it those whom the rule left out."""

import textwrap
from dataclasses import dataclass

import pandas as pd

from comorbase.charts import theme

_LINE, _PADDING, _GAP = 17, 14, 52
_LEFT, _RIGHT = (0.01, 0.58), (0.68, 0.99)
_CHARACTERS = 64
_UNITS = ("entries", "instances")


@dataclass(frozen=True)
class Stage:
    rule: str
    count: str
    left_out: str
    """On the way here from the stage before. Empty for the first."""


def stages(rows: pd.DataFrame, least: int = 0) -> list[Stage]:
    """Columns step, rule and persons, as in every attrition view. Give `least`, the least count shown, if rounded.

    Those left out are a difference of the counts in the boxes, so they tell nothing more.
    """
    found: list[Stage] = []
    before = None
    for row in rows.sort_values("step").to_dict("records"):
        persons = row["persons"]
        count = f"Fewer than {least} persons" if pd.isna(persons) else f"{persons:,.0f} persons"
        for unit in _UNITS:
            if pd.notna(persons) and pd.notna(row.get(unit)) and row[unit] != persons:
                count += f", {row[unit]:,.0f} {unit}"
        found.append(Stage(str(row["rule"]), count, _left_out(before, persons, least) if found else ""))
        before = persons
    return found


def _left_out(before: float | None, after: float | None, least: int) -> str:
    if before is None or after is None or pd.isna(before) or pd.isna(after):
        return "Left out: number not shown"
    return "Left out: few or none" if before - after < least else f"Left out: {before - after:,.0f} persons"


def flow(steps: list[Stage]) -> theme.Figure:
    if not steps:
        return theme.nothing()
    boxes, arrows, top, middle = [], [], 2, sum(_LEFT) / 2
    for place, stage in enumerate(steps):
        if place:
            level, half = top + _GAP / 2, (_LINE + _PADDING) / 2
            boxes.append((_RIGHT, level - half, level + half, theme.safe(stage.left_out)))
            arrows += [(middle, top, middle, top + _GAP), (middle, level, _RIGHT[0], level)]
            top += _GAP
        lines = [*map(theme.safe, textwrap.wrap(stage.rule, _CHARACTERS)), f"<b>{theme.safe(stage.count)}</b>"]
        boxes.append((_LEFT, top, top := top + _LINE * len(lines) + _PADDING, "<br>".join(lines)))
    pen = {"color": theme.INK, "width": 1}
    head = {"showarrow": True, "arrowhead": 2, "arrowwidth": 1, "arrowsize": 1.4, "arrowcolor": theme.INK, "text": ""}
    chart = theme.figure(top + 12).add_scatter(
        x=[sum(sides) / 2 for sides, *_ in boxes],
        y=[(upper + lower) / 2 for _, upper, lower, _ in boxes],
        text=[text for *_, text in boxes],
        mode="text",
        hoverinfo="skip",
    )
    return chart.update_layout(
        xaxis={"range": [0, 1], "visible": False, "fixedrange": True},
        yaxis={"range": [top + 2, 0], "visible": False, "fixedrange": True},
        margin={"l": 5, "r": 5, "t": 5, "b": 5},
        shapes=[{"type": "rect", "x0": x[0], "x1": x[1], "y0": y0, "y1": y1, "line": pen} for x, y0, y1, _ in boxes],
        annotations=[{"ax": a, "ay": b, "x": x, "y": y, "axref": "x", "ayref": "y", **head} for a, b, x, y in arrows],
    )
