"""The keys of [phenotypes] that steer the matched comparison and the pairwise view."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from comorbase.study.base import Section


class ComparisonSettings(Section):
    """The matched comparison of one disease's phenotypes, and the classic view of disease pairs."""

    index_codes: list[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]] | None = Field(
        None,
        description="The diseases whose phenotypes are compared: each a category such as E66, a range such as "
        "I20-I25, or the name of a code list. Default: the commonest categories found in several clusters.",
    )
    default_index_codes: int = Field(
        5, ge=0, le=100, description="How many categories are compared when index_codes is not given."
    )
    match_ratio: int = Field(
        3, ge=1, le=20, description="Persons of the larger phenotype that each person of the smaller one is matched to."
    )
    match_controls: int = Field(
        10, ge=1, le=50, description="Controls without the disease that each person of the smaller phenotype gets."
    )
    match_age_years: int = Field(
        2, ge=0, le=150, description="The greatest difference in age, in years, between a person and their matches."
    )
    match_on: list[Literal["sex", "region"]] = Field(
        ["sex", "region"], description="What the persons of a matched set must share."
    )
    follow_up_end: date | None = Field(
        None,
        description="Deaths and later diagnoses of the matched persons count up to the day before this. "
        "Default: for as long as each person is followed.",
    )
    pair_categories: int = Field(
        1000,
        ge=0,
        le=3000,
        description="The pairwise view takes this many of the commonest categories; 0 turns it off.",
    )
    pair_min_persons: int = Field(
        5, ge=1, description="A pair is listed when at least this many persons have both, or would by chance."
    )
    pair_age_band: int = Field(
        5, ge=1, le=150, description="Width in years of the age bands that the pairs' odds ratios are adjusted for."
    )
