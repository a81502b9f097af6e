"""The indices in SQL: the tables that the macros read, and the macros where they are not installed.

`python -m comorbase.codes.index_sql` writes the macro and the short codes of each built-in index.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import duckdb

from comorbase.assets import SQL
from comorbase.codes.indices import BUILTIN, Index, builtin_index
from comorbase.codes.reference import DATA
from comorbase.codes.short_codes import TABLE, builtin_table
from comorbase.modeling.catalog import parse
from comorbase.sqltext import literal

MACROS = SQL / "macros"
WORD = 31
"""How indices.definitions numbers conditions, as word and bit."""


def macro_query(name: str, table: str, published: bool = False) -> str:
    """What the macro indices.<name> gives for a table, as a subquery."""
    _, body = (MACROS / f"indices.{name}.sql").read_text(encoding="utf-8").split(" AS TABLE", 1)
    return "(" + re.sub(r"query_table\(\w+\)", table, body).replace("as_published", str(published)) + ")"


def create_table(
    con: duckdb.DuckDBPyConnection, name: str, columns: Mapping[str, str], rows: Sequence[Mapping[str, Any]]
) -> None:
    """Make a table from a few rows. They travel as JSON, which needs neither pandas nor Arrow and their imports."""
    values, structure = literal(json.dumps(rows, default=str)), literal(json.dumps([columns]))
    con.execute(f"CREATE OR REPLACE TABLE {name} AS SELECT unnest(from_json({values}, {structure}), recursive := true)")


def definition_tables(indices: Iterable[Index]) -> dict[str, list[dict[str, Any]]]:
    """The rows of the tables that the SQL reads the indices from."""
    names = "indices.definitions indices.weights indices.code_ranges work.indices_hierarchy work.indices_rules"
    tables: dict[str, list[dict[str, Any]]] = {name: [] for name in names.split()}
    definitions, weights, ranges, hierarchy, rules = tables.values()
    for index in indices:
        named = {"index_name": index.name}
        own = {"always_age": index.always_age, "female": index.female, "secondary_only": index.secondary_only}
        rules += [named | own | {"from_age": age} for age in index.ages] or [named | own | {"from_age": None}]
        for position, condition in enumerate(index.conditions):
            key = named | {"condition": condition.name}
            word, bit = divmod(position, WORD)
            facts = {"title": condition.title, "superseded_by": condition.superseded_by, "word": word, "bit": bit}
            definitions.append(key | facts | {"on_admission": condition.on_admission})
            for place, scheme in enumerate(index.weights):
                points = {"weight": condition.weights[scheme], "needs": condition.needs}
                weights.append(key | {"weights": scheme, "is_default": not place} | points)
            for system, span, excluded, exact, published in condition.ranges:
                kind = {"is_exception": excluded, "is_exact": exact, "is_published": published}
                ranges.append(key | {"system": system, "low": span.low, "high": span.high} | kind)
            hierarchy += [key | {"condition": name, "milder": condition.name} for name in index.graver[condition.name]]
    return tables


def install_ranges(con: duckdb.DuckDBPyConnection, index: Index) -> None:
    """Make the table that indices.code_conditions reads."""
    con.execute("CREATE SCHEMA indices")
    declared = parse((SQL / "indices" / "code_ranges.sql").read_text(encoding="utf-8"))
    columns = {column.name: column.type for column in declared.columns}
    create_table(con, declared.name, columns, definition_tables([index])[declared.name])


def band_sql(index: Index, score: str) -> str:
    *limited, last = index.bands
    tests = (f"{score} <= {band.up_to}" if band.below is None else f"{score} < {band.below}" for band in limited)
    cases = " ".join(f"WHEN {test} THEN {literal(band.name)}" for test, band in zip(tests, limited, strict=True))
    return f"CASE {cases} WHEN {score} IS NOT NULL THEN {literal(last.name)} END"


def builtin_macro(name: str) -> str:
    """The text of indices.score_<name>, which gives the result of indices.score a column for each condition."""
    index = builtin_index(name)
    flags = [f"list_contains(s.conditions, '{own.name}')::INTEGER AS {own.name}" for own in index.conditions]
    columns = ["s.id", *flags * index.flags, "s.score" + "::INTEGER AS score" * index.is_whole()]
    columns += [f"{band_sql(index, 's.score')} AS band"] if index.bands else []
    selected = ",\n  ".join(columns)
    return f"""-- {index.title}: one row per id of any table. It takes the options of indices.score:
-- FROM indices.score_{name}('core.diagnoses', person_id, code, system := system).
CREATE OR REPLACE MACRO indices.score_{name}(
  source, id_column, code_column, system := 'icd10', weights := NULL, hierarchy := true, published := false,
  age := -1, sex := '-'
) AS TABLE
SELECT
  {selected}
FROM indices.score(source, id_column, code_column, '{name}', system, weights, hierarchy, published, age, sex) AS s
"""


if __name__ == "__main__":
    (DATA / TABLE).write_text(builtin_table(), encoding="utf-8", newline="\n")
    for _name in BUILTIN:
        (MACROS / f"indices.score_{_name}.sql").write_text(builtin_macro(_name), encoding="utf-8", newline="\n")
