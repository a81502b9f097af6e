"""What the demo and `init` write for [subgroups]."""

from comorbase.init.starters import ENOUGH_PERSONS, MIXED, Block, Facts, Keys, first_of, offer

DEMO = """
# Which kinds of patient hide behind one diagnosis? Asthma and atrial fibrillation have four planted classes each.
[subgroups]
index_codes = ["J45", "I48"]
index_start = 2005-01-01
index_end = 2016-01-01
"""
QUICK = """\
resamples = 20
training_steps = 1000
shuffles = 5
"""


def propose(facts: Facts, months: range | None) -> Block:
    keys: Keys = {"index_codes": [facts.commonest or "J45"]}
    persons = facts.having(facts.commonest or "")
    if months is not None and len(months) >= 4:
        washout, window = min(24, len(months) // 4), min(48, len(months) * 2 // 5)
        keys |= {"index_start": first_of(months.start + washout), "index_end": first_of(months.stop - window)}
        keys |= {"washout_months": washout, "window_months": window}
        onset = facts.histories.onset(facts.commonest or "")
        new = (onset >= months.start + washout) & (onset < months.stop - window)
        persons = facts.histories.count(new & facts.histories.covered(onset - washout, onset))
    return offer(
        "subgroups",
        f"Kinds of patient behind one disease, here the commonest, with about {persons:,} persons. The paper takes 100 "
        "diseases and 100 resamples.",
        keys | {"resamples": 20},
        (len(facts.systems) > 1, MIXED),
        (months is not None and len(months) < 4, "the data span less than four months"),
        (persons < ENOUGH_PERSONS, f"it needs {ENOUGH_PERSONS} persons"),
    )
