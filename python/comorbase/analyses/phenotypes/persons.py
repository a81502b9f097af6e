"""The persons' diagnoses as sparse matrices, with one row per person in the order of person_id."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from comorbase.engine.context import Context
from comorbase.udf.assignment import Candidates
from comorbase.udf.new_diagnoses import Histories

READS = "phenotypes.cohort work.phenotype_holdings work.phenotype_onsets work.phenotype_ranks phenotypes.targets"
"""What a step that makes `Persons` reads."""
HISTORY_READS = (
    "work.phenotype_persons work.phenotype_onsets work.phenotype_category_keys work.overlapping_categories "
    "codes.dagger_pairs"
)
"""What a step that calls `histories` reads."""


class Persons:
    """The cohort. Each matrix is read when it is first asked for."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self.keys, self.folds = ctx.arrays(
            "SELECT person_key, fold FROM phenotypes.cohort ORDER BY person_key"
        ).values()
        self.item_categories: dict[str, str] = dict(
            ctx.rows("SELECT item, category FROM work.phenotype_ranks ORDER BY rank")
        )
        self.columns = {item: column for column, item in enumerate(self.item_categories)}
        """Each frequent item's column in held, the rarest first."""
        [self.target_categories] = ctx.arrays("SELECT category FROM phenotypes.targets ORDER BY target_key").values()

    @cached_property
    def held(self) -> sparse.csr_array:
        """Persons by frequent items, in the feature period."""
        query = """SELECT person_key, rank - 1 FROM work.phenotype_holdings
                   JOIN work.phenotype_ranks USING (item_key) WHERE in_features"""
        return self.matrix(query, len(self.columns))

    @cached_property
    def targets(self) -> sparse.csr_array:
        """Persons by targets, up to the end of the target period."""
        query = "SELECT person_key, target_key FROM work.phenotype_holdings JOIN phenotypes.targets USING (item_key)"
        return self.matrix(query, len(self.target_categories))

    @cached_property
    def known(self) -> sparse.csr_array:
        """Persons by targets: whether they had the target's category, in either role, before the target period."""
        # The two roles of a category have the keys 2k and 2k + 1.
        query = """SELECT person_key, target_key FROM work.phenotype_onsets
                   SEMI JOIN phenotypes.cohort USING (person_key)
                   JOIN phenotypes.targets ON category_key = item_key // 2 WHERE before_target"""
        return self.matrix(query, len(self.target_categories))

    def candidates(self, itemsets: Sequence[str]) -> Candidates:
        """These itemsets, to be assigned in this order."""
        rows = [sorted(map(self.columns.__getitem__, itemset.split())) for itemset in itemsets]
        return Candidates(self.held, np.array([(*row, -1, -1, -1)[:4] for row in rows], dtype=np.int32))

    def matrix(self, query: str, width: int) -> sparse.csr_array:
        """From a query of person keys and columns."""
        person_keys, columns = self._ctx.arrays(query).values()
        return matrix_of(self.keys, person_keys, columns, width)


def matrix_of(
    keys: NDArray[np.int32], person_keys: NDArray[np.integer], columns: NDArray[np.integer], width: int
) -> sparse.csr_array:
    row_of = np.zeros(keys.max(initial=0) + 1, dtype=np.int32)
    row_of[keys] = np.arange(len(keys))
    places = (row_of[person_keys], columns.astype(np.int32, copy=False))
    return sparse.csr_array((np.ones(len(columns), np.int8), places), shape=(len(keys), width))


@dataclass(frozen=True)
class Diagnosed:
    keys: NDArray[np.int32]
    categories: NDArray[np.object_]
    """The name of each column."""
    histories: Histories
    related: sparse.csr_array
    """Categories by categories: the same one, those that share a code, and one disease's dagger and asterisk."""

    def targets(self, most: int, fewest: int) -> NDArray[np.int64]:
        """The categories that are most often new."""
        cases = self.histories.new.sum(axis=0, dtype=np.int64)
        return np.argsort(-cases, kind="stable")[: min(most, (cases >= fewest).sum())]


def histories(ctx: Context, who: str) -> Diagnosed:
    """The categories of the persons who meet this condition on work.phenotype_persons, in either role."""
    levels = ("sex, floor(age / 5)", "year", "region")
    ranks = ", ".join(f"dense_rank() OVER (ORDER BY {by}) - 1 AS level_{place}" for place, by in enumerate(levels))
    query = f"SELECT person_key, fold, {ranks} FROM work.phenotype_persons WHERE {who} ORDER BY person_key"
    keys, folds, *factors = ctx.arrays(query).values()
    [names] = ctx.arrays("SELECT category FROM work.phenotype_category_keys ORDER BY category_key").values()
    person_keys, columns, *kinds = ctx.arrays(
        f"""SELECT person_key, category_key, in_features, before_target, is_new FROM work.phenotype_onsets
            JOIN work.phenotype_persons USING (person_key) WHERE ({who}) AND (before_target OR is_new)"""
    ).values()
    held, known, new = (matrix_of(keys, person_keys[kind], columns[kind], len(names)) for kind in kinds)
    a, b = ctx.arrays(
        """SELECT a.category_key AS a, b.category_key AS b FROM (
               SELECT category, other FROM work.overlapping_categories
               UNION SELECT unnest([dagger, asterisk]), unnest([asterisk, dagger]) FROM codes.dagger_pairs
               UNION SELECT category, category FROM work.phenotype_category_keys
           ) AS pairs JOIN work.phenotype_category_keys AS a USING (category)
           JOIN work.phenotype_category_keys AS b ON b.category = other"""
    ).values()
    related = sparse.csr_array((np.ones(len(a)), (a, b)), shape=(len(names), len(names)))
    return Diagnosed(keys, names, Histories(held, known, new, factors, folds), related)
