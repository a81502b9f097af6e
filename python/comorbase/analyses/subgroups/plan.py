"""The steps of this subject."""

from comorbase.study import Study
from comorbase.warehouse.steps import Step


def plan(study: Study) -> list[Step]:
    return []
