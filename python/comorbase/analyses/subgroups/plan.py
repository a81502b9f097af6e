"""What the subgroups read if they divide a cohort."""

from comorbase.engine.steps import Step
from comorbase.errors import UserError, did_you_mean
from comorbase.study import Study


def with_cohort(study: Study, step: Step) -> Step:
    if (name := study.subgroups.cohort) is None:
        return step
    if name not in study.cohorts:
        advice = did_you_mean(name, study.cohorts) or f" Define it as [cohorts.{name}]."
        raise UserError(f'{study.path.name}: [subgroups] cohort: no cohort is named "{name}".{advice}')
    return step.also(reads=["cohorts.members"])


def with_cohort_rules(study: Study, step: Step) -> Step:
    name = study.subgroups.cohort
    return step.also(keys=[f"study.cohorts.{name}.{key}" for key in ("entry", "hindsight", "days_ahead") if name])
