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
class Protection:
    """What may leave of a view. A column that is not named here is left out."""

    keep: Columns
    """Columns that say nothing about a person: keys, titles and settings. Rows are sorted by them."""
    counts: Columns = ""
    """Hidden if small, and otherwise rounded."""
    guards: Columns = ""
    """Counts that only decide what else is hidden or listed."""
    listed: Columns = ""
    """A row is left out unless each of these counts reaches min_count, since its very presence tells of somebody."""
    behind: Mapping[str, Columns] = field(default_factory=dict)
    """A count is also hidden where one of these is: the persons behind a count of records, or the whole of a part."""
    parts: Mapping[str, str] = field(default_factory=dict)
    """A count is also hidden where its whole is, or where few of the whole are not in it."""
    totals: Mapping[str, Columns] = field(default_factory=dict)
    """A count adds up, within these keys, to a total that is known. One more is hidden if that would tell too much."""
    remainders: Mapping[str, Columns] = field(default_factory=dict)
    """A count is shown as the first of these, rounded, less the others as shown, and is hidden with them. If each row
    rounded it anew, the rows together would give the exact whole, and then the hidden parts."""
    estimates: Mapping[str, Estimate] = field(default_factory=dict)
    derived: Mapping[str, Formula] = field(default_factory=dict)
    """Recomputed in turn from the protected columns and `slack`, the most by which rounding moves a count."""
    coarsen: Callable[[pd.DataFrame, Export], pd.DataFrame] | None = None
    """Makes fewer rows of a curve first. What it computes from protected counts is named in `coarsened`."""
    coarsened: Columns = ""
    across: Columns = ""
    """Kept columns whose rows are protected together, so that a selection on them must come last."""
    query: str = ""
    """The rows to protect, if not the whole view. {min_count} stands for the setting."""
    description: str = ""
    """What the export holds, where that differs from the view."""

    @property
    def columns(self) -> list[str]:
        return [*names(self.keep), *names(self.counts), *self.estimates, *names(self.coarsened), *self.derived]


@dataclass(frozen=True)
class Withheld:
    """A view that never leaves."""

    reason: str


PERSON_LEVEL = Withheld("its rows are persons or their records")


def person_level(schema: str, views: str) -> dict[str, Withheld]:
    return {f"{schema}.{view}": PERSON_LEVEL for view in views.split()}


Declarations = dict[str, Protection | Withheld]
