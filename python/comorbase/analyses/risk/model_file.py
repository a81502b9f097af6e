"""The file of a saved risk model: JSON that holds numbers and names, and is never run."""

import hashlib
import json
import os
import tempfile
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from typing_extensions import TypeAliasType

from comorbase.analyses.risk.drift import Range
from comorbase.analyses.risk.settings import BASELINE, Probability, Stage
from comorbase.analyses.risk.stored import Feature
from comorbase.errors import UserError
from comorbase.models.risk.features import MEASURES
from comorbase.udf.calibration import Calibration
from comorbase.udf.forest import Forest
from comorbase.udf.logistic import TERM, Logistic

FORMAT, VERSION = "comorbase risk model", 1
MOST_BYTES = 200_000_000
Number = Annotated[float, Field(ge=-1e38, le=1e38)]
Share = Annotated[float, Field(ge=0, le=1)]
Tree = TypeAliasType("Tree", "Number | tuple[int, Number, bool, Tree, Tree]")


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class SavedFeature(Part):
    """A row of risk.feature_list, with what may leave of its row in risk.feature_ranges."""

    feature: str
    family: str
    item: int = Field(ge=0, le=10_000)
    name: str | None
    detail: str | None
    measure: str
    absent: Number | None
    present: Share
    usual_from: Number | None
    usual_to: Number | None
    unusual: Share | None

    @model_validator(mode="after")
    def _known(self) -> Self:
        if self.measure not in MEASURES.get(self.family, {}):
            raise ValueError(f'no feature has the family "{self.family}" and the measure "{self.measure}"')
        if self.name is None and self.family not in ("demographics", "contacts"):
            raise ValueError("the feature has no name")
        return self

    @property
    def listed(self) -> Feature:
        return Feature(self.feature, self.family, self.item, self.measure, self.absent)

    @property
    def range(self) -> Range:
        return Range(self.present, self.usual_from, self.usual_to, self.unusual)


class Term(Part):
    """weight * (the value, clipped to lowest and highest, - mean), or missing_weight if there is none."""

    feature: int = Field(ge=0)
    lowest: Number
    highest: Number
    mean: Number
    weight: Number
    missing_weight: Number


class SavedModel(Part):
    """Its risk is the inverse logit of intercept + slope * (linear_weight * its terms + tree_weight * its trees)."""

    outcome: str
    model: Stage | Literal["logistic"]
    intercept: Number
    slope: Number
    linear_weight: Share
    tree_weight: Share
    terms: list[Term]
    trees: list[Tree]

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        """From rows that have the file's features in order."""
        scores = self.tree_weight * Forest(self.trees, matrix.shape[1]).sum(matrix)
        if self.terms:
            linear = Logistic({name: [getattr(term, name) for term in self.terms] for name in TERM})
            scores += self.linear_weight * linear.scores(matrix[:, [term.feature for term in self.terms]])[0]
        return scores

    def risk(self, matrix: np.ndarray) -> np.ndarray:
        return Calibration(self.intercept, self.slope).risk(self.scores(matrix))


class ModelFile(Part):
    written_by: str
    risk: dict[str, Any]
    """The keys of [risk] that define the instances and the outcomes."""
    cohort: dict[str, Any] | None
    """The cohort's rules; None for the built-in cohort, and for one that was entered from a table."""
    built_in: bool
    codes: dict[str, Any]
    thresholds: dict[str, Probability]
    development: list[dict[str, str]]
    """Rows of risk.metrics, as an export has them."""
    recalibrated: bool = False
    features: list[SavedFeature] = Field(min_length=1)
    models: list[SavedModel] = Field(min_length=1)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        names = [(model.outcome, model.model) for model in self.models]
        places = {(feature.family, feature.item, feature.measure) for feature in self.features}
        if len(set(names)) < len(names) or min(len(places), len({f.feature for f in self.features})) < len(
            self.features
        ):
            raise ValueError("a model or a feature is there twice")
        outcomes = self.risk.get("outcomes")
        if not isinstance(outcomes, dict) or not {o for o, _ in names} == {o for o, m in names if m == BASELINE} == set(
            outcomes
        ) == set(self.thresholds):
            raise ValueError("each outcome needs its definition, its baseline and its threshold")
        for model in self.models:
            Forest(model.trees, len(self.features))
            if any(term.feature >= len(self.features) for term in model.terms):
                raise ValueError("a term names a feature that is not listed")
        return self


def _checksum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def check_target(path: Path) -> None:
    """A model replaces only another model, so that a slip of the hand cannot cost a study file or a warehouse."""
    if not path.absolute().parent.is_dir():
        raise UserError(f"{path}: the folder {path.parent} does not exist. Create it, or choose another.")
    if path.exists():
        with path.open("rb") as file:
            if (start := file.read(100)) and FORMAT.encode() not in start:
                raise UserError(f"{path} exists and is not a saved model, so it is left as it is. Choose another name.")


def write(saved: ModelFile, path: Path) -> None:
    """One line for each feature, term and tree, so that an output checker can read it."""
    check_target(path)
    content = saved.model_dump(mode="json")

    def laid_out(value: Any, depth: int) -> str:
        pad = "\n" + " " * (depth + 1)
        if isinstance(value, dict) and value.keys() & {"format", "models", "terms"} and depth < 4:
            return "{" + ",".join(f"{pad}{json.dumps(k)}: {laid_out(v, depth + 1)}" for k, v in value.items()) + "}"
        if isinstance(value, list) and depth < 5:
            return "[" + ",".join(pad + laid_out(inner, depth + 1) for inner in value) + "]"
        return json.dumps(value, ensure_ascii=False)

    whole = {"format": FORMAT, "version": VERSION, "sha256": _checksum(content), "content": content}
    with tempfile.TemporaryDirectory(prefix=".comorbase-", dir=path.absolute().parent) as folder:
        Path(folder, "model").write_text(laid_out(whole, 0) + "\n", encoding="utf-8")
        os.replace(Path(folder, "model"), path)


def damaged(path: Path, how: str) -> UserError:
    return UserError(
        f"{path} is damaged, or is not a saved risk model: {how}. Write it again with `comorbase save-model`."
    )


def read(path: Path) -> ModelFile:
    if not path.is_file():
        raise UserError(f"{path}: no such file. Give a file that `comorbase save-model` wrote.")
    if path.stat().st_size > MOST_BYTES:
        raise damaged(path, f"it has over {MOST_BYTES // 10**6} MB")
    try:
        whole = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        raise damaged(path, "it is not complete JSON") from None
    if not isinstance(whole, dict) or whole.get("format") != FORMAT:
        raise damaged(path, f'its format is not "{FORMAT}"')
    if whole.get("version") != VERSION:
        raise UserError(
            f"{path} has version {whole.get('version')!r} of the format, and this comorbase reads {VERSION}. "
            "Upgrade comorbase."
        )
    if whole.get("sha256") != _checksum(whole.get("content")):
        raise damaged(path, "its content does not match its checksum")
    try:
        return ModelFile.model_validate(whole.get("content"))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][:4])) or "content"
        raise damaged(path, f"{place}: {first['msg'].removeprefix('Value error, ')}") from None
