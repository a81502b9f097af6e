"""The tables that a study's rules make the steps read and write."""

from collections.abc import Iterable

from comorbase.analyses.cohorts.checks import check_names
from comorbase.analyses.cohorts.names import public, working
from comorbase.analyses.cohorts.settings import Event
from comorbase.engine.steps import Step
from comorbase.study import Study

SELECTION_KEYS = """entry dated_by index_stay on_treatment merge_transfers transfer_gap_days index_start
    index_end min_age max_age sex prior_coverage_days discharged_alive include exclude keep"""
"""What decides who is in a cohort."""
_TABLES = {
    "diagnosis": ["store.codes", "store.diagnoses", "store.source"],
    "procedure": ["store.procedures", "store.stays"],
    "drug": ["store.drugs"],
    "drug_name": ["store.drugs"],
    "lab": ["store.labs"],
    "stay": ["store.stays"],
    "readmission": ["store.stays"],
    "death": ["store.persons"],
}


def event_reads(events: Iterable[Event]) -> list[str]:
    """The tables that a step reads when it looks for these events."""
    parts = [part for event in events for part in (event, *event.records)]
    tables = {table for part in parts for kind in part.kinds for table in _TABLES.get(kind, [])}
    wide = {_TABLES[part.kinds[0]][0].replace("store.", "core.") for part in parts if part.where}
    return sorted(tables | wide)


def _episodes(study: Study) -> list[str]:
    """The episodes of stays and of drugs, which one step defines and the next reads."""
    cohorts = study.cohorts.items()
    merged = [working(name, "episodes") for name, cohort in cohorts if cohort.merge_transfers]
    return merged + [public(name, "treatment") for name, cohort in cohorts if cohort.on_treatment]


def with_rules(study: Study, step: Step) -> Step:
    check_names(study)
    rules = (event for cohort in study.cohorts.values() for event in (cohort.entry, *cohort.rules.values()))
    return step.also(reads=event_reads(rules), writes=_episodes(study))


def with_outcomes(study: Study, step: Step) -> Step:
    ends = (event for cohort in study.cohorts.values() for event in (*cohort.outcomes.values(), *cohort.censor))
    return step.also(reads=[*_episodes(study), *event_reads(ends)])
