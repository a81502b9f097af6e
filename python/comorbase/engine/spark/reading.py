"""Rebuild ingest's temporary views in Spark, down to the Parquet files that the executors read for themselves."""

import re
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

from sqlglot import exp
from sqlglot.errors import SqlglotError

from comorbase.engine.spark import translation
from comorbase.engine.spark.translation import Untranslatable
from comorbase.warehouse import database

MOST_FILES = 5_000


class Views:
    """A view that Spark cannot rebuild, or a column that it cannot, is left to DuckDB."""

    def __init__(self, con: database.Connection, session: Callable[[], Any], export: Callable[[str], str]) -> None:
        """`export` makes a table visible to Spark by its rows."""
        self.definitions: dict[str, str] = {}
        self._con, self._session, self._export = con, session, export
        self._frames: dict[str, Any] = {}

    def rows(self, sql: str) -> list[tuple[Any, ...]] | None:
        """The answer to a query on the views, or None."""
        frame = self._frame(sql, starred=False)
        return None if frame is None else list(map(tuple, frame.collect()))

    def whole(self, name: str) -> Any:
        """A view with every column that it has in DuckDB and in that order, or None."""
        if name not in self.definitions or (frame := self._view(name)) is None:
            return None
        columns = [column for column, _ in database.describe(self._con, name)]
        return frame.select(*columns) if set(columns) <= set(frame.columns) else None

    def _view(self, name: str) -> Any:
        if name not in self._frames:
            self._frames[name] = frame = self._frame(self.definitions[name], starred=True)
            if frame is not None:
                frame.createOrReplaceTempView(name)
        return self._frames[name]

    def _frame(self, sql: str, starred: bool) -> Any:
        from py4j.protocol import Py4JJavaError
        from pyspark.errors import PySparkException

        try:
            tree = translation.parsed(sql)
            if files := translation.parquet_files(tree):
                return self._of_files(tree, files)
            ours = any(table.name in self.definitions for table in tree.find_all(exp.Table))
            return self._of_views(translation.stacked(tree)) if ours and (starred or not tree.is_star) else None
        except (Untranslatable, SqlglotError, PySparkException, Py4JJavaError):  # as for a file that only we can see
            return None

    def _of_views(self, parts: list[Any]) -> Any:
        frames = [self._session().sql(translation.over_tables(part, self._needed)) for part in parts]
        if len(parts) == 1:
            return frames[0]
        # A column that Spark cannot read in one part must not pass for one that is empty there.
        columns = ({name for name, _ in database.describe(self._con, part.sql("duckdb"))} for part in parts)
        unread = set().union(*(own - set(frame.columns) for own, frame in zip(columns, frames, strict=True)))
        return reduce(lambda one, other: one.unionByName(other, allowMissingColumns=True), frames).drop(*unread)

    def _needed(self, name: str) -> None:
        if name not in self.definitions:
            self._export(name)
        elif self._view(name) is None:
            raise Untranslatable(name)

    def _of_files(self, select: Any, files: list[str]) -> Any:
        scan = select.find(exp.ReadParquet).sql("duckdb")
        if len(files) > MOST_FILES or "hive_types" in scan.lower():
            raise Untranslatable(scan)
        parts = []
        for number, file in enumerate(files):
            if not file.endswith("/*.parquet") and re.search(r"[][*?{}\\%]", Path(file).as_posix()):
                raise Untranslatable(file)  # Spark would take it for a pattern
            rows = self._session().read.parquet(address(Path(file)))
            parts.append(rows.selectExpr("*", "_metadata.row_index AS file_row_number", f"{number} AS file_index"))
        while len(parts) > 1:  # in pairs, since Spark goes through the whole plan at each union
            parts = [reduce(type(parts[0]).union, parts[first : first + 2]) for first in range(0, len(parts), 2)]
        parts[0].createOrReplaceTempView("files")
        types = dict(database.describe(self._con, f"FROM {scan}"))
        return self._session().sql(translation.over_files(select, "files", types))


def address(path: Path) -> str:
    return f"file:///{path.as_posix().lstrip('/')}"
