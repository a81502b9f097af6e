"""Patient subgroups. Clusters are described only for the index diseases whose structure is supported."""

import numpy as np

from comorbase.disclosure.curves import life_table
from comorbase.disclosure.formulas import odds_ratio, q_value, ratio, share, wald
from comorbase.disclosure.rules import Declarations, Protection, Tally, Total, Withheld, estimates, person_level

CLUSTER = "index_code method cluster"
CELLS = "cluster_with cluster_without rest_with rest_without"
_odds_ratio = odds_ratio(CELLS)
_DISEASE, _CLUSTER = "{index_code}", "{index_code} {method} {cluster}"


def _share(whom: str = "", per: str = "") -> Tally:
    """The clusters of a method add up to the disease."""
    return Tally(f"{_CLUSTER} {whom}".strip(), [Total(f"{_DISEASE} {whom}".strip(), f"method {per}")])


def _by_age_and_sex(keys: str) -> Protection:
    """A table of age and sex, of a disease or of each cluster. Its margins are shown in other tables."""
    whole = " ".join(f"{{{key}}}" for key in keys.split())

    def tally(whom: str, *totals: Total) -> Tally:
        return Tally(f"{whole} {whom}", [*totals, *(_share(whom).totals if keys == CLUSTER else ())])

    sex, age = "sex {sex}", "age {age_band}"
    return Protection(
        keep=f"{keys} age_band sex",
        counts="persons",
        listed="size",
        tallies={
            "persons": tally(f"{age} {sex}", Total(f"{whole} {sex}"), Total(f"{whole} {age}")),
            "of_sex": tally(sex, Total(whole, stated="sex")),
            "of_age": tally(age, Total(whole, stated="age_band")),
        },
    )


_FOLLOWED, _DEATHS = _share(per="origin"), _share("{origin} deaths")
_LAB = _share("{test} {unit}")

VIEWS: Declarations = {
    **person_level("subgroups", "cohort profiles members latent lab_values survival_times"),
    "subgroups.models": Withheld("a model holds the diagnoses of single persons"),
    "subgroups.diseases": Protection(
        keep="index_code title", counts="persons", tallies={"persons": Tally(_DISEASE)}, estimates=estimates("features")
    ),
    "subgroups.attrition": Protection(
        keep="index_code step rule", counts="persons", tallies={"persons": Tally(_DISEASE)}
    ),
    "subgroups.demographics": _by_age_and_sex("index_code"),
    "subgroups.diagnosis_counts": Protection(
        keep="index_code age_band codes",
        counts="persons",
        listed="persons",
        tallies={"persons": Tally("{index_code} age {age_band} codes {codes}", [Total("{index_code} age {age_band}")])},
    ),
    "subgroups.features": Protection(
        keep="index_code feature title",
        counts="persons cohort_persons",
        listed="persons",
        parts={"persons": "cohort_persons"},
        tallies={"persons": Tally("{index_code} {feature}"), "cohort_persons": Tally(_DISEASE)},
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
        tallies={"persons": _share(), "women": _share("sex F")},
        estimates=estimates("label consensus codes_per_person mean_age", needs="persons")
        | estimates("p_value p_value_kind", 1, needs="persons"),
    ),
    "subgroups.stability": Protection(
        keep=CLUSTER,
        counts="persons",
        tallies={"persons": Tally(_CLUSTER)},
        estimates=estimates("consensus expected_consensus", 2) | estimates("p_value p_value_kind", 1),
    ),
    "subgroups.cluster_demographics": _by_age_and_sex(CLUSTER),
    "subgroups.nesting": Protection(
        keep="index_code vae_cluster lca_cluster",
        counts="persons vae_persons",
        parts={"persons": "vae_persons"},
        listed="vae_persons",
        tallies={
            "persons": Tally(
                "{index_code} vae {vae_cluster} lca {lca_cluster}",
                [Total("{index_code} vae {vae_cluster}"), Total("{index_code} lca {lca_cluster}")],
            ),
            "vae_persons": Tally("{index_code} vae {vae_cluster}"),
        },
        derived={"share": ratio("persons", "vae_persons")},
    ),
    "subgroups.contingency": Protection(
        keep=f"{CLUSTER} kind variable title",
        counts=CELLS,
        listed="holders size",
        behind={"cluster_with": "cluster_without", "rest_with": "rest_without"},
        tallies={
            "cluster_with": _share("{variable}"),
            "cluster_without": _share("{variable} rest"),
            "rest_with": Tally(_CLUSTER + " others {variable}"),
            "rest_without": Tally(_CLUSTER + " others {variable} rest"),
            "members": Tally(_CLUSTER, through="cluster_without"),
            "holders": Tally("{index_code} {variable}", through="rest_with"),
            "everyone": Tally(_DISEASE, through="rest_without"),
        },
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
    ),
    "subgroups.labs": Protection(
        keep=f"{CLUSTER} test unit",
        counts="cluster_persons rest_persons",
        listed="size",
        tallies={
            "cluster_persons": Tally(_LAB.name, [*_LAB.totals, Total(_CLUSTER, "test unit")]),
            "rest_persons": Tally(_CLUSTER + " others {test} {unit}"),
            "tested": Tally("{index_code} {test} {unit}"),
        },
        sums=["tested = cluster_persons + rest_persons"],
        estimates=estimates("effect_size", 2)
        | estimates("q_value", 1)
        | estimates("significant")
        | estimates("median overall_median", times=2)
        | estimates("lower_quartile upper_quartile", times=4),
    ),
    "subgroups.survival": life_table(
        f"{CLUSTER} origin",
        "survival",
        tallies={"entries": _FOLLOWED, "events": _DEATHS},
        among="index_code origin",
        listed="size",
    ),
    "subgroups.hazards": Protection(
        keep=f"{CLUSTER} origin reference adjusted_for",
        counts="persons deaths",
        guards="reference_deaths",
        listed="size",
        parts={"deaths": "persons"},
        tallies={
            "persons": _FOLLOWED,
            "deaths": Tally(_DEATHS.name, [*_DEATHS.totals, Total(_CLUSTER + " index deaths", "origin")]),
        },
        estimates=estimates("hazard_ratio lower upper", 2, needs="persons deaths reference_deaths"),
    ),
    "subgroups.mortality": Protection(
        keep=CLUSTER,
        counts="persons deaths hospital_deaths",
        parts={"deaths": "persons", "hospital_deaths": "persons"},
        listed="size",
        tallies={"persons": Tally(_CLUSTER), "deaths": _share("index deaths"), "hospital_deaths": _share("hospital")},
        derived={"hospital_mortality": ratio("hospital_deaths", "persons")},
    ),
    "subgroups.latent_bins": Protection(
        keep=f"{CLUSTER} x y width",
        counts="persons",
        listed="persons",
        tallies={"persons": Tally(_CLUSTER + " at {x} {y}", [Total(_CLUSTER)])},
        description="The persons of each cluster in square cells of the latent map, whose centres are x and y.",
    ),
}
