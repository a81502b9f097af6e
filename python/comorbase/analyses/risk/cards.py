"""A model card for each model, in Markdown."""

import json
import re
from typing import Any

from comorbase.analyses.risk.settings import BASELINE, Risk
from comorbase.engine.context import Context
from comorbase.engine.steps import step

LEADING = 6
STATISTICS = {
    "auc": ("AUC", 3),
    "auc_gain": ("AUC minus the logistic baseline's", 3),
    "pr_auc": ("Average precision", 3),
    "brier": ("Brier score", 4),
    "observed_expected": ("Observed over expected events", 2),
    "calibration_slope": ("Calibration slope", 2),
}
LIMITS = (
    "It predicts what this registry records, which is not all that happens. It was tested on other persons of the same "
    "registry, and not elsewhere. SHAP values say what the model uses, not what causes the outcome or what treatment "
    "would change. It is a research result, not a medical device."
)


def _text(value: object) -> str:
    """Users' text, so that Markdown shows it as it is."""
    return re.sub(r"([\\`*_\[\]<>|#&$~@]|:(?! )|(?<=www)\.)", r"\\\1", " ".join(str(value).split()))


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _estimate(value: float | None, lower: float | None, upper: float | None, digits: int) -> str:
    shown = ["undefined" if number is None else f"{number:.{digits}f}" for number in (value, lower, upper)]
    return shown[0] if lower is None else "{} ({} to {})".format(*shown)


def _select(ctx: Context[Risk], view: str, order: str = "1", **keys: str) -> list[dict[str, Any]]:
    where = " AND ".join(f"{key} = ?" for key in keys) or "true"
    query = f"SELECT to_json(t) FROM risk.{view} t WHERE {where} ORDER BY {order}"
    return [json.loads(row) for (row,) in ctx.rows(query, list(keys.values()))]


def _data(ctx: Context[Risk], outcome: str) -> list[str]:
    test_from = ctx.settings.test_from
    by_time = f" Test instances end on or after {test_from}, and the others before it." if test_from else ""
    splits = _select(ctx, "splits", "list_position(['train', 'validation', 'test'], split)", outcome=outcome)
    rows = [[row["split"], *(f"{row[name]:,}" for name in ("persons", "instances", "events"))] for row in splits]
    return [f"No person is in two splits.{by_time}", _table(["Split", "Persons", "Instances", "Events"], rows)]


def _method(ctx: Context[Risk], model: dict[str, Any], aucs: list[float]) -> str:
    risk, inputs = ctx.settings, f"{len(model['features'])} features, listed in risk.models"
    if model["model"] == BASELINE:
        fitted = f"Ridge logistic regression on {inputs}, with a term for each missing value."
    else:
        trees, depth = model["parameters"]["trees"], model["parameters"]["max_depth"]
        fitted = (
            f"XGBoost on {inputs}: {trees} trees of depth {depth}, the best of {risk.trials} trials by validation AUC. "
            f"It averages {len(aucs)} restarts, each with the training non-events undersampled to "
            f"{risk.undersample:g}:1. Alone they reach test AUCs of {min(aucs):.3f} to {max(aucs):.3f}."
        )
    return f"{fitted} Its risks are recalibrated on the validation persons."


def _fairness(ctx: Context[Risk], outcome: str, model: str) -> list[str]:
    ratios = _select(ctx, "fairness", "attribute, group_name, metric", outcome=outcome, model=model)
    if not ratios:
        return ["No groups were compared."]
    rows = [
        [
            _text(f"{row['attribute']}: {row['group_name']} over {row['reference_group']}"),
            row["metric"].replace("_", " "),
            _estimate(row["ratio"], row["lower"], row["upper"], 2),
            row["verdict"],
        ]
        for row in ratios
    ]
    threshold, epsilon = ratios[0]["threshold"], ratios[0]["epsilon"]
    return [
        f"A risk of {threshold:.3g} or more counts as positive. Ratios should lie between {epsilon:g} and "
        f"{1 / epsilon:.3g}. Unequal base rates break parity even for a perfect model: see risk.group_calibration.",
        _table(["Groups", "Metric", "Ratio (95% limits)", "Verdict"], rows),
    ]


def _card(ctx: Context[Risk], model: dict[str, Any]) -> str:
    key = {"outcome": model["outcome"], "model": model["model"]}
    [outcome], [found] = _select(ctx, "outcomes", outcome=key["outcome"]), _select(ctx, "metrics", **key)
    statistics = [
        [title, _estimate(found[name], found[f"{name}_lower"], found[f"{name}_upper"], digits)]
        for name, (title, digits) in STATISTICS.items()
        if name != "auc_gain" or key["model"] != BASELINE
    ]
    if found["auc_outcome_free"] is not None and abs(found["auc_outcome_free"] - found["auc"]) > 1e-9:
        statistics.insert(0, ["AUC with no earlier record of the outcome", f"{found['auc_outcome_free']:.3f}"])
    leading = _select(ctx, "importance", "rank", **key)[:LEADING]
    parts = [
        f"# {_text(key['outcome'])}: {key['model']} model",
        f"The probability that the outcome is {outcome['meaning']}. The outcome: {_text(outcome['definition'])}.",
        f"It is for: {_text(outcome['population'])}.",
        "## Data",
        *_data(ctx, key["outcome"]),
        "## Method",
        _method(ctx, model, [row["auc"] for row in _select(ctx, "restarts", **key)]),
        "## On the test persons",
        _table(["Statistic", "Value (95% limits)"], statistics),
        "## Leading features",
        _table(
            ["Feature", "Mean absolute SHAP"], [[_text(r["feature"]), f"{r['mean_abs_shap']:.3f}"] for r in leading]
        ),
        "## Fairness",
        *_fairness(ctx, **key),
        "## Limits",
        LIMITS,
    ]
    return "\n\n".join(parts) + "\n"


@step(
    "risk.write_cards",
    reads=[
        "risk.models risk.outcomes risk.splits risk.metrics risk.restarts",
        "risk.importance risk.fairness risk.thresholds",
    ],
    writes="risk.model_cards",
    keys="test_from undersample trials",
)
def write_cards(ctx: Context[Risk]) -> None:
    models = _select(ctx, "models", "outcome, stage")
    ctx.write(
        "risk.model_cards", [{"outcome": m["outcome"], "model": m["model"], "card": _card(ctx, m)} for m in models]
    )
