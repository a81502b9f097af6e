"""Clean each distinct code, test or drug once. A row then carries only the number of its cell."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from comorbase.codes.certainty import UNCONFIRMED
from comorbase.codes.clean import clean, clean_other, procedure_codes
from comorbase.codes.plausible import doubt
from comorbase.codes.systems import row_system, well_formed
from comorbase.engine.fingerprints import digest
from comorbase.errors import UserError
from comorbase.ingest.staged import Staged, missing_marks
from comorbase.readers.files import tidy


@dataclass(frozen=True)
class Cell:
    records: Sequence[tuple[str | None, ...]] = ()
    """What a row with this cell adds to the warehouse: one record, or one for each of several codes."""
    rule: int | None = None
    repair: int | None = None


Values = list[tuple[Any, ...]]
"""The tidy text of each column, and then the number of rows."""


def _diagnoses(staged: Staged, values: Values) -> list[Cell]:
    rules, default = staged.intake.rules, staged.intake.source.system
    coded = [(code, row_system(system, default), rows) for code, system, rows in values]
    found = clean(coded, staged.where("code"), staged.intake.source.certainty)
    source = staged.intake.source
    if source.check_codes and (reason := doubt(zip(found, (rows for *_, rows in coded), strict=True))):
        raise UserError(
            f"{staged.where('code')} {reason} If they are diagnoses, write check_codes = false in [source]."
        )
    verdicts = {"missing": rules.drop("no code"), "malformed": rules.reject("the code is malformed")}
    verdicts |= {status: rules.drop(name) for status, name in UNCONFIRMED.items()}
    return [
        Cell(
            cell.pairs,
            verdicts.get(cell.status),
            rules.repair(cell.repair) if cell.repair else None,
        )
        for cell in found
    ]


def _procedures(staged: Staged, values: Values) -> list[Cell]:
    rules, cells = staged.intake.rules, []
    for text, _ in values:
        codes = procedure_codes(text)
        change = "several codes in one cell" if len(codes) > 1 else "title or repeated code stripped"
        repair = rules.repair(change) if codes and codes != [clean_other(text)] else None
        cells.append(Cell([(code,) for code in codes], None if codes else rules.drop("no code"), repair))
    return cells


def _labs(staged: Staged, values: Values) -> list[Cell]:
    """Spellings that differ only in case or spaces are one test or unit, under the commonest of them."""

    def same(text: str | None) -> str:
        return "".join(unicodedata.normalize("NFKC", text or "").casefold().split()).rstrip(".")

    spellings: dict[tuple[str, ...], Counter[str]] = {}
    for test, unit, rows in values:
        spellings.setdefault((same(test),), Counter())[test or ""] += rows
        spellings.setdefault((same(test), same(unit)), Counter())[unit or ""] += rows
    usual = {key: min(counts, key=lambda text: (-counts[text], text)) for key, counts in spellings.items()}
    rules, cells = staged.intake.rules, []
    for test, unit, _ in values:
        record = (usual[(same(test),)], usual[same(test), same(unit)])
        repair = rules.repair("test or unit respelled") if record != (test, unit or "") else None
        cells.append(Cell([record], None, repair) if test else Cell(rule=rules.reject("no test")))
    return cells


def _drugs(staged: Staged, values: Values) -> list[Cell]:
    rules, cells = staged.intake.rules, []
    for text, name, _ in values:
        atc = clean_other(text)
        if atc and not well_formed(atc, "atc"):
            named = Cell([(None, name)], None, rules.repair("malformed ATC code left out"))
            cells.append(named if name else Cell(rule=rules.reject("the ATC code is malformed")))
        else:
            cells.append(Cell([(atc, name)]) if atc or name else Cell(rule=rules.drop("no drug")))
    return cells


_CLEANERS: dict[str, tuple[tuple[str, ...], Callable[[Staged, Values], list[Cell]]]] = {
    "diagnoses": (("code", "system"), _diagnoses),
    "procedures": (("code",), _procedures),
    "labs": (("test", "unit"), _labs),
    "drugs": (("atc", "name"), _drugs),
}


def clean_cells(staged: Staged) -> list[Cell]:
    """Replace the table's coded columns by cell, which is a place in the list returned.

    With it come verdict, the cell's rule, and meaning, a hash of the cell that is the same in every refresh.
    """
    columns, cleaner = _CLEANERS[staged.table]
    present, rules = [column for column in columns if column in staged.columns], staged.intake.rules
    texts = ", ".join(columns)
    raw = staged.ask(f"SELECT {texts}, count(*) FROM {staged.view} WHERE is_data GROUP BY {texts}")
    raw.sort(key=lambda row: [(text is not None, text) for text in row])
    missing = [missing_marks(staged.section, column) for column in columns]
    cells = cleaner(staged, [(*map(tidy, row[:-1], missing), row[-1]) for row in raw])
    staged.rows_by_cell.update({number: row[-1] for number, row in enumerate(raw)})
    types = dict.fromkeys(columns, "VARCHAR") | {"cell": "INTEGER", "verdict": "SMALLINT", "meaning": "BIGINT"}
    rows = [
        (*row[:-1], number, cell.rule, int(digest(repr([cell.records, cell.rule and rules[cell.rule]]))[:15], 16))
        for number, (row, cell) in enumerate(zip(raw, cells, strict=True))
    ]
    same = " AND ".join(f"t.{column} IS NOT DISTINCT FROM cells.{column}" for column in present)
    staged.select(f"""
        SELECT t.* EXCLUDE ({texts}), cell, verdict, meaning
        FROM {staged.view} t LEFT JOIN {staged.intake.lookup(staged.table, types, rows)} cells ON {same}""")
    return cells


def record_columns(table: str) -> tuple[str, ...]:
    """The names of the values in a Cell's records."""
    return ("system", "code") if table == "diagnoses" else _CLEANERS[table][0]
