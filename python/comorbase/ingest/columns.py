"""Which of a file's columns each standard column is read from."""

import re

from comorbase.errors import UserError, did_you_mean
from comorbase.ingest.names import goes_by, says_date
from comorbase.ingest.staged import Staged
from comorbase.readers.files import TableFile
from comorbase.study.tables import IDS, LINE, PER_CODE, REQUIRED, TABLES

Found = dict[str, list[int]]
"""The places of each standard column. A constant has none, and neither has a stay that is known by its line."""

_ENDS = ("death_date", "end_date", "observed_to")
_QUESTIONED = (*_ENDS, "sex", "birth_date", "observed_from", "role", "unit", "present_on_admission", "days_supply")


def _asked(staged: Staged, column: str) -> list[str]:
    given = staged.section.columns.get(column, column)
    return [name for name in ([given] if isinstance(given, str) else given) if name not in ("", LINE)]


def expected(staged: Staged) -> list[str]:
    """The names by which a header is found."""
    unstated = (column for column in TABLES[staged.table] if column not in staged.section.constants)
    return [name for column in unstated for name in _asked(staged, column)]


def find_columns(staged: Staged, file: TableFile) -> Found:
    section, heading = staged.section, f"{staged.intake.ctx.study.path.name}: [source.{staged.table}]"
    found: Found = {column: [] for column in (*section.constants, *["stay_id"] * section.by_line)}
    for column in section.columns:
        asker = f"{heading} maps {column} to"
        for name in _asked(staged, column):
            several = column in PER_CODE and "code" in TABLES[staged.table]
            places = file.need_all(name, asker) if several else [file.need(name, asker)]
            found[column] = list(dict.fromkeys([*found.get(column, []), *places]))
    taken = {place for column, places in found.items() if column not in IDS.values() for place in places}
    taken |= {places[0] for places in found.values() if len(places) == 1}
    needed = {column for group in REQUIRED[staged.table] for column in group if len(group) == 1}
    for column in TABLES[staged.table]:
        places = [] if column in section.columns or column in found else file.match(column)
        if places and (places[0] not in taken or column in needed or column in IDS.values()):
            found[column] = places
    _need_required(staged, file, found)
    if not (section.query or staged.intake.source.preset):
        _question_lookalikes(staged, file, found)
    if section.primary is not None:
        if staged.table != "diagnoses" or "role" in found:
            raise UserError(f"{heading} sets primary, which is for diagnoses that have no role column. Remove it.")
        first = file.need(section.primary, f"{heading} primary is")
        found["code"] = list(dict.fromkeys([first, *found["code"]]))
    for column in PER_CODE[1:]:
        if "code" in found and len(found.get(column, [])) > (column == "date"):  # one date may serve a whole line
            found[column] = _partners(file, found["code"], found[column], f"{heading} {column}")
    return found


def _need_required(staged: Staged, file: TableFile, found: Found) -> None:
    others = {
        "stay_id": f' If each line is a stay, write stay_id = "{LINE}".',
        "direction": ' If all rows go one way, write constants = { direction = "out" } or "in".',
    }
    for group in REQUIRED[staged.table]:
        if not found.keys() & set(group):
            raise UserError(
                f"{file.name} has no column {' or '.join(group)}, which {staged.table} need.\n"
                f"Its columns: {', '.join(filter(None, file.columns))}.{did_you_mean(group[0], file.columns)}\n"
                f'Name it in [source.{staged.table}]: columns = {{ {group[0]} = "..." }}.{others.get(group[0], "")}'
            )


def _partners(file: TableFile, codes: list[int], others: list[int], asker: str) -> list[int]:
    """The partner of each code column: the one that ends in the same number, or else the one in the same order."""
    if len(codes) != len(others):
        raise UserError(
            f"{asker} names {len(others)} columns of {file.name}, and code names {len(codes)}. "
            "Give each code column one, or read the code columns that have none as a second layout."
        )
    numbers = {place: re.sub(r"^.*?0*(\d*)$", r"\1", file.columns[place]) for place in (*codes, *others)}
    by_number = {numbers[place]: place for place in others}
    if sorted(by_number) == sorted(numbers[place] for place in codes):
        return [by_number[numbers[place]] for place in codes]
    return [sorted(others)[sorted(codes).index(place)] for place in codes]


def _question_lookalikes(staged: Staged, file: TableFile, found: Found) -> None:
    """An optional column under another name would go unread. If it is one that ends something, results are wrong."""
    section, used = staged.section, {place for places in found.values() for place in places}
    used |= {place for name in section.keep or [] for place in file.match(name)}
    for column in _QUESTIONED:
        if column not in TABLES[staged.table] or column in found or column in section.columns:
            continue
        if names := [name for place, name in enumerate(file.columns) if place not in used and goes_by(column, name)]:
            name = names[0] if len(names) == 1 or column not in PER_CODE else re.sub(r"\d+$", "[0-9]*", names[-1])
            message = (
                f'{staged.label} has no {column} column, but has "{name}". In [source.{staged.table}], write '
                f'columns = {{ {column} = "{name}" }} to use it, or {{ {column} = "" }} if it is something else.'
            )
            is_end = column in _ENDS and any(map(says_date, names))
            if is_end and staged.intake.source.calendar in ("shared", "shifted"):
                raise UserError(message)
            staged.intake.ctx.note(staged.table, message)
