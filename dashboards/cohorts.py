"""One cohort: who is in it, what they are like, and what happened to them."""

import streamlit as st

from comorbase.analyses.cohorts import panels
from comorbase.server import data
from comorbase.server import parts as ui

EXAMPLE = """[cohorts.heart_failure]
entry = { diagnosis = "I50", occurrence = "first" }
outcomes.death = true"""


def table1(cohort: str) -> None:
    ui.show(panels.ATTRITION, cohort=cohort)
    table, variable = panels.TABLE1, ""
    if variables := data.view("cohorts.table1_strata", cohort=cohort).options("variable"):
        variable = ui.choose("Table 1 by", "by", variables | {"": "No strata"})
    if variable:
        table = panels.table1_by(data.EXACT, cohort, variable)
    parts = [table, *([panels.YEARS] if len(data.rows(panels.YEARS, cohort=cohort)) else [])]
    if variable or len(parts) == 1:
        ui.show(*parts, cohort=cohort, variable=variable)
    else:
        ui.side_by_side(*parts, widths=[3, 2], cohort=cohort)


def indices(cohort: str) -> None:
    settings = data.view("indices.settings", cohort=cohort)
    if not len(settings):
        ui.absent("No scores", "Scores need entries with ICD-9 or ICD-10 diagnoses.", "", "indices")
        return
    for column, index in zip(st.columns(len(settings)), settings.frame.itertuples(), strict=True):
        with column:
            own = {"cohort": cohort, "index_name": index.index_name, "section": index.index_title}
            ui.show(panels.SCORES, panels.CONDITIONS, **own)


def outcomes(cohort: str) -> None:
    rates = data.rows(panels.RATES, cohort=cohort)
    withheld = data.rows(panels.WITHHELD, cohort=cohort)
    for reason, rows in withheld.frame.groupby("withheld"):
        ui.notice(f"No rates or curves for {', '.join(rows['outcome'])}", str(reason), tone="warning")
    if not len(rates):
        if not len(withheld):
            remedy = "Name outcomes in the cohort's section and refresh."
            ui.absent(
                "No outcomes", remedy, f"[cohorts.{cohort}]\noutcomes.death = true", "cohorts.follow", needs_dates=True
            )
        ui.show_any(panels.COUNTS, cohort=cohort)
        return
    with ui.controls():
        outcome = ui.choose("Outcome", "outcome", rates.options("outcome"))
        curve = ui.switch("Curve", "curve", {"incidence": "Cumulative incidence", "survival": "Kaplan-Meier"})
    ui.show(panels.CURVES[curve], cohort=cohort, outcome=outcome)
    ui.show(panels.RATES, panels.RISKS, cohort=cohort, outcome=outcome)
    ui.show(panels.FOLLOW_UP, cohort=cohort)


ui.heading("Cohorts", "Who entered, what they were like at entry, and what happened next.")
sizes = data.query(
    "SELECT cohort, arg_max(persons, step) AS persons, arg_max(entries, step) AS entries, max(persons) AS first\n"
    "FROM cohorts.attrition GROUP BY cohort ORDER BY cohort"
)
if len(sizes):
    chosen = ui.choose("Cohort", "cohort", sizes.options("cohort"))
    size = sizes.frame.set_index("cohort").loc[chosen]
    if size["persons"]:
        ui.figures(
            {"Persons at the start": size["first"], "Persons included": size["persons"], "Entries": size["entries"]}
        )
        families = list(data.view("cohorts.variants", cohort=chosen).options("family"))
        ui.tabs(
            {
                "Attrition and Table 1": lambda: table1(chosen),
                "Comorbidity scores": lambda: indices(chosen),
                "Outcomes": lambda: outcomes(chosen),
            }
            | ({"Variants": lambda: ui.show(panels.VARIANTS, family=families[0])} if families else {})
        )
    else:
        ui.notice("This cohort is empty", "Loosen the rule at which the bars end, and refresh.", tone="warning")
        ui.show(panels.ATTRITION, cohort=chosen)
    ui.notes("cohorts", "indices")
else:
    ui.absent("No cohorts", "Add a [cohorts.NAME] section to the study file and refresh.", EXAMPLE, "cohorts")
