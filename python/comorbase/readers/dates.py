"""Read dates that are not written as 2019-12-31. A column is judged as a whole, and never guessed at."""

import calendar
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta

from comorbase.errors import UserError

EARLIEST = date(1800, 1, 1)
OPEN_END = date(2900, 1, 1)
"""From this day on, a date means that something has not ended: 9999-12-31, 4712-12-31, 2999-01-01."""

TIME_OF_DAY = r"(\d)[ T:,]+\d{1,2}[:.]\d\d.*$"
NO_DATE = r"0[0./ :-]{6,}0"
"""What SAP and MySQL write for an empty date: 00.00.0000, 00000000, 0000-00-00."""
PLACEHOLDERS = (date(1800, 1, 1), date(1801, 1, 1), date(1899, 12, 30), date(1899, 12, 31), date(1900, 1, 1))
"""What stands for no date in English hospital episodes, Excel and SQL Server."""
_EARLY_PLACEHOLDER = re.compile(r"0001-?01-?01|1753-?01-?01|1582-?10-?1[45]|01[./-]01[./-](0001|1753)")
_YEAR, _MONTH = r"(?P<year>(?:18|19|20|21)\d\d)", r"(?P<month>0\d|1[0-2])"
_PARTIAL = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}{_MONTH}00(\.0)?",
        rf"{_YEAR}[./-]{_MONTH}([./-]00)?",
        rf"(00[./-])?{_MONTH}[./-]{_YEAR}",
        rf"{_YEAR}(?P<month>)(\.0)?",
    )
]
_SIX_DIGITS = [re.compile(rf"{_YEAR}{_MONTH}(\.0)?"), re.compile(rf"{_MONTH}{_YEAR}")]
_EPOCHS = {"excel": date(1899, 12, 30), "sas": date(1960, 1, 1)}
_MONTHS = {
    name: number
    for number, names in enumerate(
        [
            "jan",
            "feb",
            "mar mär mrt",
            "apr",
            "may maj mai mei",
            "jun",
            "jul",
            "aug",
            "sep",
            "oct okt",
            "nov",
            "dec dez des",
        ],
        1,
    )
    for name in names.split()
}
_COMPACT = re.compile(r"(\d{8})(?:\.0|T?\d{4}(?:\d\d)?)?")
_DAY_NUMBER = re.compile(r"-?\d{1,7}([.,]\d+)?")


def _day(year: int, month: int, day: int) -> date | None:
    with suppress(ValueError, OverflowError):
        return date(year, month, day) if year >= EARLIEST.year else None
    return None


def _in_the_past(day: date) -> date | None:
    """A two-digit year is the latest such year that has begun."""
    year = date.today().year
    return _day(year - (year - day.year) % 100, day.month, day.day)


def _parts(text: str) -> list[str]:
    if compact := _COMPACT.fullmatch(text):
        digits = compact[1]
        year_first = _day(int(digits[:4]), int(digits[4:6]), int(digits[6:]))
        return [digits[:4], digits[4:6], digits[6:]] if year_first else [digits[:2], digits[2:4], digits[4:]]
    return re.findall(r"[0-9]+|[^\W\d_]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text.lower()))


def _readings(text: str, short_years: bool) -> tuple[date | None, date | None]:
    """The day if days come before months, and the day if they come after."""
    parts = _parts(text)
    if len(parts) != 3:
        return None, None
    named = [place for place, part in enumerate(parts) if not part.isascii() or not part.isdigit()]
    if named not in ([], [0], [1]):
        return None, None
    first, second, third = (_MONTHS.get(p[:3], 0) if place in named else int(p[:9]) for place, p in enumerate(parts))
    if len(parts[0]) == 4 and named != [0]:
        return (_day(first, second, third),) * 2
    short = short_years and len(parts[2]) == 2
    year = third + 2000 * short
    days = [_day(year, second, first), _day(year, first, second)]
    if named:
        days = [days[named == [0]]] * 2
    days = [_in_the_past(day) if day and short else day for day in days]
    return days[0], days[1]


def _by_pattern(text: str, pattern: str) -> date | None:
    with suppress(ValueError):
        day = datetime.strptime(text, re.sub(r"[ T:,]+%[HI].*", "", pattern)).date()
        return _in_the_past(day) if "%y" in pattern else _day(day.year, day.month, day.day)
    return None


def _by_number(text: str, epoch: date) -> date | None:
    with suppress(OverflowError):
        if _DAY_NUMBER.fullmatch(text):
            return epoch + timedelta(int(re.split("[.,]", text)[0]))
    return None


def is_placeholder(text: str, day: date | None) -> bool:
    return day in PLACEHOLDERS or bool(_EARLY_PLACEHOLDER.fullmatch(text))


def read_spans(texts: Iterable[str], years: bool) -> dict[str, tuple[date, date, date]]:
    """The first, middle and last day of each text that gives only a month or, if years count, only a year.

    Six digits are a month only if nine in ten of the column's are, since 190305 may be 19 March 2005.
    """
    texts = list(texts)
    found = {text: match for text in texts for form in _PARTIAL if (match := form.fullmatch(text))}
    six = [text for text in texts if re.fullmatch(r"\d{6}(\.0)?", text) and text not in found]
    for form in _SIX_DIGITS:
        fitting = {text: match for text in six if (match := form.fullmatch(text))}
        if len(fitting) >= 0.9 * len(six):
            found |= fitting
    spans = {}
    for text, match in found.items():
        year, month = int(match["year"]), int(match["month"] or 0)
        if month:
            spans[text] = (
                date(year, month, 1),
                date(year, month, 15),
                date(year, month, calendar.monthrange(year, month)[1]),
            )
        elif years:
            spans[text] = date(year, 1, 1), date(year, 7, 1), date(year, 12, 31)
    return spans


def read_days(texts: Iterable[str], date_format: str | None, where: str) -> dict[str, date | None]:
    """The day that each distinct text of a column stands for, or None. where names the column in errors."""
    plain = {text: re.sub(TIME_OF_DAY, r"\1", unicodedata.normalize("NFKC", text).strip()) for text in sorted(texts)}
    stated = date_format in ("day-first", "month-first")
    both = {text: _readings(day, stated) for text, day in plain.items()}
    if stated:
        return {text: days[date_format == "month-first"] for text, days in both.items()}
    if date_format:
        epoch = _EPOCHS.get(date_format)
        found = {t: _by_number(day, epoch) if epoch else _by_pattern(day, date_format) for t, day in plain.items()}
        return {text: found[text] or (days[0] if days[0] == days[1] else None) for text, days in both.items()}
    _refuse_unstated([plain[text] for text, days in both.items() if not any(days)], len(plain), where)
    day_first = [text for text, days in both.items() if days[0] and not days[1]]
    month_first = [text for text, days in both.items() if days[1] and not days[0]]
    either = [text for text, days in both.items() if all(days) and days[0] != days[1]]
    if (day_first and month_first) or (either and not day_first and not month_first):
        doubt = (
            f'has both "{day_first[0]}" and "{month_first[0]}"'
            if day_first
            else f'reads as both day-first and month-first, as in "{either[0]}"'
        )
        raise UserError(f'{where} {doubt}. Set date_format = "day-first" or "month-first" in [source].')
    return {text: days[bool(month_first)] for text, days in both.items()}


def _refuse_unstated(unread: list[str], total: int, where: str) -> None:
    """Name the setting that a column needs, if most of its values need it."""
    short = [text for text in unread if any(_readings(text, True))]
    numbers = [text for text in unread if re.fullmatch(r"-?\d{5}([.,]\d+)?", text)]
    if short and len(short) * 2 >= total:
        raise UserError(
            f'{where} has dates with two-digit years, such as "{short[0]}". Set date_format in [source] to '
            '"day-first", "month-first" or a pattern such as "%y-%m-%d". Years are then read as in the past.'
        )
    if numbers and len(numbers) * 2 >= total:
        raise UserError(
            f'{where} has numbers in place of dates, such as "{numbers[0]}". Set date_format in [source] to '
            '"excel" (days since 1899-12-30) or "sas" (days since 1960-01-01, as Stata also counts).'
        )
