"""The rules for counts and person-time, and for what is recomputed from them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd

from comorbase.disclosure.parts import Groups, to_raise
from comorbase.disclosure.rounding import Flags, Floats, nice, significant, to_step
from comorbase.disclosure.sheet import Columns, Sheet, names
from comorbase.study.export import Export
from comorbase.udf.survival import poisson_limits


@dataclass(frozen=True)
class Rule(ABC):
    """Protects some columns. Rules apply in turn, and may name columns of the rows that do not leave."""

    columns: Columns

    @property
    def names(self) -> list[str]:
        return names(self.columns)

    @abstractmethod
    def apply(self, sheet: Sheet) -> None: ...

    @abstractmethod
    def stated(self, settings: Export) -> str:
        """The rule in words, for an output checker."""


@dataclass(frozen=True)
class Count(Rule):
    """Hidden below min_count, zero included, and otherwise rounded."""

    _: KW_ONLY
    persons: str = ""
    """For a count of records, or of matched controls, the column with the persons or sets behind it."""
    of: str = ""
    """The whole that it is a part of. It is also hidden with the whole, or where few of the whole are not in it."""
    among: Columns = ""
    """Rows that agree in these add up to a total shown elsewhere. If the hidden ones are many records of a few persons,
    the next smallest is hidden too. A row with a null in them is in no sum."""

    def apply(self, sheet: Sheet) -> None:
        least = sheet.settings.min_count
        if not self.names:
            return
        counts = np.array([sheet.exact(name) for name in self.names])
        behind = np.minimum(counts, np.nan_to_num(sheet.exact(self.persons) if self.persons else counts))
        rounded = self._rounded(sheet, counts, behind)
        for name, exact, persons, shown, slack, raised in zip(self.names, counts, behind, *rounded, strict=True):
            hidden, sheet.raised[name] = persons < least, raised
            if self.among:
                hidden |= self._covers(sheet, exact, persons, hidden)
            if self.of:
                hidden |= sheet.exact(self.of) - exact < least
            if self.of in sheet.persons:
                hidden |= sheet.hidden[self.of] & ~np.isnan(exact)
            sheet.persons[name] = persons
            sheet.put(name, shown, hidden, slack)

    def _rounded(self, sheet: Sheet, counts: Floats, persons: Floats) -> tuple[Floats, Floats, Flags]:
        """The columns as they are shown, their slack, and which counts went up for the sake of a hidden one."""
        (shown, slack), few = sheet.rounded(counts, persons), persons < sheet.settings.min_count
        step, raised = sheet.settings.round_to, np.zeros(counts.shape, bool)
        for groups in self._parts(sheet, np.nan_to_num(counts)) if (few & (counts > 0)).any() else ():
            raised |= to_raise(groups, counts, shown + step * raised, slack, few, sheet.settings)
        return shown + step * raised, np.where(raised, np.maximum(slack, shown + step - counts), slack), raised

    def _parts(self, sheet: Sheet, counts: Floats) -> Iterator[Groups]:
        """The cells that add up to a total. Raising any other would set it apart from itself in another table."""
        column, row = np.indices(counts.shape)
        for rows, certain in sheet.divisions:
            groups = np.where(rows > 0, rows * len(counts) + column, 0)
            if certain:
                yield groups
            elif self.of:
                yield groups * (np.bincount(groups.ravel(), counts.ravel())[groups] == sheet.exact(self.of))
            elif not sheet.persons:  # the persons of the row
                yield groups * (column == 0)
        if any(np.array_equal(counts.sum(axis=0), sheet.exact(name)) for name in sheet.persons):
            yield np.asarray(row + 1)

    def _covers(self, sheet: Sheet, exact: Floats, persons: Floats, hidden: Flags) -> Flags:
        least = sheet.settings.min_count
        if not (hidden & (exact > persons)).any():
            return hidden
        records, behind = (sheet.by(np.where(hidden, n, 0), self.among).transform("sum") for n in (exact, persons))
        smallest = sheet.by(np.where(hidden, np.nan, persons), self.among).rank("first") == 1
        in_sum = sheet.rows[names(self.among)].notna().all(axis=1)
        return np.asarray((records >= least) & (behind < least) & smallest & in_sum)

    def stated(self, settings: Export) -> str:
        least, step = settings.min_count, settings.round_to
        hidden = f"hidden if under {least} persons are behind it" + f", or under {least} are not" * bool(self.of)
        coarser = f", or to about what {step} persons add to it" * bool(self.persons)
        return f"count: {hidden}; else rounded to a multiple of {step}{coarser}"


@dataclass(frozen=True)
class Rest(Rule):
    """A count that makes up a whole with earlier counts, shown as the rounded whole less those as they are shown.

    If each of many rows rounded it anew, together they would give the exact whole.
    """

    beside: Columns
    _: KW_ONLY
    persons: str = ""

    def apply(self, sheet: Sheet) -> None:
        [name], others = self.names, names(self.beside)
        Count(name, persons=self.persons).apply(sheet)
        whole = sheet.exact(name) + sum(sheet.exact(other) for other in others)
        shown, slack = sheet.rounded(whole, whole)
        least = sheet.rounded(0 * whole, whole)[0]
        shown = np.maximum(shown - sum(sheet.shown[other] for other in others), least)
        sheet.put(name, shown, sheet.few([name, *others]), slack + sum(sheet.slack[other] for other in others))

    def stated(self, settings: Export) -> str:
        beside = ", ".join(names(self.beside))
        return f"count: hidden if under {settings.min_count}, else a rounded total less {beside} as shown"


@dataclass(frozen=True)
class Time(Rule):
    """Person-time: the rounded count of those followed, times their mean time. So it counts them no more finely."""

    followed: str
    """An earlier count, or a column of persons that does not leave."""

    def apply(self, sheet: Sheet) -> None:
        count, persons = sheet.exact(self.followed), sheet.fewest(self.followed)
        shown, slack = sheet.rounded(count, persons)
        for name in self.names:
            exact = sheet.exact(name)
            step = nice(sheet.settings.round_to * exact / persons, 1, down=True)
            time = to_step(significant(exact / count * shown, 10), step)
            sheet.put(name, time, sheet.few(self.followed), slack * exact / count + step / 2)

    def stated(self, settings: Export) -> str:
        worth = f"the mean time of {settings.round_to} persons"
        return f"person-time: the rounded number followed times their mean time, in steps of at most {worth}"


@dataclass(frozen=True)
class Derived(Rule):
    """Recomputed from the keys and the protected columns before it. Where the view has no value, it has none."""

    formula: Callable[[pd.DataFrame], Any]
    """Gives one column, or a tuple if the rule names several. A hidden value is NaN, and must give NaN."""

    def apply(self, sheet: Sheet) -> None:
        found = self.formula(pd.DataFrame(sheet.shown))
        any_hidden = np.any([sheet.few(""), *sheet.hidden.values()], axis=0)
        for name, column in zip(self.names, found if len(self.names) > 1 else [found], strict=True):
            values = significant(pd.Series(column, sheet.rows.index).to_numpy(np.float64, na_value=np.nan), 4)
            withheld = np.isnan(sheet.exact(name)) if name in sheet.rows else False
            sheet.put(name, np.where(withheld, np.nan, values), np.isnan(values) & any_hidden)

    def stated(self, settings: Export) -> str:
        return "recomputed from the protected columns of its row"


class Share(Derived):
    """One protected column over another."""

    def __init__(self, column: str, part: str, whole: str, *, per: float = 1) -> None:
        super().__init__(column, lambda rows: per * rows[part] / rows[whole])


class Rate(Derived):
    """Protected events over protected time. With three columns, the others are its exact Poisson 95% limits."""

    def __init__(self, columns: Columns, events: str, time: str, *, per: float = 1) -> None:
        def formula(rows: pd.DataFrame) -> Any:
            codes, counts = pd.factorize(rows[events].fillna(0))
            scale = per / rows[time].where(rows[events].notna() & (rows[time] > 0))
            found = (rows[events] * scale, *(limit[codes] * scale for limit in poisson_limits(counts)))
            return found if len(names(columns)) > 1 else found[0]

        super().__init__(columns, formula)
