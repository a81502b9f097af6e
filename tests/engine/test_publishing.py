"""Whatever happens, the published file is the old warehouse or the new one, whole."""

import os
import random
import shutil
import stat
import subprocess
import sys
import time
from contextlib import contextmanager

import duckdb
import pytest
import toy
from toy import refresh

import comorbase
from comorbase.engine import publish
from comorbase.engine.workspace import Workspace
from comorbase.errors import UserError, WarehouseBusy
from support import command

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX permissions or limits")


def rows_read(folder):
    with comorbase.connect(folder, functions=False) as con:
        return con.execute("SELECT sum(rows_read) FROM quality.tables").fetchall()[0][0]


def leftovers(folder):
    return {path.name for path in Workspace(folder / "warehouse.duckdb").folder.iterdir()} - {
        "lock",
        "file_hashes.json",
        "checked.txt",
    }


@contextmanager
def another_program(folder, sql, read_only=False):
    """A DuckDB client that runs some SQL, stays connected, and is killed at the end."""
    connect = f"duckdb.connect('warehouse.duckdb', read_only={read_only})"
    code = f"import duckdb; con = {connect}; con.execute({sql!r}); print(); input()"
    line = [sys.executable, "-u", "-c", code]
    with subprocess.Popen(line, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        assert client.stdout.readline()
        try:
            yield
        finally:
            client.kill()


def test_killed_at_random_moments(folder, tmp_path):
    """COMORBASE_KILLS sets how many. Each kill meets what the ones before it left."""
    states = {}
    for rows in (200, 240):
        fresh = tmp_path / str(rows)
        started = time.monotonic()
        assert command("refresh", toy.study(fresh, rows=rows)).returncode == 0
        duration = time.monotonic() - started
        with comorbase.connect(fresh, functions=False) as con:
            states[rows] = toy.contents(con)
    draw = random.Random(1)
    for _ in range(int(os.environ.get("COMORBASE_KILLS", 5))):
        toy.study(folder, rows=440 - rows_read(folder))
        with subprocess.Popen([sys.executable, "-m", "comorbase", "refresh", "--quiet"], cwd=folder) as process:
            time.sleep(draw.uniform(0.1, 1.05) * duration)
            process.kill()
        with comorbase.connect(folder, functions=False) as con:
            assert toy.contents(con) == states[rows_read(folder)]
    toy.study(folder, rows=240)
    refresh(folder)
    with comorbase.connect(folder, functions=False) as con:
        assert toy.contents(con) == states[240]
    assert not leftovers(folder)


def test_a_failed_run_resumes_from_the_steps_that_it_finished(folder):
    toy.study(folder, rows=240)
    (folder / "views").mkdir()
    (folder / "views" / "mine.sql").write_text("SELECT no_such_column FROM core.persons")
    with pytest.raises(UserError, match=r"views/mine\.sql.*no_such_column"):
        refresh(folder)
    assert rows_read(folder) == 200
    (folder / "views" / "mine.sql").write_text("SELECT person_id FROM core.persons")
    assert list(refresh(folder).ran) == ["views.mine"]
    assert rows_read(folder) == 240
    assert not leftovers(folder)


@posix
@pytest.mark.parametrize("share", [0.02, 0.5])
def test_out_of_disk_space(folder, share):
    import resource

    limit = int((folder / "warehouse.duckdb").stat().st_size * share)
    toy.study(folder, rows=240)
    done = command("refresh", folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert (done.returncode, "Traceback" in done.stderr) == (6, False), done.stderr
    assert rows_read(folder) == 200
    assert refresh(folder).published
    assert not leftovers(folder)


def test_a_corrupt_source_leaves_the_old_warehouse(folder):
    (folder / "data" / "diagnoses.csv").write_bytes(random.Random(0).randbytes(5000))
    done = command("refresh", folder)
    assert done.returncode == 2
    assert "diagnoses.csv" in done.stderr and "Traceback" not in done.stderr
    assert rows_read(folder) == 200


def test_of_two_refreshes_one_says_so(folder):
    with Workspace(folder / "warehouse.duckdb").locked():
        done = command("refresh", folder)
    assert (done.returncode, "Another refresh" in done.stderr) == (3, True)


@posix
def test_readers_neither_block_a_refresh_nor_lose_their_file(folder):
    toy.study(folder, rows=240)
    with another_program(folder, "SELECT 1", read_only=True), comorbase.connect(folder, functions=False) as old:
        assert refresh(folder).published
        assert old.execute("SELECT sum(rows_read) FROM quality.tables").fetchall() == [(200,)]
        assert rows_read(folder) == 240


def test_where_the_swap_is_prevented_the_finished_file_is_kept(folder, monkeypatch):
    def refuse(source, target, replace=os.replace):
        if os.path.basename(target) == "warehouse.duckdb":
            raise PermissionError("in use")
        replace(source, target)

    toy.study(folder, rows=240)
    with monkeypatch.context() as windows:
        windows.setattr(publish.os, "replace", refuse)
        with pytest.raises(WarehouseBusy, match="finished file is kept") as error:
            refresh(folder)
    assert (error.value.exit_code, rows_read(folder)) == (4, 200)
    assert refresh(folder).ran == {}
    assert rows_read(folder) == 240


def test_an_open_write_session_and_its_leftover_log_lose_nothing(folder):
    toy.study(folder, rows=240)
    with another_program(folder, "CREATE TABLE notes AS SELECT 42 AS n"), pytest.raises(WarehouseBusy):
        refresh(folder)
    assert (folder / "warehouse.duckdb.wal").exists()
    assert refresh(folder).published
    assert not (folder / "warehouse.duckdb.wal").exists()
    assert comorbase.connect(folder, functions=False).execute("FROM notes").fetchall() == [(42,)]


@pytest.mark.parametrize("kind", ["csv", "empty", "duckdb", "newer"])
def test_another_file_is_refused_and_not_overwritten(folder, kind):
    other = folder / ("other.csv" if kind == "csv" else "other.duckdb")
    if kind in ("csv", "empty"):
        other.write_text("a,b\n1,2\n" if kind == "csv" else "")
    else:
        if kind == "newer":
            shutil.copy(folder / "warehouse.duckdb", other)
        with duckdb.connect(other) as con:
            con.execute("UPDATE meta.format SET version = 99" if kind == "newer" else "CREATE TABLE t (n INTEGER)")
    before = other.read_bytes()
    toy.study(folder, f'warehouse = "{other.name}"')
    with pytest.raises(UserError, match="newer comorbase" if kind == "newer" else "left as it is"):
        refresh(folder)
    assert other.read_bytes() == before


@posix
def test_new_files_are_private_and_the_users_permissions_stay(built_once, folder):
    assert stat.S_IMODE((built_once / "warehouse.duckdb").stat().st_mode) == 0o600
    assert stat.S_IMODE(Workspace(built_once / "warehouse.duckdb").folder.stat().st_mode) == 0o700
    (folder / "warehouse.duckdb").chmod(0o640)
    refresh(toy.study(folder, rows=240))
    assert stat.S_IMODE((folder / "warehouse.duckdb").stat().st_mode) == 0o640
