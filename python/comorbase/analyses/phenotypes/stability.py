"""Cluster the network again under other seeds, and rebuild it from bootstrap samples of the persons."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from comorbase.analyses.phenotypes.network import SelectedModel, stored_graph
from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.udf import communities


@step(
    "phenotypes.repeats",
    reads=[SelectedModel.READS, "work.phenotype_edges phenotypes.clusters"],
    writes="phenotypes.stability work.phenotype_recovery",
    keys=[SelectedModel.KEYS, "clustering resolution stability_seeds stability_resamples study.seed"],
)
def repeat_clustering(ctx: Context[Phenotypes]) -> None:
    section = ctx.settings
    labels = ctx.arrays("SELECT cluster FROM phenotypes.clusters ORDER BY feature_key")["cluster"].astype(np.int64)
    seeds = section.stability_seeds if section.clustering == "louvain" else 0
    summaries, recoveries = [], []
    for done, (kind, number, graph, seed) in enumerate(_repeats(ctx, len(labels), seeds)):
        ctx.progress(done, seeds + section.stability_resamples, f"{kind}s")
        found = communities.clusters(graph, seed, section.clustering, section.resolution)
        rand, information = communities.agreement(labels, found)
        repeat = {"kind": kind, "run": number}
        measures = {"adjusted_rand": round(rand, 12), "normalized_mutual_information": round(information, 12)}
        summaries.append(repeat | measures | {"clusters": max(int(found.max()), 0)})
        recovered = communities.recovery(labels, found)
        recoveries += [repeat | {"cluster": cluster, "jaccard": jaccard} for cluster, jaccard in recovered.items()]
    ctx.write("phenotypes.stability", summaries)
    ctx.write("work.phenotype_recovery", recoveries)


def _repeats(ctx: Context[Phenotypes], nodes: int, seeds: int) -> Iterator[tuple[str, int, sparse.csr_array, int]]:
    """Each repeat's kind, number, network and seed. A resample keeps the model's features and smoothing."""
    graph = stored_graph(ctx, nodes)
    for number in range(1, seeds + 1):
        yield "seed", number, graph, ctx.study.seed + number
    if resamples := ctx.settings.stability_resamples:
        model = SelectedModel(ctx)
        persons = model.features.shape[0]
        for number in range(1, resamples + 1):
            rows = np.sort(np.random.default_rng([ctx.study.seed, number]).integers(persons, size=persons))
            edges, weights = model.edges(rows)
            graph = communities.adjacency(nodes, edges.a, edges.b, weights)
            yield "resample", number, graph, ctx.study.seed + number
