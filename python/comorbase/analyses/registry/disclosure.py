"""The registry and its quality."""

from comorbase.disclosure.rules import PERSON_LEVEL, Count, Declarations, Label, Protection, Withheld, person_level

SOURCE_DETAILS = Withheld("the source's file names, columns and queries may name servers or persons")
_ROWS = Count("rows", persons="persons")

NOTES = (
    "count as observed only until their last record",
    "What is open-ended is censored",
    "Records after data_end",
    "The first years of coverage have no records",
)

VIEWS: Declarations = {
    **person_level("core", "persons coverage stays diagnoses procedures labs drugs"),
    "quality.rejects": PERSON_LEVEL,
    "quality.files": SOURCE_DETAILS,
    "quality.queries": SOURCE_DETAILS,
    "quality.columns": SOURCE_DETAILS,
    "quality.tables": Protection(
        "source",
        Count("rows_read rows_kept rows_rejected rows_dropped repairs records", persons="persons"),
        always=True,
    ),
    "quality.rules": Protection("source action rule", _ROWS, listed="rows"),
    "quality.outside_life": Protection("source action rule", _ROWS, listed="rows"),
    "quality.repairs": Protection("source rule", _ROWS, listed="rows"),
    "quality.outside_coverage": Protection("source", Count("persons"), _ROWS),
    "quality.unknown_codes": Protection("system code category", Count("persons"), _ROWS),
    "quality.years": Protection("source year", _ROWS, Label("jump")),
}
