"""Values as text, and text as an HTML table. All of it is escaped here."""

from collections.abc import Collection, Iterable
from html import escape
from typing import Any

import pandas as pd

from comorbase.disclosure import HIDDEN


def is_number(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def shown(value: Any, hidden: bool = False, form: str = "") -> str:
    if hidden or pd.isna(value):
        return HIDDEN if hidden else ""
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d %H:%M}"
    return str(value) if isinstance(value, str) else format(value, form or ",.10g")


def with_limits(value: Any, lower: Any, upper: Any, form: str) -> str:
    """As in "1.20 (1.05 to 1.37)"."""
    known = all(map(pd.notna, (value, lower, upper)))
    return shown(value, form=form) + (f" ({lower:{form}} to {upper:{form}})" if known else "")


def html_table(cells: pd.DataFrame, numbers: Collection[str] = ()) -> str:
    """`numbers` are the headings of the columns set to the right. A named index gives subheadings."""

    def line(tag: str, texts: Iterable[str]) -> str:
        row = ""
        for heading, text in zip(cells.columns, texts, strict=True):
            styles = {"number": heading in numbers, "hidden": text == HIDDEN, "short": len(text) < 20}
            row += f'<{tag} class="{" ".join(name for name, on in styles.items() if on)}">{escape(text)}</{tag}>'
        return f"<tr>{row}</tr>"

    body, last = [], None
    for section, *texts in cells.itertuples():
        if cells.index.name and section != last:
            body.append(f'<tr class="section"><th colspan="{len(texts)}">{escape(last := section)}</th></tr>')
        body.append(line("td", texts))
    return f'<div class="lines"><table><thead>{line("th", cells)}</thead><tbody>{"".join(body)}</tbody></table></div>'
