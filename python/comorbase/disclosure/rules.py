"""How a view declares its protection. Lists of columns are names with spaces between, or sequences of names."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from comorbase.study.export import Export

Columns = str | Sequence[str]
Formula = Callable[[pd.DataFrame], Any]


def names(columns: Columns) -> list[str]:
    return columns.split() if isinstance(columns, str) else list(columns)


@dataclass(frozen=True)
class Estimate:
    """A figure that counts alone do not give, such as a mean or a model's coefficient. It is rounded."""

    digits: int = 3
    """Significant digits."""
    needs: Columns | None = None
    """It is hidden if one of these counts is. Default: any count of the row."""
    times: int = 1
    """The first of these must reach so many times min_count: a quartile has only a quarter of the persons beyond it."""


def estimates(columns: str, digits: int = 3, needs: Columns | None = None, times: int = 1) -> dict[str, Estimate]:
    return dict.fromkeys(columns.split(), Estimate(digits, needs, times))


@dataclass(frozen=True)
class Total:
    """What a column adds up to. If no table shows that very sum, it is still bounded by the counts of its name."""

    name: str
    per: Columns = ""
    """Further columns that tell the sums apart. A row in which one is null is in no sum."""
    stated: str = ""
    """The rows in which this column is not null have a subtotal, as the persons of known age do."""


@dataclass(frozen=True)
class Tally:
    """Whom a count or a guard counts, so that it can be followed through the tables of its subject."""

    name: str
    """Text with {columns} in it. Counts of the same persons, or of nearly the same, have one name in every table."""
    totals: Sequence[Total] = ()
    through: str = ""
    """For a guard: it is known, rounded, wherever this column is not hidden."""
    exact: bool = False
    """It is known without rounding, unless it is small."""


@dataclass(frozen=True)
class Protection:
    """What may leave of a view, or of its work.export_ view if it has one. A column not named here is left out."""

    keep: Columns
    """Columns that say nothing about a person: keys, titles and settings. Rows are sorted by them."""
    counts: Columns = ""
    """Hidden if small, and otherwise rounded."""
    guards: Columns = ""
    """Counts that only decide what else is hidden or listed. Tallies and the wholes of remainders need not be named."""
    listed: Columns = ""
    """A row is left out unless each of these counts reaches min_count, since its very presence tells of somebody."""
    behind: Mapping[str, Columns] = field(default_factory=dict)
    """A count is also hidden where one of these is: the persons behind a count of records, or the whole of a part."""
    parts: Mapping[str, str] = field(default_factory=dict)
    """A count is also hidden where its whole is, or where few of the whole are not in it."""
    tallies: Mapping[str, Tally] = field(default_factory=dict)
    """The counts and guards that subtraction could reach or use. Others are hidden where it would tell too much."""
    sums: Sequence[str] = ()
    """Tallies of one row that add up, as "whole = part + part". Parts and remainders need no entry here.
    A whole that the rows lack, here or among the remainders, is added up."""
    remainders: Mapping[str, Columns] = field(default_factory=dict)
    """A count is shown as the first of these, rounded, less the others as shown, and is hidden with them. If each row
    rounded it anew, the rows together would give the exact whole, and then the hidden parts."""
    estimates: Mapping[str, Estimate] = field(default_factory=dict)
    derived: Mapping[str, Formula] = field(default_factory=dict)
    """Recomputed in turn from the protected columns and `slack`, the most by which rounding moves a count."""
    coarsen: Callable[[pd.DataFrame, Export], pd.DataFrame] | None = None
    """Makes fewer rows of a curve first. What it computes from protected counts is named in `coarsened`."""
    coarsened: Columns = ""
    basis: "Protection | None" = None
    """Protects the rows before `coarsen` gets them. They keep their exact counts, but a hidden one is missing."""
    across: Columns = ""
    """Kept columns whose rows are protected together, so that a selection on them must come last."""
    description: str = ""
    """What the export holds, where that differs from the view."""

    @property
    def counted(self) -> list[str]:
        """The counts and the guards."""
        wholes = [names(terms)[0] for terms in self.remainders.values()]
        return list(dict.fromkeys([*names(self.counts), *names(self.guards), *self.tallies, *wholes]))

    @property
    def is_linked(self) -> bool:
        """Whether what is hidden depends on other tables."""
        return bool((self.basis or self).tallies)

    @property
    def columns(self) -> list[str]:
        return [*names(self.keep), *names(self.counts), *self.estimates, *names(self.coarsened), *self.derived]


@dataclass(frozen=True)
class Withheld:
    """A view that never leaves."""

    reason: str


RARE_CODES = Withheld("it lists codes that a single person may have")
PERSON_LEVEL = Withheld("its rows are persons or their records")


def person_level(schema: str, views: str) -> dict[str, Withheld]:
    return {f"{schema}.{view}": PERSON_LEVEL for view in views.split()}


Declarations = dict[str, Protection | Withheld]
