"""Find the standard columns in each file of a table, and stack the files as one view."""

import re
from collections.abc import Sequence

from comorbase.errors import UserError, did_you_mean
from comorbase.ingest import deliveries, queries
from comorbase.ingest.locate import Origin
from comorbase.ingest.marks import marked_codes
from comorbase.ingest.names import goes_by, says_date
from comorbase.ingest.staged import CELL_BITS, Intake, Staged
from comorbase.readers import paths
from comorbase.readers.dates import EARLIEST
from comorbase.readers.files import TableFile, tidy_sql
from comorbase.readers.headers import fold
from comorbase.sqltext import literal
from comorbase.study.tables import IDS, KEEPING, REQUIRED, TABLES

MOST_DROP_RULES = 200
_ENDS = ("death_date", "end_date", "observed_to")
_QUESTIONED = (*_ENDS, "sex", "birth_date", "observed_from", "role", "unit")
_PER_CODE = ("code", "present_on_admission")
_EXACT_NUMBERS = ("DOUBLE", "TINYINT", "SMALLINT", "INTEGER", "BIGINT")


def stage(intake: Intake, table: str, origin: Origin, shared: bool) -> Staged | None:
    """A table's rows as they were written. None where a preset's table has no file."""
    staged = Staged(intake, table, intake.source.table(table))
    if origin.query:
        result = queries.run(staged, origin)
        if result is None:
            return None
        staged.deliveries = [[result]]
    elif origin.catalog_table:
        exported = paths.files_of(intake.ctx.catalog_table(origin.catalog_table))
        staged.deliveries = [[intake.reader.open(part, name=origin.catalog_table) for part in exported]]
    else:
        staged.deliveries = deliveries.open_all(staged, origin.deliveries, _expected(staged))
    places = {id(file): _find_columns(staged, file) for file in staged.files}
    for file in staged.files:
        for column, own in places[id(file)].items():
            staged.columns.setdefault(column, ", ".join(file.columns[place] for place in own))
    width = max(len(found.get("code", [0])) for found in places.values())
    if width > 1 << CELL_BITS:
        raise UserError(f"{staged.label} has {width:,} code columns, and the limit is {1 << CELL_BITS:,}.")
    wide = width > 1 or staged.section.primary is not None
    parts = []
    for number, delivery in enumerate(staged.deliveries):
        for file in delivery:
            found = places[id(file)]
            columns = _expressions(staged, file, found, width if wide else 0) | _extras(staged, file, found, shared)
            columns |= queries.bookkeeping(file) if origin.query else deliveries.identity(staged, file, found)
            parts.append(intake.load(table, file, columns, number, file.least_width(found.get("code", []))))
    staged.select(" UNION ALL BY NAME ".join(parts))
    staged.rows = sum(file.rows for file in staged.files)
    if origin.query:
        _drop_as_asked(staged)
    else:
        deliveries.settle(staged)
    if wide:
        _one_row_per_code(staged, width)
    staged.raw = staged.view
    for column in staged.columns:
        typed = TABLES[table][column] in ("date", "number")
        staged.shown[column] = f"coalesce({column}_text, {column}::VARCHAR)" if typed else column
    return staged


def _asked(staged: Staged, column: str) -> list[str]:
    given = staged.section.columns.get(column, column)
    return [name for name in ([given] if isinstance(given, str) else given) if name]


def _expected(staged: Staged) -> list[str]:
    return [name for column in TABLES[staged.table] for name in _asked(staged, column)]


def _find_columns(staged: Staged, file: TableFile) -> dict[str, list[int]]:
    section, heading = staged.section, f"{staged.intake.ctx.study.path.name}: [source.{staged.table}]"
    found: dict[str, list[int]] = {}
    for column in section.columns:
        asker = f"{heading} maps {column} to"
        for name in _asked(staged, column):
            places = file.need_all(name, asker) if column in _PER_CODE else [file.need(name, asker)]
            found[column] = list(dict.fromkeys([*found.get(column, []), *places]))
    taken = {place for places in found.values() for place in places}
    needed = {column for group in REQUIRED[staged.table] for column in group if len(group) == 1}
    for column in TABLES[staged.table]:
        places = [] if column in section.columns else file.match(column)
        if places and (places[0] not in taken or column in needed or column in IDS.values()):
            found[column] = places
    for group in REQUIRED[staged.table]:
        if not found.keys() & set(group):
            raise UserError(
                f"{file.name} has no column {' or '.join(group)}, which {staged.table} need.\n"
                f"Its columns: {', '.join(filter(None, file.columns))}.{did_you_mean(group[0], file.columns)}\n"
                f'Name it in [source.{staged.table}]: columns = {{ {group[0]} = "..." }}.'
            )
    if not (section.query or staged.intake.source.preset):
        _question_lookalikes(staged, file, found)
    if section.primary is not None:
        if staged.table != "diagnoses" or "role" in found:
            raise UserError(f"{heading} sets primary, which is for diagnoses that have no role column. Remove it.")
        first = file.need(section.primary, f"{heading} primary is")
        found["code"] = list(dict.fromkeys([first, *found["code"]]))
    if "present_on_admission" in found:
        found["present_on_admission"] = _partners(file, found["code"], found["present_on_admission"], heading)
    return found


def _partners(file: TableFile, codes: list[int], flags: list[int], heading: str) -> list[int]:
    """The flag of each code column: the one that ends in the same number, or else the one in the same order."""
    if len(codes) != len(flags):
        raise UserError(
            f"{heading} gives {len(codes)} code columns of {file.name}, and {len(flags)} for present_on_admission. "
            "Give each code column one."
        )
    numbers = {place: re.sub(r"^.*?0*(\d*)$", r"\1", file.columns[place]) for place in (*codes, *flags)}
    by_number = {numbers[place]: place for place in flags}
    if sorted(by_number) == sorted(numbers[place] for place in codes):
        return [by_number[numbers[place]] for place in codes]
    return [sorted(flags)[sorted(codes).index(place)] for place in codes]


def _question_lookalikes(staged: Staged, file: TableFile, found: dict[str, list[int]]) -> None:
    """An optional column under another name would go unread. If it is one that ends something, results are wrong."""
    section, used = staged.section, {place for places in found.values() for place in places}
    used |= {place for name in section.keep or [] for place in file.match(name)}
    for column in _QUESTIONED:
        if column not in TABLES[staged.table] or column in found or column in section.columns:
            continue
        for name in (name for place, name in enumerate(file.columns) if place not in used and goes_by(column, name)):
            message = (
                f'{file.name} has no {column} column, but has "{name}". In [source.{staged.table}], write '
                f'columns = {{ {column} = "{name}" }} to use it, or {{ {column} = "" }} if it is something else.'
            )
            if column in _ENDS and says_date(name) and staged.intake.source.calendar in ("shared", "shifted"):
                raise UserError(message)
            staged.intake.ctx.note(staged.table, message)


def _expressions(staged: Staged, file: TableFile, found: dict[str, list[int]], width: int) -> dict[str, str]:
    """A date or number that DuckDB reads safely is typed at once. Any other is left in <column>_text."""
    columns: dict[str, str] = {}
    marked = marked_codes(file, found["code"], staged.intake.source.certainty) if staged.table == "diagnoses" else []
    for column in staged.columns:
        kind, place = TABLES[staged.table][column], found.get(column, [None])[0]
        if place is None:
            staged.intake.ctx.note(staged.table, f"{file.name} has no {column} column, although other files have.")
        text = "NULL::VARCHAR" if place is None else file.text(place)
        if column == "code" and width:
            codes = [*(marked or map(file.value, found[column])), *["NULL::VARCHAR"] * width]
            columns |= {f"code_{cell}": codes[cell] for cell in range(width)}
        elif column in _PER_CODE and width:
            flags = [*map(file.text, found.get(column, [])), *["NULL::VARCHAR"] * width]
            columns |= {f"{column}_{cell}": flags[cell] for cell in range(width)}
        elif column == "code" and marked:
            columns[column] = marked[0]
        elif kind in ("date", "number"):
            native, sql_type = (text, "VARCHAR") if place is None else (file.natives[place], file.types[place])
            if kind == "date":
                typed, safe = _date(native if sql_type.startswith(("DATE", "TIMESTAMP")) else text, staged)
            else:
                typed, safe = _number(native, text, sql_type)
            columns[column] = typed
            columns[f"{column}_text"] = f"CASE WHEN {safe} THEN NULL ELSE {tidy_sql(text, file.missing)} END"
        else:
            columns[column] = file.value(place) if kind == "text" and place is not None else text
    return columns


def _date(value: str, staged: Staged) -> tuple[str, str]:
    """DuckDB takes 01-02-03 for a day in the year 1, so an early date is not trusted."""
    typed = f"try_cast({value} AS DATE)"
    day_second = (staged.section.date_format or "")[:2] == "%Y" and (staged.section.date_format or "")[3:5] == "%d"
    return typed, "false" if day_second else f"{typed} >= DATE '{EARLIEST}'"


def _number(native: str, text: str, sql_type: str) -> tuple[str, str]:
    """1.234 in a text file may be a thousand and more, which only the rest of the column can show."""
    typed = f"try_cast({native if sql_type in _EXACT_NUMBERS else text} AS DOUBLE)"
    doubtful = f" AND {text} NOT LIKE '%.___'" if sql_type == "VARCHAR" else ""
    return typed, f"isfinite({typed}){doubtful}"


def _extras(staged: Staged, file: TableFile, found: dict[str, list[int]], shared: bool) -> dict[str, str]:
    """The further columns of a table that keeps them. Text stays text."""
    if staged.table not in KEEPING:
        return {}
    places: Sequence[int]
    if staged.section.keep is None:
        used = {place for places in found.values() for place in places}
        places = [] if shared else [place for place, name in enumerate(file.columns) if name and place not in used]
    else:
        places = [p for name in staged.section.keep for p in file.need_all(name, f"[source.{staged.table}] keeps")]
    columns = {}
    for place in dict.fromkeys(places):
        name = file.columns[place]
        if file.layout is None and name in queries.BOOKKEEPING:
            continue
        same = (alias for alias, known in staged.extras.items() if fold(known) == fold(name) and alias not in columns)
        alias = next(same, f"extra_{len(staged.extras)}")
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
    if reasons:
        cases = " ".join(f"WHEN {literal(reason)} THEN {staged.intake.rules.drop(reason)}" for reason in reasons)
        staged.apply(f"CASE dropped {cases} END")


def _one_row_per_code(staged: Staged, width: int) -> None:
    """A line of a wide file counts as one row for each code in it, or as one row if it has none."""
    cells = {c: ", ".join(f"{c}_{cell}" for cell in range(width)) for c in _PER_CODE if c in staged.columns}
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


def is_shared(table: str, origins: dict[str, Origin]) -> bool:
    """Whether one of a table's files is also another table's, so that its other columns are not the table's own."""
    others = {file for name, origin in origins.items() if name != table and not origin.query for file in origin.files}
    return not origins[table].query and not others.isdisjoint(origins[table].files)
