"""What the trajectories read if they follow a cohort."""

from comorbase.engine.steps import Step
from comorbase.errors import UserError, did_you_mean
from comorbase.study import Study


def with_cohort(study: Study, step: Step) -> Step:
    name = study.trajectories.cohort
    if name is not None and name not in study.cohorts:
        advice = did_you_mean(name, study.cohorts) or f" Define it as [cohorts.{name}], or leave the key out for all."
        raise UserError(f'{study.path.name}: [trajectories] cohort: no cohort is named "{name}".{advice}')
    return step if name is None else step.also(reads=["cohorts.members"], keys=[f"study.cohorts.{name}"])
