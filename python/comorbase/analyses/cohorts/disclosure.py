"""Cohorts and their outcomes."""

from typing import Any

import pandas as pd

from comorbase.analyses.cohorts.names import NOBODY
from comorbase.disclosure.curves import curve
from comorbase.disclosure.rules import (
    Count,
    Declarations,
    Derived,
    Figure,
    Label,
    Mean,
    Order,
    Protection,
    Quantile,
    Time,
    person_level,
)
from comorbase.study.export import Export
from comorbase.udf.survival import poisson_limits

CURVE = "cohort outcome stratum"
STRATA = "cohort outcome variable"

NOTES = (
    "overstates rates and risks",
    "(immortal time)",
    "rates and curves are left out",
    "looks into follow-up",
)


def _rate(rows: pd.DataFrame) -> tuple[Any, ...]:
    """With the limits as wide as repeated entries make them."""
    events, years = rows["events"].astype(float), rows["person_years"].where(rows["person_years"] > 0)
    effect = rows["design_effect"].astype(float).fillna(1)
    scale = (effect / years).where(events.notna())
    return events / years, *(limit * scale for limit in poisson_limits((events / effect).fillna(0)))


def _without_emptiness(rows: pd.DataFrame, settings: Export) -> pd.DataFrame:
    """That nobody is followed must look the same as that few are."""
    return rows.assign(withheld=rows["withheld"].mask(rows["withheld"] == NOBODY))


_RATE = (Figure("design_effect", needs="events"), Derived("rate lower upper", _rate))

VIEWS: Declarations = {
    **person_level("cohorts", "members index_stays outcomes covariates strata"),
    "cohorts.attrition": Protection(
        "cohort step rule", Count("persons"), Count("entries", persons="persons"), always=True
    ),
    "cohorts.table1": Protection(
        "cohort section characteristic level definition",
        Order("position", "cohort"),
        Count("persons", of="whole"),
        Count("entries", persons="persons", of="whole", among="cohort divided_by"),
        Count("cohort_entries", persons="cohort_persons"),
        Derived("percent", lambda rows: (100 * rows["entries"] / rows["cohort_entries"]).where(rows["level"].notna())),
        Mean("mean sd", sd="sd", needs="persons unusual"),
        Quantile("median", sd="sd", needs="persons", unit=1),
        Quantile("q1 q3", sd="sd", needs="persons", unit=1, tail=0.25),
        always="section == 'Size'",
    ),
    "cohorts.rates": Protection(
        CURVE,
        Count("persons"),
        Count("entries", persons="persons", among=STRATA),
        Count("events", persons="event_persons", of="entries", among=STRATA),
        Count("deaths", persons="death_persons", of="entries", among=STRATA),
        Time("person_years", "entries"),
        *_RATE,
    ),
    "cohorts.follow_up": Protection(
        "cohort outcome definition starts ends", Label("followed withheld"), prepare=_without_emptiness
    ),
    "cohorts.table1_strata": Protection(
        "cohort variable stratum section characteristic level",
        Order("position", "cohort"),
        Count("persons", of="whole"),
        Count("stratum_entries", persons="stratum_persons", among="cohort variable position"),
        Count("entries", persons="persons", of="whole", among="cohort stratum divided_by"),
        Derived("percent", lambda rows: (100 * rows["entries"] / rows["stratum_entries"]).where(rows["level"].notna())),
        Mean("mean sd", sd="sd", needs="persons unusual"),
        Quantile("median", sd="sd", needs="persons"),
        Quantile("q1 q3", sd="sd", needs="persons", tail=0.25),
        Mean("standardised_difference", sd=2, needs="entries persons unusual rest"),
    ),
    "cohorts.variants": Protection(
        "family cohort changes outcome starts",
        Count("persons"),
        Count("entries", persons="persons"),
        Count("followed", persons="followed_persons"),
        Count("events", persons="event_persons", of="followed"),
        Time("person_years", "followed"),
        *_RATE,
        Label("withheld", needs=""),
        always=True,
        prepare=_without_emptiness,
    ),
    "cohorts.survival": curve(CURVE, "survival", among=STRATA),
    "cohorts.incidence": curve(CURVE, "incidence", among=STRATA),
    "cohorts.risks": curve(CURVE, "incidence", among=STRATA, own_days=True),
}
