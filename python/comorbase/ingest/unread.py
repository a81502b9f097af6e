"""Stop where the source folder has a file that no table reads, and that seems to hold contacts, deaths or moves.

Without such a file the warehouse looks whole, but diagnoses are missing and the dead are followed for ever.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from comorbase.errors import UserError
from comorbase.ingest.locate import Locator, Origin
from comorbase.ingest.names import FILES, NAMES, goes_by, says_date
from comorbase.readers import paths
from comorbase.readers.files import peek_header
from comorbase.readers.headers import fold

MOST_OPENED = 200
_HOLDS = {"diagnoses": "diagnoses", "stays": "contacts", "deaths": "deaths", "migrations": "migrations"}


def table_by_look(name: str, columns: Sequence[str], ids: Sequence[str] = ()) -> str | None:
    """Diagnoses, stays, deaths or migrations, if a file of this name and header seems to hold them.

    ids are further names of id columns. With no columns, the name alone decides.
    """

    def has(*meanings: str) -> bool:
        return any(goes_by(meaning, column) for meaning in meanings for column in columns)

    def named(table: str) -> bool:
        return bool(re.search(FILES[table], name.lower()))

    if columns and not (has("person_id", "stay_id", "any_id") or set(map(fold, ids)) & set(map(fold, columns))):
        return None
    if named("deaths") or any(goes_by("death_date", column) and says_date(column) for column in columns):
        return "deaths"
    if named("migrations") or has("migration"):
        return "migrations"
    if named("procedures") or named("labs") or named("drugs"):
        return None
    if has("diagnosis") or (named("diagnoses") and (not columns or "code" in map(fold, columns))):
        return "diagnoses"
    admitted = any(re.fullmatch(NAMES["start_date"][0], fold(column)) and says_date(column) for column in columns)
    return "stays" if admitted or (named("stays") and (not columns or has("start_date"))) else None


def _family(file: Path) -> str:
    """Files that differ only in their numbers are alike."""
    return re.sub(r"\d+", "0", file.as_posix())


def refuse_unread(locator: Locator, origins: Mapping[str, Sequence[Origin]]) -> None:
    source = locator.source
    if not (unread := locator.unread(origins)):
        return
    families: dict[str, list[Path]] = {}
    for file in unread:
        families.setdefault(_family(file), []).append(file)
    sections = [origin.section for layouts in origins.values() for origin in layouts]
    mapped = [section.columns.get(key) for section in sections for key in ("person_id", "stay_id")]
    ids = [name for name in mapped if name and isinstance(name, str)]

    def header(file: Path) -> list[str]:
        return peek_header(file, ids, locator.encoding(file))

    # A file with the header of one that is read is a part of its table that the path misses.
    own = [(table, each.files[0]) for table in _HOLDS for each in origins.get(table, []) if each.deliveries]
    like = {tuple(map(fold, columns)): table for table, file in reversed(own) if (columns := header(file))}
    found: dict[str, list[Path]] = {}
    for number, files in enumerate(families.values()):
        columns = header(files[0]) if number < MOST_OPENED else []
        name = paths.table_name(files[0]) or ""
        table = like.get(tuple(map(fold, columns))) or table_by_look(name, columns, ids)
        left_out = table and (source.table(table).ignore or (table == "deaths" and source.table("persons").ignore))
        if table and not left_out:
            found.setdefault(table, []).extend(files)
    if not found:
        return
    names = {table: [locator.name(file) for file in files] for table, files in found.items()}
    lines = [
        f"  {', '.join(files[:3])}{f' and {len(files) - 3} more' * (len(files) > 3)}: "
        f"looks like {_HOLDS[table]}, for [source.{table}]"
        for table, files in names.items()
    ]
    table, (first, *_) = next(iter(names.items()))
    read = {_family(file) for layouts in origins.values() for origin in layouts for file in origin.files}
    if _family(found[table][0]) in read:
        pattern = re.sub(r"\d+([-_]\d+)*", "*", first)
        advice = (
            f'If they are a further delivery, write path = "{pattern}" in [source.{table}], and likewise for each '
            'other table. If later deliveries correct earlier ones, add deliveries = "replace" under [source]. '
        )
    else:
        advice = (
            f'To read one, write path = "{first}" in [source.{table}], or in a further [[source.{table}]] if the '
            "table has other files too. "
        )
    raise UserError(
        f"{locator.study.path.name}: nothing reads these files, and results would be wrong without them.\n"
        + "\n".join(lines)
        + f'\n{advice}To leave one out, write ignore = ["{first}"] in [source].'
    )
