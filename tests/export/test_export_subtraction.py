"""What a reader can work out from the exported counts of made-up tables."""

import numpy as np
import pandas as pd
import pytest
from made_up import DEFAULT, exported_tables, shown, warehouse

from comorbase.analyses.risk.disclosure import CELL_PERSONS, CELLS
from comorbase.disclosure import protected
from comorbase.disclosure.counts import rounded
from comorbase.udf.survival import cumulative_incidence
from export import reader
from export.exported import HIDDEN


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
    outsider = reader.Reader()
    for variable, table in found.groupby("variable"):
        counts = held[int(variable)]
        total = rounded(counts.sum(), DEFAULT)
        cells = table.cluster_with.astype(object).fillna(HIDDEN)
        parts = [outsider.sees((variable, n), counts[n], cell) for n, cell in zip(table.cluster, cells, strict=True)]
        if table.rest_with.notna().any():
            outsider.adds(outsider.sees((variable,), counts.sum(), total), parts)
        # The other cells say nothing that the rounded totals do not.
        told = table[table.rest_with > 10]
        assert (told.cluster_with + told.rest_with == total).all()
        assert (told.cluster_with + told.cluster_without == rounded(sizes[told.cluster], DEFAULT)).all()
        assert table.rest_with[table.cluster_with.isna()].isna().all()
    assert len(outsider.small) > 100 and outsider.narrows() == {}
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
    ("events", "expected"),
    [
        ([32, 13, 18, 1], [30, -1, 20, -1]),
        ([22, 8, 13, 1], [20, -1, -1, -1]),
        ([53, 22, 24, 7], [55, 20, 25, -1]),
        ([43, 37, 0, 6], [45, -1, 0, -1]),
        ([43, 40, 0, 3], [45, 40, 0, -1]),
    ],
)
def test_the_strata_of_a_rate_do_not_give_a_hidden_one_away(events, expected):
    rates = pd.DataFrame({"stratum": ["all", "sex F", "sex M", "sex unknown"], "events": events}).assign(
        cohort="c", outcome="o", persons=500, entries=500, deaths=0, person_years=100.0
    )
    assert list(shown("cohorts.rates", cohorts__rates=rates).events.fillna(-1)) == expected


def made_up_cohort(name, rng):
    """Table 1, the rates and the curves of a few dozen entries, of whom about 7 are men."""
    sex = np.repeat(["F", "M"], [rng.integers(8, 70), rng.integers(1, 14)])
    region = rng.choice(["a", "b", "c"], len(sex), p=[0.75, 0.15, 0.1])
    days, status = rng.integers(1, 12, len(sex)), rng.choice(3, len(sex), p=[0.3, 0.6, 0.1])
    levels = [("Size", "Entries", None, len(sex))] + [
        ("Demographics", title, level, count)
        for title, values in (("Sex", sex), ("Region", region))
        for level, count in zip(*np.unique(values, return_counts=True), strict=True)
    ]
    table1 = pd.DataFrame(levels, columns=["section", "characteristic", "level", "entries"])
    table1 = table1.assign(cohort=name, position=table1.index, persons=table1.entries, cohort_entries=len(sex))
    rates, curves = [], []
    for stratum, held in {"all": sex != "", "sex F": sex == "F", "sex M": sex == "M"}.items():
        keys, (_, events, deaths) = (
            {"cohort": name, "outcome": "o", "stratum": stratum},
            np.bincount(status[held], minlength=3),
        )
        rates.append(keys | {"persons": held.sum(), "entries": held.sum(), "events": events, "deaths": deaths})
        curve = pd.DataFrame(cumulative_incidence(days[held], status[held])).rename(columns={"competing": "deaths"})
        curves.append(curve[["days", "at_risk", "events", "deaths", "censored"]].assign(**keys))
    return table1, pd.DataFrame(rates), pd.concat(curves)


def test_table_1_the_rates_and_the_curves_do_not_give_each_others_hidden_counts_away():
    rng = np.random.default_rng(3)
    table1, rates, curves = map(pd.concat, zip(*(made_up_cohort(f"c{n}", rng) for n in range(120)), strict=True))
    with warehouse(cohorts__table1=table1, cohorts__rates=rates, cohorts__incidence=curves) as con:
        audit = reader.Audit(con, exported_tables(con))
        reader.cohorts(audit)
    assert len(audit.small) > 1000 and audit.narrows() == {}
    assert (audit.tables["cohorts.table1"].query("level.isin(['', 'a'])").entries != HIDDEN).mean() > 0.8
    assert len(audit.tables["cohorts.incidence"]) > 500


def test_a_download_hides_what_the_export_hides():
    """About 95 women of about 105 leave 6 or 7 men. The curve of the women would tell their number again."""
    keys = {"cohort": "c", "outcome": "o"}
    counts = {"all": 103, "sex F": 97, "sex M": 6}
    rates = [
        keys | {"stratum": name, "persons": n, "entries": n, "events": 0, "deaths": 0} for name, n in counts.items()
    ]
    curves = [
        keys | {"stratum": name, "days": 9, "events": 0, "deaths": 0, "censored": n} for name, n in counts.items()
    ]
    with warehouse(cohorts__rates=rates, cohorts__incidence=curves) as con:
        assert protected(con, "cohorts.rates", DEFAULT, stratum="sex F").hidden.entries.all()
        assert set(protected(con, "cohorts.incidence", DEFAULT).frame.stratum) == {"all"}
        assert protected(con, "cohorts.incidence", DEFAULT, stratum="sex F").frame.empty


def test_a_cohort_of_a_few_persons_has_no_table_1():
    """Its rows alone would tell their ages, regions and diseases."""
    rows = pd.DataFrame({"characteristic": ["Entries", "Condition"], "level": [None, "AIDS"], "position": [1, 2]})
    assert shown(
        "cohorts.table1", cohorts__table1=rows.assign(cohort="c", entries=1, persons=1, cohort_entries=1)
    ).empty


@pytest.mark.parametrize(("rare", "expected"), [(1, [-1]), (2, [-1]), (5, [4995]), (20, [4980, 20])])
def test_the_size_of_the_sample_does_not_give_a_rare_bin_away(rare, expected):
    """The setting shap_instances is exact, so 5000 in one bin would leave 1 or 2 for the other."""
    keys, sizes = {"outcome": "o", "model": "full"}, [5000 - rare, rare]
    found = shown(
        "risk.dependence",
        risk__dependence=pd.DataFrame({"bin": [1, 2], "instances": sizes, "persons": [900, rare]}).assign(
            **keys, feature="f"
        ),
        risk__metrics=[keys | {"instances": 20000, "persons": 3000}],
        risk__feature_list=[{"feature": "f", "absent": 0}],
        risk__features=[{"feature": "f", "value": 1, "person_id": str(person)} for person in range(30)],
    )
    assert list(found.instances.fillna(-1)) == expected


def test_the_controls_do_not_give_the_unmatched_away():
    """960 controls are exactly 96 sets, so an arm of about 105 would leave 7 unmatched."""
    keys, arms = {"index_code": "E66"}, [("smaller", 1, 103, 96), ("control", 10, 5000, 960)]
    matching = pd.DataFrame(arms, columns=["arm", "per_set", "persons", "matched"]).assign(**keys, cluster=[3, None])
    with warehouse(
        phenotypes__matching=matching.assign(left_out=matching.persons - matching.matched),
        phenotypes__groups=[keys | {"cluster": 3, "arm": "smaller", "persons": 103}],
        phenotypes__code_clusters=[{"category": "E66", "cluster": 3, "persons": 103}],
    ) as con:
        tables = exported_tables(con)
    assert list(tables["phenotypes.matching"].persons) == ["5000", HIDDEN]
    assert [tables[view].persons.item() for view in ("phenotypes.groups", "phenotypes.code_clusters")] == [HIDDEN] * 2


def test_the_rows_kept_do_not_give_the_rejected_away():
    counts = {"rows_read": 103, "rows_kept": 97, "rows_rejected": 6, "rows_dropped": 0, "records": 97}
    found = shown("quality.tables", quality__tables=[counts | {"source": "persons"}])
    assert list(found.loc[0, list(counts)].fillna(-1)) == [105, -1, -1, 0, -1]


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
