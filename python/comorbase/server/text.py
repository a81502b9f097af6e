"""Words on a page.

Streamlit reads Markdown in most of its text, and an image in a lab's name would make a request. So whatever comes from
a warehouse is shown as escaped HTML or in a select box, and never in a label, caption or st.table.
"""

from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from html import escape
from typing import Any
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from comorbase.panels.cells import shown

TOP: ContextVar[Any] = ContextVar("top")
"""The container above the page, for what the reader must see first."""


def tag(name: str, words: object, style: str = "") -> str:
    return f'<{name} class="{style}">{escape(str(words))}</{name}>'


def heading(title: str, lead: str) -> None:
    st.html(f'<div class="page">{tag("h1", title)}{tag("p", lead, "muted")}</div>')


def text(words: str) -> None:
    st.html(tag("p", words, "muted"))


def notice(title: str, *lines: str, tone: str = "plain") -> None:
    """The tone is plain, good or warning."""
    paragraphs = "".join(tag("p", line) for line in lines if line)
    st.html(f'<div class="notice {tone}">{tag("strong", title)}{paragraphs}</div>')


def figures(facts: Mapping[str, Any]) -> None:
    """A row of headline numbers. Missing ones are left out."""
    cells = [tag("span", name) + tag("b", shown(value)) for name, value in facts.items() if pd.notna(value)]
    st.html(f'<div class="figures">{"".join(f"<div>{cell}</div>" for cell in cells)}</div>')


def links(page: str, key: str, names: Mapping[str, str], **kept: str) -> str:
    """HTML for a link to the page for each value of the key."""
    return " ".join(
        f'<a class="chip" href="{escape(page)}?{escape(urlencode(kept | {key: value}))}">{escape(name)}</a>'
        for value, name in names.items()
    )


def catalogue_links(names: Iterable[str]) -> str:
    return links("catalogue", "view", {name: name for name in names})
