"""Diagnoses and procedures follow their stay: when it is delivered again without them, and when it is dropped."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path

from comorbase.errors import UserError
from comorbase.ingest.deliveries import REPLACED
from comorbase.ingest.staged import Staged
from comorbase.readers.paths import table_name

EMPTIED = "its stay was delivered again without it"
ALWAYS_BELIEVED = 10
"""Stays that may be emptied without a question, even if they are most of those delivered again."""

Words = list[str]


def follow_stays(tables: Mapping[str, Sequence[Staged]]) -> None:
    for stays in filter(_replaces_by_stay, tables.get("stays", [])):
        for events in (*tables["diagnoses"], *tables.get("procedures", [])):
            if _replaces_by_stay(events) and events.section.follow_stays is not False:
                _follow(events, stays)


def _replaces_by_stay(staged: Staged) -> bool:
    if staged.section.deliveries != "replace" or len(staged.deliveries) == 1 or "stay_id" not in staged.columns:
        return False
    return staged.section.key in (None, ["stay_id"], [staged.columns["stay_id"]])


def _shared(names: Sequence[Words]) -> int:
    """How many first words the names have in common."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False))))


def _labels(staged: Staged) -> list[tuple[Words, Words]]:
    """For each delivery, the words and numbers of its name, and those that tell it from the table's others."""
    names = [files[0].name for files in staged.deliveries]
    folders = [posixpath.dirname(name) for name in names]
    if len(set(folders)) == len(folders):
        names = folders
    else:
        names = [f"{folder}/{table_name(Path(name)) or name}" for folder, name in zip(folders, names, strict=True)]
    words = [[word.lstrip("0") for word in re.findall(r"[0-9]+|[^\W\d_]+", name.lower())] for name in names]
    start, end = _shared(words), _shared([each[::-1] for each in words])
    return [(each, each[start : len(each) - end]) for each in words]


def _within(part: Sequence[str], whole: Sequence[str]) -> bool:
    return bool(part) and any(whole[start : start + len(part)] == part for start in range(len(whole)))


def _partners(stays: Staged, events: Staged) -> dict[int, int]:
    """For each delivery of stays, that of the events which came with it: stays_2019-03.csv and dx_2019-03.csv."""
    partners, labels = {}, _labels(events)
    for number, (name, own) in enumerate(_labels(stays)):
        fitting = [n for n, (other, its) in enumerate(labels) if _within(own, other) and _within(its, name)]
        if len(fitting) == 1:
            partners[number] = fitting[0]
    return partners


def _follow(events: Staged, stays: Staged) -> None:
    intake, table, partners = events.intake, events.table, _partners(stays, events)
    if alone := [files[0].name for number, files in enumerate(stays.deliveries) if number and number not in partners]:
        files = f"{alone[0]}{f' and {len(alone) - 1} more' * (len(alone) > 1)}"
        advice = "Files of one delivery share a folder, or the part of the name that changes."
        intake.ctx.note(table, f"No {table} came with {files}, so the stays there keep their earlier ones. {advice}")
    if not partners:
        return
    replaced = intake.rules.drop(REPLACED)
    sent = f"rule IS NULL OR rule = {replaced}"
    partner = f"CASE delivery {' '.join(f'WHEN {own} THEN {other}' for own, other in partners.items())} END"
    again = intake.stored(
        table,
        f"""WITH latest AS (
            SELECT stay_id, max({partner}) AS due FROM {stays.view} WHERE {sent}
            GROUP BY 1 HAVING min(delivery) < max(delivery) FILTER ({partner} IS NOT NULL)),
        given AS (
            SELECT stay_id, min(delivery) AS first, max(delivery) AS last FROM {events.view} WHERE {sent} GROUP BY 1)
        SELECT stay_id, due, last < due AS emptied FROM latest JOIN given USING (stay_id) WHERE first < due""",
    )
    [(total, emptied, due)] = events.ask(f"SELECT count(*), count_if(emptied), min(due) FILTER (emptied) FROM {again}")
    if not emptied:
        return
    found = f"{emptied:,} of the {total:,} stays that were delivered again came without {table}"
    found += f" (first in {events.deliveries[due][0].name})"
    if events.section.follow_stays is None and emptied > max(ALWAYS_BELIEVED, total / 2):
        raise UserError(
            f"{found}. In [source.{table}], write follow_stays = true if their earlier {table} are withdrawn, or "
            f"false if a delivery repeats a stay without repeating its {table}."
        )
    intake.ctx.note(table, f"{found}, and their earlier ones are dropped. follow_stays = false would keep them.")
    events.mark(f"""
        SELECT row_id, {intake.rules.drop(EMPTIED)} AS rule
        FROM {events.view} SEMI JOIN (FROM {again} WHERE emptied) USING (stay_id) WHERE rule IS NULL""")


def drop_with_stays(tables: Mapping[str, Staged]) -> None:
    """Events that need a stay which a query drops are dropped too, and not rejected for having none."""
    stays = tables["stays"]
    for staged in (tables[table] for table in ("diagnoses", "procedures") if table in tables and stays.asked):
        rule = staged.intake.rules.drop("its stay was dropped")
        gone = f"""
            SELECT stay_id FROM {stays.view} GROUP BY 1
            HAVING bool_and(coalesce(rule IN ({", ".join(map(str, stays.asked))}), false))"""
        dependent = f"(FROM {staged.view} WHERE date IS NULL OR person_id IS NULL)"
        staged.mark(f"SELECT row_id, {rule} AS rule FROM {dependent} SEMI JOIN ({gone}) USING (stay_id)")
