"""Frequent itemsets of the feature period, and their minIDP.

Items are ranked from the rarest. A set grows only by commoner items that the same person has, and only while it is
frequent. So a person costs what the frequent sets that they hold cost, not what all their combinations would.
"""

from collections.abc import Sequence

import ibis
import ibis.expr.types as ir

from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.modeling.definitions import declare, declare_settings, model, ref

RANKS = ["rank_1", "rank_2", "rank_3", "rank_4"]

declare_settings(
    "settings.phenotype_itemsets",
    "Which itemsets are counted. One row, or none if the analysis is off.",
    Phenotypes,
    "min_support",
)

declare(
    "work.phenotype_supports",
    "The frequent itemsets, by the ranks of their items.",
    size="INTEGER Number of items.",
    rank_1="INTEGER Rank of the set's rarest item.",
    rank_2="INTEGER Rank of its second rarest item, or 0.",
    rank_3="INTEGER Rank of its third rarest item, or 0.",
    rank_4="INTEGER Rank of its fourth rarest item, or 0.",
    support="BIGINT Persons of the cohort who have all of the items in the feature period.",
)


@model(
    "work.phenotype_ranks",
    stored=True,
    columns={
        "rank": "The item's place from the rarest, from 1.",
        "support": "Persons of the cohort who have all of the items in the feature period.",
    },
)
def ranks() -> ir.Table:
    """The frequent items of the feature period."""
    items, settings = ref("phenotypes.items"), ref("settings.phenotype_itemsets")
    frequent = items.join(settings, items.feature_persons >= settings.min_support)
    rank = ibis.row_number().over(order_by=[frequent.feature_persons, frequent.item_key]) + 1
    return frequent.select("item_key", "item", "category", rank=rank.cast("int32"), support=frequent.feature_persons)


@model("work.phenotype_baskets", columns={"basket": "The ranks of the person's frequent items, rising."})
def baskets() -> ir.Table:
    """Each person's frequent items in the feature period."""
    held = ref("work.phenotype_holdings")
    ranked = held.filter(held.in_features).join(ref("work.phenotype_ranks"), "item_key")
    return ranked.group_by("person_key").aggregate(basket=ranked["rank"].collect().sort())


@model(
    "work.phenotype_tails",
    columns={"set_key": "The rank of one of a person's items.", "tail": "The ranks of their commoner items."},
)
def tails() -> ir.Table:
    """Each of a person's frequent items, with the commoner ones that can join it in a set."""
    found = ref("work.phenotype_baskets")
    placed = found.select("basket", place=ibis.range(1, found.basket.length()).unnest())
    return placed.select(set_key=placed.basket[placed.place - 1], tail=placed.basket[placed.place :])


def singles(ranked: ir.Table) -> ir.Table:
    """The frequent sets of one item, in the shape that next_level() gives."""
    return ranked.select(set_key=ranked["rank"], rank_1=ranked["rank"], support=ranked.support)


def next_level(first_items: ir.Table, levels: Sequence[ir.Table], min_support: int) -> ir.Table:
    """The frequent sets with one item more than the last of these levels, which start with the single items."""
    grown = first_items.select("tail", prefix_key=first_items.set_key, added=first_items["tail"].unnest())
    for level in levels[1:]:
        held = grown.join(level, ["prefix_key", "added"]).select("set_key", "tail", last=grown.added)
        grown = held.select("tail", "last", prefix_key=held.set_key, added=held["tail"].unnest())
        grown = grown.filter(grown.added > grown["last"])
    counts = grown.group_by("prefix_key", "added").aggregate(support=grown.count())
    frequent, prefixes = counts.filter(counts.support >= min_support), levels[-1]
    joined = frequent.join(prefixes, frequent.prefix_key == prefixes.set_key)
    return joined.select(
        ibis.row_number().over(order_by=[frequent.prefix_key, frequent.added]).cast("int32").name("set_key"),
        frequent.prefix_key,
        frequent.added,
        *(prefixes[rank] for rank in RANKS[: len(levels)]),
        frequent.added.name(RANKS[len(levels)]),
        frequent.support,
    )


def supports(levels: Sequence[ir.Table]) -> ir.Table:
    """All levels, as rows of work.phenotype_supports."""
    return ibis.union(
        *(
            level.select(
                size=ibis.literal(size, "int32"),
                **{rank: level[rank] if rank in level.columns else ibis.literal(0, "int32") for rank in RANKS},
                support=level.support,
            )
            for size, level in enumerate(levels, start=1)
        )
    )


@model(
    "work.phenotype_splits",
    columns={
        "item_support": "Persons who have the one item.",
        "rest_support": "Persons who have all the other items.",
        "persons": "Persons in the cohort.",
    },
)
def splits() -> ir.Table:
    """The margins of the 2x2 table of each item of a set against the rest of that set."""
    sets, ranked, cohort = ref("work.phenotype_supports"), ref("work.phenotype_ranks"), ref("phenotypes.cohort")
    parts = ibis.union(
        *(
            sets.filter(sets["size"] >= max(2, place + 1)).mutate(
                one=sets[one], **{f"rest_{n}": sets[rank] for n, rank in enumerate(RANKS[:place] + RANKS[place + 1 :])}
            )
            for place, one in enumerate(RANKS)
        )
    )
    rest = sets.filter(sets["size"] < len(RANKS)).select(
        **{f"rest_{n}": sets[rank] for n, rank in enumerate(RANKS[:-1])}, rest_support=sets.support
    )
    single = ranked.select(one=ranked["rank"], item_support=ranked.support)
    joined = (
        parts.join(rest, rest.columns[:-1]).join(single, "one").cross_join(cohort.aggregate(persons=cohort.count()))
    )
    return joined.select("size", *RANKS, "support", "item_support", "rest_support", "persons")


@model(
    "work.phenotype_information", columns={"bits": "The table's mutual information; 0 unless positively associated."}
)
def information() -> ir.Table:
    """How much the rest of a set tells about each of its items."""
    found = ref("work.phenotype_splits")
    both, item, rest, everyone = found.support, found.item_support, found.rest_support, found.persons
    cells = [
        (both, item, rest),
        (item - both, item, everyone - rest),
        (rest - both, everyone - item, rest),
        (everyone - item - rest + both, everyone - item, everyone - rest),
    ]
    terms = [(cell > 0).ifelse(cell * (cell * everyone / (row * column)).log2(), 0.0) for cell, row, column in cells]
    bits = (both * everyone > item * rest).ifelse(sum(terms[1:], terms[0]) / everyone, 0.0)
    return found.select("size", *RANKS, "support", bits=bits)


@model(
    "work.phenotype_min_idp",
    stored=True,
    columns={"min_idp": "The least mutual information, in bits, of an item with the rest of the set; 0 for one item."},
)
def min_idp() -> ir.Table:
    """The frequent itemsets with their minIDP, to 12 decimals so that equal values tie on every machine."""
    found, sets = ref("work.phenotype_information"), ref("work.phenotype_supports")
    several = found.group_by("size", *RANKS, "support").aggregate(min_idp=found.bits.min().round(12).cast("float64"))
    return several.union(sets.filter(sets["size"] == 1).mutate(min_idp=ibis.literal(0.0, "float64")))


@model("phenotypes.itemsets", columns={"itemset": "The items, sorted and joined by spaces."})
def itemsets() -> ir.Table:
    """Every set of up to max_order items that at least min_support persons have in the feature period."""
    named, ranked = ref("work.phenotype_min_idp"), ref("work.phenotype_ranks")
    for place, rank in enumerate(RANKS):
        names = ranked.select(ranked["rank"].name(rank), ranked["item"].name(f"item_{place}"))
        named = named.left_join(names, rank).select(*named.columns, f"item_{place}")
    items = ibis.array([named[f"item_{place}"] for place in range(len(RANKS))])
    return named.select(items.sort().join(" ").name("itemset"), "size", "support", "min_idp")
