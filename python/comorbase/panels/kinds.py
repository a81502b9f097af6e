"""Charts and tables, and the list of them all."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import pandas as pd

from comorbase import analyses
from comorbase.charts import basic, theme
from comorbase.panels.cells import P_VALUE, is_number, shown, with_limits
from comorbase.panels.rows import Query, Rows, Source

Text = str | Callable[[Rows], str]
"""Words with the choice in braces, as in "Time to {outcome}", or a function of the rows."""
Extra = Callable[[Rows], Mapping[str, Any]]
COARSE = "A curve has points on fixed days, once it has enough events, and a group with too few has none."


@dataclass(frozen=True)
class Panel:
    query: Query
    title: Text
    caption: Text
    _: KW_ONLY
    protected: str = ""
    """Ends the caption of protected rows: what the disclosure filter did to them."""

    def rows(self, source: Source, /, **choice: Any) -> Rows:
        return self.query.rows(source, **choice)

    def asking(self, **changes: Any) -> Self:
        """The same panel, with these fields of its query changed."""
        return replace(self, query=replace(self.query, **changes))

    def involving(self, value: str | None, columns: str) -> Self:
        """The same panel for the rows that have the value in one of these columns. None keeps every row."""
        return self.asking(either=(value, *columns.split())) if value else self

    def words(self, rows: Rows) -> tuple[str, str]:
        """The title and the caption."""
        title, caption = (t(rows) if callable(t) else t.format_map(rows.choice) for t in (self.title, self.caption))
        return title, caption if rows.exact else f"{caption} {self.protected}".strip()


@dataclass(frozen=True)
class Chart(Panel):
    draw: Callable[..., theme.Figure]
    """Takes the rows as a DataFrame."""
    _: KW_ONLY
    uses: Extra | None = None
    """Further arguments of `draw`, by name."""
    needs: str = ""
    """Columns without which a protected row is left out, as `protected` should say. Exact rows are never left out."""

    def figure(self, rows: Rows) -> theme.Figure:
        frame = rows.frame if rows.exact else rows.frame.dropna(subset=self.needs.split())
        return self.draw(frame, **(self.uses(rows) if self.uses else {})) if len(frame) else theme.nothing()


@dataclass(frozen=True)
class Table(Panel):
    columns: Mapping[str, str]
    """Names to headings, each perhaps with a format, as in "Share:.1%". Three names, as in "rate lower upper", make
    one cell with limits. A column that may not leave is left out of protected rows."""
    _: KW_ONLY
    derive: Extra | None = None
    """Columns to add or replace, by name."""
    sections: str = ""
    """The column whose values become subheadings."""
    empty: str = "None."

    def values(self, rows: Rows) -> pd.DataFrame:
        """The columns by their keys, with numbers still as numbers."""
        frame, found = rows.frame.assign(**(self.derive(rows) if self.derive else {})), {}
        for key, heading in self.columns.items():
            name, *limits = key.split()
            if rows.exact or name in frame:
                found[key] = frame[name]
                if limits:
                    cells = frame[key.split()] if rows.exact else frame.reindex(columns=key.split())
                    form = heading.partition(":")[2]
                    found[key] = pd.Series([with_limits(a, b, c, form) for a, b, c in cells.to_numpy(object)])
        return pd.DataFrame({key: column.reset_index(drop=True) for key, column in found.items()})

    def cells(self, rows: Rows) -> tuple[pd.DataFrame, list[str]]:
        """The text of every cell, under its heading, and the headings of the numbers."""
        values, cells, numbers = self.values(rows), {}, []
        names = [key.split()[0] for key in values]
        hidden = (rows.frame[[]] if rows.hidden is None else rows.hidden).reindex(columns=names, fill_value=False)
        for key, name in zip(values, names, strict=True):
            heading, colon, form = self.columns[key].partition(":")
            cells[heading] = [shown(*cell, form) for cell in zip(values[key], hidden[name], strict=True)]
            if rows.exact and P_VALUE.search(key):
                cells[heading] = ["" if pd.isna(value) else theme.chance(value) for value in values[key]]
            numbers += [heading] * (bool(colon) or is_number(values[key]))
        return pd.DataFrame(cells, pd.Index(rows.frame[self.sections]) if self.sections else None), numbers


def attrition(view: str, by: str = "") -> Chart:
    caption = "Each bar counts the persons who meet that rule and all above it. What the rule took away is in brackets."
    return Chart(Query(view, by=by, order="step"), "Who is included", caption, basic.attrition)


def defined() -> dict[str, Panel]:
    """Every panel, by a name such as risk.roc or, for one of a dict of variants, risk.stages.auc."""
    found: dict[str, Panel] = {}
    for _, module in analyses.parts("panels"):
        for name, value in vars(module).items():
            variants = {f".{key}": item for key, item in value.items()} if isinstance(value, dict) else {"": value}
            prefix = f"{module.__name__.split('.')[-2]}.{name.lower()}"
            found |= {prefix + key: item for key, item in variants.items() if isinstance(item, Panel)}
    return found


def every(source: Source, most: int | None = None, kind: type[Panel] = Panel) -> Iterator[tuple[str, Panel, Rows]]:
    """Every panel of this kind that has rows in this source, once for each choice, up to `most` choices."""
    for name, panel in defined().items():
        if (
            isinstance(panel, kind)
            and source.offers(panel.query)
            and len(whole := panel.asking(by="", limit=0).rows(source))
        ):
            by = panel.query.by.split()
            found = whole.frame[by].dropna().drop_duplicates().to_dict("records") if by else [{}]
            for choice in found[:most]:
                yield name, panel, panel.rows(source, **{str(key): value for key, value in choice.items()})
