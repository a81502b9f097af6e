"""Ingest with all its checks, beside DuckDB's bare read of the same file into a table of a database file."""

import shutil
import sys
from pathlib import Path

import duckdb
import pyarrow.parquet

from benchmarks.harness import Bench
from comorbase.codes.reference import who_titles
from comorbase.sqltext import literal

BARE_READ = """
import duckdb, sys
with duckdb.connect(sys.argv[2]) as con:
    con.execute("CREATE TABLE diagnoses AS FROM read_csv(?)", [sys.argv[1]])
"""


def write_diagnoses(path: Path, rows: int) -> None:
    """Synthetic diagnoses in no order of person: 15 for each person, 3 on a day, and one faulty row in 100,000."""
    codes = [f"{code[:3]}.{code[3]}" for code in sorted(who_titles()) if len(code) == 4 and code[3].isdigit()]
    path.parent.mkdir(parents=True, exist_ok=True)
    with duckdb.connect() as con:
        con.execute("CREATE TABLE codes AS SELECT ? AS list", [codes])
        con.execute(f"""
            COPY (
                SELECT
                    CASE WHEN i % 100000 > 0 THEN 'P' || (10000000 + hash(i // 3) % {rows // 15}) END AS person_id,
                    list[1 + floor(pow(hash(i, 1) % 1000000 / 1e6, 4) * {len(codes)})::INTEGER] AS code,
                    DATE '1997-01-01' + (hash(i // 3, 2) % 8766)::INTEGER AS date,
                    CASE WHEN i % 3 = 0 THEN 'primary' ELSE 'secondary' END AS role
                FROM range({rows}) numbers(i), codes
            ) TO {literal(path)}""")


def fresh_study(folder: Path, data: Path, settings: str = "") -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    study = folder / "study.toml"
    study.write_text(f"{settings}\n[source]\npath = '{data.absolute()}'\n", encoding="utf-8")
    return study


def many_files(bench: Bench, files: int = 2000, rows: int = 100) -> None:
    """A delivery as Spark or a daily job leaves it."""
    whole, folder = bench.folder / "ingest_whole.csv", bench.folder / f"ingest_{files}_files"
    if not folder.exists():
        write_diagnoses(whole, files * rows)
        table = duckdb.read_csv(str(whole)).to_arrow_table()
        (folder / "diagnoses").mkdir(parents=True)
        for number in range(files):
            pyarrow.parquet.write_table(table.slice(number * rows, rows), folder / "diagnoses" / f"{number}.parquet")
        whole.unlink()
    work = bench.folder / "ingest_work"
    timing = bench.command("refresh", fresh_study(work, folder), "--select", "ingest")
    bench.report("Ingest of small Parquet files", f"{files:,} files of {rows} rows", timing, via="command")


def run(bench: Bench) -> None:
    many_files(bench)
    rows, work = 30_000_000 if bench.large else 2_000_000, bench.folder / "ingest_work"
    csv = bench.folder / f"ingest_{rows}" / "diagnoses.csv"
    if not csv.exists():
        write_diagnoses(csv, rows)
    pairs = [
        (
            bench.command("refresh", fresh_study(work, csv.parent), "--select", "ingest"),
            bench.process([sys.executable, "-c", BARE_READ, csv, work / "bare.duckdb"]),
        )
        for _ in range(2)
    ]
    ours, bare = (min(side, key=lambda timing: timing.seconds) for side in zip(*pairs, strict=True))
    bench.report("Ingest of CSV", f"{rows:,} rows", ours, via="command", peer="DuckDB's bare read", theirs=bare)
    bench.note(f"Ingest of CSV takes {ours.seconds / bare.seconds:.1f} times the bare read.")
    shutil.rmtree(work)
