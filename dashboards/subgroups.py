"""The subgroups of one disease, after the verdict on whether it has any."""

from functools import partial
from typing import Any

import pandas as pd

from comorbase.analyses.subgroups import charts, panels
from comorbase.charts.theme import cluster_name, titled
from comorbase.server import data
from comorbase.server import parts as ui

Selection = dict[str, Any]
LISTED = """index_code NOT IN (SELECT index_code FROM subgroups.structure WHERE supported),
    skipped IS NOT NULL, persons DESC, index_code"""
ORIGINS = {"landmark": "End of the diagnosis window", "index": "Index date"}


def verdict(structure: Any) -> None:
    gain = f"The best latent classes gain {structure.bic_gain:,.0f} in BIC over one class"
    needed = f"{structure.threshold:,.0f} is needed to rule out the effects of {panels.allowed_for(structure)}."
    if structure.supported:
        ui.notice("The data support subgroups", f"{gain}, where {needed}", tone="good")
    else:
        remark = "Any clusters would only sort persons by those, so none are shown."
        ui.notice("The data do not support subgroups", f"{gain}, but {needed} {remark}", tone="warning")


def absent(title: str, otherwise: str, step: str) -> None:
    """The step's own reason if it was skipped; if it ran, the one that is left."""
    ui.absent(title, "" if len(data.of_steps("skips", [step])) else otherwise, "", step, needs_dates=True)


def diagnoses(own: Selection) -> None:
    value = ui.switch("Show", "show", {"log10_odds_ratio": "Odds ratios", "prevalence": "Prevalence"})
    ui.show(panels.PREVALENCE if value == "prevalence" else panels.ODDS_RATIOS, panels.CONTINGENCY, **own)


def age_and_sex(own: Selection) -> None:
    summary = data.rows(panels.CLUSTERS, **own).frame
    names = {row.cluster: cluster_name(row.cluster, charts.spelled(row.label)) for row in summary.itertuples()}
    cluster = ui.choose("Cluster", "cluster", names, width=720)
    ui.side_by_side(panels.CLUSTER_AGE_AND_SEX, panels.AGE_AND_SEX, **own, cluster=cluster)


def labs(own: Selection) -> None:
    if len(rows := data.rows(panels.LABS, **own)):
        ui.show(panels.LABS, **own)
        ui.show(panels.LAB_VALUES, **own, test=ui.choose("Test", "test", rows.options("test")))
    else:
        few = "No test has [subgroups] lab_min_persons values both in a cluster and outside it."
        absent("No lab values", few, "subgroups.contrast_labs")


def survival(own: Selection) -> None:
    origins = {name: words for name, words in ORIGINS.items() if data.has("subgroups.survival", **own, origin=name)}
    if origins:
        chosen = own | {"origin": ui.switch("Time from", "origin", origins)}
        if "landmark" not in origins:
            ui.notice("No landmark", "Nobody is followed past the diagnosis window. Shorten [subgroups] window_months.")
        ui.show(panels.SURVIVAL, panels.HAZARDS, panels.HAZARD_RATIOS, **chosen)
        if data.has("subgroups.period_hazards", **chosen):
            ui.show(panels.PERIOD_HAZARDS, **chosen)
    else:
        absent("No survival curves", "Nobody with this disease is followed past the window.", "subgroups.follow")
    ui.show(panels.DEATHS, **own)


def evidence(code: str, structure: Any) -> None:
    ui.show(panels.STRUCTURE, panels.CLASSES, index_code=code)
    if structure.supported and data.has("subgroups.stability", index_code=code):
        ui.show(panels.STABILITY, index_code=code)
    if structure.supported and pd.notna(structure.agreement):
        ui.show(panels.AGREEMENT, index_code=code)


def cohort(code: str) -> None:
    ui.show(panels.ATTRITION, index_code=code)
    if data.has("subgroups.registry_demographics"):
        ui.side_by_side(panels.AGE_AND_SEX, panels.REGISTRY_AGE_AND_SEX, index_code=code)


def disease(diseases: pd.DataFrame) -> None:
    row = ui.controls()
    with row:
        names = {d.index_code: titled(d.index_code, d.title) for d in diseases.itertuples()}
        code = ui.diagnosis(names, next(iter(names)), "Disease")
    found = data.view("subgroups.structure", index_code=code)
    if not len(found):
        reasons = diseases["skipped"][diseases["index_code"] == code].dropna()
        ui.absent("This disease was not clustered", " ".join(reasons), "", "subgroups")
        ui.show(panels.ATTRITION, index_code=code)
        return
    structure, parts = found.first(), {}
    verdict(structure)
    summary = data.view("subgroups.summary", index_code=code).frame
    stable = set(summary["method"][summary["cluster"] >= 0])
    methods = {name: words for name, words in panels.METHODS.items() if name in stable}
    for name in sorted(set(summary["method"]) - stable) if structure.supported else ():
        ui.notice(f"{panels.METHODS[name]}: no stable cluster", "It found none that comes back in subsamples.")
    if structure.supported and methods:
        with row:
            own = {"index_code": code, "method": ui.switch("Method", "method", methods)}
        tabs = {"Diagnoses": diagnoses, "Age and sex": age_and_sex, "Labs": labs, "Survival": survival}
        parts["Clusters"] = partial(ui.show, panels.LATENT_MAP, panels.CLUSTERS, **own)
        parts |= {name: partial(draw, own) for name, draw in tabs.items()}
    parts["Evidence"] = partial(evidence, code, structure)
    parts["Cohort"] = partial(cohort, code)
    ui.tabs(parts)


ui.heading("Patient subgroups", "The kinds of patient behind one diagnosis.")
if len(listed := data.view("subgroups.diseases", LISTED)):
    disease(listed.frame)
else:
    remedy = "Name diseases in index_codes, under [subgroups] in the study file, and refresh."
    ui.absent("No subgroups", remedy, '[subgroups]\nindex_codes = ["J45"]', "subgroups")
ui.notes("subgroups")
