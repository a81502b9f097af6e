"""The registry and its quality."""

from comorbase.disclosure.rules import PERSON_LEVEL, Declarations, Protection, Tally, Total, Withheld, person_level

SOURCE_DETAILS = Withheld("the source's file names, columns and queries may name servers or persons")
_RULE = "{source} {action} {rule}"


VIEWS: Declarations = {
    **person_level("core", "persons coverage stays diagnoses procedures labs drugs"),
    "quality.rejects": PERSON_LEVEL,
    "quality.files": SOURCE_DETAILS,
    "quality.queries": SOURCE_DETAILS,
    "quality.columns": SOURCE_DETAILS,
    "quality.tables": Protection(
        keep="source",
        counts="rows_read rows_kept rows_rejected rows_dropped repairs records",
        tallies={f"rows_{fate}": Tally("{source} " + fate) for fate in ("read", "kept", "rejected", "dropped")}
        | {"repairs": Tally("{source} repaired"), "records": Tally("{source} kept")},
        sums=["rows_read = rows_kept + rows_rejected + rows_dropped"],
    ),
    "quality.rules": Protection(
        keep="source action rule", counts="rows", tallies={"rows": Tally(_RULE, [Total("{source} {action}")])}
    ),
    "quality.outside_life": Protection(keep="source action rule", counts="rows", tallies={"rows": Tally(_RULE)}),
    "quality.repairs": Protection(
        keep="source rule", counts="rows", tallies={"rows": Tally("{source} repaired {rule}")}
    ),
    "quality.outside_coverage": Protection(keep="source", counts="rows persons", behind={"rows": "persons"}),
    "quality.unknown_codes": Protection(keep="system code category", counts="rows persons", listed="persons"),
    "quality.years": Protection(
        keep="source year jump",
        counts="rows",
        listed="rows",
        tallies={"rows": Tally("{source} {year}", [Total("{source} kept")])},
    ),
}
