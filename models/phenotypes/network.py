"""The generalised disease network: its edges, its named clusters and how stable they are."""

import ibis
import ibis.expr.types as ir

from comorbase.modeling.definitions import declare, model, ref

CLUSTER = (
    "INTEGER The cluster's number, which it keeps while it persists across refreshes; -1 for a feature with no edge."
)
KIND = "VARCHAR seed (the same network clustered again) or resample (rebuilt from a bootstrap sample of persons)."
RUN = "INTEGER The repeat's number within its kind, from 1."
NAMING_CATEGORIES = 3
STABLE_JACCARD = 0.75

declare(
    "work.phenotype_edges",
    "The backbone of the network, on integer keys.",
    key_a="INTEGER The lower feature_key.",
    key_b="INTEGER The higher feature_key.",
    weight="INTEGER The bin, from 0, of the Gaussian mutual information of the two features' coefficients.",
    similarity="DOUBLE That mutual information itself, in nats; null unless link_weights asks for it.",
    p_value="DOUBLE The chance of at least this weight under the weighted configuration model.",
)

declare(
    "phenotypes.clusters",
    "The nodes of the network: each feature of the selected model, with its cluster and its place in the drawing.",
    feature_key="INTEGER The feature's place in the order of assignment, from 0. Not stable.",
    feature="VARCHAR A set of items, sorted and joined by spaces.",
    cluster=CLUSTER,
    x="DOUBLE Horizontal place in the force-directed layout, from -1 to 1.",
    y="DOUBLE Vertical place in the force-directed layout, from -1 to 1.",
    degree="INTEGER Number of edges.",
    component="INTEGER The connected part of the network that it lies in; 1 is the largest.",
)

declare(
    "phenotypes.stability",
    "How closely each repeat of the clustering agrees with the published clusters, over the features that have one.",
    kind=KIND,
    run=RUN,
    clusters="INTEGER Clusters that the repeat found.",
    adjusted_rand="DOUBLE Adjusted Rand index: 1 for the same clusters, about 0 for unrelated ones.",
    normalized_mutual_information="DOUBLE Normalised mutual information: 1 for the same clusters.",
)

declare(
    "work.phenotype_recovery",
    "How well each repeat of the clustering recovers each cluster.",
    kind=KIND,
    run=RUN,
    cluster=CLUSTER,
    jaccard="DOUBLE Jaccard index of the cluster's features with those of the repeat's closest cluster.",
)


@model("phenotypes.edges", columns={"feature_a": "The feature assigned earlier.", "feature_b": "The other feature."})
def edges() -> ir.Table:
    """The pairs of features whose coefficients are more alike than their overall similarity to others explains."""
    kept, features = ref("work.phenotype_edges"), ref("phenotypes.features")
    first = features.select(key_a=features.feature_key, feature_a=features.feature)
    second = features.select(key_b=features.feature_key, feature_b=features.feature)
    return (
        kept.join(first, "key_a")
        .join(second, "key_b")
        .select("feature_a", "feature_b", "weight", "p_value", "similarity")
    )


@model(
    "work.phenotype_cluster_categories",
    stored=True,
    columns={
        "features": "Features of the cluster that hold the category.",
        "persons": "Persons who are assigned a feature of the cluster that holds the category.",
    },
)
def cluster_categories() -> ir.Table:
    """The categories in each cluster's features."""
    held = ref("phenotypes.feature_items").join(ref("phenotypes.clusters"), "feature_key")
    assigned = held.join(ref("work.phenotype_person_features"), "feature_key")
    return assigned.group_by("cluster", "category").aggregate(
        features=assigned.feature_key.nunique(), persons=assigned.person_key.nunique()
    )


@model(
    "work.phenotype_cluster_names",
    columns={
        "label": "The cluster's commonest categories.",
        "name": "The titles of the cluster's commonest categories.",
    },
)
def cluster_names() -> ir.Table:
    """Each cluster, named by the categories that most persons have in it."""
    found, categories = ref("work.phenotype_cluster_categories"), ref("codes.categories")
    place = ibis.row_number().over(group_by=found.cluster, order_by=[found.persons.desc(), found.category])
    ranked = found.filter(found.cluster >= 0).mutate(place=place)
    top = ranked.filter(ranked.place < NAMING_CATEGORIES).left_join(categories, "category")
    return top.group_by("cluster").aggregate(
        label=top.category.group_concat(", ", order_by=top.place),
        name=top.title.coalesce(top.category).group_concat("; ", order_by=top.place),
    )


@model(
    "phenotypes.cluster_summary",
    stored=True,
    columns={
        "features": "Features in the cluster.",
        "persons": "Persons who are assigned at least one of its features.",
        "seed_jaccard": "Mean Jaccard index with the closest cluster found under other seeds.",
        "resample_jaccard": "Mean Jaccard index with the closest cluster found in bootstrap samples of the persons.",
        "stable": f"Whether resample_jaccard is at least {STABLE_JACCARD}; null without resamples.",
    },
)
def cluster_summary() -> ir.Table:
    """One row per cluster, with its name, size and stability."""
    recovery = ref("work.phenotype_recovery")
    assigned = ref("phenotypes.clusters").join(ref("work.phenotype_person_features"), "feature_key")
    sizes = assigned.group_by("cluster").aggregate(
        features=assigned.feature_key.nunique(), persons=assigned.person_key.nunique()
    )
    means = recovery.group_by("cluster").aggregate(
        **{
            f"{kind}_jaccard": recovery.jaccard.mean(where=recovery.kind == kind).round(10).cast("float64")
            for kind in ("seed", "resample")
        }
    )
    joined = ref("work.phenotype_cluster_names").join(sizes, "cluster").left_join(means, "cluster")
    return joined.select(
        "cluster",
        "label",
        "name",
        "features",
        "persons",
        "seed_jaccard",
        "resample_jaccard",
        stable=joined.resample_jaccard >= STABLE_JACCARD,
    )


@model(
    "phenotypes.code_clusters",
    columns={
        "rank": "The cluster's place among the category's clusters, from 1, by features and then persons.",
        "clusters": "Number of clusters that the category falls in.",
    },
)
def code_clusters() -> ir.Table:
    """For every category, the clusters of the whole network that its features fall in."""
    found = ref("work.phenotype_cluster_categories")
    names = ref("phenotypes.cluster_summary").select("cluster", "label", "name")
    joined = found.join(names, "cluster").left_join(ref("codes.categories"), "category")
    named = joined.select("category", "title", "cluster", "label", "name", "features", "persons")
    order = [named.features.desc(), named.persons.desc(), named.cluster]
    return named.mutate(
        rank=ibis.row_number().over(group_by=named.category, order_by=order) + 1,
        clusters=named.cluster.count().over(group_by=named.category),
    )


@model("phenotypes.nodes")
def nodes() -> ir.Table:
    """Everything needed to draw the network's nodes: each feature with its place, size and cluster's name."""
    names = ref("phenotypes.cluster_summary").select("cluster", "label", "name")
    features = ref("phenotypes.features").select("feature_key", "size", "persons")
    joined = ref("phenotypes.clusters").join(features, "feature_key").left_join(names, "cluster")
    return joined.select("feature", "size", "persons", "cluster", "label", "name", "x", "y", "degree", "component")
