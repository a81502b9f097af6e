"""An index from a file of the user's."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

from comorbase.codes.ahrq import read_ahrq
from comorbase.codes.indices import COUNT, COUNTING, Condition, Index, Range
from comorbase.codes.patterns import parse_span
from comorbase.codes.systems import TITLES
from comorbase.codes.tables import read_index_rows
from comorbase.errors import UserError, did_you_mean

MAX_CONDITIONS = 2000
OWN_WEIGHTS = "weight"


def _folded(name: str) -> str:
    """A condition's name without the differences that creep in between rows."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(".").split())


def _weight(text: str, place: str) -> Decimal:
    number = text.replace("−", "-").replace(",", ".").replace(" ", "")
    if not re.fullmatch(r"[+-]?([0-9]{1,9}(\.[0-9]*)?|\.[0-9]+)([eE][+-]?0?[0-2])?", number):
        raise UserError(f'{place}: the weight "{text}" is not a number.')
    return round(Decimal(number), 6)


def _range(entry: str, system: str | None, place: str) -> Range:
    text = entry.removeprefix("!")
    span = parse_span(text, system) if system else parse_span(text, "icd10") or parse_span(text, "icd9")
    if span is None:
        raise UserError(f'{place}: "{text}" is not a well-formed {TITLES.get(system or "", "ICD")} code or range.')
    return Range(system or "", span, text != entry)


def _check_hierarchy(conditions: dict[str, Condition], path: Path) -> None:
    for condition in conditions.values():
        chain = [condition.name]
        while above := conditions[chain[-1]].superseded_by:
            if above not in conditions:
                advice = did_you_mean(above, conditions)
                raise UserError(f'{path.name}: superseded_by names "{above}", which is not a condition.{advice}')
            if above in chain:
                raise UserError(f"{path.name}: superseded_by goes in a circle: {', '.join([*chain, above])}.")
            chain.append(above)


def _with_system(conditions: Iterable[Condition], path: Path) -> None:
    """Give entries with no system the one system in which all of them are well formed."""
    plain = [entry.span for condition in conditions for entry in condition.ranges if not entry.system]
    fits = [
        system for system in ("icd10", "icd9") if all(parse_span(f"{end}*", system) for span in plain for end in span)
    ]
    if plain and len(fits) != 1:
        raise UserError(f"{path.name} does not show which codes are ICD-9 and which ICD-10. Add a column named system.")
    for condition in conditions:
        condition.ranges[:] = [entry._replace(system=entry.system or fits[0]) for entry in condition.ranges]


def read_index(name: str, path: Path, title: str | None = None) -> Index:
    """An index from a table with the columns condition, code and weight, and optionally system and superseded_by.

    Or from AHRQ's workbook."""
    if workbook := read_ahrq(name, path, title):
        return workbook
    facts: dict[str, dict[str, Any]] = {}
    ranges: dict[str, list[Range]] = {}
    spellings: dict[str, str] = {}
    for place, row, system, entries in read_index_rows(path):
        for key in ("condition", "superseded_by"):
            row[key] = (text := row.get(key)) and spellings.setdefault(_folded(text), text)
        if not row["condition"] or not entries:
            raise UserError(f"{place} needs both a condition and a code.")
        known = facts.setdefault(row["condition"], {})
        for key in ("weight", "superseded_by", "title"):
            if text := row.get(key):
                value = _weight(text, place) if key == "weight" else text
                if known.setdefault(key, value) != value and key != "title":
                    raise UserError(f'{place} gives "{row["condition"]}" another {key} than an earlier row does.')
        ranges.setdefault(row["condition"], []).extend(_range(entry, system, place) for entry in entries)
    if not 0 < len(facts) <= MAX_CONDITIONS:
        raise UserError(f"{path.name} has {len(facts):,} conditions. An index needs from 1 to {MAX_CONDITIONS:,}.")
    conditions = {}
    for key, known in facts.items():
        if "weight" not in known:
            raise UserError(f'{path.name} gives no weight for "{key}". Write 0 if it adds no points.')
        if all(entry.excluded for entry in ranges[key]):
            raise UserError(f'{path.name} has only exceptions for "{key}". Say what they are taken from.')
        weights = {OWN_WEIGHTS: known["weight"], COUNT: Decimal(1)}
        conditions[key] = Condition(key, known.get("title", key), weights, known.get("superseded_by"), ranges[key])
    _check_hierarchy(conditions, path)
    _with_system(conditions.values(), path)
    return Index(name, title or name, {OWN_WEIGHTS: path.name} | COUNTING, tuple(conditions.values()))
