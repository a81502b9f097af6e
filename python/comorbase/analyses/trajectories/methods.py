"""The report's methods for trajectories."""

from collections.abc import Iterator
from types import SimpleNamespace

from comorbase.report.code_lists import Uses, under
from comorbase.report.page import Material


def _trajectories(s: SimpleNamespace, data: Material) -> Iterator[str]:
    among = f"the cohort {s.cohort}" if s.cohort else "all persons"
    yield (
        f"Up to {s.categories:,} of the most recorded categories were paired, among {among}. Odds ratios of having "
        "both are Mantel and Haenszel's, over strata of sex, age, calendar period and number of other categories."
    )
    if len(data("trajectories.pairs")):
        yield (
            f"For each ordered pair, the rate of a first record of the second within {s.window_years:g} years after "
            "the first, in a later stay, was compared with the rate in persons without the first. Persons were at risk "
            f"after {s.washout_days:,} days of coverage, or from birth. Mantel-Haenszel rate ratios were taken over "
            f"strata of sex, five-year age band, {s.period_years}-year calendar period, and the numbers of categories "
            "first recorded within that window and before it, all updated over time. A pair was called directed where "
            f"its ratio was over {s.margin:g}, and over {s.margin:g} times that of the reverse order, at a false "
            "discovery rate of 5% (Benjamini and Hochberg)."
        )
    if len(data("trajectories.paths")):
        yield (
            f"Paths joined directed pairs, and counted those who took every step in order, if at least {s.min_persons} "
            "did. Later mortality is a Kaplan-Meier estimate. Paths were grouped by greedy modularity."
        )


def code_lists(s: SimpleNamespace, data: Material) -> Uses:
    return under(vars(s), ("exclude",), "trajectories")


METHODS = {"Trajectories": _trajectories}
