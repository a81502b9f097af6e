"""What a reader can work out from the exported counts of made-up tables."""

from collections import defaultdict

import duckdb
import numpy as np
import pandas as pd
import pytest

from comorbase.disclosure import protected
from comorbase.disclosure.filter import rounded
from comorbase.disclosure.views.risk import CELL_PERSONS, CELLS
from comorbase.study.export import Export

DEFAULT = Export()


def shown(view, **tables):
    with duckdb.connect() as con:
        for name, rows in tables.items():
            schema, table = name.split("__")
            con.register("given", pd.DataFrame(rows))
            con.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}; CREATE TABLE {schema}.{table} AS FROM given")
        return protected(con, view, DEFAULT).frame


class Reader:
    """Narrows every count to the range that the sums allow. The reader is even told which hidden counts are small."""

    def __init__(self):
        self.low, self.high, self.sums, self.small = defaultdict(int), defaultdict(lambda: 10**9), [], []

    def sees(self, key, count, exact=None):
        if not np.isnan(count):
            self.low[key], self.high[key] = max(count - 2, 0), count + 2 * (count > 0)
        elif 0 < exact < 8:
            self.low[key], self.high[key] = 1, 7
            self.small.append(key)
        return key

    def knows(self):
        low, high = self.low, self.high
        for total, parts in self.sums * 5:
            least, most = sum(low[part] for part in parts), sum(high[part] for part in parts)
            low[total], high[total] = max(low[total], least), min(high[total], most)
            for part in parts:
                low[part], high[part] = (
                    max(low[part], low[total] - most + high[part]),
                    min(high[part], high[total] - least + low[part]),
                )
        assert len(self.small) > 100
        return [key for key in self.small if low[key] == high[key]]


def test_the_clusters_of_a_disease_do_not_give_a_hidden_count_away():
    sizes, rng = np.array([673, 518, 331, 112]), np.random.default_rng(1)
    held = rng.poisson(rng.choice([3, 12, 30], (400, len(sizes))))
    keys = {"index_code": "I48", "method": "lca"}
    rows = [
        keys
        | {"cluster": cluster, "kind": "diagnosis", "variable": f"{variable:03}", "title": ""}
        | {"cluster_with": count, "cluster_without": sizes[cluster] - count, "rest_with": counts.sum() - count}
        | {"rest_without": sizes.sum() - sizes[cluster] - counts.sum() + count}
        for variable, counts in enumerate(held)
        for cluster, count in enumerate(counts)
    ]
    found = shown(
        "subgroups.contingency",
        subgroups__contingency=rows,
        subgroups__summary=[keys | {"cluster": cluster, "persons": size} for cluster, size in enumerate(sizes)],
        subgroups__structure=[{"index_code": "I48", "supported": True}],
    )
    reader = Reader()
    for variable, table in found.groupby("variable"):
        counts = held[int(variable)]
        total = rounded(counts.sum(), DEFAULT)
        parts = [
            reader.sees((variable, row.cluster), row.cluster_with, counts[row.cluster]) for row in table.itertuples()
        ]
        reader.sums.append((reader.sees(variable, total), parts))
        # The other cells say nothing that the rounded totals do not.
        told = table[table.rest_with > 10]
        assert (told.cluster_with + told.rest_with == total).all()
        assert (told.cluster_with + told.cluster_without == rounded(sizes[told.cluster], DEFAULT)).all()
        assert table.rest_with[table.cluster_with.isna()].isna().all()
    assert reader.knows() == []
    assert found.cluster_with.notna().mean() > 0.6


def test_the_pairs_of_a_disease_do_not_give_its_exact_persons():
    both = np.arange(8, 102)
    pairs = pd.DataFrame({"category_b": both.astype(str), "persons_both": both, "only_a": 102 - both}).assign(
        category_a="A", title_a="", title_b="", dagger_asterisk=False, only_b=500, neither=9001, expected=1.0
    )
    found = shown("phenotypes.pairs", phenotypes__pairs=pairs.assign(a_first=both - 1, b_first=0, same_day=1))
    few = found.category_b.astype(int) > 94
    assert found.loc[few, ["persons_both", "only_a", "neither", "a_first"]].isna().all().all()
    assert set((found.persons_both + found.only_a)[found.only_a > 10]) == {100}
    assert "same_day" not in found


def test_ten_controls_to_a_set_do_not_give_the_exact_regions():
    regions = {"a": 34, "b": 19, "c": 11, "d": 3}
    rows = [
        {"index_code": "E66", "stage": "after", "arm": arm, "variable": "region", "level": level}
        | {"persons": 67 * ratio, "cases": sets * ratio, "mean": 0.1, "sd": 0.1, "standardised_difference": 0.0}
        for arm, ratio in {"smaller": 1, "larger": 3, "control": 10}.items()
        for level, sets in regions.items()
    ]
    found = shown("phenotypes.balance", phenotypes__balance=rows).fillna({"cases": -1})
    assert found.groupby("arm").cases.agg(list).to_dict() == {
        "smaller": [35, 20, -1, -1],
        "larger": [105, 60, -1, -1],
        "control": [350, 200, -1, -1],
    }
    assert (found.groupby("level").share.nunique() <= 1).all()


@pytest.mark.parametrize(
    ("events", "expected"), [([22, 8, 13, 1], [20, -1, 15, -1]), ([43, 40, 0, 3], [45, 40, 0, -1])]
)
def test_the_strata_of_a_rate_do_not_give_a_hidden_one_away(events, expected):
    rates = pd.DataFrame({"stratum": ["all", "sex F", "sex M", "sex unknown"], "events": events}).assign(
        cohort="c", outcome="o", persons=500, entries=500, deaths=0, person_years=100.0
    )
    assert list(shown("cohorts.rates", cohorts__rates=rates).events.fillna(-1)) == expected


def test_a_small_cell_of_a_confusion_matrix_is_hidden_with_the_rest_of_its_row():
    group = {"outcome": "o", "model": "full", "attribute": "sex", "group_name": "F"}
    cells = dict(zip(f"{CELLS} {CELL_PERSONS}".split(), [40, 900, 3, 2000] * 2, strict=True))
    found = shown(
        "risk.confusion",
        risk__confusion=[group | cells | {"reference": False, "stated": True, "threshold": 0.1}],
        risk__group_calibration=[group | {"persons": 2943}],
    )
    assert list(found.loc[0, list(cells)].fillna(-1)) == [-1, 900, -1, 2000] * 2


def test_neither_rounding_nor_hiding_makes_a_finding():
    """8 of 96 against 32 of 960 is no finding among 30 tests. It is shown as 10 against 30, and 28 rows are hidden."""
    cases = [(8, 32), *[(3, 30)] * 28, (40, 30)]
    keys = [{"index_code": "E66", "measure": "incidence", "outcome": f"{n:02}", "title": ""} for n in range(len(cases))]
    arms = {"smaller": 1, "control": 10}
    found = shown(
        "phenotypes.contrasts",
        phenotypes__matching=[
            {"index_code": "E66", "arm": arm, "matched": 96 * n, "per_set": n} for arm, n in arms.items()
        ],
        phenotypes__comparison=[
            key | {"arm": arm, "persons": 96 * arms[arm], "cases": count, "person_years": np.nan}
            for key, counts in zip(keys, cases, strict=True)
            for arm, count in zip(arms, counts, strict=True)
        ],
        phenotypes__contrasts=[
            key | {"arm": "smaller", "versus": "control", "descriptive": False, "ratio": 1.0, "upper": 2.0}
            for key in keys
        ],
    )
    assert found.p_value[0] < 0.001 and found.q_value[0] > 0.1
    assert found.q_value[1:29].isna().all() and found.q_value[29] < 1e-10
