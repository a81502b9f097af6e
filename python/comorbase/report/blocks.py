"""What a report holds, as plain text. The Word file and the workbook are written from these."""

import re
from collections.abc import Collection, Sequence
from dataclasses import KW_ONLY, dataclass

import pandas as pd

from comorbase.charts.flow import Stage
from comorbase.disclosure import HIDDEN
from comorbase.study.export import Export


@dataclass(frozen=True)
class Heading:
    level: int
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: str = ""


@dataclass(frozen=True)
class Exhibit:
    """A table or a figure."""

    label: str
    """As in "Table 3", or "Figure S1" for one that the report folds away. It is the same in every file."""
    about: str
    """The cohort, disease or section that it belongs to."""
    title: str
    caption: str
    view: str

    @property
    def supplementary(self) -> bool:
        return " S" in self.label

    @property
    def name(self) -> str:
        """The title. A panel's own "Table 1" would be a second number."""
        return re.sub(r"^Table 1\b", "Characteristics at entry", self.title)

    @property
    def full_title(self) -> str:
        """A title that can stand alone."""
        return f"{self.label}. {self.name}" + f" ({self.about})" * (self.about.lower() not in self.name.lower())


@dataclass(frozen=True)
class Grid(Exhibit):
    cells: pd.DataFrame
    """Text. A named index gives subheadings."""
    _: KW_ONLY
    numbers: Collection[str] = ()
    """The headings of the columns of numbers."""
    most: int | None = None
    """The rows that fit on a page."""

    def footnote(self, rules: Export, shown: int) -> str:
        """Under the first `shown` rows: all that a reader of this table alone must know."""
        parts = [self.caption]
        if shown < len(self.cells):
            parts.append(f"These are the first {shown:,} rows; {self.view}.csv has them all.")
        if any("CI)" in heading for heading in self.cells):
            parts.append("CI, confidence interval.")
        if self.view and self.numbers:
            parts.append(f"Counts are rounded to a multiple of {rules.round_to}, and other figures to match.")
        if any(HIDDEN in text for text in self.cells.head(shown).to_numpy().flat):
            parts.append(f"{HIDDEN} is hidden, since it could tell of fewer than {rules.min_count} persons.")
        return " ".join(filter(None, parts))


@dataclass(frozen=True)
class Drawing(Exhibit):
    stages: Sequence[Stage] = ()
    """Of a flow chart."""


Block = Heading | Paragraph | Grid | Drawing
