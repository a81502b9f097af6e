"""tables.docx: the report's tables, flow charts and methods, set as journals ask: three rules, no grid, notes below."""

import io
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from html import escape

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt, RGBColor, Twips

from comorbase.report.blocks import Block, Drawing, Grid, Heading, Paragraph
from comorbase.study.export import Export

# Lengths are in twentieths of a point. The page is A4.
_SHORT, _LONG, _MARGIN = 11906, 16838, 1134
_CHARACTER, _PADDING = 88, 200
_WRAPS_AT = 36
"""The characters beyond which a column of text wraps before its page is turned."""
_NO_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_STYLES = {
    # name: size, bold, space before, space after, kept with the next
    "Normal": (11, False, 0, 8, False),
    "Heading 1": (17, True, 0, 6, True),
    "Heading 2": (14, True, 20, 4, True),
    "Heading 3": (12, True, 14, 2, True),
    "Heading 4": (11, True, 10, 2, True),
    "Caption": (10, True, 12, 4, True),
    "Cell": (9, False, 1.5, 1.5, False),
    "Note": (8.5, False, 4, 12, False),
}


def word(blocks: Sequence[Block], rules: Export) -> bytes:
    document = _Document(rules)
    extra = [block for block in blocks if isinstance(block, Grid | Drawing) and block.supplementary]
    main = [block for block in blocks if not (isinstance(block, Grid | Drawing) and block.supplementary)]
    headings: list[Heading] = []
    for block in (*main, Heading(2, "Supplement"), *extra):
        if isinstance(block, Heading):  # it waits, since it may have only charts under it
            headings = [*(above for above in headings if above.level < block.level), block]
        elif not isinstance(block, Drawing) or block.stages:
            document.add(headings, block)
            headings = []
    return document.content()


class _Document:
    """Text is written as XML, since python-docx takes a millisecond for a cell."""

    def __init__(self, rules: Export) -> None:
        self.rules, self.wide = rules, False
        self.body: list[str] = []

    def add(self, headings: list[Heading], block: Paragraph | Grid | Drawing) -> None:
        widths = _widths(block) if isinstance(block, Grid) else []
        wide = sum(least for least, _ in widths) > _room(False)
        if wide != self.wide:
            self.body.append(_section_end(self.wide))
            self.wide = wide
        self.body += [_paragraph(heading.text, f"Heading{heading.level}") for heading in headings]
        if isinstance(block, Paragraph):
            self.body.append(_paragraph(block.text, "Normal", bold=block.style == "warning"))
            return
        self.body.append(_paragraph(block.full_title, "Caption"))
        if isinstance(block, Grid):
            shown = len(block.cells.iloc[: block.most])
            self.body += [
                _grid(block, _fitted(widths, _room(wide))),
                _paragraph(block.footnote(self.rules, shown), "Note"),
            ]
        else:
            self.body += [_flow(block), _paragraph(block.caption, "Note")]

    def content(self) -> bytes:
        document = docx.Document()
        for name, (size, bold, before, after, kept) in _STYLES.items():
            known = name in document.styles
            style = document.styles[name] if known else document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            style.element._remove_rPr()  # the template's theme fonts would win over a named one
            font, form = style.font, style.paragraph_format
            font.name, font.size, font.bold, font.color.rgb = "Times New Roman", Pt(size), bold, RGBColor(0, 0, 0)
            form.space_before, form.space_after, form.keep_with_next = Pt(before), Pt(after), kept
            form.line_spacing = 1.15 if name == "Normal" else 1
        last = document.sections[0]
        last.orientation = WD_ORIENT.LANDSCAPE if self.wide else WD_ORIENT.PORTRAIT
        last.page_width, last.page_height = map(Twips, _size(self.wide))
        last.left_margin = last.right_margin = last.top_margin = last.bottom_margin = Twips(_MARGIN)
        # Moving elements between documents is slow in lxml, so the parsed body takes the template's place whole.
        body = parse_xml(f"<w:body {nsdecls('w')}>{''.join(self.body)}</w:body>")
        body.append(document.element.body.sectPr)
        document.element.replace(document.element.body, body)
        about = document.core_properties
        about.title, about.author, about.comments = _NO_XML.sub(" ", self.rules.title)[:255], "", ""
        about.created = about.modified = datetime.now(UTC)
        document.save(file := io.BytesIO())
        return file.getvalue()


def _size(wide: bool) -> tuple[int, int]:
    return (_LONG, _SHORT) if wide else (_SHORT, _LONG)


def _room(wide: bool) -> int:
    return _size(wide)[0] - 2 * _MARGIN


def _section_end(wide: bool) -> str:
    width, height = _size(wide)
    margins = " ".join(f'w:{side}="{_MARGIN}"' for side in ("top", "right", "bottom", "left"))
    return (
        f'<w:p><w:pPr><w:sectPr><w:pgSz w:w="{width}" w:h="{height}" w:orient="{"landscape" if wide else "portrait"}"/>'
        f'<w:pgMar {margins} w:header="720" w:footer="720" w:gutter="0"/></w:sectPr></w:pPr></w:p>'
    )


def _widths(table: Grid) -> list[tuple[int, int]]:
    """For each column, the least width that reads well, and that at which nothing wraps."""
    found = []
    for heading, column in table.cells.iloc[: table.most].items():
        longest = max(len(text) + 4 * text.isupper() for text in column)
        word = max((len(word) + 2 * word.isupper() for word in str(heading).split()), default=0) + 1
        least = max(word, min(longest, 26 if heading in table.numbers else _WRAPS_AT // 2))
        found.append((least, max(least, len(str(heading)), min(longest, 3 * _WRAPS_AT))))
    return [(_CHARACTER * least + _PADDING, _CHARACTER * most + _PADDING) for least, most in found]


def _fitted(widths: list[tuple[int, int]], room: int) -> list[int]:
    """Spare room goes first to the columns that would wrap."""
    least, most = map(sum, zip(*widths, strict=True))
    share = min(max((room - least) / max(most - least, 1), 0), 1)
    wanted = [low + share * (high - low) for low, high in widths]
    return [int(width * room / sum(wanted)) for width in wanted]


def _paragraph(text: str, style: str = "Cell", *, bold: bool = False, side: str = "", kept: bool = False) -> str:
    form = f'<w:pStyle w:val="{style}"/>' + "<w:keepNext/>" * kept + f'<w:jc w:val="{side}"/>' * bool(side)
    run = "<w:rPr><w:b/></w:rPr>" * bold + f'<w:t xml:space="preserve">{escape(_NO_XML.sub(" ", text))}</w:t>'
    return f"<w:p><w:pPr>{form}</w:pPr><w:r>{run}</w:r></w:p>"


def _lines(*sides: str, size: int = 6) -> str:
    return "".join(f'<w:{side} w:val="single" w:sz="{size}" w:color="000000"/>' for side in sides)


def _cell(content: str, form: str = "") -> str:
    return f"<w:tc><w:tcPr>{form}</w:tcPr>{content}</w:tc>"


def _row(cells: str, form: str = "") -> str:
    return f"<w:tr><w:trPr><w:cantSplit/>{form}</w:trPr>{cells}</w:tr>"


def _table(rows: Iterator[str], widths: list[int], borders: str = "") -> str:
    margins = '<w:tblCellMar><w:left w:w="70" w:type="dxa"/><w:right w:w="70" w:type="dxa"/></w:tblCellMar>'
    form = f'<w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:tblBorders>{borders}</w:tblBorders>'
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    layout = f'<w:tblPr>{form}<w:tblLayout w:type="fixed"/>{margins}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>'
    return f"<w:tbl>{layout}{''.join(rows)}</w:tbl>"


def _grid(table: Grid, widths: list[int]) -> str:
    cells = table.cells.iloc[: table.most]
    sides = ["right" * (heading in table.numbers) for heading in cells]
    sizes = [f'<w:tcW w:w="{width}" w:type="dxa"/>' for width in widths]

    def line(texts: Sequence[str], form: str = "", bold: bool = False, kept: bool = False) -> str:
        return "".join(
            _cell(_paragraph(text, bold=bold, side=side, kept=kept), size + form)
            for text, side, size in zip(texts, sides, sizes, strict=True)
        )

    def rows() -> Iterator[str]:
        under = f'<w:tcBorders>{_lines("bottom")}</w:tcBorders><w:vAlign w:val="bottom"/>'
        yield _row(line(list(cells.columns), under, bold=True, kept=True), "<w:tblHeader/>")
        last = None
        for place, (section, *texts) in enumerate(cells.itertuples(), 1):
            if cells.index.name and section != last:
                subheading = _paragraph(str(last := section), bold=True, kept=True)
                yield _row(_cell(subheading, f'<w:gridSpan w:val="{len(widths)}"/>'))
            # A short table stays on one page, and a long one keeps its last row with its note.
            yield _row(line(texts, kept=len(cells) <= 40 or place == len(cells)))

    return _table(rows(), widths, _lines("top", "bottom", size=10))


def _flow(figure: Drawing) -> str:
    """A table with boxed cells, so that its words can be edited."""
    widths = [5400, 900, 3000]
    box = f'<w:tcBorders>{_lines("top", "left", "bottom", "right")}</w:tcBorders><w:vAlign w:val="center"/>'

    def centred(text: str, bold: bool = False) -> str:
        return _paragraph(text, bold=bold, side="center", kept=True)

    def rows() -> Iterator[str]:
        empty = _cell(centred(""))
        for stage in figure.stages:
            if stage.left_out:
                yield _row(_cell(centred("↓")) + _cell(centred("→")) + _cell(centred(stage.left_out), box))
            yield _row(_cell(centred(stage.rule) + centred(stage.count, bold=True), box) + empty + empty)

    return _table(rows(), widths)
