"""What a report is made from, and the pieces that it is made of. All text is escaped here."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from html import escape
from typing import Any, Self

import pandas as pd
from plotly.utils import PlotlyJSONEncoder

from comorbase.charts.theme import Figure
from comorbase.disclosure import HIDDEN, Protected
from comorbase.engine.edits import edited_since_refresh
from comorbase.engine.provenance import Provenance
from comorbase.study.export import Export
from comorbase.warehouse.connection import ALIAS
from comorbase.warehouse.database import Connection

COARSE = "A curve has a point whenever enough events have gathered, and a group with too few has no curve."
MOST_ROWS = 150
MOST_PARTS = 12
"""Diseases that get figures of their own. The tables hold them all."""


@dataclass(frozen=True)
class Material:
    """The protected tables, and facts about the refresh. A report has no other way to the warehouse."""

    tables: Mapping[str, Protected]
    disclosure: Export
    settings: dict[str, Any]
    source: dict[str, Any]
    periods: str | None
    titles: Mapping[str, str]
    run: int
    finished: datetime
    provenance: Provenance
    edited: list[str]
    """The tables and views that someone has changed by hand since."""
    citation: str | None

    @classmethod
    def of(cls, con: Connection, tables: Mapping[str, Protected], disclosure: Export, citation: str | None) -> Self:
        def rows(query: str) -> list[tuple[Any, ...]]:
            return con.execute(query).fetchall()

        [(run, finished)] = rows("SELECT run_id, finished FROM meta.runs ORDER BY 1 DESC LIMIT 1")
        [(source,)] = rows("SELECT {'calendar': calendar, 'system': analysis_system} FROM store.source")
        [(periods,)] = rows("SELECT max(periods) FROM settings.phenotype_periods")
        titles = dict(rows("SELECT category, title FROM codes.categories"))
        made, edited = Provenance.of(con, ALIAS), edited_since_refresh(con, ALIAS)
        return cls(tables, disclosure, made.settings, source, periods, titles, run, finished, made, edited, citation)

    def __call__(self, view: str, /, **selection: Any) -> pd.DataFrame:
        return self.tables[view].where(**selection).frame


class Page:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.contents: list[tuple[int, str]] = []

    def heading(self, level: int, text: str) -> None:
        anchor = ""
        if level <= 3:
            anchor = f' id="part-{len(self.contents)}"'
            self.contents.append((level, text))
        self.parts.append(f"<h{level}{anchor}>{escape(text)}</h{level}>")

    def text(self, text: str, style: str = "") -> None:
        self.parts.append(f'<p class="{style}">{escape(text)}</p>')

    @contextmanager
    def folded(self, summary: str) -> Iterator[None]:
        self.parts.append(f"<details><summary>{escape(summary)}</summary>")
        yield
        self.parts.append("</details>")

    def figure(self, title: str, chart: Figure, reading: str, view: str) -> None:
        data = json.dumps(chart.to_plotly_json(), cls=PlotlyJSONEncoder, separators=(",", ":")).replace("<", "\\u003c")
        drawing = f'<div class="chart" style="height:{chart.layout.height}px"></div>'
        drawing += f'<script type="application/json">{data}</script>'
        self._block(
            title,
            drawing if chart.data else '<p class="empty">There is nothing here that may be shown.</p>',
            reading,
            view,
        )

    def table(self, title: str, rows: Protected, columns: Mapping[str, str], reading: str = "", view: str = "") -> None:
        """`columns` maps names to headings, each perhaps with a format after a colon, as in "Share:.1%"."""
        cells = {}
        for name, heading in columns.items():
            label, _, form = heading.partition(":")
            cells[label] = [shown(*cell, form) for cell in zip(rows.frame[name], rows.hidden[name], strict=True)]
        numbers = [is_number(rows.frame[name]) for name in columns]
        self.grid(title, pd.DataFrame(cells), numbers, reading, view)

    def grid(self, title: str, cells: pd.DataFrame, numbers: list[bool], reading: str = "", view: str = "") -> None:
        if cells.empty:
            return

        def line(tag: str, texts: Any) -> str:
            row = (
                f'<{tag} class="{_style(*cell)}">{escape(cell[0])}</{tag}>' for cell in zip(texts, numbers, strict=True)
            )
            return f"<tr>{''.join(row)}</tr>"

        most = MOST_ROWS if view else len(cells)
        body = "\n".join(line("td", row) for row in cells.head(most).itertuples(index=False))
        more = " Further rows are in the file." * (len(cells) > most)
        self._block(
            title,
            f'<div class="table"><table><thead>{line("th", cells.columns)}</thead><tbody>{body}</tbody></table></div>',
            reading + more,
            view,
        )

    def _block(self, title: str, content: str, reading: str, view: str) -> None:
        source = f' <span class="source">{escape(view)}.csv</span>' if view else ""
        self.parts.append(
            f"<figure><h5>{escape(title)}</h5>{content}<figcaption>{escape(reading)}{source}</figcaption></figure>"
        )


def _style(text: str, number: bool) -> str:
    return " ".join(["number"] * number + ["hidden"] * (text == HIDDEN) + ["short"] * (len(text) < 17))


def is_number(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def shown(value: Any, hidden: bool = False, form: str = "") -> str:
    if hidden or pd.isna(value):
        return HIDDEN if hidden else ""
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    return str(value) if isinstance(value, str) else format(value, form or ",.10g")
