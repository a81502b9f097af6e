"""The rules for what counts alone do not give. It stays the warehouse's figure, rounded by its standard error."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from comorbase.disclosure.counts import Rule
from comorbase.disclosure.rounding import P_LEVELS, Flags, Floats, last_digit, nice
from comorbase.disclosure.sheet import Columns, Sheet
from comorbase.study.export import Export
from comorbase.udf.wald import Z_95


@dataclass(frozen=True)
class Dependent(Rule):
    _: KW_ONLY
    needs: Columns | None = None
    """It is hidden with these counts, which need not leave. Default: every count declared before it."""


@dataclass(frozen=True)
class Estimate(Dependent):
    """A value and its 95% limits, as "risk lower upper". Without limits it keeps two digits."""

    _: KW_ONLY
    events: str = ""
    """For a risk or a standardised rate, the count that it would give away. It is then no finer than that count."""
    start: float = 0
    """Its value with no events: 1 for survival."""

    def apply(self, sheet: Sheet) -> None:
        value, lower, upper = map(sheet.exact, self.names)
        hidden = sheet.few(self.needs) | sheet.few(self.events)
        worth = sheet.settings.round_to * np.abs(value - self.start) / sheet.fewest(self.events)
        for name, step in zip(self.names, self._steps(value, lower, upper, worth), strict=True):
            sheet.put_in_steps(name, nice(step, last_digit(sheet.exact(name), 2)), hidden)

    def _steps(self, value: Floats, lower: Floats, upper: Floats, worth: Floats) -> list[Floats]:
        return [np.fmax((upper - lower) / (4 * Z_95), worth)] * 3

    def stated(self, settings: Export) -> str:
        coarser = f", or to what {settings.round_to} events add to it if that is more" * bool(self.events)
        return f"estimate: hidden with its counts, else rounded to about half its standard error{coarser}"


class Ratio(Estimate):
    """A hazard, odds or rate ratio and its limits, whose standard error is that of the log."""

    def _steps(self, value: Floats, lower: Floats, upper: Floats, worth: Floats) -> list[Floats]:
        share = np.minimum(np.fmax(np.log(upper / lower) / (4 * Z_95), worth / value), 0.4)
        return [share * column for column in (value, lower, upper)]


@dataclass(frozen=True)
class Mean(Dependent):
    """A figure without limits. Its standard error is taken as sd over the root of the fewest persons that it needs."""

    _: KW_ONLY
    sd: str | float | None = None
    """A column, or a number: 0.5 for a weighted share, 1 for a standardised difference. Default: the figure's size.
    If the column is among those that leave, it is rounded more coarsely, since one outlier moves it further."""

    def apply(self, sheet: Sheet) -> None:
        for name in self.names:
            if name == self.sd:  # a person who lies six of it from the mean moves it by about 16 / n of itself
                outlier = nice(sheet.exact(name) * np.minimum(16 / sheet.fewest(self.needs), 0.25), 0)
                self._put(sheet, name, 1, sheet.few(self.needs), outlier)
            else:
                self._put(sheet, name, 0.5, sheet.few(self.needs))

    def _put(self, sheet: Sheet, name: str, errors: float, hidden: Flags, least: float | Floats = 0) -> None:
        exact = sheet.exact(name)
        sd = sheet.exact(self.sd) if isinstance(self.sd, str) else self.sd or np.abs(exact)
        step = nice(errors * sd / np.sqrt(sheet.fewest(self.needs)), last_digit(exact, 2))
        sheet.put_in_steps(name, np.maximum(step, least), hidden)

    def stated(self, settings: Export) -> str:
        sd = self.sd or "its size"
        step = f"about half of {sd} over the root of its persons"
        own = f"; {sd} itself to twice that, or in a small group to up to a quarter of its size" * (sd in self.names)
        return f"estimate: hidden with its counts, else rounded to {step}{own}"


@dataclass(frozen=True)
class Quantile(Mean):
    """A median or quartile. It needs min_count persons beyond it."""

    tail: float = 0.5
    """The share of the persons that lie beyond it: 0.25 for quartiles."""
    unit: float = 0
    """The least step: 1 for whole numbers, whose quantile one person can move by so much."""

    def apply(self, sheet: Sheet) -> None:
        few = sheet.fewest(self.needs) * self.tail < sheet.settings.min_count
        for name in self.names:
            self._put(sheet, name, 1, sheet.few(self.needs) | (few & ~np.isnan(sheet.exact(name))), self.unit)

    def stated(self, settings: Export) -> str:
        least, sd = settings.min_count / self.tail, self.sd or "its size"
        step = f"about {sd} over the root of its persons" + f", or to {self.unit:g} if that is more" * bool(self.unit)
        return f"quantile: hidden under {least:.0f} persons, else rounded to {step}"


@dataclass(frozen=True)
class Figure(Dependent):
    """What describes a fit as a whole, and no group of persons: a trial's score, a threshold, a place in a layout."""

    digits: int = 2

    def apply(self, sheet: Sheet) -> None:
        for name in self.names:
            sheet.put_in_steps(name, last_digit(sheet.exact(name), self.digits), sheet.few(self.needs))

    def stated(self, settings: Export) -> str:
        return f"figure of a fit: {self.digits} significant digits"


class PValue(Dependent):
    """A p- or q-value, rounded up, so that it is at most 0.05 exactly where the warehouse's is."""

    def apply(self, sheet: Sheet) -> None:
        for name in self.names:
            exact = sheet.exact(name)
            place = np.searchsorted(P_LEVELS, np.fmin(exact, 1))
            shown = np.where(np.isnan(exact), np.nan, P_LEVELS[place])
            sheet.put(name, shown, sheet.few(self.needs), shown - np.append(0, P_LEVELS)[place])

    def stated(self, settings: Export) -> str:
        levels = ", ".join(f"{level:g}" for level in P_LEVELS[::-1])
        return f"upper bound: hidden with its counts, else the warehouse's, rounded up to one of {levels}"
