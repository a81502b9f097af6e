"""Table 1 of each comparison: the cohorts' table by stratum, with the arms as its strata."""

import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import declare, model, ref
from comorbase.models.cohorts.table1 import BY_STRATUM, STATISTICS
from comorbase.models.effects.members import ARM, EFFECT
from comorbase.models.shared.exports import to_protect

_TYPES = {
    "BIGINT": "position entries persons stratum_entries",
    "VARCHAR": "section characteristic level",
    "DOUBLE": f"percent {' '.join(STATISTICS)} standardised_difference",
}
_WORDS = BY_STRATUM | {
    "stratum_entries": "All entries of the arm.",
    "standardised_difference": "The arm's mean or share less the other's, over their pooled standard deviation.",
}
SHOWN = {name: f"{kind} {_WORDS[name]}" for kind, names in _TYPES.items() for name in names.split()}

declare(
    "work.effect_table1",
    "Table 1 by arm, with what disclosure control needs of it.",
    effect=EFFECT,
    arm=ARM,
    **SHOWN,
    unusual="BIGINT Persons whose score is not the median.",
    stratum_persons="BIGINT Persons in the arm.",
    whole="BIGINT The arm's entries, where the row counts a part of them.",
    divided_by="VARCHAR What divides the arm into this row and its like; null if they do not add up.",
    rest="BIGINT In the other arm, the fewer of those in the row's category and those not in it.",
)


@model("effects.table1")
def table1() -> ir.Table:
    """Each arm at entry, before any weighting or matching on the propensity score."""
    first = ("effect", "arm", "position", "section", "characteristic", "level")
    return ref("work.effect_table1").select(*first, *(name for name in SHOWN if name not in first))


def _as_strata() -> ir.Table:
    return ref("work.effect_table1").mutate(cohort=_.effect, variable=_.effect, stratum=_.arm)


to_protect(
    "effects.table1",
    "Table 1 under the names that the rules of cohorts.table1_strata know.",
    _as_strata,
    cohort="The comparison.",
    variable="The comparison.",
    stratum="The arm.",
)
