"""Run a source query, or a preset's, on files that the one reader has read."""

import re

import duckdb

from comorbase.errors import UserError, did_you_mean
from comorbase.ingest import deliveries
from comorbase.ingest.left_out import QueryInput, account_for_query
from comorbase.ingest.locate import Origin
from comorbase.ingest.staged import Staged, missing_marks
from comorbase.readers import paths
from comorbase.readers.files import FLAWS, Flaw, TableFile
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
    if not rows and staged.table != "diagnoses":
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
    staged.deliveries = deliveries.open_all(staged, groups, about.columns or sorted(words))
    aliases = {column.lower(): (f"input_{number}", column) for number, column in enumerate(declared)}
    parts, first = [], len(intake.files)
    for number, delivery in enumerate(staged.deliveries):
        for file in delivery:
            places = {column: file.need(column, f"The {intake.source.preset} preset needs") for column in about.columns}
            places |= {column: place for column in about.optional_columns for place in file.match(column)}
            for place, column in enumerate(file.columns):
                used = _EVERY_COLUMN.search(origin.query) or column.lower() in origin.query.lower()
                if column and (used or not (places or declared)) and column.lower() not in map(str.lower, places):
                    places[column] = place
            columns = {aliases[column.lower()][0]: "NULL::VARCHAR" for column in declared}
            for column, place in places.items():
                alias, _ = aliases.setdefault(column.lower(), (f"input_{len(aliases)}", column))
                columns[alias] = file.value(place) if file.types[place] == "VARCHAR" else file.natives[place]
            own_key = parent.section.key or []
            found = {column: file.match(column) for column in own_key} if keyed and not about.key else {}
            if found and all(found.values()):
                staged.section = section.model_copy(update={"key": own_key})
            parts.append(intake.load(staged.table, file, columns | deliveries.identity(staged, file, {}), number, None))
    staged.select(" UNION ALL BY NAME ".join(parts))
    deliveries.settle(staged)
    unseen = _account(parent, staged)
    selected = [f"{alias} AS {quote(column)}" for alias, column in aliases.values()]
    selected += ["row_id AS _origin"] * ("_origin" in words)
    select = f"{', '.join(selected)} FROM {staged.view} WHERE rule IS NULL"
    intake.con.execute(f"CREATE TEMP VIEW {quote(name)} AS SELECT {select}")
    rows = sum(file.rows for file in staged.files) - sum(unseen.values())
    inputs[name.lower()] = QueryInput(staged.label, select, range(first, len(intake.files)), rows, unseen)
    return name


def _account(parent: Staged, staged: Staged) -> dict[str, int]:
    """A query never sees the rows that are dropped here, so they are told now. A malformed line stops it."""
    intake, unseen = parent.intake, {}
    query = f"SELECT rule, count(*), min(row_id) FROM {staged.view} WHERE rule IS NOT NULL GROUP BY 1 ORDER BY 1"
    for rule, rows, first in staged.ask(query):
        if rule in (Flaw.SHORT, Flaw.LONG):
            [(file, line)] = intake.places([first])
            raise UserError(f"{file}, line {line}: {FLAWS[rule]}. Correct or remove the line ({rows:,} are like it).")
        intake.ctx.note(parent.table, f"The query leaves out {rows:,} rows of {staged.label}: {intake.rules[rule][1]}.")
        unseen[intake.rules[rule][1]] = rows
    parent.inputs += staged.files
    return unseen
