"""All that the warehouse knows about one disease, with links to the pages that say more."""

from functools import partial

import streamlit as st

from comorbase.analyses.burden import panels as burden
from comorbase.analyses.effects import panels as effects
from comorbase.analyses.phenotypes import panels as phenotypes
from comorbase.analyses.registry import panels as registry
from comorbase.analyses.subgroups import panels as subgroups
from comorbase.analyses.trajectories import panels as trajectories
from comorbase.charts.theme import titled
from comorbase.server import data
from comorbase.server import parts as ui

MOST_LINKS = 12
titles, recorded = data.EXACT.titles, data.rows(registry.RECORDED).options("category")


def onward(page: str, label: str, code: str, **more: str) -> None:
    st.page_link(f"{page}.py", label=f"{label} →", query_params={"code": code, **more})


def diseases(codes: list[str]) -> None:
    """Links to this page for other diseases."""
    names = {
        code: titled(code, titles.get(code)) for code in [c for c in dict.fromkeys(codes) if c in recorded][:MOST_LINKS]
    }
    st.html(ui.links("disease", "code", names))


def lacking(title: str, section: str, reason: str, needs_dates: bool = False) -> None:
    if data.EXACT.settings.get(section):
        ui.absent(title, reason, "", section, needs_dates=needs_dates)
    else:
        ui.absent(title, "Add this section to the study file, and refresh.", f"[{section}]", needs_dates=needs_dates)


def how_common(code: str) -> None:
    if data.has("burden.by_age", disease=code):
        onward("burden", "More on the page Burden", code)
        if data.view("burden.basis").first().denominator != "none":
            ui.side_by_side(burden.CRUDE["incidence"], burden.BY_AGE, disease=code)
        ui.show_any(burden.YEARS["incidence"], burden.YEARS["prevalence"], disease=code)
    else:
        lacking("No rates", "burden", "It has no new cases among the diseases of [burden].", needs_dates=True)
    ui.show(registry.CODES, category=code)


def company(code: str) -> None:
    sources = {
        ("trajectories", "Together"): (trajectories.TOGETHER, trajectories.ALL_TOGETHER),
        ("network", "Pairs"): (phenotypes.PAIRS, phenotypes.ALL_PAIRS),
    }
    for (page, tab), both in sources.items():
        chart, table = (panel.involving(code, "category_a category_b") for panel in both)
        if len(pairs := data.rows(table).frame):
            onward(page, "More pairs", code, tab=tab)
            diseases(pairs["category_a"].mask(pairs["category_a"] == code, pairs["category_b"]).tolist())
            ui.show(chart, table)
            break
    else:
        lacking("No pairs", "trajectories", "No pair with it has as many persons as min_persons.")
    ui.show_any(phenotypes.ALL_SYNERGIES.involving(code, phenotypes.IN_SYNERGY))


def order(code: str) -> None:
    ends = {"earlier": code, "later": code}
    if data.has("trajectories.pairs", earlier=code) or data.has("trajectories.pairs", later=code):
        onward("trajectories", "More on the page Trajectories", code)
        before, after = (data.rows(panel, **ends).frame for panel in (trajectories.BEFORE, trajectories.AFTER))
        diseases([*before["earlier"][: MOST_LINKS // 2], *after["later"]])
        ui.show_any(trajectories.flow_through(code), category=code)
        ui.show(trajectories.BEFORE, trajectories.AFTER, **ends)
    elif not ui.undated("Nothing before or after", order_serves=True):
        lacking("Nothing before or after", "trajectories", "No ordered pair with it has min_persons persons.")
    ui.show_any(effects.AS_OUTCOME, category=code)


def its_phenotypes(code: str) -> None:
    if data.has("phenotypes.groups", index_code=code):
        onward("phenotypes", "Their comparison, on the page Phenotypes", code)
        ui.show_any(phenotypes.GROUPS, phenotypes.TRAITS, phenotypes.HAZARDS, index_code=code)
    elif len(verdict := data.view("phenotypes.diseases", index_code=code)):
        ui.notice("No phenotypes", verdict.first().reason)
    elif not ui.undated("No phenotypes", order_serves=True):
        lacking("No phenotypes", "phenotypes", "It was not examined. Add it to index_codes under [phenotypes].")
    if len(data.rows(phenotypes.CODE_CLUSTERS, category=code)):
        onward("network", "Its features in the network", code)
        ui.show(phenotypes.CODE_CLUSTERS, category=code)


def its_subgroups(code: str) -> None:
    if not len(listed := data.view("subgroups.diseases", index_code=code)):
        lacking("No subgroups", "subgroups", "It was not examined. Add it to index_codes under [subgroups].")
        return
    onward("subgroups", "More on the page Subgroups", code)
    if not data.has("subgroups.structure", index_code=code, supported=True):
        ui.notice("No subgroups", listed.frame["skipped"].fillna("The data do not support subgroups.").iloc[0])
        return
    for method, name in subgroups.METHODS.items():
        if data.has("subgroups.summary", index_code=code, method=method):
            ui.show(subgroups.clusters_by(name), index_code=code, method=method)


ui.heading("A disease", "How common it is, what goes with it, what comes before and after, and its kinds of patient.")
if chosen := ui.diagnosis(list(recorded), label="Disease", width=560):
    ui.figures(data.rows(registry.PERSONS_WITH, category=chosen).frame.iloc[0].to_dict())
    tabs = {"Burden": how_common, "Goes with": company, "Before and after": order}
    tabs |= {"Phenotypes": its_phenotypes, "Subgroups": its_subgroups}
    ui.tabs({title: partial(draw, chosen) for title, draw in tabs.items()})
else:
    ui.text("Search above, or begin with one of the most recorded.")
    diseases(data.rows(registry.COMMONEST).frame["category"].tolist())
