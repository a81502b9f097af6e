"""The phenotypes and their comparison as disclosure control reads them."""

from collections.abc import Callable

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref
from comorbase.models.shared.exports import MIN_COUNT, to_protect

COMMENTS = {
    "fewest": "The fewest persons in any of the feature's lifts, or in any arm.",
    "fewest_without": "The fewest persons who have the feature and lack one of its targets.",
    "sets": "The matched sets behind the persons.",
    "case_sets": "The matched sets behind the cases.",
    "holders": "Cases in all arms.",
    "versus_cases": "Cases of the other arm.",
    "persons_at_risk": "The matched sets that those at risk would fill.",
}


def _changed(view: str, doc: str, change: Callable[[ir.Table], ir.Table]) -> None:
    to_protect(f"phenotypes.{view}", doc, lambda: change(ref(f"phenotypes.{view}")), **COMMENTS)


def _common(rows: ir.Table) -> ir.Table:
    common = ref("phenotypes.features").filter(_.persons >= MIN_COUNT).feature
    return rows.filter(*(rows[c].isin(common) for c in ("feature", "feature_a", "feature_b") if c in rows.columns))


def _lifts(rows: ir.Table) -> ir.Table:
    least = {"fewest": _.persons.min(), "fewest_without": (_.support - _.persons).min()}
    return rows.join(ref("phenotypes.lifts").group_by("feature").agg(**least), "feature")


def _safely_named(rows: ir.Table) -> ir.Table:
    rare = ref("work.phenotype_names").filter(_.fewest < MIN_COUNT).select("index_code", "cluster", rare=True)
    joined = rows.left_join(rare, ["index_code", "cluster"])
    names = {
        name: joined.rare.isnull().ifelse(joined[name], None) for name in ("label", "name") if name in rows.columns
    }
    return joined.select(*(names.get(name, joined[name]).name(name) for name in rows.columns))


def _per_set(rows: ir.Table) -> ir.Table:
    return rows.join(ref("phenotypes.matching").select("index_code", "arm", "per_set"), ["index_code", "arm"])


def _survival(rows: ir.Table) -> ir.Table:
    return _per_set(rows).mutate(persons_at_risk=_.at_risk // _.per_set).drop("per_set")


def _arms(rows: ir.Table) -> ir.Table:
    holders = _.cases.sum().over(group_by=["index_code", "measure", "outcome"])
    return _per_set(rows).mutate(sets=_.persons // _.per_set, holders=holders).drop("per_set")


def _contrasts(rows: ir.Table) -> ir.Table:
    arms, keys = ref("work.export_phenotypes_comparison"), ["index_code", "measure", "outcome"]
    rows = rows.join(arms.select(*keys, "arm", "cases", "holders"), [*keys, "arm"])
    return rows.join(arms.select(*keys, versus=_.arm, versus_cases=_.cases), [*keys, "versus"])


for name in ("feature_items", "edges", "clusters"):
    _changed(name, "The rows of common features: a rare one's name could be the diagnoses of a few persons.", _common)
_changed("coefficients", "The coefficients of enough persons.", lambda rows: rows.filter(_.persons >= MIN_COUNT))
_changed("lift_features", "The features with a lift, with their smallest counts.", _lifts)
_changed("groups", "The phenotypes, named only where enough members have each part of the name.", _safely_named)
_changed("matching", "The arms, with their sets.", lambda rows: _safely_named(rows).mutate(sets=_.matched // _.per_set))
_changed("survival", "The curves, with their sets.", _survival)
_changed("comparison", "The outcomes of each arm, with its sets.", _arms)
_changed("contrasts", "The contrasts, with the cases of both arms.", _contrasts)


@model("work.export_phenotypes_balance", columns=COMMENTS)
def balance() -> ir.Table:
    """The balance table, with the sets behind it. The mean of a level is its share, which is recomputed."""
    rows, arms = _per_set(ref("phenotypes.balance")), ibis.window(group_by=["index_code", "stage", "variable", "level"])
    per_set = (_.stage == "after").ifelse(_.per_set, 1)
    rows = rows.mutate(sets=_.persons // per_set, case_sets=_.cases // per_set)
    return rows.mutate(
        **{name: _.level.isnull().ifelse(_[name], ibis.null()) for name in ("mean", "sd")},
        fewest=_.case_sets.fill_null(_.sets).min().over(arms),
        holders=_.case_sets.fill_null(_.sets).max().over(arms),
    ).drop("per_set")
