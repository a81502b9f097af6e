"""A panel's query, its rows, and where they come from."""

import json
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from numbers import Integral
from typing import TYPE_CHECKING, Any, Protocol

import pandas as pd

from comorbase.disclosure.filter import choices
from comorbase.sqltext import literal

if TYPE_CHECKING:
    from comorbase.panels.kinds import Panel


class Source(Protocol):
    """The warehouse's exact rows, or the protected tables of an export."""

    @property
    def settings(self) -> Mapping[str, Any]: ...
    @property
    def titles(self) -> Mapping[str, str]: ...
    def offers(self, query: "Query") -> bool: ...
    def read(self, query: "Query", selection: dict[str, Any], choice: Mapping[str, Any]) -> "Rows": ...


@dataclass(frozen=True)
class Rows:
    """A query's result. A download of it takes `view` and `selection` through the disclosure filter."""

    source: Source
    frame: pd.DataFrame
    sql: str = ""
    view: str = ""
    selection: dict[str, Any] = field(default_factory=dict)
    choice: Mapping[str, Any] = field(default_factory=dict)
    """All that the page or the report chose, whether or not it selects rows."""
    hidden: pd.DataFrame | None = None
    """The cells that the disclosure filter hid; None for exact rows."""
    either: tuple[str, ...] = ()
    """As in Query."""
    about: str | None = None
    """What a list in `selection` stands for, in a download's name."""

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def exact(self) -> bool:
        return self.hidden is None

    def beside(self, query: "Query | Panel") -> pd.DataFrame:
        """The rows of another query, from the same source and for the same choice."""
        return query.rows(self.source, **self.choice).frame

    def options(self, column: str) -> dict[Any, str]:
        return {value: str(value) for value in self.frame[column].tolist()}

    def first(self) -> Any:
        return next(self.frame.itertuples())


@dataclass(frozen=True)
class Query:
    view: str
    _: KW_ONLY
    by: str = ""
    """The columns whose values a page or the report chooses, between spaces."""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """Columns that always have this value."""
    only: str = ""
    """A condition in SQL. Like `order` and `limit`, it applies to exact and protected rows, but not to downloads."""
    order: str = "ALL"
    limit: int = 0
    sql: str = ""
    """The whole query for exact rows, where they are not the view's. The selection takes the place of {where}."""
    whole: bool = False
    """Whether only `sql` has the columns of `by`. Such rows are for the screen, and a download is the whole view."""
    either: tuple[str, ...] = ()
    """A value, then the columns of which one must hold it. It narrows a download too, but not `sql`."""

    def rows(self, source: Source, /, **choice: Any) -> Rows:
        return source.read(self, {name: choice[name] for name in self.by.split()} | dict(self.fixed), choice)

    def over(self, relation: str, /, **selection: Any) -> str:
        limit = f" LIMIT {self.limit}" * bool(self.limit)
        among = f"{literal(self.either[0])} IN ({', '.join(self.either[1:])})" if self.either else ""
        only = f"({self.only}) AND {among}" if self.only and among else self.only or among
        return f"SELECT * FROM {relation}{where(only, **selection)}\nORDER BY {self.order}{limit}"


def where(only: str = "", /, **selection: Any) -> str:
    """A WHERE clause, on a line of its own. Each column has a value or a list of values."""

    def condition(column: str, wanted: Any) -> str:
        values = [str(value) if isinstance(value, Integral) else literal(value) for value in choices(wanted)]
        return f"{column} = {values[0]}" if len(values) == 1 else f"{column} IN ({', '.join(values) or 'NULL'})"

    conditions = [condition(*pair) for pair in selection.items()] + [f"({only})"] * bool(only)
    return "\nWHERE " + " AND ".join(conditions) if conditions else ""


@dataclass(frozen=True)
class Exact:
    """A warehouse, through a function that runs a query."""

    run: Callable[[str], pd.DataFrame]

    @property
    def settings(self) -> dict[str, Any]:
        return dict(json.loads(self.run("SELECT settings FROM meta.runs ORDER BY run_id DESC LIMIT 1")["settings"][0]))

    @property
    def titles(self) -> dict[str, str]:
        return dict(self.run("SELECT category, title FROM codes.categories WHERE title IS NOT NULL").to_numpy())

    def offers(self, query: "Query") -> bool:
        return True

    def read(self, query: Query, selection: dict[str, Any], choice: Mapping[str, Any]) -> Rows:
        sql = query.sql.replace("{where}", where(**selection)) or query.over(query.view, **selection)
        return Rows(self, self.run(sql), sql, query.view, {} if query.whole else selection, choice, either=query.either)
