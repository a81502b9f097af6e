"""A cohort with its outcomes against a pandas script, and the curves against lifelines and statsmodels."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq
from lifelines import KaplanMeierFitter
from statsmodels.duration.survfunc import CumIncidenceRight

import comorbase
from benchmarks.harness import Bench, Timing
from comorbase.demo import write_registry, write_study
from comorbase.udf.survival import cumulative_incidence, kaplan_meier

COHORT = """
[cohorts.heart_failure]
entry = { diagnosis = ["I50"] }
min_age = 18
prior_coverage_days = 365
include = [{ diagnosis = ["I10"], start_day = -1826 }]
exclude = [{ diagnosis = ["C00-C99"], start_day = -1826 }]
[cohorts.heart_failure.outcomes]
death = true
stroke = ["I63"]
readmission = { readmission = true, max_days = 30 }
"""


def with_pandas(data: Path) -> dict[str, tuple[int, int]]:
    """The same study as a careful script has it, with filters pushed into the reader: events and days by outcome."""
    persons = pq.read_table(data / "persons.parquet").to_pandas(date_as_object=False)
    columns = ["stay_id", "person_id", "start_date", "end_date"]
    stays = pq.read_table(data / "stays.parquet", columns=columns).to_pandas(date_as_object=False)
    wanted = pc.match_substring_regex(pc.field("code"), "^(I50|I10|I63|C)")
    codes = pd.read_parquet(data / "diagnoses.parquet", columns=["stay_id", "code"], filters=wanted).merge(stays)

    first = codes[codes.code.str.startswith("I50")].sort_values(
        ["end_date", "start_date", "stay_id"], ascending=[True, False, False]
    )
    first = first.drop_duplicates("person_id")[["person_id", "stay_id", "end_date"]]
    cohort = first.rename(columns={"stay_id": "index_stay", "end_date": "day"}).merge(persons)
    adult = cohort.birth_date + pd.DateOffset(years=18) <= cohort.day
    cohort = cohort[adult & ((cohort.day - cohort.observed_from).dt.days >= 365)].set_index("person_id")

    def around(records: pd.DataFrame, column: str) -> pd.DataFrame:
        joined = records.join(cohort[["day", "index_stay"]], on="person_id", how="inner")
        return joined.assign(offset=(joined[column] - joined.day).dt.days)

    near = around(codes, "end_date")
    before = near[near.offset.between(-1826, 0)]
    cohort = cohort[cohort.index.isin(before.person_id[before.code.str.startswith("I10")])]
    cohort = cohort[~cohort.index.isin(before.person_id[before.code.str.startswith("C")])]

    admitted, last = around(stays, "start_date"), (cohort.observed_to - cohort.day).dt.days
    strokes = near[(near.offset > 0) & near.code.str.startswith("I63")]
    later = (admitted.end_date > admitted.day) | (admitted.stay_id > admitted.index_stay)
    returns = admitted[(admitted.offset >= 0) & later]
    outcomes = {
        "death": ((cohort.death_date - cohort.day).dt.days, last),
        "readmission": (returns.groupby("person_id").offset.min().reindex(cohort.index), last.clip(upper=30)),
        "stroke": (strokes.groupby("person_id").offset.min().reindex(cohort.index), last),
    }
    totals = {}
    for name, (offset, end) in outcomes.items():
        event = offset <= end
        days = offset.where(event, end)
        KaplanMeierFitter().fit(days, event)
        totals[name] = int(event.sum()), int(days.sum())
    return totals


def cohort_study(bench: Bench) -> None:
    persons = 2_000_000 if bench.large else 200_000
    folder = bench.folder / f"cohorts_{persons}"
    if not (folder / "study.toml").exists():
        write_registry(folder, persons, labs=False, drugs=False)
    study = write_study(folder, sections=[])
    comorbase.refresh(study, quiet=True)
    study.write_text(study.read_text(encoding="utf-8") + COHORT, encoding="utf-8")
    whole = bench.call(lambda: comorbase.refresh(study, quiet=True))
    steps = Timing(sum(whole.result.ran[f"cohorts.{step}"] for step in ("select", "follow", "summarise")))
    with comorbase.connect(study) as con:
        [(diagnoses,)] = con.execute("SELECT count(*) FROM store.diagnoses").fetchall()
        query = "SELECT outcome, count_if(status = 'event'), sum(days) FROM cohorts.outcomes GROUP BY ALL"
        ours = {outcome: (events, days) for outcome, events, days in con.execute(query).fetchall()}
    theirs = bench.call(lambda: with_pandas(folder / "data"))
    size = f"{persons:,} synthetic persons, {diagnoses:,} diagnoses"
    peer = "pandas and lifelines, from Parquet"
    bench.report("Cohort, three outcomes and curves, once ingested", size, steps, peer=peer, theirs=theirs)
    bench.report("The whole refresh that adds that cohort, with indices and Table 1", size, whole)
    if ours != theirs.result:
        raise AssertionError(f"events and days by outcome differ: {ours} against {theirs.result}")


def curves(bench: Bench) -> None:
    size, groups = (5_000_000, 500) if bench.large else (500_000, 100)
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({name: rng.integers(0, end, size) for name, end in {"t": 3650, "s": 3, "g": groups}.items()})

    def each(fit: Any) -> Timing:
        return bench.call(lambda: [fit(rows.t.to_numpy(), rows.s.to_numpy()) for _, rows in frame.groupby("g")], 2)

    label = f"{size:,} subjects in {groups} groups"
    ours = bench.call(lambda: kaplan_meier(frame.t, frame.s == 1, frame.g), 2)
    theirs = each(lambda days, status: KaplanMeierFitter().fit(days, status == 1))
    bench.report("Kaplan-Meier", label, ours, peer="lifelines", theirs=theirs)
    ours = bench.call(lambda: cumulative_incidence(frame.t, frame.s, frame.g), 2)
    bench.report("Cumulative incidence", label, ours, peer="statsmodels", theirs=each(CumIncidenceRight))


DIALYSIS = """
[source]
path = "data"
data_end = 2099-12-31
check_gaps = false

[cohorts.sessions]
entry = { diagnosis = "Z49", occurrence = "every" }
covariates.kidney_disease = "N18"
covariates.recent = { diagnosis = "I50", start_day = -365, min_count = 2 }
outcomes = { failure = ["I50"], readmission = true }

[cohorts.doses]
entry = { drug = "B03XA", occurrence = "every" }
"""


def write_dialysis(folder: Path, stays: int) -> Path:
    """Ten synthetic patients with a stay on each of so many days, each with three diagnoses and a drug."""
    (folder / "data").mkdir(parents=True, exist_ok=True)
    person, number = np.divmod(np.arange(10 * stays), stays)
    day = np.datetime64("2000-01-01") + number
    rows = pd.DataFrame({"stay_id": np.arange(len(person)), "person_id": person, "start_date": day, "end_date": day})
    codes = (rows[["stay_id"]].assign(code=code) for code in ("Z491", "N185", np.where(number % 7, "E119", "I500")))
    drugs = pd.DataFrame({"person_id": person, "date": day, "atc": "B03XA01"})
    for name, table in {"stays": rows, "diagnoses": pd.concat(codes), "drugs": drugs}.items():
        table.to_csv(folder / "data" / f"{name}.csv", index=False)
    (folder / "study.toml").write_text(DIALYSIS, encoding="utf-8")
    (folder / "warehouse.duckdb").unlink(missing_ok=True)
    return folder / "study.toml"


def dialysis(bench: Bench) -> None:
    for stays in (300, 3000, 30_000)[: 3 if bench.large else 2]:
        timing = bench.command("refresh", write_dialysis(bench.folder / f"dialysis_{stays}", stays))
        bench.report("A refresh in which every stay is an entry", f"10 persons, {stays:,} stays each", timing)


def run(bench: Bench) -> None:
    dialysis(bench)
    curves(bench)
    cohort_study(bench)
