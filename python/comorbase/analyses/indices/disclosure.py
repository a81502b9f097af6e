"""The comorbidity indices. They share their tallies with the cohorts."""

from comorbase.disclosure.rules import RARE_CODES, Declarations, Protection, Tally, Total, person_level

_SCORES = Tally("{cohort} {index_name} {score}", [Total("{cohort} {index_title} Score group {band}")])

VIEWS: Declarations = {
    **person_level("indices", "charlson elixhauser scores conditions"),
    "indices.distribution": Protection(
        keep="cohort index_name score",
        counts="entries persons",
        behind={"entries": "persons"},
        listed="persons",
        tallies={"entries": _SCORES, "persons": _SCORES},
        description="The entries of each cohort with each score of each index.",
    ),
    "indices.codes": RARE_CODES,
    "indices.code_ranges": Protection(keep="index_name condition system low high is_exception"),
    "indices.definitions": Protection(keep="index_name condition title superseded_by"),
    "indices.settings": Protection(keep="cohort index_name index_title weights hierarchy age_points description"),
    "indices.weights": Protection(keep="index_name weights is_default condition weight"),
}
