"""What every section of the study file shares."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


class Section(BaseModel):
    """A table of the study file. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def _beside_study(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / path.expanduser()


StudyPath = Annotated[Path, AfterValidator(_beside_study)]
"""A path that is written relative to the study file."""

Keys = dict[str, tuple[Any, Any]]
"""The top-level keys that an analysis adds to the study file, each with its type and Field."""
