"""Subgroups: the autoencoder beside Keras, latent classes beside StepMix, the consensus beside a matrix, and refreshes.

Keras runs in an environment of its own, with jax, tensorflow or both. Set KERAS_PYTHON to that environment's Python.
"""

import os
import subprocess
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score
from tests.subgroups.subgroup_samples import planted, purity
from threadpoolctl import threadpool_limits

import comorbase
from benchmarks.harness import Bench, Timing
from comorbase.analyses.subgroups.settings import Clustering
from comorbase.demo import write_registry
from comorbase.udf import consensus, lca, vae
from comorbase.udf.clustering import find_subgroups
from comorbase.udf.profiles import distinct

CLASSES, FEATURES = 8, 60
SMALLEST, LARGEST = 4319, 44039  # persons in the paper's index diseases
STUDY = """
[source]
path = "data"
data_start = 1997-01-01
data_end = 2020-12-31

[subgroups]
index_codes = ["I48"]
index_start = 2011-01-01
index_end = 2016-01-01
"""
rng_of = np.random.default_rng


def run(bench: Bench) -> None:
    matrix, truth, ideal = planted(20_000 if bench.large else 3000, CLASSES, FEATURES)
    _autoencoder(bench, matrix)
    _latent_classes(bench, matrix)
    _consensus(bench, truth[:8000])
    _recovery(bench, matrix, truth, ideal)
    _refreshes(bench)


def _autoencoder(bench: Bench, matrix: np.ndarray) -> None:
    profiles, rows = distinct(matrix)
    schedule = vae.Schedule(vae.default_steps(len(rows)))
    noise = rng_of(0).standard_normal((len(rows), schedule.latent))
    with threadpool_limits(1):
        ours = bench.call(lambda: vae.fit(profiles, rows, schedule, rng_of(1)), repeat=5)
        longer = vae.fit(profiles, rows, schedule._replace(steps=10 * schedule.steps), rng_of(1))
    loss, best = vae.loss(ours.result, matrix, noise), vae.loss(longer, matrix, noise)
    bench.note(f"Autoencoder loss {loss:.3f}, {loss / best - 1:.1%} over the {best:.3f} of ten times as many steps")

    size = f"{len(rows):,} x {FEATURES}, {schedule.steps:,} steps, ours on one core"
    python = os.environ.get("KERAS_PYTHON")
    if not python:
        bench.report("One autoencoder fit", size, ours)
        bench.note("Keras is left out: set KERAS_PYTHON to the Python of an environment that has it")
        return
    task, result = bench.folder / "keras_task.npz", bench.folder / "keras_result.npz"
    np.savez(task, profiles=matrix, warm_up=schedule.warm_up, **schedule._asdict())
    for backend in ("jax", "tensorflow") if bench.large else ("jax",):
        look = f"import importlib.util, sys; sys.exit(importlib.util.find_spec('{backend}') is None)"
        if subprocess.run([python, "-c", look], check=False).returncode:
            bench.note(f"Keras on {backend} is left out: it is not installed")
            continue
        for grouped in (1, 100) if bench.large else (1,):
            script = Path(__file__).with_name("subgroups_keras.py")
            bench.process([python, script, task, grouped, result], env={"KERAS_BACKEND": backend})
            with np.load(result) as theirs:
                net = vae.Layers(*(theirs[name] for name in vae.Layers._fields))
                seconds, cpu_seconds = float(theirs["seconds"]), float(theirs["cpu_seconds"])
            peer = f"Keras on {backend}" + f", steps_per_execution={grouped}" * (grouped > 1)
            bench.report("One autoencoder fit", size, ours, peer=peer, theirs=Timing(seconds))
            bench.note(f"{peer}: loss {vae.loss(net, matrix, noise):.3f}, {cpu_seconds:.2f} s of CPU")


def _latent_classes(bench: Bench, matrix: np.ndarray) -> None:
    def fit() -> lca.Classes:
        profiles, rows = distinct(matrix)
        return lca.fit(profiles, np.bincount(rows), CLASSES, 8, rng_of(1))

    ours, size = bench.call(fit, repeat=3), f"{len(matrix):,} x {FEATURES}, {CLASSES} classes, 8 starts"
    if find_spec("stepmix") is None:
        bench.report("Latent classes", size, ours)
        bench.note("StepMix is left out: it is not installed")
        return
    from stepmix.stepmix import StepMix

    peer = StepMix(CLASSES, measurement="binary", n_init=8, abs_tol=lca.TOLERANCE, random_state=1, progress_bar=0)
    bench.report("Latent classes", size, ours, peer="StepMix", theirs=bench.call(partial(peer.fit, matrix)))
    mean = ours.result.log_likelihood / len(matrix)
    bench.note(f"Log-likelihood per person: {mean:.4f}; StepMix {peer.score(matrix):.4f}")


def _consensus(bench: Bench, labels: np.ndarray) -> None:
    rng, shape = rng_of(0), (100, len(labels))
    resampled = np.where(rng.random(shape) < 0.8, labels, rng.integers(-1, CLASSES, shape))
    resampled[rng.random(shape) < 0.5] = consensus.NOT_DRAWN

    def with_a_matrix() -> list[float]:
        member = np.vstack([resampled == k for k in range(CLASSES)]).astype(np.float32)
        drawn = (resampled != consensus.NOT_DRAWN).astype(np.float32)
        shares = (member.T @ member) / (drawn.T @ drawn)
        np.fill_diagonal(shares, np.nan)
        permuted = [rng.permutation(labels) for _ in range(10)]
        indices = [
            [np.nanmean(shares[np.ix_(own == k, own == k)]) for k in range(CLASSES)] for own in [labels, *permuted]
        ]
        return indices[0]

    ours = bench.call(lambda: consensus.consensus_tests(labels, resampled, 5000, 0.001, rng), repeat=2)
    theirs = bench.call(with_a_matrix)
    assert np.allclose([test.consensus for test in ours.result], theirs.result, atol=1e-4)
    peer = "NumPy with an N x N matrix and only 10 of the 5,000 permutations"
    bench.report("Consensus index and test", f"{len(labels):,} persons, 100 halves", ours, peer=peer, theirs=theirs)


def _recovery(bench: Bench, matrix: np.ndarray, truth: np.ndarray, ideal: np.ndarray) -> None:
    options = Clustering() if bench.large else Clustering(resamples=6, shuffles=3)
    timing = bench.call(lambda: find_subgroups(matrix, options, [1], os.cpu_count() or 1))
    bench.report(
        "Both methods with their tests", f"{len(matrix):,} x {FEATURES}, up to {options.resamples} halves", timing
    )
    for method, partition in timing.result.partitions.items():
        labels = partition.findings()
        shares, sizes = purity(truth, labels), np.unique(labels[labels >= 0], return_counts=True)[1]
        bench.note(
            f"{method} on {CLASSES} planted classes: {len(sizes)} clusters, {(labels < 0).mean():.0%} outliers, "
            f"{np.average(shares, weights=sizes):.1%} pure (least {min(shares):.1%}), adjusted Rand index "
            f"{adjusted_rand_score(truth, labels):.3f} of a possible {adjusted_rand_score(truth, ideal):.3f}"
        )


def _refreshes(bench: Bench) -> None:
    """One disease of a synthetic registry, with labs and survival. The time is that of every step of the subgroups."""
    sizes, seconds = [], []
    for persons in (SMALLEST, 20_000, LARGEST) if bench.large else (1000,):
        folder = bench.folder / f"subgroups_{persons}"
        if not (folder / "data").exists():
            write_registry(folder, persons, drugs=False, enrich="I48")
        (folder / "study.toml").write_text(STUDY + "resamples = 6\n" * (not bench.large), encoding="utf-8")
        (folder / "warehouse.duckdb").unlink(missing_ok=True)
        whole = bench.command("refresh", folder)
        with comorbase.connect(folder, functions=False) as con:
            [(own,)] = con.execute("SELECT sum(seconds) FROM meta.steps WHERE step LIKE '%subgroup%'").fetchall()
            [(members, features)] = con.execute("SELECT persons, features FROM subgroups.diseases").fetchall()
        size = f"{members:,} persons x {features} diagnoses; {whole.seconds:.0f} s with ingest"
        bench.report("Subgroups of one disease", size, Timing(own, whole.megabytes), via="command")
        sizes.append(members)
        seconds.append(own)
    if bench.large:
        every = LARGEST * np.arange(1, 101) ** (np.log(SMALLEST / LARGEST) / np.log(100))
        bench.note(
            f"Estimate, not run: 100 diseases take {np.interp(every, sizes, seconds).sum() / 60:.0f} minutes. It "
            f"interpolates the times above, for sizes that fall from {LARGEST:,} to {SMALLEST:,} as a power of the "
            f"rank (mean {every.mean():,.0f}); the paper gives only the two ends"
        )
