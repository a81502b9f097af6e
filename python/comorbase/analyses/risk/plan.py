"""The steps of the risk analysis. Each is given only the settings that it uses."""

from typing import Any

from comorbase.analyses.cohorts.plan import event_files, event_reads, event_settings
from comorbase.codes.plan import list_files, list_settings
from comorbase.errors import UserError, did_you_mean
from comorbase.study import Study
from comorbase.study.risk import BUILT_IN_COHORT, FAMILIES, Risk
from comorbase.warehouse.steps import Step

DIABETES_LISTS = ("type2_diabetes", "type1_diabetes", "polycystic_ovary_syndrome", "gestational_diabetes")
DIABETES_DRUGS = ("non_insulin_glucose_lowering", "metformin")
FEATURES = ["risk.feature_list", *(f"work.risk_{family}_values" for family in FAMILIES)]
MODELS = ["risk.models", "risk.boosters"]
WINDOW_KEYS = ("observation_months", "buffer_months", "target_months", "target_days", "step_months")


def settings(study: Study) -> Risk:
    assert study.risk is not None
    return study.risk


def delay_days(study: Study) -> int | None:
    """How many days past the index date the cohort's rules look; None for the built-in cohort."""
    name = settings(study).cohort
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


def _step(name: str, module: str, reads: list[str], writes: list[str], uses: Any = None, **more: Any) -> Step:
    run = f"comorbase.analyses.risk.{module}:{name}"
    return Step(f"risk.{name}", run=run, reads=reads, writes=writes, settings=uses, **more)


def _keys(study: Study, *names: str) -> dict[str, Any]:
    return {name: study.seed if name == "seed" else getattr(settings(study), name) for name in names}


def _instance_steps(study: Study) -> list[Step]:
    risk, delay = settings(study), delay_days(study)
    lists = (*DIABETES_LISTS, *DIABETES_DRUGS) if delay is None else ()
    endpoints = list(risk.outcomes.values())
    return [
        _step(
            "define_cohort",
            "design",
            ["store.source", *(["store.codes", "store.drugs"] if lists else [])],
            ["settings.risk_cohort", "work.risk_diabetes_codes", "work.risk_diabetes_drugs"],
            [risk.cohort, delay, list_settings(study, None, *lists)],
            files=list_files(study, None, *lists),
        ),
        _step(
            "define_windows",
            "design",
            ["store.source"],
            ["settings.risk_windows"],
            _keys(study, "origin", "start", "windows", *WINDOW_KEYS),
        ),
        _step(
            "define_split",
            "design",
            ["store.source"],
            ["settings.risk_split"],
            _keys(study, "seed", "origin", "validation_share", "test_share", "test_from"),
        ),
        _step(
            "find_outcomes",
            "outcomes",
            ["work.risk_entries", *event_reads(*endpoints)],
            ["settings.risk_outcomes", "work.risk_outcome_events"],
            [
                {name: endpoint.model_dump(mode="json") for name, endpoint in risk.outcomes.items()},
                event_settings(study, *endpoints),
                risk.population,
            ],
            files=event_files(study, *endpoints),
            models=["cohort_events"],
            portable=True,
        ),
        _step(
            "screen_outcomes",
            "outcomes",
            ["settings.risk_outcomes", "risk.splits", "risk.attrition", "store.source", "store.persons", "store.stays"],
            ["risk.outcomes", "work.risk_targets"],
            _keys(study, "min_events", "origin", *WINDOW_KEYS),
        ),
    ]


def _feature_steps(study: Study) -> list[Step]:
    risk = settings(study)

    def choose(family: str, reads: list[str], writes: list[str], uses: Any = None, **more: Any) -> Step:
        return _step(f"choose_{family}", "choose", reads, [f"work.risk_{family}_list", *writes], uses, **more)

    in_data = {"models": ["risk_features"], "portable": True}
    first = "work.risk_first_windows"
    return [
        choose("demographics", ["settings.risk_cohort"], []),
        choose(
            "conditions",
            ["store.codes"],
            ["work.risk_condition_codes", "settings.risk_history"],
            [risk.history_years, list_settings(study, None, *risk.conditions)],
            files=list_files(study, None, *risk.conditions),
        ),
        choose("drugs", [first, "store.drugs"], ["work.risk_drug_codes"], [risk.drugs, risk.drug_level], **in_data),
        choose("contacts", [first, "store.stays"], [], **in_data),
        choose("labs", [first, "store.labs"], [], risk.labs, **in_data),
        _step(
            "read_columns",
            "columns",
            ["work.risk_entries", *["core.persons"] * bool(risk.columns), *["core.stays"] * bool(risk.stay_columns)],
            ["work.risk_column_inputs"],
            _keys(study, "columns", "stay_columns"),
        ),
        choose("columns", [first, "work.risk_column_inputs"], [], **in_data),
    ]


def _model_steps(study: Study) -> list[Step]:
    labelled = [*FEATURES, "work.risk_labels"]
    return [
        _step(
            "fit",
            "fit",
            [*labelled, "work.risk_targets"],
            [*MODELS, "risk.trials"],
            _keys(study, "seed", "stages", "trials", "restarts", "undersample"),
        ),
        _step("score", "score", [*labelled, *MODELS], ["work.risk_scores", "risk.restarts"]),
        _step(
            "explain",
            "explain",
            [*labelled, *MODELS],
            ["risk.importance", "risk.dependence"],
            _keys(study, "seed", "shap_instances"),
        ),
        _step(
            "evaluate",
            "evaluate",
            ["work.risk_tests", "risk.models"],
            ["risk.metrics"],
            _keys(study, "seed", "resamples"),
        ),
        _step(
            "define_thresholds",
            "fairness",
            ["risk.splits", "work.risk_targets"],
            ["risk.thresholds"],
            _keys(study, "threshold"),
        ),
        _step("define_fairness", "fairness", [], ["settings.risk_fairness"], _keys(study, "epsilon")),
        _step(
            "define_groups",
            "fairness",
            ["work.risk_instances", "work.risk_splits", "work.risk_demographics_values", "core.persons"],
            ["work.risk_groups"],
            _keys(study, "fairness"),
        ),
        _step(
            "resample_groups",
            "evaluate",
            ["work.risk_tests", "work.risk_groups", "risk.thresholds"],
            ["work.risk_limits"],
            _keys(study, "seed", "resamples"),
        ),
        _step(
            "write_cards",
            "cards",
            [
                *["risk.models", "risk.outcomes", "risk.splits", "risk.metrics", "risk.restarts", "risk.importance"],
                *["risk.fairness", "risk.thresholds"],
            ],
            ["risk.model_cards"],
            _keys(study, "test_from", "undersample", "trials"),
        ),
    ]


def plan(study: Study) -> list[Step]:
    return [*_instance_steps(study), *_feature_steps(study), *_model_steps(study)]
