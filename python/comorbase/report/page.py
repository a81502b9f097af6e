"""What a report is made from, and the pieces that it is made of. All text is escaped here."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from html import escape
from pathlib import Path
from typing import Any, Self

import pandas as pd
from plotly.utils import PlotlyJSONEncoder

from comorbase import analyses
from comorbase.charts.flow import Stage, flow, stages
from comorbase.charts.theme import Figure
from comorbase.disclosure import Protected
from comorbase.disclosure.notes import Note
from comorbase.engine.provenance import Provenance
from comorbase.panels import Chart, Panel, Query, Rows, Table
from comorbase.panels.cells import html_table
from comorbase.report.blocks import Block, Drawing, Exhibit, Grid, Heading, Paragraph
from comorbase.report.printing import printed
from comorbase.sqltext import quote
from comorbase.study.export import Export
from comorbase.warehouse.connection import ALIAS
from comorbase.warehouse.database import Connection, open_memory

MOST_ROWS = 150
MOST_PARTS = 12
"""Diseases that get figures of their own. The tables hold them all."""
_memory = cache(open_memory)
_SAVE = '<span class="save">Save as <button>SVG</button> <button>PNG</button></span>'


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
    folder: Path | None = None
    """The study's, if its files are still those that the refresh read."""
    _read: dict[str, Protected] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls,
        con: Connection,
        tables: Mapping[str, Protected],
        disclosure: Export,
        citation: str | None,
        notes: Sequence[Note] = (),
        folder: Path | None = None,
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
        facts = made.settings, source, resolved, titles, run, finished, made
        return cls(tables, disclosure, *facts, notes, citation, folder)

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
    terms = [*map(str, table.frame)] if query.order == "ALL" else query.order.split(", ")
    columns = [term.removesuffix(" DESC") for term in terms]
    if not (query.only or query.either) and set(columns) <= set(table.frame):  # six times as quick as a query
        rising = [column == term for column, term in zip(columns, terms, strict=True)]
        rows = table.frame.reset_index(drop=True).sort_values(columns, ascending=rising, kind="stable")
        places = rows.index[: query.limit or None].tolist()
    elif len(places) > 1 or (places and query.only):
        ties = query if query.order == "ALL" else replace(query, order=f"{query.order}, _place")
        used = [name for name in table.frame if query.order == "ALL" or str(name) in f"{query.only} {query.order}"]
        with _memory().cursor() as con:
            con.register("protected", table.frame[used].assign(_place=places))
            places = con.execute(ties.over("protected")).fetchnumpy()["_place"].tolist()
    return Protected(*(part.take(places).reset_index(drop=True) for part in (table.frame, table.hidden)))


class Page:
    """Takes down a report twice: in `parts` as HTML, and in `blocks` for the other files."""

    def __init__(self, data: Material) -> None:
        self.data = data
        self.parts: list[str] = []
        self.blocks: list[Block] = []
        self.contents: list[tuple[int, str]] = []
        self._about = ""
        self._folds = 0
        self._numbers: Counter[str] = Counter()

    def heading(self, level: int, text: str) -> None:
        anchor = ""
        if level <= 3:
            anchor, self._about = f' id="part-{len(self.contents)}"', text
            self.contents.append((level, text))
        self.parts.append(f"<h{level}{anchor}>{escape(text)}</h{level}>")
        self.blocks.append(Heading(level, text))

    def text(self, text: str, style: str = "") -> None:
        self.parts.append(f'<p class="{style}">{escape(text)}</p>')
        if not self._folds:
            self.blocks.append(Paragraph(text, style))

    @contextmanager
    def folded(self, summary: str) -> Iterator[None]:
        """Its tables and figures are supplementary."""
        self.parts.append(f"<details><summary>{escape(summary)}</summary>")
        self._folds += 1
        yield
        self._folds -= 1
        self.parts.append("</details>")

    @contextmanager
    def about(self, part: str) -> Iterator[None]:
        """Words for the titles that stand alone, where the heading does not tell tables apart."""
        before, self._about = self._about, f"{self._about}, {part}"
        yield
        self._about = before

    def show(self, *panels: Panel, most: int = MOST_ROWS, **choice: Any) -> None:
        """A table has at most `most` rows, and is left out if it has none."""
        for panel in panels:
            rows = panel.rows(self.data, **choice)
            title, caption = panel.words(rows)
            if isinstance(panel, Chart):
                self._figure(panel.figure(rows), title, caption, rows.view)
            elif isinstance(panel, Table) and len(rows):
                cells, numbers = printed(panel, rows)
                self._table(Grid(*self._next("Table"), title, caption, rows.view, cells, numbers=numbers, most=most))

    def show_any(self, *panels: Panel, **choice: Any) -> None:
        """Those of the panels that have rows."""
        self.show(*(panel for panel in panels if len(panel.rows(self.data, **choice))), **choice)

    def flow(self, attrition: Panel, **choice: Any) -> None:
        """An attrition's rows as a flow chart."""
        rows, rules = attrition.rows(self.data, **choice), self.data.disclosure
        steps = stages(rows.frame, rules.min_count)
        caption = (
            "Each box counts those who meet its rule and all above it. Counts are rounded to a multiple of "
            f"{rules.round_to}, and those left out are the difference of two rounded counts."
        )
        self._figure(flow(steps), attrition.words(rows)[0], caption, rows.view, steps)

    def grid(self, title: str, cells: pd.DataFrame, caption: str = "", view: str = "") -> None:
        """A table of text that is no panel's."""
        if len(cells):
            self._table(Grid(*self._next("Table"), title, caption, view, cells, most=MOST_ROWS if view else None))

    def _next(self, kind: str) -> tuple[str, str]:
        series = f"{kind} {'S' * bool(self._folds)}"
        self._numbers[series] += 1
        return f"{series}{self._numbers[series]}", self._about

    def _table(self, table: Grid) -> None:
        cells = table.cells.iloc[: table.most]
        further = " Further rows are in the file." * (len(cells) < len(table.cells))
        self._add(table, html_table(cells, table.numbers), escape(table.caption + further))

    def _figure(self, chart: Figure, title: str, caption: str, view: str, steps: Sequence[Stage] = ()) -> None:
        if not chart.data:
            empty = '<p class="empty">There is nothing here that may be shown.</p>'
            under = f"<figcaption>{escape(caption)}</figcaption>"
            self.parts.append(f"<figure><h5>{escape(title)}</h5>{empty}{under}</figure>")
            return
        figure = Drawing(*self._next("Figure"), title, caption, view, steps)
        self._add(figure, _drawing(chart), escape(caption), _SAVE)

    def _add(self, block: Grid | Drawing, content: str, caption: str, tools: str = "") -> None:
        source = f' <span class="source">{escape(block.view)}.csv</span>' if block.view else ""
        title = f'<h5><span class="label">{block.label}</span> {escape(block.name)}</h5>'
        self.blocks.append(block)
        self.parts.append(
            f'<figure data-file="{_file_name(block)}">{tools}{title}{content}'
            f"<figcaption>{caption}{source}</figcaption></figure>"
        )


def _file_name(block: Exhibit) -> str:
    return re.sub(r"\W+", "-", block.full_title.lower())[:80].strip("-")


def _drawing(chart: Figure) -> str:
    data = json.dumps(chart.to_plotly_json(), cls=PlotlyJSONEncoder, separators=(",", ":")).replace("<", "\\u003c")
    place = f'<div class="chart" style="height:{chart.layout.height}px"></div>'
    return f'{place}<script type="application/json">{data}</script>'
