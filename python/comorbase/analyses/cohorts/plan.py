"""The tables that a study's rules make the steps read and write."""

from collections.abc import Iterable

from comorbase.analyses.cohorts.checks import check_names
from comorbase.analyses.cohorts.names import working
from comorbase.analyses.cohorts.settings import Event
from comorbase.engine.steps import Step
from comorbase.study import Study

SELECTION_KEYS = """entry merge_transfers transfer_gap_days index_start index_end min_age max_age sex
    prior_coverage_days discharged_alive include exclude keep"""
"""What decides who is in a cohort."""
_TABLES = {
    "diagnosis": ["store.codes", "store.diagnoses", "store.source"],
    "procedure": ["store.procedures"],
    "drug": ["store.drugs"],
    "drug_name": ["store.drugs"],
    "lab": ["store.labs"],
    "stay": ["store.stays"],
    "readmission": ["store.stays"],
    "death": ["store.persons"],
}


def event_reads(events: Iterable[Event]) -> list[str]:
    """The tables that a step reads when it looks for these events."""
    kinds = {kind for event in events for part in (event, *event.records) for kind in part.kinds}
    return sorted({table for kind in kinds for table in _TABLES.get(kind, [])})


def _episodes(study: Study) -> list[str]:
    return [working(name, "episodes") for name, cohort in study.cohorts.items() if cohort.merge_transfers]


def with_rules(study: Study, step: Step) -> Step:
    check_names(study)
    rules = (event for cohort in study.cohorts.values() for event in (cohort.entry, *cohort.rules.values()))
    return step.also(reads=event_reads(rules), writes=_episodes(study))


def with_outcomes(study: Study, step: Step) -> Step:
    outcomes = (outcome for cohort in study.cohorts.values() for outcome in cohort.outcomes.values())
    return step.also(reads=[*_episodes(study), *event_reads(outcomes)])
