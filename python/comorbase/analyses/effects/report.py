"""The report's section on comparisons of groups."""

import pandas as pd

from comorbase.analyses.effects import panels, verdicts
from comorbase.report.page import Material, Page


def write(page: Page, data: Material) -> None:
    summaries = data("effects.summary")
    if len(summaries):
        page.heading(2, "Comparisons of groups")
    for summary in summaries.itertuples():
        effect = str(summary.effect)
        page.heading(3, effect)
        page.text(f"{summary.exposed} against {summary.comparator}.")
        if summary.verdict != verdicts.ESTIMATED:
            page.text(f"No estimate is given. {verdicts.sentence(str(summary.verdict))}")
        else:
            page.show_any(panels.ESTIMATES, panels.FOREST, panels.RATES, effect=effect)
        page.show_any(panels.TABLE1, panels.BALANCE, panels.OVERLAP, effect=effect)
        with page.folded("Who is in each arm, and the balance of every variable"):
            for arm in ("exposed", "comparator"):
                page.flow(panels.ATTRITION, effect=effect, arm=arm)
            page.show(panels.BALANCES, effect=effect, stage="after")
        for outcome in data("effects.curves", effect=effect)["outcome"].unique():
            parts = (panels.CURVES, panels.RISKS, panels.PERIODS, panels.STRATA)
            page.show_any(*parts, effect=effect, outcome=outcome, model="adjusted")
        if len(data("effects.scan", effect=effect)):
            page.show(panels.SCAN, panels.CATEGORIES, most=25, effect=effect)
        elif pd.notna(summary.scan_verdict) and summary.scan_verdict != summary.verdict:
            page.text(f"The scan has no rows. {verdicts.sentence(str(summary.scan_verdict))}")
