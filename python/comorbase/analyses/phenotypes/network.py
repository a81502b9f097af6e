"""The network of the selected model's features: its backbone, clusters and layout."""

import numpy as np
from scipy import sparse

from comorbase.analyses.phenotypes import persons
from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.engine.cluster_numbers import highest_number
from comorbase.engine.context import Context
from comorbase.engine.steps import Skip, step
from comorbase.udf import backbone, communities, mnb
from comorbase.udf.layout import force_layout
from comorbase.udf.relabel import keep_numbers

FEWEST_FEATURES = 4
"""The strengths of three nodes fix their three weights, so the backbone can find nothing."""
MORE_DATA = "Lengthen the periods in [phenotypes], or lower min_support."


class SelectedModel:
    """What the network is made from."""

    READS = f"{persons.READS} phenotypes.trials phenotypes.features work.phenotype_person_features"
    KEYS = "bins max_correlation backbone_level link_weights"

    def __init__(self, ctx: Context[Phenotypes]) -> None:
        self.section = ctx.settings
        [(self.alpha, self.size)] = ctx.rows("SELECT alpha, features FROM phenotypes.trials WHERE selected")
        cohort = persons.Persons(ctx)
        assigned = cohort.matrix("SELECT person_key, feature_key FROM work.phenotype_person_features", self.size)
        self.features, self.targets = assigned.tocsc(), cohort.targets

    def edges(self, threads: int, times: np.ndarray | None = None) -> tuple[backbone.Edges, np.ndarray]:
        """The backbone, and what its edges weigh in clustering. Each person counts so many times, or once."""
        coefficients = mnb.fit(self.features, self.targets, self.alpha, np.float32, times).coefficients
        weights = backbone.similarity(coefficients, self.section.bins, self.section.max_correlation, threads)
        edges = backbone.backbone(weights, self.section.backbone_level)
        if self.section.link_weights == "bins":
            return edges, edges.weight
        return edges, backbone.edge_similarity(coefficients, edges, self.section.max_correlation)


@step("phenotypes.backbone", reads=SelectedModel.READS, writes="work.phenotype_edges", keys=SelectedModel.KEYS)
def find_edges(ctx: Context[Phenotypes]) -> None:
    model = SelectedModel(ctx)
    if model.size < FEWEST_FEATURES:
        raise Skip(
            f"too little data for a network: the model has {model.size} features, and {FEWEST_FEATURES} are needed. "
            + MORE_DATA
        )
    edges, weights = model.edges(ctx.threads)
    if not len(edges.a):
        raise Skip(
            f"too little data for a network: no two of the {model.size:,} features are more alike than chance allows "
            f"at backbone_level = {model.section.backbone_level}. {MORE_DATA}"
        )
    columns = dict(zip(("key_a", "key_b", "weight", "p_value"), edges, strict=True))
    ctx.write("work.phenotype_edges", columns | ({} if weights is edges.weight else {"similarity": weights}))


def stored_graph(ctx: Context[Phenotypes], nodes: int) -> sparse.csr_array:
    edges = ctx.arrays("SELECT key_a, key_b, coalesce(similarity, weight)::FLOAT AS weight FROM work.phenotype_edges")
    return communities.adjacency(nodes, edges["key_a"], edges["key_b"], edges["weight"])


@step(
    "phenotypes.clustering",
    reads="phenotypes.features work.phenotype_edges",
    writes="phenotypes.clusters",
    keys="clustering resolution study.seed",
)
def find_clusters(ctx: Context[Phenotypes]) -> None:
    section, seed = ctx.settings, ctx.study.seed
    features = ctx.arrays("SELECT feature_key, feature FROM phenotypes.features ORDER BY feature_key")
    graph = stored_graph(ctx, len(features["feature"]))
    labels = communities.clusters(graph, seed, section.clustering, section.resolution)
    x, y = force_layout(graph, labels, seed).T
    before = dict(ctx.previous("SELECT feature, cluster FROM phenotypes.clusters"))
    highest = highest_number(ctx, "features in cluster", "phenotype")
    nodes = {
        "cluster": keep_numbers(features["feature"], labels, before.keys(), before.values(), highest),
        "x": x,
        "y": y,
        "degree": np.diff(graph.indptr),
        "component": communities.components(graph),
    }
    ctx.write("phenotypes.clusters", features | nodes)
