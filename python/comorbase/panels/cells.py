"""Values as text, and text as an HTML table. All of it is escaped here."""

import re
from collections.abc import Callable, Collection, Iterable
from html import escape
from typing import Any

import pandas as pd

from comorbase.disclosure import HIDDEN

P_VALUE = re.compile(r"(^|_)[pq]_value$|_p$")
"""The names of columns of p-values and q-values."""


def is_number(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def shown(value: Any, hidden: bool = False, form: str = "") -> str:
    if hidden or pd.isna(value):
        return HIDDEN if hidden else ""
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if isinstance(value, float) and abs(value) == float("inf"):
        return "∞" if value > 0 else "-∞"
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d %H:%M}"
    return str(value) if isinstance(value, str) else format(value, form or ",.10g")


def with_limits(value: Any, lower: Any, upper: Any, form: str) -> str:
    """As in "1.20 (1.05 to 1.37)". Limits of no width, as with no events, are no limits and are left out."""
    if not all(map(pd.notna, (value, lower, upper))) or (lower == upper and form.endswith(("%", "f"))):
        return shown(value, form=form)
    for _ in range(3):  # more digits, until the limits differ and a value that is not 0 does not read as 0
        if format(lower, form) == format(upper, form) or (value and format(abs(value), form) == format(0.0, form)):
            form = re.sub(r"(?<=\.)\d(?=[%f])", lambda digits: str(int(digits[0]) + 1), form)
    return f"{shown(value, form=form)} ({shown(lower, form=form)} to {shown(upper, form=form)})"


def out_of(rows: pd.DataFrame, share: str, part: str, whole: str) -> list[str]:
    """Shares with the counts behind them, where the rows have those, as in "42.9% (3 of 7)"."""
    cells = rows.reindex(columns=[share, part, whole]).astype(float).to_numpy()
    return [
        shown(value, form=".1%") + ("" if pd.isna(value + some + of) else f" ({some:,.0f} of {of:,.0f})")
        for value, some, of in cells
    ]


def in_pieces(number: str) -> str:
    """HTML of a value with its limits or counts, which a narrow page may break before a bracket and nowhere else."""
    lines = (re.split(r" (?=\()", line) for line in re.split(r"(?<=\),) ", number))
    return "<br>".join(" ".join(f"<span>{escape(piece)}</span>" for piece in line) for line in lines)


def html_table(cells: pd.DataFrame, numbers: Collection[str] = (), number: Callable[[str], str] = escape) -> str:
    """`numbers` are the headings of the columns set to the right, and `number` makes HTML of their cells.

    A named index gives subheadings.
    """

    def line(tag: str, texts: Iterable[str]) -> str:
        row = ""
        for heading, text in zip(cells.columns, texts, strict=True):
            styles = {"number": heading in numbers, "hidden": text == HIDDEN, "short": len(text) < 20}
            inner = number(text) if tag == "td" and styles["number"] else escape(text)
            row += f'<{tag} class="{" ".join(name for name, on in styles.items() if on)}">{inner}</{tag}>'
        return f"<tr>{row}</tr>"

    body, last = [], None
    for section, *texts in cells.itertuples():
        if cells.index.name and section != last:
            body.append(f'<tr class="section"><th colspan="{len(texts)}">{escape(last := section)}</th></tr>')
        body.append(line("td", texts))
    return f'<div class="lines"><table><thead>{line("th", cells)}</thead><tbody>{"".join(body)}</tbody></table></div>'
