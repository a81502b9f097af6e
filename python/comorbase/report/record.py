"""The RECORD checklist, with where this export answers each item and what is left to the authors."""

from collections.abc import Iterable

import pandas as pd

from comorbase.report import code_lists
from comorbase.report.blocks import Drawing, Exhibit, Grid
from comorbase.report.page import Material, Page

TITLE = "RECORD checklist"
_CAPTION = (
    "The items that RECORD adds to STROBE, paraphrased from Benchimol et al. (2015, doi 10.1371/journal.pmed.1001885). "
    "A journal may also want STROBE's own 22 items, on its own form."
)


def _labels(exhibits: Iterable[Exhibit]) -> str:
    return ", ".join(exhibit.label for exhibit in exhibits)


def write(page: Page, data: Material) -> None:
    tables = [block for block in page.blocks if isinstance(block, Grid)]
    flows = _labels(block for block in page.blocks if isinstance(block, Drawing) and block.stages)
    codes = _labels(table for table in tables if table.title == code_lists.TITLE)
    cleaning = _labels(table for table in tables if table.view.startswith("quality."))
    settings = _labels(table for table in tables if table.title.startswith("Settings of "))
    notes = "The notes at the start" * bool(data.notes)
    period = "Methods: Data (the period)" * all(data.settings["source"].get(key) for key in ("data_start", "data_end"))
    items = [
        ("1.1", "In the title or abstract: the kind of data, and the databases", [], "All"),
        ("1.2", "In the title or abstract: where and when", [period], "The place; the wording"),
        ("1.3", "In the title or abstract: that databases were linked", [], "All, if they were"),
        ("6.1", "The codes and rules that chose the study population", ["Methods", flows, codes], ""),
        ("6.2", "Evidence that those codes and rules are valid", [], "Cite validation studies, or give your own"),
        ("6.3", "A diagram of any linkage, with the persons at each stage", [], "All, if databases were linked"),
        ("7.1", "Every code and rule for exposures, outcomes and covariates", ["Methods", codes, settings], ""),
        ("12.1", "How much of the source database the authors could see", [], "All"),
        ("12.2", "How the data were cleaned", ["Methods: Data", cleaning], "What was done before loading"),
        ("12.3", "Whether and how records were linked, and how well", ["Methods: Data"], "How the ids were made"),
        ("13.1", "How persons were selected, step by step", [flows], "Selection before loading" if flows else "All"),
        (
            "19.1",
            "What follows from data gathered for another purpose: wrong codes, unmeasured confounders, missing values "
            "and changes over time",
            [notes, cleaning],
            "The discussion",
        ),
        ("22.1", "How to get the protocol, data and program code", ["Methods: Software"], "Access to them"),
    ]
    rows = [(item, asks, "; ".join(filter(None, where)) or "Not here", left) for item, asks, where, left in items]
    page.heading(2, TITLE)
    columns = ["Item", "What to report", "Where it is answered", "Left to the authors"]
    page.grid(TITLE, pd.DataFrame(rows, columns=columns), _CAPTION)
