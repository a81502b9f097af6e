"""Run the SQL that counts itemsets one size at a time, and stop before a size that would be too costly."""

from collections.abc import Iterator
from contextlib import contextmanager

from comorbase.analyses.phenotypes.settings import section_of
from comorbase.errors import UserError
from comorbase.warehouse.context import Context
from comorbase.warehouse.models import library
from comorbase.warehouse.steps import Skip

LEVEL_COLUMNS = {
    "set_key": "The set's number among those of its size.",
    "prefix_key": "The number of the set without its commonest item.",
    "added": "The rank of its commonest item.",
    "support": "Persons of the cohort who have all of the items in the feature period.",
} | {f"rank_{place}": f"The rank of item {place}, counted from the set's rarest." for place in range(1, 5)}


def run(ctx: Context) -> None:
    section, sql = section_of(ctx), library("phenotype_itemsets")
    items = _frequent_items(ctx)
    levels = [sql.singles(ctx.table("work.phenotype_ranks"))]
    frequent, candidates = items, items * (items - 1) // 2
    if section.max_order > 1:
        # Sorted by their first item, the rows that count towards one set lie together.
        tails = ctx.scratch("phenotype_tails", ctx.table("work.phenotype_tails").order_by("set_key"))
    for size in range(2, section.max_order + 1):
        ctx.progress(size - 2, section.max_order - 1, f"sets of {size}")
        if candidates > section.max_candidates:
            raise _too_many(ctx, f"would count up to {candidates:,} combinations of {size} items", "max_candidates")
        name, query = f"work.phenotype_sets_of_{size}", sql.next_level(tails, levels, section.min_support)
        with _joins_as_written(ctx):
            levels.append(ctx.define(name, query, f"The frequent sets of {size} items.", LEVEL_COLUMNS, stored=True))
        [(found, candidates)] = ctx.rows(f"SELECT count(*), coalesce(sum(? - added), 0) FROM {name}", [items])
        frequent += found
        if frequent > section.max_itemsets:
            raise _too_many(ctx, f"finds {frequent:,} frequent sets of up to {size} items", "max_itemsets")
    ctx.write("work.phenotype_supports", sql.supports(levels))


@contextmanager
def _joins_as_written(ctx: Context) -> Iterator[None]:
    """DuckDB does not know how many rows a list unnests to. It could hold those in memory instead of the sets."""
    ctx.con.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
    try:
        yield
    finally:
        ctx.con.execute("RESET disabled_optimizers")


def _frequent_items(ctx: Context) -> int:
    """How many items are frequent. If none is, say where the persons were lost."""
    attrition = ctx.rows("SELECT rule, persons FROM phenotypes.attrition ORDER BY step")
    persons = attrition[-1][1]
    if not persons:
        left = "; ".join(f"{rule.lower()}: {count:,}" for rule, count in attrition)
        raise Skip(f"the cohort is empty (persons {left}). Choose periods in [phenotypes] that the stays fall in.")
    [(items,)] = ctx.rows("SELECT count(*) FROM work.phenotype_ranks")
    if not items:
        [(commonest,)] = ctx.rows("SELECT coalesce(max(feature_persons), 0) FROM phenotypes.items")
        raise Skip(
            f"too little data for a network: the cohort has {persons:,} persons, and {commonest:,} of them share the "
            f"commonest diagnosis, fewer than min_support = {section_of(ctx).min_support}. Lengthen the periods in "
            "[phenotypes], or lower min_support."
        )
    return int(items)


def _too_many(ctx: Context, problem: str, key: str) -> UserError:
    section = section_of(ctx)
    return UserError(
        f"{ctx.study.path.name}: [phenotypes] {problem}, more than {key} = {getattr(section, key):,}. Raise "
        f"min_support (now {section.min_support}) or lower max_order (now {section.max_order}); or raise {key}, "
        "if there is time and memory for it."
    )
