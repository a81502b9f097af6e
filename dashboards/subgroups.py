"""The subgroups of one disease, after the verdict on whether it has any."""

from functools import partial
from typing import Any

import pandas as pd

from comorbase.analyses.subgroups import panels
from comorbase.charts.theme import cluster_name, titled
from comorbase.panels.rows import where
from comorbase.server import data
from comorbase.server import parts as ui

Selection = dict[str, Any]


def verdict(structure: Any) -> None:
    gain = f"The best latent classes gain {structure.bic_gain:,.0f} in BIC over one class"
    needed = f"{structure.threshold:,.0f} is needed to rule out uneven coding alone."
    if structure.supported:
        ui.notice("The data support subgroups", f"{gain}, where {needed}", tone="good")
    else:
        remark = "Any clusters would only sort persons by how many codes they have, so none are shown."
        ui.notice("The data do not support subgroups", f"{gain}, but {needed} {remark}", tone="warning")


def diagnoses(own: Selection) -> None:
    value = ui.switch("Show", "show", {"log10_odds_ratio": "Odds ratios", "prevalence": "Prevalence"})
    ui.show(panels.PREVALENCE if value == "prevalence" else panels.ODDS_RATIOS, panels.CONTINGENCY, **own)


def age_and_sex(own: Selection) -> None:
    summary = data.rows(panels.CLUSTERS, **own).frame
    names = {row.cluster: cluster_name(row.cluster, row.label) for row in summary.itertuples()}
    cluster = ui.choose("Cluster", "cluster", names, width=720)
    ui.side_by_side(panels.CLUSTER_AGE_AND_SEX, panels.AGE_AND_SEX, **own, cluster=cluster)


def labs(own: Selection) -> None:
    if len(rows := data.rows(panels.LABS, **own)):
        ui.show(panels.LABS, **own)
        ui.show(panels.LAB_VALUES, **own, test=ui.choose("Test", "test", rows.options("test")))
    else:
        remedy = "This needs a labs table with tests that enough persons have. See the lab_ keys of [subgroups]."
        ui.absent("No lab values", remedy, "", "subgroups.choose_labs", "subgroups.contrast_labs")


def survival(own: Selection) -> None:
    if data.has("subgroups.survival", **own):
        origin = ui.switch("Time from", "origin", {"landmark": "End of the diagnosis window", "index": "Index date"})
        ui.show(panels.SURVIVAL, panels.HAZARDS, **own, origin=origin)
    else:
        ui.absent("No survival", "It needs dated data and a death_date in the persons table.", "", "subgroups.follow")


def evidence(code: str, structure: Any) -> None:
    ui.show(panels.STRUCTURE, panels.CLASSES, index_code=code)
    if structure.supported and pd.notna(structure.agreement):
        ui.show(panels.AGREEMENT, index_code=code)


def disease(diseases: pd.DataFrame) -> None:
    row = ui.controls()
    with row:
        code = ui.choose(
            "Disease", "code", {d.index_code: titled(d.index_code, d.title) for d in diseases.itertuples()}, width=420
        )
    found = data.view("subgroups.structure", index_code=code)
    if not len(found):
        reasons = diseases["skipped"][diseases["index_code"] == code].dropna()
        ui.absent("This disease was not clustered", " ".join(reasons), "", "subgroups")
        ui.show(panels.ATTRITION, index_code=code)
        return
    structure, parts = found.first(), {}
    verdict(structure)
    held = set(data.query(f"SELECT DISTINCT method FROM subgroups.summary{where(index_code=code)}").frame["method"])
    methods = {name: words for name, words in panels.METHODS.items() if name in held}
    if structure.supported and methods:
        with row:
            own = {"index_code": code, "method": ui.switch("Method", "method", methods)}
        tabs = {"Diagnoses": diagnoses, "Age and sex": age_and_sex, "Labs": labs, "Survival": survival}
        parts["Clusters"] = partial(ui.show, panels.LATENT_MAP, panels.CLUSTERS, **own)
        parts |= {name: partial(draw, own) for name, draw in tabs.items()}
    parts["Evidence"] = partial(evidence, code, structure)
    parts["Cohort"] = partial(ui.show, panels.ATTRITION, index_code=code)
    ui.tabs(parts)


ui.heading("Patient subgroups", "The kinds of patient behind one diagnosis.")
if len(listed := data.view("subgroups.diseases", "skipped IS NOT NULL, persons DESC, index_code")):
    disease(listed.frame)
else:
    remedy = "Name diseases in index_codes, under [subgroups] in the study file, and refresh."
    ui.absent("No subgroups", remedy, '[subgroups]\nindex_codes = ["J45"]', "subgroups")
ui.notes("subgroups")
