"""Cohorts and their outcomes."""

from comorbase.disclosure.curves import curve
from comorbase.disclosure.rules import (
    Count,
    Declarations,
    Derived,
    Mean,
    Order,
    Protection,
    Quantile,
    Rate,
    Time,
    person_level,
)

CURVE = "cohort outcome stratum"
STRATA = "cohort outcome variable"

NOTES = (
    "overstates rates and risks",
    "(immortal time)",
    "days, rates and curves are left out",
)

VIEWS: Declarations = {
    **person_level("cohorts", "members index_stays outcomes covariates"),
    "cohorts.attrition": Protection(
        "cohort step rule", Count("persons"), Count("entries", persons="persons"), always=True
    ),
    "cohorts.table1": Protection(
        "cohort section characteristic level definition",
        Order("position", "cohort"),
        Count("persons"),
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
        Rate("rate lower upper", "events", "person_years"),
    ),
    "cohorts.survival": curve(CURVE, "survival", among=STRATA),
    "cohorts.incidence": curve(CURVE, "incidence", among=STRATA),
    "cohorts.risks": curve(CURVE, "incidence", among=STRATA, own_days=True),
}
