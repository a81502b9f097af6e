"""First analyses that fit the data. Each comes from the module `starter` of its analysis, where all is optional:

- `propose(facts, months)` gives the section, or the sections, that `init` writes. `months` numbers the whole months
  that the data cover, for `first_of`, and is None where the dates are not real.
- `DEMO` is the text for the demo's study file, and `QUICK` the keys that its quick form adds at the end.
"""

from collections.abc import Callable, Iterable
from datetime import date

from comorbase import analyses
from comorbase.init.draft import Block, Keys
from comorbase.init.trial import Facts

ENOUGH_PERSONS = 500
MIXED = "it needs one code system. Give the CMS GEM file as crosswalk in [source]"


def _month(day: date) -> int:
    return day.year * 12 + day.month - 1


def first_of(month: int) -> date:
    return date(month // 12, month % 12 + 1, 1)


def span_of(facts: Facts) -> tuple[date, date] | None:
    """The whole months that the stays span, as their first and last day, where the dates are real."""
    if facts.calendar != "shared" or not facts.first_day or not facts.last_day:
        return None
    return first_of(_month(facts.first_day)), date.fromordinal(first_of(_month(facts.last_day) + 1).toordinal() - 1)


def propose(facts: Facts, span: tuple[date, date] | None) -> list[Block]:
    """The sections of the analyses, with periods inside the span."""
    months = (
        range(_month(span[0]) + (span[0].day > 1), _month(date.fromordinal(span[1].toordinal() + 1))) if span else None
    )
    offers = [starter.propose(facts, months) for _, starter in analyses.parts("starter") if hasattr(starter, "propose")]
    return [block for own in offers for block in (own if isinstance(own, list) else [own])]


def latest_good(months: Iterable[int], persons: Callable[[int], int]) -> tuple[int, int]:
    """The latest of these months that keeps four fifths as many persons as the best one, and how many it keeps."""
    counts = {month: persons(month) for month in months}
    most = max(counts.values())
    return max((month, count) for month, count in counts.items() if count >= 0.8 * most)


def offer(name: str, about: str, keys: Keys, *obstacles: tuple[object, str]) -> Block:
    """A section. If an obstacle (applies, reason) applies, it is written as comments, with the first reason."""
    why = next((reason for applies, reason in obstacles if applies), None)
    return Block(name, f"{about} Off, since {why}." if why else about, keys, off=why is not None)
