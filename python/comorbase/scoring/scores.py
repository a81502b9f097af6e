"""Collect the conditions of each id, packed as bits for speed, and turn them into flags and a score."""

import os
from collections import Counter

import duckdb

from comorbase.codes.index_sql import macro_query
from comorbase.codes.indices import AGE_POINTS_FROM, WORD, Index
from comorbase.errors import UserError
from comorbase.readers.files import tidy_sql
from comorbase.scoring.inputs import Source
from comorbase.scoring.masks import counted
from comorbase.sqltext import literal, quote

_YEARS = "TRY_CAST(replace(rtrim(trim(age), '+'), ',', '.') AS DOUBLE)"


def _combine(con: duckdb.DuckDBPyConnection, source: Source, index: Index) -> None:
    """Make the table id_masks. This is the one costly query."""
    # Dense integer ids then index an array, of which each thread has its own.
    con.execute(f"SET perfect_ht_threshold = {22 if (os.cpu_count() or 1) <= 8 else 20}")
    masks = ", ".join(f"coalesce(bit_or(mask_{word}), 0) AS mask_{word}" for word in range(index.words))
    keys = "declared, cell" if source.columns.system else "cell"
    years = f", max({_YEARS}) AS years" if source.columns.age else ""
    # DuckDB cannot tell that cell_masks is by far the smaller side.
    con.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
    joined = f"score_rows LEFT JOIN cell_masks USING ({keys})"
    con.execute(f"CREATE TABLE id_masks AS SELECT id, {masks}{years} FROM {joined} GROUP BY id")
    con.execute("RESET disabled_optimizers; RESET perfect_ht_threshold")
    if not source.integer_ids and _count(con, f"id_masks WHERE id IS DISTINCT FROM {tidy_sql('id')}"):
        years = ", max(years) AS years" if source.columns.age else ""
        tidied = f"SELECT {tidy_sql('id')} AS id, {masks}{years} FROM id_masks GROUP BY 1"
        con.execute(f"CREATE OR REPLACE TABLE id_masks AS {tidied}")


def _count(con: duckdb.DuckDBPyConnection, rows: str) -> int:
    [(count,)] = con.execute(f"SELECT count(*) FROM {rows}").fetchall()
    return int(count)


def _check_ids(con: duckdb.DuckDBPyConnection, source: Source) -> list[str]:
    rounded = r"contains(id, 'E+') AND regexp_full_match(trim(id), '[0-9]([.,][0-9]+)?E\+[0-9]+')"
    if not source.integer_ids and _count(con, f"id_masks WHERE {rounded}"):
        raise UserError(
            f"{source.first(rounded)}: the id has been rounded to a number like 1.2E+15, which merges persons. "
            f'Export "{source.id_column}" again as text.'
        )
    if not _count(con, "id_masks WHERE id IS NULL"):
        return []
    missing = "id IS NULL" if source.integer_ids else f"{tidy_sql('id')} IS NULL"
    rejected, rows = _count(con, f"score_ids WHERE {missing}"), _count(con, "score_ids")
    problem = f"{counted(rejected, 'row')} of {rows:,} with no id; the first is {source.first(missing)}"
    if rejected > max(0.05 * rows, min(10, rows / 2)):
        raise UserError(f'Too many rows to leave out: {problem}. Fill in "{source.id_column}", or remove them.')
    return [f"Left out {problem}."]


def _check_ages(con: duckdb.DuckDBPyConnection, source: Source) -> list[str]:
    wrong = f"{tidy_sql('age')} IS NOT NULL AND NOT coalesce({_YEARS} BETWEEN 0 AND 150, false)"
    for (text,) in con.execute(f"SELECT age FROM score_rows WHERE {wrong} LIMIT 1").fetchall():
        place = source.first(f"age = {literal(text)}")
        raise UserError(f'{place}: "{source.columns.age}" holds "{text}". --age needs years, from 0 to 150.')
    unknown = _count(con, "id_masks WHERE id IS NOT NULL AND NOT coalesce(isfinite(years), false)")
    return [f"No age, and so no score, for {counted(unknown, 'id')}."] if unknown else []


def _check_names(source: Source, index: Index) -> None:
    names = Counter(name.lower() for name in (source.id_column, "score", *(c.name for c in index.conditions)))
    for name in (name for name, uses in names.items() if uses > 1):
        raise UserError(f'The result would have two columns named "{name}". Rename the id column or the condition.')


def score_ids(
    con: duckdb.DuckDBPyConnection, source: Source, index: Index, weights: str, hierarchy: bool, report: list[str]
) -> str:
    """SQL for the result, in order of id. Adds to the report."""
    _check_names(source, index)
    _combine(con, source, index)
    report += _check_ids(con, source) + (_check_ages(con, source) if source.columns.age else [])
    masks = ", ".join(f"mask_{word}" for word in range(index.words))
    # Ids with the same conditions are weighed once.
    con.execute(f"CREATE TABLE profiles AS SELECT DISTINCT {masks} FROM id_masks")
    found = " UNION ALL ".join(
        f"SELECT profiles.rowid AS id, index_name, condition, {literal(weights)} AS weights, {bool(hierarchy)} AS "
        f"hierarchy FROM profiles JOIN indices.definitions ON word = {word} AND (mask_{word} >> bit) & 1 = 1"
        for word in range(index.words)
    )
    con.execute(
        f"CREATE TABLE points AS WITH found AS ({found}) SELECT {masks}, sum(points) AS points "
        f"FROM {macro_query('points', 'found')} JOIN profiles ON id = profiles.rowid GROUP BY ALL"
    )
    terms = ["coalesce(points, 0)"]
    if source.columns.age:
        terms.append(
            f"if(isfinite(years), {' + '.join(f'(years >= {age})::INTEGER' for age in AGE_POINTS_FROM)}, NULL)"
        )
    whole = all(condition.weights[weights] % 1 == 0 for condition in index.conditions)
    # By length first, so that numbers kept as text stand in the order of numbers.
    order = "id" if source.integer_ids else "strlen(id), id"
    con.execute(
        f"CREATE TABLE scored AS SELECT id_masks.*, ({' + '.join(terms)})::{'BIGINT' if whole else 'DOUBLE'} AS score "
        f"FROM id_masks LEFT JOIN points USING ({masks}) WHERE id IS NOT NULL ORDER BY {order}; DROP TABLE id_masks"
    )
    rule = "" if hierarchy else "; no hierarchy"
    report.append(f"Scored {counted(_count(con, 'scored'), 'id')}: {index.title} ({index.weights[weights]}{rule}).")
    flags = ", ".join(
        f"(mask_{place // WORD} & {1 << place % WORD} <> 0)::INTEGER AS {quote(condition.name)}"
        for place, condition in enumerate(index.conditions)
    )
    return f"SELECT id AS {quote(source.id_column)}, {flags}, score FROM scored"
