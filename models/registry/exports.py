"""The quality tables as disclosure control reads them."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref
from comorbase.models.registry.quality import DATED

PERSONS = {"persons": "The persons who have these rows."}


@model("work.export_quality_tables", columns=PERSONS)
def tables() -> ir.Table:
    """The input tables, with their persons. One that has no count of its own takes the registry's."""
    counts = [ref(f"store.{s}").agg(persons=_.person_key.nunique()).mutate(source=ibis.literal(s)) for s in DATED]
    rows = ref("quality.tables")
    rows = rows.left_join(ibis.union(*counts), "source").select(rows, "persons")
    return rows.mutate(persons=_.persons.fill_null(ref("store.persons").person_key.count().as_scalar()))


@model("work.export_quality_years", columns=PERSONS)
def years() -> ir.Table:
    """The rows of each year, with their persons."""
    counts = (
        ref(f"store.{source}")
        .group_by(year=_[day].year())
        .agg(persons=_.person_key.nunique())
        .mutate(source=ibis.literal(source))
        for source, day in DATED.items()
    )
    return ref("quality.years").join(ibis.union(*counts), ["source", "year"])
