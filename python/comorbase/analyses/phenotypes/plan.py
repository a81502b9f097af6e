"""What the search for phenotypes reads in one study."""

from comorbase.engine.steps import Step
from comorbase.study import Study

NETWORK = "phenotypes.clusters phenotypes.feature_items phenotypes.items work.phenotype_records"


def with_network(study: Study, step: Step) -> Step:
    """Phenotypes found within a disease need no network, so they do not wait for one."""
    return step.also(reads=NETWORK.split()) if study.phenotypes.phenotypes_from == "network" else step
