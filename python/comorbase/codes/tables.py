"""The small tables that users give: code lists, indices, titles and the crosswalk."""

import gzip
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from comorbase.codes.systems import system_named, well_formed
from comorbase.errors import UserError, did_you_mean

Row = dict[str, str | None]

_BETWEEN_ENTRIES = re.compile(r"\s*[,;|\n]\s*|(?<=[0-9A-Za-z*])\s+(?=!?[A-Za-z]{0,2}[0-9])")


def _rows(path: Path, needed: Sequence[str], optional: Sequence[str], asker: str) -> list[tuple[str, Row]]:
    """Each row that is not empty, with its place for messages."""
    from comorbase.readers.files import read_rows

    if not path.is_file():
        raise UserError(f"{asker} names {path}, but there is no such file.")
    rows = read_rows(path, [*needed, *optional])
    if not rows:
        raise UserError(f"{asker} names {path.name}, which has no rows under its header ({', '.join(needed)}).")
    for name in needed:
        if name not in rows[0]:
            raise UserError(
                f'{asker} needs a column "{name}" in {path.name}, named in its header.\n'
                f"Its columns: {', '.join(rows[0])}.{did_you_mean(name, rows[0])}"
            )
    return [(f"{path.name}, row {number}", row) for number, row in enumerate(rows, 1) if any(row.values())]


def read_table(path: Path, columns: Sequence[str], asker: str) -> list[tuple[str, Row]]:
    """Any other small table with these columns: each row with its place."""
    return _rows(path, columns, [], asker)


def _system(row: Row, place: str, others: Sequence[str] = ()) -> str | None:
    text = row.get("system")
    if text is None:
        return None
    if system := system_named(text):
        return system.removesuffix("-dk")
    if text.lower() in others:
        return text.lower()
    raise UserError(f'{place}: "{text}" is not a code system. Write one of: {", ".join(("icd9", "icd10", *others))}.')


def split_entries(cell: str | None) -> list[str]:
    return [entry for entry in _BETWEEN_ENTRIES.split(re.sub(r"(?i)\s+to\s+", "-", cell or "")) if entry]


def read_list(path: Path, column: str | None, where: str) -> Iterator[tuple[str, str, str | None]]:
    """Each entry of a code list with its place and its system, if the file gives one."""
    name = column or "code"
    for place, row in _rows(path, [name], ["system"], where):
        system = _system(row, place, ("atc", "procedure"))
        yield from ((entry, f"{where}: {place}", system) for entry in split_entries(row[name]))


def read_index_rows(path: Path) -> Iterator[tuple[str, Row, str | None, list[str]]]:
    """Each row of an index's file with its place, its system and its entries."""
    for place, row in _rows(path, ["condition", "code", "weight"], ["system", "superseded_by", "title"], "An index"):
        yield place, row, _system(row, place), split_entries(row["code"])


def read_titles(path: Path) -> dict[tuple[str, str], str]:
    """Titles by system and code. With no system column, a title holds in each system where its code is well formed."""
    titles = {}
    for place, row in _rows(path, ["code", "title"], ["system"], "[source] titles"):
        given = _system(row, place)
        for system in [given] if given else ["icd9", "icd10"]:
            code = well_formed((row["code"] or "").upper().rstrip("†*+!"), "icd10-dk" if system == "icd10" else system)
            if code and row["title"]:
                titles[system, code] = row["title"]
    if not titles:
        raise UserError(f"[source] titles names {path.name}, which has no ICD code with a title.")
    return titles


def read_lines(path: Path, asker: str) -> list[str]:
    """The lines of a plain or gzipped text file of codes."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            return file.read().splitlines()
    except (OSError, EOFError, UnicodeDecodeError) as error:
        raise UserError(f"{asker} names {path}, which cannot be read as text: {error}.") from None
