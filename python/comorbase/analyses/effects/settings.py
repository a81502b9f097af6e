"""[effects.*]: who is compared with whom, and what is adjusted for."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from comorbase.sections import Keys, Section

POPULATION = "population"
COUNTS = ("earlier_categories", "earlier_stays", "earlier_years")
"""How much is on record at entry. Each is adjusted for as log(1 + the number)."""
DEMOGRAPHICS = ("age", "sex", "year")
HISTORY = ("diagnoses", "drugs")
"""Each earlier category and drug group that is common enough."""


class Effect(Section):
    """A comparison of two groups on the exposed cohort's outcomes."""

    exposed: str = Field(description="The exposed cohort. Its outcomes, covariates and censoring hold for both arms.")
    comparator: str = Field(
        POPULATION, description='Another cohort, or "population" for persons of the same sex and birth year.'
    )
    match_ratio: int | None = Field(
        None,
        ge=1,
        le=50,
        description="Comparators for each exposed entry. Default: 5 from the population, 1 otherwise.",
    )
    method: Literal["overlap", "matching", "regression"] | None = Field(
        None, description='Against a cohort: "overlap" weights (the default), "matching" or "regression".'
    )
    adjust: Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] | None = Field(
        None,
        description="Replaces the default set: covariates, indices, columns of persons, and "
        f"{', '.join((*DEMOGRAPHICS, *COUNTS, *HISTORY))}.",
    )
    first_ever: bool = Field(
        True, description="For each outcome but a stay or readmission, leave out those who had it before."
    )
    scan: bool = Field(False, description="Also take every diagnosis category as an outcome.")
    scan_min_events: int = Field(20, ge=5, description="The scan takes the categories with at least so many events.")
    scan_landmark_days: int = Field(
        0, ge=0, le=100_000, description="Start the scan's follow-up so many days later; earlier diagnoses are prior."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.exposed == self.comparator:
            raise ValueError("exposed and comparator are the same. Name another cohort, or leave comparator out")
        if self.comparator == POPULATION and self.method:
            raise ValueError("method applies only against a cohort. Comparators from the population come matched")
        if self.match_ratio and self.design not in ("sampling", "matching"):
            raise ValueError('against a cohort, match_ratio needs method = "matching"')
        return self

    @property
    def design(self) -> str:
        return "sampling" if self.comparator == POPULATION else self.method or "overlap"

    @property
    def ratio(self) -> int:
        return self.match_ratio or (5 if self.comparator == POPULATION else 1)


KEYS: Keys = {"effects": (dict[str, Effect], Field({}, description="Comparisons of groups, by name."))}
