"""Lift: the evidence that a set of diagnoses gives for a target, less that of its parts (section 5.5 of the paper).

A feature's evidence is taken among all who hold its items. Among those to whom it is assigned, as published, it is
biased: cases have more codes, so they lose more of their items to features that come earlier.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from comorbase.analyses.phenotypes import persons
from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.udf import mnb
from comorbase.udf.crossing import crossed


def split(feature: str, places: Mapping[str, int], usable: Collection[str]) -> list[str]:
    """The parts that a person with just this feature's items would get if the model lacked it.

    places gives the model's order of assignment. A part that is not usable, since the model of its own order lacks
    it, is split in the same way.
    """
    items = feature.split()
    subsets = (" ".join(subset) for size in range(2, len(items)) for subset in combinations(items, size))
    left, parts = set(items), []
    for subset in sorted(filter(places.__contains__, subsets), key=places.__getitem__):
        if left.issuperset(subset.split()):
            left.difference_update(subset.split())
            parts += [subset] if subset in usable else split(subset, places, usable)
    return parts + sorted(left)


class Evidence:
    """The counts behind the evidence of features, each from the model of its own order."""

    def __init__(self, targets: sparse.csr_array) -> None:
        self.targets, self.cases = targets, targets.sum(axis=0, dtype=np.int64)
        self.counts: dict[str, tuple[NDArray[np.int32], int]] = {}
        """For each feature, its persons with each target, and all its persons."""

    def add(self, features: Sequence[str], matrix: sparse.csc_array) -> None:
        counts = zip(crossed(matrix, self.targets).astype(np.int32), np.diff(matrix.indptr), strict=True)
        self.counts.update(zip(features, counts, strict=True))

    def decibans(self, feature: str, targets: NDArray[np.int64]) -> mnb.Floats:
        both, total = self.counts[feature]
        return mnb.evidence(both[targets], total, self.cases[targets], self.targets.shape[0])

    def lift(self, feature: str, parts: Sequence[str], targets: NDArray[np.int64]) -> mnb.Floats:
        return self.decibans(feature, targets) - sum(self.decibans(part, targets) for part in parts)


@step(
    "phenotypes.lift",
    reads=[persons.READS, "work.phenotype_model_features"],
    writes="work.phenotype_lifts",
    keys="synergy_min_persons synergy_min_decibans",
)
def find_lifts(ctx: Context[Phenotypes]) -> None:
    section, cohort = ctx.settings, persons.Persons(ctx)
    models = ctx.rows(
        "SELECT model_order, list(feature ORDER BY feature_key) FROM work.phenotype_model_features "
        "GROUP BY 1 ORDER BY 1"
    )
    held, assigned = Evidence(cohort.targets), Evidence(cohort.targets)
    same_category = {item: cohort.target_categories == category for item, category in cohort.item_categories.items()}
    # Larger sets are assigned first, so those of a model's own order lead its list and depend on no others.
    leading = [feature for order, features in models for feature in features if feature.count(" ") == order - 1]
    if not leading:
        return
    candidates, sizes = cohort.candidates(leading), np.char.count(leading, " ") + 1
    found = []
    for order, features in models:
        own = [leading[place] for place in np.flatnonzero(sizes == order)]
        held.add(own, candidates.holders(np.flatnonzero(sizes == order)))
        assigned.add(own, candidates.assign(1, sizes == order).features)
        places = {feature: place for place, feature in enumerate(features)}
        for feature in own if order > 1 else ():
            both, support = held.counts[feature]
            trivial = np.any([same_category[item] for item in feature.split()], axis=0)
            targets = np.flatnonzero((both >= section.synergy_min_persons) & ~trivial)
            targets = targets[held.decibans(feature, targets) >= section.synergy_min_decibans]
            if len(targets):
                parts = split(feature, places, held.counts)
                same = {"feature": feature, "size": order, "parts": " + ".join(parts), "support": support}
                found.append(
                    {name: np.full(len(targets), value) for name, value in same.items()}
                    | {
                        "target_key": targets,
                        "persons": both[targets],
                        "decibans": held.decibans(feature, targets),
                        "lift": held.lift(feature, parts, targets),
                        "assigned_lift": assigned.lift(feature, parts, targets),
                    }
                )
    if found:
        ctx.write("work.phenotype_lifts", {name: np.concatenate([rows[name] for rows in found]) for name in found[0]})
