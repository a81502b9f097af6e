"""The steps that select the study's cohorts, follow them, and summarise what happened."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from comorbase.analyses.cohorts.checks import check_names
from comorbase.analyses.cohorts.names import working
from comorbase.codes.plan import list_files, list_settings
from comorbase.study import Study
from comorbase.study.cohorts import Event
from comorbase.warehouse.steps import Step

_HERE = "comorbase.analyses.cohorts"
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
_FOLLOW_UP = {"outcomes", "follow_up_end", "days_after_last_record"}
_SUMMARY = {"strata", "report_days"}


def event_reads(*events: Event) -> list[str]:
    """The tables that a step reads when it looks for these events."""
    kinds = {kind for event in events for part in (event, *event.records) for kind in part.kinds}
    return sorted({table for kind in kinds for table in _TABLES.get(kind, [])})


def _specs(events: Iterable[Event]) -> list[Any]:
    records = [record for event in events for record in event.records]
    return [spec for record in records for spec in (record.diagnosis, record.procedure, record.drug)]


def event_settings(study: Study, *events: Event) -> Any:
    """The code lists behind these events, for a step's fingerprint."""
    return list_settings(study, None, *_specs(events))


def event_files(study: Study, *events: Event) -> list[Path]:
    return list_files(study, None, *_specs(events))


def plan(study: Study) -> list[Step]:
    cohorts = study.cohorts
    if not cohorts:
        return []
    check_names(study)

    def keys(**which: Any) -> list[Any]:
        return [[name, cohort.model_dump(mode="json", **which)] for name, cohort in cohorts.items()]

    rules = [event for cohort in cohorts.values() for event in (cohort.entry, *cohort.rules.values())]
    outcomes = [outcome for cohort in cohorts.values() for outcome in cohort.outcomes.values()]
    episodes = [working(name, "episodes") for name, cohort in cohorts.items() if cohort.merge_transfers]
    deaths_apart = [study.source.deaths_end is not None, study.source.death_follow_up_days is not None]
    everyone = ["store.source", "store.persons", "store.stays"]
    return [
        Step(
            "cohorts.select",
            run=f"{_HERE}.select:run",
            reads=sorted({*everyone, *event_reads(*rules)}),
            writes=["cohorts.members", "cohorts.index_stays", "cohorts.attrition", "cohorts.covariates", *episodes],
            settings=[keys(exclude={"indices", *_FOLLOW_UP, *_SUMMARY}), event_settings(study, *rules)],
            files=event_files(study, *rules),
            models=["cohort_events", "cohort_rules"],
            portable=True,
        ),
        Step(
            "cohorts.follow",
            run=f"{_HERE}.follow:run",
            reads=sorted({*everyone, "cohorts.members", *episodes, *event_reads(*outcomes)}),
            writes=["cohorts.outcomes"],
            settings=[keys(exclude={"indices", *_SUMMARY}), event_settings(study, *outcomes), deaths_apart],
            files=event_files(study, *outcomes),
            models=["cohort_events", "cohort_rules", "outcomes"],
            portable=True,
        ),
        Step(
            "cohorts.summarise",
            run=f"{_HERE}.summarise:run",
            reads=["cohorts.outcomes", "cohorts.members", "store.persons"],
            writes=["cohorts.rates", "cohorts.survival", "cohorts.incidence", "cohorts.risks"],
            settings=keys(include=_SUMMARY),
            models=["outcomes", "cohort_table1"],
        ),
        Step(
            "cohorts.widen",
            run=f"{_HERE}.widen:run",
            reads=[
                *("core.persons", "core.stays", "cohorts.members", "cohorts.covariates", "cohorts.outcomes"),
                *("indices.settings", "indices.scores", "indices.charlson", "indices.elixhauser"),
            ],
            settings=[[name, list(cohort.covariates), list(cohort.outcomes)] for name, cohort in cohorts.items()],
            models=["cohort_table1"],
        ),
    ]
