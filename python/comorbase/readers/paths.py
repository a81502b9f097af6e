"""Which files a path stands for."""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

TEXT = (".csv", ".tsv", ".txt", ".tab", ".psv", ".asc", ".dat")
PARQUET = (".parquet", ".pq")
WORKBOOK = (".xlsx", ".xlsm", ".xls", ".ods")
STATISTICAL = (".sas7bdat", ".dta", ".sav")
ENDINGS = (*TEXT, *(f"{ending}.gz" for ending in TEXT), *PARQUET, *WORKBOOK, *STATISTICAL)
_NOT_TABLES = re.compile(r"(readme|licen[sc]e|sha\d+sums|md5sums)\b", re.IGNORECASE)


def table_name(path: Path) -> str | None:
    """The name of a data file without its ending, in lower case. None for any other file."""
    name = path.name.lower()
    return next((name.removesuffix(ending) for ending in ENDINGS if name.endswith(ending)), None)


def is_hidden(path: Path) -> bool:
    """Whether a system or a program left this beside the data: .DS_Store, _SUCCESS, Excel's ~$ lock."""
    return path.name.startswith((".", "_", "~$"))


def natural(path: Path) -> list[tuple[int, str]]:
    """A sort key that puts delivery_2 before delivery_10."""
    parts = re.findall(r"[0-9]+|[^0-9]", path.as_posix().lower())
    return [(int(part), "") if part.isascii() and part.isdigit() else (-1, part) for part in parts]


def encoding_of(name: str, encodings: Mapping[str, str], of_text: str | None) -> str | None:
    """The encoding given for a file's name, for the first pattern that fits its path's end, or for all text files."""
    fitting = (encodings[key] for key in encodings if key.strip("./") and PurePosixPath(name).match(key))
    return encodings.get(name) or next(fitting, None) or (None if name.lower().endswith(STATISTICAL) else of_text)


def walk(folder: Path) -> Iterator[Path]:
    """Every data file and folder below a folder."""
    for parent, folders, files in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not is_hidden(Path(name))]
        yield from (Path(parent, name) for name in folders)
        yield from (path for name in files if _is_data(path := Path(parent, name)))


def _is_data(path: Path) -> bool:
    return table_name(path) is not None and not is_hidden(path) and not _NOT_TABLES.match(path.name)


def deliveries(path: Path) -> list[list[Path]]:
    """The files of a path, grouped and in order of name.

    Each match of a pattern, or each entry of a folder, is a group: one file, or a folder of parts.
    """
    if path.is_file():
        return [[path]]
    if path.is_dir():
        entries = [entry for entry in path.iterdir() if entry.is_dir() or _is_data(entry)]
    else:
        base = next((parent for parent in path.parents if parent.is_dir()), Path())
        entries = [base / match for match in glob.glob(str(path.relative_to(base)), root_dir=base, recursive=True)]
        entries = [entry for entry in entries if entry.is_dir() or _is_data(entry) or "*" not in (path.suffix or "*")]
    groups = [
        sorted(filter(Path.is_file, walk(entry)), key=natural) if entry.is_dir() else [entry]
        for entry in sorted(entries, key=natural)
        if not is_hidden(entry)
    ]
    seen: set[Path] = set()
    for group in groups:
        group[:] = [file for file in group if file not in seen]
        seen.update(group)
    return [group for group in groups if group]


def files_of(path: Path) -> list[Path]:
    """Every file of a file name, a folder or a pattern, in order of name."""
    return [file for group in deliveries(path) for file in group]
