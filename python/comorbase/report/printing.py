"""A panel's protected rows as they go into print, claiming no more precision than they have."""

import re

import pandas as pd

from comorbase.panels import Rows, Table
from comorbase.panels.cells import P_VALUE

_DECIMALS = re.compile(r"\.(\d+)")


def printed(panel: Table, rows: Rows) -> tuple[pd.DataFrame, list[str]]:
    """As `Table.cells`, with no empty column, and with intervals named in their headings."""
    cells, numbers = panel.cells(rows)
    names = {}
    for key, heading in panel.columns.items():
        if (heading := heading.partition(":")[0]) not in cells:
            continue
        if P_VALUE.search(key):
            cells[heading] = list(map(bound, cells[heading]))
        elif " " in key and "lower" in key and "quartile" not in key:
            cells[heading] = list(map(trimmed, cells[heading]))
            names[heading] = heading + " (95% CI)" * ("95%" not in heading)
    if empty := [heading for heading in cells.columns[1:] if not any(cells[heading])]:
        cells = cells.drop(columns=empty)
    return cells.rename(columns=names), [names.get(heading, heading) for heading in numbers]


def bound(text: str) -> str:
    """A protected p-value was rounded up, and to 1 from above 0.5."""
    if not text[:1].isdigit():
        return text
    return ">0.5" if float(text) == 1 else f"≤{float(text):g}"


def trimmed(text: str) -> str:
    """An estimate and its limits without the final zeros that all of them have, down to one decimal."""
    if "e" in text:
        return text
    kept = max((len(digits.rstrip("0")) for digits in _DECIMALS.findall(text)), default=0)
    return _DECIMALS.sub(lambda found: "." + found[1][: max(kept, 1)], text)
