"""The entries of a code list: a code with everything under it, or a range of them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from comorbase.codes.systems import well_formed

_RANGE = re.compile(r"(.+?)\s*(?:[-–—]|\.\.|\sTO\s)\s*([0-9A-Z].*)")
_WILDCARD = re.compile(r"(?<=[0-9A-Z])(\.?[*%]|\.?-|\.X+|\.|[†+])$")
_TRAILING_X = re.compile(r"(?<=[0-9])X+$")
_STEMS = {"icd10": re.compile(r"[A-Z][0-9]?"), "icd9": re.compile(r"[0-9V][0-9]?|E[089]?[0-9]?")}


class Span(NamedTuple):
    """The codes from low to high, with everything under them."""

    low: str
    high: str

    def holds(self, code: str) -> bool:
        # A code that stands above the range's end, as E11 does for E10-E11.2, reaches beyond the range.
        above_end = len(code) < len(self.high) and self.high.startswith(code)
        return code >= self.low and code[: len(self.high)] <= self.high and not above_end


@dataclass(frozen=True)
class CodeSet:
    """The codes of one system that a list holds."""

    include: tuple["Span | CodeSet", ...] = ()
    exclude: tuple["Span | CodeSet", ...] = ()

    def holds(self, code: str) -> bool:
        return any(part.holds(code) for part in self.include) and not any(part.holds(code) for part in self.exclude)

    def undecided(self, codes: Iterable[str]) -> list[str]:
        """The codes that it does not hold but may stand for one that it does, as E11 may for E11.2."""
        above = {span.low[:length] for span in self.spans() for length in range(3, len(span.low))}
        return sorted(code for code in above.intersection(codes) if not self.holds(code))

    def spans(self) -> list[Span]:
        """Every span that it includes, before exceptions."""
        return [span for part in self.include for span in ([part] if isinstance(part, Span) else part.spans())]


def _prefix(text: str, system: str) -> str | None:
    bare = _WILDCARD.sub("", text)
    if system in _STEMS:
        if text.endswith(("*", "%")) and _STEMS[system].fullmatch(bare):
            return bare
        if system == "icd9" or len(bare) == 4:
            bare = _TRAILING_X.sub("", bare)
    return well_formed(bare, "icd10-dk" if system == "icd10" else system)


def parse_span(entry: str, system: str) -> Span | None:
    """Read I50, I50.x, I5* or I20-I25. None if the entry is no such thing in this system."""
    text = entry.strip().upper()
    if prefix := _prefix(text, system):
        return Span(prefix, prefix)
    if ends := _RANGE.fullmatch(text):
        low, high = _prefix(ends[1], system), _prefix(ends[2], system)
        if low and high and low[: len(high)] <= high:
            return Span(low, high)
    return None
