"""Cohorts and their outcomes."""

from comorbase.disclosure.curves import life_table
from comorbase.disclosure.formulas import poisson, ratio
from comorbase.disclosure.rules import Declarations, Protection, Tally, Total, estimates, person_level

CURVE = "cohort outcome stratum"
_ALL = "{cohort} all"
_STRATA = {
    column: Tally("{cohort} {stratum}" + whom, [Total(_ALL + whom, "outcome variable")])
    for column, whom in {
        "persons": "",
        "entries": "",
        "events": " {outcome}",
        "deaths": " died before {outcome}",
    }.items()
}
_LEVELS = Tally("{cohort} {who}", [Total(_ALL, "divided_by", stated="stated_level")])


def _curves(value: str) -> Protection:
    return life_table(CURVE, value, tallies=_STRATA, among="cohort outcome", listed="persons")


VIEWS: Declarations = {
    **person_level("cohorts", "members index_stays outcomes covariates"),
    "cohorts.attrition": Protection(
        keep="cohort step rule",
        counts="persons entries",
        behind={"entries": "persons"},
        tallies=dict.fromkeys(["persons", "entries"], Tally(_ALL)),
    ),
    "cohorts.table1": Protection(
        keep="cohort position section characteristic level definition",
        counts="cohort_entries entries persons",
        guards="cohort_persons unusual",
        behind={"cohort_entries": "cohort_persons", "entries": "persons", "persons": "entries"},
        parts={"entries": "cohort_entries"},
        listed="cohort_persons",
        tallies={"cohort_entries": Tally(_ALL), "entries": _LEVELS, "persons": _LEVELS},
        estimates=estimates("mean sd", needs="persons unusual")
        | estimates("median", needs="persons", times=2)
        | estimates("q1 q3", needs="persons", times=4),
        derived={"percent": lambda rows: (100 * rows["entries"] / rows["cohort_entries"]).where(rows["level"].notna())},
    ),
    "cohorts.rates": Protection(
        keep=CURVE,
        counts="persons entries events deaths",
        guards="event_persons death_persons",
        behind={"entries": "persons", "events": "event_persons", "deaths": "death_persons"},
        parts={"events": "entries", "deaths": "entries"},
        tallies=_STRATA,
        estimates=estimates("person_years", needs="persons"),
        derived={"rate": ratio("events", "person_years")} | poisson("events", "person_years"),
    ),
    "cohorts.survival": _curves("survival"),
    "cohorts.incidence": _curves("incidence"),
    "cohorts.risks": _curves("incidence"),
}
