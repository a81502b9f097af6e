"""Cluster the network again under other seeds, and rebuild it from bootstrap samples of the persons."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from comorbase.analyses.phenotypes.network import SelectedModel, stored_graph
from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.udf import communities

PAIRS_AT_ONCE = 4 * 10**8
"""Networks are rebuilt side by side while they have no more pairs of features than this between them."""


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
    for done, (kind, number, found) in enumerate(_repeats(ctx, len(labels), seeds)):
        ctx.progress(done, seeds + section.stability_resamples, f"{kind}s")
        rand, information = communities.agreement(labels, found)
        repeat = {"kind": kind, "run": number}
        measures = {"adjusted_rand": round(rand, 12), "normalized_mutual_information": round(information, 12)}
        summaries.append(repeat | measures | {"clusters": max(int(found.max()), 0)})
        recovered = communities.recovery(labels, found)
        recoveries += [repeat | {"cluster": cluster, "jaccard": jaccard} for cluster, jaccard in recovered.items()]
    ctx.write("phenotypes.stability", summaries)
    ctx.write("work.phenotype_recovery", recoveries)


def _repeats(ctx: Context[Phenotypes], nodes: int, seeds: int) -> Iterator[tuple[str, int, communities.Labels]]:
    """Each repeat's kind, number and clusters. A resample keeps the model's features and smoothing."""
    section, seed = ctx.settings, ctx.study.seed
    clusters = partial(communities.clusters, method=section.clustering, resolution=section.resolution)
    graph, model = stored_graph(ctx, nodes), SelectedModel(ctx) if section.stability_resamples else None
    workers = int(np.clip(2 * PAIRS_AT_ONCE // nodes**2, 1, ctx.threads))

    def repeat(kind: str, number: int) -> tuple[str, int, communities.Labels]:
        if kind == "seed" or model is None:
            return kind, number, clusters(graph, seed + number)
        persons = model.features.shape[0]
        drawn = np.random.default_rng([seed, number]).integers(persons, size=persons)
        edges, weights = model.edges(ctx.threads // workers, np.bincount(drawn, minlength=persons))
        return kind, number, clusters(communities.adjacency(nodes, edges.a, edges.b, weights), seed + number)

    with threadpool_limits(1, "blas"), ThreadPoolExecutor(workers) as pool:
        for kind, count in (("seed", seeds), ("resample", section.stability_resamples)):
            yield from pool.map(partial(repeat, kind), range(1, count + 1))
