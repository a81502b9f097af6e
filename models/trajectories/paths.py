"""Paths along the directed pairs, and their groups."""

import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import declare, model, ref

PATH = "VARCHAR The categories in order, joined by spaces. The last may be death."
GROUP = "INTEGER The group's number, from 1 by falling number of categories."

declare(
    "work.trajectory_paths",
    "The commonest paths.",
    path=PATH,
    length="INTEGER How many categories it has, death included.",
    persons="BIGINT Persons who took every step in order, each within the window.",
    median_days="DOUBLE Their median number of days from the first category to the last.",
    deaths="BIGINT Persons who died within the window after the last; null where the path ends in death.",
    mortality="DOUBLE The Kaplan-Meier risk of that; null where nobody was followed so long, or deaths are not known.",
    mortality_lower="DOUBLE Its lower 95% limit.",
    mortality_upper="DOUBLE Its upper 95% limit.",
)
declare(
    "trajectories.steps",
    "The steps of each path.",
    path=PATH,
    step="INTEGER The step's place in the path, from 1.",
    earlier="VARCHAR The category that it leaves.",
    later="VARCHAR The category that it reaches, or death.",
    persons="BIGINT Persons who took the whole path.",
    median_days="DOUBLE Their median number of days for this step.",
)
declare(
    "work.trajectory_groups",
    "The community of each category in the graph of the paths.",
    earlier="VARCHAR The category.",
    path_group=GROUP,
)


@model("work.trajectory_graph", stored=True, portable=True, columns={"weight": "Persons, added up over the paths."})
def graph() -> ir.Table:
    """The steps of all paths, except those to death, which would join every group."""
    steps = ref("trajectories.steps").filter(_.later != "death")
    return steps.group_by("earlier", "later").aggregate(weight=_.persons.sum().cast("int64"))


@model("work.trajectory_path_groups")
def path_groups() -> ir.Table:
    """Each path's group: the one that most of its steps start in."""
    steps = ref("trajectories.steps").join(ref("work.trajectory_groups"), "earlier")
    votes = steps.group_by("path", "path_group").aggregate(vote=10 * _.count() + _.step.max()).alias("votes")
    return votes.group_by("path").aggregate(path_group=_.path_group.argmax(_.vote))


@model("trajectories.paths")
def paths() -> ir.Table:
    """Paths of three to five categories, in which each step is a directed pair. A person may take several."""
    found = ref("work.trajectory_paths")
    return found.left_join(ref("work.trajectory_path_groups"), "path").select(*found.columns, "path_group")


@model(
    "trajectories.groups",
    columns={
        "paths": "How many paths it has.",
        "commonest_path": "The one with the most persons.",
        "persons": "Persons who took that path.",
    },
)
def groups() -> ir.Table:
    """Groups of paths that run through the same categories."""
    t = ref("trajectories.paths")
    first = t.path.first(order_by=[t.persons.desc(), t.path])
    return t.group_by("path_group").aggregate(paths=t.count(), commonest_path=first, persons=t.persons.max())
