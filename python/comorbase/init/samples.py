"""Look at the first rows of each of the user's tables."""

import glob
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import duckdb

from comorbase.errors import UserError
from comorbase.readers import paths
from comorbase.readers.files import Reader
from comorbase.readers.formats import WrongEncoding
from comorbase.readers.headers import fold
from comorbase.study.tables import TABLES

SAMPLE_ROWS = 5000
MAX_TABLES = 200
_HEADER_HINTS = ["*id", "*code*", "*date*", "*diag*", "*icd*", "dx*", "sex"]


@dataclass
class Encodings:
    """What --encoding says: that of all text files, and those of single files below the folder."""

    folder: Path
    usual: str | None
    named: dict[str, str]


@dataclass
class Sample:
    """A table: one file or sheet, or the files of a folder or a pattern."""

    path: str
    """Below the source folder."""
    sheet: str | None = None
    files: int = 1
    cells: dict[str, list[str | None]] = field(default_factory=dict)
    """The values of each column in the first rows."""
    problem: str | None = None
    """Why it could not be read."""
    undecoded: str | None = None
    """The file, if the problem is its encoding."""

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """The cells without the missing ones."""
        return {name: [cell for cell in cells if cell is not None] for name, cells in self.cells.items()}

    def rows(self, *names: str) -> list[tuple[str | None, ...]]:
        """The rows that have a value in each of these columns."""
        return [row for row in zip(*(self.cells[name] for name in names), strict=True) if None not in row]

    @property
    def name(self) -> str:
        return words((self.sheet or paths.table_name(Path(self.path)) or Path(self.path).name).replace("[0-9]*", ""))

    def __str__(self) -> str:
        return f"{self.path}, sheet {self.sheet}" if self.sheet else self.path


def words(name: str) -> str:
    """A name in lower case, with _ between its words."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()).strip("_")


def first_rows(file: Path, encodings: Encodings, sheet: str | None = None) -> dict[str, list[str | None]]:
    """Each named column's values in the first rows."""
    with duckdb.connect() as con, Reader(con) as reader:
        encoding = paths.encoding_of(_below(encodings.folder, file), encodings.named, encodings.usual)
        table = reader.open(file, _HEADER_HINTS, sheet=sheet, encoding=encoding)
        places = [place for place, name in enumerate(table.columns) if name]
        if not places:
            return {}
        values = ", ".join(table.value(place) for place in places)
        relation = table.layout.scan(parallel=False) if table.layout else table.relation
        with table.reading():
            query = f"SELECT {values} FROM {relation} WHERE ({table.flaw(1)}) IS NULL LIMIT {SAMPLE_ROWS}"
            rows = con.execute(query).fetchall()
    return {table.columns[place]: [row[at] for row in rows] for at, place in enumerate(places)}


def survey(source: Path, encodings: Encodings) -> list[Sample]:
    """Every table of a folder, or of one file."""
    folder = source if source.is_dir() else source.parent
    groups = _groups(folder) if source.is_dir() else {source.name: [source]}
    if len(groups) > MAX_TABLES:
        raise UserError(f"{source} holds {len(groups):,} tables, and init looks at {MAX_TABLES}. Give a folder in it.")
    samples = []
    for path, files in groups.items():
        found = _samples(path, files, encodings)
        # Files whose names differ only in a number may still be different tables, as in table1 and table2.
        if "*" in path and _headers(found) != _headers(_samples(path, files[:1], encodings)):
            found = [sample for file in files for sample in _samples(_below(folder, file), [file], encodings)]
        samples += found
    return samples


def _headers(samples: list[Sample]) -> list[set[str]]:
    """Enough of the headers to tell tables apart. The width of a wide file may change from year to year."""
    return [{re.sub(r"\d+$", "", fold(name)) for name in sample.columns} for sample in samples]


def _samples(path: str, files: list[Path], encodings: Encodings) -> list[Sample]:
    samples = []
    for sheet in _sheets(files[-1]):
        try:
            samples.append(Sample(path, sheet, len(files), first_rows(files[-1], encodings, sheet)))
        except UserError as error:
            undecoded = _below(encodings.folder, files[-1]) if isinstance(error, WrongEncoding) else None
            samples.append(Sample(path, sheet, len(files), problem=str(error), undecoded=undecoded))
    return samples


def _sheets(file: Path) -> list[str | None]:
    """The sheets of a workbook that has several."""
    if file.suffix.lower() not in paths.WORKBOOK:
        return [None]
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        names: list[str | None] = [*CalamineWorkbook.from_path(file).sheet_names]
    except (CalamineError, OSError):
        return [None]  # the reader says what is wrong
    return names if len(names) > 1 else [None]


def _below(folder: Path, path: Path) -> str:
    return path.relative_to(folder).as_posix()


def _groups(folder: Path) -> dict[str, list[Path]]:
    """The files of each table, by the path or pattern that stands for them."""
    groups: dict[str, list[Path]] = defaultdict(list)
    for file in sorted(filter(Path.is_file, paths.walk(folder)), key=paths.natural):
        home = file.parent
        while home != folder and "=" in home.name:  # a partition, such as year=2019
            home = home.parent
        if home != folder and (home.name.lower() in TABLES or home != file.parent or file.name.startswith("part-")):
            groups[_below(folder, home)].append(file)
        else:
            stem = len(_below(folder, file)) - len(file.name) + len(paths.table_name(file) or "")
            name, ending = _below(folder, file)[:stem], _below(folder, file)[stem:]
            groups[re.sub(r"\d+(?:[-_]\d+)*", "[0-9]*", glob.escape(name)) + ending].append(file)

    tables = {}
    for path, files in groups.items():
        exact = "*" not in path or (len(files) > 1 and paths.files_of(folder / path) == files)
        if exact and (len(files) > 1 or (folder / path).is_dir()):
            tables[path] = files
        else:
            tables.update({_below(folder, file): [file] for file in files})
    return tables
