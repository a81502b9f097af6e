"""How the models were made, in words: for their cards and for the report's methods."""

from typing import Any

KEYS = """observation_months history_years validation_share test_share test_from procedure trials restarts undersample
    resamples fairness epsilon"""
"""The settings that these words depend on."""
MISSING = (
    "Nothing was imputed. A diagnosis or drug with no record counted as absent. A missing measure took a branch of its "
    "own in the trees, and a term of its own in the regression."
)
CENSORING = (
    "Where coverage ended during the target window, the remaining instances were weighted by the inverse chance of "
    "staying covered, in fitting, calibration and every measure. That chance was Kaplan-Meier's, within strata of a "
    "regression for leaving where enough left. Death without the outcome was a competing event."
)
BASELINE = (
    "The baseline was a ridge logistic regression with clipped inputs, whose penalty and Platt scaling were "
    "cross-validated by person."
)
POOLING = "Beyond 30,000, instances without the outcome were sampled and weighted up, so risks are on the true scale."


def features(s: Any) -> str:
    return (
        f"Features used only what was dated before the observation's end: diagnoses from {s.history_years} years, and "
        f"drugs, stays and labs from {s.observation_months} months. Common ones were chosen among the training persons."
    )


def partition(s: Any) -> str:
    shares = f"{1 - s.validation_share - s.test_share:.0%}, {s.validation_share:.0%} and {s.test_share:.0%}"
    if s.test_from:
        return (
            f"Persons were split into training, validation and test sets. Test observations ended on or after "
            f"{s.test_from}, and every other target window before it."
        )
    return f"Persons were split into training, validation and test sets ({shares})."


def _is_paper(s: Any) -> bool:
    return bool(getattr(s, "procedure", "paper") == "paper")


def building(s: Any) -> str:
    if _is_paper(s):
        return (
            f"XGBoost was tuned in {s.trials} trials by validation AUC, fitted to the training set in {s.restarts} "
            "restarts whose log-odds were averaged, and recalibrated on the validation set by Platt scaling."
        )
    return (
        f"The training and validation sets were pooled. XGBoost was tuned in {s.trials} trials and cross-fitted in "
        f"{max(s.restarts, 3)} folds of persons. Its log-odds were blended with a ridge regression's where that "
        "clearly lowered the loss out of fold, and recalibrated out of fold by Platt scaling."
    )


def imbalance(s: Any) -> str:
    least = "" if _is_paper(s) else ", but to no fewer than 10,000"
    return (
        f"For the trees, instances without the outcome were undersampled to {s.undersample:g}:1{least}. Recalibration "
        "put the risks back on the true scale."
    )


def limits(s: Any) -> str:
    return (
        "Discrimination, calibration and net benefit were measured on the test set, with 95% limits from "
        f"{s.resamples:,} resamples of its persons."
    )


def fairness(s: Any) -> str:
    return (
        f"Fairness was audited by {', '.join(s.fairness)}. A ratio between groups was flagged if its 95% limits lay "
        f"outside {s.epsilon:g} to {1 / s.epsilon:.3g}. Unequal base rates break parity even for a perfect model."
    )
