"""The quality tables as disclosure control reads them."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.codes.certainty import UNCONFIRMED
from comorbase.modeling.definitions import model, ref
from comorbase.models.registry.quality import DATED
from comorbase.models.shared.exports import to_protect
from comorbase.readers.files import FLAWS
from comorbase.readers.rules import DROPPED, LEFT_OUT, MERGED, OPTED_OUT

PERSONS = {"persons": "The persons who have these rows."}
OUR_REASONS = [*FLAWS.values(), *UNCONFIRMED.values(), LEFT_OUT, MERGED, OPTED_OUT, "no code", "no result", "no drug"]
OUR_REASONS += ["repeats another row", "the result is not numeric", "delivered before", "copy of an earlier file"]


def _with_persons(rows: ir.Table) -> ir.Table:
    """Who is behind a rule is not recorded, so its rows are rounded as if all of the table's persons were."""
    return rows.join(ref("work.export_quality_tables").select("source", "persons"), "source")


DOC = "The rules, with their table's persons."
for name in ("quality.repairs", "quality.outside_life"):
    to_protect(name, DOC, lambda name=name: _with_persons(ref(name)), **PERSONS)  # type: ignore[misc]


@model("work.export_quality_rules", columns=PERSONS)
def rules() -> ir.Table:
    """The rules. A query's `dropped` text leaves only if the query spells it out: otherwise it is a row's own value."""
    queries = ref("quality.queries").group_by("source").agg(query=_.query.group_concat(" "))
    rows = ref("quality.rules").left_join(queries.filter(_.query.lower().contains("dropped")), "source")
    spelled = _.query.contains("'" + _.rule.replace("'", "''") + "'")
    own = (_.action == DROPPED) & _.query.notnull() & ~spelled & _.rule.notin(OUR_REASONS)
    rows = rows.group_by("source", "action", rule=own.ifelse("other reasons", _.rule)).agg(rows=_.rows.sum())
    return _with_persons(rows)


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
