"""How a view declares what may leave of it: its keys, and a rule for each other column. docs/export.md has examples."""

from collections.abc import Callable

import pandas as pd

from comorbase.disclosure.counts import Count, Derived, Rate, Rest, Rule, Share, Time
from comorbase.disclosure.estimates import Estimate, Figure, Mean, PValue, Quantile, Ratio
from comorbase.disclosure.sheet import Columns, names
from comorbase.disclosure.texts import Label, Order, Reason
from comorbase.study.export import Export

__all__ = ["PERSON_LEVEL", "RARE_CODES", "Declarations", "Protection", "Withheld", "names", "person_level"]
__all__ += ["Count", "Derived", "Rate", "Rest", "Rule", "Share", "Time"]
__all__ += ["Estimate", "Figure", "Label", "Mean", "Order", "PValue", "Quantile", "Ratio", "Reason"]


class Protection:
    """What may leave of a view, or of its work.export_ view if it has one. A column that is not named is left out.

    The keys name the row, and leave as they are. Since they may come from the data, a row leaves only if min_count
    persons are behind the counts in `listed`: by default, the first count. `always` exempts the rows that are there
    whatever the data: True for all, or a condition for `DataFrame.eval`. With no count, every row leaves.

    `prepare` makes other exact rows of the view's first. `description` says what they hold, if not what the view does.
    """

    def __init__(
        self,
        keys: Columns,
        *rules: Rule,
        listed: Columns = "",
        always: bool | str = False,
        prepare: Callable[[pd.DataFrame, Export], pd.DataFrame] | None = None,
        description: str = "",
    ) -> None:
        first = [[*rule.names[:1], *names(rule.persons)] for rule in rules if isinstance(rule, Count)][:1]
        self.keys, self.rules, self.always, self.prepare = names(keys), rules, always, prepare
        self.listed = [] if always is True else names(listed) or (first[0] if first else [])
        self.description = description

    @property
    def columns(self) -> list[str]:
        return [*self.keys, *(name for rule in self.rules for name in rule.names)]

    def rule_of(self, column: str) -> Rule | None:
        """None for a key."""
        return next((rule for rule in self.rules if column in rule.names), None)


class Withheld:
    """A view that never leaves."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


RARE_CODES = Withheld("it lists codes that a single person may have")
PERSON_LEVEL = Withheld("its rows are persons or their records")


def person_level(schema: str, views: str) -> dict[str, Withheld]:
    return {f"{schema}.{view}": PERSON_LEVEL for view in views.split()}


Declarations = dict[str, Protection | Withheld]
