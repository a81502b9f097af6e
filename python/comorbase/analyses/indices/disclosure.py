"""The comorbidity indices."""

from comorbase.codes.indices import BUILTIN
from comorbase.disclosure.rules import RARE_CODES, Count, Declarations, Protection, person_level

VIEWS: Declarations = {
    **person_level("indices", " ".join([*BUILTIN, "scores", "conditions"])),
    "indices.distribution": Protection(
        "cohort index_name score",
        Count("persons"),
        Count("entries", persons="persons", among="cohort index_name"),
        description="The entries of each cohort with each score of each index.",
    ),
    "indices.codes": RARE_CODES,
    "indices.code_ranges": Protection("index_name condition system low high is_exception is_exact is_published"),
    "indices.definitions": Protection("index_name condition title superseded_by on_admission"),
    "indices.settings": Protection("cohort index_name index_title weights hierarchy age_points description"),
    "indices.weights": Protection("index_name weights is_default condition weight needs"),
}
