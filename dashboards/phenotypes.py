"""One disease's phenotypes, and their matched comparison."""

import pandas as pd

from comorbase.analyses.phenotypes.comparison import charts as comparison
from comorbase.charts.theme import titled
from comorbase.server import data
from comorbase.server import parts as ui

MEASURES = {"prevalence": "At the start", "incidence": "New in the target period", "later_incidence": "New later on"}
READINGS = {
    "prevalence": "The phenotypes were made from these diagnoses, so the differences describe them and test nothing.",
    "incidence": "Among those who did not have the block at the start.",
    "later_incidence": "From the first stay of the target period to the end of follow-up.",
}


def diagnoses(code: str, groups: pd.DataFrame) -> None:
    measure = ui.switch("Diagnoses", "measure", MEASURES)
    own = {"index_code": code, "measure": measure}
    ui.chart(
        "Shares by arm",
        data.view("phenotypes.comparison", **own),
        lambda found: comparison.shares(found, groups, measure),
        f"The blocks of diagnoses in which the two phenotypes lie furthest apart. {READINGS[measure]}",
    )
    contrasts = data.view("phenotypes.contrasts", "p_value, outcome, arm, versus", **own)
    ui.chart(
        "Ratios between the arms",
        contrasts,
        lambda found: comparison.contrasts(found, groups, measure),
        "Right of 1, the arm named first has more. Lines are 95% limits. These are the clearest of many blocks, so "
        "judge them by q in the table below.",
    )
    names = {arm: name.partition(":")[0] for arm, name in comparison.arm_names(groups).items()}
    ui.table(
        "Every block",
        contrasts.shown_as(arm=contrasts.frame["arm"].map(names), versus=contrasts.frame["versus"].map(names)),
        {
            "outcome": "Block",
            "title": "Title",
            "arm": "Arm",
            "versus": "Against",
            "ratio": "Ratio:.2f",
            "lower": "Lower:.2f",
            "upper": "Upper:.2f",
            "q_value": "q:.1e",
        },
        "q allows for the number of blocks tested. A ratio is empty where an arm has no case.",
    )


def mortality(code: str, groups: pd.DataFrame) -> None:
    rows = data.view("phenotypes.survival", "arm, days", index_code=code)
    if not len(rows):
        ui.absent("No survival", "It needs dated stays and a death_date in the persons table.", "", "comparison")
        return
    ui.chart(
        "Survival",
        rows,
        lambda found: comparison.survival(found, groups),
        "The share of each arm still alive, from the stay that everyone had to reach. Shading is the 95% limits.",
    )
    ui.chart(
        "Hazard of death",
        data.view("phenotypes.contrasts", index_code=code, measure="mortality"),
        lambda found: comparison.contrasts(found, groups, "mortality"),
        "Right of 1, the arm named first dies sooner, within matched sets. Lines are 95% limits.",
    )


def matching(code: str, groups: pd.DataFrame) -> None:
    ui.table(
        "Matched persons",
        data.view("phenotypes.matching", "arm DESC", index_code=code),
        {
            "arm": "Arm",
            "label": "Codes",
            "persons": "Persons",
            "matched": "Matched",
            "left_out": "Left out",
            "per_set": "Per set",
        },
        "Each person of the smaller phenotype is matched to persons of the larger one and to controls.",
    )
    ui.chart(
        "Balance",
        data.view("phenotypes.balance", index_code=code),
        lambda found: comparison.balance(found, groups),
        "How far each arm is from the smaller phenotype. Age and sex should end up in the band; diagnoses and days in "
        "hospital are not matched on.",
    )


def disease(code: str) -> None:
    groups = data.view("phenotypes.groups", "cluster < 0, features DESC, cluster", index_code=code)
    ui.table(
        "Its clusters",
        groups.shown_as(name=groups.frame["name"].mask(groups.frame["cluster"] < 0, "In no cluster")),
        {
            "cluster": "Cluster",
            "label": "Codes",
            "name": "Their titles",
            "features": "Features",
            "persons": "Persons",
            "arm": "Compared as",
        },
        "The clusters of the network in which this disease appears. The two with the most features are compared with "
        "each other and with controls who lack the disease.",
    )
    if data.query(f"FROM phenotypes.comparison{data.where(index_code=code)} LIMIT 1").frame.empty:
        remedy = "It needs two clusters with persons who can be matched. See the match_ keys of [phenotypes]."
        ui.absent("No comparison", remedy, "", "comparison")
        return
    ui.tabs(
        {
            "Diagnoses": lambda: diagnoses(code, groups.frame),
            "Mortality": lambda: mortality(code, groups.frame),
            "Matching": lambda: matching(code, groups.frame),
        }
    )


ui.heading("Phenotypes of one disease", "The company that a disease keeps, and whether that changes what follows.")
codes = data.query("SELECT DISTINCT index_code, title FROM phenotypes.groups ORDER BY ALL").frame
if len(codes):
    disease(ui.choose("Disease", "code", {row.index_code: titled(*row[1:]) for row in codes.itertuples()}, width=480))
else:
    ui.absent(
        "No phenotypes",
        "Name diseases of the network in index_codes, under [phenotypes] in the study file, and refresh.",
        '[phenotypes]\nindex_codes = ["E66"]',
        "phenotypes",
        "comparison",
    )
ui.notes("comparison")
