"""A query's rows as CSV on stdout, or as a CSV or Parquet file."""

import codecs
import os
import shutil
import sys
import tempfile
from pathlib import Path

import duckdb

from comorbase.errors import UserError
from comorbase.sqltext import quote, spreadsheet_text

SUFFIXES = (".csv", ".parquet")


def check_output(path: Path | None) -> None:
    """Refuse a path that cannot take the result, before the work is done."""
    if path is not None and path.suffix.lower() not in SUFFIXES:
        raise UserError(f"{path}: name the output .csv or .parquet.")
    if path is not None and not path.absolute().parent.is_dir():
        raise UserError(f"{path}: the folder {path.parent} does not exist. Create it, or choose another.")


def write_result(con: duckdb.DuckDBPyConnection, query: str | duckdb.DuckDBPyRelation, path: Path | None) -> None:
    """A file appears whole or not at all. It is readable by its owner only, unless it replaces one that was not."""
    check_output(path)
    rows = con.sql(query) if isinstance(query, str) else query
    try:
        with tempfile.TemporaryDirectory(prefix=".comorbase-", dir=path.absolute().parent if path else None) as folder:
            draft = Path(folder, "result")
            if path and path.suffix.lower() == ".parquet":
                rows.write_parquet(str(draft))
            else:
                _as_text(rows).write_csv(str(draft), header=True)
            if path is None:
                sys.stdout.flush()
                with draft.open("rb") as file:
                    shutil.copyfileobj(file, sys.stdout.buffer)
                sys.stdout.buffer.flush()
            else:
                if path.suffix.lower() == ".csv":
                    draft = _marked(draft)
                draft.chmod(path.stat().st_mode if path.exists() else 0o600)
                os.replace(draft, path)
    except (PermissionError, IsADirectoryError) as error:
        raise UserError(f"{path} cannot be written: {error.strerror}. Close it, or choose another path.") from None


def _marked(csv: Path) -> Path:
    """Excel reads a file as UTF-8 only after a byte order mark. One of plain ASCII needs none, and stays as it is."""
    with csv.open("rb") as file:
        if all(block.isascii() for block in iter(lambda: file.read(1 << 20), b"")):
            return csv
        file.seek(0)
        with (marked := csv.with_name("marked")).open("wb") as copy:
            copy.write(codecs.BOM_UTF8)
            shutil.copyfileobj(file, copy)
    return marked


def _as_text(rows: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    columns = [
        f"{spreadsheet_text(f'#{place}') if str(kind) == 'VARCHAR' else f'#{place}'} AS {quote(name)}"
        for place, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True), start=1)
    ]
    return rows.project(", ".join(columns))
