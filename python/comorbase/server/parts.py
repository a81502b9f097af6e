"""Panels on a page, with their SQL and downloads. A page takes all its other pieces from here too."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from comorbase.charts import theme
from comorbase.disclosure import exportable
from comorbase.panels import Chart, Panel, Rows, Table
from comorbase.panels.cells import html_table, in_pieces
from comorbase.server import data
from comorbase.server.choices import choose, controls, diagnosis, remember, search, slider, switch, tabs
from comorbase.server.state import absent, notes, undated
from comorbase.server.text import catalogue_links, figures, heading, links, notice, tag, text

__all__ = [
    "absent",
    "card",
    "catalogue_links",
    "choose",
    "controls",
    "diagnosis",
    "figures",
    "heading",
    "links",
    "notes",
    "notice",
    "plot",
    "remember",
    "search",
    "show",
    "show_any",
    "side_by_side",
    "slider",
    "switch",
    "tabs",
    "tag",
    "text",
    "undated",
]

MOST_LINES = 40
"""A longer table scrolls, and can be searched and sorted."""
MOST_DRAWN = 300


def file_name(rows: Rows) -> str:
    """The view and what is selected of it."""
    chosen = [value for value in rows.selection.values() if not isinstance(value, list)]
    parts = [rows.view, *chosen, *rows.either[:1], *filter(None, [rows.about])]
    return "_".join(re.sub(r"[^\w.]+", "-", str(part)).strip("-.")[:40] for part in parts) + ".csv"


def download(rows: Rows, key: str) -> None:
    """The only download button. Its file is made by the disclosure filter when it is pressed."""
    settings = data.disclosure()
    if not isinstance(settings, str) and rows.view in exportable(settings):
        st.download_button(
            "CSV",
            partial(data.protected_csv, rows.view, rows.selection, rows.either),
            file_name=file_name(rows),
            mime="text/csv",
            key=f"download {key}",
            on_click="ignore",
            icon=":material/download:",
            type="tertiary",
        )


@contextmanager
def card(title: str, reading: str, rows: Rows) -> Iterator[None]:
    """A titled box that says how to read its content, with the SQL and the download."""
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(tag("h2", title, "card"))
            with st.popover("SQL", type="tertiary", key=f"sql {title}"):
                st.code(rows.sql, "sql")
                if names := [name for name in _relations() if name in rows.sql.split()]:
                    st.html(f"<p>How these are made: {catalogue_links(names)}</p>")
            download(rows, title)
        text(reading)
        yield


def _relations() -> list[str]:
    return list(data.query("SELECT name FROM meta.views ORDER BY name").frame["name"])


def plot(title: str, figure: theme.Figure, **options: Any) -> None:
    figure.layout.font = {"family": '"Source Sans", sans-serif', "size": 14}
    st.plotly_chart(
        figure, config=theme.CONFIG, key=f"chart {title}", theme=None, alt="Chart, described above", **options
    )


def show(*panels: Panel, **choice: Any) -> None:
    for panel in panels:
        rows = data.rows(panel, **choice)
        title, caption = panel.words(rows)
        with card(title, caption, rows):
            if isinstance(panel, Chart):
                plot(title, panel.figure(rows))
            elif isinstance(panel, Table):
                table(panel, rows, title)


def show_any(*panels: Panel, **choice: Any) -> None:
    """Those of the panels that have rows."""
    show(*(panel for panel in panels if len(data.rows(panel, **choice))), **choice)


def side_by_side(*panels: Panel, widths: list[int] | None = None, **choice: Any) -> None:
    for column, panel in zip(st.columns(widths or len(panels)), panels, strict=True):
        with column:
            show(panel, **choice)


def table(panel: Table, rows: Rows, title: str) -> None:
    """Always HTML, whose text wraps. A data grid would cut a number at the edge of its column."""
    if not len(rows):
        st.html(tag("p", panel.empty, "empty"))
        return
    cells, numbers = panel.cells(rows)
    cells = cells[[heading for heading in cells if heading in numbers or any(cells[heading])]]
    if len(cells) <= MOST_LINES or panel.sections:
        st.html(html_table(cells, numbers, in_pieces))
        return
    found = _narrowed(panel, rows, cells, title)
    st.html(f'<div class="long">{html_table(found.head(MOST_DRAWN), numbers, in_pieces)}</div>')
    cut = f" The first {MOST_DRAWN} are shown: search or sort for the others." * (len(found) > MOST_DRAWN)
    text(f"{len(found):,} of " * (len(found) < len(cells)) + f"{len(cells):,} rows.{cut}")


def _narrowed(panel: Table, rows: Rows, cells: pd.DataFrame, title: str) -> pd.DataFrame:
    """The rows that hold every word that the reader typed, in the reader's order."""
    keys = {heading.partition(":")[0]: key.split()[0] for key, heading in panel.columns.items()}
    orders = {
        f"{name}, {way}": (keys[name], way == "rising")
        for name in keys
        if name in cells
        for way in ("falling", "rising")
    }
    with controls():
        quiet: dict[str, Any] = {"label_visibility": "collapsed", "width": 230}
        typed = st.text_input("Find", key=f"find {title}", placeholder="Find in the table", **quiet)
        order = st.selectbox("Sort by", list(orders), None, key=f"sort {title}", placeholder="Sort by", **quiet)
    if order:
        name, rising = orders[order]
        column = rows.frame[name] if name in rows.frame else panel.values(rows)[name]
        cells = cells.iloc[column.reset_index(drop=True).sort_values(ascending=rising, kind="stable").index]
    if words := typed.casefold().split():
        cells = cells[[all(word in " ".join(row).casefold() for word in words) for row in cells.to_numpy()]]
    return cells
