"""The registry, its quality and its codes."""

from comorbase.disclosure.rules import Declarations, Protection, Withheld, person_level

RARE_CODES = Withheld("it lists codes that a single person may have")


def _with_persons(view: str, system: str) -> str:
    return f"""
        SELECT * FROM {view} AS listed JOIN (
            SELECT system AS held_system, code, count(DISTINCT person_key) AS persons
            FROM store.diagnoses JOIN store.codes USING (code_key) WHERE code IN (SELECT code FROM {view}) GROUP BY ALL
        ) USING (code) WHERE held_system = {system}"""


VIEWS: Declarations = {
    **person_level("core", "persons stays diagnoses procedures labs drugs"),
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
