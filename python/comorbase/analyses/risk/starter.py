"""What the demo and `init` write for [risk]."""

import numpy as np

from comorbase.init.histories import Month
from comorbase.init.starters import ENOUGH_PERSONS, Block, Facts, Keys, first_of, latest_good, offer

DEMO = """
# Who is heading for a complication of type 2 diabetes?
[risk]
start = 2014-01-01
fairness = ["sex", "education"]
"""
QUICK = """\
trials = 4
restarts = 2
resamples = 200
"""


def propose(facts: Facts, months: range | None) -> list[Block]:
    """The built-in cohort needs two signs of diabetes, which data with first diagnoses alone never have."""
    built_in = _section(facts, months, facts.histories.second_sign("E11", "250", "A10B"), {})
    if not built_in.off:
        return [built_in]
    diagnosed = _section(facts, months, facts.histories.onset("E11", "250"), {"cohort": "diabetes"})
    entry = {"entry": {"diagnosis": "type2_diabetes", "occurrence": "first"}}
    cohort = offer("cohorts.diabetes", "Type 2 diabetes from one diagnosis, since few persons have two signs.", entry)
    return [built_in] if diagnosed.off else [cohort, diagnosed]


def _section(facts: Facts, months: range | None, onset: Month, cohort: Keys) -> Block:
    histories = facts.histories

    def followed(start: Month) -> int:
        """Persons with a first instance, which takes 39 months. Each further one takes 3 more."""
        return histories.count(np.less(onset, start + 12) & histories.covered(start, start + 39))

    keys: Keys = {"anchor": "first_stay"}
    persons = followed(histories.first_stay)
    if months is not None and len(months) >= 39:
        instances = min(8, (len(months) - 36) // 3)
        start, persons = latest_good(range(months.stop - 36 - 3 * instances, months.start - 1, -12), followed)
        keys = {"start": first_of(start), "instances": instances}
    return offer(
        "risk",
        f"Complications of type 2 diabetes. The first window keeps about {persons:,} persons. The paper searches with "
        "30 trials.",
        cohort | keys | {"trials": 10},
        (facts.calendar not in ("shared", "shifted"), "it needs dates"),
        (months is not None and len(months) < 39, "its windows take 39 months. Shorten buffer_months"),
        (persons < ENOUGH_PERSONS, "few persons with diabetes are followed so long. Name another cohort"),
        (not facts.has_coverage, "it needs to know when coverage ends"),
    )
