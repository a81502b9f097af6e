"""A force-directed drawing of a network, with the forces of ForceAtlas2 (Jacomy et al. 2014)."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from comorbase.udf.machine import kernel

Singles = NDArray[np.float32]

ROUNDS = 300
REPELLING_NODES = 1024
"""In each round a random sample of this many nodes repels for all, so a round's cost is linear in the nodes."""
ATTRACTION = 30.0


def force_layout(graph: sparse.csr_array, clusters: NDArray[np.integer], seed: int) -> NDArray[np.float64]:
    """Nodes by (x, y) within -1 and 1. Edges pull, all nodes repel, and gravity keeps the components together.

    The nodes of a cluster start side by side, which spares the rounds that untangle a random start.
    """
    nodes = graph.shape[0]
    random = np.random.default_rng(seed)
    groups, group = np.unique(clusters, return_inverse=True)
    start = random.normal(0, 0.5, (len(groups), 2))[group] + random.normal(0, 0.05, (nodes, 2))
    x, y = np.ascontiguousarray(start.T, dtype=np.float32)
    # Scaling by both ends' strengths keeps a dense cluster from shrinking to a point.
    scale = sparse.diags_array(1 / np.sqrt(np.maximum(graph.sum(axis=1), 1e-9)), dtype=np.float32)
    pull = sparse.csr_array(scale @ graph @ scale) * np.float32(ATTRACTION)
    stiffness = pull.sum(axis=1) + 1
    push_x, push_y = np.empty_like(x), np.empty_like(y)
    for reach in np.geomspace(0.3, 0.002, ROUNDS):
        sample = random.choice(nodes, min(nodes, REPELLING_NODES), replace=False)
        _repel(x, y, x[sample], y[sample], push_x, push_y)
        move_x, move_y = (push_x + pull @ x) / stiffness - x, (push_y + pull @ y) / stiffness - y
        damping = 0.7 / np.maximum(1, np.hypot(move_x, move_y) / np.float32(reach))
        x += damping * move_x
        y += damping * move_y
    places = np.column_stack([x, y]).astype(np.float64)
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    places /= max(np.abs(places).max(), 1e-9)
    return places.round(5)


@kernel(fastmath=True)
def _repel(x: Singles, y: Singles, from_x: Singles, from_y: Singles, push_x: Singles, push_y: Singles) -> None:
    """Write the mean push on each node, which falls as 1 / distance."""
    for node in range(len(x)):
        sum_x = sum_y = np.float32(0)
        for other in range(len(from_x)):
            dx, dy = x[node] - from_x[other], y[node] - from_y[other]
            inverse = np.float32(1) / (dx * dx + dy * dy + np.float32(1e-5))
            sum_x += dx * inverse
            sum_y += dy * inverse
        push_x[node], push_y[node] = sum_x / len(from_x), sum_y / len(from_x)
