"""The definition of a comorbidity index: its conditions, their codes and weights, and the hierarchy among them."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from comorbase.codes.patterns import CodeSet, Span, parse_span
from comorbase.codes.reference import DATA
from comorbase.codes.systems import TITLES
from comorbase.codes.tables import read_index_rows
from comorbase.errors import UserError, did_you_mean

BUILTIN = ("charlson", "elixhauser")
MAX_CONDITIONS = 2000
OWN_WEIGHTS = "weight"
AGE_POINTS_FROM = (50, 60, 70, 80)
"""The ages that each add a point to Charlson's score."""

WORD = 31
"""How indices.definitions numbers conditions, as word and bit. An index takes as many words as it needs."""

DEFINITION_TABLES = ("indices.definitions", "indices.weights", "indices.code_ranges", "work.indices_hierarchy")
_WEIGHT_NAMES = {"vw": "van_walraven", "1987": "charlson", "original": "charlson", "2011": "quan", "sharma": "swiss"}


@dataclass(frozen=True)
class Condition:
    name: str
    title: str
    weights: dict[str, Decimal]
    superseded_by: str | None = None
    """A graver condition. Under the hierarchy, this one gives no points to a person who has both."""
    ranges: list[tuple[str | None, Span, bool]] = field(default_factory=list)
    """Each entry's system (None where it is not given), its codes, and whether it is an exception."""


@dataclass(frozen=True)
class Index:
    name: str
    title: str
    weights: dict[str, str]
    """The titles of its sets of weights, by name. The first is the default."""
    conditions: tuple[Condition, ...]

    @property
    def words(self) -> int:
        return -(-len(self.conditions) // WORD)

    def weights_named(self, name: str | None, where: str) -> str:
        """The name of a set of weights. Every index also has count, which gives each condition 1."""
        if name is None:
            return next(iter(self.weights))
        key = re.sub(r"[\s-]", "_", name.strip().lower())
        key = key if key in self.weights else _WEIGHT_NAMES.get(key, key)
        if key not in self.weights:
            raise UserError(f'{where}: {self.name} has no weights "{name}". Choose from {", ".join(self.weights)}.')
        return key

    def check_systems(self, systems: Iterable[str]) -> None:
        """Refuse data in a system for which the index has no codes, since every score would be too low."""
        given = {system for condition in self.conditions for system, _, _ in condition.ranges}
        for system in sorted(set(systems) - given):
            raise UserError(
                f"The index {self.name} has no {TITLES[system]} codes, but the data do, and those records would be "
                f"missed. Add rows for {system} to its file, with a column named system."
            )

    def undecided(self, system: str, codes: Iterable[str]) -> list[str]:
        """The codes that are too short to tell a condition, such as E11, and so count for nothing."""
        ranges = (entry for condition in self.conditions for entry in condition.ranges)
        return CodeSet(tuple(span for of, span, excluded in ranges if of == system and not excluded)).undecided(codes)


def _index(name: str, title: str, weights: dict[str, str], conditions: list[Condition]) -> Index:
    for condition in conditions:
        condition.weights["count"] = Decimal(1)
    return Index(name, title, weights | {"count": "A count of conditions"}, tuple(conditions))


@cache
def builtin_definition(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def builtin_index(name: str) -> Index:
    definition = builtin_definition(name)
    conditions = []
    for key, table in definition["conditions"].items():
        weights = {scheme: Decimal(weight) for scheme, weight in table["weights"].items()}
        conditions.append(Condition(key, table["title"], weights, table.get("superseded_by")))
        for system in ("icd9", "icd10"):
            for entry in table[system].split():
                span = parse_span(entry, system)
                assert span, entry
                conditions[-1].ranges.append((system, span, False))
    return _index(name, definition["title"], definition["weights"], conditions)


def _folded(name: str) -> str:
    """A condition's name without the differences that creep in between rows."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(".").split())


def _weight(text: str, place: str) -> Decimal:
    number = text.replace("−", "-").replace(",", ".").replace(" ", "")
    if not re.fullmatch(r"[+-]?([0-9]{1,9}(\.[0-9]*)?|\.[0-9]+)([eE][+-]?0?[0-2])?", number):
        raise UserError(f'{place}: the weight "{text}" is not a number.')
    return round(Decimal(number), 6)


def _range(entry: str, system: str | None, place: str) -> tuple[str | None, Span, bool]:
    text = entry.removeprefix("!")
    span = parse_span(text, system) if system else parse_span(text, "icd10") or parse_span(text, "icd9")
    if span is None:
        raise UserError(f'{place}: "{text}" is not a well-formed {TITLES.get(system or "", "ICD")} code or range.')
    return system, span, text != entry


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
    plain = [span for condition in conditions for system, span, _ in condition.ranges if system is None]
    fits = [
        system for system in ("icd10", "icd9") if all(parse_span(f"{end}*", system) for span in plain for end in span)
    ]
    if plain and len(fits) != 1:
        raise UserError(f"{path.name} does not show which codes are ICD-9 and which ICD-10. Add a column named system.")
    for condition in conditions:
        condition.ranges[:] = [(system or fits[0], span, excluded) for system, span, excluded in condition.ranges]


def read_index(name: str, path: Path, title: str | None = None) -> Index:
    """An index from a table with the columns condition, code and weight, and optionally system and superseded_by."""
    facts: dict[str, dict[str, Any]] = {}
    ranges: dict[str, list[tuple[str | None, Span, bool]]] = {}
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
        if all(excluded for _, _, excluded in ranges[key]):
            raise UserError(f'{path.name} has only exceptions for "{key}". Say what they are taken from.')
        weights = {OWN_WEIGHTS: known["weight"]}
        conditions[key] = Condition(key, known.get("title", key), weights, known.get("superseded_by"), ranges[key])
    _check_hierarchy(conditions, path)
    _with_system(conditions.values(), path)
    return _index(name, title or name, {OWN_WEIGHTS: path.name}, list(conditions.values()))


def definition_tables(indices: Iterable[Index]) -> dict[str, list[dict[str, Any]]]:
    """The rows of the tables that the SQL reads the indices from."""
    tables: dict[str, list[dict[str, Any]]] = {name: [] for name in DEFINITION_TABLES}
    definitions, weights, ranges, hierarchy = tables.values()
    for index in indices:
        graver = {condition.name: condition.superseded_by for condition in index.conditions}
        for position, condition in enumerate(index.conditions):
            key = {"index_name": index.name, "condition": condition.name}
            word, bit = divmod(position, WORD)
            facts = {"title": condition.title, "superseded_by": condition.superseded_by, "word": word, "bit": bit}
            definitions.append(key | facts)
            for place, scheme in enumerate(index.weights):
                weights.append(key | {"weights": scheme, "is_default": not place, "weight": condition.weights[scheme]})
            for system, span, excluded in condition.ranges:
                ranges.append(key | {"system": system, "low": span.low, "high": span.high, "is_exception": excluded})
            above = condition.superseded_by
            while above:
                hierarchy.append(key | {"condition": above, "milder": condition.name})
                above = graver[above]
    return tables
