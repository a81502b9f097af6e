"""The Python methods as SQL table functions.

DuckDB lets Python supply scalar functions only. So each macro gathers its columns into lists, hands them to Python in
one call, and unnests the answer.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import duckdb
from duckdb.func import ARROW, SPECIAL

from comorbase import analyses
from comorbase.warehouse.database import Connection

Columns = dict[str, Any]


def array(column: Any) -> Any:
    if column.null_count:
        raise ValueError("a column that this function reads has nulls: leave those rows out, or fill them in")
    return column.to_numpy(zero_copy_only=False)


class Function(NamedTuple):
    python: Callable[..., Columns]
    takes: str
    gives: str
    macro: str


def _functions() -> dict[str, Function]:
    return {name: found for _, module in analyses.parts("functions") for name, found in module.FUNCTIONS.items()}


def mentions_function(text: str) -> bool:
    """Registering costs a command a few tenths of a second, which most queries can be spared."""
    return re.search("|".join(_functions()), text, re.IGNORECASE) is not None


def _on_lists(function: Callable[..., Columns]) -> Callable[[Any], Any]:
    def call(batch: Any) -> Any:
        import pyarrow as pa

        answers = []
        for given in batch:
            columns = {name: given[name].values for name in given}
            answers.append(None if any(column is None for column in columns.values()) else function(**columns))
        return pa.array(answers)

    return call


def register(con: Connection) -> None:
    for name, function in _functions().items():
        takes, gives = (duckdb.sqltype(f"STRUCT({fields})") for fields in (function.takes, function.gives))
        con.create_function(f"_{name}", _on_lists(function.python), [takes], gives, type=ARROW, null_handling=SPECIAL)
        con.execute(f"CREATE TEMP MACRO {name}{function.macro}")
