"""One cohort: who is in it, what they are like, and what happened to them."""

from typing import Any

import pandas as pd
import streamlit as st

from comorbase.charts import basic, curves, theme
from comorbase.server import data
from comorbase.server import parts as ui

EXAMPLE = """[cohorts.heart_failure]
entry = { diagnosis = "I50", occurrence = "first" }
outcomes.death = true"""
LONG = ("Year of entry", "Condition")


def described(row: Any) -> str:
    if pd.notna(row.mean):
        return f"{row.mean:,.1f} ({row.sd:,.1f}); {row.median:,.4g} [{row.q1:,.4g}, {row.q3:,.4g}]".replace("nan", "–")
    return f"{row.entries:,}" + ("" if pd.isna(row.percent) else f" ({row.percent:.1f}%)")


def table1(cohort: str) -> None:
    rows = data.view("cohorts.table1", "position", cohort=cohort)
    ui.attrition("cohorts.attrition", cohort=cohort)
    left, right = st.columns([3, 2])
    with right:
        if len(years := data.view("cohorts.table1", "position", cohort=cohort, characteristic="Year of entry")):
            ui.chart(
                "Entries by year",
                years,
                lambda found: basic.columns(found, "level", "entries", "Year of entry", "Entries"),
                "A tall first bar suggests prevalent cases; a washout before entry removes them.",
            )
    with left, ui.card("Table 1", "At entry: entries (%), or mean (SD); median [quartiles].", rows):
        short = rows.frame[~rows.frame["characteristic"].isin(LONG)]
        repeated = short.duplicated(["section", "characteristic"])
        short = short.assign(
            characteristic=short["characteristic"].mask(repeated), value=[described(row) for row in short.itertuples()]
        )
        ui.lines(short, {"characteristic": "Characteristic", "level": "Level", "value": "Value:"}, "section")


def indices(cohort: str) -> None:
    settings = data.view("indices.settings", cohort=cohort)
    if not len(settings):
        ui.absent("No scores", "Scores need entries with ICD-9 or ICD-10 diagnoses.", "", "indices")
        return
    for column, index in zip(st.columns(len(settings)), settings.frame.itertuples(), strict=True):
        own = {"cohort": cohort, "index_name": index.index_name}
        sql = (
            f"SELECT score, count(*) AS entries\nFROM indices.scores{data.where(**own)}\nGROUP BY score ORDER BY score"
        )
        conditions = {"cohort": cohort, "section": index.index_title, "characteristic": "Condition"}
        with column:
            ui.chart(
                index.index_title,
                data.query(sql, "indices.distribution", **own),
                lambda found: basic.columns(found, "score", "entries", "Score", "Entries"),
                f"How many entries have each score. {index.description.rstrip('.')}.",
            )
            ui.table(
                f"Conditions of the {index.index_title}",
                data.view("cohorts.table1", "entries DESC, position", **conditions),
                {"level": "Condition", "entries": "Entries", "percent": "Percent:.1f"},
                "The entries with each condition, the commonest first.",
            )


def outcomes(cohort: str) -> None:
    rates = data.view("cohorts.rates", "outcome, stratum <> 'all', stratum", cohort=cohort)
    if not len(rates):
        remedy = "Name outcomes in the cohort's section and refresh. They need dated data."
        ui.absent("No outcomes", remedy, f"[cohorts.{cohort}]\noutcomes.death = true", "cohorts.follow")
        return
    with ui.controls():
        outcome = ui.choose("Outcome", "outcome", rates.options("outcome"))
        curve = ui.switch("Curve", "curve", {"incidence": "Cumulative incidence", "survival": "Kaplan-Meier"})
    readings = {
        "incidence": "The chance of having had the outcome by each time. Those who die first can no longer have it.",
        "survival": "The chance of being free of the outcome at each time, treating other deaths as loss to follow-up.",
    }
    ui.chart(
        f"Time to {outcome}",
        data.view(f"cohorts.{curve}", "stratum, days", cohort=cohort, outcome=outcome),
        lambda found: curves.curves(found, "stratum", curve, "follow-up started", {"all": theme.INK}),
        f"{readings[curve]} Shading is the 95% limits.",
    )
    risks = data.view("cohorts.risks", "stratum <> 'all', stratum, days", cohort=cohort, outcome=outcome)
    left, right = st.columns([3, 2])
    with left:
        per_100 = ui.with_limits(100 * rates.frame[["rate", "lower", "upper"]], "rate", ".2f")
        ui.table(
            "Rates",
            rates.shown_as(rate=per_100),
            {
                "outcome": "Outcome",
                "stratum": "Stratum",
                "events": "Events",
                "person_years": "Person-years:,.0f",
                "rate": "Per 100 person-years:",
            },
            "First events over the time at risk, with 95% limits.",
        )
    with right:
        ui.table(
            f"Risk of {outcome}",
            risks.shown_as(risk=ui.with_limits(risks.frame, "incidence", ".1%")),
            {"stratum": "Stratum", "days": "By day", "at_risk": "At risk", "risk": "Risk:"},
            "The cumulative incidence on fixed days, with 95% limits.",
        )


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
        ui.tabs(
            {
                "Attrition and Table 1": lambda: table1(chosen),
                "Comorbidity scores": lambda: indices(chosen),
                "Outcomes": lambda: outcomes(chosen),
            }
        )
    else:
        ui.notice("This cohort is empty", "Loosen the rule at which the bars end, and refresh.", tone="warning")
        ui.attrition("cohorts.attrition", cohort=chosen)
    ui.notes("cohorts", "indices")
else:
    ui.absent("No cohorts", "Add a [cohorts.NAME] section to the study file and refresh.", EXAMPLE, "cohorts")
