"""HDBSCAN on latent points, many of which are tied because persons share a profile."""

import numpy as np
from hdbscan import hdbscan
from scipy.spatial import KDTree


def cluster_points(points: np.ndarray, counts: np.ndarray, min_cluster_size: int, min_samples: int) -> np.ndarray:
    """The cluster of each distinct point, which `counts` persons share, or -1 for an outlier.

    A point that enough persons share is infinitely dense, and so is a cluster whatever their number. It is repeated
    no more than that: HDBSCAN would be slow on the copies, and could put them in different clusters.
    """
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


def reach(points: np.ndarray, counts: np.ndarray, labels: np.ndarray, min_samples: int) -> np.ndarray:
    """For each point, the greatest core distance in its cluster: how sparse a place may be and still belong to it."""
    everyone = np.repeat(points, np.minimum(counts, min_samples + 1), axis=0)
    core = KDTree(everyone).query(points, k=[min(min_samples + 1, len(everyone))])[0][:, 0]
    widest = np.zeros(labels.max() + 2)
    np.maximum.at(widest, labels + 1, core)
    return np.where(labels >= 0, widest[labels + 1], 0)
