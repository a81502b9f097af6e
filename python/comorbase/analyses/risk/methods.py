"""The report's methods for the risk models."""

from collections.abc import Iterator
from types import SimpleNamespace

from comorbase.analyses.cohorts.methods import CODE_KEYS
from comorbase.analyses.risk import wording
from comorbase.analyses.risk.design import DIABETES_DRUGS, DIABETES_LISTS
from comorbase.report.code_lists import Uses, of_index, under
from comorbase.report.page import Material


def _risk(s: SimpleNamespace, data: Material) -> Iterator[str]:
    target = f"{s.target_days} days" if s.target_days else f"{s.target_months} months"
    yield (
        "The analysis follows a study in Scientific Reports (2025, doi 10.1038/s41598-025-18079-7). The cohort was "
        f"{s.cohort}. An instance was {s.observation_months} months of observation, a buffer of {s.buffer_months} "
        f"months and a target window of {target}."
    )
    if s.cohort not in data.settings["cohorts"]:
        yield (
            "The cohort's members had two signs of type 2 diabetes, one of them in the last 10 years. A sign was a day "
            "with its diagnosis, or with a purchase of a glucose-lowering drug other than insulin, unless within 280 "
            "days of gestational diabetes. Left out were those whose only signs were drugs that have other uses, those "
            "whose latest diabetes diagnosis was of type 1, and women with polycystic ovary syndrome whose only signs "
            "were those drugs or metformin."
        )
    if s.start:
        yield f"The first observation began on {s.start}, and each further one {s.step_months} months later."
    for row in data("risk.outcomes").itertuples():
        yield f"The outcome {row.outcome} was defined as: {str(row.definition).rstrip('.')}."
    if not data("risk.outcomes")["fitted"].any():
        yield "No model was fitted."
        return
    yield wording.features(s)
    yield wording.partition(s)
    yield wording.building(s)
    yield wording.imbalance(s)
    if hasattr(s, "procedure"):  # a warehouse of 0.2.0 had neither
        yield wording.BASELINE
        yield wording.CENSORING
    yield f"{wording.limits(s)} Features were ranked by SHAP values."
    if s.fairness:
        yield wording.fairness(s)


def code_lists(s: SimpleNamespace, data: Material) -> Uses:
    yield from under(vars(s), (*CODE_KEYS, "conditions"), "risk")
    for index in ("charlson", *vars(s).get("conditions", ())):
        yield from of_index(index)
    if s.cohort not in data.settings["cohorts"]:
        yield f"risk cohort {s.cohort}", [*DIABETES_LISTS, *DIABETES_DRUGS]


METHODS = {"Risk": _risk}
