"""The code tables."""

from comorbase.disclosure.rules import RARE_CODES, Declarations, Protection, Withheld

VIEWS: Declarations = {
    "codes.categories": RARE_CODES,
    "codes.dagger_pairs": Withheld("it is reference data that comes with comorbase"),
    "codes.crosswalk": Protection(
        keep="code title icd10_category status candidates",
        counts="persons diagnoses",
        listed="persons",
    ),
    "codes.lists": Protection(
        keep="list system code title",
        counts="persons diagnoses",
        listed="persons",
    ),
}
