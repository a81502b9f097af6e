"""Record what the models saw of each feature, and hold other data against it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from comorbase.analyses.risk.settings import FAMILIES, Risk
from comorbase.analyses.risk.stored import FEATURES, Feature, feature_list, feature_matrix
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.sqltext import quote
from comorbase.udf.ranges import Extremes, clearly_above
from comorbase.warehouse.queries import Queries

TAIL = 0.01
SHIFT = 0.13
"""A measure has shifted if so much more of it lies outside its usual range than did in training."""
COMMON, FALL = 0.2, 1 / 3
"""Records have vanished if at least the first share of instances had them, and that has fallen to this part of it."""
MARGIN = 0.1
"""A measure may lie outside the range of training by this part of the usual range. So may age, but only above: a
cohort's oldest grow older, while its youngest are often where its rules end."""


class Range(NamedTuple):
    """A row of risk.feature_ranges."""

    present: float
    usual_from: float | None = None
    usual_to: float | None = None
    unusual: float | None = None
    lowest: float | None = None
    highest: float | None = None


def is_measure(feature: Feature) -> bool:
    """Whether it has a unit that could change."""
    return feature.measure == "level" or (feature.family == "columns" and not feature.is_flag)


def has_range(feature: Feature) -> bool:
    return is_measure(feature) or feature.measure in ("age", "female")


def presence(db: Queries, features: Sequence[Feature], of_persons: bool = False) -> dict[str, int]:
    """How many instances, or persons, have a record behind each feature."""
    found: dict[str, int] = {}
    for family in FAMILIES:
        if own := [feature for feature in features if feature.family == family]:
            measures = sorted({feature.measure for feature in own})
            counted = "DISTINCT person_key" if of_persons else "*"
            counts = ", ".join(f"count({counted}) FILTER (v.{quote(measure)} IS NOT NULL)" for measure in measures)
            query = (
                f"SELECT item, {counts} FROM work.risk_{family}_values v JOIN work.risk_instances USING (instance_key)"
            )
            rows = {item: n for item, *n in db.rows(f"{query} GROUP BY item")}
            found |= {f.name: rows[f.item][measures.index(f.measure)] if f.item in rows else 0 for f in own}
    return found


@step(
    "risk.record_ranges",
    reads=[*FEATURES, "work.risk_instances work.risk_targets"],
    writes="risk.feature_ranges",
    keys="min_persons",
)
def record_ranges(ctx: Context[Risk]) -> None:
    if not ctx.rows("FROM work.risk_targets"):
        return
    features = feature_list(ctx)
    keys, persons = ctx.arrays("SELECT instance_key, person_key FROM work.risk_instances ORDER BY 1").values()
    rows = {name: {"feature": name, "present": count / len(keys)} for name, count in presence(ctx, features).items()}
    ranged = list(filter(has_range, features))
    for feature, values in zip(ranged, feature_matrix(ctx, ranged, keys).T, strict=True):
        extremes = Extremes(values[:, None], persons)
        [lowest], [highest] = extremes.exact()
        [low], [high] = extremes.rounded(ctx.settings.min_persons, TAIL)
        outside, known = _outside(values, low, high)
        unusual = math.ceil(100 * outside / max(known, 1)) / 100
        rows[feature.name] |= {
            "lowest": lowest,
            "highest": highest,
            "usual_from": low,
            "usual_to": high,
            "unusual": unusual,
        }
    ctx.write("risk.feature_ranges", list(rows.values()))


def stored_ranges(db: Queries) -> dict[str, Range]:
    return {
        name: Range(*row)
        for name, *row in db.rows(f"SELECT feature, {', '.join(Range._fields)} FROM risk.feature_ranges")
    }


def _outside(values: np.ndarray, low: float, high: float) -> tuple[int, int]:
    return int(((values < np.float32(low)) | (values > np.float32(high))).sum()), int((~np.isnan(values)).sum())


def shifted(feature: Feature, seen: Range, values: np.ndarray, allowed: float = SHIFT) -> str | None:
    """How a measure's values differ from those of training, if by more than persons do."""
    if not is_measure(feature) or seen.usual_from is None or seen.usual_to is None:
        return None
    outside, known = _outside(values, seen.usual_from, seen.usual_to)
    if not clearly_above(outside, known, (seen.unusual or 0) + allowed):
        return None
    return (
        f"{feature.name}: {outside / known:.0%} of the values lie outside {seen.usual_from:g} to {seen.usual_to:g}, "
        f"where nearly all lay in training. Their median is {np.nanmedian(values):.3g}."
    )


def has_fallen(count: int, total: int, present: float) -> bool:
    return present >= COMMON and clearly_above(total - count, total, 1 - FALL * present)


def vanished(
    features: Sequence[Feature], ranges: Mapping[str, Range], counts: Mapping[str, int], total: int
) -> Iterator[str]:
    """The measures that are no longer recorded, and the families whose commonest feature and all the others are not."""
    for feature in filter(is_measure, features):
        if has_fallen(count := counts[feature.name], total, then := ranges[feature.name].present):
            yield f"{feature.name}: {count / total:.0%} have a value, against {then:.0%} in training."
    for family in ("conditions", "drugs", "contacts"):
        names = [feature.name for feature in features if feature.family == family]
        now, then = (
            max((counts[name] for name in names), default=0),
            max((ranges[name].present for name in names), default=0),
        )
        if has_fallen(now, total, then):
            yield f"{family}: at most {now / total:.0%} have any one of them recorded, against {then:.0%} in training."


def strangers(feature: Feature, seen: Range, values: np.ndarray) -> tuple[np.ndarray, str]:
    """Who lies outside the range of training, and the note that says so."""
    if seen.lowest is None or seen.highest is None:
        return np.zeros(len(values), bool), ""
    margin = MARGIN * ((seen.usual_to or 0) - (seen.usual_from or 0))
    outside = (values < seen.lowest - margin * is_measure(feature)) | (values > seen.highest + margin)
    if feature.measure == "female":
        return outside, "the model saw nobody of this sex"
    return outside, f"{feature.name} is outside the range of training ({seen.lowest:.4g} to {seen.highest:.4g})"
