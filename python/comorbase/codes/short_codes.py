"""A code that was cut short counts for what all the full codes under it have in common."""

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from itertools import pairwise

from comorbase.codes.indices import ICD, Index, Range, builtin_index
from comorbase.codes.patterns import Span
from comorbase.codes.reference import icd9_titles, icd10cm_titles, who_titles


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


def with_short_codes(index: Index, among: Collection[tuple[str, str]] | None = None) -> Index:
    """The index with an entry for each short code that tells a condition, or for those among these (system, code).

    A graver condition implies its milder form, so E11 is at least uncomplicated diabetes.
    """
    if index.secondary_only:  # AHRQ takes full codes only
        return index
    added: dict[str, list[Range]] = {condition.name: [] for condition in index.conditions}
    milder = {name: {name} for name in added}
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
            common = set(added) - needing if full_codes else set()
            for full in full_codes:
                possible = {name for own in common for name in (own, *index.graver[own])}
                common &= {own for name in possible if sets[name].holds(full) for own in milder[name]}
            for name in common:
                if common.isdisjoint(index.graver[name]) and not sets[name].holds(code):
                    added[name].append(Range(system, Span(code, code), exact=True, published=False))
    conditions = (replace(own, ranges=own.ranges + added[own.name]) for own in index.conditions)
    return replace(index, conditions=tuple(conditions))


@cache
def full_builtin(name: str) -> Index:
    return with_short_codes(builtin_index(name))
