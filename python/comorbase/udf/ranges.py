"""The ranges of features, stated so that no bound is the value of one person or a few, and departures from them."""

import numpy as np
from scipy.special import bdtrc

CERTAIN = 1e-3


def significant(values: np.ndarray, digits: int) -> np.ndarray:
    scale = 10.0 ** (digits - 1 - np.floor(np.log10(np.where(values == 0, 1, np.abs(values)))))
    return np.round(values * scale) / scale


def grid(spread: np.ndarray) -> np.ndarray:
    """A power of ten between a hundredth and a tenth of the spread."""
    return 10.0 ** (np.floor(np.log10(np.where(spread > 0, spread, 1))) - 1)


def on_grid(values: np.ndarray, step: np.ndarray) -> np.ndarray:
    return significant(np.round(values / step) * step, 12)


def coarse(values: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Rounded to the spread's grid, or to two digits where that is finer: a skewed feature has detail near 0."""
    return on_grid(values, np.minimum(grid(spread), grid(np.abs(values))))


class Extremes:
    """Each person's least and greatest value of each feature, in order. NaN is missing."""

    def __init__(self, values: np.ndarray, persons: np.ndarray) -> None:
        if (np.diff(persons) < 0).any():
            order = np.argsort(persons, kind="stable")
            values, persons = values[order], persons[order]
        starts = np.flatnonzero(np.r_[True, persons[1:] != persons[:-1]])
        columns = np.ascontiguousarray(values.T)
        self._low = np.sort(np.fmin.reduceat(columns, starts, axis=1), axis=1)
        self._high = np.sort(-np.fmax.reduceat(columns, starts, axis=1), axis=1)
        self.known = (~np.isnan(self._low)).sum(axis=1)
        """Persons with a value."""
        self.missing = np.logical_or.reduceat(np.isnan(columns), starts, axis=1).sum(axis=1)
        """Persons who at some time have none."""

    def exact(self, least: int = 1, tail: float = 0) -> tuple[np.ndarray, np.ndarray]:
        """The bounds that so many persons, and this share of them, reach or pass. NaN where there are too few."""
        place = np.clip((tail * self.known).astype(int), least - 1, None).clip(max=self._low.shape[1] - 1)
        low, high = (side[np.arange(len(side)), place].astype(np.float64) for side in (self._low, self._high))
        enough = (self.known >= least) & (low <= -high)
        return np.where(enough, low, np.nan), np.where(enough, -high, np.nan)

    def rounded(self, least: int, tail: float = 0) -> tuple[np.ndarray, np.ndarray]:
        low, high = self.exact(least, tail)
        return coarse(low, (high - low) / 4), coarse(high, (high - low) / 4)

    def informative(self, least: int) -> np.ndarray:
        """Whether each feature tells so many persons from so many others."""
        low, high = self.exact(least)
        return (low < high) | ((self.known >= least) & (self.missing >= least))


def clearly_above(count: int, total: int, share: float) -> bool:
    """Whether count of total is more than this share by more than chance."""
    return count > 0 and share < 1 and bool(bdtrc(count - 1, total, share) < CERTAIN)
