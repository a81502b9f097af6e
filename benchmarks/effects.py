"""The scan of all diagnoses beside a loop of R's coxph and DiNetxify's PheWAS, and a comparison within a nation.

The peers take minutes to hours for a scan, so each is timed on a few outcomes and scaled. All three are timed in CPU
seconds on one thread, with their data already in memory. R needs survival. Install DiNetxify in an environment of its
own, and set DINETXIFY_PYTHON to its python.
"""

import os
import shutil
import time
from pathlib import Path

import numpy as np
import pandas as pd

import comorbase
from benchmarks.harness import Bench, Timing
from comorbase.demo import write_registry, write_study
from comorbase.udf import two_arms

COHORT = """
[cohorts.exposed]
entry = {{ diagnosis = "{code}" }}
index_start = {start}
index_end = {end}
prior_coverage_days = 730
outcomes.death = true
"""
EFFECT = '[effects.exposed]\nexposed = "exposed"\nscan = true\n'
ENTRIES = """
SELECT entry_key, set_id, person_key, (arm = 'exposed')::INT AS exposed, sex, index_date, days,
    ln(1 + coalesce(categories, 0)) AS categories, ln(1 + coalesce(stays, 0)) AS stays
FROM work.effect_entries JOIN work.effect_follow_up USING (entry_key) LEFT JOIN work.effect_stays USING (entry_key)
LEFT JOIN (SELECT entry_key, count(*) AS categories FROM work.effect_firsts WHERE day = 0 GROUP BY 1) USING (entry_key)
ORDER BY entry_key"""
R = """
library(survival)
folder <- commandArgs(TRUE)[1]
entries <- read.csv(file.path(folder, "entries.csv"))
firsts <- read.csv(file.path(folder, "firsts.csv"))
started <- proc.time()
ratios <- sapply(split(firsts, firsts$number), function(own) {
    t <- entries
    t$day <- Inf
    t$day[own$entry + 1] <- own$day
    t <- t[t$day > 0 & !(t$set_id %in% t$set_id[t$exposed == 1 & t$day <= 0]), ]
    coef(coxph(Surv(pmin(day, days), day <= days) ~ exposed + categories + stays + strata(set_id), t))[1]
})
cat(sum((proc.time() - started)[1:2]), sprintf("%.10f", exp(ratios)))
"""
DINETXIFY = """
import sys, time
import DiNetxify as dn
folder, phecodes = sys.argv[1], [272.0, 280.0, 427.0, 480.0, 562.0, 574.0]
data = dn.DiseaseNetworkData(study_design="matched cohort", phecode_level=1)
names = {"Participant ID": "entry_key", "Exposure": "exposed", "Sex": "female", "Match ID": "set_id",
         "Index date": "index_date", "End date": "end_date"}
data.phenotype_data(folder + "/phenotypes.csv", names, ["categories", "stays"])
names = {"Participant ID": "entry_key", "Diagnosis code": "code", "Date of diagnosis": "date"}
data.merge_medical_records(folder + "/records.csv", "ICD-10-WHO", names)
started = time.process_time()
rows = dn.phewas(data, ["categories", "stays"], n_threshold=5, phecode_inc=phecodes, log_file=folder + "/phewas")
print((time.process_time() - started) / rows["phewas_coef"].notna().sum())
"""


def run(bench: Bench) -> None:
    _beside_peers(bench)


def _registry(bench: Bench, persons: int, cohort: str, top: str = "") -> Path:
    folder = bench.folder / f"national_{persons}"
    if not (folder / "truth").exists():
        write_registry(folder, persons, labs=False, drugs=False)
    (folder / "warehouse.duckdb").unlink(missing_ok=True)
    study = write_study(folder, sections=[])
    study.write_text(top + study.read_text(encoding="utf-8") + cohort, encoding="utf-8")
    return study


def _beside_peers(bench: Bench) -> None:
    study = _registry(bench, 100_000, COHORT.format(code="I10", start="2000-01-01", end="2016-01-01") + EFFECT)
    comorbase.refresh(study, quiet=True)
    with comorbase.connect(study) as con:
        entries = con.execute(ENTRIES).df()
        firsts = con.execute("SELECT number, entry_key, if(day > 0, day, -1) AS day FROM work.effect_firsts").df()
        records = con.execute(
            "SELECT entry_key, code, date FROM work.effect_entries JOIN store.diagnoses USING (person_key)"
            " JOIN store.codes USING (code_key)"
        ).df()
    firsts = firsts.merge(entries[["entry_key"]].reset_index(names="entry"))
    firsts = firsts[firsts.number.isin(firsts.number[firsts.day > 0].value_counts().index[:1000])]
    x, person = entries[["exposed", "categories", "stays"]].to_numpy(float), entries.person_key.to_numpy(np.int64)
    sets, last_day = entries.set_id.to_numpy(np.int64), entries.days.to_numpy(np.int64)
    models = two_arms.Model(x[:, :1], sets), two_arms.Model(x, sets, persons=person)
    events = two_arms.Firsts(*(firsts[column].to_numpy() for column in ("number", "entry", "day")))
    for least in (1000, 1):  # the first call loads the compiled code
        started = time.process_time()
        rows = pd.DataFrame(two_arms.scan(*models, person, last_day, events, least))
    ours, size = Timing(time.process_time() - started), f"{len(rows):,} categories, {len(entries):,} matched entries"
    bench.report("scan", size, ours)

    folder = bench.folder / "effects_peers"
    folder.mkdir(exist_ok=True)
    if shutil.which("Rscript"):
        some = rows[rows.status == "estimated"].iloc[:: 10 if bench.large else 40]
        entries.to_csv(folder / "entries.csv", index=False)
        firsts[firsts.number.isin(some.outcome)].to_csv(folder / "firsts.csv", index=False)
        (folder / "loop.R").write_text(R, encoding="utf-8")
        seconds, *ratios = map(float, bench.process(["Rscript", folder / "loop.R", folder]).result.split())
        theirs = Timing(seconds * len(rows) / len(some))
        bench.report("scan", size, ours, peer=f"R's coxph (scaled from {len(some)})", theirs=theirs)
        bench.note(f"  the ratios differ from R's by at most {np.abs(some.hazard_ratio / ratios - 1).max():.1e}")
    else:
        bench.note("R is left out: Rscript is not on the path")
    if python := os.environ.get("DINETXIFY_PYTHON"):
        followed = entries[entries.days > 0]
        ends = followed.index_date + pd.to_timedelta(followed.days, "D")
        followed = followed.assign(female=(followed.sex == "F").astype(int), end_date=ends).drop(columns="sex")
        followed.to_csv(folder / "phenotypes.csv", index=False)
        records.to_csv(folder / "records.csv", index=False)
        each = float(bench.process([python, "-c", DINETXIFY, folder]).result.split()[-1])
        bench.report("scan", size, ours, peer="DiNetxify (scaled from 6)", theirs=Timing(each * len(rows)))
    else:
        bench.note("DiNetxify is left out: set DINETXIFY_PYTHON to the Python of an environment that has it")
