"""The steps of the pairwise view."""

from comorbase.study import Study
from comorbase.warehouse.steps import Step

_HOME = "comorbase.analyses.pairs"


def plan(study: Study) -> list[Step]:
    settings = study.phenotypes
    assert settings is not None
    if not settings.pair_categories:
        return []
    row = {
        "categories": settings.pair_categories,
        "min_persons": settings.pair_min_persons,
        "age_band": settings.pair_age_band,
    }
    return [
        Step("pairs.settings", run=f"{_HOME}.count:settings", writes=["settings.pairs"], settings=row, args=[row]),
        Step(
            "pairs.count",
            run=f"{_HOME}.count:run",
            reads=["work.pair_terms", "work.pair_holdings"],
            writes=["work.pair_sums"],
            models=["pairs"],
        ),
        Step(
            "pairs.test",
            run=f"{_HOME}.significance:run",
            reads=["work.pair_estimates", "work.pair_margins", "work.pair_categories"],
            writes=["work.pair_tests"],
        ),
    ]
