"""The user's files or data frame as one view, score_rows: id, declared system, age and one cell of codes per row."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from comorbase.errors import UserError
from comorbase.ingest.marks import holds_marks, marked_codes
from comorbase.readers.files import Reader, TableFile
from comorbase.readers.headers import is_pattern, matching
from comorbase.readers.paths import files_of

_INTEGERS = {f"{sign}{size}" for sign in ("", "U") for size in ("TINYINT", "SMALLINT", "INTEGER", "BIGINT")}


@dataclass(frozen=True)
class Columns:
    """The names that the user gave."""

    id: str
    codes: list[str]
    system: str | None
    age: str | None
    certainty: str | None = None
    """The marks of the diagnoses that count."""
    check_codes: bool = True
    sex: str | None = None
    stay: str | None = None
    order: str | None = None
    primary: str | None = None
    """The code column of the primary diagnosis, or a column that marks its rows."""
    poa: Sequence[str] = ()

    @property
    def others(self) -> dict[str, tuple[str, str]]:
        """The columns beside the id and the codes, by their name in score_rows: the option, and the name given."""
        asked = {
            "declared": ("--system-column", self.system),
            "age": ("--age", self.age),
            "sex": ("--sex", self.sex),
            "stay": ("--stay", self.stay),
            "moment": ("--order", self.order),
        }
        return {alias: (option, name) for alias, (option, name) in asked.items() if name}

    @property
    def keys(self) -> list[str]:
        """The columns of score_rows that decide a row's conditions."""
        given = {"declared": self.system, "role": self.primary, "poa": self.poa, "cell": True}
        return [key for key in given if given[key]]

    @property
    def names(self) -> list[str]:
        others = (name for _, name in self.others.values())
        return [name for name in (self.id, *self.codes, *others, self.primary, *self.poa) if name]


@dataclass(frozen=True)
class Source:
    name: str
    files: list[TableFile]
    """File n is loaded as the view part_n."""
    id_column: str
    integer_ids: bool
    code_columns: list[str]
    columns: Columns

    def reading(self) -> AbstractContextManager[None]:
        """Parquet is read only when it is queried, so its faults show late."""
        return replace(self.files[0], name=self.name).reading()

    @property
    def matched(self) -> bool:
        """Whether the code columns are worth printing."""
        return len(self.code_columns) > 1 or any(map(is_pattern, self.columns.codes))

    def first(self, condition: str) -> str:
        """The file and line of the first row that meets a condition."""
        for number, file in enumerate(self.files):
            query = f"SELECT min(_row) FROM part_{number} WHERE _flaw IS NULL AND ({condition})"
            [(row,)] = file.con.execute(query).fetchall()
            if row is not None:
                return f"{file.name}, {'line' if file.layout else 'row'} {file.lines([row])[0]}"
        return self.name


def _frame(reader: Reader, data: Any, columns: Columns) -> TableFile:
    import pyarrow as pa

    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        named = [level for level in data.index.names if level is not None and level not in data.columns]
        data = data.reset_index(named) if named else data
        names = list(map(str, data.columns))
        used = {place for name in columns.names for place in matching(name, names)}
        used |= {place for place, name in enumerate(names) if holds_marks(name)}
        # A column of objects may mix numbers and text. Columns that are not asked for keep only their names.
        series = [data.iloc[:, place] if place in used else None for place in range(len(names))]
        arrays = [
            pa.nulls(len(data)) if each is None else pa.array(each.astype("string") if each.dtype == object else each)
            for each in series
        ]
        data = pa.table(arrays, names=names)
    try:
        table = pa.table(data)
    except (TypeError, ValueError):
        raise UserError(f"score needs a path, a DataFrame or an Arrow table, not {type(data).__name__}.") from None
    if not table.num_columns:
        raise UserError("The data frame has no columns.")
    reader.con.register("score_frame", table)
    file = reader.table("score_frame", "the data frame", "row_number() OVER () - 1")
    # DuckDB renames the second of two equal names, which would hide it.
    return replace(file, columns=table.column_names)


def _files(reader: Reader, data: Any, columns: Columns, options: Mapping[str, Any]) -> list[TableFile]:
    if not isinstance(data, str | os.PathLike):
        return [_frame(reader, data, columns)]
    paths = files_of(Path(data).expanduser())
    if not paths:
        raise UserError(f"{data}: no such file, and no data file matches it.")
    return [reader.open(path, columns.names, **options) for path in paths]


def _screens(file: TableFile, columns: Columns, codes: list[int]) -> dict[str, str]:
    """SQL for the role of each code column, and for whether its diagnosis was present on admission."""
    screens = {}
    if columns.primary:
        primary = file.need(columns.primary, "--primary asks for")
        if (primary in codes) != (len(codes) > 1):
            raise UserError(
                f'--primary "{columns.primary}" must be one of several code columns or, beside a single one, a column '
                "that marks the primary rows."
            )
        marks = f"coalesce({file.text(primary)}, '')"
        for number, place in enumerate(codes):
            screens[f"role_{number}"] = f"'{int(place == primary)}'" if primary in codes else marks
    if columns.poa:
        places = sorted({place for name in columns.poa for place in file.need_all(name, "--poa asks for")})
        if len(places) != len(codes):
            raise UserError(
                f"{file.name}: --code names {len(codes)} columns and --poa {len(places)}. Give one for each."
            )
        screens |= {f"poa_{number}": f"coalesce({file.text(place)}, '')" for number, place in enumerate(places)}
    return screens


def _load(file: TableFile, view: str, columns: Columns, integer_ids: bool) -> list[int]:
    """Load one file, with its code columns as cell_0, cell_1 and so on. Gives their places."""
    id_place = file.need(columns.id, "--id asks for")
    others = {alias: file.need(name, f"{option} asks for") for alias, (option, name) in columns.others.items()}
    asked = {place for name in columns.codes for place in file.need_all(name, "--code asks for")}
    codes = sorted(asked - {id_place, *others.values()})
    if not codes:
        raise UserError(f"--code names no column of {file.name} that another option has not taken.")
    selected = {"id": file.natives[id_place] if integer_ids else file.text(id_place)}
    selected |= {alias: f"coalesce({file.text(place)}, '')" for alias, place in others.items()}
    cells = marked_codes(file, codes, columns.certainty) or map(file.text, codes)
    selected |= {f"cell_{number}": cell for number, cell in enumerate(cells)}
    selected |= _screens(file, columns, codes)
    file.load(view, selected, file.least_width(codes))
    if file.layout:
        file.refuse_malformed(view)
    return codes


def load(reader: Reader, data: Any, columns: Columns, options: Mapping[str, Any]) -> Source:
    if not columns.codes:
        raise UserError("--code needs at least one column.")
    files = _files(reader, data, columns, options)
    id_places = [file.need(columns.id, "--id asks for") for file in files]
    integer_ids = all(file.types[place] in _INTEGERS for file, place in zip(files, id_places, strict=True))
    code_columns: list[str] = []
    parts, long_parts = [], []
    for number, file in enumerate(files):
        codes = _load(file, f"part_{number}", columns, integer_ids)
        code_columns += [file.columns[place] for place in codes]
        selected = ["id", *columns.others]
        for key in (key for key in columns.keys if key not in columns.others):
            cells = ", ".join(f"{key}_{place}" for place in range(len(codes)))
            selected.append(f"{cells if len(codes) == 1 else f'unnest([{cells}])'} AS {key}")
        parts.append(f"SELECT id FROM part_{number} WHERE _flaw IS NULL")
        long_parts.append(f"SELECT {', '.join(selected)} FROM part_{number} WHERE _flaw IS NULL")
    reader.con.execute(f"CREATE TEMP VIEW score_ids AS {' UNION ALL '.join(parts)}")
    reader.con.execute(f"CREATE TEMP VIEW score_rows AS {' UNION ALL '.join(long_parts)}")
    name = files[0].name if len(files) == 1 else str(data)
    return Source(name, files, files[0].columns[id_places[0]], integer_ids, [*dict.fromkeys(code_columns)], columns)
