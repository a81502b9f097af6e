"""Decide which of the user's tables and columns stand for which of the registry's."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from comorbase.errors import UserError
from comorbase.init import columns
from comorbase.init.draft import Block, Keys, Question
from comorbase.init.meanings import convert_age, explain_words, join_deaths, leave_out_identifiers
from comorbase.init.samples import Sample
from comorbase.readers.headers import matching
from comorbase.sqltext import quote
from comorbase.study.tables import TABLES

_FILE_NAMES = {
    "persons": "person|patient|demograph|people|population|subject|member",
    "deaths": "death|mortal|^dod",
    "stays": "stay|admission|visit|encounter|episode|contact|discharge",
    "diagnoses": "diag|condition|dx",
    "procedures": "proc|oper",
    "labs": "lab|result|measurement",
    "drugs": "drug|prescri|medic|rx|pharm",
}


@dataclass(eq=False)
class Table:
    """A sample with what its columns mean."""

    sample: Sample
    meant: dict[str, str] = field(init=False)
    codes: list[str] = field(init=False)
    unconfirmed: list[str] = field(init=False)
    procedures: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.meant = columns.recognise(self.sample)
        taken = set(self.meant.values())
        self.procedures = columns.procedure_columns(self.sample, taken)
        self.codes, self.unconfirmed = columns.diagnosis_columns(self.sample, taken | set(self.procedures))

    def has(self, *meanings: str) -> bool:
        """Whether it has any of these."""
        return any(meaning in self.meant for meaning in meanings)

    def first(self, *meanings: str) -> str | None:
        return next((self.meant[meaning] for meaning in meanings if meaning in self.meant), None)

    def is_unique(self, meaning: str) -> bool:
        values = self.sample.columns[self.meant[meaning]]
        return len(set(values)) == len(values)

    def is_named(self, table: str) -> bool:
        return bool(re.search(_FILE_NAMES[table], self.sample.name))


class Mapping:
    """The [source.*] sections for a set of samples."""

    def __init__(self, samples: list[Sample], with_paths: bool) -> None:
        self.tables = [Table(sample) for sample in samples if sample.columns]
        self.with_paths = with_paths
        self.blocks: dict[str, Block] = {}
        self.source_keys: Keys = {}
        self.used: set[Table] = set()
        diagnoses = self._choose("diagnoses", lambda table: any(table.sample.columns[name] for name in table.codes))
        if diagnoses is None:
            raise UserError(_no_diagnoses(samples))
        self.diagnoses = diagnoses
        doubts = self._settle_ids()
        self.stays = self._choose("stays", self._is_stays) or self._own_stays()
        self.dated = any(table and table.has("date", "start_date", "end_date") for table in (diagnoses, self.stays))
        self._persons()
        self._stays()
        self._diagnoses().questions += doubts
        self._other_events()
        self._ask_for_order()

    @property
    def systems(self) -> Counter[str]:
        sample = self.diagnoses.sample
        return columns.systems_of([value for name in self.diagnoses.codes for value in sample.columns[name]])

    def _choose(self, name: str, fits: Callable[[Table], object]) -> Table | None:
        """The fitting table that is named most like this one of the registry's."""
        fitting = [table for table in self.tables if fits(table)]

        def merit(table: Table) -> tuple[bool, ...]:
            has_id = table.has("person_id", "stay_id", "any_id")
            return table.sample.name == name, has_id, table.is_named(name), not table.is_named("deaths")

        return max(fitting, key=merit, default=None)

    def _settle_ids(self) -> list[Question]:
        """Give a meaning to columns that are only called id."""
        for table in self.tables:
            if table.has("any_id") and table.has("person_id") and table.is_named("stays") and not table.has("stay_id"):
                table.meant["stay_id"] = table.meant.pop("any_id")
            elif table.has("any_id") and not table.has("person_id") and table is not self.diagnoses:
                table.meant["person_id"] = table.meant.pop("any_id")
        own = self.diagnoses
        if own.has("person_id") or (own.has("stay_id") and any(map(self._is_stays, self.tables))):
            return []
        others = [name for name in own.sample.columns if name not in {*own.meant.values(), *own.codes}]
        guess = own.first("any_id", "stay_id") or next(iter(others), None)
        if guess is None:
            raise UserError(f"{own.sample} has diagnoses, but no column that says whose they are. Add one with an id.")
        own.meant["person_id"] = guess
        text = (
            f'Does "{guess}" identify a person? It is read so, since no column is named like a person\'s id. If it '
            "numbers stays, then every count of persons is a count of stays. If another column is the id, change "
            "person_id in each section."
        )
        return [Question(text)]

    def _is_stays(self, table: Table) -> bool:
        about_stays = table.has("start_date", "end_date", "sequence") or table.is_named("stays")
        is_events = table.has("test", "atc", "name") or (table.procedures and table.is_named("procedures"))
        has_ids = table.has("person_id") and table.has("stay_id")
        return table is not self.diagnoses and has_ids and about_stays and not is_events

    def _own_stays(self) -> Table | None:
        """A file of discharges is also the table of stays."""
        own = self.diagnoses
        if not own.has("stay_id") and not own.has("date", "start_date", "end_date") and own.is_unique("person_id"):
            if not own.has("died", "age", "kind"):
                return None
            own.meant["stay_id"] = own.meant["person_id"]
        if not own.has("stay_id"):
            return None
        undated = not own.has("date")
        return own if own.has("start_date", "end_date") or undated or own.is_unique("stay_id") else None

    def _add(self, name: str, table: Table, mapped: Keys) -> Block:
        """A section. A column that has a standard name but is not wanted is switched off."""
        block = self.blocks[name] = Block(f"source.{name}")
        self.used.add(table)
        if self.with_paths:
            block.keys["path"] = table.sample.path
        if table.sample.sheet:
            block.keys["sheet"] = table.sample.sheet
        for column in TABLES[name]:
            if mapped.get(column) or matching(column, list(table.sample.columns)):
                block.keys[f"columns.{column}"] = mapped.get(column) or ""
                if column in mapped and not mapped[column] and not table.has(column):
                    text = f"Does {column} hold what its name says? Its values do not look so, and it is not read."
                    block.questions.append(Question(text))
        if (name == "persons" and table in (self.stays, self.diagnoses)) or (
            name == "stays" and table is self.diagnoses
        ):
            block.keys["keep"] = []  # the file's other columns are not this table's
        elif name in ("persons", "stays"):
            leave_out_identifiers(block, table.sample)
        explain_words(block, table.sample)
        return block

    def _persons(self) -> None:
        def fits(table: Table) -> bool:
            describes = table.has("sex", "birth_date", "birth_year", "death_date")
            return table.has("person_id") and describes and table is not deaths

        def lists_deaths(table: Table) -> bool:
            dated = table.has("death_date", "date") and table.has("person_id")
            return dated and table.is_named("deaths") and table not in events

        events = (self.diagnoses, self.stays)
        deaths = self._choose("deaths", lists_deaths)
        table = self._choose("persons", lambda t: fits(t) and t not in events and t.is_unique("person_id"))
        table = table or self._choose("persons", lambda t: t.has("person_id") and t.sample.name == "persons")
        table = table or next((t for t in (self.stays, self.diagnoses) if t and fits(t)), None)
        if table is None:
            if deaths:
                self.source_keys["unknown_persons"] = "add"
                mapped = {"person_id": deaths.first("person_id"), "death_date": deaths.first("death_date", "date")}
                self._add("persons", deaths, mapped).keys["keep"] = []
            return
        changing = ["age"] if table is self.stays else []
        changing += [] if table.is_unique("person_id") else ["age", "region"]
        mapped = {name: table.first(name) for name in TABLES["persons"] if name not in changing}
        block = self._add("persons", table, mapped)
        if deaths and not table.has("death_date"):
            day = deaths.meant.get("death_date") or deaths.meant["date"]
            join_deaths(block, table.sample, deaths.sample, deaths.meant["person_id"], day)
            self.used.add(deaths)

    def _stays(self) -> None:
        if table := self.stays:
            mapped: Keys = {name: table.first(name) for name in TABLES["stays"]}
            mapped["start_date"] = (
                table.first("start_date") if table.has("end_date") else table.first("start_date", "date")
            )
            block = self._add("stays", table, mapped)
            if table.has("age") and table.has("age_unit"):
                convert_age(block, table.sample, table.meant["age"], table.meant["age_unit"])

    def _event_columns(self, table: Table) -> Keys:
        """Whose an event is and when. One that has a stay takes the stay's last day, unless it has its own."""
        linked = table.has("stay_id") and self.stays is not None
        day = table.first("date") if linked else table.first("date", "end_date", "start_date")
        return {"person_id": table.first("person_id"), "stay_id": table.first("stay_id"), "date": day}

    def _diagnoses(self) -> Block:
        table = self.diagnoses
        wide = len(table.codes) > 1
        mapped = self._event_columns(table) | {"code": _shortest(table.codes, table.sample)}
        mapped["system"], mapped["role"] = table.first("system"), None if wide else table.first("role")
        if self.stays is None:
            mapped["sequence"] = table.first("sequence")
        block = self._add("diagnoses", table, mapped)
        if wide:
            block.keys["primary"] = table.codes[0]
            if not columns.is_primary(table.codes[0]):
                text = f'Is "{table.codes[0]}" the primary diagnosis? It is read so. If none is, delete the line above.'
                block.questions.append(Question(text))
        elif table.has("position") and not table.has("role"):
            position = table.meant["position"]
            answer = {"columns.role": position, "values.role": {"1": "primary", "*": "secondary"}}
            block.questions.append(Question(f'Is the diagnosis with "{position}" 1 the primary one?', [answer]))
        if mark := table.first("retracted"):
            text = (
                f'Does "{mark}" mark diagnoses that were withdrawn? They are all read. To leave them out, give a query '
                "whose column dropped says why."
            )
            marked = f"lower({quote(mark)}::VARCHAR) IN ('1', 'true', 'y', 'yes', 'ja')"
            query = f"SELECT *, CASE WHEN {marked} THEN 'retracted' END AS dropped FROM diagnoses"
            block.keys["path"] = table.sample.path
            block.questions.append(Question(text, [{"query": query}]))
        if table.unconfirmed:
            block.comment = f"Not read, as admitting diagnoses or causes of death: {', '.join(table.unconfirmed)}."
        return block

    def _other_events(self) -> None:
        def placed(table: Table, by_stay: bool = False) -> bool:
            if by_stay and table.has("stay_id") and self.stays:
                return True
            return table.has("person_id") and (table.has("date", "start_date", "end_date") or not self.dated)

        if table := self._choose("procedures", lambda t: t.procedures and placed(t, by_stay=True)):
            self._add(
                "procedures", table, self._event_columns(table) | {"code": _shortest(table.procedures, table.sample)}
            )
        wanted: dict[str, Callable[[Table], bool]] = {
            "labs": lambda t: t.has("test") and t.has("value") and placed(t),
            "drugs": lambda t: t.has("atc", "name") and placed(t),
        }
        for name, fits in wanted.items():
            if table := self._choose(name, fits):
                day = table.first("date", "start_date", "end_date")
                self._add(name, table, {column: table.first(column) for column in TABLES[name]} | {"date": day})
        for table in self.tables:  # ingest would otherwise read these by their names
            if self.with_paths and table.sample.name in TABLES and table.sample.name not in self.blocks:
                comment = f"{table.sample} lacks columns that this table needs. Map them, and remove ignore."
                self.blocks[table.sample.name] = Block(f"source.{table.sample.name}", comment, {"ignore": True})

    def _ask_for_order(self) -> None:
        stays = self.stays
        if self.dated or not stays or stays.has("sequence") or stays.is_unique("person_id"):
            return
        column = stays.meant["stay_id"]
        if all(value.isdigit() for value in stays.sample.columns[column]):
            text = f'There are no dates. Does a higher "{column}" mean a later stay? Phenotypes need that order.'
            self.blocks["stays"].questions.append(Question(text, [{"columns.sequence": column}]))


def _shortest(names: list[str], sample: Sample) -> str | list[str]:
    """The columns as one name, as a pattern that matches just them, or as a list."""
    pattern = re.sub(r"\d+$", "[0-9]*", names[0])
    header = list(sample.columns)
    if len(names) > 2 and [header[place] for place in matching(pattern, header)] == names:
        return pattern
    return names if len(names) > 1 else names[0]


def _no_diagnoses(samples: list[Sample]) -> str:
    seen = [f"  {sample}: {', '.join(sample.columns)}" for sample in samples[:12]]
    if problems := [sample.problem for sample in samples if sample.problem]:
        others = ["No column of the other files holds ICD codes."] * (len(problems) < len(samples))
        return "\n".join(problems[:12] + others)
    return "\n".join(
        [
            "No column holds ICD-9 or ICD-10 codes in its first rows. The tables and their columns:",
            *seen,
            'A column of ICD-9 codes is recognised by its name: call it "diagnosis", or write [source] yourself.',
        ]
    )
