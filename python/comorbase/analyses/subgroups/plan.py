"""The steps that choose the index diseases, cluster their persons, and describe the clusters."""

from typing import Any

from comorbase.codes.plan import list_files, list_settings
from comorbase.errors import UserError, did_you_mean
from comorbase.study import Study
from comorbase.study.subgroups import Clustering
from comorbase.warehouse.steps import Step

_HERE = "comorbase.analyses.subgroups"
LAB_KEYS = {"lab_tests", "lab_window_months", "lab_min_persons"}
FITTED = ["diseases", "members", "latent", "structure", "class_search", "stability", "models"]


def plan(study: Study) -> list[Step]:
    options = study.subgroups
    if options is None:
        return []
    if options.cohort is not None and options.cohort not in study.cohorts:
        advice = did_you_mean(options.cohort, study.cohorts) or f" Define it as [cohorts.{options.cohort}]."
        raise UserError(f'{study.path.name}: [subgroups] cohort: no cohort is named "{options.cohort}".{advice}')

    def keys(**which: Any) -> dict[str, Any]:
        return options.model_dump(mode="json", **which)

    lists = [options.index_codes, options.exclude_codes]
    clustering = set(Clustering.model_fields)
    return [
        Step(
            "subgroups.choose",
            run=f"{_HERE}.choose:run",
            reads=["store.source", "store.persons", "store.codes", "store.diagnoses", "codes.categories"]
            + ["cohorts.members"] * (options.cohort is not None),
            writes=[
                "settings.subgroups",
                *(f"settings.subgroup_{name}" for name in ("diseases", "index_codes", "entries", "features", "rules")),
            ],
            settings=[keys(exclude={*clustering, *LAB_KEYS, "fdr", "exclude_codes"}), list_settings(study, *lists)],
            files=list_files(study, *lists),
        ),
        Step(
            "subgroups.choose_labs",
            run=f"{_HERE}.contrast:choose_labs",
            writes=["settings.subgroup_labs"],
            settings=keys(include=LAB_KEYS),
        ),
        Step(
            "subgroups.fit",
            run=f"{_HERE}.fit:run",
            reads=[
                *("settings.subgroup_diseases", "settings.subgroup_features", "store.codes", "store.source"),
                *("work.subgroup_eligible", "work.subgroup_diagnoses", "subgroups.features"),
            ],
            writes=[f"subgroups.{name}" for name in FITTED],
            settings=[study.seed, keys(include=clustering)],
        ),
        Step(
            "subgroups.contrast",
            run=f"{_HERE}.contrast:traits",
            reads=["work.subgroup_cells"],
            writes=["subgroups.contingency"],
            settings=options.fdr,
        ),
        Step(
            "subgroups.contrast_labs",
            run=f"{_HERE}.contrast:labs",
            reads=["work.subgroup_rank_sums", "work.subgroup_lab_tests", "settings.subgroups", "subgroups.structure"],
            writes=["subgroups.labs"],
            settings=[options.fdr, options.lab_tests],
        ),
        Step(
            "subgroups.follow",
            run=f"{_HERE}.follow:run",
            reads=["subgroups.survival_times", "subgroups.members", "settings.subgroups"],
            writes=["subgroups.survival", "subgroups.hazards"],
        ),
    ]
