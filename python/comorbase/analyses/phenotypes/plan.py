"""The Python steps of the phenotype analysis. Its cohort, items, targets and minIDP come from sql/."""

from typing import Any

from comorbase.study import Study
from comorbase.study.phenotypes import PERIOD_KEYS
from comorbase.warehouse.steps import Step

PERSON_DATA = ["phenotypes.cohort", "work.phenotype_holdings", "work.phenotype_ranks", "phenotypes.targets"]
"""What persons.load() reads."""
SELECTED_MODEL = [*PERSON_DATA, "phenotypes.trials", "phenotypes.features", "work.phenotype_person_features"]


def plan(study: Study) -> list[Step]:
    section = study.phenotypes
    assert section is not None

    def step(name: str, run: str, keys: str, seeded: bool = False, **options: Any) -> Step:
        settings = section.model_dump(mode="json", include=set(keys.split()))
        return Step(
            f"phenotypes.{name}",
            run=f"comorbase.analyses.phenotypes.{run}",
            settings=settings | ({"seed": study.seed} if seeded else {}),
            **options,
        )

    periods = " ".join(key for keys in PERIOD_KEYS.values() for key in keys)
    similarity = "bins max_correlation backbone_level"
    return [
        step(
            "settings",
            "settings:run",
            f"{periods} folds max_targets min_target_persons min_support",
            seeded=True,
            args=[section.chosen_periods],
            reads=["store.source", "store.codes", "store.diagnoses"],
            writes=["settings.phenotype_periods", "settings.phenotype_targets", "settings.phenotype_itemsets"],
        ),
        step(
            "mine",
            "itemsets:run",
            "max_order min_support max_candidates max_itemsets",
            reads=["phenotypes.attrition", "phenotypes.items", "work.phenotype_ranks", "work.phenotype_tails"],
            writes=["work.phenotype_supports"],
            models=["phenotype_itemsets"],
            portable=True,
        ),
        step(
            "search",
            "search:run",
            "max_order min_support trials alpha_range min_idp_range model_order max_features",
            seeded=True,
            reads=[*PERSON_DATA, "phenotypes.itemsets", "settings.phenotype_targets", "work.phenotype_floor"],
            writes=[
                "phenotypes.trials",
                "work.phenotype_confusion",
                "work.phenotype_model_features",
                "work.phenotype_person_features",
                "work.phenotype_counts",
            ],
        ),
        step(
            "lift",
            "synergy:run",
            "synergy_min_persons synergy_min_decibans",
            reads=[*PERSON_DATA, "work.phenotype_model_features"],
            writes=["work.phenotype_lifts"],
        ),
        step("backbone", "network:find_edges", similarity, reads=SELECTED_MODEL, writes=["work.phenotype_edges"]),
        step(
            "clustering",
            "network:find_clusters",
            "clustering resolution",
            seeded=True,
            reads=["phenotypes.features", "work.phenotype_edges"],
            writes=["phenotypes.clusters"],
        ),
        step(
            "repeats",
            "stability:run",
            f"{similarity} clustering resolution stability_seeds stability_resamples",
            seeded=True,
            reads=[*SELECTED_MODEL, "work.phenotype_edges", "phenotypes.clusters"],
            writes=["phenotypes.stability", "work.phenotype_recovery"],
        ),
    ]
