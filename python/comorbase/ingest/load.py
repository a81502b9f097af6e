"""Turn the source's files into store.*, one table after another."""

from collections.abc import Sequence
from datetime import date

import duckdb
import ibis.expr.types as ir

from comorbase.codes.catalogue import describe
from comorbase.engine.context import Context
from comorbase.errors import UserError
from comorbase.ingest import mapping, typed
from comorbase.ingest.accounts import account
from comorbase.ingest.amend import Amendment
from comorbase.ingest.distinct_values import Cell, clean_cells, record_columns
from comorbase.ingest.ids import question_strangers, question_twins, refuse_rounded
from comorbase.ingest.layouts import combined
from comorbase.ingest.opt_out import drop_opted_out
from comorbase.ingest.redelivered import drop_with_stays, follow_stays
from comorbase.ingest.repeats import merge_repeats
from comorbase.ingest.staged import Intake, Staged
from comorbase.ingest.timing import dates_as_order, settle_calendar
from comorbase.modeling.catalog import catalog
from comorbase.models.registry import cleaning as cleaning_sql
from comorbase.models.registry import core as core_sql
from comorbase.models.registry.lives import Lives, residence, with_deaths
from comorbase.readers.dates import OPEN_END
from comorbase.readers.files import Reader
from comorbase.sqltext import quote
from comorbase.study.tables import EVENTS, IDS, KEEPING, LIVES, TABLES

MANY_CODES = 20
FEW_OPEN = 0.01
"""The share of persons, or of periods, whose coverage may have no end without data_end."""


def load_source(ctx: Context) -> None:
    with Reader(ctx.connection, ctx.temporary) as reader:
        intake = Intake(ctx, reader)
        try:
            Load(intake, _stage_all(intake)).run()
        except (duckdb.OutOfMemoryException, duckdb.InterruptException):
            raise
        except duckdb.Error:
            for file in intake.files:  # Parquet is read in place, so its damage shows in whichever query meets it
                file.refuse_damage()
            raise
        intake.release()


def _stage_all(intake: Intake) -> dict[str, list[Staged]]:
    origins = intake.locator.origins()
    tables: dict[str, list[Staged]] = {}
    for done, (table, layouts) in enumerate(origins.items()):
        intake.ctx.progress(done, 2 * len(origins), f"reading {table}")
        for origin in layouts:
            if staged := mapping.stage(intake, table, origin, mapping.is_shared(table, origin, origins)):
                tables.setdefault(table, []).append(staged)
    for table, file in intake.locator.overlooked(origins):
        advice = f'To read it, write path = "{file}" in [source.{table}]; if not, ignore = true.'
        intake.ctx.note(table, f"{file} is not read, and the study has no {table} file. {advice}")
    follow_stays(tables)
    if intake.source.opt_out:
        drop_opted_out(intake, [staged for layouts in tables.values() for staged in layouts])
    return tables


class Load:
    def __init__(self, intake: Intake, tables: dict[str, list[Staged]]) -> None:
        self.intake, self.ctx, self.source = intake, intake.ctx, intake.source
        self.calendar = settle_calendar(intake, tables)
        self.dated = self.calendar in ("shared", "shifted")
        mapping.use_stay_numbers(tables)
        for staged in (staged for layouts in tables.values() for staged in layouts):
            typed.read_values(staged)
            if not self.dated:
                dates_as_order(staged)
        self.tables = {table: combined(layouts) for table, layouts in tables.items()}
        self.end_given = self._end_given()
        self.cleaning = cleaning_sql.Cleaning(intake.rules, self.source, self.dated, self._end_of_data())
        self.analysis_system: str | None = None
        self.people = ""
        """The table of the persons, with their keys."""

    def run(self) -> None:
        people = self._people()
        if "deaths" in self.tables:
            self.people, people = self._scratch("people", with_deaths(people, self._life("deaths", people)))
        if "stays" in self.tables:
            drop_with_stays(self.tables)
            merge_repeats(self.tables["stays"])
        cells = {table: clean_cells(self.tables[table]) for table in EVENTS if table in self.tables}
        conditions = [self.calendar, [self._repeats_codes(self.tables[table], own) for table, own in cells.items()]]
        amendment = Amendment(self.intake, self.tables, self.people, conditions)
        stays = self._stays(people, amendment)
        for table, own in cells.items():
            self.ctx.progress(len(self.tables) + list(self.tables).index(table), 2 * len(self.tables), table)
            self._events(self.tables[table], own, people, stays, amendment)
        self._persons(people)
        for table in KEEPING:
            self._define_core(table)

    def _rows(self, table: str) -> ir.Table:
        return self.ctx.table(self.tables[table].view).drop(*self.tables[table].extras)

    def _has(self, table: str, *columns: str) -> bool:
        return table in self.tables and any(column in self.tables[table].columns for column in columns)

    @property
    def _has_deaths(self) -> bool:
        return self._has("persons", "death_date") or "deaths" in self.tables

    def _scratch(self, owner: str, rows: ir.Table) -> tuple[str, ir.Table]:
        name = self.intake.name(owner)
        if not self.ctx.on_spark:
            return name, self.ctx.scratch(name, rows)
        self.ctx.view(name, rows)  # of the files that the executors write, so the rows stay with them
        return name, self.ctx.table(name)

    def _end_given(self) -> bool:
        """Whether the source says when each living person's coverage ends. The last day in the data does not."""
        ends = [self.tables[table] for table in ("persons", "coverage") if self._has(table, "observed_to")]
        if self.source.data_end or not ends or self.calendar != "shared":
            return bool(self.source.data_end or ends)
        is_open = f"coalesce(observed_to >= DATE '{OPEN_END}', true)"
        for staged in ends:
            living = " AND death_date IS NULL" * (staged.table == "persons")
            share = f"SELECT avg({is_open}::INTEGER) FROM {staged.view} WHERE rule IS NULL{living}"
            if (staged.ask(share)[0][0] or 0) <= FEW_OPEN:
                return True
        return False

    def _end_of_data(self) -> date | None:
        """The day on which whatever is open-ended is censored."""
        if self.source.data_end or self.calendar != "shared":
            return self.source.data_end
        ends = [("stays", "end_date"), ("persons", "observed_to"), ("coverage", "observed_to")]
        query = f"SELECT 1 FROM {{}} WHERE rule IS NULL AND {{}} >= DATE '{OPEN_END}' LIMIT 1"
        if not any(self._has(t, c) and self.ctx.ask(query.format(self.tables[t].view, c)) for t, c in ends):
            return None
        lasts = [
            f"SELECT max({column}) AS day FROM {staged.view} WHERE rule IS NULL AND {column} < DATE '{OPEN_END}'"
            for staged in self.tables.values()
            for column in staged.columns
            if staged.table not in ("persons", *LIVES) and TABLES[staged.table][column] == "date"
        ]
        [(last,)] = self.ctx.ask(f"SELECT max(day) FROM ({' UNION ALL '.join(lasts)})")
        self.ctx.note("coverage", f"What is open-ended is censored on {last}, the last day in the data. Set data_end.")
        return last

    def _checked(self, table: str, rows: ir.Table) -> tuple[str, ir.Table]:
        """Account for the rows of persons or stays, and store the further columns of those that are kept."""
        staged, key = self.tables[table], IDS[table]
        name, checked = self._scratch(table, rows)
        account(staged, name)
        if staged.extras:
            names = _free_names(list(staged.extras.values()), core_sql.core_view(table).columns)
            selected = ", ".join(f"{alias} AS {quote(new)}" for alias, new in zip(staged.extras, names, strict=True))
            left_out = f"SELECT row_id FROM {name} WHERE rule IS NOT NULL"
            kept = f"{staged.whole or staged.view} ANTI JOIN ({left_out}) USING (row_id)"
            self._store_extras(table, f"SELECT {key}::VARCHAR AS {key}, {selected} FROM {kept}", names)
        return name, checked

    def _store_extras(self, table: str, rows: ir.Table | str, names: Sequence[str]) -> None:
        comments = {column.name: column.comment for column in catalog()[f"store.{table}"].columns}
        comments |= {name: f"{name}, as the source gives it." for name in names}
        doc = f"The source's further columns of {table}."
        self.ctx.define(f"store.{table}_extras", rows, doc, comments, stored=True)

    def _people(self) -> ir.Table:
        naming = [table for table in ("coverage", "stays", *EVENTS) if self._has(table, "person_id")]
        others = [self._rows(table) for table in naming]
        if "persons" in self.tables:
            merge_repeats(self.tables["persons"])
            _, persons = self._checked("persons", self.cleaning.check_persons(self._rows("persons")))
            if self.source.unknown_persons == "add" and others:
                persons = self.cleaning.with_strangers(persons, self.cleaning.persons_seen(others))
        else:
            persons = self.cleaning.persons_seen(others)
        name, people = self._scratch("people", self.cleaning.number_persons(persons))
        self.people = name
        if not self.ctx.rows(f"SELECT 1 FROM {name} LIMIT 1"):
            first = next(staged for table, staged in self.tables.items() if table not in ("deaths", "migrations"))
            if first.rows and "persons" not in self.tables:  # every row has a fault, which is the thing to tell
                account(first, first.view, repairs=False)
            raise UserError(f"{first.label} has no rows to use, so there are no persons.")
        refuse_rounded(self.tables, name, "person_id")
        if "persons" not in self.tables or self.source.unknown_persons == "add":
            question_twins(self.ctx, name)
        self.intake.release("persons")
        return people

    def _life(self, table: str, people: ir.Table) -> ir.Table:
        """The kept rows of deaths, migrations or coverage."""
        listed = "persons" in self.tables and self.source.unknown_persons == "reject"
        name, checked = self._scratch("lives", self.cleaning.check_life(table, self._rows(table), people, listed))
        if not listed:
            question_strangers(self.tables[table], self.people)
        account(self.tables[table], name)
        return checked.filter(checked.rule.isnull())

    def _stays(self, people: ir.Table, amendment: Amendment) -> ir.Table | None:
        """The stays that events can name. None where each day with a diagnosis is a stay."""
        if "stays" in self.tables:
            rows = self.cleaning.check_stays(self._rows("stays"), people, ordered=self.calendar == "order")
            name, checked = self._checked("stays", rows)
            amendment.note_troubles(self.tables["stays"], name)
            self.ctx.write("store.stays", self.cleaning.number_stays(checked))
            self.intake.release("stays")
            refuse_rounded(self.tables, "store.stays", "stay_id")
            return self.ctx.table("store.stays")
        named = self._has("diagnoses", "stay_id")
        if self.dated and not named:
            return None
        diagnoses = self.tables["diagnoses"]
        # Where a diagnosis names no stay, its day or its sequence stands in. Real ids are trimmed, so none is alike.
        stand_in = "' ' || date" if self.dated else "concat(' ', sequence)"
        diagnoses.select(f"SELECT * REPLACE (coalesce(stay_id, {stand_in}) AS stay_id) FROM {diagnoses.view}")
        if self.calendar == "order":
            diagnoses.apply(f"CASE WHEN sequence IS NULL THEN {self.intake.rules.reject('no sequence')} END")
        seen = self.cleaning.stays_seen(self._rows("diagnoses"), people)
        _, stays = self._scratch("seen", self.cleaning.number_stays(seen))
        self.ctx.write("store.stays", stays.mutate(stay_id=stays.stay_id.startswith(" ").ifelse(None, stays.stay_id)))
        refuse_rounded(self.tables, "store.stays", "stay_id")
        return stays

    def _events(
        self, staged: Staged, cells: Sequence[Cell], people: ir.Table, stays: ir.Table | None, amendment: Amendment
    ) -> None:
        table, cleaning = staged.table, self.cleaning
        staged.apply("verdict")
        names_stay = self._has(table, "stay_id") or (
            table == "diagnoses" and not self.dated and "stays" not in self.tables
        )
        rows = cleaning.check_events(
            self._rows(table),
            people,
            stays if names_stay else None,
            has_person=self._has(table, "person_id"),
            has_lives=self._has(table, "date")
            and (self._has_deaths or self._has("persons", "birth_date", "birth_year")),
            stays_per_person="stays" not in self.tables,
        )
        lacking = {"present_on_admission"} - staged.columns.keys()
        name, checked = self._scratch("checked", rows.drop(*lacking & set(rows.columns)))
        used = account(staged, name, cells, repairs="repair" in rows.columns)
        amendment.note_troubles(staged, name)
        if not staged.extras:
            self.intake.release(table)  # the text of the file is the largest thing in memory
        kept = cleaning.kept_events(checked, self.ctx.table(self._records(staged, cells, used, amendment)))
        by_day = table == "diagnoses" and stays is None
        if by_day:
            kept = cleaning.with_day_keys(kept)
        elif "stay_id" in TABLES[table] and self.dated and not (names_stay and stays is not None):
            kept = cleaning.within_stays(kept, amendment.own("stays"))
        stored = self.ctx.table(f"store.{table}")
        own = kept.select(*(column for column in stored.columns if column in kept.columns))
        if self._repeats_codes(staged, cells):
            self.ctx.write(f"store.{table}", cleaning.once_each(own))
            merged = f"(SELECT count(*) FROM store.{table}) - sum(records)"
            counts = f"SELECT source, 0 AS rows_read, 0 AS rows_kept, {merged} AS records FROM work.ingest_counts"
            self.ctx.write("work.ingest_counts", f"{counts} WHERE source = '{table}' GROUP BY source")
        else:
            self.ctx.write(f"store.{table}", own)
        if staged.extras:
            further = self.ctx.table(staged.view).select("row_id", *staged.extras)
            names = _free_names(list(staged.extras.values()), [*core_sql.core_view(table).columns, "stay_key"])
            extended = kept.inner_join(further, "row_id").select(*stored.columns, *staged.extras)
            self._store_extras(table, extended.rename(dict(zip(names, staged.extras, strict=True))), names)
            self.intake.release(table)
        self.intake.release("checked")
        if by_day:
            self.ctx.write("store.stays", cleaning.day_stays(amendment.own("diagnoses")))

    def _repeats_codes(self, staged: Staged, cells: Sequence[Cell]) -> bool:
        """Whether the layout gives a code again in each episode, or the primary one again in a cell that lists all."""
        if "stay_id" in staged.columns and any(layout.episodes for layout in self.source.stays):
            return True
        has_primary = staged.table == "diagnoses" and any(layout.primary for layout in self.source.diagnoses)
        return has_primary and any(len(cell.records) > 1 for cell in cells)

    def _records(self, staged: Staged, cells: Sequence[Cell], used: Sequence[int], amendment: Amendment) -> str:
        """A table of what each cell stands for. Only the codes of kept rows enter store.codes."""
        records = [(cell, *record) for cell in used for record in cells[cell].records]
        if staged.table != "diagnoses":
            types = {"cell": "INTEGER"} | dict.fromkeys(record_columns(staged.table), "VARCHAR")
            return self.intake.lookup(staged.table, types, records)
        pairs = {(str(system), str(code)) for _, system, code in records}
        codes, system = describe(pairs, self.source.crosswalk, self.source.titles)
        self.analysis_system = system if codes else "icd9" if self.source.system == "icd9" else "icd10"
        amendment.store_codes(codes)
        if len(codes) >= MANY_CODES and all(code["code"] == code["category"] for code in codes):
            self.ctx.note(
                "codes",
                "All diagnoses are bare categories such as E11. Where a code list asks for more, as in E11.2, they do "
                "not count. An index counts what all the codes under a category share, so its scores are lower bounds.",
            )
        keys = {(code["system"], code["code"]): code["code_key"] for code in codes}
        keyed = [(cell, keys[system, code]) for cell, system, code in records]
        return self.intake.lookup(staged.table, {"cell": "INTEGER", "code_key": "INTEGER"}, keyed)

    def _persons(self, people: ir.Table) -> None:
        source = self.source
        doubts = {c for table in ("persons", "deaths") if table in self.tables for c in self.tables[table].carried}
        bounded = source.data_start and source.data_end and not (self._has("persons", "birth_year") or doubts)
        dated = [table for table in EVENTS if self._has(table, "date") and not bounded]
        if "stays" not in self.tables and "diagnoses" in dated and not self._has("diagnoses", "stay_id"):
            dated.remove("diagnoses")  # the stays have the same days
        events = [self.ctx.table(f"store.{table}") for table in dated]
        lives = Lives(source, self.dated, self.cleaning.end_of_data)
        _, persons = self._scratch("lives", lives.with_records(people, self.ctx.table("store.stays"), events))
        if self.dated:
            limits = [self._life("coverage", people)] if "coverage" in self.tables else []
            if "migrations" in self.tables:
                limits.append(residence(people, self._life("migrations", people)))
            self.ctx.write("store.coverage", lives.coverage(lives.given(persons, limits), several=bool(limits)))
            persons = lives.with_hull(persons, self.ctx.table("store.coverage"))
        self.ctx.write(
            "store.persons", persons.select([c for c in self.ctx.columns("store.persons") if c in persons.columns])
        )
        if self.dated and not self.end_given and self._has_deaths and not self.cleaning.end_of_data:
            remedy = "data_end in [source], or " * (self.calendar == "shared") + "observed_to in persons"
            self.ctx.note(
                "coverage",
                f"Persons count as observed only until their last record, which overstates rates. Give {remedy}.",
            )
        has_roles = self._has("diagnoses", "role") and bool(
            self.ctx.rows("SELECT 1 FROM store.diagnoses WHERE role IS NOT NULL LIMIT 1")
        )
        about = {
            "calendar": self.calendar,
            "data_start": source.data_start,
            "data_end": source.data_end,
            "has_roles": has_roles,
            "analysis_system": self.analysis_system,
            "coverage_given": self.dated and self.end_given,
        }
        self.ctx.write("store.source", [about])

    def _define_core(self, table: str) -> None:
        view = core_sql.core_view(table)
        if table in self.tables and self.tables[table].extras:
            extras = self.ctx.table(f"store.{table}_extras")
            if table in IDS:
                view = view.left_join(extras, IDS[table]).select(*view.columns, *extras.columns[1:])
            else:
                view = core_sql.core_view(table, extras)
        doc = f"{catalog()[f'store.{table}'].description} The source's further columns follow its own."
        self.ctx.define(f"core.{table}", view, doc)


def _free_names(names: list[str], taken: Sequence[str]) -> list[str]:
    """The names of further columns. One that core already has becomes source_<name>."""
    used, free = {name.lower() for name in taken}, []
    for name in names:
        while name.lower() in used:
            name = f"source_{name}"
        used.add(name.lower())
        free.append(name)
    return free
