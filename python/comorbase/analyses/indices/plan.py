"""The macro that matches codes to conditions is part of the step that runs it."""

from dataclasses import replace

from comorbase.assets import SQL
from comorbase.engine.steps import Step
from comorbase.study import Study


def with_macro(study: Study, step: Step) -> Step:
    return replace(step, files=[SQL / "macros" / "indices.code_conditions.sql"])
