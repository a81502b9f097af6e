"""A table on its way in: a stack of temporary views, each of which reads a little more of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, groupby
from typing import Any, NamedTuple

import pyarrow as pa

from comorbase.engine.context import Context
from comorbase.ingest.locate import Locator
from comorbase.readers.files import MISSING, Reader, TableFile, parquet_scan
from comorbase.readers.rules import Rules
from comorbase.sqltext import quote
from comorbase.study.source import TableSource

FILE_SHIFT, CELL_BITS = 44, 10
"""A row_id holds the number of the file, then that of the row, then that of the code column of a wide file."""
MANY_FILES, SMALL_FILE_ROWS = 20, 100_000


class Part(NamedTuple):
    """A file, and how to read it."""

    file: TableFile
    columns: Mapping[str, str]
    delivery: int
    least_width: int | None = None


def _delivery(parts: Sequence[Part]) -> str:
    """SQL for the delivery of a row, from the number of its file among these."""
    deliveries = [part.delivery for part in parts]
    if deliveries == list(range(deliveries[0], deliveries[0] + len(parts))):
        return f"({deliveries[0]} + _file)::INTEGER"
    return str(deliveries[0]) if len(set(deliveries)) == 1 else f"('{deliveries}'::INTEGER[])[_file + 1]"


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

    def load(self, owner: str, parts: Sequence[Part]) -> str:
        """Parse files. The result is a query for their rows, with _row, row_id, rule and delivery.

        Parquet files that follow each other and are read alike share one scan.
        """
        queries = []
        for _, alike in groupby(parts, lambda part: (id(part.file.natives), part.columns)):
            first, *others = run = list(alike)
            name, file, columns = self.name(owner), first.file, dict(first.columns)
            number, delivery = str(len(self.files)), str(first.delivery)
            if others:
                file = replace(file, relation=parquet_scan([part.file.path for part in run if part.file.path]))
                columns["_file"] = "file_index::BIGINT"
                number, delivery = f"{number} + _file", _delivery(run)
            rows = file.load(name, columns, first.least_width)
            if file.path and self.ctx.on_spark:
                self.ctx.view(name, rows)
            self.files += [part.file for part in run]
            row_id = f"({number})::BIGINT * {1 << FILE_SHIFT} + _row * {1 << CELL_BITS}"
            added = f"({row_id})::BIGINT AS row_id, _flaw::SMALLINT AS rule, {delivery} AS delivery"
            queries.append(f"SELECT * EXCLUDE (_flaw{', _file' * bool(others)}), {added} FROM {name}")
        query = " UNION ALL BY NAME ".join(queries)
        # Each later query would open every file again.
        small = len(parts) > MANY_FILES and sum(part.file.rows for part in parts) < SMALL_FILE_ROWS * len(parts)
        return f"SELECT * FROM {self.stored(owner, query)}" if small else query

    def places(self, row_ids: Sequence[int]) -> list[tuple[str, int]]:
        """The file and line of each row."""
        rows = [(row_id >> FILE_SHIFT, row_id % (1 << FILE_SHIFT) >> CELL_BITS) for row_id in row_ids]
        by_file: dict[int, list[int]] = {}
        for number, row in rows:
            by_file.setdefault(number, []).append(row)
        lines = {number: iter(self.files[number].lines(wanted)) for number, wanted in by_file.items()}
        return [(self.files[number].name, next(lines[number])) for number, _ in rows]


def missing_marks(section: TableSource, column: str = "") -> Sequence[str]:
    """As the name of a test, NA is sodium."""
    usual = [mark for mark in MISSING if (column, mark) != ("test", "NA")]
    return usual if section.missing is None else section.missing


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
    carried: set[str] = field(default_factory=set)
    """Further columns of the typed view: what is known of a partial or unreadable value, and mend_<column>, which
    has the repair that a value needed."""
    numbers: range = range(0)
    """The numbers of its files in a row_id, with those that its query read."""
    numbers_stays: bool = False
    """Whether its views have stay_number, which is stay_id as the whole number that its files hold."""
    flawed: list[str] = field(default_factory=list)
    """Tables of the malformed lines of the files that its query read."""
    asked: list[int] = field(default_factory=list)
    """The rules by which its query drops rows."""
    layouts: list["Staged"] = field(default_factory=list)
    """What it is stacked from, where the table has several layouts."""
    whole: str = ""
    """The view with every row, where the top of the stack has only those that a delivery touches."""
    rows_by_cell: Counter[int | None] = field(default_factory=Counter)
    settled: Counter[int | None] = field(default_factory=Counter)
    """By cell, the rows that need no check, since they are as at the last refresh."""
    troubled: str = ""
    """SQL on its checked rows for those that were rejected or repaired. Empty if there are none."""

    @property
    def holds(self) -> str:
        """SQL for whether a row is one of its own."""
        return f"(row_id >> {FILE_SHIFT} BETWEEN {self.numbers.start} AND {self.numbers.stop - 1})"

    @property
    def origin(self) -> str:
        """SQL on the raw view for the row of a file that a row came from."""
        traced = any(name == "origin" for name, *_ in self.ask(f"DESCRIBE {self.raw}"))
        return "coalesce(origin, row_id)" if traced else "row_id"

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
        if stored:
            self.view = self.intake.stored(self.table, query)
        else:
            self.view = self.intake.name(self.table)
            self.intake.ctx.view(self.view, query)

    def ask(self, query: str) -> list[tuple[Any, ...]]:
        return self.intake.ctx.ask(query)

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
