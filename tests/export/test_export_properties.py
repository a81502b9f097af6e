"""Two properties of every declared view, on the synthetic demo. COMORBASE_DEMO can name one of another size or seed."""

import re
import shutil

import duckdb
import numpy as np
import pytest
from checks import EXPORTED, far_from_the_warehouse, redraw, sheet_of, told_apart

from comorbase.engine.graph import build_graph
from comorbase.study.file import load_study
from comorbase.warehouse.older import connect_as_today
from support import command

TEMPLATE = """SELECT person_id FROM cohorts.outcomes JOIN core.persons USING (person_id)
JOIN core.diagnoses USING (person_id) WHERE status = 'event' AND death_date IS NOT NULL GROUP BY person_id
ORDER BY count(DISTINCT (cohort, outcome)) DESC, count(*), person_id LIMIT 1"""


def add_a_person(data, like):
    """A patient with several outcomes once more, but born in 1912, from an isle of their own, and with AIDS."""
    changes = {"person_id": "'new' || person_id", "stay_id": "-stay_id::BIGINT", "region": "'Lone isle'"}
    changes["birth_date"] = "DATE '1912-03-04'"
    with duckdb.connect() as con:
        for path in data.glob("*.parquet"):
            con.execute("CREATE OR REPLACE TABLE t AS FROM read_parquet(?)", [str(path)])
            columns = con.table("t").columns
            if "person_id" in columns:
                own = ", ".join(changes.get(name, name) for name in columns)
                con.execute(f"INSERT INTO t SELECT {own} FROM t WHERE person_id = ?", [like])
                if path.stem == "diagnoses":
                    rare = "SELECT * REPLACE ('B20' AS code) FROM t WHERE person_id = ? ORDER BY ALL LIMIT 1"
                    con.execute(f"INSERT INTO t {rare}", [f"new{like}"])
                con.table("t").write_parquet(str(path))


def without_the_draws(study):
    """The study less the analyses whose every table is drawn anew, and with a hasty clustering."""
    hasty = {"methods": '["lca"]', "resamples": 2, "permutations": 1001, "shuffles": 3, "starts": 1}
    kept = []
    for section in re.split(r"(?m)^(?=\[)", study):
        if section.startswith("[subgroups]"):
            section = re.sub(rf"(?m)^({'|'.join(hasty)}) =.*\n", "", section)
            section += "".join(f"{key} = {value}\n" for key, value in hasty.items())
        kept += [] if re.match(r"\[(effects|phenotypes|risk)\b", section) else [section]
    return "".join(kept)


@pytest.fixture(scope="module")
def pair(demo, tmp_path_factory):
    """The warehouses without the person and with, and the views that follow from a random draw."""
    folder = shutil.copytree(demo, tmp_path_factory.mktemp("pair") / "demo")
    with connect_as_today(demo) as before:
        add_a_person(folder / "data", before.execute(TEMPLATE).fetchall()[0][0])
        study = folder / "study.toml"
        study.write_text(without_the_draws(study.read_text(encoding="utf-8")), encoding="utf-8")
        done = command("refresh", folder)
        assert done.returncode == 0, done.stderr
        with connect_as_today(folder) as after:
            yield before, after, drawn(demo)


def drawn(study):
    steps, found, size = build_graph(load_study(study)), set(), -1
    while size < len(found):
        size = len(found)
        found |= {
            name for step in steps if "study.seed" in step.keys or found & set(step.reads) for name in step.writes
        }
    return found


def test_the_person_is_in_the_warehouse_and_most_views_leave_rows(pair):
    before, after, redrawn = pair
    query = "SELECT count(*), count(*) FILTER (level = 'Lone isle') FROM cohorts.table1"
    assert [con.execute(query).fetchall()[0][1] > 0 for con in (before, after)] == [False, True]
    assert not redrawn & {"quality.years", "cohorts.table1", "cohorts.rates", "cohorts.incidence"}
    assert np.mean([sheet_of(before, view).listed.any() for view in EXPORTED]) > 0.7


@pytest.mark.parametrize("view", EXPORTED)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_one_more_person_changes_an_export_by_a_step_or_where_a_count_reaches_8(pair, view):
    before, after, redrawn = pair
    is_drawn = bool({view, f"work.export_{view.replace('.', '_')}"} & redrawn)
    other = redraw(before, view) if is_drawn else sheet_of(after, view)
    faults = told_apart(sheet_of(before, view), other, view, is_drawn)
    assert not faults, str(faults)


@pytest.fixture(scope="module")
def demo_con(demo):
    with connect_as_today(demo) as con:
        yield con


@pytest.mark.parametrize("view", EXPORTED)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_an_estimate_is_hidden_or_within_its_stated_rounding(demo_con, view):
    faults = far_from_the_warehouse(demo_con, view)
    assert not faults, str(faults)
