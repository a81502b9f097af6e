"""The disease network, the models behind it, disease pairs, and the matched comparison of one disease's phenotypes."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from comorbase.analyses.phenotypes import charts
from comorbase.analyses.phenotypes.comparison import charts as comparison
from comorbase.analyses.registry import together_views
from comorbase.charts import basic
from comorbase.charts.theme import titled
from comorbase.panels import Chart, Query, Rows, Table, attrition
from comorbase.panels.kinds import COARSE, Extra
from comorbase.udf import company

_CLUSTER = {"cluster": "Cluster", "label": "Codes", "name": "Their titles", "features": "Features"}
_CLUSTER |= {"persons": "Persons"}
IN_SYNERGY = "category_a category_b target"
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
    clusters = rows.beside(CLUSTERS)
    chosen["unstable"] = set(clusters["cluster"][clusters["stable"].astype("boolean").eq(False).fillna(False)])
    return {"edges": rows.beside(EDGES), "titles": rows.source.titles, **chosen}


def _named(rows: Rows) -> dict[str, Any]:
    return {"groups": rows.beside(GROUPS)}


def _arms(rows: Rows) -> dict[str, Any]:
    names = {arm: name.partition(":")[0] for arm, name in comparison.arm_names(rows.beside(GROUPS)).items()}
    return {column: rows.frame[column].map(names) for column in ("arm", "versus") if column in rows.frame}


def _evidence(rows: Rows) -> dict[str, Any]:
    """A cluster of the network is judged by resamples, and a phenotype of a disease's own persons on held-out ones."""
    clusters = rows.frame["cluster"]
    if rows.source.settings["phenotypes"].get("phenotypes_from", "network") == "network":
        stable = clusters.map(rows.beside(CLUSTERS).set_index("cluster")["stable"]).astype(object)
        words = stable.map({True: "Stable", False: "Unstable"}).astype("string").fillna("Not resampled")
    else:
        words = pd.Series("Passed its test", clusters.index)
    none = clusters < 0
    return {"name": rows.frame["name"].astype("string").mask(none, "In none"), "evidence": words.mask(none)}


def _titled(code: str) -> Extra:
    def derive(rows: Rows) -> dict[str, Any]:
        return {code: [titled(name, rows.source.titles.get(name)) for name in rows.frame[code]]}

    return derive


def _cells(rows: Rows) -> dict[str, Any]:
    """Each cell as cases of those at risk."""

    def count(name: str) -> list[str]:
        return ["few" if pd.isna(value) else f"{value:,.0f}" for value in rows.frame[name]]

    found = {
        f"persons{cell}": [f"{a} of {b}" for a, b in zip(count(f"persons{cell}"), count(f"at_risk{cell}"), strict=True)]
        for cell in ("", "_only_a", "_only_b", "_neither")
    }
    return found | {**_spelled("feature")(rows), **_titled("target")(rows)}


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
    "Where its features lie in the whole network. Do not build on a cluster that is not stable. The page Phenotypes "
    "looks among the disease's own persons.",
    _CLUSTER | {"stable": "Stable"},
    derive=lambda rows: {"stable": rows.frame["cluster"].map(rows.beside(CLUSTERS).set_index("cluster")["stable"])},
)
PREDICTS = Table(
    Query("phenotypes.predictions", by="feature", order="lower DESC, category", limit=15),
    "What it predicts",
    lambda rows: (
        f"First diagnoses in the target period after {charts.spelled(rows.choice['feature'], rows.source.titles)}, "
        "against persons of the same sex, age and number of diagnoses. These are the clearest of many, so a few will "
        "be chance."
    ),
    {"category": "New diagnosis", "persons": "Persons", "at_risk": "Of", "share": "Share:.1%"}
    | {"ratio lower upper": "Times expected:.1f"},
    derive=_titled("category"),
    empty="No diagnosis is new in five of its persons.",
)
NEIGHBOURS = Table(
    Query("phenotypes.edges", by="feature", sql=_NEIGHBOURS, whole=True),
    "Its neighbours",
    "The greater the weight, the more alike their predictions.",
    {"neighbour": "Feature", "weight": "Weight", "persons": "Persons", "cluster": "Cluster"},
    derive=_spelled("neighbour"),
)
CLUSTERS: Table = Table(
    Query("phenotypes.cluster_summary", order="features DESC, cluster"),
    "Clusters",
    "The last columns give a cluster's overlap with its closest match when the analysis is repeated; 1 is the same "
    "cluster. Do not build on one that is not stable.",
    _CLUSTER | {"seed_jaccard": "Other seeds:.2f", "resample_jaccard": "Resamples:.2f", "stable": "Stable"},
)
SCORES = Chart(
    Query("phenotypes.scores", order="model_order"),
    "How well new diagnoses are predicted",
    "Order n allows features of up to n diagnoses, and 1 is a perfect score. The paper's score counts what a person "
    "already had, so judge that one against carrying diagnoses forward.",
    charts.scores,
)
FIT = Table(
    SCORES.query,
    "Held-out and training scores",
    "A training score far above the held-out one shows overfitting.",
    {"model_order": "Order", "features": "Features", "f1_new": "New, held out:.3f", "f1_new_train": "New, training:.3f"}
    | {"f1": "All, held out:.3f", "f1_train": "All, training:.3f", "selected": "Selected"},
)
CHAPTER_SCORES = Chart(
    Query("phenotypes.chapter_scores", by="model_order", order="f1_new DESC, chapter"),
    "Scores by chapter",
    "How well the model of order {model_order} predicts the new diagnoses of each chapter; 1 is perfect.",
    lambda rows: basic.bars(
        rows.fillna({"chapter_title": "Unknown"}), "chapter_title", "f1_new", "F1 on new diagnoses", form=".3f"
    ),
)
SYNERGIES = Chart(
    Query("phenotypes.synergies", order="rank"),
    lambda rows: f"Synergy: {(rows.frame['q_value'] <= 0.05).sum():,} with q of at most 0.05",
    "The first 12. Right of 0, a new diagnosis is likelier "
    "after the two together than their separate effects explain, allowing for "
    "age, sex and other diagnoses. 3 decibans double the odds. Lines are 95% limits, but these are the clearest of "
    "very many: one with q above 0.05 may be chance.",
    charts.synergies,
    uses=lambda rows: {"titles": rows.source.titles},
)
ALL_SYNERGIES = Table(
    SYNERGIES.query,
    "Synergies in figures",
    "New cases among those who never had the diagnosis, by which of the pair they had. Synergy and the paper's lift "
    "are in decibans, and 3 double the odds. One with q above 0.05 may be chance.",
    {"feature": "Pair", "target": "New diagnosis", "synergy lower upper": "Synergy:.1f", "q_value": "q:.2g"}
    | {"persons": "Both", "persons_only_a": "First alone", "persons_only_b": "Second alone"}
    | {"persons_neither": "Neither", "lift": "Lift:.1f"},
    derive=_cells,
)
LIFTS = Table(
    Query("phenotypes.lift_features", order="rank"),
    "The paper's lifts",
    "In decibans, averaged over these targets, which need not be new. It understates synergy and is not tested.",
    {"feature": "Feature", "lift": "Lift:.1f", "odds_factor": "Odds factor:.2f", "support": "Persons"}
    | {"targets": "Targets", "dagger_asterisk": "One disease"},
    derive=_spelled("feature", "targets"),
)
PAIRS, ALL_PAIRS = together_views.panels("phenotypes.pairs")

DISEASES = Table(
    Query("phenotypes.diseases", order="phenotypes = 0, persons DESC, index_code"),
    "The diseases that were examined",
    "Persons have the disease in the feature period.",
    {"index_code": "Disease", "title": "Title", "persons": "Persons", "phenotypes": "Phenotypes", "reason": "Why none"},
)
GROUPS = Table(
    Query("phenotypes.groups", by="index_code", order="cluster < 0, persons DESC, cluster"),
    "Its phenotypes",
    "Each is named by the diagnoses that set its own members apart. Two are compared with each other and with controls "
    "who lack the disease. One from the network must be stable in resamples to be built on; any other has passed a "
    "test on held-out persons.",
    {"cluster": "Phenotype", "label": "Codes", "name": "Their titles", "persons": "Persons", "arm": "Compared as"}
    | {"evidence": "Evidence"},
    derive=_evidence,
)
TRAITS = Table(
    Query("phenotypes.traits", by="index_code", only="rank <= 5 AND share > other_share", order="cluster, rank"),
    "What the members have",
    "The diagnoses of the feature period that most set a phenotype apart from the disease's other persons.",
    {"cluster": "Phenotype", "category": "Diagnosis", "persons": "Persons", "members": "Of", "share": "Share:.0%"}
    | {"other_share": "Among the others:.0%"},
    derive=_titled("category"),
)
COMPANIONS = Table(
    Query("phenotypes.companions", by="index_code", order="cluster < 0, cluster, persons DESC, feature"),
    "What the phenotypes are made from",
    "A person belongs to the phenotype in which their companions weigh most. -1 marks a companion that is in none.",
    {"cluster": "Phenotype", "feature": "Companion", "persons": "Persons", "ratio": "Times expected:.1f"},
    derive=_spelled("feature"),
)
SPLITS = Table(
    Query("phenotypes.splits", by="index_code", order="cluster, versus"),
    "The test of each split",
    "How much better two phenotypes foretell the new diagnoses of held-out persons than one joint group does. A split "
    f"needs a gain of {company.LEAST_GAIN} for each person, and a z of {company.LEAST_Z:g}.",
    {"cluster": "Phenotype", "versus": "Against", "gain": "Gain in log-likelihood:.3f", "z": "z:.1f"},
    empty="These phenotypes are clusters of the whole network, and are not tested.",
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
    "How far each arm is from the smaller phenotype. Age, sex and year should end up in the band. Stays, diagnoses "
    "and days in hospital are not matched on, and a gap in stays can bias the ratios."
    " Regions are only in the download.",
    comparison.balance,
    uses=_named,
)
_MEASURES = {
    "prevalence": (
        "Diagnoses at the start",
        "The phenotypes were made from these diagnoses, so the differences describe them and test nothing.",
    ),
    "incidence": ("New diagnoses in the target period", "Among those who did not have the block at the start."),
    "later_incidence": ("New diagnoses over time", "From the start of the target period to the end of follow-up."),
}
SHARES = {
    measure: Chart(
        Query("phenotypes.comparison", by="index_code", fixed={"measure": measure}),
        f"{title}: shares by arm",
        f"The {comparison.MOST_BLOCKS} blocks of diagnoses in which the two phenotypes lie furthest apart. {reading}",
        partial(comparison.shares, measure=measure),
        uses=_named,
    )
    for measure, (title, reading) in _MEASURES.items()
}
BLOCKS = Table(
    Query("phenotypes.contrasts", by="index_code measure", order="p_value, outcome, arm, versus"),
    "Every block",
    "q allows for the number of blocks tested. Bias is the ratio of a typical block; a ratio that it would decide is "
    "withheld.",
    {"outcome": "Block", "title": "Title", "arm": "Arm", "versus": "Against", "ratio lower upper": "Ratio:.2f"}
    | {"q_value": "q:.1e", "bias": "Bias:.2f", "withheld": "Withheld"},
    derive=_arms,
)
RATIOS = {
    measure: replace(
        SHARES[measure],
        query=replace(BLOCKS.query, by="index_code", fixed={"measure": measure}),
        title=f"{title}: ratios between the arms",
        caption=f"{reading} Right of 1, the arm named first has more. Lines are 95% limits. These are the "
        f"{comparison.MOST_BLOCKS} clearest of many blocks, so judge them by their q-values. Ratios that bias would "
        "decide are not given.",
        draw=partial(comparison.contrasts, measure=measure),
        protected="A ratio with too few cases in either arm is not given.",
    )
    for measure, (title, reading) in _MEASURES.items()
}
SURVIVAL = Chart(
    Query("phenotypes.survival", by="index_code", order="arm, days"),
    "Survival",
    "The share of each arm still alive, from the start of the target period. Shading is the 95% limits. Where the "
    "hazard ratio is withheld, the same bias lies between these curves.",
    comparison.survival,
    uses=lambda rows: _named(rows) | {"coarse": not rows.exact},
    protected=COARSE,
)
DEATHS = Table(
    Query("phenotypes.comparison", by="index_code", fixed={"measure": "mortality"}, order="arm DESC"),
    "Deaths",
    "Among the matched persons, from the start of the target period.",
    {"arm": "Arm", "persons": "Persons", "cases": "Deaths", "person_years": "Person-years:,.0f"}
    | {"rate": "Per 1,000 person-years:.1f"},
    derive=_arms,
)
HAZARDS = Table(
    Query("phenotypes.contrasts", by="index_code", fixed={"measure": "mortality"}, order="arm DESC, versus DESC"),
    "Hazard of death",
    "Above 1, the first arm dies sooner, within matched sets. Bias is the ratio that the arms' different contact with "
    "hospitals could give by itself.",
    {"arm": "Arm", "versus": "Against", "ratio lower upper": "Hazard ratio:.2f", "p_value": "p:.2g"}
    | {"bias": "Bias:.2f", "withheld": "Withheld"},
    derive=_arms,
)
