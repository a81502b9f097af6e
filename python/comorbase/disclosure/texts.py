"""The rules for words and ranks that come from the data."""

import re
from dataclasses import dataclass

import numpy as np

from comorbase.disclosure.counts import Rule
from comorbase.disclosure.estimates import Dependent
from comorbase.disclosure.sheet import Columns, Sheet
from comorbase.study.export import Export

_TELLING = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*'(?!\w))|(?<![\w.])(?<![A-Z]-)\d(?:[\d,.:/-]*\d)?""")


def without_data(text: str) -> str:
    """Numbers, dates and quoted text become "…". Codes such as E11.9 stay."""
    return _TELLING.sub("…", text)


class Label(Dependent):
    """A label, verdict or flag. It leaves as it is, unless a count that it needs is hidden."""

    def apply(self, sheet: Sheet) -> None:
        for name in self.names:
            sheet.put_other(name, sheet.rows[name].convert_dtypes(), sheet.few(self.needs))

    def stated(self, settings: Export) -> str:
        return "label or verdict: hidden with its counts, else as it is"


class Reason(Dependent):
    """A sentence, which may give exact numbers or quote the data. Those are taken out."""

    def apply(self, sheet: Sheet) -> None:
        for name in self.names:
            sheet.put_other(name, sheet.rows[name].map(without_data, "ignore").astype("string"), sheet.few(self.needs))

    def stated(self, settings: Export) -> str:
        return "reason: hidden with its counts, else without its numbers and quoted text"


@dataclass(frozen=True)
class Order(Rule):
    """A position or rank, counted anew over the rows that leave: a gap would tell of a row that does not."""

    within: Columns = ""

    def apply(self, sheet: Sheet) -> None:
        [name] = self.names
        places = sheet.by(np.where(sheet.listed, sheet.exact(name), np.nan), self.within).rank("dense")
        sheet.put_other(name, places.astype("Int64"), sheet.few(""))

    def stated(self, settings: Export) -> str:
        return "place among the rows that leave"
