"""[indices.*] and [cohorts.*.indices]: indices of the user's own, and how a cohort is scored."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from comorbase.codes.spec import CodeSpec
from comorbase.sections import Keys, Section, StudyPath


def _lookback(value: Any) -> Any:
    if value == "all" or (type(value) is int and 0 <= value <= 100_000):
        return value
    raise ValueError('write a whole number from 0 to 100000, or "all"')


Lookback = Annotated[int | Literal["all"], BeforeValidator(_lookback)]


class IndexOptions(Section):
    """Which diagnoses count towards a cohort's comorbidity indices, and how they are scored."""

    lookback_years: Lookback = Field(
        5, description='Count diagnoses from the same day this many years before the index day, or "all".'
    )
    lookback_days: Lookback | None = Field(None, description="The look-back in days, in place of lookback_years.")
    index_stay: bool = Field(
        True, description="Count the index stay. If false, it is left out, and the window ends before the index day."
    )
    index_disease: bool = Field(
        True, description="Count the index disease. If false, conditions that hold an entry diagnosis are left out."
    )
    leave_out: CodeSpec | None = Field(None, description="Diagnoses in this code list do not count.")
    also: list[str] = Field([], description='Further built-in indices to score, such as ["hfrs", "dcsi"].')
    published: bool = Field(
        False, description="Take the code lists exactly as published, with no later codes and no rule for short ones."
    )
    weights: dict[str, str] = Field({}, description='The weights of any index, such as { ahrq = "readmission" }.')
    charlson_weights: Literal["charlson", "quan", "count"] = Field(
        "charlson", description="Charlson's weights of 1987, Quan's of 2011, or 1 for each condition."
    )
    elixhauser_weights: Literal["van_walraven", "swiss", "count"] = Field(
        "van_walraven", description="Van Walraven's weights, the Swiss ones, or 1 for each condition."
    )
    hierarchy: bool = Field(True, description="Give no points for a mild condition beside its graver form.")
    age_points: bool = Field(False, description="Add to Charlson's score 1 point at age 50-59, up to 4 from 80.")

    @model_validator(mode="after")
    def _one_lookback(self) -> "IndexOptions":
        if self.lookback_days is not None and "lookback_years" in self.model_fields_set:
            raise ValueError("give lookback_years or lookback_days, not both")
        if isinstance(self.lookback_years, int) and self.lookback_years > 200:
            raise ValueError('lookback_years is at most 200. For no limit, write "all"')
        return self


class CustomIndex(Section):
    """An index of your own. Every cohort is scored on it."""

    file: StudyPath = Field(
        description="A table with the columns condition, code and weight, and optionally system, superseded_by, title; "
        "or AHRQ's workbook."
    )
    title: str | None = Field(None, description="The index's name in Table 1.")


KEYS: Keys = {"indices": (dict[str, CustomIndex], Field({}, description="Comorbidity indices of your own."))}
