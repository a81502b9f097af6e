"""What the views and tables of one cohort are called."""

from collections.abc import Iterable

NOBODY = "No entry is followed. See cohorts.attrition, and when follow-up starts and ends."


def public(cohort: str, part: str = "") -> str:
    return f"cohorts.{cohort}_{part}" if part else f"cohorts.{cohort}"


def working(cohort: str, part: str) -> str:
    return f"work.cohort_{cohort}__{part}"


def place(cohort: str, key: str = "", covariates: Iterable[str] = ()) -> str:
    """Where in the study file a message points: include_2 is the second rule of include."""
    kind, _, number = key.rpartition("_")
    if kind in ("include", "exclude", "censor") and number.isdigit():
        key = f"{kind} #{number}"
    elif kind == "covariate":
        key = f"covariates.{list(covariates)[int(number) - 1]}"
    return f"[cohorts.{cohort}] {key}".rstrip()
