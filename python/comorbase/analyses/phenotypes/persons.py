"""The cohort's items and targets as sparse matrices, with one row per person in the order of person_id."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from comorbase.engine.context import Context
from comorbase.udf.assignment import Candidates

READS = "phenotypes.cohort work.phenotype_holdings work.phenotype_ranks phenotypes.targets"
"""What a step that calls `load` reads."""


@dataclass(frozen=True)
class Persons:
    keys: NDArray[np.int32]
    folds: NDArray[np.int32]
    columns: dict[str, int]
    """Each frequent item's column in held, the rarest first."""
    held: sparse.csr_array
    """Persons by frequent items, in the feature period."""
    targets: sparse.csr_array
    """Persons by targets, up to the end of the target period."""
    known: sparse.csr_array
    """Persons by targets: whether they had the target's category, in either role, in the feature period."""
    item_categories: dict[str, str]
    target_categories: NDArray[np.object_]

    def candidates(self, itemsets: Sequence[str]) -> Candidates:
        """These itemsets, to be assigned in this order."""
        rows = [sorted(map(self.columns.__getitem__, itemset.split())) for itemset in itemsets]
        return Candidates(self.held, np.array([(*row, -1, -1, -1)[:4] for row in rows], dtype=np.int32))

    def matrix(self, person_keys: NDArray[np.integer], columns: NDArray[np.integer], width: int) -> sparse.csr_array:
        return _matrix(self.keys, person_keys, columns, width)


def _matrix(
    keys: NDArray[np.int32], person_keys: NDArray[np.integer], columns: NDArray[np.integer], width: int
) -> sparse.csr_array:
    row_of = np.zeros(keys[-1] + 1, dtype=np.int32)
    row_of[keys] = np.arange(len(keys))
    places = (row_of[person_keys], columns.astype(np.int32, copy=False))
    return sparse.csr_array((np.ones(len(columns), np.int8), places), shape=(len(keys), width))


def load(ctx: Context) -> Persons:
    cohort = ctx.arrays("SELECT person_key, fold FROM phenotypes.cohort ORDER BY person_key")
    items = ctx.rows("SELECT item, category FROM work.phenotype_ranks ORDER BY rank")
    categories = ctx.arrays("SELECT category FROM phenotypes.targets ORDER BY target_key")["category"]

    def matrix(query: str, width: int) -> sparse.csr_array:
        person_keys, columns = ctx.arrays(query).values()
        return _matrix(cohort["person_key"], person_keys, columns, width)

    held = """
        SELECT person_key, rank - 1 FROM work.phenotype_holdings
        JOIN work.phenotype_ranks USING (item_key) WHERE in_features
    """
    targets = "SELECT person_key, target_key FROM work.phenotype_holdings JOIN phenotypes.targets USING (item_key)"
    # The two roles of a category have the keys 2k and 2k + 1.
    known = """
        SELECT person_key, target_key FROM work.phenotype_holdings AS held
        JOIN phenotypes.targets ON held.item_key // 2 = targets.item_key // 2 WHERE in_features
    """
    return Persons(
        keys=cohort["person_key"],
        folds=cohort["fold"],
        columns={item: column for column, (item, _) in enumerate(items)},
        held=matrix(held, len(items)),
        targets=matrix(targets, len(categories)),
        known=matrix(known, len(categories)).sign(),
        item_categories=dict(items),
        target_categories=categories,
    )
