"""The phenotypes and their comparison as disclosure control reads them."""

from collections.abc import Callable

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref
from comorbase.models.shared.exports import MIN_COUNT, to_protect
from comorbase.udf.wald import Z_95

COMMENTS = {
    "pooled": "The targets behind the means. The mean of a few would give away their counts.",
    "fewest": "The fewest persons in any of the feature's synergies, or in any arm.",
    "fewest_without": "The fewest persons, if any, who have the feature and lack one of its targets.",
    "group_name": "The cluster's arm in the comparison, or else its number.",
    "unmatched": "Persons left out; null if none.",
    "sets": "Matched sets.",
    "holders": "Cases in all arms.",
    "least_cases": "The fewest cases in any arm.",
    "same_share": "Whether the level has the same share in every arm.",
    "least_side": "The fewest persons, if any, in or outside the level in any arm.",
    "per_set": "The arm's persons in a set, if the variable is matched exactly; otherwise 1.",
    "counted_as": "The arm whose count this one follows from.",
    "case_sets": "Cases over per_set.",
    "unmatched_persons": "The arm's persons before matching.",
    "smaller_cases": "least_side after matching; 1 for a level that is hidden to cover a small one.",
    "versus_persons": "Persons of the other arm.",
    "versus_cases": "Cases of the other arm.",
    "hazard_ratio": "The ratio, where it is one of hazards.",
    "log_error": "The standard error of its log.",
}


def _changed(view: str, doc: str, change: Callable[[ir.Table], ir.Table]) -> None:
    to_protect(f"phenotypes.{view}", doc, lambda: change(ref(f"phenotypes.{view}")), **COMMENTS)


def _common(rows: ir.Table) -> ir.Table:
    common = ref("phenotypes.features").filter(_.persons >= MIN_COUNT).feature
    return rows.filter(*(rows[c].isin(common) for c in ("feature", "feature_a", "feature_b") if c in rows.columns))


def _synergies(rows: ir.Table) -> ir.Table:
    least = {"fewest": _.persons.min(), "fewest_without": (_.support - _.persons).nullif(0).min()}
    return rows.join(ref("phenotypes.synergies").group_by("feature").agg(**least), "feature")


def _named(rows: ir.Table) -> ir.Table:
    return rows.mutate(group_name=_.arm.fill_null(_.cluster.cast("string")))


def _code_clusters(rows: ir.Table) -> ir.Table:
    arms = ref("phenotypes.groups").select("cluster", "arm", category=_.index_code)
    return _named(rows.left_join(arms, ["category", "cluster"]).select(rows, "arm"))


def _matching(rows: ir.Table) -> ir.Table:
    return rows.mutate(
        left_out=ibis.greatest(_.left_out, 1), unmatched=_.left_out.nullif(0), sets=_.matched // _.per_set
    )


def _survival(rows: ir.Table) -> ir.Table:
    return rows.semi_join(ref("phenotypes.matching").filter(_.arm == "smaller", _.matched >= MIN_COUNT), "index_code")


def _arms(rows: ir.Table) -> ir.Table:
    arms = ref("phenotypes.matching").filter(_.matched // _.per_set >= MIN_COUNT).select("index_code", "arm", "matched")
    return rows.join(arms, ["index_code", "arm"]).mutate(
        persons=(_.matched - _.persons < MIN_COUNT).ifelse(_.matched, _.persons),
        holders=_.cases.sum().over(group_by=["index_code", "measure", "outcome"]),
    )


def _contrasts(rows: ir.Table) -> ir.Table:
    arms, keys = ref("work.export_phenotypes_comparison"), ["index_code", "measure", "outcome"]
    rows = rows.join(arms.select(*keys, "arm", "persons", "cases", "holders", "person_years"), [*keys, "arm"])
    other = arms.select(*keys, versus=_.arm, versus_persons=_.persons, versus_cases=_.cases)
    hazard = _.person_years.isnull().ifelse(ibis.null(), _.ratio)
    return rows.join(other, [*keys, "versus"]).mutate(hazard_ratio=hazard, log_error=(_["upper"] / hazard).ln() / Z_95)


for name in ("feature_items", "edges", "clusters"):
    _changed(name, "The rows of common features: a rare one's name could be the diagnoses of a few persons.", _common)
_changed("chapter_scores", "The scores of each chapter.", lambda rows: rows.mutate(pooled=_.targets))
_changed("coefficients", "The coefficients of enough persons.", lambda rows: rows.filter(_.persons >= MIN_COUNT))
_changed("synergy_features", "The features with a synergy, with their smallest counts.", _synergies)
_changed("groups", "The groups of each index code, named.", _named)
_changed("code_clusters", "The clusters of each category, named as its groups are.", _code_clusters)
_changed("matching", "The arms. That nobody is left out is hidden like a small count.", _matching)
_changed("survival", "The curves of comparisons with enough sets.", _survival)
_changed("comparison", "Arms of enough sets. Where a few are not at risk, the whole arm stands for the rest.", _arms)
_changed("contrasts", "The contrasts, with the counts of both arms.", _contrasts)


@model("work.balance_levels", columns=COMMENTS)
def balance_levels() -> ir.Table:
    """The balance table, with what is least among the arms of each level."""
    arms, share = ibis.window(group_by=["index_code", "stage", "variable", "level"]), _.cases / _.persons
    return ref("phenotypes.balance").mutate(
        fewest=_.persons.min().over(arms),
        least_cases=_.cases.min().over(arms),
        same_share=share.min().over(arms) == share.max().over(arms),
        least_side=ibis.least(_.cases.nullif(0), (_.persons - _.cases).nullif(0)).min().over(arms),
    )


@model("work.export_phenotypes_balance", columns=COMMENTS)
def balance() -> ir.Table:
    """The controls give the exact number of sets, so where a matched level is small, the next smallest is hidden."""
    whole, before = ibis.window(group_by=["index_code", "stage", "variable"]), _.stage == "before"
    exact = (_.stage == "after") & _.same_share.all().over(whole)
    next_smallest = _.least_cases == _.least_cases.min(where=_.least_cases >= MIN_COUNT).over(whole)
    covers = (_.least_side.min().over(whole) < MIN_COUNT) & next_smallest
    rows = ref("work.balance_levels").mutate(
        **{name: _.level.isnull().ifelse(_[name], ibis.null()) for name in ("mean", "sd", "standardised_difference")},
        per_set=exact.ifelse(_.persons // _.fewest, 1),
        counted_as=exact.ifelse("smaller", _.arm),
        unmatched_persons=before.ifelse(_.persons, ibis.null()),
        smaller_cases=before.ifelse(ibis.null(), covers.ifelse(1, _.least_side)),
    )
    return rows.mutate(case_sets=_.cases // _.per_set)
