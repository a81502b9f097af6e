"""Clusters of a weighted network, and how far two clusterings agree."""

import contextlib
import io
import threading
import warnings
from functools import cache
from types import ModuleType

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from comorbase.udf.machine import kernel

Labels = NDArray[np.int64]
Floats = NDArray[np.float64]

UNCLUSTERED = -1
_IMPORTING = threading.Lock()


def adjacency(
    nodes: int, a: NDArray[np.integer], b: NDArray[np.integer], weight: NDArray[np.number]
) -> sparse.csr_array:
    """The symmetric matrix of an undirected network whose edges are each listed once."""
    upper = sparse.csr_array((weight.astype(np.float32), (a, b)), shape=(nodes, nodes))
    return sparse.csr_array(upper + upper.T)


def clusters(graph: sparse.csr_array, seed: int, method: str = "louvain", resolution: float = 1.0) -> Labels:
    """Each node's cluster, numbered from 1 by falling size; UNCLUSTERED for a node with no edge."""
    linked = np.diff(graph.indptr) > 0
    labels = np.full(len(linked), UNCLUSTERED)
    if linked.any():
        found = louvain(graph, seed, resolution) if method == "louvain" else _by_cdlib(graph, method)
        labels[linked] = _by_size(found[linked])
    return labels


def components(graph: sparse.csr_array) -> Labels:
    """Each node's connected component, numbered from 1 by falling size."""
    return _by_size(connected_components(graph, directed=False)[1])


def _by_size(labels: Labels) -> Labels:
    _, first, inverse, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.lexsort((first, -sizes)).argsort()[inverse] + 1


def louvain(graph: sparse.csr_array, seed: int, resolution: float = 1.0) -> Labels:
    """Blondel et al.'s modularity clustering, on the sparse matrix itself: a network here has millions of edges.

    After the clusters of a level have been merged, its nodes may move once more (Rotta and Noack 2011).
    """
    nodes = graph.shape[0]
    if not graph.nnz:
        return np.arange(nodes)
    order = np.random.default_rng(seed).permutation(nodes)
    ends = (part.astype(np.int32, copy=False).view(np.uint32) for part in (graph.indptr, graph.indices))
    arrays = (*ends, graph.data, order, np.empty(nodes + 1, np.int64))

    def moved(cluster: Labels) -> Labels:
        _move_nodes(*arrays, *np.zeros((3, nodes)), cluster, float(resolution))
        return cluster

    kept, merged = np.unique(moved(np.arange(nodes)), return_inverse=True)
    if len(kept) == nodes:
        return merged
    index = np.arange(nodes + 1, dtype=graph.indices.dtype)
    membership = sparse.csr_array((np.ones(nodes, graph.dtype), merged.astype(index.dtype), index))
    coarse = louvain(sparse.csr_array(membership.T @ (graph @ membership)), seed, resolution)
    return moved(coarse[merged])


@kernel
def _move_nodes(
    starts: NDArray[np.uint32],
    neighbours: NDArray[np.uint32],
    weights: NDArray[np.float32],
    order: Labels,
    touched: Labels,
    link: Floats,
    strength: Floats,
    cluster_strength: Floats,
    cluster: Labels,
    resolution: float,
) -> None:
    """Move each node to the neighbouring cluster that gains the most modularity, until none moves."""
    total = 0.0
    for node in range(len(order)):
        for place in range(starts[node], starts[node + 1]):
            strength[node] += weights[place]
        total += strength[node]
    for node in order:
        cluster_strength[cluster[node]] += strength[node]
    scale = resolution / total
    moved = True
    while moved:
        moved = False
        for node in order:
            count = 0
            for place in range(starts[node], starts[node + 1]):
                if neighbours[place] != node:
                    other = cluster[neighbours[place]]
                    touched[count] = other
                    count += link[other] == 0
                    link[other] += weights[place]
            best = cluster[node]
            cluster_strength[best] -= strength[node]
            best_gain = link[best] - scale * strength[node] * cluster_strength[best]
            for other in touched[:count]:
                gain = link[other] - scale * strength[node] * cluster_strength[other]
                if gain > best_gain + 1e-9 * strength[node]:
                    best, best_gain = other, gain
                link[other] = 0
            moved |= best != cluster[node]
            cluster[node] = best
            cluster_strength[best] += strength[node]


@cache
def _cdlib() -> ModuleType:
    # On import it lists the optional packages that it lacks on stdout, and its docstrings raise warnings.
    with _IMPORTING, contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        import cdlib
        import cdlib.algorithms
        import cdlib.evaluation
    return cdlib


def _by_cdlib(graph: sparse.csr_array, method: str) -> Labels:
    """One of cdlib's methods that draw no random numbers, on each component by itself."""
    import networkx

    algorithm = getattr(_cdlib().algorithms, method)
    options = {"weight": "weight"} if method == "greedy_modularity" else {}
    network = networkx.from_scipy_sparse_array(graph)
    labels = np.arange(graph.shape[0])
    for component in networkx.connected_components(network):
        nodes = np.array(sorted(component))
        part = networkx.from_scipy_sparse_array(graph[nodes][:, nodes])
        for members in algorithm(part, **options).communities if len(nodes) > 2 else [range(len(nodes))]:
            found = nodes[[int(member) for member in members]]
            labels[found] = found.min()
    return labels


def agreement(labels: Labels, other: Labels) -> tuple[float, float]:
    """cdlib's adjusted Rand index and normalised mutual information, over the nodes that labels puts in a cluster."""
    cdlib = _cdlib()
    first, second = (
        cdlib.NodeClustering([np.flatnonzero(side == label).tolist() for label in np.unique(side)], None)
        for side in _comparable(labels, other)
    )
    measures = cdlib.evaluation.adjusted_rand_index, cdlib.evaluation.normalized_mutual_information
    rand, information = (float(measure(first, second).score) for measure in measures)
    return rand, information


def recovery(labels: Labels, other: Labels) -> dict[int, float]:
    """For each cluster of labels, its Jaccard index with the closest cluster of other (Hennig 2007)."""
    first, second = _comparable(labels, other)
    (rows, columns), shared = np.unique([first, second], axis=1, return_counts=True)
    jaccard = shared / (np.bincount(first)[rows] + np.bincount(second)[columns] - shared)
    return {int(label): float(jaccard[rows == label].max()) for label in np.unique(first)}


def _comparable(labels: Labels, other: Labels) -> tuple[Labels, Labels]:
    """Both labels of the nodes that have a cluster. One that other leaves unclustered is a cluster of its own."""
    alone = other.max() + 1 + np.arange(len(other))
    kept = labels != UNCLUSTERED
    return labels[kept], np.where(other == UNCLUSTERED, alone, other)[kept]
