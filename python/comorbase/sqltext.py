"""Users' text as SQL, so that it stays text."""


def quote(name: str) -> str:
    """One identifier."""
    return '"' + name.replace('"', '""') + '"'


def qualified(name: str) -> str:
    """A name written as schema.view, or as a bare table name."""
    return ".".join(quote(part) for part in name.split(".", 1))


def literal(value: object) -> str:
    """A value as a text literal, or NULL."""
    return "NULL" if value is None else "'" + str(value).replace("'", "''") + "'"
