"""Open each file format as something that DuckDB can select from. No type is ever guessed from text."""

import csv
import datetime
import glob
import gzip
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

import duckdb

from comorbase.errors import UserError
from comorbase.readers.headers import HEADER_SEARCH_ROWS, header_names, header_score
from comorbase.sqltext import literal

DELIMITERS = ",;\t|"
LONGEST_LINE = 2_000_000
_OPEN_QUOTE = re.compile(r'"(?<![^\t\n]")(?:[^"\n]|"")*+$', re.MULTILINE)


@dataclass(frozen=True)
class Delimited:
    """A UTF-8 text file, and where its rows start."""

    path: Path
    delimiter: str
    header_line: int
    names: list[str]
    quoting: bool = True
    """Whether a quoted cell can hold a separator or a line break."""

    def scan(self, parallel: bool = True) -> str:
        """Columns c0, c1... and two spare ones. An empty cell is '', and a cell that the line lacks is NULL."""
        columns = ", ".join(f"c{place}: 'VARCHAR'" for place in range(len(self.names) + 2))
        quote = literal('"' * self.quoting)
        scan = (
            f"read_csv({duckdb_path(self.path)}, columns = {{{columns}}}, delim = {literal(self.delimiter)}, "
            f"skip = {self.header_line}, header = false, auto_detect = false, quote = {quote}, escape = {quote}, "
            "strict_mode = false, null_padding = true, nullstr = chr(1), hive_partitioning = false, "
            f"compression = '{'gzip' if _is_gzip(self.path) else 'none'}', max_line_size = {LONGEST_LINE}, "
            f"parallel = {parallel})"
        )
        if self.quoting:
            return scan
        cell = "COLUMNS(*)"
        unquoted = f"""if({cell} LIKE '"%"', replace({cell}[2:-2], '""', '"'), {cell})"""
        return f"""(SELECT {unquoted} AS "\\0" FROM {scan})"""

    def has_stray_quote(self) -> bool:
        """Whether a whole line of a tab-separated file leaves a quote open. Many such files quote nothing."""
        tabs = len(self.names) - 1
        if self.delimiter != "\t" or not tabs:
            return False
        with _open_text(self.path, "utf-8", errors="replace") as text:
            while block := text.read(1 << 20) + text.readline():
                if '"' in block and (found := _OPEN_QUOTE.search(block)):
                    line, following, *_ = f"{block[block.rfind(chr(10), 0, found.start()) + 1 :]}\n".split("\n", 2)
                    return line.count("\t") == tabs and (following.count("\t") == tabs or not following)
        return False

    def lines(self, rows: Sequence[int], total: int) -> list[int]:
        """The line on which each of these rows starts. Rows count from 0, and the file has this total of them."""
        if self._line_count() == self.header_line + total:
            return [self.header_line + row + 1 for row in rows]
        # Blank lines, or line breaks inside quotes, have moved the rows down.
        found, wanted, last = {}, set(rows), max(rows)
        with _open_text(self.path, "utf-8", errors="replace") as text:
            row, quoted = 0, False
            opens = re.compile(f'(?:^|{re.escape(self.delimiter)}) ?"')
            for number, line in enumerate(islice(text, self.header_line, None), self.header_line + 1):
                if not quoted and line != "\n":
                    if row in wanted:
                        found[row] = number
                    row += 1
                if self.quoting and line.count('"') % 2:
                    quoted = not quoted and bool(opens.search(line))
                if row > last:
                    break
        return [found.get(row, self.header_line + row + 1) for row in rows]

    def _line_count(self) -> int:
        """Lines up to the last one that is not blank."""
        import numpy as np  # counts five times as fast as bytes.count

        breaks, block = 0, b""
        with gzip.open(self.path) if _is_gzip(self.path) else self.path.open("rb") as data:
            while following := data.read(1 << 19):
                block = following
                breaks += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        return breaks - block[len(block.rstrip(b"\r\n")) :].count(b"\n") + 1


def duckdb_path(path: Path) -> str:
    """A path as a SQL literal that DuckDB will not take for a pattern."""
    return literal(glob.escape(str(path.absolute())))


def _is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _open_text(path: Path, encoding: str, errors: str = "strict") -> IO[str]:
    if _is_gzip(path):
        return gzip.open(path, "rt", encoding=encoding, errors=errors)
    return path.open(encoding=encoding, errors=errors)


class WrongEncoding(UserError):
    """A file's bytes are not text in the encoding that was expected."""


def wrong_encoding(name: str, encoding: str = "UTF-8") -> UserError:
    return WrongEncoding(
        f"{name} is not {encoding} text. Save it as UTF-8, or give its encoding: "
        'encoding = "cp1252" (Windows in western Europe) or "utf-16", in [source] or as --encoding. '
        f'For this file alone, write encodings."{name}" = "..." in [source].'
    )


@contextmanager
def decoding(name: str, encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise wrong_encoding(name, encoding) from None
    except LookupError:
        raise UserError(f'"{encoding}" is not an encoding. Examples: "utf-8", "cp1252", "utf-16".') from None


def recode(path: Path, name: str, encoding: str, copy: Path) -> Path:
    """A UTF-8 copy of a text file."""
    with decoding(name, encoding), _open_text(path, encoding) as text, copy.open("w", encoding="utf-8") as out:
        shutil.copyfileobj(text, out)
    return copy


def delimited(
    path: Path, name: str, expected: Sequence[str], delimiter: str | None, encoding: str = "utf-8-sig"
) -> Delimited:
    """The header is the first row, under any delimiter, that has the most of the expected names."""
    with (
        decoding(name, "UTF-8"),
        _open_text(path, encoding, "strict" if encoding == "utf-8-sig" else "replace") as text,
    ):
        head = list(islice(iter(lambda: text.readline(LONGEST_LINE), ""), HEADER_SEARCH_ROWS))
    if head and "\0" in head[0]:
        raise wrong_encoding(name)
    if hint := re.fullmatch(r'"?sep=(.)"?\s*', head[0] if head else ""):
        delimiter, head[0] = delimiter or hint[1], "\n"
    candidates = []
    for mark in delimiter or DELIMITERS:
        reader = csv.reader(head, delimiter=mark, skipinitialspace=mark != " ")
        try:
            for cells in reader:
                if names := header_names(cells):
                    rank = (*header_score(cells, expected), -reader.line_num, len(names))
                    candidates.append((rank, Delimited(path, mark, reader.line_num, names)))
                    if rank[0] == len(expected) and rank[1]:
                        break
        except csv.Error:
            continue
    if not candidates:
        raise UserError(f"{name} is empty. Its first line should name the columns.")
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        # Excel keeps 15 digits. A longer id is already lost, and its exponent lets a later check see that.
        return str(int(value)) if abs(value) < 1e15 else f"{value:E}"
    if isinstance(value, datetime.date):
        return value.isoformat()
    if value == datetime.time():
        return "00:00"  # as a day before the workbook's first also arrives, and 00:00:00 would mean no date
    return " ".join(str(value).splitlines())


def workbook(path: Path, name: str, expected: Sequence[str], sheet: str | None, copy: Path) -> Delimited:
    """One sheet of a workbook as text, with its rows on the lines of the same numbers."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(str(path)) as book:
            if sheet is not None and sheet not in book.sheet_names:
                raise UserError(f'{name} has no sheet "{sheet}". Its sheets: {", ".join(book.sheet_names)}.')
            titles = [sheet] if sheet is not None else book.sheet_names
            opened = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
            sheets = {title: cells.to_python(skip_empty_area=False) for title, cells in opened.items()}
    except CalamineError as error:
        raise UserError(f"{name} cannot be read as a workbook ({error}). Save it again with no password.") from None

    def fit(title: str) -> tuple[int, bool]:
        rows = sheets[title][:HEADER_SEARCH_ROWS]
        return max((header_score([*map(_cell_text, row)], expected) for row in rows), default=(0, False))

    best = max(sheets, key=fit)
    if len(rivals := [title for title in sheets if fit(title) == fit(best)]) > 1 and fit(best)[0]:
        raise UserError(
            f"{name} has the table's columns on several sheets: {', '.join(rivals)}. "
            f'Choose one with sheet = "{best}", or save each sheet as a file of its own.'
        )
    with copy.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out, lineterminator="\n").writerows(map(_cell_text, row) for row in sheets[best])
    return delimited(copy, name, expected, ",")


def as_text(column: str, sql_type: str) -> str:
    """SQL for a typed column as text. A whole number has no decimals, whatever type the file gave it."""
    if sql_type == "VARCHAR":
        return column
    if sql_type in ("DOUBLE", "FLOAT"):
        exact = 2**53 if sql_type == "DOUBLE" else 2**24
        return (
            f"CASE WHEN isnan({column}) THEN NULL WHEN abs({column}) >= {exact} THEN printf('%E', {column}) "
            f"WHEN {column} = trunc({column}) THEN {column}::BIGINT::VARCHAR ELSE {column}::VARCHAR END"
        )
    if sql_type.startswith("DECIMAL"):
        return f"CASE WHEN {column} = trunc({column}) THEN {column}::HUGEINT::VARCHAR ELSE {column}::VARCHAR END"
    return f"decode({column})" if sql_type == "BLOB" else f"CAST({column} AS VARCHAR)"


def describe(con: duckdb.DuckDBPyConnection, relation: str) -> dict[str, str]:
    """The type of each column."""
    return {row[0]: row[1] for row in con.execute(f"DESCRIBE SELECT * FROM {relation}").fetchall()}


ZONED = ("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ_NS")


def local_time(column: str, zone: str) -> str:
    """SQL for what the clock showed in a zone, given by its name or as an offset such as +01:00."""
    if zone[0] in "+-":
        return f"(timezone('UTC', {column}::TIMESTAMPTZ) {zone[0]} INTERVAL {literal(zone[1:] + ':00')})"
    return f"timezone({literal(zone)}, {column}::TIMESTAMPTZ)"


def time_zones(path: Path) -> dict[str, str]:
    """The time zone in which each timestamp column of a Parquet file was written."""
    import pyarrow.parquet

    zones = {field.name: getattr(field.type, "tz", None) for field in pyarrow.parquet.read_schema(path)}
    return {column: zone for column, zone in zones.items() if zone}
