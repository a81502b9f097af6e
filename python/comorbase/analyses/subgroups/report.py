"""The report's section on patient subgroups."""

from typing import Any

from comorbase.analyses.subgroups import panels
from comorbase.charts.theme import titled
from comorbase.report.page import MOST_PARTS, Material, Page


def write(page: Page, data: Material) -> None:
    if not data.settings.get("subgroups"):
        return
    page.heading(2, "Patient subgroups")
    page.text(
        "Uneven coding or follow-up alone also gives clusters. So clusters are described only for a disease that has "
        "clearly more structure than shuffled data with the same numbers of codes."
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
        _method(page, index_code=code, method=first)
        for method in others:
            with page.folded(panels.METHODS[method]):
                _method(page, index_code=code, method=method)
        with page.folded("Who is included, and their age and sex"):
            page.show(panels.ATTRITION, panels.AGE_AND_SEX, index_code=code)


def _method(page: Page, **own: Any) -> None:
    page.show_any(panels.CLUSTERS, panels.LATENT_MAP, **own)
    page.show(panels.PREVALENCE, **own)
    with page.folded("The same as odds ratios"):
        page.show(panels.ODDS_RATIOS, **own)
    page.show_any(panels.LABS, panels.SURVIVAL, panels.HAZARDS, **own, origin="landmark")
