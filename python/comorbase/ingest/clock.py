"""Times in UTC. A day that was saved as its local midnight is then 22:00 or 23:00 of the day before."""

from collections.abc import Sequence

from comorbase.errors import UserError
from comorbase.ingest.staged import Staged
from comorbase.readers.files import TableFile
from comorbase.sqltext import literal

SAMPLED_ROWS = 1000
_ENOUGH = 20
"""With fewer values than this, only those late in the evening raise the question."""


def _has_time(file: TableFile, place: int) -> bool:
    return file.types[place].startswith(("TIMESTAMP", "VARCHAR")) and place not in file.local


def _stamp(file: TableFile, place: int) -> str:
    return f"CASE WHEN contains({file.text(place)}, ':') THEN try_cast({file.text(place)} AS TIMESTAMP) END"


def local_day(file: TableFile, place: int, zone: str | None) -> str:
    """SQL for a column as a date, where DuckDB can read it as one."""
    typed = file.types[place].startswith(("DATE", "TIMESTAMP"))
    day = f"try_cast({file.natives[place] if typed else file.text(place)} AS DATE)"
    if not zone or not _has_time(file, place):
        return day
    return f"coalesce(timezone({literal(zone)}, timezone('UTC', {_stamp(file, place)}))::DATE, {day})"


def question_zone(staged: Staged, file: TableFile, places: Sequence[int]) -> None:
    """Stop where a column's times are all one midnight of a zone east of Greenwich, in summer or in winter."""
    places = [place for place in places if _has_time(file, place)]
    if staged.section.time_zone or not places:
        return
    hours = ", ".join(f"epoch(({_stamp(file, place)})::TIME) / 3600" for place in places)
    with file.reading():
        rows = staged.ask(f"SELECT {hours} FROM {file.head()} LIMIT {SAMPLED_ROWS}")
    for number, place in enumerate(places):
        times = [row[number] for row in rows if row[number] is not None]
        distinct = sorted(set(times))
        if not distinct or distinct == [12] or distinct[0] % 0.5 or distinct[1:] not in ([], [distinct[0] + 1]):
            continue
        if distinct[0] >= (11 if len(times) >= _ENOUGH else 21):
            shown = " or ".join(f"{int(hour)}:{int(hour % 1 * 60):02}" for hour in distinct)
            raise UserError(
                f'{file.name}, column "{file.columns[place]}" has times that are all {shown}. That is what a local '
                "midnight looks like in UTC, and each day would be read as the one before. Give the registry's zone in "
                '[source], as in time_zone = "Europe/Copenhagen", or "UTC" if the days are right as written.'
            )
