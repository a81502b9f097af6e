"""The [phenotypes] section of the study file."""

from datetime import date
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from comorbase.sections import Keys, Section

_Limit = Annotated[float, Field(ge=1e-25, le=1e6)]
Range = tuple[_Limit, _Limit]
Periods = Literal["calendar", "first_stay", "order"]
Method = Literal["louvain", "greedy_modularity", "walktrap", "label_propagation"]

PERIOD_KEYS: dict[Periods, tuple[str, ...]] = {
    "calendar": ("washout_start", "feature_start", "target_start", "target_end"),
    "first_stay": ("feature_months", "target_months"),
    "order": ("feature_stays",),
}


class ComparisonSettings(Section):
    """One disease's phenotypes, their matched comparison, and the classic view of disease pairs."""

    index_codes: list[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]] | None = Field(
        None,
        description="The diseases whose phenotypes are compared: each a category such as E66, a range such as "
        "I20-I25, or the name of a code list. Default: the commonest categories that have phenotypes.",
    )
    default_index_codes: int = Field(
        5,
        ge=0,
        le=100,
        description="Without index_codes, the 100 commonest categories are examined until this many have phenotypes.",
    )
    phenotypes_from: Literal["disease", "network"] = Field(
        "disease",
        description="Find phenotypes among the disease's own persons, and test them; or, as the paper does, take the "
        "clusters of the whole network, untested, and compare the two with the most features.",
    )
    companion_ratio: float = Field(
        1.25,
        ge=1,
        le=100,
        description="A companion is clearly more than this many times as common with the disease as without it.",
    )
    later_stay: bool = Field(
        False,
        description="Compare only persons with a stay in the target period, and withhold no ratio, as the paper does. "
        "A group that is seen more often then seems healthier.",
    )
    deaths: Literal["all", "hospital"] = Field(
        "all", description="Which deaths count. The paper has only those in hospital; others then end follow-up."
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
    match_on: list[Literal["sex", "region", "year", "coverage"]] = Field(
        ["sex", "region", "year", "coverage"],
        description="What the persons of a matched set must share. The year is that in which follow-up starts, and "
        "coverage is for how long a person has been covered by then, in bands.",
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


class Phenotypes(ComparisonSettings):
    """Sets of diagnoses that predict later diagnoses, their network, and its clusters."""

    periods: Periods | None = Field(
        None,
        description="How the feature and target periods are set: by calendar dates, from each person's first_stay, "
        "or by the order of stays. Default: the one whose keys are given; else first_stay, or order without dates.",
    )
    washout_start: date | None = Field(
        None, description="Persons with a stay from this day up to feature_start are left out. Default: no washout."
    )
    feature_start: date | None = Field(None, description="First day of the period that gives the features.")
    target_start: date | None = Field(None, description="First day of the target period; the feature period ends here.")
    target_end: date | None = Field(None, description="The day after the target period's last day.")
    feature_months: int = Field(
        36, ge=1, le=1200, description="The feature period ends this many months after a person's first stay."
    )
    target_months: int = Field(36, ge=1, le=1200, description="Length of the target period that follows it.")
    feature_stays: int = Field(
        1, ge=1, le=10_000, description="By order: this many first stays give the features, the later ones the targets."
    )

    max_order: int = Field(4, ge=1, le=4, description="The most items in one feature. Each order up to it is fitted.")
    min_support: int = Field(
        30, ge=1, le=10**9, description="The fewest persons in an itemset, a feature or a phenotype."
    )
    max_targets: int = Field(1000, ge=3, le=10_000, description="This many of the commonest items are predicted.")
    min_target_persons: int | None = Field(
        None,
        ge=1,
        le=10**9,
        description="The fewest persons with a target in every fold. Default: 200, lowered as far as 5 where that "
        "gives fewer than max_targets.",
    )
    folds: int = Field(5, ge=2, le=20, description="Folds of the cross-validation.")
    trials: int = Field(30, ge=1, le=1000, description="Trials of the search for alpha and min_idp, per model order.")
    alpha_range: Range = Field((1e-4, 10.0), description="Least and greatest smoothing tried. Equal values fix it.")
    min_idp_range: Range = Field(
        (1e-5, 0.1), description="Least and greatest threshold on minIDP tried, in bits. Equal values fix it."
    )
    model_order: int | None = Field(
        None, ge=1, le=4, description="Build the network from the model of this order. Default: the best F1."
    )

    synergy_min_persons: int = Field(
        50, ge=1, description="A lift is listed when at least this many persons have both the feature and the target."
    )
    synergy_min_decibans: float = Field(
        8.0, ge=-100, le=100, description="A lift is listed when the feature gives at least this much evidence."
    )

    bins: int = Field(30, ge=2, le=255, description="The similarities of features are cut into this many weights.")
    max_correlation: float = Field(
        0.99, gt=0, lt=1, description="Correlations above this count as this, so that no pair flattens the bins."
    )
    backbone_level: float = Field(0.05, gt=0, lt=1, description="An edge is kept when its p-value is below this.")
    link_weights: Literal["bins", "similarity"] = Field(
        "bins", description="What the kept edges weigh in clustering: their bin, or the similarity, as in the paper."
    )
    clustering: Method = Field("louvain", description="How the network is clustered. All but louvain are cdlib's.")
    resolution: float = Field(1.0, gt=0, le=100, description="Louvain's resolution: higher gives smaller clusters.")
    stability_seeds: int = Field(10, ge=0, le=1000, description="Times that Louvain is repeated with another seed.")
    stability_resamples: int = Field(
        10, ge=0, le=1000, description="Times that the network is rebuilt from a bootstrap sample of the persons."
    )

    max_candidates: int = Field(
        50_000_000, ge=1, description="The refresh stops before counting more combinations than this of one size."
    )
    max_itemsets: int = Field(3_000_000, ge=1, description="The refresh stops if more itemsets than this are frequent.")
    max_features: int = Field(
        40_000, ge=1, description="The refresh stops if a model of the search has more features than this."
    )

    def _given(self, periods: Periods) -> list[str]:
        return [key for key in PERIOD_KEYS[periods] if key in self.model_fields_set]

    @property
    def chosen_periods(self) -> Periods | None:
        """The kind of periods that the study asks for, by name or by its keys."""
        return self.periods or next((periods for periods in PERIOD_KEYS if self._given(periods)), None)

    @model_validator(mode="after")
    def _check_periods(self) -> Self:
        for periods in PERIOD_KEYS:
            if periods != self.chosen_periods and (keys := self._given(periods)):
                raise ValueError(
                    f'{keys[0]} belongs to periods = "{periods}", but the other keys ask for "{self.chosen_periods}". '
                    "Keep the keys of one kind"
                )
        if self.chosen_periods == "calendar":
            dates = [(key, getattr(self, key)) for key in PERIOD_KEYS["calendar"]]
            if missing := [key for key, day in dates[1:] if day is None]:
                raise ValueError(f"calendar periods also need {' and '.join(missing)}")
            for (before, start), (after, end) in pairwise(dates):
                if start is not None and (start > end or (start == end and before != "washout_start")):
                    raise ValueError(f"{after} ({end}) must be later than {before} ({start})")
        return self

    @model_validator(mode="after")
    def _check_search(self) -> Self:
        for key in ("alpha_range", "min_idp_range"):
            least, greatest = getattr(self, key)
            if least > greatest:
                raise ValueError(f"{key} must give the smaller value first")
        if self.model_order is not None and self.model_order > self.max_order:
            raise ValueError(f"model_order ({self.model_order}) cannot be above max_order ({self.max_order})")
        return self


KEYS: Keys = {"phenotypes": (Phenotypes | None, Field(None, description="Disease phenotypes and the disease network."))}
