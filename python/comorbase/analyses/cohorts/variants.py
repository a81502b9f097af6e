"""Say how each cohort that is like another differs from it."""

import json
from collections.abc import Iterator
from datetime import date

from pydantic import BaseModel

from comorbase.analyses.cohorts import wording
from comorbase.analyses.cohorts.settings import Cohort
from comorbase.engine.context import Context
from comorbase.engine.steps import step


@step("cohorts.compare", reads="store.source", writes="work.cohort_families", keys="study.cohorts")
def compare(ctx: Context) -> None:
    [(calendar,)] = ctx.rows("SELECT calendar FROM store.source")
    cohorts, changes = ctx.study.cohorts, {}
    for name, cohort in cohorts.items():
        family = name
        while cohorts[family].like:
            family = cohorts[family].like
        if cohort.like:
            changes[family, family] = ""
            changes[family, name] = "; ".join(_changes(cohort, cohorts[family], calendar))
    rows = [{"family": family, "cohort": name, "changes": text} for (family, name), text in changes.items()]
    ctx.write("work.cohort_families", rows)


def _changes(cohort: Cohort, base: Cohort, calendar: str) -> Iterator[str]:
    for key, field in Cohort.model_fields.items():
        own, other = getattr(cohort, key), getattr(base, key)
        if key == "outcomes":  # a landmark shows in when follow-up starts
            own, other = ({n: o.model_dump(exclude={"landmark_days"}) for n, o in t.items()} for t in (own, other))
        if key == "like" or _plain(own) == _plain(other):
            continue
        if key == "entry":
            yield wording.entry(cohort, calendar)
        elif own in (None, [], {}) and field.default == own:
            yield f"no {key}"
        elif key in ("include", "exclude"):
            yield from (words for rule, words in wording.criteria(cohort, calendar).items() if rule.startswith(key))
        elif key == "censor":
            yield f"censored by {' or '.join(map(wording.describe_event, own))}"
        elif isinstance(own, BaseModel):
            given = own.model_dump(mode="json", exclude_defaults=True).items()
            yield from [f"{key}.{inner} = {json.dumps(value)}" for inner, value in given] or [f"default {key}"]
        elif isinstance(own, dict):
            yield f"other {key}"
        else:
            yield f"{key} = {own if isinstance(own, date) else json.dumps(own, ensure_ascii=False)}"


def _plain(value: object) -> object:
    return value.model_dump() if isinstance(value, BaseModel) else value
