"""The report's methods, written from the settings that made the warehouse's tables.

An analysis's `methods.py` has METHODS: titles, each with a function that yields sentences from its section's settings
and the Material. If a step settles a setting by the data, RESOLVED names its table in the schema settings.
A function `code_lists`, with the same arguments, yields each code list that the analysis used, with its key.
"""

import json
import re
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import pandas as pd

from comorbase import analyses
from comorbase.report import code_lists, software
from comorbase.report.page import Material, Page

BREAK = "\f"
"""Ends a paragraph."""


def write(page: Page, data: Material) -> None:
    page.heading(2, "Methods")
    for analysis, module in analyses.parts("methods"):
        if settings := data.settings.get(analysis.section):
            for title, writer in module.METHODS.items():
                if text := " ".join(writer(SimpleNamespace(**settings), data)).strip():
                    page.heading(4, title)
                    for paragraph in filter(str.strip, text.split(BREAK)):
                        page.text(paragraph.strip())
    code_lists.write(page, data)
    page.heading(4, "Disclosure control")
    rules = data.disclosure
    page.text(
        f"Counts of fewer than {rules.min_count} persons, zero included, were hidden, and the others rounded to a "
        f"multiple of {rules.round_to}. Person-time and counts of records were rounded as coarsely as the persons "
        "behind them. Shares and crude rates were recomputed from the rounded counts. All other estimates and their "
        "limits were computed on the exact data, then rounded to about half their standard error, and hidden where a "
        "count behind them was. P- and q-values were rounded up. Curves are given on fixed days, and scatter plots "
        "in bins. The file export.columns.csv gives the rule for every column."
    )
    software.write(page, data)
    with page.folded("Every setting of the analyses"):
        sections = [analysis.section for analysis in analyses.every().values()]
        sections += [key for _, module in analyses.parts("settings") for key in module.KEYS]
        # The paths and queries of [source] may name servers or persons.
        for section in dict.fromkeys(name for name in sections if name != "source"):
            rows = pd.DataFrame(list(_flat(data.settings.get(section), "")), columns=["Key", "Value"])
            page.grid(f"Settings of [{section}]", rows)


def _flat(value: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = {str(place): item for place, item in enumerate(value, 1)}
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flat(inner, f"{key}.{name}".lstrip("."))
    elif value not in (None, []):
        yield (
            key,
            re.split(r"[/\\]", value)[-1]
            if key.endswith("file") and isinstance(value, str)
            else json.dumps(value, ensure_ascii=False),
        )
