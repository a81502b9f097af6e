"""What the demo and `init` write for [trajectories]."""

from comorbase.init.starters import ENOUGH_PERSONS, MIXED, Block, Facts, offer

DEMO = """
# Which diagnoses go together, and which follow which? The planted path is B18 K74 I85 C22.
[trajectories]
"""
QUICK = """\
exclude = "O00-Z99"
categories = 500
min_persons = 20
"""


def propose(facts: Facts, months: range | None) -> Block:
    return offer(
        "trajectories",
        "Pairs of diagnoses that go together, pairs with a direction, and paths.",
        {},
        (len(facts.systems) > 1, MIXED),
        (facts.persons < ENOUGH_PERSONS, "there are too few persons"),
    )
