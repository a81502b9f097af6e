"""The report's methods for the risk models."""

from collections.abc import Iterator
from types import SimpleNamespace

from comorbase.analyses.risk import wording
from comorbase.report.page import Material


def _risk(s: SimpleNamespace, data: Material) -> Iterator[str]:
    target = f"{s.target_days} days" if s.target_days else f"{s.target_months} months"
    yield (
        "The analysis follows a study in Scientific Reports (2025, doi 10.1038/s41598-025-18079-7). The cohort was "
        f"{s.cohort}. An instance was {s.observation_months} months of observation, a buffer of {s.buffer_months} "
        f"months and a target window of {target}."
    )
    if s.start:
        yield f"The first observation began on {s.start}, and each further one {s.step_months} months later."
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


METHODS = {"Risk": _risk}
