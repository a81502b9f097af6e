"""The input tables, and how each of their columns is read."""

TABLES: dict[str, dict[str, str]] = {
    "persons": {
        "person_id": "text",
        "sex": "word",
        "birth_date": "date",
        "birth_year": "number",
        "death_date": "date",
        "age": "number",
        "region": "text",
        "observed_from": "date",
        "observed_to": "date",
    },
    "deaths": {"person_id": "text", "death_date": "date"},
    "migrations": {"person_id": "text", "date": "date", "direction": "word"},
    "coverage": {"person_id": "text", "observed_from": "date", "observed_to": "date"},
    "stays": {
        "stay_id": "text",
        "person_id": "text",
        "start_date": "date",
        "end_date": "date",
        "sequence": "number",
        "kind": "text",
        "age": "number",
        "died": "word",
    },
    "diagnoses": {
        "person_id": "text",
        "stay_id": "text",
        "code": "code",
        "date": "date",
        "sequence": "number",
        "role": "word",
        "system": "word",
        "present_on_admission": "word",
    },
    "procedures": {"person_id": "text", "stay_id": "text", "code": "code", "date": "date"},
    "labs": {"person_id": "text", "date": "date", "test": "code", "value": "number", "unit": "code"},
    "drugs": {"person_id": "text", "date": "date", "atc": "code", "name": "code", "days_supply": "number"},
}
"""Text is trimmed row by row. Codes and words repeat, so each distinct value is cleaned once."""

REQUIRED: dict[str, list[tuple[str, ...]]] = {
    "persons": [("person_id",)],
    "deaths": [("person_id",), ("death_date",)],
    "migrations": [("person_id",), ("date",), ("direction",)],
    "coverage": [("person_id",), ("observed_from",), ("observed_to",)],
    "stays": [("stay_id",), ("person_id",)],
    "diagnoses": [("person_id", "stay_id"), ("code",)],
    "procedures": [("person_id", "stay_id"), ("code",)],
    "labs": [("person_id",), ("test",), ("value",)],
    "drugs": [("person_id",), ("atc", "name")],
}
"""A table needs at least one column of each group, whatever the calendar."""

PER_CODE = ("code", "date", "present_on_admission")
"""What a wide file can have in several columns, one for each code."""
LINE = "#line"
"""As the column of stay_id: each line of the file is a stay."""

WORD_COLUMNS = ("sex", "died", "role", "system", "present_on_admission", "direction")
EVENTS = ("diagnoses", "procedures", "labs", "drugs")
LIVES = ("deaths", "migrations", "coverage")
"""What they say goes into store.persons and store.coverage."""
KEEPING = ("persons", "stays", "labs", "drugs")
"""The tables whose further columns are kept."""
IDS = {"persons": "person_id", "stays": "stay_id"}
