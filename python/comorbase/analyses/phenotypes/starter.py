"""What the demo and `init` write for [phenotypes]."""

from comorbase.init.starters import ENOUGH_PERSONS, MIXED, Block, Facts, Keys, first_of, offer

DEMO = """
# Which diseases go together? Obesity (E66) is planted in three phenotypes.
[phenotypes]
washout_start = 1997-01-01
feature_start = 2003-01-01
target_start = 2006-01-01
target_end = 2009-01-01
index_codes = ["E66"]
synergy_min_persons = 20  # for lifts; the paper's 50 is for a cohort 80 times as large
"""
QUICK = """\
trials = 6
stability_seeds = 3
stability_resamples = 3
"""


def propose(facts: Facts, months: range | None) -> Block:
    keys: Keys = {}
    if months is not None and len(months) >= 2:
        # The paper's periods are 6, 3 and 3 years. Shorter data keep the proportions, or go without a washout.
        period = min(36, len(months) // 4) if len(months) >= 48 else len(months) // 2
        end = months.stop
        if len(months) >= 48:
            keys["washout_start"] = first_of(end - 4 * period)
        keys |= {"feature_start": first_of(end - 2 * period), "target_start": first_of(end - period)}
        keys["target_end"] = first_of(end)
    return offer(
        "phenotypes",
        "Which diseases go together. The paper searches with 30 trials.",
        keys | {"trials": 10},
        (facts.calendar == "none", "it needs dates or an order of stays"),
        (months is not None and len(months) < 2, "the data span less than two months"),
        (facts.returning < ENOUGH_PERSONS, f"fewer than {ENOUGH_PERSONS} persons have several stays"),
        (len(facts.systems) > 1, MIXED),
    )
