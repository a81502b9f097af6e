"""Find a table's header, and its columns by name."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

HEADER_SEARCH_ROWS = 50


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A column name without its case, spaces and punctuation, so that "Person ID " is person_id."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def is_pattern(name: str) -> bool:
    return any(mark in name for mark in "*?[")


def _expression(pattern: str) -> re.Pattern[str]:
    """In a pattern, * is any text, ? any one character, and [0-9] one of those characters."""
    pieces = re.findall(r"\[[^\]]+\]|.", pattern)
    wild = {"*": ".*", "?": "."}
    parts = [wild.get(p) or (p.replace("[!", "[^") if len(p) > 1 else re.escape(p)) for p in pieces]
    try:
        return re.compile("".join(parts), re.IGNORECASE)
    except re.error:
        return re.compile(re.escape(pattern), re.IGNORECASE)


def matching(name: str, columns: Sequence[str]) -> list[int]:
    """The places of the columns that a name or pattern stands for. An exact spelling wins."""
    if exact := [place for place, column in enumerate(columns) if column == name]:
        return exact
    if is_pattern(name):
        expression = _expression(name)
        spellings = [(column, column.replace(" ", "_"), fold(column)) for column in columns]
        return [place for place, forms in enumerate(spellings) if forms[0] and any(map(expression.fullmatch, forms))]
    return [place for place, column in enumerate(columns) if fold(name) and fold(column) == fold(name)]


def header_score(cells: Sequence[str], expected: Iterable[str]) -> tuple[int, bool]:
    """How much a row looks like the header: the expected names in it, then whether it has several cells."""
    names = [cell.strip() for cell in cells]
    several = sum(map(bool, names)) > 1 and not names[0].startswith("#")
    folded = set(map(fold, names))
    return sum(bool(matching(name, names)) if is_pattern(name) else fold(name) in folded for name in expected), several


def header_names(cells: Sequence[str]) -> list[str]:
    """The header's names, without the empty ones that a trailing separator leaves."""
    names = [" ".join(cell.split()) for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names
