"""Whether diagnoses say more together than apart: synergy by the four cells, and the paper's lift."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import declare, model, ref
from comorbase.models.phenotypes.naive_bayes import FEATURE, TARGET_KEY

CELLS = {"only_a": "category_a alone", "only_b": "category_b alone", "neither": "neither"}

declare(
    "phenotypes.synergies",
    "Pairs of categories after which a new one is likelier than their separate effects explain. Those that passed a "
    "screen are listed, so judge them by q_value.",
    rank="BIGINT The row's place, from 1: by cautious_lower where that is above 0, then by p_value.",
    feature="VARCHAR The two categories, joined by a space.",
    target="VARCHAR The category that is new in the target period.",
    synergy="DOUBLE In decibans, the adjusted odds ratio of both against neither, less those of each alone. A "
    "protective part counts as no effect.",
    lower="DOUBLE Lower 95% limit of the synergy.",
    upper="DOUBLE Upper 95% limit of the synergy.",
    cautious_lower="DOUBLE The lower limit that holds for all the screened pairs and targets at once.",
    p_value="DOUBLE One-sided test of no synergy.",
    q_value="DOUBLE Benjamini-Hochberg, over all the screened pairs and targets.",
    decibans="DOUBLE The adjusted odds ratio of both against neither, in decibans.",
    lift="DOUBLE The paper's lift of the same pair and target, in decibans. It counts old diagnoses too.",
    category_a="VARCHAR The first of the two by name.",
    category_b="VARCHAR The other.",
    support="BIGINT Persons of the cohort who have both in the feature period.",
    at_risk="BIGINT Those of them who never had the target before the target period.",
    persons="BIGINT Those of them who get it.",
    **{
        name: text
        for cell, words in CELLS.items()
        for name, text in (
            (f"at_risk_{cell}", f"BIGINT Persons with {words}, who never had the target."),
            (f"persons_{cell}", "BIGINT Those of them who get it."),
        )
    },
)

declare(
    "work.phenotype_lifts",
    "The evidence of features with several items, against the sum for their parts.",
    feature=FEATURE,
    size="INTEGER Number of items.",
    parts="VARCHAR The smaller features that it is compared with, joined by plus signs.",
    target_key=TARGET_KEY,
    support="INTEGER Persons who have all of the feature's items in the feature period.",
    persons="INTEGER Those of them who have the target.",
    decibans="DOUBLE 10 log10 of P(all the items | target) / P(all the items | no target).",
    lift="DOUBLE The decibans less the sum of those of the parts. Above 0 is synergy, below 0 redundancy.",
    assigned_lift="DOUBLE The lift among the persons to whom each feature is assigned, as published. It is biased.",
)


@model(
    "phenotypes.synergy_features",
    columns={
        "rank": "The pair's place by its best target, from 1. The figures are that target's.",
        "targets": "The pair's targets, the best first.",
        "odds_factor": "The synergy as a factor on the odds.",
    },
)
def synergy_features() -> ir.Table:
    """One row per pair of categories in phenotypes.synergies."""
    found = ref("phenotypes.synergies")
    best = found.group_by("feature").aggregate(
        rank=_["rank"].min(), targets=_.target.group_concat(" ", order_by=_["rank"])
    )
    return found.join(best.alias("best"), ["feature", "rank"]).select(
        (ibis.row_number().over(order_by=found["rank"]) + 1).name("rank"),
        *("feature", "targets", "synergy", "lower", "upper", "q_value", "lift", "support", "persons"),
        odds_factor=10 ** (found.synergy / 10),
    )


@model("work.phenotype_lift_categories")
def lift_categories() -> ir.Table:
    """The items and categories of each feature that has a lift."""
    found = ref("work.phenotype_lifts").select("feature").distinct()
    parts = found.select("feature", item=found.feature.split(" ").unnest())
    return parts.join(ref("phenotypes.items"), "item").select("feature", "item", "category")


@model(
    "phenotypes.lifts",
    columns={
        "expected_decibans": "The sum of the parts' decibans.",
        "dagger_asterisk": "Whether two of the feature's categories, or one and the target, are a dagger and asterisk "
        "pair: one disease under two codes.",
        "repeats_category": "Whether the feature holds one category twice, as primary and as secondary.",
    },
)
def lifts_by_target() -> ir.Table:
    """The lift of each feature with several items on each target outside its own categories, where well supported."""
    lifts, held, targets = ref("work.phenotype_lifts"), ref("work.phenotype_lift_categories"), ref("phenotypes.targets")
    pairs = ref("codes.dagger_pairs")
    either_way = pairs.select(category=pairs.dagger, partner=pairs.asterisk).union(
        pairs.select(category=pairs.asterisk, partner=pairs.dagger)
    )
    partners = held.join(either_way, "category").select("feature", "partner").distinct()
    inside = partners.join(held, ["feature", partners.partner == held.category]).select("feature").distinct()
    counted = held.group_by("feature").aggregate(categories=held.category.nunique())
    joined = (
        lifts.join(targets, "target_key")
        .join(counted, "feature")
        .left_join(inside, lifts.feature == inside.feature, rname="{name}_inside")
        .left_join(
            partners, [lifts.feature == partners.feature, targets.category == partners.partner], rname="{name}_2"
        )
    )
    return joined.select(
        lifts.feature,
        targets.target,
        lifts.size,
        lifts.parts,
        lifts.support,
        lifts.persons,
        lifts.decibans,
        expected_decibans=lifts.decibans - lifts.lift,
        lift=lifts.lift,
        assigned_lift=lifts.assigned_lift,
        dagger_asterisk=inside.feature.notnull() | partners.partner.notnull(),
        repeats_category=counted.categories < lifts.size,
    )


@model(
    "phenotypes.lift_features",
    columns={
        "rank": "The feature's place by lift, from 1.",
        "lift": "Mean lift over the feature's targets, in decibans.",
        "odds_factor": "That lift as a factor on the odds.",
        "targets": "The feature's targets, by falling lift.",
    },
)
def lift_features() -> ir.Table:
    """The features by their mean lift over all their targets, as in the paper's first table."""
    found = ref("phenotypes.lifts")
    means = found.group_by("feature", "size", "parts", "support", "repeats_category").aggregate(
        lift=found.lift.mean().round(10).cast("float64"),
        targets=found.target.group_concat(" ", order_by=[found.lift.desc(), found.target]),
        dagger_asterisk=found.dagger_asterisk.any(),
    )
    rank = ibis.row_number().over(order_by=[means.lift.desc(), means.feature]) + 1
    return means.mutate(rank=rank, odds_factor=10 ** (means.lift / 10)).select(
        "rank",
        "feature",
        "lift",
        "odds_factor",
        "targets",
        "size",
        "parts",
        "support",
        "dagger_asterisk",
        "repeats_category",
    )
