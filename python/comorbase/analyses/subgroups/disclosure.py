"""Patient subgroups. Clusters are described only for the index diseases whose structure is supported."""

import pandas as pd

from comorbase.disclosure.curves import curve
from comorbase.disclosure.rules import (
    Count,
    Declarations,
    Derived,
    Estimate,
    Figure,
    Label,
    Mean,
    Protection,
    PValue,
    Quantile,
    Ratio,
    Rest,
    Share,
    Withheld,
    person_level,
)

CLUSTER = "index_code method cluster"


def _prevalences(rows: pd.DataFrame) -> tuple[pd.Series, ...]:
    return tuple(
        rows[f"{side}_with"] / (rows[f"{side}_with"] + rows[f"{side}_without"]) for side in ("cluster", "rest")
    )


NOTES = (
    "the clusters are no findings",
    "there are no clusters",
    "No cluster is stable",
    "may have more latent classes",
    "diagnoses count, with no washout",
)

VIEWS: Declarations = {
    **person_level("subgroups", "cohort profiles members latent lab_values survival_times"),
    "subgroups.models": Withheld("a model holds the diagnoses of single persons"),
    "subgroups.diseases": Protection("index_code title", Count("persons"), Label("features")),
    "subgroups.attrition": Protection("index_code step rule", Count("persons")),
    "subgroups.demographics": Protection("index_code age_band sex", Count("persons")),
    "subgroups.registry_demographics": Protection("index_code age_band sex", Count("persons")),
    "subgroups.diagnosis_counts": Protection("index_code age_band codes", Count("persons")),
    "subgroups.features": Protection(
        "index_code feature title",
        Count("cohort_persons"),
        Count("persons", of="cohort_persons"),
        Share("prevalence", "persons", "cohort_persons"),
        listed="persons",
    ),
    "subgroups.structure": Protection(
        "index_code",
        Label("supported classes shuffles allowed_for"),
        Figure("bic_gain shuffled_mean shuffled_min shuffled_max threshold agreement"),
    ),
    "subgroups.class_search": Protection("index_code classes", Label("selected"), Figure("log_likelihood bic", 4)),
    "subgroups.summary": Protection(
        f"{CLUSTER} supported",
        Count("persons"),
        Label("label p_value_kind"),
        Figure("consensus jaccard"),
        PValue("p_value"),
        Mean("codes_per_person"),
        Mean("mean_age", sd=15),
        Count("women", of="persons"),
    ),
    "subgroups.stability": Protection(
        CLUSTER,
        Count("persons"),
        Figure("consensus expected_consensus jaccard"),
        PValue("p_value"),
        Label("p_value_kind resamples stable"),
    ),
    "subgroups.cluster_demographics": Protection(f"{CLUSTER} age_band sex", Count("persons")),
    "subgroups.nesting": Protection(
        "index_code vae_cluster lca_cluster", Count("persons vae_persons"), Share("share", "persons", "vae_persons")
    ),
    "subgroups.contingency": Protection(
        f"{CLUSTER} kind variable title",
        Count("cluster_with"),
        Rest("cluster_without", "cluster_with"),
        Rest("rest_with", "cluster_with"),
        Rest("rest_without", "cluster_with cluster_without rest_with"),
        Derived("prevalence rest_prevalence", _prevalences),
        Estimate("log10_odds_ratio lower upper"),
        PValue("p_value q_value"),
        Label("significant"),
        listed="holders size",
    ),
    "subgroups.labs": Protection(
        f"{CLUSTER} test unit",
        Count("cluster_persons rest_persons"),
        Mean("effect_size crude_effect_size", sd=0.3),
        PValue("q_value"),
        Label("significant adjusted_for"),
        Quantile("median overall_median", sd="spread"),
        Quantile("lower_quartile upper_quartile", sd="spread", tail=0.25),
    ),
    "subgroups.survival": curve(f"{CLUSTER} origin", "survival"),
    "subgroups.hazards": Protection(
        f"{CLUSTER} origin reference adjusted_for",
        Count("persons"),
        Count("deaths", of="persons"),
        Ratio("hazard_ratio lower upper", needs="deaths reference_deaths"),
        PValue("p_value proportional_p", needs="deaths reference_deaths"),
        Label("status", needs="deaths reference_deaths"),
    ),
    "subgroups.period_hazards": Protection(
        f"{CLUSTER} origin first_day last_day reference",
        Count("deaths reference_deaths"),
        Ratio("hazard_ratio lower upper", needs="deaths reference_deaths"),
        PValue("p_value", needs="deaths reference_deaths"),
        Label("status", needs="deaths reference_deaths"),
    ),
    "subgroups.mortality": Protection(
        CLUSTER,
        Count("persons"),
        Count("deaths hospital_deaths", of="persons"),
        Share("hospital_mortality", "hospital_deaths", "persons"),
    ),
    "subgroups.latent_bins": Protection(
        f"{CLUSTER} x y width",
        Count("persons"),
        description="The persons of each cluster in square cells of the latent map, whose centres are x and y.",
    ),
}
