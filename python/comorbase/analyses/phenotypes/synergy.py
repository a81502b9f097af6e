"""What follows a feature, and which pairs of diagnoses reinforce each other. Only new diagnoses count."""

import numpy as np

from comorbase.analyses.phenotypes import persons
from comorbase.analyses.phenotypes.settings import Phenotypes
from comorbase.engine.context import Context
from comorbase.engine.steps import Skip, step
from comorbase.udf import interaction, new_diagnoses
from comorbase.udf.multiple_testing import benjamini_hochberg

FEWEST_NEW = 20
"""A category is a target of synergy if this many persons get it."""


@step(
    "phenotypes.predict",
    reads=[persons.HISTORY_READS, "work.phenotype_person_features"],
    writes="work.phenotype_foretold",
    keys="max_targets",
)
def find_predictions(ctx: Context[Phenotypes]) -> None:
    cohort = persons.histories(ctx, "in_cohort")
    person_keys, columns = ctx.arrays("SELECT person_key, feature_key FROM work.phenotype_person_features").values()
    features = persons.matrix_of(cohort.keys, person_keys, columns, columns.max() + 1)
    targets = cohort.targets(ctx.settings.max_targets, new_diagnoses.FEWEST_CASES)
    found = new_diagnoses.foretold(cohort.histories, targets, features)
    keys = {"feature_key": found.pop("group"), "category_key": found.pop("target")}
    ctx.write("work.phenotype_foretold", keys | found)


@step(
    "phenotypes.synergy",
    reads=[persons.HISTORY_READS, "work.phenotype_supports"],
    writes="phenotypes.synergies",
    keys="min_support max_targets study.seed",
)
def find_synergies(ctx: Context[Phenotypes]) -> None:
    section, cohort = ctx.settings, persons.histories(ctx, "in_cohort")
    targets = cohort.targets(section.max_targets, FEWEST_NEW)
    if not len(targets):
        raise Skip(f"no diagnosis is new in {FEWEST_NEW} persons of the cohort, so no synergy can be measured.")
    rng = np.random.default_rng(ctx.study.seed)
    found, passed, tests = interaction.synergies(
        cohort.histories, targets, section.min_support, cohort.related, rng, ctx.threads
    )
    if not found:
        return
    if passed > interaction.MOST_MODELS:
        ctx.note(
            "synergy",
            f"{passed:,} pairs and targets passed the screen. The {interaction.MOST_MODELS:,} clearest were modelled.",
        )
    a, b, target = (cohort.categories[found.pop(name)] for name in ("a", "b", "target"))
    found["cautious_lower"] = found.pop("cautious")
    found = {name.replace("cases", "persons").removesuffix("_both"): column for name, column in found.items()}
    found |= {"category_a": a, "category_b": b, "target": target, "feature": a + " " + b}
    found["rank"] = np.lexsort((found["p_value"], -found["cautious_lower"].clip(0))).argsort() + 1
    ctx.write("phenotypes.synergies", found | {"q_value": benjamini_hochberg(found["p_value"], tests)})
