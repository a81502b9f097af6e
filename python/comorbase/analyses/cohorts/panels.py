"""One cohort: who is in it, what they are like, and what happened to them."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from comorbase.charts import basic, theme
from comorbase.charts.curves import MOST_BANDS, curves
from comorbase.disclosure import HIDDEN
from comorbase.panels import Chart, Query, Rows, Table, attrition
from comorbase.panels.cells import shown
from comorbase.panels.kinds import COARSE

_SCORES = "SELECT cohort, index_name, score, count(*) AS entries\nFROM indices.scores{where}\nGROUP BY ALL ORDER BY ALL"
_LONG = "characteristic IN ('Year of entry', 'Condition')"


def _summary(row: Any) -> str:
    mean, sd, median, q1, q3 = (
        "" if pd.isna(cell) else shown(float(f"{cell:.4g}")) for cell in (row.mean, row.sd, row.median, row.q1, row.q3)
    )
    parts = [f"mean {mean}" + f" (SD {sd})" * bool(sd)] * bool(mean)
    parts += [f"median {median}" + f" ({q1} to {q3})" * bool(q1)] * bool(median)
    return ", ".join(parts)


def _table1(rows: Rows) -> dict[str, Any]:
    values = []
    for row in rows.frame.itertuples():
        if pd.notna(row.level) or row.section == "Size":
            hidden = rows.hidden is not None and bool(rows.hidden["entries"][row.Index])
            values.append(shown(row.entries, hidden) + ("" if pd.isna(row.percent) else f" ({row.percent:.1f}%)"))
        else:
            values.append(_summary(row) or HIDDEN * (not rows.exact))
    repeated = rows.frame.duplicated(["section", "characteristic"])
    return {"characteristic": rows.frame["characteristic"].mask(repeated), "value": values}


def _definitions(rows: Rows) -> str:
    defined = rows.frame.dropna(subset="definition").itertuples()
    notes = "".join(f" {row.section}. {str(row.definition).rstrip('.')}." for row in defined)
    return f"At entry. A median comes with its quartiles.{notes}"


def _curves(rows: pd.DataFrame, value: str, coarse: bool) -> theme.Figure:
    if coarse and rows["stratum"].nunique() > MOST_BANDS:
        rows = rows[rows["stratum"] == "all"]
    return curves(rows, "stratum", value, "follow-up started", {"all": theme.INK}, coarse)


ATTRITION = attrition("cohorts.attrition", "cohort")
TABLE1 = Table(
    Query("cohorts.table1", by="cohort", only=f"NOT {_LONG}", order="position"),
    "Table 1",
    _definitions,
    {"characteristic": "Characteristic", "level": "Level", "value": "Entries (%), or summary:"},
    derive=_table1,
    sections="section",
)
TABLE1_DETAILS = replace(TABLE1, title="Table 1, continued", caption="At entry.").asking(only=_LONG)
YEARS = Chart(
    Query("cohorts.table1", by="cohort", fixed={"characteristic": "Year of entry"}, order="position"),
    "Entries by year",
    "A tall first bar suggests prevalent cases; a washout before entry removes them.",
    partial(basic.columns, x="level", y="entries", x_title="Year of entry", y_title="Entries"),
)
INDEX = Query("indices.settings", by="cohort index_name")
SCORES = Chart(
    Query("indices.distribution", by="cohort index_name", sql=_SCORES),
    lambda rows: rows.beside(INDEX)["index_title"].iloc[0],
    lambda rows: f"How many entries have each score. {rows.beside(INDEX)['description'].iloc[0].rstrip('.')}.",
    partial(basic.columns, x="score", y="entries", x_title="Score", y_title="Entries"),
    protected="A score that too few persons have gets no bar.",
)
CONDITIONS = Table(
    Query("cohorts.table1", by="cohort section", fixed={"characteristic": "Condition"}, order="entries DESC, position"),
    "Conditions of the {section}",
    "The entries with each condition, the commonest first.",
    {"level": "Condition", "entries": "Entries", "percent": "Percent:.1f"},
)
CURVES = {
    value: Chart(
        Query(f"cohorts.{value}", by="cohort outcome", order="stratum, days"),
        "Time to {outcome}",
        f"{reading} Shading is the 95% limits.",
        partial(_curves, value=value),
        uses=lambda rows: {"coarse": not rows.exact},
        protected=COARSE,
    )
    for value, reading in {
        "incidence": "The chance of having had the outcome by each time. Those who die first can no longer have it.",
        "survival": "The chance of being free of the outcome at each time, treating other deaths as loss to follow-up.",
    }.items()
}
RATES = Table(
    Query("cohorts.rates", by="cohort", order="outcome, stratum <> 'all', stratum"),
    "Rates",
    "First events over the time at risk, with 95% limits.",
    {"outcome": "Outcome", "stratum": "Stratum", "entries": "Entries", "events": "Events"}
    | {"person_years": "Person-years:,.0f", "rate lower upper": "Per 100 person-years:.2f"},
    derive=lambda rows: {name: 100 * rows.frame[name] for name in ("rate", "lower", "upper")},
)
RISKS = Table(
    Query("cohorts.risks", by="cohort outcome", order="stratum <> 'all', stratum, days"),
    "Risk of {outcome}",
    "The cumulative incidence on fixed days, with 95% limits.",
    {"stratum": "Stratum", "days": "By day", "at_risk": "At risk", "incidence lower upper": "Risk:.1%"},
)
