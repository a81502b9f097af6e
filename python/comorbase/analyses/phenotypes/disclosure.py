"""The phenotype models and their network."""

import numpy as np
import pandas as pd

from comorbase.analyses.phenotypes.comparison import disclosure as comparison
from comorbase.disclosure.rules import (
    Count,
    Declarations,
    Derived,
    Estimate,
    Figure,
    Label,
    Mean,
    Order,
    Protection,
    PValue,
    Ratio,
    Share,
    person_level,
)

SCORES = "precision recall f1 f1_new f1_carry_forward"
CELLS = ("only_a", "only_b", "neither")
DECIBANS = 10 / np.log(10)
"""The standard error of a count's decibans, times its root."""


def _f1(column: str, hits: str, actual: str, predicted: str) -> Derived:
    return Derived(column, lambda rows: 2 * rows[hits] / (rows[actual] + rows[predicted]))


def _evidence(rows: pd.DataFrame) -> pd.Series:
    others = rows["feature_persons"] - rows["persons"]
    prior = rows["target_persons"] / (rows["target_persons"] + rows["other_persons"])
    return 10 * np.log10((rows["persons"] + prior) / (others + 1 - prior) * (1 - prior) / prior)


NOTES = (
    "predict no better than single ones",
    "with no washout. For the paper",
    "is shorter than it seems",
    "so the sets are not matched on it",
    "so that floor is lowered",
    "passed the screen",
    "Mortality and later incidence are",
)

VIEWS: Declarations = {
    **comparison.VIEWS,
    **person_level("phenotypes", "cohort person_items person_features"),
    "phenotypes.attrition": Protection("step rule", Count("persons"), always=True),
    "phenotypes.items": Protection("item category", Count("persons feature_persons")),
    "phenotypes.targets": Protection("target category", Count("persons feature_persons")),
    # minIDP is a function of exact 2x2 tables, so it keeps only its leading digit.
    "phenotypes.itemsets": Protection("size itemset", Count("support"), Figure("min_idp", 1)),
    "phenotypes.features": Protection("size feature", Count("persons support"), Figure("min_idp", 1)),
    "phenotypes.feature_items": Protection("feature item category"),
    "phenotypes.trials": Protection(
        "model_order trial candidates features best selected",
        Figure("alpha min_idp f1 f1_new f1_train f1_new_train", 3),
    ),
    "phenotypes.scores": Protection(
        "model_order features targets selected", Figure(f"alpha min_idp {SCORES} f1_train f1_new_train", 3)
    ),
    # The mean of a few targets would give away their counts.
    "phenotypes.chapter_scores": Protection(
        "model_order chapter chapter_title targets", Figure(SCORES, needs="targets")
    ),
    "phenotypes.target_scores": Protection(
        "model_order target category title chapter chapter_title",
        Count("persons predicted new_persons new_predicted feature_persons"),
        Count("true_positives", of="persons"),
        Count("new_true_positives", of="new_persons"),
        Share("precision", "true_positives", "predicted"),
        Share("recall", "true_positives", "persons"),
        _f1("f1", "true_positives", "persons", "predicted"),
        _f1("f1_new", "new_true_positives", "new_persons", "new_predicted"),
        _f1("f1_carry_forward", "feature_persons", "persons", "feature_persons"),
    ),
    "phenotypes.coefficients": Protection(
        "feature target",
        Count("feature_persons target_persons other_persons"),
        Count("persons", of="feature_persons"),
        Derived("evidence_decibans", _evidence),
        listed="persons",
    ),
    "phenotypes.predictions": Protection(
        "feature category title",
        Count("at_risk"),
        Count("persons", of="at_risk"),
        Share("share", "persons", "at_risk"),
        Ratio("ratio lower upper"),
        listed="persons",
    ),
    # The estimates are adjusted, and rounded by their errors, so they do not give a small cell away.
    "phenotypes.synergies": Protection(
        "feature target category_a category_b",
        Order("rank"),
        Count("support at_risk"),
        Count("persons", of="at_risk"),
        Estimate("synergy lower upper"),
        PValue("p_value q_value"),
        Mean("lift", sd=DECIBANS),
        *(Count(f"at_risk_{cell}") for cell in CELLS),
        *(Count(f"persons_{cell}", of=f"at_risk_{cell}") for cell in CELLS),
        listed="persons",
    ),
    "phenotypes.synergy_features": Protection(
        "feature",
        Order("rank"),
        Count("support"),
        Count("persons", of="support"),
        Estimate("synergy lower upper"),
        PValue("q_value"),
        Mean("lift", sd=DECIBANS),
        Derived("odds_factor", lambda rows: 10 ** (rows["synergy"] / 10)),
    ),
    "phenotypes.lifts": Protection(
        "feature target size parts dagger_asterisk repeats_category",
        Count("support"),
        Count("persons", of="support"),
        Mean("decibans expected_decibans lift assigned_lift", sd=DECIBANS),
        listed="persons",
    ),
    "phenotypes.lift_features": Protection(
        "feature targets size parts dagger_asterisk repeats_category",
        Order("rank"),
        Count("support"),
        Mean("lift", sd=DECIBANS, needs="fewest fewest_without"),
        Derived("odds_factor", lambda rows: 10 ** (rows["lift"] / 10)),
        listed="fewest",
    ),
    "phenotypes.edges": Protection("feature_a feature_b weight", PValue("p_value"), Figure("similarity")),
    "phenotypes.clusters": Protection("feature cluster degree component", Figure("x y", 4)),
    "phenotypes.nodes": Protection(
        "feature size cluster label name degree component", Count("persons"), Figure("x y", 4)
    ),
    "phenotypes.cluster_summary": Protection(
        "cluster label name features", Count("persons"), Figure("seed_jaccard resample_jaccard"), Label("stable")
    ),
    "phenotypes.code_clusters": Protection("category title cluster label name features clusters", Count("persons")),
    "phenotypes.stability": Protection("kind run clusters", Figure("adjusted_rand normalized_mutual_information")),
}
