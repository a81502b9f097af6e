"""The subgroups of one disease, after the verdict on whether it has any."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from comorbase.analyses.phenotypes import exploring
from comorbase.analyses.subgroups import charts as subgroups
from comorbase.charts import basic
from comorbase.charts.theme import cluster_name, titled
from comorbase.server import data
from comorbase.server import parts as ui

METHODS = {"lca": "Latent classes", "vae": "Autoencoder and HDBSCAN"}
LATENT = """SELECT x, y, cluster
FROM subgroups.latent
JOIN subgroups.members USING (index_code, person_key){}
ORDER BY hash(person_key) LIMIT {}"""
Selection = dict[str, Any]


def verdict(structure: Any) -> None:
    gain = f"The best latent classes gain {structure.bic_gain:,.0f} in BIC over one class"
    needed = f"{structure.threshold:,.0f} is needed to rule out uneven coding alone."
    if structure.supported:
        ui.notice("The data support subgroups", f"{gain}, where {needed}", tone="good")
    else:
        remark = "Any clusters would only sort persons by how many codes they have, so none are shown."
        ui.notice("The data do not support subgroups", f"{gain}, but {needed} {remark}", tone="warning")


def clusters(own: Selection, summary: data.Rows) -> None:
    points = data.query(LATENT.format(data.where(**own), subgroups.MOST_POINTS), "subgroups.latent_bins", **own)
    sampled = f" A sample of {len(points):,} is drawn." * (len(points) < int(summary.frame["persons"].sum()))
    ui.chart(
        "Latent map",
        points,
        lambda found: subgroups.latent_map(found, summary.frame),
        f"A dot is a person, near others with similar diagnoses. The axes have no meaning of their own.{sampled}",
    )
    ui.table(
        "Clusters",
        summary.shown_as(label=summary.frame["label"].mask(summary.frame["cluster"] < 0, "Outliers")),
        {
            "cluster": "Cluster",
            "label": "Marked by",
            "persons": "Persons",
            "women": "Women",
            "mean_age": "Mean age:.1f",
            "codes_per_person": "Codes each:.1f",
            "consensus": "Consensus:.2f",
        },
        "A consensus near 1 means that the members stay together when the data are resampled. Clusters that differ "
        "mainly in their number of codes may reflect coding and not disease.",
    )


def diagnoses(own: Selection, summary: data.Rows) -> None:
    value = ui.switch("Show", "show", {"log10_odds_ratio": "Odds ratios", "prevalence": "Prevalence"})
    fdr = data.settings_of("subgroups")["fdr"]
    readings = {
        "log10_odds_ratio": f"Red is commoner in the cluster than in the rest, 1 being tenfold odds; * is q < {fdr:g}.",
        "prevalence": "The share of each cluster with the diagnosis.",
    }
    rows = data.view("subgroups.contingency", "cluster, q_value, variable", **own)
    ui.chart(
        "Diagnoses that mark the clusters",
        rows,
        lambda found: subgroups.diagnoses(found, value, fdr),
        f"{readings[value]} The clusters were made from these diagnoses, so this describes them and tests nothing.",
    )
    ui.table(
        "Every diagnosis and characteristic",
        rows,
        {
            "cluster": "Cluster",
            "variable": "Variable",
            "title": "Title",
            "cluster_with": "Persons",
            "prevalence": "In the cluster:.1%",
            "rest_prevalence": "In the rest:.1%",
            "log10_odds_ratio": "log10 OR:.2f",
            "q_value": "q:.1e",
        },
        "Each cluster against all other persons with the disease.",
    )


def age_and_sex(own: Selection, summary: data.Rows) -> None:
    names = {row.cluster: cluster_name(row.cluster, row.label) for row in summary.frame.itertuples()}
    cluster = ui.choose("Cluster", "cluster", names, width=720)
    left, right = st.columns(2)
    with left:
        rows = data.view("subgroups.cluster_demographics", **own, cluster=cluster)
        ui.chart(cluster_name(cluster), rows, subgroups.age_and_sex, "Its persons by age at the index date and sex.")
    with right:
        rows = data.view("subgroups.demographics", index_code=own["index_code"])
        ui.chart("Everyone with the disease", rows, subgroups.age_and_sex, "Compare the shapes; the scales differ.")


def labs(own: Selection, summary: data.Rows) -> None:
    rows = data.view("subgroups.labs", "test, unit, cluster", **own)
    if not len(rows):
        remedy = "This needs a labs table with tests that enough persons have. See the lab_ keys of [subgroups]."
        ui.absent("No lab values", remedy, "", "subgroups.choose_labs", "subgroups.contrast_labs")
        return
    ui.chart(
        "Lab values by cluster",
        rows,
        subgroups.labs,
        "How often a member's value is above that of a person in another: red is higher, blue is lower and 0.5 "
        "is the same. * is significant. Labs played no part in making the clusters.",
    )
    test = ui.choose("Test", "test", rows.options("test"))
    one = data.view("subgroups.labs", "unit, cluster", **own, test=test)
    ui.table(
        f"Values of {test}",
        one.shown_as(median=ui.with_limits(one.frame, "median", ",.4g", "lower_quartile", "upper_quartile")),
        {
            "cluster": "Cluster",
            "cluster_persons": "Persons tested",
            "median": "Median (quartiles):",
            "overall_median": "Everyone's median:,.4g",
            "unit": "Unit",
            "q_value": "q:.2g",
        },
        "One value per person, from around the index date.",
    )


def survival(own: Selection, summary: data.Rows) -> None:
    if data.query(f"FROM subgroups.survival{data.where(**own)} LIMIT 1").frame.empty:
        ui.absent("No survival", "It needs dated data and a death_date in the persons table.", "", "subgroups.follow")
        return
    origin = ui.switch("Time from", "origin", {"landmark": "End of the diagnosis window", "index": "Index date"})
    bias = " From the index date, a cluster gains from having lived long enough to be diagnosed." * (origin == "index")
    ui.chart(
        "Survival",
        data.view("subgroups.survival", "cluster, days", **own, origin=origin),
        lambda found: subgroups.survival(found, summary.frame, origin),
        f"The share of each cluster still alive, with 95% limits where there are few curves.{bias}",
    )
    hazards = data.view("subgroups.hazards", "cluster", **own, origin=origin)
    adjusted = "".join(f", adjusted for {words}" for words in set(hazards.frame["adjusted_for"].dropna()) - {""})
    ui.chart(
        "Hazard of death",
        hazards,
        lambda found: subgroups.hazards(found, summary.frame, origin),
        f"Right of 1, a cluster dies sooner than the reference{adjusted}. Lines are 95% limits.",
    )


def evidence(code: str, structure: Any) -> None:
    ui.chart(
        "Is there structure?",
        data.view("subgroups.structure", index_code=code),
        subgroups.structure,
        "The upper bar must pass the lower, which comes from shuffled data with the same number of codes per person.",
    )
    ui.chart(
        "How many classes",
        data.view("subgroups.class_search", "classes", index_code=code),
        lambda found: basic.lines(found, "classes", "bic", "Latent classes", "BIC", markers=True),
        "The number of classes with the lowest BIC is chosen.",
    )
    if structure.supported and pd.notna(structure.agreement):
        ui.chart(
            "Do the methods agree?",
            data.view("subgroups.nesting", "lca_cluster, vae_cluster", index_code=code),
            exploring.nesting,
            "Where the persons of each autoencoder cluster fall among the latent classes. The adjusted Rand index is "
            f"{structure.agreement:.2f}; 1 is full agreement and 0 is chance.",
        )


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
        ui.attrition("subgroups.attrition", index_code=code)
        return
    structure, parts = found.first(), {}
    verdict(structure)
    methods = data.query(f"SELECT DISTINCT method FROM subgroups.summary{data.where(index_code=code)}").options(
        "method"
    )
    if structure.supported and methods:
        with row:
            method = ui.switch("Method", "method", {name: words for name, words in METHODS.items() if name in methods})
        own = {"index_code": code, "method": method}
        summary = data.view("subgroups.summary", "cluster < 0, cluster", **own)
        tabs = {
            "Clusters": clusters,
            "Diagnoses": diagnoses,
            "Age and sex": age_and_sex,
            "Labs": labs,
            "Survival": survival,
        }
        parts = {name: partial(draw, own, summary) for name, draw in tabs.items()}
    parts["Evidence"] = partial(evidence, code, structure)
    parts["Cohort"] = partial(ui.attrition, "subgroups.attrition", index_code=code)
    ui.tabs(parts)


ui.heading("Patient subgroups", "The kinds of patient behind one diagnosis.")
if len(listed := data.view("subgroups.diseases", "skipped IS NOT NULL, persons DESC, index_code")):
    disease(listed.frame)
else:
    remedy = "Name diseases in index_codes, under [subgroups] in the study file, and refresh."
    ui.absent("No subgroups", remedy, '[subgroups]\nindex_codes = ["J45"]', "subgroups")
ui.notes("subgroups")
