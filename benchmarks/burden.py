"""The burden of every category beside a loop over R's Epi, and within a nation.

The loop takes hours, so it is timed on three categories and scaled. Both are timed in CPU seconds, with their data
already read. R needs Epi.
"""

import shutil
import time
from pathlib import Path

import comorbase
from benchmarks.harness import Bench, Timing
from comorbase.demo import write_registry, write_study

SOME = ("E11", "I50", "J18")
R = """
suppressMessages(library(Epi))
folder <- commandArgs(TRUE)[1]
persons <- read.csv(file.path(folder, "persons.csv")); firsts <- read.csv(file.path(folder, "firsts.csv"))
started <- proc.time()
cases <- sapply(split(firsts, firsts$category), function(own) {
  p <- merge(persons, own, all.x = TRUE)
  p$case <- !is.na(p$day) & p$day <= p$exit
  p$exit <- pmin(p$exit, p$day, na.rm = TRUE)
  p <- p[p$exit > p$entry, ]
  l <- Lexis(list(year = entry, age = entry - born), list(year = exit),
             entry.status = 0, exit.status = as.integer(case), data = p, notes = FALSE)
  l <- splitLexis(splitLexis(l, 1997:2021, "year"), c(seq(0, 90, 5), 200), "age")
  cell <- (l$sex == "F") + 2 * timeBand(l, "year") + 200 * timeBand(l, "age")
  sum(rowsum(cbind(l$lex.Xst, l$lex.dur), cell)[, 1])
})
cat(sum((proc.time() - started)[1:2]), cases)
"""


def run(bench: Bench) -> None:
    persons = 100_000 if bench.large else 20_000
    folder, ours = cpu_seconds(bench, persons, "burden")
    with comorbase.connect(folder, functions=False) as con:
        [(diseases,)] = con.execute("SELECT count(*) FROM burden.diseases").fetchall()
        con.sql(
            """SELECT person_key, sex, 1970 + (birth_date - DATE '1970-01-01') / 365.25 AS born,
                      1970 + at_risk_from / 365.25 AS entry, 1970 + (last_day + 1) / 365.25 AS exit
               FROM work.burden_periods JOIN (SELECT person_key, birth_date FROM store.persons) USING (person_key)"""
        ).to_csv(str(folder / "persons.csv"))
        con.sql(
            f"""SELECT person_key, category, 1970 + (min(date) + 1 - DATE '1970-01-01') / 365.25 AS day
                FROM core.diagnoses WHERE category IN {SOME} GROUP BY ALL"""
        ).to_csv(str(folder / "firsts.csv"))
        query = f"SELECT cases FROM burden.by_age WHERE disease IN {SOME} AND sex = 'all' AND age_band = 'all'"
        cases = [count for (count,) in con.execute(f"{query} ORDER BY disease").fetchall()]
    size = f"{persons:,} persons, {diseases:,} categories"
    if shutil.which("Rscript"):
        (folder / "loop.R").write_text(R, encoding="utf-8")
        seconds, *found = map(float, bench.process(["Rscript", folder / "loop.R", folder]).result.split())
        theirs = Timing(seconds * diseases / len(SOME))
        bench.report("burden", size, ours, peer=f"R's Epi, incidence only (scaled from {len(SOME)})", theirs=theirs)
        bench.note(f"  new cases: {cases} here, {[int(count) for count in found]} in R")
    else:
        bench.report("burden", size, ours)
        bench.note("R is left out: Rscript is not on the path")


def _study(bench: Bench, persons: int, section: str) -> Path:
    """A study of its own, with no analysis yet, on the registry that the subjects share."""
    registry, folder = bench.folder / f"national_{persons}", bench.folder / f"{section}_{persons}"
    if not (registry / "truth").exists():
        write_registry(registry, persons, labs=False, drugs=False)
    shutil.rmtree(folder, ignore_errors=True)
    study = write_study(folder, sections=[])
    text = study.read_text(encoding="utf-8").replace('"data"', f"'{registry / 'data'}'")
    study.write_text(f'memory_limit = "4GB"\n{text}', encoding="utf-8")
    return study


def cpu_seconds(bench: Bench, persons: int, section: str) -> tuple[Path, Timing]:
    """A whole refresh that adds the analysis with its defaults, once its libraries are loaded."""
    study = _study(bench, persons, section)
    text = study.read_text(encoding="utf-8")
    for keys in ("washout_days = 731", ""):
        study.write_text(f"{text}\n[{section}]\n{keys}", encoding="utf-8")
        started = time.process_time()
        comorbase.refresh(study, quiet=True)
    return study.parent, Timing(time.process_time() - started)
