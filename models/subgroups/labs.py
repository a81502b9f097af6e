"""Subgroups: how each cluster's lab values differ from the rest's."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.analyses.subgroups.settings import Subgroups
from comorbase.modeling.definitions import declare, declare_settings, model, ref
from comorbase.models.shared.expressions import add_months, days_between
from comorbase.models.subgroups.clusters import GROUP
from comorbase.models.subgroups.traits import VERDICT, comments

TEST = ["index_code", "test", "unit"]
STRATUM = [*TEST, "sex", "age_group"]
AGE_GROUP_YEARS = 5  # under this age, each year is a group
RANKS = {
    "test": "VARCHAR Name of the test, with its specimen where the source gives one.",
    "unit": "VARCHAR Unit of the values. Each unit of a test is compared on its own.",
    "cluster_persons": "BIGINT Persons in the cluster who have a value.",
    "rest_persons": "BIGINT Other persons of the index disease, outliers included, who have a value.",
    "lower_quartile": "DOUBLE First quartile in the cluster.",
    "median": "DOUBLE Median in the cluster.",
    "upper_quartile": "DOUBLE Third quartile in the cluster.",
    "overall_median": "DOUBLE Median of all persons of the index disease.",
    "u_statistic": "DOUBLE Mann-Whitney U: pairs in which the cluster's value is the larger, with ties as half.",
}
ADJUSTED_FOR = "Those of age and sex that were held equal in the comparison, or nothing."

declare_settings(
    "settings.subgroup_labs",
    "One row with the settings of the subgroups' lab comparisons.",
    Subgroups,
    "lab_tests lab_window_months lab_min_persons",
)
declare(
    "subgroups.labs",
    "Each cluster's lab values near the index date against those of the rest of its index disease.",
    **GROUP,
    **RANKS,
    effect_size="DOUBLE Chance that a member's value exceeds another's of the same sex and age; 0.5 is no difference.",
    p_value="DOUBLE Two-sided Mann-Whitney test within sex and age group (van Elteren's).",
    **VERDICT,
    adjusted_for=f"VARCHAR {ADJUSTED_FOR}",
    crude_effect_size="DOUBLE The effect size with no regard to age and sex, as published.",
    crude_p_value="DOUBLE The plain Mann-Whitney test, corrected for ties and continuity.",
)


@model("work.subgroup_lab_results", stored=True, portable=True, columns={"days": "Days from the index date."})
def lab_results() -> ir.Table:
    """Each person's results of each test on the day nearest the index date; of two such days, the earlier."""
    t = ref("work.subgroup_eligible").cross_join(ref("settings.subgroup_labs"))
    t = t.filter(t.lab_tests > 0).select(
        "index_code",
        "person_key",
        "index_date",
        first_day=add_months(t.index_date, -t.lab_window_months),
        last_day=add_months(t.index_date, t.lab_window_months),
    )
    t = t.join(ref("store.labs"), "person_key").filter(_.date >= _.first_day, _.date <= _.last_day)
    t = t.select(*TEST, "person_key", "value", days=days_between(t.index_date, t.date))
    return t.filter(ibis.rank().over(group_by=[*TEST, "person_key"], order_by=[t.days.abs(), t.days]) == 0)


@model("work.subgroup_lab_tests", stored=True, columns={"persons": "Persons with a value near the index date."})
def lab_tests() -> ir.Table:
    """The commonest tests of each index disease."""
    t = ref("work.subgroup_lab_results").group_by(*TEST).agg(persons=_.person_key.nunique())
    t = t.mutate(place=ibis.row_number().over(group_by="index_code", order_by=[t.persons.desc(), t.test, t.unit]))
    return t.cross_join(ref("settings.subgroup_labs")).filter(_.place < _.lab_tests).select(*TEST, "persons")


@model("subgroups.lab_values", columns={"value": "The result; the median where the day has several."})
def lab_values() -> ir.Table:
    """The lab values that are compared: one per index disease, person, test and unit."""
    t = ref("work.subgroup_lab_results").semi_join(ref("work.subgroup_lab_tests"), TEST)
    t = t.group_by(*TEST, "person_key", "days").agg(value=_.value.median())
    return t.join(ref("store.persons"), "person_key").select(*TEST, "person_key", "person_id", "days", "value")


@model(
    "work.subgroup_lab_ranks",
    columns={
        "tied": "Persons with this very value.",
        "mid_rank": "The value's rank from 1, averaged over ties.",
        **comments(RANKS),
    },
)
def lab_ranks() -> ir.Table:
    """Each value's rank within its index disease and test."""
    t = ref("subgroups.lab_values")
    t = t.select(
        *TEST,
        "person_key",
        "value",
        below=ibis.rank().over(group_by=TEST, order_by="value"),
        tied=t.value.count().over(group_by=[*TEST, "value"]),
    )
    return t.mutate(mid_rank=t.below + (t.tied + 1) / 2).drop("below")


@model(
    "work.subgroup_rank_sums",
    stored=True,
    columns={"ties": "The sum of t^3 - t over the sizes t of all groups of tied values.", **comments(RANKS)},
)
def rank_sums() -> ir.Table:
    """What the Mann-Whitney test needs, where the cluster and the rest both have enough values."""
    ranks = ref("work.subgroup_lab_ranks")
    totals = ranks.group_by(*TEST).agg(
        persons=_.count(), ties=(_.tied * _.tied - 1).sum().cast("float64"), overall_median=_.value.median()
    )
    t = ref("subgroups.members").filter(_.cluster >= 0).join(ranks, ["index_code", "person_key"])
    t = t.group_by(*GROUP, "test", "unit").agg(
        cluster_persons=_.count(),
        rank_sum=t.mid_rank.sum(),
        lower_quartile=t.value.quantile(0.25),
        median=t.value.median(),
        upper_quartile=t.value.quantile(0.75),
    )
    t = t.join(totals, TEST).cross_join(ref("settings.subgroup_labs"))
    t = t.mutate(
        rest_persons=t.persons - t.cluster_persons,
        u_statistic=t.rank_sum - t.cluster_persons * (t.cluster_persons + 1) / 2,
    )
    return t.filter(ibis.least(t.cluster_persons, t.rest_persons) >= t.lab_min_persons).select(*GROUP, *RANKS, "ties")


@model(
    "work.subgroup_lab_scores",
    columns={
        "age_group": "The lowest age of the person's group: single years under 5, then five years.",
        "score": "The value's mid-rank among the persons of its sex and age group, over their number plus 1, less 0.5.",
    },
)
def lab_scores() -> ir.Table:
    """Each value's place among persons of the same sex and age."""
    t = ref("subgroups.lab_values").join(ref("work.subgroup_eligible"), ["index_code", "person_key"])
    age_group = (t.age < AGE_GROUP_YEARS).ifelse(t.age, t.age - t.age % AGE_GROUP_YEARS)
    t = t.select(*TEST, "person_key", "value", "sex", age_group=age_group).alias("values_in_strata")
    below = ibis.rank().over(group_by=STRATUM, order_by="value")
    tied, everyone = (t.value.count().over(group_by=keys) for keys in ([*STRATUM, "value"], STRATUM))
    return t.select(*STRATUM, "person_key", score=(below + (tied + 1) / 2) / (everyone + 1) - 0.5)


@model(
    "work.subgroup_stratified_sums",
    stored=True,
    columns={
        "score": "The sum of the cluster's scores.",
        "variance": "Its variance if the clusters were dealt out at random within each sex and age group.",
        "weight": "Pairs of a member and another person of the same sex and age group, each over its group's size + 1.",
        "adjusted_for": ADJUSTED_FOR,
    },
)
def stratified_sums() -> ir.Table:
    """What van Elteren's test needs."""
    t = ref("subgroups.members").join(ref("work.subgroup_lab_scores"), ["index_code", "person_key"])
    t = t.group_by("method", "cluster", *STRATUM).agg(own=_.count(), score=_.score.sum(), squares=(_.score**2).sum())
    t, stratum = t.alias("clusters_in_strata"), ibis.window(group_by=["method", *STRATUM])
    t = t.mutate(everyone=t.own.sum().over(stratum), all_squares=t.squares.sum().over(stratum)).alias("with_totals")
    pairs = (t.own * (t.everyone - t.own)).cast("float64")
    age, sex = t.age_group.count() > 0, t.sex.count() > 0
    return t.group_by(*GROUP, "test", "unit").agg(
        score=t.score.sum(),
        variance=(pairs * t.all_squares / (t.everyone * ibis.greatest(t.everyone - 1, 1))).sum(),
        weight=(pairs / (t.everyone + 1)).sum(),
        adjusted_for=ibis.cases((age & sex, "age, sex"), (age, "age"), (sex, "sex"), else_="nothing"),
    )
