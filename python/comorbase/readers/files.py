"""The one reader of tables in files: delimited text, Parquet, Excel, SAS, Stata and SPSS.

    with Reader(con) as reader:
        file = reader.open(path, expected=["id", "code"])
        file.load("rows", {"id": file.value(file.need("id", "--id")), "code": file.text(file.need("code", "--code"))})
        file.refuse_malformed("rows")

Columns are given by their place in the file. The loaded relation also has _row and _flaw.
"""

import tempfile
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path
from zlib import error as ZlibError

import duckdb

from comorbase.errors import UserError, did_you_mean
from comorbase.readers import formats, paths, statistical
from comorbase.readers.headers import is_pattern, matching
from comorbase.sqltext import literal, quote

MISSING = ("", "?", ".", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "<NA>", "\\N")
LARGE_PARQUET = 10_000_000
_SPACE = " \t\r\n\u00a0\u200b\ufeff"


class Flaw(IntEnum):
    """Why a line is not a row of the table. The first three hold no data, and the others are malformed."""

    EMPTY = 1
    HEADER = 2
    FOOTER = 3
    SHORT = 4
    LONG = 5
    OPEN_QUOTE = 6


FLAWS = {
    Flaw.EMPTY: "empty row",
    Flaw.HEADER: "repeated header",
    Flaw.FOOTER: "row of totals, or a note",
    Flaw.SHORT: "fewer values than the header has columns",
    Flaw.LONG: "more values than the header has columns",
    Flaw.OPEN_QUOTE: "a quote that is never closed",
}


def tidy(text: str | None, missing: Sequence[str] = MISSING) -> str | None:
    """Text without the space around it, or None where it marks a missing value."""
    text = (text or "").strip(_SPACE + "\0")
    return None if not text or text in missing else text


def tidy_sql(text: str, missing: Sequence[str] = MISSING) -> str:
    """SQL for tidy(). Trimming is slow, so it is kept from the values that plainly need none."""
    marks = ", ".join(map(literal, ["", *missing]))
    edges = f"{text} >= '!' AND {text} < '~' AND ({text})[-1] BETWEEN '!' AND '~'"
    plain = f"strlen({text}) > {max(map(len, ['', *missing]))} AND {edges}"
    trimmed = f"trim({text}, {literal(_SPACE)} || chr(0))"
    return f"CASE WHEN {plain} THEN {text} WHEN {trimmed} NOT IN ({marks}) THEN {trimmed} END"


@dataclass
class TableFile:
    """An open file, or a table that is already in DuckDB."""

    con: duckdb.DuckDBPyConnection
    name: str
    """What messages call it."""
    columns: list[str]
    types: list[str]
    """DuckDB types. All are VARCHAR except in Parquet."""
    natives: list[str]
    """SQL for each column in its own type."""
    relation: str
    row_number: str = "rowid"
    layout: formats.Delimited | None = None
    missing: Sequence[str] = MISSING
    rows: int = 0
    """How many rows load() found."""
    local: set[int] = field(default_factory=set)
    """The columns whose times are those of the zone that the file names."""
    path: Path | None = None
    """Where a Parquet file is."""
    _tidy: dict[int, bool] = field(default_factory=dict, init=False)

    def head(self) -> str:
        """A relation for a look at the first rows."""
        return self.layout.scan(parallel=False) if self.layout else self.relation

    def match(self, name: str) -> list[int]:
        """The columns of this name or pattern, whatever their case, spaces and punctuation."""
        found = matching(name, self.columns)
        names = [self.columns[place] for place in found]
        if len(found) > 1 and (not is_pattern(name) or len(set(names)) < len(names)):
            raise UserError(f'{self.name} has several columns for "{name}": {", ".join(names)}. Rename all but one.')
        return found

    def need_all(self, name: str, asker: str) -> list[int]:
        """Like match(), but none is an error that starts with the asker, such as "--code asks for"."""
        if found := self.match(name):
            return found
        raise UserError(
            f'{asker} "{name}", but {self.name} has no such column.\n'
            f"Its columns: {', '.join(filter(None, self.columns))}.{did_you_mean(name, self.columns)}"
        )

    def need(self, name: str, asker: str) -> int:
        first, *others = self.need_all(name, asker)
        if others:
            raise UserError(f'{asker} "{name}", which matches several columns of {self.name}. Name one.')
        return first

    def text(self, column: int) -> str:
        """SQL for a column as the text that stands in the file. Cheap: tidy() its distinct values afterwards."""
        return formats.as_text(self.natives[column], self.types[column])

    def value(self, column: int) -> str:
        """SQL for a column as trimmed text, NULL where it is missing."""
        return tidy_sql(self.text(column), self.missing) if self.types[column] == "VARCHAR" else self.text(column)

    def is_tidy(self, column: int) -> bool:
        """Whether a large Parquet file's text() is its value(). The file is read in place, so each query would trim."""
        if self.path is None or self.types[column] != "VARCHAR" or self.path.stat().st_size < LARGE_PARQUET:
            return False
        if column not in self._tidy:
            query = f"SELECT 1 FROM {self.relation} WHERE {self.text(column)} IS DISTINCT FROM {self.value(column)}"
            with self.reading():
                self._tidy[column] = not self.con.execute(f"{query} LIMIT 1").fetchall()
        return self._tidy[column]

    def flaw(self, least_width: int | None = None) -> str:
        """SQL for a row's Flaw, or NULL. A line may stop after least_width values; the default is all of them."""
        if self.layout is None:
            return "NULL::SMALLINT"
        width = len(self.columns)
        cells = ", ".join(f"c{place}" for place in range(width + 2))
        last, mark = f"c{width - 1}", "\\x{" + f"{ord(self.layout.delimiter):x}" + "}"
        whole_lines = literal(rf"[^\n]*(\n([^\n{mark}]*{mark}){{{min(width - 1, 999)}}}[^\n{mark}]*)+\s*")
        first_names = " AND ".join(f"c{place} = {literal(name)}" for place, name in enumerate(self.columns[:2]))
        alone = "coalesce(c1, '') = ''" if least_width == 1 < width else "c1 = ''"
        line = f"concat({cells})"
        signs = [
            (Flaw.EMPTY, "c0 < '!'", f"trim({line}, {literal(_SPACE)}) = ''"),
            (Flaw.HEADER, first_names, ""),
            (Flaw.FOOTER, "c0 IN ('Total', 'TOTAL', 'Grand Total')", ""),
            (Flaw.FOOTER, alone, f"regexp_matches(c0, '^#|[a-z]{{2}}.* [^ ]') AND {line} = c0"),
            (Flaw.FOOTER, "c1 IS NULL", r"regexp_matches(c0, '^\([0-9]+ rows?( affected)?\)$|^```')"),
            (Flaw.OPEN_QUOTE, f"{last} IS NULL", f"contains({line}, chr(10))"),
            (Flaw.SHORT, f"c{(least_width or width) - 1} IS NULL", ""),
            (Flaw.LONG, f"c{width} IS NOT NULL", f"trim(concat(c{width}, c{width + 1})) <> ''"),
            (Flaw.OPEN_QUOTE, f"contains({last}, chr(10))", f"regexp_full_match({last}, {whole_lines})"),
        ]
        # With AND, DuckDB would now and then try the slow test first, on every row.
        cases = (
            f"WHEN {f'CASE WHEN {quick} THEN {slow} ELSE false END' if slow else quick} THEN {flaw}"
            for flaw, quick, slow in signs
        )
        return f"CASE {' '.join(cases)} END::UTINYINT"

    def least_width(self, repeated: Sequence[int]) -> int:
        """Lines of a wide file may stop at their last code, if nothing but code columns follows."""
        width = len(self.columns)
        while len(repeated) > 1 and width > 1 and width - 1 in repeated:
            width -= 1
        return width

    def load(self, name: str, columns: Mapping[str, str], least_width: int | None = None) -> str:
        """Make a temporary view of these SQL expressions, with _row (from 0) and _flaw, and give its query.

        Text is parsed only once.
        """
        selected = ", ".join(f"{sql} AS {quote(alias)}" for alias, sql in columns.items())
        selected += f", {self.flaw(least_width)} AS _flaw"
        query = f"SELECT {selected}, {self.row_number} AS _row FROM {self.relation}"
        with _unreadable(self.name):
            if self.layout is not None:
                if self.layout.has_stray_quote():
                    self.layout = replace(self.layout, quoting=False)
                    self.relation = self.layout.scan()
                table = quote(f"{name}_parsed")
                create = f"CREATE OR REPLACE TEMP TABLE {table} AS SELECT {selected} FROM "
                try:
                    self.con.execute(create + self.relation)
                except duckdb.Error as error:
                    if "parallel=false" not in str(error):  # DuckDB's advice for a line break inside quotes
                        raise
                    self.con.execute(create + self.layout.scan(parallel=False))
                query = f"SELECT *, rowid AS _row FROM {table}"
            self.con.execute(f"CREATE OR REPLACE TEMP VIEW {quote(name)} AS {query}")
            [(self.rows,)] = self.con.execute(f"SELECT count(*) FROM {quote(name)}").fetchall()
        if self.layout is not None:
            self.refuse_malformed(name, Flaw.OPEN_QUOTE)
        return query

    def lines(self, rows: Sequence[int]) -> list[int]:
        """The line of each _row, as an editor or a spreadsheet numbers it. Other formats count rows from 1."""
        return self.layout.lines(rows, self.rows) if self.layout and rows else [row + 1 for row in rows]

    def refuse_malformed(self, name: str, least: Flaw = Flaw.SHORT) -> None:
        """Raise an error for the first malformed line of a loaded view."""
        query = f"SELECT min(_row), arg_min(_flaw, _row), count(*) FROM {quote(name)} WHERE _flaw >= {least}"
        [(row, flaw, count)] = self.con.execute(query).fetchall()
        if count:
            more = f" {count - 1:,} more lines are malformed." if count > 1 else ""
            raise UserError(
                f"{self.name}, line {self.lines([row])[0]}: {FLAWS[flaw]}.{more} "
                "Correct or remove the line. A value that holds the separator needs double quotes around it."
            )

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Tell DuckDB's complaints about the file as a mistake of the user's."""
        with _unreadable(self.name):
            yield

    def refuse_damage(self) -> None:
        """Read every page of a Parquet file, to see whether it is the cause of an error."""
        if self.relation.startswith("read_parquet"):
            try:
                self.con.execute(f"SELECT max(hash(*COLUMNS(*))) FROM {self.relation}").fetchall()
            except duckdb.Error as error:
                raise _damaged(self.name, error) from None


def _damaged(name: str, error: Exception) -> UserError:
    return UserError(f"{name} is damaged or incomplete ({str(error).splitlines()[0]}). Copy it again.")


@contextmanager
def _unreadable(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, ZlibError) as error:
        if getattr(error, "errno", None) == 28:  # the disk is full
            raise
        raise UserError(f"{name} cannot be read: {getattr(error, 'strerror', None) or error}.") from None
    except duckdb.Error as error:
        text = str(error)
        if "Invalid unicode" in text:
            raise formats.wrong_encoding(name) from None
        if "line size" in text.lower():
            raise UserError(f"{name} has a line of over 2 MB. Look for a quote that is never closed.") from None
        if isinstance(error, duckdb.InvalidInputException) or "gzip" in text.lower() or "TProtocol" in text:
            raise _damaged(name, error) from None
        raise


class Reader:
    """Opens files on a connection. The copies that some formats need last until it is closed."""

    def __init__(self, con: duckdb.DuckDBPyConnection, scratch: Path | None = None) -> None:
        self.con = con
        self._scratch = scratch
        self._schemas: dict[tuple[object, ...], TableFile] = {}
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    def __enter__(self) -> "Reader":
        return self

    def __exit__(self, *_: object) -> None:
        if self._folder is not None:
            self._folder.cleanup()

    def _copy(self) -> Path:
        self._folder = self._folder or tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True)
        return Path(self._folder.name, f"{uuid.uuid4().hex}.csv")

    def open(
        self,
        path: Path,
        expected: Sequence[str] = (),
        *,
        name: str | None = None,
        delimiter: str | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        missing: Sequence[str] = MISSING,
    ) -> TableFile:
        """Open one file. The expected column names or patterns find the header below any title, and the sheet."""
        name, ending = name or path.name, path.suffix.lower()
        if not path.is_file():
            raise UserError(f"{path}: no such file.")
        if ending in (".zip", ".7z", ".bz2", ".xz", ".zst", ".rds", ".rdata", ".json"):
            raise UserError(f"{name}: {ending} files are not read. Unpack it, or export it as CSV or Parquet.")
        with _unreadable(name):
            if ending in paths.PARQUET:
                return self._parquet(path, name, missing)
            if ending in paths.STATISTICAL:
                relation, layout = f"file_{uuid.uuid4().hex}", None
                columns = statistical.copy_to_table(self.con, path, name, encoding, relation)
            else:
                if ending in paths.WORKBOOK:
                    layout = formats.workbook(path, name, expected, sheet, self._copy())
                else:
                    if encoding and encoding.lower() not in ("utf-8", "utf8", "utf-8-sig"):
                        path = formats.recode(path, name, encoding, self._copy())
                    layout = formats.delimited(path, name, expected, delimiter)
                relation, columns = layout.scan(), layout.names
        natives = [f"c{place}" for place in range(len(columns))]
        return TableFile(
            self.con, name, columns, ["VARCHAR"] * len(columns), natives, relation, "rowid", layout, missing
        )

    def table(self, relation: str, name: str, row_number: str = "rowid", missing: Sequence[str] = MISSING) -> TableFile:
        """Treat a table of the connection as a file. A view or data frame needs SQL that numbers its rows."""
        types = formats.describe(self.con, relation)
        natives = [quote(column) for column in types]
        return TableFile(self.con, name, [*types], [*types.values()], natives, relation, row_number, None, missing)

    def _parquet(self, path: Path, name: str, missing: Sequence[str]) -> TableFile:
        file = self.table(parquet_scan([path]), name, "file_row_number", missing)
        file.path = path
        zoned = [place for place, sql_type in enumerate(file.types) if sql_type in formats.ZONED]
        zones = formats.time_zones(path) if zoned else {}
        for place in zoned:
            zone = zones.get(file.columns[place], "UTC")
            file.natives[place], file.types[place] = formats.local_time(file.natives[place], zone), "TIMESTAMP"
            if zone not in ("UTC", "Etc/UTC", "GMT", "+00:00"):
                file.local.add(place)
        return file

    def parquet_part(self, path: Path, name: str, missing: Sequence[str]) -> TableFile:
        """One of many Parquet files. Only the first of each schema is described by DuckDB, and the rest share that."""
        import pyarrow.parquet

        try:
            about = pyarrow.parquet.read_metadata(path)
        except (OSError, pyarrow.ArrowException):
            return self.open(path, name=name, missing=missing)
        partitions = [part.partition("=")[0] for part in path.parent.parts if "=" in part]
        key = (about.schema.to_arrow_schema().remove_metadata(), "=" in path.parent.name, *partitions)
        if key not in self._schemas:
            self._schemas[key] = self.open(path, name=name, missing=missing)
        own = parquet_scan([path])
        return replace(self._schemas[key], name=name, path=path, relation=own, rows=about.num_rows, missing=missing)


def parquet_scan(files: Sequence[Path]) -> str:
    """A relation for files of one schema. Folders such as year=2019 give a column."""
    partitions = "hive_types_autocast = false" if "=" in files[0].parent.name else "hive_partitioning = false"
    return f"read_parquet([{', '.join(map(formats.duckdb_path, files))}], {partitions})"


def peek_header(path: Path, expected: Sequence[str] = (), encoding: str | None = None) -> list[str]:
    """The names of a file's columns. There are none where it is unreadable, or would have to be read whole."""
    ending = path.suffix.lower()
    try:
        if ending in paths.PARQUET:
            import pyarrow.parquet

            return pyarrow.parquet.read_schema(path).names
        if ending in paths.STATISTICAL:
            return statistical.column_names(path)
        return (
            []
            if ending in paths.WORKBOOK
            else formats.delimited(path, path.name, expected, None, encoding or "utf-8").names
        )
    except (UserError, OSError, EOFError, ValueError, ZlibError):
        return []


def read_rows(path: Path, expected: Sequence[str] = ()) -> list[dict[str, str | None]]:
    """A small table as tidy text. A column that matches an expected name is given under that name."""
    try:
        return _read_rows(path, expected)
    except formats.WrongEncoding:
        advice = 'Save it so ("CSV UTF-8" in Excel): the encoding in [source] is for the registry\'s files only.'
        raise UserError(f"{path.name} is not UTF-8 text. {advice}") from None


def _read_rows(path: Path, expected: Sequence[str]) -> list[dict[str, str | None]]:
    with duckdb.connect() as con, Reader(con) as reader:
        file = reader.open(path, expected)
        names = dict(enumerate(file.columns)) | {place: name for name in expected for place in file.match(name)[:1]}
        file.load("small", {f"v{place}": file.value(place) for place in names})
        file.refuse_malformed("small")
        rows = con.execute("SELECT * EXCLUDE (_row, _flaw) FROM small WHERE _flaw IS NULL ORDER BY _row").fetchall()
    return [dict(zip(names.values(), row, strict=True)) for row in rows]
