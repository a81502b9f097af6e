"""The pairwise view, against statsmodels and a plain count."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.multitest import multipletests
from two_phenotypes import STUDY, TARGET_START, UNRELATED

from comorbase.analyses.registry import histories
from comorbase.udf.pairs import levels
from support import build

SIZE = 5000


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Age makes the unrelated codes go together. E11 leads to N18; C61 and C50 exclude each other; G30 is F00."""
    rng = np.random.default_rng(1)
    age, sex = rng.integers(20, 90, SIZE), rng.choice(["F", "M", None], SIZE, p=[0.5, 0.49, 0.01])
    has = {code: rng.random(SIZE) < rng.uniform(0.02, 0.4) * (age // 5 / 18) ** 3 for code in UNRELATED[:40]}
    has["E11"] = rng.random(SIZE) < 0.3
    has["N18"] = rng.random(SIZE) < np.where(has["E11"], 0.4, 0.1)
    has["C61"], has["C50"] = (sex == "M") & (rng.random(SIZE) < 0.1), (sex == "F") & (rng.random(SIZE) < 0.1)
    has["G30"] = has["F00"] = rng.random(SIZE) < 0.02
    has["Z03"] = np.ones(SIZE, bool)
    days = pd.DataFrame({code: np.where(held, rng.integers(-10, 10, SIZE) * 100, np.nan) for code, held in has.items()})
    days["E11"], days["Z03"] = days["E11"] // 4 - 500, -1050
    again = pd.DataFrame({"Z03": 1050, "E11": days["E11"] + 900, "N18": 1500}, index=days.index)
    rows = (
        pd.concat([days, again])
        .rename_axis("person_id")
        .melt(var_name="code", ignore_index=False)
        .dropna()
        .reset_index()
    )
    rows["date"] = TARGET_START + pd.to_timedelta(rows.pop("value"), "D")
    persons = pd.DataFrame({"person_id": range(SIZE), "sex": sex, "birth_year": 2005 - age})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(histories, "BATCH_RECORDS", 5000)
        con = build(
            tmp_path_factory.mktemp("pairs"), STUDY.replace("_order = 2", "_order = 1"), persons=persons, diagnoses=rows
        )
    with con:
        pairs = con.execute("FROM phenotypes.pairs").df().set_index(["category_a", "category_b"])
    return pairs, days, pd.factorize(age // 5 * 3 + pd.factorize(sex)[0])[0]


def tables(days, stratum, a, b):
    cell = 2 * days[a].isna().to_numpy() + days[b].isna().to_numpy()
    found = np.bincount(stratum * 4 + cell, minlength=4 * stratum.max() + 4).reshape(-1, 2, 2)
    return found[found.any(axis=(1, 2))].transpose(1, 2, 0)


def both_ways(days, stratum, counts, a, b):
    """The tables at each number of categories other than a, and again other than b."""
    ways = (stratum * 20 + levels(counts - days[own].notna().to_numpy()) for own in (a, b))
    return np.dstack([tables(days, way, a, b) for way in ways])


def test_counts_and_crude_measures(built):
    pairs, days, stratum = built
    listed, counts = 0, days.count(axis=1).to_numpy()
    for a, b in combinations(sorted(days), 2):
        by_stratum = both_ways(days, stratum, counts, a, b)
        expected = (by_stratum[0].sum(0) * by_stratum[:, 0].sum(0) / by_stratum.sum((0, 1))).sum() / 2
        (both, only_a), (only_b, neither) = by_stratum.sum(2) // 2
        assert ((a, b) in pairs.index) == (max(both, expected) >= 5)
        if (a, b) in pairs.index and b != "Z03":
            listed += 1
            row = pairs.loc[a, b]
            assert (row.persons_both, row.only_a, row.only_b, row.neither) == (both, only_a, only_b, neither)
            gap = days[b] - days[a]
            assert (row.a_first, row.b_first, row.same_day) == ((gap > 0).sum(), (gap < 0).sum(), (gap == 0).sum())
            assert row.expected == pytest.approx(expected)
            assert row.phi == pytest.approx(np.corrcoef(days[a].notna(), days[b].notna())[0, 1])
            assert row.relative_risk == pytest.approx(both * SIZE / ((both + only_a) * (both + only_b)))
    assert listed > 700


@pytest.mark.parametrize("name", ["adjusted", "age_sex"])
def test_adjusted_odds_ratios_equal_statsmodels(built, name):
    pairs, days, stratum = built
    finite = pairs[[f"{name}_odds_ratio", f"{name}_lower", f"{name}_upper"]].dropna()
    assert len(finite) > 700
    counts = days.count(axis=1).to_numpy()
    for (a, b), row in finite[::7].iterrows():
        # Both ways hold each person twice, so each counts as half.
        found = both_ways(days, stratum, counts, a, b) / 2 if name == "adjusted" else tables(days, stratum, a, b)
        oracle = StratifiedTable(found.astype(float))
        assert row.tolist() == pytest.approx([oracle.oddsratio_pooled, *oracle.oddsratio_pooled_confint()], rel=1e-6)


def test_q_values_count_the_unlisted_pairs(built):
    tested = built[0].dropna(subset="p_value")
    family = np.pad(tested.p_value, (0, 47 * 46 // 2 - len(tested)), constant_values=1)
    assert tested.q_value.to_numpy() == pytest.approx(multipletests(family, method="fdr_bh")[1][: len(tested)])


def test_age_alone_makes_no_findings(built):
    unrelated = built[0].query("category_a in @UNRELATED and category_b in @UNRELATED")
    assert unrelated.odds_ratio.median() > 1.7
    assert unrelated.age_sex_odds_ratio.median() == pytest.approx(1, abs=0.05)
    assert (unrelated.p_value < 0.05).mean() < 0.05 and not (unrelated.q_value < 0.05).any()


def test_planted_pairs(built):
    pairs = built[0]
    assert pairs.age_sex_lower["E11", "N18"] < 6 < pairs.age_sex_upper["E11", "N18"]
    assert pairs.q_value["E11", "N18"] < 0.05
    assert pairs.adjusted_lower["E11", "N18"] < 6 < pairs.adjusted_upper["E11", "N18"], "though each makes a stay"
    assert pairs.index[pairs.dagger_asterisk].tolist() == [("F00", "G30")]
    same = pairs.loc["F00", "G30"]
    assert same.phi == pytest.approx(1) and np.isnan(same.adjusted_odds_ratio) and same.q_value < 1e-50
