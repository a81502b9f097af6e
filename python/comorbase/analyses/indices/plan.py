"""The macros that match codes and give points are part of the steps that run them."""

from dataclasses import replace

from comorbase.assets import SQL
from comorbase.engine.steps import Step
from comorbase.study import Study


def with_macros(study: Study, step: Step) -> Step:
    return replace(step, files=[SQL / "macros" / f"indices.{name}.sql" for name in ("code_conditions", "points")])
