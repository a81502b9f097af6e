"""ICD-9 codes as ICD-10 categories, by the General Equivalence Mappings (GEM) of CMS."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from comorbase.codes.systems import well_formed
from comorbase.codes.tables import read_lines
from comorbase.errors import UserError

_SEPARATORS = re.compile(r"""[\s,;|"]+""")


class Translation(NamedTuple):
    category: str | None
    status: str
    """unique, ambiguous, combination or unmapped."""
    candidates: tuple[str, ...] = ()


class Target(NamedTuple):
    category: str
    choice_list: int
    """0 for a code that stands alone. In a combination, 1 for the main code and more for those that go with it."""


@dataclass(frozen=True)
class Crosswalk:
    targets: dict[str, list[Target]]

    @cached_property
    def _sources(self) -> list[str]:
        return sorted(self.targets)

    def _stands_for(self, code: str) -> list[str]:
        """The code itself or, where it was cut short (428 for 428.0), all the full codes under it."""
        if code in self.targets:
            return [code]
        return self._sources[bisect_left(self._sources, code) : bisect_left(self._sources, code + "~")]

    def translate(self, code: str) -> Translation:
        """The category that most of the code's main targets lie in; of equals, the first in the alphabet."""
        votes: dict[str, Fraction] = {}
        seen: set[str] = set()
        for source in self._stands_for(code):
            targets = self.targets[source]
            seen.update(target.category for target in targets)
            main = Counter(target.category for target in targets if target.choice_list <= 1)
            for category, count in main.items():
                votes[category] = votes.get(category, Fraction()) + Fraction(count, main.total())
        if not votes:
            return Translation(None, "unmapped")
        status = "ambiguous" if len(votes) > 1 else "combination" if len(seen) > 1 else "unique"
        return Translation(min(votes, key=lambda category: (-votes[category], category)), status, tuple(sorted(seen)))


def read_crosswalk(path: Path) -> Crosswalk:
    """Read lines of an ICD-9 code, an ICD-10 code and five flags. The first line may be a header."""
    targets: dict[str, list[Target]] = {}
    for number, line in enumerate(read_lines(path, "[source] crosswalk"), 1):
        fields = [field for field in _SEPARATORS.split(line.upper()) if field]
        if not fields or (number == 1 and fields[0].startswith(("ICD", "SOURCE"))):
            continue
        source, target, flags, *_ = (*fields, "", "")
        code, mapped = well_formed(source, "icd9"), well_formed(target, "icd10")
        if not code or not (mapped or target == "NODX") or not re.fullmatch("[0-9]{0,5}", flags):
            raise UserError(
                f'{path.name}, line {number}: "{line.strip()[:60]}" is not an ICD-9 code, an ICD-10 code and flags. '
                "[source] crosswalk needs CMS's GEM file from ICD-9 to ICD-10, such as 2018_I9gem.txt."
            )
        found = targets.setdefault(code, [])
        if mapped:
            found.append(Target(mapped[:3], int(flags[-1:] or 0)))
    if not targets:
        raise UserError(f"{path.name} is empty. [source] crosswalk needs CMS's GEM file, such as 2018_I9gem.txt.")
    return Crosswalk(targets)
