"""A view's exact rows, and the protected columns that its rules have made of them so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from comorbase.disclosure.rounding import nice, significant, to_step
from comorbase.study.export import Export

Columns = str | Sequence[str]
"""Names with spaces between, or a sequence of names."""


def names(columns: Columns) -> list[str]:
    return columns.split() if isinstance(columns, str) else list(columns)


@dataclass
class Sheet:
    rows: pd.DataFrame
    settings: Export
    listed: pd.Series
    shown: dict[str, pd.Series] = field(default_factory=dict)
    hidden: dict[str, pd.Series] = field(default_factory=dict)
    slack: dict[str, pd.Series] = field(default_factory=dict)
    """The most by which rounding can have moved each number."""
    persons: dict[str, pd.Series] = field(default_factory=dict)
    """Those behind each count."""

    def exact(self, name: str) -> pd.Series:
        return pd.Series(self.rows[name].to_numpy(np.float64, na_value=np.nan))

    def every(self, value: float | bool) -> pd.Series:
        return pd.Series(value, self.rows.index)

    def few(self, needs: Columns | None) -> pd.Series:
        """Whether one of these counts is hidden. One that does not leave is too few if it is small or missing."""
        found = self.every(False)
        for name in self.persons if needs is None else names(needs):
            found |= self.hidden[name] if name in self.persons else ~(self.exact(name) >= self.settings.min_count)
        return found

    def fewest(self, needs: Columns | None) -> pd.Series:
        """The persons behind the smallest of these counts; missing if there is none."""
        found = self.every(np.nan)
        for name in self.persons if needs is None else names(needs):
            found = np.fmin(found, self.persons[name] if name in self.persons else self.exact(name))
        return found

    def rounded(self, counts: pd.Series, persons: pd.Series) -> tuple[pd.Series, pd.Series]:
        """The counts in steps of round_to persons' worth, but none below min_count, and the slack of each."""
        step = self.settings.round_to * nice(counts / persons).fillna(1).clip(lower=1)
        least = np.ceil(self.settings.min_count / step) * step
        return np.maximum(to_step(counts, step), least), np.maximum(step / 2, least - counts)

    def put(self, name: str, values: pd.Series, hidden: pd.Series, slack: pd.Series | None = None) -> None:
        if slack is not None:
            values, self.slack[name] = significant(values, 12), slack
        self.shown[name], self.hidden[name] = values.mask(hidden), hidden

    def put_in_steps(self, name: str, step: pd.Series, hidden: pd.Series) -> None:
        self.put(name, to_step(self.exact(name), step), hidden, step / 2)
