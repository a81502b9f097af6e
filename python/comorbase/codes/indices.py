"""The definition of a comorbidity index: its conditions, their codes and weights, and the hierarchy among them.

Each file in data/indices is a built-in index. Its keys are the fields of Index and Condition.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, cached_property
from typing import Any, NamedTuple

from comorbase.codes.patterns import CodeSet, Span, parse_span
from comorbase.codes.reference import DATA
from comorbase.codes.systems import TITLES
from comorbase.errors import UserError

BUILTIN = tuple(sorted(path.stem for path in (DATA / "indices").glob("*.toml")))
COUNT = "count"
COUNTING = {COUNT: "A count of conditions"}
"""The set of weights that every index has."""
ICD = ("icd9", "icd10")

_WEIGHT_NAMES = {"vw": "van_walraven", "1987": "charlson", "original": "charlson", "2011": "quan", "sharma": "swiss"}


class Range(NamedTuple):
    system: str
    span: Span
    excluded: bool = False
    exact: bool = False
    """Whether it is one code, without those under it."""
    published: bool = True


class Band(NamedTuple):
    """A score lies in the first band whose limit it keeps."""

    name: str
    below: float | None = None
    up_to: float | None = None


@dataclass(frozen=True)
class Condition:
    name: str
    title: str
    weights: dict[str, Decimal]
    superseded_by: str | None = None
    """A graver condition. Under the hierarchy, this one gives no points to a person who has both."""
    ranges: list[Range] = field(default_factory=list)
    needs: str | None = None
    """A condition without which this one gives no points."""
    acute: bool = False
    """Whether it passes, and so is not carried forward to later stays."""
    on_admission: bool | None = None
    """Whether a diagnosis must have been present on admission, or must not; None if that does not matter."""
    part_of: str | None = None
    """For a condition with no flag of its own: the one whose flag it sets where it has points to give."""

    def codes(self, system: str, published: bool = False) -> CodeSet:
        parts: dict[bool, list[Span | CodeSet]] = {False: [], True: []}
        for entry in self.ranges:
            if entry.system == system and (entry.published or not published):
                under = Span(entry.span.low + "0", entry.span.low + "Z")
                parts[entry.excluded].append(CodeSet((entry.span,), (under,)) if entry.exact else entry.span)
        return CodeSet(tuple(parts[False]), tuple(parts[True]))


@dataclass(frozen=True)
class Index:
    name: str
    title: str
    weights: dict[str, str]
    """The titles of its sets of weights, by name. The first is the default."""
    conditions: tuple[Condition, ...]
    every_cohort: bool = False
    """Whether a cohort is scored on it without asking."""
    ages: Sequence[int] = ()
    """The ages that each add a point."""
    always_age: bool = False
    """Whether those points are part of the index, and no option."""
    female: int = 0
    """The points of a woman."""
    bands: Sequence[Band] = ()
    lookback_years: int | None = None
    """The look-back that the index was made for, if it names one; 0 for a single stay."""
    flags: bool = True
    """Whether results have a column for each condition."""
    secondary_only: bool = False
    exclusive_flags: bool = False
    """Whether the hierarchy also clears the flag of the milder condition."""

    @property
    def built_in(self) -> bool:
        """A file of the user's may have the name of a built-in index."""
        return self.name in BUILTIN and self is builtin_index(self.name)

    def weights_named(self, name: str | None, where: str) -> str:
        """The name of a set of weights."""
        if name is None:
            return next(iter(self.weights))
        key = re.sub(r"[\s-]", "_", name.strip().lower())
        key = key if key in self.weights else _WEIGHT_NAMES.get(key, key)
        if key not in self.weights:
            raise UserError(f'{where}: {self.name} has no weights "{name}". Choose from {", ".join(self.weights)}.')
        return key

    def is_whole(self, weights: str | None = None) -> bool:
        """Whether every score is a whole number, under these weights or under any."""
        schemes = [weights] if weights else self.weights
        return all(condition.weights[scheme] % 1 == 0 for condition in self.conditions for scheme in schemes)

    @cached_property
    def graver(self) -> dict[str, list[str]]:
        """For each condition, those that supersede it, up the whole chain."""
        above = {condition.name: condition.superseded_by for condition in self.conditions}

        def chain(name: str | None) -> Iterator[str]:
            while name := above[name or ""]:
                yield name

        return {name: list(chain(name)) for name in above}

    def check_systems(self, systems: Iterable[str]) -> None:
        """Refuse data in a system for which the index has no codes, since every score would be too low."""
        given = {entry.system for condition in self.conditions for entry in condition.ranges}
        for system in sorted(set(systems) - given):
            remedy = f"Add rows for {system} to its file, with a column named system."
            if self.built_in or self.secondary_only:
                remedy = "Leave them out of the data, or choose another index."
            raise UserError(
                f"The index {self.name} has no {TITLES[system]} codes, but the data do, and those records would be "
                f"missed. {remedy}"
            )


def _ranges(table: Mapping[str, Any]) -> Iterator[Range]:
    for lists, published in ((table, True), (table.get("revised", {}), False)):
        for system in ICD:
            for entry in lists.get(system, "").split():
                span = parse_span(entry.removeprefix("!"), system)
                assert span, entry
                yield Range(system, span, entry.startswith("!"), published=published)


def from_definition(name: str, definition: Mapping[str, Any]) -> Index:
    """An index from the contents of its data file."""
    conditions = []
    for key, table in definition["conditions"].items():
        facts = {fact: value for fact, value in table.items() if fact not in (*ICD, "revised")}
        weights = {scheme: Decimal(str(weight)) for scheme, weight in table["weights"].items()}
        facts["weights"] = {COUNT: Decimal("needs" not in table)} | weights
        conditions.append(Condition(key, ranges=list(_ranges(table)), **facts))
    parts = {
        "weights": definition["weights"] | COUNTING,
        "conditions": tuple(conditions),
        "bands": [Band(**band) for band in definition.get("bands", [])],
    }
    return Index(name, **{**definition, **parts})


@cache
def builtin_index(name: str) -> Index:
    return from_definition(name, tomllib.loads((DATA / "indices" / f"{name}.toml").read_text(encoding="utf-8")))
