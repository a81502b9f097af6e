"""The matched comparison of one index code. `groups` is its rows of phenotypes.groups, which name the arms."""

import pandas as pd

from comorbase.charts import basic, theme
from comorbase.charts.curves import curves
from comorbase.charts.theme import Figure, titled

_COLOURS = {"smaller": theme.COLOURS[0], "larger": theme.COLOURS[1], "control": theme.GREY}
MOST_BLOCKS = 10
MEASURES = {
    "prevalence": "Share with a diagnosis in the feature period",
    "incidence": "Share with a first diagnosis in the target period",
    "later_incidence": "Share with a first diagnosis during follow-up",
    "mortality": "Share who died",
}


def arm_names(groups: pd.DataFrame) -> dict[str, str]:
    arms = groups.dropna(subset="arm")
    names = (theme.cluster_name(row.cluster, row.label).replace("Cluster", "Phenotype", 1) for row in arms.itertuples())
    return dict(zip(arms["arm"], names, strict=True)) | {"control": "Controls"}


def _named(rows: pd.DataFrame, groups: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    names = arm_names(groups)
    return rows.assign(arm=rows["arm"].map(names)), {names[arm]: _COLOURS[arm] for arm in _COLOURS if arm in names}


def _with_labels(rows: pd.DataFrame, order: pd.Series) -> pd.DataFrame:
    """The rows of the outcomes in `order`, in that order."""
    rows = rows.set_index("outcome").loc[list(order.index)].reset_index()
    return rows.assign(label=[titled(*pair) for pair in zip(rows["outcome"], rows["title"], strict=True)])


def balance(rows: pd.DataFrame, groups: pd.DataFrame) -> Figure:
    """phenotypes.balance: standardised differences from the smaller arm, before and after matching."""
    rows, _ = _named(rows[(rows["arm"] != "smaller") & (rows["variable"] != "region")], groups)
    rows = rows[rows["level"].isna() | (rows["level"] == "F")].sort_values(["variable", "arm", "stage"])
    words = {"age": "Age", "sex": "Women", "categories": "Diagnoses", "hospital_days": "Days in hospital"}
    words |= {"year": "Year", "stays": "Stays"}
    rows = (
        rows.assign(
            label=rows["variable"].map(words) + ", " + rows["arm"].str.partition(":")[0].str.lower(),
            stage=rows["stage"] + " matching",
        )
        if len(rows)
        else rows.assign(label="")
    )
    colours = {"before matching": theme.GREY, "after matching": theme.COLOURS[0]}
    chart = basic.forest(
        rows, "label", "standardised_difference", "Standardised difference", "stage", null=0, log=False, colours=colours
    )
    return (
        chart.add_vrect(x0=-0.1, x1=0.1, fillcolor=theme.LIGHT, opacity=0.5, line_width=0, layer="below")
        if chart.data
        else chart
    )


def shares(rows: pd.DataFrame, groups: pd.DataFrame, measure: str) -> Figure:
    """phenotypes.comparison: the outcomes whose shares differ most between the two phenotypes."""
    own = rows[rows["arm"] != "control"]
    own = own[own.groupby("outcome")["share"].transform("count") > 0]
    phenotypes = own["share"].astype(float).fillna(0).groupby(own["outcome"])
    widest = (phenotypes.max() - phenotypes.min()).sort_values(ascending=False, kind="stable").head(MOST_BLOCKS)
    rows, colours = _named(_with_labels(rows, widest), groups)
    counts = zip(rows["cases"], rows["persons"], strict=True)
    rows = rows.assign(of=["" if pd.isna(a) or pd.isna(b) else f"({a:,.0f} of {b:,.0f})" for a, b in counts])
    return basic.bars(rows, "label", "share", MEASURES[measure], "arm", ".1%", colours, "of")


def contrasts(rows: pd.DataFrame, groups: pd.DataFrame, measure: str) -> Figure:
    """phenotypes.contrasts: the outcomes with the least p-values."""
    names = arm_names(groups)
    rows = _with_labels(rows, rows.groupby("outcome")["p_value"].min().astype(float).sort_values().head(MOST_BLOCKS))
    short = {arm: name.partition(":")[0] for arm, name in names.items()}
    pairs = {("smaller", "control"): 0, ("larger", "control"): 1, ("smaller", "larger"): 2}
    named = {pair: f"{short.get(pair[0])} against {str(short.get(pair[1])).lower()}" for pair in pairs}
    rows = rows.assign(pair=[named[pair] for pair in zip(rows["arm"], rows["versus"], strict=True)])
    rows = rows.assign(q=["" if pd.isna(q) else f"q {theme.chance(q)}" for q in rows["q_value"]])
    title = "Risk ratio" if measure in ("prevalence", "incidence") else "Hazard ratio"
    return basic.forest(
        rows,
        "label",
        "ratio",
        title,
        "pair",
        colours={named[pair]: theme.colour(place) for pair, place in pairs.items()},
        note="q",
    )


def survival(rows: pd.DataFrame, groups: pd.DataFrame, coarse: bool = False) -> Figure:
    """phenotypes.survival."""
    rows, colours = _named(rows, groups)
    return curves(rows, "arm", since="the start of the target period", colours=colours, coarse=coarse)
