"""A view's exact rows, and the protected columns that its rules have made of them so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from comorbase.disclosure.parts import Division, divisions
from comorbase.disclosure.rounding import Flags, Floats, last_digit, nice, significant, to_step
from comorbase.study.export import Export

Columns = str | Sequence[str]
"""Names with spaces between, or a sequence of names."""


def names(columns: Columns) -> list[str]:
    return columns.split() if isinstance(columns, str) else list(columns)


@dataclass
class Sheet:
    rows: pd.DataFrame
    settings: Export
    listed: Flags
    shown: dict[str, Any] = field(default_factory=dict)
    hidden: dict[str, Flags] = field(default_factory=dict)
    slack: dict[str, Floats] = field(default_factory=dict)
    """The most by which rounding can have moved each number."""
    persons: dict[str, Floats] = field(default_factory=dict)
    """Those behind each count."""
    raised: dict[str, Flags] = field(default_factory=dict)
    """Where a count was rounded up for the sake of a hidden one."""
    keys: list[str] = field(default_factory=list)
    sums: list[list[str]] = field(default_factory=list)
    """The `among` of each count."""

    @cached_property
    def divisions(self) -> list[Division]:
        return divisions(self.rows, self.keys, self.sums)

    def exact(self, name: str) -> Floats:
        return self.rows[name].to_numpy(np.float64, na_value=np.nan)

    def by(self, values: Floats, keys: Columns) -> Any:
        """The values, in groups of the rows that agree in these columns."""
        groups = [self.rows[key] for key in names(keys)] or [pd.Series(0, self.rows.index)]
        return pd.Series(values).groupby(groups, dropna=False)

    def few(self, needs: Columns | None) -> Flags:
        """Whether one of these counts is hidden. One that does not leave is too few if it is small or missing."""
        found = np.zeros(len(self.rows), bool)
        for name in self.persons if needs is None else names(needs):
            found |= self.hidden[name] if name in self.persons else ~(self.exact(name) >= self.settings.min_count)
        return found

    def fewest(self, needs: Columns | None) -> Floats:
        """The persons behind the smallest of these counts; missing if there is none."""
        found = np.full(len(self.rows), np.nan)
        for name in self.persons if needs is None else names(needs):
            found = np.fmin(found, self.persons[name] if name in self.persons else self.exact(name))
        return found

    def rounded(self, counts: Floats, persons: Floats) -> tuple[Floats, Floats]:
        """The counts in steps of round_to persons' worth, but none below min_count, and the slack of each."""
        step = self.settings.round_to * np.maximum(nice(counts / persons, 1), 1)
        least = np.ceil(self.settings.min_count / step) * step
        return np.maximum(to_step(counts, step), least), np.maximum(step / 2, least - counts)

    def put(self, name: str, values: Floats, hidden: Flags, slack: Floats | None = None) -> None:
        self.shown[name], self.hidden[name] = np.where(hidden, np.nan, significant(values, 12)), hidden
        if slack is not None:
            self.slack[name] = slack

    def put_in_steps(self, name: str, step: Floats, hidden: Flags) -> None:
        """At most five digits leave, however small the step."""
        step = np.maximum(step, last_digit(exact := self.exact(name), 5) * (exact != 0))
        self.put(name, to_step(exact, step), hidden, step / 2)

    def put_other(self, name: str, values: pd.Series, hidden: Flags) -> None:
        self.shown[name], self.hidden[name] = values.mask(hidden), hidden
