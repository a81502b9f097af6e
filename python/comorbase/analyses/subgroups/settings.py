"""[subgroups]: which kinds of patient hide behind one diagnosis."""

import re
from collections import Counter
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from comorbase.analyses.cohorts.settings import CompleteRegisters
from comorbase.codes.spec import CodeSpec
from comorbase.sections import Keys, Section

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
PUBLISHED = {
    "cluster_unsupported": True,
    "stop_early": False,
    "min_stability": 0.0,
    "trainings": 1,
    "min_cluster_share": 0.01,
    "min_samples": 5,
    "keep_outliers": True,
    "profile_commonest": 100,
    "adjust_labs": False,
    "follow_to": "last_encounter",
    "follow_from_index": True,
}


class Clustering(Section):
    """The keys that decide the clusters, given the profiles."""

    methods: list[Literal["vae", "lca"]] = Field(
        ["vae", "lca"],
        min_length=1,
        description="vae is the published autoencoder with HDBSCAN; lca is latent class analysis.",
    )
    min_persons: int = Field(200, ge=40, description="An index disease with fewer persons is skipped.")
    cluster_unsupported: bool = Field(
        False, description="Also cluster a disease whose structure is not supported. Those clusters are no findings."
    )
    resamples: int = Field(100, ge=2, le=10_000, description="The most subsamples that are clustered anew.")
    stop_early: bool = Field(True, description="Draw no more subsamples once it is clear which clusters are stable.")
    min_stability: float = Field(
        0.6, ge=0, le=1, description="A cluster with a lower consensus or Jaccard index becomes outliers."
    )
    resample_share: float = Field(0.5, ge=0.25, le=0.95, description="Share of the persons in each subsample.")
    permutations: int = Field(5000, ge=19, le=100_000, description="Permutations in the test of a consensus index.")
    consensus_alpha: float = Field(
        0.001, gt=0, lt=1, description="A cluster whose consensus has this p-value or more becomes outliers."
    )
    hidden_units: int = Field(40, ge=2, le=1024, description="Width of the autoencoder's hidden layers.")
    latent_dimensions: int = Field(2, ge=2, le=16, description="Dimensions in which HDBSCAN looks for clusters.")
    training_steps: int | None = Field(
        None,
        ge=100,
        le=10_000_000,
        description="Adam steps of each autoencoder. Default: one per two persons, from 2,000 to 4,000.",
    )
    trainings: int = Field(
        5, ge=1, le=100, description="Autoencoders trained on everyone. The one with the most typical clusters is kept."
    )
    batch_size: int = Field(128, ge=8, le=4096, description="Persons in each Adam step.")
    learning_rate: float = Field(0.015, gt=0, le=0.1, description="Adam's highest rate, after a warm-up.")
    min_cluster_share: float = Field(
        0.05, gt=0, le=0.5, description="HDBSCAN's least cluster size, as a share of the persons."
    )
    min_samples: int | None = Field(
        None, ge=1, le=1000, description="HDBSCAN's neighbours for a point's density. Default: 1% of the persons."
    )
    keep_outliers: bool = Field(False, description="Leave HDBSCAN's outliers out, and not in the nearest cluster.")
    max_classes: int = Field(30, ge=2, le=100, description="The most latent classes that are tried.")
    starts: int = Field(8, ge=1, le=1000, description="Random starts of EM for each number of classes.")
    shuffles: int = Field(10, ge=3, le=1000, description="The most shuffles that subgroups.structure compares with.")

    @model_validator(mode="after")
    def _test_can_pass(self) -> Self:
        if 1 / (self.permutations + 1) >= self.consensus_alpha:
            raise ValueError(
                f"{self.permutations} permutations cannot give a p-value under consensus_alpha = "
                f"{self.consensus_alpha}. Set permutations to {int(1 / self.consensus_alpha) + 1} or more"
            )
        return self


class Subgroups(Clustering):
    """Patient subgroups within each index disease (Koskinen et al. 2022)."""

    published: bool = Field(
        False, description="Take the paper's choices as the defaults of the other keys, where comorbase's differ."
    )
    index_codes: list[Name] | None = Field(
        None,
        min_length=1,
        description="The index diseases: codes, ranges or names of code lists. Default: the commonest categories.",
    )
    commonest: int = Field(100, ge=1, le=2000, description="How many index diseases to take if none are named.")
    cohort: str | None = Field(None, description="A cohort to divide, from each person's first entry.")
    index_start: date | None = Field(None, description="First day on which a first-ever index code may lie.")
    index_end: date | None = Field(None, description="The day after the last on which it may lie.")
    washout_months: int = Field(
        24, ge=0, le=1200, description="Coverage that a person needs before the index date, unless covered from birth."
    )
    window_months: int = Field(
        48, ge=1, le=1200, description="Diagnoses count for this long from the index date. The landmark is its end."
    )
    complete_registers: CompleteRegisters = Field([])
    all_chapters: bool = Field(
        False, description="Also use chapters O to Z (pregnancy, symptoms, injuries, contacts), or ICD-9's."
    )
    exclude_codes: CodeSpec | None = Field(None, description="Further codes to leave out of the profiles.")
    split_codes: list[Name] = Field(
        [], description='Codes that count apart from the rest of their category, such as ["J45.0", "J45.1"].'
    )
    min_prevalence: float = Field(
        0.01, ge=0.001, le=0.5, description="A diagnosis is left out if a smaller share of the persons has it."
    )
    profile_commonest: int | None = Field(
        None, ge=3, description="Make profiles of only this many of the registry's commonest categories. Default: all."
    )
    site: Name | None = Field(
        None,
        description="A column of the stays or persons, such as the hospital, whose coding habits are no subgroups. "
        "Default: a column that is called hospital, site or the like, or else the region.",
    )
    follow_to: Literal["coverage", "last_encounter"] = Field(
        "coverage", description="Where the follow-up of the living ends: with their coverage, or at their last stay."
    )
    follow_from_index: bool = Field(
        False, description="Also give survival from the index date, which rewards living long enough to be diagnosed."
    )
    adjust_labs: bool = Field(True, description="Compare lab values among persons of the same age and sex.")
    fdr: float = Field(0.001, gt=0, lt=1, description="False discovery rate for odds ratios, and for lab tests.")
    age_band_years: int = Field(10, ge=1, le=50, description="Width of the age bands.")
    lab_tests: int = Field(100, ge=0, description="How many of each disease's commonest lab tests to compare.")
    lab_window_months: int = Field(6, ge=0, le=1200, description="How far from the index date a lab value may lie.")
    lab_min_persons: int = Field(
        20, ge=9, description="Persons with a value that a cluster and the rest each need for a comparison."
    )

    @model_validator(mode="before")
    @classmethod
    def _as_published(cls, keys: Any) -> Any:
        return PUBLISHED | keys if isinstance(keys, dict) and keys.get("published") is True else keys

    @field_validator("index_codes")
    @classmethod
    def _each_once(cls, codes: list[str] | None) -> list[str] | None:
        for name, count in Counter(map(index_name, codes or [])).items():
            if count > 1:
                raise ValueError(f"{name} is given twice. Give each index disease once")
        return codes

    @model_validator(mode="after")
    def _period_has_days(self) -> Self:
        if self.index_start and self.index_end and self.index_end <= self.index_start:
            raise ValueError("index_end must be after index_start: it is the day after the period's last")
        if self.cohort is not None and self.cohort in (self.index_codes or []):
            raise ValueError(f'"{self.cohort}" is both the cohort and an index code. Keep one of the two')
        return self


def index_name(entry: str) -> str:
    """What the column index_code holds for an entry: a code in upper case with no dot, or a list's name as given."""
    return entry.upper().replace(".", "") if re.fullmatch(r"[A-Za-z]{0,2}\d{2}[\d.]*[A-Z]?", entry) else entry


KEYS: Keys = {"subgroups": (Subgroups | None, Field(None, description="Patient subgroups."))}
