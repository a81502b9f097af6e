"""The code tables."""

from comorbase.disclosure.rules import RARE_CODES, Count, Declarations, Protection, Withheld

_HELD = Count("persons"), Count("diagnoses", persons="persons")

VIEWS: Declarations = {
    "codes.categories": RARE_CODES,
    "codes.dagger_pairs": Withheld("it is reference data that comes with comorbase"),
    "codes.crosswalk": Protection("code title icd10_category status candidates", *_HELD),
    "codes.lists": Protection("list system code title", *_HELD),
}
