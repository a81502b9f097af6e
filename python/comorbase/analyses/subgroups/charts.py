"""The clusters of one index disease by one method. `summary` is their rows of subgroups.summary, which name them."""

import re
from typing import Any

import numpy as np
import pandas as pd

from comorbase.charts import basic, theme
from comorbase.charts.curves import curves
from comorbase.charts.theme import Figure, hover, number, safe, titled, values

MOST_POINTS = 6000
MOST_ROWS = 25


def spelled(label: Any) -> Any:
    """A cluster's label, which gives each code before its title, without the names that only repeat a title."""
    if not isinstance(label, str):
        return label
    return "; ".join(titled(*part.split(" ", 1)) if " " in part else part for part in label.split("; "))


def _codes(label: Any) -> str:
    """The codes of a label without their titles, unless some of its parts are known by name."""
    if not isinstance(label, str):
        return ""
    codes = re.findall(r"(?:^|; )([A-Z_]*\d[\w.]*)", label := spelled(label))
    return ", ".join(codes) if len(codes) > label.count("; ") else str(label)


def _names(summary: pd.DataFrame) -> dict[int, str]:
    ordered = summary.sort_values(
        "cluster", key=lambda cluster: cluster.astype(float).where(cluster >= 0)
    )  # outliers last
    return {int(row.cluster): theme.cluster_name(row.cluster, _codes(row.label)) for row in ordered.itertuples()}


def _named(rows: pd.DataFrame, summary: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    names = _names(summary)
    rows = rows.assign(name=rows["cluster"].map(names))
    return rows, {name: theme.cluster_colour(cluster) for cluster, name in names.items()}


def structure(rows: pd.DataFrame) -> Figure:
    """subgroups.structure: each disease's gain in BIC, beside what it would take to be clearly beyond the shuffles."""
    names = {"bic_gain": "The data", "threshold": "Needed to be beyond the shuffles"}
    long = rows.rename(columns=names).melt("index_code", list(names.values()))
    colours = dict(zip(names.values(), (theme.COLOURS[0], theme.GREY), strict=True))
    return basic.bars(long, "index_code", "value", "Gain in BIC over one class", "variable", colours=colours)


def nesting(rows: pd.DataFrame) -> Figure:
    """subgroups.nesting."""
    classes = rows["lca_cluster"].astype(str).replace("-1", "Outliers")
    rows = rows.assign(vae=rows["vae_cluster"].map(theme.cluster_name), lca=classes)
    return basic.heatmap(rows, "vae", "lca", "share", "Share", ".0%").update_xaxes(title="Latent class")


def latent_map(rows: pd.DataFrame, summary: pd.DataFrame) -> Figure:
    """Columns x, y and cluster: one row per person, or per cell with a column persons."""
    binned = "persons" in rows
    rows, colours = _named(rows.assign(x=basic.on_axis(rows["x"]), y=basic.on_axis(rows["y"])), summary)
    chart = theme.figure(460, "Latent dimension 1", "Latent dimension 2")
    for place, name, colour, part in basic.series(rows, "name", colours):
        chart.add_scatter(
            x=values(part["x"]),
            y=values(part["y"]),
            mode="markers",
            name=safe(name, 40),
            marker={
                "color": colour,
                "symbol": theme.SYMBOLS[place // len(theme.COLOURS) % 4],
                "size": values((34 * np.sqrt(part["persons"] / rows["persons"].max())).clip(lower=4).round(1))
                if binned
                else 5,
                "opacity": 0.65,
            },
            hovertext=[hover(name, f"{number(count)} persons") for count in part["persons"]] if binned else hover(name),
            hoverinfo="text",
        )
    return chart.update_layout(legend={"orientation": "v", "x": 1, "y": 1, "yanchor": "top"} | theme.ON_THE_PLOT)


def _by_cluster(rows: pd.DataFrame, labels: list[str], strength: pd.Series) -> pd.DataFrame:
    """The strongest rows of a heat map, those that mark the same cluster together."""
    rows = rows.assign(label=labels, strength=strength.astype(float)).query("cluster >= 0")
    best = rows.sort_values("strength", ascending=False).drop_duplicates("label").head(MOST_ROWS)
    order = {label: place for place, label in enumerate(best.sort_values("cluster", kind="stable")["label"])}
    rows = rows[rows["label"].isin(order)].assign(place=lambda found: found["label"].map(order))
    return rows.sort_values(["place", "cluster"]).assign(name=lambda found: found["cluster"].astype(str))


def diagnoses(rows: pd.DataFrame, value: str = "log10_odds_ratio", fdr: float = 0.001) -> Figure:
    """subgroups.contingency: a heat map of log10_odds_ratio or prevalence, with a star where q is under fdr."""
    rows = rows[rows["kind"] == "diagnosis"]
    labels = [titled(*pair) for pair in zip(rows["variable"], rows["title"], strict=True)]
    rows = _by_cluster(rows.assign(star=rows["q_value"] <= fdr), labels, rows["prevalence"] - rows["rest_prevalence"])
    if value == "prevalence":
        chart = basic.heatmap(rows, "label", "name", value, "Prevalence", ".0%")
    else:
        chart = basic.heatmap(rows, "label", "name", value, "log10 odds ratio", ".1f", centre=0, mark="star")
    return chart.update_xaxes(title="Cluster")


def labs(rows: pd.DataFrame) -> Figure:
    """subgroups.labs: effect sizes, with a star where significant."""
    labels = [
        f"{test} ({unit})" if unit else str(test)
        for test, unit in zip(rows["test"], rows["unit"].fillna(""), strict=True)
    ]
    rows = _by_cluster(rows, labels, (rows["effect_size"] - 0.5).abs())
    chart = basic.heatmap(rows, "label", "name", "effect_size", "Effect size", centre=0.5, mark="significant")
    return chart.update_xaxes(title="Cluster")


def age_and_sex(rows: pd.DataFrame) -> Figure:
    """subgroups.demographics, or one cluster's rows of subgroups.cluster_demographics."""
    start = rows["age_band"].astype("string").str.extract(r"(\d+)")[0].astype(float)
    rows = rows.assign(start=start, sex=rows["sex"].map({"F": "Women", "M": "Men"})).sort_values(["start", "sex"])
    colours = theme.SEXES | {"unknown": theme.GREY}
    return basic.columns(rows, "age_band", "persons", "Age at the index date", "Persons", "sex", colours)


def survival(rows: pd.DataFrame, summary: pd.DataFrame, origin: str, coarse: bool) -> Figure:
    """subgroups.survival."""
    rows, colours = _named(rows, summary)
    since = "the end of the diagnosis window" if origin == "landmark" else "the index date (descriptive)"
    return curves(rows, "name", since=since, colours=colours, coarse=coarse)


def hazards(rows: pd.DataFrame, summary: pd.DataFrame) -> Figure:
    """subgroups.hazards. A cluster whose ratio changes with time has its ratios elsewhere, by period."""
    rows, _ = _named(rows, summary)
    status = (
        rows.reindex(columns=["status"])["status"]
        .astype("string")
        .mask(rows["cluster"] == rows["reference"], "reference")
    )
    remark = (" (" + status.mask(status == "estimated") + ")").fillna("")
    rows = rows.assign(name=rows["name"].astype("string") + remark.str.replace(" (", "\n(", regex=False))
    rows["deaths"] = ["" if pd.isna(deaths) else f"{deaths:,.0f} deaths" for deaths in rows["deaths"]]
    return basic.forest(rows, "name", "hazard_ratio", "Hazard ratio of death", note="deaths")
