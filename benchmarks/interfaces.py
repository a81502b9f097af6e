"""The demo from nothing, then what an analyst does with it, through each interface."""

import re
import shutil
from functools import partial
from pathlib import Path

import comorbase
from benchmarks.harness import Bench

WORKED = Path(__file__).parents[1] / "docs" / "sql.md"


def run(bench: Bench) -> None:
    folder, size = bench.folder / "demo", "the demo"
    shutil.rmtree(folder, ignore_errors=True)
    bench.report("demo", size, bench.command("demo", folder), via="command")
    commands = {
        "--help": ["--help"],
        "refresh with nothing to do": ["refresh", folder],
        "status": ["status", folder],
        "sql": ["sql", "FROM risk.metrics", "--study", folder],
    }
    for name, arguments in commands.items():
        bench.report(name, size, bench.command(*arguments, repeat=5), via="command")
    bench.report("export", size, bench.command("export", folder / "tables", "--study", folder), via="command")
    bench.report("predict", size, bench.command("predict", folder, "--as-of", "2020-12-31"), via="command")
    bench.report("freeze", size, bench.command("freeze", "copy", "--study", folder), via="command")
    study = folder / "study.toml"
    study.write_text(study.read_text(encoding="utf-8").replace("min_age = 75", "min_age = 70"), encoding="utf-8")
    bench.report("one cohort rule changed", size, bench.command("refresh", folder), via="command")
    bench.report("refresh with nothing to do", size, bench.call(partial(comorbase.refresh, folder, quiet=True), 3))
    bench.report("connect", size, bench.call(partial(comorbase.connect, folder), 3))

    con = comorbase.connect(folder)

    def fetch(query: str) -> None:
        con.sql(query).to_arrow_table()

    for query in re.findall(r"```sql\n(.*?)```", WORKED.read_text(encoding="utf-8"), re.DOTALL):
        name = re.findall(r"FROM (\w+\(|\w+\.\w+)", query)[-1].rstrip("(")
        bench.report(f"worked query on {name}", size, bench.call(partial(fetch, query), 3), via="SQL")
    views = con.execute("SELECT name FROM meta.views WHERE kind = 'view' AND name NOT LIKE 'work.%'").fetchall()
    timings = {name: bench.call(partial(fetch, f"FROM {name}")) for (name,) in views}
    for name in sorted(timings, key=lambda name: -timings[name].seconds)[:5]:
        bench.report(f"all of {name}, one of the five slowest views", size, timings[name], via="SQL")
