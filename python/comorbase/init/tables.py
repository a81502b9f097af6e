"""A user's table with what its columns mean, and the ids that join it to the others."""

import re
from collections import Counter
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field

from comorbase.errors import UserError
from comorbase.ingest.names import CONSTANTS, FILES
from comorbase.init import columns
from comorbase.init.codes import Codes, code_columns
from comorbase.init.draft import Question
from comorbase.init.samples import Sample
from comorbase.readers.headers import fold


@dataclass(eq=False)
class Table:
    sample: Sample
    meant: dict[str, str] = field(init=False)
    codes: Codes = field(init=False)
    questions: list[Question] = field(default_factory=list)
    """Doubts about the whole table. They go into the first section that reads it."""

    def __post_init__(self) -> None:
        self.meant = columns.recognise(self.sample)
        self.codes = code_columns(self.sample, set(self.meant.values()))

    def has(self, *meanings: str) -> bool:
        """Whether it has any of these."""
        return any(meaning in self.meant for meaning in meanings)

    def first(self, *meanings: str) -> str | None:
        return next((self.meant[meaning] for meaning in meanings if meaning in self.meant), None)

    def rows(self, *meanings: str) -> list[tuple[str | None, ...]]:
        return self.sample.rows(*(self.meant[meaning] for meaning in meanings if meaning in self.meant))

    def is_unique(self, *meanings: str) -> bool:
        """Whether hardly any rows agree in these."""
        rows = self.rows(*meanings)
        return len(set(rows)) >= 0.98 * len(rows)

    def is_named(self, table: str) -> bool:
        return bool(re.search(FILES[table], self.sample.name))

    def constant(self, column: str) -> str | None:
        """What the file's name says of all its rows."""
        said = [value for value, pattern in CONSTANTS[column].items() if re.search(pattern, self.sample.name)]
        return said[0] if len(said) == 1 else None

    @property
    def diagnoses(self) -> list[str]:
        """The columns that are read as diagnoses. Doubtful ones are only where there are no others."""
        return self.codes.diagnoses or list(self.codes.doubtful)

    @property
    def by_system(self) -> dict[str | None, list[str]]:
        """The columns of diagnoses, apart by system if some are named for ICD-9 and the others for ICD-10."""
        found: dict[str | None, list[str]] = {}
        for name in self.diagnoses:
            named = re.search("icd(9|10)", fold(name))
            found.setdefault(named[0] if named else None, []).append(name)
        return found if found.keys() == {"icd9", "icd10"} else {None: self.diagnoses}

    @property
    def free(self) -> list[str]:
        """The columns with no meaning so far."""
        codes = self.codes
        taken = {*self.meant.values(), *codes.diagnoses, *codes.procedures, *codes.doubtful, *codes.others}
        return [name for name in self.sample.columns if name not in taken]

    @property
    def free_dates(self) -> list[str]:
        return [name for name in self.free if columns.holds_dates(self.sample.columns[name])]


def overlap(one: Collection[Hashable], other: Collection[Hashable]) -> float:
    """The share of the smaller set that is in the larger."""
    return len(set(one) & set(other)) / max(1, min(len(set(one)), len(set(other))))


def settle_ids(tables: list[Table]) -> None:
    """Give each table the column that says whose its rows are. An id repeats, and other files have it too."""
    files = Counter(fold(name) for table in tables for name in table.sample.columns)
    for table in tables:
        _choose_among_named(table, files)
        if table.has("any_id") and table.has("person_id") and table.is_named("stays") and not table.has("stay_id"):
            table.meant["stay_id"] = table.meant.pop("any_id")
        elif table.has("any_id") and not table.has("person_id") and table.is_named("persons") and not table.diagnoses:
            table.meant["person_id"] = table.meant.pop("any_id")
    for table in tables:
        if table.diagnoses and not table.has("stay_id"):
            _guess_stay(table, tables)
    for table in sorted(tables, key=lambda table: not table.diagnoses):
        holders = [other for other in tables if other.has("person_id") and other.has("stay_id")]
        named = any(other.meant["person_id"] in table.free for other in holders)
        if not table.has("person_id") and (named or not (table.has("stay_id") and holders)):
            _guess_person(table, [other for other in tables if other is not table])


def _choose_among_named(table: Table, files: Counter[str]) -> None:
    named = columns.candidates(table.sample, "person_id")
    distinct = {name: len(set(table.sample.columns[name])) for name in named}
    if len(named) > 1:
        best = table.meant["person_id"] = max(named, key=lambda name: (files[fold(name)], -distinct[name]))
        if rivals := [name for name in named if distinct[name] != distinct[best]]:
            text = f'Does "{best}" identify a person, rather than "{rivals[0]}"? It is read so. {_CHANGE}'
            table.questions.append(Question(text))


_CHANGE = "If another column does, change person_id in each section of this file."


def _guess_stay(table: Table, tables: list[Table]) -> None:
    """A column that repeats among the diagnoses, and tells apart the dated rows of another file."""

    def keys(own: Table, name: str) -> list[tuple[str | None, ...]]:
        return own.sample.rows(name, *[own.meant["person_id"]] if table.has("person_id") else [])

    for other in sorted(tables, key=lambda other: not other.has("start_date")):
        dated = other.has(*columns.DAYS) or other.free_dates
        lists_stays = other.diagnoses or (other.has("start_date") and not other.has("test", "atc", "name"))
        if other is table or not (other.has("person_id") and dated and lists_stays) or other.has("stay_id"):
            continue
        for name in table.free:
            if name not in other.free or name in other.free_dates:
                continue
            own, theirs = keys(table, name), keys(other, name)
            if len(set(own)) < len(own) and len(set(theirs)) == len(theirs) and overlap(own, theirs) >= 0.5:
                for each in tables:
                    if name in each.free and not (each.has("stay_id") or each.is_named("deaths")):
                        each.meant["stay_id"] = name
                text = f'Does "{name}" identify a stay? It is read so, since it joins {table.sample} to this file.'
                other.questions.append(Question(text))
                return


def _guess_person(table: Table, others: list[Table]) -> None:
    values = table.sample.columns
    known = [other for other in others if other.has("person_id")]
    ids = {value for other in known for value in other.sample.columns[other.meant["person_id"]]}
    names = {fold(other.meant["person_id"]) for other in known}
    own_ids = [table.meant[meaning] for meaning in ("stay_id", "any_id") if table.has(meaning)]
    possible = [*own_ids, *(name for name in table.free if name not in table.free_dates and values[name])]
    possible = [name for name in possible if columns.fits("person_id", values[name])]

    def merit(name: str) -> tuple[int, ...]:
        distinct, rows = len(set(values[name])), len(table.sample.cells[name])
        joins = overlap(values[name], ids) >= 0.5
        repeats = rows / 200 < distinct < rows == len(values[name])
        shared = sum(overlap(values[name], other.sample.columns.get(name, [])) >= 0.5 for other in others)
        described = any(name in other.sample.columns and other.has("sex", "birth_date") for other in others)
        return fold(name) in names, joins, (shared + described) * (distinct > 12), name in own_ids, repeats

    guess = max(possible, key=merit, default=None)
    if guess is None and table.codes.diagnoses and not any(other.codes.diagnoses for other in others):
        raise UserError(f"{table.sample} has diagnoses, but no column that says whose they are. Add one with an id.")
    if guess is None or not (table.diagnoses or any(merit(guess)[:2])):
        return
    table.meant["person_id"] = guess
    if not all(merit(guess)[:2]):
        text = (
            f'Does "{guess}" identify a person? It is read so, since no column is named like a person\'s id. If it '
            f"numbers stays, then every count of persons is a count of stays. {_CHANGE}"
        )
        table.questions.append(Question(text))
