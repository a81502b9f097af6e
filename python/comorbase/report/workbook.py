"""tables.xlsx: a sheet for each table of the report."""

import io
import re
from collections.abc import Sequence
from typing import Any

import xlsxwriter

from comorbase.disclosure import HIDDEN
from comorbase.disclosure.filter import inert
from comorbase.report.blocks import Block, Grid, Paragraph
from comorbase.study.export import Export

MOST_ROWS = 500
"""Of a sheet. The CSV files have all."""
_NUMBER = re.compile(r"[-+]?(?:0|[1-9][\d,]*)(?:\.(\d+))?(e[-+]\d+)?(%?)")
_WIDEST = 60


def workbook(blocks: Sequence[Block], rules: Export) -> bytes:
    book = _Book(file := io.BytesIO(), rules)
    tables = sorted((block for block in blocks if isinstance(block, Grid)), key=lambda table: table.supplementary)
    opening = (block.text for block in blocks[: _second_heading(blocks)] if isinstance(block, Paragraph))
    book.contents(list(opening), tables)
    for table in tables:
        book.sheet(table)
    book.book.close()
    return file.getvalue()


def _second_heading(blocks: Sequence[Block]) -> int:
    """The byline and the notes stand between the title and it."""
    return next(place for place, block in enumerate(blocks) if place and not isinstance(block, Paragraph))


class _Book:
    def __init__(self, file: io.BytesIO, rules: Export) -> None:
        self.book, self.rules = xlsxwriter.Workbook(file, {"in_memory": True}), rules
        self.book.set_properties({"title": rules.title})
        self._forms: dict[tuple[Any, ...], Any] = {}

    def form(self, **form: Any) -> Any:
        if (key := tuple(form.items())) not in self._forms:
            self._forms[key] = self.book.add_format({"valign": "top"} | form)
        return self._forms[key]

    def text(self, sheet: Any, row: int, column: int, text: str, **form: Any) -> None:
        """Text stays text when its cell is edited, be it 038, 10-19 or =1+1."""
        if text != HIDDEN and inert(text) != text:
            form["quote_prefix"] = True
        sheet.write_string(row, column, text, self.form(num_format="@" if len(text) < 256 else "General", **form))

    def note(self, sheet: Any, row: int, widths: list[int], text: str) -> None:
        """Across the columns, and as high as its lines: Excel does not fit a merged cell."""
        if len(widths) > 1:
            sheet.merge_range(row, 0, row, len(widths) - 1, "", self.form())
        self.text(sheet, row, 0, text, text_wrap=True, font_size=9)
        sheet.set_row(row, min(13 * (len(text) // sum(widths) + 1) + 3, 409))

    def _new(self, name: str, title: str, widths: list[int]) -> Any:
        sheet = self.book.add_worksheet(name)
        sheet.hide_gridlines(2)
        sheet.set_paper(9)
        sheet.fit_to_pages(1, 0)
        if sum(widths) > 100:
            sheet.set_landscape()
        for place, width in enumerate(widths):
            sheet.set_column(place, place, width)
        self.text(sheet, 0, 0, title, bold=True)
        return sheet

    def contents(self, notes: list[str], tables: list[Grid]) -> None:
        sheet = self._new("Contents", self.rules.title, widths := [12, 85, 32])
        for row, note in enumerate(notes, 1):
            self.note(sheet, row, widths, note)
        for row, table in enumerate(tables, len(notes) + 2):
            sheet.write_url(row, 0, f"internal:'{table.label}'!A1", string=table.label)
            self.text(sheet, row, 1, table.full_title.partition(". ")[2])
            self.text(sheet, row, 2, table.view and f"{table.view}.csv")

    def sheet(self, table: Grid) -> None:
        cells = table.cells.head(MOST_ROWS) if table.view else table.cells
        headings, lines = list(cells.columns), cells.to_numpy().tolist()
        longest = (max(map(len, texts)) for texts in zip(headings, *lines, strict=True))
        widths = [min(max(length, 9) + 3, _WIDEST) for length in longest]
        widths[0] += max(0, min(len(table.full_title), 70) - sum(widths))
        sheet, numeric = self._new(table.label, table.full_title, widths), [name in table.numbers for name in headings]
        sides: list[dict[str, Any]] = [
            {"align": "right"} if is_number else {"align": "left", "indent": int(any(numeric[:column]))}
            for column, is_number in enumerate(numeric)
        ]
        for column, heading in enumerate(headings):
            self.text(sheet, 1, column, heading, bold=True, top=2, bottom=1, **sides[column])
        sheet.freeze_panes(2, 0)
        row, last = 2, None
        for place, (section, texts) in enumerate(zip(cells.index, lines, strict=True), 1):
            if cells.index.name and section != last:
                self.text(sheet, row, 0, str(last := section), bold=True)
                row += 1
            rule: dict[str, Any] = {"bottom": 2} if place == len(lines) else {}
            for column, text in enumerate(texts):
                if not text:
                    sheet.write_blank(row, column, None, self.form(**rule) if rule else None)
                elif not numeric[column]:
                    self.text(sheet, row, column, text, text_wrap=len(text) > _WIDEST - 3, **sides[column], **rule)
                elif number := _NUMBER.fullmatch(text):
                    value = float(text.replace(",", "").rstrip("%")) / (100 if number[3] else 1)
                    sheet.write_number(row, column, value, self.form(num_format=_number_format(number), **rule))
                else:
                    self.text(sheet, row, column, text, align="right", **rule)
            row += 1
        if note := table.footnote(self.rules, len(cells)):
            self.note(sheet, row, widths, note)


def _number_format(number: re.Match[str]) -> str:
    """One that shows the number as the report does."""
    decimals, exponent, percent = number.groups()
    if exponent:
        return "General"
    return ("#,##0" if "," in number[0] else "0") + ("." + "0" * len(decimals) if decimals else "") + percent
