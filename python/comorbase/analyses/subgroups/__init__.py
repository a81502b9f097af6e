"""Patient subgroups within each index disease (Koskinen et al. 2022)."""

from comorbase.analyses import Analysis

ANALYSIS = Analysis(
    "subgroups",
    "the subgroups",
    pages={"subgroups": "Subgroups"},
    sizes={
        "persons in subgroup": "SELECT concat_ws(' ', index_code, method, cluster), count(*) FROM subgroups.members "
        "GROUP BY ALL"
    },
)
