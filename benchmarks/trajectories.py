"""Trajectories beside DiNetxify's, within a nation, and on many registries with no true effect.

DiNetxify takes hours, so it is timed on a few diseases, with its quickest model, and scaled. Its test of strength is
scaled to the pairs that comorbase lists as going together, and its regression to the directed pairs only. Both are
timed in CPU seconds, with their data already read. Install DiNetxify in an environment of its own, and set
DINETXIFY_PYTHON to its python.
"""

import os

import numpy as np

import comorbase
from benchmarks.burden import cpu_seconds
from benchmarks.harness import Bench, Timing
from benchmarks.trajectories_null import findings, registry

DINETXIFY = """
import sys, time
import DiNetxify as dn, pandas as pd
folder, phecodes = sys.argv[1], [250.0, 278.0, 401.0, 428.0, 574.0, 585.0]
data = dn.DiseaseNetworkData(study_design="exposed-only cohort", phecode_level=1)
names = {"Participant ID": "person_key", "Sex": "female", "Index date": "index_date", "End date": "end_date"}
data.phenotype_data(folder + "/persons.csv", names, ["born"])
names = {"Participant ID": "person_key", "Diagnosis code": "code", "Date of diagnosis": "date"}
data.merge_medical_records(folder + "/records.csv", "ICD-10-WHO", names)
log = {"log_file": folder + "/log"}
data.disease_pair(pd.DataFrame({"phecode": phecodes, "phewas_p_significance": True}), 0, 1826)
started = time.process_time()
strength = dn.comorbidity_strength(data, n_threshold=10, **log)
each = (time.process_time() - started) / len(strength)
order = dn.binomial_test(data, strength, **log).head(3).assign(binomial_p_significance=True)
started = time.process_time()
pairs = dn.disease_trajectory(data, strength, order, method="CN", covariates=["born"], **log)
print(len(strength), each, len(pairs), (time.process_time() - started) / len(pairs))
"""
_PERSONS = """
    SELECT person_key, (sex = 'F')::INTEGER AS female, birth_year AS born, observed_from + 730 AS index_date,
           observed_to AS end_date
    FROM store.persons WHERE observed_to > observed_from + 730"""
_COUNTS = """
    SELECT count(*), (SELECT count(*) FROM trajectories.pairs WHERE directed AND later <> 'death')
    FROM trajectories.together"""


def run(bench: Bench) -> None:
    _beside_dinetxify(bench, 100_000 if bench.large else 20_000)
    _false_discoveries(bench, 30_000, 100 if bench.large else 10)
    if bench.large:
        _false_discoveries(bench, 500_000, 5)


def _beside_dinetxify(bench: Bench, persons: int) -> None:
    folder, ours = cpu_seconds(bench, persons, "trajectories")
    size = f"{persons:,} persons, 1,000 categories"
    if not (python := os.environ.get("DINETXIFY_PYTHON")):
        bench.report("trajectories", size, ours)
        bench.note("DiNetxify is left out: set DINETXIFY_PYTHON to the Python of an environment that has it")
        return
    with comorbase.connect(folder, functions=False) as con:
        con.sql(_PERSONS).to_csv(str(folder / "persons.csv"))
        con.sql("SELECT person_key, code, date FROM core.diagnoses").to_csv(str(folder / "records.csv"))
        [(listed, directed)] = con.execute(_COUNTS).fetchall()
    tested, each, fitted, fit = map(float, bench.process([python, "-c", DINETXIFY, folder]).result.split()[-4:])
    peer = f"DiNetxify (scaled from {tested:.0f} pairs to {listed:,}, and from {fitted:.0f} fits to {directed:,})"
    bench.report("trajectories", size, ours, peer=peer, theirs=Timing(each * listed + fit * directed))
    bench.note(f"  DiNetxify takes {each:.3f} s to test a pair's strength, and {fit:.1f} s to fit one")


def _false_discoveries(bench: Bench, persons: int, seeds: int) -> None:
    """With no true effect every finding is false, so the false discovery rate is the share of runs that have any."""
    runs = []
    for seed in range(seeds):
        ordered, together = findings(registry(persons, 80, seed, one_code=seed % 2 == 1))
        runs.append([(together.q_value < 0.05).any(), (ordered.q_value < 0.05).any(), ordered.directed.any()])
    together, ordered, directed = np.sum(runs, axis=0)
    bench.note(
        f"Of {seeds} registries of {persons:,} persons with no true effect, {together} had a pair that goes together, "
        f"{ordered} an ordered pair, and {directed} a directed one"
    )
    shared = [findings(registry(persons, 80, seed, families=10))[0] for seed in range(seeds)]
    directed = [int(found.directed.sum()) for found in shared]
    bench.note(
        f"Where families of codes share a cause, {np.count_nonzero(directed)} had a directed pair: "
        f"{sum(directed):,} of {sum((found.q_value < 0.05).sum() for found in shared):,} findings"
    )
