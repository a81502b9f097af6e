"""The [export] section."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from comorbase.sections import Section


class OwnView(Section):
    """How an aggregate view of your own is protected. Columns that are not named are left out."""

    keys: list[str] = Field(min_length=1, description="Columns that name the groups. They leave as they are.")
    counts: list[str] = Field(
        min_length=1,
        description="Counts, hidden if small and otherwise rounded. The first is the persons of the row, which is "
        "left out if they are too few.",
    )
    estimates: list[str] = Field(
        [], description="Means, rounded by their standard error and hidden where a count of the row is."
    )

    @model_validator(mode="after")
    def _each_once(self) -> Self:
        columns = [*self.keys, *self.counts, *self.estimates]
        if repeated := [column for column in columns if columns.count(column) > 1]:
            raise ValueError(f'"{repeated[0]}" is named twice. Give each column one rule')
        return self


class Export(Section):
    """Disclosure control for exports and dashboard downloads."""

    min_count: int = Field(8, ge=3, le=1000, description="Counts below this are hidden, zero included.")
    round_to: int = Field(
        5,
        ge=5,
        le=1000,
        description="Other counts are rounded to a multiple of this.",
    )
    title: str = Field("Comorbidity report", min_length=1, description="The heading of report.html.")
    views: dict[Annotated[str, StringConstraints(pattern=r"^\w+\.\w+$")], OwnView] = Field(
        {}, description='Views of your own to export, by "schema.view".'
    )
