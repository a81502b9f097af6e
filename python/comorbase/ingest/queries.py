"""Run a source query, or a preset's, on files that the one reader has read."""

import re
from fnmatch import fnmatch

import duckdb

from comorbase.errors import UserError, did_you_mean
from comorbase.ingest import deliveries
from comorbase.ingest.left_out import QueryInput, account_for_query
from comorbase.ingest.locate import Origin
from comorbase.ingest.names import goes_by
from comorbase.ingest.staged import Part, Staged, missing_marks
from comorbase.readers import paths
from comorbase.readers.files import Flaw, TableFile, tidy_sql
from comorbase.readers.formats import describe
from comorbase.sqltext import quote
from comorbase.study.tables import REQUIRED

BOOKKEEPING = ("dropped", "_origin")
_NO_TABLE = re.compile(r'Table with name "?(.+?)"? does not exist')
_EVERY_COLUMN = re.compile(r"(select|distinct|,|\.)\s*\*|\bcolumns\s*\(|^\s*from\b|\b(un)?pivot\b", re.IGNORECASE)


def run(staged: Staged, origin: Origin) -> TableFile | None:
    """The query's result. None where it is a preset's, for a table that the source does not have."""
    intake, table = staged.intake, staged.table
    name = f"the {intake.source.preset} preset's {table} query" if origin.from_preset else f"[source.{table}] query"
    made: list[str] = []
    inputs: dict[str, QueryInput] = {}
    intake.con.execute("SET python_enable_replacements = false")  # or a name could find a variable of this module
    try:
        statements = intake.con.extract_statements(origin.query)
        if not statements or statements[-1].type != duckdb.StatementType.SELECT or ";" in _without_text(origin.query):
            raise UserError(f"{name} must be one SELECT.")
        for path in origin.inputs:
            if path.lower().endswith(paths.ENDINGS):
                made.append(_input(staged, origin, path, inputs))
        while wanted := _unknown_table(intake.con, origin.query):
            if wanted.lower() not in origin.inputs and not intake.locator.input(wanted.lower()).optional:
                _no_file(staged, origin, name, wanted)
                return None
            made.append(_input(staged, origin, wanted.lower(), inputs))
        result = intake.stored(table, f"SELECT * FROM (\n{origin.query}\n)")
        if not origin.from_preset:
            account_for_query(staged, origin.query, inputs, result)
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError, duckdb.IOException) as error:
        raise UserError(f"{name} fails: {str(error).split('LINE ')[0].strip()}") from error
    finally:
        intake.con.execute("RESET python_enable_replacements")
        for view in made:
            intake.con.execute(f"DROP VIEW IF EXISTS temp.main.{quote(view)}")
        intake.release(f"{table}_input")
    if origin.from_preset:
        result = _without_blanks(staged, result)
        if not result:
            return None
    intake.ctx.write("quality.queries", [{"source": table, "query": origin.query}])
    return intake.reader.table(result, name, missing=missing_marks(staged.section))


def _without_blanks(staged: Staged, result: str) -> str:
    """What a preset gives but this source does not fill counts as absent: a column, or the whole table."""
    columns = list(describe(staged.intake.con, result))
    [(rows, *filled)] = staged.ask(f"SELECT count(*), count(COLUMNS(*)) FROM {result}")
    if not rows and staged.table != "diagnoses" and not staged.flawed:
        return ""
    needed = {"date", "start_date", *(column for group in REQUIRED[staged.table] for column in group)}
    for column, values in zip(columns, filled, strict=True):
        if not values and column not in needed - ({"stay_id"} if staged.table != "stays" else set()):
            staged.intake.con.execute(f"ALTER TABLE {result} DROP COLUMN {quote(column)}")
    return result


def bookkeeping(result: TableFile) -> dict[str, str]:
    """Why the query drops a row, and the row of a file that it came from."""
    dropped, origin = (result.columns.index(name) if name in result.columns else None for name in BOOKKEEPING)
    columns = {"dropped": "NULL::VARCHAR" if dropped is None else result.value(dropped)}
    return columns if origin is None else columns | {"origin": result.natives[origin]}


def _without_text(query: str) -> str:
    return re.sub(r"'(?:[^']|'')*'", "''", query)


def _unknown_table(con: duckdb.DuckDBPyConnection, query: str) -> str | None:
    """The first table that the query reads and that does not exist yet."""
    try:
        con.execute(f"DESCRIBE SELECT * FROM (\n{query}\n)").fetchall()
    except duckdb.CatalogException as error:
        if found := _NO_TABLE.search(str(error)):
            return found[1]
        raise
    return None


def _no_file(staged: Staged, origin: Origin, name: str, wanted: str) -> None:
    locator = staged.intake.locator
    if origin.from_preset and staged.table in ("procedures", "labs", "drugs"):
        staged.intake.ctx.note(staged.table, f"There are no {staged.table}, since the source has no file {wanted}.")
        return
    advice = did_you_mean(wanted, origin.inputs) or f" {locator.listing()}"
    raise UserError(
        f"{name} reads {wanted}, but {locator.folder} has no such file.{advice}\n"
        f'If it has another name, give it in [source.files]: {wanted} = "...".'
    )


def _input(parent: Staged, origin: Origin, name: str, inputs: dict[str, QueryInput]) -> str:
    """Make a view of this name on its files, with trimmed text and NULL for what is missing. Add it to inputs."""
    intake = parent.intake
    about = intake.locator.input(name)
    declared = [*about.columns, *about.optional_columns]
    if name not in origin.inputs:
        nulls = [f"NULL::VARCHAR AS {quote(column)}" for column in declared] + ["NULL::BIGINT AS _origin"]
        intake.con.execute(f"CREATE TEMP VIEW {quote(name)} AS SELECT {', '.join(nulls)} WHERE false")
        return name
    if twins := intake.locator.ambiguous.get(name):
        listed = " and ".join(map(intake.locator.name, twins))
        raise UserError(f'{name} could be {listed}. Choose in [source.files]: {name} = "...".')
    mode, groups = parent.section.deliveries, origin.inputs[name]
    if about.key == []:
        mode, groups = "parts", [[file for group in groups for file in group]]
    keyed = mode in ("append", "replace")
    section = parent.section.model_copy(update={"deliveries": mode, "key": about.key if keyed else None})
    staged = Staged(intake, f"{parent.table}_input", section)
    words = set(re.findall(r"\w+", _without_text(origin.query).lower()))
    staged.deliveries = deliveries.open_all(
        staged, groups, [n for c in about.columns for n in about.names(c)] or sorted(words)
    )
    aliases = {column.lower(): (f"input_{number}", column) for number, column in enumerate(declared)}
    parts, first = [], len(intake.files)
    for number, delivery in enumerate(staged.deliveries):
        for file in delivery:
            places = {c: p for c in declared for own in reversed(about.names(c)) for p in file.match(own)}
            for column in (column for column in about.columns if column not in places):
                file.need(column, f"The {intake.source.preset} preset needs")
            for place, column in enumerate(file.columns):
                used = _EVERY_COLUMN.search(origin.query) or column.lower() in origin.query.lower()
                if column and (used or not (places or declared)) and column.lower() not in map(str.lower, places):
                    places[column] = place
            columns = {aliases[column.lower()][0]: "NULL::VARCHAR" for column in declared}
            for column, place in places.items():
                alias, _ = aliases.setdefault(column.lower(), (f"input_{len(aliases)}", column))
                columns[alias] = _input_column(staged, file, place, column)
            own_key = parent.section.key or []
            found = {column: file.match(column) for column in own_key} if keyed and not about.key else {}
            if found and all(found.values()):
                staged.section = section.model_copy(update={"key": own_key})
            parts.append(Part(file, columns | deliveries.identity(staged, file, {}), number))
    staged.select(intake.load(staged.table, parts))
    deliveries.settle(staged)
    unseen, rows = _account(parent, staged)
    selected = [f"{alias} AS {quote(column)}" for alias, column in aliases.values()]
    selected += ["row_id AS _origin"] * ("_origin" in words)
    select = f"{', '.join(selected)} FROM {staged.view} WHERE rule IS NULL"
    intake.con.execute(f"CREATE TEMP VIEW {quote(name)} AS SELECT {select}")
    inputs[name.lower()] = QueryInput(staged.label, select, range(first, len(intake.files)), rows, unseen)
    return name


def _input_column(staged: Staged, file: TableFile, place: int, name: str) -> str:
    preset = staged.intake.locator.preset
    whole = preset is not None and any(fnmatch(name, pattern) for pattern in preset.whole_numbers)
    if file.types[place] != "VARCHAR":
        return file.text(place) if whole and file.types[place] in ("DOUBLE", "FLOAT") else file.natives[place]
    text = tidy_sql(file.text(place), missing_marks(staged.section, "test" if goes_by("test", name) else ""))
    return f"if(suffix({file.text(place)}, '.0'), ({text})[:-3], {text})" if whole else text


def _account(parent: Staged, staged: Staged) -> tuple[dict[str, int], int]:
    """The rows that are dropped before the query, by rule, and how many it sees. Malformed lines are set aside."""
    intake, unseen = parent.intake, {}
    counts = dict(staged.ask(f"SELECT rule, count(*) FROM {staged.view} GROUP BY 1 ORDER BY 1"))
    seen = counts.pop(None, 0)
    if malformed := [str(rule) for rule in counts if rule in (Flaw.SHORT, Flaw.LONG)]:
        query = f"SELECT _row, row_id, rule FROM {staged.view} WHERE rule IN ({', '.join(malformed)})"
        parent.flawed.append(intake.stored(f"{parent.table}_flawed", query))
    for rule, rows in counts.items():
        if str(rule) not in malformed:
            unseen[name := intake.rules[rule][1]] = rows
            intake.ctx.note(parent.table, f"The query leaves out {rows:,} rows of {staged.label}: {name}.")
    parent.inputs += staged.files
    return unseen, seen


def add_flawed(staged: Staged) -> None:
    """The malformed lines of a query's files join its rows, to be rejected as those of any file are."""
    for lines in staged.flawed:
        staged.select(f"SELECT * FROM {staged.view} UNION ALL BY NAME SELECT * FROM {lines}")
        staged.rows += staged.ask(f"SELECT count(*) FROM {lines}")[0][0]
