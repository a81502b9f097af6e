"""A refresh that leaves the registry as it is starts from a copy of the published file."""

import shutil
import subprocess
import sys

import pytest
import toy
from toy import by_hand, refresh

import comorbase
from comorbase.engine import head_start
from comorbase.engine.status import read_status
from comorbase.engine.workspace import Workspace

EDITS = [
    toy.COHORTS + 'merge_transfers = true\noutcomes.kidney = "N18"\n[cohorts.asthma]\nentry = "J45"\n',
    "",
    toy.COHORTS + 'covariates.diabetes = "E11"\n',
]


@pytest.fixture
def copies(monkeypatch):
    made, real = [], head_start.copy
    monkeypatch.setattr(head_start, "copy", lambda *paths: made.append(real(*paths)))
    return made


def contents(folder):
    with comorbase.connect(folder, functions=False) as con:
        return toy.contents(con), con.execute("SELECT table_name FROM information_schema.tables ORDER BY 1").fetchall()


def test_it_equals_a_full_rebuild_and_keeps_what_was_made_by_hand(folder, tmp_path, copies):
    toy.add_views(folder, sizes="-- stored\nSELECT count(*) AS n FROM cohorts.members")
    by_hand(folder, "CREATE TABLE mine AS SELECT 7 AS n")
    refresh(folder)
    assert not copies  # the file was written to, so every table is checked
    for text in EDITS:
        toy.study(folder, text)
        refresh(folder)
    assert len(copies) >= 2
    assert by_hand(folder, "FROM mine") == [(7,)]
    by_hand(folder, "DROP TABLE mine")
    fresh = shutil.copytree(folder, tmp_path / "fresh", ignore=shutil.ignore_patterns("*warehouse*"))
    refresh(fresh)
    assert contents(folder) == contents(fresh)


def test_the_file_stops_growing(folder, copies):
    sizes = []
    for days in range(1, 9):
        toy.study(folder, toy.COHORTS + f"report_days = [{days}]\n")
        refresh(folder)
        sizes.append((folder / "warehouse.duckdb").stat().st_size)
    assert copies and max(sizes) < 2 * sizes[0]


def test_an_opt_out_gets_a_new_file(folder, copies):
    refresh(folder)
    (folder / "out.csv").write_text("person_id\np1\n")
    toy.study(folder, toy.COHORTS + '[source]\npath = "data"\nopt_out = "out.csv"\n')
    assert refresh(folder).published and not copies


def test_a_killed_refresh_leaves_a_record_and_a_running_one_does_not(folder):
    toy.study(folder, EDITS[2])
    script = """import os, sys, comorbase.engine.build as build, comorbase
build.Build.make = lambda *_: os._exit(9)
comorbase.refresh(sys.argv[1])"""
    assert subprocess.run([sys.executable, "-c", script, folder], check=False).returncode == 9
    assert "never finished" in read_status(folder).text()
    with Workspace(folder / "warehouse.duckdb").locked():
        assert read_status(folder).failure is None
    refresh(folder)
    assert read_status(folder).failure is None
