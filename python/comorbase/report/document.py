"""The report's sections in order, and report.html: one file that needs no network."""

from html import escape
from json import dumps
from pathlib import Path

from plotly.offline import get_plotlyjs

from comorbase import analyses
from comorbase.charts.theme import CONFIG
from comorbase.disclosure.notes import EVERYTHING, rules_note
from comorbase.report import methods, record
from comorbase.report.page import Material, Page

_HERE = Path(__file__).parent
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"


def compose(material: Material) -> Page:
    page, rules = Page(material), material.disclosure
    page.heading(1, rules.title)
    version = material.provenance.versions["comorbase"]
    page.text(
        material.citation or f"Refresh {material.run} of {material.finished:%Y-%m-%d}, built with comorbase {version}.",
        "byline",
    )
    for about, note in material.notes:
        page.text(note if about == EVERYTHING else f"On {about}: {note}", "warning")
    page.text(rules_note(rules).note, "notice")
    for _, section in analyses.parts("report"):
        section.write(page, material)
    _own_views(page, material)
    methods.write(page, material)
    record.write(page, material)
    return page


def _own_views(page: Page, data: Material) -> None:
    own = {view: table for view, table in data.tables.items() if view in data.disclosure.views and len(table.frame)}
    if own:
        page.heading(2, "The study's own views")
    for view, table in own.items():
        page.grid(view, table.text(), view=view)


def render(page: Page) -> str:
    rules = page.data.disclosure
    links = "".join(
        f'<a class="level-{level}" href="#part-{place}">{escape(text)}</a>'
        for place, (level, text) in enumerate(page.contents)
    )
    body = "\n".join(page.parts)
    style, script = ((_HERE / name).read_text(encoding="utf-8") for name in ("report.css", "report.js"))
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(rules.title)}</title>
<style>{style}</style>
</head>
<body>
<nav>{links}</nav>
<main>
{body}
</main>
<script id="plotly">{get_plotlyjs()}</script>
<script>const CONFIG = {dumps(CONFIG)};
{script}</script>
</body>
</html>
"""
