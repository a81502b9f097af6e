"""Collect the conditions of each id, packed as bits for speed, and turn them into flags and a score."""

from collections import Counter
from dataclasses import dataclass

import duckdb

from comorbase.codes.index_sql import band_sql
from comorbase.codes.indices import Index
from comorbase.errors import UserError
from comorbase.readers.files import tidy_sql
from comorbase.scoring.inputs import Source
from comorbase.scoring.masks import Masks, counted
from comorbase.scoring.persons import facts, has_dates
from comorbase.sqltext import quote


@dataclass(frozen=True)
class Choices:
    weights: str
    hierarchy: bool
    published: bool
    flags: bool


def _combine(con: duckdb.DuckDBPyConnection, source: Source, masks: Masks) -> None:
    """Make the table id_masks. This is the one costly query."""
    own = facts(con, source)
    packed = [f"coalesce(bit_or({column}), 0) AS {column}" for column in masks.columns]
    selected = ", ".join([*packed, *(f"{function}({sql}) AS {name}" for name, (function, sql) in own.items())])
    stay = f", {tidy_sql('stay')} AS stay" if source.columns.stay else ""
    [(threads,)] = con.execute("SELECT current_setting('threads')").fetchall()
    if source.integer_ids:  # dense ones then index an array, of which each thread has its own
        con.execute(f"SET perfect_ht_threshold = {22 if threads <= 8 else 20}")
    else:  # with one or two threads DuckDB grows one large hash table; with more, many that fit the processor's cache
        con.execute(f"SET threads = {max(threads, 4)}")
    # DuckDB cannot tell that cell_masks is by far the smaller side.
    con.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
    joined = f"score_rows LEFT JOIN cell_masks USING ({', '.join(source.columns.keys)})"
    con.execute(f"CREATE TABLE id_masks AS SELECT id{stay}, {selected} FROM {joined} GROUP BY ALL")
    con.execute("RESET disabled_optimizers; RESET perfect_ht_threshold")
    if not source.integer_ids and _count(con, f"id_masks WHERE id IS DISTINCT FROM {tidy_sql('id')}"):
        selected = ", ".join([*packed, *(f"{function}({name}) AS {name}" for name, (function, _) in own.items())])
        tidied = f"SELECT {tidy_sql('id')} AS id{', stay' * bool(stay)}, {selected} FROM id_masks GROUP BY ALL"
        con.execute(f"CREATE OR REPLACE TABLE id_masks AS {tidied}")


def _carry_forward(con: duckdb.DuckDBPyConnection, index: Index, masks: Masks) -> str:
    """Add the chronic conditions of an id's earlier stays to each stay. Gives the rule in words."""
    years = index.lookback_years
    if years and not has_dates(con):
        raise UserError(f"{index.name} looks back {years} years, so --order must name a column of dates.")
    chronic = [own.name for own in index.conditions if not own.acute]
    lasting = [bits.words(chronic) for bits in (masks.used, masks.other)]
    carried = ", ".join(
        f"{column} | bit_or({column} & {lasting[0][word] | lasting[1][word]}) OVER earlier AS {column}"
        for word, column in enumerate(masks.columns)
    )
    start = f"INTERVAL {years} YEARS" if years else "UNBOUNDED"
    con.execute(
        f"CREATE OR REPLACE TABLE id_masks AS SELECT * REPLACE ({carried}) FROM id_masks "
        f"WINDOW earlier AS (PARTITION BY id ORDER BY moment RANGE BETWEEN {start} PRECEDING AND CURRENT ROW)"
    )
    acute = ", ".join(own.name for own in index.conditions if own.acute and not own.part_of)
    return f"Conditions are carried forward{f' for {years} years' * bool(years)}{f', but not {acute}' * bool(acute)}."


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


def _columns(source: Source, index: Index, masks: Masks, choices: Choices) -> list[tuple[str, str]]:
    """The name and the SQL of each column of the result."""
    columns = [(source.id_column, "id"), *([(source.columns.stay, "stay")] if source.columns.stay else [])]
    for condition in (own for own in index.conditions if choices.flags and not own.part_of):
        unassigned = condition.on_admission and not source.columns.poa
        flag = "NULL" if unassigned else masks.used.flag(condition, choices.hierarchy)
        columns.append((condition.name, f"{flag}::INTEGER"))
    columns += [("score", "score"), *([("band", band_sql(index, "score"))] if index.bands else [])]
    for name in (name for name, uses in Counter(name.lower() for name, _ in columns).items() if uses > 1):
        raise UserError(f'The result would have two columns named "{name}". Rename the id column or the condition.')
    return columns


def score_ids(
    con: duckdb.DuckDBPyConnection, source: Source, index: Index, masks: Masks, choices: Choices, report: list[str]
) -> str:
    """SQL for the result, in order of id. Adds to the report."""
    columns = _columns(source, index, masks, choices)
    _combine(con, source, masks)
    report += _check_ids(con, source)
    if source.columns.stay:
        report.append(_carry_forward(con, index, masks))
    rows, unit = "id_masks WHERE id IS NOT NULL", "stay" if source.columns.stay else "id"
    terms = [points := masks.used.points(choices.weights, choices.hierarchy)]
    unknown = {}
    if source.columns.age:
        terms += [f"(years >= {age})::INTEGER" for age in index.ages]
        unknown["No age"] = "years IS NULL"
    if source.columns.sex:
        terms.append(f"if(female <> male, {index.female} * female::INTEGER, NULL)")
        unknown["No sex, or two"] = "female = male"
    for reason, test in unknown.items():
        if count := _count(con, f"{rows} AND {test}"):
            report.append(f"{reason}, and so no score, for {counted(count, unit)}.")
    if not index.secondary_only:
        other = masks.other.points(choices.weights, choices.hierarchy)
        differs = f"CASE WHEN {masks.disagree} THEN {points} <> {other} END"
        differing = _count(con, f"{rows} AND {differs}") if other != points else 0
        lists = ("as published", "revised") if choices.published else ("revised", "as published (--published)")
        report.append(f"Code lists: {lists[0]}. {counted(differing, 'score')} would differ with them {lists[1]}.")
    rule = "" if choices.hierarchy else "; no hierarchy"
    report.append(f"Scored {counted(_count(con, rows), unit)}: {index.title} ({index.weights[choices.weights]}{rule}).")
    # By length first, so that numbers kept as text stand in the order of numbers.
    order = ("id" if source.integer_ids else "strlen(id), id") + ", moment, stay" * bool(source.columns.stay)
    selected = ", ".join(f"{sql} AS {quote(name)}" for name, sql in columns)
    return f"SELECT {selected} FROM (SELECT *, {' + '.join(terms)} AS score FROM (FROM {rows} ORDER BY {order}))"
