"""The rules for one count, and for the counts of one row."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from comorbase.disclosure.rules import Protection, names
from comorbase.study.export import Export


def is_small(counts: Any, settings: Export) -> Any:
    return (counts > 0) & (counts < settings.min_count)


def rounded(counts: Any, settings: Export) -> Any:
    """To the nearest step, but never from a count that may be shown to one that may not."""
    step = settings.round_to
    least = -(-settings.min_count // step) * step
    return np.maximum(np.floor(counts / step + 0.5) * step, least * (counts > 0))


def rounded_alike(counts: np.ndarray, settings: Export) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest count that is shown as each of these is. None of them is small."""
    shown = rounded(counts, settings)
    lowest = shown - settings.round_to // 2
    low = np.where(shown > rounded(settings.min_count, settings), lowest, settings.min_count)
    return low * (counts > 0), (lowest + settings.round_to - 1) * (counts > 0)


@dataclass
class Draft:
    """A view's exact rows, with what is so far to be hidden or left out."""

    protection: Protection
    rows: pd.DataFrame
    exact: pd.DataFrame
    """The counts and the guards."""
    hidden: pd.DataFrame
    listed: pd.Series

    @classmethod
    def of(cls, rows: pd.DataFrame, protection: Protection, settings: Export) -> "Draft":
        if protection.coarsen:
            rows = protection.coarsen(rows, settings)
        # The view's own order may follow the exact counts.
        rows = rows.sort_values(names(protection.keep), kind="stable").reset_index(drop=True)
        exact = rows[protection.counted].astype("float64")
        hidden = is_small(exact, settings)
        for part, whole in protection.parts.items():
            hidden[part] |= is_small(exact[whole] - exact[part], settings)
        listed = (rows[names(protection.listed)].astype("float64") >= settings.min_count).all(axis=1)
        draft = cls(protection, rows, exact, hidden, listed)
        draft.spread()
        return draft

    def spread(self) -> None:
        """Hide the counts that go with a hidden one of their row."""
        protection, place = self.protection, {name: n for n, name in enumerate(self.hidden)}
        links = [*protection.behind.items(), *protection.parts.items(), *protection.remainders.items()]
        hidden, known = self.hidden.to_numpy(bool, copy=True), self.exact.notna().to_numpy()
        for name, others in links * len(links):
            hidden[:, place[name]] |= hidden[:, [place[n] for n in names(others)]].any(axis=1) & known[:, place[name]]
        self.hidden = pd.DataFrame(hidden, columns=self.hidden.columns)
