"""The steps of the matched comparison."""

from comorbase.codes.plan import list_files, list_settings
from comorbase.study import Study
from comorbase.warehouse.steps import Step

_HOME = "comorbase.analyses.comparison"


def plan(study: Study) -> list[Step]:
    settings = study.phenotypes
    assert settings is not None
    lists = [None, *(settings.index_codes or [])]

    return [
        Step(
            "comparison.follow_up",
            run=f"{_HOME}.settings:follow_up",
            reads=["store.source"],
            writes=["settings.comparison"],
            settings=settings.follow_up_end,
        ),
        Step(
            "comparison.index_codes",
            run=f"{_HOME}.settings:index_codes",
            reads=["store.codes", "store.source", "codes.categories", "work.comparison_candidates"],
            writes=["settings.index_codes"],
            settings=[settings.index_codes, settings.default_index_codes, list_settings(study, *lists)],
            files=list_files(study, *lists),
        ),
        Step(
            "comparison.match",
            run=f"{_HOME}.match:run",
            reads=["settings.index_codes", "phenotypes.groups", "work.comparison_arms", "work.comparison_persons"],
            writes=["work.comparison_sets"],
            settings=[
                study.seed,
                settings.match_ratio,
                settings.match_controls,
                settings.match_age_years,
                settings.match_on,
            ],
        ),
        Step(
            "comparison.contrast",
            run=f"{_HOME}.contrast:run",
            reads=[
                "work.comparison_follow_up",
                "work.comparison_events",
                "work.comparison_blocks",
                "phenotypes.comparison",
            ],
            writes=["phenotypes.contrasts", "phenotypes.survival"],
        ),
    ]
