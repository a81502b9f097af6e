"""A code that was cut short counts for what all the full codes under it have in common."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

from comorbase.codes.indices import BUILTIN, ICD, Index, Range, builtin_index
from comorbase.codes.patterns import Span
from comorbase.codes.reference import icd9_titles, icd10cm_titles, read_data, who_titles

TABLE = "short_codes.tsv"


@cache
def known_codes(system: str) -> list[str]:
    return sorted(icd9_titles() if system == "icd9" else [*icd10cm_titles(), *who_titles()])


def under(code: str, known: list[str]) -> list[str]:
    """The codes of a sorted list that lie under this one and have none under them."""
    found = known[bisect_left(known, code + "0") : bisect_left(known, code + "~")]
    return [own for own, following in pairwise([*found, ""]) if not following.startswith(own)]


def too_short(index: Index, system: str, published: bool = False) -> set[str]:
    """The codes that stand above an entry of the index, as E11 does above E11.2."""
    entries = (entry for condition in index.conditions for entry in condition.ranges if entry.system == system)
    # An exact entry that was not published is itself a short code.
    spans = (own.span for own in entries if not own.excluded and (own.published or not (published or own.exact)))
    ends = {end for span in spans for end in span}
    return {end[:length] for end in ends for length in range(3, len(end))}


def _telling(index: Index, among: Collection[tuple[str, str]] | None = None) -> Iterator[Sequence[str]]:
    """Each short code that tells a condition, as its condition, system and code.

    A graver condition implies its milder form, so E11 is at least uncomplicated diabetes.
    """
    if index.secondary_only:  # AHRQ takes full codes only
        return
    milder = {condition.name: {condition.name} for condition in index.conditions}
    for name, chain in index.graver.items():
        for graver in chain:
            milder[graver].add(name)
    # Severe liver disease supersedes ascites, but does not imply it.
    needing = {condition.name for condition in index.conditions if condition.needs}
    for system in ICD:
        sets = {condition.name: condition.codes(system) for condition in index.conditions}
        for code in sorted(too_short(index, system)):
            if among is not None and (system, code) not in among:
                continue
            full_codes = under(code, known_codes(system))
            common = set(milder) - needing if full_codes else set()
            for full in full_codes:
                possible = {name for own in common for name in (own, *index.graver[own])}
                common &= {own for name in possible if sets[name].holds(full) for own in milder[name]}
            for name in sorted(common):
                if common.isdisjoint(index.graver[name]) and not sets[name].holds(code):
                    yield name, system, code


def _with_entries(index: Index, entries: Iterable[Sequence[str]]) -> Index:
    added: dict[str, list[Range]] = {condition.name: [] for condition in index.conditions}
    for name, system, code in entries:
        added[name].append(Range(system, Span(code, code), exact=True, published=False))
    conditions = (replace(own, ranges=own.ranges + added[own.name]) for own in index.conditions)
    return replace(index, conditions=tuple(conditions))


def with_short_codes(index: Index, among: Collection[tuple[str, str]] | None = None) -> Index:
    """The index with an entry for each short code that tells a condition, or for those among these (system, code)."""
    return _with_entries(index, _telling(index, among))


def builtin_table() -> str:
    """The text of TABLE. Working it out takes longer than scoring a million rows, since it reads every known code."""
    rows = ("\t".join([name, *entry]) for name in BUILTIN for entry in _telling(builtin_index(name)))
    heading = "# Written by python -m comorbase.codes.index_sql. Index, condition, system, short code."
    return "\n".join([heading, *rows, ""])


@cache
def full_builtin(name: str) -> Index:
    """A built-in index with its short codes."""
    return _with_entries(builtin_index(name), (entry for own, *entry in read_data(TABLE) if own == name))
