"""A real PostgreSQL, started on loopback for these tests."""

import glob
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import duckdb
import pytest

import comorbase
from comorbase.demo import write_registry
from comorbase.engine.freeze import freeze
from comorbase.engine.status import lag
from comorbase.errors import UserError
from comorbase.readers.database import PASSWORD
from comorbase.report.export import export
from comorbase.study import load_study
from support import command

SECRET = "p@ss/w:rd-1234"
TABLES = ("persons", "stays", "diagnoses", "procedures", "labs", "drugs")
STUDY = """
[cohorts.failure]
entry = "I50"
outcomes.death = true
[source]
data_start = 1997-01-01
data_end = 2020-12-31
"""
TYPES = {"DOUBLE": "double precision", "FLOAT": "real", "TINYINT": "smallint"}


class Postgres:
    def __init__(self, programs, port):
        self.programs, self.address = programs, f"postgresql://analyst@127.0.0.1:{port}/postgres"

    def run(self, *statements):
        line = [self.programs / "psql", self.address, "-qv", "ON_ERROR_STOP=1", *(f"-c{sql}" for sql in statements)]
        subprocess.run(line, env=os.environ | {"PGPASSWORD": SECRET}, check=True)

    def load(self, name, rows, folder):
        columns = ", ".join(f'"{c}" {TYPES.get(str(t), t)}' for c, t in zip(rows.columns, rows.types, strict=True))
        rows.write_csv(str(folder / "rows.csv"))
        self.run(f"CREATE TABLE {name} ({columns})", f"\\copy {name} FROM '{folder / 'rows.csv'}' CSV HEADER")


@pytest.fixture(scope="module")
def server():
    found = [*glob.glob("/usr/lib/postgresql/*/bin/initdb"), *filter(None, [shutil.which("initdb")])]
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    programs, user = Path(found[0]).parent, "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(SECRET)
        if user:  # PostgreSQL refuses to run as root
            shutil.chown(folder, user)

        def run(program, *arguments):
            line = [programs / program, "-D", Path(folder, "data"), *arguments]
            subprocess.run(line, user=user, cwd=folder, stdout=subprocess.DEVNULL, check=True)

        run("initdb", "-U", "analyst", "-A", "scram-sha-256", "--pwfile", "password", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "-o", f"-h 127.0.0.1 -p {port} -c unix_socket_directories= -c fsync=off", "-l", "log", "start")
        yield Postgres(programs, port)
        run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(autouse=True)
def password(monkeypatch):
    monkeypatch.setenv(PASSWORD, SECRET)


def study(folder, text):
    folder.mkdir(exist_ok=True)
    (folder / "study.toml").write_text(text, encoding="utf-8")
    return folder


def tables(folder):
    """A digest of every public table but those that name the files."""
    with comorbase.connect(folder, functions=False) as con:
        public = "kind <> 'macro' AND NOT regexp_matches(name, '^(meta|work)[.]|quality.(files|columns|rejects)')"
        names = con.execute(f"SELECT name FROM meta.views WHERE {public}").fetchall()
        return {n: con.execute(f"SELECT count(*), sum(hash(*COLUMNS(*))) FROM {n}").fetchall() for (n,) in names}


def test_the_demo_gives_the_same_tables_as_from_parquet_and_the_password_is_nowhere(server, tmp_path):
    write_registry(tmp_path / "files", 1500)
    for table in TABLES:
        server.load(table, duckdb.read_parquet(str(tmp_path / "files" / "data" / f"{table}.parquet")), tmp_path)
    files = study(tmp_path / "files", STUDY + 'path = "data"')
    named = "".join(f'{table}.table = "public.{table}"\n' for table in TABLES)
    served = study(tmp_path / "served", f'{STUDY}database = "{server.address}"\n{named}')
    comorbase.refresh(files, quiet=True)
    done = command("refresh", served)
    assert done.returncode == 0, done.stderr
    assert tables(served) == tables(files)
    assert tables(served)["cohorts.members"][0][0] > 10

    assert set(comorbase.refresh(served, quiet=True).ran) == {"ingest.load"}
    assert lag(served) is None
    export(served / "out", freeze("paper", served))
    left = [done.stderr.encode(), *(path.read_bytes() for path in served.rglob("*") if path.is_file())]
    with comorbase.connect(served) as con:
        left.append(str(con.execute("FROM meta.runs, meta.steps").fetchall()).encode())
    assert not any(b"rd-1234" in content for content in left)
    assert not list(served.rglob("*.parquet"))


def test_a_connection_that_drops_midway_leaves_the_old_warehouse(server, tmp_path):
    rows = "SELECT (n % 9)::numeric AS person_id, 'I50' AS code, DATE '2010-01-01' + n % 9 AS date FROM generate_series"
    text = f'{STUDY}database = "{server.address}"\npersons.path = "persons.csv"\ndiagnoses.query = "{rows}'
    (tmp_path / "persons.csv").write_text("person_id\n" + "\n".join("012345678"))
    comorbase.refresh(study(tmp_path, text + '(1, 20) AS n"'), quiet=True)
    assert tables(tmp_path)["store.diagnoses"][0][0] == 20
    before = (tmp_path / "warehouse.duckdb").read_bytes()
    dropping = "CASE WHEN n = 200000 THEN pg_terminate_backend(pg_backend_pid()) ELSE true END"
    with pytest.raises(UserError, match=r"\[source.diagnoses\] query cannot be read") as raised:
        comorbase.refresh(study(tmp_path, f'{text}(1, 400000) AS n WHERE {dropping}"'), quiet=True)
    assert "rd-1234" not in str(raised.value)
    assert (tmp_path / "warehouse.duckdb").read_bytes() == before


def test_a_preset_reads_its_tables_from_a_schema(server, shared, tmp_path):
    server.run("CREATE SCHEMA hosp")
    (tmp_path / "files").mkdir()
    for name in ("patients", "admissions", "diagnoses_icd"):
        [file] = (shared / "mimic_iv_demo").rglob(f"{name}.csv*")
        shutil.copy(file, tmp_path / "files")
        server.load(f"hosp.{name}", duckdb.read_csv(str(file)), tmp_path)
    files = study(tmp_path / "files", '[source]\npreset = "mimic-iv"')
    text = f'[source]\npreset = "mimic-iv"\ndatabase = "{server.address}"\ndatabase_schema = '
    for folder in (files, study(tmp_path / "served", text + '"hosp"')):
        comorbase.refresh(folder, quiet=True)
    assert tables(tmp_path / "served") == tables(files)
    with pytest.raises(UserError, match="none of the mimic-iv preset's tables"):
        comorbase.refresh(study(tmp_path / "other", text + '"icu"'), quiet=True)


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me:hunter2@localhost/x",
        "postgresql://me:hun/hunter2@localhost/x",
        "postgresql://me@localhost/x?password=hunter2",
        "Server=localhost;Pwd=hunter2",
    ],
)
def test_a_password_in_the_study_file_is_refused_and_not_repeated(tmp_path, address):
    with pytest.raises(UserError, match="database") as raised:
        load_study(study(tmp_path, f'[source]\ndatabase = "{address}"\ndiagnoses.table = "d"'))
    assert "hunter2" not in str(raised.value)
