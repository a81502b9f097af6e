"""Follow-up lies within one period of coverage: it ends at a gap."""

import ibis.expr.types as ir

from comorbase.modeling.definitions import ref

PERIOD = ("observed_from", "observed_to", "followed_to")


def with_period(rows: ir.Table, day: str) -> ir.Table:
    """The rows with the period of coverage that holds this day of theirs; nulls where the person has none then."""
    periods = ref("store.coverage")
    holds = rows[day].between(periods.observed_from, periods.observed_to)
    return rows.left_join(periods, ["person_key", holds]).select(*rows.columns, *PERIOD)
