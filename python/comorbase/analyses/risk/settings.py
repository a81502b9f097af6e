"""[risk]: for whom which outcomes are predicted, from what, and how the models are judged."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from comorbase.analyses.cohorts.settings import Endpoint
from comorbase.sections import Keys, Section

BUILT_IN_COHORT = "type2_diabetes"
BASELINE = "logistic"
STAGES = {
    "demographics": ("demographics",),
    "comorbidity": ("demographics", "conditions"),
    "administrative": ("demographics", "conditions", "drugs", "contacts", "columns"),
    "clinical": ("demographics", "labs"),
    "full": ("demographics", "conditions", "drugs", "contacts", "columns", "labs"),
}
"""The families of features that each stage may use."""
FAMILIES = STAGES["full"]
WINDOW_KEYS = "origin observation_months buffer_months target_months target_days step_months"
EVERYONE = ""
"""The attribute of fairness, and its only group, that holds every test instance."""
MAX_MONTHS = 600
MAX_ITEMS = 500

Stage = Literal["demographics", "comorbidity", "administrative", "clinical", "full"]
Probability = Annotated[float, Field(gt=0, lt=1)]


def _names(value: Any) -> Any:
    """One name may stand for a list of one, and a repeated name counts once."""
    value = [value] if isinstance(value, str) else value
    texts = isinstance(value, list) and all(isinstance(name, str) for name in value)
    return list(dict.fromkeys(value)) if texts else value


Names = Annotated[list[Annotated[str, Field(min_length=1)]], BeforeValidator(_names), Field(max_length=MAX_ITEMS)]


def _default_outcomes() -> dict[str, Endpoint]:
    return {name: Endpoint.model_validate(name) for name in ("nephropathy", "tissue_infection", "cardiovascular")}


class Risk(Section):
    """Calibrated, explained and audited risk models. An instance is an observation, a buffer and a target window."""

    cohort: str = Field(BUILT_IN_COHORT, description="A name in [cohorts], or the built-in type2_diabetes.")
    outcomes: dict[Annotated[str, Field(min_length=1)], Endpoint] = Field(
        default_factory=_default_outcomes,
        min_length=1,
        description="What is predicted, by name: codes, an event as in a cohort's outcomes, death = true or "
        "readmission = true. Default: nephropathy, tissue_infection and cardiovascular.",
    )
    population: Literal["outcome_free", "all"] = Field(
        "outcome_free",
        description="Whom an outcome's models are for: persons with no record of it before the observation's end, or "
        "everyone, as in the paper. Repeat coding is easy to predict, so the second flatters a model.",
    )

    start: date | None = Field(None, description="First day of the first observation, where anchor is calendar.")
    anchor: Literal["calendar", "first_stay", "index"] | None = Field(
        None,
        description="The first observation starts on start (calendar), starts on the person's first stay (first_stay), "
        "or ends with the index day of each cohort entry (index). Default: calendar if start is given, else index.",
    )
    instances: int | None = Field(
        None, ge=1, le=120, description="Rolling windows for each person or entry. Default: 8, or 1 for anchor index."
    )
    observation_months: int = Field(12, ge=1, le=MAX_MONTHS, description="Length of the observation.")
    buffer_months: int = Field(24, ge=0, le=MAX_MONTHS, description="Gap between observation and target window.")
    target_months: int = Field(3, ge=1, le=MAX_MONTHS, description="Length of the target window.")
    target_days: int | None = Field(
        None, ge=1, le=31 * MAX_MONTHS, description="Length of the target window in days, in place of target_months."
    )
    step_months: int = Field(3, ge=1, le=120, description="How far each window lies after the one before.")

    validation_share: Probability = Field(
        0.2,
        description="Share of persons for the search and the recalibration under the paper's procedure. "
        "Cross-fitting pools them with the training persons.",
    )
    test_share: Probability = Field(0.2, description="Share of persons on whom the models are judged.")
    test_from: date | None = Field(
        None,
        description="Split by time: test instances have an observation end on or after this day, and the target "
        "windows of all others end before it. No person is in two splits.",
    )

    history_years: int = Field(5, ge=1, le=100, description="Look-back for the conditions.")
    conditions: Names = Field(
        ["elixhauser.congestive_heart_failure", "elixhauser.depression", "elixhauser.obesity"],
        description='Code lists or codes that are features beside the Charlson conditions. "elixhauser" means all 31.',
    )
    categories: int = Field(
        MAX_ITEMS,
        ge=0,
        le=MAX_ITEMS,
        description="At most so many diagnosis categories are features: the commonest of those that 1% have.",
    )
    drugs: int | Names = Field(
        30, description="How many of the commonest drug groups are features, or which: ATC prefixes or drug names."
    )
    drug_level: int = Field(4, ge=1, le=5, description="ATC level of the commonest drug groups; 4 is like A10BA.")
    labs: int | Names = Field(20, description="How many of the commonest lab tests are features, or which tests.")
    columns: Names = Field(
        [],
        description="Columns of persons that are features. They have no date, so name only what was known at the time.",
    )
    stay_columns: Names = Field([], description="Columns of stays that are features, from the observation's last stay.")

    stages: Annotated[list[Stage], BeforeValidator(_names)] = Field(
        ["demographics", "comorbidity", "administrative", "clinical", "full"],
        description="The stages to fit. full and the logistic baseline are always fitted.",
    )
    procedure: Literal["cross_fit", "paper"] = Field(
        "cross_fit",
        description="cross_fit: all but the test persons serve both fitting and calibration, and trees are blended "
        "with a regression. paper: trees alone, on undersampled training persons, calibrated on the validation ones.",
    )
    trials: int = Field(30, ge=1, le=1000, description="Settings of XGBoost to try for each outcome and stage.")
    restarts: int = Field(
        5,
        ge=1,
        le=50,
        description="Fits whose log-odds are averaged. Under cross_fit each, of at least 3, leaves out a fold.",
    )
    undersample: float = Field(
        1,
        ge=0.1,
        le=1e6,
        description="Training instances without the outcome for each one with it. cross_fit keeps at least 10,000.",
    )
    min_persons: int = Field(
        10,
        ge=3,
        le=1000,
        description="The fewest persons behind any feature, leaf or bound of a model. save-model needs at least "
        "[export] min_count.",
    )
    min_events: int = Field(
        20, ge=1, description="An outcome is skipped unless each split has this many persons with it, and without."
    )

    resamples: int = Field(1000, ge=20, le=5000, description="Resamples of the test persons behind each 95% limit.")
    shap_instances: int = Field(
        20_000, ge=1, description="SHAP values are computed for at most so many test instances."
    )
    threshold: Probability | dict[str, Probability] | None = Field(
        None,
        description="The risk from which an instance counts as positive: one number, or one for each outcome. "
        "Default: the outcome's event rate in training.",
    )
    fairness: Names = Field(["sex"], description="What to audit by: sex, age, region or any column of persons.")
    epsilon: Probability = Field(0.8, description="Fairness ratios should lie between this and its reciprocal.")

    @field_validator("outcomes", mode="before")
    @classmethod
    def _short_forms(cls, value: Any) -> Any:
        """`death = true`, `died = "death"`, and a code list that names its systems."""

        def spelled_out(name: str, rule: Any) -> Any:
            if rule is True:
                return {name: True}
            if rule in ("death", "readmission"):
                return {rule: True}
            if isinstance(rule, dict) and rule and set(rule) <= {"icd9", "icd10", "file"}:
                return {"diagnosis": rule}
            return rule

        return {name: spelled_out(name, rule) for name, rule in value.items()} if isinstance(value, dict) else value

    @field_validator("drugs", "labs", mode="before")
    @classmethod
    def _count_or_names(cls, value: Any) -> Any:
        if not isinstance(value, str | list) and not (type(value) is int and 0 <= value <= MAX_ITEMS):
            raise ValueError(f"write a number from 0 to {MAX_ITEMS}, or a list of names")
        return value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.origin == "calendar" and self.start is None:
            raise ValueError('anchor = "calendar" needs start, the first day of the first observation')
        if self.origin != "calendar" and self.start is not None:
            raise ValueError(f'start has no meaning with anchor = "{self.anchor}". Remove one of them')
        if self.target_days and "target_months" in self.model_fields_set:
            raise ValueError("give target_months or target_days, not both")
        if self.validation_share + self.test_share >= 1:
            raise ValueError("validation_share and test_share leave no persons for training")
        if isinstance(self.threshold, dict) and (unknown := sorted(set(self.threshold) - set(self.outcomes))):
            raise ValueError(f'threshold names "{unknown[0]}", but the outcomes are: {", ".join(self.outcomes)}')
        return self

    @property
    def origin(self) -> str:
        """The anchor, with its default filled in."""
        return self.anchor or ("calendar" if self.start else "index")

    @property
    def windows(self) -> int:
        """The number of rolling windows, with its default filled in."""
        return self.instances or (1 if self.origin == "index" else 8)


KEYS: Keys = {"risk": (Risk | None, Field(None, description="Complication risk."))}
