"""The cluster numbers that a warehouse has used, as meta.size_history keeps them."""

from comorbase.engine.context import Context


def highest_number(ctx: Context, measure: str, clustering: str) -> int:
    """Of any refresh, or -1. The subjects of the measure, one of an analysis's sizes, end in the number."""
    query = """SELECT coalesce(max(CAST(regexp_extract(subject, '-?\\d+$') AS INTEGER)), -1) FROM meta.size_history
        WHERE measure = ? AND regexp_replace(subject, ' -?\\d+$', '') = ?"""
    return max((int(number) for (number,) in ctx.previous(query, [measure, clustering])), default=-1)
