"""The pieces of a dashboard page.

Streamlit reads Markdown in most of its text, and an image in a lab's name would make a request. So whatever comes from
a warehouse is shown as escaped HTML, in a select box or in a data grid, and never in a label, caption or st.table.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from html import escape
from typing import Any
from urllib.parse import quote

import pandas as pd
import streamlit as st

from comorbase.charts import theme
from comorbase.disclosure import exportable
from comorbase.engine.build import UPSTREAM_SKIPPED
from comorbase.panels import Chart, Panel, Rows, Table
from comorbase.panels.cells import html_table, is_number, shown
from comorbase.server import data

MOST_LINES = 40
"""A longer table becomes a grid that scrolls, sorts and searches."""


def tag(name: str, words: object, style: str = "") -> str:
    return f'<{name} class="{style}">{escape(str(words))}</{name}>'


def heading(title: str, lead: str) -> None:
    st.html(f'<div class="page">{tag("h1", title)}{tag("p", lead, "muted")}</div>')


def text(words: str) -> None:
    st.html(tag("p", words, "muted"))


def notice(title: str, *lines: str, tone: str = "plain") -> None:
    """The tone is plain, good or warning."""
    st.html(f'<div class="notice {tone}">{tag("strong", title)}{"".join(tag("p", line) for line in lines)}</div>')


def figures(facts: Mapping[str, Any]) -> None:
    """A row of headline numbers. Missing ones are left out."""
    cells = [tag("span", name) + tag("b", shown(value)) for name, value in facts.items() if pd.notna(value)]
    st.html(f'<div class="figures">{"".join(f"<div>{cell}</div>" for cell in cells)}</div>')


def catalogue_links(names: Iterable[str]) -> str:
    return " ".join(f'<a class="chip" href="catalogue?view={quote(name)}">{escape(name)}</a>' for name in names)


def absent(title: str, remedy: str, example: str, *subjects: str) -> None:
    """Say why there are no results: the reasons of the skipped steps, or else the setting that produces them."""
    skips = data.of_steps("skips", subjects)
    if len(skips) and (skips["skipped"] == UPSTREAM_SKIPPED).all():
        skips = data.of_steps("skips", [""])
    skips = skips[skips["skipped"] != UPSTREAM_SKIPPED].drop_duplicates("skipped")
    reasons = [f"The step {row.step} was skipped: {row.skipped}" for row in skips.itertuples()]
    notice(title, *reasons, remedy, tone="warning" if reasons else "plain")
    if example:
        st.code(example, "toml")


def notes(*subjects: str) -> None:
    """What the refresh said about these steps."""
    rows = data.of_steps("notes", subjects)
    if len(rows):
        with st.expander(f"Notes from the refresh ({len(rows)})"):
            lines = (tag("li", f"{row.subject}: {row.message}") for row in rows.head(200).itertuples())
            st.html(f"<ul>{''.join(lines)}</ul>")


def remember(key: str, value: Any) -> None:
    if value is None:
        st.query_params.pop(key, None)
    else:
        st.query_params[key] = str(value)


def _in_url(key: str, options: Mapping[Any, str], default: Any, clears: str = "") -> dict[str, Any]:
    """The arguments of a widget whose value lives in the URL. A value that is not on offer gives the default."""
    st.session_state[key] = {str(option): option for option in options}.get(st.query_params.get(key), default)

    def changed() -> None:
        remember(key, st.session_state[key])
        remember(clears, None)

    return {"options": list(options), "format_func": options.get, "key": key, "on_change": changed}


def choose(label: str, key: str, options: Mapping[Any, str], default: Any = None, width: int = 340) -> Any:
    first = default if default in options else next(iter(options))
    return st.selectbox(label, **_in_url(key, options, first), width=width, filter_mode="contains")


def search(label: str, key: str, options: Mapping[Any, str], hint: str, width: int = 380, clears: str = "") -> Any:
    """A choice that may be left empty. Changing it empties the choice whose key is `clears`."""
    arguments = _in_url(key, options, None, clears)
    return st.selectbox(label, **arguments, index=None, placeholder=hint, width=width, filter_mode="contains")


def switch(label: str, key: str, options: Mapping[Any, str]) -> Any:
    """Buttons side by side. Their words are read as Markdown, so they are the page's own."""
    return st.segmented_control(label, **_in_url(key, options, next(iter(options))), required=True)


def slider(label: str, key: str, options: Mapping[Any, str], default: Any) -> Any:
    return st.select_slider(label, **_in_url(key, options, default))


def controls() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom", gap="medium")


def tabs(parts: Mapping[str, Callable[[], None]]) -> None:
    """Only the open tab is drawn."""
    for tab, draw in zip(st.tabs(list(parts), key="tab", bind="query-params"), parts.values(), strict=True):
        if tab.open:
            with tab:
                draw()


def download(view: str, selection: dict[str, Any], key: str) -> None:
    """The only download button. Its file is made by the disclosure filter when it is pressed."""
    settings = data.disclosure()
    if settings and view in exportable(settings):
        st.download_button(
            "CSV",
            partial(data.protected_csv, view, selection),
            file_name=f"{view}.csv",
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
            download(rows.view, rows.selection, title)
        text(reading)
        yield


def _relations() -> list[str]:
    return list(data.query("SELECT name FROM meta.views ORDER BY name").frame["name"])


def plot(title: str, figure: theme.Figure, **options: Any) -> None:
    config = {**theme.CONFIG, "scrollZoom": figure.layout.dragmode == "pan"}
    figure.layout.font = {"family": '"Source Sans", sans-serif', "size": 14}
    st.plotly_chart(figure, theme=None, config=config, key=f"chart {title}", alt="Chart, described above", **options)


def show(*panels: Panel, **choice: Any) -> None:
    for panel in panels:
        rows = data.rows(panel, **choice)
        title, caption = panel.words(rows)
        with card(title, caption, rows):
            if isinstance(panel, Chart):
                plot(title, panel.figure(rows))
            elif isinstance(panel, Table):
                table(panel, rows)


def side_by_side(*panels: Panel, widths: list[int] | None = None, **choice: Any) -> None:
    for column, panel in zip(st.columns(widths or len(panels)), panels, strict=True):
        with column:
            show(panel, **choice)


def table(panel: Table, rows: Rows) -> None:
    if not len(rows):
        st.html(tag("p", panel.empty, "empty"))
    elif len(rows) > MOST_LINES and not panel.sections:
        _grid(panel.values(rows), panel.columns)
    else:
        st.html(html_table(*panel.cells(rows)))


def _grid(cells: pd.DataFrame, columns: Mapping[str, str]) -> None:
    config = {}
    for name, head in columns.items():
        label, _, form = head.partition(":")
        if form.endswith("%") and is_number(cells[name]):
            cells[name], printf = cells[name] * 100, f"%{form[:-1]}f%%"
        else:
            printf = f"%{form.lstrip(',')}" if form else "localized"
        number = st.column_config.NumberColumn(label, format=printf, alignment="right")
        config[name] = number if is_number(cells[name]) else label
    st.dataframe(cells, column_config=config, hide_index=True, placeholder="", height=430)
