"""What a refresh that nobody watches must notice."""

from datetime import date

import pytest
import toy
from toy import add_views, by_hand, refresh

import comorbase
from comorbase.analyses.indices import steps
from comorbase.analyses.registry.plan import with_files
from comorbase.disclosure import settings_for
from comorbase.engine import planning
from comorbase.engine.steps import Step
from comorbase.engine.users.queries import user_steps
from comorbase.errors import SourceChanged
from comorbase.study import load_study
from support import write_table


def stale(folder):
    return {item.step for item in refresh(folder, dry_run=True).stale}


def test_stored_queries_follow_their_files_their_macros_and_the_date(folder, tmp_path, monkeypatch):
    for place, word in ((folder, "study"), (tmp_path, "elsewhere")):
        (place / "labels.csv").write_text(f"label\n{word}\n")
    monkeypatch.chdir(tmp_path)
    by_hand(folder, "CREATE TABLE limits AS SELECT 65 AS age; CREATE MACRO old() AS (FROM limits)")
    by_hand(folder, "CREATE MACRO cohorts.members(n) AS n")
    add_views(
        folder,
        labels="FROM read_csv('labels.csv', header = true)",
        cut="-- stored\nSELECT old() AS age",
        clock="SELECT current_date AS day",
        recent="-- stored\nFROM views.clock",
        unstored="SELECT now() AS moment",
    )
    refresh(folder)
    assert by_hand(folder, "SELECT label, cohorts.members(1) FROM views.labels") == [("study", 1)]
    assert stale(folder) == set()

    by_hand(folder, "UPDATE limits SET age = 70")
    assert stale(folder) == {"views.cut"}
    monkeypatch.setattr(planning, "date", type("Tomorrow", (), {"today": lambda: date.max}))
    assert stale(folder) == {"views.cut", "views.clock", "views.recent"}


@pytest.mark.parametrize(
    ("query", "daily"),
    [
        ("SELECT today()", True),
        ("SELECT CURRENT_TIMESTAMP", True),
        ("SELECT age(birth_date) FROM core.persons", True),
        ("SELECT age(death_date, birth_date), 'now()' AS today FROM core.persons", False),
    ],
)
def test_which_queries_ask_for_the_date(tmp_path, query, daily):
    add_views(tmp_path, mine=f"-- stored\n{query}")
    assert user_steps(tmp_path, ())[0].daily == daily


@pytest.mark.parametrize("query", ["FROM '~/labels.parquet'", "FROM parquet_scan('labels.parquet')"])
def test_a_file_is_watched_however_it_is_named(tmp_path, monkeypatch, query):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / "labels.parquet").touch()
    add_views(tmp_path, mine=query)
    assert user_steps(tmp_path, ())[0].files == [tmp_path / "labels.parquet"]


def test_a_file_that_changes_while_it_is_read_stops_the_refresh(folder, monkeypatch):
    def configure_during_a_save(context):
        configure(context)
        (folder / "out.csv").write_text("code\nI50\nN18\n")

    configure = steps.configure
    monkeypatch.setattr(steps, "configure", configure_during_a_save)
    (folder / "out.csv").write_text("code\nI50\n")
    toy.study(folder, toy.COHORTS + 'indices.leave_out = { file = "out.csv" }\n')
    with pytest.raises(SourceChanged, match=r"out\.csv changed during the refresh"):
        refresh(folder)


def test_large_files_are_hashed_ahead_for_the_source_and_for_a_users_query(tmp_path, monkeypatch):
    monkeypatch.setattr("comorbase.engine.refresh.SMALL_SOURCE", 0)
    toy.study(tmp_path)
    (tmp_path / "labels.csv").write_text("label\nlarge\n")
    add_views(tmp_path, labels="FROM read_csv('labels.csv')")
    refresh(tmp_path)
    assert stale(tmp_path) == set()
    assert by_hand(tmp_path, "SELECT sql LIKE '%labels.csv%' FROM meta.views WHERE name = 'views.labels'") == [(True,)]


def test_a_list_of_opt_outs_that_was_cut_short_stops_the_refresh(folder):
    write_table(folder / "out.csv", [{"person_id": f"p{number}"} for number in range(25)])
    refresh(toy.study(folder, toy.COHORTS + '[source]\npath = "data"\nopt_out = "out.csv"\n'))
    write_table(folder / "out.csv", [{"person_id": "p0"}])
    with pytest.raises(SourceChanged, match="opted out may be back"):
        refresh(folder)


def test_a_growing_list_of_opt_outs_goes_through_when_the_registry_purges_their_rows(folder):
    write_table(folder / "out.csv", [{"person_id": f"p{number}"} for number in range(3)])
    refresh(toy.study(folder, toy.COHORTS + '[source]\npath = "data"\nopt_out = "out.csv"\n'))
    write_table(folder / "out.csv", [{"person_id": f"p{number}"} for number in range(4)])
    kept = [row for row in toy.diagnoses() if row["person_id"] not in ("p0", "p1", "p2")]
    write_table(folder / "data" / "diagnoses.csv", kept)
    refresh(folder)
    assert by_hand(folder, "SELECT count(*) FROM core.persons WHERE person_id = 'p3'") == [(0,)]


def test_a_delivery_whose_codes_are_blank_stops_the_refresh(folder):
    rows = [row | {"code": ""} if place >= 50 else row for place, row in enumerate(toy.diagnoses())]
    write_table(folder / "data" / "diagnoses.csv", rows)
    with pytest.raises(SourceChanged, match=r"50 usable rows, and had 200.*no code \(150\)"):
        refresh(folder)


def test_a_source_query_that_asks_for_the_date_runs_each_day(tmp_path):
    query = '[source]\npath = "data"\ndiagnoses.query = "FROM diagnoses WHERE date::DATE < current_date"\n'
    assert with_files(load_study(toy.study(tmp_path, query)), Step("load")).daily


def test_stricter_disclosure_rules_reach_the_warehouse(folder):
    assert refresh(toy.study(folder, toy.COHORTS + "[export]\nmin_count = 20\n")).ran == {}
    with comorbase.connect(folder, functions=False) as con:
        assert settings_for(folder / "warehouse.duckdb", con).min_count == 20
    assert stale(folder) == set()
