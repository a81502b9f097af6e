"""What is said in place of an estimate. No verdict holds a number from the data, so each may be exported."""

from comorbase.udf import cox

ESTIMATED = cox.ESTIMATED
NOT_PROPORTIONAL = "estimated, but hazards are not proportional: this ratio is an average over follow-up"
TOO_FEW_EXPOSED = "too few exposed: an arm needs 10 entries"
TOO_FEW_COMPARATORS = "too few comparators: an arm needs 10 entries"
TOO_FEW_DRAWN = "too few comparators: most exposed entries find nobody who is eligible. Loosen the cohort's criteria"
TOO_FEW_MATCHES = (
    'too few comparators: under 10 exposed entries find their matches. Lower match_ratio, or use "overlap"'
)
NO_OVERLAP = (
    "no overlap: what is adjusted for all but decides the arm. Narrow the cohorts to persons who could be in either, "
    "or leave out of adjust what only restates the exposure"
)
UNBALANCED = "unbalanced: the arms still differ after adjustment. Narrow the cohorts, or try another method"
NO_DATES = "no dates: a comparison follows persons over time"
NO_CALENDAR = "no shared calendar: comparators are drawn on the exposed person's day. Name a cohort as comparator"
HINDSIGHT = (
    "chosen with hindsight: a cohort takes last entries, or counts later stays. Choose by what is known at entry"
)
AT_DISCHARGE = (
    "decided by discharge codes: the ratio depends on diagnoses of the index stay, which may be why the exposure began "
    "or what it caused. Give present_on_admission, or make covariates of those that came first and name them in adjust"
)
NOBODY_AT_RISK = "nobody at risk: an arm has no entry that is followed and free of the outcome"
NO_EVENTS = "no events"
NO_EXPOSED_EVENTS = "no events among the exposed"
NO_COMPARATOR_EVENTS = "no events among the comparators"
NO_CATEGORY = "no events: no category has scan_min_events first diagnoses"
OF_FIT = {
    cox.ESTIMATED: ESTIMATED,
    cox.NO_EVENTS: NO_EVENTS,
    cox.REDUNDANT: "no events while both arms are followed",
    cox.SEPARATED: "too few events: the ratio is zero or infinite",
    cox.NOT_CONVERGED: "the model did not converge: adjust for less",
}


def sentence(verdict: str) -> str:
    return f"{verdict[0].upper()}{verdict[1:].rstrip('.')}."
