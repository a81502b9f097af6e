"""Groups of codes that stand in place of ICD's categories: CCSR, phecodes, or the user's own."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from comorbase.codes.patterns import Span, parse_span
from comorbase.codes.short_codes import known_codes, under
from comorbase.codes.systems import TITLES, system_named, well_formed
from comorbase.codes.tables import Row, split_entries
from comorbase.errors import UserError
from comorbase.readers.files import read_rows

MAX_GROUPS = 10_000
_NAMES = {
    "group": "group phecode",
    "code": "code icd icd10 icd9 icd10cm icd9cm icdcode",
    "system": "system flag vocabularyid",
    "title": "title phecodestring phenotype",
    "chapter": "chapter phecodecategory category",
    "sex": "sex",
}
"""What each column is called in the files of phecodes, without case and punctuation."""
_SEXES = {"f": "F", "female": "F", "m": "M", "male": "M"}


class Group(NamedTuple):
    written: str
    title: str
    chapter: str | None


@dataclass
class Grouping:
    """A published table lists its codes one by one. The user's own groups are code lists."""

    groups: dict[str, Group] = field(default_factory=dict)
    listed: dict[str, dict[str, set[str]]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(set)))
    """By system and code, its groups."""
    spans: dict[str, list[tuple[str, Span, bool]]] = field(default_factory=lambda: defaultdict(list))
    """By system: a group, its entry, and whether that is an exception."""
    complete: bool = False
    """Whether it lists every code of its classification."""
    sexes: dict[str, str] = field(default_factory=dict)
    """F or M, for each group that is defined for one sex."""

    @property
    def systems(self) -> set[str]:
        return {*self.listed, *self.spans}

    def add(self, written: str, title: str | None, chapter: str | None, place: str) -> str:
        """Gives the group's name in results, which is one word: sets of groups are written with spaces between."""
        name = one_word(written)
        if self.groups.setdefault(name, Group(written, title or written, chapter)).written != written:
            raise UserError(
                f'{place}: "{written}" is too like "{self.groups[name].written}". Spell them alike or apart.'
            )
        if len(self.groups) > MAX_GROUPS:
            raise UserError(f"{place}: a grouping has at most {MAX_GROUPS:,} groups.")
        return name

    def _directly(self, system: str, codes: list[str]) -> dict[str, set[str]]:
        listed = self.listed.get(system, {})
        found = {}
        for code in codes:  # a national subdivision takes the groups of the nearest code above it
            above = (code[:length] for length in range(len(code), 2, -1))
            found[code] = set(next((listed[own] for own in above if own in listed), ()))
        for name, span, excluded in sorted(self.spans.get(system, []), key=lambda entry: entry[2]):
            for code in filter(span.holds, codes[bisect_left(codes, span.low) : bisect_left(codes, span.high + "~")]):
                (found[code].discard if excluded else found[code].add)(name)
        return found

    def groups_of(self, system: str, codes: Iterable[str]) -> dict[str, set[str]]:
        """A code that a table lacks, or that was cut short, is in the groups that all codes under it share."""
        listed = self.listed.get(system, {})
        known = sorted(listed) if self.complete else known_codes(system)
        below = {code: [] if code in listed else under(code, known) for code in codes}
        found = self._directly(system, sorted({*below, *(own for codes in below.values() for own in codes)}))
        return {
            code: found[code] | (set.intersection(*(found[own] for own in full)) if full else set())
            for code, full in below.items()
        }


def one_word(text: str) -> str:
    return re.sub(r"[^\w.-]+", "_", text)


@cache
def _plain(column: str) -> str:
    return re.sub("[^a-z0-9]", "", column.lower())


def _folded(row: Row) -> Row:
    return {_plain(column): value for column, value in row.items()}


def _read_ccsr(rows: list[tuple[str, Row]]) -> Grouping:
    """AHRQ's file, which has apostrophes round its codes."""
    grouping = Grouping(complete=True)
    for place, row in rows:
        plain = {key: (value or "").strip("' ") for key, value in row.items()}
        if not (code := well_formed(plain["icd10cmcode"], "icd10")):
            raise UserError(f'{place}: "{plain["icd10cmcode"]}" is not an ICD-10-CM code.')
        for key in (f"ccsrcategory{number}" for number in range(1, 10)):
            if name := plain.get(key):
                grouping.listed["icd10"][code].add(grouping.add(name, plain.get(f"{key}description"), name[:3], place))
    return grouping


def _entries(rows: list[tuple[str, Row]], path: Path) -> Iterator[tuple[str, Row, str, str | None]]:
    """Each entry with its place, its row under the usual names, and its system if the file gives one."""
    columns = {key: next(filter(rows[0][1].__contains__, names.split()), "") for key, names in _NAMES.items()}
    if not (columns["group"] and columns["code"]):
        raise UserError(f"{path.name} needs the columns group and code, unless it is a file of phecodes or of CCSR.")
    for place, given in rows:
        row = {key: given.get(column) for key, column in columns.items()}
        if not (row["group"] and row["code"]):
            if columns["group"] == "phecode" and row["code"]:  # the published maps list codes that have no phecode
                continue
            raise UserError(f"{place} needs both a group and a code.")
        system = system_named(row["system"] or columns["code"])
        if row["system"] and system in (None, "mixed"):
            raise UserError(f'{place}: "{row["system"]}" is not a code system. Write icd9 or icd10.')
        for entry in split_entries(row["code"]):
            yield place, row, entry, system and system.removesuffix("-dk")


def _one_system(entries: list[str], path: Path) -> str:
    fits = [own for own in ("icd10", "icd9") if all(parse_span(entry.removeprefix("!"), own) for entry in entries)]
    if entries and len(fits) == 2:
        raise UserError(f"{path.name} does not show which codes are ICD-9 and which ICD-10. Add a column named system.")
    return fits[0] if fits else "icd9" if entries[0][0].isdigit() else "icd10"


def read_grouping(path: Path) -> Grouping:
    if not path.is_file():
        advice = " For CCSR, put AHRQ's DXCCSR file (.csv) beside the study file." * path.name.startswith("DXCCSR")
        raise UserError(f"[source] grouping names {path}, but there is no such file.{advice}")
    numbered = enumerate(read_rows(path), 1)
    rows = [(f"{path.name}, row {number}", _folded(row)) for number, row in numbered if any(row.values())]
    if not rows:
        raise UserError(f"[source] grouping names {path.name}, which has no rows under its header (group, code).")
    if {"icd10cmcode", "ccsrcategory1"} <= rows[0][1].keys():
        return _read_ccsr(rows)
    grouping, entries = Grouping(), list(_entries(rows, path))
    default = _one_system([entry for _, _, entry, system in entries if not system], path)
    for place, row, entry, given in entries:
        system, name = given or default, grouping.add(row["group"] or "", row["title"], row["chapter"], place)
        span = parse_span(entry.removeprefix("!"), system)
        if sex := _SEXES.get((row["sex"] or "").lower()):
            grouping.sexes[name] = sex
        if "phecode" in rows[0][1]:
            if span and span.low == span.high:  # the maps also list blocks, which no record has
                grouping.listed[system][span.low].add(name)
        elif span:
            grouping.spans[system].append((name, span, entry.startswith("!")))
        else:
            advice = "" if given else " If the file has both systems, add a column named system."
            raise UserError(f'{place}: "{entry}" is not a well-formed {TITLES[system]} code or range.{advice}')
    return grouping
