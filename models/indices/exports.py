"""The comorbidity indices as disclosure control reads them."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref

COUNTS = {"entries": "Entries with the score.", "persons": "Their persons.", "band": "The score's group in Table 1."}


@model("work.export_indices_distribution", columns=COUNTS)
def distribution() -> ir.Table:
    """The entries of each cohort with each score of each index."""
    rows = ref("indices.scores").join(ref("indices.settings"), ["cohort", "index_name"])
    bands = (_.score <= 0, "0 or less"), (_.score <= 2, "1-2"), (_.score <= 4, "3-4"), (_.score > 4, "5+")
    rows = rows.group_by("cohort", "index_name", "index_title", "score")
    return rows.agg(entries=_.count(), persons=_.person_id.nunique()).mutate(band=ibis.cases(*bands, else_="unknown"))
