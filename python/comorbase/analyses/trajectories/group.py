"""Group the paths by the communities of the graph that they make."""

import numpy as np

from comorbase.engine.context import Context
from comorbase.engine.steps import step
from comorbase.udf.communities import adjacency, clusters


@step("trajectories.group", reads="work.trajectory_graph", writes="work.trajectory_groups")
def group(ctx: Context) -> None:
    edges = ctx.arrays("SELECT earlier, later, weight FROM work.trajectory_graph ORDER BY ALL")
    names, ends = np.unique(np.concatenate([edges["earlier"], edges["later"]]), return_inverse=True)
    if len(names):
        earlier, later = ends.reshape(2, -1)
        groups = clusters(adjacency(len(names), earlier, later, edges["weight"]), 0, "greedy_modularity")
        ctx.write("work.trajectory_groups", {"earlier": names, "path_group": groups})
