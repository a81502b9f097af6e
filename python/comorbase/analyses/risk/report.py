"""The report's section on the risk models."""

from comorbase.analyses.cohorts.report import attrition
from comorbase.analyses.risk import charts as risk
from comorbase.report.page import Material, Page


def write(page: Page, data: Material) -> None:
    if not data.settings.get("risk"):
        return
    page.heading(2, "Risk")
    attrition(page, data, "risk.attrition")
    for row in data("risk.outcomes").itertuples():
        page.heading(3, row.outcome)
        if not row.fitted:
            page.text("No model was fitted. The view risk.outcomes in the warehouse says why.", "warning")
            continue
        facts = {"Outcome": row.definition, "A risk means": row.meaning, "For": row.population}
        page.text(" ".join(f"{name}: {text.rstrip('.')}." for name, text in facts.items()))
        _performance(page, data, row.outcome)
        _explanation(page, data, row.outcome)


def _performance(page: Page, data: Material, outcome: str) -> None:
    page.table(
        "Training, validation and test data",
        data.tables["risk.splits"].where(outcome=outcome).ordered("split", ["train", "validation", "test"]),
        {
            "split": "Split",
            "persons": "Persons",
            "event_persons": "With the outcome",
            "instances": "Instances",
            "events": "Events",
            "event_rate": "Event rate:.2%",
        },
        "A person is in one split only. All figures below are from the test persons.",
        "risk.splits",
    )
    page.figure(
        "Discrimination by stage",
        risk.stages(data("risk.metrics", outcome=outcome)),
        "0.5 is guessing and 1 is perfect. The 95% limits resample persons.",
        "risk.metrics",
    )
    page.figure(
        "Calibration of the full model",
        risk.calibration(data("risk.calibration", outcome=outcome, model="full")),
        "On the diagonal, risks come true. Each dot is a tenth of the instances, or several where a tenth has too few "
        "events to show. Bars are 95% limits.",
        "risk.calibration",
    )
    with page.folded("ROC and decision curves"):
        page.figure(
            "ROC curves",
            risk.roc(data("risk.roc", outcome=outcome)),
            "Higher and further left is better. The curves are coarsened, so their area is a little below the AUC.",
            "risk.roc",
        )
        page.figure(
            "Decision curves",
            risk.decision_curve(data("risk.decision_curve", outcome=outcome)),
            "A model helps at a threshold where it lies above both acting on everyone and zero.",
            "risk.decision_curve",
        )


def _explanation(page: Page, data: Material, outcome: str) -> None:
    full = {"outcome": outcome, "model": "full"}
    page.figure(
        "What the full model relies on",
        risk.importance(data("risk.importance", **full)),
        "How far each feature moves the log-odds on average. This explains the model, not the disease.",
        "risk.importance",
    )
    page.figure(
        "Fairness of the full model",
        risk.fairness(data("risk.fairness", **full)),
        "Ratios at the study's threshold. Limits inside the band pass, limits outside it are flagged, and limits "
        "across its edge are inconclusive. Ratios that rest on too few persons are left out.",
        "risk.fairness",
    )
    groups = data.tables["risk.group_calibration"].where(**full)
    page.table(
        "Base rates by group",
        groups.where(attribute=[name for name in groups.frame["attribute"].unique() if name]),
        risk.BASE_RATES,
        "Unequal base rates break parity even for a perfect model.",
        "risk.group_calibration",
    )
