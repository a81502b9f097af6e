"""What the views and tables of one cohort are called."""


def public(cohort: str, part: str = "") -> str:
    return f"cohorts.{cohort}_{part}" if part else f"cohorts.{cohort}"


def working(cohort: str, part: str) -> str:
    return f"work.cohort_{cohort}__{part}"


def place(cohort: str, key: str = "") -> str:
    """Where in the study file a message points: include_2 is the second rule of include."""
    kind, _, number = key.rpartition("_")
    if kind in ("include", "exclude", "covariate") and number.isdigit():
        key = f"{'covariates' if kind == 'covariate' else kind} #{number}"
    return f"[cohorts.{cohort}] {key}".rstrip()
