"""Subgroups: how each cluster differs from the rest in diagnoses, age and sex."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import declare, model, ref
from comorbase.models.subgroups.clusters import GROUP

CELLS = {
    "kind": "VARCHAR diagnosis, sex or age. Diagnoses made the clusters, so their differences are descriptive.",
    "variable": "VARCHAR A feature such as I50, or sex F, or an age band such as age 60-69.",
    "title": "VARCHAR What the variable means.",
    "cluster_with": "BIGINT Persons in the cluster who have it.",
    "cluster_without": "BIGINT Persons in the cluster who lack it. Unknown age or sex counts in no cell.",
    "rest_with": "BIGINT Other persons of the index disease, outliers included, who have it.",
    "rest_without": "BIGINT Other persons who lack it.",
}
VERDICT = {
    "q_value": "DOUBLE Benjamini-Hochberg q-value over every row of this method, across all index diseases.",
    "significant": "BOOLEAN Whether q_value is under the study's fdr.",
}

declare(
    "subgroups.contingency",
    "Each cluster against the rest of its index disease, for every diagnosis, sex and age band.",
    **GROUP,
    **CELLS,
    prevalence="DOUBLE Share of the cluster that has it.",
    rest_prevalence="DOUBLE Share of the rest that has it.",
    log10_odds_ratio="DOUBLE Log10 of the odds ratio. An empty cell counts as 0.5.",
    lower="DOUBLE Lower 95% limit of log10_odds_ratio.",
    upper="DOUBLE Upper 95% limit of log10_odds_ratio.",
    p_value="DOUBLE Two-sided Wald test of the odds ratio.",
    **VERDICT,
)


def comments(columns: dict[str, str]) -> dict[str, str]:
    return {name: text.split(" ", 1)[1] for name, text in columns.items()}


@model("work.subgroup_traits", columns=comments(CELLS))
def traits() -> ir.Table:
    """One row per person and variable that the person has."""
    keys, cohort = ["index_code", "person_key"], ref("subgroups.cohort")
    held = ref("work.subgroup_diagnoses").semi_join(ref("subgroups.features"), ["index_code", "feature"])
    return ibis.union(
        held.select(*keys, kind=ibis.literal("diagnosis"), variable=_.feature),
        cohort.filter(_.sex.notnull()).select(*keys, kind=ibis.literal("sex"), variable="sex " + _.sex),
        cohort.filter(_.age.notnull()).select(*keys, kind=ibis.literal("age"), variable="age " + _.age_band),
    )


@model("work.subgroup_trait_counts", stored=True, columns=comments(CELLS))
def trait_counts() -> ir.Table:
    """How many persons of each cluster have each variable, where any has."""
    t = ref("subgroups.members").join(ref("work.subgroup_traits"), ["index_code", "person_key"])
    return t.group_by(*GROUP, "kind", "variable").agg(cluster_with=_.count())


@model("work.subgroup_trait_totals", columns={"known": "Persons of the cluster for whom this kind is known."})
def trait_totals() -> ir.Table:
    """The denominators of each cluster."""
    stated = ref("work.subgroup_trait_counts").filter(_.kind != "diagnosis")
    return ibis.union(
        ref("work.subgroup_sizes").select(*GROUP, kind=ibis.literal("diagnosis"), known=_.persons),
        stated.group_by(*GROUP, "kind").agg(known=_.cluster_with.sum().cast("int64")),
    )


@model("work.subgroup_cells", columns=comments(CELLS))
def cells() -> ir.Table:
    """The 2x2 tables that have persons in both rows and both columns. A woman's table is the mirror of a man's."""
    counts = ref("work.subgroup_trait_counts")
    variables = counts.select("index_code", "kind", "variable").distinct()
    t = (
        ref("work.subgroup_trait_totals")
        .join(variables, ["index_code", "kind"])
        .select(*GROUP, "kind", "variable", "known")
    )
    t = t.left_join(counts, [*GROUP, "kind", "variable"])
    t = t.select(*GROUP, "kind", "variable", "known", cluster_with=t.cluster_with.fill_null(0))
    disease = ibis.window(group_by=["index_code", "method", "kind", "variable"])
    t = t.mutate(all_with=t.cluster_with.sum().over(disease), all_known=t.known.sum().over(disease))
    t = t.filter(t.cluster >= 0, t.known < t.all_known, t.all_with < t.all_known, t.variable != "sex M")
    titles = ref("subgroups.features").select("index_code", "title", variable=_.feature)
    t = t.left_join(titles, ["index_code", "variable"])
    return t.select(
        *GROUP,
        "kind",
        "variable",
        title=t.kind.cases(("sex", "Female"), ("age", t.variable.replace("age", "Age")), else_=t.title),
        cluster_with=t.cluster_with,
        cluster_without=t.known - t.cluster_with,
        rest_with=(t.all_with - t.cluster_with).cast("int64"),
        rest_without=(t.all_known - t.known - t.all_with + t.cluster_with).cast("int64"),
    )


@model("work.subgroup_markers", columns={"place": "0 for the diagnosis that marks the cluster most."})
def markers() -> ir.Table:
    """Diagnoses that at least a fifth of a cluster has, and at least 10 points more of it than of the rest."""
    t = ref("subgroups.contingency")
    excess = t.prevalence - t.rest_prevalence
    t = t.filter(t.kind == "diagnosis", t.significant, t.prevalence >= 0.2, excess >= 0.1)
    order = [(t.prevalence - t.rest_prevalence).desc(), t.variable]
    return t.select(*GROUP, "variable", "title", place=ibis.row_number().over(group_by=list(GROUP), order_by=order))


@model(
    "subgroups.summary",
    stored=True,
    columns={"label": "Up to three diagnoses that mark the cluster most, by their excess over the rest."},
)
def summary() -> ir.Table:
    """One row per cluster, and one for the outliers. Clusters are findings only where supported is true."""
    top = ref("work.subgroup_markers").filter(_.place < 3)
    name = top.variable + (" " + top.title.nullif("")).fill_null("")
    labels = top.group_by(*GROUP).agg(marks=name.group_concat("; ", order_by=top.place))
    tests = ref("subgroups.stability").filter(_.cluster >= 0).drop("persons")
    t = ref("work.subgroup_sizes")
    overall = (t.codes_per_person * t.persons).sum() / t.persons.sum()
    t = t.join(t.group_by("index_code").agg(usual_codes=overall), "index_code")
    t = t.join(ref("subgroups.structure").select("index_code", "supported"), "index_code")
    t = t.left_join(labels, list(GROUP), rname="{name}_label").left_join(tests, list(GROUP), rname="{name}_test")
    plain = (t.codes_per_person < 0.9 * t.usual_codes).ifelse("Few other diagnoses", "No marked diagnosis")
    return t.select(
        *GROUP,
        label=(t.cluster < 0).ifelse("Outliers", t.marks.fill_null(plain)),
        **{name: t[name] for name in ["persons", "consensus", "p_value", "p_value_kind", "supported"]},
        **{name: t[name] for name in ["codes_per_person", "mean_age", "women", "jaccard"]},
    )
