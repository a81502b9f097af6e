"""The report's section on the burden of disease."""

from comorbase.analyses.burden import panels
from comorbase.analyses.burden.settings import EVERY
from comorbase.report.page import MOST_PARTS, Material, Page


def write(page: Page, data: Material) -> None:
    if not len(data("burden.basis")):
        return
    page.heading(2, "Burden of disease")
    page.show(panels.BASIS, panels.LEADING["incidence"], most=25)
    years = data("burden.prevalence")["year"]
    if len(years):
        page.show(panels.LEADING["prevalence"], most=25, year=int(years.max()))
    leading = list(panels.LEADING["incidence"].rows(data).frame["disease"])
    asked = [name for name in data.settings["burden"]["diseases"] if name != EVERY and name in leading]
    for disease in (asked or leading[:3])[:MOST_PARTS]:
        page.heading(3, disease)
        for measure, standardised in panels.STANDARDISED.items():
            usable = len(standardised.rows(data, disease=disease))
            page.show_any(standardised if usable else panels.CRUDE[measure], disease=disease)
        page.show_any(panels.BY_AGE, disease=disease)
        with page.folded("The figures of each year"):
            page.show(*panels.YEARS.values(), disease=disease)
    years = data("burden.multimorbidity")["year"]
    if len(years):
        page.heading(3, "Multimorbidity")
        shown = panels.CONDITIONS, panels.MULTIMORBID, panels.MULTIMORBID_TREND, *panels.COMBINATIONS.values()
        page.show_any(*shown, year=int(years.max()))
