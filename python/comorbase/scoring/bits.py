"""An id's conditions packed as bits, and the SQL that reads flags and points from them.

This is the rule of the macro indices.points once more, since a join for each condition would take most of the time.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from comorbase.codes.indices import Condition, Index

WORD = 63


@dataclass(frozen=True)
class Bits:
    index: Index
    places: dict[str, int]
    """The bit of each condition, counted through the columns mask_0, mask_1 and so on."""

    def words(self, names: Iterable[str]) -> dict[int, int]:
        """The masks that hold these conditions, by their number."""
        masks: dict[int, int] = defaultdict(int)
        for name in names:
            word, bit = divmod(self.places[name], WORD)
            masks[word] |= 1 << bit
        return masks

    def any_of(self, *names: str) -> str:
        return f"({' OR '.join(f'mask_{word} & {mask} <> 0' for word, mask in self.words(names).items())})"

    def _counts(self, condition: Condition, hierarchy: bool) -> str:
        tests = [self.any_of(name) for name in (condition.name, condition.needs) if name]
        if hierarchy and (graver := self.index.graver[condition.name]):
            tests.append(f"NOT {self.any_of(*graver)}")
        return f"({' AND '.join(tests)})"

    def flag(self, condition: Condition, hierarchy: bool) -> str:
        if not self.index.exclusive_flags:
            return self.any_of(condition.name)
        parts = [own for own in self.index.conditions if own.part_of == condition.name and own.on_admission]
        return f"({' OR '.join(self._counts(own, hierarchy) for own in [condition, *parts])})"

    def points(self, weights: str, hierarchy: bool) -> str:
        """The sum is made of whole numbers, so that 5.0 is never 4.999."""
        scored = {own.name: own.weights[weights] for own in self.index.conditions if own.weights[weights]}
        scale = 10 ** max((len(f"{abs(weight).normalize() % 1:f}"[2:]) for weight in scored.values()), default=0)
        terms: list[tuple[Decimal, str]] = []
        alike: dict[Decimal, list[str]] = defaultdict(list)
        for condition in (own for own in self.index.conditions if own.name in scored):
            if condition.needs or (hierarchy and condition.superseded_by):
                terms.append((scored[condition.name], f"{self._counts(condition, hierarchy)}::BIGINT"))
            else:
                alike[scored[condition.name]].append(condition.name)
        for weight, names in alike.items():
            terms += [(weight, f"bit_count(mask_{word} & {mask})::BIGINT") for word, mask in self.words(names).items()]
        total = _sum([f"{count} * {int(weight * scale)}" for weight, count in terms] or ["0::BIGINT"])
        return total if self.index.is_whole(weights) else f"({total} / {scale})"


def _sum(terms: list[str]) -> str:
    """In halves, since DuckDB limits how deep an expression may be."""
    half = len(terms) // 2
    return f"({_sum(terms[:half])} + {_sum(terms[half:])})" if half else terms[0]
