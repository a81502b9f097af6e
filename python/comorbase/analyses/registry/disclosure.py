"""The registry, its quality and its codes."""

from comorbase.disclosure.rules import PERSON_LEVEL, Declarations, Protection, Tally, Total, Withheld, person_level

RARE_CODES = Withheld("it lists codes that a single person may have")
SOURCE_DETAILS = Withheld("the source's file names, columns and queries may name servers or persons")
_RULE = "{source} {action} {rule}"


def _with_persons(view: str, system: str) -> str:
    return f"""
        SELECT * FROM {view} AS listed JOIN (
            SELECT system AS held_system, code, count(DISTINCT person_key) AS persons
            FROM store.diagnoses JOIN store.codes USING (code_key) WHERE code IN (SELECT code FROM {view}) GROUP BY ALL
        ) USING (code) WHERE held_system = {system}"""


VIEWS: Declarations = {
    **person_level("core", "persons stays diagnoses procedures labs drugs"),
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
    "codes.categories": RARE_CODES,
    "codes.dagger_pairs": Withheld("it is reference data that comes with comorbase"),
    "codes.crosswalk": Protection(
        keep="code title icd10_category status candidates",
        counts="persons diagnoses",
        listed="persons",
        query=_with_persons("codes.crosswalk", "'icd9'"),
    ),
    "codes.lists": Protection(
        keep="list system code title",
        counts="persons diagnoses",
        listed="persons",
        query=_with_persons("codes.lists", "listed.system"),
    ),
}
