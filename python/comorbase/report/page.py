"""What a report is made from, and the pieces that it is made of. All text is escaped here."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from html import escape
from typing import Any, Self

import pandas as pd
from plotly.utils import PlotlyJSONEncoder

from comorbase import analyses
from comorbase.charts.theme import Figure
from comorbase.disclosure import Protected
from comorbase.disclosure.notes import Note
from comorbase.engine.provenance import Provenance
from comorbase.panels import Chart, Panel, Query, Rows, Table
from comorbase.panels.cells import html_table
from comorbase.sqltext import quote
from comorbase.study.export import Export
from comorbase.warehouse.connection import ALIAS
from comorbase.warehouse.database import Connection, open_memory

MOST_ROWS = 150
MOST_PARTS = 12
"""Diseases that get figures of their own. The tables hold them all."""
_memory = cache(open_memory)


@dataclass(frozen=True)
class Material:
    """The protected tables, and facts about the refresh. A report has no other way to the warehouse."""

    tables: Mapping[str, Protected]
    disclosure: Export
    settings: dict[str, Any]
    source: dict[str, Any]
    resolved: dict[str, dict[str, Any]]
    """By section, the settings that a step settled by the data."""
    titles: Mapping[str, str]
    run: int
    finished: datetime
    provenance: Provenance
    notes: Sequence[Note]
    """That the warehouse is stale or edited, and what limits the validity of its results."""
    citation: str | None
    _read: dict[str, Protected] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls,
        con: Connection,
        tables: Mapping[str, Protected],
        disclosure: Export,
        citation: str | None,
        notes: Sequence[Note] = (),
    ) -> Self:
        def rows(query: str) -> list[tuple[Any, ...]]:
            return con.execute(query).fetchall()

        [(run, finished)] = rows("SELECT run_id, finished FROM meta.runs ORDER BY 1 DESC LIMIT 1")
        [(source,)] = rows("SELECT {'calendar': calendar, 'system': analysis_system} FROM store.source")
        titles = dict(rows("SELECT category, title FROM codes.categories"))
        made = Provenance.of(con, ALIAS)
        resolved = {
            analysis.section: row
            for analysis, module in analyses.parts("methods")
            if hasattr(module, "RESOLVED") and made.settings.get(analysis.section)
            for (row,) in rows(f"SELECT chosen FROM settings.{quote(module.RESOLVED)} AS chosen")
        }
        return cls(tables, disclosure, made.settings, source, resolved, titles, run, finished, made, notes, citation)

    def __call__(self, view: str, /, **selection: Any) -> pd.DataFrame:
        return self.tables[view].where(**selection).frame

    def offers(self, query: Query) -> bool:
        return query.view in self.tables and not query.whole

    def read(self, query: Query, selection: dict[str, Any], choice: Mapping[str, Any]) -> Rows:
        """The query's condition and order see only protected values."""
        if (asked := repr((query, selection))) not in self._read:
            self._read[asked] = _ordered(self.tables[query.view].where(**selection), query)
        table = self._read[asked]
        return Rows(self, table.frame.copy(deep=False), "", query.view, selection, choice, table.hidden)


def _ordered(table: Protected, query: Query) -> Protected:
    places = list(range(len(table.frame)))
    if len(places) > 1 or (places and query.only):
        ties = query if query.order == "ALL" else replace(query, order=f"{query.order}, _place")
        used = [name for name in table.frame if query.order == "ALL" or str(name) in f"{query.only} {query.order}"]
        with _memory().cursor() as con:
            con.register("protected", table.frame[used].assign(_place=places))
            places = con.execute(ties.over("protected")).fetchnumpy()["_place"].tolist()
    return Protected(*(part.iloc[places].reset_index(drop=True) for part in (table.frame, table.hidden)))


class Page:
    def __init__(self, data: Material) -> None:
        self.data = data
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

    def show(self, *panels: Panel, most: int = MOST_ROWS, **choice: Any) -> None:
        """A table has at most `most` rows, and is left out if it has none."""
        for panel in panels:
            rows = panel.rows(self.data, **choice)
            title, caption = panel.words(rows)
            if isinstance(panel, Chart):
                self._block(title, _drawing(panel.figure(rows)), caption, rows.view)
            elif isinstance(panel, Table) and len(rows):
                cells, numbers = panel.cells(rows)
                caption += " Further rows are in the file." * (len(cells) > most)
                self._block(title, html_table(cells.head(most), numbers), caption, rows.view)

    def show_any(self, *panels: Panel, **choice: Any) -> None:
        """Those of the panels that have rows."""
        self.show(*(panel for panel in panels if len(panel.rows(self.data, **choice))), **choice)

    def grid(self, title: str, cells: pd.DataFrame) -> None:
        """A table of text that is no view's."""
        if len(cells):
            self._block(title, html_table(cells), "", "")

    def _block(self, title: str, content: str, reading: str, view: str) -> None:
        source = f' <span class="source">{escape(view)}.csv</span>' if view else ""
        self.parts.append(
            f"<figure><h5>{escape(title)}</h5>{content}<figcaption>{escape(reading)}{source}</figcaption></figure>"
        )


def _drawing(chart: Figure) -> str:
    if not chart.data:
        return '<p class="empty">There is nothing here that may be shown.</p>'
    data = json.dumps(chart.to_plotly_json(), cls=PlotlyJSONEncoder, separators=(",", ":")).replace("<", "\\u003c")
    place = f'<div class="chart" style="height:{chart.layout.height}px"></div>'
    return f'{place}<script type="application/json">{data}</script>'
