"""report.html: one file that needs no network."""

from html import escape
from json import dumps
from pathlib import Path

from plotly.offline import get_plotlyjs

from comorbase import analyses
from comorbase.charts.theme import CONFIG
from comorbase.disclosure import HIDDEN
from comorbase.report import methods
from comorbase.report.page import Material, Page

_HERE = Path(__file__).parent
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"


def render(material: Material) -> str:
    page, rules = Page(material), material.disclosure
    page.heading(1, rules.title)
    version = material.provenance.versions["comorbase"]
    page.text(
        material.citation or f"Refresh {material.run} of {material.finished:%Y-%m-%d}, built with comorbase {version}.",
        "byline",
    )
    if material.edited:
        page.text(
            f"Edited by hand after the refresh: {', '.join(material.edited)}. The methods below do not describe what "
            "comes from them. A refresh restores them.",
            "warning",
        )
    page.text(
        f"Counts under {rules.min_count}, zero included, are shown as {HIDDEN}, and so is what rests on them. A row "
        f"whose name comes from the data is left out unless {rules.min_count} persons are behind it. Other counts are "
        f"rounded to a multiple of {rules.round_to}, so parts may not add up to their total.",
        "notice",
    )
    for section in (*(report for _, report in analyses.parts("report")), methods):
        section.write(page, material)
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
