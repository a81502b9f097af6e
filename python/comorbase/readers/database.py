"""Stream the result of a query from a database server into a Parquet file."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from comorbase.errors import UserError

PASSWORD = "COMORBASE_DB_PASSWORD"
SCHEMES = ("postgresql", "postgres", "mssql", "oracle")
BATCH_ROWS = 122_880


def check_address(address: str) -> str:
    """The address, if it may stand in a study file, which is copied into the warehouse."""
    parts = urlsplit(address)
    if parts.password is not None or re.search(r"(?i)password|pwd|token|secret", parts.query) or address.count("@") > 1:
        raise ValueError(f"leave the password out, and put it in the environment variable {PASSWORD}")
    if parts.scheme not in SCHEMES or not parts.hostname or "@" in parts.path + parts.query + parts.fragment:
        raise ValueError('write it as "postgresql://user@host:5432/database", or with mssql:// or oracle://')
    return address


class Server:
    def __init__(self, address: str) -> None:
        self.address, self._password = address, os.environ.get(PASSWORD, "")

    @contextmanager
    def _answer(self, query: str, asker: str) -> Iterator[Any]:
        try:
            import connectorx
        except ImportError:
            raise UserError("[source] database needs connectorx. Install the extra comorbase[database].") from None
        escaped = quote(self._password, safe="")
        address = self.address.replace("@", f":{escaped}@") if escaped else self.address
        try:
            yield connectorx.read_sql(address, query, return_type="arrow_stream", batch_size=BATCH_ROWS)
        except BaseException as error:  # a failure midway is a PanicException, which is no Exception
            if not isinstance(error, RuntimeError | ValueError) and type(error).__name__ != "PanicException":
                raise
            said = re.search(r'message: "(.*?)", detail|$', str(error))
            reason = (said and said[1]) or str(error).partition("\n")[0]
            for secret in filter(None, (escaped, self._password)):
                reason = reason.replace(secret, "(hidden)")
            raise UserError(
                f"{asker} cannot be read from {self.address}: {reason}.\nThe warehouse is unchanged. Check the name, "
                f"the connection and {PASSWORD}. A column of an unusual type needs a query that casts it to text."
            ) from None

    def fetch(self, query: str, asker: str, file: Path) -> None:
        import pyarrow.parquet as pq

        with self._answer(query, asker) as batches, pq.ParquetWriter(file, batches.schema) as writer:
            for batch in batches:
                writer.write_batch(batch)

    def tables(self, schema: str) -> list[str]:
        """The tables and views of a schema that this user may read."""
        listing = (
            "SELECT owner, object_name FROM all_objects WHERE object_type IN ('TABLE', 'VIEW')"
            if self.address.startswith("oracle")
            else "SELECT CAST(TABLE_SCHEMA AS VARCHAR(200)) AS s, CAST(TABLE_NAME AS VARCHAR(200)) AS t "
            "FROM INFORMATION_SCHEMA.TABLES"
        )
        with self._answer(listing, "The list of tables") as batches:
            owners, names = batches.read_all().to_pydict().values()
        return [name for owner, name in zip(owners, names, strict=True) if owner.lower() == schema.lower()]
