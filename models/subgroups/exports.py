"""The subgroups as disclosure control reads them. Only supported clusters are described."""

import ibis
import ibis.expr.types as ir
from ibis import _

from comorbase.modeling.definitions import model, ref
from comorbase.models.shared.exports import MIN_COUNT, to_protect

CLUSTER = ["index_code", "method", "cluster"]
COMMENTS = {
    "size": "Persons in the cluster.",
    "holders": "Persons of the disease who have it.",
    "spread": "The standard deviation of a normal distribution with these quartiles.",
    "reference_deaths": "Deaths in the reference cluster.",
    "width": "The side of a square cell of the latent map, wider where persons are few.",
}


def _supported(view: str) -> ir.Table:
    return ref(f"subgroups.{view}").semi_join(ref("subgroups.structure").filter(_.supported), "index_code")


DOC = "The rows of the index diseases whose structure is supported."
for name in ("stability", "nesting", "survival", "period_hazards", "mortality", "cluster_demographics"):
    to_protect(f"subgroups.{name}", DOC, lambda name=name: _supported(name))  # type: ignore[misc]


@model("work.export_subgroups_contingency", columns=COMMENTS)
def contingency() -> ir.Table:
    """The tables of supported clusters, with their margins."""
    return _supported("contingency").mutate(
        holders=_.cluster_with + _.rest_with, size=_.cluster_with + _.cluster_without
    )


@model("work.export_subgroups_labs", columns=COMMENTS)
def labs() -> ir.Table:
    """The lab values of supported clusters, with their spread."""
    return _supported("labs").mutate(spread=(_.upper_quartile - _.lower_quartile) / 1.35)


@model("work.export_subgroups_hazards", columns=COMMENTS)
def hazards() -> ir.Table:
    """The hazard ratios of supported clusters, with the deaths that they are measured against."""
    deaths = (_.cluster == _.reference).ifelse(_.deaths, 0).max()
    return _supported("hazards").mutate(reference_deaths=deaths.over(group_by=["index_code", "method", "origin"]))


@model("work.export_subgroups_summary")
def summary() -> ir.Table:
    """The clusters. A label is kept only if each diagnosis that it names has a count that may be shown."""
    rows, rare = ref("subgroups.summary"), ref("subgroups.contingency")
    rare = rare.filter(_.kind == "diagnosis", _.cluster_with < MIN_COUNT).select(*CLUSTER, "variable")
    telling = rows.join(rare, CLUSTER).filter(_.label.contains(_.variable)).select(*CLUSTER, tells=_.label).distinct()
    rows = rows.left_join(telling, CLUSTER).select(rows, "tells")
    return rows.mutate(label=(_.supported & _.tells.isnull()).ifelse(_.label, ibis.null())).drop("tells")


@model("work.export_subgroups_latent_bins", columns=COMMENTS | {"persons": "The cluster's persons in the cell."})
def latent_bins() -> ir.Table:
    """The persons of each cluster in square cells of the latent map, whose centres are x and y."""
    latent = _supported("latent")
    spread = ibis.greatest(_.x.std(), _.y.std(), 1e-6) * ibis.greatest(8 * (MIN_COUNT / latent.count()).sqrt(), 0.15)
    cells = latent.group_by("index_code").agg(width=2.0 ** spread.log2().floor())
    rows = ref("subgroups.latent").join(cells, "index_code")
    rows = rows.join(ref("subgroups.members").drop("person_id"), ["index_code", "person_key"])
    centres = {axis: ((rows[axis] / rows.width).floor() + 0.5) * rows.width for axis in "xy"}
    return rows.group_by(*CLUSTER, "width", **centres).agg(persons=_.count())
