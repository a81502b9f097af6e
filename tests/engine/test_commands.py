import hashlib
import json
import shutil
import subprocess
import sys

import duckdb
import pytest
import toy

import comorbase
from comorbase.engine.freeze import freeze
from comorbase.errors import UserError
from support import command


def test_sql_gives_csv_a_table_or_parquet(built_once, tmp_path):
    query = "SELECT '007' AS id, '=cmd()' AS lab, count(*) AS n FROM core.diagnoses"
    assert command("sql", cwd=built_once, input=query).stdout == "id,lab,n\n007,'=cmd(),200\n"
    assert "│" in command("sql", query, "--study", built_once, "--format", "table").stdout
    command("sql", query, "--study", built_once / "study.toml", "-o", tmp_path / "out.parquet")
    assert duckdb.read_parquet(str(tmp_path / "out.parquet")).fetchall() == [("007", "=cmd()", 200)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sql", "FROM core.person"], "persons"),
        (["sql", "DROP VIEW core.diagnoses"], "read-only"),
        (["sql", "SELECT 1", "-o", "warehouse.duckdb"], ".csv or .parquet"),
        (["refresh", "missing.toml"], "no such study file"),
    ],
)
def test_a_mistake_is_a_message(built_once, arguments, message):
    done = command(*arguments, cwd=built_once)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr and "Traceback" not in done.stderr


def test_an_unknown_key_is_an_error_with_a_suggestion(tmp_path):
    with pytest.raises(UserError, match=r'no key "sead"\. Did you mean "seed"'):
        comorbase.refresh(toy.study(tmp_path, "sead = 1"))


def test_an_idle_refresh_loads_no_heavy_library(built_once):
    code = "import sys, comorbase; comorbase.refresh(); print(*{'ibis', 'pandas', 'numba', 'scipy'} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", code], cwd=built_once, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == ""


def test_status_as_json(built_once):
    status = json.loads(command("status", built_once, "--json").stdout)
    assert (status["stale"], [run["run_id"] for run in status["runs"]]) == ([], [1])


def test_a_frozen_copy_keeps_its_numbers_and_its_code_lists(folder):
    (folder / "kidney.csv").write_text("code\nN18\n")
    text = '[codes]\nkidney = { file = "kidney.csv" }\n[cohorts.kidney]\nentry = { diagnosis = "kidney" }'
    toy.study(folder, text)
    with pytest.raises(UserError, match="does not match the study"):
        freeze("paper", folder)
    comorbase.refresh(folder, quiet=True)
    assert 'Frozen warehouse "paper", refresh 2' in command("freeze", "paper", cwd=folder).stdout
    comorbase.refresh(toy.study(folder, rows=400), quiet=True)
    shutil.rmtree(folder / "data")

    copy = folder / "frozen" / "paper"
    files = json.loads((copy / "frozen.json").read_text())["files"]
    assert set(files) == {
        "warehouse.duckdb",
        "study.toml",
        "kidney.csv",
    }
    for name, sha in files.items():
        assert hashlib.sha256((copy / name).read_bytes()).hexdigest() == sha
        assert not (copy / name).stat().st_mode & 0o222
    assert comorbase.connect(copy, functions=False).execute("SELECT count(*) FROM core.diagnoses").fetchall() == [
        (200,)
    ]
    with pytest.raises(UserError, match="never refreshed"):
        comorbase.refresh(copy)
    with pytest.raises(UserError, match="never replaced"):
        freeze("paper", folder)
    with pytest.raises(UserError, match="cannot name a folder"):
        freeze("../paper", folder)
