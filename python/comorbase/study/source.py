"""The [source] section: where the registry's files are and how to read them."""

import datetime
import zoneinfo
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from comorbase.codes.certainty import check_setting
from comorbase.errors import UserError, did_you_mean
from comorbase.readers.database import check_address
from comorbase.sections import Section, StudyPath
from comorbase.study.presets import load_preset
from comorbase.study.tables import IDS, KEEPING, LINE, PER_CODE, TABLES, WORD_COLUMNS


class Reading(Section):
    """How files are read. A key in [source] holds for every table that does not set its own."""

    encoding: str | None = Field(None, description='Encoding of text files, such as "cp1252". Default: UTF-8.')
    delimiter: str | None = Field(
        None,
        min_length=1,
        max_length=1,
        description="What separates values. Default: the comma, semicolon, tab or bar that the header uses.",
    )
    date_format: str | None = Field(
        None,
        description='How to read dates that could mean several days: "day-first", "month-first", "excel" or "sas" '
        '(day numbers), or a pattern such as "%d/%m/%y".',
    )
    time_zone: str | None = Field(
        None,
        description='Where the files have times in UTC, the zone in which days are counted: "Europe/Copenhagen".',
    )
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark, where 1,234 could mean either.")
    missing: list[str] | None = Field(
        None, description="Texts that mean no value, in place of the usual ones (?, ., NA, N/A, NULL, NaN)."
    )
    deliveries: Literal["parts", "snapshot", "append", "replace"] | None = Field(
        None,
        description="What a table's files are, in order of name. parts: pieces of one table. snapshot: only the last "
        "counts. append: rows that were delivered before are dropped. replace: a later file replaces all rows with "
        "the same key. Default: parts, but files that mostly repeat each other are refused.",
    )

    @field_validator("time_zone")
    @classmethod
    def _zone_is_known(cls, zone: str | None) -> str | None:
        if zone is not None and zone not in (zones := zoneinfo.available_timezones() | {"UTC"}):
            raise ValueError(
                f'"{zone}" is no time zone.{did_you_mean(zone, zones) or " Write it as Europe/Copenhagen"}'
            )
        return zone

    @field_validator("date_format")
    @classmethod
    def _date_format_is_known(cls, text: str | None) -> str | None:
        if text is None or text in ("day-first", "month-first", "excel", "sas"):
            return text
        day = datetime.datetime(2019, 12, 31)
        try:
            if datetime.datetime.strptime(day.strftime(text), text) == day:
                return text
        except ValueError:
            pass
        raise ValueError('write "day-first", "month-first", "excel", "sas", or a pattern such as "%d/%m/%Y"')


class TableSource(Reading):
    """A table, such as [source.stays]. Needed only where the names differ. Each [[source.stays]] is one layout."""

    path: str | None = Field(
        None,
        description="A file, a folder or a pattern, in the source folder or else beside the study file. "
        "Default: the file or folder named like the table.",
    )
    query: str | None = Field(
        None,
        description="SQL that gives the table. It reads the source's files by name, with text columns. "
        "A row with text in a column named dropped is left out and counted under that text.",
    )
    table: str | None = Field(
        None,
        pattern=r'^([\w$#]+|"[^"]+"|\[[^\]]+\])(\.([\w$#]+|"[^"]+"|\[[^\]]+\])){0,2}$',
        description='A table or view of [source] database, such as "registry.diagnoses", in place of path.',
    )
    catalog_table: str | None = Field(
        None, description='A table of the Spark catalog, such as "registry.diagnoses", in place of path.'
    )
    columns: dict[str, str | list[str]] = Field(
        {},
        description='The file\'s name for each column, such as { person_id = "pnr" }. For a wide file, code takes a '
        'list or a pattern such as "dx[0-9]*", and so may date and present_on_admission. An id takes a list of '
        'columns that make it together, and stay_id = "#line" makes each line a stay. "" leaves a column unread.',
    )
    constants: dict[str, str] = Field(
        {}, description='Columns that have one value in all rows, such as { kind = "inpatient" }.'
    )
    episodes: bool = Field(
        False, description="Stays with one stay_id are its episodes: it runs from the first one to the last."
    )
    values: dict[str, dict[str, str | bool]] = Field(
        {},
        description='What the values of a column such as sex or role mean, as in { sex = { 1 = "M", 2 = "F" } }. '
        '"*" stands for any other value, and the meaning "" for unknown.',
    )
    primary: str | None = Field(None, description="The code column of a wide file that holds the primary diagnosis.")
    keep: list[str] | None = Field(
        None,
        description="Further columns of persons, stays, labs or drugs to keep in core, as names or patterns. "
        "Default: all, unless the file is also another table's.",
    )
    key: list[str] | None = Field(
        None,
        min_length=1,
        description="The columns that identify a row from one delivery to the next. Default: person_id for persons, "
        "stay_id for stays and for a replacement, and otherwise the whole row.",
    )
    follow_stays: bool | None = Field(
        None,
        description='Under deliveries = "replace", whether a stay that is delivered again with no diagnoses, or no '
        "procedures, loses its earlier ones. Default: it does, but the refresh stops if most such stays would.",
    )
    sheet: str | None = Field(None, description="The sheet of a workbook. Default: the one with the table's columns.")
    ignore: bool = Field(False, description="Leave this table out, although the folder or the preset has it.")

    @field_validator("key", "keep", mode="before")
    @classmethod
    def _one_name_is_a_list(cls, names: Any) -> Any:
        return [names] if isinstance(names, str) else names

    @property
    def by_line(self) -> bool:
        return self.columns.get("stay_id") == LINE

    def check(self, table: str) -> None:
        """Raise a ValueError for what this table cannot have."""
        known = TABLES[table]
        for key, mapping in (("columns", self.columns), ("constants", self.constants)):
            for column, given in mapping.items():
                if column not in known:
                    turned = f' Write {given} = "{column}".' if isinstance(given, str) and given in known else ""
                    advice = turned or did_you_mean(column, known) or f" It has: {', '.join(known)}."
                    raise ValueError(f'{key} maps "{column}", which is not a column of {table}.{advice}')
                if isinstance(given, list) and column not in (*IDS.values(), *PER_CODE * ("code" in known)):
                    raise ValueError(f"columns gives a list for {column}, but only code and the ids can have several")
        for column in self.constants.keys() & {*self.columns, *IDS.values()}:
            raise ValueError(f"constants gives {column}, which must come from the file or is in columns too")
        for column in self.values:
            if column not in WORD_COLUMNS or column not in known:
                allowed = ", ".join(name for name in WORD_COLUMNS if name in known) or "nothing in this table"
                raise ValueError(f'values maps "{column}", but it can map only: {allowed}')
        if self.catalog_table and (self.path or self.query):
            raise ValueError("catalog_table stands in place of path and query. Remove one of them")
        if self.by_line and (self.query or self.table or self.catalog_table):
            raise ValueError(f'only a file has lines in a fixed order, so stay_id cannot be "{LINE}" here')
        if self.keep and table not in KEEPING:
            raise ValueError("only persons, stays, labs and drugs can keep further columns")
        if self.episodes and table != "stays":
            raise ValueError("episodes is a key of [source.stays]")
        if self.follow_stays is not None and table not in ("diagnoses", "procedures"):
            raise ValueError("only diagnoses and procedures can follow their stays")
        if self.ignore and table == "diagnoses":
            raise ValueError("diagnoses cannot be ignored")


Layouts = Annotated[list[TableSource], BeforeValidator(lambda given: given if isinstance(given, list) else [given])]


class Source(Reading):
    """Where the registry's files are and how to read them."""

    path: StudyPath = Field(
        Path(), validate_default=True, description="The folder of the registry's files, or its only file."
    )
    database: Annotated[str, AfterValidator(check_address)] | None = Field(
        None,
        description='A server in place of path: "postgresql://user@host/name", mssql:// or oracle://. Each table then '
        "names a table, or a query that the server runs. The password comes from COMORBASE_DB_PASSWORD.",
    )
    database_schema: str | None = Field(
        None, pattern=r"^[\w$#]+$", description="The schema of the database that holds a preset's tables."
    )
    preset: str | None = Field(None, description="A known layout: mimic-iv, omop, meds or danish-lpr.")
    system: Literal["icd10", "icd9", "icd10-dk", "mixed"] = Field(
        "icd10",
        description="The code system of diagnoses; mixed tells ICD-9 from ICD-10 by form. A column overrides it.",
    )
    check_codes: bool = Field(True, description="Stop where many diagnosis codes seem to be something else.")
    check_gaps: bool = Field(True, description="Stop where persons are covered in months that have no records.")
    certainty: str | None = Field(
        None,
        description='The marks of the German outpatient diagnoses that count: "G" (confirmed) or "GZ" (past ones too). '
        'Others are dropped and counted. "none" says that letters after a code are no such marks.',
    )
    calendar: Literal["shared", "shifted", "order", "none"] = Field(
        "shared",
        description="shared: real dates. shifted: dates moved by a secret amount for each person. "
        "order: only a sequence of stays. none: not even that.",
    )
    data_start: datetime.date | None = Field(None, description="First day that the registry covers.")
    data_end: datetime.date | None = Field(None, description="Last day that the registry covers.")
    deaths_end: datetime.date | None = Field(
        None, description="Last day on which a death would be known, if that is later than data_end."
    )
    death_follow_up_days: int | None = Field(
        None, ge=0, le=36525, description="For how many days after a person's last stay a death would be known."
    )
    crosswalk: StudyPath | None = Field(
        None, description="The CMS GEM file from ICD-9 to ICD-10, for analyses that need one code system."
    )
    grouping: StudyPath | None = Field(
        None,
        description="What the analyses take in place of ICD's categories: a file of phecodes, a table of group and "
        'code, or "ccsr" for AHRQ\'s DXCCSR file beside the study file.',
    )
    titles: StudyPath | None = Field(None, description="A table of code, title and optionally system, for local codes.")
    opt_out: StudyPath | None = Field(None, description="A file of the ids of persons who must appear nowhere.")
    max_rejects: float | None = Field(
        None,
        ge=0,
        le=1,
        description="A refresh stops if it rejects more than this share of a table's rows. "
        "Default: 0.05, though up to 10 rows may be rejected while they are no more than half.",
    )
    unknown_persons: Literal["reject", "add"] = Field(
        "reject", description="What happens to the rows of a person whom the persons table lacks."
    )
    files: dict[str, str] = Field(
        {}, description='Files for a query or a preset, where the name is not enough: { visits = "v_*.csv" }.'
    )
    ignore: list[str] = Field(
        [],
        description='Files or folders of the source that are not to be read, by name or pattern: ["old", "*.bak.csv"].',
    )
    encodings: dict[str, str] = Field(
        {},
        description='The encoding of single files, by name or pattern: { "dx_2018.csv" = "cp1252" }. It overrides '
        "encoding, and what a SAS, Stata or SPSS file says of itself.",
    )
    persons: Layouts = Field([], description="One row per person.")
    deaths: Layouts = Field([], description="One row per death, where persons does not hold them.")
    migrations: Layouts = Field([], description="One row per move into or out of the covered area.")
    coverage: Layouts = Field([], description="One row per period in which a person is covered.")
    stays: Layouts = Field([], description="One row per hospital stay or contact.")
    diagnoses: Layouts = Field([], description="One row per diagnosis, or per stay in a wide file.")
    procedures: Layouts = Field([], description="One row per procedure, or per stay in a wide file.")
    labs: Layouts = Field([], description="One row per lab result.")
    drugs: Layouts = Field([], description="One row per prescription or purchase.")

    @model_validator(mode="before")
    @classmethod
    def _preset_gives_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("preset"), str):
            return given
        try:
            return load_preset(given["preset"]).source | given
        except UserError as error:
            raise ValueError(str(error)) from None

    @field_validator("grouping")
    @classmethod
    def _ccsr_is_ahrqs_latest_file(cls, path: Path | None) -> Path | None:
        if path is None or path.name.lower() != "ccsr":
            return path
        return max(path.parent.glob("DXCCSR*.[cC][sS][vV]"), default=path.with_name("DXCCSR.csv"))

    @field_validator("certainty")
    @classmethod
    def _marks_are_known(cls, letters: str | None) -> str | None:
        return None if letters is None else check_setting(letters)

    @model_validator(mode="after")
    def _dates_fit(self) -> Self:
        dates = [(key, day) for key in ("data_start", "data_end", "deaths_end") if (day := getattr(self, key))]
        if dates and self.calendar != "shared":
            raise ValueError(f'{dates[0][0]} is a calendar date, which calendar = "{self.calendar}" has not. Remove it')
        for (key, day), (next_key, next_day) in pairwise(dates):
            if next_day < day:
                raise ValueError(f"{next_key} ({next_day}) is before {key} ({day})")
        return self

    @model_validator(mode="after")
    def _database_fits(self) -> Self:
        for name, section in [(table, own) for table in TABLES for own in getattr(self, table)]:
            if section.table and (section.path or section.query or not self.database):
                raise ValueError(f"table in [source.{name}] needs database here, and no path or query beside it")
            if self.database and not (self.preset or section.table or section.query or section.path or section.ignore):
                raise ValueError(f"[source.{name}] needs a table or a query of the database, or the path of a file")
        if self.database and "path" in self.model_fields_set:
            raise ValueError("database stands in place of path. Give a table that is a file its own path")
        if bool(self.database and self.preset) != bool(self.database_schema):
            raise ValueError("give database, preset and database_schema, which holds the preset's tables, together")
        if self.database and not (self.preset or self.diagnoses):
            raise ValueError('name the diagnoses in [source.diagnoses], as in table = "registry.diagnoses"')
        return self

    @field_validator(*TABLES)
    @classmethod
    def _layouts_fit(cls, layouts: list[TableSource], info: Any) -> list[TableSource]:
        for layout in layouts:
            layout.check(info.field_name)
        if len(layouts) > 1 and any(layout.ignore for layout in layouts):
            raise ValueError("ignore leaves out a whole table. Remove the layout that is not wanted")
        return layouts

    def layouts(self, name: str) -> list[TableSource]:
        """A table's sections, with the keys that they take from [source]."""
        return [
            own.model_copy(
                update={key: getattr(self, key) for key in Reading.model_fields if getattr(own, key) is None}
            )
            for own in getattr(self, name) or [TableSource.model_validate({})]
        ]

    def table(self, name: str) -> TableSource:
        """A table's first section."""
        return self.layouts(name)[0]
