"""The report's methods for comparisons of groups."""

from collections.abc import Iterator
from types import SimpleNamespace

import pandas as pd

from comorbase.analyses.effects.settings import Effect
from comorbase.engine.provenance import listed
from comorbase.report.methods import BREAK
from comorbase.report.page import Material

_TERMS = {
    "year": "calendar time",
    "earlier_categories": "the number of diagnosis categories recorded by entry",
    "earlier_stays": "the number of stays by entry",
    "earlier_years": "the years since coverage began",
    "diagnoses": "each earlier diagnosis category that 1% of an arm had",
    "drugs": "each earlier drug group that 1% of an arm had",
}
_SCORE = "A propensity score was fitted by ridge logistic regression."
_DESIGNS = {
    "sampling": "for each entry of {exposed}, up to {ratio} comparators of the same sex and birth year were drawn, "
    "with replacement, from those who on that day were alive, covered, not yet exposed and met the cohort's other "
    "criteria. A comparator was censored on becoming exposed. Hazard ratios are from Cox models stratified by set, "
    "whose variance allows for persons who served in several sets.",
    "overlap": f"{_SCORE} Hazard ratios are from Cox models with overlap weights and a robust variance.",
    "matching": f"{_SCORE} Each exposed entry was matched to its {{ratio}} nearest comparators, without replacement, "
    "within 0.2 standard deviations of the score's logit. Hazard ratios are from Cox models with a robust variance.",
    "regression": "Hazard ratios are from Cox regression, which any earlier categories and drug groups entered through "
    "a propensity score.",
}


def _effects(s: SimpleNamespace, data: Material) -> Iterator[str]:
    for summary in data("effects.summary").itertuples():
        effect = Effect.model_construct(**getattr(s, str(summary.effect)))
        yield f"In the comparison {summary.effect},"
        if effect.design != "sampling":
            yield f"{effect.exposed} was compared with {effect.comparator}."
            yield "A person in both counted in the one entered first."
        yield _DESIGNS[effect.design].format(exposed=effect.exposed, ratio=effect.ratio)
        sizes = pd.Series([summary.entries_exposed, summary.entries_comparator], dtype="Float64")
        if effect.design in ("sampling", "matching") and sizes.notna().all():
            yield (
                f"The ratio reached was {sizes[1] / sizes[0]:.1f} to 1: {sizes[1]:,.0f} comparators for "
                f"{sizes[0]:,.0f} exposed entries."
            )
        if pd.notna(summary.adjusted_for):
            terms = (_TERMS.get(term, term) for term in str(summary.adjusted_for).split(", "))
            yield f"Adjustment was for {listed(terms)}."
        if effect.first_ever:
            yield "For each outcome but a stay or readmission, those who had had it were left out."
        if effect.scan:
            later = f", from day {effect.scan_landmark_days}" * bool(effect.scan_landmark_days)
            yield (
                f"Every diagnosis category with {effect.scan_min_events} first diagnoses was then taken as an outcome"
                f"{later}. The false discovery rate was controlled by Benjamini and Hochberg's method; in a scan of 20 "
                "or more categories, a ratio had to differ both from 1 and from the scan's median."
            )
        yield BREAK
    yield (
        "Ties were handled by Efron's method. Proportional hazards were checked by Grambsch and Therneau's score test "
        "on the ranks of the event times, and ratios were given by period where p was below 0.01. Risks are "
        "Aalen-Johansen estimates with death competing, in the matched entries or with overlap weights, and their "
        "limits come from each person's or matched set's influence."
    )


METHODS = {"Comparisons of groups": _effects}
