"""The report's section on the risk models."""

from comorbase.analyses.risk import panels
from comorbase.report.page import Material, Page


def write(page: Page, data: Material) -> None:
    if not data.settings.get("risk"):
        return
    page.heading(2, "Risk")
    with page.folded("Characteristics by split"):
        page.show(panels.CHARACTERISTICS)
    for row in data("risk.outcomes").itertuples():
        page.heading(3, row.outcome)
        page.flow(panels.attrition_for(data("risk.attrition")), outcome=row.outcome)
        if not row.fitted:
            page.text("No model was fitted. The view risk.outcomes in the warehouse says why.", "warning")
            continue
        facts = {"Outcome": row.definition, "A risk means": row.meaning, "For": row.population}
        page.text(" ".join(f"{name}: {text.rstrip('.')}." for name, text in facts.items()))
        full = {"outcome": row.outcome, "model": "full"}
        page.show(panels.SPLITS, panels.STAGES["auc"], panels.MEASURES, panels.CALIBRATION, **full)
        with page.folded("ROC and decision curves"):
            page.show(panels.ROC, panels.DECISION_CURVES, **full)
        page.show(panels.IMPORTANCE, panels.FAIRNESS, panels.BASE_RATES, **full)
        with page.folded("Fairness in figures"):
            page.show(panels.VERDICTS, **full)
        with page.folded("Model card"):
            page.show(panels.CARD, **full)
