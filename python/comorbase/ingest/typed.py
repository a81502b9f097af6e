"""Turn what is still text into dates, numbers and meanings. Python reads the distinct values, and SQL the rows."""

import re
from collections.abc import Mapping
from datetime import date, timedelta

from comorbase.ingest.accounts import refuse_emptying
from comorbase.ingest.staged import Staged, missing_marks
from comorbase.ingest.words import read_words
from comorbase.readers.dates import EARLIEST, NO_DATE, OPEN_END, TIME_OF_DAY, is_placeholder, read_days, read_spans
from comorbase.readers.files import tidy
from comorbase.readers.numbers import read_numbers
from comorbase.sqltext import literal
from comorbase.study.tables import IDS, REQUIRED, TABLES

MAY_BE_OPEN = ("end_date", "observed_to", "death_date")
RANGES = {"birth_year": (1800, OPEN_END.year - 1), "age": (0, 999), "days_supply": (0, 36_525)}
OPTIONAL = {
    "persons": tuple(TABLES["persons"]),
    "deaths": ("death_date",),
    "stays": ("end_date", "age"),
    "drugs": ("days_supply",),
}
"""A bad value in one of these is left empty, and its row is kept."""
_DOUBTS = {"death_date": "known_dead", "observed_from": "start_unknown", "observed_to": "end_unknown"}
"""What is still known of a value that could not be read."""
_GUESSED = ("birth_date", "death_date")
_FROM_FIRST, _TO_LAST = ("birth_date", "observed_from"), ("death_date", "observed_to")
_TYPES = {"date": "DATE", "number": "DOUBLE"}


def read_values(staged: Staged) -> None:
    """Afterwards the view has every standard column in its own type, and NULL for those that the source lacks."""
    _need_id(staged)  # faults wait in a column of their own, so that a look at distinct values need not work them out
    readers = {"date": _dates, "number": _numbers, "word": _words}
    absent = []
    for column, kind in TABLES[staged.table].items():
        if column not in staged.columns:
            absent.append(f"NULL::{_TYPES.get(kind, 'VARCHAR')} AS {column}")
        elif kind in readers:
            readers[kind](staged, column)
    present = {name for name, *_ in staged.ask(f"DESCRIBE {staged.view}")}
    kept = [*staged.columns, *staged.extras, *sorted(staged.carried), *sorted(present & {"row_id", "comparator"})]
    kept += ["coalesce(rule, fault) AS rule", "rule IS NULL AS is_data"]
    staged.select(f"SELECT {', '.join(kept + absent)} FROM {staged.view}")


def _need_id(staged: Staged) -> None:
    cases = []
    for group in REQUIRED[staged.table]:
        if ids := [column for column in group if column in IDS.values() and column in staged.columns]:
            rule = staged.intake.rules.reject(f"no {' or '.join(ids)}")
            cases.append(f"WHEN {' AND '.join(f'{column} IS NULL' for column in ids)} THEN {rule}")
    staged.select(f"SELECT *, (CASE {' '.join(cases)} END)::SMALLINT AS fault FROM {staged.view}")


def _replace(staged: Staged, column: str, value: str, rule: str = "", join: str = "", added: str = "") -> None:
    replaced = f"{value} AS {column}" + (f", coalesce(t.fault, {rule})::SMALLINT AS fault" if rule else "")
    staged.select(f"SELECT t.* REPLACE ({replaced}){added} FROM {staged.view} t {join}")


def _carry(staged: Staged, column: str, value: str) -> str:
    """SQL that adds a column to the view."""
    staged.carried.add(column)
    return f", {value} AS {column}"


def _flag(staged: Staged, column: str, fault: str, repair: str = "NULL") -> None:
    """fault is SQL for the rule that a value breaks. It rejects the row, unless the row can do without the value."""
    if column in OPTIONAL.get(staged.table, ()):
        reasons = staged.ask(f"SELECT DISTINCT {fault} FROM {staged.view} WHERE rule IS NULL AND {fault} IS NOT NULL")
        if reasons:
            refuse_emptying(staged, column, fault)
            rules = staged.intake.rules
            cases = (
                f"WHEN {rule} THEN {rules.repair(f'{rules[rule][1]}, and is left empty')}"
                for (rule,) in sorted(reasons)
            )
            repair = f"CASE {fault} {' '.join(cases)} ELSE {repair} END"
            emptied = f"CASE WHEN {fault} IS NULL THEN {column} END"
            added = _carry(staged, f"mend_{column}", repair)
            if column in _DOUBTS:
                added += _carry(staged, _DOUBTS[column], f"CASE WHEN {fault} IS NOT NULL THEN true END")
            _replace(staged, column, emptied, added=added)
            return
        fault = ""
    _replace(staged, column, column, fault, added="" if repair == "NULL" else _carry(staged, f"mend_{column}", repair))


def _read_texts(staged: Staged, column: str, texts: list[str]) -> list[tuple[object, ...]]:
    """For each text: its day, the guess where that is only a bound, the rule that it breaks, and its repair.

    A partial birth is its first possible day and a death its last, so that no record falls outside the life.
    """
    rules, date_format = staged.intake.rules, staged.section.date_format
    empty = {text for text in texts if re.fullmatch(NO_DATE, text)}
    counted = date_format in ("excel", "sas") or "%y" in (date_format or "")
    spans = read_spans((t for t in texts if t not in empty and not (counted and t.isdigit())), column in _GUESSED)
    days = read_days([t for t in texts if t not in spans and t not in empty], date_format, staged.where(column))
    rows: list[tuple[object, ...]] = []
    for text, (first, middle, last) in spans.items():
        day = first if column in _FROM_FIRST else last if column in _TO_LAST else middle
        what = "a year" if first.month != last.month else "a month"
        rows.append((text, day, middle, None, rules.repair(f"{column} gives only {what}")))
    for text, exact in days.items():
        if is_placeholder(text, exact):
            since_ever = EARLIEST if column == "observed_from" else None
            rows.append(
                (text, since_ever, None, None, None if since_ever else rules.repair(f"{column} is a placeholder"))
            )
        else:
            rows.append((text, exact, None, None if exact else rules.reject(f"{column} is not a date"), None))
    return rows


def _dates(staged: Staged, column: str) -> None:
    rules, source = staged.intake.rules, staged.intake.source
    day_text = f"regexp_replace({column}_text, {literal(TIME_OF_DAY)}, '\\1')"
    faults, repair = [], "NULL"
    if texts := staged.distinct(day_text):
        rows = _read_texts(staged, column, texts)
        types = {"text": "VARCHAR", "day": "DATE", "guess": "DATE", "problem": "SMALLINT", "repair": "SMALLINT"}
        join = f"LEFT JOIN {staged.intake.lookup(staged.table, types, rows)} days ON days.text = {day_text}"
        added = f", days.problem AS {column}_problem, days.repair AS {column}_repair"
        if column in _GUESSED and any(row[2] for row in rows):
            added += _carry(staged, f"{column}_guess", "days.guess")
        _replace(staged, column, f"CASE WHEN {column}_text IS NULL THEN {column} ELSE days.day END", "", join, added)
        faults.append(f"WHEN {column}_problem IS NOT NULL THEN {column}_problem")
        repair = f"{column}_repair" if any(row[4] for row in rows) else repair
    stated = filter(None, [source.data_end, source.deaths_end])
    horizon = max([date.today() + timedelta(1), *stated]) if source.calendar == "shared" else OPEN_END - timedelta(1)
    late = f"coalesce({column}{'_guess' * (f'{column}_guess' in staged.carried)}, {column}) > DATE '{horizon}'"
    is_open = f"{column} >= DATE '{OPEN_END}'"
    if column in MAY_BE_OPEN:
        if source.calendar == "shared":  # such as 2099-12-31
            is_open += f" OR ({late} AND ({column == 'observed_to'} OR strftime({column}, '%m%d') = '1231'))"
        open_end = "NULL" if column == "death_date" else f"DATE '{OPEN_END}'"
        _replace(staged, column, f"CASE WHEN {is_open} THEN {open_end} ELSE {column} END")
        late += f" AND {column} < DATE '{OPEN_END}'"
    else:
        faults.append(f"WHEN {is_open} THEN {rules.reject(f'{column} is not a date')}")
    faults.append(f"WHEN {late} THEN {rules.reject(f'{column} is in the future')}")
    _flag(staged, column, f"(CASE {' '.join(faults)} END)", repair)


def _numbers(staged: Staged, column: str) -> None:
    rules, is_result = staged.intake.rules, column == "value"
    unreadable = rules.reject(f"{column} is not a number")
    problems: Mapping[str | None, int] = {
        "text": rules.drop("the result is not numeric") if is_result else unreadable,
        "unreadable": unreadable,
        "ambiguous": rules.reject(f"{column} may have decimals or thousands: set decimal"),
    }
    faults = []
    if texts := staged.distinct(f"{column}_text"):
        pointed = f"SELECT 1 FROM {staged.view} WHERE {column}_text IS NULL AND {column} <> trunc({column}) LIMIT 1"
        numbers = read_numbers(texts, staged.section.decimal, bool(staged.ask(pointed)), staged.where(column))
        types = {"text": "VARCHAR", "number": "DOUBLE", "sign": "VARCHAR", "problem": "SMALLINT"}
        rows = [(text, n.value, n.comparator, problems.get(n.problem)) for text, n in numbers.items()]
        join = f"LEFT JOIN {staged.intake.lookup(staged.table, types, rows)} numbers ON numbers.text = {column}_text"
        value = f"CASE WHEN {column}_text IS NULL THEN {column} ELSE numbers.number END"
        added = f", numbers.problem AS {column}_problem" + ", numbers.sign AS comparator" * is_result
        _replace(staged, column, value, "", join, added)
        faults.append(f"WHEN {column}_problem IS NOT NULL THEN {column}_problem")
    elif is_result:
        staged.select(f"SELECT *, NULL::VARCHAR AS comparator FROM {staged.view}")
    # NaN is one of the marks of a missing value, and DuckDB has cast it.
    value = f"CASE WHEN isfinite({column}) THEN {column} END"
    if column in RANGES:
        low, high = RANGES[column]
        within = f"{column} >= {low} AND {column} < {high + 1}"
        faults.append(f"WHEN isfinite({column}) AND NOT ({within}) THEN {rules.reject(f'{column} is out of range')}")
        value = f"CASE WHEN {within} THEN floor({column})::INTEGER END"
    elif is_result:
        faults.append(f"WHEN {value} IS NULL THEN {rules.drop('no result')}")
    if faults:
        _flag(staged, column, f"(CASE {' '.join(faults)} END)")
    _replace(staged, column, value)


def _words(staged: Staged, column: str) -> None:
    tidied = {text: tidy(text, missing_marks(staged.section)) for text in staged.distinct(column)}
    given = staged.section.values.get(column, {})
    meanings = read_words(column, filter(None, tidied.values()), given, staged.table, staged.where(column))
    cases = [f"WHEN {literal(text)} THEN {literal(meanings[word] or None)}" for text, word in tidied.items() if word]
    _replace(staged, column, f"(CASE {column} {' '.join(cases)} END)::VARCHAR" if cases else "NULL::VARCHAR")
