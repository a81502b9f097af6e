"""The code tables as disclosure control reads them."""

import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import ref
from comorbase.models.shared.exports import to_protect


def _with_persons(listed: ir.Table, system: ir.StringValue | str) -> ir.Table:
    held = ref("store.diagnoses").select("person_key", "code_key").join(ref("store.codes"), "code_key")
    held = held.filter(_.code.isin(listed.code)).group_by("code", held=_.system).agg(persons=_.person_key.nunique())
    return listed.join(held, ["code", held.held == system]).drop("held")


DOC, PERSONS = "The codes that somebody has, with their persons.", "Persons with the code."
to_protect("codes.crosswalk", DOC, lambda: _with_persons(ref("codes.crosswalk"), "icd9"), persons=PERSONS)
to_protect("codes.lists", DOC, lambda: _with_persons(lists := ref("codes.lists"), lists.system), persons=PERSONS)
