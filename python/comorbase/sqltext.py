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


def spreadsheet_text(column: str) -> str:
    """SQL for a text column in which what a spreadsheet would run as a formula starts with an apostrophe."""
    formula = f"ascii({column}) IN (9, 13, 43, 45, 61, 64) AND TRY_CAST({column} AS DOUBLE) IS NULL"
    return f"CASE WHEN {formula} THEN '''' || {column} ELSE {column} END"
