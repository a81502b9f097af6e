"""The disease network, the models behind it, disease pairs, and the matched comparison of one disease's phenotypes."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from comorbase.analyses.phenotypes import charts
from comorbase.analyses.phenotypes.comparison import charts as comparison
from comorbase.analyses.registry import together_views
from comorbase.charts import basic
from comorbase.charts.theme import titled, values
from comorbase.panels import Chart, Query, Rows, Table, attrition
from comorbase.panels.kinds import COARSE, Extra

_CLUSTER = {"cluster": "Cluster", "label": "Codes", "name": "Their titles", "features": "Features"}
_CLUSTER |= {"persons": "Persons"}
_NODES = """SELECT feature, persons, cluster, label, name, x, y, categories, chapter
FROM phenotypes.nodes
JOIN (
    SELECT feature, list(category) AS categories,
        if(count(DISTINCT chapter_title) > 1, 'Several chapters', coalesce(min(chapter_title), 'Unknown')) AS chapter
    FROM phenotypes.feature_items
    LEFT JOIN codes.categories USING (category)
    GROUP BY feature
) USING (feature)
ORDER BY persons DESC, feature"""
_PREDICTS = """SELECT * FROM (FROM phenotypes.coefficients WHERE persons > 0){where}
ORDER BY evidence = 'too few persons', evidence_decibans DESC, target LIMIT 15"""
_NEIGHBOURS = """SELECT feature, neighbour, weight, persons, cluster
FROM (
    SELECT unnest([feature_a, feature_b]) AS feature, unnest([feature_b, feature_a]) AS neighbour, weight
    FROM phenotypes.edges
)
JOIN (SELECT feature AS neighbour, persons, cluster FROM phenotypes.nodes ) USING (neighbour){where}
ORDER BY weight DESC, persons DESC, neighbour"""


def _spelled(*columns: str) -> Extra:
    def derive(rows: Rows) -> dict[str, Any]:
        spell = partial(charts.spelled, titles=rows.source.titles)
        return {name: rows.frame[name].map(spell, "ignore") for name in columns}

    return derive


def _network(rows: Rows) -> dict[str, Any]:
    chosen = {name: rows.choice[name] for name in ("by", "highlight", "feature") if name in rows.choice}
    column = np.asarray if rows.exact else values
    return {"edges": rows.beside(EDGES), "titles": rows.source.titles, "column": column, **chosen}


def _named(rows: Rows) -> dict[str, Any]:
    return {"groups": rows.beside(GROUPS)}


def _arms(rows: Rows) -> dict[str, Any]:
    names = {arm: name.partition(":")[0] for arm, name in comparison.arm_names(rows.beside(GROUPS)).items()}
    return {column: rows.frame[column].map(names) for column in ("arm", "versus")}


ATTRITION = attrition("phenotypes.attrition")
EDGES = Query("phenotypes.edges", sql="SELECT feature_a, feature_b, weight\nFROM phenotypes.edges")
NETWORK = Chart(
    Query("phenotypes.nodes", sql=_NODES),
    lambda rows: rows.choice.get("title") or f"{len(rows):,} features and {len(rows.beside(EDGES)):,} links",
    "A dot is a feature: a set of primary (p) and secondary (s) diagnoses, sized by its persons. A line joins two that "
    f"predict the same later diagnoses; at most the {charts.MOST_EDGES:,} strongest are drawn. Drag to move, and "
    "double-click to reset.",
    charts.network,
    uses=_network,
)
CODE_CLUSTERS = Table(
    Query("phenotypes.code_clusters", by="category", order="cluster < 0, features DESC, cluster"),
    lambda rows: f"The clusters of {titled(code := rows.choice['category'], rows.source.titles.get(code))}",
    "A diagnosis that lies in several clusters has several phenotypes.",
    _CLUSTER,
)
PREDICTS = Table(
    Query("phenotypes.coefficients", by="feature", order="evidence_decibans DESC, target", limit=15, sql=_PREDICTS),
    "What it predicts",
    lambda rows: (
        f"The strongest evidence that {charts.spelled(rows.choice['feature'], rows.source.titles)} gives. 10 decibans "
        "multiply the odds by ten."
    ),
    {"target": "Later diagnosis", "persons": "Persons", "evidence_decibans": "Decibans:.1f", "evidence": "Evidence"},
    derive=_spelled("target"),
)
NEIGHBOURS = Table(
    Query("phenotypes.edges", by="feature", sql=_NEIGHBOURS, whole=True),
    "Its neighbours",
    "The greater the weight, the more alike their predictions.",
    {"neighbour": "Feature", "weight": "Weight", "persons": "Persons", "cluster": "Cluster"},
    derive=_spelled("neighbour"),
)
CLUSTERS = Table(
    Query("phenotypes.cluster_summary", order="features DESC, cluster"),
    "Clusters",
    "The last columns give a cluster's overlap with its closest match when the analysis is repeated; 1 is the same "
    "cluster. Do not build on one that is not stable.",
    _CLUSTER | {"seed_jaccard": "Other seeds:.2f", "resample_jaccard": "Resamples:.2f", "stable": "Stable"},
)
SCORES = Chart(
    Query("phenotypes.scores", order="model_order"),
    "How well later diagnoses are predicted",
    "Order n allows features of up to n diagnoses. Targets include what a person already had, so a model is useful "
    "where it beats carrying diagnoses forward; new diagnoses are the hard part.",
    charts.scores,
)
CHAPTER_SCORES = Chart(
    Query("phenotypes.chapter_scores", by="model_order", order="f1 DESC, chapter"),
    "Scores by chapter",
    "How well the model of order {model_order} predicts the diagnoses of each chapter; 1 is perfect.",
    lambda rows: basic.bars(rows.fillna({"chapter_title": "Unknown"}), "chapter_title", "f1", "F1", form=".3f"),
)
LIFTS = Chart(
    Query("phenotypes.synergy_features", order="rank"),
    "The highest lifts",
    "Right of 0, the diagnoses together say more about later ones than the sum of their parts; left of it they "
    "overlap. 3 decibans double the odds. A dagger marks one disease under two codes. This is exploratory.",
    charts.lifts,
    uses=lambda rows: {"titles": rows.source.titles},
)
ALL_LIFTS = Table(
    Query("phenotypes.synergy_features", order="rank"),
    "Features with a lift",
    "The lift is in decibans, averaged over these targets. The odds factor is the same as a multiplier.",
    {"feature": "Feature", "lift": "Lift:.1f", "odds_factor": "Odds factor:.2f", "support": "Persons"}
    | {"targets": "Targets"},
    derive=_spelled("feature", "targets"),
)
PAIRS, ALL_PAIRS = together_views.panels("phenotypes.pairs")

GROUPS = Table(
    Query("phenotypes.groups", by="index_code", order="cluster < 0, features DESC, cluster"),
    "Its clusters",
    "The clusters of the network in which this disease appears. The two with the most features are compared with "
    "each other and with controls who lack the disease.",
    _CLUSTER | {"arm": "Compared as"},
    derive=lambda rows: {"name": rows.frame["name"].astype("string").mask(rows.frame["cluster"] < 0, "In no cluster")},
)
MATCHING = Table(
    Query("phenotypes.matching", by="index_code", order="arm DESC"),
    "Matched persons",
    "Each person of the smaller phenotype is matched to persons of the larger one and to controls.",
    {"arm": "Arm", "label": "Codes", "persons": "Persons", "matched": "Matched", "left_out": "Left out"}
    | {"per_set": "Per set"},
)
BALANCE = Chart(
    Query("phenotypes.balance", by="index_code"),
    "Balance",
    "How far each arm is from the smaller phenotype. Age and sex should end up in the band; diagnoses and days in "
    "hospital are not matched on.",
    comparison.balance,
    uses=_named,
)
_MEASURES = {
    "prevalence": (
        "Diagnoses at the start",
        "The phenotypes were made from these diagnoses, so the differences describe them and test nothing.",
    ),
    "incidence": ("New diagnoses in the target period", "Among those who did not have the block at the start."),
    "later_incidence": ("New diagnoses later on", "From the first stay of the target period to the end of follow-up."),
}
SHARES = {
    measure: Chart(
        Query("phenotypes.comparison", by="index_code", fixed={"measure": measure}),
        f"{title}: shares by arm",
        f"The blocks of diagnoses in which the two phenotypes lie furthest apart. {reading}",
        partial(comparison.shares, measure=measure),
        uses=_named,
    )
    for measure, (title, reading) in _MEASURES.items()
}
BLOCKS = Table(
    Query("phenotypes.contrasts", by="index_code measure", order="p_value, outcome, arm, versus"),
    "Every block",
    "q allows for the number of blocks tested. A ratio is empty where an arm has no case.",
    {"outcome": "Block", "title": "Title", "arm": "Arm", "versus": "Against", "ratio": "Ratio:.2f"}
    | {"lower": "Lower:.2f", "upper": "Upper:.2f", "q_value": "q:.1e"},
    derive=_arms,
)
RATIOS = {
    measure: replace(
        SHARES[measure],
        query=replace(BLOCKS.query, by="index_code", fixed={"measure": measure}),
        title=f"{title}: ratios between the arms",
        caption=f"{reading} Right of 1, the arm named first has more. Lines are 95% limits. These are the clearest of "
        "many blocks, so judge them by their q-values.",
        draw=partial(comparison.contrasts, measure=measure),
        protected="A ratio with too few cases in either arm is left out.",
    )
    for measure, (title, reading) in _MEASURES.items()
}
SURVIVAL = Chart(
    Query("phenotypes.survival", by="index_code", order="arm, days"),
    "Survival",
    "The share of each arm still alive, from the stay that everyone had to reach. Shading is the 95% limits.",
    comparison.survival,
    uses=lambda rows: _named(rows) | {"coarse": not rows.exact},
    protected=COARSE,
)
HAZARDS = Chart(
    Query("phenotypes.contrasts", by="index_code", fixed={"measure": "mortality"}),
    "Hazard of death",
    "Right of 1, the arm named first dies sooner, within matched sets. Lines are 95% limits.",
    partial(comparison.contrasts, measure="mortality"),
    uses=_named,
)
