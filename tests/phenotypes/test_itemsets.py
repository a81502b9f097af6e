from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from phenotype_data import CODES, ONLY_PHENOTYPES, UNORDERED, notes, rows
from sklearn.metrics import mutual_info_score

from comorbase.errors import UserError
from support import build


def mine(folder, baskets, keys):
    diagnoses = [{"person_id": person, "code": code} for person, basket in enumerate(baskets) for code in basket]
    persons = [{"person_id": person} for person in range(len(baskets))]
    return build(folder, f"{ONLY_PHENOTYPES}{keys}\n{UNORDERED}", persons=persons, diagnoses=diagnoses)


def itemsets(con):
    return {name: tuple(rest) for name, *rest in rows(con, "SELECT itemset, support, min_idp FROM phenotypes.itemsets")}


def test_two_worked_examples(tmp_path):
    a, b, c, x, y = "E11", "I10", "E66", "J45", "J30"
    first = [[a, b, c]] * 3 + [[a, b], [a, c], [a], [c]] + [[]] * 3
    second = [[x, y]] * 4 + [[x], [y]] + [[]] * 4
    con = mine(tmp_path, [one + other for one, other in zip(first, second, strict=True)], "min_support = 3")
    found = itemsets(con)
    assert found["J30 J45"] == (4, pytest.approx(0.2780719051))
    assert found["E11 E66 I10"] == (3, pytest.approx(0.1245112498))
    assert found["E11"] == (6, 0)
    assert "nothing to predict" in notes(con)


def test_supports_and_min_idp_equal_brute_force(tmp_path):
    random = np.random.default_rng(1)
    held = random.random((300, 11)) < random.uniform(0.02, 0.7, (3, 11))[random.integers(3, size=300)]
    held[:, 0], held[:, 1] = True, held[:, 2]
    expected = {}
    for size in range(1, 5):
        for items in combinations(range(11), size):
            if (support := held[:, items].all(axis=1).sum()) >= 12:
                sides = [(held[:, h], held[:, [i for i in items if i != h]].all(axis=1)) for h in items]
                bits = [
                    mutual_info_score(one, rest) / np.log(2) if support * 300 > one.sum() * rest.sum() else 0
                    for one, rest in sides
                ]
                expected[" ".join(CODES[i] for i in items)] = (support, pytest.approx(min(bits), abs=1e-11))
    baskets = [[CODES[i] for i in np.flatnonzero(row)] for row in held]
    assert itemsets(mine(tmp_path, baskets, "min_support = 12")) == expected


def test_supports_and_min_idp_equal_pyfim_on_nhds(tmp_path, shared):
    fim = pytest.importorskip("fim")
    wide = pd.read_csv(shared / "nhds2010/nhds2010.csv.gz", dtype=str).filter(regex=r"^(id|dx\d+)$")
    long = wide.melt("id", var_name="place", value_name="code").dropna().rename(columns={"id": "person_id"})
    long["role"] = np.where(long.place == "dx01", "primary", "secondary")
    study = ONLY_PHENOTYPES + UNORDERED + 'system = "icd9"'
    con = build(tmp_path, study, diagnoses=long[["person_id", "code", "role"]])
    baskets = {person: [] for person in wide.id}
    for person, code, role in zip(long.person_id.tolist(), long.code.tolist(), long.role.tolist(), strict=True):
        baskets[person].append(code[: 4 if code[0] == "E" else 3] + role[0])
    peer = fim.apriori(list(baskets.values()), supp=-30, zmax=4, eval="i", agg="m", mode="z", thresh=0, report="ae")
    found = itemsets(con)
    assert Counter(name.count(" ") + 1 for name in found) == {1: 1055, 2: 18_998, 3: 58_964, 4: 57_950}
    ours = np.array([found[" ".join(sorted(items))] for items, _, _ in peer])
    assert len(ours) == len(found)
    assert np.abs(ours - [figures for _, *figures in peer]).max() < 1e-9


def test_a_person_with_hundreds_of_frequent_codes_is_counted_exactly(tmp_path):
    """Those 356 codes have 658 million combinations of four."""
    groups = [CODES[start : start + 4] for start in range(0, len(CODES), 4)]
    found = itemsets(mine(tmp_path, groups * 5 + [CODES] * 2, "min_support = 5"))
    expected = {" ".join(items) for group in groups for size in range(1, 5) for items in combinations(group, size)}
    assert found.keys() == expected
    assert {support for support, _ in found.values()} == {7}


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("max_candidates = 5000", "9,880 combinations of 3 items, more than max_candidates = 5,000. Raise min_support"),
        ("max_itemsets = 500", "820 frequent sets of up to 2 items, more than max_itemsets = 500"),
    ],
)
def test_limits_are_refused_with_the_setting_to_change(tmp_path, limit, message):
    with pytest.raises(UserError, match=message):
        mine(tmp_path, [CODES[:40]] * 30, limit)
