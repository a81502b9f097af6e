"""What the risk steps take from the study's cohorts, outcomes and columns."""

from comorbase.analyses.cohorts.plan import SELECTION_KEYS, event_reads
from comorbase.analyses.risk.settings import BUILT_IN_COHORT
from comorbase.engine.steps import Step
from comorbase.errors import UserError, did_you_mean
from comorbase.study import Study


def delay_days(study: Study) -> int | None:
    """How many days past the index date the cohort's rules look; None for the built-in cohort."""
    name = study.risk.cohort
    where = f"{study.path.name}: [risk] cohort"
    if name not in study.cohorts:
        if name == BUILT_IN_COHORT:
            return None
        advice = did_you_mean(name, [*study.cohorts, BUILT_IN_COHORT]) or f" Define it under [cohorts.{name}]."
        raise UserError(f'{where}: no cohort is named "{name}".{advice}')
    cohort = study.cohorts[name]
    rules = [*cohort.include, *cohort.exclude]
    if "last" in (cohort.entry.occurrence, cohort.keep) or any(rule.by_stay and rule.window[1] > 1 for rule in rules):
        raise UserError(
            f'{where}: [cohorts.{name}] chooses its entries by "last" or by later stays, which nobody knows when a '
            'risk is needed. Use a cohort with "first" or "every", and windows in days.'
        )
    return max([0, *(rule.window[1] - 1 for rule in rules)])


def _with_keys(study: Study, step: Step, keys: str) -> Step:
    return step.also(keys=(f"study.cohorts.{study.risk.cohort}.{key}" for key in keys.split()))


def with_cohort(study: Study, step: Step) -> Step:
    if delay_days(study) is None:
        step = step.also(reads=["store.codes", "store.drugs"], keys=["study.codes"])
    return _with_keys(study, step, "entry include exclude keep from_discharge")


def with_outcomes(study: Study, step: Step) -> Step:
    entries = ["cohorts.members", "cohorts.index_stays"] * (study.risk.cohort in study.cohorts)
    step = step.also(reads=[*entries, *event_reads(study.risk.outcomes.values())])
    return _with_keys(study, step, "complete_registers follow_up_end")


def with_columns(study: Study, step: Step) -> Step:
    return step.also(reads=["core.persons"] * bool(study.risk.columns) + ["core.stays"] * bool(study.risk.stay_columns))


def with_definition(study: Study, step: Step) -> Step:
    return _with_keys(study, step, SELECTION_KEYS)
