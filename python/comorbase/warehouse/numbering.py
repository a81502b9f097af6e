"""The cluster numbers that a warehouse has used, as meta.size_history keeps them."""

from comorbase.warehouse.context import Context


def highest_number(ctx: Context, clustering: str) -> int:
    """Of any refresh, or -1. A clustering is "phenotype", or an index code and a method, as in "J45 lca"."""
    query = """SELECT coalesce(max(CAST(regexp_extract(subject, '-?\\d+$') AS INTEGER)), -1) FROM meta.size_history
        WHERE measure IN ('features in cluster', 'persons in subgroup')
            AND regexp_replace(subject, ' -?\\d+$', '') = ?"""
    return max((int(number) for (number,) in ctx.previous(query, [clustering])), default=-1)
