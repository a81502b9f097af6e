"""The study's [burden] section."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from comorbase.codes.spec import CodeSpec, CodeTable, Entries
from comorbase.sections import Keys, Section, StudyPath

EVERY = "*"
_QUAN = {
    "alcohol misuse": "elixhauser.alcohol_abuse",
    "arrhythmia": "elixhauser.cardiac_arrhythmia",
    "cancer": "charlson.malignancy charlson.metastatic_solid_tumour",
    "cerebrovascular disease": "charlson.cerebrovascular_disease",
    "chronic lung disease": "charlson.chronic_pulmonary_disease",
    "dementia": "charlson.dementia",
    "depression": "elixhauser.depression",
    "drug misuse": "elixhauser.drug_abuse",
    "heart failure": "charlson.congestive_heart_failure",
    "HIV": "charlson.aids",
    "hypertension": "elixhauser.hypertension_uncomplicated elixhauser.hypertension_complicated",
    "hypothyroidism": "elixhauser.hypothyroidism",
    "kidney disease": "charlson.renal_disease",
    "liver disease": "charlson.mild_liver_disease charlson.severe_liver_disease",
    "myocardial infarction": "charlson.myocardial_infarction",
    "neurological disorder": "elixhauser.other_neurological_disorder",
    "obesity": "elixhauser.obesity",
    "paralysis": "charlson.hemiplegia_or_paraplegia",
    "peptic ulcer": "charlson.peptic_ulcer_disease",
    "peripheral vascular disease": "charlson.peripheral_vascular_disease",
    "psychosis": "elixhauser.psychoses",
    "rheumatic disease": "elixhauser.rheumatic_disease",
    "valvular disease": "elixhauser.valvular_disease",
}
CONDITIONS: dict[str, CodeSpec] = {name: lists.split() for name, lists in _QUAN.items()}
"""The long-term conditions among the lists of Quan et al., Medical Care 2005;43:1130-9, with grades of one disease
merged. The choice among them is model-labelled."""
# Quan's two grades of diabetes make up these categories, which also hold where codes have three characters.
CONDITIONS["diabetes"] = CodeTable.model_construct(icd9=["250"], icd10=["E10-E14"])


def _word_or_file(*words: str) -> Discriminator:
    def form(value: Any) -> str:
        return "word" if value in words else "file"

    return Discriminator(form)


Standard = Annotated[
    Annotated[Literal["esp2013", "who2000"], Tag("word")] | Annotated[StudyPath, Tag("file")],
    _word_or_file("esp2013", "who2000"),
]
Population = Annotated[
    Annotated[Literal["persons"], Tag("word")] | Annotated[StudyPath, Tag("file")], _word_or_file("persons")
]


class Burden(Section):
    """Incidence, prevalence and multimorbidity, by year, sex and age."""

    diseases: Entries = Field(
        [EVERY], min_length=1, description='Categories, codes, ranges or names of code lists. "*" is every category.'
    )
    standard: Standard = Field(
        "esp2013", description="The standard population: esp2013, who2000, or a file with the columns age and persons."
    )
    population: Population | None = Field(
        None,
        description="A file of population counts, with the columns year, sex, age and persons. Default: the registry's "
        'persons, unless nearly all of them have a stay. "persons" says that they are a population even so.',
    )
    washout_days: int = Field(
        730, ge=0, le=36_525, description="A first diagnosis is new after so many days of coverage, or from birth."
    )
    age_bands: list[Annotated[int, Field(ge=0, le=120)]] = Field(
        list(range(0, 95, 5)), min_length=1, description="The age at which each band begins. Younger ones are left out."
    )
    first_year: int | None = Field(None, ge=1800, le=2400, description="Default: the first with coverage.")
    last_year: int | None = Field(None, ge=1800, le=2400, description="Default: the last with coverage.")
    conditions: dict[str, CodeSpec] | None = Field(
        None,
        max_length=250,
        description="The chronic conditions, each a name with a code list. Default: 24 from Quan's lists.",
    )
    combinations: int = Field(50, ge=0, le=10_000, description="How many twos, and threes, of conditions are listed.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if any(a >= b for a, b in pairwise(self.age_bands)):
            raise ValueError("age_bands must rise, as in [0, 20, 45, 65, 80]")
        if self.first_year and self.last_year and self.first_year > self.last_year:
            raise ValueError("first_year is after last_year")
        return self

    @property
    def chronic(self) -> dict[str, CodeSpec]:
        return CONDITIONS if self.conditions is None else self.conditions

    @property
    def has_counts(self) -> bool:
        return self.population not in (None, "persons")


KEYS: Keys = {"burden": (Burden | None, Field(None, description="The burden of disease in the population."))}
