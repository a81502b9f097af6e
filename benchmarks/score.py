"""comorbase score against comorbidipy, as whole processes on the same synthetic Parquet file.

comorbidipy 0.8 needs Python 3.13. Install it in an environment of its own, and set COMORBIDIPY_PYTHON to its python.
"""

import os
from itertools import product
from pathlib import Path

import duckdb

from benchmarks.harness import Bench
from comorbase.codes.index_sql import create_table
from comorbase.codes.reference import who_titles
from comorbase.sqltext import literal

PEER = "comorbidipy 0.8"
ROWS_PER_ID = 10
IDS = {"integer": "person", "text": "printf('P%08d', person)"}
OPTIONS = {
    "charlson": ["charlson", "-w", "charlson"],
    "elixhauser": ["elixhauser", "-w", "van_walraven"],
    "hfrs": ["hfrs-cmd"],
}
"""What the peer needs for each index."""


def _write(path: Path, rows: int, ids: str) -> None:
    """Rows in no order, with WHO's four-character disease codes, of which a few are common and most are rare."""
    codes = [{"code": code} for code in who_titles() if len(code) == 4 and code < "O"]
    with duckdb.connect() as con:
        create_table(con, "codes", {"code": "VARCHAR"}, codes)
        con.execute(f"""
            COPY (
                SELECT {IDS[ids]} AS id, code
                FROM (
                    SELECT
                        (hash(i) % {rows // ROWS_PER_ID})::BIGINT AS person,
                        floor(pow(hash(i, 1) % 1000000 / 1e6, 3) * {len(codes)})::INTEGER AS rank
                    FROM range({rows}) AS t(i)
                )
                JOIN (SELECT code, row_number() OVER (ORDER BY md5(code)) - 1 AS rank FROM codes) USING (rank)
            ) TO {literal(path)}
        """)


def _agreement(ours: Path, theirs: Path, index: str) -> str:
    column = "hfrs_score" if index == "hfrs" else "comorbidity_score"
    query = (
        f"SELECT count(*) FILTER (abs(score - {column}) < 1e-6), count(*) "
        f"FROM {literal(ours)} FULL JOIN {literal(theirs)} USING (id)"
    )
    [(same, ids)] = duckdb.sql(query).fetchall()
    return f"{same:,} of {ids:,} ids have the same score in {PEER}."


def _compare(bench: Bench, rows: int, ids: str, index: str, python: str | None) -> None:
    source = bench.folder / f"score_{rows}_{ids}.parquet"
    if not source.exists():
        _write(source, rows, ids)
    ours_path, theirs_path = bench.folder / "score_ours.parquet", bench.folder / "score_theirs.parquet"
    repeat = 2 if bench.large else 1
    ours = bench.command("score", source, "--id", "id", "--index", index, "--published", "-o", ours_path, repeat=repeat)
    line = [python, "-c", "from comorbidipy.cli import app; app()", *OPTIONS[index], source, theirs_path]
    theirs = bench.process(line, repeat) if python else None
    bench.report(f"score, {index}", f"{rows:,} rows, {ids} ids", ours, via="command", peer=PEER, theirs=theirs)
    if python:
        bench.note(_agreement(ours_path, theirs_path, index))


def run(bench: Bench) -> None:
    python = os.environ.get("COMORBIDIPY_PYTHON")
    if not python:
        bench.note(f"{PEER} was left out: COMORBIDIPY_PYTHON is not set.")
    rows = 30_000_000 if bench.large else 2_000_000
    for ids, index in (*product(IDS, ("charlson", "hfrs")), ("integer", "elixhauser")):
        _compare(bench, rows, ids, index, python)
    _compare(bench, 1_000, "integer", "charlson", python)
    bench.report("score --help", "no data", bench.command("score", "--help", repeat=3), via="command")
