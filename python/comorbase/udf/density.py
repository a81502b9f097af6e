"""HDBSCAN on latent points, many of which are tied because persons share a profile."""

import numpy as np
from scipy.spatial import KDTree

SAMPLE = 4000  # persons; 1% of them are enough neighbours for a density


def cluster_points(points: np.ndarray, counts: np.ndarray, min_cluster_size: int, min_samples: int) -> np.ndarray:
    """The cluster of each distinct point, which `counts` persons share, or -1 for an outlier.

    A point that enough persons share is infinitely dense, and so is a cluster whatever their number. It is repeated
    no more than that: HDBSCAN would be slow on the copies, and could put them in different clusters.
    """
    from hdbscan import hdbscan

    copies = np.minimum(counts, max(min_cluster_size, min_samples + 1))
    if copies.sum() <= min_samples + 1:
        return np.full(len(points), -1)
    labels = hdbscan(
        np.repeat(points, copies, axis=0),
        min_cluster_size=min_cluster_size,
        min_samples=min_samples,
        algorithm="boruvka_kdtree",
        approx_min_span_tree=False,
        core_dist_n_jobs=1,
    )[0]
    return np.maximum.reduceat(labels, np.cumsum(copies) - copies)


def thinned(counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The persons at each point in a random sample of at most SAMPLE."""
    return rng.multivariate_hypergeometric(counts, SAMPLE) if counts.sum() > SAMPLE else counts


def join_nearest(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The labels, with each outlier in the cluster of the nearest point that has one."""
    inside = labels >= 0
    return labels[inside][KDTree(points[inside]).query(points)[1]] if inside.any() else labels


def reach(points: np.ndarray, counts: np.ndarray, labels: np.ndarray, min_samples: int) -> np.ndarray:
    """For each point, the greatest core distance in its cluster: how sparse a place may be and still belong to it."""
    everyone = np.repeat(points, np.minimum(counts, min_samples + 1), axis=0)
    core = KDTree(everyone).query(points, k=[min(min_samples + 1, len(everyone))])[0][:, 0]
    widest = np.zeros(labels.max() + 2)
    np.maximum.at(widest, labels + 1, core)
    return np.where(labels >= 0, widest[labels + 1], 0)
