"""Which tables hold stays, and what tells one stay from another."""

import re
from dataclasses import dataclass

from comorbase.ingest.names import NAMES
from comorbase.init.columns import DAYS
from comorbase.init.draft import Question
from comorbase.init.tables import Table, overlap
from comorbase.readers.headers import fold
from comorbase.study.tables import LINE


@dataclass
class Contacts:
    """How the rows of a table make stays."""

    id: str | list[str]
    episodes: bool = False


def find_contacts(tables: list[Table]) -> dict[Table, Contacts]:
    """Of the tables that list the same stays, the one with a row for each is taken."""
    found: dict[Table, Contacts] = {}

    def merit(table: Table) -> tuple[bool, ...]:
        return table.has(*DAYS), table.has("stay_id") and table.is_unique("stay_id"), table.is_named("stays")

    for table in sorted(filter(_may_hold_stays, tables), key=merit, reverse=True):
        if not any(_same_stays(table, other) for other in found) and (contacts := _contacts(table, tables)):
            found[table] = contacts
    # Diagnoses that belong to none of these stays would otherwise have none at all.
    apart = any(not table.diagnoses for table in found)
    for table in tables if found else []:
        if table.diagnoses and table not in found and table.has("person_id") and (day := table.first(*DAYS)):
            if table.has("stay_id") and not any(is_linked(table, other) for other in found):
                found[table] = Contacts(table.meant["stay_id"], episodes=True)
            elif not table.has("stay_id") and not apart:
                found[table] = Contacts([table.meant["person_id"], day])
    return {table: found[table] for table in tables if table in found}


def is_linked(table: Table, stays: Table) -> bool:
    """Whether a table's stay ids are those of a table of stays."""
    if not (table.has("stay_id") and stays.has("stay_id")):
        return False
    same_name = fold(table.meant["stay_id"]) == fold(stays.meant["stay_id"])
    return same_name or not stays.diagnoses or overlap(table.rows("stay_id"), stays.rows("stay_id")) >= 0.5


def _same_stays(table: Table, other: Table) -> bool:
    if not (table.has("stay_id") and other.has("stay_id")):
        return False
    if not table.has("start_date", "end_date") and not other.diagnoses and table.diagnoses:
        return True
    return overlap(table.rows("person_id", "stay_id"), other.rows("person_id", "stay_id")) >= 0.5


def _may_hold_stays(table: Table) -> bool:
    if not table.has("person_id"):
        return False
    if table.diagnoses:
        return True
    events = table.has("test", "atc", "name") or any(map(table.is_named, ("procedures", "labs", "drugs", "coverage")))
    if table.has("stay_id"):
        episodes = table.has("episode", "episode_end")
        return not events and (table.is_named("stays") or episodes or table.is_unique("stay_id"))
    return not events and table.is_named("stays") and table.has(*DAYS)


def _contacts(table: Table, tables: list[Table]) -> Contacts | None:
    person, stay, start = table.meant["person_id"], table.first("stay_id"), table.first("start_date")
    spans = table.has("start_date") and table.has("end_date", "episode_end")
    numbered = stay and len(set(table.rows("stay_id", "person_id"))) > 1.05 * len(set(table.rows("stay_id")))
    if start and table.has("episode", "episode_end"):
        if table.diagnoses or not any(other.diagnoses and is_linked(other, table) for other in tables):
            spell = stay and not numbered and not table.is_unique("stay_id")
            return Contacts(stay if stay and spell else [person, start], episodes=True)
        text = (
            "Is it enough that each episode is a stay? The diagnoses name episodes, so only a query can join them "
            "into admissions. A cohort's merge_transfers joins them too."
        )
        table.questions.append(Question(text))
    long = all(len(names) == 1 for names in table.by_system.values())
    admitted = re.fullmatch(NAMES["start_date"][0], fold(start or "")) or (table.has("end_date") and not start)
    if long and table.has(*DAYS) and not (admitted or table.is_named("stays")):
        # In a list of diagnoses, a start and an end may be the illness's.
        own = stay and table.is_unique("stay_id") and not table.has("end_date")
        return Contacts(stay) if stay and own else None
    if start and spans and not table.is_unique("person_id", "start_date"):
        if not stay and long:
            return Contacts([person, start], episodes=True)
        if not stay or table.is_unique("stay_id"):
            text = (
                f'Is each row a stay of its own? It is read so, but many have the same person and "{start}". If they '
                f'are episodes of one stay, write stay_id = ["{person}", "{start}"] in each section of this file, and '
                "episodes = true in that of its stays."
            )
            table.questions.append(Question(text))
    if stay:
        if numbered:
            return Contacts([person, stay], episodes=True)  # each person's stays are numbered from 1
        return Contacts(stay, episodes=len(set(table.rows("stay_id", *DAYS))) > len(set(table.rows("stay_id"))))
    if start and spans and long:
        return Contacts([person, start], episodes=True)
    if table.has(*DAYS):
        return None if long else Contacts(LINE)
    return Contacts(person) if table.is_unique("person_id") and table.has("died", "age", "kind") else None
