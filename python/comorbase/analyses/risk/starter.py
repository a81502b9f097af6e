"""What the demo and `init` write for [risk]."""

from comorbase.init.starters import ENOUGH_PERSONS, Block, Facts, Keys, first_of, offer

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


def propose(facts: Facts, months: range | None) -> Block:
    keys: Keys = {"anchor": "first_stay"}
    if months is not None and len(months) >= 39:
        # An instance takes 39 months, and each further one 3 more.
        instances = min(8, (len(months) - 36) // 3)
        keys = {"start": first_of(months.stop - 36 - 3 * instances), "instances": instances}
    return offer(
        "risk",
        "Complications of type 2 diabetes. The paper searches with 30 trials.",
        keys | {"trials": 10},
        (facts.calendar not in ("shared", "shifted"), "it needs dates"),
        (months is not None and len(months) < 39, "its windows take 39 months. Shorten buffer_months"),
        (facts.having("E11", "250") < 2 * ENOUGH_PERSONS, "few persons have diabetes. Name another cohort"),
        (not facts.has_coverage, "it needs to know when coverage ends"),
    )
