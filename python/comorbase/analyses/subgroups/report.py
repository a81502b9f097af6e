"""The report's section on patient subgroups."""

from typing import Any

from comorbase.analyses.subgroups import panels
from comorbase.charts.theme import titled
from comorbase.disclosure.rounding import significant
from comorbase.panels import Rows, Table
from comorbase.report.page import MOST_PARTS, Material, Page


def _ratios(rows: Rows) -> dict[str, Any]:
    logs = {"odds_ratio": "log10_odds_ratio", "lower": "lower", "upper": "upper"}
    return {name: significant(10 ** rows.frame[log].astype(float).to_numpy(), 2) for name, log in logs.items()}


_ODDS_RATIOS = Table(
    panels.ODDS_RATIOS.asking(only="significant").query,
    "Odds ratios of what marks the clusters",
    "Each cluster against all other persons with the disease, where the difference is significant. The clusters were "
    "formed from these diagnoses, so the ratios describe them and test nothing.",
    {"cluster": "Cluster", "variable": "Variable", "title": "Title", "prevalence": "In the cluster:.1%"}
    | {"rest_prevalence": "In the rest:.1%", "odds_ratio lower upper": "Odds ratio:,.3f", "q_value": "q:.1e"},
    derive=_ratios,
)


def write(page: Page, data: Material) -> None:
    if not data.settings.get("subgroups"):
        return
    page.heading(2, "Patient subgroups")
    page.text(
        "Persons can be clustered whether or not they fall into kinds. So clusters are described only for a disease "
        "that has clearly more structure than the shuffled data which the methods describe."
    )
    page.show(panels.VERDICTS)
    supported = data("subgroups.diseases", index_code=list(data("subgroups.structure", supported=True)["index_code"]))
    if len(supported) > MOST_PARTS:
        page.text(f"The {MOST_PARTS} largest of these diseases follow. The exported tables hold them all.")
    for disease in supported.nlargest(MOST_PARTS, "persons").itertuples():
        code = disease.index_code
        page.heading(3, titled(code, disease.title))
        found = set(data("subgroups.summary", index_code=code)["method"])
        first, *others = [method for method in panels.METHODS if method in found] or ["lca"]
        page.heading(4, panels.METHODS[first])
        with page.about(panels.METHODS[first]):
            _method(page, data, index_code=code, method=first)
        for method in others:
            with page.folded(panels.METHODS[method]), page.about(panels.METHODS[method]):
                _method(page, data, index_code=code, method=method)
        with page.folded("Which clusters are stable"):
            page.show(panels.STABILITY, index_code=code)
        with page.folded("Who is included, and their age and sex"):
            page.flow(panels.ATTRITION, index_code=code)
            page.show(panels.AGE_AND_SEX, index_code=code)
            page.show_any(panels.REGISTRY_AGE_AND_SEX, index_code=code)


def _method(page: Page, data: Material, **own: Any) -> None:
    if data("subgroups.summary", **own)["cluster"].eq(-1).all():
        page.text("This method found no cluster that is stable.")
        return
    page.show_any(panels.CLUSTERS, panels.LATENT_MAP, **own)
    page.show(panels.PREVALENCE, **own)
    with page.folded("The same as odds ratios"):
        page.show(panels.ODDS_RATIOS, _ODDS_RATIOS, most=500, **own)
    followed = (panels.SURVIVAL, panels.HAZARDS, panels.HAZARD_RATIOS, panels.PERIOD_HAZARDS)
    page.show_any(panels.LABS, *followed, **own, origin="landmark")
    if data("subgroups.hazards", **own, origin="landmark").empty:
        page.show_any(panels.DEATHS, **own)
