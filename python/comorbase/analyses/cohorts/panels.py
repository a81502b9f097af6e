"""One cohort: who is in it, what they are like, and what happened to them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from comorbase.charts import basic, theme
from comorbase.charts.curves import MOST_BANDS, curves
from comorbase.disclosure import HIDDEN
from comorbase.panels import Chart, Query, Rows, Source, Table, attrition
from comorbase.panels.cells import shown
from comorbase.panels.kinds import COARSE

_SCORES = "SELECT cohort, index_name, score, count(*) AS entries\nFROM indices.scores{where}\nGROUP BY ALL ORDER BY ALL"
_COUNTS = """SELECT cohort, outcome, count(*) FILTER (status = 'event') AS events, count(*) AS entries
FROM cohorts.outcomes{where}
GROUP BY ALL ORDER BY ALL"""
MOST_COLUMNS = 7
_DIFFERENCE = "A standardised difference compares a stratum with the rest of the cohort; under 0.1 is small."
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


def _beside_strata(strata: Sequence[str], rows: Rows) -> dict[str, Any]:
    """Table 1 with a column for each stratum, and the largest of their standardised differences."""
    columns, split = _table1(rows), STRATA.rows(rows.source, **rows.choice)

    def keys(frame: pd.DataFrame) -> pd.Index:
        return pd.Index(
            frame[["section", "characteristic", "level"]].astype("string").fillna("").agg("\x1f".join, axis=1)
        )

    cells, differences = pd.Series(_table1(split)["value"]), []
    for number, stratum in enumerate(strata):
        own = (split.frame["stratum"] == stratum).to_numpy()
        at = keys(split.frame[own])
        columns[f"stratum_{number}"] = cells[own].groupby(at).first().reindex(keys(rows.frame)).fillna(HIDDEN).array
        sizes = split.frame["standardised_difference"][own].astype(float).abs()
        differences.append(sizes.groupby(at).max().reindex(keys(rows.frame)))
    return columns | {"largest": pd.concat(differences, axis=1).max(axis=1).array}


def table1_by(source: Source, cohort: str, variable: str) -> Table:
    """The panel for the choice of this cohort and variable. Too many strata for columns come one after another."""
    strata = list(STRATA.rows(source, cohort=cohort, variable=variable).frame["stratum"].unique())
    if not 0 < len(strata) <= MOST_COLUMNS:
        return STRATA
    columns = {"characteristic": "Characteristic", "level": "Level", "value": "All:"}
    columns |= {f"stratum_{number}": f"{stratum.replace(':', ' ')}:" for number, stratum in enumerate(strata)}
    return replace(
        TABLE1,
        title="Table 1, by {variable}",
        caption=lambda rows: f"{_definitions(rows)} {_DIFFERENCE} The largest in size is shown.",
        columns=columns | {"largest": "Standardised difference:.2f"},
        derive=partial(_beside_strata, strata),
        protected="The strata's figures are in cohorts.table1_strata.",
    )


def _per_100(rows: Rows) -> dict[str, Any]:
    return {name: 100 * rows.frame[name] for name in ("rate", "lower", "upper")}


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
STRATA = Table(
    Query("cohorts.table1_strata", by="cohort variable", only=f"NOT {_LONG}", order="stratum, position"),
    "Table 1, by {variable}",
    f"At entry. A median comes with its quartiles. {_DIFFERENCE}",
    {"section": "Section", **TABLE1.columns, "standardised_difference": "Standardised difference:.2f"},
    derive=_table1,
    sections="stratum",
)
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
    "First events over the time at risk, with 95% limits that allow for a person's repeated entries.",
    {"outcome": "Outcome", "stratum": "Stratum", "entries": "Entries", "events": "Events"}
    | {"person_years": "Person-years:,.0f", "rate lower upper": "Per 100 person-years:.2f"},
    derive=_per_100,
)
COUNTS = Table(
    Query("cohorts.outcomes", by="cohort", sql=_COUNTS, whole=True),
    "Outcomes counted",
    "Counts only. They do not allow for how long each entry was followed, so they are no risks.",
    {"outcome": "Outcome", "events": "Entries with it", "entries": "Of entries"},
)
FOLLOW_UP = Table(
    Query("cohorts.follow_up", by="cohort", order="outcome"),
    "Follow-up",
    "An entry is followed until the outcome, or the first of the other ends.",
    {"outcome": "Outcome", "definition": "Event", "starts": "Day 0", "ends": "Other ends"},
)
WITHHELD = Table(
    Query("cohorts.follow_up", by="cohort", only="withheld IS NOT NULL", order="outcome"),
    "Outcomes without rates or curves",
    "No figure is given where it would be wrong.",
    {"outcome": "Outcome", "withheld": "Why, and what to change"},
)
VARIANTS = Table(
    Query("cohorts.variants", by="family", order="outcome, changes <> '', cohort"),
    "Variants of {family}",
    "Each cohort that is like this one, with what it changes. Rates and risks have 95% limits.",
    {"outcome": "Outcome", "cohort": "Cohort", "changes": "Changes", "starts": "Day 0", "entries": "Entries"}
    | {"followed": "Followed", "events": "Events", "rate lower upper": "Per 100 person-years:.2f", "days": "By day"}
    | {"risk risk_lower risk_upper": "Risk:.1%", "withheld": "Withheld"},
    derive=_per_100,
)
RISKS = Table(
    Query("cohorts.risks", by="cohort outcome", order="stratum <> 'all', stratum, days"),
    "Risk of {outcome}",
    "The cumulative incidence on fixed days, with 95% limits.",
    {"stratum": "Stratum", "days": "By day", "at_risk": "At risk", "incidence lower upper": "Risk:.1%"},
)
