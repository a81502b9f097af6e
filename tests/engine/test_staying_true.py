"""What a refresh keeps from before must still be what the study and the data say."""

import json
import os
import subprocess
import sys

import duckdb
import pytest
import toy
from toy import refresh

import comorbase
from comorbase.engine import history, publish
from comorbase.engine.fingerprints import Fingerprint
from comorbase.engine.freeze import freeze
from comorbase.errors import UserError, WarehouseBusy
from comorbase.study import load_study
from support import command

OPT_OUT = '[source]\npath = "data"\nopt_out = "out.csv"\n'


def rows(folder, query):
    with comorbase.connect(folder, functions=False) as con:
        return con.execute(query).fetchall()


def stale(folder, **options):
    return {item.step for item in refresh(folder, dry_run=True, **options).stale if item.certain}


def test_an_opt_out_gets_past_select_freeze_and_stored_queries(folder):
    with duckdb.connect(folder / "warehouse.duckdb") as con:
        con.execute("CREATE VIEW everyone AS SELECT person_id FROM core.persons")
    (folder / "views").mkdir()
    queries = {"by_view": "FROM everyone", "by_name": "FROM query_table('core.persons')", "outer": "FROM views.inner"}
    for name, query in queries.items():
        (folder / "views" / f"{name}.sql").write_text(f"-- stored\n{query}")
    (folder / "views" / "inner.sql").write_text("FROM query_table('core.persons')")
    (folder / "out.csv").write_text("person_id\nnobody\n")
    refresh(toy.study(folder, toy.COHORTS + OPT_OUT))
    person = toy.diagnoses()[0]["person_id"]
    tables = ["core.persons", *(f"views.{name}" for name in queries)]
    count = " UNION ALL ".join(f"SELECT count(*) FROM {table} WHERE person_id = '{person}'" for table in tables)
    assert rows(folder, count) == [(1,)] * 4

    (folder / "out.csv").write_text(f"person_id\n{person}\n")
    with pytest.raises(UserError, match="opt-outs"):
        freeze("paper", folder)
    refresh(folder, select="cohorts")
    assert rows(folder, count) == [(0,)] * 4


def test_select_applies_a_section_whole_and_says_what_it_held_back(folder):
    toy.study(folder, toy.COHORTS + 'indices = { charlson_weights = "quan" }\n', rows=400)
    refresh(folder, select="cohorts.select")
    assert rows(folder, "SELECT weights FROM indices.settings WHERE index_name = 'charlson'") == [("quan",)]
    assert rows(folder, "SELECT subject FROM meta.notes WHERE message LIKE '--select%'") == [("source",)]
    assert stale(folder) == {"ingest.load"}


def test_a_section_that_reads_what_changes_is_not_half_held(folder):
    toy.study(folder, toy.COHORTS + 'indices = { charlson_weights = "quan" }\n', rows=400)
    assert {"ingest.load", "indices.configure"} <= stale(folder, select="source")


def test_the_order_of_settings_counts():
    first, second = (Fingerprint("", dict.fromkeys(order), {}, {}) for order in ("ab", "ba"))
    assert first != second
    assert first.own_changes(second) == ["settings changed"]


def test_code_lists_of_one_file_name_are_told_apart(folder):
    for name, code in (("x", "I50"), ("y", "N18")):
        (folder / name).mkdir()
        (folder / name / "list.csv").write_text(f"code\n{code}\n")
    text = '[codes]\na = {{ file = "{}/list.csv" }}\nb = {{ file = "{}/list.csv" }}\n'
    refresh(toy.study(folder, text.format("x", "y")))
    assert "codes.resolve" in stale(toy.study(folder, text.format("y", "x")))


def test_freeze_refuses_results_that_the_study_no_longer_asks_for(folder):
    toy.study(folder, "")
    with pytest.raises(UserError, match="no longer part"):
        freeze("paper", folder)


def test_a_table_edited_by_hand_is_not_frozen_or_called_up_to_date(folder):
    before = rows(folder, "FROM cohorts.attrition ORDER BY ALL")
    with duckdb.connect(folder / "warehouse.duckdb") as con:
        con.execute("UPDATE cohorts.attrition SET persons = persons + 1")
    with pytest.raises(UserError, match="attrition was edited by hand"):
        freeze("paper", folder)
    assert [item.step for item in refresh(folder).stale] == ["cohorts.select"]
    assert rows(folder, "FROM cohorts.attrition ORDER BY ALL") == before


def test_a_write_just_before_the_swap_is_not_lost(folder, monkeypatch):
    lock_again = publish.lock_again

    def after_a_write(workspace, before, holder):
        code = "import sys, duckdb; duckdb.connect(sys.argv[1]).execute('CREATE TABLE late AS SELECT 1').close()"
        line = [sys.executable, "-c", code, workspace.warehouse]
        if subprocess.run(line, capture_output=True, check=False).returncode:
            pytest.skip("this system keeps the lock")
        lock_again(workspace, before, holder)

    (folder / "views").mkdir()
    (folder / "views" / "mine.sql").write_text("SELECT 1 AS n")
    with monkeypatch.context() as patch, pytest.raises(WarehouseBusy, match="written to during"):
        patch.setattr(publish, "lock_again", after_a_write)
        refresh(folder)
    assert refresh(folder).published
    assert rows(folder, "FROM late, views.mine") == [(1, 1)]


def test_the_study_is_recorded_without_credentials(tmp_path):
    text = '[spark.config] # it\'s ours\n"fs.s3a.secret.key" = "a\\\\b"\n"spark.executor.memory" = "4g"\n'
    kept = history.without_secrets(load_study(toy.study(tmp_path, text)))
    assert kept.startswith(text.replace(json.dumps("a\\b"), '"(hidden)"'))


def test_a_path_through_a_file_is_a_message(built_once):
    done = command("refresh", built_once / "study.toml" / "study.toml")
    assert done.returncode == 2 and "Traceback" not in done.stderr


def test_a_table_prints_under_a_windows_code_page(built_once):
    options = {"cwd": built_once, "env": os.environ | {"PYTHONIOENCODING": "cp1252"}}
    assert "42" in command("sql", "SELECT 42", "--format", "table", **options).stdout
