"""One comparison: who is in it, whether its arms are alike, and how they fared."""

from dataclasses import replace
from functools import partial
from typing import Any, cast

import pandas as pd

from comorbase.analyses.cohorts import panels as cohorts
from comorbase.charts import basic, theme, two_arms
from comorbase.charts.curves import curves
from comorbase.disclosure import HIDDEN
from comorbase.panels import Chart, Query, Rows, Table, attrition
from comorbase.panels.cells import shown
from comorbase.panels.kinds import COARSE, Extra

FALSE_DISCOVERY_RATE = 0.05
NOTABLE = 0.1
METHODS = {
    "sampling": "matching on sex, birth year and day",
    "overlap": "overlap weights from a propensity score",
    "matching": "matching on a propensity score",
    "regression": "Cox regression",
}
_EVENTS = {"events_exposed": "Events, exposed", "events_comparator": "Events, comparators"}
_RATIO = {"hazard_ratio lower upper": "Hazard ratio:.2f"}
_ESTIMATES = Query("effects.estimates", by="effect", order="outcome, model DESC")
_SHORT = "characteristic NOT IN ('Year of entry', 'Condition')"
SUMMARY = Query("effects.summary", by="effect")


def _summary(rows: Rows) -> Any:
    return next(rows.beside(SUMMARY).itertuples())


def _adjustment(rows: Rows) -> str:
    summary = _summary(rows)
    held = f" Adjusted for: {summary.adjusted_for}." if pd.notna(summary.adjusted_for) else ""
    return f"The exposed against their comparators, with 95% limits, by {METHODS[summary.method]}.{held}"


def _labelled(rows: Rows) -> dict[str, Any]:
    titles, frame = rows.source.titles, rows.frame
    names = zip(frame["variable"], frame["kind"], strict=True)
    return {"label": [theme.titled(name, titles.get(name)) if kind == "diagnosis" else name for name, kind in names]}


def _arms(rows: Rows) -> dict[str, Any]:
    forms = [".2f" if kind == "measure" else ".1%" for kind in rows.frame["kind"]]
    cells = {
        arm: [shown(v, form=form) for v, form in zip(rows.frame[arm], forms, strict=True)] for arm in two_arms.ARMS
    }
    return _labelled(rows) | cells


def _table1(rows: Rows) -> dict[str, Any]:
    """The exposed arm's rows as any cohort's are written, with the comparators' beside them."""
    cells = cast(Extra, cohorts.TABLE1.derive)
    others = Query("effects.table1", by="effect", fixed={"arm": "comparator"}).rows(rows.source, **rows.choice)
    beside = dict(zip(others.frame["position"], cells(others)["value"], strict=True))
    return {**cells(rows), "other": [beside.get(position, HIDDEN) for position in rows.frame["position"]]}


def _gauge(rows: Rows) -> str:
    summary, found = _summary(rows), (rows.frame["q_value"] <= FALSE_DISCOVERY_RATE).sum()
    medians = (shown(median, form=".2f") for median in (summary.scan_median, summary.scan_crude_median))
    return (
        f"Each point is a category; {found:,} of these {len(rows):,} stand out at a false discovery rate of "
        f"{FALSE_DISCOVERY_RATE:.0%}, and are drawn larger. The line is the median ratio, {next(medians)} (crude: "
        f"{next(medians)}). Few exposures change most diseases, so a median far from 1 points to bias. A triangle is a "
        "ratio of zero or infinity, and a cross one that cannot be given."
    )


def _periods(rows: Rows) -> dict[str, Any]:
    spans = zip(rows.frame["first_day"], rows.frame["last_day"], strict=True)
    return {"period": [f"from {a:,}" if pd.isna(b) else f"{a:,} to {b:,.0f}" for a, b in spans]}


def _strata(rows: pd.DataFrame) -> theme.Figure:
    return basic.forest(
        rows.assign(label=rows["variable"] + " " + rows["level"]), "label", "hazard_ratio", "Hazard ratio"
    )


ESTIMATES = Table(
    _ESTIMATES,
    "Hazard ratios",
    _adjustment,
    {"outcome": "Outcome", "model": "Model", **_EVENTS, **_RATIO, "p_value": "p:.2g", "verdict": "Verdict"},
)
FOREST = Chart(
    _ESTIMATES,
    "Crude and adjusted ratios",
    "Above 1, the exposed have the outcome sooner. The table says why an outcome has no ratio.",
    partial(
        basic.forest,
        label="outcome",
        value="hazard_ratio",
        title="Hazard ratio",
        by="model",
        colours={"crude": theme.GREY, "adjusted": theme.colour(0)},
    ),
)
PERIODS = Table(
    Query("effects.periods", by="effect outcome", order="model, first_day"),
    "Ratios of {outcome} by period",
    "Hazards are not proportional (p < 0.01), so one ratio misdescribes follow-up. Later periods hold only survivors.",
    {"model": "Model", "period": "Days", **_EVENTS, **_RATIO, "verdict": "Verdict"},
    derive=_periods,
)
_STRATA = Query("effects.strata", by="effect outcome", order="variable DESC, level")
STRATA = Table(
    _STRATA,
    "Ratios of {outcome} by sex and age",
    "Adjusted within each group. Judge a difference between groups by its own p, not by whose limits exclude 1.",
    {"level": "Group", **_EVENTS, **_RATIO, "heterogeneity_p": "p of a difference:.2g", "verdict": "Verdict"},
    sections="variable",
)
STRATA_FOREST = Chart(_STRATA, "Groups side by side", "Adjusted hazard ratios of {outcome}, with 95% limits.", _strata)
CURVES = Chart(
    Query("effects.curves", by="effect outcome model", order="arm, days"),
    "Time to {outcome}, {model}",
    "The chance of having had the outcome by each time, with 95% limits. Those who die first can no longer have it. "
    "The numbers at risk are not weighted.",
    partial(curves, by="arm", value="incidence", since="follow-up started", colours=two_arms.ARMS),
    uses=lambda rows: {"coarse": not rows.exact},
    protected=COARSE,
)
RISKS = Table(
    Query("effects.risks", by="effect outcome", order="days"),
    "Risk of {outcome}",
    lambda rows: (
        "Adjusted, with death competing and 95% limits."
        + " These are the risks of persons who could be in either arm." * (_summary(rows).method == "overlap")
    ),
    {"days": "By day", "risk_exposed lower_exposed upper_exposed": "Exposed:.1%"}
    | {"risk_comparator lower_comparator upper_comparator": "Comparators:.1%"}
    | {"difference lower upper": "Difference:+.1%"},
    empty="Follow-up does not reach the first of the cohort's report_days in both arms.",
)
RATES = Table(
    Query("effects.rates", by="effect", order="outcome, arm DESC"),
    "Events and time at risk",
    "Not adjusted.",
    {"outcome": "Outcome", "arm": "Arm", "entries": "Entries", "events": "Events"}
    | {"person_years": "Person-years:,.0f", "rate": "Per 100 person-years:.2f"},
    derive=lambda rows: {"rate": 100 * rows.frame["rate"]},
)
BALANCE = Chart(
    Query("effects.balance", by="effect"),
    "Balance",
    f"The {two_arms.MOST_VARIABLES} variables that differ most, before and after weighting or matching. "
    f"Beyond the line at {NOTABLE} a difference is notable. A variable that "
    "is not adjusted for may stay there, as does a score that counts the exposure.",
    lambda rows, label: two_arms.balance(rows.assign(label=label), NOTABLE),
    uses=_labelled,
)
BALANCES = Table(
    Query("effects.balance", by="effect stage", order="abs(standardised_difference) DESC NULLS LAST, variable"),
    "Every variable, {stage} adjustment",
    "Means, or shares of each arm. The largest differences come first.",
    {"label": "Variable", "exposed": "Exposed:", "comparator": "Comparators:"}
    | {"standardised_difference": "Standardised difference:.3f", "adjusted_for": "Adjusted for"},
    derive=_arms,
)
OVERLAP = Chart(
    Query("effects.overlap", by="effect"),
    "Overlap",
    "The chance of being in the exposed arm, given what is adjusted for. Arms can be compared only where they overlap.",
    two_arms.overlap,
    protected="A band that too few persons are in has no bar, and is not in the totals.",
    needs="entries",
)
ATTRITION = replace(attrition("effects.attrition", "effect arm"), title="Who is in the {arm} arm")
TABLE1 = Table(
    Query("effects.table1", by="effect", fixed={"arm": "exposed"}, only=_SHORT, order="position"),
    "Table 1",
    "At entry, before any weighting. A median comes with its quartiles.",
    {"characteristic": "Characteristic", "level": "Level", "value": "Exposed:", "other": "Comparators:"}
    | {"standardised_difference": "Standardised difference:.2f"},
    derive=_table1,
    sections="section",
)
SCAN = Chart(
    Query("effects.scan", by="effect", order="category"),
    "Every diagnosis, by chapter",
    _gauge,
    partial(two_arms.scan, rate=FALSE_DISCOVERY_RATE),
    uses=lambda rows: {"median": float(_summary(rows).scan_median)},
)
AS_OUTCOME = Table(
    Query("effects.scan", by="category", order="effect"),
    "As an outcome of the study's comparisons",
    "First diagnoses of {category} in the exposed against their comparators. q allows for the whole scan.",
    {"effect": "Comparison", **_EVENTS, "hazard_ratio lower upper": "Adjusted hazard ratio:.2f", "q_value": "q:.2g"},
)
CATEGORIES = Table(
    Query("effects.scan", by="effect", order="q_value NULLS LAST, p_value, category"),
    "The scan's categories",
    "First diagnoses among those who had not had them, the clearest first. q asks for a difference from the scan's "
    "median as well as from 1.",
    {"category": "Category", "title": "Title", **_EVENTS, "crude_ratio": "Crude:.2f"}
    | {"hazard_ratio lower upper": "Adjusted:.2f", "q_value": "q:.2g"},
)
