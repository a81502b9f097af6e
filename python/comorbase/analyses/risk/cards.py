"""A card for each model that answers the TRIPOD+AI checklist: item by item, and as Markdown."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from comorbase.analyses.risk import wording
from comorbase.analyses.risk.settings import BASELINE, FAMILIES, Risk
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
USE = (
    "comorbase predict gives no risk to a person outside the ranges of training (risk.feature_ranges), and stops if a "
    "measure has shifted or is no longer recorded. Before use elsewhere, judge it there with comorbase validate."
)
FOR_AUTHORS = (
    "The data cannot answer these: the clinical context and known inequalities (3), the source and setting (5a, 6a), "
    "treatments (6c), ethical approval (17), funding, conflicts, protocol and registration (18), the involvement of "
    "patients (19), and the interpretation (25)."
)
Row = dict[str, Any]


class Item(NamedTuple):
    item: str
    tripod: str
    text: str
    from_data: bool = False


def _text(value: object) -> str:
    """Users' text, so that Markdown shows it as it is."""
    return re.sub(r"([\\`*_\[\]<>|#&$~@]|:(?! )|(?<=www)\.)", r"\\\1", " ".join(str(value).split()))


def _estimate(value: float | None, lower: float | None, upper: float | None, digits: int) -> str:
    shown = ["undefined" if number is None else f"{number:.{digits}f}" for number in (value, lower, upper)]
    return shown[0] if lower is None else "{} ({} to {})".format(*shown)


def _select(ctx: Context[Risk], view: str, order: str = "1", **keys: str) -> list[Row]:
    where = " AND ".join(f"{key} = ?" for key in keys) or "true"
    query = f"SELECT to_json(t) FROM risk.{view} t WHERE {where} ORDER BY {order}"
    return [json.loads(row) for (row,) in ctx.rows(query, list(keys.values()))]


def _purpose(ctx: Context[Risk], model: Row) -> Iterator[Item]:
    [outcome] = _select(ctx, "outcomes", outcome=model["outcome"])
    yield Item("Objective", "4", "To develop a prognostic model, and test it on other persons of the same registry.")
    yield Item("Participants", "6b", f"{outcome['population']}.")
    yield Item("Outcome", "8", f"{outcome['definition']}. It is read from the records, by one rule for everyone.")
    yield Item("Output", "15", f"The probability that the outcome is {outcome['meaning']}.")


def _data(ctx: Context[Risk], model: Row) -> Iterator[Item]:
    risk, outcome = ctx.settings, model["outcome"]
    query = "SELECT min(observation_end), max(observation_end), max(target_end) - 1 FROM work.risk_instances"
    [(first, last, end)], [(calendar,)] = ctx.rows(query), ctx.rows("SELECT calendar FROM store.source")
    dates = f"Risks were taken from {first} to {last}, and the last target window ended on {end}."
    yield Item("Dates", "5b", "Each person's dates are shifted." if calendar == "shifted" else dates, True)
    families = dict(
        ctx.rows(
            "SELECT family, count(*) FROM risk.feature_list WHERE list_contains(?, feature) GROUP BY 1",
            [model["features"]],
        )
    )
    counts = ", ".join(f"{family} {families[family]}" for family in FAMILIES if family in families)
    yield Item("Predictors", "9", f"{len(model['features'])} features ({counts}), listed in risk.models.", True)
    yield Item("Data preparation", "7", wording.features(risk))
    yield Item("Missing data", "11", wording.MISSING)
    flow = "; ".join(f"{row['rule']}: {row['persons']:,}" for row in _select(ctx, "attrition", "step", outcome=outcome))
    yield Item("Flow of persons", "20a", f"{flow}. risk.characteristics describes them.", True)
    yield Item("Sample size", "10", f"Everyone eligible. Each split needed {risk.min_events} persons with the outcome.")
    for row in _select(ctx, "splits", "split = 'test', split", outcome=outcome):
        sizes = "{persons:,} persons, {instances:,} instances, {events:,} events, {censored:,} censored."
        yield Item(f"Split: {row['split']}", "21", f"{sizes.format_map(row)} Risk {row['event_rate']:.2%}.", True)


def _method(ctx: Context[Risk], model: Row) -> Iterator[Item]:
    risk, is_baseline = ctx.settings, model["model"] == BASELINE
    yield Item("Partition", "12a", wording.partition(risk))
    yield Item("Censoring", "12b", wording.CENSORING)
    yield Item("Model building", "12c", wording.BASELINE if is_baseline else wording.building(risk))
    yield Item("Class imbalance", "13", wording.POOLING if is_baseline else wording.imbalance(risk))
    parts = []
    if share := model["tree_share"]:
        parts.append(
            "{trees} trees of depth {max_depth} in each restart".format_map(model["parameters"]) + f" ({share:.0%})"
        )
    if share < 1:
        penalty = model["parameters"].get("linear", model["parameters"])["penalty"]
        parts.append(f"a ridge regression with penalty {penalty:g} ({1 - share:.0%})")
    found = f"The log-odds come from {' and '.join(parts)}. comorbase save-model writes the whole model to a file."
    yield Item("Specification", "22", found, True)


def _performance(ctx: Context[Risk], model: Row) -> Iterator[Item]:
    key = {"outcome": model["outcome"], "model": model["model"]}
    [found] = _select(ctx, "metrics", **key)
    yield Item("Measures", "12e", wording.limits(ctx.settings))
    yield Item("Risk", "23a", "{predicted:.2%} predicted and {observed:.2%} observed.".format_map(found), True)
    for name, (title, digits) in STATISTICS.items():
        if name != "auc_gain" or key["model"] != BASELINE:
            yield Item(
                title, "23a", _estimate(found[name], found[f"{name}_lower"], found[f"{name}_upper"], digits), True
            )
    if found["auc_outcome_free"] is not None and abs(found["auc_outcome_free"] - found["auc"]) > 1e-9:
        yield Item("AUC with no earlier record of the outcome", "23a", f"{found['auc_outcome_free']:.3f}", True)
    leading = (
        f"{row['feature']} ({row['mean_abs_shap']:.3f})" for row in _select(ctx, "importance", "rank", **key)[:LEADING]
    )
    yield Item("Leading features, by mean absolute SHAP value", "22", "; ".join(leading), True)


def _fairness(ctx: Context[Risk], model: Row) -> Iterator[Item]:
    ratios = _select(ctx, "fairness", "attribute, group_name, metric", outcome=model["outcome"], model=model["model"])
    yield Item("Approach", "14", wording.fairness(ctx.settings) if ratios else "No groups were compared.")
    if ratios:
        yield Item("Threshold", "15", f"A risk of {ratios[0]['threshold']:.3g} or more counts as positive.", True)
    for row in ratios:
        name = (
            f"{row['attribute']} {row['group_name']} over {row['reference_group']}: {row['metric'].replace('_', ' ')}"
        )
        verdict = row["verdict"] + (f", since {row['reason']}" if row["reason"] else "")
        yield Item(name, "23a", f"{_estimate(row['ratio'], row['lower'], row['upper'], 2)}: {verdict}", True)


def _use(ctx: Context[Risk], model: Row) -> Iterator[Item]:
    yield Item("Limitations", "26", LIMITS)
    yield Item("Poor or missing input", "27a", USE)
    yield Item("For the authors to add", "", FOR_AUTHORS)


SECTIONS = {
    "Purpose": _purpose,
    "Data": _data,
    "Method": _method,
    "On the test persons": _performance,
    "Fairness": _fairness,
    "Use and limits": _use,
}


def _markdown(model: Row, rows: list[Row]) -> str:
    parts = [f"# {_text(model['outcome'])}: {model['model']} model"]
    for section, items in groupby(rows, lambda row: row["section"]):
        lines = ["| Item | TRIPOD+AI | Answer |", "| --- | --- | --- |"]
        lines += [f"| {_text(row['item'])} | {row['tripod']} | {_text(row['text'])} |" for row in items]
        parts += [f"## {section}", "\n".join(lines)]
    return "\n\n".join(parts) + "\n"


@step(
    "risk.write_cards",
    reads=[
        "risk.models risk.outcomes risk.attrition risk.splits risk.feature_list risk.metrics risk.importance",
        "risk.fairness work.risk_instances store.source",
    ],
    writes="risk.card_items risk.model_cards",
    keys=[wording.KEYS, "min_events"],
)
def write_cards(ctx: Context[Risk]) -> None:
    for model in _select(ctx, "models", "outcome, stage"):
        key = {"outcome": model["outcome"], "model": model["model"]}
        items = ((section, item) for section, answers in SECTIONS.items() for item in answers(ctx, model))
        rows = [
            key | {"position": n, "section": section} | item._asdict() for n, (section, item) in enumerate(items, 1)
        ]
        ctx.write("risk.card_items", rows)
        ctx.write("risk.model_cards", [key | {"card": _markdown(model, rows)}])
