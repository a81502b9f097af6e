"""What a cohort is entered on: an event in the data, a date, or the user's table of persons and dates."""

from pathlib import Path

import duckdb
import ibis.expr.types as ir
import pyarrow as pa

from comorbase.analyses.cohorts.events import timed_events
from comorbase.analyses.cohorts.names import place
from comorbase.analyses.cohorts.settings import Entry
from comorbase.engine.context import Context
from comorbase.errors import UserError
from comorbase.models.cohorts import events as events_sql
from comorbase.readers.dates import read_days
from comorbase.readers.files import Reader
from comorbase.readers.formats import WrongEncoding
from comorbase.sqltext import literal

_COLUMNS = ("person_id", "index_date")
_LOOSELY = r"ltrim(regexp_replace(upper(person_id), '\.0$|[ -]', '', 'g'), '0')"


def entry_events(ctx: Context, name: str, entry: Entry) -> ir.Table:
    """Every occurrence of the entry, as `timed_events` gives them."""
    where = place(name, "entry")
    if entry.date:
        return events_sql.everyone_on(entry.date)
    if entry.table is None:
        return timed_events(ctx, entry, where)
    try:
        ctx.scratch("listed_entries", _read(entry.table, ctx.study.source.date_format, where))
    except WrongEncoding:
        raise UserError(f'{entry.table.name} is not UTF-8 text. Save it so ("CSV UTF-8" in Excel).') from None
    _account_for_rows(ctx, entry.table.name, where)
    # Only keys are kept, so the id of someone who has opted out never reaches the warehouse.
    query = "SELECT DISTINCT person_key, index_date FROM listed_entries JOIN store.persons USING (person_id)"
    ctx.write("work.cohort_listed", f"SELECT {literal(name)} AS cohort, * FROM ({query})")
    return events_sql.listed(name)


def _read(path: Path, date_format: str | None, where: str) -> pa.Table:
    with duckdb.connect() as con, Reader(con) as reader:
        file = reader.open(path, _COLUMNS)
        file.load("given", {column: file.value(file.need(column, f"{where} needs the column")) for column in _COLUMNS})
        file.refuse_malformed("given")
        rows = "(FROM given WHERE _flaw IS NULL AND coalesce(person_id, index_date) IS NOT NULL)"
        texts = [text for (text,) in con.execute(f"SELECT DISTINCT index_date FROM {rows}").fetchall() if text]
        days = read_days(texts, date_format, f"{path.name}: index_date")
        columns = {"text": pa.array(days, pa.string()), "day": pa.array(days.values(), pa.date32())}
        con.register("days", pa.table(columns))
        dated = f"{rows} LEFT JOIN days ON text = index_date"
        faulty = f"SELECT _row, person_id, index_date FROM {dated} WHERE person_id IS NULL OR day IS NULL ORDER BY 1"
        for row, person, text in con.execute(f"{faulty} LIMIT 1").fetchall():
            problem = f'"{text}" is not a date' if person and text else f"{_COLUMNS[bool(person)]} is empty"
            raise UserError(f"{path.name}, line {file.lines([row])[0]}: {problem}. Correct or remove the line.")
        return con.sql(f"SELECT person_id, day AS index_date FROM {dated}").to_arrow_table()


def _account_for_rows(ctx: Context, file: str, where: str) -> None:
    """Say which rows give no entry. An id that a spreadsheet has respelled would quietly lose its person."""
    [(rows, different, unknown, near)] = ctx.rows(rf"""
        WITH unknown AS (FROM listed_entries ANTI JOIN store.persons USING (person_id))
        SELECT count(*), count(DISTINCT (person_id, index_date)), (SELECT count(*) FROM unknown), (
            SELECT count(*) FROM unknown WHERE {_LOOSELY} IN (SELECT {_LOOSELY} FROM store.persons)
                OR regexp_full_match(person_id, '[0-9][.,][0-9]+E\+[0-9]+'))
        FROM listed_entries""")
    if near:
        raise UserError(
            f"{where}: {near:,} ids in {file} match a person only if leading zeros, case, dashes or number formats "
            "are ignored. Write the ids exactly as the registry does."
        )
    if unknown == rows:
        raise UserError(f"{where}: {file} has no person_id that the registry has. Write the ids as the registry does.")
    if unknown:
        ctx.note("cohorts", f"{where}: rows of {file} whose person is not in the registry give no entry ({unknown:,}).")
    if different < rows:
        ctx.note(
            "cohorts", f"{where}: rows of {file} that repeat another give no further entry ({rows - different:,})."
        )
