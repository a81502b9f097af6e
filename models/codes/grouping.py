"""The categories that every analysis works in. A code may lie in several."""

import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import declare, model, ref

declare(
    "work.codes_groups",
    "Each of the data's codes with each group of the study's grouping that holds it. Empty with no grouping.",
    code_key="INTEGER The code's number in store.codes.",
    category="VARCHAR The group's name.",
)


@model("work.code_categories", stored=True, columns={"category": "A category of codes.categories that holds the code."})
def code_categories() -> ir.Table:
    """Each of the data's codes with each category that holds it."""
    groups = ref("work.codes_groups")
    # A stored model is skipped while all that it reads outside store is empty, and most studies have no groups.
    listed = _.analysis_category.isin(ref("codes.categories").category)
    of_icd = ref("store.codes").filter(listed, groups.count().as_scalar() == 0)
    return of_icd.select("code_key", category=_.analysis_category).union(groups)


@model("work.overlapping_categories", columns={"other": "Another category that holds one of the same codes."})
def overlapping_categories() -> ir.Table:
    """The pairs of categories that share a code, in both orders. That they go together is no finding."""
    held = ref("work.code_categories")
    pairs = held.join(held.view().rename(other="category"), "code_key").filter(_.category != _.other)
    return pairs.select("category", "other").distinct()
