"""The report's section on trajectories."""

from comorbase.analyses.trajectories import panels
from comorbase.report.page import Material, Page


def write(page: Page, data: Material) -> None:
    if not data.settings.get("trajectories"):
        return
    page.heading(2, "Trajectories")
    page.show(panels.DIRECTED, most=30)
    for category in panels.FLOW.rows(data).frame["earlier"].unique()[:3]:
        page.show(panels.flow_through(category), category=category)
    page.show_any(panels.TIMELINES)
    page.show(panels.GROUPS, panels.PATHS, most=30)
    page.show_any(panels.TOGETHER)
    with page.folded("The pairs that go together, in figures"):
        page.show(panels.ALL_TOGETHER, most=50)
