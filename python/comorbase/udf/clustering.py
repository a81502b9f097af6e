"""Everything that is fitted to one index disease's profiles: the structure test, both methods and their stability."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from comorbase.udf import density, lca, stability, structure, vae
from comorbase.udf.consensus import NOT_DRAWN, consensus_tests
from comorbase.udf.nuisance import Background
from comorbase.udf.profiles import distinct
from comorbase.udf.subgroup_model import OUTLIER, encode, posterior

SUBSAMPLE, VAE, LCA, SHUFFLE, PERMUTE, TRAINING = range(6)  # each job draws from a stream of its own
BATCH = 10  # subsamples between two looks at whether more are needed
NEIGHBOURS = 0.01  # HDBSCAN's min_samples by default, as a share of the persons
LEAST_NEIGHBOURS = 5


Options = Any
"""Anything that has the clustering keys of [subgroups] as attributes."""


class Partition(NamedTuple):
    """One method's clusters, numbered from the largest, before the unstable ones become outliers."""

    labels: np.ndarray
    tests: list[dict[str, Any]]  # each cluster's row of subgroups.stability
    model: dict[str, Any]

    def passed(self) -> np.ndarray:
        """What each label becomes: itself or OUTLIER. Indexing by OUTLIER gives OUTLIER."""
        return np.array([k if test["stable"] else OUTLIER for k, test in enumerate(self.tests)] + [OUTLIER])

    def findings(self) -> np.ndarray:
        """Each person's stable cluster, or OUTLIER."""
        return self.passed()[self.labels]


class Subgrouping(NamedTuple):
    """The result for one index disease. It has no partitions if it was not clustered."""

    partitions: dict[str, Partition]
    latent: np.ndarray  # persons, 2; empty without vae
    searched: list[dict[str, Any]]
    structure: dict[str, Any]


class _Fit(NamedTuple):
    labels: np.ndarray  # of every distinct profile
    model: dict[str, Any]
    points: np.ndarray = np.zeros((0, 2))


def find_subgroups(
    matrix: np.ndarray, options: Options, seed: Sequence[int], threads: int = 1, background: Background | None = None
) -> Subgrouping:
    """Cluster the rows of a 0/1 matrix, if they have structure. The result does not depend on the number of threads."""
    profiles, rows = distinct(matrix)

    def stream(*job: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(list(seed), spawn_key=job))

    def by_vae(own: np.ndarray, rng: np.random.Generator) -> _Fit:
        return _vae_fit(profiles, own, options, rng, keep=own is rows)

    def by_lca(own: np.ndarray, rng: np.random.Generator) -> _Fit:
        counts, classes = np.bincount(own, minlength=profiles.shape[0]), len(lca.best(fits).shares)
        return _lca_fit(profiles, lca.fit(profiles, counts, classes, (options.starts + 1) // 2, rng))

    def tested(method: int, whole: _Fit, fit: Callable[[np.ndarray, np.random.Generator], _Fit]) -> Partition:
        def resample(number: int) -> np.ndarray:
            size = round(len(rows) * options.resample_share)
            drawn = stream(SUBSAMPLE, number).choice(len(rows), size, replace=False)
            labels = np.full(len(rows), NOT_DRAWN, np.int16)
            labels[drawn] = fit(rows[drawn], stream(method, number)).labels[rows[drawn]]
            return labels

        sizes = np.bincount(whole.labels[rows] + 1, minlength=whole.model["clusters"].max() + 2)[1:]
        numbers = np.append(np.where(sizes > 0, np.argsort(np.argsort(-sizes, kind="stable")), OUTLIER), OUTLIER)
        labels = numbers[whole.labels[rows]]
        tests = _tests(labels, resample, options, stream(PERMUTE, method), pool)
        return Partition(labels, tests, whole.model | {"clusters": numbers[whole.model["clusters"]]})

    found, latent = {}, np.zeros((0, 2))
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        searching = (options.max_classes, options.starts)
        fits = lca.search(profiles, np.bincount(rows), *searching, stream(LCA))
        background = background or Background.unknown(len(rows))
        verdict = structure.verdict(matrix, background, fits, searching, options.shuffles, stream(SHUFFLE))
        wanted = options.methods if verdict["supported"] or options.cluster_unsupported else ()
        if "vae" in wanted:
            tries = list(pool.map(lambda number: by_vae(rows, stream(TRAINING, number)), range(options.trainings)))
            whole = tries[stability.most_typical([fitted.labels[rows] for fitted in tries])]
            found["vae"], latent = tested(VAE, whole, by_vae), whole.points[rows, :2]
        if "lca" in wanted:
            found["lca"] = tested(LCA, _lca_fit(profiles, lca.best(fits)), by_lca)

    searched = [
        {"classes": len(f.shares), "log_likelihood": f.log_likelihood, "bic": f.bic, "selected": f is lca.best(fits)}
        for f in fits
    ]
    return Subgrouping(found, latent, searched, verdict | {"agreement": _agreement(found)})


def _tests(
    labels: np.ndarray,
    resample: Callable[[int], np.ndarray],
    options: Options,
    rng: np.random.Generator,
    pool: Executor,
) -> list[dict[str, Any]]:
    """Cluster subsamples until more could not change which clusters are stable."""
    if labels.max() == OUTLIER:
        return []
    resampled: list[np.ndarray] = []
    recoveries: list[np.ndarray] = []
    for first in range(0, options.resamples, BATCH):
        resampled += pool.map(resample, range(first, min(first + BATCH, options.resamples)))
        recoveries += [stability.recovery(labels, drawn) for drawn in resampled[first:]]
        if options.stop_early and stability.settled(np.array(recoveries), options.min_stability, options.resamples):
            break
    jaccard = np.ma.masked_invalid(recoveries)[:, 0].mean(axis=0).filled(0).tolist()
    tests = consensus_tests(labels, np.array(resampled), options.permutations, options.consensus_alpha, rng)
    rows = []
    for test, index in zip(tests, jaccard, strict=True):
        stable = min(test.consensus, index) >= options.min_stability and not test.p_value >= options.consensus_alpha
        rows.append(test._asdict() | {"jaccard": index, "resamples": len(resampled), "stable": stable})
    return rows


def _vae_fit(profiles: csr_array, rows: np.ndarray, options: Options, rng: np.random.Generator, keep: bool) -> _Fit:
    """Train on the persons whose profiles are `profiles[rows]`, and cluster them. `keep` asks for the model."""
    steps = options.training_steps or vae.default_steps(len(rows))
    shape = (options.hidden_units, options.latent_dimensions, options.batch_size, options.learning_rate)
    hidden, latent = vae.encoder(vae.fit(profiles, rows, vae.Schedule(steps, *shape), rng))
    present, persons = np.unique(rows, return_counts=True)
    encoded = encode(hidden, latent, profiles[present])
    points, place = np.unique(encoded, axis=0, return_inverse=True)
    counts = np.bincount(place, persons).astype(int)
    # Where outliers join their neighbours and the density is a share of the persons, a sample shows the same clusters.
    seen = counts if options.keep_outliers or options.min_samples else density.thinned(counts, rng)
    least = max(round(seen.sum() * options.min_cluster_share), 2)
    neighbours = options.min_samples or max(round(seen.sum() * NEIGHBOURS), LEAST_NEIGHBOURS)
    clusters = np.full(len(points), OUTLIER)
    clusters[seen > 0] = density.cluster_points(points[seen > 0], seen[seen > 0], least, neighbours)
    if not options.keep_outliers:
        clusters = density.join_nearest(points, clusters)
    labels = np.full(profiles.shape[0], OUTLIER)
    labels[present] = clusters[place]
    if not keep:
        return _Fit(labels, {})
    reach = density.reach(points, counts, clusters, options.min_samples or LEAST_NEIGHBOURS).round(6)
    model = {"hidden": hidden, "latent": latent, "points": points, "clusters": clusters, "reach": reach}
    return _Fit(labels, model, encoded)


def _lca_fit(profiles: csr_array, classes: lca.Classes) -> _Fit:
    model = {"shares": classes.shares, "probabilities": classes.probabilities}
    labels = posterior(classes.shares, classes.probabilities, profiles).argmax(axis=1)
    return _Fit(labels, model | {"clusters": np.arange(len(classes.shares))})


def _agreement(partitions: dict[str, Partition]) -> float | None:
    if len(partitions) < 2:
        return None
    from sklearn.metrics import adjusted_rand_score

    labels = np.array([partition.findings() for partition in partitions.values()])
    labels = labels[:, (labels >= 0).all(axis=0)]
    return float(adjusted_rand_score(*labels)) if labels.size else None
