"""The Python methods as SQL functions."""

from comorbase.warehouse.database import Connection


def register(con: Connection) -> None:
    pass


def mentions_function(text: str) -> bool:
    return False
