"""The disease network, the models behind it, and disease pairs."""

from dataclasses import replace

import streamlit as st

from comorbase.analyses.phenotypes import charts, panels
from comorbase.charts.theme import titled
from comorbase.panels import Rows
from comorbase.panels.cells import shown
from comorbase.server import data
from comorbase.server import parts as ui
from comorbase.server.canvas import canvas

REMEDY = "The [phenotypes] section of the study file produces this. Add or change it, and refresh."
MOST_OFFERED = 300
titles = data.EXACT.titles


def gist(feature: str, nodes: Rows) -> str:
    """A click's result in a line, since its tables lie below the chart."""
    persons = nodes.frame["persons"][nodes.frame["feature"] == feature].iloc[0]
    first = data.rows(panels.PREDICTS, feature=feature).frame.head(3).itertuples()
    later = "; ".join(f"{titled(r.category, titles.get(r.category))} ({r.ratio:.1f} times expected)" for r in first)
    neighbours = len(nodes.choice["highlight"]) - 1
    return f"{shown(persons)} persons, {neighbours:,} neighbours. " + f"Then: {later}. " * bool(later) + "See below."


def network() -> None:
    nodes = data.rows(panels.NETWORK)
    if not len(nodes):
        ui.absent("No network", REMEDY, "[phenotypes]", "phenotypes")
        return
    holders = nodes.frame[["feature", "categories"]].explode("categories")
    with ui.controls():
        code = ui.diagnosis(sorted(set(holders["categories"])), width=270, clears="feature")
        found = list(dict.fromkeys(holders["feature"][holders["categories"] == code]))
        every = nodes.frame["feature"]
        offered = [*(found or every[:MOST_OFFERED]), *every[every == st.query_params.get("feature")]]
        spelled = {name: charts.spelled(name, titles) for name in offered}
        feature = ui.search("Feature", "feature", spelled, "Choose, or click a dot", 250)
        by = ui.switch("Colour by", "colour", {"cluster": "Cluster", "chapter": "Chapter"})
    lit, title = set(found), f"Features with {titled(code, titles.get(code))}: {len(found):,}" if code else ""
    if feature:
        lit = {feature, *data.rows(panels.NEIGHBOURS, feature=feature).frame["neighbour"]}
        title = f"{charts.spelled(feature, titles)} and its neighbours"
    chosen = {"title": title, "by": by, "highlight": lit, "feature": feature}
    nodes = replace(nodes, choice=chosen, sql=f"{nodes.sql};\n\n{panels.EDGES.sql}")
    title, caption = panels.NETWORK.words(nodes)
    if lit:
        nodes = replace(nodes, selection={"feature": sorted(lit)}, about=feature or code)
    with ui.card(title, f"{caption} Scroll to zoom.", nodes):
        st.html(ui.tag("p", gist(feature, nodes) if feature else "Click a dot for what it predicts.", "gist"))
        canvas(panels.NETWORK.figure(nodes), "feature")
    if feature:
        ui.show(panels.PREDICTS, panels.NEIGHBOURS.involving(feature, "feature_a feature_b"), feature=feature)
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
        code = ui.diagnosis(data.categories("phenotypes.synergies", panels.IN_SYNERGY))
        ui.show(*(panel.involving(code, panels.IN_SYNERGY) for panel in (panels.SYNERGIES, panels.ALL_SYNERGIES)))
    else:
        reason = "After no pair of diagnoses is a new one clearly likelier than their separate effects explain."
        if "later_stay" not in data.EXACT.settings["phenotypes"]:
            reason = "This warehouse was built before synergy was measured. Refresh it."
        ui.absent("No synergies", reason, "", "phenotypes.synergy", "phenotypes.mine", "phenotypes.settings")
    if len(data.rows(panels.LIFTS)):
        ui.show(panels.LIFTS)


def pairs() -> None:
    if held := data.categories("phenotypes.pairs", ends := "category_a category_b"):
        code = ui.diagnosis(held)
        ui.show(panels.PAIRS.involving(code, ends), panels.ALL_PAIRS.involving(code, ends))
    else:
        ui.absent("No pairs", REMEDY, "", "pairs")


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
elif not ui.undated("No network", order_serves=True):
    ui.absent("No network", REMEDY, "[phenotypes]", "phenotypes")
