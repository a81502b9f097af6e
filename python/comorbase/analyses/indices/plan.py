"""The steps that fill the tables behind the indices' views."""

from comorbase.assets import SQL
from comorbase.codes.plan import BUILTIN_FILES, list_files, list_settings
from comorbase.study import Study
from comorbase.study.codes import CodeSpec
from comorbase.study.cohorts import Cohort
from comorbase.warehouse.steps import Step


def index_diseases(cohort: Cohort) -> list[CodeSpec]:
    """The entry diagnoses whose conditions the cohort leaves out."""
    records = [] if cohort.indices.index_disease else cohort.entry.records
    return [record.diagnosis for record in records if record.diagnosis is not None]


def plan(study: Study) -> list[Step]:
    own = {name: [index.file, index.title] for name, index in study.indices.items()}
    files = [*BUILTIN_FILES, *(index.file for index in study.indices.values())]
    cohorts = {
        name: [
            cohort.indices.model_dump(mode="json", exclude={"leave_out"}),
            list_settings(study, cohort.indices.leave_out, *index_diseases(cohort)),
        ]
        for name, cohort in study.cohorts.items()
    }
    lists = [spec for cohort in study.cohorts.values() for spec in (cohort.indices.leave_out, *index_diseases(cohort))]
    return [
        Step(
            "indices.define",
            run="comorbase.analyses.indices.steps:define",
            reads=["store.codes"],
            writes=[
                "indices.definitions",
                "indices.weights",
                "indices.code_ranges",
                "work.indices_bits",
                "work.indices_matches",
            ],
            settings=own,
            files=[*files, SQL / "macros" / "indices.code_conditions.sql"],
        ),
        Step(
            "indices.configure",
            run="comorbase.analyses.indices.steps:configure",
            reads=["store.codes", "store.source", "work.indices_matches"],
            writes=["settings.index_windows", "indices.settings", "work.indices_counted"],
            settings=[own, cohorts],
            files=list(dict.fromkeys([*files, *list_files(study, None, *lists)])),
        ),
    ]
