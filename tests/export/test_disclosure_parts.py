"""A total and its other parts do not give away a hidden part."""

from collections import defaultdict
from itertools import product

import pandas as pd
import pytest

from comorbase.disclosure import protect
from comorbase.disclosure.declarations import declarations
from comorbase.disclosure.rules import Count, Protection
from comorbase.study.export import Export

SETTINGS = Export()


def in_rows(splits):
    rows = [(n, str(part), size) for n, own in enumerate(splits) for part, size in [("all", sum(own)), *enumerate(own)]]
    frame = pd.DataFrame(rows, columns=["n", "part", "persons"])
    found = protect(frame, Protection("n part", Count("persons")), SETTINGS).frame
    return found.persons.to_numpy().reshape(len(splits), -1)


def in_columns(splits):
    frame = pd.DataFrame(splits).rename(columns=str)
    protection = Protection("n", Count("all"), Count([*frame]), always=True)
    found = protect(frame.assign(all=frame.sum(axis=1), n=frame.index), protection, SETTINGS).frame
    return found[[*frame.columns[1:], "all"]].to_numpy()


@pytest.mark.parametrize("others", [1, 2, 3])
@pytest.mark.parametrize("layout", [in_rows, in_columns])
def test_whatever_is_shown_a_rest_of_4_to_7_could_as_well_be_3_or_less(layout, others):
    """Every split is tried, so this holds for a reader who knows the rule."""
    splits = list(product(range(8), *[range(88, 103)] * others))
    possible = defaultdict(set)
    for (rest, *parts), shown in zip(splits, layout(splits), strict=True):
        assert all(abs(a - b) < 5 for a, b in zip([*parts, rest + sum(parts)], shown, strict=True))
        possible[tuple(shown)].add(rest)
    for shown, rests in possible.items():
        if max(shown[:-1]) <= 100:  # all that could be shown so were tried
            assert min(rests) <= 3, shown


def test_a_cohorts_rates_and_curves_do_not_tell_that_6_or_7_of_105_are_men():
    sizes = {"all": 103, "sex F": 97, "sex M": 6}
    rows = pd.DataFrame({"stratum": list(sizes), "persons": list(sizes.values()), "variable": ["all", "sex", "sex"]})
    rows = rows.assign(cohort="a", outcome="death", entries=rows.persons, person_years=rows.persons, design_effect=1)
    rows = rows.assign(events=0, deaths=0, event_persons=0, death_persons=0)
    rates = protect(rows, declarations()["cohorts.rates"], SETTINGS).frame
    assert rates[["stratum", "persons", "entries"]].to_numpy().tolist() == [["all", 105, 105], ["sex F", 100, 100]]

    start = rows[["cohort", "outcome", "stratum", "variable", "events"]].assign(survival=1.0, lower=1.0, upper=1.0)
    days = pd.concat([start.assign(days=0, at_risk=[105, 97, 8]), start.assign(days=1, at_risk=rows.persons)])
    curves = protect(days, declarations()["cohorts.survival"], SETTINGS).frame
    assert list(curves.at_risk[curves.stratum == "sex F"]) == [100, 100]
