"""From typed rows to store.*: keys, links and the rules of a life. All of it may run on Spark.

A checked table has the rule that rejects or drops each row, or null, and the repair that a kept row needed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.models.shared.expressions import STAYS_PER_PERSON, days_between
from comorbase.models.shared.timeline import stays_holding
from comorbase.readers.dates import EARLIEST, OPEN_END
from comorbase.readers.rules import Rules
from comorbase.study.source import Source
from comorbase.study.tables import TABLES

NO_PERSON = "the person is not in persons, or was rejected there"
NO_OTHER_RECORD = "the person has no other record"
BEFORE_BIRTH, AFTER_DEATH, ENDED_AT_DEATH = "before birth", "after death", "moved back to the day of death"
BEGUN_AT_BIRTH, NEVER_ALIVE = "start moved up to the day of birth", "death before birth, so both are left empty"
LIFE_RULES = (BEFORE_BIRTH, AFTER_DEATH, ENDED_AT_DEATH, BEGUN_AT_BIRTH, NEVER_ALIVE)
DOUBTS = {
    "birth_date_guess": "date",
    "death_date_guess": "date",
    "known_dead": "boolean",
    "start_unknown": "boolean",
    "end_unknown": "boolean",
}
"""What is known of a partial or unreadable date. A partial one is its outer bound until lives.py settles it."""
_PERSON_TYPES = {
    "sex": "string",
    "birth_date": "date",
    "birth_year": "int32",
    "death_date": "date",
    "age": "int32",
    "region": "string",
    "observed_from": "date",
    "observed_to": "date",
} | DOUBTS


def _first(*cases: tuple[ir.BooleanValue, int]) -> ir.IntegerValue:
    """The rule of the first condition that holds."""
    return (ibis.cases(*cases) if cases else ibis.null()).cast("int16")


def _verdict(*faults: tuple[ir.BooleanValue, int]) -> ir.IntegerValue:
    """The rule that a row has already, or else that of its first fault."""
    return ibis.cases((_.rule.notnull(), _.rule), *faults).cast("int16")


def day_literal(day: date | None) -> ir.DateValue:
    return ibis.literal(day, "date") if day else ibis.null().cast("date")


def joined(rows: ir.Table, other: ir.Table, *keys: str) -> ir.Table:
    """The rows with the other table's columns, which are null where it has no match."""
    added = [column for column in other.columns if column not in keys]
    return rows.left_join(other, list(keys)).select(*rows.columns, *added)


def _kept(checked: ir.Table) -> ir.Table:
    return checked.filter(checked.rule.isnull())


def born_from(persons: ir.Table) -> ir.DateValue:
    """The first day on which the person may have been alive."""
    return persons.birth_date.fill_null(ibis.date(persons.birth_year.cast("int32"), 1, 1))


def _lives(people: ir.Table, *keys: str) -> ir.Table:
    return people.select(*keys, "death_date", born_from=born_from(people))


def _with_doubts(rows: ir.Table) -> ir.Table:
    absent = {column: ibis.null().cast(dtype) for column, dtype in DOUBTS.items() if column not in rows.columns}
    return rows.mutate(**absent)


def _stay_key(person_key: ir.IntegerValue, number: ir.IntegerValue) -> ir.IntegerValue:
    return person_key.cast("int64") * STAYS_PER_PERSON + number


@dataclass
class Cleaning:
    rules: Rules
    source: Source
    dated: bool
    end_of_data: date | None

    def check_persons(self, rows: ir.Table) -> ir.Table:
        """Of two dates that contradict each other neither can be trusted, but the person is kept."""
        t = _with_doubts(rows)
        never_alive = (t.death_date < born_from(t)).fill_null(False)
        backwards = (t.observed_to < t.observed_from).fill_null(False)
        emptied = dict.fromkeys(("birth_date", "birth_year", "death_date"), never_alive)
        emptied |= {"observed_from": backwards, "observed_to": backwards}
        return t.mutate(
            repair=_first(
                (never_alive, self.rules.repair(NEVER_ALIVE)),
                (backwards, self.rules.repair("observed_to is before observed_from, so both are left empty")),
            ),
            known_dead=t.known_dead | never_alive,
            start_unknown=t.start_unknown | backwards,
            end_unknown=t.end_unknown | backwards,
            **{column: bad.ifelse(None, t[column]) for column, bad in emptied.items()},
        )

    def persons_seen(self, tables: Sequence[ir.Table]) -> ir.Table:
        """With no persons file, everyone that another table names."""
        ids = [rows.filter(rows.rule.isnull(), rows.person_id.notnull()).select("person_id") for rows in tables]
        unknown = {column: ibis.null().cast(dtype) for column, dtype in _PERSON_TYPES.items()}
        return ibis.union(*ids).distinct().mutate(rule=_first(), **unknown)

    def with_strangers(self, checked: ir.Table, seen: ir.Table) -> ir.Table:
        """The persons, and those whom only other tables name. A rejected person stays rejected."""
        strangers = seen.anti_join(checked.select("person_id"), "person_id")
        return checked.select(*seen.columns).cast(seen.schema()).union(strangers.select(*seen.columns))

    def number_persons(self, checked: ir.Table) -> ir.Table:
        kept = _kept(checked)
        columns = {column: kept[column].cast(dtype) for column, dtype in _PERSON_TYPES.items()}
        return kept.select(
            "person_id", person_key=ibis.row_number().over(order_by="person_id").cast("int32"), **columns
        )

    def check_life(self, table: str, rows: ir.Table, people: ir.Table, listed: bool) -> ir.Table:
        """Link a death, a migration or a period to its person. listed is whether a file lists all persons."""
        rules, own = self.rules, list(TABLES[table])[1:]
        t = joined(rows, people.select("person_id", "person_key", born_from=born_from(people)), "person_id")
        faults = [(t.person_key.isnull(), rules.reject(NO_PERSON) if listed else rules.drop(NO_OTHER_RECORD))]
        repair = _first()
        if table == "coverage":
            faults.append((t.observed_to < t.observed_from, rules.reject("ends before it starts")))
        elif table == "migrations":
            faults += [(t.date.isnull(), rules.reject("no date")), (t.direction.isnull(), rules.reject("no direction"))]
        else:
            t, own = _with_doubts(t), [*own, "death_date_guess"]
            faults.append((t.death_date.isnull() & ~t.known_dead.fill_null(False), rules.drop("no day of death")))
            too_early = t.death_date < t.born_from
            repair = _first((too_early, rules.repair("death_date is before birth, and is left empty")))
            t = t.mutate(rule=_verdict(*faults), repair=repair, death_date=too_early.ifelse(None, t.death_date))
            return t.select("row_id", "person_key", *own, "rule", "repair")
        return t.select("row_id", "person_key", *own, rule=_verdict(*faults), repair=repair)

    def check_stays(self, rows: ir.Table, people: ir.Table, ordered: bool) -> ir.Table:
        t, rules = joined(rows, _lives(people, "person_id", "person_key"), "person_id"), self.rules
        is_open = t.end_date >= OPEN_END
        start = t.start_date.fill_null(is_open.ifelse(day_literal(None), t.end_date))
        end = is_open.ifelse(ibis.greatest(start, day_literal(self.end_of_data)), t.end_date.fill_null(start))
        faults = [(t.person_key.isnull(), rules.reject(NO_PERSON))]
        if ordered:
            faults.append((t.sequence.isnull(), rules.reject("no sequence")))
        if self.dated:
            faults += [
                (start.isnull(), rules.reject("no date")),
                (end < start, rules.reject("ends before it starts")),
                (end < t.born_from, rules.reject(BEFORE_BIRTH)),
                (start > t.death_date, rules.reject(AFTER_DEATH)),
            ]
        repair = _first(
            (is_open, rules.repair("open end censored at the end of data")),
            (end > t.death_date, rules.repair(ENDED_AT_DEATH)),
            (start < t.born_from, rules.repair(BEGUN_AT_BIRTH)),
        )
        return t.select(
            "row_id",
            "person_key",
            "sequence",
            "kind",
            stay_id=t.stay_id.cast("string"),
            age=t.age.cast("int32"),
            died=t.died == "true",
            start_date=(start < t.born_from).ifelse(t.born_from, start),
            end_date=(end > t.death_date).ifelse(t.death_date, end),
            rule=_verdict(*faults),
            repair=repair,
        )

    def stays_seen(self, diagnoses: ir.Table, people: ir.Table) -> ir.Table:
        """With no stays file, the stays that diagnoses name. Each runs from its first to its last diagnosis."""
        t = joined(_kept(diagnoses), _lives(people, "person_id", "person_key"), "person_id")
        t = t.filter(t.person_key.notnull(), t.stay_id.notnull())
        if self.dated:
            t = t.filter(t.date >= t.born_from.fill_null(t.date), t.date <= t.death_date.fill_null(t.date))
        stays = t.group_by("person_key", "stay_id").aggregate(
            start_date=t.date.min(), end_date=t.date.max(), sequence=t.sequence.min()
        )
        return stays.mutate(rule=_first())

    def number_stays(self, checked: ir.Table) -> ir.Table:
        kept = _kept(checked)
        order = ["start_date", "sequence", "end_date", "stay_id"] if self.dated else ["sequence", "stay_id"]
        place = ibis.row_number().over(group_by="person_key", order_by=order) + 1
        numbered = kept.mutate(sequence=place.cast("int32"))
        numbered = numbered.drop(*{"row_id", "rule", "repair"} & set(kept.columns))
        return numbered.mutate(stay_key=_stay_key(numbered.person_key, numbered.sequence))

    def check_events(
        self,
        rows: ir.Table,
        people: ir.Table,
        stays: ir.Table | None,
        *,
        has_person: bool,
        has_lives: bool,
        stays_per_person: bool,
    ) -> ir.Table:
        """Link each event to its person and its stay, and date it.

        Only the joins that the source needs are made. Without stays there is no stay_key, and nothing to repair.
        """
        rules = self.rules
        if has_person:
            t = joined(rows, people.select("person_id", "person_key"), "person_id")
        else:
            t = rows.mutate(person_key=ibis.null().cast("int32"))
        own = {column: _[column] for column in ("date", "value", "comparator", "days_supply") if column in t.columns}
        faults = [(_.person_key.isnull() & _.person_id.notnull(), rules.reject(NO_PERSON))]
        if stays is not None:
            t, faults = self._link(t.mutate(rule=_verdict(*faults)), stays, stays_per_person), []
            own |= {"stay_key": _.stay_key, "repair": _.repair}
        if stays_per_person or stays is None:
            faults.append((_.person_key.isnull(), rules.reject("no person_id")))
        if self.dated:
            faults.append((_.date.isnull(), rules.reject("no date")))
        if has_lives and self.dated:
            t = joined(t, _lives(people, "person_key"), "person_key")
            too_late = after_death = t.date > t.death_date
            if stays is not None:
                too_late &= ~(t.stay_key.notnull() & (t.stay_end == t.death_date))
                own["date"] = after_death.ifelse(t.death_date, t.date)
                own["repair"] = t.repair.fill_null(_first((after_death, rules.repair(ENDED_AT_DEATH))))
            faults += [(t.date < t.born_from, rules.reject(BEFORE_BIRTH)), (too_late, rules.reject(AFTER_DEATH))]
        if "role" in t.columns:
            own |= {"is_primary": t.role == "primary", "present_on_admission": t.present_on_admission == "true"}
        return t.select("row_id", "person_key", "cell", rule=_verdict(*faults), **own)

    def _link(self, rows: ir.Table, stays: ir.Table, stays_per_person: bool) -> ir.Table:
        """An event whose stay is unknown is kept if it has a person and a day of its own."""
        keys = ["person_key", "stay_id"] if stays_per_person else ["stay_id"]
        if rows.stay_id.type().is_integer():
            stays = stays.mutate(stay_id=stays.stay_id.cast("int64"))
        t = joined(rows, stays.select(*keys, "stay_key", stay_end=stays.end_date), *keys)
        owner = (t.stay_key // STAYS_PER_PERSON).cast("int32")
        lost = t.stay_id.notnull() & t.stay_key.isnull()
        faults = [(owner != t.person_key, self.rules.reject("the stay is another person's"))]
        if not stays_per_person:
            alone = t.person_key.isnull() | t.date.isnull()
            faults.append((lost & alone, self.rules.reject("the stay is not in stays, or was rejected there")))
        return t.mutate(
            person_key=t.person_key.fill_null(owner),
            date=t.date.fill_null(t.stay_end),
            rule=_verdict(*faults),
            repair=_first((lost, self.rules.repair("kept without its stay, which is unknown"))),
        )

    def kept_events(self, checked: ir.Table, records: ir.Table) -> ir.Table:
        """The kept rows with what their cells stand for."""
        kept = _kept(checked)
        t = kept.inner_join(records, "cell").select(*kept.columns, *records.columns[1:])
        if "is_primary" not in t.columns:
            return t
        return t.mutate(role=ibis.cases((t.is_primary, "primary"), (~t.is_primary, "secondary")))

    def once_each(self, events: ir.Table) -> ir.Table:
        """One row for a code that a stay's episodes, or the columns of one line, repeat on a day."""
        ways = {"role": _.role.min(), "present_on_admission": _.present_on_admission.max()}
        merged = {column: way for column, way in ways.items() if column in events.columns}
        return (
            events.group_by([c for c in events.columns if c not in merged]).aggregate(**merged)
            if merged
            else events.distinct()
        )

    def with_day_keys(self, diagnoses: ir.Table) -> ir.Table:
        return diagnoses.mutate(
            stay_key=_stay_key(diagnoses.person_key, days_between(day_literal(EARLIEST), diagnoses.date))
        )

    def day_stays(self, diagnoses: ir.Table) -> ir.Table:
        """With no stays file, each day with a diagnosis is a stay."""
        days = diagnoses.select("person_key", "date").distinct()
        place = ibis.row_number().over(group_by="person_key", order_by="date") + 1
        t = self.with_day_keys(days.mutate(sequence=place.cast("int32")))
        return t.select("stay_key", "person_key", "sequence", start_date=t.date, end_date=t.date)

    def within_stays(self, events: ir.Table, stays: ir.Table) -> ir.Table:
        """Give events that name no stay the first of the person's stays that holds their day."""
        days = events.select("person_key", "date").distinct()
        held = stays_holding(days, "date", stays.select("person_key", "stay_key", "start_date", "end_date"))
        held = held.select("person_key", "date", "stay_key")
        firsts = held.group_by("person_key", "date").aggregate(stay_key=held.stay_key.min())
        return joined(events.drop(*{"stay_key"} & set(events.columns)), firsts, "person_key", "date")
