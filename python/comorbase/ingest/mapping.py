"""Stack the files of one layout as one view with the standard columns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from comorbase.errors import UserError
from comorbase.ingest import deliveries, queries
from comorbase.ingest.clock import local_day, question_zone
from comorbase.ingest.columns import Found, expected, find_columns
from comorbase.ingest.locate import Origin
from comorbase.ingest.marks import marked_codes
from comorbase.ingest.staged import CELL_BITS, Intake, Part, Staged
from comorbase.readers import paths
from comorbase.readers.dates import PLACEHOLDERS
from comorbase.readers.files import MISSING, TableFile, tidy_sql
from comorbase.readers.headers import fold
from comorbase.sqltext import literal
from comorbase.study.tables import IDS, KEEPING, LINE, PER_CODE, TABLES

MOST_DROP_RULES = 200
_EXACT_NUMBERS = ("DOUBLE", "TINYINT", "SMALLINT", "INTEGER", "BIGINT")
_NOTHING = "NULL::VARCHAR"


def stage(intake: Intake, table: str, origin: Origin, shared: bool) -> Staged | None:
    """A layout's rows as they were written. None where a preset's table has no file."""
    staged, first_number = Staged(intake, table, origin.section), len(intake.files)
    if origin.query:
        result = queries.run(staged, origin)
        if result is None:
            return None
        staged.deliveries = [[result]]
    elif origin.catalog_table:
        exported = paths.files_of(intake.ctx.catalog_table(origin.catalog_table))
        staged.deliveries = [[intake.reader.parquet_part(part, origin.catalog_table, MISSING) for part in exported]]
    else:
        staged.deliveries = deliveries.open_all(staged, origin.deliveries, expected(staged))
    places = _find_all(staged)
    width = max(len(found.get("code", [0])) for found in places.values())
    if width > 1 << CELL_BITS:
        raise UserError(f"{staged.label} has {width:,} code columns, and the limit is {1 << CELL_BITS:,}.")
    paired = [c for c in PER_CODE if width > 1 and any(len(found.get(c, [])) > 1 for found in places.values())]
    paired = paired or ["code"] * (staged.section.primary is not None)
    parts = []
    for number, delivery in enumerate(staged.deliveries):
        for file in delivery:
            found = places[tuple(file.columns)]
            columns = _expressions(staged, file, found, paired, width) | _extras(staged, file, found, shared)
            texts = {column: _text(staged, file, column, own) for column, own in found.items() if own}
            columns |= queries.bookkeeping(file) if origin.query else deliveries.identity(staged, file, texts)
            if numbered := _stay_number(staged, file, found):
                columns["stay_number"] = numbered
            parts.append(Part(file, columns, number, file.least_width(found.get("code", []))))
    staged.select(intake.load(table, parts))
    staged.numbers_stays = all("stay_number" in part.columns for part in parts)
    staged.numbers = range(first_number, len(intake.files))
    staged.rows = sum(file.rows for file in staged.files)
    if staged.section.by_line:
        staged.select(f"SELECT * REPLACE (stay_id || ':' || (_row + 1) AS stay_id) FROM {staged.view}")
    if origin.query:
        _drop_as_asked(staged)
        queries.add_flawed(staged)
    else:
        deliveries.settle(staged)
    if paired:
        _one_row_per_code(staged, paired, width)
    staged.raw = staged.view
    for column in staged.columns:
        typed = TABLES[table][column] in ("date", "number")
        staged.shown[column] = f"coalesce({column}_text, {column}::VARCHAR)" if typed else column
    return staged


def _find_all(staged: Staged) -> dict[tuple[str, ...], Found]:
    """The standard columns under each header that the files have."""
    places: dict[tuple[str, ...], Found] = {}
    for file in staged.files:
        if (header := tuple(file.columns)) not in places:
            places[header] = found = find_columns(staged, file)
            for column, own in found.items():
                stated = f'"{staged.section.constants[column]}"' if column in staged.section.constants else LINE
                staged.columns.setdefault(column, ", ".join(file.columns[place] for place in own) or stated)
            dates = [own for column, own in found.items() if TABLES[staged.table][column] == "date"]
            question_zone(staged, file, [own[0] for own in dates if own])
    for column in staged.columns:
        if lacking := [file.name for file in staged.files if column not in places[tuple(file.columns)]]:
            more = f" (like {len(lacking) - 1} more)" * (len(lacking) > 1)
            staged.intake.ctx.note(
                staged.table, f"{lacking[0]}{more} has no {column} column, although other files have."
            )
    return places


def _text(staged: Staged, file: TableFile, column: str, places: Sequence[int]) -> str:
    """SQL for a column as trimmed text. The parts of an id are joined by slashes."""
    if column == "stay_id" and staged.section.by_line:
        return literal(file.name)
    parts, on_spark = places if column in IDS.values() else places[:1], staged.intake.ctx.on_spark
    texts = (file.value(place) if on_spark or not file.is_tidy(place) else file.text(place) for place in parts)
    return " || '/' || ".join(texts) or _NOTHING


def _stay_number(staged: Staged, file: TableFile, found: Found) -> str:
    """SQL for the stay's id where the file has it as one whole number; otherwise empty."""
    own = [] if staged.section.by_line or "stay_id" in staged.section.constants else found.get("stay_id", [])
    return f"{file.natives[own[0]]}::BIGINT" if len(own) == 1 and file.types[own[0]] in ("INTEGER", "BIGINT") else ""


def use_stay_numbers(tables: Mapping[str, Sequence[Staged]]) -> None:
    """If every file numbers its stays, they are linked by those numbers, which is twice as fast as by their text."""
    naming = [staged for layouts in tables.values() for staged in layouts if "stay_id" in staged.columns]
    if "stays" in tables and all(staged.numbers_stays for staged in naming):
        for staged in naming:
            staged.select(f"SELECT * REPLACE (stay_number AS stay_id) FROM {staged.view}")


def _expressions(staged: Staged, file: TableFile, found: Found, paired: Sequence[str], width: int) -> dict[str, str]:
    """SQL for each column. Those that a wide file has for each code end in the code's number."""
    columns: dict[str, str] = {}
    marked = marked_codes(file, found["code"], staged.intake.source.certainty) if staged.table == "diagnoses" else []
    for column in staged.columns:
        kind, own, source = TABLES[staged.table][column], found.get(column, []), file
        if column in staged.section.constants or not own:
            constant = literal(staged.section.constants[column]) if column in staged.section.constants else "NULL"
            source, own = replace(file, natives=[f"{constant}::VARCHAR"], types=["VARCHAR"], local=set()), [0]
        for cell in range(width if column in paired else 1):
            suffix, shared = f"_{cell}" * (column in paired), len(own) == 1 and column != "code"
            place = own[0] if shared else own[cell] if cell < len(own) else None
            if kind in ("date", "number"):
                typed, text = ("NULL", _NOTHING) if place is None else _typed(staged, source, kind, place)
                columns |= {column + suffix: typed, f"{column}_text{suffix}": text}
            elif place is None:
                columns[column + suffix] = _NOTHING
            elif kind == "text":
                columns[column] = _text(staged, source, column, own)
            elif column == "code" and marked:
                columns[column + suffix] = marked[cell]
            else:
                columns[column + suffix] = source.value(place) if suffix else source.text(place)
    return columns


def _typed(staged: Staged, file: TableFile, kind: str, place: int) -> tuple[str, str]:
    """A date or number that DuckDB reads safely is typed at once. Any other is left as text, for Python."""
    text = file.text(place)
    if kind == "date":
        typed, safe = _date(local_day(file, place, staged.section.time_zone), staged.section.date_format or "")
    else:
        typed, safe = _number(file.natives[place], text, file.types[place])
        if file.types[place] == "DOUBLE":  # only an infinity is left over
            return typed, f"CASE WHEN abs({typed}) = 'inf'::DOUBLE THEN 'INF' END"
    return typed, f"CASE WHEN {safe} THEN NULL ELSE {tidy_sql(text, file.missing)} END"


def _date(typed: str, date_format: str) -> tuple[str, str]:
    """DuckDB takes 01-02-03 for a day in the year 1, so an early date is not trusted. Some are placeholders too."""
    day_second = date_format[:2] == "%Y" and date_format[3:5] == "%d"
    return typed, "false" if day_second else f"{typed} > DATE '{max(PLACEHOLDERS)}'"


def _number(native: str, text: str, sql_type: str) -> tuple[str, str]:
    """1.234 in a text file may be a thousand and more, which only the rest of the column can show."""
    typed = f"try_cast({native if sql_type in _EXACT_NUMBERS else text} AS DOUBLE)"
    doubtful = f" AND {text} NOT LIKE '%.___'" if sql_type == "VARCHAR" else ""
    return typed, f"isfinite({typed}){doubtful}"


def _extras(staged: Staged, file: TableFile, found: Found, shared: bool) -> dict[str, str]:
    """The further columns of a table that keeps them. Text stays text."""
    if staged.table not in KEEPING:
        return {}
    places: Sequence[int]
    if staged.section.keep is None:
        used = {place for places in found.values() for place in places}
        places = [] if shared else [place for place, name in enumerate(file.columns) if name and place not in used]
    else:
        places = [p for name in staged.section.keep for p in file.need_all(name, f"[source.{staged.table}] keeps")]
    columns, seen = {}, Counter[str]()
    for place in dict.fromkeys(places):
        name = file.columns[place]
        if file.layout is None and name in queries.BOOKKEEPING:
            continue
        seen[fold(name)] += 1
        alias = f"extra_{fold(name).encode().hex()}_{seen[fold(name)]}"  # the same in every file and layout
        staged.extras.setdefault(alias, name)
        columns[alias] = file.value(place) if file.types[place] == "VARCHAR" else file.natives[place]
    return columns


def _drop_as_asked(staged: Staged) -> None:
    """Count the rows that a query marks as dropped, under its own words."""
    reasons = sorted(staged.distinct("dropped"))
    if len(reasons) > MOST_DROP_RULES:
        raise UserError(
            f"{staged.label} has {len(reasons):,} different texts in its dropped column, and the limit is "
            f"{MOST_DROP_RULES}. Give the name of a rule there, not a row's own values."
        )
    staged.asked = [staged.intake.rules.drop(reason) for reason in reasons]
    if reasons:
        cases = " ".join(f"WHEN {literal(reason)} THEN {staged.intake.rules.drop(reason)}" for reason in reasons)
        staged.apply(f"CASE dropped {cases} END")


def _one_row_per_code(staged: Staged, paired: Sequence[str], width: int) -> None:
    """A line of a wide file counts as one row for each code in it, or as one row if it has none."""
    cells = {
        c: ", ".join(f"{c}_{cell}" for cell in range(width)) for c in (*paired, *["date_text"] * ("date" in paired))
    }
    unnested = ", ".join(f"unnest([{listed}]) AS {column}" for column, listed in cells.items())
    role = ""
    if staged.section.primary is not None:
        role = ", CASE WHEN cell = 0 THEN 'primary' ELSE 'secondary' END AS role"
        staged.columns["role"] = staged.section.primary
    staged.select(
        f"""SELECT * EXCLUDE (cell, has_code) REPLACE (row_id + cell AS row_id){role}
        FROM (
            SELECT * EXCLUDE ({", ".join(cells.values())}), coalesce({cells["code"]}) IS NOT NULL AS has_code,
                {unnested}, unnest({list(range(width))}) AS cell
            FROM {staged.view})
        WHERE code IS NOT NULL OR (cell = 0 AND NOT has_code)""",
        stored=True,
    )
    [(staged.rows,)] = staged.ask(f"SELECT count(*) FROM {staged.view}")


def is_shared(table: str, origin: Origin, origins: Mapping[str, Sequence[Origin]]) -> bool:
    """Whether one of a layout's files is also another table's, so that its other columns are not the table's own."""
    others = (each for name, layouts in origins.items() if name != table for each in layouts if not each.query)
    return not origin.query and not {file for each in others for file in each.files}.isdisjoint(origin.files)
