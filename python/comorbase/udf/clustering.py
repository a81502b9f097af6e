"""Everything that is fitted to one index disease's profiles: both methods, their consensus, and the structure test."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from comorbase.udf import density, lca, structure, vae
from comorbase.udf.consensus import NOT_DRAWN, Consensus, consensus_tests
from comorbase.udf.profiles import distinct
from comorbase.udf.subgroup_model import OUTLIER, encode, posterior

SUBSAMPLE, VAE, LCA, SHUFFLE, PERMUTE = range(5)  # each job draws from a stream of its own


Options = Any
"""Anything that has the clustering keys of [subgroups] as attributes."""


class Partition(NamedTuple):
    """One method's clusters, numbered from the largest, before the consensus test has its say."""

    labels: np.ndarray
    tests: list[Consensus]
    model: dict[str, Any]

    def passed(self, alpha: float) -> np.ndarray:
        """What each label becomes: itself or OUTLIER. Indexing by OUTLIER gives OUTLIER."""
        return np.array([OUTLIER if test.p_value >= alpha else k for k, test in enumerate(self.tests)] + [OUTLIER])


class Subgrouping(NamedTuple):
    """The result for one index disease."""

    partitions: dict[str, Partition]
    latent: np.ndarray  # persons, 2; empty without vae
    searched: list[dict[str, Any]]
    structure: dict[str, Any]


class _Fit(NamedTuple):
    labels: np.ndarray  # of every distinct profile
    model: dict[str, Any]
    points: np.ndarray = np.zeros((0, 2))


def find_subgroups(matrix: np.ndarray, options: Options, seed: Sequence[int], threads: int = 1) -> Subgrouping:
    """Cluster the rows of a 0/1 matrix. The result does not depend on the number of threads."""
    profiles, rows = distinct(matrix)

    def stream(*job: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(list(seed), spawn_key=job))

    def resample(number: int, method: int, fit: Callable[[np.ndarray, np.random.Generator], _Fit]) -> np.ndarray:
        drawn = stream(SUBSAMPLE, number).choice(len(rows), round(len(rows) * options.resample_share), replace=False)
        labels = np.full(len(rows), NOT_DRAWN, np.int16)
        labels[drawn] = fit(rows[drawn], stream(method, number)).labels[rows[drawn]]
        return labels

    def by_vae(own: np.ndarray, rng: np.random.Generator) -> _Fit:
        return _vae_fit(profiles, own, options, rng, keep=own is rows)

    def by_lca(own: np.ndarray, rng: np.random.Generator) -> _Fit:
        counts, classes = np.bincount(own, minlength=profiles.shape[0]), len(lca.best(search.result()).shares)
        return _lca_fit(profiles, lca.fit(profiles, counts, classes, (options.starts + 1) // 2, rng))

    def tested(method: int, whole: Future[_Fit], subsamples: list[Future[np.ndarray]]) -> Partition:
        labels, model, _ = whole.result()
        sizes = np.bincount(labels[rows] + 1, minlength=model["clusters"].max() + 2)[1:]
        numbers = np.append(np.where(sizes > 0, np.argsort(np.argsort(-sizes, kind="stable")), OUTLIER), OUTLIER)
        labels, resampled = numbers[labels[rows]], np.array([job.result() for job in subsamples])
        rng = stream(PERMUTE, method)
        tests = consensus_tests(labels, resampled, options.permutations, options.consensus_alpha, rng)
        return Partition(labels, tests, model | {"clusters": numbers[model["clusters"]]})

    # Jobs start in order and wait only for earlier ones, so any number of threads finishes.
    pool = ThreadPoolExecutor(threads)
    with threadpool_limits(1, "blas"):
        try:
            searching = (options.max_classes, options.starts)
            search = pool.submit(lca.search, profiles, np.bincount(rows), *searching, stream(LCA))
            wholes: dict[str, Future[_Fit]] = {}
            partitions: dict[str, Future[Partition]] = {}
            for name, method, fit in (("vae", VAE, by_vae), ("lca", LCA, by_lca)):
                if name in options.methods:
                    wholes[name] = (
                        pool.submit(by_vae, rows, stream(VAE))
                        if name == "vae"
                        else pool.submit(lambda: _lca_fit(profiles, lca.best(search.result())))
                    )
                    subsamples = [pool.submit(resample, number, method, fit) for number in range(options.resamples)]
                    partitions[name] = pool.submit(tested, method, wholes[name], subsamples)
            shuffles = [
                pool.submit(structure.shuffled_gain, matrix, *searching, stream(SHUFFLE, number))
                for number in range(options.shuffles)
            ]
            found = {name: job.result() for name, job in partitions.items()}
            fits, gains = search.result(), [job.result() for job in shuffles]
        finally:
            pool.shutdown(cancel_futures=True)

    searched = [
        {"classes": len(f.shares), "log_likelihood": f.log_likelihood, "bic": f.bic, "selected": f is lca.best(fits)}
        for f in fits
    ]
    latent = wholes["vae"].result().points[rows, :2] if "vae" in wholes else np.zeros((0, 2))
    verdict = structure.verdict(fits, gains) | {"agreement": _agreement(found, options.consensus_alpha)}
    return Subgrouping(found, latent, searched, verdict)


def _vae_fit(profiles: csr_array, rows: np.ndarray, options: Options, rng: np.random.Generator, keep: bool) -> _Fit:
    """Train on the persons whose profiles are `profiles[rows]`, and cluster them. `keep` asks for the model."""
    steps = options.training_steps or vae.default_steps(len(rows))
    shape = (options.hidden_units, options.latent_dimensions, options.batch_size, options.learning_rate)
    hidden, latent = vae.encoder(vae.fit(profiles, rows, vae.Schedule(steps, *shape), rng))
    present, persons = np.unique(rows, return_counts=True)
    encoded = encode(hidden, latent, profiles[present])
    points, place = np.unique(encoded, axis=0, return_inverse=True)
    counts = np.bincount(place, persons).astype(int)
    least = max(round(len(rows) * options.min_cluster_share), 2)
    clusters = density.cluster_points(points, counts, least, options.min_samples)
    labels = np.full(profiles.shape[0], OUTLIER)
    labels[present] = clusters[place]
    if not keep:
        return _Fit(labels, {})
    reach = density.reach(points, counts, clusters, options.min_samples).round(6)
    model = {"hidden": hidden, "latent": latent, "points": points, "clusters": clusters, "reach": reach}
    return _Fit(labels, model, encoded)


def _lca_fit(profiles: csr_array, classes: lca.Classes) -> _Fit:
    model = {"shares": classes.shares, "probabilities": classes.probabilities}
    labels = posterior(classes.shares, classes.probabilities, profiles).argmax(axis=1)
    return _Fit(labels, model | {"clusters": np.arange(len(classes.shares))})


def _agreement(partitions: dict[str, Partition], alpha: float) -> float | None:
    labels = np.array([partition.passed(alpha)[partition.labels] for partition in partitions.values()])
    labels = labels[:, (labels >= 0).all(axis=0)]
    return float(adjusted_rand_score(*labels)) if len(labels) == 2 and labels.size else None
