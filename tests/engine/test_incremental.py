import json
import os
import random
import shutil

import duckdb
import pytest
import toy
from toy import refresh

import comorbase
from comorbase.engine import fingerprints
from comorbase.engine.status import read_status
from comorbase.errors import SourceChanged, UserError
from support import command, write_table

KIDNEY = '[cohorts.kidney]\nentry = { diagnosis = ["N18"] }\n'


def one(folder, query):
    with comorbase.connect(folder, functions=False) as con:
        return con.execute(query).fetchall()[0][0]


def contents(folder):
    with comorbase.connect(folder, functions=False) as con:
        return toy.contents(con)


def test_with_nothing_to_do_the_file_is_untouched_and_no_source_is_read(folder, monkeypatch):
    before = (folder / "warehouse.duckdb").stat().st_mtime_ns
    assert not refresh(folder).published
    monkeypatch.setattr(fingerprints, "sha256_of", None)
    assert not refresh(folder).published
    assert (folder / "warehouse.duckdb").stat().st_mtime_ns == before


def test_an_edit_that_keeps_size_and_time_is_seen(folder):
    refresh(folder)
    path = folder / "data" / "diagnoses.csv"
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"I50.0", b"I51.0"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert any("diagnoses.csv" in item.reason for item in refresh(folder, dry_run=True).stale)


def test_a_new_cohort_does_not_read_the_source_again_and_status_tells(folder):
    toy.study(folder, toy.COHORTS + KIDNEY)
    assert any(item.step.startswith("cohorts") and item.certain for item in read_status(folder).stale)
    assert "would run cohorts" in command("refresh", folder, "--dry-run").stdout
    assert one(folder, "SELECT max(run_id) FROM meta.runs") == 1
    ran = refresh(folder).ran
    assert any(step.startswith("cohorts") for step in ran)
    assert not any(step.startswith("ingest") for step in ran)
    status = read_status(folder)
    assert not status.stale
    assert [(row["subject"], row["before"]) for row in status.changes] == [("kidney", 0)]
    assert "is up to date" in status.text()


def test_a_view_made_for_the_study_counts_its_versions(folder):
    (folder / "views").mkdir()
    for number in (1, 2):
        (folder / "views" / "mine.sql").write_text(f"SELECT {number} AS n")
        refresh(folder)
    history = "SELECT list((version, run_id, sql) ORDER BY version) FROM meta.view_history WHERE name = 'views.mine'"
    assert one(folder, history) == [(1, 2, "SELECT 1 AS n"), (2, 3, "SELECT 2 AS n")]


def test_select_holds_other_changes_back(folder):
    toy.study(folder, toy.COHORTS + KIDNEY, rows=400)
    refresh(folder, select="cohorts")
    assert one(folder, "SELECT count(DISTINCT cohort) FROM cohorts.members") == 2
    assert one(folder, "SELECT sum(rows_read) FROM quality.tables") == 200
    assert any(item.step.startswith("ingest") for item in read_status(folder).stale)
    with pytest.raises(UserError, match='Did you mean "cohorts"'):
        refresh(folder, select="cohrts")


@pytest.mark.parametrize("seed", range(2))
def test_after_any_edits_an_incremental_result_equals_a_full_rebuild(folder, tmp_path, seed):
    draw = random.Random(seed)
    state = {"rows": 200, "code": "I50", "occurrence": "first", "other": ""}
    choices = {"rows": [240, 280], "code": ["I10", "E11"], "occurrence": ["every"], "other": [KIDNEY]}
    for key in draw.sample(sorted(choices), 3):
        state[key] = draw.choice(choices[key])
        entry = f'{{ diagnosis = "main", occurrence = "{state["occurrence"]}" }}'
        text = f'[codes]\nmain = ["{state["code"]}"]\n[cohorts.main]\nentry = {entry}\n{state["other"]}'
        toy.study(folder, text, rows=state["rows"])
        refresh(folder, select=draw.choice([(), "cohorts", "source"]))
    refresh(folder)
    fresh = shutil.copytree(folder, tmp_path / "fresh", ignore=shutil.ignore_patterns("*warehouse*"))
    refresh(fresh)
    assert contents(folder) == contents(fresh)


def test_a_table_edited_by_hand_is_rebuilt_and_not_copied(folder):
    persons = one(folder, "SELECT count(*) FROM store.persons")
    with duckdb.connect(folder / "warehouse.duckdb") as con:
        con.execute("DELETE FROM store.persons WHERE person_key > 3")
    toy.study(folder, toy.COHORTS + KIDNEY)
    refresh(folder)
    assert one(folder, "SELECT count(*) FROM store.persons") == persons


def test_a_source_that_shrank_stops_the_run_until_allowed(folder):
    toy.study(folder, rows=100)
    done = command("refresh", folder, "--json")
    assert done.returncode == json.loads(done.stdout)["exit_code"] == 5
    assert "has 100 rows, and had 200" in done.stderr
    assert "has 100 rows" in read_status(folder).failure["message"]
    assert one(folder, "SELECT sum(rows_read) FROM quality.tables") == 200
    assert refresh(folder, allow_shrink=True).published
    assert read_status(folder).failure is None


@pytest.mark.parametrize("table", ["diagnoses", "persons"])
def test_a_source_that_went_missing_stops_the_run(folder, table):
    write_table(folder / "data" / "persons.csv", [{"person_id": f"p{n}", "sex": "F"} for n in range(50)])
    refresh(folder)
    (folder / "data" / f"{table}.csv").unlink()
    with pytest.raises(SourceChanged, match=f"{table}.csv"):
        refresh(folder)
