"""Questions about a person's history that cost one sort, however many entries and records the person has.

A join of entries to records on the person alone would make every pair of them.
"""

from collections.abc import Sequence
from datetime import date

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.models.shared.expressions import days_between

FAR = 10_000_000
"""Further than any two days or stays lie apart."""


def day_number(day: ir.DateValue) -> ir.IntegerValue:
    return days_between(ibis.literal(date(2000, 1, 1)), day)


def interleaved(questions: ir.Table, records: ir.Table) -> ir.Table:
    """The rows of both, with nulls in the other's columns. `asks` is 1 for a question and 0 for a record."""
    types = dict(records.schema()) | dict(questions.schema())

    def padded(rows: ir.Table, asks: int) -> ir.Table:
        columns = {name: (rows[name] if name in rows.columns else ibis.null()).cast(types[name]) for name in types}
        return rows.select(**columns, asks=ibis.literal(asks, "int32"))

    return ibis.union(padded(questions, 1), padded(records, 0)).alias("timeline")


def totals_at(questions: ir.Table, changes: ir.Table, by: Sequence[str]) -> ir.Table:
    """The questions with `total`: the sum of `change` over the changes of their group, up to their `position`."""
    rows = interleaved(questions, changes)
    so_far = ibis.window(group_by=list(by), order_by=["position", "asks"], rows=(None, 0))
    rows = rows.mutate(total=_.change.fill_null(0).sum().over(so_far).cast("int64"))
    return rows.filter(_.asks == 1).select(*questions.columns, "total")


def stays_holding(days: ir.Table, day: str, stays: ir.Table) -> ir.Table:
    """Each row of `days` with each of the person's stays that holds its day. Only those of its month are tried."""

    def month(value: ir.DateValue) -> ir.IntegerValue:
        return (value.year() * 12 + value.month()).cast("int64")

    stays = stays.semi_join(days, "person_key")
    first = stays.start_date.coalesce(stays.end_date)
    months = stays.mutate(start_date=first, month=ibis.range(month(first), month(stays.end_date) + 1).unnest())
    holds = [month(days[day]) == months.month, days[day].between(months.start_date, months.end_date)]
    return days.join(months, ["person_key", *holds]).drop("month")
