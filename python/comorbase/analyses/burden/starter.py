"""What the demo and `init` write for [burden]."""

from comorbase.init.starters import MIXED, Block, Facts, offer

DEMO = """
# How common is each disease, by year, sex and age? Tick-borne encephalitis (A84) is planted to rise from 2010.
[burden]
"""
QUICK = """\
diseases = ["A84", "B18", "C22", "C50", "E11", "E66", "F32", "I10", "I21", "I48", "I50", "I63", "I85", "J18", "J44",
            "J45", "K74", "N18", "S72", "cardiovascular"]
"""


def propose(facts: Facts, months: range | None) -> Block:
    return offer(
        "burden",
        "Incidence, prevalence and multimorbidity. A file of patients alone needs counts of the population for rates.",
        {},
        (facts.calendar not in ("shared", "shifted"), "it needs dates"),
        (len(facts.systems) > 1, MIXED),
        (months is not None and len(months) <= 24, "the data end before the washout of two years"),
    )
