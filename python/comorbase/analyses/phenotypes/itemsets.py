"""Run the SQL that counts itemsets one size at a time, and stop before a size that would be too costly."""

from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.engine.context import Context
from comorbase.engine.steps import Skip, step
from comorbase.errors import UserError
from comorbase.models.phenotypes import itemsets as itemsets_sql

LEVEL_COLUMNS = {
    "set_key": "The set's number among those of its size.",
    "prefix_key": "The number of the set without its commonest item.",
    "added": "The rank of its commonest item.",
    "support": "Persons of the cohort who have all of the items in the feature period.",
} | {f"rank_{place}": f"The rank of item {place}, counted from the set's rarest." for place in range(1, 5)}


@step(
    "phenotypes.mine",
    reads="phenotypes.attrition phenotypes.items work.phenotype_ranks work.phenotype_tails",
    writes="work.phenotype_supports",
    keys="max_order min_support max_candidates max_itemsets",
    portable=True,
)
def mine(ctx: Context[Phenotypes]) -> None:
    section = ctx.settings
    items = _frequent_items(ctx)
    levels = [itemsets_sql.singles(ctx.table("work.phenotype_ranks"))]
    frequent, candidates = items, items * (items - 1) // 2
    if section.max_order > 1:
        # Sorted by their first item, the rows that count towards one set lie together.
        tails = ctx.scratch("phenotype_tails", ctx.table("work.phenotype_tails").order_by("set_key"))
    for size in range(2, section.max_order + 1):
        ctx.progress(size - 2, section.max_order - 1, f"sets of {size}")
        if candidates > section.max_candidates:
            raise _too_many(ctx, f"would count up to {candidates:,} combinations of {size} items", "max_candidates")
        name, query = f"work.phenotype_sets_of_{size}", itemsets_sql.next_level(tails, levels, section.min_support)
        with ctx.joins_as_written():
            levels.append(ctx.define(name, query, f"The frequent sets of {size} items.", LEVEL_COLUMNS, stored=True))
        [(found, candidates)] = ctx.rows(f"SELECT count(*), coalesce(sum(? - added), 0) FROM {name}", [items])
        frequent += found
        if frequent > section.max_itemsets:
            raise _too_many(ctx, f"finds {frequent:,} frequent sets of up to {size} items", "max_itemsets")
    ctx.write("work.phenotype_supports", itemsets_sql.supports(levels))


def _frequent_items(ctx: Context[Phenotypes]) -> int:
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
            f"commonest diagnosis, fewer than min_support = {ctx.settings.min_support}. Lengthen the periods in "
            "[phenotypes], or lower min_support."
        )
    return int(items)


def _too_many(ctx: Context[Phenotypes], problem: str, key: str) -> UserError:
    section = ctx.settings
    return UserError(
        f"{ctx.study.path.name}: [phenotypes] {problem}, more than {key} = {getattr(section, key):,}. Raise "
        f"min_support (now {section.min_support}) or lower max_order (now {section.max_order}); or raise {key}, "
        "if there is time and memory for it."
    )
