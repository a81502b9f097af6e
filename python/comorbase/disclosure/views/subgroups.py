"""Patient subgroups. Clusters are described only for the index diseases whose structure is supported."""

from functools import partial

import numpy as np

from comorbase.disclosure.curves import life_table
from comorbase.disclosure.formulas import log_odds_ratio, q_value, ratio, share, wald
from comorbase.disclosure.rules import Declarations, Protection, Withheld, estimates, person_level

CLUSTER = "index_code method cluster"
CELLS = "cluster_with cluster_without rest_with rest_without"
_odds_ratio = partial(log_odds_ratio, cells=CELLS)
_SUPPORTED = "index_code IN (SELECT index_code FROM subgroups.structure WHERE supported)"


def _findings(view: str) -> str:
    """Also without the clusters that are too small to show: their empty cells would describe their persons."""
    return f"""
        FROM subgroups.{view} SEMI JOIN (FROM subgroups.summary WHERE persons >= {{min_count}})
        USING (index_code, method, cluster) WHERE {_SUPPORTED}"""


def _of_large_diseases(view: str) -> str:
    return (
        f"FROM subgroups.{view} SEMI JOIN (FROM subgroups.diseases WHERE persons >= {{min_count}}) USING (index_code)"
    )


VIEWS: Declarations = {
    **person_level("subgroups", "cohort profiles members latent lab_values survival_times"),
    "subgroups.models": Withheld("a model holds the diagnoses of single persons"),
    "subgroups.diseases": Protection(keep="index_code title", counts="persons", estimates=estimates("features")),
    "subgroups.attrition": Protection(keep="index_code step rule", counts="persons"),
    "subgroups.demographics": Protection(
        keep="index_code age_band sex",
        counts="persons",
        totals={"persons": "index_code"},
        query=_of_large_diseases("demographics"),
    ),
    "subgroups.diagnosis_counts": Protection(keep="index_code age_band codes", counts="persons", listed="persons"),
    "subgroups.features": Protection(
        keep="index_code feature title",
        counts="persons cohort_persons",
        listed="persons",
        parts={"persons": "cohort_persons"},
        derived={"prevalence": ratio("persons", "cohort_persons")},
    ),
    "subgroups.structure": Protection(
        keep="index_code supported classes",
        estimates=estimates("bic_gain shuffled_mean shuffled_min shuffled_max threshold agreement"),
    ),
    "subgroups.class_search": Protection(
        keep="index_code classes selected", estimates=estimates("log_likelihood bic", 5)
    ),
    "subgroups.summary": Protection(
        keep=f"{CLUSTER} supported",
        counts="persons women",
        parts={"women": "persons"},
        estimates=estimates("label consensus codes_per_person mean_age", needs="persons")
        | estimates("p_value p_value_kind", 1, needs="persons"),
        # A label names only diagnoses whose counts may be shown.
        query="""
            SELECT * REPLACE (if(supported AND NOT EXISTS (
                FROM subgroups.contingency AS c
                WHERE (c.index_code, c.method, c.cluster) = (s.index_code, s.method, s.cluster)
                  AND kind = 'diagnosis' AND contains(s.label, c.variable) AND cluster_with < {min_count}
            ), label, NULL) AS label) FROM subgroups.summary AS s""",
    ),
    "subgroups.stability": Protection(
        keep=CLUSTER,
        counts="persons",
        estimates=estimates("consensus expected_consensus", 2) | estimates("p_value p_value_kind", 1),
        query=f"FROM subgroups.stability WHERE {_SUPPORTED}",
    ),
    "subgroups.cluster_demographics": Protection(
        keep=f"{CLUSTER} age_band sex",
        counts="persons",
        totals={"persons": CLUSTER},
        query=_findings("cluster_demographics"),
    ),
    "subgroups.nesting": Protection(
        keep="index_code vae_cluster lca_cluster",
        counts="persons vae_persons",
        parts={"persons": "vae_persons"},
        totals={"persons": "index_code vae_cluster"},
        derived={"share": ratio("persons", "vae_persons")},
        query=f"FROM subgroups.nesting WHERE {_SUPPORTED}",
    ),
    "subgroups.contingency": Protection(
        keep=f"{CLUSTER} kind variable title",
        counts=CELLS,
        listed="holders",
        behind={"cluster_with": "cluster_without", "rest_with": "rest_without"},
        totals=dict.fromkeys(["cluster_with", "cluster_without"], "index_code method kind variable"),
        remainders={
            "cluster_without": "members cluster_with",
            "rest_with": "holders cluster_with",
            "rest_without": "everyone cluster_with cluster_without rest_with",
        },
        derived={
            "prevalence": share("cluster_with", "cluster_without"),
            "rest_prevalence": share("rest_with", "rest_without"),
            **wald("log10_odds_ratio", _odds_ratio, lambda log: log / np.log(10)),
            "q_value": q_value(_odds_ratio, dict(zip(CELLS.split(), (1, -2, -2, 4), strict=True)), "method"),
        },
        across="index_code cluster kind variable title",
        query=f"""
            SELECT *, cluster_with + rest_with AS holders, cluster_with + cluster_without AS members,
                   members + rest_with + rest_without AS everyone {_findings("contingency")}""",
    ),
    "subgroups.labs": Protection(
        keep=f"{CLUSTER} test unit",
        counts="cluster_persons rest_persons",
        estimates=estimates("effect_size", 2)
        | estimates("q_value", 1)
        | estimates("significant")
        | estimates("median overall_median", times=2)
        | estimates("lower_quartile upper_quartile", times=4),
        query=_findings("labs"),
    ),
    "subgroups.survival": life_table(f"{CLUSTER} origin", "survival", _findings("survival")),
    "subgroups.hazards": Protection(
        keep=f"{CLUSTER} origin reference adjusted_for",
        counts="persons deaths",
        guards="reference_deaths",
        parts={"deaths": "persons"},
        estimates=estimates("hazard_ratio lower upper", 2, needs="persons deaths reference_deaths"),
        query=f"""
            SELECT *, max(if(cluster = reference, deaths, 0)) OVER (PARTITION BY index_code, method, origin)
                   AS reference_deaths {_findings("hazards")}""",
    ),
    "subgroups.mortality": Protection(
        keep=CLUSTER,
        counts="persons deaths hospital_deaths",
        parts={"deaths": "persons", "hospital_deaths": "persons"},
        derived={"hospital_mortality": ratio("hospital_deaths", "persons")},
        query=_findings("mortality"),
    ),
    "subgroups.latent_bins": Protection(
        keep=f"{CLUSTER} x y width",
        counts="persons",
        listed="persons",
        query=f"""
            WITH cells AS (
                SELECT index_code, 2 ** floor(log2(greatest(stddev(x), stddev(y), 1e-6)
                                                   * greatest(8 * sqrt({{min_count}} / count(*)), 0.15))) AS width
                FROM subgroups.latent WHERE {_SUPPORTED} GROUP BY index_code)
            SELECT index_code, method, cluster, (floor(x / width) + 0.5) * width AS x,
                   (floor(y / width) + 0.5) * width AS y, width, count(*) AS persons
            FROM subgroups.latent JOIN cells USING (index_code) JOIN subgroups.members USING (index_code, person_key)
            GROUP BY 1, 2, 3, 4, 5, 6""",
        description="The persons of each cluster in square cells of the latent map, whose centres are x and y.",
    ),
}
