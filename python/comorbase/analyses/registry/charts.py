"""The registry's rows over time."""

import pandas as pd

from comorbase.charts import basic, theme
from comorbase.charts.theme import Figure, hover, values


def years(rows: pd.DataFrame) -> Figure:
    """quality.years: a line for each table, with a ring on each jump. Protected rows lack the size of the jump."""
    chart = basic.lines(rows, "year", "rows", "", "Rows kept", "source", markers=True)
    if not chart.data:
        return chart
    jumps = rows[rows["jump"].fillna(False).astype(bool)]
    chart.add_scatter(
        x=values(jumps["year"]),
        y=values(jumps["rows"]),
        mode="markers",
        name="jump",
        marker={"symbol": "circle-open", "size": 16, "color": theme.INK, "line": {"width": 2}},
        hovertext=[
            hover(f"{row.source}, {row.year}", f"{row.change:+.0%} rows a day" if "change" in rows else None)
            for row in jumps.itertuples()
        ],
        hoverinfo="text",
    )
    chart.update_xaxes(tickformat="d", dtick=1 if rows["year"].nunique() < 12 else None)
    return chart.update_layout(showlegend=True).update_yaxes(rangemode="tozero", tickformat=",d")
