"""The phenotype models and their network."""

import numpy as np
import pandas as pd

from comorbase.analyses.phenotypes.comparison import disclosure as comparison
from comorbase.disclosure.formulas import ratio
from comorbase.disclosure.rules import Declarations, Protection, Tally, estimates, person_level

SCORES = "precision recall f1 f1_new f1_carry_forward"


def _evidence(rows: pd.DataFrame) -> pd.Series:
    others = rows["feature_persons"] - rows["persons"]
    prior = rows["target_persons"] / (rows["target_persons"] + rows["other_persons"])
    return 10 * np.log10((rows["persons"] + prior) / (others + 1 - prior) * (1 - prior) / prior)


VIEWS: Declarations = {
    **comparison.VIEWS,
    **person_level("phenotypes", "cohort person_items person_features"),
    "phenotypes.attrition": Protection(keep="step rule", counts="persons"),
    "phenotypes.items": Protection(keep="item category", counts="persons feature_persons", listed="persons"),
    "phenotypes.targets": Protection(keep="target category", counts="persons feature_persons", listed="persons"),
    # minIDP is a function of exact 2x2 tables, so it keeps only its leading digit.
    "phenotypes.itemsets": Protection(
        keep="size itemset", counts="support", listed="support", estimates=estimates("min_idp", 1)
    ),
    "phenotypes.features": Protection(
        keep="size feature", counts="support persons", listed="persons", estimates=estimates("min_idp", 1)
    ),
    "phenotypes.feature_items": Protection(keep="feature item category"),
    "phenotypes.trials": Protection(
        keep="model_order trial candidates features best selected", estimates=estimates("alpha min_idp f1 f1_new")
    ),
    "phenotypes.scores": Protection(
        keep="model_order features targets selected", estimates=estimates(f"alpha min_idp {SCORES}")
    ),
    "phenotypes.chapter_scores": Protection(
        keep="model_order chapter chapter_title targets",
        guards="pooled",
        estimates=estimates(SCORES, 2, needs="pooled"),
    ),
    "phenotypes.target_scores": Protection(
        keep="model_order target category title chapter chapter_title",
        counts="persons predicted true_positives new_persons new_predicted new_true_positives feature_persons",
        listed="persons",
        parts={"true_positives": "persons", "new_true_positives": "new_persons"},
        derived={
            "precision": ratio("true_positives", "predicted"),
            "recall": ratio("true_positives", "persons"),
            "f1": lambda rows: 2 * rows["true_positives"] / (rows["persons"] + rows["predicted"]),
            "f1_new": lambda rows: 2 * rows["new_true_positives"] / (rows["new_persons"] + rows["new_predicted"]),
            "f1_carry_forward": lambda rows: 2 * rows["feature_persons"] / (rows["persons"] + rows["feature_persons"]),
        },
    ),
    "phenotypes.coefficients": Protection(
        keep="feature target",
        counts="persons feature_persons target_persons other_persons",
        listed="persons",
        parts={"persons": "feature_persons"},
        derived={"evidence_decibans": _evidence},
    ),
    "phenotypes.synergies": Protection(
        keep="feature target size parts dagger_asterisk repeats_category",
        counts="support persons",
        listed="persons",
        parts={"persons": "support"},
        estimates=estimates("decibans expected_decibans lift assigned_lift", 2),
    ),
    "phenotypes.synergy_features": Protection(
        keep="rank feature targets size parts dagger_asterisk repeats_category",
        counts="support",
        guards="fewest_without",
        listed="fewest",
        estimates=estimates("lift", 2, needs="fewest_without"),
        derived={"odds_factor": lambda rows: 10 ** (rows["lift"] / 10)},
    ),
    "phenotypes.edges": Protection(
        keep="feature_a feature_b weight",
        estimates=estimates("p_value", 2),
    ),
    "phenotypes.clusters": Protection(
        keep="feature cluster degree component",
        estimates=estimates("x y", 4),
    ),
    "phenotypes.nodes": Protection(
        keep="feature size cluster label name degree component",
        counts="persons",
        listed="persons",
        estimates=estimates("x y", 4),
    ),
    "phenotypes.cluster_summary": Protection(
        keep="cluster label name features stable",
        counts="persons",
        listed="persons",
        estimates=estimates("seed_jaccard resample_jaccard", 2),
    ),
    "phenotypes.code_clusters": Protection(
        keep="category title cluster label name features clusters",
        counts="persons",
        listed="persons",
        tallies={"persons": Tally("{category} {group_name} before")},
    ),
    "phenotypes.stability": Protection(
        keep="kind run clusters", estimates=estimates("adjusted_rand normalized_mutual_information")
    ),
}
