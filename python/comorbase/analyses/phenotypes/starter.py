"""What the demo and `init` write for [phenotypes]."""

from comorbase.init.starters import ENOUGH_PERSONS, MIXED, Block, Facts, Keys, first_of, latest_good, offer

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


def _calendar(facts: Facts, months: range) -> tuple[Keys, int]:
    """The paper's periods are 6, 3 and 3 years. Shorter data keep the proportions. A washout that leaves few goes."""
    period = min(36, len(months) // 4) if len(months) >= 48 else len(months) // 2
    seen = facts.histories.seen

    def tried(washout: int) -> tuple[Keys, int]:
        def cohort(start: int) -> int:
            both = seen(start, start + period) & seen(start + period, start + 2 * period)
            return facts.histories.count(both & ~seen(start - washout, start))

        start, persons = latest_good(range(months.stop - 2 * period, months.start + washout - 1, -12), cohort)
        keys = {"washout_start": start - washout} if washout else {}
        keys |= {"feature_start": start, "target_start": start + period, "target_end": start + 2 * period}
        return {key: first_of(month) for key, month in keys.items()}, persons

    plain = tried(0)
    washed = tried(2 * period) if len(months) >= 48 else plain
    return washed if washed[1] >= max(ENOUGH_PERSONS, plain[1] / 5) else plain


def propose(facts: Facts, months: range | None) -> Block:
    histories = facts.histories
    keys: Keys = {}
    persons = histories.count(histories.stays > 1)
    if months is not None and len(months) >= 2:
        keys, persons = _calendar(facts, months)
    elif facts.calendar == "shifted":
        later = histories.count(histories.seen(histories.first_stay + 36, histories.first_stay + 72))
        keys, persons = ({}, later) if later >= ENOUGH_PERSONS else ({"periods": "order"}, persons)
    return offer(
        "phenotypes",
        f"Which diseases go together. These periods keep about {persons:,} persons. The paper searches with 30 trials.",
        keys | {"trials": 10},
        (facts.calendar == "none", "it needs dates or an order of stays"),
        (months is not None and len(months) < 2, "the data span less than two months"),
        (persons < ENOUGH_PERSONS, f"it needs {ENOUGH_PERSONS} persons with stays in both periods"),
        (len(facts.systems) > 1, MIXED),
    )
