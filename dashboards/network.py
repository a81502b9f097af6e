"""The disease network, the models behind it, and disease pairs."""

from dataclasses import replace

import streamlit as st

from comorbase.analyses.phenotypes import charts, panels
from comorbase.charts.theme import titled
from comorbase.server import data
from comorbase.server import parts as ui
from comorbase.sqltext import literal

REMEDY = "The [phenotypes] section of the study file produces this. Add or change it, and refresh."
MOST_OFFERED = 300
titles = data.EXACT.titles


def clicked() -> None:
    for point in st.session_state["chart network"].selection.points[:1]:
        ui.remember("feature", point.get("customdata"))


def network() -> None:
    nodes = data.rows(panels.NETWORK)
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
        spelled = {name: charts.spelled(name, titles) for name in offered}
        feature = ui.search("Feature", "feature", spelled, "Choose, or click a dot")
        by = ui.switch("Colour by", "colour", {"cluster": "Cluster", "chapter": "Chapter"})
    lit, title = set(found), f"Features with {codes[code]}: {len(found):,}" if code else ""
    if feature:
        lit = {feature, *data.rows(panels.NEIGHBOURS, feature=feature).frame["neighbour"]}
        title = f"{feature} and its neighbours"
    chosen = {"title": title, "by": by, "highlight": lit, "feature": feature}
    nodes = replace(nodes, choice=chosen, sql=f"{nodes.sql};\n\n{panels.EDGES.sql}")
    title, caption = panels.NETWORK.words(nodes)
    with ui.card(title, f"{caption} Scroll to zoom.", nodes):
        ui.plot("network", panels.NETWORK.figure(nodes), on_select=clicked, selection_mode="points")
    if feature:
        ui.side_by_side(panels.PREDICTS, panels.NEIGHBOURS, feature=feature)
    elif code:
        ui.show(panels.CODE_CLUSTERS, category=code)


def scores() -> None:
    rows = data.rows(panels.SCORES).frame
    if rows.empty:
        ui.absent("No models", REMEDY, "", "phenotypes")
        return
    ui.show(panels.SCORES, panels.FIT)
    for order in rows["model_order"][rows["selected"]]:
        ui.show(panels.CHAPTER_SCORES, model_order=order)


def synergies() -> None:
    if data.rows(panels.SYNERGIES).frame["synergy"].notna().any():
        ui.show(panels.SYNERGIES, panels.ALL_SYNERGIES)
    else:
        reason = "After no pair of diagnoses is a new one clearly likelier than their separate effects explain."
        if "later_stay" not in data.EXACT.settings["phenotypes"]:
            reason = "This warehouse was built before synergy was measured. Refresh it."
        ui.absent("No synergies", reason, "", "phenotypes.synergy", "phenotypes.mine", "phenotypes.settings")
    if len(data.rows(panels.LIFTS)):
        ui.show(panels.LIFTS)


def pairs() -> None:
    held = data.query("SELECT DISTINCT unnest([category_a, category_b]) AS category FROM phenotypes.pairs ORDER BY 1")
    if not len(held):
        ui.absent("No pairs", REMEDY, "", "pairs")
        return
    codes = {code: titled(code, titles.get(code)) for code in held.frame["category"]}
    code = ui.search("Diagnosis", "code", codes, "Search by code or name")
    only = f"{literal(code)} IN (category_a, category_b)" if code else ""
    ui.show(panels.PAIRS.asking(only=only), panels.ALL_PAIRS.asking(only=only))


ui.heading("Disease network", "Sets of diagnoses, linked when they lead to the same later diagnoses.")
if data.EXACT.settings.get("phenotypes"):
    ui.tabs(
        {
            "Network": network,
            "Clusters": lambda: ui.show(panels.CLUSTERS),
            "Scores": scores,
            "Synergies": synergies,
            "Pairs": pairs,
            "Cohort": lambda: ui.show(panels.ATTRITION),
        }
    )
    ui.notes("phenotypes", "pairs")
else:
    ui.absent("No network", REMEDY, "[phenotypes]", "phenotypes")
