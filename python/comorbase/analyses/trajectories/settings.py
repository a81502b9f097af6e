"""The study's [trajectories] section."""

from pydantic import Field

from comorbase.codes.spec import CodeSpec
from comorbase.sections import Keys, Section


class Trajectories(Section):
    """Pairs of diagnoses that go together, pairs with a direction, and paths."""

    window_years: float = Field(5, ge=0.01, le=150, description="A step takes at most this long.")
    cohort: str | None = Field(None, description="Follow this cohort, from each person's first entry. Default: all.")
    categories: int = Field(1000, ge=2, le=2000, description="So many of the most recorded categories are paired.")
    exclude: CodeSpec | None = Field(None, description='Categories with these codes are not paired, as in "R00-Z99".')
    washout_days: int = Field(
        730, ge=0, le=36_525, description="A first diagnosis is new after so many days of coverage, or from birth."
    )
    period_years: int = Field(5, ge=1, le=100, description="Ratios are adjusted for calendar periods this long.")
    margin: float = Field(
        1.1, ge=1, le=10, description="A finding's ratio lies beyond this or its inverse. 1 gives the usual tests."
    )
    min_persons: int = Field(10, ge=1, description="A pair or a path is listed from this many persons.")
    max_length: int = Field(5, ge=3, le=5, description="The most categories in a path.")
    max_paths: int = Field(500, ge=1, le=100_000, description="So many of the commonest paths of each length are kept.")

    @property
    def window_days(self) -> int:
        return round(365.25 * self.window_years)


KEYS: Keys = {"trajectories": (Trajectories | None, Field(None, description="Pairs and paths of diagnoses."))}
