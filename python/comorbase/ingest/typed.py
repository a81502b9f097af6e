"""Turn what is still text into dates, numbers and meanings. Python reads the distinct values, and SQL the rows."""

from collections.abc import Mapping

from comorbase.ingest.staged import Staged, missing_marks
from comorbase.ingest.words import read_words
from comorbase.readers.dates import NO_DATE, OPEN_END, TIME_OF_DAY, read_days
from comorbase.readers.files import tidy
from comorbase.readers.numbers import read_numbers
from comorbase.sqltext import literal
from comorbase.study.tables import IDS, REQUIRED, TABLES

MAY_BE_OPEN = ("end_date", "observed_to", "death_date")
RANGES = {"birth_year": (1800, OPEN_END.year - 1), "age": (0, 999), "days_supply": (0, 36_525)}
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
    kept = [*staged.columns, *staged.extras, *sorted(present & {"row_id", "comparator"})]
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


def _dates(staged: Staged, column: str) -> None:
    day_text = f"regexp_replace({column}_text, {literal(TIME_OF_DAY)}, '\\1')"
    unreadable = staged.intake.rules.reject(f"{column} is not a date")
    if texts := staged.distinct(day_text):
        days = read_days(texts, staged.section.date_format, staged.where(column))
        lookup = staged.intake.lookup(staged.table, {"text": "VARCHAR", "day": "DATE"}, list(days.items()))
        value = f"CASE WHEN {column}_text IS NULL THEN {column} ELSE days.day END"
        empty = f"regexp_full_match({column}_text, {literal(NO_DATE)})"
        rule = f"CASE WHEN days.day IS NULL AND NOT {empty} THEN {unreadable} END"
        _replace(staged, column, value, rule, f"LEFT JOIN {lookup} days ON days.text = {day_text}")
    if column not in MAY_BE_OPEN:
        _replace(staged, column, column, f"CASE WHEN {column} >= DATE '{OPEN_END}' THEN {unreadable} END")
    elif column == "death_date":
        _replace(staged, column, f"CASE WHEN {column} < DATE '{OPEN_END}' THEN {column} END")


def _numbers(staged: Staged, column: str) -> None:
    rules, is_result = staged.intake.rules, column == "value"
    unreadable = rules.reject(f"{column} is not a number")
    problems: Mapping[str | None, int] = {
        "text": rules.drop("the result is not numeric") if is_result else unreadable,
        "unreadable": unreadable,
        "ambiguous": rules.reject(f"{column} may have decimals or thousands: set decimal"),
    }
    if texts := staged.distinct(f"{column}_text"):
        pointed = f"SELECT 1 FROM {staged.view} WHERE {column}_text IS NULL AND {column} <> trunc({column}) LIMIT 1"
        numbers = read_numbers(texts, staged.section.decimal, bool(staged.ask(pointed)), staged.where(column))
        types = {"text": "VARCHAR", "number": "DOUBLE", "sign": "VARCHAR", "problem": "SMALLINT"}
        rows = [(text, n.value, n.comparator, problems.get(n.problem)) for text, n in numbers.items()]
        join = f"LEFT JOIN {staged.intake.lookup(staged.table, types, rows)} numbers ON numbers.text = {column}_text"
        value = f"CASE WHEN {column}_text IS NULL THEN {column} ELSE numbers.number END"
        _replace(staged, column, value, "numbers.problem", join, ", numbers.sign AS comparator" * is_result)
    elif is_result:
        staged.select(f"SELECT *, NULL::VARCHAR AS comparator FROM {staged.view}")
    # NaN is one of the marks of a missing value, and DuckDB has cast it.
    finite = f"CASE WHEN isfinite({column}) THEN {column} END"
    if column in RANGES:
        low, high = RANGES[column]
        within = f"{column} >= {low} AND {column} < {high + 1}"
        rule = f"CASE WHEN isfinite({column}) AND NOT ({within}) THEN {rules.reject(f'{column} is out of range')} END"
        _replace(staged, column, f"CASE WHEN {within} THEN floor({column})::INTEGER END", rule)
    else:
        rule = f"CASE WHEN {finite} IS NULL THEN {rules.drop('no result')} END" if is_result else ""
        _replace(staged, column, finite, rule)


def _words(staged: Staged, column: str) -> None:
    tidied = {text: tidy(text, missing_marks(staged.section)) for text in staged.distinct(column)}
    given = staged.section.values.get(column, {})
    meanings = read_words(column, filter(None, tidied.values()), given, staged.table, staged.where(column))
    cases = [f"WHEN {literal(text)} THEN {literal(meanings[word] or None)}" for text, word in tidied.items() if word]
    _replace(staged, column, f"(CASE {column} {' '.join(cases)} END)::VARCHAR" if cases else "NULL::VARCHAR")


def drop_repeats(staged: Staged) -> None:
    """Keep one row for each person or stay. Of rows that disagree it is the fullest, whatever their order."""
    rules, key = staged.intake.rules, IDS[staged.table]
    columns = [*staged.columns, *staged.extras]
    repeated = staged.intake.stored(
        staged.table, f"SELECT hash({key}) AS id FROM {staged.view} WHERE rule IS NULL GROUP BY 1 HAVING count(*) > 1"
    )
    if not staged.ask(f"SELECT 1 FROM {repeated} LIMIT 1"):
        return
    gaps = " + ".join(f"({column} IS NULL)::INTEGER" for column in columns)
    agrees = " AND ".join(f"({c} IS NULL OR {c} IS NOT DISTINCT FROM first_value({c}) OVER same)" for c in columns)
    conflict = rules.reject(f"another row has this {key} with other values")
    staged.mark(f"""
        SELECT row_id, CASE WHEN {agrees} THEN {rules.drop("repeats another row")} ELSE {conflict} END AS rule
        FROM {staged.view} SEMI JOIN {repeated} ON id = hash({key})
        WHERE rule IS NULL
        WINDOW same AS (PARTITION BY {key} ORDER BY {gaps}, {", ".join(columns)}, row_id)
        QUALIFY row_number() OVER same > 1""")
