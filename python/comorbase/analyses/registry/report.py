"""The report's section on the data."""

from comorbase.analyses.registry import panels
from comorbase.report.page import Material, Page


def write(page: Page, data: Material) -> None:
    page.heading(2, "Data")
    page.show_any(panels.LOADED, panels.RULES, panels.YEARS)
