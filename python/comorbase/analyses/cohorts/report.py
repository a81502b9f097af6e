"""The report's section on cohorts."""

from typing import Any

import pandas as pd

from comorbase.charts import basic
from comorbase.charts.curves import MOST_BANDS, curves
from comorbase.charts.theme import INK
from comorbase.disclosure import HIDDEN, Protected
from comorbase.report.page import COARSE, Material, Page, shown

DETAILS = {"Region", "Year of entry", "Condition"}


def write(page: Page, data: Material) -> None:
    cohorts = data("cohorts.attrition")["cohort"].unique()
    if len(cohorts):
        page.heading(2, "Cohorts")
    for cohort in cohorts:
        page.heading(3, cohort)
        attrition(page, data, "cohorts.attrition", cohort=cohort)
        table = data.tables["cohorts.table1"].where(cohort=cohort)
        _table1(
            page, "Characteristics at entry", table.where(characteristic=set(table.frame["characteristic"]) - DETAILS)
        )
        with page.folded("Regions, years of entry and single conditions"):
            _table1(page, "Further characteristics at entry", table.where(characteristic=DETAILS))
        if len(scores := data("indices.distribution", cohort=cohort)):
            page.figure(
                "Comorbidity scores",
                basic.columns(scores, "score", "entries", "Score", "Entries", "index_name"),
                "The entries with each score. A score that too few persons have gets no bar.",
                "indices.distribution",
            )
        _outcomes(page, data, cohort)


def attrition(page: Page, data: Material, view: str, **selection: Any) -> None:
    chart = basic.attrition(data(view, **selection))
    page.figure("Who is included", chart, "Each bar counts the persons who meet that rule and all above it.", view)


def _table1(page: Page, title: str, table: Protected) -> None:
    lines, last = [], None
    for row, hidden in zip(table.frame.itertuples(), table.hidden.itertuples(), strict=True):
        if pd.notna(row.level) or row.section == "Size":
            value = shown(row.entries, hidden.entries) + ("" if pd.isna(row.percent) else f" ({row.percent:.1f}%)")
        else:
            parts = [] if pd.isna(row.mean) else [f"mean {shown(row.mean)} (SD {shown(row.sd)})"]
            parts += [] if pd.isna(row.median) else [f"median {shown(row.median)}"]
            spread = "" if pd.isna(row.q1) else f" ({shown(row.q1)} to {shown(row.q3)})"
            value = ", ".join(parts) + spread or HIDDEN
        section = "" if last and last[0] == row.section else row.section
        name = "" if last == (row.section, row.characteristic) else row.characteristic
        lines.append((section, name, shown(row.level), value))
        last = (row.section, row.characteristic)
    notes = " ".join(
        f"{row.section}. {row.definition.rstrip('.')}." for row in table.frame.dropna(subset="definition").itertuples()
    )
    cells = pd.DataFrame(lines, columns=["Section", "Characteristic", "Level", "Entries"])
    page.grid(title, cells, [False, False, False, True], notes, "cohorts.table1")


def _outcomes(page: Page, data: Material, cohort: str) -> None:
    rates = data.tables["cohorts.rates"].where(cohort=cohort, stratum="all")
    per_100 = rates.frame.assign(**{name: 100 * rates.frame[name] for name in ("rate", "lower", "upper")})
    page.table(
        "Outcomes",
        Protected(per_100, rates.hidden),
        {
            "outcome": "Outcome",
            "entries": "Entries",
            "events": "Events",
            "person_years": "Person-years",
            "rate": "Per 100 person-years:.1f",
            "lower": "Lower 95%:.1f",
            "upper": "Upper 95%:.1f",
        },
        "Each entry counts until its first event.",
        "cohorts.rates",
    )
    for outcome in rates.frame["outcome"]:
        rows = data("cohorts.incidence", cohort=cohort, outcome=outcome)
        if rows["stratum"].nunique() > MOST_BANDS:
            rows = rows[rows["stratum"] == "all"]
        page.figure(
            f"Cumulative incidence of {outcome}",
            curves(rows, "stratum", "incidence", "follow-up started", {"all": INK}, coarse=True),
            "The chance of the outcome by that time, with death as a competing risk. Bands are 95% limits. " + COARSE,
            "cohorts.incidence",
        )
