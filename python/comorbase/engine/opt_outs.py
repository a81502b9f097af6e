"""The list of persons who have opted out, and the places beyond a refresh's reach that still hold some."""

from collections.abc import Callable, Iterator
from pathlib import Path

from comorbase.errors import UserError
from comorbase.readers import paths
from comorbase.readers.files import Reader
from comorbase.sqltext import literal, quote
from comorbase.study import Study, load_study
from comorbase.study.file import STUDY_FILE
from comorbase.study.source import Source
from comorbase.study.tables import TABLES
from comorbase.warehouse import database, frozen
from comorbase.warehouse.connection import warehouse_path
from comorbase.warehouse.database import Connection

_WITH_IDS = """
    SELECT schema_name, table_name, list(column_name) FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)
    WHERE database_name = '_checked' AND schema_name || '.' || table_name NOT IN (SELECT name FROM _checked.meta.views)
        AND (data_type = 'VARCHAR' OR regexp_matches(lower(column_name), 'person|patient|subject'))
        AND column_name NOT ILIKE '%\\_key' ESCAPE '\\'
    GROUP BY ALL ORDER BY ALL"""


def read_list(reader: Reader, source: Source, view: str, name: Callable[[Path], str]) -> dict[str, int]:
    """Make a temporary table of the listed ids, and give the rows of each file, by the name that messages use."""
    assert source.opt_out is not None
    mapped = [layout.columns.get("person_id") for table in TABLES for layout in source.layouts(table)]
    columns = list(dict.fromkeys(["person_id", *(column for column in mapped if column and isinstance(column, str))]))
    parts, rows = [], {}
    for number, path in enumerate(paths.files_of(source.opt_out)):
        encoding = paths.encoding_of(name(path), source.encodings, source.encoding)
        file = reader.open(path, columns, name=name(path), encoding=encoding)
        named = [place for column in columns for place in file.match(column)]
        if not named and len(file.columns) > 1:
            file.need("person_id", "[source] opt_out needs the column")
        if not named:  # a bare list has no header, so its first line is an id too
            parts.append(f"SELECT {literal(file.columns[0])} AS id")
        file.load(part := f"{view}_{number}", {"id": file.value(named[0] if named else 0)})
        file.refuse_malformed(part)
        rows[file.name] = file.rows + (not named)
        parts.append(f"SELECT id FROM {part} WHERE id IS NOT NULL")
    if not parts:
        raise UserError(f"[source] opt_out is {source.opt_out}, but there is no such file.")
    reader.con.execute(f"CREATE TEMP TABLE {view} AS SELECT DISTINCT id FROM ({' UNION ALL '.join(parts)})")
    return rows


def _with_list(study: Study) -> Connection:
    def name(path: Path) -> str:
        bases = (base for base in (study.source.path, study.folder) if path.is_relative_to(base))
        return next((path.relative_to(base).as_posix() for base in bases), path.name)

    con = database.open_memory()
    with Reader(con) as reader:
        read_list(reader, study.source, "opted_out", name)
    return con


def _holders(con: Connection, warehouse: Path, hand_made: bool) -> Iterator[tuple[str, int]]:
    """The tables that hold listed persons, each with how many: the registry, or those made by hand."""
    database.attach(con, warehouse, "_checked")
    tables = con.execute(_WITH_IDS).fetchall() if hand_made else [("store", "persons", ["person_id"])]
    for schema, table, columns in tables:
        values = ", ".join(f"CAST({quote(column)} AS VARCHAR)" for column in columns)
        held = f"SELECT unnest([{values}]) FROM _checked.{quote(schema)}.{quote(table)}"
        [(persons,)] = con.execute(f"SELECT count(*) FROM opted_out WHERE id IN ({held})").fetchall()
        if persons:
            yield f"{schema}.{table}", persons
    con.execute("DETACH _checked")


def still_held(study: Study) -> dict[str, int]:
    """The hand-made tables and the frozen copies that hold persons who have opted out, each with how many."""
    if not study.source.opt_out:
        return {}
    with _with_list(study) as con:
        found = dict(_holders(con, study.warehouse, True)) if study.warehouse.exists() else {}
        for copy in sorted((study.folder / frozen.FOLDER).glob(f"*/{frozen.WAREHOUSE}")):
            name = f"{frozen.FOLDER}/{copy.parent.name}"
            for _, persons in _holders(con, copy, False):
                found[name] = persons
            found |= {f"{table} in {name}": persons for table, persons in _holders(con, copy, True)}
    return found


def refuse_opted_out(path: Path) -> None:
    """Nothing leaves a warehouse that holds persons whom its study now lists. A frozen copy asks the study above it."""
    warehouse = warehouse_path(path)
    is_copy = frozen.is_frozen(warehouse.parent)
    file = frozen.origin(warehouse.parent) if is_copy else path if path != warehouse else path.with_name(STUDY_FILE)
    if not file.exists() or not (study := load_study(file)).source.opt_out:
        return
    if not is_copy and study.warehouse.resolve() != warehouse.resolve():
        return
    with _with_list(study) as con:
        persons = sum(count for _, count in _holders(con, warehouse, False))
    if persons:
        remedy = "Refresh the study, and freeze it under a new name." if is_copy else "Run `comorbase refresh` first."
        raise UserError(
            f"{warehouse} holds {persons:,} of the persons in {study.source.opt_out.name}, who have opted out since "
            f"it was built, so nothing may leave it. {remedy}"
        )
