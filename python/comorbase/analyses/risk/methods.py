"""The report's methods for the risk models."""

from collections.abc import Iterator
from types import SimpleNamespace

from comorbase.report.page import Material


def _risk(s: SimpleNamespace, data: Material) -> Iterator[str]:
    target = f"{s.target_days} days" if s.target_days else f"{s.target_months} months"
    split = f"{1 - s.validation_share - s.test_share:.0%}, {s.validation_share:.0%} and {s.test_share:.0%}"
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
    yield f"Persons were split into training, validation and test sets ({split})" + (
        f", with test instances from {s.test_from} and all others before it." if s.test_from else "."
    )
    yield (
        f"XGBoost was trained with instances without the outcome undersampled to {s.undersample:g}:1, tuned in "
        f"{s.trials} trials, averaged over {s.restarts} restarts and recalibrated on the validation set, beside a "
        f"logistic baseline. Limits come from {s.resamples:,} resamples of the test persons. Features were ranked by "
        "SHAP values."
    )
    if s.fairness:
        yield (
            f"Fairness was audited by {', '.join(s.fairness)}, with ratios from {s.epsilon:g} to {1 / s.epsilon:.3g} "
            "accepted."
        )


METHODS = {"Risk": _risk}
