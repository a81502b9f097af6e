"""The comorbidity indices as disclosure control reads them."""

import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref

COUNTS = {"entries": "Entries with the score.", "persons": "Their persons."}


@model("work.export_indices_distribution", columns=COUNTS)
def distribution() -> ir.Table:
    """The entries of each cohort with each score of each index."""
    rows = ref("indices.scores").semi_join(ref("indices.settings"), ["cohort", "index_name"])
    return rows.group_by("cohort", "index_name", "score").agg(entries=_.count(), persons=_.person_id.nunique())
