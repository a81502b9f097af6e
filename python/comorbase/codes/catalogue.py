"""The rows of store.codes: each code's category and title, and whether its system knows it."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from comorbase.codes.categories import outline
from comorbase.codes.crosswalk import read_crosswalk
from comorbase.codes.reference import icd9_titles, icd10cm_titles, who_titles
from comorbase.codes.systems import category_of
from comorbase.codes.tables import read_titles


def _full_codes(system: str) -> dict[str, str]:
    return icd9_titles() if system == "icd9" else icd10cm_titles()


@cache
def _headings(system: str) -> frozenset[str]:
    """The codes that stand above full codes, such as 250.0 above 250.00."""
    return frozenset(code[:length] for code in _full_codes(system) for length in range(4, len(code)))


def _official_title(system: str, code: str) -> str | None:
    if system == "icd10" and code in who_titles():
        return who_titles()[code]
    return outline(system).categories.get(code) or _full_codes(system).get(code)


def look_up(system: str, code: str, own: dict[tuple[str, str], str]) -> tuple[bool, str | None]:
    """Whether the code is known, and its title. A code with no title takes that of the nearest code above it."""
    if title := own.get((system, code)) or _official_title(system, code):
        return True, title
    above = (code[:length] for length in range(len(code) - 1, 2, -1))
    titles = (own.get((system, parent)) or _official_title(system, parent) for parent in above)
    return code in _headings(system), next(filter(None, titles), None)


def describe(
    pairs: Iterable[tuple[str, str]], crosswalk: Path | None = None, titles: Path | None = None
) -> tuple[list[dict[str, Any]], str | None]:
    """The rows of store.codes for these (system, code) pairs, and the one system of their analysis categories."""
    codes = sorted(set(pairs))
    systems = {system for system, _ in codes}
    own = read_titles(titles) if titles else {}
    gem = read_crosswalk(crosswalk) if crosswalk else None
    analysis_system = "icd10" if gem else systems.pop() if len(systems) == 1 else None
    rows = []
    for key, (system, code) in enumerate(codes):
        category = category_of(system, code)
        known, title = look_up(system, code, own)
        rows.append(
            {
                "code_key": key,
                "system": system,
                "code": code,
                "category": category,
                "analysis_category": gem.translate(code).category if gem and system == "icd9" else category,
                "known": known,
                "title": title,
            }
        )
    return rows, analysis_system
