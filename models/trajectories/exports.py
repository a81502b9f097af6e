"""The count behind the ratio of the reverse order."""

import ibis.expr.types as ir

from comorbase.modeling.definitions import ref
from comorbase.models.shared.exports import to_protect


def _pairs() -> ir.Table:
    pairs = ref("trajectories.pairs")
    reverse = ref("work.trajectory_pairs").select(earlier="later", later="earlier", reverse_persons="persons")
    return pairs.left_join(reverse, ["earlier", "later"]).select(*pairs.columns, "reverse_persons")


to_protect("trajectories.pairs", "The ordered pairs.", _pairs, reverse_persons="Persons who took the reverse order.")
