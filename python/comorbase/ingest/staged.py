"""A table on its way in: a stack of temporary views, each of which reads a little more of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import pyarrow as pa

from comorbase.engine.context import Context
from comorbase.ingest.locate import Locator
from comorbase.readers.files import MISSING, Reader, TableFile
from comorbase.readers.rules import Rules
from comorbase.sqltext import quote
from comorbase.study.source import TableSource

FILE_SHIFT, CELL_BITS = 44, 10
"""A row_id holds the number of the file, then that of the row, then that of the code column of a wide file."""


class Intake:
    """What the tables of one ingest share."""

    def __init__(self, ctx: Context, reader: Reader) -> None:
        self.ctx, self.con, self.reader = ctx, ctx.connection, reader
        self.source = ctx.study.source
        self.locator = Locator(ctx.study)
        self.rules = Rules()
        self.files: list[TableFile] = []
        self.opted_out: tuple[str, ...] = ()
        """Tables of the ids of the persons who have opted out, and of their stays."""
        self._names = count()

    def name(self, owner: str) -> str:
        """A new name for a temporary view or table, which release(owner) drops."""
        return f"ingest_{owner}_{next(self._names)}"

    def release(self, owner: str = "") -> None:
        query = """
            SELECT 'VIEW', view_name FROM duckdb_views() WHERE temporary AND prefix(view_name, $1)
            UNION ALL SELECT 'TABLE', table_name FROM duckdb_tables() WHERE temporary AND prefix(table_name, $1)"""
        for kind, name in self.ctx.rows(query, [f"ingest_{owner}"]):
            self.con.execute(f"DROP {kind} temp.main.{quote(name)}")

    def stored(self, owner: str, query: str) -> str:
        name = self.name(owner)
        self.con.execute(f"CREATE TEMP TABLE {name} AS {query}")
        return name

    def lookup(self, owner: str, types: Mapping[str, str], rows: Sequence[Sequence[Any]]) -> str:
        """A temporary table of rows from Python."""
        columns = {column: pa.array([row[place] for row in rows]) for place, column in enumerate(types)}
        self.con.register("ingest_rows", pa.table(columns))
        casts = ", ".join(f"{quote(column)}::{sql_type} AS {quote(column)}" for column, sql_type in types.items())
        name = self.stored(owner, f"SELECT {casts} FROM ingest_rows")
        self.con.unregister("ingest_rows")
        return name

    def load(self, owner: str, file: TableFile, columns: Mapping[str, str], delivery: int, width: int | None) -> str:
        """Parse a file. The result is a query for its rows, with _row, row_id, rule and delivery."""
        name = self.name(owner)
        file.load(name, columns, width)
        self.files.append(file)
        row_id = f"{len(self.files) - 1 << FILE_SHIFT} + _row * {1 << CELL_BITS}"
        added = f"({row_id})::BIGINT AS row_id, _flaw::SMALLINT AS rule, {delivery} AS delivery"
        return f"SELECT * EXCLUDE (_flaw), {added} FROM {name}"

    def places(self, row_ids: Sequence[int]) -> list[tuple[str, int]]:
        """The file and line of each row."""
        rows = [(row_id >> FILE_SHIFT, row_id % (1 << FILE_SHIFT) >> CELL_BITS) for row_id in row_ids]
        by_file: dict[int, list[int]] = {}
        for number, row in rows:
            by_file.setdefault(number, []).append(row)
        lines = {number: iter(self.files[number].lines(wanted)) for number, wanted in by_file.items()}
        return [(self.files[number].name, next(lines[number])) for number, _ in rows]


def missing_marks(section: TableSource) -> Sequence[str]:
    return MISSING if section.missing is None else section.missing


@dataclass
class Staged:
    intake: Intake
    table: str
    section: TableSource
    view: str = ""
    """The top of the stack. Every view has row_id, and rule where a row is already rejected or dropped."""
    raw: str = ""
    """The view that still has the values as they were written."""
    shown: dict[str, str] = field(default_factory=dict)
    """SQL on the raw view for each column of a rejected row."""
    columns: dict[str, str] = field(default_factory=dict)
    """The standard columns that the source has, with the source's names for them."""
    extras: dict[str, str] = field(default_factory=dict)
    """The user's further columns, by their name in the views."""
    deliveries: list[list[TableFile]] = field(default_factory=list)
    inputs: list[TableFile] = field(default_factory=list)
    """The files that its query read."""
    rows: int = 0

    @property
    def files(self) -> list[TableFile]:
        return [file for delivery in self.deliveries for file in delivery]

    @property
    def label(self) -> str:
        more = len(self.files) - 1
        return self.files[0].name + (f" and {more} more file{'s' * (more > 1)}" if more else "")

    def where(self, column: str) -> str:
        return f'{self.label}, column "{self.columns[column]}"'

    def select(self, query: str, stored: bool = False) -> None:
        """Put a query on top of the stack."""
        name = self.intake.name(self.table)
        self.intake.con.execute(f"CREATE TEMP {'TABLE' if stored else 'VIEW'} {name} AS {query}")
        self.view = name

    def ask(self, query: str) -> list[tuple[Any, ...]]:
        return self.intake.con.execute(query).fetchall()

    def distinct(self, expression: str) -> list[Any]:
        """The values that the rows still in play have."""
        query = f"SELECT DISTINCT {expression} AS v FROM {self.view} WHERE rule IS NULL AND ({expression}) IS NOT NULL"
        return [value for (value,) in self.ask(query)]

    def apply(self, rule: str, joins: str = "", overrule: bool = False) -> None:
        """Give this rule, which is SQL on the rows as t, to the rows that have none."""
        ranked = f"{rule}, t.rule" if overrule else f"t.rule, {rule}"
        self.select(f"SELECT t.* REPLACE (coalesce({ranked})::SMALLINT AS rule) FROM {self.view} t {joins}")

    def mark(self, query: str) -> None:
        """Apply the rules that a query gives as (row_id, rule). Where it finds nothing, nothing is added."""
        marks = self.intake.stored(self.table, query)
        if self.ask(f"SELECT 1 FROM {marks} LIMIT 1"):
            self.apply("marks.rule", f"LEFT JOIN {marks} marks USING (row_id)")
