"""What every section of the study file shares."""

from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


class Section(BaseModel):
    """A table of the study file. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    PERSON_FILES: ClassVar[tuple[str, ...]] = ()
    """The keys that name a file of persons, which a frozen copy leaves out: it may list some who have opted out."""


def _beside_study(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / path.expanduser()


StudyPath = Annotated[Path, AfterValidator(_beside_study)]
"""A path that is written relative to the study file."""

Keys = dict[str, tuple[Any, Any]]
"""The top-level keys that an analysis adds to the study file, each with its type and Field."""
