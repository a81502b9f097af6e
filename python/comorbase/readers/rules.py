"""The named rules by which rows are rejected, dropped or repaired. In SQL a rule is a small number."""

from comorbase.readers.files import FLAWS, Flaw

REJECTED, DROPPED, REPAIRED = "rejected", "dropped", "repaired"
LEFT_OUT, MERGED = "left out by the query", "merged with another row by the query"
REPEATED, EPISODE = "repeats another row", "a further episode of its stay"
OPTED_OUT = "opted out"
OPT_OUT_LIST = "opt_out"
"""What quality.files gives as the source of a list of opt-outs."""


class Rules:
    """A rejected row is faulty and is listed with its line. A dropped row is only counted."""

    def __init__(self) -> None:
        self._numbers = {(REJECTED if flaw >= Flaw.SHORT else DROPPED, FLAWS[flaw]): int(flaw) for flaw in Flaw}

    def _number(self, action: str, name: str) -> int:
        return self._numbers.setdefault((action, name), len(self._numbers) + 1)

    def reject(self, name: str) -> int:
        return self._number(REJECTED, name)

    def drop(self, name: str) -> int:
        return self._number(DROPPED, name)

    def repair(self, name: str) -> int:
        return self._number(REPAIRED, name)

    def __getitem__(self, number: int) -> tuple[str, str]:
        """A rule's action and name."""
        return list(self._numbers)[number - 1]
