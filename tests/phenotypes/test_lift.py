import numpy as np
import pytest
from phenotype_data import CODES, ONLY_PHENOTYPES, ORDERED, rows, two_stays

from comorbase.analyses.phenotypes.lift import split
from support import build

FIXED = """
max_order = 3
alpha_range = [1, 1]
min_idp_range = [1e-5, 1e-5]
stability_seeds = 0
stability_resamples = 0
"""


@pytest.mark.parametrize(
    ("model", "usable", "parts"),
    [
        (["a b c", "c d", "a b"], {"a b c", "c d", "a b"}, ["a b c", "d"]),
        (["b c", "a b", "a d"], {"a b", "b c", "a d"}, ["b c", "a d"]),
        (["a b c", "c d", "a b"], {"c d", "a b"}, ["a b", "c", "d"]),
        (["a b"], set(), ["a", "b", "c", "d"]),
    ],
)
def test_parts_follow_the_order_of_assignment(model, usable, parts):
    assert split("a b c d", {feature: place for place, feature in enumerate(["a b c d", *model])}, usable) == parts


def test_with_no_synergy_lift_is_near_zero_although_cases_have_more_codes(tmp_path):
    """Given the target, the codes are independent; cases have each of them three times as often."""
    random = np.random.default_rng(1)
    case = random.random(60_000) < 0.25
    first = np.pad(random.random((60_000, 12)) < np.where(case, 0.36, 0.12)[:, None], [(0, 0), (0, 1)])
    later = np.pad(case[:, None], [(0, 0), (12, 0)])
    con = build(tmp_path, ONLY_PHENOTYPES + FIXED + ORDERED, **two_stays(first, later, [*CODES[:12], "I50"]))
    query = "SELECT size, count(*), avg(lift), avg(abs(lift)), avg(abs(assigned_lift)) FROM phenotypes.lifts"
    pairs, triples = rows(con, query + " WHERE target = 'I50' GROUP BY 1 ORDER BY 1")
    for _, features, mean, spread, as_published in (pairs, triples):
        assert features > 50
        assert abs(mean) < 0.15
        assert spread < 0.5
        assert as_published > 1


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """E79 with N18 gives I25, and neither does alone. F00 and G30 are one disease, which gives S72."""
    random = np.random.default_rng(2)
    items = ["E79s", "N18s", "F00s", "G30p", "E11s", "E11p", "I10s", "I25p", "S72p", "I50p"]
    persons = 30_000

    def chance(share):
        return random.random(persons) < share

    frail, dementia, diabetes = chance(0.3), chance(0.05), chance(0.06)
    urate, kidney, pressure = (chance(0.08 + 0.1 * frail) for _ in range(3))
    pressure |= diabetes & chance(0.3)
    coded = [disease & chance(0.7) for disease in (dementia, dementia, diabetes, diabetes)]
    first = np.column_stack([urate, kidney, *coded, pressure, np.zeros((persons, 3))])
    outcomes = [0.02 + 0.3 * (urate & kidney), 0.01 + 0.3 * dementia, 0.01 * 6**diabetes * 3**pressure]
    later = np.column_stack([np.zeros((persons, 7)), *map(chance, outcomes)])
    return build(
        tmp_path_factory.mktemp("synergy"), ONLY_PHENOTYPES + FIXED + ORDERED, **two_stays(first, later, items)
    )


def test_a_planted_synergy_tops_the_table(planted):
    [(feature, targets, lift)] = rows(
        planted, "SELECT feature, targets, lift FROM phenotypes.lift_features WHERE rank = 1"
    )
    assert (feature, targets) == ("E79s N18s", "I25p")
    assert lift > 2


def test_lift_is_the_printed_ratio_less_that_of_the_parts(planted):
    items = planted.execute("FROM phenotypes.person_items").df()
    case = set(items.person_id[items.item == "I25p"])
    urate, kidney = (set(items.person_id[items.item == item]) for item in ("E79s", "N18s"))

    def ratio(holders):
        return 10 * np.log10(len(holders & case) / len(case) / (len(holders - case) / (30_000 - len(case))))

    query = "SELECT parts, persons, decibans, lift FROM phenotypes.lifts WHERE feature = 'E79s N18s'"
    both = ratio(urate & kidney)
    assert rows(planted, query) == [
        (
            "E79s + N18s",
            len(urate & kidney & case),
            pytest.approx(both, abs=0.02),
            pytest.approx(both - ratio(urate) - ratio(kidney), abs=0.02),
        )
    ]


def test_one_disease_under_two_codes_is_marked_and_trivial_targets_are_left_out(planted):
    found = rows(planted, "SELECT feature, target, dagger_asterisk, repeats_category FROM phenotypes.lifts")
    assert ("F00s G30p", "S72p", True, False) in found
    assert ("E79s N18s", "I25p", False, False) in found
    assert any(repeats for *_, repeats in found)
    for feature, target, dagger, repeats in found:
        assert target[:3] not in feature
        assert dagger == ("F00" in feature + target and "G30" in feature + target)
        assert repeats == ("E11p E11s" in feature)


def test_synergy_counts_the_four_cells_and_gives_the_lift_beside_it(planted):
    items = planted.execute("FROM phenotypes.person_items").df()
    case, urate, kidney = (set(items.person_id[items.item == item]) for item in ("I25p", "E79s", "N18s"))
    first = planted.execute("FROM phenotypes.synergies WHERE rank = 1").df().iloc[0]
    assert (first.feature, first.target) == ("E79 N18", "I25") and first.q_value < 1e-6
    for cell, persons in {"": urate & kidney, "_only_a": urate - kidney, "_only_b": kidney - urate}.items():
        assert (first[f"at_risk{cell}"], first[f"persons{cell}"]) == (len(persons), len(persons & case))
    odds = [first[f"persons{cell}"] / (first[f"at_risk{cell}"] - first[f"persons{cell}"]) for cell in ("", "_neither")]
    assert first.synergy == pytest.approx(10 * np.log10(odds[0] / odds[1]), abs=0.1)
    assert first.synergy == pytest.approx(10 * np.log10(0.32 / 0.68 / (0.02 / 0.98)), abs=1.5)  # Three standard errors.
    assert rows(planted, "SELECT lift FROM phenotypes.lifts WHERE feature = 'E79s N18s'") == [
        (pytest.approx(first.lift),)
    ]
    assert rows(planted, "SELECT feature FROM phenotypes.synergy_features WHERE q_value < 0.05") == [("E79 N18",)]
