"""Planted chains come back whole, with the persons, times and deaths that a plain count gives."""

import importlib.util
import shutil

import numpy as np
import pandas as pd
import pytest
from benchmarks.trajectories_null import CATEGORIES, FIRST_DAY, registry

import comorbase
from comorbase.analyses.registry import histories
from comorbase.modeling.catalog import catalog
from comorbase.udf.histories import first_records
from support import build, write_study

CHAINS = ((0, 1, 2, 3, 4), (5, 6, 7))
STUDY = """
[cohorts.later]
entry = { date = 2003-01-01 }
[trajectories]
cohort = "later"
"""
ENTRY, WINDOW = FIRST_DAY + 1096, 1826


@pytest.fixture(scope="module")
def made():
    """Half of those with the second chain's last category die within a year."""
    made = registry(14_000, 40, 2, chains=CHAINS)
    p, d = made.persons, made.diagnoses
    dies = d[d.key == 7].groupby("person").day.min()[::2] + 300
    dies = dies[dies < p.last_day[dies.index]]
    p.loc[dies.index, "last_day"], p.loc[dies.index, "died"] = dies, True
    made.visits, made.diagnoses = (rows[rows.day <= p.last_day[rows.person].to_numpy()] for rows in (made.visits, d))
    return made


@pytest.fixture(scope="module")
def con(tmp_path_factory, made):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(histories, "BATCH_RECORDS", 40_000)
        con = build(tmp_path_factory.mktemp("paths"), STUDY, **made.tables())
    with con:
        yield con


def spelled(chain):
    return " ".join(CATEGORIES[key] for key in chain)


def test_planted_chains_come_back_whole_and_in_groups_of_their_own(con):
    groups = dict(con.execute("SELECT path, path_group FROM trajectories.paths").fetchall())
    assert groups[spelled(CHAINS[0])] != groups[spelled(CHAINS[1])] == groups[f"{spelled(CHAINS[1])} death"]
    for earlier, later in con.execute("SELECT earlier, later FROM trajectories.pairs WHERE directed").fetchall():
        chain = next([*spelled(chain).split(), "death"] for chain in CHAINS if earlier in spelled(chain))
        assert later in chain[chain.index(earlier) + 1 :]


def test_paths_equal_a_plain_count(con, made):
    from lifelines import KaplanMeierFitter

    p = made.persons.query("first_day <= @ENTRY <= last_day")
    firsts = made.diagnoses.pivot_table("day", "person", "key", "min").rename(columns=dict(enumerate(CATEGORIES)))
    firsts = firsts.reindex(p.index).assign(death=p.last_day.where(p.died))
    paths = con.execute("FROM trajectories.paths").df()
    assert len(paths) >= 8
    for row in paths.itertuples():
        days = firsts[row.path.split()]
        gaps, at_risk = days.diff(axis=1).iloc[:, 1:], days.iloc[:, 1] >= np.maximum(p.first_day + 730, ENTRY + 1)
        took = ((gaps > 0) & (gaps <= WINDOW)).all(axis=1) & at_risk
        assert (row.persons, row.length, row.median_days) == (
            took.sum(),
            days.shape[1],
            gaps[took].sum(axis=1).median(),
        )
        steps = con.execute("SELECT median_days FROM trajectories.steps WHERE path = ? ORDER BY step", [row.path])
        assert [median for (median,) in steps.fetchall()] == gaps[took].median().tolist()
        left = (p.last_day - days.iloc[:, -1])[took]
        if row.path.endswith("death") or left.max() < WINDOW:
            assert pd.isna(row.mortality)
        else:
            assert row.deaths == (p.died[took] & (left <= WINDOW)).sum()
            assert row.mortality == pytest.approx(1 - KaplanMeierFitter().fit(left, p.died[took]).predict(WINDOW))


def test_pairs_that_go_together_are_counted_in_the_cohort(con, made):
    p = made.persons.query("first_day <= @ENTRY <= last_day")
    a, b = (p.index.isin(made.diagnoses.person[made.diagnoses.key == key]) for key in (0, 1))
    query = "SELECT persons_both, only_a, neither, q_value < 1e-6 FROM trajectories.together WHERE title_a IS NOT NULL"
    found = con.execute(f"{query} AND category_a = ? AND category_b = ?", CATEGORIES[:2]).fetchall()
    assert found == [((a & b).sum(), (a & ~b).sum(), (~a & ~b).sum(), True)]


def test_the_records_of_one_stay_are_simultaneous_and_a_code_may_have_several_keys():
    person, code, day, stay = np.array(
        [[0, 0, 10, 1], [1, 1, 5, -1], [0, 1, 14, 1], [0, 2, 12, -1], [0, 0, 30, 2]], np.int32
    ).T.copy()
    found = first_records(3, person, code, day, stay, np.array([[0, 0], [1, 1], [2, 2], [0, 3], [2, 3]]))
    assert found.starts.tolist() == [0, 4, 5, 5] and found.days.tolist() == [12, 12, 14, 14, 5]
    assert dict(zip(found.keys[:4].tolist(), found.days[:4].tolist(), strict=True)) == {0: 14, 1: 14, 2: 12, 3: 12}


SPARK = """
[spark]
master = "local[1]"
[spark.config]
"spark.sql.shuffle.partitions" = "1"
"spark.driver.extraJavaOptions" = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
"""


@pytest.mark.skipif(not (importlib.util.find_spec("pyspark") and shutil.which("java")), reason="needs pyspark and Java")
def test_the_relational_steps_give_the_same_rows_on_spark(tmp_path):
    tables = registry(2500, 12, 3, chains=((0, 1, 2),)).tables()
    tables["persons"].loc[::50, ["sex", "birth_date"]] = None
    text = '[source]\npath = "data"\n[burden]\npopulation = "persons"\n[trajectories]\nmargin = 1\n'
    study = write_study(tmp_path, text, **tables)
    own = [name for name in catalog() if name.removeprefix("work.").startswith(("burden", "trajector"))]
    assert sum(catalog()[name].portable for name in own) == 5

    def rows():
        comorbase.refresh(study, quiet=True)
        with comorbase.connect(study, functions=False) as con:
            return {name: con.execute(f"FROM {name} ORDER BY ALL").fetchall() for name in own}

    expected = rows()
    study.write_text(f'engine = "spark"\nwarehouse = "spark.duckdb"\n{text}{SPARK}', encoding="utf-8")
    assert all(expected[name] for name in own if catalog()[name].portable)
    assert rows() == expected
