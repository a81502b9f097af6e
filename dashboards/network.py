"""The disease network, the models behind it, and disease pairs."""

from dataclasses import replace

import numpy as np
import streamlit as st

from comorbase.analyses.phenotypes import charts as phenotypes
from comorbase.analyses.phenotypes import exploring
from comorbase.charts import basic
from comorbase.charts.theme import titled
from comorbase.server import data
from comorbase.server import parts as ui
from comorbase.sqltext import literal

NODES = """SELECT feature, persons, cluster, label, name, x, y, categories, chapter
FROM phenotypes.nodes
JOIN (
    SELECT feature, list(category) AS categories,
        if(count(DISTINCT chapter_title) > 1, 'Several chapters', coalesce(min(chapter_title), 'Unknown')) AS chapter
    FROM phenotypes.feature_items
    LEFT JOIN codes.categories USING (category)
    GROUP BY feature
) USING (feature)
ORDER BY persons DESC, feature"""
NEIGHBOURS = """SELECT feature, weight, persons, cluster
FROM phenotypes.edges
JOIN phenotypes.nodes ON feature = if(feature_a = {0}, feature_b, feature_a)
WHERE {0} IN (feature_a, feature_b)
ORDER BY weight DESC, persons DESC, feature"""
REMEDY = "The [phenotypes] section of the study file produces this. Add or change it, and refresh."
MOST_PAIRS = 2000
MOST_OFFERED = 300
titles = data.titles()


def spelled(feature: str) -> str:
    return " + ".join(phenotypes.item_titles(feature, titles))


def clicked() -> None:
    for point in st.session_state["chart network"].selection.points[:1]:
        ui.remember("feature", point.get("customdata"))


def network() -> None:
    nodes = data.query(NODES, "phenotypes.nodes")
    if not len(nodes):
        ui.absent("No network", REMEDY, "[phenotypes]", "phenotypes")
        return
    holders = nodes.frame[["feature", "categories"]].explode("categories")
    with ui.controls():
        codes = {code: titled(code, titles.get(code)) for code in sorted(set(holders["categories"]))}
        code = ui.search("Diagnosis", "code", codes, "Search by code or name", 330, clears="feature")
        found = list(dict.fromkeys(holders["feature"][holders["categories"] == code]))
        every = nodes.frame["feature"]
        offered = [*(found or every[:MOST_OFFERED]), *every[every == st.query_params.get("feature")]]
        feature = ui.search("Feature", "feature", {name: spelled(name) for name in offered}, "Choose, or click a dot")
        by = ui.switch("Colour by", "colour", {"cluster": "Cluster", "chapter": "Chapter"})
    near = data.query(NEIGHBOURS.format(literal(feature)), "phenotypes.edges") if feature else None
    lit = {feature, *near.frame["feature"]} if near is not None else set(found)
    edges = data.query("SELECT feature_a, feature_b, weight\nFROM phenotypes.edges")
    reading = (
        "A dot is a feature: a set of primary (p) and secondary (s) diagnoses, sized by its persons. A line joins two "
        "that predict the same later diagnoses. Scroll to zoom, drag to move, double-click to reset."
    )
    if len(edges) > phenotypes.MOST_EDGES:
        reading += f" The {phenotypes.MOST_EDGES:,} strongest of {len(edges):,} lines are drawn."
    title = f"{len(nodes):,} features and {len(edges):,} links"
    if feature or code:
        title = f"{feature} and its neighbours" if feature else f"Features with {codes[code]}: {len(found):,}"
    with ui.card(title, reading, replace(nodes, sql=f"{nodes.sql};\n\n{edges.sql}")):
        figure = phenotypes.network(nodes.frame, edges.frame, titles, by, lit, column=np.asarray)
        exploring.explorable(figure, nodes.frame, feature, labelled=by == "cluster")
        ui.plot("network", figure, on_select=clicked, selection_mode="points")
    if near is not None:
        one_feature(feature, near)
    elif code:
        ui.table(
            f"The clusters of {codes[code]}",
            data.view("phenotypes.code_clusters", "rank", category=code),
            {"cluster": "Cluster", "label": "Codes", "name": "Titles", "features": "Features", "persons": "Persons"},
            "A diagnosis that lies in several clusters has several phenotypes.",
        )


def one_feature(feature: str, near: data.Rows) -> None:
    sql = f"SELECT * FROM phenotypes.coefficients{data.where(feature=feature)} AND persons > 0\n"
    predicted = data.query(sql + "ORDER BY evidence = 'too few persons', evidence_decibans DESC, target LIMIT 15")
    predicted = replace(predicted, view="phenotypes.coefficients", selection={"feature": feature})
    left, right = st.columns(2)
    with left:
        ui.table(
            "What it predicts",
            predicted.shown_as(target=[spelled(name) for name in predicted.frame["target"]]),
            {
                "target": "Later diagnosis",
                "persons": "Persons",
                "evidence_decibans": "Decibans:.1f",
                "evidence": "Evidence",
            },
            f"The strongest evidence that {spelled(feature)} gives. 10 decibans multiply the odds by ten.",
        )
    with right:
        ui.table(
            "Its neighbours",
            near.shown_as(feature=[spelled(name) for name in near.frame["feature"]]),
            {"feature": "Feature", "weight": "Weight", "persons": "Persons", "cluster": "Cluster"},
            "The greater the weight, the more alike their predictions.",
        )


def clusters() -> None:
    ui.table(
        "Clusters",
        data.view("phenotypes.cluster_summary", "cluster"),
        {
            "cluster": "Cluster",
            "label": "Codes",
            "name": "Their titles",
            "features": "Features",
            "persons": "Persons",
            "seed_jaccard": "Other seeds:.2f",
            "resample_jaccard": "Resamples:.2f",
            "stable": "Stable",
        },
        "The last columns give a cluster's overlap with its closest match when the analysis is repeated; 1 is the same "
        "cluster. Do not build on one that is not stable.",
    )


def scores() -> None:
    rows = data.view("phenotypes.scores", "model_order")
    if not len(rows):
        ui.absent("No models", REMEDY, "", "phenotypes")
        return
    ui.chart(
        "Scores by order",
        rows,
        phenotypes.scores,
        "Order n allows features of up to n diagnoses. A model is useful where it beats carrying each person's "
        "diagnoses forward; new diagnoses are the hard part.",
    )
    selected = rows.frame["model_order"][rows.frame["selected"]].tolist()
    ui.chart(
        "Scores by chapter",
        data.view("phenotypes.chapter_scores", "f1 DESC, chapter", model_order=selected),
        lambda found: basic.bars(found.fillna({"chapter_title": "Unknown"}), "chapter_title", "f1", "F1", form=".3f"),
        "How well the selected model predicts the diagnoses of each chapter; 1 is perfect.",
    )


def synergies() -> None:
    rows = data.view("phenotypes.synergy_features", "rank")
    if not len(rows):
        ui.absent(
            "No synergies", "They need a selected model with features of two or more diagnoses.", "", "phenotypes"
        )
        return
    ui.chart(
        "The highest lifts",
        rows,
        lambda found: exploring.lifts(found, titles),
        "Right of 0, the diagnoses together say more about later ones than the sum of their parts; left of it they "
        "overlap. A dagger marks one disease under two codes. This is exploratory.",
    )
    named = {name: [spelled(cell) for cell in rows.frame[name]] for name in ("feature", "targets")}
    ui.table(
        "All features with a lift",
        rows.shown_as(**named),
        {
            "feature": "Feature",
            "lift": "Lift:.1f",
            "odds_factor": "Odds factor:.2f",
            "support": "Persons",
            "targets": "Targets",
        },
        "The lift is in decibans, averaged over these targets. The odds factor is the same as a multiplier.",
    )


def pairs() -> None:
    held = data.query("SELECT DISTINCT unnest([category_a, category_b]) AS category FROM phenotypes.pairs ORDER BY 1")
    if not len(held):
        ui.absent("No pairs", REMEDY, "", "pairs")
        return
    codes = {code: titled(code, titles.get(code)) for code in held.frame["category"]}
    code = ui.search("Diagnosis", "code", codes, "Search by code or name")
    only = f"\nWHERE {literal(code)} IN (category_a, category_b)" if code else ""
    sql = f"SELECT * FROM phenotypes.pairs{only}\nORDER BY phi DESC, category_a, category_b LIMIT {MOST_PAIRS}"
    rows = data.query(sql, "phenotypes.pairs")
    ui.chart(
        "The closest pairs",
        rows,
        phenotypes.pairs,
        "The pairs with the highest correlation (phi). Right of 1, the two occur together more often than age and sex "
        "explain. Lines are 95% limits.",
    )
    named = {end: [codes[cell] for cell in rows.frame[f"category_{end}"]] for end in "ab"}
    ui.table(
        "Pairs in figures",
        rows.shown_as(**named),
        {
            "a": "Diagnosis",
            "b": "With",
            "persons_both": "Both",
            "phi": "Phi:.3f",
            "adjusted_odds_ratio": "Adjusted OR:.2f",
            "q_value": "q:.1e",
            "came_first": "Usually first",
            "dagger_asterisk": "One disease",
        },
        f"Up to {MOST_PAIRS:,} pairs, by phi. One disease marks a dagger pair. Coming first proves no cause.",
    )


def cohort() -> None:
    ui.attrition("phenotypes.attrition")


ui.heading("Disease network", "Sets of diagnoses, linked when they lead to the same later diagnoses.")
if data.settings_of("phenotypes"):
    ui.tabs(
        {
            "Network": network,
            "Clusters": clusters,
            "Scores": scores,
            "Synergies": synergies,
            "Pairs": pairs,
            "Cohort": cohort,
        }
    )
    ui.notes("phenotypes", "pairs")
else:
    ui.absent("No network", REMEDY, "[phenotypes]", "phenotypes")
