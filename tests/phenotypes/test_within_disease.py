"""A disease's phenotypes, found among its own persons."""

import numpy as np
import pandas as pd
import pytest
from benchmarks.phenotypes_truth import NOISE, histories, phenotypes
from phenotype_data import ORDERED, rows, two_stays
from sklearn.metrics import adjusted_rand_score

from support import build


@pytest.mark.parametrize("noise", NOISE)
def test_a_disease_with_no_phenotypes_gets_none(noise):
    for seed in range(3):
        persons, sick, _ = histories(noise, seed, 10_000)
        assert phenotypes(persons, sick).members.max() < 0


@pytest.mark.parametrize(("noise", "classes"), [("frailty", 2), ("age and sex", 3), ("coding habits", 4)])
def test_planted_phenotypes_are_found_and_numbered_by_size(noise, classes):
    persons, sick, kind = histories(noise, 1, 10_000, classes)
    found = phenotypes(persons, sick)
    sizes = np.bincount(found.members[found.members > 0])[1:]
    assert len(sizes) == classes and (np.diff(sizes) <= 0).all()
    assert adjusted_rand_score(kind[sick], found.members) > 0.8


def test_company_that_foretells_nothing_is_no_phenotype():
    persons, sick, _ = histories("frailty", 1, 10_000, classes=3)
    shuffled = np.arange(len(sick))
    shuffled[sick] = np.random.default_rng(1).permutation(shuffled[sick])
    new = persons.new[shuffled]
    found = phenotypes(persons._replace(new=new - new * persons.held), sick)
    assert found.proposed >= 3 and found.members.max() < 0


@pytest.fixture(scope="module")
def con(tmp_path_factory):
    """Obesity's largest phenotype has two companions, and the others four. Asthma only comes in two roles."""
    rng = np.random.default_rng(1)
    kinds = [["I10s", "E78s"], ["M54s", "M19s", "M47s", "I83s"], ["F32s", "F41s", "F50s", "F51s"]]
    items = ["E66p", "E66s", "J45p", "J45s", *(item for kind in kinds for item in kind), "I50p", "T84p", "F13p"]
    items += [f"K{number}s" for number in range(20, 32)]
    kind = rng.choice(4, 6000, p=[0.15, 0.08, 0.05, 0.72])
    first, later = (pd.DataFrame(rng.random((6000, len(items))) < 0.03, columns=items) for _ in range(2))
    for code, sick in (("E66", kind < 3), ("J45", rng.random(6000) < 0.15)):
        primary = rng.random(6000) < 0.5
        first[f"{code}p"], first[f"{code}s"] = sick & primary, sick & ~primary
    later["K20s"] |= first["J45p"]
    for number, then in enumerate(["I50p", "T84p", "F13p"]):
        later[then] |= (kind == number) & (rng.random(6000) < 0.4)
        for item in kinds[number]:
            first[item] |= (kind == number) & (rng.random(6000) < 0.7)
    study = '[phenotypes]\nindex_codes = ["E66", "J45"]\npair_categories = 0\nmax_order = 1\nalpha_range = [1, 1]\n'
    study += "stability_seeds = 0\nstability_resamples = 0\n" + ORDERED
    return build(tmp_path_factory.mktemp("within"), study, **two_stays(first, later, items))


def test_the_phenotypes_with_the_most_persons_are_compared(con):
    found = rows(con, "SELECT label[1], features, arm FROM phenotypes.groups WHERE cluster > 0 ORDER BY persons DESC")
    assert [row[1:] for row in found] == [(2, "larger"), (4, "smaller"), (4, None)]
    assert found[2][0] == "F"


def test_a_role_is_no_phenotype(con):
    assert rows(con, "SELECT index_code, phenotypes FROM phenotypes.diseases ORDER BY 1") == [("E66", 3), ("J45", 0)]
    assert rows(con, "FROM phenotypes.members WHERE index_code = 'J45'") == []


def test_a_name_is_what_the_members_have(con):
    shares = """
        SELECT cluster, category, count(DISTINCT person_id) / any_value(persons) AS share
        FROM (SELECT cluster, persons, unnest(string_split(label, ', ')) AS category FROM phenotypes.groups)
        JOIN phenotypes.members USING (cluster) JOIN phenotypes.person_items USING (person_id)
        WHERE in_features AND item[:3] = category GROUP BY ALL"""
    found = rows(
        con, f"SELECT own.share, traits.share FROM ({shares}) own JOIN phenotypes.traits USING (cluster, category)"
    )
    assert len(found) == 8
    assert all(0.6 < own == listed for own, listed in found)
