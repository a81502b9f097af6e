"""Queries on a connection, with their answers in the form that the caller needs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from comorbase.warehouse.database import Connection

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


def is_ibis(data: Any) -> bool:
    return type(data).__module__.startswith("ibis.")


class Queries:
    """A query is SQL text or an Ibis table."""

    def __init__(self, con: Connection) -> None:
        self._con = con

    def _sql(self, query: Any) -> str:
        if not is_ibis(query):
            return str(query)
        from comorbase.modeling.readable import to_sql

        return to_sql(query)

    def rows(self, query: Any, params: Any = None) -> list[tuple[Any, ...]]:
        return self._con.execute(self._sql(query), params).fetchall()

    def frame(self, query: Any, params: Any = None) -> "pd.DataFrame":
        return self._con.execute(self._sql(query), params).df()

    def arrays(self, query: Any, params: Any = None) -> dict[str, Any]:
        """One numpy array per column; masked where the column has nulls."""
        return self._con.execute(self._sql(query), params).fetchnumpy()

    def batches(self, query: Any) -> Iterator["pa.RecordBatch"]:
        """The rows, a part at a time. Another query must wait until the last part is taken."""
        yield from self._con.sql(self._sql(query)).to_arrow_reader()
