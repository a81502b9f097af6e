"""The codes of every list that the analyses used, as the study wrote them."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pandas as pd

from comorbase import __version__, analyses
from comorbase.codes.indices import BUILTIN, builtin_index
from comorbase.codes.lists import builtin_lists
from comorbase.codes.spec import LIST_SYSTEMS, entry_name
from comorbase.codes.systems import TITLES
from comorbase.codes.tables import read_list
from comorbase.errors import UserError
from comorbase.report.page import Material, Page

TITLE = "Code lists"
Uses = Iterator[tuple[str, Any]]
"""Code lists as the settings record them, each with the key that it stands under."""
_SYSTEM_OF_KEY = {"drug": "atc", "procedure": "procedure"}
_BEFORE_DOT = {"icd10": r"(?<![\w.])([A-Z]\d[\dA-Z])(?=[\dA-Z])", "icd9": r"(?<![\w.])(E\d{3}|V\d\d|\d{3})(?=\d)"}


def under(value: Any, keys: Collection[str], place: str) -> Uses:
    """The code lists that stand under these keys, at any depth."""
    inner = value.items() if isinstance(value, dict) else enumerate(value, 1) if isinstance(value, list) else ()
    for key, item in inner:
        if key in keys and item and not (isinstance(item, dict) and not {"icd10", "file"} <= set(item)):
            yield f"{place} {key}", item
        else:
            yield from under(item, keys, f"{place} {key}")


def range_text(low: str, high: str, excluded: bool) -> str:
    return "!" * excluded + "-".join(dict.fromkeys((low, high)))


def of_index(index: str, published: bool = False) -> Uses:
    """The conditions of a built-in index. Of any other name, nothing."""
    for condition in builtin_index(index).conditions if index in BUILTIN else ():
        spec: dict[str, list[str]] = {}
        for entry in condition.ranges:
            if entry.published or not published:
                spec.setdefault(entry.system, []).append(range_text(*entry.span, entry.excluded))
        yield f"{'published.' * published}{index}.{condition.name}", spec


def _built_in(name: str) -> dict[str, Any] | None:
    if name.startswith("published."):
        return dict(of_index(name.split(".")[1], published=True)).get(name)
    return vars(builtin_lists()[name]) if name in builtin_lists() else None


def write(page: Page, data: Material) -> None:
    rows = list(dict.fromkeys(_rows(data)))
    if rows:
        page.heading(4, TITLE)
        page.text(
            "A code stands for itself and all codes under it, and a range includes both its ends. The table of code "
            "lists in the supplement gives every list. An entry that is a name stands for the list of that name."
        )
        with page.folded("The codes of every list"):
            caption = (
                "A list with no name of its own stands under its key in the study file. The built-in lists are those "
                f"of comorbase {__version__}."
            )
            page.grid(TITLE, pd.DataFrame(rows, columns=["List", "System", "Codes"]), caption)


def _rows(data: Material) -> Iterator[tuple[str, str, str]]:
    own = data.settings.get("codes") or {}
    waiting = list(own.items())
    for analysis, module in analyses.parts("methods"):
        if hasattr(module, "code_lists") and (settings := data.settings.get(analysis.section)):
            waiting += module.code_lists(SimpleNamespace(**settings), data)
    unused = {"icd9": "icd10", "icd10": "icd9"}.get(data.source["system"])
    translated, seen = data.settings["source"].get("crosswalk"), set(own)
    usual = "" if translated or not unused else data.source["system"]
    for name, spec in waiting:  # grows by the built-in lists that these name
        for system, entries in _entries(name, spec, data).items():
            if system == unused and not translated:
                continue
            for entry in map(entry_name, entries):
                if entry not in seen and (named := _built_in(entry)):
                    seen.add(entry)
                    waiting.append((entry, named))
            words = [f"not {entry_name(entry)}" if entry.strip().startswith("!") else entry for entry in entries]
            key = name.rpartition(" ")[2]
            # A rule that only names a list is spelled out in the text.
            if words and not (key in ("diagnosis", *_SYSTEM_OF_KEY) and len(words) == 1 and words[0] in seen):
                plain = "" if name in own or seen.issuperset(words) else _SYSTEM_OF_KEY.get(key, usual)
                codes = ", ".join(words)
                dotted = re.sub(_BEFORE_DOT[system], r"\1.", codes) if system in _BEFORE_DOT else codes
                yield name, TITLES.get(system or plain, ""), dotted


def _entries(name: str, spec: Any, data: Material) -> dict[str, list[str]]:
    """By system; under "" if it goes without saying."""
    if not isinstance(spec, dict):
        return {"": [spec] if isinstance(spec, str) else list(spec)}
    found = {system: list(spec[system]) for system in LIST_SYSTEMS if spec.get(system)}
    if spec.get("file"):
        path = Path(spec["file"])
        try:
            read = list(read_list(data.folder / path, spec.get("column"), name)) if data.folder else []
        except (UserError, OSError):
            read = []
        if not read:
            found[""] = [f"those that {path.name} held at the refresh; refresh and export again to list them"]
        for entry, _, system in read:
            found.setdefault(system or spec.get("system") or "", []).append(entry)
    return found
