"""Read SAS, Stata and SPSS files. They hold a date as a number, which only its display format marks as one."""

import re
from pathlib import Path
from typing import Any

import duckdb

from comorbase.errors import UserError
from comorbase.readers.formats import as_text, decoding, describe
from comorbase.sqltext import literal, quote

CHUNK_ROWS = 2_000_000

_TIME = "TIME '00:00' + to_microseconds(round({} * 1e6)::BIGINT)"
_FROM_1960 = "DATE '1960-01-01' + floor({})::INTEGER"
_FROM_1582 = "TIMESTAMP '1582-10-14' + to_milliseconds(round({} * 1000))"
# For each ending, the display formats and the SQL for what their numbers mean. The first that fits holds.
_CALENDARS = {
    ".sas7bdat": [
        (
            r"(DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]+|(B|E|IS)8601(D[NTXZ]|LX)|NLDATM[A-Z]*|[A-Z]{3}DFDT)[0-9.]*",
            "TIMESTAMP '1960-01-01' + to_milliseconds(round({} * 1000))",
        ),
        (
            r"(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(B|E|IS)8601DA|NLDATE[A-Z]*|W(EEK|ORD)DAT[EX]"
            r"|[A-Z]{3}DF(D[DEN]|DWN|M[NY]|W[DK]X)|DAY|DOWNAME|JUL(DAY|IAN)|MINGUO|NENGO|MON(NAME|TH|YY)|QTRR?"
            r"|WEEK(DAY|[UVW])|YEAR|YYMON)[0-9.]*",
            _FROM_1960,
        ),
        (r"(TIME|HHMM|TOD|TIMEAMPM|(B|E|IS)8601TM)[0-9.]*", _TIME),
    ],
    ".dta": [
        (r"%-?t[cC]HH:MM(:SS)?", _TIME.format("{} / 1000")),
        (r"%-?t[cC].*", "TIMESTAMP '1960-01-01' + to_milliseconds({})"),
        (r"%-?t?d.*", _FROM_1960),
        (r"%-?tm.*", "strftime(DATE '1960-01-01' + to_months({}::INTEGER), '%Y-%m')"),
    ],
    ".sav": [
        (r"(DATETIME|YMDHMS)[0-9.]*", _FROM_1582),
        (r"([AEJS]?DATE|QYR|MOYR|WKYR)[0-9.]*", f"({_FROM_1582})::DATE"),
        (r"D?TIME[0-9.]*", _TIME),
    ],
}


def _text(about: Any, ending: str, name: str, column: str) -> str:
    """SQL for a column as text. A labelled number is its label."""
    stored, shown = about.readstat_variable_types[name], about.original_variable_types.get(name) or ""
    if stored == "string":
        return f"{column}::VARCHAR"
    sql_type = "FLOAT" if stored == "float" else "DOUBLE"  # a float of Stata's keeps 7 digits, of ids too
    text = as_text(f"{column}::{sql_type}", sql_type)
    for formats, meaning in _CALENDARS[ending]:
        if re.fullmatch(formats, shown if ending == ".dta" else shown.upper()):
            return f"coalesce(TRY(({meaning.format(f'{column}::DOUBLE')})::VARCHAR), {text})"
    labels = about.variable_value_labels.get(name, {})
    cases = [f"WHEN {number} THEN {literal(label)}" for number, label in labels.items() if _is_number(number)]
    return f"CASE {column}::DOUBLE {' '.join(cases)} ELSE {text} END" if cases else text


def _is_number(value: Any) -> bool:
    """A special missing value such as .a can have a label too."""
    return isinstance(value, int | float) and abs(value) < float("inf")


def column_names(path: Path) -> list[str]:
    """None where the file cannot be read."""
    import pyreadstat

    try:
        return getattr(pyreadstat, "read_" + path.suffix.lower()[1:])(str(path), metadataonly=True)[1].column_names
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        return []


def copy_to_table(con: duckdb.DuckDBPyConnection, path: Path, name: str, encoding: str | None, table: str) -> list[str]:
    """Copy a file to a temporary table of text, and give its columns. An encoding overrides the file's own."""
    import pyreadstat

    ending = path.suffix.lower()
    read = getattr(pyreadstat, "read_" + ending[1:])
    try:
        with decoding(name, encoding or "UTF-8"):
            _, about = read(str(path), metadataonly=True, encoding=encoding)
            names: list[str] = about.column_names
            con.execute(f"CREATE TEMP TABLE {table} ({', '.join(f'c{n} VARCHAR' for n in range(len(names)))})")
            options: dict[str, Any] = {"encoding": encoding, "disable_datetime_conversion": True}
            for frame, _ in pyreadstat.read_file_in_chunks(read, str(path), CHUNK_ROWS, **options):
                con.register("statistical_chunk", frame)
                aliases = zip(names, describe(con, "statistical_chunk"), strict=True)
                texts = [_text(about, ending, column, quote(alias)) for column, alias in aliases]
                con.execute(f"INSERT INTO {table} SELECT {', '.join(texts)} FROM statistical_chunk")
                con.unregister("statistical_chunk")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise UserError(
            f'{name} cannot be read ({error}). Export it again, or give its encoding: encodings."{name}" = "cp1252" '
            "in [source], or --encoding."
        ) from None
    return names
