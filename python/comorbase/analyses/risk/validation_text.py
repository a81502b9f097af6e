"""A validation for the terminal, and as files that may leave."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from comorbase.analyses.risk.validate import Validation
from comorbase.panels.cells import with_limits

MOST_NAMED = 25
MEASURES = {
    "auc": ("AUC", ".3f"),
    "pr_auc": ("Average precision", ".3f"),
    "brier": ("Brier score", ".4f"),
    "observed_expected": ("Observed / expected", ".2f"),
    "calibration_slope": ("Calibration slope", ".2f"),
}
STATUS = {
    "lacking": "lacking here, and so absent or missing for nearly everyone",
    "left out": "left out",
    "much rarer": "much rarer here than in training",
    "shifted": "often outside their usual range in training",
}


def _limits(row: Any, value: str, prefix: str, form: str) -> str:
    return with_limits(row[value], row[f"{prefix}lower"], row[f"{prefix}upper"], form) or "undefined"


def _outcome(found: Validation, outcome: str) -> Iterator[str]:
    metrics = found.metrics[found.metrics["outcome"] == outcome].sort_values("stage").set_index("model")
    curve = found.decision_curve[(found.decision_curve["outcome"] == outcome) & found.decision_curve["stated"]]
    first, threshold = metrics.iloc[0], curve["threshold"].iloc[0]
    yield (
        f"{outcome}: {first['persons']:,} persons, {first['instances']:,} instances, {first['events']:,} events, "
        f"{first['censored']:,} censored. Observed risk {first['observed']:.2%}."
    )
    table = {}
    for model, row in metrics.iterrows():
        benefit = _limits(curve.set_index("model").loc[str(model)], "net_benefit", "", ".4f")
        table[model] = {"Mean risk": f"{row['predicted']:.2%}"}
        table[model] |= {title: _limits(row, name, f"{name}_", form) for name, (title, form) in MEASURES.items()}
        table[model][f"Net benefit at {100 * threshold:.3g}%"] = benefit
    yield pd.DataFrame(table).to_string()
    yield f"Acting on everyone has a net benefit of {curve['treat_all'].iloc[0]:.4f}."
    judged = next((model for model in metrics.index if model not in ("logistic", "recalibrated")), "logistic")
    ratios = found.fairness[(found.fairness["outcome"] == outcome) & (found.fairness["model"] == judged)]
    if len(ratios):
        yield f"Fairness of {judged}:"
    for _, row in ratios.iterrows():
        groups = f"{row['attribute']} {row['group_name']} over {row['reference_group']}"
        yield f"  {groups}, {row['metric'].replace('_', ' ')}: {_limits(row, 'ratio', '', '.2f')}, {row['verdict']}"
    yield ""


def lines(found: Validation) -> Iterator[str]:
    for outcome in found.metrics["outcome"].unique():
        yield from _outcome(found, outcome)
    status = found.features["status"]
    yield f"{(status == 'present').sum()} of the model's {len(status)} features are present as in training."
    for word, meaning in STATUS.items():
        if names := found.features["feature"][status == word].tolist():
            yield f"{len(names)} {'is' if len(names) == 1 else 'are'} {meaning}:"
            yield from (f"  {name}" for name in names[:MOST_NAMED])
            yield from [f"  and {len(names) - MOST_NAMED} more, which --output lists"] * (len(names) > MOST_NAMED)
    yield from found.notes


def write(found: Validation, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in found.exportable.items():
        (folder / f"validation.{name}.csv").write_bytes(table.csv())
