"""The cohorts that a study's comparisons name, and what these make the steps read."""

from collections.abc import Iterator
from dataclasses import replace

from comorbase.analyses.cohorts.checks import check_names
from comorbase.analyses.cohorts.names import public
from comorbase.analyses.cohorts.plan import event_reads
from comorbase.analyses.cohorts.settings import Cohort
from comorbase.analyses.effects.settings import POPULATION
from comorbase.analyses.indices.plan import with_macros
from comorbase.assets import SQL
from comorbase.engine.steps import Step
from comorbase.errors import UserError, did_you_mean
from comorbase.modeling.catalog import catalog
from comorbase.study import Study

INDEX_STAY = (0, 1)
"""The window of a rule on the index stay alone."""
TABLE1, TO_SCORE = "work.export_cohorts_table1_strata", "work.indices_to_score"
"""The cohorts' views that are also made for the arms."""


def _cohorts(study: Study) -> dict[str, Cohort]:
    named = {name for effect in study.effects.values() for name in (effect.exposed, effect.comparator)}
    return {name: cohort for name, cohort in study.cohorts.items() if name in named}


def _mistakes(study: Study) -> Iterator[str]:
    for name, effect in study.effects.items():
        where, cohort = f"[effects.{name}]", study.cohorts.get(effect.exposed)
        for key, known in {"exposed": [*study.cohorts], "comparator": [*study.cohorts, POPULATION]}.items():
            if (value := getattr(effect, key)) not in known:
                advice = did_you_mean(value, known) or f" Add [cohorts.{value}]."
                yield f'{where} {key} is "{value}", which is no cohort.{advice}'
        other = study.cohorts.get(effect.comparator)
        for key in ("discharged_alive", "dated_by") if cohort and other else ():
            if getattr(cohort, key) != getattr(other, key):
                yield (
                    f"{where}: {effect.exposed} and {effect.comparator} differ in {key}, so what happens in the index "
                    "stay would count in one arm only. Give both the same value."
                )
        if cohort is None or effect.comparator != POPULATION:
            continue
        if POPULATION in study.cohorts:
            yield f'{where} comparator = "population" could also mean [cohorts.population]. Rename that cohort.'
        if cohort.entry.date:
            yield f"{where}: everyone enters {effect.exposed} on one date, so nobody is unexposed. Name a comparator."
        if any(rule.by_stay and rule.window != INDEX_STAY for rule in (*cohort.include, *cohort.exclude)):
            yield (
                f"{where}: a criterion of {effect.exposed} counts stays from the index stay, which comparators from "
                "the population do not have. Use start_day and end_day."
            )


def with_cohort_keys(study: Study, step: Step) -> Step:
    check_names(study)
    if mistakes := [f"{study.path.name}: {mistake}" for mistake in _mistakes(study)]:
        raise UserError("\n".join(mistakes))
    return step.also(keys=[f"study.cohorts.{name}" for name in _cohorts(study)])


def with_events(study: Study, step: Step) -> Step:
    reads = []
    for name, cohort in _cohorts(study).items():
        reads += event_reads([cohort.entry, *cohort.rules.values(), *cohort.outcomes.values(), *cohort.censor])
        reads += [public(name, "treatment")] * bool(cohort.on_treatment)
    return with_cohort_keys(study, step).also(reads=reads)


def upstream(*names: str) -> list[str]:
    """These views and, down to the tables that steps fill, all that they read."""
    return list(dict.fromkeys(one for name in names for one in (name, *upstream(*catalog()[name].reads))))


def with_replayed(study: Study, step: Step) -> Step:
    names = upstream(TABLE1, TO_SCORE)
    files = [SQL / f"{name.replace('.', '/')}.sql" for name in names]
    # The arms stand in for whatever has the cohorts' entries, so a change to another cohort reruns nothing.
    keyed = {name for name in names if any(column.name == "entry_key" for column in catalog()[name].columns)}
    reads = [name for name in names if keyed.isdisjoint(upstream(name))]
    step = with_macros(study, with_events(study, step)).also(reads=[*reads, "store.source", "store.stays"])
    return replace(step, files=[*step.files, *files])
