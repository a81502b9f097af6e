"""Decide which of the user's tables and columns stand for which of the registry's."""

import re
from dataclasses import dataclass, field

from comorbase.errors import UserError
from comorbase.ingest.names import OTHER_CODES, goes_by
from comorbase.init.codes import is_primary
from comorbase.init.columns import DAYS, families, shortest
from comorbase.init.contacts import find_contacts, is_linked
from comorbase.init.draft import Block, Keys, Question, listed
from comorbase.init.meanings import convert_age, explain_words
from comorbase.init.samples import Sample, words
from comorbase.init.tables import Table, settle_ids
from comorbase.readers.headers import matching
from comorbase.sqltext import quote
from comorbase.study.tables import KEEPING, TABLES

_ENDS = ("death_date", "end_date", "observed_to")
"""A refresh stops at a column that is named like one of these, until the study says what it is."""


@dataclass
class Layout:
    """One of the user's tables, read as one of the registry's."""

    name: str
    table: Table
    block: Block
    days: list[str] = field(default_factory=list)
    """The dates that it could have."""
    codes: list[str] = field(default_factory=list)
    """Its columns of diagnoses."""


class Mapping:
    """The [source.*] sections for a set of samples. Keys and questions of [source] itself go into `top`."""

    def __init__(self, samples: list[Sample], top: Block, with_paths: bool) -> None:
        self.tables = [Table(sample) for sample in samples if sample.columns]
        self.top, self.with_paths = top, with_paths
        self.layouts: list[Layout] = []
        settle_ids(self.tables)
        self.coded = [table for table in self.tables if table.diagnoses and table.has("person_id", "stay_id")]
        if not self.coded:
            raise UserError(_no_diagnoses(samples, self.tables))
        self.contacts = find_contacts(self.tables)
        self.events = [table for table in self.tables if table in self.coded or table in self.contacts]
        self.dated = any(table.has(*DAYS) for table in self.events)
        self._lives(self._persons())
        for table in self.contacts:
            self._stays(table)
        for table in self.coded:
            for system, codes in table.by_system.items():
                self._diagnoses(table, codes, system)
        for table in self.tables:
            self._other_events(table)
        self.layouts.sort(key=lambda layout: list(TABLES).index(layout.name))

    @property
    def blocks(self) -> list[Block]:
        return [layout.block for layout in self.layouts]

    def unread(self, table: Table) -> list[str]:
        """The columns that no section maps."""
        header, keys = list(table.sample.columns), [each.block.keys for each in self.layouts if each.table is table]
        given = [names for own in keys for key, names in own.items() if key.startswith("columns.") or key == "primary"]
        names = [name for names in given for name in ([names] if isinstance(names, str) else names)]
        read = {place for name in names for place in matching(name, header)}
        return [name for place, name in enumerate(header) if place not in read]

    def of(self, name: str) -> list[Layout]:
        return [layout for layout in self.layouts if layout.name == name]

    def _add(self, name: str, table: Table, mapped: Keys, unread: tuple[str, ...] = ()) -> Block:
        """A section. Columns that `mapped` does not name take the column of their own meaning, unless `unread`."""
        sample, block = table.sample, Block(f"source.{name}", questions=table.questions)
        table.questions = []
        self.layouts.append(Layout(name, table, block))
        block.keys |= {"path": sample.path} if self.with_paths else {}
        block.keys |= {"sheet": sample.sheet} if sample.sheet else {}
        header = list(sample.columns)
        for column in TABLES[name]:
            own = None if column in unread else mapped.get(column, table.first(column))
            alike = [header[place] for place in matching(column, header)]
            alike += [each for each in header if column in _ENDS and goes_by(column, each)]
            if own or alike:
                block.keys[f"columns.{column}"] = own or ""
            odd = [each for each in alike if each in table.free and sample.columns[each]]
            if odd and not own and column not in unread:
                text = f'Is it right to leave "{odd[0]}" unread? Its values do not look like {column}.'
                block.questions.append(Question(text, blocking=TABLES[name][column] == "date"))
        if name in KEEPING:
            block.keys["keep"] = []
        if not (name in ("diagnoses", "procedures") and self._stay_id(table)):
            self.layouts[-1].days = [c for c, kind in TABLES[name].items() if kind == "date" and c not in unread]
        explain_words(block, sample)
        return block

    def _persons(self) -> list[Table]:
        """A file of persons or, with none, the contacts that describe them."""

        def describes(table: Table) -> bool:
            return table.has("person_id") and table.has("sex", "birth_date", "birth_year", "death_date")

        def lists_persons(table: Table) -> bool:
            other = any(map(table.is_named, ("deaths", "migrations"))) or table.has("test", "atc", "name")
            whole = table.has("sex", "birth_date", "birth_year") and table.is_unique("person_id")
            whole = whole or (
                table.has("death_date") and len(table.rows("death_date")) < len(table.rows("person_id")) / 2
            )
            whole = whole or (table.is_named("persons") and (describes(table) or table.sample.name == "persons"))
            return table.has("person_id") and whole and not other and table not in self.events

        def merit(table: Table) -> tuple[bool, bool, int]:
            return table.sample.name == "persons", table.is_named("persons"), len(table.rows("person_id"))

        if listing := max(filter(lists_persons, self.tables), key=merit, default=None):
            self._add("persons", listing, {}, () if listing.is_unique("person_id") else ("age", "region"))
            return [listing]
        describing = list(filter(describes, self.events))
        for table in describing:
            once = len(describing) == 1 and len(set(table.rows("person_id"))) == len(table.rows("person_id"))
            unread = ("age",) * (table in self.contacts or not once) + ("region",) * (not once)
            unread += ("observed_from", "observed_to") * (not table.has("observed_from", "observed_to"))
            self._add("persons", table, {}, unread)
        if describing and len(self.tables) > 1:
            self.top.keys["unknown_persons"] = "add"
        return describing

    def _lives(self, persons: list[Table]) -> None:
        """Deaths, moves and periods of coverage from every other table that has them."""
        for table in self.tables:
            if table.has("person_id") and table.has("emigration", "immigration") and not table.is_named("migrations"):
                self._migrations(table, None)
            if not table.has("person_id") or table in persons:
                continue
            alone = table not in self.events
            day = table.first("date") or next(iter(table.free_dates), None)
            if table.has("death_date"):
                self._add("deaths", table, {})
            elif alone and table.is_named("deaths") and day:
                block = self._add("deaths", table, {"death_date": day})
                if len(table.free_dates) + table.has("date") > 1:
                    block.questions.append(Question(f'Is "{day}" the day of death? If not, change death_date.'))
            elif alone and table.is_named("migrations"):
                self._migrations(table, day)
            elif table.has("observed_from") and table.has("observed_to"):
                self._add("coverage", table, {})
            elif alone and table.is_named("coverage") and table.has("start_date") and table.has("end_date"):
                days = {"observed_from": table.first("start_date"), "observed_to": table.first("end_date")}
                self._add("coverage", table, days)

    @property
    def has_deaths(self) -> bool:
        return any(layout.block.keys.get("columns.death_date") for layout in self.layouts)

    def _migrations(self, table: Table, day: str | None) -> None:
        ways = {"out": table.first("emigration"), "in": table.first("immigration")}
        if any(ways.values()):
            for way, column in ways.items():
                if column:
                    block = self._add("migrations", table, {"date": column}, ("direction",))
                    block.keys["constants.direction"] = way
                    if None in table.sample.cells[column] and not table.sample.sheet:
                        block.keys["path"] = table.sample.path
                        block.keys["query"] = f"SELECT * FROM migrations WHERE {quote(column)} IS NOT NULL"
        elif day:
            block = self._add("migrations", table, {"date": day})
            if table.has("direction"):
                return
            few = [name for name in table.free if len(set(table.sample.columns[name])) == 2]
            if (named := table.constant("direction")) and not few:
                block.keys["constants.direction"] = named
            else:
                answers: list[Keys] = [{"constants.direction": "out"}, {"constants.direction": "in"}]
                for name in few:
                    meanings = dict(zip(sorted(set(table.sample.columns[name])), ("in", "out"), strict=True))
                    answers.append({"columns.direction": name, "values.direction": meanings})
                block.questions.append(Question("Which way do these moves go?", answers, assumed=True))

    def _stays(self, table: Table) -> None:
        contacts = self.contacts[table]
        end = table.first("episode_end", "end_date")
        start = table.first("start_date") if end else table.first("start_date", "date")
        unread = ("died",) * (self.has_deaths and self.dated)  # the day of death tells, with no question about codes
        block = self._add("stays", table, {"stay_id": contacts.id, "start_date": start, "end_date": end}, unread)
        if contacts.episodes:
            block.keys["episodes"] = True
        if not table.has("kind") and (kind := table.constant("kind")):
            block.keys["constants.kind"] = kind
        if table.has("age") and table.has("age_unit"):
            convert_age(block, table.sample, table.meant["age"], table.meant["age_unit"])
        column = table.first("stay_id")
        unordered = not (self.dated or table.has("sequence") or table.is_unique("person_id") or table.free_dates)
        if (
            column
            and column != table.first("person_id")
            and unordered
            and all(value.isdigit() for value in table.sample.columns[column])
        ):
            text = f'There are no dates. Does a higher "{column}" mean a later stay? Phenotypes need that order.'
            block.questions.append(Question(text, [{"columns.sequence": column}], blocking=False))

    def _stay_id(self, table: Table) -> str | list[str] | None:
        """How a table's rows name one of the stays that are read."""
        if table in self.contacts:
            return self.contacts[table].id
        for stays, contacts in self.contacts.items():
            if is_linked(table, stays):
                within_person = contacts.id == [stays.meant["person_id"], stays.meant["stay_id"]]
                own = table.meant["stay_id"]
                return [table.meant["person_id"], own] if within_person and table.has("person_id") else own
        return None

    def _event_columns(self, table: Table) -> Keys:
        """Whose an event is and when. One that has a stay takes the stay's last day, unless it has its own."""
        stay = self._stay_id(table)
        day = table.first("date") if stay else table.first("date", "start_date", "end_date")
        return {"stay_id": stay or (None if self.contacts else table.first("stay_id")), "date": day}

    def _diagnoses(self, table: Table, codes: list[str], system: str | None) -> None:
        sample = table.sample
        if is_primary(codes[0]) and len(codes) > 2 and sample.cells[codes[0]] == sample.cells[codes[1]]:
            codes, sure_of_primary = codes[1:], True  # the list repeats the primary one
        else:
            sure_of_primary = is_primary(codes[0])
        wide = len(codes) > 1
        mapped = self._event_columns(table) | {"code": shortest(codes, sample)}
        flags = [name for name in table.free if goes_by("present_on_admission", name)]
        if len(flags) == len(codes):
            mapped["present_on_admission"] = shortest(flags, sample)
        others = [name for name in table.free_dates if not of_procedure(name)]
        days = [family for family in families(others) if len(family) == len(codes)]
        if wide and len(days) == 1:
            mapped["date"] = shortest(days[0], sample)
        block = self._add("diagnoses", table, mapped, ("role",) * wide + ("sequence",) * bool(self.contacts))
        self.layouts[-1].codes = codes
        if system and not table.has("system"):
            block.keys["constants.system"] = system
        if flags and len(flags) != len(codes):
            text = (
                f"Which diagnoses do {listed(flags)} belong to? They are not read, since there are "
                f"{len(codes)} columns of codes. To read them, give the codes that have one a section of their own."
            )
            block.questions.append(Question(text))
        if wide and sure_of_primary:
            block.keys["primary"] = codes[0]
        elif wide:
            text = f'Is "{codes[0]}" the primary diagnosis? Without the line, no diagnosis has a role.'
            block.questions.append(Question(text, [{"primary": codes[0]}], assumed=True))
        elif table.has("position") and not table.has("role"):
            position = table.meant["position"]
            answer = {"columns.role": position, "values.role": {"1": "primary", "*": "secondary"}}
            block.questions.append(Question(f'Is the diagnosis with "{position}" 1 the primary one?', [answer]))
        _ask_about_codes(block, table)

    def _other_events(self, table: Table) -> None:
        placed = table.has("person_id") and (table.has(*DAYS) or table.free_dates or not self.dated)
        if (codes := table.codes.procedures) and (placed or self._stay_id(table)):
            mapped = self._event_columns(table) | {"code": shortest(codes, table.sample)}
            days = list(filter(of_procedure, table.free_dates))
            if len(days) in (1, len(codes)):
                mapped["date"] = shortest(days, table.sample)
            self._add("procedures", table, mapped)
        if placed and table.has("test") and table.has("value"):
            self._add("labs", table, {"date": table.first(*DAYS)})
        if placed and table.has("atc", "name"):
            self._add("drugs", table, {"date": table.first(*DAYS)})


def of_procedure(name: str) -> bool:
    return bool(re.search(OTHER_CODES["procedures"], re.sub("date|dt|day", "", words(name))))


def _ask_about_codes(block: Block, table: Table) -> None:
    codes, sample = table.codes, table.sample
    for family in families(codes.doubtful):
        then = "If so, add it to code" if codes.diagnoses else "It is read so. If not, take it out of code"
        text = f'Does "{shortest(family, sample)}" hold ICD diagnoses? In doubt, since {codes.doubtful[family[0]]}.'
        block.questions.append(Question(f"{text} {then}."))
    for name in table.free:
        if goes_by("system", name) and sample.columns[name]:
            text = (
                f'Are all rows ICD diagnoses? "{name}" has {listed(sorted(set(sample.columns[name])))}. If some are '
                "not, leave them out with a query."
            )
            block.questions.append(Question(text))
    if mark := table.first("retracted"):
        text = (
            f'Does "{mark}" mark diagnoses that were withdrawn? They are all read. To leave them out, give a query '
            "whose column dropped says why."
        )
        marked = f"lower({quote(mark)}::VARCHAR) IN ('1', 'true', 'y', 'yes', 'ja')"
        query = f"SELECT *, CASE WHEN {marked} THEN 'retracted' END AS dropped FROM diagnoses"
        block.keys["path"] = sample.path
        block.questions.append(Question(text, [{"query": query}]))
    if codes.others:
        block.comment = f"Not read as diagnoses: {_others(table)}."


def _others(table: Table) -> str:
    return listed([f"{name} ({kind})" for name, kind in table.codes.others.items()])


def _no_diagnoses(samples: list[Sample], tables: list[Table]) -> str:
    if problems := [sample.problem for sample in samples if sample.problem]:
        others = ["No column of the other files holds ICD codes."] * (len(problems) < len(samples))
        return "\n".join(problems[:12] + others)
    if other_codes := [f"  {table.sample}: {_others(table)}" for table in tables if table.codes.others]:
        advice = "Map other classifications to ICD first. If a column does hold ICD diagnoses, write [source] yourself."
        return "\n".join(
            [
                "No column holds ICD diagnoses. These hold other codes:",
                *other_codes[:12],
                advice,
            ]
        )
    return "\n".join(
        [
            "No column holds ICD-9 or ICD-10 codes in its first rows. The tables and their columns:",
            *(f"  {sample}: {', '.join(sample.columns)}" for sample in samples[:12]),
            'A column of ICD-9 codes is recognised by its name: call it "diagnosis", or write [source] yourself.',
        ]
    )
