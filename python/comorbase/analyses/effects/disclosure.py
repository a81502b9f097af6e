"""Comparisons of groups. One person may be behind several entries, so each count goes by its persons."""

from typing import cast

import numpy as np
import pandas as pd

from comorbase.analyses.cohorts.disclosure import VIEWS as COHORTS
from comorbase.disclosure.curves import curve
from comorbase.disclosure.rules import (
    Count,
    Declarations,
    Estimate,
    Figure,
    Label,
    Mean,
    Order,
    Protection,
    PValue,
    Rate,
    Ratio,
    Time,
    person_level,
)
from comorbase.study.export import Export

TABLE1 = cast(Protection, COHORTS["cohorts.table1_strata"])
ARMS = ("exposed", "comparator")
ENTRIES = [Count(f"entries_{arm}", persons=f"persons_{arm}") for arm in ARMS]
EVENTS = [Count(f"events_{arm}", persons=f"cases_{arm}") for arm in ARMS]
OF_ENTRIES = [Count(f"events_{arm}", persons=f"cases_{arm}", of=f"entries_{arm}") for arm in ARMS]
RATIO = Ratio("hazard_ratio lower upper")
VERDICT = Label("verdict", needs="")
BEHIND = "persons_exposed persons_comparator lacking"


def _few_events(rows: pd.DataFrame, settings: Export) -> pd.DataFrame:
    """A verdict must not tell no events from a few."""
    cases = rows[[f"cases_{arm}" for arm in ARMS]].astype(float)
    rows = rows.assign(cases=cases.sum(axis=1))
    if "verdict" in rows:
        rows["verdict"] = (
            rows["verdict"].astype(object).mask(cases.min(axis=1) < settings.min_count, "too few events to show")
        )
    return rows


def _precision(rows: pd.DataFrame, settings: Export) -> pd.DataFrame:
    """A share is hidden with the few who have or lack the variable, but is as precise as its whole arm makes it."""
    having = rows[[f"persons_{arm}" for arm in ARMS]].astype(float)
    whole, measure = having.groupby([rows["effect"], rows["stage"]]).transform("max"), rows["kind"] == "measure"
    lacking = (whole - having).min(axis=1).mask(measure, whole.min(axis=1))
    unit = np.sqrt(np.minimum(having.min(axis=1), lacking) / whole.min(axis=1)).mask(measure, 1)
    spread = unit * rows["sd"].where(measure, 0.5)
    return rows.assign(lacking=lacking, unit=unit, spread=spread, holders=having.sum(axis=1))


NOTES = ("has no estimates", "cannot be adjusted for", "do not apply to comparators", "comparators have no index stay")

VIEWS: Declarations = {
    **person_level("effects", "members outcomes"),
    "effects.summary": Protection(
        "effect exposed comparator method",
        *ENTRIES,
        Label("adjusted_for"),
        Figure("overlap"),
        Figure("scan_median scan_crude_median"),
        Label("verdict scan_verdict", needs=""),
        always=True,
    ),
    "effects.attrition": Protection(
        "effect arm step rule", Count("persons"), Count("entries", persons="persons"), always=True
    ),
    "effects.table1": Protection(
        "effect arm section characteristic level",
        Order("position", "effect"),
        *(rule for rule in TABLE1.rules if not isinstance(rule, Order)),
    ),
    "effects.balance": Protection(
        "effect stage variable kind adjusted_for",
        Mean("exposed comparator", sd="spread", needs=BEHIND),
        Mean("standardised_difference", sd="unit", needs=BEHIND),
        listed="holders",
        prepare=_precision,
    ),
    "effects.overlap": Protection("effect arm score", Count("persons"), Count("entries", persons="persons")),
    "effects.rates": Protection(
        "effect outcome arm",
        Count("persons"),
        Count("entries", persons="persons"),
        Count("events", persons="cases", of="entries"),
        Time("person_years", "entries"),
        Rate("rate", "events", "person_years"),
    ),
    "effects.estimates": Protection(
        "effect outcome model",
        *ENTRIES,
        *OF_ENTRIES,
        RATIO,
        PValue("p_value proportional_p"),
        VERDICT,
        always=True,
        prepare=_few_events,
    ),
    "effects.periods": Protection(
        "effect outcome model first_day last_day",
        *EVENTS,
        RATIO,
        PValue("p_value"),
        VERDICT,
        listed="cases",
        prepare=_few_events,
    ),
    "effects.strata": Protection(
        "effect outcome variable level",
        *ENTRIES,
        *OF_ENTRIES,
        RATIO,
        PValue("p_value heterogeneity_p"),
        VERDICT,
        prepare=_few_events,
    ),
    "effects.risks": Protection(
        "effect outcome days",
        *(Count(f"at_risk_{arm}", persons=f"persons_{arm}") for arm in ARMS),
        *EVENTS,
        *(Estimate(f"risk_{arm} lower_{arm} upper_{arm}", events=f"events_{arm}") for arm in ARMS),
        Estimate("difference lower upper"),
    ),
    "effects.curves": curve("effect outcome model arm", "incidence"),
    "effects.scan": Protection(
        "effect category title chapter chapter_title",
        *EVENTS,
        RATIO,
        PValue("p_value q_value proportional_p"),
        Mean("crude_ratio"),
        VERDICT,
        listed="cases",
        prepare=_few_events,
    ),
}
