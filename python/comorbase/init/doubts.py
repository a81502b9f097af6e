"""What only all the sections together show: their code systems, files that repeat each other, and files left over."""

from collections import Counter
from collections.abc import Hashable
from itertools import combinations

from comorbase.ingest.unread import table_by_look
from comorbase.init.codes import codes_in, has_both_systems
from comorbase.init.columns import DAYS, holds_dates
from comorbase.init.draft import Block, Question, listed
from comorbase.init.mapping import Layout, Mapping, of_procedure
from comorbase.init.samples import Sample
from comorbase.init.tables import Table, overlap
from comorbase.study.tables import EVENTS, KEEPING, TABLES


def _system(layout: Layout) -> str | None:
    """None where every code fits both ICD-9 and ICD-10."""
    table = layout.table
    values = [value for name in layout.codes for value in table.sample.columns[name]]
    counts: Counter[str] = Counter()
    for (system, _), rows in codes_in(values).items():
        counts[system] += rows
    nines, tens = counts["icd9"], counts["icd10"] + counts["icd10-dk"]
    if not table.has("system") and has_both_systems(values):
        return "mixed"
    if not table.has("system") and min(nines, tens) > 0.02 * (nines + tens):
        text = (
            "Do these codes mix ICD-9 and ICD-10? They are told apart by their form, and one that both have, such as "
            "V42.0, is rejected. If the numbers are something else, such as procedures, leave them out."
        )
        layout.block.questions.append(Question(text))
        return "mixed"
    if nines > tens:
        return "icd9"
    return None if not tens else "icd10-dk" if counts["icd10-dk"] > counts["icd10"] else "icd10"


def settle_systems(mapping: Mapping, top: Block, stated: bool) -> None:
    """The system of [source], or one for each layout where they differ."""
    if stated:
        return
    systems = [
        (layout, _system(layout)) for layout in mapping.of("diagnoses") if "constants.system" not in layout.block.keys
    ]
    shown = {system for _, system in systems if system}
    without_column = [(layout, system) for layout, system in systems if not layout.table.has("system")]
    if len(shown) == 1 and (without_column or shown == {"icd10-dk"}):
        top.keys["system"] = shown.pop()
        return
    for layout, system in without_column:
        block, key = (layout.block, "constants.system") if len(mapping.of("diagnoses")) > 1 else (top, "system")
        if system:
            block.keys[key] = system
        else:
            text = "Which system are the codes in? Those in the first rows fit both."
            block.questions.append(Question(text, [{key: "icd10"}, {key: "icd9"}]))


def question_columns(mapping: Mapping) -> None:
    """Say which columns are left out, and ask about dates among them wherever a date is lacking."""
    asked: set[Table] = set()
    for layout in mapping.layouts:
        table, block = layout.table, layout.block
        unread, shared = mapping.unread(table), table in mapping.events
        if layout.name in KEEPING and unread and (layout.name == "stays" or not shared):
            block.comment += f" Further columns are left out unless keep names them: {listed(unread)}."
        lacking = [column for column in layout.days if f"columns.{column}" not in block.keys]
        if lacking and (days := _unread_dates(mapping, table)):
            text = f"What are the dates in {listed(days)}? They are not read. Switch on each line that is right."
            block.questions.append(Question(text, [{f"columns.{c}": name} for c in lacking for name in days[:6]]))
            asked.add(table)
    if mapping.has_deaths or any(layout.table in asked for layout in mapping.of("persons")):
        return
    for layout in mapping.layouts:
        table = layout.table
        signs = _unread_dates(mapping, table) if table in mapping.events and table not in asked else []
        signs += [name for name in mapping.unread(table) if name == table.first("died") and layout.name == "persons"]
        if signs:
            text = f"Does {listed(signs)} tell of deaths? None are read. Map any day of death in [source.deaths]."
            layout.block.questions.append(Question(text))
            asked.add(table)


def _unread_dates(mapping: Mapping, table: Table) -> list[str]:
    """In a file of contacts, a date that has a known name is not in doubt."""
    names = [name for name in mapping.unread(table) if table not in mapping.events or name in table.free]
    return [name for name in names if holds_dates(table.sample.columns[name]) and not of_procedure(name)]


def _records(layout: Layout, by_stay: bool) -> set[Hashable]:
    table = layout.table
    place = [table.first("stay_id")] if by_stay else [table.first("person_id"), table.first(*DAYS)]
    own = {"diagnoses": layout.codes, "procedures": table.codes.procedures}
    names = own.get(layout.name) or [table.first("test", "atc", "name") or ""]
    return {row for name in names for row in table.sample.rows(*filter(None, place), name)}


def _seems_needed(table: Table) -> bool:
    sample = table.sample
    if table_by_look(sample.name, list(sample.columns)) or sample.name in TABLES or table.codes.diagnoses:
        return True
    dated = table.has(
        *DAYS, "birth_date", "death_date", "observed_from", "observed_to", "emigration", "immigration"
    ) or bool(table.free_dates)
    return dated or (table.has("person_id") and table.has("sex", "birth_year", "died"))


def question_files(mapping: Mapping, top: Block) -> list[Sample]:
    """Ask about files that would count twice, and unused ones that may matter. Gives all that are unused."""
    for name in EVENTS:
        for one, other in combinations(mapping.of(name), 2):
            by_stay = one.table.has("stay_id") and other.table.has("stay_id")
            if one.table is not other.table and overlap(_records(one, by_stay), _records(other, by_stay)) >= 0.25:
                text = (
                    f"Should both this and {one.table.sample} be read? They have many of the same {name}, which would "
                    "count twice. To drop a file, delete its sections and add it to ignore in [source]."
                )
                other.block.questions.append(Question(text))
    used = [layout.table for layout in mapping.layouts]
    unused = [table for table in mapping.tables if table not in used]
    if needed := [table.sample for table in unused if _seems_needed(table)]:
        read = {table.sample.path for table in used}
        if paths := sorted({sample.path for sample in needed} - read):
            top.keys["ignore"] = paths
        text = (
            f"Is the study whole without {listed(needed)}? They are not read, since their columns were not understood. "
            "If one holds diagnoses, contacts, deaths, moves or coverage, take it out of ignore and give it a section."
        )
        top.questions.append(Question(text))
    return [table.sample for table in unused]
